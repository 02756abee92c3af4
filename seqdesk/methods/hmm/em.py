"""Expectation-maximisation for up to eight models at once. Arrays of models are [model, value]."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.parallel import map_blocks
from seqdesk.core.progress import Progress
from seqdesk.methods.hmm.expectation import Sweep, expect, sweep_over
from seqdesk.methods.hmm.family import Family, Floats
from seqdesk.methods.hmm.lanes import LaneArray, in_lanes
from seqdesk.methods.hmm.log import Log
from seqdesk.methods.hmm.squarem import CALM_CYCLES, STEPS_PER_CYCLE, advance, climb_from, renormalise, take_steps

_WORK_BETWEEN_REPORTS = 10_000_000  # events x size


class Fits(NamedTuple):
    models: Floats
    log_likelihoods: Floats
    converged: NDArray[np.bool_]


def expected_counts(family: Family, models: Floats, log: Log, progress: Progress) -> Floats:
    return _expectations(family, in_lanes(models), [log], progress)[0].T[: len(models)]


def step(family: Family, models: Floats, log: Log, progress: Progress) -> tuple[Floats, Floats]:
    """One plain EM step: the next models, and the log-likelihoods of these."""
    lanes = in_lanes(models)
    counts, log_likelihoods = _expectations(family, lanes, [log], progress)
    renormalise(counts, lanes, family.edges)
    return counts.T[: len(models)], log_likelihoods[: len(models)]


def improve(
    family: Family,
    models: Floats,
    log: Log,
    cycles: int,
    tolerance: float,
    progress: Progress,
    *,
    race: bool = False,
    spread: bool = False,
) -> Fits:
    """Run cycles of three EM steps, on one core or with each step `spread` over all.

    A model has converged once two cycles in a row have each raised its log-likelihood by less than `tolerance` of it.
    In a `race`, a model is not waited for once it could not catch the leader at its present pace.
    """
    climb, running, values = climb_from(models, family.edges, cycles, tolerance, race), True, models.shape[1]
    blocks = _blocks(log, values) if spread else [log]
    sweep = sweep_over(log, family.layout, progress.stop)
    steps = 1 + _WORK_BETWEEN_REPORTS // (log.event_count * family.size + 10 * values)
    while running:
        if len(blocks) == 1:
            running = take_steps(climb, sweep, steps)
        else:
            trial = climb.trials[climb.steps[0] % STEPS_PER_CYCLE]
            running = advance(climb, *_expectations(family, trial, blocks, progress.quiet()))
        progress(climb.steps[0] / (STEPS_PER_CYCLE * cycles))
    used = len(models)
    return Fits(climb.best.T[:used].copy(), climb.scores[:used], climb.calm[:used] >= CALM_CYCLES)


def _blocks(log: Log, values: int) -> list[Log]:
    """Eight or more. Each has counts of its own to clear and add up, which must stay a small part of its work."""
    return log.blocks(max(min(-(-log.event_count // 8), 250_000), 25_000, 10 * values))


def _expectations(family: Family, lanes: LaneArray, blocks: list[Log], progress: Progress) -> tuple[LaneArray, Floats]:
    def swept(block: Log) -> Sweep:
        sweep = sweep_over(block, family.layout, progress.stop)
        expect(lanes, sweep)
        return sweep

    sweeps = map_blocks(swept, blocks, progress)
    first = next(sweeps)
    counts, log_likelihoods = first.counts, first.log_likelihoods
    for sweep in sweeps:
        counts += sweep.counts
        log_likelihoods += sweep.log_likelihoods
    return counts, log_likelihoods
