"""The analyses that resample actors, and the chains."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import tna_calibration as study
from benchmarks.logs import collapsed, markov_log, planted, random_log, with_groups
from seqdesk.core.errors import Cancelled, UserError
from seqdesk.core.matching import find_occurrences
from seqdesk.core.progress import Progress
from seqdesk.methods.catalogue import ANALYSES
from seqdesk.methods.tna.bootstrap import BootstrapSettings, bootstrap
from seqdesk.methods.tna.model import Model
from seqdesk.methods.tna.resampling import Sample
from seqdesk.methods.tna.settings import NetworkSettings
from seqdesk.stats.actors import bootstrap_weights
from tests.methods.tna.running import assert_equal, log, matrix, run
from tests.projects import project_of

RESAMPLING = ["tna-bootstrap", "tna-compare", "tna-stability", "tna-reliability"]


def test_bootstrap_moves_whole_actors():
    """Cutting each actor's session in two at a repeat changes no count, and so must change no interval."""
    halves = [("ABAC", "CBA"), ("AAB", "BBC"), ("CCA", "ABC"), ("BAB", "BAC"), ("ACC", "CAB"), ("BCB", "BBA")]
    whole = log(*(a + b[1:] for a, b in halves))
    cut = log(*(half for pair in halves for half in pair), actors=np.repeat(range(6), 2))
    pd.testing.assert_frame_equal(*(run("tna-bootstrap", data).table("edges").frame for data in (whole, cut)))


@pytest.mark.parametrize(
    "network", [{"model": "gap"}, {"model": "co-occurrence", "scaling": "max"}, {"end_node": True}]
)
def test_later_analyses_use_the_networks_model(network):
    data = markov_log(1)
    weights = matrix(run("tna", data, **network))
    assert_equal(matrix(run("tna-bootstrap", data, network, iterations=20), "edges"), weights)
    assert_equal(matrix(run("tna-structure", data, network), "structure_edges"), weights)


def test_edges_are_described_as_numpy_describes_their_resamples():
    sample = Sample.of(Model(markov_log(1, 60, 20, 30), NetworkSettings()), Progress())
    found = bootstrap(sample, BootstrapSettings(iterations=777, alpha=0.1), Progress())
    draw = partial(bootstrap_weights, sample.actors)
    draws = np.concatenate(sample.resampled(draw, sample.model.weights, 777, (1, 0), Progress()))
    assert_equal([found.ci_low, found.ci_high], np.quantile(draws, [0.05, 0.95], axis=0))
    assert_equal([found.mean, found.sd], [draws.mean(axis=0), draws.std(axis=0, ddof=1)])
    assert_equal(found.p, (1 + (np.abs(draws - found.weight) >= found.weight / 4 - 1e-12).sum(axis=0)) / 778)


def test_too_few_resamples_for_any_edge_to_be_stable_are_refused():
    with pytest.raises(UserError, match="at least 100 resamples"):
        run("tna-bootstrap", markov_log(1), iterations=50, alpha=0.01)


def test_bootstrap_pruning_keeps_the_stable_edges():
    data = markov_log(1)
    stable = matrix(run("tna-bootstrap", data), "edges", "stable")
    assert 0 < stable.sum() < stable.size
    assert (matrix(run("tna-structure", data, pruning="bootstrap"), "structure_edges", "kept") == stable).all()


@pytest.mark.parametrize("name", ["tna-bootstrap", "tna-stability", "tna-reliability"])
def test_four_actors_are_too_few_however_many_sessions(name):
    result = run(name, markov_log(1, per_actor=25))
    assert result.has_notice("too_little_data")
    assert result.reading[0].startswith("Too little data to test")
    assert not result.figures


