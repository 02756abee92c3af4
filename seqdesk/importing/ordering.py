"""Puts rows into sessions, and each session's rows into the order in which they happened."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.long_arrays import repeated, running_count
from seqdesk.core.parallel import map_blocks, session_blocks
from seqdesk.core.progress import Progress
from seqdesk.importing.table import Mask, picked, row_blocks

_SORTED_AT_ONCE = 40_000


@dataclass(frozen=True, eq=False)
class Runs:
    """Rows, session by session."""

    rows: NDArray[np.int32]
    sessions: NDArray[np.int32]  # of each of these rows; never falling

    @classmethod
    def of(cls, session_of_row: NDArray[np.integer], kept: Mask, progress: Progress | None = None) -> Runs:
        """In file order within each session."""
        rows, sessions = np.arange(len(kept), dtype=np.int32), session_of_row.astype(np.int32, copy=False)
        if not kept.all():
            rows, sessions = rows[kept], sessions[kept]
        if (sessions[1:] >= sessions[:-1]).all():
            return cls(rows, sessions)
        # Sorting both as one number is many times quicker than a stable argsort.
        pairs = sessions.astype(np.int64)
        pairs <<= 32
        pairs |= rows
        _sort(pairs, progress or Progress())
        rows[:] = pairs
        pairs >>= 32
        return cls(rows, pairs.astype(np.int32))

    @cached_property
    def continues(self) -> Mask:
        """For each pair of neighbours, whether they share a session."""
        return self.sessions[1:] == self.sessions[:-1]

    @cached_property
    def offsets(self) -> NDArray[np.int64]:
        return offsets_of(self.continues, len(self.rows))

    def among(self, kept: Mask) -> Runs:
        staying = kept if kept.all() else picked(kept, self.rows)
        return self if staying.all() else Runs(self.rows[staying], self.sessions[staying])

    def cut(self, between: Mask) -> Runs:
        """With a new session after each marked pair of neighbours."""
        if not between.any():
            return self
        return Runs(self.rows, self.sessions + np.append(np.int32(0), running_count(between)))

    def opening(self) -> Runs:
        """Enough of the first sessions to show which way the rows run."""
        return Runs(self.rows[:200_000], self.sessions[:200_000])

    def rises_and_falls(self, values: NDArray[Any]) -> tuple[int, int]:
        """Within sessions, of values that are given in the order of `rows`."""
        rises, falls = values[1:] > values[:-1], values[1:] < values[:-1]
        return int(np.count_nonzero(rises & self.continues)), int(np.count_nonzero(falls & self.continues))


def _sort(numbers: NDArray[np.int64], progress: Progress) -> None:
    """In place, and in halves that can be sorted side by side and cancelled in between."""

    def halves(piece: NDArray[np.int64]) -> list[NDArray[np.int64]]:
        piece.partition(len(piece) // 2)
        return np.split(piece, [len(piece) // 2])

    pieces = [numbers]
    while len(pieces[0]) > 50 * _SORTED_AT_ONCE:
        pieces = [half for pair in map_blocks(halves, pieces, progress.part(0, 0)) for half in pair]
    list(map_blocks(np.ndarray.sort, pieces, progress))


def offsets_of(continues: Mask, count: int) -> NDArray[np.int64]:
    return np.concatenate([[0], np.flatnonzero(~continues) + 1, [count]] if count else [[0]]).astype(np.int64)


def newest_first(runs: Runs, key: NDArray[np.float64], parts: NDArray[np.int32]) -> Mask:
    """For each file or sheet, whether its rows run backwards."""
    count = int(parts[-1]) + 1

    def steps(values: NDArray[np.float64], part: NDArray[np.int32], within: Mask | bool) -> NDArray[np.int64]:
        within = within & (part[1:] == part[:-1])
        ways = values[1:] > values[:-1], values[1:] < values[:-1]
        return np.array([np.bincount(part[1:][way & within], minlength=count) for way in ways])

    runs = runs.opening() if count == 1 else runs
    rises, falls = steps(key[runs.rows], parts[runs.rows], runs.continues)
    if (silent := rises + falls == 0).any():  # then the order of whole sessions is all there is to go by
        rises, falls = np.where(silent, steps(key, parts, True), [rises, falls])
    return falls > 3 * rises


def reversed_parts(runs: Runs, backwards: Mask, parts: NDArray[np.int32]) -> Runs:
    """With the rows of the marked files or sheets turned round within each session."""
    if not backwards.any():
        return runs
    part = parts[runs.rows] if len(backwards) > 1 else parts[: len(runs.rows)]
    edges = offsets_of(runs.continues & (part[1:] == part[:-1]), len(part)).astype(np.int32)
    places = np.arange(len(part), dtype=np.int32)
    mirrored = repeated(edges[:-1] + edges[1:] - 1, np.diff(edges)) - places
    return Runs(runs.rows[np.where(backwards[part], mirrored, places)], runs.sessions)


def sorted_by(runs: Runs, keys: Sequence[NDArray[np.float64]], progress: Progress) -> Runs:
    """Stably, the first key deciding first. Returns `runs` itself where nothing has to move."""
    rows, quiet = runs.rows, progress.quiet()
    blocks = [slice(runs.offsets[a], runs.offsets[b]) for a, b in session_blocks(runs.offsets, _SORTED_AT_ONCE)]

    def sort(block: slice) -> NDArray[np.int32] | None:
        part = Runs(runs.rows[block], runs.sessions[block])
        if len(part.rows) > 8 * _SORTED_AT_ONCE:
            return _long_sorted(part, keys, quiet)
        values = [key.take(part.rows) for key in keys]
        return part.rows[_ranking([part.sessions, *values])] if _has_falls(values, part.continues) else None

    for block, moved in zip(blocks, map_blocks(sort, blocks, progress), strict=True):
        if moved is not None:
            rows = rows.copy() if rows is runs.rows else rows
            rows[block] = moved
    return runs if rows is runs.rows else Runs(rows, runs.sessions)


def _has_falls(values: Sequence[NDArray[np.float64]], level: Mask) -> bool:
    for value in values:
        if (level & (value[1:] < value[:-1])).any():
            return True
        level = level & (value[1:] == value[:-1])
    return False


def _long_sorted(runs: Runs, keys: Sequence[NDArray[np.float64]], progress: Progress) -> NDArray[np.int32] | None:
    """For a block whose last session is too long for one uninterrupted sort. None where nothing has to move."""
    if not _has_falls([picked(key, runs.rows) for key in keys], runs.continues):
        return None
    before, rows = np.split(runs.rows, [runs.offsets[-2]])
    before = sorted_by(Runs(before, runs.sessions[: len(before)]), keys, progress).rows if len(before) else before
    return np.concatenate([before, *_sorted_ranges(rows, keys, progress)])


def _sorted_ranges(
    rows: NDArray[np.int32], keys: Sequence[NDArray[np.float64]], progress: Progress
) -> Iterator[NDArray[np.int32]]:
    """Deals the rows out to ranges of the first key, and sorts each. A value on an edge has a range to itself."""
    if not keys or len(rows) <= 8 * _SORTED_AT_ONCE:
        progress.check()
        yield rows[_ranking([key.take(rows) for key in keys])] if keys and len(rows) else rows
        return
    edges = np.unique(np.sort(keys[0][rows[:: _SORTED_AT_ONCE // 40]])[::40])

    def deal(block: slice) -> NDArray[np.int32]:
        values = keys[0].take(rows[block])
        below = np.searchsorted(edges, values)
        return (2 * below + (edges.take(below, mode="clip") == values)).astype(np.int32)

    ranges = np.concatenate(list(map_blocks(deal, row_blocks(len(rows)), progress)))
    dealt = Runs.of(ranges, np.ones(len(rows), bool), progress)
    for start, end in pairwise(dealt.offsets):
        yield from _sorted_ranges(rows[dealt.rows[start:end]], keys[dealt.sessions[start] % 2 :], progress)


def _ranking(keys: Sequence[NDArray[Any]]) -> NDArray[np.int64]:
    """The stable order. Whole keys that fit into one number with their place are sorted many times quicker so."""
    count = len(keys[0])
    packed, room = np.zeros(count, np.int64), 2.0**62 / count
    for key in keys:
        low, high = float(key.min()), float(key.max())
        if not max(-low, high) < 2.0**52 or (room := room / (high - low + 1)) < 1 or (key != np.floor(key)).any():
            return np.lexsort(keys[::-1])
        packed = packed * int(high - low + 1) + (key - low).astype(np.int64)
    return np.sort(packed * count + np.arange(count)) % count
