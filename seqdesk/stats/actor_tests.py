"""Tests that permute actors: do rates differ between groups, or go with an outcome? Corrected by max-T.

    units = Units.of(sequences, grouping)
    found = compare_rates(units, units.sums(counts), units.sums(sequences.lengths), progress, seed=seed)

A test that cannot or must not be made still gives the rates; its p-values are NaN and a notice says why.
"""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.errors import UserError
from seqdesk.core.progress import Progress
from seqdesk.core.result import Notice
from seqdesk.core.sequences import Sequences
from seqdesk.core.words import counted
from seqdesk.stats import actor_wording as wording
from seqdesk.stats.actor_contrasts import Contrast
from seqdesk.stats.actor_scores import BetweenScore, Rates
from seqdesk.stats.actors import (
    NO_GROUPS,
    TOO_LITTLE,
    Floats,
    Units,
    as_columns,
    ratio,
    require_enough,
    resample_blocks,
    shuffled_weights,
)
from seqdesk.stats.max_t import max_t

WESTFALL_YOUNG = (
    "Westfall, P. H., & Young, S. S. (1993). Resampling-based multiple testing: Examples and methods for p-value "
    "adjustment. Wiley."
)
OUTCOME_DIGITS = 12
MAX_COMPARISONS = 5_000_000
MAX_ENTRIES = 80_000_000  # each pair of groups holds its own units' sums


@dataclass(frozen=True, eq=False, kw_only=True)
class ActorTest:
    z: Floats  # the standardised statistic; NaN, as p is, where nothing was tested
    p: Floats  # two-sided
    p_adjusted: Floats  # over everything in this test
    significant: NDArray[np.bool_]
    notices: tuple[Notice, ...]  # "too_little_data", "derived_groups", "sessions_left_out"
    withheld: str  # why nothing at all was tested, as sentences for the reading; else empty
    methods: str  # a sentence for the methods paragraph, citing WESTFALL_YOUNG; empty if withheld

    @property
    def p_overall(self) -> float:
        """The test of whether anything differs."""
        return float(np.fmin.reduce(self.p_adjusted, axis=None, initial=np.nan))


@dataclass(frozen=True, eq=False, kw_only=True)
class RateComparison(ActorTest):
    """Arrays are [pair, feature] unless marked."""

    pairs: tuple[tuple[int, int], ...]  # every two groups (a, b), a < b, as indices into the grouping's labels
    rates: Floats  # [group, feature]: sum of numerators over sum of denominators; NaN where the latter is 0
    difference: Floats  # a less b
    p_plain: Floats  # of the difference itself, unstandardised, as other tools give it
    effect_size: Floats  # the difference over its standard deviation under permutation
    actors: NDArray[np.int64]  # in each group


@dataclass(frozen=True, eq=False, kw_only=True)
class RateRelation(ActorTest):
    """The arrays of ActorTest are [feature]; z is positive where the rate rises with the outcome."""

    actors: int


def compare_rates(
    units: Units,
    numerators: Any,
    denominators: Any,
    progress: Progress,
    *,
    denominator_of: NDArray[Any] | None = None,
    iterations: int = 1000,
    seed: int = 1,
    alpha: float = 0.05,
) -> RateComparison:
    """Test each feature's rate between every two groups, corrected over all features and pairs.

    numerators: [unit, feature], dense or scipy.sparse, not negative. denominators: the opportunities, as [unit], or as
    [unit, column] with `denominator_of` giving each feature's column (a cell's row total, say).
    Actors in one of the two groups exchange labels with each other; actors in both swap their own two.
    """
    if units.grouping is None:
        raise UserError(NO_GROUPS)
    require_enough(iterations, alpha, "permutations")
    labels = units.grouping.labels
    rates, present = _rates(numerators, denominators, denominator_of)
    progress.check()
    contrasts = [Contrast.of(units, a, b) for a, b in combinations(range(len(labels)), 2)]
    if len(contrasts) * len(present) > MAX_COMPARISONS or (len(labels) - 1) * rates.y.nnz > MAX_ENTRIES:
        raise UserError(f"{len(labels)} groups make too many comparisons here. Use fewer groups, or merge rare codes.")
    y, d = np.zeros((len(labels), len(present))), units.group_sums(rates.d)[:, _columns(denominator_of, len(present))]
    y[:, present] = units.group_sums(rates.y)
    group_rates = ratio(y, d, np.nan)
    first, second = np.triu_indices(len(labels), 1)
    difference = group_rates[first] - group_rates[second]

    tested = np.array([not units.grouping.derived and c.can_pass(alpha) for c in contrasts], bool)
    chosen = [contrast for contrast, test in zip(contrasts, tested, strict=True) if test]
    found = _blank(tested, len(present))
    if chosen:
        statistics = []
        for contrast in chosen:
            y_both, d_both = (sums[[*contrast.groups]].sum(axis=0)[present] for sums in (y, d))
            statistics.append(contrast.statistic(rates, y_both, d_both, progress))
        blocks = resample_blocks(iterations, rates.y, seed)
        rows, columns = np.ix_(tested, present)
        found[:, rows, columns] = max_t(statistics, blocks, progress)
    # Pooled rates can point against the change within actors (Simpson's paradox): then claim neither direction.
    found[1:3, found[0] * difference < 0] = 1
    found[:, np.isnan(difference)] = np.nan
    z, p, p_adjusted, p_plain, effect_size = found

    notices = wording.group_notices(units, contrasts, tested)
    return RateComparison(
        pairs=tuple(contrast.groups for contrast in contrasts),
        rates=group_rates,
        difference=difference,
        p_plain=p_plain,
        effect_size=effect_size,
        actors=np.bincount(units.group, minlength=len(labels)),
        z=z,
        p=p,
        p_adjusted=p_adjusted,
        significant=p_adjusted < alpha,
        notices=(*notices, *wording.left_out(units)),
        withheld="" if chosen else notices[0].text,
        methods=wording.methods(wording.group_scheme(chosen), iterations) if chosen else "",
    )


