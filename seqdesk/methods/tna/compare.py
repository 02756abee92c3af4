"""Whether the networks of groups differ, and where."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from seqdesk.core.errors import UserError
from seqdesk.core.figures import BarPanel, Bars, Figure, Flags, NetworkPanel, Series
from seqdesk.core.progress import Progress
from seqdesk.core.result import Notice, Result, Table
from seqdesk.core.sequences import Grouping, Sequences
from seqdesk.core.settings import Settings, group_setting, seed_setting, setting
from seqdesk.core.words import counted, listed, p_clause
from seqdesk.methods.tna import references
from seqdesk.methods.tna.centrality import CHOSEN, IN_WORDS
from seqdesk.methods.tna.differences import Differences, find_differences, overall_p
from seqdesk.methods.tna.model import Model
from seqdesk.methods.tna.presenting import (
    MOST_BARS,
    centrality_methods,
    distinct_edges,
    edge_name,
    listed_edges,
    model_methods,
    network_figure,
    numbers,
    require_edges,
    strongest,
    tidy,
)
from seqdesk.methods.tna.resampling import rough_seconds
from seqdesk.methods.tna.settings import alpha_setting, iterations_setting, measures_setting
from seqdesk.methods.tna.summary import LIKENESS, likeness
from seqdesk.stats.actor_tests import WESTFALL_YOUNG, RateComparison
from seqdesk.stats.actors import Floats, Units

MOST_PAIRS_DRAWN = 6


class CompareSettings(Settings):
    group: str | None = group_setting("The attribute whose groups are compared.")
    iterations: int = iterations_setting("Permutations", "How many times the actors' group labels are dealt anew.")
    measures: Literal["main", "all", "none"] = measures_setting(("none", "None"))
    correction: Literal["max-t", "none"] = setting(
        "max-t",
        "Correction",
        "Without a correction, about 1 edge in 20 is called different by chance. Use that only to repeat a paper.",
        choices={"max-t": "Over all comparisons (max-T)", "none": "None, as R's tna by default"},
        advanced=True,
    )
    alpha: float = alpha_setting("A difference is significant if its p-value is below this.")
    seed: int = seed_setting()


@dataclass(frozen=True, eq=False)
class Comparison:
    model: Model
    grouping: Grouping
    settings: CompareSettings
    units: Units
    test: RateComparison
    totals: Floats  # [group, from, to]
    edges: Differences
    nodes: Differences

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return [(self.grouping.labels[a], self.grouping.labels[b]) for a, b in self.test.pairs]

    @property
    def measures(self) -> tuple[str, ...]:
        return CHOSEN[self.settings.measures]

    @property
    def corrected(self) -> bool:
        return self.settings.correction != "none"

    def significant(self, found: Differences) -> Flags:
        return (found.p_adjusted if self.corrected else found.p) < self.settings.alpha


def run(sequences: Sequences, settings: CompareSettings, progress: Progress, network: Result) -> Result:
    model, grouping = Model.behind(network, sequences), sequences.grouping(settings.group)
    if grouping is None:
        raise UserError("There are no groups to compare. Choose an attribute under “Groups”, or import a group column.")
    if len(grouping.labels) < 2:
        raise UserError(
            f"Too little data to test: “{grouping.attribute}” has only one group. Choose another attribute."
        )
    units, measures = Units.of(sequences, grouping), CHOSEN[settings.measures]
    found = find_differences(model, units, measures, settings.iterations, settings.seed, settings.alpha, progress)
    comparison = Comparison(model, grouping, settings, units, *found)
    require_edges(comparison.totals)
    return Result(
        reading=_reading(comparison),
        methods=_methods(comparison),
        references=(references.TNA,) if comparison.test.withheld else (references.TNA, WESTFALL_YOUNG),
        figures=_figures(comparison),
        tables=_tables(comparison),
        notices=(*comparison.test.notices, *_notices(comparison)),
    )


def estimate(sequences: Sequences, settings: CompareSettings) -> float:
    grouping = sequences.grouping(settings.group)
    groups = len(grouping.labels) if grouping else 1
    resamples = 3 * groups * (groups - 1) * settings.iterations
    return rough_seconds(sequences, resamples, len(CHOSEN[settings.measures]), share=1 / groups)


def _tables(comparison: Comparison) -> tuple[Table, ...]:
    model, edges, test = comparison.model, comparison.edges, comparison.test
    pairs = {("group_a", "group_b"): comparison.pairs}
    first, second = np.array(test.pairs).T
    labels = {"group_a": "Group A", "group_b": "Group B", "weight_a": "In A", "weight_b": "In B"}
    labels |= {"value_a": "In A", "value_b": "In B", "actors_a": "Actors in A", "actors_b": "Actors in B"}
    note = (
        "The difference is A less B, and the effect size is the difference over its standard deviation under "
        f"permutation. Significant: {'adjusted' if comparison.corrected else 'uncorrected'} p below "
        f"{comparison.settings.alpha:g}. An empty cell is undefined or was not tested."
    )

    def columns(found: Differences, value: str) -> dict[str, Floats | Flags]:
        tests = {name: getattr(found, name) for name in ("difference", "effect_size", "p", "p_adjusted")}
        values = {f"{value}_a": found.values[first], f"{value}_b": found.values[second]}
        return values | tests | {"significant": comparison.significant(found)}

    listed_cells = listed_edges(model, comparison.totals[first] + comparison.totals[second])
    differences = tidy({**pairs, "from": model.nodes, "to": model.nodes}, columns(edges, "weight"), listed_cells)
    centralities = tidy(
        {**pairs, "measure": comparison.measures, "code": model.nodes}, columns(comparison.nodes, "value")
    )
    p_of_pairs = np.fmin.reduce(edges.p_adjusted, axis=(1, 2))
    overall = {
        "actors_a": test.actors[first],
        "actors_b": test.actors[second],
        "largest_z": np.fmax.reduce(np.abs(test.z), axis=1),
        "p_adjusted": p_of_pairs,
        "significant": p_of_pairs < comparison.settings.alpha,
    }
    rates = np.nan_to_num(edges.values)
    alike = likeness(rates[first], rates[second])
    tables = (
        Table(
            name="differences",
            title="Edge differences",
            frame=differences,
            labels=labels,
            note=note,
            query=model.query(),
        ),
        Table(
            name="overall",
            title="Overall test",
            frame=tidy(pairs, overall),
            labels=labels | {"largest_z": "Largest |z|"},
            note="The largest standardised difference in any edge, set against the largest in each permutation.",
        ),
        Table(
            name="centrality_differences", title="Centrality differences", frame=centralities, labels=labels, note=note
        ),
        Table(
            name="similarity",
            title="Network similarity",
            frame=tidy({**pairs, "metric": LIKENESS}, {"value": alike}),
            labels=labels,
            note=f"Over all cells of the two groups' {model.rate_words}.",
        ),
    )
    return tuple(table for table in tables if len(table.frame))


def _figures(comparison: Comparison) -> tuple[Figure, ...]:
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
            caption="Each group's network, on the same positions and scale.",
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


def _reading(comparison: Comparison) -> tuple[str, ...]:
    model, edges, test, labels = comparison.model, comparison.edges, comparison.test, comparison.grouping.labels

    def described(pair: int, a: int, b: int) -> str:
        first, second = test.pairs[pair]
        x, y = numbers(edges.values[first, a, b], edges.values[second, a, b])
        return f"{edge_name(model, a, b)}, {x} in {labels[first]} against {y} in {labels[second]}"

    def named(among: Flags, sizes: Floats) -> str:
        return "; ".join(described(*place) for place in strongest(np.abs(sizes), distinct_edges(model, among), 3))

    p = overall_p(edges)
    if np.isnan(p):
        largest = named(np.abs(edges.difference) > 0, edges.difference)
        reason = test.withheld or "Too little data to test: no code has transitions in more than one group."
        return (reason, *([f"The largest differences, untested: {largest}."] if largest else []))
    compared = np.unique(np.array(test.pairs)[np.isfinite(edges.p).any(axis=(1, 2))])
    groups = listed((f"{labels[g]} ({counted(int(test.actors[g]), 'actor')})" for g in compared), 6)
    overall = f"overall permutation test, {p_clause(p)}"
    if p < comparison.settings.alpha:
        reading = [f"The networks of {groups} {'differ' if len(compared) == 2 else 'are not all alike'} ({overall})."]
    else:
        reading = [f"No difference was found between {groups} ({overall}). That does not show that they are the same."]
    significant = comparison.significant(edges)
    how = "after correction" if comparison.corrected else "without correction"
    if count := int(distinct_edges(model, significant).sum()):
        occurring = np.isfinite(edges.effect_size)
        tested = counted(int(distinct_edges(model, occurring).sum()), "edge" if len(test.pairs) == 1 else "comparison")
        reading.append(
            f"{count:,} of {tested} {'is' if count == 1 else 'are'} significantly different {how}. "
            f"The clearest: {named(significant, edges.effect_size)}."
        )
    return (*reading, *_centrality_reading(comparison))


def _centrality_reading(comparison: Comparison) -> list[str]:
    nodes, significant = comparison.nodes, comparison.significant(comparison.nodes)
    if not significant.any():
        return []
    [(pair, measure, node)] = strongest(np.abs(nodes.effect_size), significant, 1)
    higher, lower = comparison.pairs[pair][:: 1 if nodes.difference[pair, measure, node] > 0 else -1]
    count = int(significant.sum())
    return [
        f"{counted(count, 'centrality differs', 'centralities differ')} too{', most clearly' if count > 1 else ':'} "
        f"the {IN_WORDS[comparison.measures[measure]]} of {comparison.model.nodes[node]}, which is higher in {higher} "
        f"than in {lower}."
    ]


def _methods(comparison: Comparison) -> str:
    model, test = comparison.model, comparison.test
    text = (
        f"{model_methods(model)} We compared the {model.rate_words} of the groups by “{comparison.grouping.attribute}”."
        f"{comparison.units.methods}"
    )
    if test.withheld:
        return f"{text} The differences were not tested."
    text += (
        f" {test.methods} An edge's uncorrected p is that of its plain difference, and its adjusted p was never lower. "
        "The overall p is the smallest adjusted p of any edge."
    )
    if comparison.measures:
        text += (
            f" {centrality_methods(model)} Their differences were permuted and adjusted likewise, and counted as "
            "significant only if the overall test was."
        )
    return text + " For single edges and centralities, however, uncorrected p-values decided." * (
        not comparison.corrected
    )


def _notices(comparison: Comparison) -> list[Notice]:
    notices = []
    if not comparison.corrected:
        text = "No correction is applied, so some of the differences marked significant are likely to be chance."
        notices.append(Notice("uncorrected", text))
    if not comparison.model.by_row or comparison.model.settings.scaling != "none":
        text = f"Groups are compared by their {comparison.model.rate_words}, so that activity alone is no difference."
        notices.append(Notice("rates_compared", text, "info"))
    return notices
