"""What all of the window's tables share."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from seqdesk.ui.tasks import in_turns

Index = QModelIndex | QPersistentModelIndex
NO_PARENT = QModelIndex()
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class _Headings(QHeaderView):
    def sizeHint(self) -> QSize:
        """From the first heading. Qt would measure 200, and each question to the model waits for a busy worker."""
        return self.sectionSizeFromContents(0) if self.count() else QSize(0, 0)


class PlainTable(QTableView):
    """A view in the window's look, with low rows and no grid."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalHeader(_Headings(Qt.Orientation.Horizontal, self))
        self.horizontalHeader().setSectionsClickable(True)
        self.horizontalHeader().setDefaultAlignment(LEFT)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 11)

    def reset(self) -> None:
        super().reset()
        self._paint_in_turn()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._paint_in_turn()

    def _paint_in_turn(self) -> None:
        """Together with the rest of a page, the cells would stall the window."""
        # Not updatesEnabled, which is also off while a stack of pages switches.
        if not self.viewport().testAttribute(Qt.WidgetAttribute.WA_ForceUpdatesDisabled):
            self.viewport().setUpdatesEnabled(False)
            in_turns(self, lambda: self.viewport().setUpdatesEnabled(True))
