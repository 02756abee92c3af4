"""Where nodes stand, as complex numbers with each part from -1 to 1 and the imaginary part pointing down."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.figures import Floats, Network
from seqdesk.core.style import Style
from seqdesk.plots.colours import in_order
from seqdesk.plots.network.selection import drawable
from seqdesk.plots.reduction import remembered

Points = NDArray[np.complexfloating]
_GRID = np.add.outer(np.linspace(-1, 1, 21), np.linspace(-1j, 1j, 21)).ravel()


def node_names(figure: Network) -> list[str]:
    return [figure.nodes[node] for node in drawable(figure).nodes]


def laid_out(figure: Network, style: Style, in_rows: bool) -> Points:
    """Before any dragging. `in_rows` gives each node a line of its own for its name."""
    if style.layout == "force":
        return force_positions(figure)
    names = node_names(figure)
    ring = _rows(len(names)) if in_rows else circle(len(names))
    points = np.zeros(len(names), complex)
    points[in_order(names, figure.palette, style)] = _filling(ring)
    return points


def dragged(names: Sequence[str], points: Points, style: Style) -> Points:
    """With those that the user placed moved there, and any other that is then in the way moved aside."""
    points = points.copy()
    fixed = np.array([name in style.positions for name in names])
    points[fixed] = [complex(*np.clip(style.positions[name], -1, 1)) for name in names if name in style.positions]
    too_near = 0.8 * force_spacing(len(names)) if style.layout == "force" else min(0.45, 2.4 / len(names))
    for node in np.flatnonzero(~fixed) if fixed.any() else ():
        if abs(points[fixed] - points[node]).min() < too_near:
            room = abs(_GRID[:, None] - np.delete(points, node)).min(axis=1)
            points[node] = _GRID[(np.minimum(room, 1.5 * too_near) * 10 - abs(_GRID - points[node])).argmax()]
    return points


def with_positions(style: Style, names: Sequence[str], points: Points) -> Style:
    placed = {name: (round(at.real, 4), round(at.imag, 4)) for name, at in zip(names, points.tolist(), strict=True)}
    return style.model_copy(update={"positions": style.positions | placed})


def force_spacing(count: int) -> float:
    """The least distance between nodes in the force layout."""
    return min(1.0, 1.8 / count**0.5)


@remembered
def force_positions(figure: Network) -> Points:
    """After Fruchterman and Reingold, from the circle and so with no randomness, on all panels together."""
    pull = abs(drawable(figure).weights).sum(axis=0)
    pull = pull + pull.T
    np.fill_diagonal(pull, 0)
    count = len(pull)
    if count < 3 or not pull.any():
        return circle(count)
    pull = pull * count / pull.sum()
    points, natural = circle(count) * (1 + 0.1 * np.cos(np.arange(count) * 2.4)), count**-0.5
    for heat in np.linspace(0.25, 0.005, 80):
        apart, distance = _between(points)
        force = (apart * (natural**2 / distance**2 - 2 * pull * distance / natural)).sum(axis=1) - 0.8 * points
        points = points + force * np.minimum(heat / np.maximum(abs(force), 1e-9), 0.3)
    return _spaced(_filling(points), force_spacing(count))


def circle(count: int) -> Points:
    """Clockwise from the top; two nodes stand side by side."""
    turns = np.arange(count) / max(count, 1) - (0.5 if count == 2 else 0.25)
    return np.exp(2j * np.pi * turns) * (count > 1)


def _rows(count: int) -> Points:
    """On the circle too, but in rows from the top, left then right, so that the first codes face each other."""
    row, side = np.divmod(np.arange(count), 2)
    down = 2 * row / row[-1] - 1
    return np.sqrt(1 - (0.9 * down) ** 2) * (2 * side - 1) + 1j * down


def _between(points: Points) -> tuple[Points, Floats]:
    apart = points[:, None] - points
    return apart, np.maximum(abs(apart), 1e-6)


def _filling(points: Points) -> Points:
    """Stretched to reach -1 and 1 both ways."""
    across, down = ((2 * v - v.min() - v.max()) / np.maximum(np.ptp(v), 1e-6) for v in (points.real, points.imag))
    return across + 1j * down


def _spaced(points: Points, least: float) -> Points:
    for _ in range(100):
        apart, distance = _between(points)
        push = (apart / distance * np.maximum(least - distance, 0)).sum(axis=1)
        if abs(push).max() < least / 100:
            break
        points = points + 0.55 * push
        points = np.clip(points.real, -1, 1) + 1j * np.clip(points.imag, -1, 1)
    return points
