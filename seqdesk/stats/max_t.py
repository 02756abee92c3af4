"""P-values from permutations, one at a time and adjusted by max-T (Westfall and Young, 1993)."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.kernel import kernel
from seqdesk.core.parallel import map_blocks
from seqdesk.core.progress import Progress
from seqdesk.stats.actors import TIE, Floats, ratio

ZERO = 1e-13  # but for rounding

# (seed, resamples) -> the standardised and the plain statistic, as [feature, resample]; as observed without a seed
Statistic = Callable[[np.uint64 | None, int], tuple[Floats, Floats]]


def max_t(statistics: Sequence[Statistic], blocks: list[tuple[np.uint64, int]], progress: Progress) -> Floats:
    """z, p, adjusted p, plain p and effect size, as [5, statistic, feature]. Memory does not grow with the blocks."""
    from scipy.special import ndtr

    z, plain = np.array([statistic(None, 1) for statistic in statistics])[..., 0].swapaxes(0, 1)

    bars = np.ascontiguousarray(_bar(z))

    def resample(block: tuple[np.uint64, int]) -> tuple[NDArray[np.int64], Floats, Floats]:
        reached, tallies, largest = np.empty(z.shape, np.int64), np.empty((4, *z.shape)), np.zeros(block[1])
        for row, statistic in enumerate(statistics):
            standardised, differences = statistic(*block)
            _count_reaching(standardised, bars[row], reached[row], largest)
            tallies[:, row] = tally(differences, plain[row])
        return reached, tallies, largest

    reached, tallies, maxima = np.zeros(z.shape, np.int64), np.zeros((4, *z.shape)), []
    for counts, sums, largest in map_blocks(resample, blocks, progress):
        reached += counts
        tallies += sums
        maxima.append(largest)
    null = np.concatenate(maxima)
    # Where a rare event is all that actors have, permuting shows less spread than chance has; the normal tail guards.
    p = np.maximum((1 + reached) / (1 + len(null)), 2 * ndtr(-np.abs(z)))
    return np.array([z, p, np.maximum(p, share_reaching(null, z)), *plain_test(tallies, plain)])


def share_reaching(null: Floats, observed: Floats) -> Floats:
    """For each observed size, the share of the permutations, itself among them, whose value is as large."""
    return (1 + len(null) - np.searchsorted(np.sort(null), _bar(observed))) / (1 + len(null))


def tally(null: Floats, observed: Floats) -> Floats:
    """Over the permutations (the last axis) with a defined value: their number, sum, squares, and those as large."""
    tallies = np.empty((4, observed.size))
    _tally(np.ascontiguousarray(null).reshape(observed.size, null.shape[-1]), _bar(observed).ravel(), tallies)
    return tallies.reshape(4, *observed.shape)


def plain_test(tallies: Floats, observed: Floats) -> tuple[Floats, Floats]:
    """The two-sided p, and the observed value over its standard deviation under permutation."""
    count, total, squares, as_large = tallies
    variance = ratio(squares - ratio(total**2, count), count - 1)
    sd = np.sqrt(variance * (variance > ZERO * ratio(squares, count) + ZERO**2))
    return np.where(np.isfinite(observed), (1 + as_large) / (1 + count), np.nan), ratio(observed, sd, np.nan)


def _bar(observed: Floats) -> Floats:
    return np.abs(observed) * (1 - TIE) - ZERO


@kernel(fastmath={"nnan", "nsz"})
def _count_reaching(z: Floats, bars: Floats, reached: NDArray[np.int64], largest: Floats) -> None:
    for feature in range(len(z)):
        count, bar = 0, bars[feature]
        for r in range(len(largest)):
            size = abs(z[feature, r])
            count += size >= bar
            largest[r] = max(largest[r], size)
        reached[feature] = count


@kernel(fastmath={"reassoc"})
def _tally(null: Floats, bars: Floats, tallies: Floats) -> None:
    for feature in range(len(null)):
        count = total = squares = as_large = 0.0
        for r in range(null.shape[1]):
            size = abs(null[feature, r])
            value = null[feature, r] if size < np.inf else 0.0
            count += 1.0 if size < np.inf else 0.0
            total += value
            squares += value * value
            as_large += 1.0 if size >= bars[feature] else 0.0
        tallies[0, feature], tallies[1, feature] = count, total
        tallies[2, feature], tallies[3, feature] = squares, as_large
