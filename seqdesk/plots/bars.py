"""Horizontal bars, or dots with intervals."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainterPath

from seqdesk.core.figures import BarPanel, Bars, Floats, Series
from seqdesk.core.query import Query
from seqdesk.core.style import Style
from seqdesk.core.words import split_pattern
from seqdesk.plots import axes
from seqdesk.plots.axes import Axis
from seqdesk.plots.canvas import LEFT, RIGHT, Canvas, Spot, Stroke, box, polyline
from seqdesk.plots.colours import INK, MUTED, RULE, WHITE, Fill, colours_for, mixed
from seqdesk.plots.legend import Key, swatch
from seqdesk.plots.lettering import Face, number
from seqdesk.plots.plan import Plan, message_plan, starts_row
from seqdesk.plots.row_names import RowNames
from seqdesk.plots.series import (
    Look,
    any_flag,
    described,
    draw_marker,
    flag_keys,
    flagged,
    identity,
    looks_for,
    marker_key,
)

MOST_ROWS = 100
_MOST_MARKS = 1500  # over all panels and series
_STRIPE = "#f4f4f4"


def plan_bars(figure: Bars, style: Style) -> Plan:
    if not figure.categories or not all(panel.series for panel in figure.panels):
        return message_plan("There is nothing to draw.", style)
    return _Bars(figure, style).plan()


class _Bars:
    def __init__(self, figure: Bars, style: Style) -> None:
        self.figure, self.style, self.face = figure, style, Face.of(style)
        self.series = [series for panel in figure.panels for series in panel.series]
        self.count = min(len(figure.categories), MOST_ROWS, max(10, _MOST_MARKS // len(self.series)))
        self.names = figure.categories[: self.count]
        self.looks = looks_for(self.series, style)
        self.lanes = max(1, *(sum(not one.dashed for one in panel.series) for panel in figure.panels))
        alone = sum(not dashed for _, dashed in self.looks) == 1
        own = alone and figure.palette != "plain" and not figure.patterns and not style.greyscale
        self.row_colours = colours_for(figure.categories, figure.palette, style) if own else None
        self.row_names = RowNames(self.names, figure.patterns, style)

    def plan(self) -> Plan:
        size, alone = self.face.size, len(self.figure.panels) == 1
        row = max(self.row_names.height, (0.4 + (0.7 if self.figure.dots else 0.6) * self.lanes) * size)
        below = axes.depth_below(self.face, bool(self.figure.value_label))
        title = min(self.face.strong.widest([panel.title for panel in self.figure.panels]) * 0.6, 14 * size)
        narrowest = max(15 * size if alone else 9 * size, title)
        roomy = 1.0 if self.count > 30 or self.row_names.wrapped else 1.4 if self.count > 4 else 1.9
        total = len(self.figure.categories)
        return Plan(
            style=self.style,
            titles=[panel.title for panel in self.figure.panels],
            least=(narrowest, self.count * row + below),
            best=(max(32 * size if alone else 20 * size, narrowest), self.count * row * roomy + below),
            most=(64 * size, self.count * row * 2.1 + below),
            gutters=(self.row_names.width, 0),
            draw=self._draw,
            legends=[self._keys()],
            notes=[f"The first {self.count:,} of {total:,} rows are drawn."] * (self.count < total),
        )

    def _keys(self) -> list[Key]:
        figure, keys = self.figure, []
        for (label, dashed), look in self.looks.items():
            if label and dashed:
                keys.append(Key(label, partial(_tick_symbol, look), 0.5))
            elif label and len(self.looks) > 1:
                shown = self.style.shown(label)
                look = Look(MUTED, Fill(RULE)) if self.row_colours else look
                keys.append(marker_key(shown, look) if figure.dots else swatch(shown, look.fill))
        if figure.dots:
            return keys + flag_keys(self.series, figure.marked_label, figure.hollow_label)
        keys += [Key(f"* {figure.marked_label}")] * any_flag(self.series, "marked", figure.marked_label)
        return keys + [swatch(figure.hollow_label, Fill(WHITE), True)] * any_flag(
            self.series, "hollow", figure.hollow_label
        )

    def _draw(self, areas: list[QRectF], place: int, canvas: Canvas) -> None:
        below = axes.depth_below(self.face, bool(self.figure.value_label))
        plots = [area.adjusted(0, 0, 0, -below) for area in areas]
        titled_each = self.face.width(self.figure.value_label) <= plots[0].width()
        panel, area = self.figure.panels[place], plots[place]
        height = area.height() / self.count
        rows = [QRectF(area.left(), area.top() + at * height, area.width(), height) for at in range(self.count)]
        reach = area.adjusted(-self.row_names.width if starts_row(plots, area) else 0, 0, 0, 0)
        if self.figure.dots or self.lanes > 1 or self.row_names.wrapped:
            for at in range(0, self.count, 2):
                canvas.shape(self._outline(reach if self.row_names.wrapped else area, at), _STRIPE)
        if starts_row(plots, area):
            for at, row in enumerate(rows):
                self.row_names.draw(canvas, at, row)
            last = [other for other in plots if other.top() == area.top()][-1]
            axes.draw_title_below(canvas, area.united(last), "" if titled_each else self.figure.value_label)
        self._draw_panel(canvas, panel, area, rows, self.figure.value_label if titled_each else "")
        canvas.probes.append(partial(self._probe, panel, reach))
        canvas.finders.append(partial(self._find, reach))

    def _draw_panel(self, canvas: Canvas, panel: BarPanel, area: QRectF, rows: list[QRectF], title: str) -> None:
        scaled = self.series if self.figure.shared_axis else panel.series
        parts = [part[: self.count] for one in scaled for part in (one.values, one.low, one.high) if part is not None]
        limits = axes.span(*parts, 0)
        lanes = [one for one in panel.series if not one.dashed]
        printed = len(lanes) == len(panel.series) and rows[0].height() * 0.8 >= self.lanes * self.face.small.size
        decimals = _decimals(np.concatenate([one.values[: self.count] for one in scaled])) if printed else None
        texts = {one: self._texts(one, decimals) for one in scaled}
        room = 6 if self.figure.dots else self.face.small.widest([text for lane in texts.values() for text in lane]) + 4
        start = area.left() + (room if limits[0] < 0 else 5 * self.figure.dots)
        whole = all((part[np.isfinite(part)] % 1 == 0).all() for part in parts)
        axis = axes.linear_axis(limits, start, area.right() - (room if limits[1] > 0 else 0), self.face, whole=whole)
        axes.draw_below(canvas, axis, area, title, grid=True)
        for lane, series in enumerate(lanes):
            for place, row in enumerate(rows):
                height = row.height() * 0.76 / len(lanes)
                slot = QRectF(row.left(), row.top() + row.height() * 0.12 + lane * height, row.width(), height)
                if not math.isnan(series.values[place]):
                    self._draw_value(canvas, series, place, slot, axis, texts[series][place])
        for series in (one for one in panel.series if one.dashed):
            for place in np.flatnonzero(~np.isnan(series.values[: self.count])).tolist():
                _tick(
                    canvas,
                    axis.at(series.values[place]),
                    rows[place].adjusted(0, 1, 0, -1),
                    self.looks[identity(series)],
                )
        canvas.line(axis.at(0), area.top(), axis.at(0), area.bottom(), axes.AXIS)

    def _texts(self, series: Series, decimals: int | None) -> list[str]:
        """What follows each bar: its value, if values are printed, and a star if it is marked."""
        return [
            ("" if decimals is None or series.low is not None else number(value, decimals))
            + "*" * flagged(series.marked, place)
            for place, value in enumerate(series.values[: self.count].tolist())
        ]

    def _draw_value(self, canvas: Canvas, series: Series, place: int, slot: QRectF, axis: Axis, text: str) -> None:
        look = self.looks[identity(series)]
        if self.row_colours:
            look = Look(self.row_colours[place], Fill(self.row_colours[place]))
        value, y, hollow = series.values[place], slot.center().y(), flagged(series.hollow, place)
        ends = [x := axis.at(value)]
        if not self.figure.dots:
            bar = QRectF(QPointF(axis.at(0), slot.top()), QPointF(x, slot.bottom())).normalized()
            outline = Stroke(look.colour, 0.9) if hollow else Stroke(MUTED, 0.4) if self.style.greyscale else None
            canvas.rect(bar, WHITE if hollow else look.fill, outline)
        if (
            series.low is not None
            and series.high is not None
            and not math.isnan(series.low[place] + series.high[place])
        ):
            low, high, cap = axis.at(series.low[place]), axis.at(series.high[place]), min(2.0, slot.height() / 3)
            ends += [low, high]
            whisker = polyline([low, high, low, low, high, high], [y, y, *[y - cap, y + cap] * 2], "pairs")
            canvas.shape(whisker, None, Stroke(mixed(look.colour, INK, 0.2) if self.figure.dots else INK, 0.8))
        if self.figure.dots:
            draw_marker(canvas, x, y, look, min(2.8, slot.height() * 0.4), hollow, flagged(series.marked, place))
        else:
            x, side = (min(ends) - 2, RIGHT) if value < 0 else (max(ends) + 2, LEFT)
            canvas.text(x, y + (self.face.size / 5 if text == "*" else 0), text, self.face.small, side)

    def _probe(self, panel: BarPanel, reach: QRectF, point: QPointF) -> Spot | None:
        if not reach.contains(point):
            return None
        figure, height = self.figure, reach.height() / self.count
        place = min(int((point.y() - reach.top()) / height), self.count - 1)
        name = figure.value_label or panel.title or "Value"
        lines = [described(one, place, name, figure.marked_label, figure.hollow_label) for one in panel.series]
        tip = "\n".join([self.style.shown(self.names[place]), *lines])
        return Spot(tip, self._outline(reach, place), self._query(place))

    def _query(self, place: int) -> Query | None:
        query = self.figure.query if self.figure.patterns else None
        return query and replace(query, codes=split_pattern(self.names[place]))

    def _find(self, reach: QRectF, query: Query) -> QPainterPath | None:
        return next((self._outline(reach, place) for place in range(self.count) if self._query(place) == query), None)

    def _outline(self, reach: QRectF, place: int) -> QPainterPath:
        height = reach.height() / self.count
        return box(QRectF(reach.left(), reach.top() + place * height, reach.width(), height))


def _decimals(values: Floats) -> int:
    sizes = abs(values[np.isfinite(values)])
    return 0 if (sizes % 1 == 0).all() else int(np.clip(2 - math.floor(math.log10(sizes.max())), 0, 6))


def _tick_symbol(look: Look, canvas: Canvas, area: QRectF) -> None:
    _tick(canvas, area.center().x(), area, look)


def _tick(canvas: Canvas, x: float, row: QRectF, look: Look) -> None:
    canvas.line(x, row.top(), x, row.bottom(), Stroke(INK if look.colour == MUTED else look.colour, 1.3))
