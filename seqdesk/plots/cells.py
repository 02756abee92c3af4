"""A grid of filled cells: a picture on screen and in PNG, and rectangles in SVG and PDF."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPaintEngine, QPainter

from seqdesk.core.figures import Flags
from seqdesk.plots.canvas import HATCH_DIRECTIONS, HATCH_SPACING, Canvas, Stroke
from seqdesk.plots.colours import WHITE, Fill, ink_on

MOST_RECTANGLES = 15_000  # more are slow to open, and Qt holds the GIL while it compresses a PDF's page
_BAND_PIXELS = 300_000  # and while it compresses a picture
_BAND_OVERLAP = 6
_HATCH_DENSITY, _SHARP_DENSITY = 300 / 72, 3.0  # pixels to the point
_MARKS = {
    "slash": [(0.1 + 0.9j, 0.9 + 0.1j)],
    "cross": [(0j, 1 + 1j), (1 + 0j, 1j)],
    "corner": [(0.68 + 0.04j, 0.96 + 0.32j)],
}
Indices = NDArray[np.integer]


def draw_cells(canvas: Canvas, area: QRectF, cells: Indices, fills: Sequence[Fill], sharing: int = 1) -> None:
    """`cells` are indices into `fills`, or -1 for none. `sharing` grids divide the limit on rectangles."""
    fills = [*fills, Fill(WHITE)]
    textured = any(fill.texture for fill in fills)

    def paint(painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        raster = _is_raster(painter)
        if not raster and not textured and _run_starts(cells).sum() <= MOST_RECTANGLES / sharing:
            _paint_rectangles(painter, area, cells, fills)
        elif textured:
            density = min(painter.deviceTransform().m11(), _HATCH_DENSITY) if raster else _HATCH_DENSITY
            _paint_picture(painter, area, _hatched(cells, fills, area, density))
        else:
            pixels = _rgb([fill.colour for fill in fills])[cells]
            for axis, length in enumerate(() if raster else (area.height(), area.width())):  # or viewers would blur it
                pixels = pixels.repeat(max(1, int(length * _SHARP_DENSITY / pixels.shape[axis])), axis)
            _paint_picture(painter, area, pixels)

    canvas.add(area, paint)


def draw_rulings(canvas: Canvas, area: QRectF, rows: int, columns: int, stroke: Stroke) -> None:
    x, y = np.linspace(area.left(), area.right(), columns + 1), 1j * np.linspace(area.top(), area.bottom(), rows + 1)
    canvas.segments(area, np.append(x + y[0], x[0] + y), np.append(x + y[-1], x[-1] + y), stroke)


def draw_marks(canvas: Canvas, area: QRectF, kind: str, chosen: Flags, colour: str) -> None:
    """A "dot", or one of the marks made of lines, in each chosen cell."""
    row, column = np.nonzero(chosen)
    if not len(row):
        return
    wide, tall = area.width() / chosen.shape[1], area.height() / chosen.shape[0]

    def at(within: complex) -> NDArray[np.complex128]:
        return area.left() + (column + within.real) * wide + 1j * (area.top() + (row + within.imag) * tall)

    if kind == "dot":
        canvas.dots(area, at(0.5 + 0.5j), min(wide, tall, 12) * 0.15, colour)
    else:
        for start, end in _MARKS[kind]:
            canvas.segments(area, at(start), at(end), Stroke(colour, 0.8 if colour == WHITE else 0.35))


def _run_starts(cells: Indices) -> NDArray[np.bool_]:
    """[column, row]: where a colour starts, going down each column. Sorted sessions make these runs long."""
    return np.diff(cells.T, axis=1, prepend=-2) != 0


def _paint_rectangles(painter: QPainter, area: QRectF, cells: Indices, fills: Sequence[Fill]) -> None:
    rows, columns = cells.shape
    starts = np.flatnonzero(_run_starts(cells))
    column, row = np.divmod(starts, rows)
    wide, tall = area.width() / columns, area.height() / rows
    lefts, tops = area.left() + column * wide, area.top() + row * tall
    heights, runs = np.diff(starts, append=cells.size) * tall, cells[row, column]
    painter.setPen(Qt.PenStyle.NoPen)
    for index in np.unique(runs[runs >= 0]):
        painter.setBrush(QColor(fills[index].colour))
        chosen = np.column_stack([lefts, tops, heights])[runs == index].tolist()
        painter.drawRects([QRectF(left, top, wide, height) for left, top, height in chosen])


def _paint_picture(painter: QPainter, area: QRectF, pixels: NDArray[np.uint32]) -> None:
    """In a vector file, as bands that overlap, so that no seam shows."""
    rows, columns = pixels.shape
    step, tall = rows if _is_raster(painter) else max(_BAND_PIXELS // columns, 1), area.height() / rows
    for top in range(0, rows, step):
        band = pixels[top : top + step + _BAND_OVERLAP]
        painter.drawImage(QRectF(area.left(), area.top() + top * tall, area.width(), len(band) * tall), _image(band))


def _is_raster(painter: QPainter) -> bool:
    return painter.paintEngine().type() == QPaintEngine.Type.Raster


def _hatched(cells: Indices, fills: Sequence[Fill], area: QRectF, density: float) -> NDArray[np.uint32]:
    height, width = (int(np.clip(length * density, 1, 3000)) for length in (area.height(), area.width()))
    cells = cells[np.arange(height) * cells.shape[0] // height][:, np.arange(width) * cells.shape[1] // width]
    textures, tiles = np.array([fill.texture for fill in fills], np.uint8)[cells], _hatchings(density)
    period = tiles.shape[1]
    inked = tiles[textures, (np.arange(height) % period)[:, None], np.arange(width) % period]
    grounds, inks = _rgb([fill.colour for fill in fills]), _rgb([ink_on(fill.colour) for fill in fills])
    return np.where(inked, inks[cells], grounds[cells])


def _hatchings(density: float) -> NDArray[np.bool_]:
    """[texture, y, x]: a tile of each."""
    period = max(3, round(HATCH_SPACING * 1.2 * density))
    y, x = np.mgrid[:period, :period]
    tiles = np.zeros((len(HATCH_DIRECTIONS) + 1, period, period), bool)
    for tile, directions in zip(tiles[1:], HATCH_DIRECTIONS, strict=True):
        for direction in directions:
            tile |= (x * direction.imag - y * direction.real) % period < max(1, period / 8)
    return tiles


def _rgb(colours: Sequence[str]) -> NDArray[np.uint32]:
    return np.array([QColor(colour).rgb() for colour in colours], np.uint32)


def _image(pixels: NDArray[np.uint32]) -> QImage:
    pixels = np.ascontiguousarray(pixels)
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_RGB32).copy()
