"""How often lag sequential analysis finds something in logs with nothing to find, and how often it finds what is there.

python -m benchmarks.lsa_calibration [LOGS]
"""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks import logs
from benchmarks.measuring import print_table, rate
from seqdesk.core.sequences import Sequences
from seqdesk.methods.lsa import GROUPS, LAGS, ORDER
from seqdesk.stats.multiple import benjamini_hochberg

Maker = Callable[[int], Sequences]


def mixed(seed: int) -> Sequences:
    return logs.random_log(seed, 100, 40, 6, mix=2)


def small_mixed(seed: int) -> Sequences:
    return logs.random_log(seed, 50, 30, 5, mix=2)


def bursts_and_durations(seed: int, sessions: int = 300) -> Sequences:
    log = logs.random_log(seed, sessions, 30, 5, mix=2)
    return replace(log, times=logs.with_bursts(log, seed).times + logs.with_durations(log, seed).times)


def with_habits(seed: int) -> Sequences:
    return logs.with_groups(logs.markov_log(seed, 200, 15, 5, habits=5, per_actor=10))


def unequally_active(seed: int) -> Sequences:
    log = with_habits(seed)
    return log.select((log.actor_of_session % 2 == 0) | (np.arange(log.session_count) % 10 < 2))


def merged_in_part(seed: int) -> Sequences:
    whole = mixed(seed)
    merged = logs.collapsed(whole)
    return Sequences.from_lists([(whole if at % 3 else merged).session(at) for at in range(whole.session_count)])


# What the log is like: how to make it, and the settings beside the defaults.
RANDOM_ORDER: dict[str, tuple[Maker, dict]] = {
    "Sessions differ in their mix of codes (100 x 40 events, 6 codes)": (mixed, {}),
    "The same, repeats collapsed before import": (lambda seed: logs.collapsed(mixed(seed)), {}),
    "The same, with 3% of repeats left in": (lambda seed: logs.collapsed(mixed(seed), 0.03, seed), {}),
    "Collapsed, 3 codes (50 x 30)": (lambda seed: logs.collapsed(logs.random_log(seed, 50, 30, 3, mix=2)), {}),
    "Many codes, few events (60 x 20, 30 codes)": (lambda seed: logs.random_log(seed, 60, 20, 30), {}),
    "Very short sessions (500 x 3, 5 codes)": (lambda seed: logs.random_log(seed, 500, 3, 5, mix=1), {}),
    "One long session (2,000 events, 6 codes)": (lambda seed: logs.random_log(seed, 1, 2000, 6), {}),
    "Time limit 10 s, activity in bursts (50 x 30)": (
        lambda seed: logs.with_bursts(small_mixed(seed), seed),
        {"max_time_gap": 10},
    ),
    "Time limit 10 s, codes with durations of their own (50 x 30)": (
        lambda seed: logs.with_durations(small_mixed(seed), seed),
        {"max_time_gap": 10},
    ),
    "Time limit 30 s, bursts and durations together (300 x 30)": (bursts_and_durations, {"max_time_gap": 30}),
}
PARTLY_MERGED: dict[str, Maker] = {
    **{
        f"{slips:.0%} of repeats left in": partial(lambda slips, seed: logs.collapsed(mixed(seed), slips, seed), slips)
        for slips in (0.2, 0.5, 0.8, 0.9)
    },
    "90% left in, 3 codes (100 x 40)": lambda seed: logs.collapsed(logs.random_log(seed, 100, 40, 3, mix=2), 0.9, seed),
    "Merged in a third of the sessions": merged_in_part,
}
EQUAL_GROUPS: dict[str, Maker] = {
    "Two equal groups, 20 actors x 10 sessions, each actor with own habits": with_habits,
    "The same, one group five times as active": unequally_active,
}


def discoveries(make: Maker, count: int, **settings: object) -> tuple[int, int, int]:
    """Logs with a discovery: by default; by the pooled z; by the pooled z after Benjamini-Hochberg."""
    found = np.zeros(3, int)
    for seed in range(count):
        log = make(seed)
        cells = LAGS.execute(log, LAGS.settings(seed=seed, **settings)).table("cells").frame
        usual = LAGS.execute(log, LAGS.settings(criterion="z", repeats="free", **settings)).table("cells").frame
        corrected = benjamini_hochberg(usual["p"].to_numpy()) < 0.05
        found += [cells["significant"].any(), usual["significant"].any(), corrected.any()]
    return tuple(found.tolist())


