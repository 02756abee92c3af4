"""Sessions by position: the index plot and the distribution plot."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from seqdesk.core.figures import Distribution, DistributionPanel, Flags, Floats, IndexPanel, IndexPlot, Palette
from seqdesk.core.style import Style
from seqdesk.core.words import counted
from seqdesk.plots import axes
from seqdesk.plots.canvas import RIGHT, Canvas, Spot, Stroke, box, polyline
from seqdesk.plots.cells import draw_cells
from seqdesk.plots.colours import MUTED, NEUTRAL, WHITE, Fill, fills_for, in_order
from seqdesk.plots.legend import Key, name_keys, swatch
from seqdesk.plots.lettering import Face
from seqdesk.plots.plan import Plan, starts_row
from seqdesk.plots.reduction import remembered, strongest

Names = tuple[tuple[str, ...], Palette]
MOST_KEYS = 30
_POSITION = "Position in session"
_MOST_CLIMB, _PIECE_COLUMNS = 4, 20  # an outline that rises and falls by more plot heights goes in pieces
_STRIP = 3.2  # the height of the count of sessions above a distribution, in font sizes


def plan_index(figure: IndexPlot, style: Style) -> Plan:
    size, count = style.font_size, len(figure.panels)
    beside = axes.depth_beside((0, max(panel.sessions for panel in figure.panels) + 1), Face.of(style), 0, whole=True)
    sampled = any(
        len(panel.cells) < panel.sessions or panel.cells.shape[1] < panel.positions for panel in figure.panels
    )
    fills = {names: _fills(*names, style, kept) for names, (kept, _) in _frequent(figure).items()}
    wide = count == 1 or figure.stacked
    return Plan(
        style=style,
        titles=[panel.title for panel in figure.panels],
        least=((24 if wide else 10) * size + beside, 11 * size),
        best=((50 if wide else 25) * size, (28 if count == 1 else 20 if count <= 4 else 13) * size),
        gutters=(1.2 * size, 0),
        columns=1 if figure.stacked else None,
        draw=partial(_draw_index, figure, beside, fills),
        legends=[_keys(names, palette, style, kept) for (names, palette), kept in _frequent(figure).items()],
        notes=["Where there are more sessions or positions than lines, evenly spaced ones are drawn."] * sampled,
    )


def plan_distribution(figure: Distribution, style: Style) -> Plan:
    size, count = style.font_size, len(figure.panels)
    most = max(panel.running.max(initial=1) for panel in figure.panels)
    beside = Face.of(style).small.widest([f"{most:,.0f}", "0.00"]) + 5
    totals = np.sum([panel.running @ panel.shares for panel in figure.panels], axis=0)
    kept = _most_frequent(totals)
    return Plan(
        style=style,
        titles=[panel.title for panel in figure.panels],
        least=((24 if count == 1 else 10) * size + beside, 15 * size),
        best=((50 if count == 1 else 25) * size, (28 if count == 1 else 22 if count <= 4 else 16) * size),
        gutters=(1.6 * size, 0),
        draw=partial(_draw_distribution, figure, beside, kept[0]),
        legends=[_keys(figure.names, figure.palette, style, kept)],
    )


def _most_frequent(totals: Floats) -> tuple[Flags, int]:
    """The names that get a colour and a key, and how many more occur."""
    kept = strongest(totals, MOST_KEYS) & (totals > 0)
    return kept, int((totals > 0).sum() - kept.sum())


@remembered
def _frequent(figure: IndexPlot) -> dict[Names, tuple[Flags, int]]:
    totals: dict[Names, Floats] = {}
    for panel in figure.panels:
        counts = np.bincount(panel.cells.ravel() + 1, minlength=len(panel.names) + 1)[1:].astype(float)
        totals[panel.names, panel.palette] = totals.get((panel.names, panel.palette), 0) + counts
    return {names: _most_frequent(counts) for names, counts in totals.items()}


def _keys(names: tuple[str, ...], palette: Palette, style: Style, frequent: tuple[Flags, int]) -> list[Key]:
    kept, others = frequent
    keys = name_keys(names, palette, style, set(np.flatnonzero(kept).tolist()))
    return keys + [swatch(counted(others, "rarer code"), _rare(style))] * (others > 0)


def _rare(style: Style) -> Fill:
    return Fill(WHITE, 4) if style.greyscale else Fill(NEUTRAL)


def _fills(names: tuple[str, ...], palette: Palette, style: Style, kept: Flags) -> list[Fill]:
    return [fill if keep else _rare(style) for fill, keep in zip(fills_for(names, palette, style), kept, strict=True)]


def _draw_index(
    figure: IndexPlot, beside: float, fills: dict[Names, list[Fill]], areas: list[QRectF], place: int, canvas: Canvas
) -> None:
    face, style, panel, area = canvas.face, canvas.style, figure.panels[place], areas[place]
    plot = area.adjusted(beside, 2, -2, -axes.depth_below(face))
    if panel.cells.size:
        draw_cells(canvas, plot, panel.cells, fills[panel.names, panel.palette], len(areas))
        canvas.probes.append(partial(_probe_index, panel, style, plot))
    rows = axes.counting_axis(max(panel.sessions, 1), plot.top(), plot.bottom(), face, upright=True)
    axes.draw_beside(canvas, rows, plot, labelled=panel.sessions > 0)
    _draw_positions(canvas, panel.positions, plot, area, areas)
    if starts_row(areas, area):
        axes.draw_title_beside(canvas, area.left() - face.line, plot, "Sessions")


def _draw_positions(canvas: Canvas, positions: int, plot: QRectF, area: QRectF, areas: list[QRectF]) -> None:
    lowest = not any(other.left() == area.left() and other.top() > area.top() for other in areas)
    axis = axes.counting_axis(max(positions, 1), plot.left(), plot.right(), canvas.face)
    axes.draw_below(canvas, axis, plot, _POSITION if lowest else "")


def _probe_index(panel: IndexPanel, style: Style, plot: QRectF, point: QPointF) -> Spot | None:
    if not plot.contains(point):
        return None
    rows, columns = panel.cells.shape
    row = min(int((point.y() - plot.top()) / plot.height() * rows), rows - 1)
    column = _column_at(plot, point, columns)
    cell = panel.cells[row, column]
    if cell < 0:
        return None
    return Spot(f"{style.shown(panel.names[cell])}\nPosition {column * panel.positions // columns + 1:,}")


def _column_at(plot: QRectF, point: QPointF, columns: int) -> int:
    return min(int((point.x() - plot.left()) / plot.width() * columns), columns - 1)


def _draw_distribution(
    figure: Distribution, beside: float, kept: Flags, areas: list[QRectF], place: int, canvas: Canvas
) -> None:
    face, style, panel, area = canvas.face, canvas.style, figure.panels[place], areas[place]
    order = [at for at in in_order(figure.names, figure.palette, style) if kept[at]]
    every = fills_for(figure.names, figure.palette, style)
    fills = [*(every[at] for at in order), _rare(style)]
    names = [*(style.shown(figure.names[at]) for at in order), "Rarer codes"]
    plot = area.adjusted(beside, (_STRIP + 1.5) * face.size, -2, -axes.depth_below(face))
    strip = QRectF(plot.left(), area.top() + face.size / 2, plot.width(), _STRIP * face.size)
    shares = np.column_stack([panel.shares[:, order], panel.shares @ ~kept])
    tops = plot.bottom() - shares.cumsum(axis=1) * plot.height()
    for layer in reversed(np.flatnonzero(shares.any(axis=0))):  # each covers the foot of the one before: no seams
        _fill_steps(canvas, plot, tops[:, layer], fills[layer])
    axes.draw_beside(canvas, axes.linear_axis((0, 1), plot.bottom(), plot.top(), face, upright=True), plot)
    _draw_positions(canvas, panel.positions, plot, area, areas)
    _draw_running(canvas, panel, strip)
    if starts_row(areas, area):
        axes.draw_title_beside(canvas, area.left() - 1.6 * face.size, plot, "Share")
        canvas.text(area.left() - face.size, strip.center().y(), "Sessions", face.small, angle=-90)
    if len(shares):
        canvas.probes.append(partial(_probe_distribution, panel, names, shares, plot))


def _draw_running(canvas: Canvas, panel: DistributionPanel, strip: QRectF) -> None:
    most = panel.running.max(initial=0)
    if most:
        _fill_steps(canvas, strip, strip.bottom() - panel.running / most * strip.height(), Fill(NEUTRAL))
        canvas.text(strip.left() - 4.5, strip.top(), f"{most:,.0f}", canvas.face.small, RIGHT)
    canvas.text(strip.left() - 4.5, strip.bottom() - 1, "0", canvas.face.small, RIGHT)
    x, y = [strip.left() - 2.5, strip.left(), strip.left(), strip.right()], [strip.top()] * 2 + [strip.bottom()] * 2
    canvas.shape(polyline(x, y), None, Stroke(MUTED))


def _fill_steps(canvas: Canvas, area: QRectF, tops: Floats, fill: Fill) -> None:
    """Touching columns that rise from the bottom of `area`.

    Qt is very slow to fill long, jagged outlines, so those go in pieces, which overlap to leave no seam.
    """
    edges = np.linspace(area.left(), area.right(), len(tops) + 1)
    jagged = abs(np.diff(tops)).sum() > _MOST_CLIMB * area.height()
    piece = _PIECE_COLUMNS if jagged else len(tops)
    for first in range(0, len(tops), piece):
        heights = tops[first : first + piece + 1]
        x = np.repeat(edges[first : first + len(heights) + 1], 2)
        path = polyline(x, np.concatenate([[area.bottom()], np.repeat(heights, 2), [area.bottom()]]), "all")
        path.closeSubpath()
        canvas.shape(path, fill, smooth=False)


def _probe_distribution(
    panel: DistributionPanel, names: list[str], shares: Floats, plot: QRectF, point: QPointF
) -> Spot | None:
    if not plot.contains(point):
        return None
    columns = len(shares)
    column = _column_at(plot, point, columns)
    heights = shares[column].cumsum() * plot.height()
    layer = int(np.searchsorted(heights, plot.bottom() - point.y(), side="right"))
    if layer == len(names):
        return None
    first, last = (-(-edge * panel.positions // columns) for edge in (column, column + 1))
    where = f"Position {last:,}" if last == first + 1 else f"Positions {first + 1:,} to {last:,}"
    wide, share = plot.width() / columns, shares[column, layer]
    outline = box(QRectF(plot.left() + column * wide, plot.bottom() - heights[layer], wide, share * plot.height()))
    return Spot(
        f"{names[layer]}: {share:.1%}\n{where}, reached by {counted(int(panel.running[column]), 'session')}", outline
    )
