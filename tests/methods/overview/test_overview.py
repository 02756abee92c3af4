from collections import Counter

import numpy as np
import pytest

from seqdesk.core.sequences import Sequences
from seqdesk.methods.overview import OVERVIEW
from tests.reference import dataset


def overview(sequences):
    return OVERVIEW.execute(sequences, OVERVIEW.settings())


@pytest.mark.parametrize("name", ["dialogue", "moodle", "moodle_real"])
def test_counts_equal_plain_counting(name):
    data = dataset(name)
    sessions = [data.session(index) for index in range(data.session_count)]
    result = overview(data)
    codes = result.table("codes").frame.set_index("code")
    assert codes.events.to_dict() == Counter(code for session in sessions for code in session)
    assert codes.sessions.to_dict() == Counter(code for session in sessions for code in set(session))
    assert result.figure("session_lengths").heights.sum() == len(sessions)


def test_groups_and_sessions_without_one():
    result = overview(Sequences.from_lists([["a", "b"], ["a"], ["b"] * 3], attributes={"g": ["y", "x", None]}))
    summary = result.table("summary").frame
    assert summary[["group", "events"]].to_numpy().tolist() == [["All sessions", 6], ["x", 1], ["y", 2]]
    np.testing.assert_allclose(result.table("group_codes").frame.share, [1, 0, 0.5, 0.5])
    assert result.has_notice("ungrouped-sessions")


def test_a_single_event():
    assert overview(Sequences.from_lists([["a"]])).reading == ("The data hold 1 event of 1 code in 1 session.",)


def test_an_actor_who_outweighs_the_others_is_pointed_out_but_not_named():
    students = [list("abab")] * 10
    assert not overview(Sequences.from_lists(students)).has_notice("dominant-actor")
    result = overview(Sequences.from_lists([*students, list("ggggga" * 10)]))
    assert "One of the 11 actors has 60% of the events, and most of those of “g”." in result.notices[0].text
