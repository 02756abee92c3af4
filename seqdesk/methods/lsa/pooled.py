"""The familiar statistics of a table of pairs [given, target], pooled over the sessions. Undefined values are NaN."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.progress import Progress
from seqdesk.stats.actors import ratio

Floats = NDArray[np.float64]

Z_95 = 1.959963984540054
FEW_EXPECTED = 5


@dataclass(frozen=True, eq=False)
class Fit:
    """A table under independence or, where codes cannot repeat, under independence off the diagonal."""

    observed: Floats  # with the diagonal emptied where it is structural
    expected: Floats
    z: Floats  # the adjusted residual
    df: int

    @property
    def g2(self) -> float:
        seen = self.observed > 0
        return max(2 * float((self.observed[seen] * np.log(self.observed[seen] / self.expected[seen])).sum()), 0.0)


def fit_table(counts: NDArray[np.int64], structural: bool = False, progress: Progress | None = None) -> Fit:
    observed = counts.astype(float)
    if structural:
        np.fill_diagonal(observed, 0)
    expected, free, df = (
        _quasi_independence(observed, progress or Progress()) if structural else _independence(observed)
    )
    z = ratio(observed - expected, np.sqrt(expected * free), np.nan)
    if structural:
        np.fill_diagonal(expected, np.nan)
    return Fit(observed, expected, z, df)


def two_by_two(cell: Floats, row: Floats, column: Floats, total: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Given then target; given then another; another then target; neither."""
    return cell, row - cell, column - cell, total - row - column + cell


def yules_q(a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
    return ratio(a * d - b * c, a * d + b * c, np.nan)


def odds_ratio(a: Floats, b: Floats, c: Floats, d: Floats) -> tuple[Floats, Floats, Floats]:
    """With Woolf's 95% interval, which an empty cell leaves undefined."""
    with np.errstate(divide="ignore", invalid="ignore"):
        odds = a * d / (b * c)
        error = np.sqrt(1 / a + 1 / b + 1 / c + 1 / d)
    factor = np.exp(Z_95 * np.where(np.isfinite(error), error, np.nan))
    return odds, odds / factor, odds * factor


def _independence(observed: Floats) -> tuple[Floats, Floats, int]:
    """Expected counts, the share of each cell's variance that the margins leave free, and degrees of freedom."""
    rows, columns, total = observed.sum(axis=1), observed.sum(axis=0), max(observed.sum(), 1)
    df = max(int((rows > 0).sum()) - 1, 0) * max(int((columns > 0).sum()) - 1, 0)
    return np.outer(rows, columns) / total, np.outer(1 - rows / total, 1 - columns / total), df


def _quasi_independence(observed: Floats, progress: Progress) -> tuple[Floats, Floats, int]:
    """The same for the cells off the diagonal."""
    expected, free = np.zeros((2, *observed.shape))
    rows, columns = observed.sum(axis=1), observed.sum(axis=0)
    if (rows + columns).max() == observed.sum():  # one code is in every pair, and so the margins fix every cell
        return observed.copy(), free, 0
    used = np.ix_(rows > 0, columns > 0)
    possible = ~np.eye(len(observed), dtype=bool)[used]
    fitted = expected[used] = _match_margins(possible, rows[rows > 0], columns[columns > 0], progress)
    shares, covariance = _column_effects(fitted)
    progress.check()
    mixed = shares @ covariance
    of_row = 1 / rows[rows > 0] + (mixed * shares).sum(axis=1)
    unexplained = 1 - fitted * (of_row[:, None] + np.diag(covariance) - 2 * mixed)
    free[used] = np.where(unexplained > 1e-9, unexplained, 0)
    return expected, free, int(possible.sum()) - sum(possible.shape) + 1


def _match_margins(possible: NDArray[np.bool_], rows: Floats, columns: Floats, progress: Progress) -> Floats:
    """Iterative proportional fitting. It crawls where one code is in nearly every pair; Newton's steps then finish."""
    fitted = possible.astype(float)
    for sweep in range(200):
        progress.check()
        fitted *= (rows / fitted.sum(axis=1))[:, None]
        fitted *= columns / fitted.sum(axis=0)
        lacking = rows - fitted.sum(axis=1)
        if (abs(lacking) <= 1e-13 * rows).all():
            break
        if sweep >= 30:
            shares, covariance = _column_effects(fitted)
            by_column = -covariance @ (lacking @ shares)
            change = (lacking / fitted.sum(axis=1) - shares @ by_column)[:, None] + by_column
            fitted *= np.exp(change * possible / max(abs(change[possible]).max(), 1))
    return fitted


def _column_effects(fitted: Floats) -> tuple[Floats, Floats]:
    """Each row's shares, and the covariance of a Poisson model's column effects, with the last as the reference."""
    shares = fitted / fitted.sum(axis=1, keepdims=True)
    information = np.diag(fitted.sum(axis=0)) - fitted.T @ shares
    return shares, np.pad(np.linalg.inv(information[:-1, :-1]), (0, 1))
