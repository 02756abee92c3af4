"""Sessions, a line each, with their first codes as coloured chips."""

from bisect import bisect
from typing import Any

import pandas as pd
from PySide6.QtCore import QAbstractTableModel, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTableView

from seqdesk.core.sequences import Sequences
from seqdesk.core.style import Style
from seqdesk.core.words import counted, join_pattern, value_text
from seqdesk.plots.chips import chips_width, paint_chips
from seqdesk.plots.lettering import Face
from seqdesk.ui.widgets.basics import tooltip
from seqdesk.ui.widgets.tables import NO_PARENT, Index, PlainTable

MOST_CODES = 40
LONGEST_NAME = 26  # characters on a chip
WIDEST_COLUMN = 190


def size_in_words(sequences: Sequences) -> str:
    actors = [counted(sequences.actor_count, "actor")] * (sequences.actor_count != sequences.session_count)
    sizes = [counted(sequences.event_count, "event"), counted(sequences.code_count, "code")]
    return "  ·  ".join([counted(sequences.session_count, "session"), *actors, *sizes])


class SessionList(QAbstractTableModel):
    """The model, with the view that shows it as `view`."""

    def __init__(self) -> None:
        super().__init__()
        self.sequences: Sequences | None = None
        self.style = Style()
        self._columns: list[tuple[str, Any]] = []
        self.view = PlainTable("Sessions")
        self.view.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.view.setModel(self)
        self.view.setItemDelegate(_Chips(self.view))
        self.view.horizontalHeader().setStretchLastSection(True)

    def show(self, sequences: Sequences | None, style: Style | None = None) -> None:
        self.style = style or Style(order=sequences.names if sequences else ())
        if sequences is self.sequences:
            self.view.viewport().update()
            return
        self.beginResetModel()
        self.sequences, self._columns = sequences, _columns(sequences) if sequences else []
        self.endResetModel()
        metrics = self.view.fontMetrics()
        for place, (heading, _) in enumerate(self._columns):
            texts = [f"{heading}  ", *(self._text(row, place) for row in range(min(self.rowCount(), 50)))]
            self.view.setColumnWidth(place, min(max(map(metrics.horizontalAdvance, texts)) + 22, WIDEST_COLUMN))

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return self.sequences.session_count if self.sequences and not parent.isValid() else 0

    def columnCount(self, parent: Index = NO_PARENT) -> int:
        return len(self._columns) + 1 if self.sequences and not parent.isValid() else 0

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return self._columns[section][0] if section < len(self._columns) else "Begins with"
        return None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return self._text(index.row(), index.column())
        return tooltip(self._text(index.row(), index.column())) if role == Qt.ItemDataRole.ToolTipRole else None

    def opening(self, session: int) -> list[str]:
        assert self.sequences
        start, end = self.sequences.offsets[session : session + 2]
        return [self.sequences.names[code] for code in self.sequences.codes[start : min(end, start + MOST_CODES + 1)]]

    def _text(self, row: int, column: int) -> str:
        if column == len(self._columns):
            codes = self.opening(row)
            return join_pattern(codes[:MOST_CODES]) + " …" * (len(codes) > MOST_CODES)
        value = self._columns[column][1][row]
        return "" if pd.isna(value) else value_text(value)


def _columns(sequences: Sequences) -> list[tuple[str, Any]]:
    """An actor's only session needs no label of its own."""
    columns = [("Actor", sequences.sessions["actor"].array)]
    if sequences.actor_count != sequences.session_count:
        columns.append(("Session", sequences.sessions["session"].array))
    if sequences.group:
        columns.append((sequences.group, sequences.attributes[sequences.group].array))
    return [*columns, ("Events", sequences.lengths)]


class _Chips(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model = index.model()
        if not isinstance(model, SessionList) or index.column() < model.columnCount() - 1:
            super().paint(painter, option, index)
            return
        area = QRectF(option.rect).adjusted(6, 0, -6, 0)
        codes = model.opening(index.row())
        # Shortened for display only: each keeps the colour of its full name.
        short = {name: f"{name[: LONGEST_NAME - 1]}…" for name in codes if len(name) > LONGEST_NAME}
        style = model.style.model_copy(update={"state_names": short, "greyscale": False})
        painter.save()
        painter.setFont(option.font)
        face = Face(painter.font().family(), painter.fontInfo().pixelSize() * 0.95)
        counts = range(2, min(len(codes), MOST_CODES) + 1)
        fitting = 1 + bisect(counts, area.width(), key=lambda count: chips_width([*codes[:count], "…"], style, face))
        paint_chips(painter, area, codes[:fitting] + ["…"] * (fitting < len(codes)), style)
        painter.restore()
