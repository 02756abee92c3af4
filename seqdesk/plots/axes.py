"""Axes with round ticks whose labels have room."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QRectF

from seqdesk.core.words import duration, rounded_duration
from seqdesk.plots.canvas import BOTTOM, CENTRE, RIGHT, TOP, Canvas, Stroke, polyline
from seqdesk.plots.colours import GRID, MUTED
from seqdesk.plots.lettering import Face, number

AXIS = Stroke(MUTED, 0.6)
_TICK = 2.5
_MINUTE, _HOUR, _DAY = 60, 3600, 86400
# The most wanted first: each is taken if its label has room beside those before it.
_DURATIONS = (
    *(_MINUTE, _HOUR, 1, _DAY, 0.001, 30 * _DAY, 10, 10 * _MINUTE, 0.1, 0.01, 365 * _DAY, 7 * _DAY, 6 * _HOUR),
    *(30, 5, 2, 5 * _MINUTE, 30 * _MINUTE, 2 * _MINUTE, 2 * _HOUR, 0.5, 2 * _DAY, 12 * _HOUR),
)


@dataclass(frozen=True)
class Axis:
    """Maps values from `low` to `high` onto the page from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float
    ticks: Sequence[tuple[float, str]] = ()
    logarithmic: bool = False

    def at(self, values: Any) -> Any:
        values = np.minimum(np.maximum(values, self.low), self.high)
        if self.logarithmic:
            return self.start + np.log(values / self.low) / math.log(self.high / self.low) * (self.end - self.start)
        return self.start + (values - self.low) / (self.high - self.low) * (self.end - self.start)

    def value_at(self, place: float) -> float:
        share = min(max((place - self.start) / (self.end - self.start), 0.0), 1.0)
        if self.logarithmic:
            return float(self.low * (self.high / self.low) ** share)
        return float(self.low + share * (self.high - self.low))


def span(*values: ArrayLike | None, padding: float = 0.0) -> tuple[float, float]:
    """The range of all finite values, never empty. An end that is zero stays there."""
    joined = np.concatenate([np.zeros(0), *(np.ravel(np.asarray(v, float)) for v in values if v is not None)])
    finite = joined[np.isfinite(joined)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 0.0)
    if high - low <= 1e-9 * abs(high):
        return (0.0, 1.0) if high == 0 else (low - abs(low) / 10, high + abs(high) / 10)
    extra = (high - low) * padding
    return low and low - extra, high and high + extra


def linear_axis(
    limits: tuple[float, float], start: float, end: float, face: Face, upright: bool = False, whole: bool = False
) -> Axis:
    low, high = limits
    length = max(abs(end - start), 1.0)
    unit = 10.0 ** math.floor(math.log10((high - low) / 12))
    ticks: list[tuple[float, str]] = []
    for step in (unit * factor for factor in (1, 2, 5, 10, 20, 50, 100, 200)):
        step = max(step, 1.0) if whole else step
        decimals = max(0, -math.floor(math.log10(step) + 1e-9))
        values = np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1) * step
        if len(values) > 12:
            continue
        if ticks and len(values) < 2:
            return Axis(low, high, start, end, [ticks[0], ticks[-1]] if len(ticks) != 3 else ticks[::2])
        ticks = [(float(value), number(value, decimals if value else 0)) for value in values]
        needed = (
            min(2.2 * face.size, max(length / 4, face.line))
            if upright
            else face.small.widest([label for _, label in ticks]) + 1.3 * face.size
        )
        if step / (high - low) * length >= needed:
            break
    return Axis(low, high, start, end, ticks)


def counting_axis(count: int, start: float, end: float, face: Face, upright: bool = False) -> Axis:
    """For things numbered from 1 that each take up an equal stretch."""
    limits = (0.5, count + 0.5)
    ticks = list(linear_axis(limits, start, end, face, upright, whole=True).ticks)
    room = face.small.line if upright else face.small.width(ticks[0][1]) + face.size / 2
    if (ticks[0][0] - 1) / count * abs(end - start) >= room:
        ticks.insert(0, (1.0, "1"))
    return Axis(*limits, start, end, ticks)


