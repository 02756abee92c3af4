"""How often the pattern tests find something where there is nothing, and find what was planted.

python -m benchmarks.spm_calibration [LOGS]
"""

import sys
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from benchmarks import logs
from benchmarks.measuring import print_table, rate
from seqdesk.core.sequences import Sequences
from seqdesk.methods.spm import LENS

ANALYSES = {analysis.name: analysis for analysis in LENS.analyses}
PLANTED = (0, 1, 2, 3)


@dataclass(frozen=True)
class Study:
    title: str
    log: Any  # seed -> Sequences
    settings: dict[str, Any] = field(default_factory=dict)
    analysis: str = "spm"
    pattern: str | None = None  # count only the logs in which this one is found

    def discoveries(self, count: int) -> int:
        """In how many of `count` logs something is significant."""
        analysis, found = ANALYSES[self.analysis], 0
        fixed = {"redundancy": False} if self.analysis == "spm" else {}
        for seed in range(count):
            settings = analysis.settings.checked({**fixed, **self.settings, "seed": seed})
            frame = analysis.execute(self.log(seed), settings).tables[0].frame
            significant = frame.loc[frame["significant"], "pattern"]
            found += bool(len(significant)) if self.pattern is None else self.pattern in set(significant)
        return found


def unequally_active(seed: int, actors: int = 40) -> Sequences:
    """One chain for all. Half the actors have 5 fast sessions of 40 events, the others 2 slow ones of 12.

    Sessions are the ends of longer walks: a walk's first events really differ from its later ones.
    """
    sessions = 5 * actors
    log = logs.with_steady_times(logs.with_groups(logs.markov_log(seed, sessions, 60, 5, per_actor=5)), seed)
    active = log.actor_of_session % 2 == 0
    lengths = np.where(active, 40, 12)
    events = np.tile(np.arange(60), sessions) >= np.repeat(60 - lengths, 60)
    log = replace(
        log,
        codes=log.codes[events],
        times=(log.times * np.repeat(np.where(active, 1, 2), 60))[events],
        offsets=np.append(0, np.cumsum(lengths)),
        attributes=log.attributes.assign(grade=active + np.random.default_rng(seed).random(actors).repeat(5)),
    )
    return log.select(active | (np.arange(sessions) % 5 < 2))


