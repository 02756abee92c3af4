"""Makes Tab follow the layout. By itself it follows the order in which widgets were made."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QScrollArea, QSplitter, QWidget


def order_tab_stops(*roots: QWidget) -> None:
    for first, second in pairwise(stop for root in roots for stop in _stops(root)):
        QWidget.setTabOrder(first, second)


def focus_first(root: QWidget) -> None:
    next((stop for stop in _stops(root) if stop.isEnabled() and stop.isVisibleTo(root)), root).setFocus()


def bring_into_view(focused: QWidget | None) -> None:
    """A scroll area follows the focus only when that comes from inside it."""
    if focused and focused.isVisible() and focused.visibleRegion().isEmpty():
        outer = focused.parentWidget()
        while outer:
            if isinstance(outer, QScrollArea):
                outer.ensureWidgetVisible(focused)
            outer = outer.parentWidget()


def _stops(part: QWidget | QLayout | None) -> Iterator[QWidget]:
    if isinstance(part, QWidget) and part.focusPolicy() & Qt.FocusPolicy.TabFocus:
        yield part
    for inner in _contents(part):
        yield from _stops(inner)


def _contents(part: QWidget | QLayout | None) -> list[QWidget | QLayout | None]:
    if isinstance(part, QLayout):
        return [item.widget() or item.layout() for item in map(part.itemAt, range(part.count())) if item]
    if isinstance(part, QSplitter):
        return [*map(part.widget, range(part.count()))]
    if isinstance(part, QScrollArea):
        return [part.widget()]
    return [part.layout()] if part else []