def logarithmic_axis(limits: tuple[float, float], start: float, end: float, face: Face, seconds: bool) -> Axis:
    bare = Axis(*limits, start, end, logarithmic=True)
    powers = range(math.floor(math.log10(limits[0])), math.ceil(math.log10(limits[1])) + 1)
    values = _DURATIONS if seconds else [factor * 10.0**power for factor in (1, 5, 2) for power in powers]
    ticks: list[tuple[float, str]] = []
    for value in (value for value in values if limits[0] <= value <= limits[1]):
        label = duration(value) if seconds else number(value, max(0, -math.floor(math.log10(value))))
        apart = (abs(bare.at(value) - bare.at(other)) - face.small.width(label + text) / 2 for other, text in ticks)
        if all(gap >= face.size for gap in apart):
            ticks.append((value, label))
    if len(ticks) < 2:
        ticks = [(value, rounded_duration(value) if seconds else f"{value:.3g}") for value in limits]
    return Axis(*limits, start, end, ticks, logarithmic=True)


def depth_below(face: Face, titled: bool = True) -> float:
    """The room that a horizontal axis takes."""
    return _TICK + 1 + face.small.line + (face.line + 2 if titled else 0)


def depth_beside(limits: tuple[float, float], face: Face, title_lines: int = 1, whole: bool = False) -> float:
    """The room that an upright axis takes, however long it is."""
    labels = [label for _, label in linear_axis(limits, 0, 1000, face, True, whole).ticks]
    return _TICK + 2 + face.small.widest(labels) + title_lines * face.line + 4


def draw_below(canvas: Canvas, axis: Axis, area: QRectF, title: str = "", grid: bool = False) -> None:
    y, face = area.bottom(), canvas.face
    places = np.repeat([axis.at(value) for value, _ in axis.ticks], 2)
    if grid:
        canvas.shape(polyline(places, [area.top(), y] * len(axis.ticks), "pairs"), None, Stroke(GRID, 0.5))
    ends = [y, y + _TICK] * len(axis.ticks)
    canvas.shape(polyline([*places, area.left(), area.right()], [*ends, y, y], "pairs"), None, AXIS)
    for x, (_, label) in zip(places[::2], axis.ticks, strict=True):
        x = min(x, min(area.right() + face.size / 2, canvas.width - 1) - face.small.width(label) / 2)
        canvas.text(x, y + _TICK + 1, label, face.small, CENTRE, TOP)
    draw_title_below(canvas, area, title)


def draw_title_below(canvas: Canvas, area: QRectF, title: str) -> None:
    title = canvas.face.elided(title, canvas.width - 4)
    half = canvas.face.width(title) / 2 + 2
    x = max(min(area.center().x(), canvas.width - half), half)
    canvas.text(x, area.bottom() + depth_below(canvas.face), title, canvas.face, CENTRE, BOTTOM)


def draw_beside(canvas: Canvas, axis: Axis, area: QRectF, labelled: bool = True, grid: bool = False) -> None:
    x = area.left()
    places = np.repeat([axis.at(value) for value, _ in axis.ticks], 2)
    if grid:
        canvas.shape(polyline([x, area.right()] * len(axis.ticks), places, "pairs"), None, Stroke(GRID, 0.5))
    ends = [x - _TICK, x] * len(axis.ticks)
    canvas.shape(polyline([*ends, x, x], [*places, axis.start, axis.end], "pairs"), None, AXIS)
    for y, (_, label) in zip(places[::2], axis.ticks if labelled else (), strict=False):
        canvas.text(x - _TICK - 2, y, label, canvas.face.small, RIGHT)


def draw_title_beside(canvas: Canvas, left: float, area: QRectF, title: str, most_lines: int = 1) -> None:
    """Upright, from `left`, beside the middle of `area`."""
    face = canvas.face
    room = min(area.height() + 3 * face.size, canvas.height - 4)
    for place, line in enumerate(face.wrapped(title, room, most_lines)):
        y = max(area.center().y(), face.width(line) / 2 + 2)
        canvas.text(left + place * face.line, y, line, face, CENTRE, TOP, angle=-90)
