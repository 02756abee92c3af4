"""A figure as a list of marks, in points, which any QPainter can replay: the screen's, an image's or a page's."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike, NDArray
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPainterPath, QPen

from seqdesk.core.query import Query
from seqdesk.core.style import Style
from seqdesk.plots.colours import INK, WHITE, Fill, brightness, ink_on, mixed
from seqdesk.plots.lettering import FINENESS, Face, printable

LEFT = TOP = 0.0
CENTRE = 0.5
RIGHT = BOTTOM = 1.0
_TINY = 0.005
_LINES_AT_ONCE = 100  # Qt holds the GIL for each call
HATCH_SPACING = 4.0
HATCH_DIRECTIONS: tuple[tuple[complex, ...], ...] = (
    (1 - 1j,), (1 + 1j,), (1j,), (1 - 1j, 1 + 1j), (1,), (1, 1j),
)  # fmt: skip


@dataclass(frozen=True)
class Stroke:
    colour: str
    width: float = 0.6
    dashes: tuple[float, ...] = ()  # on and off, in points
    rounded: bool = False  # at its ends


@dataclass(frozen=True)
class Spot:
    """What lies under the pointer."""

    tip: str  # plain text
    outline: QPainterPath | None = None
    query: Query | None = None
    move: Callable[[QPointF], Style] | None = None  # a node: the style in which it stands at that point
    pick: Callable[[QPointF], tuple[float, QPainterPath]] | None = None  # an axis: its value there, and a guide line


@dataclass(frozen=True)
class Label:
    text: str
    face: Face
    colour: str
    anchor: QPointF
    offset: QPointF  # from the anchor to the start of the baseline, before turning
    angle: float


class Canvas:
    """Shapes are painted in the order given, and all text above them."""

    def __init__(self, style: Style, width: float = 0.0, height: float = 0.0) -> None:
        self.style = style
        self.face = Face.of(style)
        self.width, self.height = width, height
        self.labels: list[Label] = []
        self.probes: list[Callable[[QPointF], Spot | None]] = []
        self.finders: list[Callable[[Query], QPainterPath | None]] = []  # the outline of what a query stands for
        self._marks: list[tuple[QRectF, Callable[[QPainter], None]]] = []
        self._deferred: list[tuple[QRectF, Callable[[Canvas], None]]] = []

    def defer(self, area: QRectF, draw: Callable[[Canvas], None]) -> None:
        """`draw` adds what lies level with `area`."""
        self._deferred.append((QRectF(0, area.top() - 12, self.width, area.height() + 24), draw))

    def catch_up(self, exposed: QRectF | None = None, most: int | None = None) -> int:
        """Draw what was deferred and is now exposed, or the first `most` parts of it. Returns how many were drawn."""
        due = [part for part in self._deferred if exposed is None or exposed.intersects(part[0])][:most]
        for part in due:
            self._deferred.remove(part)
            part[1](self)
        return len(due)

    def add(self, bounds: QRectF, paint: Callable[[QPainter], None]) -> None:
        self._marks.append((bounds.adjusted(-8, -8, 8, 8), paint))

    def shape(
        self, path: QPainterPath, fill: Fill | str | None = None, stroke: Stroke | None = None, smooth: bool = True
    ) -> None:
        """Areas that touch are drawn with `smooth` off, or a pale seam would show between them."""
        brush = _brush(fill.colour if isinstance(fill, Fill) else fill, self.style.greyscale)
        pen = _pen(stroke, self.style.greyscale)

        def paint(painter: QPainter) -> None:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, smooth)
            painter.setPen(pen)
            painter.setBrush(brush)
            painter.drawPath(path)

        self.add(path.controlPointRect(), paint)
        if isinstance(fill, Fill) and fill.texture and not path.isEmpty():
            for direction in HATCH_DIRECTIONS[fill.texture - 1]:
                self.shape(_hatching(path, direction), None, Stroke(ink_on(fill.colour), 0.5))

    def rect(self, area: QRectF, fill: Fill | str | None = None, stroke: Stroke | None = None) -> None:
        self.shape(box(area), fill, stroke)

    def line(self, x1: float, y1: float, x2: float, y2: float, stroke: Stroke) -> None:
        path = QPainterPath(QPointF(x1, y1))
        path.lineTo(x2, y2)
        self.shape(path, None, stroke)

    def segments(
        self, bounds: QRectF, starts: NDArray[np.complexfloating], ends: NDArray[np.complexfloating], stroke: Stroke
    ) -> None:
        """Many short or crossing lines, which Qt paints far faster one by one than as a path."""
        pen = _pen(stroke, self.style.greyscale)
        lines = np.column_stack([starts.real, starts.imag, ends.real, ends.imag])

        def paint(painter: QPainter) -> None:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen)
            batch = PrimitiveArray(QLineF, 4)  # no object for each line: freeing one waits for the GIL
            for first in range(0, len(lines), _LINES_AT_ONCE):
                batch.resize(min(_LINES_AT_ONCE, len(lines) - first))
                batch.ndarray()[:] = lines[first : first + _LINES_AT_ONCE]
                painter.drawLines(*batch.drawargs())

        self.add(bounds, paint)

    def dots(self, bounds: QRectF, centres: NDArray[np.complexfloating], radius: float, colour: str) -> None:
        """As the round ends of tiny lines: a circle takes eight times the room in a PDF."""
        self.segments(bounds, centres - _TINY, centres + _TINY, Stroke(colour, 2 * radius, rounded=True))

    def text(
        self,
        x: float,
        y: float,
        text: str,
        face: Face,
        across: float = CENTRE,
        down: float = CENTRE,
        colour: str = INK,
        angle: float = 0.0,
    ) -> None:
        """`across` and `down` say which point of the line stands at x, y; it is turned clockwise about that."""
        if text:
            offset = QPointF(-across * face.width(text), (0.5 - down) * face.line + 0.35 * face.size)
            self.labels.append(Label(printable(text), face, colour, QPointF(x, y), offset, angle))

    def lines(
        self,
        x: float,
        y: float,
        lines: Sequence[str],
        face: Face,
        across: float = CENTRE,
        down: float = CENTRE,
        colour: str = INK,
    ) -> None:
        top = y - down * len(lines) * face.line
        for place, line in enumerate(lines):
            self.text(x, top + place * face.line, line, face, across, TOP, colour)

    def spot(self, area: QRectF, tip: str) -> None:
        self.probes.append(lambda point: Spot(tip) if area.contains(point) else None)

    def spot_at(self, point: QPointF) -> Spot | None:
        return next(filter(None, (probe(point) for probe in reversed(self.probes))), None)

    def outline_of(self, query: Query | None) -> QPainterPath:
        if query is None:
            return QPainterPath()
        self.catch_up()
        outlines = (find(query) for find in self.finders)
        return next((outline for outline in outlines if outline is not None), QPainterPath())

    def paint(self, painter: QPainter, exposed: QRectF | None = None) -> None:
        self.catch_up(exposed)
        painter.save()
        for bounds, paint in self._marks:
            if exposed is None or exposed.intersects(bounds):
                paint(painter)
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        painter.scale(1 / FINENESS, 1 / FINENESS)
        self._paint_labels(painter, exposed)
        painter.restore()

    def _paint_labels(self, painter: QPainter, exposed: QRectF | None) -> None:
        face, colour = None, None
        top, bottom = (exposed.top(), exposed.bottom()) if exposed else (-math.inf, math.inf)
        for label in self.labels:
            reach = label.face.size + (label.face.width(label.text) if label.angle else 0)
            if not top - reach < label.anchor.y() < bottom + reach:
                continue
            if label.face is not face:
                face = label.face
                painter.setFont(face.font())
            if label.colour != colour:
                colour = label.colour
                painter.setPen(_pen(Stroke(colour), self.style.greyscale))
            if label.angle:
                painter.save()
                painter.translate(label.anchor * FINENESS)
                painter.rotate(label.angle)
                painter.drawText(label.offset * FINENESS, label.text)
                painter.restore()
            else:
                painter.drawText((label.anchor + label.offset) * FINENESS, label.text)


def box(area: QRectF, radius: float = 0.0) -> QPainterPath:
    path = QPainterPath()
    path.addRoundedRect(area, radius, radius)
    return path


def disc(x: float, y: float, radius: float) -> QPainterPath:
    path = QPainterPath()
    path.addEllipse(QPointF(x, y), radius, radius)
    return path


def polyline(x: ArrayLike, y: ArrayLike, connect: str = "finite") -> QPainterPath:
    """Through the points, with a gap at each NaN; with `connect="pairs"`, separate segments."""
    return pg.arrayToQPath(np.asarray(x, float), np.asarray(y, float), connect=connect)


def polygon(corners: Sequence[complex] | NDArray[np.complexfloating]) -> QPainterPath:
    path = QPainterPath(QPointF(corners[0].real, corners[0].imag))
    for corner in corners[1:]:
        path.lineTo(corner.real, corner.imag)
    path.closeSubpath()
    return path


def _hatching(path: QPainterPath, direction: complex) -> QPainterPath:
    """Parallel lines within a shape, in step with those of any other. Cut here, since Qt's SVG clips wrongly."""
    along = direction / abs(direction)
    corners = np.array([complex(point.x(), point.y()) for point in path.toFillPolygon().toList()]) / along
    starts, ends = corners[:-1], corners[1:]
    levels = np.arange(corners.imag.min() // HATCH_SPACING, corners.imag.max() / HATCH_SPACING) * HATCH_SPACING
    line, side = np.nonzero((starts.imag <= levels[:, None]) != (ends.imag <= levels[:, None]))
    steps = (ends - starts)[side]
    crossings = starts[side] + steps * (levels[line] - starts[side].imag) / steps.imag
    points = crossings[np.lexsort((crossings.real, line))] * along
    return polyline(points.real, points.imag, "pairs")


def _colour(colour: str, greyscale: bool) -> QColor:
    """From "#rrggbb" or "#aarrggbb"."""
    return QColor(colour[:-6] + mixed("#000000", WHITE, brightness(colour))[1:] if greyscale else colour)


@lru_cache(maxsize=2048)
def _brush(colour: str | None, greyscale: bool) -> QBrush:
    return pg.mkBrush(colour and _colour(colour, greyscale))


@lru_cache(maxsize=2048)
def _pen(stroke: Stroke | None, greyscale: bool) -> QPen:
    if stroke is None:
        return QPen(Qt.PenStyle.NoPen)
    cap = Qt.PenCapStyle.RoundCap if stroke.rounded else Qt.PenCapStyle.FlatCap
    pen = QPen(_colour(stroke.colour, greyscale), stroke.width, c=cap, j=Qt.PenJoinStyle.RoundJoin)
    if stroke.dashes:
        pen.setDashPattern([length / stroke.width for length in stroke.dashes])
    return pen
