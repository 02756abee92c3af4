"""Small builders. Text given to them is always shown as text, never as markup."""

import html
from collections.abc import Callable, Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QLabel,
    QLayout,
    QListWidget,
    QPushButton,
    QScrollArea,
    QWidget,
)

from seqdesk.ui.theme import styled

Part = QWidget | QLayout | None  # None is a stretch


def label(text: str = "", role: str = "", wrap: bool = True, selectable: bool = False) -> QLabel:
    widget = styled(QLabel(), role)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(wrap)
    if wrap:
        widget.setMinimumWidth(1)  # one long word must not widen the panel
    if selectable:
        widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return widget


def button(text: str, action: Callable[[], object], role: str = "", tip: str = "") -> QPushButton:
    widget = styled(QPushButton(literal(text)), role)
    widget.setAutoDefault(False)
    widget.setToolTip(tooltip(tip))
    widget.clicked.connect(lambda: action())
    return widget


def literal(text: str) -> str:
    """For buttons, menus and tabs, which take & for a shortcut."""
    return text.replace("&", "&&")


def tooltip(text: str) -> str:
    return f"<p>{html.escape(text)}</p>" if text else ""


def row(*parts: Part, spacing: int = 6, margin: int = 0, grow: Part = None) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, parts, spacing, margin, grow)


def column(*parts: Part, spacing: int = 6, margin: int = 0, grow: Part = None) -> QBoxLayout:
    """`grow` is the part that takes the spare room."""
    return _box(QBoxLayout.Direction.TopToBottom, parts, spacing, margin, grow)


def _box(direction: QBoxLayout.Direction, parts: tuple[Part, ...], spacing: int, margin: int, grow: Part) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setSpacing(spacing)
    box.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part, int(part is grow))
        else:
            box.addWidget(part, int(part is grow))
    return box


def frame(layout: QLayout, role: str = "") -> QFrame:
    widget = styled(QFrame(), role)
    widget.setLayout(layout)
    return widget


def navigation(name: str, entries: Iterable[str]) -> QListWidget:
    """A list that chooses what is shown beside it."""
    widget = styled(QListWidget(), "navigation")
    widget.setAccessibleName(name)
    widget.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    widget.ensurePolished()  # or its rows would be placed without their padding, and overlap
    widget.addItems(list(entries))
    return widget


def scrolling(content: QWidget, text_name: str = "") -> QScrollArea:
    """Scrolls up and down only. It follows the focus among controls; text, given a name, is scrolled by keys."""
    area = styled(QScrollArea(), "text" if text_name else "")
    area.setAccessibleName(text_name)
    area.setFocusPolicy(Qt.FocusPolicy.TabFocus if text_name else Qt.FocusPolicy.NoFocus)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidgetResizable(True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    return area


def empty(layout: QLayout) -> None:
    """Delete the widgets in a layout."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
