"""For each session and statistic, the histogram of its values over the rounds.

Most statistics are zero in most sessions, so a histogram is opened only once a statistic is hit. The open ones lie in
an arena, each with a window of values that widens as needed. At the session's end they move to a list of closed ones.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from seqdesk.core.kernel import kernel

Ints = NDArray[np.int32]
Indices = NDArray[np.int64]

# A statistic's row: its open histogram's lowest value, width and place in the arena.
LOW, WIDTH, COUNTS = 0, 1, 2
# The status: entries used in the arena and in the closed list, histograms open, and whether a draw is half recorded.
USED, CLOSED, OPEN, INTERRUPTED = 0, 1, 2, 3

FULL = 1 << 21  # closed entries beyond which they should be taken before more are gathered


class Hits(NamedTuple):
    """What a method counted in some draws, listing only what is not zero.

    Draw d adds `amounts[i]` to statistic `statistics[i]`, for i from `offsets[d]` up to `offsets[d + 1]`. A statistic
    may be listed any number of times, and amounts may be negative. Arrays may be longer than `offsets[-1]`.
    """

    offsets: Indices
    statistics: Ints
    amounts: Ints = np.empty(0, np.int32)  # empty means 1 each


class Tallied(NamedTuple):
    """All rounds of some whole sessions, from a method that makes their histograms itself (see `lanes`)."""

    observed: Indices  # [statistic], summed over these sessions
    lowest: Indices  # [statistic], the sum of the sessions' lowest values
    closed: Ints  # for each histogram of several bins: its statistic, observed bin, number of bins and their counts


class SessionHistograms(NamedTuple):
    """Statistic s has `entries[offsets[s]:offsets[s + 1]]`: for each session, a number of bins, then their counts."""

    offsets: Indices
    entries: Ints
    lowest: Indices  # the sum of the sessions' lowest values; a session whose value never varies is only in here
    rounds: int


class Histograms:
    """Takes each session's rounds in order, beginning with the observed one."""

    def __init__(self, statistics: int, rounds: int) -> None:
        self.observed = np.zeros(statistics, np.int64)  # summed over the sessions
        self.departures = np.zeros(statistics)  # the observed value's squared distance from the mean, summed likewise
        self._rounds = rounds
        self._firsts = np.zeros(statistics, np.int32)  # observed in the present session
        self._values = np.zeros(statistics, np.int32)  # in the present draw
        self._rows = np.zeros((statistics, 3), np.int32)
        self._open = np.empty(statistics + 1, np.int32)
        self._every = np.arange(statistics, dtype=np.int32)
        self._lowest = np.zeros(statistics, np.int64)
        self._status = np.zeros(4, np.int64)
        self._arena = np.zeros(1 << 16, np.int32)
        self._closed = np.empty(FULL + 3 * len(self._arena), np.int32)

    @property
    def full(self) -> bool:
        return bool(self._status[CLOSED] > FULL)

    def add(self, hits: Hits, rounds: Indices, draw: int) -> int:
        """Record the draws from `draw` on, stopping early after a session that leaves it `full`. Returns the next."""
        state = (
            self._values,
            self._firsts,
            self._rows,
            self._open,
            self._every,
            self._lowest,
            self.observed,
            self._status,
        )
        while True:
            draw = _record(*hits, rounds, draw, self._rounds, *state, self._arena, self._closed)
            if not self._status[INTERRUPTED]:
                return draw
            self._arena = _grown(self._arena, self._status[USED], 2 * len(self._arena))
            self._closed = _grown(self._closed, self._status[CLOSED], FULL + 3 * len(self._arena))

    def add_tallied(self, tallied: Tallied) -> None:
        first = self._status[CLOSED]
        past = self._status[CLOSED] = first + len(tallied.closed)
        if past > len(self._closed):
            self._closed = _grown(self._closed, first, past + FULL)
        self._closed[first:past] = tallied.closed
        self.observed += tallied.observed
        self._lowest += tallied.lowest

    def take(self) -> SessionHistograms:
        """The sessions that were closed since the last call."""
        offsets, entries = np.zeros(len(self._rows) + 2, np.int64), np.empty(self._status[CLOSED], np.int32)
        _sort_by_statistic(self._closed[: self._status[CLOSED]], offsets, entries, self._rounds, self.departures)
        lowest, self._lowest = self._lowest, np.zeros_like(self._lowest)
        self._status[CLOSED] = 0
        return SessionHistograms(offsets[:-1], entries, lowest, self._rounds)


def _grown(values: Ints, used: int, size: int) -> Ints:
    larger = np.zeros(size, np.int32)
    larger[:used] = values[:used]
    return larger


