"""The results and their parts, to be ticked for export."""

from typing import Literal

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTreeWidget, QTreeWidgetItem

from seqdesk.core.figures import Figure
from seqdesk.core.result import Table
from seqdesk.core.words import counted
from seqdesk.export.selection import full_title, in_reading_order, is_printable, part_key
from seqdesk.methods.catalogue import ANALYSES
from seqdesk.project.naming import presented
from seqdesk.project.project import Project
from seqdesk.ui.theme import icon
from seqdesk.ui.widgets.tables import Index

Product = Literal["report", "workbook", "figures"]
_MOST_UNFOLDED = 3  # results
_ON, _OFF = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class _Roomy(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return super().sizeHint(option, index) + QSize(6, 7)


class ExportTree(QTreeWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setColumnCount(2)
        self.setHeaderHidden(True)
        self.setItemDelegate(_Roomy(self))
        self.setAccessibleName("Results to include")
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.results: dict[str, QTreeWidgetItem] = {}  # the current ones, by analysis
        self.parts: dict[str, tuple[QTreeWidgetItem, Figure | Table]] = {}
        self.itemChanged.connect(self._fold_unticked)

    def show_project(self, project: Project) -> None:
        """What was unticked stays so."""
        unticked = self.left_out() | (self.results.keys() - self.chosen())
        self.results, self.parts = {}, {}
        self.clear()
        for name in in_reading_order(project.runs):
            if not project.is_current(name):
                QTreeWidgetItem(self, [full_title(ANALYSES[name]), "Outdated: run it again"]).setDisabled(True)
                continue
            self.results[name] = branch = _tickable(full_title(ANALYSES[name]), name not in unticked)
            result = presented(project.runs[name].result, project.style)
            parts: list[Figure | Table] = [*result.figures, *result.tables]
            for part in parts:
                leaf = _tickable(part.title, part_key(name, part) not in unticked)
                leaf.setIcon(0, icon("table" if isinstance(part, Table) else "figure"))
                self.parts[part_key(name, part)] = leaf, part
                branch.addChild(leaf)
            self.addTopLevelItem(branch)
            branch.setExpanded(len(project.runs) <= _MOST_UNFOLDED)
        if not project.runs:
            QTreeWidgetItem(self, ["There is no result yet. Run an analysis first."]).setDisabled(True)

    def offer(self, product: Product, actor_names: bool) -> None:
        """Show only the parts that the product takes."""
        for leaf, part in self.parts.values():
            if isinstance(part, Figure):
                leaf.setHidden(product == "workbook")
                continue
            leaf.setHidden(product == "figures" or (product == "report" and not is_printable(part)))
            withheld = part.identifying and not actor_names
            leaf.setDisabled(withheld)
            leaf.setText(1, "Left out: it holds names" if withheld else counted(len(part.frame), "row"))

    def chosen(self) -> list[str]:
        return [name for name, branch in self.results.items() if branch.checkState(0) == _ON]

    def left_out(self) -> frozenset[str]:
        return frozenset(key for key, (leaf, _) in self.parts.items() if leaf.checkState(0) == _OFF)

    def tick_results(self, ticked: bool) -> None:
        for branch in self.results.values():
            branch.setCheckState(0, _ON if ticked else _OFF)

    def _fold_unticked(self, item: QTreeWidgetItem) -> None:
        """A result with none of its parts still gives its reading and methods, so its tick is its own."""
        if item.checkState(0) == _OFF:
            item.setExpanded(False)


def _tickable(text: str, ticked: bool) -> QTreeWidgetItem:
    item = QTreeWidgetItem([text])
    item.setCheckState(0, _ON if ticked else _OFF)
    return item
