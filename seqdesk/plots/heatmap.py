"""Tables of coloured cells, with a colour bar."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainterPath

from seqdesk.core.figures import Flags, Floats, Heatmap, HeatmapPanel, Palette
from seqdesk.core.query import Query
from seqdesk.core.style import Style
from seqdesk.plots import axes
from seqdesk.plots.canvas import BOTTOM, CENTRE, LEFT, RIGHT, TOP, Canvas, Spot, Stroke, box
from seqdesk.plots.cells import draw_cells, draw_marks, draw_rulings
from seqdesk.plots.colour_bar import ColourBar
from seqdesk.plots.colours import INK, MUTED, RULE, WHITE, in_order, ink_on
from seqdesk.plots.legend import Key, swatch
from seqdesk.plots.lettering import Face, number
from seqdesk.plots.plan import Plan, message_plan, starts_row
from seqdesk.plots.reduction import remembered, strongest

MOST_NAMES = 80
_MOST_NUMBERS = 1000
_SLANT = math.sqrt(0.5)


def plan_heatmap(figure: Heatmap, style: Style) -> Plan:
    if not figure.rows or not figure.columns:
        return message_plan("There is nothing to draw.", style)
    return _Heatmap(figure, style).plan()


@remembered
def _busiest(figure: Heatmap) -> tuple[Flags, Flags]:
    """The rows and columns to draw."""
    most = max(12, min(MOST_NAMES, int(150 / math.sqrt(len(figure.panels)))))
    sizes = [np.fmax(abs(panel.values), 0) for panel in figure.panels]
    rows, columns = (np.sum([size.sum(axis=axis) for size in sizes], axis=0) for axis in (1, 0))
    if figure.rows == figure.columns:
        rows = columns = rows + columns
    return strongest(rows, most), strongest(columns, most)


class _Heatmap:
    def __init__(self, figure: Heatmap, style: Style) -> None:
        self.figure, self.style, self.face = figure, style, Face.of(style)
        rows, columns = _busiest(figure)
        self.rows = self._ordered(figure.rows, figure.row_palette, rows)
        self.columns = self._ordered(figure.columns, figure.column_palette, columns)
        self.values = [self._shown(panel.values) for panel in figure.panels]
        self.extremes = axes.span(*self.values, 0)
        self.bar = ColourBar(figure, self.extremes, style)
        many = max(len(self.rows), len(self.columns)) > 24
        self.names = self.face.scaled(0.78 if many else 0.88 if len(self.values) > 2 else 0.94)
        self.row_names = [self.names.elided(style.shown(figure.rows[at]), 26 * self.names.size) for at in self.rows]
        self.column_names = [
            self.names.elided(style.shown(figure.columns[at]), 26 * self.names.size) for at in self.columns
        ]
        self.left = self.names.widest(self.row_names) + 4 + self.face.line + 4
        self._choose_cell()
        self._choose_slant()

    def _ordered(self, names: tuple[str, ...], palette: Palette, kept: Flags) -> list[int]:
        return [at for at in in_order(names, palette, self.style) if kept[at]]

    def _shown(self, cells: np.ndarray) -> np.ndarray:
        return cells[np.ix_(self.rows, self.columns)]

    def _flags(self, flags: Flags | None) -> Flags:
        return np.zeros(self.values[0].shape, bool) if flags is None else self._shown(flags)

    def _choose_cell(self) -> None:
        """The least size of a cell, and whether it holds its number."""
        panels = self.figure.panels
        marks = "*" * any(panel.bold is not None for panel in panels) + "†" * any(
            panel.doubtful is not None for panel in panels
        )
        self.digits = self.face.strong.widest([number(end, self.figure.decimals) + marks for end in self.extremes])
        wide = self.digits * 0.7 + 1.5
        self.numbered = (
            len(self.columns) * wide <= 48 * self.face.size and sum(v.size for v in self.values) <= _MOST_NUMBERS
        )
        self.cell = (wide, 1.5 * self.names.size) if self.numbered else (1.12 * self.names.size,) * 2

    def _choose_slant(self) -> None:
        """Column names lie level if they have room, else they slant, or stand upright where that would not fit."""
        names, panels = self.names, min(len(self.values), 2)
        words = [word.strip() for name in self.column_names for word in names.broken(name, 0)]
        widths = np.array([names.width(name) for name in self.column_names])
        room = max(names.widest(words), widths.max() / 2.2, self.cell[0] - 6)
        lines = max(len(names.broken(name, room)) for name in self.column_names)
        if lines <= 3 and room + 6 <= max(
            self.cell[0], min(11 * names.size, 42 * self.face.size / len(widths) / panels)
        ):
            self.angle, self.cell, depth = 0, (room + 6, self.cell[1]), lines * names.line
        elif self.numbered and (widths * _SLANT <= self.left + (np.arange(len(widths)) + 0.5) * self.cell[0]).all():
            self.angle, depth = -45, (widths.max() + self.names.size) * _SLANT
        else:
            self.angle, depth = -90, widths.max()
        self.depth = depth + 3 + self.face.line + 3

    def plan(self) -> Plan:
        size, (wide, tall), rows, columns = self.face.size, self.cell, len(self.rows), len(self.columns)
        best = max(wide, min(4.4 * size, 40 * size / columns))
        left_out = rows < len(self.figure.rows) or columns < len(self.figure.columns)
        note = (
            f"The {rows} of {len(self.figure.rows):,} rows and {columns} of {len(self.figure.columns):,} columns "
            "with the largest values are drawn."
        )
        return Plan(
            style=self.style,
            titles=[panel.title for panel in self.figure.panels],
            least=(max(columns * wide, 6 * size), max(rows * tall, 6 * size) + self.depth),
            best=(max(columns * best, 8 * size), max(rows * max(tall, min(best, 3 * size)), 8 * size) + self.depth),
            most=(max(columns * max(wide, 7 * size), 10 * size), max(rows * 5 * size, 10 * size) + self.depth),
            flattest=columns / rows * (2.2 if self.numbered else 1.5),
            tallest=rows / columns,
            trimmings=(0, self.depth),
            gutters=(self.left, 1.2 * size + self.bar.width()),
            draw=self._draw,
            legends=[self._keys()],
            notes=[note] * left_out,
        )

    def _keys(self) -> list[Key]:
        figure, keys = self.figure, []
        if any(self._flags(panel.bold).any() for panel in figure.panels):
            keys.append(Key(f"{'*' if self.numbered else '•'} {figure.bold_label}"))
        if any(self._flags(panel.doubtful).any() for panel in figure.panels):
            keys.append(
                Key(f"† {figure.doubtful_label}")
                if self.numbered
                else Key(figure.doubtful_label, partial(_symbol, "corner"))
            )
        if self._slashed:
            keys.append(Key("Below zero", partial(_symbol, "slash")))
        if any(np.isnan(values).any() for values in self.values):
            keys.append(
                Key(figure.missing_label, partial(_symbol, "cross"))
                if self.style.greyscale
                else swatch(figure.missing_label, self.bar.fills[-1])
            )
        return keys

    @property
    def _slashed(self) -> bool:
        return self.style.greyscale and self.figure.diverging and not self.numbered

    def _draw(self, areas: list[QRectF], place: int, canvas: Canvas) -> None:
        above = self.depth if self.angle == -90 else 0.0  # where they can be seen with the first rows of a long table
        grids = [area.adjusted(0, above, 0, above - self.depth) for area in areas]
        panel, values, grid = self.figure.panels[place], self.values[place], grids[place]
        self._draw_cells(canvas, panel, values, grid)
        self._draw_column_names(canvas, grid)
        if starts_row(grids, grid):
            for name, y in zip(self.row_names, _middles(grid.top(), grid.bottom(), len(self.rows)), strict=True):
                canvas.text(grid.left() - 4, y, name, self.names, RIGHT)
            axes.draw_title_beside(canvas, grid.left() - self.left, grid, self.figure.row_label)
        canvas.probes.append(partial(self._probe, panel, grid))
        canvas.finders.append(partial(self._find, panel, grid))
        if place == 0:
            left = max(other.right() for other in grids) + 1.2 * self.face.size
            self.bar.draw(canvas, left, grid, grid.height() + self.depth - above)

    def _draw_cells(self, canvas: Canvas, panel: HeatmapPanel, values: Floats, grid: QRectF) -> None:
        cells = self.bar.shades_of(values)
        draw_cells(canvas, grid, cells, self.bar.fills)
        draw_rulings(canvas, grid, len(self.rows), len(self.columns), Stroke("#ececec", 0.5 if self.numbered else 0.3))
        canvas.rect(grid, None, Stroke(RULE, 0.5))
        light = np.array([ink_on(fill.colour) == WHITE for fill in self.bar.fills])[cells]
        bold, doubtful = self._flags(panel.bold), self._flags(panel.doubtful)
        marks = {"cross": np.isnan(values) & self.style.greyscale, "slash": (values < 0) & self._slashed}
        if self.numbered:
            self._draw_numbers(canvas, values, grid, light, bold, doubtful)
        else:
            marks |= {"dot": bold, "corner": doubtful}
        for kind, chosen in marks.items():
            for colour, those in ((WHITE, chosen & light), (INK if kind == "dot" else MUTED, chosen & ~light)):
                draw_marks(canvas, grid, kind, those, colour)

    def _draw_numbers(
        self, canvas: Canvas, values: Floats, grid: QRectF, light: Flags, bold: Flags, doubtful: Flags
    ) -> None:
        rows, columns = values.shape
        face = self.face.scaled(
            min(0.95, (grid.width() / columns - 1.5) / self.digits, grid.height() / rows / self.face.line)
        )
        strong, x, y = (
            face.strong,
            _middles(grid.left(), grid.right(), columns),
            _middles(grid.top(), grid.bottom(), rows),
        )
        for row, column in np.argwhere(~np.isnan(values)).tolist():
            text = (
                number(values[row, column], self.figure.decimals)
                + "*" * int(bold[row, column])
                + "†" * int(doubtful[row, column])
            )
            canvas.text(
                x[column],
                y[row],
                text,
                strong if bold[row, column] else face,
                colour=WHITE if light[row, column] else INK,
            )

    def _draw_column_names(self, canvas: Canvas, grid: QRectF) -> None:
        count, y = len(self.columns), grid.bottom() + 3
        for name, x in zip(self.column_names, _middles(grid.left(), grid.right(), count), strict=True):
            if self.angle == -90:
                canvas.text(x, grid.top() - 3, name, self.names, LEFT, angle=-90)
            elif self.angle:
                canvas.text(x, y + 2, name, self.names, RIGHT, angle=self.angle)
            else:
                canvas.lines(x, y, self.names.wrapped(name, grid.width() / count - 5.4, 3), self.names, CENTRE, TOP)
        title = self.face.elided(self.figure.column_label, grid.width() + (self.left if len(self.values) == 1 else 6))
        y, side = (grid.top() - self.depth, TOP) if self.angle == -90 else (grid.bottom() + self.depth, BOTTOM)
        canvas.text(grid.center().x(), y, title, self.face, CENTRE, side)

    def _probe(self, panel: HeatmapPanel, grid: QRectF, point: QPointF) -> Spot | None:
        if not grid.contains(point):
            return None
        figure, wide, tall = self.figure, grid.width() / len(self.columns), grid.height() / len(self.rows)
        down = min(int((point.y() - grid.top()) / tall), len(self.rows) - 1)
        across = min(int((point.x() - grid.left()) / wide), len(self.columns) - 1)
        cell = self.rows[down], self.columns[across]
        names, value = (figure.rows[cell[0]], figure.columns[cell[1]]), panel.values[cell]
        lines = [
            f"{figure.row_label}: {self.style.shown(names[0])}",
            f"{figure.column_label}: {self.style.shown(names[1])}",
            figure.missing_label if np.isnan(value) else f"{figure.value_label}: {number(value, figure.decimals)}",
        ]
        flags = ((panel.bold, figure.bold_label), (panel.doubtful, figure.doubtful_label))
        lines += [label for flag, label in flags if flag is not None and flag[cell]]
        return Spot(
            "\n".join(lines), self._outline(grid, down, across), panel.query and replace(panel.query, codes=names)
        )

    def _find(self, panel: HeatmapPanel, grid: QRectF, query: Query) -> QPainterPath | None:
        if panel.query != replace(query, codes=()):
            return None
        row, column = self.figure.rows.index(query.codes[0]), self.figure.columns.index(query.codes[1])
        return self._outline(grid, self.rows.index(row), self.columns.index(column))

    def _outline(self, grid: QRectF, down: int, across: int) -> QPainterPath:
        wide, tall = grid.width() / len(self.columns), grid.height() / len(self.rows)
        return box(QRectF(grid.left() + across * wide, grid.top() + down * tall, wide, tall))


def _middles(start: float, end: float, count: int) -> list[float]:
    return [start + (place + 0.5) * (end - start) / count for place in range(count)]


def _symbol(kind: str, canvas: Canvas, area: QRectF) -> None:
    canvas.rect(area, None, Stroke(RULE, 0.4))
    draw_marks(canvas, area, kind, np.ones((1, 1), bool), MUTED)
