from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

from benchmarks.hmm_logs import agreement, drawn, planted_chain, planted_model, variants
from seqdesk.core.errors import UserError
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences
from seqdesk.methods.hmm.clusters import CLUSTERS
from seqdesk.methods.hmm.fits import Effort
from seqdesk.methods.hmm.states import STATES
from tests.projects import project_of


def run(sequences, **settings):
    return CLUSTERS.execute(sequences, CLUSTERS.settings.checked({"restarts": 16, "max_clusters": 4} | settings))


@cache
def planted():
    rng = np.random.default_rng(1)
    return drawn([planted_chain(4, rng) for _ in range(3)], 120, 60, rng)


def test_planted_chains_are_recovered_and_counted():
    sequences, _, truth = planted()
    result = run(sequences)
    assert agreement(result.attributes["Cluster"].cat.codes.to_numpy(), truth) > 0.95
    assert result.table("clusters").frame["sessions"].tolist() == result.attributes["Cluster"].value_counts().tolist()
    assert result.table("models").frame["recommended"].tolist() == [False, False, True, False]


def test_planted_hidden_models_are_recovered_and_counted():
    rng = np.random.default_rng(2)
    sequences, _, truth = drawn([planted_model(2, 4, rng, staying) for staying in (0.95, 0.0)], 60, 100, rng)
    result = run(sequences, model="hmm", max_clusters=3)
    assert agreement(result.attributes["Cluster"].cat.codes.to_numpy(), truth) > 0.9
    assert len(result.table("clusters").frame) == 2


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_clusters_that_only_whole_long_sessions_tell_apart_are_found(seed):
    rng = np.random.default_rng(seed)
    sequences, _, truth = drawn(variants(planted_chain(20, rng), 3, 0.12, rng), 18, 30_000, rng)
    result = run(sequences, clusters=3)
    assert agreement(result.attributes["Cluster"].cat.codes.to_numpy(), truth) == 1
    assert "fitted to the whole sessions" in result.methods
    assert "whole sessions" not in run(planted()[0]).methods


@pytest.mark.parametrize("sizes", [{"clusters": 5}, {"min_clusters": 5}])
@pytest.mark.parametrize(("sessions", "length", "codes", "spread"), [(300, 400, 25, 0.5), (60, 20_000, 30, 0.15)])
def test_five_clusters_are_found_though_sessions_hold_on_to_those_they_shape(sessions, length, codes, spread, sizes):
    rng = np.random.default_rng(2)
    sequences, _, truth = drawn(variants(planted_chain(codes, rng), 5, spread, rng), sessions, length, rng)
    result = run(sequences, max_clusters=5, **sizes)
    assert agreement(result.attributes["Cluster"].cat.codes.to_numpy(), truth) == 1
    assert "Ward’s clustering" in result.methods


def test_sessions_of_one_kind_give_one_cluster():
    rng = np.random.default_rng(3)
    assert len(run(drawn([planted_chain(4, rng)], 100, 30, rng)[0]).table("clusters").frame) == 1


def test_the_exported_parameters_give_the_exported_memberships():
    sequences, result = planted()[0], run(planted()[0], clusters=2)
    values = result.table("parameters").frame.set_index(["cluster", "from", "to"])["probability"]
    codes = sequences.session(5)
    joint = [
        row.weight * np.prod([values[row.cluster, a, b] for a, b in zip(["", *codes], codes, strict=False)])
        for row in result.table("clusters").frame.itertuples()
    ]
    found = result.table("session_clusters").frame.loc[5, ["Cluster 1", "Cluster 2"]]
    assert found.tolist() == pytest.approx(joint / np.sum(joint))


