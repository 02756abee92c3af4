"""EM accelerated by SQUAREM (Varadhan and Roland, 2008), for a model in each lane.

A cycle takes two plain steps, leaps along their path, and steps once from there. It keeps the leap only where that
fits better, so no cycle lowers a likelihood.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.kernel import kernel
from seqdesk.methods.hmm.expectation import Sweep, expect
from seqdesk.methods.hmm.lanes import (
    LANES,
    LaneArray,
    every,
    in_lanes,
    inlined,
    lane_array,
    larger,
    root,
    rows_from,
    rows_of,
    total,
    unoptimised,
    where_positive,
)

FLOOR = 1e-14  # nothing possible is given less, so that nothing underflows and a probability can grow back
STEPS_PER_CYCLE = 3
CALM_CYCLES = 2
Floats = NDArray[np.float64]


class Climb(NamedTuple):
    """How far the models have come, and when they are to stop."""

    trials: tuple[LaneArray, LaneArray, LaneArray]  # where a cycle's steps set out: its start, one step on, the leap
    landings: tuple[LaneArray, LaneArray, LaneArray]  # where they end: one step on, two steps on, the next start
    leapt: NDArray[np.bool_]  # whether the last leap fitted better than one step on
    scores: Floats  # the log-likelihoods of the better of those two
    plain: Floats  # those one step on
    strides: Floats  # of the last leaps
    reach: Floats  # the longest strides allowed
    calm: Floats  # cycles in a row that have gained less than the tolerance
    hopeful: NDArray[np.bool_]
    steps: NDArray[np.int64]  # one number: how many were taken
    edges: NDArray[np.int64]  # of the distributions
    cycles: int
    tolerance: float
    race: bool  # whether to stop waiting for a model that could not catch the leader at its present pace


def climb_from(models: Floats, edges: NDArray[np.int64], cycles: int, tolerance: float, race: bool) -> Climb:
    start, (once, twice, leap) = in_lanes(models), (lane_array(models.shape[1]) for _ in range(3))
    scores, plain, strides, reach, calm = np.array([-np.inf, 0, 0, 4, 0])[:, None].repeat(LANES, axis=1)
    pace = np.zeros(LANES, bool), scores, plain, strides, reach, calm, np.ones(LANES, bool), np.zeros(1, np.int64)
    return Climb((start, once, leap), (once, twice, start), *pace, edges, cycles, tolerance, race)


def best_models(climb: Climb, count: int) -> Floats:
    """Those whose `scores` a whole cycle has left, as [model, value]."""
    _, once, leap = climb.trials
    return np.array([(leap if climb.leapt[lane] else once)[:, lane] for lane in range(count)])


@unoptimised
def take_steps(climb: Climb, sweep: Sweep, steps: int) -> bool:
    """Whether there is still more to do after these."""
    for _ in range(steps):
        phase = climb.steps[0] % STEPS_PER_CYCLE
        expect(climb.trials[phase], climb.landings[phase], sweep)
        if sweep.stop[0] or not advance(climb, sweep.log_likelihoods):
            return False
    return True


@kernel(_nrt=False)
def advance(climb: Climb, log_likelihoods: Floats) -> bool:
    """Finish the step whose landing holds the expected counts, and say whether another is to follow."""
    phase, (start, _, leap) = climb.steps[0] % STEPS_PER_CYCLE, climb.trials
    climb.steps[0] += 1
    renormalise(climb.landings[phase], climb.trials[phase], climb.edges)
    if phase == 1:
        rows_of(climb.plain)[0] = rows_of(log_likelihoods)[0]
        _leap(climb)
        renormalise(leap, start, climb.edges)
    elif phase == 2:
        _keep_the_better(climb, log_likelihoods)
        return _judge(climb, log_likelihoods)
    return True


@kernel(_nrt=False)
def renormalise(values: LaneArray, models: LaneArray, edges: NDArray[np.int64]) -> None:
    """Make probabilities of `values`. What is 0 in `models` stays 0; a distribution with no values is theirs."""
    new, old = rows_of(values), rows_of(models)
    for place in range(len(edges) - 1):
        whole = total(rows_from(new, edges[place]), edges[place + 1] - edges[place])
        inverse = every(1.0) / whole
        for row in range(edges[place], edges[place + 1]):
            new[row] = where_positive(whole * old[row], larger(new[row] * inverse, every(FLOOR)), old[row])


@inlined
def _leap(climb: Climb) -> None:
    """It is made in square roots, where it cannot make a probability negative."""
    start, once, leap = rows_of(climb.trials[0]), rows_of(climb.trials[1]), rows_of(climb.trials[2])
    twice, values = rows_of(climb.landings[1]), climb.edges[-1]
    changes, bends, reach = every(0.0), every(1e-300), rows_of(climb.reach)[0]
    for row in range(values):
        origin, middle = root(start[row]), root(once[row])
        bend = leap[row] = root(twice[row]) - middle - (middle - origin)
        changes += (middle - origin) * (middle - origin)
        bends += bend * bend
    stride = larger(root(changes / bends), every(1.0))
    stride = rows_of(climb.strides)[0] = where_positive(stride - reach, reach, stride)
    for row in range(values):
        origin = root(start[row])
        landing = origin + stride * (every(2.0) * (root(once[row]) - origin) + stride * leap[row])
        leap[row] = landing * landing


@inlined
def _keep_the_better(climb: Climb, bold: Floats) -> None:
    start, twice = rows_of(climb.trials[0]), rows_of(climb.landings[1])
    gained = rows_of(bold)[0] - rows_of(climb.plain)[0]
    for row in range(climb.edges[-1]):
        start[row] = where_positive(gained, start[row], twice[row])


@inlined
def _judge(climb: Climb, bold: Floats) -> bool:
    left, leader, running = climb.cycles - climb.steps[0] // STEPS_PER_CYCLE, -np.inf, False
    for lane in range(LANES):
        leader = max(leader, climb.plain[lane], bold[lane])
    for lane in range(LANES):
        leapt, stride = bold[lane] > climb.plain[lane], climb.strides[lane]
        climb.leapt[lane], reached = leapt, bold[lane] if leapt else climb.plain[lane]
        climb.reach[lane] = max(climb.reach[lane], 3 * stride) if leapt else max(stride / 3, 1)
        gain, climb.scores[lane] = reached - climb.scores[lane], reached
        climb.calm[lane] = climb.calm[lane] + 1 if gain <= climb.tolerance * max(-reached, 1) else 0
        if reached > leader - 0.1:
            climb.hopeful[lane] = True
        elif climb.race and leapt and reached + 3 * gain * (left + 1) < leader - 0.1:
            climb.hopeful[lane] = False
        running |= climb.hopeful[lane] and climb.calm[lane] < CALM_CYCLES
    return running and left > 0
