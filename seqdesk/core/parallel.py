"""Spreads blocks of work over the cores, with results that do not depend on how many there are."""

import os
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.progress import Progress

_worker = threading.local()
_idle_pools: dict[tuple[int, int], list[ThreadPoolExecutor]] = defaultdict(list)


def thread_count() -> int:
    return max(1, int(os.environ.get("SEQDESK_THREADS") or os.process_cpu_count() or 1))


def map_blocks[Block, Outcome](
    work: Callable[[Block], Outcome], blocks: Sequence[Block], progress: Progress
) -> Iterator[Outcome]:
    """Yield `work(block)` in order. Only a few blocks run ahead, so a caller that folds them needs little memory.

    Cut blocks by the data, never by the number of cores, and keep each under 0.2 s or poll `progress.stop` in it.
    """
    threads = min(thread_count(), len(blocks))
    if threads <= 1:
        for done, block in enumerate(blocks, 1):
            outcome = work(block)
            progress(done / len(blocks))
            yield outcome
        return
    ahead = 2 * threads
    with _cores() as cores, _pool() as pool:

        def on_a_core(block: Block) -> Outcome:
            _worker.cores = cores
            with cores:
                progress.check()
                return work(block)

        running = deque(pool.submit(on_a_core, block) for block in blocks[:ahead])
        try:
            for index in range(len(blocks)):
                outcome = running[0].result()
                running.popleft()
                progress((index + 1) / len(blocks))
                if index + ahead < len(blocks):
                    running.append(pool.submit(on_a_core, blocks[index + ahead]))
                yield outcome
        finally:
            wait([future for future in running if not future.cancel()])
            running.clear()  # a block's error refers to this frame, and that cycle would keep all the work's arrays


@contextmanager
def _pool() -> Iterator[ThreadPoolExecutor]:
    """Threads are kept for the next call: starting them takes as long as a step of fitting."""
    idle = _idle_pools[os.getpid(), thread_count()]  # a forked process inherits pools, but not their threads
    try:
        pool = idle.pop()
    except IndexError:
        pool = ThreadPoolExecutor(thread_count())
    try:
        yield pool
    finally:
        idle.append(pool)


@contextmanager
def _cores() -> Iterator[threading.Semaphore]:
    """A block that maps blocks of its own lends them its core: more threads than cores would fight over the cache."""
    if (shared := getattr(_worker, "cores", None)) is None:
        yield threading.Semaphore(thread_count())
        return
    shared.release()
    try:
        yield shared
    finally:
        shared.acquire()


def spawn_seeds(seed: int, count: int, *stream: int) -> NDArray[np.uint64]:
    """One seed per block of work. `stream` tells apart the stages of an analysis that share the user's seed."""
    return np.random.SeedSequence(seed, spawn_key=stream).generate_state(count, np.uint64).astype(np.uint64)


def session_blocks(offsets: NDArray[np.int64], events: int) -> list[tuple[int, int]]:
    """Ranges (first, past the last) of whole sessions that hold about `events` events each."""
    sessions = len(offsets) - 1
    cuts = np.searchsorted(offsets, np.arange(offsets[0], offsets[-1], max(events, 1)))
    edges = np.unique(np.concatenate([[0], cuts, [sessions]])).tolist()
    return list(pairwise(edges))
