from itertools import product

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp, softmax

from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences
from seqdesk.methods.hmm.chain import Chain
from seqdesk.methods.hmm.decoding import score, viterbi
from seqdesk.methods.hmm.em import improve, step
from seqdesk.methods.hmm.forward_backward import PIECE
from seqdesk.methods.hmm.hidden import Hidden, Model
from seqdesk.methods.hmm.log import STRETCH, Log
from seqdesk.methods.hmm.mixture import Mixture
from seqdesk.methods.hmm.paths import Paths
from seqdesk.methods.hmm.settings import MOST_STATES

CODES = 4
EVEN = np.full(CODES, 1 / CODES)
lengths = st.lists(st.integers(1, 5), min_size=1, max_size=4)
seeds = st.integers(0, 1000)


def noise(lengths, rng):
    return Sequences.from_arrays(rng.integers(CODES, size=sum(lengths)), np.cumsum([0, *lengths]), tuple("abcd"))


def peer(model, **options):
    fitted = CategoricalHMM(len(model.initial), n_features=CODES, init_params="", implementation="scaling", **options)
    fitted.startprob_, fitted.transmat_, fitted.emissionprob_ = model
    return fitted


def sessions_of(log):
    return np.split(log.codes, log.offsets[1:-1])


def path_probabilities(model, codes):
    return {
        path: model.initial[path[0]]
        * model.transitions[path[:-1], path[1:]].prod()
        * model.emissions[path, codes].prod()
        for path in product(range(len(model.initial)), repeat=len(codes))
    }


@given(lengths, st.integers(1, 3), seeds)
def test_likelihood_and_viterbi_paths_equal_brute_force(lengths, states, seed):
    rng, family = np.random.default_rng(seed), Hidden(states, EVEN)
    log, vector = Log.of(noise(lengths, rng)), family.random(rng)
    model = family.model(vector)
    every = [path_probabilities(model, codes) for codes in sessions_of(log)]
    expected = sum(np.log(sum(paths.values())) for paths in every)
    assert step(family, vector[None], log, Progress())[1][0] == pytest.approx(expected)
    assert score(model, log) == pytest.approx(expected)
    for paths, decoded in zip(every, np.split(viterbi(model, log, Progress()), log.offsets[1:-1]), strict=True):
        assert paths[tuple(decoded)] == pytest.approx(max(paths.values()))


@pytest.mark.parametrize(
    "lengths", [[1, 1, 2, 30], [PIECE - 1, PIECE, PIECE + 1, 1, 2 * PIECE, 3 * PIECE + 7], [900] * 8], ids=len
)
@pytest.mark.parametrize("states", [*range(1, 10), MOST_STATES])
def test_steps_equal_hmmlearns_from_the_same_start(lengths, states):
    rng, family = np.random.default_rng(states), Hidden(states, EVEN)
    log, starts = Log.of(noise(lengths, rng)), np.array([family.random(rng) for _ in range(7)])
    models = starts
    for _ in range(4):
        models, log_likelihoods = step(family, models, log, Progress())
    for lane in (3, 6):
        fitted = peer(family.model(starts[lane]), n_iter=4, tol=-np.inf).fit(log.codes[:, None], lengths)
        assert log_likelihoods[lane] == pytest.approx(fitted.monitor_.history[-1], rel=1e-11)
        assert models[lane] == pytest.approx(
            Model(fitted.startprob_, fitted.transmat_, fitted.emissionprob_).vector, abs=1e-9
        )


def test_a_session_of_a_million_events_is_scored_and_decoded_as_hmmlearn_does():
    rng, family = np.random.default_rng(1), Hidden(3, EVEN)
    sequences, vector = noise([1_000_000, 1], rng), family.random(rng)
    paths = Paths.decode(family, vector, sequences, Progress())
    data = sequences.codes[:, None], sequences.lengths
    total, posteriors = peer(paths.model).score_samples(*data)
    assert step(family, vector[None], Log.of(sequences), Progress())[1][0] == pytest.approx(total, rel=1e-10)
    assert np.mean(paths.states.codes == peer(paths.model).predict(*data)) > 0.999  # paths can tie
    assert np.allclose(paths.certainty, posteriors[np.arange(len(posteriors)), paths.states.codes], atol=1e-6)


@given(lengths, st.booleans(), st.integers(2, 9), seeds)
def test_a_mixtures_likelihood_is_the_weighted_sum_of_its_clusters(lengths, hidden, clusters, seed):
    rng = np.random.default_rng(seed)
    sequences = noise(lengths, rng)
    component, log = Hidden(2, EVEN) if hidden else Chain(sequences), Log.of(sequences)
    family = Mixture(clusters, component)
    vector = family.grown(family.resized(clusters - 1).random(rng), rng)

    def likelihood(values, codes):
        if hidden:
            return sum(path_probabilities(component.model(values), codes).values())
        return component.matrix(values)[np.append(0, codes[:-1] + 1), codes].prod()

    weights, parts = family.parts(vector)
    expected = sum(np.log(weights @ [likelihood(part, codes) for part in parts]) for codes in sessions_of(log))
    assert step(family, vector[None], family.log_of(sequences), Progress())[1][0] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("hidden", [False, True])
