from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import false_discovery_control

from benchmarks import logs
from benchmarks.lsa_calibration import RANDOM_ORDER, bursts_and_durations, discoveries
from seqdesk.core.errors import UserError
from seqdesk.core.matching import find_occurrences
from seqdesk.core.sequences import Sequences
from seqdesk.methods.lsa import LAGS
from tests.methods.lsa.running import ANALYSES, cells, log_of, run


@given(st.lists(st.text("ABC", min_size=2, max_size=9), min_size=1, max_size=4), st.sampled_from([None, 1, 3]))
def test_counts_equal_brute_force_and_the_occurrences_shown(sessions, limit):
    log = log_of(*sessions, times=[np.cumsum(np.arange(len(session)) % 3) for session in sessions])
    times = np.split(log.times, log.offsets[1:-1])
    brute = Counter(
        (j - i, session[i], session[j])
        for session, clock in zip(sessions, times, strict=True)
        for i in range(len(session))
        for j in range(len(session))
        if limit is None or abs(clock[j] - clock[i]) <= limit
    )
    table = run("lsa", log, backwards=True, max_time_gap=limit, shuffles=19).table("cells")
    for row in table.frame.itertuples():
        assert row.observed == brute[row.lag, row.given, row.target]
        assert row.observed == len(find_occurrences(log, table.query_of(row.Index)).sessions)
        total = sum(brute[row.lag, row.given, other] for other in log.names)
        assert row.probability == pytest.approx(row.observed / total if total else np.nan, nan_ok=True)


def test_the_correction_covers_all_lags_and_counts_no_pair_twice():
    log = logs.markov_log(1, 30, 20, 4, concentration=8)
    forward, both = cells(log), cells(log, backwards=True)
    np.testing.assert_allclose(forward["p_adjusted"], false_discovery_control(forward["p"], method="by"))
    assert both.loc[(-2, "B", "A"), "p_adjusted"] == forward.loc[(2, "A", "B"), "p_adjusted"]


@pytest.mark.parametrize("name", RANDOM_ORDER)
def test_random_order_rarely_gives_a_discovery(name):
    make, settings = RANDOM_ORDER[name]
    ours, by_pooled_z, _ = discoveries(make, 8, **settings)
    assert ours <= 1
    assert by_pooled_z >= 7


def test_the_reading_explains_what_only_the_pooled_z_finds():
    result = run("lsa", logs.random_log(1, mix=2))
    assert "none of 36 possible transitions can be told from chance" in result.reading[0]
    assert "own mix of codes" in result.reading[-1]
    assert not result.figure("diagram").panels[0].weights.any()


def test_direction_follows_the_shuffles_even_against_the_pooled_z():
    log = log_of(*["ABABABAB"] * 20, *["CDCDCDCD"] * 20, *["EFEFEFEF"] * 20, *["AABAABAA"] * 20)
    result = run("lsa", log, max_lag=1, avoided=True, repeats="free")
    row = result.table("cells").frame.iloc[0]
    assert (row["z"] > 0, row["direction"]) == (True, "below")
    assert result.figure("diagram").panels[0].weights[0, 0] < 0
    assert result.figure("diagram").weight_label == "Shuffle z"


def test_repeats_are_impossible_at_lag_1_only():
    found = cells(logs.collapsed(logs.random_log(1), 0.03))
    assert found.loc[(1, "A", "A"), ["expected", "z", "yules_q", "null_mean", "p", "p_adjusted"]].isna().all()
    assert found["p"].isna().sum() == 6
    assert not found["significant"].any()


@pytest.mark.parametrize("slips", [0.2, 0.6])
def test_missing_repeats_are_found_as_such_and_lift_nothing_else(slips):
    log = logs.collapsed(logs.planted(logs.random_log(1, 300), (0, 1), 240), slips)
    found, plain = cells(log, max_lag=1).loc[1], cells(log, max_lag=1, repeats="free").loc[1]
    repeats = [(name, name) for name in log.names]
    assert found.loc[("A", "B"), "direction"] == "above"
    assert (found["direction"] == "above").sum() <= 2 < (plain["direction"] == "above").sum()
    assert (found.loc[repeats, "direction"] == "below").all()
    pd.testing.assert_frame_equal(found.loc[repeats, ["null_mean", "p"]], plain.loc[repeats, ["null_mean", "p"]])
    pd.testing.assert_series_equal(found["z"], plain["z"])


def test_a_result_of_plain_shuffles_is_not_revised_into_one_that_kept_repeats():
    log = logs.collapsed(logs.random_log(1), 0.2)
    revised = LAGS.execute(log, LAGS.settings(), revising=run("lsa", log, repeats="free"))
    pd.testing.assert_frame_equal(revised.table("cells").frame, run("lsa", log).table("cells").frame)


