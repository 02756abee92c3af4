"""The cells of a Table, for Qt: their text, their widths and their painting."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QFontMetrics, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QTableView

from seqdesk.core.result import Table
from seqdesk.export.formatting import cell_formatter, heading, shown_values
from seqdesk.ui.theme import colour
from seqdesk.ui.widgets.basics import tooltip
from seqdesk.ui.widgets.column_widths import Width
from seqdesk.ui.widgets.tables import LEFT, NO_PARENT, RIGHT, Index

Rows = NDArray[np.int64] | range  # positions in the frame; a range costs nothing for millions
WIDEST_COLUMN, NARROWEST_TEXT = 380, 150
PADDING = 18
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
            plain = isinstance(values.dtype, np.dtype) and values.dtype.kind in "iufb"
            cells = values.to_numpy() if plain else values.array  # pandas is slow at single values
            self._cells[place] = cells, formatter, RIGHT if values.dtype.kind in "iuf" else LEFT
        return self._cells[place]


class CellDelegate(QStyledItemDelegate):
    """Asks the model once for each cell. Qt would ask seven times, and each call has to wait for a busy worker."""

    def __init__(self, view: QTableView, cells: TableModel) -> None:
        super().__init__(view)
        self._cells = cells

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
            self.paint_text(painter, option, text, column)

    def paint_text(self, painter: QPainter, option: Any, text: str, column: int) -> None:
        """Makes no Qt object, since freeing one waits for the GIL."""
        x, y, width, height = option.rect.getRect()
        painter.setPen(colour("text"))
        shown = option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideMiddle, width - 12)
        painter.drawText(x + 9, y, width - 12, height, self._cells.alignment(column).value | _ONE_LINE, shown)
