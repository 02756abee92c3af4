"""An open project in the window. Importing this module loads everything that the start page does not need."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from seqdesk.core.words import listed
from seqdesk.importing.importer import Pasted
from seqdesk.methods.catalogue import analysis_named, lens_of
from seqdesk.project.examples import example_project
from seqdesk.project.new_data import with_new_data
from seqdesk.project.project import Project
from seqdesk.project.storage import SUFFIX, load_project
from seqdesk.ui.document import Document
from seqdesk.ui.preferences import remember_file
from seqdesk.ui.project_files import ProjectFiles, offer_recovery
from seqdesk.ui.report_dialog import ExportDialog
from seqdesk.ui.tasks import TaskRunner, in_turns
from seqdesk.ui.widgets.dialogs import open_once
from seqdesk.ui.wizard import ImportWizard
from seqdesk.ui.workspace import Workspace


class Opener(QObject):
    """Turns files, pasted text, examples and recovery copies into a Document."""

    opened = Signal(Document)

    def __init__(self, window: QWidget, runner: TaskRunner) -> None:
        super().__init__(window)
        self._window, self._runner = window, runner

    def open_paths(self, paths: list[Path]) -> None:
        if len(paths) == 1 and paths[0].suffix.lower() == SUFFIX:
            self._runner.start(lambda progress: load_project(paths[0], progress), lambda it: self._finish(it, paths[0]))
        else:
            run_wizard(ImportWizard(paths, parent=self._window), lambda project: self._imported(project, paths))

    def open_text(self, text: str) -> None:
        run_wizard(ImportWizard([Pasted(text)], parent=self._window), self._finish)

    def open_example(self, name: str) -> None:
        self._runner.start(lambda progress: example_project(name, progress), self._finish)

    def offer_recovery(self) -> bool:
        return offer_recovery(self._window, self._runner, self.opened.emit)

    def _imported(self, project: Project, paths: list[Path]) -> None:
        if len(paths) == 1:
            remember_file(paths[0])
        self._finish(project)

    def _finish(self, project: Project, path: Path | None = None) -> None:
        if path:
            remember_file(path)
        self.opened.emit(Document(project, path))


class Study(QObject):
    """The document with its panels and its file."""

    def __init__(self, document: Document, window: QWidget, runner: TaskRunner) -> None:
        super().__init__(window)
        document.setParent(self)
        self.document = document
        self.workspace = Workspace(document)
        self.files = ProjectFiles(document, window, self.workspace.layout_text)
        self._window, self._runner = window, runner

    def export(self) -> None:
        open_once(ExportDialog(self.document, self._window))

    def replace_data(self, paths: Sequence[Path]) -> None:
        """Read other files as the first were read, then repeat the steps and every analysis."""
        project = self.document.project
        run_wizard(ImportWizard(paths, project.source.recipe, project.steps, self._window), self._take_data)

    def run_all(self) -> None:
        asked = self.document.project
        refusals: dict[str, str] = {}

        def finish(computed: Project) -> None:
            self.document.take_runs(asked, computed)
            if refusals:
                self._runner.failed.emit(_in_words(refusals))

        self._runner.start(lambda progress: asked.refreshed(progress, refusals), finish)

    def close(self) -> None:
        self._runner.cancel()
        self.files.close()
        self.workspace.dismantle()
        self.deleteLater()

    def _take_data(self, fresh: Project) -> None:
        project = self.document.project
        self._runner.start(lambda progress: with_new_data(project, fresh, progress), self._repeat_on)

    def _repeat_on(self, renewed: Project) -> None:
        self.document.update(renewed)
        self.run_all()


def _in_words(refusals: dict[str, str]) -> str:
    titles: dict[str, list[str]] = {}
    for name, reason in refusals.items():
        titles.setdefault(reason, []).append(f"“{lens_of(name).title}: {analysis_named(name).title}”")
    return "\n".join(f"Not updated: {listed(alike, 3)}. {reason}" for reason, alike in titles.items())


def run_wizard(wizard: ImportWizard, accepted: Callable[[Project], None]) -> None:
    def hand_over() -> None:
        if (project := wizard.project) and (window := wizard.parent()):
            in_turns(window, lambda: accepted(project))

    wizard.accepted.connect(hand_over)
    open_once(wizard)
