"""A sortable view of a Table of any length."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from PySide6.QtCore import QAbstractTableModel, QRect, Qt, Signal
from PySide6.QtGui import QFontMetrics, QGuiApplication, QKeyEvent, QKeySequence, QPainter, QResizeEvent
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QTableView

from seqdesk.core.result import Table
from seqdesk.core.words import natural_key
from seqdesk.export.clipboard import MAX_CELLS, table_mime
from seqdesk.export.formatting import cell_formatter, heading, shown_values
from seqdesk.ui.tasks import TaskRunner
from seqdesk.ui.theme import colour, styled
from seqdesk.ui.widgets.basics import tooltip
from seqdesk.ui.widgets.column_widths import Width, fitted
from seqdesk.ui.widgets.tables import LEFT, NO_PARENT, RIGHT, Index, PlainTable

Rows = NDArray[np.int64] | range  # positions in the frame; a range costs nothing for millions
SMALL_ROWS = 5_000  # sorted at once; longer tables go to a worker
MEASURED_ROWS = 40
MEASURED_COLUMNS = 30
WIDEST_COLUMN, NARROWEST_TEXT = 380, 150
PADDING = 18
VERDICTS = ("significant", "direction", "stable", "p_adjusted")
_DISPLAY, _TIP, _ALIGN = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.TextAlignmentRole
_SELECTED, _FOCUSED = QStyle.StateFlag.State_Selected.value, QStyle.StateFlag.State_HasFocus.value
_ONE_LINE = Qt.TextFlag.TextSingleLine.value


class TableModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.table = Table(name="", title="", frame=pd.DataFrame())
        self.columns: list[str] = []
        self.rows: Rows = range(0)  # as shown
        self._cells: dict[int, tuple[Any, Callable[[Any], str], Qt.AlignmentFlag]] = {}

    def show_table(self, table: Table, columns: list[str]) -> None:
        self.beginResetModel()
        self.table, self.columns, self.rows, self._cells = table, columns, range(len(table.frame)), {}
        self.endResetModel()

    def show_rows(self, rows: Rows) -> None:
        self.beginResetModel()
        self.rows = rows
        self.endResetModel()

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def text(self, row: int, column: int) -> str:
        values, formatter, _ = self._column(column)
        return formatter(values[self.rows[row]])

    def alignment(self, column: int) -> Qt.AlignmentFlag:
        return self._column(column)[2]

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY:
            return self.text(index.row(), index.column())
        if role == _TIP:
            return tooltip(str(self._column(index.column())[0][self.rows[index.row()]]))
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation == Qt.Orientation.Horizontal and section < len(self.columns):
            if role == _DISPLAY:
                return heading(self.table, self.columns[section])
            if role == _ALIGN:
                return RIGHT if self.table.frame[self.columns[section]].dtype.kind in "iuf" else LEFT
        return None

    def _column(self, place: int) -> tuple[Any, Callable[[Any], str], Qt.AlignmentFlag]:
        if place not in self._cells:
            values = shown_values(self.table, self.columns[place])
            formatter = cell_formatter(self.table, self.columns[place])
            cells = (
                values.to_numpy()
                if isinstance(values.dtype, np.dtype) and values.dtype.kind in "iufb"
                else values.array
            )
            self._cells[place] = cells, formatter, RIGHT if values.dtype.kind in "iuf" else LEFT
        return self._cells[place]


class CellDelegate(QStyledItemDelegate):
    """Asks the model once for each cell. Qt would ask seven times, and each call has to wait for a busy worker."""

    def __init__(self, view: "TableView") -> None:
        super().__init__(view)
        self._cells = view.cells

    def width(self, column: int, texts: list[str], metrics: QFontMetrics) -> Width:
        """Of a column that holds these texts."""
        best = min(max(map(metrics.horizontalAdvance, texts), default=0) + PADDING, WIDEST_COLUMN)
        return Width(best if self._cells.alignment(column) == RIGHT else min(best, NARROWEST_TEXT), best)

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        area, state = option.rect, option.state.value
        if state & _SELECTED:
            painter.fillRect(area, colour("tint"))
        if state & _FOCUSED:
            painter.fillRect(area.adjusted(0, area.height() - 2, 0, 0), colour("accent"))
        if text := self._cells.text(index.row(), column := index.column()):
            self.paint_text(painter, area, text, column)

    def paint_text(self, painter: QPainter, area: QRect, text: str, column: int) -> None:
        area = area.adjusted(9, 0, -3, 0)
        painter.setPen(colour("text"))
        shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, area.width())
        painter.drawText(area, self._cells.alignment(column).value | _ONE_LINE, shown)


class TableView(PlainTable):
    row_selected = Signal(int)  # its position in the frame

    def __init__(self) -> None:
        super().__init__("Table")
        self.cells = TableModel()
        self.setModel(self.cells)
        self._widths: list[Width] = []
        self._given: list[int] = []  # the widths that were last set here
        self.setItemDelegate(CellDelegate(self))
        self.sorter = TaskRunner(self)
        styled(self, "results")
        self._order = self.cells.rows
        self._keep: NDArray[np.bool_] | None = None
        self.setAlternatingRowColors(True)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        header = self.horizontalHeader()
        header.setSectionsClickable(True)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._sort)
        self.selectionModel().selectionChanged.connect(self._announce)

    def show_table(self, table: Table, all_columns: bool = True) -> None:
        self.sorter.cancel()
        columns = list(table.frame if all_columns or not table.main_columns else table.main_columns)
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
        shown = replace(table, frame=table.frame[self.cells.columns], main_columns=())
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
        keys = values.to_numpy(float, na_value=np.nan)
    else:
        categorical = isinstance(values.dtype, pd.CategoricalDtype)
        index, distinct = (values.array.codes, values.array.categories) if categorical else pd.factorize(values)
        if len(distinct) <= SMALL_ROWS:
            order = np.array(sorted(range(len(distinct)), key=[natural_key(str(v)) for v in distinct].__getitem__))
        else:
            order = pc.sort_indices(pa.array(distinct.astype(str))).to_numpy()
        keys = np.append(np.argsort(order), np.nan)[index]
    return np.argsort(keys if ascending else -keys, kind="stable")
