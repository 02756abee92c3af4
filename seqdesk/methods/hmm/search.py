"""The search for the best model of each size.

Sizes are searched upwards and then downwards, so that each borrows starting points from its neighbours. All starts
run briefly and only the best run on. In a large log they do so on a sample, and the winners are finished on all of it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from seqdesk.core.parallel import map_blocks
from seqdesk.core.progress import Progress
from seqdesk.methods.hmm.em import improve, step
from seqdesk.methods.hmm.family import Family, Floats
from seqdesk.methods.hmm.lanes import LANES
from seqdesk.methods.hmm.log import Log
from seqdesk.methods.hmm.tasks import quiet, side_by_side

FINAL_EVENTS = 200_000  # the finalists meet on at most this many
SAME_OPTIMUM = 0.1  # in log-likelihood
_CLOSE = 10  # in BIC


@dataclass(frozen=True)
class Effort:
    starts: int  # for each size
    screening: int = 30_000  # events on which they are screened, or more for a model of many parameters
    tolerance: float = 1e-9
    heats: tuple[int, int] = (7, 20)  # cycles for all starts, and then for the best third
    work: float = 5e4  # events x cycles that a final may take, for each start
    shakes: int = 6
    overtime: int = 4  # about this many times more for a model that has not converged and is in the running


@dataclass(frozen=True, eq=False)
class Fit:
    vector: Floats
    log_likelihood: float = -np.inf
    converged: bool = False
    reached: int = 1  # how many starts have come to this model


Item = TypeVar("Item")
Pool = list[Fit]  # different models of one size, the likeliest first


def sample_sizes(largest: Family, effort: Effort) -> tuple[int, int]:
    """On how many events, at most, the starts are screened and the finalists compared."""
    screening = int(np.clip(round(10 * largest.free_parameters, -4), effort.screening, FINAL_EVENTS))
    return screening, FINAL_EVENTS


def stage_costs(events: int, effort: Effort, per_event: float = 1.0, per_pass: float = 0.0) -> Floats:
    """Roughly what the screening and the final of one size and the finish cost, for eight models at a time."""
    passed = np.array([min(events, effort.screening), min(events, FINAL_EVENTS), events])
    passes = [
        (effort.starts / LANES + 2) * (3 * effort.heats[0] + effort.heats[1]),
        2 * min(_cycles(passed[1], effort), 100),
        3 * _cycles(events, effort) * (events > FINAL_EVENTS),
    ]
    return (passed * per_event + per_pass) * passes


def bic(log_likelihood: Any, parameters: Any, events: int) -> Any:
    return -2 * log_likelihood + parameters * np.log(events)


def search(
    family: Family, sizes: range, log: Log, effort: Effort, rng: np.random.Generator, progress: Progress
) -> dict[int, Fit]:
    screening, final = (log.sample(events, rng) for events in sample_sizes(family.resized(sizes[-1]), effort))
    costs = stage_costs(log.event_count, effort) * [1, 1, 0.4]
    screened, chosen, finished = 0.95 * np.cumsum(costs) / costs.sum()
    pools = _screen(family, sizes[-1], screening, effort, rng, progress.part(0, screened))
    finals = []
    for size, own_rng in zip(sizes, rng.spawn(len(sizes)), strict=True):
        sized = family.resized(size)
        finalists = [_moved(sized, fit, screening, final) for fit in pools[size][:LANES]]
        finals.append(partial(_final, sized, finalists, final, effort, own_rng))
    winners = side_by_side(finals[::-1], sizes[::-1], progress.part(screened, chosen))
    best = dict(zip(sizes, winners[::-1], strict=True))
    cycles = _cycles(log.event_count, effort)
    if final is not log:
        moved = {n: _moved(family.resized(n), fit, final, log) for n, fit in best.items()}
        best = _run_on(family, moved, log, cycles, effort.tolerance, progress.part(chosen, finished))
    # A model with more states than the data support creeps on for ever; only those that BIC might pick get more time.
    criteria = {
        n: bic(fit.log_likelihood, family.resized(n).free_parameters, log.event_count) for n, fit in best.items()
    }
    close = {n: fit for n, fit in best.items() if not fit.converged and criteria[n] < min(criteria.values()) + _CLOSE}
    if close:
        more = _cycles(log.event_count // effort.overtime + 1, effort) + cycles
        best |= _run_on(family, close, log, more, effort.tolerance, progress.part(finished, 1))
    return _never_falling(family, best)


def _never_falling(family: Family, best: dict[int, Fit]) -> dict[int, Fit]:
    """A model can do all that a smaller one can. Where its fit fell short, it is that model with a part left unused."""
    for size in list(best)[1:]:
        smaller, sized = best[size - 1], family.resized(size)
        if best[size].log_likelihood < smaller.log_likelihood - SAME_OPTIMUM / 10:
            best[size] = Fit(sized.completed(sized.padded(smaller.vector, size - 1)), smaller.log_likelihood, reached=0)
    return best


def _moved(family: Family, fit: Fit, sample: Log, larger: Log) -> Fit:
    """Give ten events' worth of probability back to whatever a sample happened not to hold."""
    return fit if sample is larger else replace(fit, vector=family.loosened(fit.vector, 10 / sample.event_count))