def test_reliability_equals_plain_splitting():
    data, random = markov_log(1, 30, 20, 4, habits=5.0), np.random.default_rng(1)
    counts = np.zeros((30, 4, 4))
    codes = data.codes.reshape(30, 20)
    np.add.at(counts, (np.arange(30)[:, None], codes[:, :-1], codes[:, 1:]), 1)
    halves = [counts[random.permutation(30)].reshape(2, 15, 4, 4).sum(axis=1) for _ in range(1000)]
    plain = [np.corrcoef((h / h.sum(axis=2, keepdims=True)).reshape(2, -1))[0, 1] for h in halves]
    pearson = run("tna-reliability", data).table("reliability").frame.iloc[0]
    assert pearson["mean"] == pytest.approx(np.mean(plain), abs=0.2 * np.std(plain))
    assert pearson["sd"] == pytest.approx(np.std(plain), rel=0.2)


def test_a_constant_centrality_has_no_stability():
    cs = (
        run("tna-stability", collapsed(markov_log(1)), iterations=50)
        .table("stability")
        .frame.set_index("measure")["cs"]
    )
    assert np.isnan(cs["OutStrength"])
    assert cs["InStrength"] > 0.5


def test_only_the_changed_group_of_three_differs():
    data = study.labelled(planted(random_log(1, 300, 10, 4), (0, 1), 100), np.repeat(["x", "y", "z"], 100))
    result = run("tna-compare", data)
    assert result.table("overall").frame["significant"].tolist() == [True, True, False]
    edge = result.table("differences").frame.query("`from` == 'A' and to == 'B'")
    assert edge["significant"].tolist() == [True, True, False]
    assert (edge["difference"].iloc[:2] > 0.1).all()


def test_a_change_within_actors_shows_through_their_habits():
    data = markov_log(2, 12 * 20, 20, 4, habits=2.0, per_actor=20)
    after = np.arange(data.session_count) % 2 == 1
    changed = np.where(np.repeat(after, 20), planted(data, (0, 1), data.session_count).codes, data.codes)
    result = run("tna-compare", study.labelled(replace(data, codes=changed), np.where(after, "after", "before")))
    assert matrix(result, "differences", "significant")[0, 1]
    assert "within each actor" in result.methods
    assert "between whole actors" not in result.methods


@pytest.mark.parametrize("model", ["probability", "frequency", "co-occurrence"])
def test_doing_the_same_three_times_as_often_is_no_difference(model):
    texts = ["".join(markov_log(1, 20, 12, 3).session(s)) for s in range(20)]
    data = log(*texts * 4, actors=[*range(20), *list(range(20, 40)) * 3], groups="x" * 20 + "y" * 60)
    result = run("tna-compare", data, {"model": model})
    assert_equal(matrix(result, "differences", "difference"), 0)
    assert result.reading[0].startswith("No difference was found")


def test_a_code_that_one_group_never_uses_has_no_probabilities_there():
    result = run("tna-compare", log(*["ABAB"] * 8, *["ABCA"] * 8, groups="x" * 8 + "y" * 8))
    assert np.isnan(matrix(result, "differences", "difference")[2]).all()
    assert matrix(result, "differences", "significant").tolist() == [[False] * 3, [True, False, True], [False] * 3]


def test_derived_groups_are_described_but_not_tested():
    result = run("tna-compare", replace(with_groups(markov_log(1)), derived_attributes=("group",)))
    assert result.has_notice("derived_groups")
    assert np.isfinite(matrix(result, "differences", "difference")).all()
    for table in ("differences", "centrality_differences", "overall"):
        assert result.table(table).frame["p_adjusted"].isna().all()


def test_no_correction_is_a_named_choice():
    result = run("tna-compare", with_groups(random_log(1, codes=10)), correction="none")
    edges = result.table("differences").frame
    assert edges["significant"].any()
    assert (edges["significant"] == (edges["p"] < 0.05)).all()
    assert "uncorrected" in result.methods


def test_comparing_needs_groups():
    with pytest.raises(UserError, match="no groups"):
        run("tna-compare", markov_log(1))


def test_actors_with_habits_of_their_own_are_not_taken_for_a_group_difference():
    by_actor, by_session = (
        sum(study.differs(make(seed), seed) for seed in range(40)) for make in list(study.NOTHING_TO_FIND.values())[:2]
    )
    assert by_actor <= 5
    assert by_session >= 30


