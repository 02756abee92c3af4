"""A further stage of the search, for mixtures whose sample was made of stretches of long sessions.

Stretches need not fall into the clusters that whole sessions do, and EM hardly ever moves a long session out of a
cluster that it has helped to shape. So the search starts once more on the whole log: from the likeness of sessions, and
by splitting and dissolving the winners' clusters.
"""

from dataclasses import replace

import numpy as np

from seqdesk.core.progress import Progress
from seqdesk.methods.hmm.family import Family, Floats
from seqdesk.methods.hmm.fits import SAME_OPTIMUM, Best, Effort, Fit, distinct, improved, winner
from seqdesk.methods.hmm.lanes import LANES
from seqdesk.methods.hmm.likeness import alike_starts
from seqdesk.methods.hmm.log import STRETCH, Log
from seqdesk.methods.hmm.mixture import Mixture
from seqdesk.methods.hmm.tasks import stages

_CYCLES = 8  # long sessions settle in fewer
_PASSES = 20


def regrouping_cost(log: Log, effort: Effort) -> int:
    """Roughly how many events it passes over for one size; 0 where it is not called for."""
    events, in_long_sessions = log.event_count, log.lengths[log.lengths > STRETCH].sum()
    called_for = events > effort.final and in_long_sessions > events / 4
    return _PASSES * events if called_for else 0


def regrouped(
    family: Mixture, best: Best, log: Log, effort: Effort, rng: np.random.Generator, progress: Progress
) -> Best:
    best, least = dict(best), min(best)
    sizes = range(max(least, 2), max(best) + 1)
    alike = alike_starts(family.resized(least), best[least], sizes, log, rng, progress.part(0, 0.05))
    for size, stage in stages(list(sizes), progress.part(0.05, 1)):
        sized = family.resized(size)
        starts = alike[size] + [Fit(_start(sized, best, lane, rng)) for lane in range(LANES - len(alike[size]))]
        found = winner(distinct(improved(sized, starts, log, _CYCLES, effort.tolerance, stage, race=True, spread=True)))
        if found.log_likelihood > best[size].log_likelihood + SAME_OPTIMUM:
            best[size] = replace(found, search_gap=best[size].search_gap)
    return best


def _start(family: Family, best: Best, lane: int, rng: np.random.Generator) -> Floats:
    size = family.size
    if lane % 3 == 0 and size - 1 in best:
        return family.grown(best[size - 1].vector, rng)
    if lane % 3 == 1 and size + 1 in best:
        return family.shrunk(best[size + 1].vector, rng)
    return family.grown(family.resized(size - 1).shrunk(best[size].vector, rng), rng)
