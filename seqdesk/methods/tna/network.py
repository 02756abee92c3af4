"""The network itself: weights, initial probabilities and centralities, of the whole log and of each group."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from seqdesk.core.figures import BarPanel, Bars, Figure, Heatmap, HeatmapPanel, NetworkPanel, Series
from seqdesk.core.progress import Progress
from seqdesk.core.query import Query
from seqdesk.core.result import Notice, Result, Table
from seqdesk.core.sequences import Grouping, Sequences
from seqdesk.core.words import counted, listed, percent, quoted
from seqdesk.methods.tna import references
from seqdesk.methods.tna.centrality import MEASURE_LABELS, MEASURES, Graphs, normalized
from seqdesk.methods.tna.model import MAX_NODES, Model
from seqdesk.methods.tna.presenting import (
    centrality_methods,
    decimals,
    distinct_edges,
    drawn_caption,
    drawn_nodes,
    edge_frame,
    edge_name,
    model_methods,
    network_figure,
    number,
    optional_grouping,
    require_edges,
    strongest,
    tidy,
)
from seqdesk.methods.tna.settings import NetworkSettings
from seqdesk.methods.tna.summary import stationary, summary
from seqdesk.stats.actors import Floats, Units

FEW_TRANSITIONS = 20  # from a code; with fewer, a probability's 95% margin can pass 0.2
DRAWN_MEASURES = ("InStrength", "OutStrength", "Closeness", "Betweenness")


@dataclass(frozen=True, eq=False)
class Fit:
    """The network of the whole log or of one group."""

    title: str
    query: Query
    totals: Floats
    weights: Floats
    initial: Floats
    stationary: Floats
    centralities: dict[str, Floats]
    summary: dict[str, float]

    def panel(self) -> NetworkPanel:
        return NetworkPanel(
            title=self.title, weights=self.weights * (self.totals > 0), initial=self.initial, query=self.query
        )


def run(sequences: Sequences, settings: NetworkSettings, progress: Progress) -> Result:
    model = Model(sequences, settings)
    grouping, notices = optional_grouping(sequences, settings.group)
    whole, *groups = _fits(model, grouping, progress)
    tables = _tables(model, [whole], None, progress) + (_tables(model, groups, grouping, progress) if grouping else [])
    progress.check()
    return Result(
        reading=_reading(model, whole, grouping),
        methods=f"{model_methods(model)} {centrality_methods(model)}",
        references=(references.TNA,),
        figures=_figures(model, whole, groups),
        tables=tuple(tables),
        notices=(*notices, *_notices(model, whole, groups, grouping)),
        arrays=model.stored(),
    )


def _fits(model: Model, grouping: Grouping | None, progress: Progress) -> list[Fit]:
    labels = grouping.labels if grouping else ()
    # Each group is counted as one unit, after a first unit for the sessions that have no group.
    part = (grouping.of_session + 1 if grouping else np.zeros(model.data.session_count)).astype(np.int64)
    parts = np.arange(len(labels) + 1)
    sums = model.sums(Units(part, parts, parts, None), progress.part(0, 0.4, "Counting transitions"))
    totals = model.totals(sums)
    require_edges(totals)
    fits = [_fit(model, "", model.query(), totals, model.initial(), progress)]
    for place, label in enumerate(labels, 1):
        progress(0.4 + 0.6 * place / len(parts), "Computing centralities")
        query = model.query(grouping, label)
        fits.append(_fit(model, label, query, model.totals(sums[[place]]), model.initial(part == place), progress))
    return fits


def _fit(model: Model, title: str, query: Query, totals: Floats, initial: Floats, progress: Progress) -> Fit:
    weights = model.weights(totals)
    graphs, small = Graphs(weights[None], model.settings), model.size <= MAX_NODES
    measures = tuple(MEASURES) if small else ("OutStrength", "InStrength")
    central = {}
    for measure in measures:
        progress.check()
        [values] = MEASURES[measure](graphs)
        central[measure] = normalized(values) if model.settings.normalize else values
    restart = np.eye(1, model.size, model.data.code_count)[0] if model.settings.start_node else initial
    shares = stationary(model.rates(totals), restart) if model.by_row and small else np.full(model.size, np.nan)
    overall = summary(weights, graphs.distances[0] if small else None)
    return Fit(title, query, totals, weights, initial, shares, central, overall)


def _transitions(model: Model, fit: Fit, grouped: bool, progress: Progress) -> pd.DataFrame:
    """One network at a time: with thousands of codes, a stack of all groups' would take gigabytes."""
    progress.check()
    axis = {"group": [fit.title]} if grouped else {}
    frame = edge_frame(model, {"count": fit.totals, "weight": fit.weights}, fit.totals, **axis)
    return frame if model.settings.model in ("gap", "attention") else frame.astype({"count": np.int64})


