"""Expectation-maximisation for up to eight models at once. Arrays of models are [model, value]."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.parallel import map_blocks, thread_count
from seqdesk.core.progress import Progress
from seqdesk.methods.hmm.expectation import expect, sweep_over
from seqdesk.methods.hmm.family import Family, Floats
from seqdesk.methods.hmm.lanes import LaneArray, in_lanes, lane_array
from seqdesk.methods.hmm.log import Log
from seqdesk.methods.hmm.squarem import (
    CALM_CYCLES,
    STEPS_PER_CYCLE,
    advance,
    best_models,
    climb_from,
    renormalise,
    take_steps,
)

_WORK_BETWEEN_REPORTS = 10_000_000  # events x size
_MOST_BLOCKS = 32
Expectation = Callable[[LaneArray, LaneArray], Floats]  # fills in the models' counts, and returns log-likelihoods


class Fits(NamedTuple):
    models: Floats
    log_likelihoods: Floats
    converged: NDArray[np.bool_]


def expected_counts(family: Family, models: Floats, log: Log, progress: Progress) -> Floats:
    counts = lane_array(models.shape[1])
    _expectation(family, [log], progress)(in_lanes(models), counts)
    return counts.T[: len(models)]


def step(family: Family, models: Floats, log: Log, progress: Progress) -> tuple[Floats, Floats]:
    """One plain EM step: the next models, and the log-likelihoods of these."""
    lanes, counts = in_lanes(models), lane_array(models.shape[1])
    log_likelihoods = _expectation(family, [log], progress)(lanes, counts)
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
    over_blocks = _expectation(family, blocks, progress.quiet()) if len(blocks) > 1 else None
    sweep = sweep_over(log, family.layout, progress.stop)
    steps = 1 + _WORK_BETWEEN_REPORTS // (log.event_count * family.size + 10 * values)
    while running:
        if over_blocks:
            phase = climb.steps[0] % STEPS_PER_CYCLE
            running = advance(climb, over_blocks(climb.trials[phase], climb.landings[phase]))
        else:
            running = take_steps(climb, sweep, steps)
        progress(climb.steps[0] / (STEPS_PER_CYCLE * cycles))
    used = len(models)
    return Fits(best_models(climb, used), climb.scores[:used], climb.calm[:used] >= CALM_CYCLES)


def _blocks(log: Log, values: int) -> list[Log]:
    """A power of two. Each has counts of its own to clear and add up, which must stay a small part of its work."""
    most = min(max(log.event_count // max(25_000, 2 * values), 1), _MOST_BLOCKS)
    return log.blocks(-(-log.event_count // 2 ** (most.bit_length() - 1)))


def _expectation(family: Family, blocks: list[Log], progress: Progress) -> Expectation:
    sweeps = [sweep_over(block, family.layout, progress.stop) for block in blocks]
    others = [lane_array(int(family.edges[-1])) for _ in blocks[1:]]

    def over_blocks(models: LaneArray, counts: LaneArray) -> Floats:
        # A block can take under a millisecond, so threads help themselves instead of being handed each one.
        waiting = iter(list(zip([counts, *others], sweeps, strict=True)))

        def work(_: int) -> None:
            for own, sweep in waiting:
                expect(models, own, sweep)

        list(map_blocks(work, range(min(thread_count(), len(blocks))), progress))
        for own in others:
            counts += own
        return np.sum([sweep.log_likelihoods for sweep in sweeps], axis=0)

    return over_blocks
