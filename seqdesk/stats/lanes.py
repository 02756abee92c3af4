"""Histograms from all rounds of a short session side by side, so that one instruction serves many rounds.

`values[row, lane]` is a count in the round of that number. Lanes beyond the rounds hold zero. The casts to int16 keep
numba from widening the lanes to 64 bits.
"""

import numpy as np
from numpy import int16, uint64
from numpy.typing import NDArray

from seqdesk.core.kernel import kernel

Lanes = NDArray[np.int16]
Ints = NDArray[np.int32]
Indices = NDArray[np.int64]

FEW_BINS = 16  # up to here, a sweep of the lanes for each bin is quicker than a step for each lane


def blank_lanes(rows: int, rounds: int) -> Lanes:
    """With lanes that fill whole vectors."""
    return np.zeros((rows, -(-rounds // 16) * 16), np.int16)


@kernel
def close_lanes(
    values: Lanes, rounds: int, terms: Indices, observed: Indices, lowest: Indices, closed: Ints, used: int
) -> tuple[Ints, int]:
    """Adds one session to the arrays of a `Tallied`. Returns `closed`, grown if need be, and how much of it is used.

    Each row of `terms` is a statistic, the row of `values` that it counts, and the row that it subtracts.
    """
    spans = np.empty((len(terms), 2), np.int64)
    room = _find_spans(values, terms, spans)
    if used + room > len(closed):
        closed = np.concatenate((closed[:used], np.empty(used + 2 * room, np.int32)))
    return closed, _tally(values, rounds, terms, spans, observed, lowest, closed, used)


@kernel
def _find_spans(values: Lanes, terms: Indices, spans: Indices) -> int:
    """For each term, a range that holds zero and all its values. Returns the room that their histograms need."""
    room = 0
    for term in range(len(terms)):
        plus, minus = uint64(terms[term, 1]), uint64(terms[term, 2])
        low = high = int16(0)
        for lane in range(values.shape[1]):
            value = int16(values[plus, lane] - values[minus, lane])
            low, high = min(low, value), max(high, value)
        spans[term, 0], spans[term, 1] = low, high
        room += int(high - low) + 4
    return room


@kernel
def _tally(
    values: Lanes,
    rounds: int,
    terms: Indices,
    spans: Indices,
    observed: Indices,
    lowest: Indices,
    closed: Ints,
    used: int,
) -> int:
    for term in range(len(terms)):
        statistic, plus, minus = uint64(terms[term, 0]), uint64(terms[term, 1]), uint64(terms[term, 2])
        low, high = spans[term, 0], spans[term, 1]
        zero = used + 3 - low
        if high - low < FEW_BINS:
            others = 0
            for value in range(low, high + 1):
                if value:
                    count = int16(0)
                    for lane in range(values.shape[1]):
                        count = int16(count + (int16(values[plus, lane] - values[minus, lane]) == int16(value)))
                    closed[uint64(zero + value)] = count
                    others += int(count)
            closed[uint64(zero)] = rounds - others
        else:
            for value in range(low, high + 1):
                closed[uint64(zero + value)] = 0
            for lane in range(rounds):
                closed[uint64(zero + values[plus, lane] - values[minus, lane])] += 1
        while closed[uint64(zero + high)] == 0:
            high -= 1
        while closed[uint64(zero + low)] == 0:
            low += 1
        seen = values[plus, 0] - values[minus, 0]
        observed[statistic] += seen
        lowest[statistic] += low
        if low < high:
            closed[uint64(used)], closed[uint64(used + 1)] = statistic, seen - low
            closed[uint64(used + 2)] = high - low + 1
            if zero + low > used + 3:
                for value in range(low, high + 1):
                    closed[uint64(used + 3 + value - low)] = closed[uint64(zero + value)]
            used += high - low + 4
    return used
