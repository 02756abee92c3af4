import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from seqdesk.core.errors import Cancelled
from seqdesk.core.files import user_folder
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences
from seqdesk.project import parquet_store
from seqdesk.project.recovery import RecoverySlot, abandoned_work
from seqdesk.project.storage import load_project, save_project
from tests.projects import project_of
from tests.studies import assert_same

PROJECT = project_of(Sequences.from_lists([list("abc")]))


def left_behind():
    return list((user_folder() / "recovery").rglob("*"))


def test_a_copy_is_offered_only_once_its_process_has_died():
    script = """
import pathlib, sys
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences
from seqdesk.project.recovery import RecoverySlot
from tests.projects import project_of
slot = RecoverySlot()
slot.write(project_of(Sequences.from_lists([["a", "b"]])), "Term 1", pathlib.Path("term.seqdesk"), Progress())
print(flush=True)
sys.stdin.read()
"""
    root = Path(__file__).parents[2]
    with subprocess.Popen([sys.executable, "-c", script], stdin=-1, stdout=-1, cwd=root) as window:
        window.stdout.readline()
        assert abandoned_work() == []
        window.kill()
    [(slot, remains)] = abandoned_work()
    assert (remains.name, remains.saved_as) == ("Term 1", root.resolve() / "term.seqdesk")
    assert load_project(remains.copy).sequences.session(0) == ["a", "b"]
    assert abandoned_work() == [], "a second window must not be offered the same copy"
    slot.close()
    assert left_behind() == []


@pytest.mark.skipif(sys.platform == "win32", reason="Windows keeps the user's folder private by other means")
def test_only_this_user_can_read_a_copy():
    slot = RecoverySlot()
    slot.write(PROJECT, "x", None, Progress())
    copy = slot.remains().copy
    assert [path.stat().st_mode & 0o077 for path in (copy, copy.parent, copy.parent.parent)] == [0, 0, 0]
    slot.close()


def test_closing_during_a_write_leaves_nothing():
    slot = RecoverySlot()

    def close(done, text):
        if done == 1:
            progress.cancel()
            slot.close()

    progress = Progress(close)
    with pytest.raises((Cancelled, OSError)):
        slot.write(PROJECT, "x", None, progress)
    assert left_behind() == []


def test_a_crash_with_nothing_unsaved_is_cleared_up_quietly():
    RecoverySlot().release()
    assert abandoned_work() == []
    assert left_behind() == []


def test_later_copies_are_whole_and_pack_only_what_is_new(monkeypatch, tmp_path):
    packed, pack = [], parquet_store._packed
    monkeypatch.setattr(parquet_store, "_packed", lambda table, progress: packed.append(table) or pack(table, progress))
    first = PROJECT.computed("overview", Progress())
    other = project_of(Sequences.from_lists([list("xyx")]))
    slot, counts = RecoverySlot(), []
    for project in (first, first, first.computed("tna", Progress()), other, first):
        packed.clear()
        slot.write(project, "x", None, Progress())
        counts.append(len(packed))
        save_project(project, tmp_path / "fresh.seqdesk")
        assert_same(load_project(slot.remains().copy), load_project(tmp_path / "fresh.seqdesk"))
        with ZipFile(slot.remains().copy) as copy, ZipFile(tmp_path / "fresh.seqdesk") as fresh:
            assert len(copy.namelist()) == len(fresh.namelist()), "nothing of an earlier state may stay"
    assert counts[1] == 0 < min(counts[2:])
    slot.close()
