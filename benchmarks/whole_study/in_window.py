"""One study in the real window. Prints a line of JSON for each step: its seconds and the event loop's longest stall."""

import json
import resource
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer

from benchmarks.whole_study import settings_for
from seqdesk.ui import tasks
from seqdesk.ui.application import Application
from seqdesk.ui.main_window import MainWindow

BEAT_MS = 2
CANCEL_AFTER = (0.2, 0.6)  # shares of the time that the analysis took
WORTH_CANCELLING = 0.5  # seconds
LATEST_CANCEL = 3.0
EXPORTS = {
    "Word report": ("report", "report.docx"),
    "PDF report": ("report", "report.pdf"),
    "web report": ("report", "report.html"),
    "workbook": ("workbook", "tables.xlsx"),
    "all figures": ("figures", "figures"),
}
MANY_PATTERNS = {"min_support": 0.0004, "max_gap": 3, "max_length": 4, "null": "none"}


def major_faults() -> int:
    """How often the process has waited for the disk to bring back a page, such as one of a library's code."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_majflt


class Study:
    def __init__(self, folder: Path) -> None:
        self.folder, self.window = folder, MainWindow()
        self.window.resize(1366, 768)
        self.window.showNormal()
        self._stall, self._beat = (0.0, 0), time.perf_counter()  # a stall is its seconds and its page faults
        self._faults = major_faults()
        self._heart = QTimer(interval=BEAT_MS, timerType=Qt.TimerType.PreciseTimer)
        self._heart.timeout.connect(self._note_beat)
        self._heart.start()

    def _note_beat(self) -> None:
        now, faults = time.perf_counter(), major_faults()
        self._stall = max(self._stall, (now - self._beat, faults - self._faults))
        self._beat, self._faults = now, faults

    def serve(self, until: Callable[[], bool]) -> None:
        loop = QEventLoop()
        self._heart.timeout.connect(check := lambda: until() and loop.quit())
        loop.exec()
        self._heart.timeout.disconnect(check)

    def settle(self, busy: Callable[[], object] = tasks.working) -> None:
        """Until all work is done and painted; the recovery copy counts as work."""
        for _ in range(2):
            self.serve(lambda: not busy())

    def step(self, name: str, action: Callable[[], object]) -> float:
        self._stall, self._beat = (0.0, 0), time.perf_counter()
        start = self._beat
        refusal = action()
        self.settle()
        seconds = time.perf_counter() - start
        facts = {"step": name, "seconds": seconds, "stall": self._stall}
        print(json.dumps(facts | ({"refused": refusal} if isinstance(refusal, str) else {})), flush=True)
        return seconds

    def import_file(self, path: Path) -> None:
        from seqdesk.ui.wizard import ImportWizard

        self.window.open_paths([path])
        wizard = self.window.findChild(ImportWizard)
        while wizard.project is None:
            self.serve(wizard.forward.isEnabled)
            wizard.forward.click()

    def analyse(self, name: str) -> str | None:
        study = self.window.study
        study.workspace.run_page(name, settings_for(name, study.document.project.sequences.code_count))
        page = study.workspace.open_page(name)
        self.serve(lambda: not page.runner.busy)
        return page.messages.active.get("error")

    def look_through(self, name: str) -> None:
        """Show every figure and table, sort each table, and select its first row."""
        results = self.window.study.workspace.open_page(name).results
        for item in list(results.chooser.buttons):
            self.step("show a figure or table", partial(results.show_item, item))
            if hasattr(item, "frame"):
                self.step("sort a table", partial(results.table_view.sortByColumn, 0, Qt.SortOrder.DescendingOrder))
                self.step("find a row’s occurrences", partial(results.table_view.selectRow, 0))

    def prepare(self) -> None:
        from seqdesk.core.preparation import CollapseRepeats

        workspace = self.window.study.workspace
        self.step("Data panel", partial(workspace.open_panel, "data"))
        panel = workspace.open_panel("data")
        self.step("add or undo a step", partial(panel.steps.append, CollapseRepeats()))
        self.step("add or undo a step", panel.history.undo)

    def cancel(self, name: str, took: float) -> None:
        """The time from Cancel until the worker has really stopped."""
        from seqdesk.methods.catalogue import ANALYSES

        project, runner, slowest = self.window.study.document.project, tasks.TaskRunner(), 0.0
        inputs = tuple(project.runs[needed].result for needed in ANALYSES[name].inputs)
        for share in CANCEL_AFTER:
            moment = time.perf_counter() + share * min(took, LATEST_CANCEL)
            runner.start(
                partial(ANALYSES[name].execute, project.sequences, project.settings_of(name), inputs=inputs), id
            )
            worker = runner._worker
            self.serve(lambda moment=moment: time.perf_counter() > moment)
            runner.cancel()
            self.serve(lambda worker=worker: worker not in tasks._alive)
            slowest = max(slowest, time.perf_counter() - moment)
        print(json.dumps({"step": name, "cancel": slowest}), flush=True)

    def export(self, product: str, file_name: str) -> str | None:
        from seqdesk.ui.report_dialog import ExportDialog

        self.window.study.export()
        self.settle()
        dialog = self.window.findChild(ExportDialog)
        dialog.products[product].click()
        dialog.export(self.folder / file_name)
        self.settle()
        dialog.reject()
        return dialog.messages.active.get("error")

    def save(self) -> None:
        self.window.study.files.save_to(self.folder / "study.seqdesk")

    def browse_while_saving(self, names: list[str]) -> None:
        """Saving competes with the window for the GIL, as the recovery copy does."""
        painted = partial(self.settle, lambda: tasks._turns)  # a user clicks once between two paints
        for name in filter(self.window.study.document.project.is_current, names):
            results = self.window.study.workspace.open_page(name).results
            painted()
            for item in list(results.chooser.buttons):
                if not self.window.study.files.runner.busy:
                    self.save()
                    painted()
                results.show_item(item)
                painted()

    def reopen(self) -> None:
        self.window.close_study()
        self.window.open_paths([self.folder / "study.seqdesk"])


def whole_study(study: Study, names: list[str]) -> None:
    study.prepare()
    for name in names:
        took = study.step(name, partial(study.analyse, name))
        if study.window.study.document.project.is_current(name):
            study.look_through(name)
            if took > WORTH_CANCELLING:
                study.cancel(name, took)
    for name, export in EXPORTS.items():
        study.step(name, partial(study.export, *export))
    study.step("save", study.save)
    study.step("show everything while saving", partial(study.browse_while_saving, names))
    study.step("open", study.reopen)


def many_patterns(study: Study) -> None:
    workspace = study.window.study.workspace
    study.step("mine and show", partial(workspace.run_page, "spm", MANY_PATTERNS))
    table = workspace.open_page("spm").results.table_view
    for place, name in enumerate(table.cells.columns):
        sorting = partial(table.sortByColumn, place, Qt.SortOrder.AscendingOrder)
        study.step(f"sort {table.cells.rowCount():,} patterns by {name}", sorting)


def main(path: Path, names: list[str]) -> None:
    """With no analysis named, only a long list of patterns."""
    _application = Application()
    study = Study(path.parent)
    study.settle()
    study.step("load libraries", lambda: study.window.begin([]))
    study.step("import", lambda: study.import_file(path))
    whole_study(study, names) if names else many_patterns(study)
    study.window.study.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
