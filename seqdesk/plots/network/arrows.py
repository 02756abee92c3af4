"""The geometry of arrows: curves between discs, loops, and heads."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainterPath, QPainterPathStroker

from seqdesk.core.figures import Flags, Floats
from seqdesk.plots.canvas import polygon, polyline
from seqdesk.plots.network.positions import Points

_DETOURS = (0.0, 0.14, -0.14, 0.28, -0.28, 0.45, -0.45, 0.7, -0.7)  # of the control point, as shares of the length
_ALONG = np.linspace(0, 1, 48)
_LOOP_OFFSET = 0.6  # of its centre beyond the node's rim, in its own radii


@dataclass(frozen=True)
class Curves:
    """Quadratic Bézier curves, as columns [curve, 1]."""

    start: Points
    control: Points
    end: Points

    def at(self, t: Floats | float) -> Points:
        return self._blossom(t, t)

    def part(self, first: Floats | float, last: Floats | float) -> Curves:
        return Curves(self.at(first), self._blossom(first, last), self.at(last))

    def reversed(self) -> Curves:
        return Curves(self.end, self.control, self.start)

    def leaving(self, distance: Floats | float) -> Floats:
        """The t at which each is that far from its start, or its middle if it is too short."""
        t = np.full(self.start.shape, 0.2)
        for _ in range(4):
            t = np.minimum(t * distance / np.maximum(abs(self.at(t) - self.start), 1e-6), 0.8)
        return t

    def tracks(self) -> Points:
        return self.at(_ALONG)

    def paths(self) -> list[QPainterPath]:
        paths = []
        for start, control, end in np.hstack([self.start, self.control, self.end]).tolist():
            paths.append(QPainterPath(QPointF(start.real, start.imag)))
            paths[-1].quadTo(control.real, control.imag, end.real, end.imag)
        return paths

    def _blossom(self, s: Floats | float, t: Floats | float) -> Points:
        return (1 - s) * (1 - t) * self.start + (s + t - 2 * s * t) * self.control + s * t * self.end


def bent(starts: Points, ends: Points, bends: Floats) -> Curves:
    """Bowed to the left of the way, as the page shows it, by those shares of their length."""
    return Curves(starts[:, None], ((starts + ends) / 2 - 1j * (ends - starts) * bends)[:, None], ends[:, None])


def detours(points: Points, linked: Flags, clearance: float, circular: bool) -> Floats:
    """[from, to]: the least bend that takes each link past the other nodes; on a circle, towards its centre."""
    first, second = np.nonzero(np.triu(linked | linked.T, 1))
    chords = points[second] - points[first] + 1e-9
    towards = ((points.mean() - (points[first] + points[second]) / 2) / (-1j * chords)).real
    side = np.where(towards >= 0, 1.0, -1.0)
    # Around a crowded circle, straight links would all run along the rim.
    least = np.minimum(0.42 * abs(towards), np.maximum(0.55, 24 / abs(chords))) * (circular and len(points) > 12)
    best, room = np.zeros(len(first)), np.full(len(first), -1.0)
    for detour in (detour for detour in _DETOURS if detour >= 0 or not circular):
        tight = np.flatnonzero(room < clearance)
        if not len(tight):
            break
        bend = (least[tight] + detour) * side[tight]
        gaps = _gaps(points, first[tight], second[tight], bend)
        better = gaps > room[tight] + 1
        best[tight[better]], room[tight[better]] = bend[better], gaps[better]
    bends = np.zeros(linked.shape)
    bends[first, second], bends[second, first] = best, -best
    return bends


def _gaps(points: Points, first: NDArray[np.int64], second: NDArray[np.int64], bends: Floats) -> Floats:
    """How near each curve comes to a node that is not its own, measured square to its chord."""
    chords = (points[second] - points[first])[:, None] + 1e-9
    local = (points - points[first, None]) / chords
    t = local.real
    gaps = abs(local.imag + 2 * bends[:, None] * t * (1 - t)) * abs(chords)
    return np.where((t > 0.02) & (t < 0.98), gaps, np.inf).min(axis=1)


def head_lengths(widths: Floats, scale: float) -> Floats:
    return 4.2 * scale + 1.5 * widths


def head(base: complex, tip: complex) -> QPainterPath:
    along = tip - base
    return polygon([tip, base - along * (0.12 - 0.46j), base + along * 0.08, base - along * (0.12 + 0.46j)])


def loop_centres(points: Points, directions: Points, rim: float, radius: float) -> Points:
    return points + directions * (rim + _LOOP_OFFSET * radius)


def loop_reach(radius: float) -> float:
    """How far a loop stands out from its node's rim."""
    return (1 + _LOOP_OFFSET) * radius


def loop_tracks(
    points: Points, directions: Points, rim: float, radius: float, short_by: Floats | float = 0.0
) -> Points:
    """Clockwise from the rim and back to it, stopping `short_by` points before."""
    apart = rim + _LOOP_OFFSET * radius
    hidden = np.arccos(np.clip((apart**2 + radius**2 - rim**2) / (2 * apart * radius), -1, 1))
    sweep = 2 * (np.pi - hidden) - np.reshape(short_by, (-1, 1)) / radius
    around = np.exp(1j * (np.pi + hidden + sweep * _ALONG))
    return loop_centres(points, directions, rim, radius)[:, None] + directions[:, None] * radius * around


def nearest_track(tracks: Points, widths: Floats, point: QPointF) -> int | None:
    """Which line the pointer is on."""
    if not len(tracks):
        return None
    steps, offsets = np.diff(tracks) + 1e-9, complex(point.x(), point.y()) - tracks[:, :-1]
    gaps = abs(offsets - steps * np.clip((offsets / steps).real, 0, 1)).min(axis=1) - widths / 2
    return int(gaps.argmin()) if gaps.min() < 3 else None


def halo(track: Points, width: float) -> QPainterPath:
    """An outline around a line, to show it chosen."""
    stroker = QPainterPathStroker()
    stroker.setWidth(width + 2.5)
    return stroker.createStroke(polyline(track.real, track.imag))
