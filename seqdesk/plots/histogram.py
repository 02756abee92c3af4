"""Histograms, on which a value can be picked."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainterPath

from seqdesk.core.figures import Histogram, Rule
from seqdesk.core.style import Style
from seqdesk.core.words import rounded_duration
from seqdesk.plots import axes
from seqdesk.plots.axes import Axis
from seqdesk.plots.canvas import LEFT, TOP, Canvas, Spot, Stroke, box, polyline
from seqdesk.plots.colours import INK, WHITE
from seqdesk.plots.lettering import rounded
from seqdesk.plots.plan import Plan, message_plan
from seqdesk.plots.series import DASHED

_BAR = "#7fb0d6"


def plan_histogram(figure: Histogram, style: Style) -> Plan:
    if not len(figure.heights):
        return message_plan("There is nothing to draw.", style)
    size = style.font_size
    return Plan(
        style=style,
        titles=[""],
        least=(22 * size, (9 + 1.1 * len(figure.rules)) * size),
        best=(40 * size, 21 * size),
        flattest=4.5,
        tallest=0.9,
        draw=partial(_draw, figure),
    )


def _draw(figure: Histogram, areas: list[QRectF], panel: int, canvas: Canvas) -> None:
    face = canvas.face
    limits, whole = axes.span(0, figure.heights, padding=0.04), bool((figure.heights % 1 == 0).all())
    lines = 1 if face.width(figure.y_label) < areas[panel].height() - face.size else 2
    area = areas[panel].adjusted(axes.depth_beside(limits, face, lines, whole), 4, -6, -axes.depth_below(face))
    across = _value_axis(figure, area, canvas)
    rules = _stacked_labels(figure.rules, across, canvas)
    area.setTop(area.top() + face.small.line * max((level + 1 for rule, _, level in rules if rule.label), default=0))
    up = axes.linear_axis(limits, area.bottom(), area.top(), face, upright=True, whole=whole)
    axes.draw_beside(canvas, up, area, grid=True)
    axes.draw_title_beside(canvas, areas[panel].left(), area, figure.y_label, lines)
    edges = across.at(figure.edges)
    tops = np.minimum(up.at(figure.heights), area.bottom() - 0.8)  # a rare value stays visible
    bars = QPainterPath()
    for place in np.flatnonzero(figure.heights > 0):
        bars.addRect(QRectF(QPointF(edges[place], tops[place]), QPointF(edges[place + 1], area.bottom())))
    canvas.shape(bars, _BAR, Stroke(WHITE, 0.4) if np.diff(edges).min() > 3 else None)
    axes.draw_below(canvas, across, area, figure.x_label)
    for rule, left, level in rules:
        x, top = across.at(rule.value), area.top() - face.small.line * (level + 1) * bool(rule.label)
        canvas.line(x, top, x, area.bottom(), Stroke(INK, 0.9, DASHED))
        canvas.text(left, top, face.small.elided(rule.label, canvas.width - left - 1), face.small, LEFT, TOP)
    canvas.probes.append(partial(_probe, figure, area, across))


def _value_axis(figure: Histogram, area: QRectF, canvas: Canvas) -> Axis:
    values = np.concatenate([figure.edges, [rule.value for rule in figure.rules]])
    start, end = area.left() + 5, area.right() - 5
    if figure.scale == "linear":
        whole = bool((figure.edges % 1 == 0.5).all())
        return axes.linear_axis(axes.span(values), start, end, canvas.face, whole=whole)
    limits = axes.span(values[values > 0] if (values > 0).any() else 1.0)
    if figure.edges[0] <= 0:  # which a logarithmic axis cannot reach
        limits = (limits[0] / 2, limits[1])
    return axes.logarithmic_axis(limits, start, end, canvas.face, seconds=figure.scale == "duration")


def _stacked_labels(rules: tuple[Rule, ...], across: Axis, canvas: Canvas) -> list[tuple[Rule, float, int]]:
    """Each rule with its label's left end and level above the plot, so that no label meets another or a line."""
    placed: list[tuple[Rule, float, int]] = []
    reaches: list[tuple[float, float, int]] = []
    shown = [rule for rule in rules if np.isfinite(rule.value) and (rule.value > 0 or not across.logarithmic)]
    for rule in sorted(shown, key=lambda rule: -rule.value):
        x, width = across.at(rule.value), canvas.face.small.width(rule.label) + 3
        left = x + 3 if x + width < canvas.width - 1 else max(x - width, 1)
        low, high = min(x, left) - 2, max(x, left + width) + 2
        level = max((other + 1 for start, end, other in reaches if start < high and low < end), default=0)
        placed.append((rule, left, level))
        reaches.append((low, high, level))
    return placed


def _probe(figure: Histogram, area: QRectF, across: Axis, point: QPointF) -> Spot | None:
    if not area.adjusted(0, 0, 0, 12).contains(point):
        return None

    def pick(point: QPointF) -> tuple[float, QPainterPath]:
        value = across.value_at(point.x())
        return value, polyline([across.at(value)] * 2, [area.top(), area.bottom()])

    place = int(np.clip(np.searchsorted(figure.edges, across.value_at(point.x())) - 1, 0, len(figure.heights) - 1))
    edges = figure.edges[place : place + 2]
    left, right = across.at(edges)
    stretch = " to ".join(map(rounded_duration if figure.scale == "duration" else rounded, edges))
    if edges[0] % 1 == 0.5 and edges[1] - edges[0] == 1 and figure.scale != "duration":
        stretch = rounded(edges[0] + 0.5)
    tip = f"{figure.x_label}: {stretch}\n{figure.y_label}: {rounded(figure.heights[place])}"
    return Spot(tip, box(QRectF(left, area.top(), right - left, area.height())), pick=pick)
