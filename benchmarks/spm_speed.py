"""Pattern mining and testing beside prefixspan, effspm and seq2pat, on the same tasks.

python -m benchmarks.spm_speed
"""

import gc
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import effspm
import numpy as np
from prefixspan import PrefixSpan
from sequential.seq2pat import Attribute, Seq2Pat

from benchmarks import logs
from benchmarks.measuring import print_table, seconds
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences
from seqdesk.methods.spm.frequent import frequent_patterns
from seqdesk.methods.spm.patterns import find_patterns
from seqdesk.methods.spm.settings import PatternSettings
from tests.reference import SHARED, dataset

ROUNDS = 1000


@dataclass(frozen=True)
class Task:
    title: str
    log: Sequences
    sessions: int  # the minimum support
    limits: dict[str, Any]
    peers: tuple[Callable[[Task], Callable[[], int]], ...]  # each prepares its input, untimed, and returns the work
    test: bool = True

    def settings(self, **more: Any) -> PatternSettings:
        support = self.sessions / self.log.session_count
        return PatternSettings(min_support=support, min_length=2, **{"max_length": None, **self.limits, **more})

    def lists(self, values: Any) -> list[list[int]]:
        return [part.tolist() for part in np.split(values.astype(int), self.log.offsets[1:-1])]

    def counted(self, patterns: list[list[int]], extra: int = 0) -> int:
        return sum(2 <= len(pattern) - extra <= (self.limits.get("max_length") or 100) for pattern in patterns)


def prefixspan(task: Task) -> Callable[[], int]:
    miner = PrefixSpan(task.lists(task.log.codes))
    miner.minlen, miner.maxlen = 2, task.limits.get("max_length") or 100
    return lambda: len(miner.frequent(task.sessions))


def effspm_htminer(task: Task) -> Callable[[], int]:
    """The quickest of its miners here. A negative number is an event of its own."""
    sessions = task.lists(-1 - task.log.codes)
    return lambda: task.counted(effspm.HTMiner(sessions, minsup=task.sessions)["patterns"])


def seq2pat(task: Task) -> Callable[[], int]:
    """The only one of the three that can limit gaps and times."""
    log = task.log
    miner = Seq2Pat(task.lists(log.codes + 1), max_span=None)
    if task.limits["max_gap"]:
        miner.add_constraint(Attribute(task.lists(np.arange(log.event_count))).gap() <= task.limits["max_gap"])
    if "max_time_gap" in task.limits:
        miner.add_constraint(Attribute(task.lists(log.times)).gap() <= task.limits["max_time_gap"])
    return lambda: task.counted(miner.get_patterns(min_frequency=task.sessions), extra=1)


def tasks() -> Iterator[Task]:
    log = logs.with_steady_times(logs.markov_log(1, 2500, 40, 10))
    log = replace(log, times=np.floor(log.times))
    yield Task("100,000 events, adjacent", log, 125, {"max_gap": 1}, (seq2pat,))
    yield Task("100,000 events, gap 2, time limit", log, 230, {"max_gap": 2, "max_time_gap": 20}, (seq2pat,))
    yield Task("20 sessions of 5,000, 200 codes", logs.markov_log(2, 20, 5000, 200), 10, {"max_gap": 1}, (seq2pat,))
    every, unlimited = (prefixspan, effspm_htminer, seq2pat), {"max_gap": None}
    yield Task("100,000 events in tens, no gap limit", logs.markov_log(3, 10_000, 10, 10), 200, unlimited, every)
    if SHARED.is_dir():
        log = dataset("group_regulation")
        yield Task("Group regulation, 0.05, gap 2", log, 100, {"max_gap": 2}, (seq2pat,))
        yield Task("Group regulation, 0.2, no gap limit", log, 400, unlimited, every)
        yield Task("Group regulation, 0.01, no gap limit", log, 20, {**unlimited, "max_length": 10}, every[:2], False)


def shuffled(log: Sequences) -> Sequences:
    order = np.argsort(log.session_of_event() + np.random.default_rng(1).random(log.event_count))
    return replace(log, codes=log.codes[order])


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """Slow work is run once."""
    outcomes = []
    first = seconds(lambda: outcomes.append(work()), 1)
    return first if first > 1.5 else min(first, seconds(work, 2)), outcomes[0]


def compare(task: Task) -> Iterator[list[str]]:
    mining, frequent = timed(partial(frequent_patterns, task.log, task.settings(), Progress()))
    results = {peer: timed(peer(task)) for peer in task.peers}
    fastest = min(results, key=lambda peer: results[peer][0])
    for peer, (taken, count) in results.items():
        found = f"{len(frequent.listed):,}" + ("" if count == len(frequent.listed) else f" (peer: {count:,})")
        row = [task.title, found, peer.__name__, f"{mining:.3f} s", f"{taken:.3f} s", f"{taken / mining:,.0f}x"]
        if not task.test or peer is not fastest:
            yield [*row, "", "", "", ""]
            continue
        testing, marking = (
            timed(partial(find_patterns, task.log, task.settings(redundancy=marked), Progress()))[0]
            for marked in (False, True)
        )
        rounds = ROUNDS * (seconds(partial(shuffled, task.log)) + timed(peer(replace(task, log=shuffled(task.log))))[0])
        yield [*row, f"{testing:.2f} s", f"{rounds:,.0f} s", f"{rounds / testing:,.0f}x", f"{marking:.2f} s"]


def peak_memory(shuffles: int) -> list[str]:
    log = logs.markov_log(1, 200, 40, 10)
    tracemalloc.start()
    find_patterns(log, PatternSettings(permutations=shuffles), Progress())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return [f"{shuffles:,}", f"{peak / 1e6:.1f} MB"]


def main() -> None:
    for gap in (1, 2, None):  # compiling and loading are not timed
        find_patterns(logs.markov_log(1, 20, 20, 3), PatternSettings(max_gap=gap, max_length=3), Progress())
    gc.freeze()  # seq2pat collects garbage in every call, and must not pay for our imports
    headings = ["Task", "Patterns", "Peer", "Mining", "Peer’s", "Ratio", "Whole test", "Peer’s 1,000 rounds", "Ratio"]
    print_table([*headings, "With redundancy"], (row for task in tasks() for row in compare(task)))
    print()
    print_table(["Shuffles", "Peak memory"], map(peak_memory, (199, 1_999, 9_999)))


if __name__ == "__main__":
    main()
