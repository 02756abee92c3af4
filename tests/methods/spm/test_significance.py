from collections import Counter
from itertools import pairwise, permutations

import numpy as np
import pytest

from benchmarks import logs
from benchmarks.spm_calibration import ALTERNATIVES, NOTHING_TO_FIND, POWER
from seqdesk.core.errors import UserError
from seqdesk.core.query import Query
from seqdesk.core.sequences import Sequences
from seqdesk.core.words import split_pattern
from seqdesk.methods.spm.null_shapes import null_figure
from tests.brute_force import instances
from tests.methods.spm.running import patterns, run

SESSIONS = ["ABCAB", "ABACB", "CABCA", "BABC"]
TIMES = [[0, 1, 5, 6, 7], [0, 2, 3, 4, 9], [0, 4, 5, 6, 8], [0, 3, 4, 5]]


def rearrangements(codes, times, null):
    """Every equally likely (codes, times) of one session."""
    intervals = [*np.diff(times), 0]
    for order in permutations(range(len(codes))):
        moved = [codes[place] for place in order]
        if null == "fixed-time":
            yield moved, times
        elif null == "synchronized" and order[-1] == len(codes) - 1:
            yield moved, np.cumsum([0, *(intervals[place] for place in order[:-1])])
        elif null == "transitions" and moved[0] == codes[0] and Counter(pairwise(moved)) == Counter(pairwise(codes)):
            yield moved, times


@pytest.mark.parametrize("null", ["fixed-time", "synchronized", "transitions"])
@pytest.mark.parametrize("limits", [{"max_time_gap": 2}, {"max_gap": 2, "max_time_span": 5}, {"max_gap": None}])
def test_p_agrees_with_full_enumeration(null, limits):
    log = Sequences.from_lists([list(session) for session in SESSIONS], TIMES)
    found = patterns(log, null=null, max_length=3, permutations=19_999, repeats="free", **limits).dropna(subset="p")
    assert len(found) > 2
    for label, row in found.iterrows():
        codes, chances = split_pattern(label), [1.0]
        for session in zip(SESSIONS, TIMES, strict=True):
            values = [
                len(instances(*draw, len(codes), Query(**limits)).get(codes, []))
                for draw in rearrangements(*session, null)
            ]
            chances = np.convolve(chances, np.bincount(values) / len(values))
        assert row["p"] == pytest.approx(chances[row["instances"] :].sum(), abs=0.012, rel=0.02)
        assert row["null_mean"] == pytest.approx(chances @ np.arange(len(chances)) / 4, abs=0.01)


def test_p_agrees_with_plain_permutation():
    log = logs.markov_log(3, 40, 20, 3, concentration=20)
    found = patterns(log, max_length=3, permutations=999, min_length=3)
    rounds = np.random.default_rng(1).permuted(np.tile(log.codes.reshape(40, 20), (10_000, 1, 1)), axis=2)
    triples = (9 * rounds[..., :-2] + 3 * rounds[..., 1:-1] + rounds[..., 2:]).astype(np.int8)
    for label, row in found.iterrows():
        totals = (triples == np.dot([log.code_index(code) for code in split_pattern(label)], [9, 3, 1])).sum(
            axis=(1, 2)
        )
        assert row["p"] == pytest.approx((totals >= row["instances"]).mean(), abs=0.03)


def test_the_correction_is_over_all_possible_patterns():
    found = patterns(logs.markov_log(1, 40, 30, 4), max_length=4).dropna(subset="p")
    harmonic = sum(1 / rank for rank in range(1, 4**2 + 4**3 + 4**4 + 1))
    weighted = (found["p"] * 4.0 ** found["length"] * 3).sort_values()
    passing = np.flatnonzero(weighted <= 0.05 * np.arange(1, len(found) + 1) / harmonic)
    assert set(found.index[found["significant"]]) == set(weighted.index[: passing[-1] + 1])


def test_with_a_time_limit_the_larger_p_decides():
    found = patterns(logs.with_durations(logs.markov_log(1, 30, 30, 4)), max_time_gap=10).dropna(subset="p")
    assert (found["p"] == found[["p_fixed_time", "p_synchronized"]].max(axis=1)).all()
    assert (found["p_fixed_time"] > found["p_synchronized"]).any()
    assert (found["p_fixed_time"] < found["p_synchronized"]).any()


