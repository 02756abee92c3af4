"""Standardised statistics for rates, which stay in scale when some actors are far more active than others.

A rate is y / d. Each class gives Scores, and those of the two parts of a mixed design add up.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.kernel import kernel
from seqdesk.core.progress import Progress
from seqdesk.stats.actor_kernels import look_up
from seqdesk.stats.actors import Floats, Weights, layered_sums, layout, ratio, weighted_sums

if TYPE_CHECKING:
    from scipy.sparse import csc_array

ROUNDING = 1e-11  # relative size under which a difference of sums is taken for zero


@dataclass(frozen=True, eq=False)
class Rates:
    y: csc_array  # [unit, feature]
    d: csc_array  # [unit, denominator]
    of: NDArray[np.int64]  # each feature's denominator

    def rows(self, units: NDArray[np.int64]) -> Rates:
        """For rising `units`."""
        return self if len(units) == self.y.shape[0] else Rates(self.y[units], self.d[units], self.of)


class Scores(NamedTuple):
    """Arrays are [feature, resample]."""

    total: Floats  # the excess over what a common rate would give
    variance: Floats
    y: Floats  # summed over the units that bear the first label
    d: Floats  # likewise, as [denominator, resample]

    @property
    def z(self) -> Floats:
        z = np.empty(self.total.shape)
        _standardise(self.total, self.variance, z)
        return z

    def differences(self, of: NDArray[np.int64], y: Floats, d: Floats) -> Floats:
        """The rate under the first label less that under the second, given each feature's `y` and `d` over both."""
        differences = np.empty(self.y.shape)
        _subtract_rates(self.y, self.d, of, y, d, differences)
        return differences


def _values_at(matrix: csc_array, pattern: csc_array, columns: NDArray[np.int64]) -> Floats:
    """For each entry of `pattern`, the value in the same row of `matrix`, in the column given for its own."""
    values = np.empty(pattern.nnz)
    look_up(*layout(matrix), matrix.data, *layout(pattern), columns, np.zeros(matrix.shape[0]), values)
    return values


def _refilled(matrix: csc_array, values: Floats) -> csc_array:
    return type(matrix)((values, matrix.indices, matrix.indptr), matrix.shape)


def _totals(columns: csc_array, values: Floats) -> Floats:
    """[column, 1], with `values` in place of the columns' own."""
    return _refilled(columns, values).sum(axis=0)[:, None]


class BetweenScore:
    """Does the rate go with x, a value that each actor has: its group as 0 or 1, or the rank of its outcome?

    Each actor's y and d are divided by the root of d. Left as they are, a few busy actors would be the whole test, and
    as plain rates a few quiet ones. The score is the sum of x times the residual from the common rate. Its variance is
    the larger of two: with residuals of equal spread (chance), and with a variance that grows as d (habits). Under
    permutation the two agree; on groups that differ in activity, the truth lies between them.
    """

    def __init__(self, rates: Rates, binary: bool, progress: Progress) -> None:
        y, d, self._rates, self._binary = rates.y, rates.d, rates, binary
        root = np.sqrt(d.data)
        damped = ratio(y.data, _values_at(_refilled(d, root), y, rates.of))
        progress.check()
        denominators = root, np.sign(d.data), d.data
        self._y_layers, self._d_layers = np.column_stack([damped, y.data]), np.column_stack(denominators)
        progress.check()
        self._damped_sum, y_sum, own = (_totals(y, values) for values in (damped, y.data, damped**2))
        self._d_sums = np.array([_totals(d, values) for values in denominators])
        root_sum, _, d_sum = self._d_sums[:, rates.of]
        rate = ratio(self._damped_sum, root_sum)
        squares = own - 2 * rate * y_sum + rate**2 * d_sum
        self._squares = squares * (squares > ROUNDING * own)

    def __call__(self, x: Weights) -> Scores:
        rates = self._rates
        sums = layered_sums(rates.d, self._d_layers, x)
        mean = ratio(sums[0], self._d_sums[0])
        # The mean square of x about that mean, with each active actor as a weight (chance) and with d (habits).
        first, total = sums[1:], self._d_sums[1:]
        second = first if self._binary else layered_sums(rates.d, self._d_layers, x * x)[1:]
        squares = second + mean * (mean * total - 2 * first)
        spread = ratio(squares * (squares > (ROUNDING if self._binary else 1e-6) * second), total).max(axis=0)
        score, y = layered_sums(rates.y, self._y_layers, x)
        variance = np.empty(score.shape)
        _centre(score, variance, rates.of, self._damped_sum, self._squares, mean, spread)
        return Scores(score, variance, y, sums[2])