def _tables(model: Model, fits: list[Fit], grouping: Grouping | None, progress: Progress) -> list[Table]:
    """The whole log's tables or, with a grouping, the same tables with a group column."""
    axis = {"group": grouping.labels} if grouping else {}

    def stacked(values: list[Floats]) -> Floats:
        return np.array(values) if grouping else np.array(values[0])

    def named(name: str, title: str) -> dict[str, Any]:
        return {"name": f"group_{name}", "title": f"{title} by group"} if grouping else {"name": name, "title": title}

    transitions = pd.concat([_transitions(model, fit, bool(grouping), progress) for fit in fits], ignore_index=True)
    by_node, measures = {**axis, model.node_word: model.nodes}, tuple(fits[0].centralities)
    central = {measure: stacked([fit.centralities[measure] for fit in fits]) for measure in measures}
    shares = {"initial": stacked([fit.initial for fit in fits])}
    if model.by_row:
        shares["stationary"] = stacked([fit.stationary for fit in fits])
    metrics = stacked([np.array([*fit.summary.values()], float) for fit in fits])
    return [
        Table(
            **named("transitions", "Transitions"),
            frame=transitions,
            labels={"weight": model.weight_label} if model.by_row else {},
            query=model.query(grouping),
        ),
        Table(
            **named("centrality_matrix", "Centralities"),
            frame=tidy(by_node, central),
            labels=MEASURE_LABELS,
            main_columns=(*by_node, *(measure for measure in DRAWN_MEASURES if measure in measures)),
            note=f"{centrality_methods(model)} An empty cell is undefined.",
        ),
        Table(
            **named("shares", "Initial and long-run shares" if model.by_row else "Initial shares"),
            frame=tidy(by_node, shares),
            labels={"initial": "Initial probability", "stationary": "Stationary probability"},
            note="The stationary probability is the share of events if these transitions went on for ever. It is "
            "empty where that would depend on the start." * model.by_row,
        ),
        Table(
            **named("summary", "Network summary"),
            frame=tidy({**axis, "metric": [*fits[0].summary]}, {"value": metrics}),
            note="Edges, density, strengths and degrees count loops here, as in the R package tna, whatever the "
            "centralities do. Density is edges over n(n − 1) for n nodes, and at most 1.",
        ),
        Table(
            **named("centralities", "Centralities in long form"),
            frame=tidy({**by_node, "measure": measures}, {"value": np.stack([*central.values()], axis=-1)}),
            labels=MEASURE_LABELS,
            supplementary=True,
        ),
    ]


def _figures(model: Model, whole: Fit, groups: list[Fit]) -> tuple[Figure, ...]:
    label = model.weight_label.lower()
    caption = f"The thicker an edge, the greater its weight ({label})."
    caption += "" if model.settings.start_node else " The arc around a node is the share of sessions that start there."
    nodes = drawn_nodes(model)
    names, cells = tuple(model.nodes[node] for node in nodes), np.ix_(nodes, nodes)
    figures: list[Figure] = [
        network_figure(model, [whole.panel()], name="network", title="Transition network", caption=caption)
    ]
    if groups:
        panels, same = [fit.panel() for fit in groups], f"{caption} All groups share positions and scale."
        figures.append(network_figure(model, panels, name="group_networks", title="Networks by group", caption=same))
    heatmap = Heatmap(
        name="weights",
        title="Weight matrix",
        caption=drawn_caption(model, "Each cell is the weight of the edge from its row to its column."),
        rows=names,
        columns=names,
        panels=(HeatmapPanel(values=whole.weights[cells], query=whole.query),),
        row_label="From",
        column_label="To",
        value_label=model.weight_label,
        row_palette=model.palette,
        column_palette=model.palette,
        decimals=decimals(whole.weights[cells]),
    )

    def bars(name: str, title: str, fits: list[Fit]) -> Bars:
        panels = tuple(
            BarPanel(
                title=MEASURE_LABELS[measure],
                series=tuple(Series(label=fit.title, values=fit.centralities[measure][nodes]) for fit in fits),
            )
            for measure in DRAWN_MEASURES
            if measure in whole.centralities
        )
        caption = drawn_caption(model, "Longer bars mark more central nodes. Each measure has its own scale.")
        return Bars(
            name=name,
            title=title,
            caption=caption,
            categories=names,
            panels=panels,
            value_label="",
            palette=model.palette,
        )

    figures += [heatmap, bars("centralities", "Centralities", [whole])]
    return (*figures, *([bars("group_centralities", "Centralities by group", groups)] if groups else []))


