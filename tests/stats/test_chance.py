import tracemalloc
from collections import Counter
from functools import reduce
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from benchmarks import logs
from seqdesk.core.errors import Cancelled
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences
from seqdesk.methods.lsa.pairs import PairCounter
from seqdesk.stats import convolution, histograms
from seqdesk.stats.chance import exact_test, whole_log_test
from seqdesk.stats.convolution import TILE, Distributions, RunningSum
from seqdesk.stats.histograms import Histograms, Hits
from seqdesk.stats.shuffles import Null, Shuffler
from tests.stats.orders import allowed_orders


def summed(values, negligible=0.0):
    """The observed totals and their distributions, from values as [session, round, statistic]."""
    sessions, rounds, statistics = values.shape
    tally, running = Histograms(statistics, rounds), RunningSum(negligible, Progress())
    for first in range(0, sessions, 3):
        rows = values[first : first + 3].reshape(-1, statistics)
        draws, hit = np.nonzero(rows)
        hits = Hits(draws.searchsorted(np.arange(len(rows) + 1)), hit.astype(np.int32), rows[draws, hit].astype("i4"))
        assert tally.add(hits, np.arange(len(rows)) % rounds, 0) == len(rows)
        running.add_sessions(tally.take())
    return tally.observed, running.total()


def pairs_test(log, null=None, lags=range(1, 2), test=exact_test, progress=None, **options):
    count, statistics = PairCounter(log.code_count, lags, None).hits, len(lags) * log.code_count**2
    return test(log, count, statistics, null or Null(), progress or Progress(), **{"seed": 1, **options})


@given(st.integers(0, 10**6), st.integers(1, 12), st.integers(2, 6), st.sampled_from([1, 4, 40]))
def test_sums_of_any_whole_numbers_equal_plain_convolution(seed, sessions, rounds, largest):
    random = np.random.default_rng(seed)
    values = random.integers(-largest, largest + 1, (sessions, rounds, 3)) * (random.random((sessions, 1, 3)) < 0.7)
    observed, distributions = summed(values)
    np.testing.assert_array_equal(observed, values[:, 0].sum(axis=0))
    mean, variance, below, above = distributions.summary(observed)
    for statistic, rows in enumerate(np.moveaxis(values, 2, 0)):
        chances = reduce(np.convolve, (np.bincount(row - row.min()) / rounds for row in rows))
        totals = rows.min(axis=1).sum() + np.arange(len(chances))
        np.testing.assert_array_equal(distributions.of(statistic)[0], totals)
        np.testing.assert_allclose(distributions.of(statistic)[1], chances, rtol=1e-12)
        seen = observed[statistic]
        assert (below[statistic], above[statistic]) == pytest.approx(
            (chances[totals <= seen].sum(), chances[totals >= seen].sum())
        )
        assert (mean[statistic], variance[statistic]) == pytest.approx((rows.mean(1).sum(), rows.var(1).sum()))


def test_large_values_outgrow_the_arena():
    values = np.array([[[40_000, -70_000, 3], [40_001, -70_000, 0], [40_001, -70_002, 90_000]]])
    observed, distributions = summed(values)
    np.testing.assert_allclose(distributions.summary(observed)[0], values[0].mean(axis=0))


def test_far_tails_are_accurate_and_trimming_only_raises_p():
    values = np.tile([1, 0, 0, 0], (3000, 1))[:, :, None]
    _, distributions = summed(values, negligible=1e-70)
    assert len(distributions.chances) < 900
    for total in (750, 900, 1100):
        assert distributions.summary(np.array([total]))[3, 0] == pytest.approx(binom.sf(total - 1, 3000, 0.25), 1e-9, 0)
    assert distributions.summary(np.array([420]))[2, 0] == pytest.approx(binom.cdf(420, 3000, 0.25), 1e-9, 0)
    assert binom.sf(1299, 3000, 0.25) < distributions.summary(np.array([1300]))[3, 0] < 1e-66


