"""A pattern as a row of chips in its codes' colours, in figures and in tables."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPainterPath

from seqdesk.core.style import Style
from seqdesk.plots.canvas import LEFT, Canvas, Stroke, box
from seqdesk.plots.colours import RULE, WHITE, colour_of, ink_on
from seqdesk.plots.lettering import Face

_PADDING, _GAP, _HEIGHT, _NARROWEST = 0.45, 0.95, 1.45, 1.8  # in font sizes


def paint_chips(painter: QPainter, area: QRectF, codes: Sequence[str], style: Style) -> None:
    """From the left of `area`, at the size of the painter's font. Names are shortened to fit."""
    canvas = Canvas(style)
    draw_chips(canvas, QRectF(area), codes, Face(painter.font().family(), painter.fontInfo().pixelSize() * 0.95))
    canvas.paint(painter)


def chips_width(codes: Sequence[str], style: Style, face: Face) -> float:
    """The room that they need with nothing shortened. For a table, `face` is Face(family, pixel size)."""
    return sum(face.width(style.shown(code)) for code in codes) + _trimmings(len(codes), face)


def draw_chips(canvas: Canvas, area: QRectF, codes: Sequence[str], face: Face, across: float = LEFT) -> None:
    style, size, y = canvas.style, face.size, area.center().y()
    fitting = max(1, int((area.width() / size + _GAP) / (_NARROWEST + 2 * _PADDING + _GAP)))
    if len(codes) > fitting and chips_width(codes, style, face) > area.width():
        codes = [*codes[: fitting - 1], "…"]
    names = [style.shown(code) for code in codes]
    room = _fair_share([face.width(name) for name in names], area.width() - _trimmings(len(codes), face))
    names = [face.elided(name, room) for name in names]
    x = area.left() + across * (area.width() - sum(map(face.width, names)) - _trimmings(len(codes), face))
    height = min(area.height() - 1, _HEIGHT * size)
    for place, (code, name) in enumerate(zip(codes, names, strict=True)):
        if place:
            draw_link(canvas, x, y, face)
        chip = QRectF(x, y - height / 2, face.width(name) + 2 * _PADDING * size, height)
        colour = WHITE if style.greyscale else colour_of(code, style)
        canvas.shape(box(chip, size / 3), colour, Stroke(RULE) if style.greyscale else None)
        canvas.text(chip.center().x(), y, name, face, colour=ink_on(colour))
        x = chip.right() + _GAP * size


def draw_link(canvas: Canvas, x: float, y: float, face: Face) -> None:
    """The chevron before a chip that starts at `x`."""
    size = face.size
    chevron = QPainterPath(QPointF(x - 0.6 * size, y - size / 4))
    chevron.lineTo(x - 0.35 * size, y)
    chevron.lineTo(x - 0.6 * size, y + size / 4)
    canvas.shape(chevron, None, Stroke(RULE, size / 9))


def _trimmings(count: int, face: Face) -> float:
    return (2 * _PADDING * count + _GAP * max(count - 1, 0)) * face.size


def _fair_share(widths: list[float], room: float) -> float:
    """The width to which the longest names are cut so that all fit."""
    for place, width in enumerate(sorted(widths)):
        if width * (len(widths) - place) > room:
            return room / (len(widths) - place)
        room -= width
    return max(widths, default=0.0)
