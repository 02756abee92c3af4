"""Patterns in a table: drawn as chips, and filtered."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QFontMetrics, QPainter
from PySide6.QtWidgets import QCheckBox, QWidget

from seqdesk.core.result import Result
from seqdesk.core.words import counted, split_pattern
from seqdesk.plots.chips import chips_width, paint_chips
from seqdesk.plots.lettering import Face
from seqdesk.ui.document import Document
from seqdesk.ui.widgets.basics import column, row
from seqdesk.ui.widgets.column_widths import Width
from seqdesk.ui.widgets.inputs import Choice
from seqdesk.ui.widgets.table_cells import CellDelegate
from seqdesk.ui.widgets.table_view import TableView

PATTERN_COLUMNS = ("pattern", "absorbing_pattern")
NEARLY_ALL = 0.98
MARGIN = 6
READABLE, MOST_NEEDED, WIDEST = 280, 440, 760  # widths of a column of patterns
KINDS = {
    "all": "All patterns",
    "significant": "Significant",
    "nonredundant": "Significant, not redundant",
    "closed": "Closed",
    "maximal": "Maximal",
}


class ChipDelegate(CellDelegate):
    """Draws the table's pattern columns as chips, and the others as usual."""

    def __init__(self, view: TableView, document: Document) -> None:
        super().__init__(view, view.cells)
        self._view, self._document = view, document
        view.setItemDelegate(self)

    def width(self, column: int, texts: list[str], metrics: QFontMetrics) -> Width:
        """Chips are cut only as far as their names stay readable."""
        if self._view.cells.columns[column] not in PATTERN_COLUMNS:
            return super().width(column, texts, metrics)
        face = Face(self._view.font().family(), self._view.fontInfo().pixelSize())
        style = self._document.project.figure_style
        widths = [chips_width(split_pattern(text), style, face) for text in texts if text]
        wanted = int(max(widths, default=0)) + 2 * MARGIN
        return Width(min(max(wanted * 3 // 4, min(wanted, READABLE)), MOST_NEEDED), min(wanted, WIDEST))

    def paint_text(self, painter: QPainter, option: Any, text: str, column: int) -> None:
        if self._view.cells.columns[column] in PATTERN_COLUMNS:
            room = QRectF(option.rect).adjusted(MARGIN, 1, -MARGIN, -1)
            paint_chips(painter, room, split_pattern(text), self._document.project.figure_style)
        else:
            super().paint_text(painter, option, text, column)


class PatternFilters(QWidget):
    """A filter changes only what is shown, never a p-value."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._frame = pd.DataFrame()
        self._codes: NDArray[np.int16] = np.empty((0, 1), np.int16)
        self._index: dict[str, int] = {}
        self.contains, self.starts, self.ends = Choice("Contains"), Choice("Starts with"), Choice("Ends with")
        self.length, self.kind = Choice("Length"), Choice("Kind of pattern")
        self.hide_single = QCheckBox("Hide single codes")
        self.hide_common = QCheckBox(f"Hide those in over {NEARLY_ALL:.0%} of sessions")
        for choice in (self.contains, self.starts, self.ends, self.length, self.kind):
            choice.activated.connect(self.edited)
        for box in (self.hide_single, self.hide_common):
            box.toggled.connect(self.edited)
        choices = row(self.contains, self.starts, self.ends, self.length)
        self.setLayout(column(choices, row(self.kind, self.hide_single, self.hide_common, spacing=12, grow=self.kind)))

    def offer(self, result: Result) -> None:
        """What is chosen stays chosen, where this result has it too."""
        frame = result.table("patterns").frame
        if frame is self._frame:
            return
        self._frame, self._codes = frame, result.arrays["codes"]
        self._index = _code_numbers(frame, self._codes)
        for choice in (self.contains, self.starts, self.ends):
            words = choice.accessibleName()
            _offer(choice, {None: f"{words}…", **{name: f"{words} {name}" for name in self._index}})
        lengths = np.flatnonzero(np.bincount(frame["length"])).tolist()
        _offer(self.length, {None: "Any length", **{length: counted(length, "code") for length in lengths}})
        absent = {"significant": "null_shapes" not in result.arrays, "nonredundant": "redundant" not in frame}
        _offer(self.kind, {kind: text for kind, text in KINDS.items() if not absent.get(kind)})

    def kept_rows(self) -> NDArray[np.bool_] | None:
        frame, codes = self._frame, self._codes
        lengths, tests = frame["length"].to_numpy(), []
        if (name := self.contains.value()) is not None:
            tests.append(np.logical_or.reduce([place == self._index[name] for place in codes.T]))
        if (name := self.starts.value()) is not None:
            tests.append(codes[:, 0] == self._index[name])
        if (name := self.ends.value()) is not None:
            tests.append(codes[np.arange(len(codes)), lengths - 1] == self._index[name])
        if self.length.value() is not None:
            tests.append(lengths == self.length.value())
        if (kind := self.kind.value()) != "all":
            tests.append(frame["significant"] & ~frame["redundant"] if kind == "nonredundant" else frame[kind])
        if self.hide_single.isChecked():
            tests.append(lengths > 1)
        if self.hide_common.isChecked():
            tests.append(frame["support"] <= NEARLY_ALL)
        return np.logical_and.reduce(tests) if tests else None


def _offer(choice: Choice, options: dict[Any, str]) -> None:
    chosen = choice.value()
    choice.offer(options)
    choice.set_value(chosen if chosen in options else next(iter(options)))


def _code_numbers(frame: pd.DataFrame, codes: NDArray[np.int16]) -> dict[str, int]:
    """Read from the result itself, since the data's codes may have changed since it was made."""
    cell_of = np.full(int(codes.max(initial=0)) + 2, -1)  # the last entry takes the padding
    cell_of[codes.ravel()] = np.arange(codes.size)
    labels, places = frame["pattern"].array, codes.shape[1]
    cells = {code: cell for code, cell in enumerate(cell_of[:-1].tolist()) if cell >= 0}
    return {split_pattern(labels[cell // places])[cell % places]: code for code, cell in cells.items()}