def test_the_published_criterion_is_z_alone_and_says_so():
    result = run("lsa", logs.random_log(1, mix=2), criterion="z")
    frame = result.table("cells").frame
    assert frame["significant"].tolist() == (frame["z"].abs() > 1.96).tolist()
    assert result.has_notice("uncorrected")
    assert "|z| > 1.96" in result.methods
    assert "shuffles" not in result.methods


def test_a_time_limit_finds_a_quick_transition():
    log = logs.with_steady_times(logs.planted(logs.random_log(1), (0, 1), 100))
    assert cells(log, max_lag=1, max_time_gap=20).loc[(1, "A", "B"), "direction"] == "above"


def test_rescaling_guards_where_bursts_and_durations_fool_both_nulls():
    found = cells(bursts_and_durations(1, 1500), max_time_gap=30, shuffles=39)
    assert found[["p_fixed_time", "p_synchronized"]].max(axis=1).min() < 1e-5
    assert not found["significant"].any()


def test_one_long_session_is_tested_in_blocks():
    result = run("lsa", logs.markov_log(1, 1, 2000, 4))
    assert result.has_notice("cut_into_blocks")
    assert result.table("cells").frame["p_adjusted"].min() < 1e-9


def test_revising_equals_running_again():
    log, settings = logs.markov_log(1), LAGS.settings(backwards=True, shown_lag=2, given="B", correction="holm")
    revised, fresh = LAGS.execute(log, settings, revising=run("lsa", log)), LAGS.execute(log, settings)
    pd.testing.assert_frame_equal(revised.table("cells").frame, fresh.table("cells").frame)
    assert (revised.reading, revised.methods) == (fresh.reading, fresh.methods)


def test_the_profile_shows_the_chosen_pair_in_both_directions():
    result = run("lsa", logs.markov_log(1), given="B", target="D", backwards=True, max_lag=2)
    rows = result.table("cells").frame.query("given == 'B' and target == 'D'").sort_values("lag")
    observed, chance = result.figure("profile").series
    np.testing.assert_array_equal(observed.values[[0, 1, 3, 4]], rows["probability"])
    np.testing.assert_allclose(
        (chance.values / observed.values)[[0, 1, 3, 4]], rows["null_mean"] / rows["observed"], rtol=1e-12
    )
    assert run("lsa", logs.markov_log(1), given="gone").has_notice("unknown_code")


@pytest.mark.parametrize("sessions", [["AB"], ["AAAA"], ["ABABAB"] * 9, ["ABC", "A", "BAC"], ["ABACAD", "ACAB"] * 9])
@pytest.mark.parametrize("name", ANALYSES)
def test_tiny_and_degenerate_logs_give_a_result(name, sessions):
    log = log_of(*sessions, attributes={"group": [["x", "y", None][at % 3] for at in range(len(sessions))]})
    result = run(name, log, **({"pattern": "A > A"} if name == "lsa-pattern" else {}))
    assert result.reading
    assert "nan" not in " ".join(result.reading).replace("nant", "")


def test_too_little_data_is_said():
    result = run("lsa", log_of("ABCA", "BA"), max_lag=5)
    assert result.has_notice("too_little_data")
    assert result.has_notice("lags_cut")
    assert run("lsa", logs.random_log(1, 60, 20, 30)).has_notice("few_expected")
    assert run("lsa", logs.random_log(1)).notices == ()


def test_derived_sequences_are_called_descriptive():
    assert run("lsa", replace(logs.random_log(1), derived_by="a model")).has_notice("descriptive")


@pytest.mark.parametrize(
    ("log", "settings", "cause"),
    [
        (log_of("A", "B"), {}, "No session has more than 1 event"),
        (log_of("AB"), {"max_time_gap": 5}, "no times"),
        (log_of("AB", times=[[0, 9]]), {"max_time_gap": 5}, "Raise the time limit"),
        (Sequences.from_arrays(range(2000), [0, 2000], logs.code_names(2000)), {}, "Merge or drop rare codes"),
    ],
)
def test_refusals_name_their_cause(log, settings, cause):
    with pytest.raises(UserError, match=cause):
        run("lsa", log, **settings)


def test_a_cell_is_never_starred_on_the_wrong_side_of_chance():
    """Sessions alternate within one pair of codes: repeats beat the pooled count, yet are rarer than in shuffles."""
    pairs = ["AB", "CD", "EF", "GH", "IJ", "KL"] * 8
    result = run("lsa", log_of(*((a + a + b + a + b + b) * 6 for a, b in pairs)), max_lag=1)
    repeat = result.table("cells").frame.iloc[0]
    assert (repeat["significant"], repeat["z"] > 0, repeat["observed"] < repeat["null_mean"]) == (True, True, True)
    shuffled, pooled = result.figures[0], result.figure("z")
    assert shuffled.name == "z_shuffle"
    assert shuffled.panels[0].bold[0, 0]
    assert not pooled.panels[0].bold[0, 0]
    assert "12 significant cells" in pooled.caption