@pytest.mark.parametrize("null", [Null(), Null("synchronized"), Null("transitions"), Null(keep_repeats=True)])
def test_p_agrees_with_full_enumeration(null):
    sessions = ["ABCAB", "ABABC", "CABBA", "ABACBA"]
    chances = np.ones(1)
    for session in sessions:
        orders = allowed_orders(session, null)
        values = [sum((session[a], session[c]) == ("A", "A") for a, c in zip(o, o[2:], strict=False)) for o in orders]
        chances = np.convolve(chances, np.bincount(values) / len(orders))
    found = pairs_test(Sequences.from_lists([list(s) for s in sessions]), null, range(2, 3), shuffles=20_000)
    assert found.observed[0] == 2
    assert found.p_above[0] == pytest.approx(chances[2:].sum(), abs=0.015)
    assert found.p_below[0] == pytest.approx(chances[:3].sum(), abs=0.015)
    assert found.null_mean[0] == pytest.approx(chances @ np.arange(len(chances)), abs=0.03)


def test_p_agrees_with_plain_permutation():
    log = logs.markov_log(1, 30, 15, 3, concentration=20)
    exact, plain = pairs_test(log, shuffles=4999), pairs_test(log, test=whole_log_test, shuffles=10_000, seed=2)
    np.testing.assert_array_equal(exact.observed, plain.observed)
    np.testing.assert_allclose(exact.p_above, plain.p_above, atol=0.02)
    np.testing.assert_allclose(exact.p_below, plain.p_below, atol=0.02)
    np.testing.assert_allclose(exact.null_mean, plain.null_mean, rtol=0.01)
    np.testing.assert_allclose(exact.null_sd, plain.null_sd, rtol=0.03)


@pytest.mark.parametrize("length", [30, 3000])
def test_a_strong_effect_does_not_inflate_the_spread(length):
    log, counter = logs.markov_log(1, 12, length, 3, concentration=0.5), PairCounter(3, range(1, 2), None)
    draws = Shuffler(log, Null(), 1).draw(np.repeat(np.arange(12), 199), np.tile(np.arange(1, 200), 12))
    codes = draws.codes.reshape(12, 199, length)
    counts = ((3 * codes[..., :-1] + codes[..., 1:])[..., None] == np.arange(9)).sum(axis=2)
    np.testing.assert_allclose(pairs_test(log, tally=counter).null_sd ** 2, counts.var(axis=1).sum(axis=0), rtol=1e-6)


@given(st.lists(st.text("ABCD", min_size=1, max_size=60), min_size=1, max_size=5), st.sampled_from([None, 2.0]))
def test_rounds_side_by_side_give_the_same_as_hits(sessions, within):
    log = Sequences.from_lists([list(s) for s in sessions], [list(np.cumsum(np.arange(len(s)) % 3)) for s in sessions])
    counter, null = PairCounter(log.code_count, range(2, 4), within), Null(timed=within is not None)
    assert counter.takes(60, 20)
    one, other = (
        exact_test(log, counter.hits, 2 * log.code_count**2, null, Progress(), seed=1, shuffles=19, tally=tally)
        for tally in (None, counter)
    )
    for name in ("observed", "null_mean", "null_sd", "p_above", "p_below"):
        np.testing.assert_array_equal(getattr(one, name), getattr(other, name))