@kernel
def _record(
    offsets: Indices,
    statistics: Ints,
    amounts: Ints,
    rounds: Indices,
    first_draw: int,
    round_count: int,
    values: Ints,
    firsts: Ints,
    rows: Ints,
    opened: Ints,
    every: Ints,
    lowest: Indices,
    observed: Indices,
    status: Indices,
    arena: Ints,
    closed: Ints,
) -> int:
    """Returns at the draw for which the arena has no room; called again with a larger one, it goes on from there.

    Reading a value resets it, so a statistic listed twice is then counted as a zero. That needs no branch and does no
    harm, since the count of zeros is worked out when the histogram is closed.
    """
    for draw in range(first_draw, len(rounds)):
        first, past = offsets[draw], offsets[draw + 1]
        if not status[INTERRUPTED]:
            for place in range(first, past):
                values[uint64(statistics[uint64(place)])] += amounts[uint64(place)] if len(amounts) else 1
            if rounds[draw] == 0:
                for place in range(first, past):
                    firsts[statistics[place]] += amounts[place] if len(amounts) else 1
        hit = every if past - first > len(every) else statistics[first:past]
        used, open_count = status[USED], status[OPEN]
        for place in range(len(hit)):
            row = uint64(hit[place])
            value, low, width, counts = values[row], rows[row, LOW], rows[row, WIDTH], rows[row, COUNTS]
            if uint64(value - low) >= uint64(width):
                # Move to a window with room to spare, which always holds zero.
                new_low = min(low, value + (value >> 1) - 2) if value < 0 else low
                new_width = max(low + width, value + (value >> 1) + 3, 2) - new_low
                if used + new_width > len(arena):
                    status[USED], status[OPEN], status[INTERRUPTED] = used, open_count, 1
                    return draw
                for step in range(width):
                    arena[uint64(used + low - new_low + step)] = arena[uint64(counts + step)]
                opened[uint64(open_count)] = row
                open_count += width == 0
                rows[row, LOW], rows[row, WIDTH], rows[row, COUNTS] = new_low, new_width, used
                low, counts, used = new_low, used, used + new_width
            arena[uint64(counts + value - low)] += 1
            values[row] = 0
        status[USED], status[OPEN], status[INTERRUPTED] = used, open_count, 0
        if rounds[draw] == round_count - 1:
            _close(round_count, firsts, rows, opened, lowest, observed, status, arena, closed)
            if status[CLOSED] > FULL:
                return draw + 1
    return len(rounds)


@kernel
def _close(
    round_count: int,
    firsts: Ints,
    rows: Ints,
    opened: Ints,
    lowest: Indices,
    observed: Indices,
    status: Indices,
    arena: Ints,
    closed: Ints,
) -> None:
    """List each open histogram as in Tallied, and leave the arena zero."""
    filled = status[CLOSED]
    for place in range(status[OPEN]):
        row = uint64(opened[place])
        first, past, zero = rows[row, COUNTS], rows[row, COUNTS] + rows[row, WIDTH], rows[row, COUNTS] - rows[row, LOW]
        zeros = round_count + arena[uint64(zero)]
        for at in range(first, past):
            zeros -= arena[uint64(at)]
        arena[uint64(zero)] = zeros
        while arena[uint64(first)] == 0:
            first += 1
        while arena[uint64(past - 1)] == 0:
            past -= 1
        lowest[row] += first - zero
        if past - first > 1:
            closed[uint64(filled)], closed[uint64(filled + 1)] = row, zero + firsts[row] - first
            closed[uint64(filled + 2)] = past - first
            for at in range(past - first):
                closed[uint64(filled + 3 + at)] = arena[uint64(first + at)]
            filled += 3 + past - first
        observed[row] += firsts[row]
        rows[row, LOW] = rows[row, WIDTH] = firsts[row] = 0
    for at in range(status[USED]):
        arena[at] = 0
    status[USED], status[CLOSED], status[OPEN] = 0, filled, 0


@kernel
def _sort_by_statistic(
    closed: Ints, offsets: Indices, entries: Ints, rounds: int, departures: NDArray[np.float64]
) -> None:
    """A counting sort. `offsets` has two spare places, by which the sizes turn into the starts."""
    at = 0
    while at < len(closed):
        offsets[uint64(closed[uint64(at)] + 2)] += closed[uint64(at + 2)] + 1
        at += closed[uint64(at + 2)] + 3
    for statistic in range(2, len(offsets)):
        offsets[statistic] += offsets[statistic - 1]
    at = 0
    while at < len(closed):
        statistic, seen, bins = closed[uint64(at)], closed[uint64(at + 1)], closed[uint64(at + 2)]
        place, distance = offsets[uint64(statistic + 1)], 0
        entries[uint64(place)] = bins
        for step in range(bins):
            count = entries[uint64(place + 1 + step)] = closed[uint64(at + 3 + step)]
            distance += count * (step - seen)
        departures[uint64(statistic)] += (distance / rounds) ** 2
        offsets[uint64(statistic + 1)] += bins + 1
        at += bins + 3