def bursty_and_lasting(seed, sessions=100):
    log = logs.random_log(seed, sessions, 40, 4)
    means = np.geomspace(0.3, 3, 4)[log.codes] * np.where(np.arange(log.event_count) // 10 % 2, 60, 2)
    following = np.random.default_rng([seed, 6]).exponential(means)
    return replace(log, times=np.cumsum(following) - following)


def bursty_plus_lasting(seed):
    log = logs.random_log(seed, 3000, 30, 5, mix=2)
    return replace(log, times=logs.with_bursts(log, seed).times + logs.with_durations(log, seed).times)


def planted_in_time(seed):
    """B > C > D is no more frequent than chance, but where it occurs it is quick."""
    log = bursty_and_lasting(seed)
    following = np.diff(log.times, append=log.times[-1])
    starts = np.flatnonzero((np.lib.stride_tricks.sliding_window_view(log.codes, 3) == (1, 2, 3)).all(axis=1))
    following[starts] = following[starts + 1] = 1.0
    return replace(log, times=np.cumsum(following) - following)


def sparse(seed):
    return logs.random_log(seed, 60, 20, 30)


def bursty(seed):
    return logs.with_bursts(logs.random_log(seed, 100, 40, 3), seed, burst=10)


def lasting(seed):
    return logs.with_durations(logs.random_log(seed, 60, 40, 6), seed)


def markov(seed):
    return logs.markov_log(seed, 60, 40, 6)


def planted(seed):
    return logs.planted(logs.random_log(seed, 100, 40, 10), PLANTED, 30, seed)


QUICK = {"max_time_gap": 10}
NOTHING_TO_FIND = (
    Study("60 x 20 events, 30 codes, support 0.07", sparse, {"min_support": 0.07}),
    Study(
        "30 x 40 events, 8 codes, support 0.1, gap 2",
        lambda seed: logs.random_log(seed, 30, 40, 8),
        {"min_support": 0.1, "max_gap": 2},
    ),
    Study(
        "30 x 15 events, 6 codes, no gap limit",
        lambda seed: logs.random_log(seed, 30, 15, 6),
        {"min_support": 0.2, "max_length": 3, "max_gap": None},
    ),
    Study("Sessions that differ in their mix of codes", lambda seed: logs.random_log(seed, mix=2)),
    Study("Collapsed repeats", lambda seed: logs.collapsed(logs.random_log(seed, 60, mix=2))),
    Study("Collapsed repeats, 3% slips", lambda seed: logs.collapsed(logs.random_log(seed, 60, mix=2), 0.03, seed)),
    Study("Collapsed repeats, 20% slips", lambda seed: logs.collapsed(logs.random_log(seed, 60, mix=2), 0.2, seed)),
    Study("Collapsed repeats, 60% slips", lambda seed: logs.collapsed(logs.random_log(seed, 60, mix=2), 0.6, seed)),
    Study("One session of 2,000 events", lambda seed: logs.random_log(seed, 1, 2000)),
    Study("12 x 8,000 events, 100 codes: a count is added", lambda seed: logs.random_log(seed, 12, 8000, 100)),
    Study("Time limit, bursts", bursty, QUICK),
    Study("Time limit, codes with own durations", lasting, QUICK),
    Study("Time limit, bursts and own durations", bursty_and_lasting, QUICK),
    Study("Limit from first to last, bursts", bursty, {"max_time_span": 20}),
    Study("Limit from first to last, own durations", lasting, {"max_time_span": 20}),
    Study("Transition-preserving, random codes", lambda seed: logs.random_log(seed, 60), {"null": "transitions"}),
    Study("Transition-preserving, first-order Markov", markov, {"null": "transitions"}),
    Study("Groups that differ only in activity", unequally_active, {}, "spm-compare"),
    Study("The same, gap 2", unequally_active, {"max_gap": 2}, "spm-compare"),
    Study("The same, gap 4", unequally_active, {"max_gap": 4, "max_length": 3}, "spm-compare"),
    Study("The same, time limit", unequally_active, QUICK, "spm-compare"),
    Study("An outcome that goes only with activity", unequally_active, {}, "spm-outcome"),
)
POWER = Study("One 4-code pattern in 30 of 100 sessions", planted, {"min_support": 0.06}, pattern="A > B > C > D")
TIMED_POWER = Study(
    "A pattern that is only quick, amid bursts and own durations",
    planted_in_time,
    {"max_time_gap": 2},
    pattern="B > C > D",
)
ALTERNATIVES = (
    Study("Published procedure: 60 x 20 events, 30 codes", sparse, {"min_support": 0.07, "procedure": "published"}),
    Study("Fixed-time alone: codes with own durations", lasting, {**QUICK, "null": "fixed-time"}),
    Study("Synchronized alone: bursts", bursty, {**QUICK, "null": "synchronized"}),
    replace(
        POWER, title="Published procedure: the planted pattern", settings={**POWER.settings, "procedure": "published"}
    ),
)
BOTH_AT_SCALE = (
    Study("Multiplied, 1,000 sessions", lambda seed: bursty_and_lasting(seed, 1000), {**QUICK, "max_length": 3}),
    Study("Added, 3,000 sessions", bursty_plus_lasting, {"max_time_gap": 30, "max_length": 3}),
)


def main(count: int) -> None:
    for heading, studies, size in (
        ("Nothing to find", NOTHING_TO_FIND, count),
        ("Planted", (POWER, TIMED_POWER), count),
        ("Nothing to find: bursts and own durations", BOTH_AT_SCALE, count // 10),
        ("Choices other than the default", ALTERNATIVES, count // 4),
    ):
        rows = ((study.title, size, rate(study.discoveries(size), size)) for study in studies)
        print_table((heading, "Logs", "With a discovery (95% interval)"), rows)
        print()


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
