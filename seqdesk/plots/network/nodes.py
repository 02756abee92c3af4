"""How large nodes are, where their names go, and drawing them."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainterPath

from seqdesk.core.style import Style
from seqdesk.plots.canvas import Canvas, Stroke, disc
from seqdesk.plots.colours import INK, MUTED, WHITE, Fill, ink_on, mixed
from seqdesk.plots.lettering import Face
from seqdesk.plots.network.placing import half_sizes
from seqdesk.plots.network.positions import Points

RING, ARC = "#dedede", "#8b1a3a"
Naming = Literal["inside", "beside", "numbered"]


@dataclass(frozen=True)
class Nodes:
    """The design that all nodes of a figure share."""

    naming: Naming
    texts: list[list[str]]  # each node's lines
    face: Face
    radius: float
    ring: float  # its thickness; 0 is none

    @property
    def rim(self) -> float:
        return self.radius + self.ring

    @property
    def in_rows(self) -> bool:
        return self.naming == "beside" and len(self.texts) > 12

    @property
    def loop(self) -> float:
        """A loop's radius."""
        return min(max(0.75 * self.rim, 4.0), 0.95 * self.face.size + 0.06 * self.rim)

    @property
    def name_halves(self) -> Points:
        widths = [self.face.widest(lines) + 2 for lines in self.texts]
        return half_sizes(widths, [len(lines) * self.face.line for lines in self.texts])

    def grown(self, factor: float) -> Nodes:
        face = self.face if self.naming == "beside" else self.face.scaled(factor)
        return replace(self, face=face, radius=self.radius * factor, ring=self.ring * factor)


def design_nodes(names: list[str], numbers: list[int], style: Style, panels: int, ringed: bool) -> Nodes:
    """Names stand inside the discs if these can be small enough, else beside them, else in a key."""
    count, size = len(names), style.font_size
    face = Face.of(style).scaled(0.86 if panels == 1 else 0.75)
    largest = size * (3.3 if count <= 10 else 2.6 if count <= 16 else 1.7 if count <= 24 else 1.15)
    largest = min(largest, size * (9 if panels == 1 or (count <= 5 and panels <= 4) else 2.5 if panels <= 6 else 1.4))
    fitted = [_fitted(name, face) for name in names]
    needed = max(radius for radius, _ in fitted)
    naming: Naming
    if needed <= largest * max(style.node_scale, 1):
        naming, texts = "inside", [lines for _, lines in fitted]
        radius = max(needed, size * (1.7 if count <= 12 and panels <= 4 else 0.9))
        face = face.scaled(min(style.node_scale * radius / needed, 1.1 * size / face.size, radius / needed))
    elif panels <= 2 and (style.layout == "circle" or count <= 20):
        face = Face.of(style).scaled(0.92 if count <= 12 and panels == 1 else 0.8)
        naming, radius = "beside", size * (1.0 if count <= 12 else 0.42 if count > 30 else 0.55)
        texts = [_balanced(name, face, 11 if count <= 24 else 26) for name in names]
    else:
        naming, texts = "numbered", [[str(number)] for number in numbers]
        radius = size * 0.75
        face = face.scaled(min(style.node_scale, 1.3))
    radius *= style.node_scale
    return Nodes(naming, texts, face, radius, (0.12 * radius + 1.1) * ringed)


def _fitted(name: str, face: Face) -> tuple[float, list[str]]:
    """The smallest disc that holds the name, and its lines in that disc."""
    if len(name) > 60:
        return math.inf, [name]
    choices = []
    for share in (1.0, 0.7, 0.55, 0.4):
        lines = [line.strip() for line in face.broken(name, max(face.width(name) * share, 3.1 * face.size))]
        heights = [abs(place - (len(lines) - 1) / 2) * face.line + 0.36 * face.size for place in range(len(lines))]
        reach = max(math.hypot(face.width(line) / 2, height) for line, height in zip(lines, heights, strict=True))
        choices.append((reach + 1.2, lines))
    return min(choices, key=lambda choice: choice[0] + len(choice[1]))


def _balanced(name: str, face: Face, line: float) -> list[str]:
    """On one line if that is under `line` font sizes long, or else on two of about the same length."""
    width, widest = face.width(name), max(line, 17) * face.size
    for room in (width * share if width > line * face.size else width for share in (0.52, 0.6, 0.7)):
        lines = [part.strip() for part in face.broken(name, room)]
        if len(lines) <= 2 and face.widest(lines) <= widest:
            return lines
    return face.wrapped(name, widest, 2)


def node_fill(nodes: Nodes, colour: str, style: Style, plain: bool) -> Fill:
    if style.greyscale:
        return Fill(WHITE if plain or nodes.naming != "beside" else "#9a9a9a")
    return Fill(colour if nodes.naming == "beside" else mixed(colour, WHITE, 0.75 if plain else 0.45))


def draw_node(canvas: Canvas, nodes: Nodes, node: int, at: complex, fill: Fill, initial: float) -> None:
    if nodes.ring:
        canvas.shape(disc(at.real, at.imag, nodes.rim), RING)
        draw_arc(canvas, at, nodes.radius + nodes.ring / 2, nodes.ring, initial)
    outline = (
        Stroke(INK, 0.7) if not nodes.ring else Stroke(MUTED, 0.3) if canvas.style.greyscale else Stroke(WHITE, 0.4)
    )
    canvas.shape(disc(at.real, at.imag, nodes.radius), fill, outline)
    if nodes.naming != "beside":
        canvas.lines(at.real, at.imag, nodes.texts[node], nodes.face, colour=ink_on(fill.colour))


def draw_arc(canvas: Canvas, at: complex, radius: float, thickness: float, share: float) -> None:
    """Clockwise from twelve."""
    if share > 0 and np.isfinite(share):
        square, arc = QRectF(at.real - radius, at.imag - radius, 2 * radius, 2 * radius), QPainterPath()
        arc.arcMoveTo(square, 90)
        arc.arcTo(square, 90, -360 * min(share, 1.0))
        canvas.shape(arc, None, Stroke(ARC, thickness))