def test_a_mixtures_step_weighs_the_counts_of_sessions_too_long_for_plain_products(hidden):
    rng = np.random.default_rng(3)
    sequences = noise([1, 15, 16, 17, 40, 2 * PIECE + 5, 3000], rng)
    component, log = Hidden(2, EVEN) if hidden else Chain(sequences), Log.of(sequences)
    family, shared = Mixture(3, component), component.random(rng)
    vector = family.normalised(np.append([1, 2, 3], np.tile(shared, 3) * rng.uniform(0.9, 1.1, 3 * len(shared))))

    def score_and_counts(values, codes):
        if hidden:
            total, found = peer(component.model(values))._do_estep(codes[:, None], None)[::-1]
            return total, Model(found["start"], found["trans"], found["obs"]).vector
        cells = component.matrix(np.arange(len(values)))[np.append(0, codes[:-1] + 1), codes].astype(int)
        return np.log(values[cells]).sum(), np.bincount(cells, minlength=len(values))

    weights, parts = family.parts(vector)
    found = [[score_and_counts(part, codes) for codes in sessions_of(log)] for part in parts]
    joint = np.log(weights)[:, None] + [[total for total, _ in cluster] for cluster in found]
    shares = softmax(joint, axis=0)
    counts = np.einsum("cs,csv->cv", shares, [[counts for _, counts in cluster] for cluster in found])
    [stepped], [total] = step(family, vector[None], family.log_of(sequences), Progress())
    assert total == pytest.approx(logsumexp(joint, axis=0).sum(), rel=1e-12)
    assert family.memberships(vector, family.log_of(sequences), Progress()) == pytest.approx(shares, abs=1e-9)
    assert stepped == pytest.approx(family.normalised(np.append(shares.sum(axis=1), counts)), abs=1e-9)


def test_chains_too_large_for_the_cache_count_the_same_transitions():
    rng = np.random.default_rng(5)
    sequences = Sequences.from_lists([[f"c{code}" for code in rng.integers(70, size=30)] for _ in range(600)])
    chain = Chain(sequences)
    family = Mixture(2, chain)
    assert len(family.neutral) > 2 * 4096
    [stepped], [total] = step(family, family.neutral[None], family.log_of(sequences), Progress())
    assert total == pytest.approx(chain.log_likelihood, rel=1e-12)
    assert stepped == pytest.approx(family.neutral)


def test_a_stretch_from_inside_a_session_begins_with_the_transition_that_led_to_it():
    sequences = Sequences.from_lists([["z", *"abc" * 2000]])
    chain = Chain(sequences)
    sample = chain.log_of(sequences).sample(3000, np.random.default_rng(6))
    assert sample.session_count >= 5
    family = Mixture(2, chain)
    assert step(family, family.neutral[None], sample, Progress())[1] == pytest.approx([0], abs=1e-9)


def test_an_unused_cluster_takes_nothing_from_the_others_however_well_it_would_fit():
    family, log = Mixture(3, Hidden(1, EVEN)), Log.of(Sequences.from_lists([list("abcd" * 500)]))
    vector = np.array([0.5, 0.5, 0, 1, 1, 0.97, 0.01, 0.01, 0.01, 1, 1, 0.94, 0.02, 0.02, 0.02, 1, 1, *EVEN])
    assert family.memberships(vector, log, Progress())[:, 0] == pytest.approx([0, 1, 0])


def test_steps_spread_over_blocks_equal_those_on_one_core():
    rng, family = np.random.default_rng(4), Hidden(3, EVEN)
    log, starts = Log.of(noise([900] * 80, rng)), np.array([family.random(rng) for _ in range(2)])
    whole, spread = (improve(family, starts, log, 3, 0, Progress(), spread=spread) for spread in (False, True))
    assert len(log.blocks()) > 1
    assert spread.models == pytest.approx(whole.models)
    assert spread.log_likelihoods == pytest.approx(whole.log_likelihoods, rel=1e-10)


@given(st.sampled_from(["hidden", "chains", "mixed"]), seeds)
def test_more_cycles_never_fit_worse_and_the_score_belongs_to_the_model(kind, seed):
    rng = np.random.default_rng(seed)
    sequences = noise([12, 1, 30, 7], rng)
    family = {"hidden": Hidden(3, EVEN), "chains": Mixture(2, Chain(sequences)), "mixed": Mixture(2, Hidden(2, EVEN))}[
        kind
    ]
    log = Log.of(sequences) if kind == "hidden" else family.log_of(sequences)
    starts = np.array([family.random(rng) for _ in range(3)])
    fits = [improve(family, starts, log, cycles, 1e-12, Progress()) for cycles in (1, 2, 6)]
    assert np.diff([fit.log_likelihoods for fit in fits], axis=0).min() > -1e-9
    assert step(family, fits[-1].models, log, Progress())[1] == pytest.approx(fits[-1].log_likelihoods)
    assert not fits[0].converged.any()


@pytest.mark.parametrize("family", [Hidden(2, EVEN), Mixture(2, Hidden(2, EVEN))], ids=["hidden", "mixture"])
def test_a_model_padded_with_zeros_steps_as_itself(family):
    rng, larger = np.random.default_rng(2), family.resized(4)
    log, vector, padded = Log.of(noise([9, 40, 3], rng)), family.random(rng), np.zeros(sum(larger.widths))
    padded[larger.places(2)] = vector
    [plain], [stepped] = step(family, vector[None], log, Progress())[0], step(larger, padded[None], log, Progress())[0]
    assert stepped[larger.places(2)] == pytest.approx(plain)
    assert np.count_nonzero(stepped) == len(plain)


def test_a_sample_holds_unbroken_stretches_of_sessions_and_no_event_twice():
    offsets = np.cumsum([0, 3, 5000, 1, 20, 2600])
    sample = Log(np.arange(offsets[-1], dtype=np.int32), offsets, np.arange(5)).sample(4000, np.random.default_rng(1))
    assert 4000 - STRETCH < sample.event_count == len(np.unique(sample.codes)) <= 4000
    for events, actor in zip(sessions_of(sample), sample.actors, strict=True):
        assert (np.diff(events) == 1).all()
        assert offsets[actor] <= events[0] <= events[-1] < offsets[actor + 1]
