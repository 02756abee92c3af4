"""Finds every frequent pattern, by growing patterns a code at a time with all limits applied on the way."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.counting import code_totals
from seqdesk.core.matching import Limits
from seqdesk.core.parallel import map_blocks
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import MAX_CODES, Sequences
from seqdesk.methods.spm.instances import instance_totals
from seqdesk.methods.spm.mining_kernels import BEGIN, CODE, ENTRIES, PARENT, SESSIONS, grow
from seqdesk.methods.spm.tree import Indices, PatternTree, Rows

MOST_PATTERNS = 1_000_000
BATCH_ENTRIES = 150_000
BATCHES_AT_ONCE = 8
LARGE_LOG = 3_000_000
ROOM = 1 << 20  # for a call's entries, beyond what one parent can need


class TooMany(Exception):
    """The search outgrew its budget."""


@dataclass(frozen=True, kw_only=True)
class Search:
    limits: Limits
    longest: int
    fewest_sessions: int = 1
    fewest_instances: int = 1
    most_patterns: int = MOST_PATTERNS
    most_steps: float = math.inf

    @property
    def recounts(self) -> bool:
        """With gaps, a pattern can end at more events than it has instances."""
        return self.fewest_instances > 1 and self.limits.max_gap > 1


@dataclass(frozen=True, eq=False)
class _Batch:
    """Patterns of one length that are still to be grown."""

    rows: Rows
    numbers: Indices  # in the order in which patterns of this length were found
    offsets: Indices
    entries: NDArray[np.int32]
    share: float  # of the whole search, as a guess for the progress bar

    def part(self, first: int, past: int) -> _Batch:
        share = self.share * (self.offsets[past] - self.offsets[first]) / (self.offsets[-1] - self.offsets[0])
        return _Batch(
            self.rows[first:past], self.numbers[first:past], self.offsets[first : past + 1], self.entries, share
        )

    def split(self, entries: int) -> list[_Batch]:
        cuts = np.searchsorted(self.offsets, np.arange(self.offsets[0], self.offsets[-1], entries))
        return [self.part(*ends) for ends in pairwise(np.unique(np.append(cuts, len(self.rows))).tolist())]


@dataclass(frozen=True, eq=False)
class _Grown:
    parents_done: int
    children: NDArray[np.int32]
    rows: Rows
    entries: NDArray[np.int32]
    steps: int


def mine(sequences: Sequences, search: Search, progress: Progress) -> PatternTree:
    """Depth first, so that memory stays small, but many patterns to a call. May raise TooMany."""
    grower = _Grower(sequences, search, progress)
    starts, ends = sequences.offsets[:-1], sequences.offsets[1:]
    nothing = np.column_stack([starts - 1, starts, ends]).astype(np.int32)
    waiting = [_Batch(np.empty((1, 0), np.int16), np.array([0]), np.array([0, len(nothing)]), nothing, 1.0)]
    found: list[list[Indices]] = [[] for _ in range(search.longest)]
    counts = [0] * search.longest
    steps_left = search.most_steps
    size = max(BATCH_ENTRIES, sequences.event_count * search.recounts)  # each recount reads the whole log
    at_once = BATCHES_AT_ONCE if sequences.event_count < LARGE_LOG else 2  # one batch can fill a log's worth of memory
    while waiting:
        batches, waiting = waiting[-at_once:], waiting[:-at_once]
        for batch, grown in zip(batches, list(map_blocks(grower.grow, batches, Progress())), strict=True):
            level, children = batch.rows.shape[1], grown.children
            numbers = counts[level] + np.arange(len(children))
            found[level].append(
                np.stack([batch.numbers[children[:, PARENT]], children[:, CODE], children[:, SESSIONS]])
            )
            counts[level] += len(children)
            steps_left -= grown.steps
            if grown.parents_done < len(batch.rows):
                waiting.append(batch.part(grown.parents_done, len(batch.rows)))
            if len(grown.entries):
                offsets = np.append(0, np.cumsum(children[:, ENTRIES], dtype=np.int64))
                share = 0.9 * batch.part(0, grown.parents_done).share
                waiting += _Batch(grown.rows, numbers, offsets, grown.entries, share).split(size)
        if sum(counts) > search.most_patterns or steps_left < 0:
            raise TooMany
        progress(1 - sum(batch.share for batch in waiting))
    return _tree([np.hstack(parts) for parts in found if parts])


class _Grower:
    def __init__(self, sequences: Sequences, search: Search, progress: Progress) -> None:
        self._sequences, self._search, self._progress = sequences, search, progress
        self._codes = sequences.codes.astype(np.int16)  # read out of order, so the smaller the quicker
        self._times = search.limits.times(sequences)
        room = code_totals(sequences)[0] + 1
        self._begins = np.cumsum(room) - room
        self._spare: list[tuple[NDArray[np.int32], ...]] = []  # buffers; fresh memory is slow at its first use

    def grow(self, batch: _Batch) -> _Grown:
        search, length = self._search, batch.rows.shape[1] + 1
        buckets, sorted_entries, children, entries = buffers = self._buffers()
        done, found, written, steps = grow(
            self._codes,
            self._times,
            search.limits,
            batch.offsets,
            batch.entries,
            length == 1,
            search.fewest_instances > 1 or not search.limits.unlimited,
            length < search.longest,
            search.fewest_sessions,
            search.fewest_instances,
            self._progress.stop,
            buckets,
            sorted_entries,
            children,
            entries,
        )
        self._progress.check()
        rows = np.column_stack([batch.rows[children[:found, PARENT]], children[:found, CODE].astype(np.int16)])
        grown = _Grown(done, children[:found].copy(), rows, entries[:written].copy(), steps)
        self._spare.append(buffers)
        return self._recounted(grown) if search.recounts else grown

    def _recounted(self, grown: _Grown) -> _Grown:
        totals = instance_totals(self._sequences, grown.rows, self._search.limits, self._progress.quiet())
        keep = totals >= self._search.fewest_instances
        entries = grown.entries[np.repeat(keep, grown.children[:, ENTRIES])]
        steps = grown.steps + 10 * int(totals.sum()) + 10 * self._sequences.event_count
        return replace(grown, children=grown.children[keep], rows=grown.rows[keep], entries=entries, steps=steps)

    def _buffers(self) -> tuple[NDArray[np.int32], ...]:
        with suppress(IndexError):
            return self._spare.pop()
        events, codes = self._sequences.event_count, self._sequences.code_count
        buckets = np.zeros((codes, 4), np.int32)
        buckets[:, BEGIN] = self._begins
        shapes = (events + codes, 3), (32 * MAX_CODES, 4), (events + max(ROOM, events * self._search.recounts), 3)
        return (buckets, *(np.empty(shape, np.int32) for shape in shapes))


def _tree(levels: list[Indices]) -> PatternTree:
    """Each level is [parent's number, code, sessions] in the order of finding, which must not show in a result."""
    parts, first, place_of = [], 0, np.array([-1])
    for length, (numbers, codes, sessions) in enumerate(levels, 1):
        parents = place_of[numbers]
        order = np.argsort(parents, kind="stable")  # a parent's children were found together, in the order of codes
        parts.append(np.stack([parents[order], codes[order], np.full(len(order), length), sessions[order]]))
        place_of = np.empty_like(order)
        place_of[order] = first + np.arange(len(order))
        first += len(order)
    return PatternTree(*np.hstack(parts))
