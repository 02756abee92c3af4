"""Whether the networks of groups differ, and where."""

import math
from typing import Literal

import numpy as np

from seqdesk.core.errors import UserError
from seqdesk.core.figures import Flags
from seqdesk.core.progress import Progress
from seqdesk.core.result import Notice, Result
from seqdesk.core.sequences import Sequences
from seqdesk.core.settings import Settings, alpha_setting, group_setting, seed_setting, setting
from seqdesk.core.words import counted, listed, p_clause
from seqdesk.methods.tna import compare_views, references
from seqdesk.methods.tna.centrality import CHOSEN, IN_WORDS
from seqdesk.methods.tna.differences import Comparison, find_differences, overall_p
from seqdesk.methods.tna.model import Model
from seqdesk.methods.tna.presenting import (
    centrality_methods,
    distinct_edges,
    edge_name,
    model_methods,
    numbers,
    require_edges,
    strongest,
)
from seqdesk.methods.tna.resampling import centrality_seconds, summing_seconds
from seqdesk.methods.tna.settings import iterations_setting, measures_setting
from seqdesk.stats.actor_tests import WESTFALL_YOUNG
from seqdesk.stats.actors import NO_GROUPS, TOO_LITTLE, Floats, Units


class CompareSettings(Settings):
    group: str | None = group_setting("The attribute whose groups are compared.")
    iterations: int = iterations_setting("Permutations", "How many times the actors’ group labels are dealt anew.")
    measures: Literal["main", "all", "none"] = measures_setting(("none", "None"))
    correction: Literal["max-t", "none"] = setting(
        "max-t",
        "Correction",
        "Without a correction, about 1 edge in 20 is called different by chance. Use that only to repeat a paper.",
        choices={"max-t": "Over all comparisons (max-T)", "none": "None, as R’s tna by default"},
        advanced=True,
    )
    alpha: float = alpha_setting("A difference is significant if its p-value is below this.", ge=None, gt=0)
    seed: int = seed_setting()


def run(sequences: Sequences, settings: CompareSettings, progress: Progress, network: Result) -> Result:
    model, grouping = Model.behind(network, sequences), sequences.grouping(settings.group)
    if grouping is None:
        raise UserError(NO_GROUPS)
    if len(grouping.labels) < 2:
        raise UserError(f"{TOO_LITTLE}: “{grouping.attribute}” has only one group. Choose another attribute.")
    units, measures = Units.of(sequences, grouping), CHOSEN[settings.measures]
    found = find_differences(model, units, measures, settings.iterations, settings.seed, settings.alpha, progress)
    comparison = Comparison(model, grouping, units, measures, settings.alpha, settings.correction != "none", *found)
    require_edges(comparison.totals)
    return Result(
        reading=_reading(comparison),
        methods=_methods(comparison),
        references=(references.TNA,) if comparison.test.withheld else (references.TNA, WESTFALL_YOUNG),
        figures=compare_views.figures(comparison),
        tables=compare_views.tables(comparison),
        notices=(*comparison.test.notices, *_notices(comparison)),
    )


def estimate(sequences: Sequences, settings: CompareSettings) -> float:
    grouping = sequences.grouping(settings.group)
    groups = len(grouping.labels) if grouping else 1
    each = 4 * summing_seconds(sequences) * 2 / groups + 2e-8 * sequences.code_count**2
    return math.comb(groups, 2) * settings.iterations * (each + 2 * centrality_seconds(sequences, settings.measures))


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
        reason = test.withheld or f"{TOO_LITTLE}: no code has transitions in more than one group."
        return (reason, *([f"The largest differences, untested: {largest}."] if largest else []))
    compared = np.unique(np.array(test.pairs)[np.isfinite(edges.p).any(axis=(1, 2))])
    groups = listed((f"{labels[g]} ({counted(int(test.actors[g]), 'actor')})" for g in compared), 6)
    overall = f"overall permutation test, {p_clause(p)}"
    if p < comparison.alpha:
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
        f" {test.methods} An edge’s uncorrected p is that of its plain difference, and its adjusted p was never lower. "
        "The overall p is the smallest adjusted p of any edge."
    )
    if comparison.measures:
        text += (
            f" {centrality_methods(model)} Their differences were permuted and adjusted likewise, and counted as "
            "significant only if the overall test was."
        )
    if not comparison.corrected:
        text += " For single edges and centralities, however, uncorrected p-values decided."
    return text


def _notices(comparison: Comparison) -> list[Notice]:
    notices = []
    if not comparison.corrected:
        text = "No correction is applied, so some of the differences marked significant are likely to be chance."
        notices.append(Notice("uncorrected", text))
    if not comparison.model.by_row or comparison.model.settings.scaling != "none":
        text = f"Groups are compared by their {comparison.model.rate_words}, so that activity alone is no difference."
        notices.append(Notice("rates_compared", text, "info"))
    return notices
