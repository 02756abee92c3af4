"""Counts the instances of given patterns, in the real sessions and in shuffled ones alike."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.matching import Limits
from seqdesk.core.parallel import map_blocks, session_blocks
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences
from seqdesk.methods.spm.gap_kernels import SCRATCH_ROWS, STATE_COLUMNS, count_limited
from seqdesk.methods.spm.instance_kernels import count_adjacent, count_adjacent_in_time, count_unlimited
from seqdesk.methods.spm.tree import Indices, Rows
from seqdesk.methods.spm.trie import Trie
from seqdesk.stats.histograms import Hits
from seqdesk.stats.shuffles import Draws

PATTERNS_AT_ONCE = 20_000
TRIE_CELLS = 40_000_000


class InstanceCounter:
    """A stats.chance.Counter whose statistics are the instance values of these distinct patterns."""

    def __init__(self, rows: Rows, code_count: int, limits: Limits, progress: Progress) -> None:
        self._rows, self._limits, self._progress = np.ascontiguousarray(rows), limits, progress
        self.adjacent = limits.max_gap == 1 and not limits.timed
        self.trie = Trie.of(self._rows, code_count)
        if self.adjacent:
            self.trie.make_automaton()

    def __call__(self, draws: Draws) -> Hits:
        offsets, events = np.zeros(len(draws.offsets), np.int64), int(draws.offsets[-1] - draws.offsets[0])
        if self._limits.max_gap == 1 and self._limits.timed:
            hits = np.empty(events * self._rows.shape[1] + 1, np.int32)
            scratch = np.empty((2, np.diff(draws.offsets).max()), np.int32)
            count_adjacent_in_time(*draws, *self.trie, self._limits, scratch, offsets, hits)
            return Hits(offsets, hits)
        nodes = len(self.trie.nodes)
        out = np.empty((2, 8 * (min(events, nodes * len(offsets)) + nodes)), np.int32)
        done = 0
        while True:
            done += self._count(draws._replace(offsets=draws.offsets[done:]), offsets[done:], out)
            self._progress.check()
            if done == len(offsets) - 1:
                return Hits(offsets, out[0], out[1])
            filled, out = out[:, : offsets[done]], np.empty((2, 4 * out.shape[1]), np.int32)
            out[:, : offsets[done]] = filled

    def _count(self, draws: Draws, offsets: Indices, out: NDArray[np.int32]) -> int:
        if self.adjacent:
            return count_adjacent(draws.codes, draws.offsets, *self.trie, offsets, *out)
        trie, stop = self.trie, self._progress.stop
        scratch = np.zeros((SCRATCH_ROWS, len(trie.nodes) + 2), np.int32)
        if self._limits.unlimited:
            return count_unlimited(draws.codes, draws.offsets, *trie, stop, scratch, offsets, *out)
        state = np.zeros((len(trie.nodes), STATE_COLUMNS), np.int32)
        longest = np.diff(draws.offsets).max()
        links = np.empty(trie.children.shape[1], np.int32), np.empty(longest, np.int32), np.empty((0, 0), np.int32)
        return count_limited(*draws, *trie, self._rows, self._limits, stop, state, scratch, *links, offsets, *out)


def pattern_chunks(count: int, cells_each: int, progress: Progress) -> Iterator[tuple[slice, Progress]]:
    """So many patterns at a time that their trie and their distributions stay small."""
    size = max(1, min(PATTERNS_AT_ONCE, TRIE_CELLS // cells_each))
    for first in range(0, count, size):
        yield slice(first, first + size), progress.part(first / count, min(first + size, count) / count)


def count_in_blocks[Outcome](
    sequences: Sequences, rows: Rows, limits: Limits, reduce: Callable[[Hits, slice], Outcome], progress: Progress
) -> Iterator[Outcome]:
    """The hits in the real sessions, a block at a time. `reduce` gets them and their sessions, on its thread."""
    counter = InstanceCounter(rows, sequences.code_count, limits, progress)
    times = limits.times(sequences)

    def count(block: tuple[int, int]) -> Outcome:
        hits = counter(Draws(sequences.codes, times, sequences.offsets[block[0] : block[1] + 1]))
        used = hits.offsets[-1]
        return reduce(Hits(hits.offsets, hits.statistics[:used], hits.amounts[:used]), slice(*block))

    return map_blocks(count, session_blocks(sequences.offsets, 65_536 if limits.max_gap == 1 else 8_192), progress)


def instance_totals(sequences: Sequences, rows: Rows, limits: Limits, progress: Progress) -> Indices:
    """Each pattern's instance values, summed over the sessions."""

    def add_up(hits: Hits, _: slice) -> Indices:
        return np.bincount(hits.statistics, hits.amounts if len(hits.amounts) else None).astype(np.int64)

    totals = np.zeros(len(rows), np.int64)
    for chunk, stage in pattern_chunks(len(rows), rows.shape[1] * sequences.code_count, progress):
        for sums in count_in_blocks(sequences, rows[chunk], limits, add_up, stage):
            totals[chunk][: len(sums)] += sums
    return totals