def _screen(
    family: Family, largest: int, log: Log, effort: Effort, rng: np.random.Generator, progress: Progress
) -> dict[int, Pool]:
    smallest, downward = family.resized(1), effort.starts * 2 // 5
    if downward > LANES:
        downward = LANES * round(downward / LANES)
    if smallest.has_one_optimum:
        pools = {1: _heat(smallest, [Fit(smallest.neutral, reached=effort.starts)], log, 1, quiet(progress))}
    else:
        starts = [smallest.random(rng) for _ in range(effort.starts)]
        pools = {1: _heats(smallest, starts, log, effort, quiet(progress))}
    order = [*range(2, largest + 1), *(range(largest, 1, -1) if downward else ())]
    for size, stage in _stages(order, progress):
        sized = family.resized(size)
        if size in pools:
            starts = [_from_neighbours(sized, pools, turn, rng) for turn in range(downward)]
            pools[size] = _distinct(pools[size] + _heats(sized, starts, log, effort, stage))
        else:
            starts = [
                sized.random(rng) if turn % 2 else sized.grown(_pick(pools[size - 1], rng), rng)
                for turn in range(effort.starts - downward)
            ]
            pools[size] = _heats(sized, starts, log, effort, stage)
    return pools


def _from_neighbours(family: Family, pools: dict[int, Pool], turn: int, rng: np.random.Generator) -> Floats:
    if turn % 2 == 0 and family.size + 1 in pools:
        return family.shrunk(_pick(pools[family.size + 1], rng), rng)
    return family.grown(family.resized(family.size - 1).shrunk(_pick(pools[family.size], rng), rng), rng)


def _pick(pool: Pool, rng: np.random.Generator) -> Floats:
    """The leader half of the time, and otherwise any of the best."""
    return pool[0 if rng.random() < 0.5 else rng.integers(min(len(pool), LANES))].vector


def _heats(family: Family, starts: list[Floats], log: Log, effort: Effort, progress: Progress) -> Pool:
    first = _heat(family, [Fit(start) for start in starts], log, effort.heats[0], progress.part(0, 0.5))
    kept = LANES * max(round(len(starts) / 3 / LANES), 1)
    return _heat(family, first[:kept], log, effort.heats[1], progress.part(0.5, 1))


def _heat(family: Family, fits: list[Fit], log: Log, cycles: int, progress: Progress) -> Pool:
    silent = quiet(progress)
    done = map_blocks(lambda group: _improved(family, group, log, cycles, 1e-7, silent), _groups(fits), progress)
    return _distinct([fit for group in done for fit in group])


def _groups(items: list[Item]) -> list[list[Item]]:
    """As many as share a pass over the events."""
    return [items[first : first + LANES] for first in range(0, len(items), LANES)]


