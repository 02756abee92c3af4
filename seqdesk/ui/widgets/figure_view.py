"""A figure in the window: fitted to the room, scrolled where it needs more, and zoomed on request."""

from functools import partial
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent, QShowEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QGraphicsView, QWidget

from seqdesk.core.figures import Figure
from seqdesk.core.style import Style
from seqdesk.plots.canvas import Canvas
from seqdesk.plots.drawing import plan_for
from seqdesk.plots.plan import Plan
from seqdesk.plots.scene import FigureItem
from seqdesk.ui.tasks import in_turns

_PIXELS_PER_POINT = 1.5
_SMALLEST = 0.72  # to avoid scrolling, a figure shrinks this far and no further
_SMALLEST_WHOLE = 0.5
_MOST_ZOOM = 8.0
_ZOOM_KEYS = {Qt.Key.Key_Plus: 1.25, Qt.Key.Key_Equal: 1.25, Qt.Key.Key_Minus: 0.8, Qt.Key.Key_0: 0.0}


class FigureView(pg.GraphicsView):
    selected = Signal(object)  # the Query of a clicked edge, cell or pattern
    style_edited = Signal(object)  # the Style, after a node was dragged
    value_picked = Signal(float)  # on a histogram's axis

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent, background="w")
        self.figure: Figure | None = None
        self.figure_style = Style()
        self._fit = self._zoom = 1.0
        self._stale = self._drawing = False
        self._drawn_size = QSize()
        self.item = FigureItem()
        self.item.selected.connect(self.selected)
        self.item.picked.connect(self.value_picked)
        self.item.moved.connect(self._move_node)
        self.addItem(self.item)
        self.setAntialiasing(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.setAccessibleName("Figure")
        self.setMinimumSize(160, 120)

    def show_figure(self, figure: Figure | None, style: Style) -> None:
        """None empties the view. A hidden view waits until it is shown."""
        if figure is self.figure and style == self.figure_style:
            return
        if figure is not self.figure:
            self.item.query = None
        if not (figure and self.figure and figure.name == self.figure.name):
            self._zoom = 1.0
            self.verticalScrollBar().setValue(0)
            self._show_canvas(Canvas(style))  # the old figure must not stand under the new one's caption
        self.figure, self.figure_style = figure, style
        self.setAccessibleName(figure.title if figure else "Figure")
        self.setAccessibleDescription(figure.caption if figure else "")
        self._redraw()

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        """Magnify about a point of the view; 0 resets. It gets no smaller than it must to show whole."""
        point = self.viewport().rect().center() if about is None else about.toPoint()
        held = self.mapToScene(point)
        canvas, scale = self.item.canvas, _PIXELS_PER_POINT * self._fit
        whole = min((self.width() - 4) / max(canvas.width, 1), (self.height() - 4) / max(canvas.height, 1)) / scale
        self._zoom = min(max(self._zoom * factor, min(whole, 1.0)), _MOST_ZOOM) if factor else 1.0
        self._magnify()
        drift = self.mapFromScene(held) - point
        for bar, step in ((self.horizontalScrollBar(), drift.x()), (self.verticalScrollBar(), drift.y())):
            bar.setValue(bar.value() + step)

    def sizeHint(self) -> QSize:
        return QSize(640, 420)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._stale:
            self._redraw()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        if event is None:  # pyqtgraph's constructor calls this with none
            return
        QGraphicsView.resizeEvent(self, event)
        if self.size() != self._drawn_size:  # a scroll bar that comes or goes resizes only the viewport
            self._redraw()

    def updateMatrix(self, propagate: Any = True) -> None:
        """pyqtgraph would stretch the scene over the view."""

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom_by(1.0015 ** event.angleDelta().y(), event.position())
        else:
            QGraphicsView.wheelEvent(self, event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        factor = next((factor for key, factor in _ZOOM_KEYS.items() if key == event.key()), None)
        if factor is None:
            QGraphicsView.keyPressEvent(self, event)
        else:
            self.zoom_by(factor)

    def _move_node(self, style: Style, dropped: bool) -> None:
        self.figure_style = style
        self._redraw()
        if dropped:
            self.style_edited.emit(style)

    def _redraw(self) -> None:
        """In turns, since a figure of many panels or codes would stall the window: the plan, each panel, the paint."""
        self._stale = True
        if self.isVisible() and not self._drawing:
            self._drawing = True
            in_turns(self, self._plan)

    def _plan(self) -> None:
        self._stale, self._drawing, self._drawn_size = False, False, self.size()
        if self.figure:
            self._go_on(self.figure, *self._fitted(plan_for(self.figure, self.figure_style)))

    def _go_on(self, figure: Figure, canvas: Canvas, fit: float) -> None:
        self._drawing = True
        in_turns(self, partial(self._draw_panel, figure, canvas, fit))

    def _draw_panel(self, figure: Figure, canvas: Canvas, fit: float) -> None:
        self._drawing = False  # even if this fails
        if figure is self.figure:
            scale = _PIXELS_PER_POINT * fit * self._zoom
            seen = QRectF(0, self.verticalScrollBar().value() / scale, canvas.width, self.height() / scale)
            if canvas.catch_up(seen, most=1):
                self._go_on(figure, canvas, fit)
                return
            self._fit = fit
            self._show_canvas(canvas)
        if self._stale:
            self._redraw()

    def _show_canvas(self, canvas: Canvas) -> None:
        self.item.show_canvas(canvas)
        self.setSceneRect(self.item.boundingRect())
        self._magnify()

    def _fitted(self, plan: Plan) -> tuple[Canvas, float]:
        """With the scale at which to show it."""
        width, height = (self.width() - 4) / _PIXELS_PER_POINT, (self.height() - 4) / _PIXELS_PER_POINT
        fit = plan.scale_for(width, height)
        if fit >= (_SMALLEST_WHOLE if plan.whole else _SMALLEST):
            return plan.drawn(width / fit, height / fit, lazily=True), fit
        width -= (self.verticalScrollBar().sizeHint().width() + 4) / _PIXELS_PER_POINT
        fit = min(max(width / plan.least_width(), _SMALLEST), 0.9)
        width = max(width / fit, plan.least_width())
        return plan.drawn(width, max(height / fit, plan.least_height(width)), lazily=True), fit

    def _magnify(self) -> None:
        scale = _PIXELS_PER_POINT * self._fit * self._zoom
        self.setTransform(QTransform.fromScale(scale, scale))
