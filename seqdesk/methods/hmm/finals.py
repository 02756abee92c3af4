"""The second stage of the search: the best models of one size run to the end, and are shaken out of poor optima."""

from dataclasses import replace

import numpy as np

from seqdesk.core.progress import Progress
from seqdesk.methods.hmm.em import expected_counts
from seqdesk.methods.hmm.family import Family, Floats
from seqdesk.methods.hmm.fits import SAME_OPTIMUM, Effort, Fit, Pool, distinct, improved, winner
from seqdesk.methods.hmm.lanes import LANES
from seqdesk.methods.hmm.log import Log
from seqdesk.methods.hmm.squarem import FLOOR

_TEMPERATURES = np.geomspace(np.geomspace(1, 16, LANES), 0.25, 60)  # [step, lane]
_SHAKEN_VALUES = 2500  # values x shakes that a final may take, for each start


def final(
    family: Family, finalists: Pool, log: Log, effort: Effort, rng: np.random.Generator, progress: Progress
) -> Fit:
    """A winner that few starts reached may owe its place to luck, so the best are shaken for as long as that pays."""
    cycles, silent = effort.cycles(log.event_count), progress.quiet()
    pool = distinct(improved(family, finalists, log, cycles, effort.tolerance, progress.part(0, 0.5), race=True))
    shakes = min(effort.shakes, _SHAKEN_VALUES * max(effort.starts, 2 * LANES) // int(family.edges[-1]))
    for turn in range(shakes):
        leader, rivals = pool[0], min(max(LANES >> turn, 1), len(pool))
        if leader.reached > 2 or not leader.converged:
            break
        models = np.array([pool[lane % rivals].vector for lane in range(LANES)])
        shaken = [Fit(vector, reached=0) for vector in _shaken(family, models, log, rng, silent)]
        pool = distinct(pool + improved(family, shaken, log, cycles, effort.tolerance, silent, race=True))
        progress(0.5 + 0.5 * (turn + 1) / shakes)
        if pool[0].log_likelihood < leader.log_likelihood + SAME_OPTIMUM:
            break
    best = winner(pool)
    return replace(best, reached=max(best.reached, 1))


def _shaken(family: Family, models: Floats, log: Log, rng: np.random.Generator, progress: Progress) -> Floats:
    """Annealing: each step draws its probabilities as if it had `temperature` times fewer events to go by.

    Plain EM never gives a rare event back to a state or cluster that has lost it.
    """
    for temperature in _TEMPERATURES[:, :, None]:
        counts = expected_counts(family, models, log, progress)
        # Close to a draw from the Dirichlet posterior, and several times as fast.
        roots = np.sqrt(counts / temperature + 0.25) + rng.standard_normal(counts.shape, np.float32) / 2
        models = np.maximum(family.normalised(roots * roots), FLOOR)
    return models
