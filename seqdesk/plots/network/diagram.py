"""Networks: panels that share their nodes' places and their scale."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainterPath

from seqdesk.core.figures import Flags, Network, NetworkPanel
from seqdesk.core.query import Query
from seqdesk.core.style import Style
from seqdesk.plots import axes
from seqdesk.plots.canvas import CENTRE, LEFT, RIGHT, Canvas, Spot, Stroke, box, disc
from seqdesk.plots.colours import CODES, RULE, WHITE, Fill, colours_for, fills_for, in_order, mixed, nth
from seqdesk.plots.legend import Key, line_key, swatch
from seqdesk.plots.lettering import Face, number
from seqdesk.plots.network import arrows
from seqdesk.plots.network.edges import PADDING, Edges, Ink
from seqdesk.plots.network.nodes import RING, design_nodes, draw_arc, draw_node, node_fill
from seqdesk.plots.network.placing import area_of
from seqdesk.plots.network.positions import dragged, laid_out, node_names, with_positions
from seqdesk.plots.network.selection import drawable, shown_weights
from seqdesk.plots.network.stage import Design, Stage
from seqdesk.plots.plan import Plan, message_plan


def plan_network(figure: Network, style: Style) -> Plan:
    if not figure.nodes:
        return message_plan("There is nothing to draw.", style)
    return _Diagram(figure, style).plan()


class _Diagram:
    def __init__(self, figure: Network, style: Style) -> None:
        self.figure, self.style = figure, style
        self._stage: Stage | None = None
        found, panels = drawable(figure), len(figure.panels)
        self.kept, self.names = found.nodes, node_names(figure)
        self.shown = [style.shown(name) for name in self.names]
        self.order = in_order(self.names, figure.palette, style)
        self.weights, self.notes = shown_weights(figure, style)
        self.has_initial = any(panel.initial is not None for panel in figure.panels)
        self.faint = found.faint & (self.weights != 0)
        self.communities = sorted(
            {
                int(one)
                for panel in figure.panels
                if panel.communities is not None
                for one in panel.communities[self.kept]
            }
        )
        numbers = (np.argsort(self.order) + 1).tolist()
        nodes = design_nodes(self.shown, numbers, style, panels, figure.look == "rings")
        self.label_face = Face.of(style).scaled(0.8 if panels == 1 and len(self.names) <= 12 else 0.72)
        self.labelled = style.edge_labels and panels <= 9
        largest = float(found.sizes.max(initial=0)) or 1.0
        self.decimals = max(figure.decimals, min(-math.floor(math.log10(largest)), 6) + (largest < 0.1))
        widest = self.label_face.width(number(-largest if found.weights.min() < 0 else largest, self.decimals))
        home = laid_out(figure, style, nodes.in_rows)
        self.design = Design(
            nodes=nodes,
            home=home,
            places=dragged(self.names, home, style),
            loops=np.diagonal(abs(found.weights).sum(axis=0)) > 0,
            label=complex(widest + PADDING + 0.2, self.label_face.size + 0.6) / 2 * self.labelled,
            circular=style.layout == "circle",
            crowding=style.font_size * (3.2 if panels == 1 else 2.9 if self.labelled else 1.4),
        )
        heaviness = abs(self.weights).sum(axis=(1, 2)).max() / largest  # many strong edges would blot the panel
        scale = min(
            1.0 if panels == 1 else 0.85 if self.labelled else 0.6, 0.3 + nodes.rim / 16, 14 / max(heaviness, 1)
        )
        self.ink = Ink(style, largest, max(scale, 0.3), fading=not self.faint.any() and figure.look == "rings")

    def plan(self) -> Plan:
        least, margins = self.design.least(), 2 * self.design.margins()
        count = len(self.names)
        inner = least - margins
        alone = len(self.figure.panels) == 1
        roomy = margins + inner * max(1.3, 30 * self.style.font_size / inner.imag if alone and count > 2 else 0)
        return Plan(
            style=self.style,
            titles=[panel.title for panel in self.figure.panels],
            least=(least.real, least.imag),
            best=(roomy.real, roomy.imag),
            most=(2.2 * roomy.real, 2 * roomy.imag),
            flattest=8 if count <= 2 else 1.4 if self.design.circular and not self.design.nodes.in_rows else 1.9,
            tallest=1.6,
            trimmings=(margins.real, margins.imag),
            whole=len(self.figure.panels) <= 2,
            draw=self._draw,
            legends=[self._number_keys(), self._community_keys(), self._weight_keys(), self._other_keys()],
            notes=self.notes,
        )

    def _number_keys(self) -> list[Key]:
        if self.design.nodes.naming != "numbered":
            return []

        def symbol(text: str, canvas: Canvas, area: QRectF) -> None:
            canvas.text(area.right(), area.center().y(), text, canvas.face.small.strong, RIGHT)

        return [Key(self.shown[node], partial(symbol, str(place + 1)), 1.2) for place, node in enumerate(self.order)]

    def _community_fills(self) -> dict[int, Fill]:
        if self.style.greyscale:
            fills = fills_for([str(one) for one in self.communities], "plain", self.style)
        else:
            pale = 0.0 if self.design.nodes.naming == "beside" else 0.35
            fills = [Fill(mixed(nth(CODES, place), WHITE, pale)) for place in range(len(self.communities))]
        return dict(zip(self.communities, fills, strict=True))

    def _community_name(self, community: int) -> str:
        return f"Community {community + (self.communities[0] == 0)}"

    def _community_keys(self) -> list[Key]:
        return [swatch(self._community_name(one), fill) for one, fill in self._community_fills().items()]

    def _weight_keys(self) -> list[Key]:
        sizes = abs(self.weights[self.weights != 0])
        if not len(sizes):
            return [Key("No edges to draw")]
        ticks = axes.linear_axis((0, sizes.max()), 0, 200, Face("", 9), upright=True, whole=self.decimals == 0).ticks
        ticks = [tick for tick in ticks if tick[0] >= sizes.min() * 0.999]
        ticks = (
            sorted({ticks[0], ticks[len(ticks) // 2], ticks[-1]})
            if ticks
            else [(sizes.max(), number(sizes.max(), self.decimals))]
        )
        return [Key(f"{self.figure.weight_label}:"), *(line_key(label, self._sample(value)) for value, label in ticks)]

    def _sample(self, weight: float, faint: bool = False) -> Stroke:
        return self.ink.stroke(weight, float(self.ink.widths(np.array(weight))), faint)

    def _other_keys(self) -> list[Key]:
        figure, typical, keys = self.figure, 0.4 * self.ink.largest, []
        if figure.signs or (self.weights < 0).any():
            signs = zip(figure.signs or ("Positive", "Negative"), (1, -1), strict=True)
            keys += [
                line_key(label, self._sample(sign * typical))
                for label, sign in signs
                if (sign * self.weights > 0).any()
            ]
        if self.faint.any():
            keys.append(line_key(figure.faint_label, self._sample(typical, faint=True)))
        if self.has_initial and self.design.nodes.ring:
            keys.append(Key("Initial probability", _ring_symbol))
        return keys

    def _stage_for(self, area: QRectF) -> Stage:
        if self._stage is None or self._stage.area.size() != area.size():
            design, least = self.design, self.design.least()
            spare = min(area.width() / least.real, area.height() / least.imag)
            if design.nodes.naming != "beside":
                design = replace(design, nodes=design.nodes.grown(min(max(spare, 1.0) ** 0.5, 1.25)))
            self._stage = Stage(design, area.width(), area.height(), (self.weights != 0).any(axis=0))
        return self._stage

    def _draw(self, areas: list[QRectF], place: int, canvas: Canvas) -> None:
        figure, panel, weights, area = self.figure, self.figure.panels[place], self.weights[place], areas[place]
        stage, centre = self._stage_for(area), complex(area.center().x(), area.center().y())
        edges = Edges(stage, centre, weights, self.faint[place], self.ink, figure.directed)
        sparse = self.labelled and len(self.names) <= 16 and len(edges.weights) <= 80
        edges.draw(
            canvas, dotted=sparse and figure.directed and figure.look == "rings" and bool(self.weights.min() >= 0)
        )
        loops = np.diagonal(weights) != 0
        self._draw_nodes(canvas, stage, centre, panel, loops)
        if self.labelled and len(edges.weights):
            room = stage.room(loops)
            if stage.names is not None:
                room.take(stage.names, stage.nodes.name_halves)
            edges.draw_labels(canvas, room, self.label_face, self.decimals)
        canvas.probes.append(partial(self._probe, panel, stage, edges, area))
        canvas.finders.append(partial(self._find, panel, edges))

    def _draw_nodes(self, canvas: Canvas, stage: Stage, centre: complex, panel: NetworkPanel, loops: Flags) -> None:
        if panel.communities is None:
            colours = colours_for(self.names, self.figure.palette, self.style)
            fills = [node_fill(stage.nodes, colour, self.style, self.figure.look == "plain") for colour in colours]
        else:
            by_community = self._community_fills()
            fills = [by_community[one] for one in panel.communities[self.kept].tolist()]
        if stage.names is not None:
            _draw_names(canvas, stage, centre, loops)
        for node, at in enumerate((stage.points + centre).tolist()):
            initial = 0.0 if panel.initial is None else float(panel.initial[self.kept[node]])
            draw_node(canvas, stage.nodes, node, at, fills[node], initial)

    def _probe(self, panel: NetworkPanel, stage: Stage, edges: Edges, area: QRectF, point: QPointF) -> Spot | None:
        if not area.contains(point):
            return None
        offsets = complex(point.x(), point.y()) - edges.centre - stage.points
        node = int(abs(offsets).argmin())
        if abs(offsets[node]) <= stage.nodes.rim + 1:
            return self._node_spot(panel, stage, node, edges.centre, offsets[node])
        edge = edges.under(point)
        if edge is None:
            return None
        figure, source, target, weight = self.figure, edges.sources[edge], edges.targets[edge], edges.weights[edge]
        lines = [
            f"{self.shown[source]} {'→' if figure.directed else '–'} {self.shown[target]}",
            f"{figure.weight_label}: {number(weight, self.decimals and self.decimals + 1)}",
            *([figure.signs[int(weight < 0)]] if figure.signs else []),
            *([figure.faint_label] if edges.faint[edge] else []),
        ]
        return Spot(
            "\n".join(lines), arrows.halo(edges.tracks[edge], edges.widths[edge]), self._query(panel, edges, edge)
        )

    def _query(self, panel: NetworkPanel, edges: Edges, edge: int) -> Query | None:
        return panel.query and replace(
            panel.query, codes=(self.names[edges.sources[edge]], self.names[edges.targets[edge]])
        )

    def _find(self, panel: NetworkPanel, edges: Edges, query: Query) -> QPainterPath | None:
        found = (edge for edge in range(len(edges.weights)) if self._query(panel, edges, edge) == query)
        return next((arrows.halo(edges.tracks[edge], edges.widths[edge]) for edge in found), None)

    def _node_spot(self, panel: NetworkPanel, stage: Stage, node: int, centre: complex, grip: complex) -> Spot:
        def move(point: QPointF) -> Style:
            at, places = complex(point.x(), point.y()) - grip - centre, self.design.places.copy()
            places[node] = complex(*np.clip([at.real / stage.radii.real, at.imag / stage.radii.imag], -1, 1))
            # A small network is kept as a whole. The rest of a large one would crowd networks of other nodes.
            kept = slice(None) if len(self.figure.nodes) <= 12 else slice(node, node + 1)
            return with_positions(self.style, self.names[kept], places[kept])

        lines = [self.shown[node]]
        if panel.initial is not None:
            lines.append(f"Initial probability: {number(panel.initial[self.kept[node]], 3)}")
        if panel.communities is not None:
            lines.append(self._community_name(int(panel.communities[self.kept[node]])))
        at = stage.points[node] + centre
        return Spot("\n".join(lines), disc(at.real, at.imag, stage.nodes.rim + 1), move=move)


def _draw_names(canvas: Canvas, stage: Stage, centre: complex, loops: Flags) -> None:
    """Beside the nodes, on white, with a thin line to any that stands far from its own."""
    assert stage.names is not None
    nodes = stage.nodes
    for node, (name, half) in enumerate(zip(stage.names.tolist(), nodes.name_halves.tolist(), strict=True)):
        area, at = area_of(name + centre, half), stage.points[node] + centre
        near = complex(min(max(at.real, area.left()), area.right()), min(max(at.imag, area.top()), area.bottom()))
        past_loop = loops[node] and ((near - at) / stage.outward[node]).real > 0.85 * abs(near - at)
        if abs(near - at) > nodes.rim + 9 and not past_loop:
            canvas.line(at.real, at.imag, near.real, near.imag, Stroke(RULE, 0.4))
        canvas.shape(box(area, 2), "#d8ffffff")
        side = LEFT if at.real <= area.left() else RIGHT if at.real >= area.right() else CENTRE
        canvas.lines(
            area.left() + 1 + side * (area.width() - 2), area.center().y(), nodes.texts[node], nodes.face, side
        )


def _ring_symbol(canvas: Canvas, area: QRectF) -> None:
    at, radius = complex(area.center().x(), area.center().y()), area.height() / 2 - 0.4
    canvas.shape(disc(at.real, at.imag, radius), None, Stroke(RING, 1.8))
    draw_arc(canvas, at, radius, 1.8, 0.33)
