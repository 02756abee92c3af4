"""Counts every cell, judges it, and lays the findings out as a table."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from seqdesk.core.counting import pair_counts
from seqdesk.core.errors import UserError
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences
from seqdesk.core.words import counted, duration
from seqdesk.methods.lsa import pooled
from seqdesk.methods.lsa.settings import Correction
from seqdesk.stats.actors import ratio
from seqdesk.stats.multiple import benjamini_hochberg, benjamini_yekutieli, holm

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Arrays = Mapping[str, NDArray[Any]]

MAX_CELLS = 1_000_000
CRITICAL_Z = 1.96

LABELS = {
    "null_mean": "Chance mean",
    "z_shuffle": "Shuffle z",
    "p_normal": "p of pooled z",
    "odds_ratio_low": "Odds ratio, 95% lower",
    "odds_ratio_high": "Odds ratio, 95% upper",
    "few_expected": f"Expected under {pooled.FEW_EXPECTED}",
    "p_fixed_time": "p, fixed-time",
    "p_synchronized": "p, synchronized",
    "p_rescaled": "p, rescaled",
}
_ADJUSTERS = {"by": benjamini_yekutieli, "holm": holm, "bh": benjamini_hochberg, "none": np.copy}


def reachable(sequences: Sequences, lags: range, tables: int = 1) -> range:
    """Those of the lags that some session is long enough for. Refuses none at all, and too many cells."""
    longest = int(sequences.lengths.max())
    if longest <= lags.start:
        advice = "Check the session column and the idle gap." if longest == 1 else "Choose a shorter lag."
        raise UserError(
            f"No session has more than {counted(longest, 'event')}, so there are no pairs at lag {lags.start}. {advice}"
        )
    lags = range(lags.start, min(lags.stop, longest))
    if (cells := sequences.code_count**2 * len(lags) * tables) > MAX_CELLS:
        fewer = "" if sequences.code_count**2 > MAX_CELLS else f", or use fewer {'groups' if tables > 1 else 'lags'}"
        raise UserError(
            f"{sequences.code_count:,} codes make {cells:,} cells to test, and the limit is {MAX_CELLS:,}. "
            f"Merge or drop rare codes in the Data panel{fewer}."
        )
    return lags


def count_lags(sequences: Sequences, lags: range, within: float | None, progress: Progress) -> NDArray[np.int64]:
    """[lag, given, target]"""
    counts = np.empty((len(lags), sequences.code_count, sequences.code_count), np.int64)
    for place, lag in enumerate(lags):
        counts[place] = pair_counts(sequences, lag, within=within)
        progress((place + 1) / len(lags))
    return counts


def require_pairs(pairs: float, within: float | None) -> None:
    if not pairs:
        if within is None:
            raise UserError("The sessions that have a group hold no pairs at this lag. Choose another attribute.")
        raise UserError(f"No event follows another within {duration(within)}. Raise the time limit, or switch it off.")


@dataclass(frozen=True, eq=False, kw_only=True)
class Cells:
    """A stack of tables [table, given, target] that are corrected as one family: several lags, or several groups."""

    names: tuple[str, ...]
    lags: tuple[int, ...]  # of each table
    counts: NDArray[np.int64]
    structural: bool  # whether codes cannot repeat
    repeats_kept: bool  # whether the shuffles kept the repeats, impossible or only scarce
    chance: Arrays  # from `shuffle_cells`; empty where the pooled z decides
    progress: Progress  # a million cells take a while, so the slower steps heed Cancel
    correction: Correction = "by"
    alpha: float = 0.05

    @cached_property
    def impossible(self) -> Flags:
        adjacent = (np.array(self.lags) == 1) & self.structural
        return adjacent[:, None, None] & np.eye(len(self.names), dtype=bool)

    @property
    def tested(self) -> int:
        return int(self.counts.size - self.impossible.sum())

    @cached_property
    def fits(self) -> list[pooled.Fit]:
        tables = zip(self.counts, self.lags, strict=True)
        return [pooled.fit_table(counts, self.structural and lag == 1, self.progress) for counts, lag in tables]

    @cached_property
    def expected(self) -> Floats:
        return np.array([fit.expected for fit in self.fits])

    @cached_property
    def z(self) -> Floats:
        return np.array([fit.z for fit in self.fits])

    @cached_property
    def p_normal(self) -> Floats:
        from scipy.special import ndtr

        return 2 * ndtr(-abs(self.z))

    @cached_property
    def null_mean(self) -> Floats:
        return self._possible(self.chance["null_mean"]) if self.chance else self.expected

    @cached_property
    def standing(self) -> Floats:
        """How many standard deviations each cell lies above chance, by the criterion in use."""
        return ratio(self.counts - self.null_mean, self.chance["null_sd"], np.nan) if self.chance else self.z

    @cached_property
    def p(self) -> Floats:
        return self._possible(self.chance["p"]) if self.chance else self.p_normal

    @cached_property
    def p_adjusted(self) -> Floats:
        self.progress.check()
        return _ADJUSTERS[self.correction](self.p) if self.chance else self.p  # type: ignore[operator]

    @cached_property
    def significant(self) -> Flags:
        return self.p_adjusted < self.alpha if self.chance else abs(self.z) > CRITICAL_Z

    @property
    def above(self) -> Flags:
        return self.significant & (self.counts > self.null_mean)

    @property
    def below(self) -> Flags:
        return self.significant & (self.counts < self.null_mean)

    @property
    def few_expected(self) -> Flags:
        return self.expected < pooled.FEW_EXPECTED

    @cached_property
    def quadrants(self) -> tuple[Floats, Floats, Floats, Floats]:
        counts = np.array([fit.observed for fit in self.fits])
        rows, columns, total = (counts.sum(axis, keepdims=True) for axis in (2, 1, (1, 2)))
        return pooled.two_by_two(self._possible(counts), rows, columns, total)

    def strongest(self, among: Flags, most: int) -> list[tuple[int, int, int]]:
        """The cells furthest from chance, as (table, given, target)."""
        self.progress.check()
        chosen = np.flatnonzero(among)
        order = np.argsort(-np.nan_to_num(abs(self.standing.ravel()[chosen])), kind="stable")[:most]
        return [(int(t), int(g), int(c)) for t, g, c in np.transpose(np.unravel_index(chosen[order], among.shape))]

    def frame(self, backwards: bool = False) -> pd.DataFrame:
        """A row for each cell, table by table. Looking backwards reads the same tables by column."""
        odds, low, high = pooled.odds_ratio(*self.quadrants)
        self.progress.check()
        columns = {
            "observed": self.counts,
            "expected": self.expected,
            "probability": ratio(
                self.counts.astype(float), self.counts.sum(1 if backwards else 2, keepdims=True), np.nan
            ),
            "z": self.z,
            "p_normal": self.p_normal,
            "yules_q": pooled.yules_q(*self.quadrants),
            "odds_ratio": odds,
            "odds_ratio_low": low,
            "odds_ratio_high": high,
            "few_expected": self.few_expected,
            "null_mean": self.null_mean,
            **({"z_shuffle": self.standing} if self.chance else {}),
            **{name: self._possible(values) for name, values in self.chance.items() if name.startswith("p_")},
            "p": self.p,
            "p_adjusted": self.p_adjusted,
            "significant": self.significant,
            "direction": self.above + 2 * self.below,
        }
        self.progress.check()
        table, given, target = np.indices(self.counts.shape).reshape(3, -1)
        rows = {name: (values.swapaxes(1, 2) if backwards else values).ravel() for name, values in columns.items()}
        return pd.DataFrame(
            {
                "lag": np.array(self.lags)[table] * (-1 if backwards else 1),
                "given": named(given, self.names),
                "target": named(target, self.names),
                **rows,
                "direction": named(rows["direction"] - 1, ("above", "below")),
            }
        )

    def _possible(self, values: NDArray[Any]) -> Floats:
        return np.where(self.impossible, np.nan, values)


def named(numbers: NDArray[Any], names: tuple[str, ...]) -> pd.Categorical:
    return pd.Categorical.from_codes(numbers, pd.Index(names, dtype="str"))
