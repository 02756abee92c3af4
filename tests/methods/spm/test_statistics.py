from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import logs
from seqdesk.core.matching import Limits, find_occurrences
from seqdesk.core.progress import Progress
from seqdesk.core.query import Query
from seqdesk.core.sequences import Sequences
from seqdesk.methods.spm.statistics import Statistics
from seqdesk.stats.shuffles import Null, Shuffler
from tests.methods.spm.running import patterns

some_patterns = st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=5).map(tuple), min_size=2, unique=True)


def matched(draws, chosen, gap):
    """[draw, pattern], one pattern at a time by the matcher."""
    log = Sequences.from_arrays(draws.codes, draws.offsets, ("A", "B", "C"))
    found = (find_occurrences(log, Query(tuple("ABC"[c] for c in codes), max_gap=gap)).sessions for codes in chosen)
    return np.column_stack([np.bincount(sessions, minlength=log.session_count) for sessions in found])


@settings(max_examples=60)
@given(
    some_patterns,
    st.lists(st.sampled_from([1, 2, 3, 7, 30, 243]), min_size=1, max_size=3),
    st.sampled_from([1, None]),
    st.sampled_from([20, 32]),
    st.booleans(),
)
def test_hits_and_lanes_agree_with_the_matcher(chosen, lengths, gap, rounds, subtract):
    codes = np.random.default_rng(sum(lengths)).integers(0, 3, sum(lengths))
    log = Sequences.from_arrays(codes, np.cumsum([0, *lengths]), ("A", "B", "C"))
    draws = Shuffler(log, Null(), 1).draw(*np.divmod(np.arange(len(lengths) * rounds), rounds))
    truth, pairs = matched(draws, chosen, gap), None
    if subtract:
        pairs = np.array(list(product(range(len(chosen)), range(2))))
        truth = truth[:, pairs[:, 0]] - truth[:, pairs[:, 1]]
    rows = np.array([[*codes, *[-1] * (5 - len(codes))] for codes in chosen], np.int16)
    statistics = Statistics(rows, 3, Limits.of(Query(max_gap=gap)), Progress(), pairs)

    hits, counted = statistics.count(draws), np.zeros_like(truth)
    owners = np.repeat(np.arange(len(truth)), np.diff(hits.offsets))
    np.add.at(counted, (owners, hits.statistics[: len(owners)]), hits.amounts[: len(owners)])
    assert (counted == truth).all()

    tallied, truth, closed = statistics(draws, rounds), truth.reshape(len(lengths), rounds, -1), []
    for session in truth:
        for statistic, values in enumerate(session.T):
            if len(counts := np.bincount(values - values.min())) > 1:
                closed += [statistic, values[0] - values.min(), len(counts), *counts]
    assert tallied.closed.tolist() == closed
    assert (tallied.observed == truth[:, 0].sum(axis=0)).all()
    assert (tallied.lowest == truth.min(axis=1).sum(axis=0)).all()


@pytest.mark.parametrize("gap", [1, None])
@pytest.mark.parametrize("null", ["auto", "transitions"])
def test_counting_side_by_side_changes_no_result(gap, null, monkeypatch):
    log = logs.markov_log(1, 150, 20, 4, order=2)
    quick = patterns(log, max_gap=gap, max_length=4, null=null)
    assert quick["p_adds"].notna().any()
    monkeypatch.setattr("seqdesk.methods.spm.statistics.MOST_LANES", 0)
    pd.testing.assert_frame_equal(patterns(log, max_gap=gap, max_length=4, null=null), quick)
