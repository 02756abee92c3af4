import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqdesk.core.progress import Progress
from seqdesk.importing import ordering
from seqdesk.importing.ordering import Runs, sorted_by
from tests.importing.files import events, made_up, notices, read, sessions_of

NIGHT = ["01:10", "01:40", "01:55", "02:20", "02:50", "02:05", "02:30", "02:55", "03:10"]


def timed(times):
    return [["ann", time, code] for time, code in zip(times, "ABCDEFGHI", strict=False)]


def read_timed(rows):
    return read([["user", "time", "action"], *rows])


@pytest.mark.parametrize("direction", [1, -1])
def test_the_repeated_hour_keeps_the_order_of_the_file(direction):
    imported = read_timed(timed(f"2024-10-27 {time}" for time in NIGHT)[::direction])
    assert sessions_of(imported) == [list("ABCDEFGHI")]
    assert (np.diff(imported.sequences.times) / 60).tolist() == [30, 15, 25, 30, 0, 0, 5, 15]
    assert "summer-time" in notices(imported)


def test_on_another_night_such_rows_are_sorted():
    imported = read_timed(timed(f"2024-10-29 {time}" for time in NIGHT))
    assert sessions_of(imported) == [list("ABCFDGEHI")]
    assert "summer-time" not in notices(imported)


@pytest.mark.parametrize("seconds", ["", ":00"])
def test_a_12_hour_clock_runs_on_into_the_afternoon(seconds):
    imported = read_timed(timed(time + seconds for time in ["11:40", "12:10", "12:55", "1:05", "1:30"]))
    assert sessions_of(imported) == [list("ABCDE")]
    assert (np.diff(imported.sequences.times) / 60).tolist() == [30, 45, 10, 25]


@pytest.mark.parametrize("times", [["09.45.10", "09.05.00", "10.50.00"], ["0 days 09:45:10", "0 days 09:05:00"]])
def test_dotted_clocks_and_durations(times):
    imported = read_timed(timed(times))
    assert imported.sequences.times[:2].tolist() == [32_700, 35_110]


def test_a_counter_that_starts_again_starts_a_session():
    sessions = made_up()
    imported = read([["student", "turn", "code"], *([f"p{(s + 1) // 2}", i, c] for s, i, c in events(sessions))])
    assert sessions_of(imported) == sessions
    assert imported.sequences.actor_count == 3
    assert "restarts" in notices(imported)


def test_rows_that_stand_code_by_code_are_still_sorted():
    rows = [["p1", turn, code] for code, turns in {"A": (1, 3, 6), "B": (1, 2, 5)}.items() for turn in turns]
    assert sessions_of(read([["student", "turn", "code"], *rows])) == [list("ABBABA")]


@given(st.lists(st.tuples(st.integers(0, 2), *[st.sampled_from([-3, 0, 1, 2.5, 1e9, 1e15, np.inf])] * 2), min_size=1))
def test_sorting_is_stable_whatever_the_keys(rows):
    session, *keys = np.array(rows, float).T
    found = sorted_by(Runs.of(session.astype(int), np.ones(len(rows), bool)), keys, Progress())
    assert found.rows.tolist() == sorted(range(len(rows)), key=rows.__getitem__)


@given(st.integers(0, 99), st.sampled_from([1, 2, 40]), st.sampled_from([1, 3, 10**6]), st.booleans())
def test_long_sessions_are_sorted_in_ranges_like_short_ones(seed, sessions, values, whole):
    draw = np.random.default_rng(seed)
    session = np.minimum(draw.integers(sessions, size=5_000), 3)
    keys = [draw.integers(values, size=5_000) / (1 if whole else 7), draw.integers(900, size=5_000) * 1.0]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ordering, "_SORTED_AT_ONCE", 40)
        found = sorted_by(Runs.of(session, np.ones(5_000, bool)), keys, Progress())
    assert found.rows.tolist() == np.lexsort([*keys[::-1], session]).tolist()