def outcome_units(sequences: Sequences, attribute: str) -> tuple[Units, Floats]:
    """The actors that have a value of a numeric attribute, and that value (the mean, if it varies by session)."""
    column = sequences.attribute(attribute)
    if column.dtype.kind != "f":
        raise UserError(f"“{attribute}” does not hold numbers. Choose a numeric outcome, or compare it as groups.")
    if attribute in sequences.derived_attributes:
        raise UserError(f"“{attribute}” was derived from these same sequences, so a test is circular. Choose another.")
    values = column.to_numpy()
    units = Units.of(sequences, among=np.isfinite(values))
    means = units.sums(values) / units.sums(np.ones(len(values)))
    # Adding and dividing must not part actors that have the same grade.
    return units, means.round(OUTCOME_DIGITS - math.ceil(math.log10(abs(means).max(initial=0) or 1)))


def relate_rates(
    units: Units,
    outcome: Floats,
    numerators: Any,
    denominators: Any,
    progress: Progress,
    *,
    denominator_of: NDArray[Any] | None = None,
    iterations: int = 1000,
    seed: int = 1,
    alpha: float = 0.05,
) -> RateRelation:
    """Test whether each feature's rate rises or falls with the actors' outcome, taken by rank.

    `units` and `outcome` come from `outcome_units`; the rest is as for `compare_rates`.
    """
    require_enough(iterations, alpha, "permutations")
    rates, present = _rates(numerators, denominators, denominator_of)
    _, level, ties = np.unique(outcome, return_inverse=True, return_counts=True)
    ranks = ((np.cumsum(ties) - ties / 2)[level] / max(len(units), 1) - 0.5).astype(np.float32)
    arrangements = math.lgamma(len(units) + 1) - sum(math.lgamma(size + 1) for size in ties[ties > 1])
    testable = len(units) - ties.max(initial=0) > 1 and arrangements > math.log(2 / alpha)
    found = _blank(np.array([testable]), len(present))
    if testable:
        score = BetweenScore(rates, binary=False, progress=progress)

        def statistic(seed: np.uint64 | None, resamples: int) -> tuple[Floats, Floats]:
            scores = score(ranks[:, None] if seed is None else shuffled_weights(ranks, seed, resamples))
            return scores.z, scores.total

        blocks = resample_blocks(iterations, rates.y, seed)
        found[..., present] = max_t([statistic], blocks, progress)
    z, p, p_adjusted = found[:3, 0]
    too_few = (
        f"{TOO_LITTLE}: with {counted(len(units), 'actor')} and {counted(len(ties), 'different value')} of the "
        "outcome, no result could pass."
    )
    return RateRelation(
        actors=len(units),
        z=z,
        p=p,
        p_adjusted=p_adjusted,
        significant=p_adjusted < alpha,
        notices=(*([] if testable else [Notice("too_little_data", too_few)]), *wording.left_out(units)),
        withheld="" if testable else too_few,
        methods=wording.methods("the ranks of the outcome among actors", iterations) if testable else "",
    )


def _columns(denominator_of: NDArray[Any] | None, features: int) -> NDArray[np.int64]:
    return np.zeros(features, np.int64) if denominator_of is None else np.asarray(denominator_of, np.int64)


def _rates(numerators: Any, denominators: Any, denominator_of: NDArray[Any] | None) -> tuple[Rates, NDArray[np.bool_]]:
    """The features that occur at all, and which they are."""
    y = as_columns(numerators)
    present = np.diff(y.indptr) > 0
    of = _columns(denominator_of, len(present))[present]
    return Rates(y if present.all() else y[:, present], as_columns(denominators), of), present


def _blank(tested: NDArray[np.bool_], features: int) -> Floats:
    """What `max_t` would give for features that never occur, and NaN where nothing is tested."""
    return np.where(tested[:, None], np.array([0, 1, 1, 1, np.nan])[:, None, None], np.full(features, np.nan))
