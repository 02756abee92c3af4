import ctypes
import sys
import threading
from functools import partial

import pytest
import shiboken6
from PySide6.QtCore import QObject, QThread

from seqdesk.core.errors import UserError
from seqdesk.ui import tasks
from seqdesk.ui.precedence import take_precedence
from seqdesk.ui.tasks import TaskRunner

PR_GET_TIMERSLACK = 30


def settle(qtbot):
    qtbot.waitUntil(lambda: not tasks._alive)


def test_work_runs_on_a_worker_and_ends_on_the_gui_thread(qtbot):
    runner, seen = TaskRunner(), []
    runner.progressed.connect(lambda done, text: seen.append((done, text)))
    runner.start(
        lambda progress: progress(0.5, "Half") or QThread.isMainThread(),
        lambda on_main: seen.append((on_main, QThread.isMainThread())),
    )
    settle(qtbot)
    assert seen == [(0.5, "Half"), (False, True)]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a timer slack")
def test_the_gui_thread_asks_for_the_gil_sooner_than_a_worker(request):
    def patience():
        return sys.getswitchinterval() + ctypes.CDLL(None).prctl(PR_GET_TIMERSLACK) / 1e9

    request.addfinalizer(partial(sys.setswitchinterval, sys.getswitchinterval()))
    take_precedence()
    runner, seen = TaskRunner(), []
    runner.start(lambda _: patience(), seen.append)
    tasks.finish_work()
    assert 20e-6 < patience() < 40e-6
    assert seen[0] > 500e-6


def test_turns_run_in_order_and_end_with_their_owner():
    owner, gone, seen = QObject(), QObject(), []
    tasks.in_turns(owner, lambda: tasks.in_turns(owner, lambda: seen.append("added")), lambda: seen.append("second"))
    tasks.in_turns(gone, lambda: seen.append("gone"))
    shiboken6.delete(gone)
    assert seen == []
    tasks.finish_work()
    assert seen == ["second", "added"]


def test_a_superseded_result_never_arrives_even_if_it_was_finished(qtbot):
    runner, seen = TaskRunner(), []
    runner.start(lambda _: "old", seen.append)
    runner._worker.wait()
    runner.start(lambda _: "new", seen.append)
    settle(qtbot)
    assert seen == ["new"]


def test_cancel_abandons_work_that_cannot_be_interrupted(qtbot):
    runner, seen, release = TaskRunner(), [], threading.Event()
    runner.start(lambda _: release.wait(), seen.append)
    runner.cancel()
    assert not runner.busy
    release.set()
    settle(qtbot)
    assert seen == []


def test_a_failure_becomes_a_sentence(qtbot):
    def refuse(_):
        raise UserError("Choose another column.")

    runner = TaskRunner()
    with qtbot.waitSignal(runner.failed) as signal:
        runner.start(refuse, print)
    assert signal.args == ["Choose another column."]
    assert not runner.busy
