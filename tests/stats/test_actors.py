"""Sums by actor, resamples, and the tests that permute actors."""

from itertools import combinations, permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

from benchmarks.logs import random_log
from seqdesk.core.counting import pair_counts
from seqdesk.core.errors import UserError
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences
from seqdesk.stats import actors
from seqdesk.stats.actor_tests import compare_rates, outcome_units, relate_rates
from seqdesk.stats.actors import Units

SEED = np.uint64(7)


def sessions(values, owners=None):
    return Sequences.from_lists([["A"]] * len(values), actors=owners, attributes={"value": list(values)})


def compare(groups, y, d, owners=None, **options):
    data = sessions(groups, owners)
    units = Units.of(data, data.grouping())
    return compare_rates(units, units.sums(np.array(y, float)), units.sums(np.array(d, float)), Progress(), **options)


def relate(values, y, d, **options):
    units, outcome = outcome_units(sessions(values), "value")
    return relate_rates(units, outcome, np.array(y, float), np.array(d, float), Progress(), **options)


def test_a_unit_is_an_actors_sessions_in_one_group():
    data = sessions(["y", "x", "y", None, "x"], ["ann", "ann", "ann", "bo", "cy"])
    units = Units.of(data, data.grouping())
    assert units.of_session.tolist() == [1, 0, 1, -1, 2]
    assert (units.actor.tolist(), units.group.tolist()) == ([0, 0, 2], [0, 1, 0])
    assert units.sums(np.array([1, 2, 4, 8, 16])).tolist() == [2, 5, 16]
    assert units.group_sums(np.array([2, 5, 16])).tolist() == [[18], [5]]


@given(
    st.lists(st.text("ABC", min_size=1, max_size=7), min_size=1, max_size=8),
    st.integers(1, 3),
    st.sampled_from([None, 3]),
)
def test_pair_sums_equal_the_counts_of_each_actor(texts, lag, within):
    times = [np.arange(len(text)) ** 2 for text in texts]
    data = Sequences.from_lists([list(text) for text in texts], times, [place % 3 for place in range(len(texts))])
    sums = actors.pair_sums(data, Units.of(data), Progress(), np.eye(lag)[-1], within).toarray()
    for actor, row in enumerate(sums):
        assert row.tolist() == pair_counts(data, lag, data.actor_of_session == actor, within).ravel().tolist()


@pytest.mark.parametrize(("units", "resamples"), [(1, 1), (7, 3), (3000, 37)])
def test_weighted_sums_equal_a_matrix_product(units, resamples):
    random = np.random.default_rng(1)
    columns = sparse.random_array((units, 11), density=0.4, format="csc", rng=random)
    weights = random.random((units, resamples), np.float32)
    np.testing.assert_allclose(actors.weighted_sums(columns, weights), columns.T @ weights, rtol=1e-12)


def test_too_many_pairs_to_hold_are_refused(monkeypatch):
    monkeypatch.setattr(actors, "MAX_PAIR_SUMS", 50)
    data = random_log(1, 60, 10)
    with pytest.raises(UserError, match="too many different pairs"):
        actors.pair_sums(data, Units.of(data), Progress())


def test_every_subset_is_equally_likely():
    subsets, counts = np.unique(actors.subset_weights(6, 2, SEED, 30_001), axis=1, return_counts=True)
    assert subsets.sum(axis=0).tolist() == [2] * 15
    assert stats.chisquare(counts).pvalue > 0.001


def test_bootstrap_weights_are_multinomial():
    draws, counts = np.unique(actors.bootstrap_weights(3, SEED, 27_000), axis=1, return_counts=True)
    assert stats.chisquare(counts, 27_000 * stats.multinomial(3, [1 / 3] * 3).pmf(draws.T)).pvalue > 0.001


def test_folds_keep_actors_whole_and_even():
    folds = actors.actor_folds(random_log(1, 60, 2, per_actor=3), 5, 1).reshape(20, 3)
    assert (folds == folds[:, :1]).all()
    assert np.bincount(folds[:, 0]).tolist() == [4] * 5


