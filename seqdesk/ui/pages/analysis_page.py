"""The page of one analysis: settings on the left, figures and tables in the middle, the reading on the right."""

from functools import cached_property, partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from seqdesk import __version__
from seqdesk.core.analysis import Analysis
from seqdesk.core.errors import UserError
from seqdesk.core.pace import long_wait
from seqdesk.core.result import Result
from seqdesk.methods.catalogue import analysis_named
from seqdesk.project.project import Project
from seqdesk.ui.document import Document
from seqdesk.ui.guidance import NEXT_STEPS
from seqdesk.ui.pages.reading_pane import ReadingPane
from seqdesk.ui.pages.result_view import ResultView
from seqdesk.ui.tasks import TaskRunner, in_turns
from seqdesk.ui.widgets.basics import button, column, frame, label, row, scrolling
from seqdesk.ui.widgets.messages import Messages
from seqdesk.ui.widgets.progress_strip import ProgressStrip
from seqdesk.ui.widgets.settings_form import SettingsForm
from seqdesk.ui.widgets.tab_order import focus_first, order_tab_stops

SETTLE_MS = 200  # lets the user finish stepping through a number
NARROW = 760  # in a page narrower than this, the reading goes below the figure


class AnalysisPage(QWidget):
    """`controls` goes in the lens's sidebar. A subclass may override `add_interaction` and `result_shown`."""

    enlarged = Signal()  # or shrunk again

    def __init__(self, analysis: Analysis, document: Document) -> None:
        super().__init__()
        self.analysis, self.document = analysis, document
        self.runner, self.messages = TaskRunner(self), Messages()
        self.is_enlarged = False
        self._built = False
        self._asked: Project | None = None  # what the last run was started on
        self._settle = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._lay_out()
        # Building a whole page at once would stall the window.
        parts = (lambda: self.form), self._take_in_form, (lambda: self.results), self._take_in_results
        in_turns(self, *parts, self._finish_building, self._refresh)

        self._settle.timeout.connect(self._run_if_cheap)
        self.runner.failed.connect(self.messages.error)
        self.runner.busy_changed.connect(self._show_state)
        document.changed.connect(self._follow)
        document.saved.connect(self._refresh)

    @cached_property
    def form(self) -> SettingsForm:
        form, project = SettingsForm(self.analysis.settings), self.document.project
        self._form_source = project.settings_of(self.analysis.name), project.sequences
        form.show_settings(*self._form_source)
        form.setContentsMargins(0, 0, 4, 0)
        form.edited.connect(self._take_settings)
        return form

    @cached_property
    def results(self) -> ResultView:
        return ResultView(self.document)

    @cached_property
    def reading(self) -> ReadingPane:
        return ReadingPane()

    def _lay_out(self) -> None:
        self.run_button = button("Run", self.run, "primary", "Run this analysis (Ctrl+R)")
        self._settings = scrolling(QWidget())
        self.controls = frame(column(self._settings, self.run_button, grow=self._settings))
        self._hint = label(role="muted")
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._splitter = QSplitter()
        self._body = QStackedWidget()
        self._body.addWidget(frame(column(self._hint, margin=30), "card"))
        self._body.addWidget(self._splitter)
        self.progress = ProgressStrip(self.runner)
        self.progress.setMaximumWidth(380)
        question = label(self.analysis.question, "heading")
        question.setMinimumHeight(self.progress.sizeHint().height())
        header = row(question, self.progress, grow=question)
        header.setStretchFactor(self.progress, 1)
        self.setLayout(column(header, self.messages, self._body, grow=self._body))

    def _take_in_form(self) -> None:
        self._settings.setWidget(self.form)

    def _take_in_results(self) -> None:
        self.results.failed.connect(self.messages.error)
        self.results.enlarge_button.toggled.connect(self._enlarge)
        self._splitter.addWidget(self.results)
        self._splitter.setCollapsible(0, False)
        self._splitter.setStretchFactor(0, 1)

    def _finish_building(self) -> None:
        for text, name in NEXT_STEPS.get(self.analysis.name, {}).items():
            self.reading.add_step(text, partial(self.document.page_requested.emit, name, {}))
        self._words = scrolling(self.reading, "What the result says")
        # A bar that comes and goes would have the long texts set twice.
        self._words.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self._splitter.addWidget(self._words)
        self._share_room()
        self.add_interaction()
        order_tab_stops(self.controls, self)
        self._built = True

    def add_interaction(self) -> None:
        """Called once, when `form`, `results` and `reading` are in place."""

    def result_shown(self, result: Result) -> None:
        """Called once for each new result that the page shows."""

    def run(self) -> None:
        if not self.run_button.isEnabled():
            return
        self.messages.error("")
        if self.run_button.hasFocus():  # it is about to be disabled, and Qt would send the focus to the tabs
            self._body.setFocus()
        asked = self._asked = self.document.project
        self.runner.start(lambda progress: asked.computed(self.analysis.name, progress), self._keep, in_turn=True)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()
        order_tab_stops(self.controls, self)
        self._run_if_cheap()

    def resizeEvent(self, event: QResizeEvent) -> None:
        direction = Qt.Orientation.Vertical if self.width() < NARROW else Qt.Orientation.Horizontal
        if direction != self._splitter.orientation():
            self._splitter.setOrientation(direction)
            self._share_room()

    def _share_room(self) -> None:
        self._splitter.setSizes([780, 130 if self.width() < NARROW else 290])

    def _enlarge(self, enlarged: bool) -> None:
        self.is_enlarged = enlarged
        self._words.setHidden(enlarged)
        self.enlarged.emit()

    def _keep(self, computed: Project) -> None:
        asked, self._asked = self._asked, None
        if asked:
            self.document.take_runs(asked, computed)

    def _take_settings(self) -> None:
        try:
            settings = self.form.settings()
        except UserError as refusal:
            self.runner.cancel()
            self.messages.post("settings", str(refusal), "error")
        else:
            self.messages.post("settings", "")
            self.document.update(self.document.project.with_settings(self.analysis.name, settings))
        self._show_state()

    def _follow(self) -> None:
        if self._asked and not self.document.project.asks_the_same(self._asked, self.analysis.name):
            self._asked = None
            self.runner.cancel()
            self.messages.error("")
        if self.isVisible():
            self._refresh()
            self._settle.start()

    def _run_if_cheap(self) -> None:
        """Not after a failure or Cancel, until something changes."""
        project, name = self.document.project, self.analysis.name
        if self.isVisible() and not self._asked and not project.is_current(name) and project.is_cheap(name):
            self.run()

    def _refresh(self) -> None:
        project, name = self.document.project, self.analysis.name
        if self._built:
            self._show_settings()
            if name in project.runs:
                self._show_result(project.runs[name].result, project.is_current(name))
        self._body.setCurrentIndex(int(name in project.runs))
        self._show_state()

    def _show_settings(self) -> None:
        project = self.document.project
        settings = project.settings_of(self.analysis.name)
        if settings != self._form_source[0] or project.sequences is not self._form_source[1]:
            if settings != self._form_source[0] or "settings" not in self.messages.active:
                self.messages.post("settings", "")
                self.form.show_settings(settings, project.sequences)
            self._form_source = settings, project.sequences

    def _show_result(self, stored: Result, current: bool) -> None:
        last = self.results.result
        if (result := self.results.show_result(stored, current)) is not last:
            self.result_shown(result)
        in_turns(self, partial(self._show_reading, result is not last))

    def _show_reading(self, is_new: bool) -> None:
        project, name = self.document.project, self.analysis.name
        if self.results.result:
            self.reading.show_result(self.results.result, project.data_methods, project.is_current(name))
            self.reading.show_command(name, project.settings_of(name), self.document.path)
        if is_new:
            in_turns(self, self._follow_new_controls)

    def _follow_new_controls(self) -> None:
        order_tab_stops(self.controls, self)
        if self._body.hasFocus():
            focus_first(self._body)

    def _show_state(self) -> None:
        project, name, busy = self.document.project, self.analysis.name, self.runner.busy
        current = project.is_current(name)
        release = project.runs[name].release if current else __version__
        final = current and release == __version__
        self.run_button.setEnabled(not busy and not final and "settings" not in self.messages.active)
        self.run_button.setText("Running…" if busy else "Up to date" if final else "Run again" if current else "Run")
        text = f"SeqDesk {release} computed this result. Run it again to gain from any corrections since then."
        self.messages.post("release", text if current and not final and not busy else "", "info")
        about_to_run = busy or (project.is_cheap(name) and not self._asked)
        outdated = name in project.runs and not current and not about_to_run
        text = "This result is out of date: the data or the settings have changed. Press Run."
        self.messages.post("outdated", text if outdated else "")
        wait = "" if current or busy else long_wait(project.estimate(name))
        self.messages.post("long", wait and f"{wait} You can work in other panels meanwhile.", "info")
        first = [
            f"“{analysis_named(needed).title}”" for needed in project.needs(name) if not project.is_current(needed)
        ]
        also = f"\nIt builds on {' and '.join(first)}, which will be run first." if first else ""
        self._hint.setText("Working…" if busy else f"Check the settings on the left, then press Run.{also}")
