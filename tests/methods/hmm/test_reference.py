import numpy as np
import pytest

from seqdesk.core.progress import Progress
from seqdesk.methods.hmm.chain import Chain, code_shares
from seqdesk.methods.hmm.clusters import CLUSTERS
from seqdesk.methods.hmm.decoding import viterbi
from seqdesk.methods.hmm.em import step
from seqdesk.methods.hmm.hidden import Hidden
from seqdesk.methods.hmm.log import Log
from seqdesk.methods.hmm.states import STATES
from tests.reference import dataset, expected


def models(analysis, name, **settings):
    return analysis.execute(dataset(name), analysis.settings(**settings)).table("models").frame


def test_the_dialogue_reaches_the_best_known_fit_at_every_size():
    found, known = models(STATES, "dialogue", folds=None)[1:], expected("dialogue", "hmm_fit")
    assert found["parameters"].tolist() == known["parameters"].tolist()
    assert found["log_likelihood"].tolist() == pytest.approx(known["log_likelihood"].tolist(), abs=0.005)
    assert found["bic"].tolist() == pytest.approx(known["bic"].tolist(), abs=0.01)
    assert found["converged"].all()
    assert found["recommended"].tolist() == [False] * 4 + [True]


def test_engagement_has_three_states_but_a_plain_chain_is_better():
    result = STATES.execute(dataset("engagement"), STATES.settings(min_states=2, max_states=4, restarts=20, folds=None))
    known = expected("engagement", "hmm_fit")[:3]
    assert (result.table("models").frame["log_likelihood"] >= known["seqhmm_log_likelihood"] - 1e-3).all()
    assert result.derived.code_count == 3
    assert result.has_notice("chain_as_good")
    chain = result.table("comparison").frame.iloc[-1]
    assert chain["bic"] == pytest.approx(expected("engagement", "mixture_fit")["bic"][0], abs=1e-6)


def test_session_likelihoods_and_viterbi_paths_under_the_reference_model():
    sequences, known = dataset("dialogue"), expected("dialogue", "hmm_k3_sequences")
    log, family = Log.of(sequences), Hidden(3, code_shares(sequences))
    vector = expected("dialogue", "hmm_parameters").query("states == 3")["value"].to_numpy()
    sessions = [log.select(np.arange(log.session_count) == session) for session in range(log.session_count)]
    scores = [step(family, vector[None], session, Progress())[1][0] for session in sessions]
    assert scores == pytest.approx(known["log_likelihood"].tolist(), abs=1e-9)
    model = family.model(vector)
    paths = zip(
        *(np.split(flat, log.offsets[1:-1]) for flat in (viterbi(model, log, Progress()), log.codes)), strict=True
    )
    found = [
        np.log([model.initial[path[0]], *model.transitions[path[:-1], path[1:]], *model.emissions[path, codes]]).sum()
        for path, codes in paths
    ]
    assert found == pytest.approx(known["path_log_probability"].tolist(), abs=1e-9)


@pytest.mark.parametrize("model", ["markov", "hmm"])
def test_mixtures_equal_seqhmms(model):
    known = expected("engagement", "mixture_fit").query(f"model == 'mixture_{model}'").reset_index()
    found = models(CLUSTERS, "engagement", model=model, min_clusters=2, max_clusters=3)
    assert found["parameters"].tolist() == known["parameters"].tolist()
    assert found["bic"].tolist() == pytest.approx(known["bic"].tolist(), abs=0.01)


def test_the_plain_chain_equals_seqhmms():
    chain, known = Chain(dataset("engagement")), expected("engagement", "mixture_fit").iloc[0]
    assert (chain.log_likelihood, chain.free_parameters) == pytest.approx(
        (known["log_likelihood"], known["parameters"])
    )


def test_the_moodle_logs_many_optima_are_owned_up_to():
    result = CLUSTERS.execute(dataset("moodle"), CLUSTERS.settings(min_clusters=4, max_clusters=4, restarts=16))
    assert result.has_notice("searches_differ")
