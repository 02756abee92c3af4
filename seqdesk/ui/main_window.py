"""The window: the start page, or the panels of the open project."""

import importlib
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QDialog, QFileDialog, QGridLayout, QMainWindow, QStackedWidget

from seqdesk.core.progress import Progress
from seqdesk.ui.guidance import HELP_FOR_PANEL
from seqdesk.ui.help import HelpWindow
from seqdesk.ui.menus import Menus
from seqdesk.ui.preferences import last_folder, preferences
from seqdesk.ui.start_page import Questions, StartPage
from seqdesk.ui.tasks import TaskRunner, in_turns
from seqdesk.ui.theme import styled
from seqdesk.ui.widgets.basics import column, frame
from seqdesk.ui.widgets.dialogs import open_once
from seqdesk.ui.widgets.messages import Messages
from seqdesk.ui.widgets.progress_strip import ProgressStrip

if TYPE_CHECKING:
    from seqdesk.ui.document import Document
    from seqdesk.ui.study import Opener, Study

USUAL_SIZE, FRAME = QSize(1400, 860), QSize(20, 60)
STRIP_WIDTH = 280  # no wider than a page's reading, so that it covers no button
# Loaded on a worker while the start page shows; importing them makes no Qt object.
LIBRARIES = ("pyarrow", "pandas", "numba", "pyqtgraph", "seqdesk.ui.study")