def test_another_lens_is_split_by_cluster_but_not_tested():
    project = project_of(planted()[0]).with_settings("hmm-clusters", CLUSTERS.settings(restarts=16, max_clusters=3))
    settings = STATES.settings(min_states=2, max_states=2, restarts=4, folds=None, group="Cluster")
    result = project.computed("hmm-clusters", Progress()).with_settings("hmm", settings).computed("hmm", Progress())
    result = result.runs["hmm"].result
    assert result.has_notice("derived_groups")
    differences = result.table("group_differences").frame
    assert differences["p"].isna().all()
    assert differences["difference"].notna().all()


def test_the_users_own_cluster_column_keeps_its_name():
    sequences = replace(planted()[0], attributes=pd.DataFrame({"Cluster": np.arange(120.0)}))
    assert list(run(sequences, max_clusters=2).attributes) == ["Cluster (model)"]


@pytest.mark.parametrize("model", ["markov", "hmm"])
@pytest.mark.parametrize("sessions", [["a", "b"] * 12, ["abab" * 9, "aabbz" * 9], ["ab" * 20] * 6], ids=len)
def test_thin_data_give_a_result(sessions, model):
    sequences = Sequences.from_lists(list(map(list, sessions)))
    result = run(sequences, model=model, clusters=2)
    assert np.isfinite(result.table("models").frame["bic"]).all()
    assert result.table("clusters").frame["sessions"].sum() == len(sessions)


def test_one_session_is_refused():
    with pytest.raises(UserError, match="1 session cannot be sorted into 2 clusters"):
        run(Sequences.from_lists([list("abcab" * 20)]))


def revised(**arrays):
    """The planted log's result, as it would be had the search stored these; None for what it did not store."""
    settings = CLUSTERS.settings(restarts=16, max_clusters=4)
    last = run(planted()[0])
    stored = {name: values for name, values in (last.arrays | arrays).items() if values is not None}
    return CLUSTERS.execute(planted()[0], settings, revising=replace(last, arrays=stored))


def test_searches_that_agree_raise_no_doubt():
    result = revised()
    assert not result.notices
    assert "two independent searches, whose log-likelihoods for this model differed by 0.0." in result.methods


@pytest.mark.parametrize(
    ("gaps", "notices"),
    [([0, 0, 0.9, 0], []), ([0, 0, 3, 0], ["searches_differ"]), ([0, 0, 0, 3], []), ([0, 0, 0, 500], ["unsure_size"])],
)
def test_searches_that_end_apart_cast_doubt_on_the_model_or_on_its_size(gaps, notices):
    result = revised(search_gap=np.array(gaps, float))
    assert [notice.name for notice in result.notices] == notices
    assert ("a better optimum may exist" in result.methods) == ("searches_differ" in notices)
    assert ("very strong evidence" in result.reading[0]) == ("unsure_size" not in notices)


def test_a_size_for_which_a_smaller_model_stands_in_can_be_shown():
    result = revised(search_gap=np.array([0, 0, np.nan, 0]), reached=np.array([16, 9, 0, 2]))
    assert "which stands in for it" in result.methods
    assert "independent" not in result.methods


def test_a_result_saved_after_a_single_search_claims_no_second():
    assert "independent" not in revised(search_gap=None).methods


@pytest.mark.parametrize("starts", [1, 2, 15, 16, 50, 5000])
def test_the_searches_share_all_the_starts(starts):
    shares = Effort(starts, searches=2).starts_by_search
    assert (sum(shares), len(shares)) == (starts, min(starts, 2))
    assert min(shares) >= starts / 3


def test_more_clusters_than_sessions_are_not_suggested():
    result = run(Sequences.from_lists([list("ab" * 50), list("aabb" * 25)]))
    assert result.table("models").frame["recommended"].tolist() == [False, True]
    assert not result.has_notice("edge_of_range")


def test_one_core_and_two_give_the_same_clusters(monkeypatch):
    found = []
    for threads in "13":
        monkeypatch.setenv("SEQDESK_THREADS", threads)
        found.append(run(planted()[0], restarts=40, clusters=4).table("session_clusters").frame)
    pd.testing.assert_frame_equal(*found, check_exact=True)