def _improved(
    family: Family, fits: list[Fit], log: Log, cycles: int, tolerance: float, progress: Progress, **how: bool
) -> list[Fit]:
    found = improve(family, np.array([fit.vector for fit in fits]), log, cycles, tolerance, progress, **how)
    return [Fit(vector, score, bool(done), fit.reached) for fit, vector, score, done in zip(fits, *found, strict=True)]


def _distinct(fits: list[Fit]) -> Pool:
    """Starts that have met go on as one. Sorted values are compared, as they do not depend on the order of states."""
    pool: Pool = []
    for fit in sorted(fits, key=lambda fit: -fit.log_likelihood):
        close = pool and pool[-1].log_likelihood - fit.log_likelihood < SAME_OPTIMUM
        if close and np.abs(np.sort(pool[-1].vector) - np.sort(fit.vector)).max() < 0.02:
            pool[-1] = replace(pool[-1], reached=pool[-1].reached + fit.reached)
        else:
            pool.append(fit)
    return pool


def _final(
    family: Family, finalists: list[Fit], log: Log, effort: Effort, rng: np.random.Generator, progress: Progress
) -> Fit:
    """A winner that few starts reached may owe its place to luck, so it is shaken for as long as that pays."""
    cycles = _cycles(log.event_count, effort)
    pool = _distinct(_improved(family, finalists, log, cycles, effort.tolerance, progress.part(0, 0.6), race=True))
    for _ in range(effort.shakes):
        leader = pool[0]
        if leader.reached > 2 or not leader.converged:
            break
        shaken = [Fit(vector, reached=0) for vector in _shaken(family, leader.vector, log, rng, quiet(progress))]
        pool = _distinct(pool + _improved(family, shaken, log, cycles, effort.tolerance, quiet(progress), race=True))
        if pool[0].log_likelihood < leader.log_likelihood + SAME_OPTIMUM:
            break
    reached = sum(fit.reached for fit in pool if fit.log_likelihood > pool[0].log_likelihood - SAME_OPTIMUM)
    return replace(pool[0], reached=max(reached, 1))


def _shaken(family: Family, vector: Floats, log: Log, rng: np.random.Generator, progress: Progress) -> Floats:
    """Variants whose rare events are free to change hands: each is loosened at every step, by less and less."""
    shares = np.geomspace(0.01, 0.5, LANES)[:, None] * rng.gamma(0.5, 2, (LANES, len(vector)))
    models = np.tile(vector, (LANES, 1))
    for turn in range(15):
        models = step(family, family.normalised(models + 0.7**turn * shares * family.neutral), log, progress)[0]
    return models


def _run_on(
    family: Family, best: dict[int, Fit], log: Log, cycles: int, tolerance: float, progress: Progress
) -> dict[int, Fit]:
    """Padded with zeros to one size, models of different sizes share each pass over the events."""
    groups, finished = _groups(list(best)[::-1]), {}
    for sizes, (_, stage) in zip(groups, _stages([sizes[0] for sizes in groups], progress), strict=True):
        largest = family.resized(sizes[0])
        padded = [replace(best[size], vector=largest.padded(best[size].vector, size)) for size in sizes]
        for size, fit in zip(
            sizes, _improved(largest, padded, log, cycles, tolerance, stage, spread=True), strict=True
        ):
            finished[size] = replace(fit, vector=fit.vector[largest.places(size)])
    return dict(sorted(finished.items()))


def _cycles(events: int, effort: Effort) -> int:
    return int(np.clip(effort.work * max(effort.starts, 2 * LANES) / events, 8, 1000))


def _stages(sizes: list[int], progress: Progress) -> Iterator[tuple[int, Progress]]:
    """Each size with its part of the progress; larger models take longer."""
    edges = np.cumsum([0, *sizes]) / max(sum(sizes), 1)
    for place, size in enumerate(sizes):
        yield size, progress.part(edges[place], edges[place + 1])
