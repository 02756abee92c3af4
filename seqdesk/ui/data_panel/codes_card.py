"""The codes with their counts: rename, merge, drop, reorder and recolour."""

from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QFrame, QHeaderView, QMenu

from seqdesk.core.preparation import DropCodes, RenameCodes
from seqdesk.core.style import Style
from seqdesk.core.words import natural_key
from seqdesk.plots.colours import colour_of
from seqdesk.ui.data_panel.history import History
from seqdesk.ui.data_panel.steps_bar import StepsBar, icon_button
from seqdesk.ui.theme import colour_icon, styled
from seqdesk.ui.widgets.basics import button, column, label, row, tooltip
from seqdesk.ui.widgets.tables import NO_PARENT, RIGHT, Index, PlainTable

Role = Qt.ItemDataRole
HEADINGS = ("Code", "Events", "Share")


class _Codes(QAbstractTableModel):
    renamed = Signal(str, str)

    def __init__(self) -> None:
        super().__init__()
        self.style = Style()
        self.events: dict[str, int] = {}
        self.total = 1

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.style.order)

    def columnCount(self, parent: Index = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if role == Role.DisplayRole:
            return HEADINGS[section]
        return RIGHT if role == Role.TextAlignmentRole and section else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        name = self.style.order[index.row()]
        if role in (Role.DisplayRole, Role.EditRole):
            return (name, f"{self.events[name]:,}", f"{self.events[name] / self.total:.1%}")[index.column()]
        if index.column():
            return RIGHT if role == Role.TextAlignmentRole else None
        if role == Role.DecorationRole:
            return colour_icon(colour_of(name, self.style))
        return tooltip(name) if role == Role.ToolTipRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | (Qt.ItemFlag.NoItemFlags if index.column() else Qt.ItemFlag.ItemIsEditable)

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        old, new = self.style.order[index.row()], str(value).strip()
        if new and new != old:
            self.renamed.emit(old, new)
        return False  # the name changes once the step is applied


class CodesCard(QFrame):
    def __init__(self, history: History, steps: StepsBar) -> None:
        super().__init__()
        styled(self, "card")
        self._history, self._steps = history, steps
        self.codes = _Codes()
        self.codes.renamed.connect(self._rename)
        self.view = PlainTable("Codes")
        self.view.setModel(self.codes)
        self.view.setEditTriggers(self.view.EditTrigger.DoubleClicked | self.view.EditTrigger.EditKeyPressed)
        self.view.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for place, sample in ((1, "10,000,000"), (2, "100.0%")):
            self.view.setColumnWidth(place, self.fontMetrics().horizontalAdvance(sample) + 22)
        self.view.selectionModel().selectionChanged.connect(self._enable)
        self.rename = button("Rename", lambda: self.view.edit(self.codes.index(self._rows()[0], 0)))
        self.merge = button(
            "Merge…", self._merge, tip="Select several codes with Ctrl or Shift, or tick them in the form."
        )
        self.drop = button("Drop…", lambda: steps.add_step(DropCodes, DropCodes.model_construct(codes=self.selected())))
        self.colour = button("Colour…", self._ask_colour)
        self.up = icon_button("up", "Move the codes up", partial(self.shift, -1))
        self.down = icon_button("down", "Move the codes down", partial(self.shift, 1))
        self.sort = button("Sort", lambda: None, "link", "The order of the codes in every figure.")
        menu = QMenu(self.sort)
        menu.addAction("By name", lambda: history.reorder_codes(sorted(self.codes.events, key=natural_key)))
        menu.addAction("Most frequent first", self.sort_by_frequency)
        self.sort.setMenu(menu)
        self.sort.setMinimumWidth(self.sort.sizeHint().width() + 12)
        top = row(label("Codes", "section", wrap=False), None, self.sort, self.up, self.down)
        actions = row(self.rename, self.merge, self.drop, self.colour, None)
        self.setLayout(column(top, self.view, actions, margin=10, spacing=4, grow=self.view))

    def show_codes(self, style: Style, events: dict[str, int]) -> None:
        """`style` lists every code."""
        chosen, codes = set(self.selected()), self.codes
        if (style.order, style.colours, events) != (codes.style.order, codes.style.colours, codes.events):
            codes.beginResetModel()
            codes.style, codes.events, codes.total = style, events, sum(events.values())
            codes.endResetModel()
            self.select(*(name for name in style.order if name in chosen))
        self._enable()

    def selected(self) -> tuple[str, ...]:
        return tuple(self.codes.style.order[place] for place in self._rows())

    def select(self, *names: str) -> None:
        selection = QItemSelection()
        for place in map(self.codes.style.order.index, names):
            selection.select(self.codes.index(place, 0), self.codes.index(place, len(HEADINGS) - 1))
        self.view.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        if names:
            self.view.scrollTo(selection.indexes()[0])

    def shift(self, by: int) -> None:
        order = list(self.codes.style.order)
        for place in self._rows()[::-by]:
            order[place], order[place + by] = order[place + by], order[place]
        self._history.reorder_codes(order)

    def sort_by_frequency(self) -> None:
        self._history.reorder_codes(sorted(self.codes.events, key=lambda name: -self.codes.events[name]))

    def _rows(self) -> list[int]:
        return sorted(index.row() for index in self.view.selectionModel().selectedRows())

    def _rename(self, old: str, new: str) -> None:
        """Typing another code's name would merge the two, which the user should see coming."""
        if new in self.codes.events:
            self._steps.add_step(RenameCodes, RenameCodes(codes=(new, old), to=new))
        else:
            self._steps.append(RenameCodes(codes=(old,), to=new))

    def _merge(self) -> None:
        codes = self.selected()
        self._steps.add_step(
            RenameCodes, RenameCodes.model_construct(codes=codes, to=" or ".join(codes) * (len(codes) == 2))
        )

    def _ask_colour(self) -> None:
        codes = self.selected()
        picked = QColorDialog.getColor(QColor(colour_of(codes[0], self.codes.style)), self, "Colour of the code")
        if picked.isValid():
            self._history.recolour(dict.fromkeys(codes, picked.name()))

    def _enable(self) -> None:
        rows = self._rows()
        self.rename.setEnabled(len(rows) == 1)
        self.colour.setEnabled(bool(rows))
        self.up.setEnabled(bool(rows) and rows[0] > 0)
        self.down.setEnabled(bool(rows) and rows[-1] < self.codes.rowCount() - 1)
