"""Tests patterns against shuffled sessions, and corrects for all that could have been found."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.counting import code_totals
from seqdesk.core.matching import Limits
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences
from seqdesk.methods.spm.instances import pattern_chunks
from seqdesk.methods.spm.null_shapes import moved_to, shapes_of
from seqdesk.methods.spm.pace import Paces, has_bursts_and_durations
from seqdesk.methods.spm.settings import NULL_NAMES, PatternSettings, TypedSettings, query_of
from seqdesk.methods.spm.statistics import Statistics
from seqdesk.methods.spm.tree import Indices, Rows
from seqdesk.methods.spm.wording import ZHANG
from seqdesk.stats.chance import DEFAULT_SHUFFLES, MARGIN, ChanceTest, Counter, exact_test, whole_log_test
from seqdesk.stats.multiple import benjamini_yekutieli, harmonic
from seqdesk.stats.repeats import Repeats, judge_repeats
from seqdesk.stats.shuffles import BESAG_CLIFFORD, KANDEL, Null, NullKind

Floats = NDArray[np.float64]

PUBLISHED_SHUFFLES = 1000
SHUFFLE_NAMES = {**NULL_NAMES, "paced": "paced shuffle"}
_NULLS_IN_WORDS = {
    "paced": "codes were shuffled and each position kept the quantile that its interval had among those of its code",
    "fixed-time": "codes were shuffled within each session",
    "synchronized": "events were shuffled within each session together with the intervals that followed them",
    "transitions": "each session was shuffled so that its first code and all its transition counts stayed the same "
    "(Kandel et al., 1996)",
}


def null_kinds(settings: PatternSettings | TypedSettings) -> tuple[NullKind, ...]:
    if settings.null == "auto":
        return ("fixed-time", "synchronized") if Limits.of(query_of(settings)).timed else ("fixed-time",)
    return () if settings.null == "none" else (settings.null,)


@dataclass(frozen=True)
class Family:
    """Every pattern that could have been found and tested."""

    codes: int
    lengths: range

    @classmethod
    def of(cls, sequences: Sequences, lengths: range) -> Family:
        return cls(int(np.count_nonzero(code_totals(sequences)[0])), lengths)

    @cached_property
    def size(self) -> int:
        return sum(self.codes**length for length in self.lengths)

    def multipliers(self, lengths: Indices) -> Floats:
        """Each length has the same share of alpha, and spreads it evenly over its patterns."""
        by_length = [min(self.codes**length * len(self.lengths), 10**300) for length in range(self.lengths.stop)]
        return np.array(by_length, float)[lengths]

    def adjusted(self, p: Floats, lengths: Indices) -> Floats:
        return benjamini_yekutieli(p, self.size, self.multipliers(lengths))

    def needed(self, length: int, alpha: float) -> float:
        """The p with which a pattern of this length would pass alone."""
        return float(alpha / self.multipliers(np.array([length]))[0] / harmonic(self.size))


@dataclass(frozen=True, eq=False)
class Verdicts:
    """Arrays are [null, pattern]; totals are over the sessions, or over the blocks if those were cut."""

    observed: Indices
    null_mean: Floats
    null_sd: Floats
    p: Floats
    shapes: NDArray[np.float32]  # [null, pattern, ...]: see null_shapes; empty after whole-log permutations
    blocks: int

    @property
    def deciding(self) -> tuple[Indices, Indices]:
        """An index to each pattern's stricter null: that with the larger p, or else with the larger mean."""
        stricter = np.lexsort((self.null_mean, self.p), axis=0)[-1]
        return stricter, np.arange(len(stricter))

    def shapes_beside(self, totals: Indices) -> NDArray[np.float32]:
        """The shapes to draw beside totals counted in whole sessions."""
        return moved_to(self.shapes, totals) if self.blocks else self.shapes

    @property
    def excess(self) -> Floats:
        """Over the stricter null's mean, in its standard deviations."""
        return ((self.observed - self.null_mean) / np.maximum(self.null_sd, 1e-9))[self.deciding]


