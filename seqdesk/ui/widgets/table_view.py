"""A sortable view of a Table of any length."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontMetrics, QGuiApplication, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QTableView

from seqdesk.core.result import Table
from seqdesk.core.words import natural_key
from seqdesk.export.clipboard import MAX_CELLS, table_mime
from seqdesk.export.formatting import heading
from seqdesk.ui.tasks import TaskRunner
from seqdesk.ui.theme import styled
from seqdesk.ui.widgets.column_widths import Width, fitted
from seqdesk.ui.widgets.table_cells import PADDING, WIDEST_COLUMN, CellDelegate, Rows, TableModel
from seqdesk.ui.widgets.tables import RIGHT, PlainTable

SMALL_ROWS = 5_000  # sorted at once; longer tables go to a worker
MEASURED_ROWS = 40
MEASURED_COLUMNS = 30
VERDICTS = ("significant", "direction", "stable", "p_adjusted")


class TableView(PlainTable):
    row_selected = Signal(int)  # its position in the frame

    def __init__(self) -> None:
        super().__init__("Table")
        self.cells = TableModel()
        self.setModel(self.cells)
        self._widths: list[Width] = []
        self._given: list[int] = []  # the widths that were last set here
        self.setItemDelegate(CellDelegate(self, self.cells))
        self.sorter = TaskRunner(self)
        styled(self, "results")
        self._order = self.cells.rows
        self._keep: NDArray[np.bool_] | None = None
        self.setAlternatingRowColors(True)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        header = self.horizontalHeader()
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._sort)
        self.selectionModel().selectionChanged.connect(self._announce)

    def show_table(self, table: Table, all_columns: bool = True) -> None:
        self.sorter.cancel()
        columns = table.frame.columns.tolist() if all_columns or not table.main_columns else list(table.main_columns)
        self.cells.show_table(table, columns)
        self._widths = self._measure()
        if not all_columns and sum(width.least for width in self._widths) > self.width():
            order = _verdicts_first(self.cells)
            self._widths = [self._widths[place] for place in order[: len(self._widths)]]
            self.cells.show_table(table, [columns[place] for place in order])
        self._order, self._keep = self.cells.rows, None
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setAccessibleName(table.title)
        self.horizontalScrollBar().setValue(0)
        self._share_width()

    def set_filter(self, keep: NDArray[np.bool_] | None) -> None:
        """Show only these rows of the frame, until the next show_table."""
        self._keep = keep
        self._arrange(self._order)

    def shown_table(self) -> Table:
        """The rows as filtered and sorted, with every column."""
        table, rows = self.cells.table, self.cells.rows
        untouched = self._keep is None and self.horizontalHeader().sortIndicatorSection() < 0
        return table if untouched else replace(table, frame=table.frame.iloc[rows].reset_index(drop=True))

    def copy(self) -> bool:
        """False if the table is too large to paste."""
        if len(self.cells.rows) * len(self.cells.columns) > MAX_CELLS:
            return False
        table = self.shown_table()
        # In the table's own order, whatever was moved to bring it into sight.
        columns = list(table.frame if len(self.cells.columns) == table.frame.shape[1] else table.main_columns)
        shown = replace(table, frame=table.frame[columns], main_columns=())
        QGuiApplication.clipboard().setMimeData(table_mime(shown))
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.key() == Qt.Key.Key_Space and self.currentIndex().isValid():
            self._sort_by_keyboard(self.currentIndex().column())
        else:
            super().keyPressEvent(event)

    def _sort_by_keyboard(self, column: int) -> None:
        header = self.horizontalHeader()
        again = (header.sortIndicatorSection(), header.sortIndicatorOrder()) == (column, Qt.SortOrder.AscendingOrder)
        header.setSortIndicator(column, Qt.SortOrder.DescendingOrder if again else Qt.SortOrder.AscendingOrder)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._given == [self.columnWidth(place) for place in range(len(self._given))]:  # or the user has set one
            self._share_width()

    def _measure(self) -> list[Width]:
        """Qt's own fitting reads a thousand rows of every column."""
        cells, bold, widths = self.cells, self.font(), []
        bold.setBold(True)
        delegate = self.itemDelegate()
        assert isinstance(delegate, CellDelegate)
        sample = np.unique(np.linspace(0, len(cells.rows) - 1, min(len(cells.rows), MEASURED_ROWS)).astype(int))
        for place, name in enumerate(cells.columns[:MEASURED_COLUMNS]):
            title = min(QFontMetrics(bold).horizontalAdvance(heading(cells.table, name)) + PADDING, WIDEST_COLUMN)
            least, best = delegate.width(place, [cells.text(row, place) for row in sample], self.fontMetrics())
            widths.append(Width(max(least, title), max(best, title)))
        return widths

    def _share_width(self) -> None:
        room = self.contentsRect().width() - self.verticalScrollBar().sizeHint().width()
        self._given = fitted(self._widths, room) if self._widths else []
        for place, width in enumerate(self._given):
            self.setColumnWidth(place, width)

    def _sort(self, column: int, order: Qt.SortOrder) -> None:
        frame = self.cells.table.frame
        self.sorter.cancel()
        if not 0 <= column < len(self.cells.columns):
            self._arrange(range(len(frame)))
            return
        values, ascending = frame[self.cells.columns[column]], order == Qt.SortOrder.AscendingOrder
        if len(frame) <= SMALL_ROWS:
            self._arrange(_sorted_rows(values, ascending))
        else:
            self.sorter.start(lambda _: _sorted_rows(values, ascending), self._arrange)

    def _arrange(self, order: Rows) -> None:
        self._order = order
        if self._keep is not None:
            order = np.flatnonzero(self._keep) if isinstance(order, range) else order[self._keep[order]]
        self.cells.show_rows(order)

    def _announce(self) -> None:
        if selected := self.selectionModel().selectedIndexes():
            self.row_selected.emit(int(self.cells.rows[selected[0].row()]))


def _verdicts_first(cells: TableModel) -> list[int]:
    """For a table that is too wide to be seen whole: what a row is, whether it passed, and then the rest."""
    places = range(len(cells.columns))
    verdicts = [place for place in places[:MEASURED_COLUMNS] if cells.columns[place] in VERDICTS]
    values = next((place for place in places[1:] if cells.alignment(place) == RIGHT), len(places))
    return sorted(places, key=lambda place: (place >= values, place not in verdicts or place < values))


def _sorted_rows(values: pd.Series, ascending: bool) -> NDArray[np.int64]:
    """Stable, with empty cells last either way. numpy and Arrow sort without the GIL; pandas does not."""
    if values.dtype.kind in "iufb":
        numbers = values.to_numpy(float, na_value=np.nan)
        return np.argsort(numbers if ascending else -numbers, kind="stable")
    categorical = isinstance(values.dtype, pd.CategoricalDtype)
    index, distinct = (values.array.codes, values.array.categories) if categorical else pd.factorize(values)
    if len(distinct) <= SMALL_ROWS:
        order = np.array(sorted(range(len(distinct)), key=[natural_key(str(v)) for v in distinct].__getitem__))
    else:
        order = pc.sort_indices(pa.array(distinct.astype(str))).to_numpy()
    ranks = np.append(np.argsort(order if ascending else order[::-1]), len(order))
    return np.argsort(ranks.astype(np.min_scalar_type(len(order)))[index], kind="stable")  # small types sort by radix