def arrangements(design):
    """Each session's actor, and all the labellings that the design allows, the observed one first."""
    single, paired = {"between": (8, 0), "within": (0, 6), "mixed": (3, 5)}[design]
    between = [["xy"[i not in chosen] for i in range(single)] for chosen in combinations(range(single), single // 2)]
    within = [list("".join(swaps)) for swaps in product(["xy", "yx"], repeat=paired)]
    return [*range(single), *np.repeat(range(single, single + paired), 2)], [a + b for a in between for b in within]


@pytest.mark.parametrize("design", ["between", "within", "mixed"])
def test_p_values_agree_with_all_arrangements(design):
    owners, labellings = arrangements(design)
    random = np.random.default_rng(3)
    d = random.integers(40, 90, len(owners))
    y = random.binomial(d[:, None], 0.3 + np.outer(np.array(labellings[0]) == "x", [0.05, 0.1, 0.2]))
    found = compare(labellings[0], y, d, owners, iterations=20_000)
    every = [compare(labels, y, d, owners, iterations=20) for labels in labellings]
    z, gaps = np.abs([one.z[0] for one in every]), np.array([one.difference[0] for one in every])
    in_x = np.array(labellings[0]) == "x"
    np.testing.assert_allclose(gaps[0], y[in_x].sum(0) / d[in_x].sum() - y[~in_x].sum(0) / d[~in_x].sum())
    p = np.maximum((z >= z[0] - 1e-9).mean(axis=0), 2 * stats.norm.sf(z[0]))
    adjusted = np.maximum(p, (z.max(axis=1, keepdims=True) >= z[0] - 1e-9).mean(axis=0))
    np.testing.assert_allclose(found.p[0], p, atol=0.012)
    np.testing.assert_allclose(found.p_adjusted[0], adjusted, atol=0.012)
    np.testing.assert_allclose(found.p_plain[0], (np.abs(gaps) >= np.abs(gaps[0]) - 1e-12).mean(axis=0), atol=0.012)
    np.testing.assert_allclose(found.effect_size[0], gaps[0] / gaps.std(axis=0), rtol=0.03)


def test_with_equal_activity_the_test_is_that_of_the_difference_in_means():
    y = np.random.default_rng(1).poisson([[20]] * 10 + [[23]] * 10)
    theirs = stats.permutation_test((y[:10, 0], y[10:, 0]), lambda a, b, axis: a.mean(axis) - b.mean(axis), rng=1)
    assert compare("x" * 10 + "y" * 10, y, [100] * 20, iterations=9999).p[0, 0] == pytest.approx(
        theirs.pvalue, abs=0.02
    )


def test_an_outcome_agrees_with_all_orders():
    y, d = [[3], [9], [6], [14], [12]], [30] * 5
    z = np.array([relate(order, y, d, iterations=20).z[0] for order in permutations(range(5))])
    assert z[0] > 0
    exact = max((np.abs(z) >= z[0] - 1e-9).mean(), 2 * stats.norm.sf(z[0]))
    assert relate(range(5), y, d, iterations=20_000).p[0] == pytest.approx(exact, abs=0.01)


def test_a_rate_that_falls_with_the_outcome_is_found():
    random = np.random.default_rng(1)
    grade, d = random.random(60), random.integers(50, 500, 60)
    found = relate(grade, random.binomial(d[:, None], 0.3 - np.outer(grade, [0, 0.15, 0])), d)
    assert found.significant.tolist() == [False, True, False]
    assert found.z[1] < 0


@pytest.mark.parametrize(("busy", "paired"), [(20, False), (5, False), (35, False), (20, True)])
def test_activity_alone_makes_no_difference(busy, paired):
    """Ten times the activity, on features from very rare to common, in which actors have habits."""
    random, d, discoveries = np.random.default_rng(busy), np.where(np.arange(40) < busy, 200, 20), 0
    for seed in range(60):
        habits = random.gamma(5, 0.2, (40, 50)) * np.geomspace(0.0005, 0.1, 50)
        owners = np.arange(40) % (20 if paired else 40)
        y = random.poisson(d[:, None] * habits[owners])
        discoveries += compare(d, y, d, owners, iterations=199, seed=seed).significant.any()
    assert discoveries <= 7


def test_a_few_busy_actors_with_strong_habits_are_not_the_whole_test():
    random, d, discoveries = np.random.default_rng(1), np.where(np.arange(40) < 5, 200, 20), 0
    for seed in range(40):
        y = random.poisson(d[:, None] * random.exponential(0.05, (40, 30)))
        discoveries += compare(d, y, d, iterations=199, seed=seed).significant.any()
    assert discoveries <= 4


def test_a_change_within_actors_that_pooling_reverses_is_not_claimed():
    y, d = [[10], [200]] * 10 + [[700], [80]] * 10, [100, 1000] * 10 + [1000, 100] * 10
    found = compare("xy" * 20, y, d, np.repeat(range(20), 2))
    assert found.z[0, 0] < -3
    assert found.difference[0, 0] > 0
    assert not found.significant.any()


@pytest.mark.parametrize(
    ("groups", "owners", "testable"),
    [
        ("xxxyyy", None, False),
        ("xxxxyyyy", None, True),
        ("x" + "y" * 50, None, False),
        ("xxxxxx", None, False),
        ("xy" * 5, np.repeat(range(5), 2), False),
        ("xy" * 6, np.repeat(range(6), 2), True),
        ("x" * 20 + "y" * 20, [0] * 20 + [1] * 20, False),
    ],
)
def test_too_few_actors_for_any_result_to_pass(groups, owners, testable):
    found = compare(groups, [[90 if group == "x" else 10] for group in groups], [100] * len(groups), owners)
    assert found.significant.any() == testable
    assert found.withheld.startswith("Too little data to test") != testable
    assert np.isnan(found.p).all() != testable


def test_a_tiny_group_does_not_stop_the_others_being_compared():
    found = compare("x" * 8 + "y" * 8 + "z", [[90, 0]] * 8 + [[10, 0]] * 9, [100] * 17)
    assert found.significant[:, 0].tolist() == [True, False, False]
    assert found.p[0, 1] == 1
    assert [notice.name for notice in found.notices] == ["too_little_data"]


@pytest.mark.parametrize("values", [[1.0, 2.0, 3.0, 4.0], [5.0] * 30, [np.nan] * 4])
def test_an_outcome_with_too_little_to_go_on(values):
    actors_left = int(np.isfinite(values).sum())
    found = relate(values, np.ones((actors_left, 2)), np.full(actors_left, 5))
    assert found.withheld
    assert np.isnan(found.p_overall)


def test_an_outcome_must_be_a_number():
    with pytest.raises(UserError, match="does not hold numbers"):
        outcome_units(sessions("xy"), "value")


def test_too_few_permutations_for_the_level_are_refused():
    with pytest.raises(UserError, match="at least 1,000 permutations"):
        compare("xy" * 10, np.ones((20, 1)), np.full(20, 5), iterations=999, alpha=0.001)
