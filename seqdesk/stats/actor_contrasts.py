"""Two groups of actors: how their labels are dealt anew, and what is measured each time."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.progress import Progress
from seqdesk.stats.actor_scores import BetweenScore, Rates, Scores, WithinScore
from seqdesk.stats.actors import Floats, Units, Weights, coin_weights, subset_weights
from seqdesk.stats.max_t import Statistic


@dataclass(frozen=True, eq=False)
class Contrast:
    """Two groups, and the ways in which their labels can move."""

    groups: tuple[int, int]
    single: NDArray[np.int64]  # the units of actors who are in only one of the two
    single_in_first: NDArray[np.bool_]
    first: NDArray[np.int64]  # the units of actors who are in both, side by side
    second: NDArray[np.int64]

    @classmethod
    def of(cls, units: Units, a: int, b: int) -> Contrast:
        members = np.flatnonzero((units.group == a) | (units.group == b))
        twins = np.flatnonzero(np.diff(units.actor[members]) == 0)
        single = np.delete(members, np.concatenate([twins, twins + 1]))
        return cls((a, b), single, units.group[single] == a, members[twins], members[twins + 1])

    def can_pass(self, alpha: float) -> bool:
        """Whether even the most extreme arrangement of the labels would be rare enough. One actor is no group."""
        in_first = int(self.single_in_first.sum())
        fewer, more = sorted((in_first, len(self.single) - in_first))
        arrangements = math.comb(fewer + more, min(fewer, 64)) * 2 ** min(len(self.first), 64)
        mirrored = fewer == more or fewer == 0
        return fewer + len(self.first) > 1 and (1 + mirrored) / arrangements < alpha

    def labels(self, seed: np.uint64 | None, resamples: int = 1) -> tuple[Weights, Weights]:
        """1 where a unit of `single`, and of `first`, bears the first label; as observed where there is no seed."""
        if seed is None:
            return self.single_in_first.astype(np.float32)[:, None], np.ones((len(self.first), 1), np.float32)
        between, within = np.random.SeedSequence(int(seed), spawn_key=self.groups).generate_state(2, np.uint64)
        single = subset_weights(len(self.single), int(self.single_in_first.sum()), between, resamples)
        return single, coin_weights(len(self.first), within, resamples)

    def statistic(self, rates: Rates, y: Floats, d: Floats, progress: Progress) -> Statistic:
        """`y` and `d` are each feature's sums over both groups."""
        progress.check()
        between = BetweenScore(rates.rows(self.single), binary=True, progress=progress) if len(self.single) else None
        progress.check()
        within = None
        if len(self.first):
            within = WithinScore(rates.rows(self.first), rates.rows(self.second), progress)

        def statistic(seed: np.uint64 | None, resamples: int) -> tuple[Floats, Floats]:
            progress.check()
            labels = self.labels(seed, resamples)
            parts = [score(x) for score, x in zip((between, within), labels, strict=True) if score]
            scores = parts[0] if len(parts) == 1 else Scores(*map(np.add, *parts, strict=True))
            return scores.z, scores.differences(rates.of, y, d)

        return statistic
