"""Arithmetic on stacks of arrays, one for each resample, that is too slow in plain numpy."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.kernel import kernel
from seqdesk.core.progress import Progress
from seqdesk.stats.actors import Floats

CACHED = 80_000  # numbers worked on at a time
ROUNDING = 1e-10  # relative spread under which values count as constant
TIED = 1 + 1e-13  # equal sums of fractions differ by less, whatever the order of adding


def in_cache(stack: Floats) -> list[slice]:
    """Parts of a stack that are small enough to stay in the processor's cache."""
    step = max(1, CACHED // stack[0].size)
    return [slice(first, first + step) for first in range(0, len(stack), step)]


def each_network(measure: Callable[[Floats], Floats], totals: Floats, progress: Progress) -> Floats:
    """`measure` of a stack [resample, from, to], a few networks at a time."""
    parts = []
    for few in in_cache(totals):
        progress.check()
        parts.append(measure(np.ascontiguousarray(totals[few])))  # resamples come as the innermost axis
    return np.concatenate(parts)


def ranks(values: Floats) -> Floats:
    """Of values that are not negative, along the last axis, from 1, with ties averaged."""
    rows = np.ascontiguousarray(values, np.float64).reshape(-1, values.shape[-1])
    # Sorting values that carry their place in their last bits is four times as fast as `argsort`.
    mask = (1 << rows.shape[1].bit_length()) - 1
    order = rows.view(np.int64) & ~mask
    order |= np.arange(rows.shape[1])
    order.sort()
    order &= mask
    found = np.empty(rows.shape)
    _rank(rows, order.view(np.uint64), found)
    return found.reshape(values.shape)


def correlation(x: Floats, y: Floats) -> Floats:
    """Pearson's, along the last axis, over the places where both are defined; NaN where either is constant."""
    found = np.empty(x.shape[:-1])
    rows = (np.ascontiguousarray(values).reshape(-1, x.shape[-1]) for values in (x, y))
    _correlate(*rows, found.reshape(-1))
    return found


@kernel
def _rank(rows: Floats, orders: NDArray[np.uint64], found: Floats) -> None:
    """`orders` may be wrong among values that differ only in their last bits; insertion mends that."""
    for row in range(len(rows)):
        values, order, size = rows[row], orders[row], rows.shape[1]
        for last in range(1, size):
            place = last
            while place and values[order[place - 1]] > values[order[place]] * TIED:
                order[place - 1], order[place] = order[place], order[place - 1]
                place -= 1
        start = 0
        for end in range(1, size + 1):
            if end == size or values[order[end]] > values[order[start]] * TIED:
                rank = (start + 1 + end) / 2
                while start < end:
                    found[row, order[start]] = rank
                    start += 1


@kernel(fastmath={"reassoc"})
def _correlate(x: Floats, y: Floats, found: Floats) -> None:
    for row in range(len(x)):
        count = x_sum = y_sum = xx = yy = xy = 0.0
        for place in range(x.shape[1]):
            a, b = x[row, place], y[row, place]
            defined = abs(a + b) < np.inf
            count += 1.0 if defined else 0.0
            x_sum += a if defined else 0.0
            y_sum += b if defined else 0.0
        x_mean, y_mean = x_sum / count, y_sum / count
        for place in range(x.shape[1]):
            a, b = x[row, place], y[row, place]
            a, b = (a - x_mean, b - y_mean) if abs(a + b) < np.inf else (0.0, 0.0)
            xx, yy, xy = xx + a * a, yy + b * b, xy + a * b
        x_norm, y_norm = np.sqrt(xx), np.sqrt(yy)
        varies = x_norm > ROUNDING * abs(x_mean) and y_norm > ROUNDING * abs(y_mean)
        found[row] = min(max(xy / (x_norm * y_norm), -1.0), 1.0) if varies else np.nan