def test_a_merge_in_blocks_equals_one_in_one_piece(monkeypatch):
    values = np.random.default_rng(1).integers(9, size=(12, 5, 7))
    whole = summed(values)[1]
    monkeypatch.setattr(convolution, "MERGED_PRODUCTS", 500)
    for ours, theirs in zip(summed(values)[1], whole, strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_both_tests_take_the_mean_over_the_same_shuffles():
    log = logs.markov_log(1, 30, 15, 3)
    exact, plain = (pairs_test(log, test=test, shuffles=19) for test in (exact_test, whole_log_test))
    np.testing.assert_allclose(exact.null_mean, plain.null_mean, rtol=1e-12)
    assert plain.p_above.min() == 1 / 20
    assert 0 < exact.p_above.min() < 1e-6


@pytest.mark.parametrize("keep_repeats", [False, True])
def test_p_is_valid_with_very_few_shuffles(keep_repeats):
    """Leaving the observed value out of the histograms, or a chain that is not reversible, would show here."""
    small = Counter()
    for seed in range(150):
        log = logs.random_log(seed, 40, 12, 4, mix=2)
        found = pairs_test(logs.collapsed(log) if keep_repeats else log, Null(keep_repeats=keep_repeats), shuffles=2)
        small.update((found.p_above <= 0.05).tolist())
    assert 0.01 < small[True] / small.total() <= 0.05


def test_one_long_session_has_no_floor():
    log = logs.markov_log(1, 1, 3000, 4)
    found = pairs_test(log)
    whole = np.bincount([a * 4 + b for a, b in pairwise(log.codes)], minlength=16)
    assert found.blocks >= 32
    assert found.p_above.min() < 1e-15
    assert whole.sum() - found.observed.sum() == found.blocks - 1
    assert found.null_mean_beside(whole).sum() == pytest.approx(whole.sum())


def test_the_work_of_merging_stays_in_step_with_very_long_sessions():
    widths = [
        len(pairs_test(logs.markov_log(1, 12, length, 2), shuffles=19).distributions.chances)
        for length in (20_000, 200_000)
    ]
    assert (widths[1] / widths[0]) ** 2 < 50


def test_results_do_not_depend_on_the_cores(monkeypatch):
    log, found = logs.random_log(1, 300, 40, 70), []
    for threads in "13":
        monkeypatch.setenv("SEQDESK_THREADS", threads)
        found.append(pairs_test(log, shuffles=39).p_two_sided)
    np.testing.assert_array_equal(*found)


def test_a_block_too_rich_for_one_pass_is_convolved_in_parts(monkeypatch):
    taken, take = [], Histograms.take
    monkeypatch.setattr(Histograms, "take", lambda self: taken.append(take(self)) or taken[-1])
    log = logs.random_log(1, 200, 40, 200)
    found = pairs_test(log, lags=range(1, 4))
    assert len(taken) > 1
    assert max(len(part.entries) for part in taken) < 1.1 * histograms.FULL
    assert found.null_mean.sum() == pytest.approx(200 * (39 + 38 + 37))


def test_memory_does_not_grow_with_the_shuffles():
    log, peaks = logs.random_log(1, 20, 40, 6), []
    pairs_test(log)
    for shuffles in (999, 19_999):
        tracemalloc.start()
        pairs_test(log, shuffles=shuffles)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.1 * peaks[0]


@pytest.mark.parametrize("test", [exact_test, whole_log_test])
def test_progress_rises_in_small_steps_even_within_one_session(test):
    reports = []
    log, progress = logs.random_log(1, 1, 2000), Progress(lambda done, _: reports.append(done))
    pairs_test(log, test=test, progress=progress, shuffles=2000)
    steps = np.diff([0, *reports, 1])
    assert 0 <= steps.min() <= steps.max() < 0.1


def test_cancel_stops_the_test():
    progress = Progress(lambda done, _: done > 0.1 and progress.cancel())
    with pytest.raises(Cancelled):
        pairs_test(logs.random_log(1, 1000), progress=progress)


@pytest.mark.parametrize("widths", [(1, TILE), (TILE - 3, 5), (2 * TILE + 1, 3 * TILE + 2), (7, 4 * TILE)])
def test_distributions_wider_than_a_tile_are_convolved_as_numpy_does(widths):
    parts = [np.random.default_rng(width).dirichlet(np.ones(width)) for width in widths]
    running = RunningSum(0.0, Progress())
    for part in parts:
        running.add(Distributions(np.array([0, len(part)]), np.array([0]), np.zeros(1), part))
    np.testing.assert_allclose(running.total().of(0)[1], np.convolve(*parts), rtol=1e-12)
