from dataclasses import replace
from itertools import pairwise, permutations

import numpy as np
import pytest

from benchmarks import logs
from seqdesk.core.sequences import Sequences
from seqdesk.stats.repeat_counts import count_repeats
from seqdesk.stats.repeats import judge_repeats


def test_the_mean_and_spread_of_repeats_are_those_of_all_orders():
    sessions = ["AABAC", "B", "CCA", "AAAABBB", "CC"]
    counts = [[sum(a == b for a, b in pairwise(order)) for order in permutations(s)] for s in sessions]
    found = count_repeats(Sequences.from_lists([list(session) for session in sessions]))
    assert found == pytest.approx((8, sum(map(np.mean, counts)), sum(map(np.var, counts)) ** 0.5))


@pytest.mark.parametrize(("slips", "notice"), [(0, "structural"), (0.03, "structural"), (0.15, "kept"), (0.7, "kept")])
def test_repeats_collapsed_elsewhere_are_recognised(slips, notice):
    found = judge_repeats(logs.collapsed(logs.random_log(1), slips))
    assert (found.kept, found.structural, found.scarce) == (True, notice == "structural", notice == "kept")
    assert [notice.name for notice in found.notices] == [f"repeats_{notice}"]


@pytest.mark.parametrize(
    ("sessions", "length", "codes", "mix"), [(3000, 40, 6, 0.3), (20_000, 3, 5, 1), (999, 40, 99, 1)]
)
def test_a_slight_loss_of_repeats_is_seen_in_a_large_log(sessions, length, codes, mix):
    log = logs.random_log(1, sessions, length, codes, mix)
    assert not judge_repeats(log).kept
    assert judge_repeats(logs.collapsed(log, 0.8)).kept


def test_repeats_crowded_out_by_strong_transitions_are_left_free():
    random = np.random.default_rng(1)
    steps = random.choice(5, 4000, p=[0.1, 0.6, 0.1, 0.1, 0.1])
    log = Sequences.from_arrays(steps.cumsum() % 5, np.arange(101) * 40, logs.code_names(5))
    observed, expected, _ = count_repeats(log)
    assert observed < 0.7 * expected
    assert not judge_repeats(log).kept


def test_scarce_repeats_bring_a_warning_where_they_are_not_kept():
    log = logs.collapsed(logs.random_log(1), 0.5)
    for found in (judge_repeats(log, "free"), judge_repeats(log, keep_scarce=False)):
        assert not found.kept
        assert [(notice.name, notice.level) for notice in found.notices] == [("repeats_scarce", "warning")]


def test_a_tiny_log_without_repeats_proves_nothing_unless_they_were_collapsed_here():
    log = Sequences.from_lists([list("ABAC")])
    assert not judge_repeats(log).structural
    assert judge_repeats(replace(log, repeats_collapsed=True)).structural


def test_the_user_can_overrule_either_way():
    log = logs.random_log(1)
    assert judge_repeats(log, "structural").structural
    overruled = judge_repeats(logs.collapsed(log), "free")
    assert not overruled.structural
    assert [notice.name for notice in overruled.notices] == ["repeats_scarce"]
