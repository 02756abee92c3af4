"""The first stage of the search: many starts run briefly, and only the best run on.

Sizes are gone through upwards and then downwards, so that each borrows starting points from its neighbours.
"""

from collections.abc import Iterable

import numpy as np

from seqdesk.core.parallel import map_blocks
from seqdesk.core.progress import Progress
from seqdesk.methods.hmm.family import Family, Floats
from seqdesk.methods.hmm.fits import Effort, Fit, Pool, distinct, improved, lane_groups
from seqdesk.methods.hmm.lanes import LANES
from seqdesk.methods.hmm.log import Log
from seqdesk.methods.hmm.tasks import stages


def screen(
    family: Family, largest: int, log: Log, effort: Effort, rng: np.random.Generator, progress: Progress
) -> dict[int, Pool]:
    smallest, downward = family.resized(1), effort.starts * 2 // 5
    if downward > LANES:
        downward = LANES * round(downward / LANES)
    if smallest.has_one_optimum:
        pools = {1: _heat(smallest, [Fit(smallest.neutral, reached=effort.starts)], log, 1, progress.quiet())}
    else:
        starts = (smallest.random(rng) for _ in range(effort.starts))
        pools = {1: _heats(smallest, starts, log, effort, progress.quiet())}
    order = [*range(2, largest + 1), *(range(largest, 1, -1) if downward else ())]
    for size, stage in stages(order, progress):
        sized = family.resized(size)
        if size in pools:
            starts = (_from_neighbours(sized, pools, turn, rng) for turn in range(downward))
            pools[size] = distinct(pools[size] + _heats(sized, starts, log, effort, stage))
        else:
            starts = (
                sized.random(rng) if turn % 2 else sized.grown(_pick(pools[size - 1], rng), rng)
                for turn in range(effort.starts - downward)
            )
            pools[size] = _heats(sized, starts, log, effort, stage)
    return pools


def _from_neighbours(family: Family, pools: dict[int, Pool], turn: int, rng: np.random.Generator) -> Floats:
    if turn % 2 == 0 and family.size + 1 in pools:
        return family.shrunk(_pick(pools[family.size + 1], rng), rng)
    return family.grown(family.resized(family.size - 1).shrunk(_pick(pools[family.size], rng), rng), rng)


def _pick(pool: Pool, rng: np.random.Generator) -> Floats:
    """The leader half of the time, and otherwise any of the best."""
    return pool[0 if rng.random() < 0.5 else rng.integers(min(len(pool), LANES))].vector


def _heats(family: Family, starts: Iterable[Floats], log: Log, effort: Effort, progress: Progress) -> Pool:
    fits = []
    for start in starts:  # drawing a large model takes a while
        progress.check()
        fits.append(Fit(start))
    first = _heat(family, fits, log, effort.heats[0], progress.part(0, 0.5))
    kept = LANES * max(round(len(fits) / 3 / LANES), 1)
    return _heat(family, first[:kept], log, effort.heats[1], progress.part(0.5, 1))


def _heat(family: Family, fits: list[Fit], log: Log, cycles: int, progress: Progress) -> Pool:
    silent = progress.quiet()
    done = map_blocks(lambda group: improved(family, group, log, cycles, 1e-7, silent), lane_groups(fits), progress)
    return distinct([fit for group in done for fit in group])