class MainWindow(QMainWindow):
    study_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.study: Study | None = None
        self.opener: Opener | None = None
        self._help: HelpWindow | None = None
        self._wish: Callable[[Opener], None] | None = None  # asked for before the libraries were loaded
        self._question = ""  # the analysis to open once there are data
        self.loader, self.runner = TaskRunner(self), TaskRunner(self)
        self.start_page, self.messages = StartPage(), Messages(closable=True)
        self._screens = QStackedWidget()
        self._screens.addWidget(self.start_page)
        # Progress floats above the panels, which would otherwise jump and be drawn again as it comes and goes.
        self._strips, layers = column(margin=8), QGridLayout()
        layers.addWidget(self._screens, 0, 0)
        layers.addLayout(self._strips, 0, 0, Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignRight)
        self.setCentralWidget(frame(column(self.messages, layers, spacing=0, grow=layers)))
        self._add_strip(self.runner, "Working")
        self.menus = Menus(self)
        self.setAcceptDrops(True)
        self.resize(USUAL_SIZE.boundedTo(self.screen().availableSize() - FRAME))
        if self.size() != USUAL_SIZE:
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.restoreGeometry(QByteArray.fromBase64(str(preferences().value("geometry", "")).encode()))
        self.loader.failed.connect(self.messages.error)
        self.start_page.browse_requested.connect(self.browse)
        self.start_page.paste_requested.connect(self.paste)
        self.start_page.file_chosen.connect(lambda path: self.open_paths([path]))
        self.start_page.example_chosen.connect(self.open_example)
        self.start_page.questions.asked.connect(self.answer)
        self._show_title()

    def begin(self, paths: list[Path]) -> None:
        """Call once the window shows."""
        self._wish = (lambda opener: opener.open_paths(paths)) if paths else None
        self.loader.start(_load_libraries, self._finish_loading)

    def browse(self) -> None:
        if paths := self._ask_paths("Open data files or a project"):
            self.open_paths(paths)

    def open_paths(self, paths: list[Path]) -> None:
        self._open(lambda opener: opener.open_paths(paths))

    def open_example(self, name: str) -> None:
        self._open(lambda opener: opener.open_example(name))

    def paste(self) -> None:
        if text := QGuiApplication.clipboard().text().strip("\r\n"):
            self._open(lambda opener: opener.open_text(text))
        else:
            self.messages.post("error", "There is nothing to paste. Copy the table in your spreadsheet first.", "info")

    def replace_data(self) -> None:
        if self.study and (paths := self._ask_paths("Choose the new data")):
            self.study.replace_data(paths)

    def answer(self, analysis: str) -> None:
        """Open the analysis that answers a question, now or once there are data."""
        self._question = "" if self.study else analysis
        if self.study:
            self.study.workspace.run_page(analysis, {})
        else:
            self.messages.post("question", "Now open your data, or an example, and SeqDesk will answer that.", "info")
            self.start_page.open_button.setFocus()

    def ask_question(self) -> None:
        dialog, questions = QDialog(self), Questions()
        dialog.setWindowTitle("Which lens?")
        dialog.setLayout(column(questions, margin=18))
        questions.asked.connect(dialog.accept)
        questions.asked.connect(self.answer)
        open_once(dialog)

    def help_window(self) -> HelpWindow:
        self._help = self._help or HelpWindow(self)
        return self._help

    def show_help(self, page: str = "") -> None:
        self.help_window().show_page(page or HELP_FOR_PANEL[self.study.workspace.front if self.study else "overview"])

    def close_study(self, then: Callable[[], object] = lambda: None) -> None:
        """Asks first, if there is unsaved work."""

        def leave() -> None:
            if self.study:
                self._screens.removeWidget(self.study.workspace)
                self.study.close()
                self.study = None
                self.start_page.show_recent()
                self._show_title()
                self.study_changed.emit()
            then()

        if self.study:
            self.study.files.ask_to_close(leave)
        else:
            then()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.close_study(self.close)  # Qt ignores that close() while in here; after a save it ends what the user began
        event.setAccepted(self.study is None)
        preferences().setValue("geometry", bytes(self.saveGeometry().toBase64().data()).decode())

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_paths([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def _ask_paths(self, title: str) -> list[Path]:
        return [Path(name) for name in QFileDialog.getOpenFileNames(self, title, str(last_folder()))[0]]

    def _open(self, wish: Callable[[Opener], None]) -> None:
        self.messages.error("")
        if self.opener:
            wish(self.opener)
        else:
            self._wish = wish

    def _finish_loading(self, _: None) -> None:
        from seqdesk.plots.lettering import Face

        # Fonts are loaded at their first use, which is better now, while nobody waits.
        in_turns(self, lambda: Face("", 1).width("a…"), self._start_opening)

    def _start_opening(self) -> None:
        from seqdesk.ui.study import Opener

        self.opener = Opener(self, self.runner)
        self.opener.opened.connect(self._replace_study)
        if not self.opener.offer_recovery() and self._wish:
            self._wish(self.opener)

    def _replace_study(self, document: Document) -> None:
        """Closing one study and building the next take a turn each."""
        if self.study:
            self.close_study(lambda: in_turns(self, lambda: self._replace_study(document)))
        else:
            self.show_study(document)

    def show_study(self, document: Document) -> Study:
        from seqdesk.ui.study import Study

        study = self.study = Study(document, self, self.runner)
        study.destroyed.connect(self._add_strip(study.files.runner, "Saving").deleteLater)
        self._screens.addWidget(study.workspace)
        in_turns(study, lambda: self._screens.setCurrentWidget(study.workspace) if self.study is study else None)
        document.help_requested.connect(lambda panel: self.show_help(HELP_FOR_PANEL[panel]))
        document.changed.connect(self._show_title)
        document.saved.connect(self._show_title)
        self.messages.post("question", "")
        self._show_title()
        self.study_changed.emit()
        if self._question:
            self.answer(self._question)
        return study

    def _add_strip(self, runner: TaskRunner, doing: str) -> ProgressStrip:
        strip = styled(ProgressStrip(runner, doing), "floating")
        strip.setFixedWidth(STRIP_WIDTH)
        self._strips.addWidget(strip)
        runner.failed.connect(self.messages.error)
        runner.busy_changed.connect(lambda busy: self.messages.error("") if busy else None)
        return strip

    def _show_title(self) -> None:
        self.setWindowTitle(f"{self.study.document.name}[*] – SeqDesk" if self.study else "SeqDesk[*]")
        self.setWindowModified(bool(self.study and self.study.document.modified))


def _load_libraries(progress: Progress) -> None:
    for name in LIBRARIES:
        progress.check()
        importlib.import_module(name)
