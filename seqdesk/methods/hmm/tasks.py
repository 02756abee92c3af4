"""Unequal tasks under one progress bar."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from seqdesk.core.parallel import map_blocks
from seqdesk.core.progress import Listener, Progress

Task = Callable[[Progress], Any]


def side_by_side(tasks: Sequence[Task], costs: Sequence[float], progress: Progress) -> list[Any]:
    """What each task returns. They start in order, so the longest should come first."""
    done = np.zeros(len(tasks))

    def run(place: int) -> Any:
        def report(share: float, _: str) -> None:
            done[place] = share
            progress(float(done @ costs) / sum(costs))

        own = quiet(progress, report)
        outcome = tasks[place](own)
        own(1)
        return outcome

    return list(map_blocks(run, range(len(tasks)), quiet(progress)))


def quiet(progress: Progress, listener: Listener | None = None) -> Progress:
    """Stops when `progress` does, but does not report to it."""
    silent = Progress(listener)
    silent.stop = progress.stop
    return silent


def stages(sizes: Sequence[int], progress: Progress) -> Iterator[tuple[int, Progress]]:
    """Each size with its part of the progress; larger models take longer."""
    edges = np.cumsum([0, *sizes]) / max(sum(sizes), 1)
    for place, size in enumerate(sizes):
        yield size, progress.part(edges[place], edges[place + 1])
