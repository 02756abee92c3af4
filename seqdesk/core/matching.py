"""Finds where an edge, a cell or a pattern occurs in the sessions."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.counting import inclusive
from seqdesk.core.kernel import kernel
from seqdesk.core.parallel import map_blocks, session_blocks
from seqdesk.core.progress import Progress
from seqdesk.core.query import Query
from seqdesk.core.sequences import MAX_EVENTS, Sequences

_BLOCK_EVENTS = 500_000


class Limits(NamedTuple):
    """A Query's limits as kernels take them."""

    min_gap: int
    max_gap: int
    time_gap: float
    time_span: float

    @classmethod
    def of(cls, query: Query) -> Limits:
        gap = MAX_EVENTS if query.max_gap is None else query.max_gap
        return cls(query.min_gap, gap, inclusive(query.max_time_gap), inclusive(query.max_time_span))

    @property
    def timed(self) -> bool:
        return min(self.time_gap, self.time_span) < np.inf

    @property
    def unlimited(self) -> bool:
        return self.max_gap >= MAX_EVENTS and not self.timed

    def times(self, sequences: Sequences) -> NDArray[np.float64]:
        """The times that these limits need; empty stands for none."""
        return sequences.required_times() if self.timed else np.empty(0)


@dataclass(frozen=True, eq=False)
class Occurrences:
    """In the order of the data."""

    sessions: NDArray[np.int64]  # [occurrence]
    events: NDArray[np.int32]  # [occurrence, place]: indices into Sequences.codes, rising along a row


def find_occurrences(sequences: Sequences, query: Query, progress: Progress | None = None) -> Occurrences:
    """The occurrences that are counted: no event serves twice at the same place in the pattern."""
    names = query.codes[::-1] if query.backwards else query.codes
    opens, closes = names[0] == query.start_node, names[-1] == query.end_node
    names = names[opens : len(names) - closes]
    if not names or query.start_node in names or query.end_node in names:
        return Occurrences(np.empty(0, np.int64), np.empty((0, 1), np.int32))
    limits = Limits.of(query)
    events = _match(sequences, np.array([sequences.code_index(name) for name in names], np.int16), limits, progress)
    sessions = np.searchsorted(sequences.offsets, events[:, 0], side="right") - 1
    kept = np.ones(len(sessions), bool)
    if opens:
        kept &= events[:, 0] - sequences.offsets[sessions] < limits.max_gap
    if closes:
        kept &= sequences.offsets[sessions + 1] - events[:, -1] <= limits.max_gap
    if query.group is not None and (grouping := sequences.grouping(query.attribute)):
        kept &= np.array([label == query.group for label in grouping.labels] + [False])[grouping.of_session[sessions]]
    return Occurrences(sessions[kept], events[kept])


def _match(
    sequences: Sequences, pattern: NDArray[np.int16], limits: Limits, progress: Progress | None
) -> NDArray[np.int32]:
    times = limits.times(sequences)

    def find(block: tuple[int, int]) -> NDArray[np.int32]:
        offsets = sequences.offsets[block[0] : block[1] + 1]
        codes = sequences.codes[offsets[0] : offsets[-1]]
        found = np.empty((np.count_nonzero(codes == pattern[0]), len(pattern)), np.int32)
        first, following, at = (np.empty(size, np.int32) for size in (sequences.code_count, len(codes), len(pattern)))
        count = _find(pattern, sequences.codes, offsets, times, limits, first, following, at, found)
        return found[:count].copy()

    blocks = session_blocks(sequences.offsets, _BLOCK_EVENTS)
    return np.concatenate(list(map_blocks(find, blocks, progress or Progress())))


@kernel
def link_codes(codes: NDArray[np.int32], first: NDArray[np.int32], following: NDArray[np.int32]) -> None:
    """Chain each code's positions in one session. `first` must hold the session's length for the codes wanted."""
    for position in range(len(codes) - 1, -1, -1):
        following[position] = first[codes[position]]
        first[codes[position]] = position


@kernel(inline="always")
def match_session(
    pattern: NDArray[np.int16],
    length: int,
    size: int,
    first: NDArray[np.int32],
    following: NDArray[np.int32],
    times: NDArray[np.float64],
    limits: Limits,
    at: NDArray[np.int32],
    found: NDArray[np.int32],
) -> int:
    """The instance value of pattern[:length] in a linked session of `size` events. Rows of `found` get the positions.

    Counted occurrences never cross, so each place's position only moves forward, and backtracking takes linear time.
    """
    for place in range(length):
        at[place] = first[pattern[place]]
    count = place = 0
    while at[place] < size:
        here = at[place]
        if place:
            before = at[place - 1]
            if here - before < limits.min_gap:
                at[place] = following[here]
                continue
            if here - before > limits.max_gap or (len(times) > 0 and times[here] - times[before] > limits.time_gap):
                place -= 1
                at[place] = following[before]
                continue
            if len(times) > 0 and times[here] - times[at[0]] > limits.time_span:
                place = 0
                at[0] = following[at[0]]
                continue
        place += 1
        if place == length:
            for step in range(length):
                if count < len(found):
                    found[count, step] = at[step]
                at[step] = following[at[step]]
            count += 1
            place = 0
    return count


@kernel
def _find(
    pattern: NDArray[np.int16],
    codes: NDArray[np.int32],
    offsets: NDArray[np.int64],
    times: NDArray[np.float64],
    limits: Limits,
    first: NDArray[np.int32],
    following: NDArray[np.int32],
    at: NDArray[np.int32],
    found: NDArray[np.int32],
) -> int:
    total = 0
    for session in range(len(offsets) - 1):
        start, end = offsets[session], offsets[session + 1]
        for code in pattern:
            first[code] = end - start
        link_codes(codes[start:end], first, following)
        count = match_session(
            pattern, len(pattern), end - start, first, following, times[start:end], limits, at, found[total:]
        )
        for row in range(total, total + count):
            for place in range(len(pattern)):
                found[row, place] += start
        total += count
    return total
