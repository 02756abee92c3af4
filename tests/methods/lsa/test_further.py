"""Groups, the table by actor, Markov order and the steps of a pattern."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

from benchmarks import logs
from benchmarks.lsa_calibration import EQUAL_GROUPS, group_differences, rejected_orders
from seqdesk.core.errors import UserError
from seqdesk.core.matching import find_occurrences
from seqdesk.methods.lsa import likelihood
from seqdesk.methods.lsa.actors import variable_stems
from tests.methods.lsa.running import cells, log_of, run
from tests.reference import dataset, expected


def test_each_group_is_analysed_as_it_would_be_alone():
    log = logs.with_groups(logs.markov_log(1, 60, 20, 4), 3)
    table = run("lsa-compare", log, lag=2).table("cells")
    alone = cells(log.select(log.actor_of_session % 3 == 1), max_lag=2).loc[2]
    columns = ["observed", "expected", "z", "yules_q"]
    np.testing.assert_allclose(table.frame.query("group == 'g2'")[columns], alone[columns])
    assert len(find_occurrences(log, table.query_of(20)).sessions) == table.frame["observed"][20]


def test_the_dialogue_conditions_differ_where_they_were_made_to():
    frame = run("lsa-compare", dataset("dialogue")).table("differences").frame.set_index(["given", "target"])
    theirs = expected("dialogue", "tna_group_probabilities").set_index(["group", "from", "to"]).iloc[:, -1]
    np.testing.assert_allclose(frame["probability_a"], theirs["control"][frame.index.tolist()], atol=1e-9)
    assert frame.loc[("EXPLAIN", "EXAMPLE"), "significant"]
    assert frame.loc[("EXPLAIN", "EXAMPLE"), "difference"] < 0


@pytest.mark.parametrize("name", EQUAL_GROUPS)
def test_equal_groups_rarely_differ(name):
    assert group_differences(EQUAL_GROUPS[name], 20) <= 3


def test_differences_are_withheld_for_too_few_actors_and_for_derived_groups():
    few = run("lsa-compare", logs.with_groups(logs.markov_log(1, 30, per_actor=10)))
    derived = run("lsa-compare", replace(logs.with_groups(logs.markov_log(1)), derived_attributes=("group",)))
    assert few.has_notice("too_little_data")
    assert derived.has_notice("descriptive")
    assert all(result.table("differences").frame["p"].isna().all() for result in (few, derived))
    with pytest.raises(UserError, match="no groups"):
        run("lsa-compare", logs.random_log(1))


@pytest.mark.parametrize("collapse", [False, True])
def test_an_actors_values_are_those_of_their_sessions_alone(collapse):
    log = logs.with_groups(logs.markov_log(1, 12, 60, 4, concentration=5, per_actor=3))
    log = logs.collapsed(log, 0.03) if collapse else log
    row = run("lsa-actors", log).table("actors").frame.set_index("actor").loc["2"]
    alone = cells(log.select(log.actor_of_session == 1), max_lag=1, criterion="z").loc[1].dropna(subset="z")
    assert row["group"] == "g2"
    assert ("Q_A_A" in row) != collapse
    for (given, target), cell in alone.iterrows():
        assert row[f"Q_{given}_{target}"] == pytest.approx(cell["yules_q"])
        assert row[f"prob_{given}_{target}"] == pytest.approx(cell["probability"])


def test_actors_get_a_row_for_each_group_and_no_value_on_too_few_events():
    attributes = {"phase": ["pre", "post", "pre", "pre"], "pairs": [1, 1, 2, 2], "day": [1, 2, 3, 4]}
    log = log_of("AABB" * 6, "AABB", "ABBA", "BA", actors=["x", "x", "y", "y"], attributes=attributes)
    frame = run("lsa-actors", log).table("actors").frame
    assert frame.iloc[:, :4].to_dict("list") == {
        "actor": ["x", "x", "y"],
        "phase": ["post", "pre", "pre"],
        "pairs_value": [1, 1, 2],
        "pairs": [3, 23, 4],
    }
    assert frame["prob_A_B"].tolist() == pytest.approx([np.nan, 0.5, np.nan], nan_ok=True)
    assert frame["Q_A_B"].isna().tolist() == [True, False, True]


def test_variable_names_suit_spss_whatever_the_codes():
    names = ("a b", "AB", "=1+1", "学习" * 20, "?")
    stems = variable_stems(names, np.arange(25))
    assert len({stem.casefold() for stem in stems}) == 25
    assert all(f"prob_{stem}".replace(".", "").isidentifier() and len(f"prob_{stem}".encode()) <= 64 for stem in stems)


def test_order_statistics_equal_scipy():
    log = logs.markov_log(1, 40, 50, 3, concentration=5)
    sessions = log.codes.reshape(40, 50).tolist()
    triples, pairs = np.zeros((3, 3, 3)), np.zeros((3, 3))
    for session in sessions:
        for word, count in Counter(zip(session, session[1:], session[2:], strict=False)).items():
            triples[word] += count
        np.add.at(pairs, (session[:-1], session[1:]), 1)
    g2 = [chi2_contingency(table, lambda_="log-likelihood").statistic for table in (pairs, *triples.swapaxes(0, 1))]
    assert run("lsa-order", log).table("order").frame["g2"].tolist() == pytest.approx([g2[0], sum(g2[1:])])


def test_the_true_order_is_found_where_chi_square_fails():
    zero = rejected_orders(lambda seed: logs.random_log(seed, 50, 30, 5, mix=1), 10)
    first = rejected_orders(lambda seed: logs.markov_log(seed, 50, 30, 5, habits=5), 10)
    second = rejected_orders(lambda seed: logs.markov_log(seed, 50, 30, 5, order=2), 10)
    assert max(zero[0], zero[1], first[1]) <= 2
    assert min(zero[2], first[2]) >= 7
    assert first[0] == second[1] == 10


def test_the_order_reading_gives_a_verdict():
    assert "first-order network suffices" in run("lsa-order", logs.markov_log(1)).reading[0]
    assert "leaves something out" in run("lsa-order", logs.markov_log(1, order=2)).reading[0]
    assert run("lsa-order", log_of(*["AB", "BC"] * 20)).has_notice("too_little_data")
    assert run("lsa-order", logs.markov_log(1), shuffles=19).has_notice("too_few_shuffles")


def test_order_is_judged_apart_from_scarce_repeats():
    result = run("lsa-order", logs.collapsed(logs.random_log(1), 0.3), shuffles=99)
    assert "cannot be told from random order, apart from the scarcity of repeats" in result.reading[0]


@pytest.mark.parametrize("log", [logs.markov_log(1, order=2), logs.markov_log(2), logs.random_log(3)])
def test_stopping_when_clear_keeps_the_verdict(log, monkeypatch):
    whole = run("lsa-order", log)
    monkeypatch.setattr(likelihood, "FIRST_STAGE_EVENTS", 0)
    early, asked = run("lsa-order", log), run("lsa-order", log, stop_early=False)
    assert early.table("order").frame["significant"].equals(whole.table("order").frame["significant"])
    assert "stopped after 99 shuffles" in early.methods
    assert early.has_notice("stopped_early") == whole.table("order").frame["significant"].any()
    pd.testing.assert_frame_equal(asked.table("order").frame, whole.table("order").frame)


def test_a_close_call_gets_every_shuffle(monkeypatch):
    log = logs.planted(logs.random_log(1), (0, 1), 60)
    whole = run("lsa-order", log).table("order").frame
    monkeypatch.setattr(likelihood, "FIRST_STAGE_EVENTS", 0)
    assert run("lsa-order", log).table("order").frame["p"][0] == whole["p"][0] < 0.2


def test_repeats_merged_in_one_group_only_lift_nothing_there():
    merged = logs.collapsed(logs.random_log(1, 50))
    sessions = [merged.session(number) for number in range(50)]
    sessions += [[code for code in session for _ in range(2)] for session in sessions]
    result = run("lsa-compare", log_of(*sessions, attributes={"coder": ["x"] * 50 + ["y"] * 50}))
    found = result.table("cells").frame.query("group == 'x'")
    assert found["significant"].tolist() == (found["given"] == found["target"]).tolist()
    assert result.has_notice("repeats_kept")


def test_steps_are_the_cells_of_the_whole_analysis():
    log = logs.planted(logs.random_log(1), (0, 1), 100)
    result = run("lsa-pattern", log, pattern="A > B > C", max_lag=2)
    steps = result.table("steps").frame.set_index(["lag", "given", "target"])
    pd.testing.assert_frame_equal(steps.drop(columns="step"), cells(log, max_lag=2).loc[steps.index])
    assert steps["step"].tolist() == [1, 1, 2, 2]
    assert "1 is more frequent than chance" in result.reading[0]


@pytest.mark.parametrize(("pattern", "cause"), [("", "empty"), ("A", "two or more"), ("A > Z", "no code “Z”")])
def test_a_pattern_without_steps_is_refused(pattern, cause):
    with pytest.raises(UserError, match=cause):
        run("lsa-pattern", logs.random_log(1), pattern=pattern)


def test_no_median_is_reported_from_one_or_two_actors():
    few, more = (run("lsa-actors", log_of(*["AABB" * 6] * count, "AB", "BA")) for count in (2, 3))
    assert (bool(few.figures), "median" in few.reading[0]) == (False, False)
    assert (bool(more.figures), "median" in more.reading[0]) == (True, True)


def test_nothing_is_said_to_be_tested_between_derived_groups():
    result = run("lsa-compare", replace(logs.with_groups(logs.random_log(1, 30, 20, 3)), derived_attributes=("group",)))
    assert "Differences between the groups were not tested." in result.methods
    assert "descriptive" in result.methods
    assert result.figure("difference_map").caption.endswith("Nothing was tested.")
    assert "table of differences" not in result.reading[-1]


def test_the_reading_goes_by_the_chosen_significance_level():
    result = run("lsa", logs.random_log(1, 60, 40, 8), correction="none", alpha=0.001)
    assert "without being significant" in result.reading[-1]
    assert "would pass alone" not in result.reading[-1]
    assert any("up to 0.1% of the cells" in notice.text for notice in result.notices)
