from dataclasses import replace

import numpy as np
import pytest

from benchmarks import logs
from seqdesk.core.errors import UserError
from seqdesk.core.sequences import Sequences
from tests.methods.spm.running import patterns, run


def grouped(log, groups):
    return Sequences.from_arrays(log.codes, log.offsets, log.names, attributes=groups)


def test_the_actor_table_counts_instances_and_positions():
    sessions, times = ["ABAB", "AB", "BAB"], [[0, 1, 2, 9], [0, 1], [0, 1, 2]]
    log = Sequences.from_lists([list(session) for session in sessions], times, actors=["x", "y", "x"])
    table = run(log, "spm-actors", max_time_gap=2).table("actor_patterns").frame.set_index("actor")
    assert table["instances (A > B)"].to_dict() == {"x": 2, "y": 1}
    assert table.filter(like="positions").to_numpy().tolist() == [[7, 4, 2], [2, 1, 0]]


def test_the_actor_table_keeps_the_most_frequent_where_all_have_the_same_support(monkeypatch):
    monkeypatch.setattr("seqdesk.methods.spm.rates.MOST_COLUMNS", 2)
    table = run(Sequences.from_lists([list("ABCCCC")] * 2), "spm-actors").table("actor_patterns").frame
    assert table.filter(like="instances").iloc[0].to_dict() == {"instances (C)": 4, "instances (C > C)": 3}


@pytest.mark.parametrize("gap", [1, 2])
def test_a_pattern_planted_in_one_group_differs(gap):
    log = grouped(logs.planted(logs.random_log(1, 80, 20, 8), (0, 1, 2), 40), {"arm": ["x"] * 40 + ["y"] * 40})
    result = run(log, "spm-compare", max_gap=gap)
    row = result.table("differences").frame.set_index("pattern").loc["A > B > C"]
    by_group = result.table("actor_patterns").frame.groupby("group")["instances (A > B > C)"].sum()
    assert row["significant"]
    assert (row["rate_a"], row["rate_b"]) == pytest.approx(tuple(by_group / (40 * 18)))
    assert "“arm”" in result.methods


def test_a_pattern_planted_in_the_better_actors_rises_with_the_grade():
    log = grouped(logs.planted(logs.random_log(1, 80, 20, 8), (0, 1, 2), 40), {"grade": np.linspace(10, 1, 80)})
    row = patterns(log, "spm-outcome").loc["A > B > C"]
    assert row["significant"]
    assert row["z"] > 0
    assert row["rate_upper_half"] > 5 * row["rate_lower_half"]


@pytest.mark.parametrize("gap", [1, 2])
@pytest.mark.parametrize("arms", [["x"] * 6, ["x"] * 5 + ["y"], ["x", "x", None, None, "y", "y"]])
def test_too_few_actors_are_not_tested(arms, gap):
    result = run(grouped(logs.random_log(1, 6, 20, 3), {"arm": arms}), "spm-compare", max_gap=gap)
    assert result.has_notice("too_little_data")
    assert result.table("differences").frame["p"].isna().all()


def test_derived_groups_are_only_described():
    log = replace(logs.with_groups(logs.random_log(1, 30, 20, 3)), derived_attributes=("group",))
    result = run(log, "spm-compare")
    assert result.has_notice("derived_groups")
    assert result.figures[0].caption.startswith("The most frequent patterns. Nothing was tested.")
    assert "Nothing was tested." in result.methods


def test_outcomes_are_exported_as_given_and_equal_ones_stay_equal():
    log, grades = logs.random_log(1, 7, 20, 3), [70.1, 70.1, 70.1, 70.1, 0.1, 0.2, 123456789.0]
    log = Sequences.from_arrays(log.codes, log.offsets, log.names, None, list("aaabccd"), {"grade": grades})
    assert run(log, "spm-outcome").table("actor_patterns").frame["outcome"].tolist() == [70.1, 70.1, 0.15, 123456789.0]


@pytest.mark.parametrize(("analysis", "message"), [("spm-compare", "no groups"), ("spm-outcome", "numeric attribute")])
def test_a_missing_attribute_is_named(analysis, message):
    with pytest.raises(UserError, match=message):
        run(logs.random_log(1, 10), analysis)


def test_no_frequent_pattern_is_said_plainly():
    log = logs.with_groups(logs.random_log(1, 20, 5, 20))
    assert run(log, "spm-actors", min_support=1).reading[0].startswith("No pattern")
    with pytest.raises(UserError, match="No pattern"):
        run(log, "spm-compare", min_support=1)
