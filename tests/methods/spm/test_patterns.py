import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks import logs
from seqdesk.core.errors import Cancelled, UserError
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences
from seqdesk.core.words import join_pattern, split_pattern
from seqdesk.methods.spm import patterns as analysis
from seqdesk.methods.spm.frequent import OCCURRENCES
from seqdesk.methods.spm.null_shapes import null_figure
from seqdesk.methods.spm.time_limits import times_since_start
from tests.methods.spm.running import patterns, run
from tests.reference import dataset, expected

LISTS = [
    ("dialogue", 0.07, 6, 1, "_exact"),
    ("dialogue", 0.2, 6, 1, ""),
    ("dialogue", 0.2, 6, 2, ""),
    ("dialogue", 0.3, 4, None, ""),
    ("group_regulation", 0.05, 10, 1, ""),
    ("group_regulation", 0.05, 10, 2, ""),
    ("group_regulation", 0.05, 10, None, ""),
    ("moodle", 0.02, 5, None, ""),
]


@pytest.mark.parametrize(("name", "support", "length", "gap", "suffix"), LISTS)
def test_lists_equal_the_reference(name, support, length, gap, suffix):
    truth = expected(name, f"spm_support{support}_maxlen{length}_maxgap{str(gap).lower()}{suffix}").set_index("pattern")
    found = patterns(dataset(name), min_support=support, max_length=length, max_gap=gap, null="none")
    pd.testing.assert_frame_equal(found[truth.columns].sort_index(), truth.sort_index())


@pytest.mark.parametrize("gap", [1, 2])
def test_instance_values_equal_the_reference(gap):
    truth = expected("dialogue", f"spm_instances_maxgap{gap}").set_index("pattern")
    found = patterns(dataset("dialogue"), min_support=0.2, min_length=2, max_length=6, max_gap=gap, null="none")
    pd.testing.assert_frame_equal(found[truth.columns].sort_index(), truth.sort_index())


def test_the_threshold_is_exact():
    log = Sequences.from_lists([["A", "B"]] * 7 + [["A"]] * 93)
    assert "A > B" in patterns(log, min_support=0.07, null="none").index
    assert "A > B" not in patterns(log, min_support=0.0701, null="none").index


def test_one_session_is_mined_by_occurrences_and_tested_in_blocks():
    noise = logs.planted(logs.random_log(1, 50, 40, 6), (0, 1, 2, 3), 50)
    result = run(Sequences.from_arrays(noise.codes, [0, noise.event_count], noise.names))
    frame = result.table("patterns").frame.set_index("pattern")
    assert frame["instances"].min() == 3
    assert frame.loc["A > B > C > D", "p_adjusted"] < 1e-6
    assert result.has_notice("mined-by-occurrences")
    assert result.has_notice("cut-into-blocks")


@pytest.mark.parametrize("trial", [300, 8000, 10**6])
def test_long_sessions_get_a_count_beside_the_default_support(monkeypatch, trial):
    monkeypatch.setattr("seqdesk.methods.spm.frequent.TRIAL_EVENTS", trial)
    monkeypatch.setattr(analysis, "MOST_TESTED", 2000)
    log = logs.planted(logs.markov_log(1, 12, 3000, 20), (0, 1, 2, 3), 12)
    result = run(log)
    times = int(re.search(r"5% of the 12 sessions and at least (\d+) times", result.methods)[1])
    assert result.has_notice("mined-by-occurrences")
    pd.testing.assert_frame_equal(result.tables[0].frame, run(log, min_occurrences=times).tables[0].frame)
    for chosen in ({"min_occurrences": OCCURRENCES[OCCURRENCES.index(times) - 1]}, {"min_support": 0.06}):
        with pytest.raises(UserError, match="too many patterns"):
            run(log, **chosen)


def test_patterns_mined_by_occurrences_are_ranked_by_them():
    result = run(Sequences.from_lists([list("ABCDCDCDCD"), list("AB")]), min_occurrences=2, max_length=2, null="none")
    assert "is C > D, with 4 instances" in result.reading[1]
    assert result.figures[0].panels[0].series[0].values.tolist() == [4, 3, 2]


@pytest.mark.parametrize("shortest", [1, 3])
def test_a_refusal_names_a_support_that_fits(shortest, monkeypatch):
    monkeypatch.setattr(analysis, "MOST_TESTED", 300)
    log = logs.random_log(1, 40, 20, 5)
    with pytest.raises(UserError, match="too many patterns") as refusal:
        run(log, max_gap=None, max_length=None, min_length=shortest)
    support, count = re.search(r"to ([\d.]+), which gives (\d+)", str(refusal.value)).groups()
    found = patterns(log, max_gap=None, max_length=None, min_length=shortest, min_support=support)
    assert len(found) == int(count) <= 300


def test_a_large_log_is_refused_on_a_sample(monkeypatch):
    monkeypatch.setattr(analysis, "MOST_TESTED", 300)
    monkeypatch.setattr("seqdesk.methods.spm.frequent.SAMPLE_EVENTS", 1000)
    log = logs.random_log(1, 2000, 10, 5)
    with pytest.raises(UserError, match="gives about") as refusal:
        run(log, max_gap=None, min_support=0.05)
    support = re.search(r"to ([\d.]+), which", str(refusal.value))[1]
    assert 0 < len(patterns(log, max_gap=None, min_support=support, null="none")) <= 300


def test_a_refusal_says_so_where_no_support_fits(monkeypatch):
    monkeypatch.setattr(analysis, "MOST_TESTED", 300)
    with pytest.raises(UserError, match="No “Minimum support” would fit"):
        run(logs.random_log(1, 4, 300, 5), max_gap=None)


