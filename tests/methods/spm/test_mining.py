from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.logs import markov_log, random_log, with_steady_times
from seqdesk.core.errors import Cancelled
from seqdesk.core.matching import Limits, find_occurrences
from seqdesk.core.progress import Progress
from seqdesk.core.query import Query
from seqdesk.core.words import join_pattern, split_pattern
from seqdesk.methods.spm import instances, mining
from seqdesk.methods.spm.instances import instance_totals
from seqdesk.methods.spm.mining import Search, mine
from tests.brute_force import mixed_limits, session_instances, small_logs


def mined(log, query, **search):
    """{pattern: (sessions, instances)}"""
    tree = mine(log, Search(limits=Limits.of(query), **search), Progress())
    every = np.arange(len(tree))
    totals = instance_totals(log, tree.rows(every), Limits.of(query), Progress())
    return dict(zip(tree.labels(log.names, every), zip(tree.sessions, totals, strict=True), strict=True))


def every_pattern(log, query, longest):
    sessions, totals = Counter(), Counter()
    for session in range(log.session_count):
        for length in range(1, longest + 1):
            for codes, taken in session_instances(log, session, length, query).items():
                sessions[join_pattern(codes)] += 1
                totals[join_pattern(codes)] += len(taken)
    return {pattern: (sessions[pattern], totals[pattern]) for pattern in sessions}


@settings(max_examples=200)
@given(small_logs(), mixed_limits, st.integers(1, 2), st.integers(1, 3))
def test_patterns_and_instance_values_equal_brute_force(log, limits, sessions, occurrences):
    truth = {p: n for p, n in every_pattern(log, limits, 5).items() if n[0] >= sessions and n[1] >= occurrences}
    assert mined(log, limits, longest=5, fewest_sessions=sessions, fewest_instances=occurrences) == truth


@settings(max_examples=25)
@given(mixed_limits, st.integers(0, 100))
def test_long_sessions_agree_with_the_matcher(limits, seed):
    log = with_steady_times(markov_log(seed, 3, 300, 3), seed, mean=1.5)
    for label, (_, total) in mined(log, limits, longest=3).items():
        assert len(find_occurrences(log, replace(limits, codes=split_pattern(label))).sessions) == total


@given(small_logs(), st.sampled_from([1, 2, None]))
def test_closed_and_maximal_follow_their_definitions(log, gap):
    tree = mine(log, Search(limits=Limits.of(Query(max_gap=gap)), longest=4), Progress())
    patterns = [tuple(row[row >= 0]) for row in tree.rows(np.arange(len(tree)))]
    containing = {pattern: [] for pattern in patterns}
    for pattern, sessions in zip(patterns, tree.sessions, strict=True):
        for place in {0, len(pattern) - 1} if gap == 1 else range(len(pattern)):
            containing.get(pattern[:place] + pattern[place + 1 :], []).append(sessions)
    closed, maximal = tree.closed_and_maximal(tree.sessions, ends_only=gap == 1)
    assert maximal.tolist() == [not containing[pattern] for pattern in patterns]
    assert closed.tolist() == [n not in containing[p] for p, n in zip(patterns, tree.sessions, strict=True)]


@pytest.mark.parametrize("gap", [1, 3, None])
def test_the_size_of_batches_changes_nothing(gap, monkeypatch):
    log, query = random_log(1, 60, 25, 4), Query(max_gap=gap)
    whole = mined(log, query, longest=4, fewest_sessions=3)
    monkeypatch.setattr(mining, "BATCH_ENTRIES", 200)
    monkeypatch.setattr(mining, "ROOM", 10)
    monkeypatch.setattr(instances, "PATTERNS_AT_ONCE", 37)
    assert list(mined(log, query, longest=4, fewest_sessions=3).items()) == list(whole.items())


@pytest.mark.parametrize("gap", [2, None])
def test_counting_stops_when_cancelled(gap):
    log, progress = random_log(1), Progress()
    counter = instances.InstanceCounter(np.array([[0, 1]], np.int16), 6, Limits.of(Query(max_gap=gap)), progress)
    progress.cancel()
    with pytest.raises(Cancelled):
        counter(instances.Draws(log.codes, np.empty(0), log.offsets))


def test_mining_stops_when_cancelled():
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        mine(random_log(1), Search(limits=Limits.of(Query()), longest=3), progress)
