"""What a second core gains in resampling and fitting, beside what the machine lets it gain."""

import argparse
import os
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import lru_cache
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.measuring import print_table, seconds
from benchmarks.whole_study.children import log_file

# Each with a log on which it has enough to do.
JOBS = (
    *((name, "short-200") for name in ("tna-bootstrap", "tna-compare", "tna-stability", "tna-reliability")),
    *((name, "short-5") for name in ("lsa", "lsa-order", "spm", "hmm", "hmm-clusters")),
    ("hmm-clusters", "short-200"),
)
ROUNDS = 7


def two_cores(folder: Path, options: argparse.Namespace) -> None:
    with ProcessPoolExecutor(1, get_context("spawn")) as one, ProcessPoolExecutor(1, get_context("spawn")) as other:

        def rows() -> Iterator[list[str]]:
            for name, shape in (job for job in JOBS if job[0] in options.analyses):
                job, rounds = (_timed, log_file(folder, 1_000_000, shape), name), []
                for _ in range(1 + ROUNDS):  # by turns, so that a slow minute of the machine falls on all three
                    both = [worker.submit(*job, 1) for worker in (one, other)]
                    apart = sum(run.result() for run in both) / 2
                    rounds.append((one.submit(*job, 1).result(), one.submit(*job, 2).result(), apart))
                alone, shared, apart = zip(*rounds[1:], strict=True)  # the first loads the kernels
                gains = [f"{of(alone) / of(shared):.2f}x" for of in (min, median)]
                ceilings = [f"{2 * of(alone) / of(apart):.2f}x" for of in (min, median)]
                yield [name, shape, f"{min(alone):.2f} s", f"{min(shared):.2f} s", *gains, *ceilings]

        headings = "One core", "Two cores", "Gain", "By medians", "Two processes", "By medians"
        print_table(["1,000,000 events", "Log", *headings], rows())


def _timed(path: Path, name: str, threads: int) -> float:
    from seqdesk.core.progress import Progress

    os.environ["SEQDESK_THREADS"] = str(threads)
    project = _project(path)
    return seconds(lambda: project.computed(name, Progress()), repeats=1)


@lru_cache(1)
def _project(path: Path) -> Any:
    from seqdesk.core.progress import Progress
    from seqdesk.project.examples import project_of_file

    return project_of_file(path, Progress()).computed("tna", Progress())
