"""The search for the best model of each size.

In a large log, starts are screened on a sample, the best meet on a larger one, and the winners are finished on all
events. Where there are several searches, they share nothing until their winners are compared.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from seqdesk.core.progress import Progress
from seqdesk.methods.hmm.costs import stage_costs
from seqdesk.methods.hmm.family import Family
from seqdesk.methods.hmm.finals import final
from seqdesk.methods.hmm.fits import SAME_OPTIMUM, Best, Effort, Fit, improved, lane_groups, winner
from seqdesk.methods.hmm.lanes import LANES
from seqdesk.methods.hmm.likeness import alike_starts
from seqdesk.methods.hmm.log import Log
from seqdesk.methods.hmm.mixture import Mixture
from seqdesk.methods.hmm.regrouping import regrouped, regrouping_cost
from seqdesk.methods.hmm.screening import screen
from seqdesk.methods.hmm.tasks import side_by_side, stages

_CLOSE = 10  # in BIC


def sample_sizes(largest: Family, effort: Effort) -> tuple[int, int]:
    """On how many events, at most, the starts are screened and the finalists compared."""
    screening = int(np.clip(round(10 * largest.free_parameters, -4), effort.screening, effort.final))
    return screening, effort.final


def bic(log_likelihood: Any, parameters: Any, events: int) -> Any:
    return -2 * log_likelihood + parameters * np.log(events)


def search(
    family: Family, sizes: range, log: Log, effort: Effort, rng: np.random.Generator, progress: Progress
) -> Best:
    small, large = (log.sample(events, rng) for events in sample_sizes(family.resized(sizes[-1]), effort))
    regrouping = regrouping_cost(log, effort) if isinstance(family, Mixture) else 0
    costs = np.append(stage_costs(log.event_count, effort) * [1, 1, 0.4], regrouping)
    screened, chosen, finished, rearranged = 0.95 * np.cumsum(costs) / costs.sum()

    def search_once(starts: int, own_rng: np.random.Generator, stage: Progress) -> list[Fit]:
        share, own_effort = screened / chosen, replace(effort, starts=starts)
        pools = screen(family, sizes[-1], small, own_effort, own_rng, stage.part(0, share))
        finals, alike = [], {}
        if isinstance(family, Mixture):
            alike = alike_starts(family.resized(1), pools[1][0], sizes, large, own_rng, stage.quiet())
        for size, final_rng in zip(sizes, own_rng.spawn(len(sizes)), strict=True):
            sized, newcomers = family.resized(size), alike.get(size, [])
            finalists = [_moved(sized, fit, small, large) for fit in pools[size][: LANES - len(newcomers)]]
            finals.append(partial(final, sized, finalists + newcomers, large, effort, final_rng))
        return side_by_side(finals[::-1], sizes[::-1], stage.part(share, 1))[::-1]

    shares = effort.starts_by_search
    searches = [partial(search_once, *own) for own in zip(shares, rng.spawn(len(shares)), strict=True)]
    found = side_by_side(searches, shares, progress.part(0, chosen))
    best = {size: _best_of_the_searches(fits) for size, *fits in zip(sizes, *found, strict=True)}
    if large is not log:
        moved = {size: _moved(family.resized(size), fit, large, log) for size, fit in best.items()}
        best = _run_on(
            family, moved, log, effort.cycles(log.event_count), effort.tolerance, progress.part(chosen, finished)
        )
    if isinstance(family, Mixture) and regrouping:
        best = regrouped(family, best, log, effort, rng, progress.part(finished, rearranged))
    return _never_falling(family, best | _overtime(family, best, log, effort, progress.part(rearranged, 1)))


def _best_of_the_searches(fits: list[Fit]) -> Fit:
    ranked = sorted(fits, key=lambda fit: -fit.log_likelihood)
    gap = ranked[0].log_likelihood - ranked[-1].log_likelihood if len(fits) > 1 else np.nan
    return replace(winner(ranked), search_gap=gap)


def _overtime(family: Family, best: Best, log: Log, effort: Effort, progress: Progress) -> Best:
    """A model larger than the data support creeps on for ever, so only those that BIC might pick get more time."""
    events = log.event_count
    criteria = {n: bic(fit.log_likelihood, family.resized(n).free_parameters, events) for n, fit in best.items()}
    close = {n: fit for n, fit in best.items() if not fit.converged and criteria[n] < min(criteria.values()) + _CLOSE}
    cycles = effort.cycles(events // effort.overtime + 1) + effort.cycles(events)
    return _run_on(family, close, log, cycles, effort.tolerance, progress)


def _never_falling(family: Family, best: Best) -> Best:
    """A model can do all that a smaller one can. Where its fit fell short, it is that model with a part left unused."""
    for size in list(best)[1:]:
        smaller, sized = best[size - 1], family.resized(size)
        if best[size].log_likelihood < smaller.log_likelihood - SAME_OPTIMUM / 10:
            best[size] = Fit(sized.completed(sized.padded(smaller.vector, size - 1)), smaller.log_likelihood, reached=0)
    return best


def _moved(family: Family, fit: Fit, sample: Log, larger: Log) -> Fit:
    """Give ten events' worth of probability back to whatever a sample happened not to hold."""
    return fit if sample is larger else replace(fit, vector=family.loosened(fit.vector, 10 / sample.event_count))


def _run_on(family: Family, best: Best, log: Log, cycles: int, tolerance: float, progress: Progress) -> Best:
    """Padded with zeros to one size, models of different sizes share each pass over the events."""
    groups, finished = lane_groups(list(best)[::-1]), {}
    for sizes, (_, stage) in zip(groups, stages([sizes[0] for sizes in groups], progress), strict=True):
        largest = family.resized(sizes[0])
        padded = [replace(best[size], vector=largest.padded(best[size].vector, size)) for size in sizes]
        for size, fit in zip(sizes, improved(largest, padded, log, cycles, tolerance, stage, spread=True), strict=True):
            finished[size] = replace(fit, vector=fit.vector[largest.places(size)])
    return dict(sorted(finished.items()))
