"""Fitted models, pools of them, and how much work goes into them."""

from dataclasses import dataclass, replace

import numpy as np

from seqdesk.core.progress import Progress
from seqdesk.methods.hmm.em import improve
from seqdesk.methods.hmm.family import Family, Floats
from seqdesk.methods.hmm.lanes import LANES
from seqdesk.methods.hmm.log import Log

SAME_OPTIMUM = 0.1  # in log-likelihood


@dataclass(frozen=True)
class Effort:
    starts: int  # for each size
    searches: int = 1  # independent ones, which share the starts
    screening: int = 30_000  # events on which they are screened, or more for a model of many parameters
    final: int = 200_000  # events on which the finalists meet
    tolerance: float = 1e-9
    heats: tuple[int, int] = (7, 20)  # cycles for all starts, and then for the best third
    work: float = 5e4  # events x cycles that a final may take, for each start
    shakes: int = 6
    overtime: int = 4  # about this many times more for a model that has not converged and is in the running

    @property
    def starts_by_search(self) -> list[int]:
        """In whole sets of lanes where there are enough, as a pass costs the same for one start as for eight."""
        searches = min(self.searches, self.starts)
        each = self.starts // searches // LANES * LANES or self.starts // searches
        return [self.starts - each * (searches - 1), *[each] * (searches - 1)]

    def cycles(self, events: int) -> int:
        return int(np.clip(self.work * max(self.starts, 2 * LANES) / events, 8, 1000))


@dataclass(frozen=True, eq=False)
class Fit:
    vector: Floats
    log_likelihood: float = -np.inf
    converged: bool = False
    reached: int = 1  # how many starts have come to this model
    search_gap: float = np.nan  # how far behind it, in log-likelihood, an independent search ended


Pool = list[Fit]  # different models of one size, the likeliest first
Best = dict[int, Fit]  # by size


def lane_groups[Item](items: list[Item]) -> list[list[Item]]:
    """As many as share a pass over the events."""
    return [items[first : first + LANES] for first in range(0, len(items), LANES)]


def improved(
    family: Family, fits: list[Fit], log: Log, cycles: int, tolerance: float, progress: Progress, **how: bool
) -> list[Fit]:
    found = improve(family, np.array([fit.vector for fit in fits]), log, cycles, tolerance, progress, **how)
    return [
        replace(fit, vector=vector, log_likelihood=score, converged=bool(done))
        for fit, vector, score, done in zip(fits, *found, strict=True)
    ]


def distinct(fits: list[Fit]) -> Pool:
    """Starts that have met go on as one. Sorted values are compared, as they do not depend on the order of states."""
    pool: Pool = []
    for fit in sorted(fits, key=lambda fit: -fit.log_likelihood):
        close = pool and pool[-1].log_likelihood - fit.log_likelihood < SAME_OPTIMUM
        if close and np.abs(np.sort(pool[-1].vector) - np.sort(fit.vector)).max() < 0.02:
            pool[-1] = replace(pool[-1], reached=pool[-1].reached + fit.reached)
        else:
            pool.append(fit)
    return pool


def winner(pool: Pool) -> Fit:
    """The leader, credited with all the starts that came as far."""
    reached = sum(fit.reached for fit in pool if fit.log_likelihood > pool[0].log_likelihood - SAME_OPTIMUM)
    return replace(pool[0], reached=reached)
