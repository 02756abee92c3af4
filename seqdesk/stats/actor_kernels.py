"""The compiled loops behind `actors`."""

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.kernel import kernel
from seqdesk.stats.generator import scrambled


@kernel
def sum_pairs(
    codes: NDArray[np.int32],
    offsets: NDArray[np.int64],
    times: NDArray[np.float64],
    code_count: int,
    sessions: NDArray[np.int64],
    unit_starts: NDArray[np.int64],
    lag_weights: NDArray[np.float64],
    limit: float,
    stop: NDArray[np.uint8],
    totals: NDArray[np.float64],
    values: NDArray[np.float64],
    cells: NDArray[np.int32],
    pointers: NDArray[np.int32],
) -> None:
    """Writes a sparse row per unit. `totals` is scratch space, all zero before and after."""
    filled = 0
    for unit in range(len(unit_starts) - 1):
        for place in range(unit_starts[unit], unit_starts[unit + 1]):
            start, end = offsets[sessions[place]], offsets[sessions[place] + 1]
            for lag in range(1, min(len(lag_weights) + 1, end - start)):
                weight = lag_weights[lag - 1]
                if weight == 0 or stop[0]:
                    continue
                for event in range(start, end - lag):
                    if len(times) == 0 or times[event + lag] - times[event] <= limit:
                        cell = codes[event] * code_count + codes[event + lag]
                        cells[filled] = cell
                        filled += totals[cell] == 0
                        totals[cell] += weight
        for entry in range(pointers[unit], filled):
            values[entry] = totals[cells[entry]]
            totals[cells[entry]] = 0
        pointers[unit + 1] = filled


@kernel(fastmath={"contract"})
def sum_weighted(
    pointers: NDArray[np.int32],
    rows: NDArray[np.int32],
    values: NDArray[np.float64],
    weights: NDArray[np.float32],
    tile: int,
    cursors: NDArray[np.int32],
    sums: NDArray[np.float64],
) -> None:
    """Resamples are the innermost axis, so they fill the vector lanes; four entries share each load and store.

    All columns go through one `tile` of units before the next, while its weights are in the cache. `values` is
    [entry, layer] and `sums` is [layer, column, resample].
    """
    units, resamples = weights.shape
    for limit in range(tile, units + tile, tile):
        for column in range(len(cursors)):
            entry, end = np.int64(cursors[column]), pointers[column + 1]
            while entry + 4 <= end and rows[entry] < limit:
                e, f, g, h = np.uint64(entry), np.uint64(entry + 1), np.uint64(entry + 2), np.uint64(entry + 3)
                i, j, k, m = np.uint32(rows[e]), np.uint32(rows[f]), np.uint32(rows[g]), np.uint32(rows[h])
                for layer in range(len(sums)):
                    a, b, c, d = values[e, layer], values[f, layer], values[g, layer], values[h, layer]
                    for r in range(resamples):
                        added = a * weights[i, r] + b * weights[j, r] + c * weights[k, r] + d * weights[m, r]
                        sums[layer, column, r] += added
                entry += 4
            cursors[column] = entry
    for layer in range(len(sums)):
        for column in range(len(cursors)):
            for rest in range(cursors[column], pointers[column + 1]):
                a, i = values[rest, layer], np.uint32(rows[rest])
                for r in range(resamples):
                    sums[layer, column, r] += a * weights[i, r]


@kernel
def look_up(
    pointers: NDArray[np.int32],
    rows: NDArray[np.int32],
    values: NDArray[np.float64],
    wanted_pointers: NDArray[np.int32],
    wanted_rows: NDArray[np.int32],
    columns: NDArray[np.int64],
    spread: NDArray[np.float64],
    found: NDArray[np.float64],
) -> None:
    """Reads sparse columns at the wanted rows. `spread` starts as zeros and holds one column at a time."""
    start = end = 0
    for wanted, column in enumerate(columns):
        if start != pointers[column] or end != pointers[column + 1]:
            for entry in range(start, end):
                spread[rows[entry]] = 0
            start, end = pointers[column], pointers[column + 1]
            for entry in range(start, end):
                spread[rows[entry]] = values[entry]
        for entry in range(wanted_pointers[wanted], wanted_pointers[wanted + 1]):
            found[entry] = spread[wanted_rows[entry]]


@kernel
def _refill(bits: NDArray[np.uint64], seed: np.uint64, row: int) -> None:
    """SplitMix64 by position, which fills the vector lanes. Each half of a number serves one draw."""
    for place in range(len(bits)):
        bits[place] = scrambled(seed + np.uint64(row * len(bits) + place) * np.uint64(0x9E3779B97F4A7C15))


@kernel
def draw_with_replacement(
    seed: np.uint64, bits: NDArray[np.uint64], halves: NDArray[np.uint32], counts: NDArray[np.uint8]
) -> None:
    """[resample, actor]. A byte is enough: the odds of drawing one actor 256 times are under 1e-500."""
    actors = np.uint64(counts.shape[1])
    for r in range(counts.shape[0]):
        _refill(bits, seed, r)
        for draw in range(counts.shape[1]):
            counts[r, (halves[draw] * actors) >> np.uint64(32)] += 1


@kernel
def draw_subsets(
    seed: np.uint64,
    bits: NDArray[np.uint64],
    halves: NDArray[np.uint32],
    wanted: NDArray[np.uint32],
    weights: NDArray[np.float32],
) -> None:
    """Selection sampling: each actor is taken with the chance `still wanted / still to come`."""
    for actor in range(weights.shape[0]):
        _refill(bits, seed, actor)
        to_come = np.uint64(np.uint32(weights.shape[0] - actor))
        for r in range(weights.shape[1]):
            taken = np.uint32((halves[r] * to_come) >> np.uint64(32)) < wanted[r]
            wanted[r] -= np.uint32(taken)
            weights[actor, r] = np.float32(taken)
