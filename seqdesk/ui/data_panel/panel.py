"""The steps on the left; on the right, the data as the analyses get them."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QMenu, QSplitter, QTabWidget, QWidget

from seqdesk.core.preparation import AttachAttributes, Prepared
from seqdesk.core.words import counted, listed
from seqdesk.export.data import DATA_FORMATS
from seqdesk.project.pseudonyms import Plan, is_pseudonymised
from seqdesk.ui.data_panel.codes_card import CodesCard
from seqdesk.ui.data_panel.history import History
from seqdesk.ui.data_panel.pseudonym_dialog import PseudonymDialog, survey
from seqdesk.ui.data_panel.steps_bar import StepsBar
from seqdesk.ui.data_panel.summary import Summary, summarise
from seqdesk.ui.document import Document
from seqdesk.ui.tasks import TaskRunner, in_turns
from seqdesk.ui.widgets.basics import button, column, frame, label, row, scrolling
from seqdesk.ui.widgets.dialogs import ask_save_path
from seqdesk.ui.widgets.messages import Messages
from seqdesk.ui.widgets.progress_strip import QUIET_MS, ProgressStrip
from seqdesk.ui.widgets.session_list import SessionList
from seqdesk.ui.widgets.tab_order import focus_first
from seqdesk.ui.widgets.table_view import TableView

SIDE_WIDTH = 330
NO_ATTRIBUTES = "These data have none. Attach a table of conditions or grades to compare groups."
AFTER_PSEUDONYMS = (
    "The names are gone from this project. Save it now: a copy that was saved earlier, and any exported file, "
    "still holds them."
)


class DataPanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.history = History(document, self)
        self.counter, self.exporter = TaskRunner(self), TaskRunner(self)
        self._shown: Prepared | None = None
        self._summary: Summary | None = None
        self.steps = StepsBar(document, self.history)
        self.codes = CodesCard(self.history, self.steps)
        self.attributes = TableView()
        self.sessions = SessionList()
        self.messages, self.notices = Messages(), Messages()
        self.size_line, self._origin = label(role="heading"), label(role="muted")
        in_turns(self, self._arrange, self._refresh)
        for runner in (self.history.runner, self.counter, self.exporter):
            runner.failed.connect(self.messages.error)
        # A second change would abandon the one under way. Quick ones lock nothing, so that the focus stays put.
        self._slow = QTimer(self, singleShot=True, interval=QUIET_MS)
        self._slow.timeout.connect(lambda: self._lock(True))
        self.history.runner.busy_changed.connect(self._follow_work)
        self.steps.reported.connect(self._report)
        document.changed.connect(self._refresh)
        within = Qt.ShortcutContext.WidgetWithChildrenShortcut
        QShortcut(QKeySequence.StandardKey.Undo, self, self.history.undo, context=within)
        QShortcut(QKeySequence.StandardKey.Redo, self, self.history.redo, context=within)

    def _arrange(self) -> None:
        side = frame(column(self.steps, margin=12), "sidebar")
        side.setFixedWidth(SIDE_WIDTH)
        export = button("Export data", lambda: None)
        menu = QMenu(export)
        for name, layout in DATA_FORMATS.items():
            menu.addAction(f"{layout.title}…", partial(self._ask_export, name))
        export.setMenu(menu)
        titles = column(self.size_line, self._origin, spacing=1)
        top = row(titles, button("Pseudonymise…", self.pseudonymise), export, grow=titles)
        self._no_attributes = label(NO_ATTRIBUTES, "muted")
        self._no_attributes.setAlignment(Qt.AlignmentFlag.AlignTop)
        attach = button("Attach a table…", partial(self.steps.add_step, AttachAttributes))
        listing = frame(column(self.attributes, self._no_attributes))
        parts = column(label("Attributes", "section"), listing, row(attach, None), margin=10, spacing=8, grow=listing)
        cards = row(spacing=10)
        cards.addWidget(self.codes, 1)
        cards.addWidget(frame(parts, "card"), 1)
        self._no_notices = label("The import found nothing unusual.", "muted")
        self._tabs = QTabWidget()
        self._tabs.setAccessibleName("Sessions and import notes")
        self._tabs.addTab(self.sessions.view, "Sessions")
        self._tabs.addTab(scrolling(frame(column(self._no_notices, self.notices, None, margin=8))), "Import notes")
        halves = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        halves.addWidget(frame(cards))
        halves.addWidget(self._tabs)
        halves.setSizes([330, 270])
        strips = ProgressStrip(self.history.runner, "Preparing the data"), ProgressStrip(self.exporter, "Exporting")
        main = column(top, self.messages, *strips, halves, margin=12, spacing=8, grow=halves)
        self.setLayout(row(side, main, spacing=0, grow=main))
        if self.hasFocus():
            focus_first(self)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def export(self, name: str, path: Path) -> None:
        layout, sequences = DATA_FORMATS[name], self.document.project.sequences
        text = f"Saved {counted(sequences.session_count, 'session')} as “{path.name}”. {layout.keeps}"
        self.messages.show_notices(())
        self.exporter.start(partial(layout.save, sequences, path), lambda _: self._report(text))

    def pseudonymise(self) -> None:
        def ask(surveyed: tuple[list[str], Plan]) -> None:
            dialog = PseudonymDialog(self.document, *surveyed, self)
            dialog.accepted.connect(lambda: self._report(AFTER_PSEUDONYMS))
            dialog.open()

        self.history.runner.start(partial(survey, self.document.project), ask)

    def _refresh(self) -> None:
        project = self.document.project
        if not (self.isVisible() and self.layout()):
            return
        if project.prepared is not self._shown:
            self._shown = project.prepared
            self.steps.refresh()
            self.counter.start(lambda _: summarise(project.prepared.sequences), self._take_summary)
        notices = project.source.notices
        self.notices.show_notices(notices)
        self._no_notices.setVisible(not notices)
        self._tabs.setTabText(1, f"Import notes ({len(notices)})" if notices else "Import notes")
        outdated = sum(not project.is_current(name) for name in project.runs if not project.is_cheap(name))
        stale = f"  ·  {counted(outdated, 'result')} out of date" * (outdated > 0)
        origin = "Pseudonymised" if is_pseudonymised(project) else f"From {listed(project.source.file_names, 3)}"
        self._origin.setText(origin + stale)
        if self._summary and self._summary.sequences is project.prepared.sequences:
            self.codes.show_codes(project.figure_style, self._summary.events)
            self.sessions.show(self._summary.sequences, project.figure_style)

    def _take_summary(self, summary: Summary) -> None:
        self._summary = summary
        self.size_line.setText(summary.size)
        self.attributes.show_table(summary.attributes)
        self.attributes.horizontalHeader().setStretchLastSection(True)
        self.attributes.setVisible(not summary.attributes.frame.empty)
        self._no_attributes.setVisible(summary.attributes.frame.empty)
        self._refresh()

    def _report(self, text: str) -> None:
        self.messages.post("done", text, "info")

    def _follow_work(self, busy: bool) -> None:
        if busy:
            self.messages.show_notices(())
            self._slow.start()
        else:
            self._slow.stop()
            self._lock(False)

    def _lock(self, locked: bool) -> None:
        self.steps.setDisabled(locked)
        self.codes.setDisabled(locked)

    def _ask_export(self, name: str) -> None:
        if path := ask_save_path(self, "Export data", f"{self.document.name} {name}", DATA_FORMATS[name].kinds):
            self.export(name, path)