def test_the_published_procedure_has_its_floor():
    result = run(logs.markov_log(1, 30, 30, 4), procedure="published")
    assert result.table("patterns").frame["p"].min() == 1 / 1001
    assert "mined patterns only" in result.methods
    assert result.has_notice("published-procedure")


@pytest.mark.parametrize("gap", [1, 2])
def test_parts_of_a_planted_pattern_are_redundant_and_a_pair_of_its_own_is_not(gap):
    log = logs.planted(logs.random_log(4, 200, 20, 10), (0, 1), 200, seed=1)
    found = patterns(logs.planted(log, (0, 1, 2, 3), 100), max_gap=gap, max_length=4)
    assert found.loc[["A > B", "B > C > D", "A > B > C > D"], "significant"].all()
    assert found.loc["B > C > D", "absorbing_pattern"] == "A > B > C > D"
    assert not found.loc[["A > B", "A > B > C > D"], "redundant"].any()


def test_transition_preserving_finds_what_is_more_than_its_pairs():
    found = patterns(logs.markov_log(1, 60, 40, 4, order=2), null="transitions")
    assert found.loc[found["length"] < 3, "p"].isna().all()
    assert found["significant"].any()


def test_the_null_distribution_belongs_to_its_row():
    result = run(logs.markov_log(1, 60, 30, 4), max_length=3)
    frame = result.table("patterns").frame
    for row in np.flatnonzero(frame["p"].notna()):
        figure = null_figure(result.arrays["null_shapes"][row])
        middles = (figure.edges[1:] + figure.edges[:-1]) / 2
        assert figure.rules[0].value == frame["instances"][row]
        assert figure.heights.sum() == pytest.approx(100, abs=0.1)
        assert middles @ figure.heights / 100 == pytest.approx(60 * frame["null_mean"][row], abs=2)


def test_a_typed_pattern_gets_the_p_of_the_list():
    log = logs.markov_log(3, 40, 20, 3, concentration=20)
    listed = patterns(log).loc["A > B > C"]
    typed = patterns(log, "spm-pattern", pattern=" a>B  > c").loc["A > B > C"]
    for column in ("sessions", "instances", "null_mean", "p"):
        assert typed[column] == pytest.approx(listed[column])
    assert typed["p_adjusted"] == min(1, 27 * typed["p"])
    assert patterns(log, "spm-pattern", pattern="A > B > C", planned=True)["p_adjusted"].item() == typed["p"]


@pytest.mark.parametrize(
    ("text", "message"), [("", "empty"), (">", "empty"), ("A", "single code"), ("A > Z", "“Z”"), ("A > A", "itself")]
)
def test_a_typed_pattern_that_cannot_be_tested_is_refused(text, message):
    with pytest.raises(UserError, match=message):
        run(logs.collapsed(logs.random_log(1, 20)), "spm-pattern", pattern=text)


def test_runs_are_not_tested_where_shuffles_keep_scarce_repeats():
    log = logs.collapsed(logs.random_log(1, 100, 40, 4), 0.2, 1)
    assert patterns(log).loc[["A > A", "A > A > B"], "p"].isna().tolist() == [True, False]
    with pytest.raises(UserError, match="keep the repeats"):
        run(log, "spm-pattern", pattern="A > A")


def test_a_typed_pattern_may_never_occur():
    result = run(Sequences.from_lists([list("AB")] * 5), "spm-pattern", pattern="B > A")
    assert "never occurs" in result.reading[0]
    assert result.table("patterns").frame["p"].item() == pytest.approx(1)


@pytest.mark.parametrize("study", NOTHING_TO_FIND, ids=lambda study: study.title)
def test_noise_gives_next_to_no_discoveries(study):
    count, most = (6, 1) if study.analysis == "spm" else (20, 3)  # max-T uses its 5% in full
    assert study.discoveries(count) <= most


def test_the_planted_pattern_is_found():
    assert POWER.discoveries(10) == 10


@pytest.mark.parametrize("study", ALTERNATIVES[:3], ids=lambda study: study.title)
def test_the_same_noise_fools_the_alternatives(study):
    assert study.discoveries(4) >= 2