@pytest.mark.parametrize("name", RESAMPLING)
def test_results_follow_the_seed_and_not_the_cores(name, monkeypatch):
    def table(threads, seed):
        monkeypatch.setenv("SEQDESK_THREADS", threads)
        return run(name, with_groups(markov_log(1)), iterations=300, seed=seed).tables[name == "tna-stability"].frame

    assert table("1", 1).equals(table("3", 1))
    assert not table("1", 1).equals(table("1", 2))


@pytest.mark.parametrize("name", RESAMPLING)
def test_progress_rises_and_cancel_stops(name):
    seen = []
    run(name, with_groups(markov_log(1)), progress=Progress(lambda done, _: seen.append(round(done, 9))))
    assert seen == sorted(seen)
    assert len(set(seen)) > 8
    progress = Progress(lambda done, _: done > 0.3 and progress.cancel())
    with pytest.raises(Cancelled):
        run(name, with_groups(markov_log(1)), progress=progress)


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(st.text("ABC", min_size=1, max_size=5), st.integers(0, 11), st.sampled_from("xxyyz ")),
        min_size=1,
        max_size=30,
    ),
    st.sampled_from(["probability", "probability", "frequency", "co-occurrence", "attention"]),
    st.sampled_from(["none", "none", "minmax", "rank"]),
)
def test_any_small_log_gives_a_sensible_result_or_a_plain_message(rows, model, scaling):
    texts, actors, groups = zip(*rows, strict=True)
    data = log(*texts, actors=list(actors), groups=[group.strip() or None for group in groups])
    for name in ("tna", "tna-structure", *RESAMPLING):
        values = {"iterations": 20} if name in RESAMPLING else {}
        values |= {"measures": "all"} if name in ("tna-compare", "tna-stability") else {}
        try:
            result = run(name, data, {"model": model, "scaling": scaling}, **values)
        except UserError:
            continue
        assert "nan" not in " ".join(result.reading).lower()
        for table in result.tables:
            assert table.frame.filter(regex="^p(_|$)").fillna(1).map(lambda p: 0 < p <= 1).all(axis=None)


def test_only_edges_above_chance_are_drawn():
    data = planted(random_log(1, 100, 20, 4), (0, 1), 100)
    result = project_of(data).computed("tna-above-chance", Progress()).runs["tna-above-chance"].result
    drawn = result.figure("above_chance_network").panels[0].weights
    assert np.argwhere(drawn).tolist() == [[0, 1]]
    assert drawn[0, 1] == matrix(run("tna", data))[0, 1]


def test_the_network_of_hidden_states_counts_their_paths():
    project = project_of(with_groups(markov_log(1, 30, 20, 4, concentration=0.3)))
    project = project.with_settings("hmm", ANALYSES["hmm"].settings(min_states=2, max_states=2))
    runs = project.computed("tna-states", Progress()).runs
    result, paths = runs["tna-states"].result, runs["hmm"].result.derived
    edges = result.table("transitions")
    assert "descriptive" in result.reading[-1]
    assert result.has_notice("chain_as_good")  # the log is a plain chain, and the network must not hide that
    assert result.figure("group_networks").nodes == paths.names
    assert [len(find_occurrences(paths, edges.query_of(row), Progress()).sessions) for row in range(4)] == [
        *edges.frame["count"]
    ]


@pytest.mark.parametrize(
    ("groups", "told"),
    [("aaaabbbb", ""), ("aaaaaabb", "Each group of at least 5 actors"), ("ab" * 5, "Each group was")],
)
def test_the_methods_speak_only_of_groups_that_were_resampled(groups, told):
    result = run("tna-bootstrap", replace(log(*["ABCAB"] * len(groups), groups=groups), group="group"))
    assert told in result.methods
    assert ("Each group" in result.methods) == bool(told) == (not result.table("group_edges").supplementary)