def _reading(model: Model, fit: Fit, grouping: Grouping | None) -> tuple[str, ...]:
    present = distinct_edges(model, fit.totals > 0)
    reading = [f"The network has {counted(model.size, 'node')} and {counted(int(present.sum()), 'edge')}."]
    leaving = fit.totals.sum(axis=1)
    founded = present & (leaving >= FEW_TRANSITIONS)[:, None]
    among = founded if model.by_row and founded.any() else present
    if model.by_row:
        rates = model.rates(fit.totals)
        top = [
            f"{edge_name(model, a, b)} ({percent(rates[a, b])}: {fit.totals[a, b]:,.0f} of {leaving[a]:,.0f})"
            for a, b in strongest(rates, among, 3)
        ]
        rare = ", rare codes aside," * bool((among != present).any())
        reading.append(f"The likeliest next {f'steps{rare} are' if top[1:] else f'step{rare} is'} {listed(top)}.")
    else:
        top = [f"{edge_name(model, a, b)} ({number(fit.totals[a, b])})" for a, b in strongest(fit.totals, among, 3)]
        reading.append(f"The strongest {'edges are' if top[1:] else 'edge is'} {listed(top)}.")
    firsts = [model.nodes[node] for node in np.flatnonzero(fit.initial == fit.initial.max())]
    each = " each" * (len(firsts) > 1)
    reading.append(f"Sessions most often start with {listed(firsts, 3, 'or')} ({percent(fit.initial.max())}{each}).")
    inflow = np.nan_to_num(fit.centralities["InStrength"])
    if (np.isclose(inflow, inflow.max())).sum() == 1 < model.size:
        reading.append(f"{model.nodes[inflow.argmax()]} receives the most weight (the highest in-strength).")
    reading.append(
        "This describes the log and tests nothing: an edge can be strong merely because its codes are common."
        + f" “Compare groups” tests whether the networks by “{grouping.attribute if grouping else ''}” differ."
        * bool(grouping and len(grouping.labels) > 1 and not grouping.derived and not model.data.derived_by)
    )
    return tuple(reading)


def _notices(model: Model, whole: Fit, groups: list[Fit], grouping: Grouping | None) -> list[Notice]:
    notices = []
    leaving = whole.totals.sum(axis=1)[: model.data.code_count]
    if model.by_row and (rare := np.flatnonzero((leaving > 0) & (leaving < FEW_TRANSITIONS))).size:
        text = (
            f"Fewer than {FEW_TRANSITIONS} transitions leave {_quoted(model, rare)}, so "
            "the probabilities of those edges are rough. Consider merging rare codes in the Data panel."
        )
        notices.append(Notice("few_transitions", text))
    elif model.by_row and (thin := [fit.title for fit in groups if _has_thin_rows(fit)]):
        text = f"In {listed(thin, 5)}, some probabilities rest on fewer than {FEW_TRANSITIONS} transitions."
        notices.append(Notice("few_transitions", text))
    if model.by_row and (ends := np.flatnonzero(leaving == 0)).size:
        text = f"Nothing ever follows {_quoted(model, ends)}, so no edge leaves there."
        notices.append(Notice("dead_ends", text, "info"))
    if not model.by_row and groups and model.settings.scaling == "none":
        text = "These weights grow with the number of events, so a larger or busier group has thicker edges."
        notices.append(Notice("weights_are_counts", text, "info"))
    if (whole.weights[whole.totals == 0] > 0).any():
        text = "Ranks also give a weight to edges that never occur. They are not drawn, but centralities count them."
        notices.append(Notice("ranked_zeros", text))
    if model.size > MAX_NODES:
        text = f"With over {MAX_NODES} codes, measures that follow paths are left out. Merge rare codes to get them."
        notices.append(Notice("many_codes", text))
    if grouping and (missing := int((grouping.of_session < 0).sum())):
        text = (
            f"Only in the whole log’s network: {counted(missing, 'session')} with no value of “{grouping.attribute}”."
        )
        notices.append(Notice("sessions_left_out", text, "info"))
    return notices


def _quoted(model: Model, nodes: Iterable[int]) -> str:
    return quoted((model.nodes[node] for node in nodes), 4)


def _has_thin_rows(fit: Fit) -> bool:
    leaving = fit.totals.sum(axis=1)
    return bool(((leaving > 0) & (leaving < FEW_TRANSITIONS)).any())
