"""Unequal tasks under one progress bar."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from seqdesk.core.parallel import map_blocks
from seqdesk.core.progress import Progress

Task = Callable[[Progress], Any]


def side_by_side(tasks: Sequence[Task], costs: Sequence[float], progress: Progress) -> list[Any]:
    """What each task returns. They start in order, so the longest should come first."""
    done = np.zeros(len(tasks))

    def run(place: int) -> Any:
        def report(share: float, _: str) -> None:
            done[place] = share
            progress(float(done @ costs) / sum(costs))

        own = progress.quiet(report)
        outcome = tasks[place](own)
        own(1)
        return outcome

    return list(map_blocks(run, range(len(tasks)), progress.quiet()))


def stages(sizes: Sequence[int], progress: Progress) -> Iterator[tuple[int, Progress]]:
    """Each size with its part of the progress; larger models take longer."""
    edges = np.cumsum([0, *sizes]) / max(sum(sizes), 1)
    for place, size in enumerate(sizes):
        yield size, progress.part(edges[place], edges[place + 1])
