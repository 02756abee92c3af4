from dataclasses import replace
from functools import cache, partial
from itertools import groupby, pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import logs
from benchmarks.hmm_logs import agreement, drawn, planted_chain, planted_model
from seqdesk.core.errors import Cancelled, UserError
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences
from seqdesk.methods.hmm import decoding, search, states
from seqdesk.methods.hmm.chain import Chain
from seqdesk.methods.hmm.fits import Effort, Fit, distinct
from seqdesk.methods.hmm.hidden import Hidden, Model
from seqdesk.methods.hmm.log import Log
from seqdesk.methods.hmm.paths import state_names
from seqdesk.methods.hmm.states import STATES
from tests.projects import example, project_of

QUICK = {"max_states": 4, "restarts": 16, "folds": None}


def run(sequences, progress=None, **settings):
    return STATES.execute(sequences, STATES.settings.checked(QUICK | settings), progress)


@cache
def planted():
    rng = np.random.default_rng(3)
    sequences, truth, _ = drawn([planted_model(3, 6, rng)], 80, 40, rng, actors=np.arange(80) // 2)
    use = (truth == 0).reshape(40, -1).mean(axis=1).repeat(2)
    attributes = pd.DataFrame({"arm": pd.Categorical(np.where(use > np.median(use), "high", "low")), "grade": use})
    return replace(sequences, attributes=attributes, group="arm", times=np.arange(3200) * 2.0), truth


@cache
def result():
    return run(planted()[0], folds=4, outcome="grade")


def test_planted_states_are_recovered_by_bic_and_by_cross_validation():
    assert result().derived.code_count == 3
    assert agreement(result().derived.codes, planted()[1]) > 0.8
    assert result().figure("cross_validation").series[0].marked.tolist() == [False, False, True, False]
    assert not result().notices


def test_held_out_fit_is_worse_than_fit_and_equals_a_count_for_one_state():
    frame = result().table("comparison").frame
    assert (frame["held_out_log_likelihood"] < frame["log_likelihood"]).all()
    counts = [np.bincount(codes, minlength=3) for codes in ([0, 0, 1, 2], [1, 1, 2, 0])]
    fitted = [(other + sum(counts) / 8) / 5 for other in counts[::-1]]
    two = run(Sequences.from_lists([list("aabc"), list("bbca")]), max_states=1, folds=5).table("comparison").frame
    assert two["held_out_log_likelihood"][0] == pytest.approx(np.sum(counts * np.log(fitted)))


def test_dwell_times_and_shares_follow_from_the_exported_paths():
    events, table = result().table("event_states").frame, result().table("states").frame.set_index("state")
    assert events["code"].tolist() == [code for s in range(80) for code in planted()[0].session(s)]
    assert events["position"].tolist() == list(range(1, 41)) * 80
    runs = pd.DataFrame(
        [(key[1], len(list(run))) for key, run in groupby(zip(events.session, events.state, strict=True))]
    )
    assert table["mean_dwell"].to_dict() == pytest.approx(runs.groupby(0)[1].mean().to_dict())
    followed = events[events["position"] < 40]["state"].value_counts()
    assert table["mean_seconds"].to_dict() == pytest.approx((2 * followed / runs[0].value_counts()).to_dict())
    assert table["certainty"].to_dict() == pytest.approx(events.groupby("state")["certainty"].mean().to_dict())
    assert table["events"].is_monotonic_decreasing
    shares = result().table("actor_shares").frame.set_index("actor")[table.index]
    assert np.allclose(shares, pd.crosstab(events.actor, events.state, normalize="index").loc[shares.index])


def test_the_state_that_goes_with_group_and_outcome_is_found():
    state = np.bincount(result().derived.codes[planted()[1] == 0]).argmax()
    assert result().table("group_differences").frame.loc[state, ["significant", "difference"]].gt(0).all()
    assert result().table("outcome").frame.loc[state, ["significant", "z"]].gt(0).all()


def test_states_keep_their_names_and_order_under_another_seed():
    again = run(planted()[0], seed=7)
    assert again.derived.names == result().derived.names
    assert np.mean(again.derived.codes == result().derived.codes) > 0.999


def test_one_core_and_two_give_the_same_numbers(monkeypatch):
    tables = []
    for threads in "13":
        monkeypatch.setenv("SEQDESK_THREADS", threads)
        tables.append(run(planted()[0], max_states=3, restarts=40, folds=2).tables)
    for one, two in zip(*tables, strict=True):
        pd.testing.assert_frame_equal(one.frame, two.frame, check_exact=True)


def test_another_state_count_is_shown_without_fitting_and_as_a_fresh_run_would(monkeypatch):
    fresh = run(planted()[0], states=2)
    project = project_of(planted()[0]).with_settings("hmm", STATES.settings(**QUICK)).computed("hmm", Progress())
    monkeypatch.delattr(states, "search")
    project = project.with_settings("hmm", STATES.settings(**QUICK, states=2)).computed("hmm", Progress())
    revised = project.runs["hmm"].result
    assert (revised.reading, revised.methods) == (fresh.reading, fresh.methods)
    assert revised.derived.code_count == 2
    assert "BIC favoured 3" in revised.methods


def test_a_large_log_is_screened_on_a_sample_and_fitted_to_all_events(monkeypatch):
    monkeypatch.setattr(states, "Effort", partial(Effort, final=32_000))
    rng = np.random.default_rng(4)
    truth = planted_model(2, 4, rng)
    sequences = drawn([truth], 3, 25_000, rng)[0]
    found = run(sequences, max_states=2, restarts=8)
    model, best = found.figure("states"), found.table("models").frame.iloc[1]
    fitted = Model(model.initial, model.transitions, model.emissions)
    assert best["log_likelihood"] == pytest.approx(decoding.score(fitted, Log.of(sequences)), abs=1e-4)
    assert best["log_likelihood"] > decoding.score(truth, Log.of(sequences))
    assert best["converged"]
    assert "random sample" in found.methods


def test_a_larger_model_never_reports_a_worse_fit():
    rng, family = np.random.default_rng(5), Hidden(2, np.full(6, 1 / 6))
    log, good = Log.of(planted()[0]), family.random(rng)
    fit = decoding.score(family.model(good), log)
    found = {2: Fit(good, fit, True), 3: Fit(family.resized(3).random(rng), fit - 5, True)}
    mended = search._never_falling(family, found)[3]
    assert mended.log_likelihood == fit == pytest.approx(decoding.score(family.resized(3).model(mended.vector), log))
    assert not mended.converged


def test_a_smaller_model_that_stands_in_for_a_larger_one_is_said_to():
    last = replace(result(), arrays=result().arrays | {"reached": np.array([16, 9, 9, 0])})
    revised = STATES.execute(planted()[0], STATES.settings.checked(QUICK | {"folds": 4, "states": 4}), revising=last)
    assert revised.has_notice("not_converged")
    assert "stands in for it" in revised.methods


def test_starts_that_met_count_as_one_model_however_they_number_the_states():
    rng, family = np.random.default_rng(9), Hidden(3, np.full(6, 1 / 6))
    model, other = family.model(family.random(rng)), family.random(rng)
    vectors = model.vector, model.with_states(np.array([2, 0, 1])).vector, other
    assert [fit.reached for fit in distinct([Fit(vector, -5.0) for vector in vectors])] == [2, 1]


def test_the_example_log_shows_its_three_planted_states():
    names = run(example("learning_log"), max_states=6, restarts=40).derived.names
    assert {name[4:] for name in names} == {"Read + Video", "Quiz + Feedback", "Forum read + Forum post"}


@pytest.mark.parametrize("fewest", [1, 2])
def test_noise_is_said_to_have_no_states(fewest):
    rng = np.random.default_rng(6)
    assert run(drawn([planted_model(1, 5, rng)], 50, 30, rng)[0], min_states=fewest).has_notice("no_states")


def test_a_plain_chain_is_said_to_need_no_hidden_states():
    rng = np.random.default_rng(7)
    assert run(drawn([planted_chain(4, rng)], 60, 50, rng)[0]).has_notice("chain_as_good")


def test_states_that_sessions_never_leave_point_to_clusters():
    rng = np.random.default_rng(8)
    assert run(drawn([planted_model(2, 4, rng, staying=1)], 40, 30, rng)[0]).has_notice("closed_sets")


def test_names_give_the_codes_that_mark_a_state():
    emissions, shares = np.array([[0.5, 0.3, 0.2], [0.9, 0.05, 0.05]]), np.array([0.7, 0.175, 0.125])
    assert state_names(emissions, shares, ("VIEW", "ASK", "学习")) == ("S1: ASK + 学习", "S2: VIEW")


@pytest.mark.parametrize(
    ("sessions", "notice"),
    [
        (["ab"], "sizes_left_out"),
        (["abcab" * 8], "no_validation"),
        (["a", "b", "c"] * 10, "short_sessions"),
        (["abab", "abz", "a", "bbaz"] * 4, "too_little_data"),
    ],
)
def test_thin_data_give_a_result_that_says_so(sessions, notice):
    found = run(Sequences.from_lists(list(map(list, sessions))), folds=5)
    assert found.has_notice(notice)
    assert np.isfinite(found.table("comparison").frame.select_dtypes("number")).all(axis=None)


def test_a_code_that_no_session_has_costs_no_parameter():
    sequences = Sequences.from_lists([list("abba" * 6), list("aab" * 8), ["z"]]).select(np.array([True, True, False]))
    assert run(sequences, max_states=2, folds=2).table("comparison").frame["parameters"].tolist() == [1, 5, 3]


@pytest.mark.parametrize(
    ("sessions", "settings", "cause"),
    [
        (["aaa", "a"], {}, "only one code"),
        (["abcab"], {"min_states": 3}, "too many for 5 events"),
        (["abcab"], {"states": 4}, "too few for 4 states"),
        (["abcab"], {"min_states": 5}, "is more than"),
        (["abcab"], {"states": 5}, "cannot be shown"),
        (["abcab"], {"group": "class"}, "no attribute"),
    ],
)
def test_refusals_name_their_cause(sessions, settings, cause):
    with pytest.raises(UserError, match=cause):
        run(Sequences.from_lists(list(map(list, sessions))), **settings)


def test_a_session_too_long_to_decode_is_refused(monkeypatch):
    monkeypatch.setattr(decoding, "MOST_CELLS", 160)
    with pytest.raises(UserError, match="“Most states” to 3"):
        run(planted()[0])


@pytest.mark.parametrize("moment", [0.05, 0.6, 0.91])
def test_cancel_stops_the_work(moment):
    progress = Progress(lambda done, _: done >= moment and progress.cancel())
    with pytest.raises(Cancelled):
        run(planted()[0], progress, max_states=2, folds=2)


@pytest.mark.parametrize(
    ("chain", "matched"), [(-12, None), (-10, "the recommended 3 states"), (-8, "any of these models")]
)
def test_the_chain_is_set_against_the_recommended_model_on_held_out_actors(chain, matched):
    last = replace(result(), arrays=result().arrays | {"held_out": np.array([[-20, -15, -11, -9, chain]] * 4, float)})
    revised = STATES.execute(planted()[0], STATES.settings.checked(QUICK | {"folds": 4}), revising=last)
    assert revised.has_notice("chain_predicts") == bool(matched)
    assert (f"at least as well as {matched}." in " ".join(revised.reading)) == bool(matched)


def test_the_chain_has_the_same_parameters_wherever_repeats_were_collapsed():
    log = replace(logs.collapsed(logs.random_log(1, 20, 20, 4)), repeats_collapsed=False)
    assert Chain(log).free_parameters == Chain(replace(log, repeats_collapsed=True)).free_parameters == 3 + 4 * 2


def test_a_code_of_one_actor_alone_is_scored_for_no_model():
    result = run(Sequences.from_lists([list("abzzzzba"), list("aabb")]), max_states=1, folds=5)
    frame, shares = result.table("comparison").frame, np.array([4, 4, 4]) / 12
    one_state = 4 * np.log((2 + 1 / 3) / 5) + 4 * np.log((2 + 1 / 3) / 9)
    # Rows: opening, after a, after b. The first actor is scored as "ab" and "ba".
    first, second = np.array([[1, 0, 0], [0, 1, 0], [1, 0, 1]]), np.array([[1, 0, 0], [1, 1, 0], [0, 1, 0]])
    scored = np.array([[1, 1, 0], [0, 1, 0], [1, 0, 0]])
    chain = sum(
        np.sum(tested * np.log((fitted + shares) / (fitted.sum(axis=1, keepdims=True) + 1)))
        for fitted, tested in ((second, scored), (first, second))
    )
    assert frame["held_out_log_likelihood"].tolist() == pytest.approx([one_state, chain])
    assert frame["held_out_per_event"].tolist() == pytest.approx([one_state / 8, chain / 8])
    assert "(4 events) were not scored" in result.methods
    assert "random sample" not in result.methods


def test_actors_who_share_no_code_cannot_be_cross_validated():
    assert run(Sequences.from_lists([list("abab"), list("cdcd")]), max_states=1, folds=5).has_notice("no_validation")


@given(st.lists(st.text("abz", min_size=1, max_size=6), min_size=1, max_size=5))
def test_stretches_without_a_code_equal_splitting_the_text(sessions):
    data = Sequences.from_lists([list(session) for session in sessions])
    log = Log.of(data).only(np.array([name != "z" for name in data.names]))
    found = ["".join(data.names[code] for code in log.codes[start:end]) for start, end in pairwise(log.offsets)]
    assert found == [part for session in sessions for part in session.split("z") if part]
