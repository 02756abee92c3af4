import gc
import subprocess
import sys
import time
import weakref
from contextlib import suppress
from typing import Literal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqdesk.core import pace
from seqdesk.core.errors import Cancelled, UserError, explain
from seqdesk.core.files import replacing
from seqdesk.core.parallel import map_blocks, session_blocks
from seqdesk.core.progress import Progress
from seqdesk.core.settings import Settings, setting
from seqdesk.core.words import TIME_UNITS, duration, join_pattern, p_text, percent, rounded_duration, split_pattern


class Example(Settings):
    gap: int | None = setting(1, "Gap", "", ge=1)
    null: Literal["auto", "none"] = setting("auto", "Null", "", choices={"auto": "automatic", "none": "no test"})
    rounds: int = setting(9, "Rounds", "", when={"null": ("auto",)})
    loops: bool = setting(False, "Loops", "")


def test_settings_survive_the_command_line():
    settings = Example.from_text({"gap": "None", "null": "none", "loops": "true"})
    assert (settings.gap, settings.null, settings.loops) == (None, "none", True)
    assert Example.from_text(settings.as_text()) == settings
    assert settings.in_words(None) == "gap: no limit; null: “no test”; loops: yes"


@pytest.mark.parametrize(
    ("texts", "words"),
    [({"gap": "0"}, "greater than or equal to 1"), ({"gap": "x"}, "“x”"), ({"gaps": "1"}, "gap, null")],
)
def test_bad_settings_are_refused_by_name(texts, words):
    with pytest.raises(UserError, match=words):
        Example.from_text(texts)


@given(st.lists(st.text('a >"学', min_size=1).map(str.strip).filter(bool), min_size=1, max_size=4))
def test_any_codes_can_be_read_back_from_a_pattern(codes):
    assert split_pattern(join_pattern(codes)) == tuple(codes)


def test_numbers_in_words():
    assert [p_text(p) for p in (0.0004, 0.0496, 0.05, 1)] == ["< .001", ".049", ".050", "1.000"]
    assert [duration(s) for s in (0.25, 1, 90, 900, 86400)] == ["250 ms", "1 s", "90 s", "15 min", "1 day"]


def test_an_unforeseen_error_does_not_quote_the_data():
    assert "Amara" not in explain(KeyError("Amara"))


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "table.csv"
    target.write_text("old")

    def write_half():
        with replacing(target) as draft:
            draft.write_text("ne")
            raise OSError(28, "No space left on device")

    with pytest.raises(OSError, match=r"table\.csv"):
        write_half()
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("table.csv", "old")]


@pytest.mark.parametrize("threads", ["1", "3"])
def test_blocks_come_back_in_order_and_stop_when_cancelled(threads, monkeypatch):
    monkeypatch.setenv("SEQDESK_THREADS", threads)
    progress, started = Progress(), []
    assert list(map_blocks(lambda n: time.sleep(n % 3 / 1000) or n, range(20), progress)) == list(range(20))
    with pytest.raises(Cancelled):
        list(map_blocks(lambda n: started.append(n) or progress.cancel(), range(1000), progress))
    assert len(started) < 10


@pytest.mark.parametrize("nested", [False, True])
def test_cancelled_blocks_free_their_arrays_without_the_collector(monkeypatch, request, nested):
    monkeypatch.setenv("SEQDESK_THREADS", "2")
    request.addfinalizer(gc.enable if gc.isenabled() else gc.disable)
    gc.disable()
    progress, arrays = Progress(), []

    def analyse(depth):
        table = np.zeros(4)
        arrays.append(weakref.ref(table))
        if not depth:
            progress.cancel()
            progress.check()
        return list(map_blocks(lambda _: analyse(depth - 1), table, progress))

    with suppress(Cancelled):
        analyse(1 + nested)
    deadline = time.monotonic() + 2  # a pool's thread lets go of its last block a moment later
    while any(array() is not None for array in arrays) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert [array() is None for array in arrays] == [True] * max(len(arrays), 2)


def test_blocks_within_blocks_take_no_more_cores_than_there_are(monkeypatch):
    monkeypatch.setenv("SEQDESK_THREADS", "2")
    at_work, crowds = [], []

    def inner(number):
        at_work.append(None)
        time.sleep(0.002)
        crowds.append(len(at_work))
        at_work.pop()
        return number

    totals = map_blocks(lambda count: sum(map_blocks(inner, range(count), Progress())), [9, 20, 5], Progress())
    assert list(totals) == [36, 190, 10]
    assert max(crowds) == 2


def test_a_failing_block_within_a_block_leaves_no_work_running_and_no_core_taken(monkeypatch):
    monkeypatch.setenv("SEQDESK_THREADS", "2")
    at_work = []

    def inner(number):
        at_work.append(None)
        time.sleep(0.002)
        at_work.pop()
        return 1 / (number - 3)

    for _ in range(3):
        with pytest.raises(ZeroDivisionError):
            list(map_blocks(lambda _: list(map_blocks(inner, range(9), Progress())), range(4), Progress()))
        assert not at_work
    assert list(map_blocks(abs, [-1, -2, 3], Progress())) == [1, 2, 3]


@given(st.lists(st.integers(1, 30), min_size=1, max_size=30), st.integers(1, 50))
def test_session_blocks_cover_every_session_once(lengths, events):
    blocks = session_blocks(np.cumsum([0, *lengths]), events)
    assert [s for first, past in blocks for s in range(first, past)] == list(range(len(lengths)))


def test_a_cached_kernel_is_rebuilt_when_a_kernel_that_it_calls_changes(tmp_path):
    header = "from seqdesk.core.kernel import kernel\n"
    (tmp_path / "outer.py").write_text(f"{header}from inner import inner\n@kernel\ndef outer(): return inner()\n")

    def run_with(value):
        (tmp_path / "inner.py").write_text(f"{header}@kernel\ndef inner(): return {value}\n")
        script = "from outer import outer; print(outer(), len(outer.stats.cache_hits))"
        return subprocess.check_output([sys.executable, "-B", "-c", script], cwd=tmp_path, text=True).split()

    assert [run_with(1), run_with(1), run_with(2)] == [["1", "0"], ["1", "1"], ["2", "0"]]


def test_a_percentage_says_all_and_none_only_of_all_and_none():
    assert [*map(percent, (0, 1 / 486, 0.5, 485 / 486, 1))] == ["0%", "under 1%", "50%", "over 99%", "100%"]


def test_a_limit_is_stated_exactly():
    assert [duration(s) for s in (125, 7260, 135, 0.001234)] == ["125 s", "121 min", "2.25 min", "0.001234 s"]
    assert rounded_duration(125) == "2.08 min"


@given(st.integers(0, 10**10))
def test_any_stated_limit_reads_back(milliseconds):
    amount, unit = duration(milliseconds / 1000).replace("1 day", "1 days").replace("dayss", "days").split()
    assert float(amount.replace(",", "")) * TIME_UNITS[unit] == pytest.approx(milliseconds / 1000, abs=1e-6, rel=0)


def test_the_time_left_follows_the_pace(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(pace.time, "monotonic", lambda: now[0])
    watched = pace.Pace()
    assert watched.time_left(0.1) == ""
    now[0] = 30
    assert watched.time_left(0.2) == "about 4 min left"
    assert (pace.long_wait(10), pace.long_wait(180)) == ("", "This will take about 3 min.")
