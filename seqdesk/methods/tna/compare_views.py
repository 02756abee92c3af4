"""The tables and figures of a comparison of groups."""

import numpy as np

from seqdesk.core.figures import BarPanel, Bars, Figure, Flags, NetworkPanel, Series
from seqdesk.core.result import Table
from seqdesk.methods.tna.centrality import MEASURE_LABELS
from seqdesk.methods.tna.differences import Comparison, Differences
from seqdesk.methods.tna.presenting import (
    MOST_BARS,
    distinct_edges,
    edge_name,
    listed_edges,
    network_figure,
    strongest,
    tidy,
)
from seqdesk.methods.tna.summary import LIKENESS, likeness
from seqdesk.stats.actors import Floats

MOST_PAIRS_DRAWN = 6
LABELS = {
    f"{column}_{side}": f"{label} {side.upper()}"
    for column, label in {"group": "Group", "weight": "In", "value": "In", "actors": "Actors in"}.items()
    for side in "ab"
}


def tables(comparison: Comparison) -> tuple[Table, ...]:
    model, totals = comparison.model, comparison.totals
    first, second = np.array(comparison.test.pairs).T
    pairs = {("group_a", "group_b"): comparison.pairs}
    note = (
        "The difference is A less B, and the effect size is the difference over its standard deviation under "
        f"permutation. Significant: {'adjusted' if comparison.corrected else 'uncorrected'} p below "
        f"{comparison.alpha:g}. An empty cell is undefined or was not tested."
    )

    def columns(found: Differences, value: str) -> dict[str, Floats | Flags]:
        tests = {name: getattr(found, name) for name in ("difference", "effect_size", "p", "p_adjusted")}
        values = {f"{value}_a": found.values[first], f"{value}_b": found.values[second]}
        return values | tests | {"significant": comparison.significant(found)}

    cells = listed_edges(model, totals[first] + totals[second])
    edges = tidy({**pairs, "from": model.nodes, "to": model.nodes}, columns(comparison.edges, "weight"), cells)
    found = [
        Table(name="differences", title="Edge differences", frame=edges, labels=LABELS, note=note, query=model.query()),
        _overall_table(comparison),
    ]
    if comparison.measures:
        nodes = tidy({**pairs, "measure": comparison.measures, "code": model.nodes}, columns(comparison.nodes, "value"))
        title = "Centrality differences"
        found.append(
            Table(name="centrality_differences", title=title, frame=nodes, labels=LABELS | MEASURE_LABELS, note=note)
        )
    return (*found, _similarity_table(comparison))


def _overall_table(comparison: Comparison) -> Table:
    test, p = comparison.test, np.fmin.reduce(comparison.edges.p_adjusted, axis=(1, 2))
    first, second = np.array(test.pairs).T
    columns = {
        "actors_a": test.actors[first],
        "actors_b": test.actors[second],
        "largest_z": np.fmax.reduce(np.abs(test.z), axis=1),
        "p_adjusted": p,
        "significant": p < comparison.alpha,
    }
    return Table(
        name="overall",
        title="Overall test",
        frame=tidy({("group_a", "group_b"): comparison.pairs}, columns),
        labels=LABELS | {"largest_z": "Largest |z|"},
        note="The largest z of any edge, set against the largest in each permutation. z compares the actors’ own "
        "rates, and so differs a little from the effect size, which compares the groups’ pooled weights.",
    )


def _similarity_table(comparison: Comparison) -> Table:
    rates = np.nan_to_num(comparison.edges.values)
    alike = [likeness(rates[[a]], rates[[b]])[0] for a, b in comparison.test.pairs]
    return Table(
        name="similarity",
        title="Network similarity",
        frame=tidy({("group_a", "group_b"): comparison.pairs, "metric": LIKENESS}, {"value": np.array(alike)}),
        labels=LABELS,
        note=f"Over all cells of the two groups’ {comparison.model.rate_words}.",
    )


def figures(comparison: Comparison) -> tuple[Figure, ...]:
    model, grouping, edges, pairs = comparison.model, comparison.grouping, comparison.edges, comparison.pairs
    significant, label = comparison.significant(edges), model.rate_label
    side_by_side = [
        NetworkPanel(
            title=name,
            weights=edges.values[group],
            initial=model.initial(grouping.of_session == group),
            query=model.query(grouping, name),
        )
        for group, name in enumerate(grouping.labels)
    ]
    drawn = np.sort(np.argsort(-significant.sum(axis=(1, 2)), kind="stable")[:MOST_PAIRS_DRAWN])
    panels = [
        NetworkPanel(
            title=" − ".join(pairs[pair]) if len(pairs) > 1 else "",
            weights=edges.difference[pair],
            faint=~significant[pair] if np.isfinite(edges.p[pair]).any() else None,
            query=model.query(),
        )
        for pair in drawn
    ]
    first, second = pairs[0] if len(pairs) == 1 else ("the first group", "the second group")
    caption = f"Each edge is its weight in {first} less its weight in {second}."
    caption += " Nothing was tested." if comparison.test.withheld else " Pale edges do not differ significantly."
    caption += f" The {len(drawn)} pairs of groups that differ most are drawn." * (len(drawn) < len(pairs))
    return (
        network_figure(
            model,
            panels,
            name="difference_network",
            title="Difference network",
            caption=caption,
            signs=(f"Stronger in {first}", f"Stronger in {second}"),
            weight_label=f"Difference in {label.lower()}",
            faint_label="Not significant",
        ),
        network_figure(
            model,
            side_by_side,
            name="compared_networks",
            title="Groups side by side",
            caption="Each group’s network, on the same positions and scale.",
            weight_label=label,
        ),
        *_effect_bars(comparison),
    )


def _effect_bars(comparison: Comparison) -> list[Bars]:
    edges, pairs = comparison.edges, comparison.pairs
    among = distinct_edges(comparison.model, np.isfinite(edges.effect_size))
    top = strongest(np.abs(edges.effect_size), among, MOST_BARS)
    if not top:
        return []
    cells = tuple(np.array(top).T)
    names = [
        edge_name(comparison.model, a, b) + f" ({' − '.join(pairs[pair])})" * (len(pairs) > 1) for pair, a, b in top
    ]
    series = Series(values=edges.effect_size[cells], hollow=~comparison.significant(edges)[cells])
    return [
        Bars(
            name="effect_sizes",
            title="Largest effects",
            caption="Each difference over its standard deviation under permutation, largest first.",
            categories=tuple(names),
            panels=(BarPanel(series=(series,)),),
            value_label="Effect size" + f" ({' − '.join(pairs[0])})" * (len(pairs) == 1),
            palette="plain",
            hollow_label="Not significant",
        )
    ]
