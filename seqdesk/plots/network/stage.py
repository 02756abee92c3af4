"""What the panels of a network share at a given size: where its nodes, loops and names stand."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF

from seqdesk.core.figures import Flags, Floats
from seqdesk.plots.network import arrows
from seqdesk.plots.network.nodes import Nodes
from seqdesk.plots.network.placing import Room, beside, crossings
from seqdesk.plots.network.positions import Points, circle, force_spacing

_NAME_GAPS = (2.0, 8, 16, 26, 40, 60, 85, 120)
_TURNS = np.exp(2j * np.pi * np.arange(12) / 12)


@dataclass(frozen=True)
class Design:
    """What is known of a network before its size is. Hiding edges or dragging nodes moves no other node."""

    nodes: Nodes
    home: Points  # the layout's places, from -1 to 1
    places: Points  # after dragging
    loops: Flags  # the nodes that have one, drawn or not
    label: complex  # half the size of the largest weight's label; 0 for none
    circular: bool
    crowding: float  # the gap wanted between neighbours, in points

    def margins(self) -> complex:
        """From the outermost node centres to the panel's edges."""
        nodes = self.nodes
        loop = arrows.loop_reach(nodes.loop) + 2
        if nodes.naming != "beside":  # a loop's label finds room beside the loop
            return (nodes.rim + 2) * (1 + 1j) + (max(loop, 2 * self.label.real - 2) + 1j * loop) * self.loops.any()
        reach = nodes.rim + 3 + (loop * (1 + 1j) + 2 * self.label) * self.loops + 2 * nodes.name_halves
        slack = (1 - abs(self.home.real)) * self.least_radii().real * self.circular
        down = nodes.rim + 4 if nodes.in_rows and self.circular else reach.imag.max() + nodes.rim + 3
        return complex((reach.real - slack).max(), down)

    def least_radii(self) -> complex:
        """From the centre to the outermost nodes."""
        nodes, count = self.nodes, len(self.places)
        spacing = 2 * nodes.rim + self.crowding
        if count <= 2:
            return complex((count - 1) * (nodes.rim + 1.5 * self.crowding), 10)
        if not self.circular:
            extra = {"inside": 0.0, "beside": 24.0, "numbered": -self.crowding / 2}[nodes.naming]
            return (1 + 1j) * (spacing + extra) / force_spacing(count)
        if nodes.in_rows:
            pitch = max(2 * float(nodes.name_halves.imag.max()) + 0.5, 2 * nodes.rim + 0.7)
            tall = max(pitch * ((count + 1) // 2 - 1) / 2, 3 * self.crowding)
            return complex(max(tall, 3 * self.crowding), tall)
        gap = spacing if count <= 16 else 2 * nodes.rim + self.crowding / 5
        radius = max(gap / (2 * math.sin(math.pi / count)), nodes.rim + 2 * self.crowding)
        return radius * complex(np.ptp(circle(count).real), np.ptp(circle(count).imag)) / 2

    def least(self) -> complex:
        """A panel's least size."""
        return 2 * (self.least_radii() + self.margins())


class Stage:
    """Positions are measured from the panel's centre."""

    def __init__(self, design: Design, width: float, height: float, linked: Flags) -> None:
        self.design, self.nodes = design, design.nodes
        self.area = QRectF(-width / 2, -height / 2, width, height)
        margins = design.margins()
        self.radii = complex(max(width / 2 - margins.real, 1), max(height / 2 - margins.imag, 1))
        self.points: Points = np.asarray(
            design.places.real * self.radii.real + 1j * design.places.imag * self.radii.imag, complex
        )
        self.outward = self._outward()
        self.looped = np.diagonal(linked)
        self.detours = arrows.detours(self.points, linked, self.nodes.rim + 4, design.circular)
        self.loop_labels = self._around_loops()
        self.names = self._place_names(linked) if self.nodes.naming == "beside" else None

    def room(self, looped: Flags) -> Room:
        nodes = self.nodes
        loops = arrows.loop_centres(self.points, self.outward, nodes.rim, nodes.loop)[looped]
        radii: Floats = np.repeat([nodes.rim + 0.5, nodes.loop + 0.5], [len(self.points), len(loops)])
        return Room(self.area, np.concatenate([self.points, loops]), radii)

    def _around_loops(self) -> Points:
        """[node, place]: where a loop's label may stand, best first."""
        nodes = self.nodes
        centres = arrows.loop_centres(self.points, self.outward, nodes.rim, nodes.loop)
        directions = self.outward[:, None] * np.exp(1j * np.radians([0, -30, 30, -60, 60, -85, 85]))
        label = self.design.label
        around = beside(centres[:, None], directions, nodes.loop + 2, np.array(label))
        # Or just above or below the loop, as far out as the panel allows.
        across = np.clip(
            centres.real + self.outward.real * label.real, self.area.left() + label.real, self.area.right() - label.real
        )
        stacked = across[:, None] + 1j * (centres.imag[:, None] + np.array([-1, 1]) * (nodes.loop + 2 + label.imag))
        return np.hstack([around, stacked])

    def _outward(self) -> Points:
        """Away from the other nodes, the nearest counting most."""
        apart = self.points[:, None] - self.points
        push = (apart / np.maximum(abs(apart), 1e-6) ** 2).sum(axis=1)
        if self.nodes.in_rows and self.design.circular:
            return np.where(self.points.real >= 0, 1 + 0j, -1 + 0j)
        return np.where(abs(push) > 1e-9, push / np.maximum(abs(push), 1e-9), -1j)

    def _place_names(self, linked: Flags) -> Points:
        nodes, halves = self.nodes, self.nodes.name_halves
        room = self.room(self.looped)
        room.take(self.loop_labels[self.looped, 0], np.full(self.looped.sum(), self.design.label))
        label = (
            2 * abs(self.outward.real) * self.design.label.real + 2 * abs(self.outward.imag) * self.design.label.imag
        )
        past_loop = arrows.loop_reach(nodes.loop) + 1 + label
        straight = beside(self.points, self.outward, nodes.rim + 2 + past_loop * self.looped, halves)
        costs = np.zeros((len(halves), 1))
        chosen = (
            room.settle(straight[:, None], halves, costs)
            if self.design.circular
            else np.full(len(halves), np.nan, complex)
        )
        left = np.flatnonzero(np.isnan(chosen))
        if len(left):
            gaps = np.repeat(_NAME_GAPS, len(_TURNS))
            turns = np.tile(_TURNS, len(_NAME_GAPS))
            places = beside(
                self.points[left, None], self.outward[left, None] * turns, nodes.rim + gaps, halves[left, None]
            )
            first, second = np.nonzero(linked)
            tracks = arrows.bent(self.points[first], self.points[second], self.detours[first, second]).tracks()
            costs = gaps + 4 * (1 - turns.real) + 0.15 * crossings(tracks, places, halves[left, None])
            chosen[left] = room.settle(places, halves[left], costs)
        limit = complex(self.area.width(), self.area.height()) / 2 - halves
        inside = np.clip(straight.real, -limit.real, limit.real) + 1j * np.clip(straight.imag, -limit.imag, limit.imag)
        return np.where(np.isnan(chosen), inside, chosen)