class WithinScore:
    """Does the rate differ between two units of the same actor? Each actor is set against their own overall rate.

    x is 1 where the actor's labels stay and 0 where they swap. The variance is at least that of independent events,
    or a short condition in which a rare event never happens would look like a consistent change.
    """

    def __init__(self, first: Rates, second: Rates, progress: Progress) -> None:
        both = first.y + second.y
        d_first, d_second = (_values_at(part.d, both, part.of) for part in (first, second))
        share, rate = ratio(d_first, d_first + d_second), ratio(both.data, d_first + d_second)
        progress.check()
        residuals = _values_at(first.y, both, np.arange(both.shape[1])) - share * both.data
        residuals *= np.abs(residuals) > ROUNDING * both.data
        damping = ratio(np.array(2.0), d_first + d_second)  # squared, and on the scale of BetweenScore
        self._residuals = _refilled(both, residuals * np.sqrt(damping))
        self._sum = _totals(both, self._residuals.data)
        progress.check()
        one_event = both.data.min(initial=1.0)  # less than 1 where events are weighted
        independent = one_event * both.data * share * (1 - share) * np.maximum(1 - rate, 0)
        self._variance = np.maximum(*(_totals(both, part * damping) for part in (residuals**2, independent)))
        self._swaps = [(a - b, _totals(b, b.data)) for a, b in ((first.y, second.y), (first.d, second.d))]

    def __call__(self, x: Weights) -> Scores:
        y, d = (swapped + weighted_sums(gain, x) for gain, swapped in self._swaps)
        total = 2 * weighted_sums(self._residuals, x) - self._sum
        return Scores(total, self._variance.repeat(x.shape[1], axis=1), y, d)


@kernel
def _centre(
    score: Floats, variance: Floats, of: NDArray[np.int64], sums: Floats, squares: Floats, mean: Floats, spread: Floats
) -> None:
    """Takes from each score what the common rate gives, and works out its variance."""
    for feature in range(len(score)):
        column, total, own_squares = of[feature], sums[feature, 0], squares[feature, 0]
        for r in range(score.shape[1]):
            excess, scale = score[feature, r] - mean[column, r] * total, own_squares * spread[column, r]
            score[feature, r] = excess if (abs(excess) > ROUNDING * total) & (scale > 0) else 0.0
            variance[feature, r] = scale


@kernel
def _standardise(total: Floats, variance: Floats, z: Floats) -> None:
    for feature in range(len(z)):
        for r in range(z.shape[1]):
            value = total[feature, r] / np.sqrt(variance[feature, r])
            z[feature, r] = value if variance[feature, r] > 0 else 0.0


@kernel
def _subtract_rates(
    y: Floats, d: Floats, of: NDArray[np.int64], y_both: Floats, d_both: Floats, differences: Floats
) -> None:
    for feature in range(len(y)):
        column, all_y, all_d = of[feature], y_both[feature], d_both[feature]
        for r in range(y.shape[1]):
            above, below = y[feature, r], d[column, r]
            difference = above / below - (all_y - above) / (all_d - below)
            # The margin keeps what rounding leaves of a difference of sums from counting as an opportunity.
            defined = (below > ROUNDING * all_d) & (below < (1 - ROUNDING) * all_d)
            differences[feature, r] = difference if defined else np.nan
