"""A list of any length in which to tick some entries."""

from collections.abc import Iterable, Mapping
from typing import Any

from PySide6.QtCore import QAbstractListModel, Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QLineEdit, QListView, QWidget

from seqdesk.ui.theme import styled
from seqdesk.ui.widgets.basics import button, column, label, row
from seqdesk.ui.widgets.tables import NO_PARENT, Index

SEARCHED_FROM = 9


class _Entries(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.labels: Mapping[Any, str] = {}
        self.shown: list[Any] = []
        self.ticked: dict[Any, None] = {}  # in the order of ticking

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.shown)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        value = self.shown[index.row()]
        if role == Qt.ItemDataRole.CheckStateRole:
            return Qt.CheckState.Checked if value in self.ticked else Qt.CheckState.Unchecked
        return self.labels[value] if role == Qt.ItemDataRole.DisplayRole else None


class CheckList(QWidget):
    edited = Signal()

    def __init__(self, name: str, labels: Mapping[Any, str] | None = None, ticked: Iterable[Any] = ()) -> None:
        super().__init__()
        self._entries = _Entries()
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setAccessibleName(f"Search in {name}")
        self.search.textChanged.connect(self._narrow)
        self.view = _TickView()
        self.view.setAccessibleName(name)
        self.view.setModel(self._entries)
        self.view.toggled.connect(self._toggle)
        self._count = label(role="muted", wrap=False)
        everything = button("All", lambda: self.tick([*self.values(), *self._entries.shown]), "link")
        nothing = button("None", lambda: self.tick(()), "link")
        self.setLayout(column(self.search, self.view, row(self._count, None, everything, nothing), spacing=4))
        self.offer(labels or {}, ticked)

    def offer(self, labels: Mapping[Any, str], ticked: Iterable[Any] = ()) -> None:
        """What is ticked but not on offer stays in the list, so that editing loses nothing."""
        ticked = list(ticked)
        self._entries.labels = {**labels, **{v: f"{v} (not in the data)" for v in ticked if v not in labels}}
        self.search.setVisible(len(labels) >= SEARCHED_FROM)
        self.search.clear()
        self._narrow()
        self.tick(ticked)

    def values(self) -> tuple[Any, ...]:
        return tuple(self._entries.ticked)

    def tick(self, values: Iterable[Any]) -> None:
        """Exactly these."""
        self._entries.ticked = dict.fromkeys(values)
        self._count.setText(f"{len(self._entries.ticked):,} of {len(self._entries.labels):,} chosen")
        self.view.viewport().update()
        self.edited.emit()

    def _toggle(self, place: int) -> None:
        value, ticked = self._entries.shown[place], self._entries.ticked
        self.tick([other for other in ticked if other != value] if value in ticked else [*ticked, value])

    def _narrow(self) -> None:
        wanted, entries = self.search.text().casefold(), self._entries
        entries.beginResetModel()
        entries.shown = [value for value, text in entries.labels.items() if wanted in text.casefold()]
        entries.endResetModel()


class _TickView(QListView):
    """A click anywhere on a line ticks it, as does the space bar."""

    toggled = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setUniformItemSizes(True)
        self.setLayoutMode(QListView.LayoutMode.Batched)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        styled(self, "ticks").ensurePolished()  # before any row is measured
        self.clicked.connect(lambda index: self.toggled.emit(index.row()))

    def keyPressEvent(self, event: Any) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentIndex().isValid():
            self.toggled.emit(self.currentIndex().row())
        else:
            super().keyPressEvent(event)
