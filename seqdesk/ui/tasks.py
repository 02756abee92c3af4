"""The one way in which the window runs work: on a QThread, with progress and Cancel."""

import time
from collections import deque
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QCoreApplication, QDeadlineTimer, QObject, Qt, QThread, QTimer, Signal
from shiboken6 import isValid

from seqdesk.core.errors import Cancelled, explain
from seqdesk.core.progress import Progress
from seqdesk.ui.precedence import give_way

REPORT_EVERY = 0.05  # seconds
TURN_MS = 5


class _Worker(QThread):
    progressed = Signal(float, str)

    def __init__(self, work: Callable[[Progress], Any]) -> None:
        super().__init__()
        self.progress = Progress(self._report)
        self.outcome: Any = None
        self.failure: str | None = None
        self._work: Callable[[Progress], Any] | None = work
        self._reported = 0.0

    def launch(self, in_turn: bool = False) -> None:
        self.finished.connect(self.retire, Qt.ConnectionType.QueuedConnection)
        _alive.add(self)
        if in_turn:  # also behind the steps that the present event has yet to ask for
            in_turns(self, lambda: in_turns(self, self.start))
        else:
            self.start()

    def run(self) -> None:
        give_way()
        work, self._work = self._work, None
        try:
            self.outcome = work and work(self.progress)
        except Cancelled:
            pass
        except BaseException as error:  # a panic in a Rust library is no Exception
            self.failure = explain(error)

    def _report(self, done: float, message: str) -> None:
        if message or time.monotonic() - self._reported > REPORT_EVERY:
            self._reported = time.monotonic()
            self.progressed.emit(done, message)

    def retire(self) -> None:
        self.wait()
        _alive.discard(self)
        self.outcome = None
        self.deleteLater()


_alive: set[_Worker] = set()  # an abandoned thread must outlive whatever started it
_turns: deque[tuple[QObject, Callable[[], object]]] = deque()


class TaskRunner(QObject):
    """Runs one task at a time. A new task or `cancel` abandons the running one, whose outcome never arrives."""

    progressed = Signal(float, str)
    busy_changed = Signal(bool)
    failed = Signal(str)  # a plain sentence

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._worker: _Worker | None = None
        self._done: Callable[[Any], object] | None = None
        self._stops = stops = [Progress()]
        self.destroyed.connect(lambda: stops[0].cancel())

    @property
    def busy(self) -> bool:
        return self._worker is not None

    def start(self, work: Callable[[Progress], Any], done: Callable[[Any], object], in_turn: bool = False) -> None:
        """Call `work(progress)` on a worker, then `done(its outcome)` on the GUI thread. Work touches no widget.

        in_turn: wait for the steps that are in line, which would take twice as long beside a worker that runs Python.
        """
        self._stops[0].cancel()
        worker = self._worker = _Worker(work)
        self._done, self._stops[0] = done, worker.progress
        worker.progressed.connect(self._relay, Qt.ConnectionType.QueuedConnection)
        worker.finished.connect(self._finish, Qt.ConnectionType.QueuedConnection)
        worker.launch(in_turn)
        self.busy_changed.emit(True)

    def cancel(self) -> None:
        if self._worker:
            self._worker.progress.cancel()
            self._worker = self._done = None
            self.busy_changed.emit(False)

    def _relay(self, done: float, message: str) -> None:
        if self._worker and self.sender() is self._worker:
            self.progressed.emit(done, message)

    def _finish(self) -> None:
        worker, done = self._worker, self._done
        if worker is None or done is None or self.sender() is not worker:
            return
        self._worker = self._done = None
        self.busy_changed.emit(False)
        if worker.failure is not None:
            self.failed.emit(worker.failure)
        elif not worker.progress.stop[0]:
            done(worker.outcome)


def in_background(chore: Callable[[], object]) -> None:
    """For what may have to wait for a busy disk, and whose outcome nobody needs."""
    _Worker(lambda _: chore()).launch()


def in_turns(owner: QObject, *steps: Callable[[], object]) -> None:
    """Do the GUI thread's own work a step at a time, painting and answering before each, until `owner` is gone."""
    if not _turns:
        _await_turn()
    _turns.extend((owner, step) for step in steps)


def _await_turn() -> None:
    QTimer.singleShot(TURN_MS, _take_turn)


def _take_turn() -> None:
    owner, step = _turns[0]  # it stays in line meanwhile, so that any steps that it adds start no second timer
    try:
        if isValid(owner):
            step()
    finally:
        _turns.popleft()
        if _turns:
            _await_turn()


def finish_work() -> None:
    """Serve events until no work is left. For scripts that drive the window."""
    QCoreApplication.processEvents()
    while working():
        time.sleep(0.002)
        QCoreApplication.processEvents()


def working() -> bool:
    return bool(_alive or _turns)


def stop_workers(seconds: float) -> bool:
    """Cancel all work and wait for it. False if some thread is still inside a call that cannot be interrupted."""
    for worker in _alive:
        worker.progress.cancel()
    deadline = QDeadlineTimer(int(seconds * 1000))
    return all(worker.wait(deadline) for worker in _alive)