@dataclass(frozen=True, eq=False)
class Tester:
    """One way of comparing these sessions with chance."""

    sequences: Sequences
    limits: Limits
    kinds: tuple[NullKind | Literal["paced"], ...]
    repeats: Repeats
    exact: bool
    shuffles: int
    seed: int
    paces: Paces | None

    @classmethod
    def of(cls, sequences: Sequences, settings: PatternSettings | TypedSettings, progress: Progress) -> Tester:
        limits, kinds = Limits.of(query_of(settings)), null_kinds(settings)
        exact = isinstance(settings, TypedSettings) or settings.procedure == "exact"
        shuffles = settings.permutations or (DEFAULT_SHUFFLES if exact else PUBLISHED_SHUFFLES)
        repeats = judge_repeats(sequences, settings.repeats, keep_scarce=exact)
        if len(kinds) > 1 and has_bursts_and_durations(sequences):
            paces = Paces.of(sequences, settings.seed, progress)
            return cls(sequences, limits, (*kinds, "paced"), repeats, exact, shuffles, settings.seed, paces)
        return cls(sequences, limits, kinds, repeats, exact, shuffles, settings.seed, None)

    @property
    def shortest(self) -> int:
        """Shuffling keeps the counts of single codes, and the transition-preserving one those of pairs too."""
        return 3 if self.kinds == ("transitions",) else 2

    def can_test(self, rows: Rows) -> NDArray[np.bool_]:
        testable = (rows >= 0).sum(axis=1) >= self.shortest
        if self.repeats.structural and self.limits.max_gap == 1:
            testable &= ~((rows[:, 1:] == rows[:, :-1]) & (rows[:, 1:] >= 0)).any(axis=1)
        if self._keeps_repeats and self.limits.max_gap == 1 and not self.limits.timed:  # runs move whole
            testable &= ~((rows == rows[:, :1]) | (rows < 0)).all(axis=1)
        return testable

    def statistics(self, rows: Rows, progress: Progress, pairs: Indices | None = None) -> Statistics:
        return Statistics(rows, self.sequences.code_count, self.limits, progress, pairs)

    def tests(self, statistics: Statistics, needed: float, progress: Progress) -> list[ChanceTest]:
        """One for each null."""
        tests = []
        for place, kind in enumerate(self.kinds):
            stage = progress.part(place / len(self.kinds), (place + 1) / len(self.kinds))
            null = Null("fixed-time" if kind == "paced" else kind, self.repeats.kept, self.limits.timed)
            sequences = self.sequences
            count: Counter = statistics.count
            if self.paces and kind == "paced":
                sequences, count = self.paces.sequences, self.paces.timing(count)
            asked = (sequences, count, len(statistics), null, stage)
            if self.exact:
                tests.append(
                    exact_test(*asked, seed=self.seed, shuffles=self.shuffles, needed=needed, tally=statistics)
                )
            else:
                tests.append(whole_log_test(*asked, seed=self.seed, shuffles=self.shuffles))
        return tests

    def verdicts(self, rows: Rows, needed: float, progress: Progress) -> Verdicts:
        parts, blocks = [], 0
        least = max(needed, 1e-120) * MARGIN  # smaller ones would only reflect how the tails were trimmed
        for chunk, stage in pattern_chunks(len(rows), rows.shape[1] * self.sequences.code_count, progress):
            tests = self.tests(self.statistics(rows[chunk], stage), needed, stage)
            by_null = [(t.observed, t.null_mean, t.null_sd, np.maximum(t.p_above, least), shapes_of(t)) for t in tests]
            parts.append([np.stack(arrays) for arrays in zip(*by_null, strict=True)])
            blocks = tests[0].blocks
        observed, mean, sd, p, shapes = (np.concatenate(arrays, axis=1) for arrays in zip(*parts, strict=True))
        return Verdicts(observed, mean, sd, p, shapes, blocks)

    def methods(self, blocks: int) -> str:
        ways = [f"{_NULLS_IN_WORDS[kind]} ({SHUFFLE_NAMES[kind]})" for kind in self.kinds]
        nulls = f"logs in which {ways[0]}"
        if len(ways) > 1:
            nulls = f"{len(ways)} nulls, taking the largest p: " + "; ".join(
                f"({n}) {w}" for n, w in enumerate(ways, 1)
            )
        how = (
            f"Exact permutation p-values came from convolving, over the sessions, each session’s histogram of its "
            f"observed value and {self.shuffles:,} shuffled ones."
            if self.exact
            else f"P-values came from {self.shuffles:,} permutations of the whole log, as in Zhang et al. (2025)."
        )
        cut = f"For the test, long sessions were cut into blocks ({blocks:,} in all)." if blocks else ""
        kept = "Shuffles kept each session’s repeats (Besag & Clifford, 1989)." if self._keeps_repeats else ""
        opening = f"The mean instance value was tested, one-sided, against {nulls}."
        return " ".join(filter(None, [opening, self.repeats.methods, kept, how, cut]))

    @property
    def references(self) -> list[str]:
        return [ZHANG, *[KANDEL] * ("transitions" in self.kinds), *[BESAG_CLIFFORD] * self._keeps_repeats]

    @property
    def _keeps_repeats(self) -> bool:
        return self.repeats.kept and "transitions" not in self.kinds
