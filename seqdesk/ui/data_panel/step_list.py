"""The list of steps, each with what it did."""

from textwrap import shorten

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from seqdesk.core.preparation import Step
from seqdesk.core.preparation.step import Effect
from seqdesk.ui.theme import colour, styled
from seqdesk.ui.widgets.basics import tooltip
from seqdesk.ui.widgets.tables import Index

_PARTS = Qt.ItemDataRole.UserRole
_WRAPPED = Qt.TextFlag.TextWordWrap.value
_MARGIN, _NUMBER, _GAP = 9, 22, 3  # pixels
_LONGEST = 160  # characters; the tooltip has the rest


class StepList(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Preparation steps")
        self.setItemDelegate(_Card(self))
        styled(self, "text")
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAutoFillBackground(False)

    def show_steps(self, steps: tuple[Step, ...], effects: tuple[Effect, ...]) -> None:
        self.clear()
        for step, effect in zip(steps, effects, strict=True):
            parts = [step.describe(), effect.summary, effect.warning, effect.details]
            item = QListWidgetItem(". ".join(parts[:2]) + f" {effect.warning}".rstrip())
            item.setData(_PARTS, [shorten(part, _LONGEST, placeholder=" …") for part in parts])
            item.setToolTip(tooltip(effect.details))
            self.addItem(item)


class _Card(QStyledItemDelegate):
    def __init__(self, view: StepList) -> None:
        super().__init__(view)
        self._viewport = view.viewport()

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        area = QRect(0, 0, self._viewport.width(), 0)
        return QSize(area.width(), self._lines(area, option.font, index)[-1][1].bottom() + _MARGIN + 6)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(
            QColor(colour("accent" if selected or option.state & QStyle.StateFlag.State_HasFocus else "line"))
        )
        painter.setBrush(QColor(colour("tint" if selected else "surface")))
        painter.drawRoundedRect(option.rect.toRectF().adjusted(0.5, 0.5, -0.5, -5.5), 6, 6)
        painter.setPen(QColor(colour("accent")))
        painter.drawText(option.rect.adjusted(_MARGIN, _MARGIN, 0, 0), 0, str(index.row() + 1))
        for kind, area, font, text in self._lines(option.rect, option.font, index):
            if kind == "warning":
                painter.fillRect(QRect(area.left() - 8, area.top(), 3, area.height()), QColor(colour("warning_line")))
            painter.setFont(font)
            painter.setPen(QColor(colour("text" if kind in ("title", "warning") else "muted")))
            painter.drawText(area, _WRAPPED, text)
        painter.restore()

    def _lines(self, card: QRect, plain: QFont, index: Index) -> list[tuple[str, QRect, QFont, str]]:
        lines, top = [], card.top() + _MARGIN
        left, width = card.left() + _MARGIN + _NUMBER, card.width() - 2 * _MARGIN - _NUMBER
        for kind, text in zip(("title", "summary", "warning", "details"), index.data(_PARTS), strict=True):
            if text:
                font = QFont(plain)
                font.setBold(kind == "title")
                height = QFontMetrics(font).boundingRect(QRect(0, 0, width, 0), _WRAPPED, text).height()
                lines.append((kind, QRect(left, top, width, height), font, text))
                top += height + _GAP
        return lines
