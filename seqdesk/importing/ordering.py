"""Puts rows into sessions, and each session's rows into the order in which they happened."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.parallel import map_blocks, session_blocks
from seqdesk.core.progress import Progress
from seqdesk.importing.table import Mask


@dataclass(frozen=True, eq=False)
class Runs:
    """Rows, session by session."""

    rows: NDArray[np.int32]
    sessions: NDArray[np.int32]  # of each of these rows; never falling

    @classmethod
    def of(cls, session_of_row: NDArray[np.integer], kept: Mask) -> "Runs":
        """In file order within each session."""
        rows = np.flatnonzero(kept)
        # Sorting both as one number is many times quicker than a stable argsort.
        pairs = session_of_row[rows].astype(np.int64) << 32
        pairs |= rows
        pairs.sort()
        return cls(pairs.astype(np.int32), (pairs >> 32).astype(np.int32))

    @cached_property
    def continues(self) -> Mask:
        """For each pair of neighbours, whether they share a session."""
        return self.sessions[1:] == self.sessions[:-1]

    @cached_property
    def offsets(self) -> NDArray[np.int64]:
        return offsets_of(self.continues, len(self.rows))

    def among(self, kept: Mask) -> "Runs":
        staying = kept[self.rows]
        return self if staying.all() else Runs(self.rows[staying], self.sessions[staying])

    def cut(self, between: Mask) -> "Runs":
        """With a new session after each marked pair of neighbours."""
        if not between.any():
            return self
        return Runs(self.rows, self.sessions + np.append(np.int32(0), np.cumsum(between, dtype=np.int32)))

    def opening(self) -> "Runs":
        """Enough of the first sessions to show which way the rows run."""
        return Runs(self.rows[:200_000], self.sessions[:200_000])

    def rises_and_falls(self, values: NDArray[Any]) -> tuple[int, int]:
        """Within sessions, of values that are given in the order of `rows`."""
        rises, falls = values[1:] > values[:-1], values[1:] < values[:-1]
        return int(np.count_nonzero(rises & self.continues)), int(np.count_nonzero(falls & self.continues))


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
    mirrored = np.repeat(edges[:-1] + edges[1:] - 1, np.diff(edges)) - places
    return Runs(runs.rows[np.where(backwards[part], mirrored, places)], runs.sessions)


def sorted_by(runs: Runs, keys: Sequence[NDArray[np.float64]], progress: Progress) -> Runs:
    """Stably, the first key deciding first. Returns `runs` itself where nothing has to move."""
    values = [key[runs.rows] for key in keys]
    falls, level = np.zeros(len(runs.continues), bool), runs.continues
    for value in values:
        falls |= level & (value[1:] < value[:-1])
        level = level & (value[1:] == value[:-1])
    if not falls.any():
        return runs

    def sort(sessions: tuple[int, int]) -> NDArray[np.int32]:
        block = slice(runs.offsets[sessions[0]], runs.offsets[sessions[1]])
        if not falls[block].any():
            return runs.rows[block]
        return runs.rows[block][_ranking([runs.sessions[block], *(value[block] for value in values)])]

    return Runs(np.concatenate(list(map_blocks(sort, session_blocks(runs.offsets, 30_000), progress))), runs.sessions)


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
