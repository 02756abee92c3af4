"""Saving the open project, asking before it is closed, and bringing it back after a crash."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QWidget

from seqdesk.project.project import Project
from seqdesk.project.recovery import RecoverySlot, Remains, abandoned_work
from seqdesk.project.storage import SUFFIX, load_project, save_project
from seqdesk.ui.document import Document
from seqdesk.ui.preferences import remember_file
from seqdesk.ui.tasks import TaskRunner, in_background
from seqdesk.ui.widgets.dialogs import Role, ask, ask_save_path

COPY_AFTER_MS = 10_000


class RecoveredDocument(Document):
    """Unsaved work, which keeps its recovery copy until it is saved or given up."""

    def __init__(self, project: Project, remains: Remains, slot: RecoverySlot) -> None:
        super().__init__(project)
        self.path, self.slot = remains.saved_as, slot


class ProjectFiles(QObject):
    """`runner` saves; the window shows its progress and its failures."""

    def __init__(self, document: Document, window: QWidget, layout: Callable[[], str]) -> None:
        super().__init__(document)
        self.runner, self.copier = TaskRunner(self), TaskRunner(self)
        self._document, self._window, self._layout = document, window, layout
        self._slot = document.slot if isinstance(document, RecoveredDocument) else RecoverySlot()
        self._source = document.project.source.identity
        self._after_saving: Callable[[], object] | None = None
        self._due = QTimer(self, singleShot=True, interval=COPY_AFTER_MS)
        self._due.timeout.connect(self._copy)
        self.copier.failed.connect(self._report_failed_copy, Qt.ConnectionType.SingleShotConnection)
        document.changed.connect(self._follow)
        self._follow()

    def save(self, then: Callable[[], object] | None = None) -> None:
        if self._document.path:
            self.save_to(self._document.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        if path := ask_save_path(
            self._window, "Save the project", self._document.name, {SUFFIX[1:]: "SeqDesk project"}
        ):
            self.save_to(path, then)

    def save_to(self, path: Path, then: Callable[[], object] | None = None) -> None:
        project, stored = self._document.project, self._with_layout()

        def finish(_: None) -> None:
            self._document.mark_saved(project, path)
            remember_file(path)
            self._follow()
            if self._after_saving:
                self._after_saving()

        self._after_saving = then
        self.runner.start(lambda progress: save_project(stored, path, progress), finish)

    def ask_to_close(self, then: Callable[[], object]) -> None:
        """Calls `then` once nothing would be lost that the user has not given up."""
        if self.runner.busy:
            self._after_saving = lambda: self.ask_to_close(then)
            return
        answer = Role.DestructiveRole
        if self._document.modified:
            buttons = {Role.AcceptRole: "Save", Role.DestructiveRole: "Don’t save", Role.RejectRole: "Cancel"}
            question = f"Save “{self._document.name}” before closing it?"
            answer = ask(
                self._window, question, "Otherwise, all that you did since it was last saved is lost.", buttons
            )
        if answer == Role.AcceptRole:
            self.save(lambda: self.ask_to_close(then))  # an analysis may finish meanwhile
        elif answer == Role.DestructiveRole:
            then()

    def close(self) -> None:
        self._document.changed.disconnect(self._follow)
        self._drop_copy()
        self._slot.close()

    def _with_layout(self) -> Project:
        return replace(self._document.project, window_state=self._layout())

    def _follow(self) -> None:
        source, self._source = self._source, self._document.project.source.identity
        if not self._document.modified:
            self._due.stop()
            self.copier.cancel()
            in_background(self._slot.clear)
        elif source != self._source:  # the names that pseudonymising removed must not live on in the copy
            self._drop_copy()
            self._copy()
        elif not self._due.isActive():
            self._due.start()

    def _copy(self) -> None:
        if self.copier.busy:
            self._due.start()
            return
        slot, project, name, path = self._slot, self._with_layout(), self._document.name, self._document.path
        self.copier.start(lambda progress: slot.write(project, name, path, progress), lambda _: None)

    def _drop_copy(self) -> None:
        self._due.stop()
        self.copier.cancel()
        self._slot.clear()

    def _report_failed_copy(self, reason: str) -> None:
        self.runner.failed.emit(f"No recovery copy could be kept, so save your work yourself. {reason}")


def offer_recovery(window: QWidget, runner: TaskRunner, opened: Callable[[Document], object]) -> bool:
    """Ask about each piece of work that a crash left, until the user takes one. True if one is being opened."""
    taken = False
    for slot, remains in abandoned_work():
        answer = Role.RejectRole if taken else _ask_about(window, remains)
        if answer == Role.AcceptRole:
            taken = True
            _recover(slot, remains, runner, opened)
        elif answer == Role.DestructiveRole:
            slot.close()
        else:
            slot.release()
    return taken


def _ask_about(window: QWidget, remains: Remains) -> Role:
    when = remains.written
    return ask(
        window,
        f"Recover your unsaved work on “{remains.name}”?",
        f"SeqDesk did not close normally. It has a copy from {when.day} {when:%B %Y} at {when:%H:%M}.",
        {Role.AcceptRole: "Recover", Role.DestructiveRole: "Delete the copy", Role.RejectRole: "Ask next time"},
    )


def _recover(slot: RecoverySlot, remains: Remains, runner: TaskRunner, opened: Callable[[Document], object]) -> None:
    runner.start(
        lambda progress: load_project(remains.copy, progress),
        lambda project: opened(RecoveredDocument(project, remains, slot)),
    )
