"""Counts pairs of codes in shuffled sessions."""

from dataclasses import dataclass

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from seqdesk.core.counting import inclusive
from seqdesk.core.kernel import kernel
from seqdesk.stats.histograms import Hits, Tallied
from seqdesk.stats.lanes import Lanes, blank_lanes, close_lanes
from seqdesk.stats.shuffles import Draws

MOST_LANES = 1 << 22  # values held side by side at once
LONGEST_IN_LANES = 100  # events in a session; beyond that, listing the pairs is as quick
MOST_ROUNDS = 1024


@dataclass(frozen=True)
class PairCounter:
    """A Counter and a Tally whose statistics are the cells of an array [lag, earlier code, later code], in order."""

    code_count: int
    lags: range
    within: float | None

    def hits(self, draws: Draws) -> Hits:
        hits = Hits(np.zeros(len(draws.offsets), np.int64), np.empty(len(draws.codes) * len(self.lags), np.int32))
        _list_pairs(*draws, *self._counted, hits.offsets, hits.statistics)
        return hits

    def takes(self, longest: int, rounds: int) -> bool:
        rows = min(longest, self.code_count) ** 2 * len(self.lags)
        return longest <= LONGEST_IN_LANES and rounds <= MOST_ROUNDS and rows * rounds <= MOST_LANES

    def __call__(self, draws: Draws, rounds: int) -> Tallied:
        kinds = min(int(np.diff(draws.offsets[::rounds]).max()) // rounds, self.code_count)
        values = blank_lanes(1 + len(self.lags) * kinds**2, rounds)
        observed, lowest = np.zeros((2, len(self.lags) * self.code_count**2), np.int64)
        return Tallied(observed, lowest, _tally_pairs(*draws, *self._counted, rounds, values, observed, lowest))

    @property
    def _counted(self) -> tuple[int, int, int, float]:
        return self.code_count, self.lags.start, self.lags.stop, inclusive(self.within)


@kernel
def _list_pairs(
    codes: NDArray[np.int32],
    times: NDArray[np.float64],
    offsets: NDArray[np.int64],
    code_count: int,
    first_lag: int,
    past_lag: int,
    limit: float,
    ends: NDArray[np.int64],
    cells: NDArray[np.int32],
) -> None:
    filled = 0
    for draw in range(len(offsets) - 1):
        start, length = offsets[draw], offsets[draw + 1] - offsets[draw]
        for lag in range(first_lag, min(past_lag, length)):
            table = (lag - first_lag) * code_count * code_count
            if len(times):
                for event in range(start, start + length - lag):
                    cells[uint64(filled)] = table + codes[uint64(event)] * code_count + codes[uint64(event + lag)]
                    filled += times[uint64(event + lag)] - times[uint64(event)] <= limit
            else:
                for place in range(length - lag):
                    earlier, later = codes[uint64(start + place)], codes[uint64(start + place + lag)]
                    cells[uint64(filled + place)] = table + earlier * code_count + later
                filled += length - lag
        ends[draw + 1] = filled


@kernel
def _tally_pairs(
    codes: NDArray[np.int32],
    times: NDArray[np.float64],
    offsets: NDArray[np.int64],
    code_count: int,
    first_lag: int,
    past_lag: int,
    limit: float,
    rounds: int,
    values: Lanes,
    observed: NDArray[np.int64],
    lowest: NDArray[np.int64],
) -> NDArray[np.int32]:
    """Each session numbers its own codes anew, so that its rows of `values` lie close. Row 0 stays empty."""
    numbers, present = np.empty(code_count, np.uint32), np.empty(code_count, np.int64)
    terms, closed, used = np.zeros((len(values), 3), np.int64), np.empty(1 << 14, np.int32), 0
    for draw in range(0, len(offsets) - 1, rounds):
        start, length = offsets[draw], offsets[draw + 1] - offsets[draw]
        kinds, tables = (
            _number_codes(codes[start : start + length], numbers, present),
            min(past_lag, length) - first_lag,
        )
        own = np.empty((length, rounds), np.uint32)
        for lane in range(rounds):
            for place in range(length):
                own[place, lane] = numbers[uint64(codes[uint64(start + lane * length + place)])]
        _fill_lanes(own, times[start:], kinds, first_lag, tables, limit, values)
        rows = 0
        for table in range(tables):
            for given in range(kinds):
                for target in range(kinds):
                    terms[rows, 0] = (table * code_count + present[given]) * code_count + present[target]
                    terms[rows, 1] = rows + 1
                    rows += 1
        closed, used = close_lanes(values, rounds, terms[:rows], observed, lowest, closed, used)
        values[: rows + 1].ravel()[:] = 0
    return closed[:used]


@kernel
def _number_codes(codes: NDArray[np.int32], numbers: NDArray[np.uint32], present: NDArray[np.int64]) -> int:
    """List the codes that are `present`, and give each its place among them. `numbers` may hold anything before."""
    kinds = 0
    for code in codes:
        if numbers[code] >= kinds or present[numbers[code]] != code:
            numbers[code], present[kinds] = kinds, code
            kinds += 1
    return kinds


@kernel
def _fill_lanes(
    codes: NDArray[np.uint32],
    times: NDArray[np.float64],
    kinds: int,
    first_lag: int,
    tables: int,
    limit: float,
    values: Lanes,
) -> None:
    """`codes` are [position, round], and `times` go round by round."""
    length, rounds = codes.shape
    width, flat, places = np.uint32(values.shape[1]), values.ravel(), np.empty(rounds, np.uint32)
    for table in range(tables):
        lag, first = first_lag + table, np.uint32(1 + table * kinds * kinds)
        for place in range(length - lag):
            earlier, later = uint64(place), uint64(place + lag)
            for lane in range(rounds):
                places[lane] = (first + codes[earlier, lane] * np.uint32(kinds) + codes[later, lane]) * width + uint64(
                    lane
                )
            if len(times):
                for lane in range(rounds):
                    flat[places[lane]] += (
                        times[uint64(lane * length) + later] - times[uint64(lane * length) + earlier] <= limit
                    )
            else:
                for lane in range(rounds):
                    flat[places[lane]] += 1
