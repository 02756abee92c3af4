"""Ranks, correlations and the likeness of networks, against scipy."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats
from scipy.spatial import distance

from seqdesk.core.progress import Progress
from seqdesk.methods.tna.stacks import correlation, each_network, ranks
from seqdesk.methods.tna.summary import likeness
from tests.methods.tna.running import assert_equal


@given(arrays(float, st.tuples(st.integers(1, 3), st.integers(1, 40)), elements=st.integers(0, 9)))
def test_ranks_equal_scipy(values):
    assert_equal(ranks(values / 7), stats.rankdata(values, axis=-1))


def test_ranks_part_values_that_differ_only_in_late_digits():
    values = 1 + 1e-12 * np.random.default_rng(1).permutation(70_000)
    assert_equal(ranks(values), stats.rankdata(values))


def test_ranks_do_not_depend_on_the_order_of_adding():
    assert ranks(np.array([0.1 + 0.2 + 0.3, 0.3 + 0.2 + 0.1, 0])).tolist() == [2.5, 2.5, 1]


def test_correlation_leaves_out_what_is_undefined():
    x = np.array([[1, 2, np.nan, 4, 9], [0.3, 0.1 + 0.2, 0.3, 0.3, 0.3], [np.nan] * 5])
    y = np.tile([2, 1, 7, 5, np.nan], (3, 1))
    assert_equal(correlation(x, y), [stats.pearsonr([1, 2, 4], [2, 1, 5]).statistic, np.nan, np.nan])


def test_each_network_sees_every_network_in_order():
    stack = np.random.default_rng(1).random((150, 150, 7)).transpose(2, 0, 1)
    assert_equal(each_network(lambda few: few[:, 3], stack, Progress()), stack[:, 3])


def test_likeness_equals_scipy():
    for size in (5, 6):
        first, second = np.random.default_rng(size).integers(0, 9, (2, 1, size, size)) / 7
        x, y = first.ravel(), second.ravel()
        gaps = np.abs(x - y)
        shapes = stats.pearsonr(x, y).statistic, stats.spearmanr(x, y).statistic, 1 - distance.cosine(x, y)
        overlap = np.minimum(x, y).sum() / np.maximum(x, y).sum()
        distances = gaps.mean(), np.median(gaps), gaps.max(), distance.euclidean(x, y), distance.braycurtis(x, y)
        assert_equal(likeness(first, second)[0], [*shapes, overlap, *distances])
