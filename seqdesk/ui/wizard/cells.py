"""Rows of the file as they stand, with the columns in use marked."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import QAbstractTableModel, QSize, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTableView, QWidget

from seqdesk.ui.theme import colour
from seqdesk.ui.widgets.basics import tooltip
from seqdesk.ui.widgets.tables import NO_PARENT, Index, PlainTable

LONGEST_TEXT = 300
MEASURED_COLUMNS, MEASURED_ROWS = 60, 50
Role = Qt.ItemDataRole


class Cells(QAbstractTableModel):
    """The model, with the view that shows it as `view`. Columns in use come first, so that they are in sight."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.frame = pd.DataFrame()
        self.uses: Mapping[str, str] = {}
        self.columns: list[str] = []
        self._values: list[Any] = []
        self._number_size = QSize()
        self.view = PlainTable(name)
        self.view.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.view.setCornerButtonEnabled(False)
        self.view.setCornerWidget(QWidget())
        self.view.verticalHeader().show()
        self.view.setModel(self)

    def show(self, frame: pd.DataFrame, uses: Mapping[str, str]) -> None:
        """`uses` says what a column is used as."""
        if frame is self.frame and uses == self.uses:
            return
        self.beginResetModel()
        self.frame, self.uses = frame, uses
        self._number_size = QSize(self.view.fontMetrics().horizontalAdvance("00" + str(frame.index.max())) + 6, 0)
        self.columns = [name for name in uses if name in frame] + [name for name in frame if name not in uses]
        self._values = [frame[name].array for name in self.columns]
        self.endResetModel()
        metrics = self.view.fontMetrics()
        for place, name in enumerate(self.columns[:MEASURED_COLUMNS]):
            texts = self._values[place][:MEASURED_ROWS].tolist()
            cells = max((metrics.horizontalAdvance(str(text)[:60]) for text in texts), default=0)
            title = 1.15 * max(metrics.horizontalAdvance(text) for text in (name, uses.get(name, "").upper()))
            self.view.setColumnWidth(place, int(np.clip(max(cells, title) + 20, 50, 280 if name in uses else 170)))

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.frame)

    def columnCount(self, parent: Index = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            if role == Role.SizeHintRole:  # or Qt would measure two hundred of them
                return self._number_size
            return str(self.frame.index[section]) if role == Role.DisplayRole and section < len(self.frame) else None
        if section >= len(self.columns):
            return None
        name = self.columns[section]
        if role == Role.DisplayRole:
            return f"{self.uses.get(name, '').upper()}\n{' '.join(name.split())}" if self.uses else name
        return tooltip(name) if role == Role.ToolTipRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        name = self.columns[index.column()]
        if role in (Role.DisplayRole, Role.ToolTipRole):
            value = self._values[index.column()][index.row()]
            text = "" if pd.isna(value) else str(value)[:LONGEST_TEXT]
            return " ".join(text.splitlines()) if role == Role.DisplayRole else tooltip(text)
        if role == Role.BackgroundRole and name in self.uses:
            return QColor(colour("tint"))
        return QColor(colour("muted")) if role == Role.ForegroundRole and name not in self.uses else None
