"""A result's figures and tables, one at a time, with Save and Copy."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QCheckBox, QSplitter, QStackedWidget, QWidget

from seqdesk.core.figures import Figure
from seqdesk.core.query import Query
from seqdesk.core.result import Result, Table
from seqdesk.core.words import counted
from seqdesk.export.figures import figure_image, save_figure
from seqdesk.export.formatting import trimmed
from seqdesk.export.tables import save_table
from seqdesk.project.naming import presented
from seqdesk.ui.document import Document
from seqdesk.ui.pages.figure_controls import FigureControls
from seqdesk.ui.pages.item_chooser import ItemChooser
from seqdesk.ui.pages.occurrences import OccurrencePane
from seqdesk.ui.tasks import TaskRunner
from seqdesk.ui.theme import icon
from seqdesk.ui.widgets.basics import button, column, frame, label, row
from seqdesk.ui.widgets.dialogs import ask_save_path
from seqdesk.ui.widgets.figure_view import FigureView
from seqdesk.ui.widgets.progress_strip import ProgressStrip
from seqdesk.ui.widgets.table_view import TableView

FIGURE_KINDS = {"png": "Picture, 300 dpi", "svg": "Vector drawing", "pdf": "PDF"}
TABLE_KINDS = {"xlsx": "Excel workbook", "csv": "CSV text"}


class ResultView(QWidget):
    """A lens adds its own widgets to `tools` (above the figure or table) and to `details` (beside the occurrences)."""

    item_shown = Signal(object)  # the Figure or Table
    selected = Signal(object)  # the Query of an edge, cell or row
    failed = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.result: Result | None = None  # as the user reads it, with their names for states
        self._stored: Result | None = None
        self.item: Figure | Table | None = None
        self._current = False
        self._style = document.project.figure_style
        self.saver = TaskRunner(self)
        self.figure_view, self.figure_controls, self.table_view = FigureView(), FigureControls(), TableView()
        self.chooser, self.occurrences = ItemChooser(), OccurrencePane()
        self._lay_out()
        self.chooser.chosen.connect(self.show_item)
        self.figure_view.selected.connect(self.select)
        self.figure_view.style_edited.connect(document.restyle)
        self.figure_controls.style_edited.connect(document.restyle)
        self.table_view.row_selected.connect(self._select_row)
        self.table_view.cells.modelReset.connect(self._count_rows)
        self.occurrences.close_button.clicked.connect(self.detail_card.hide)
        self.saver.failed.connect(self.failed)

    def _lay_out(self) -> None:
        self._views = QStackedWidget()
        self._views.addWidget(self.figure_view)
        self._views.addWidget(self.table_view)
        self.tools = column()
        self.caption = label(role="muted", selectable=True)
        self.status = label(role="muted", wrap=False)
        self.all_columns = QCheckBox("All columns")
        self.all_columns.clicked.connect(lambda: self.show_item(self.item) if self.item else None)
        self.copy_button = button("Copy", self.copy, tip="Copy, to paste into Word, Excel or PowerPoint")
        self.save_button = button("Save…", self._ask_and_save, tip="Save this figure or table as a file")
        self.copy_button.setIcon(icon("copy"))
        self.save_button.setIcon(icon("save"))
        self.look_button = button(
            "Appearance…", self.figure_controls.open_dialog, "link", "Colours, order, fonts and sizes of all figures"
        )
        self.enlarge_button = button("Enlarge", lambda: None, "link", "Hide or show the settings and the reading")
        self.enlarge_button.setCheckable(True)
        self.enlarge_button.toggled.connect(lambda on: self.enlarge_button.setText("Shrink" if on else "Enlarge"))
        buttons = column(
            row(None, self.status, self.copy_button, self.save_button),
            row(None, self.all_columns, self.look_button, self.enlarge_button),
            spacing=2,
        )
        strip = row(self.tools, self.figure_controls, spacing=16, grow=self.figure_controls)
        footer = row(self.caption, buttons, spacing=10, grow=self.caption)
        parts = strip, self._views, footer, ProgressStrip(self.saver, "Saving")
        self.details = row(self.occurrences, grow=self.occurrences)
        self.detail_card = frame(column(self.details, margin=8), "card")
        self.detail_card.hide()
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        splitter.addWidget(frame(column(*parts, margin=8, grow=self._views), "card"))
        splitter.addWidget(self.detail_card)
        splitter.setSizes([700, 300])
        self.setLayout(column(self.chooser, splitter, grow=splitter))

    def show_result(self, stored: Result, current: bool) -> Result:
        """Stays on the figure or table of the same name. An outdated result can be read but not taken away."""
        style, self._style = self._style, self.document.project.figure_style
        result = self.result
        if result is None or stored is not self._stored or style.state_names != self._style.state_names:
            result, self._stored = presented(stored, self._style), stored
        if result is not self.result or not current:
            self.occurrences.clear()
            self.detail_card.hide()
        self._current = current
        self.copy_button.setEnabled(current)
        self.save_button.setEnabled(current)
        if result is not self.result:
            self.result = result
            items: list[Figure | Table] = [*result.figures, *result.tables]
            self.chooser.offer(result.figures, result.tables)
            same = [item for item in items if _key(item) == (self.item and _key(self.item))]
            self.setVisible(bool(items))
            self.enlarge_button.setChecked(self.enlarge_button.isChecked() and bool(items))
            for item in (same or items)[:1]:
                self.show_item(item)
        elif style != self._style:
            self.occurrences.list.look = self._style
            self.occurrences.list.viewport().update()
            self.table_view.viewport().update()
            if isinstance(self.item, Figure):
                self.show_item(self.item)
        return result

    def show_item(self, item: Figure | Table) -> None:
        """One of the result's own figures or tables."""
        self.item = item
        self.chooser.mark(item)
        self.look_button.setVisible(isinstance(item, Figure))
        self.figure_controls.show_figure(item if isinstance(item, Figure) else None, self._style)
        shown = trimmed(item) if isinstance(item, Table) else item
        self.all_columns.setVisible(isinstance(shown, Table) and 0 < len(shown.main_columns) < shown.frame.shape[1])
        self.status.clear()
        if isinstance(shown, Figure):
            self._views.setCurrentWidget(self.figure_view)
            self.figure_view.show_figure(shown, self._style)
        else:
            self._views.setCurrentWidget(self.table_view)
            self.table_view.show_table(shown, self.all_columns.isChecked())
        self.caption.setText(shown.caption if isinstance(shown, Figure) else shown.note)
        self.item_shown.emit(item)

    def select(self, query: Query) -> None:
        if self.result is None or not self._current:
            return
        sequences = self.result.derived if query.in_derived and self.result.derived else self.document.project.sequences
        self.detail_card.show()
        self.occurrences.look_for(query, sequences, self._style)
        self.selected.emit(query)

    def copy(self) -> None:
        if isinstance(self.item, Figure):
            figure, style = self.item, self._style
            self.saver.start(lambda _: figure_image(figure, style), self._copy_picture)
        else:
            self.status.setText("Copied" if self.table_view.copy() else "Too large to copy: save it instead")

    def save(self, path: Path) -> None:
        """In the format that the suffix names."""
        if isinstance(self.item, Table):
            table = self.table_view.shown_table()
            self.saver.start(
                lambda progress: save_table(table, path, progress, marked=True), lambda _: self.status.setText("Saved")
            )
        elif self.item:
            figure, style = self.item, self._style
            self.saver.start(lambda _: save_figure(figure, style, path), lambda _: self.status.setText("Saved"))

    def _copy_picture(self, picture: QImage) -> None:
        QGuiApplication.clipboard().setImage(picture)
        self.status.setText("Copied")

    def _ask_and_save(self) -> None:
        if self.item:
            what, kinds = ("figure", FIGURE_KINDS) if isinstance(self.item, Figure) else ("table", TABLE_KINDS)
            if path := ask_save_path(self, f"Save the {what}", self.item.name, kinds):
                self.save(path)

    def _count_rows(self) -> None:
        shown, total = len(self.table_view.cells.rows), len(self.table_view.cells.table.frame)
        self.status.setText(("" if shown == total else f"{shown:,} of ") + counted(total, "row"))

    def _select_row(self, position: int) -> None:
        if self._stored and self.item and (query := self._stored.table(self.item.name).query_of(position)):
            self.select(query)


def _key(item: Figure | Table) -> tuple[bool, str]:
    return isinstance(item, Table), item.name