def beside_missing_repeats(make: Maker, count: int) -> tuple[int, int, int]:
    """Logs with a discovery other than a repeat at lag 1: by default; by plain shuffles. Last, with a repeat below."""
    found = np.zeros(3, int)
    for seed in range(count):
        ours, plain = (
            LAGS.execute(make(seed), LAGS.settings(seed=seed, repeats=choice)).table("cells").frame
            for choice in ("auto", "free")
        )
        repeat = (ours["lag"] == 1) & (ours["given"] == ours["target"])
        others = [frame["significant"][~repeat].any() for frame in (ours, plain)]
        found += [*others, (ours["direction"][repeat] == "below").any()]
    return tuple(found.tolist())


def group_differences(make: Maker, count: int) -> int:
    results = (GROUPS.execute(make(seed), GROUPS.settings(seed=seed, shuffles=19)) for seed in range(count))
    return sum(result.table("differences").frame["significant"].any() for result in results)


def rejected_orders(make: Maker, count: int) -> tuple[int, int, int]:
    """Logs in which order 0 is rejected, order 1 is, and order 1 is by the chi-square version."""
    from scipy.stats import chi2

    found = np.zeros(3, int)
    for seed in range(count):
        log = make(seed)
        tests = ORDER.execute(log, ORDER.settings(seed=seed, shuffles=99)).table("order").frame
        freedom = log.code_count * (log.code_count - 1) ** 2
        found += [*tests["significant"], chi2.sf(tests["g2"][1], freedom) < 0.05]
    return tuple(found.tolist())


def planted_found(count: int, collapse: bool) -> int:
    found = 0
    for seed in range(count):
        log = logs.planted(mixed(seed), (0, 1), 80, seed)
        log = replace(logs.collapsed(log), repeats_collapsed=True) if collapse else log
        cells = LAGS.execute(log, LAGS.settings(seed=seed)).table("cells").frame
        found += cells["direction"][1] == "above"
    return found


def main(count: int) -> None:
    print(f"Share of {count} logs with any discovery, lags 1 to 3 (95% interval)\n")
    print_table(
        ["Log in random order", "SeqDesk", "Pooled z beyond 1.96", "Pooled z, Benjamini-Hochberg"],
        (
            [name, rate(found[0], count), *(f"{hits / count:.0%}" for hits in found[1:])]
            for name, (make, settings) in RANDOM_ORDER.items()
            for found in [discoveries(make, count, **settings)]
        ),
    )
    print()
    print_table(
        [
            "Random order, repeats partly merged",
            "Any other discovery",
            "The same by plain shuffles",
            "A repeat is rare",
        ],
        (
            [name, rate(found[0], count), *(f"{hits / count:.0%}" for hits in found[1:])]
            for name, make in PARTLY_MERGED.items()
            for found in [beside_missing_repeats(make, count)]
        ),
    )
    print()
    rows = ([name, rate(group_differences(make, count), count)] for name, make in EQUAL_GROUPS.items())
    print_table(["Groups", "Any difference"], rows)
    print()
    chains: dict[str, Maker] = {
        "Order 0, sessions differ in their mix": small_mixed,
        "Order 0, collapsed": lambda seed: logs.collapsed(small_mixed(seed)),
        "Order 1, each session with its own chain": lambda seed: logs.markov_log(seed, 50, 30, 5, habits=5),
        "Order 2": lambda seed: logs.markov_log(seed, 50, 30, 5, order=2, concentration=3),
    }
    print_table(
        ["True order (50 x 30 events, 5 codes)", "Order 0 rejected", "Order 1 rejected", "The same by chi-square"],
        ([name, *(rate(hits, count) for hits in rejected_orders(make, count))] for name, make in chains.items()),
    )
    print()
    few = max(count // 4, 1)
    print_table(
        [f"One transition planted once in 80 of 100 sessions ({few} logs)", "Found"],
        ([name, rate(planted_found(few, name != "As it is"), few)] for name in ("As it is", "Repeats collapsed")),
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
