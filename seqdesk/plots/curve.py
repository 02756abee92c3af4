"""Lines with markers and intervals."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from seqdesk.core.figures import Curve, Series
from seqdesk.core.style import Style
from seqdesk.plots import axes
from seqdesk.plots.axes import Axis
from seqdesk.plots.canvas import Canvas, Spot, Stroke, polygon, polyline
from seqdesk.plots.colours import MUTED, WHITE, mixed
from seqdesk.plots.legend import Key, line_key
from seqdesk.plots.lettering import Face, rounded
from seqdesk.plots.plan import Plan
from seqdesk.plots.series import Look, described, draw_marker, flag_keys, flagged, identity, looks_for, marker_key

_MOST_MARKERS = 60
_RULE_DASHES = ((1.0, 2.0), (5.0, 2.0, 1.0, 2.0), (8.0, 3.0))


def plan_curve(figure: Curve, style: Style) -> Plan:
    size = style.font_size
    title = Face.of(style).width(figure.y_label)
    return Plan(
        style=style,
        titles=[""],
        least=(22 * size, max(13 * size, title / 2 + 4 * size)),
        best=(40 * size, 23 * size),
        flattest=2.4,
        tallest=1.0,
        draw=partial(_draw, figure),
        legends=[_keys(figure, style)],
    )


def _keys(figure: Curve, style: Style) -> list[Key]:
    keys = [
        line_key(label, Stroke(look.colour, 1.0, look.dashes))
        if dashed
        else marker_key(style.shown(label), look, joined=True)
        for (label, dashed), look in looks_for(figure.series, style).items()
        if label and (len(figure.series) > 1 or label != figure.y_label)
    ]
    labels = dict.fromkeys(rule.label for rule in figure.rules if rule.label)
    keys += [line_key(label, _rule_stroke(figure, label)) for label in labels]
    return keys + flag_keys(figure.series, figure.marked_label, figure.hollow_label)


def _rule_stroke(figure: Curve, label: str) -> Stroke:
    labels = list(dict.fromkeys(rule.label for rule in figure.rules if rule.label))
    return Stroke(MUTED, 0.8, _RULE_DASHES[labels.index(label) % len(_RULE_DASHES)] if label else ())


def _draw(figure: Curve, areas: list[QRectF], panel: int, canvas: Canvas) -> None:
    face = canvas.face
    values = [part for series in figure.series for part in (series.values, series.low, series.high)]
    limits = axes.span(*values, [rule.value for rule in figure.rules], padding=0.06)
    lines = 1 if face.width(figure.y_label) < areas[panel].height() - 2 * face.size else 2
    area = areas[panel].adjusted(axes.depth_beside(limits, face, lines), 6, -4, -axes.depth_below(face))
    whole = bool((figure.x % 1 == 0).all())
    across = axes.linear_axis(axes.span(figure.x), area.left() + 10, area.right() - 10, face, whole=whole)
    up = axes.linear_axis(limits, area.bottom() - 6 * (limits[0] == 0), area.top(), face, upright=True)
    axes.draw_beside(canvas, up, area, grid=True)
    axes.draw_title_beside(canvas, areas[panel].left(), area, figure.y_label, lines)
    axes.draw_below(canvas, across, area, figure.x_label)
    looks, x = looks_for(figure.series, canvas.style), across.at(figure.x)
    for series in figure.series:
        _draw_band(canvas, x, up, series, looks[identity(series)], outlined=len(figure.series) > 1)
    for rule in figure.rules:
        canvas.line(area.left(), up.at(rule.value), area.right(), up.at(rule.value), _rule_stroke(figure, rule.label))
    for series in sorted(figure.series, key=lambda series: not series.dashed):
        _draw_line(canvas, x, up, series, looks[identity(series)])
    if len(x):
        canvas.probes.append(partial(_probe, figure, area, across))


def _draw_band(canvas: Canvas, x: np.ndarray, up: Axis, series: Series, look: Look, outlined: bool) -> None:
    if series.low is None or series.high is None:
        return
    known = ~(np.isnan(series.low) | np.isnan(series.high))
    for run in np.split(np.arange(len(x)), np.flatnonzero(np.diff(known)) + 1):
        if not known[run].any():
            continue
        places = x[run] if len(run) > 1 else x[run] + np.array([-4.0, 4.0])
        outline = np.concatenate([places + 1j * up.at(series.low[run]), (places + 1j * up.at(series.high[run]))[::-1]])
        edge = Stroke(mixed(look.colour, WHITE, 0.6), 0.3) if outlined else None
        canvas.shape(polygon(outline), "#30" + look.colour[1:], edge)


def _draw_line(canvas: Canvas, x: np.ndarray, up: Axis, series: Series, look: Look) -> None:
    y = up.at(series.values)
    canvas.shape(polyline(x, y), None, Stroke(look.colour, 1.0 if series.dashed else 1.2, look.dashes))
    if series.dashed and len(x) == 1 and not math.isnan(y[0]):
        canvas.line(x[0] - 12, y[0], x[0] + 12, y[0], Stroke(look.colour, 1.0, look.dashes))
    for place in np.flatnonzero(~np.isnan(y)).tolist():
        hollow, marked = flagged(series.hollow, place), flagged(series.marked, place)
        if marked or (not series.dashed and (hollow or len(x) <= _MOST_MARKERS)):
            draw_marker(canvas, x[place], y[place], look, 2.6 if len(x) <= 25 else 1.8, hollow, marked)


def _probe(figure: Curve, area: QRectF, across: Axis, point: QPointF) -> Spot | None:
    if not area.contains(point):
        return None
    place = int(np.argmin(abs(across.at(figure.x) - point.x())))
    lines = [described(one, place, figure.y_label, figure.marked_label, figure.hollow_label) for one in figure.series]
    guide = polyline([across.at(figure.x[place])] * 2, [area.top(), area.bottom()])
    return Spot("\n".join([f"{figure.x_label}: {rounded(figure.x[place])}", *lines]), guide)