@pytest.mark.parametrize("sessions", [["A"], ["AAAAAA"], ["A", "B"], ["AB"], ["AAA", "AAAA"], ["ABC", "CAB", "A"]])
@pytest.mark.parametrize("limits", [{}, {"max_gap": None, "max_length": None}, {"max_time_gap": 1}, {"min_length": 5}])
@pytest.mark.parametrize("null", ["auto", "transitions", "none"])
def test_tiny_logs_give_a_reading_and_no_discovery(sessions, limits, null):
    log = Sequences.from_lists([list(s) for s in sessions], [list(range(len(s))) for s in sessions])
    result = run(log, null=null, **limits)
    assert not result.table("patterns").frame["significant"].any()
    assert not re.search(r"\b(nan|inf)\b", " ".join((*result.reading, result.methods)))


def test_two_thousand_codes_and_no_length_limit():
    log = logs.planted(logs.random_log(1, 100, 120, 2000), tuple(range(8)), 30)
    found = patterns(log, max_length=None)
    assert found.loc[join_pattern(log.names[:8]), "significant"]


def test_odd_codes_stay_what_they_are():
    codes = ["=1+1", "<b>x</b>", "a > b", "学习"]
    found = patterns(Sequences.from_lists([codes] * 30), min_length=4)
    assert [split_pattern(label) for label in found.index] == [tuple(codes)]


def test_a_coarse_clock_is_named():
    log = logs.with_steady_times(logs.random_log(1, 10), mean=100)
    by_minute = replace(log, times=log.times // 60 * 60)
    assert run(by_minute, max_time_gap=30, null="none").has_notice("coarse-clock")
    assert not run(by_minute, max_time_gap=600, null="none").has_notice("coarse-clock")
    assert not run(log, max_time_gap=30, null="none").has_notice("coarse-clock")


def test_times_since_a_sessions_start():
    log = Sequences.from_lists([list("ABA"), ["A"], list("AB")], [[10, 12, 17], [0], [100, 101]])
    assert times_since_start(log).seconds.tolist() == [1, 2, 7]


def test_the_heading_shows_that_gaps_are_allowed():
    table = run(logs.random_log(1, 10), max_gap=3, max_length=2, null="none").table("patterns")
    assert table.labels["pattern"] == "Pattern (up to 2 other events between codes)"


def test_screening_agrees_with_scipy():
    log = logs.with_steady_times(logs.markov_log(1, 80, 30, 5))
    result = run(log, max_time_gap=20)
    frame = result.table("patterns").frame.dropna(subset="p")
    summary = result.table("screening").frame.set_index("null")
    assert list(summary.index) == ["fixed-time shuffle", "synchronized shuffle", "both"]
    kept, row = frame["significant"], summary.loc["both"]
    counts = pd.crosstab(frame["length"].clip(2, 5), kept)
    shares = dict(zip(log.names, np.bincount(log.codes) / log.event_count, strict=True))
    frequency = frame["pattern"].map(lambda label: np.mean([shares[code] for code in split_pattern(label)]))
    welch = stats.ttest_ind(frequency[kept], frequency[~kept], equal_var=False)
    assert (row["kept"], row["removed"]) == (kept.sum(), (~kept).sum())
    assert (row["chi_square"], row["chi_square_p"]) == pytest.approx(stats.chi2_contingency(counts)[:2])
    assert row["cramers_v"] == pytest.approx(stats.contingency.association(counts))
    assert (row["welch_t"], row["welch_df"], row["welch_p"]) == pytest.approx((welch.statistic, welch.df, welch.pvalue))


def test_cores_and_chunks_change_nothing(monkeypatch):
    log = logs.with_steady_times(logs.markov_log(1, 120, 20, 4))
    settings = {"max_gap": 2, "max_time_gap": 15, "max_length": 3, "permutations": 39}
    monkeypatch.setenv("SEQDESK_THREADS", "1")
    first = patterns(log, **settings)
    monkeypatch.setenv("SEQDESK_THREADS", "3")
    pd.testing.assert_frame_equal(patterns(log, **settings), first, check_exact=True)
    monkeypatch.setattr("seqdesk.methods.spm.instances.PATTERNS_AT_ONCE", 25)
    pd.testing.assert_frame_equal(patterns(log, **settings), first)


def test_progress_rises_and_cancel_stops():
    log, seen = logs.markov_log(1, 300), []
    run(log, progress=Progress(lambda done, _: seen.append(done)))
    assert (np.diff(seen) > -1e-9).all()
    progress = Progress(lambda done, _: done > 0.2 and progress.cancel())
    with pytest.raises(Cancelled):
        run(log, progress=progress)


def test_patterns_mined_by_occurrences_are_closed_by_occurrences():
    frame = patterns(Sequences.from_lists([list("ABC" * 3 + "ABDABE")]), null="none", max_length=3)
    assert frame.loc[["A", "A > B", "B > C"], "instances"].tolist() == [5, 5, 3]
    assert frame.loc[["A", "A > B", "B > C"], "closed"].tolist() == [False, True, False]


def test_the_null_distribution_agrees_with_the_table_where_sessions_were_cut():
    log = Sequences.from_lists([list("ABC" * 333)])
    typed, mined = run(log, "spm-pattern", pattern="A > B > C"), run(log)
    row = mined.tables[0].frame["pattern"].tolist().index("A > B > C")
    for figure, result, place in (
        (typed.figures[0], typed, 0),
        (null_figure(mined.arrays["null_shapes"][row]), mined, row),
    ):
        assert result.has_notice("cut-into-blocks")
        assert figure.rules[0].value == 333
        mean = np.average((figure.edges[1:] + figure.edges[:-1]) / 2, weights=figure.heights)
        assert mean == pytest.approx(result.tables[0].frame["null_mean"][place], abs=2)
