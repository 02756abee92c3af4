"""Lag sequential analysis for each group, and the test of their differences."""

from dataclasses import replace

import numpy as np
import pandas as pd

from seqdesk.core.errors import UserError
from seqdesk.core.figures import Heatmap, HeatmapPanel
from seqdesk.core.progress import Progress
from seqdesk.core.query import Query
from seqdesk.core.result import Notice, Result, Table
from seqdesk.core.sequences import Grouping, Sequences
from seqdesk.core.words import counted, listed, p_clause, percent, quoted
from seqdesk.methods.lsa import figures, wording
from seqdesk.methods.lsa.cells import LABELS, Cells, named, reachable, require_pairs
from seqdesk.methods.lsa.margins import margin, unit_pairs
from seqdesk.methods.lsa.pooled import yules_q
from seqdesk.methods.lsa.settings import GroupSettings
from seqdesk.methods.lsa.shuffling import shuffle_cells, shuffling_seconds
from seqdesk.stats.actor_tests import WESTFALL_YOUNG, RateComparison, compare_rates
from seqdesk.stats.actors import NO_GROUPS, Units
from seqdesk.stats.repeats import Repeats, judge_repeats
from seqdesk.stats.shuffles import BESAG_CLIFFORD

MOST_PANELS = 6
MOST_GROUPS_READ = 4


def run(sequences: Sequences, settings: GroupSettings, progress: Progress) -> Result:
    grouping = sequences.grouping(settings.group)
    if grouping is None:
        raise UserError(NO_GROUPS)
    groups, size = len(grouping.labels), sequences.code_count
    reachable(sequences, range(settings.lag, settings.lag + 1), max(groups, groups * (groups - 1) // 2))
    repeats = judge_repeats(sequences, settings.repeats)
    units = Units.of(sequences, grouping)
    pairs = unit_pairs(sequences, units, settings.lag, settings.max_time_gap, progress.part(0, 0.03, "Counting pairs"))
    require_pairs(pairs.nnz, settings.max_time_gap)
    counts = units.group_sums(pairs).astype(np.int64).reshape(groups, size, size)
    cells, scarce = _group_cells(sequences, grouping, counts, repeats, settings, progress.part(0.03, 0.7))
    repeats = _scarce_in(scarce) if scarce else repeats
    comparison = compare_rates(
        units,
        pairs.multiply(~cells.impossible[0].ravel()).tocsc(),
        margin(pairs, size, "given"),
        progress.part(0.7, 0.98, "Permuting the actors"),
        denominator_of=np.arange(size**2) // size,
        iterations=settings.iterations,
        seed=settings.seed,
        alpha=settings.alpha,
    )
    query = Query(min_gap=settings.lag, max_gap=settings.lag, max_time_gap=settings.max_time_gap)
    panels = [
        figures.Panel(place, label, replace(query, attribute=grouping.attribute, group=label))
        for place, label in enumerate(grouping.labels)
    ]
    differences = _differences(cells, grouping, comparison, query)
    methods, references = wording.cell_methods(cells, settings.shuffles, repeats.methods, "of all groups")
    compared = f" The groups’ transitional probabilities were compared. {comparison.methods}" * bool(comparison.methods)
    circular = _circular(grouping)
    untested = " ".join(["", "Differences between the groups were not tested.", *(notice.text for notice in circular)])
    return Result(
        reading=_reading(cells, grouping, comparison, differences.frame),
        methods=f"{wording.counting_methods(sequences, cells.lags, settings.max_time_gap)} Each of "
        f"{counted(groups, 'group')} by “{grouping.attribute}” was analysed separately.{units.methods} {methods}"
        f"{compared or untested}",
        references=(*references, *[BESAG_CLIFFORD] * bool(scarce), *[WESTFALL_YOUNG] * bool(compared)),
        figures=(
            *([figures.shuffle_heatmap(cells, panels)] if figures.z_misleads(cells, panels) else []),
            figures.z_heatmap(cells, panels, title="z by group"),
            replace(figures.diagram(cells, panels, settings.avoided), title="Diagrams by group"),
            *_difference_maps(cells, grouping, comparison, query),
        ),
        tables=(differences, _cells_table(cells, grouping, panels[0].query)),
        notices=(*comparison.notices, *repeats.notices, *wording.notices(cells, sequences), *circular),
    )


def estimate(sequences: Sequences, settings: GroupSettings) -> float:
    entries = min(sequences.event_count, sequences.actor_count * sequences.code_count**2)
    permuting = settings.iterations * (entries + 10 * sequences.actor_count) * 2e-9
    return shuffling_seconds(sequences, 1, settings.max_time_gap, settings.shuffles) + permuting


def _group_cells(
    sequences: Sequences,
    grouping: Grouping,
    counts: np.ndarray,
    repeats: Repeats,
    settings: GroupSettings,
    progress: Progress,
) -> tuple[Cells, list[str]]:
    """Also returns the groups that lack repeats though the whole log does not, as when only one coder merged them."""
    lags, groups = range(settings.lag, settings.lag + 1), len(grouping.labels)
    each, scarce = [], []
    for group, label in enumerate(grouping.labels):
        own, own_repeats = sequences.select(grouping.of_session == group), repeats
        stage = progress.part(group / groups, (group + 1) / groups, "Shuffling the sessions")
        if not repeats.kept and judge_repeats(own, settings.repeats).kept:
            own_repeats = _scarce_in([label])
            scarce.append(label)
        options = {"shuffles": settings.shuffles, "seed": settings.seed * groups + group}
        each.append(shuffle_cells(own, counts[[group]], lags, settings.max_time_gap, own_repeats, stage, **options))
    cells = Cells(
        names=sequences.names,
        lags=(settings.lag,) * groups,
        counts=counts,
        structural=repeats.structural,
        repeats_kept=repeats.kept,
        chance={name: np.concatenate([found[name] for found in each]) for name in each[0]},
        progress=progress,
        alpha=settings.alpha,
    )
    return cells, scarce


def _scarce_in(labels: list[str]) -> Repeats:
    text = (
        f"Repeats are scarce in {quoted(labels)}, so other transitions there are compared with shuffles that keep the "
        "repeats as they are. If repeats were merged in some groups only, that alone makes the groups differ: collapse "
        "them in all."
    )
    methods = (
        f"In {quoted(labels)}, where repeats were scarce, other transitions were compared with shuffles that kept each "
        "session’s repeats (Besag & Clifford, 1989)."
    )
    return Repeats(scarce=True, kept=True, notices=(Notice("repeats_kept", text),), methods=methods)


def _cells_table(cells: Cells, grouping: Grouping, query: Query) -> Table:
    frame = cells.frame()
    frame.insert(0, "group", named(np.arange(len(frame)) // len(cells.names) ** 2, grouping.labels))
    return Table(
        name="cells",
        title="Transitions by group",
        frame=frame,
        note=wording.cells_note(cells),
        labels=LABELS,
        main_columns=("group", "given", "target", "observed", "z", "null_mean", "p_adjusted", "direction"),
        query=query,
    )


def _differences(cells: Cells, grouping: Grouping, comparison: RateComparison, query: Query) -> Table:
    size = len(cells.names)
    pair, cell = np.nonzero(np.broadcast_to(~cells.impossible[0].ravel(), comparison.difference.shape))
    a, b = np.array(comparison.pairs, np.int64).reshape(-1, 2)[pair].T
    q = yules_q(*cells.quadrants).reshape(len(grouping.labels), -1)
    frame = pd.DataFrame(
        {
            "group_a": named(a, grouping.labels),
            "group_b": named(b, grouping.labels),
            "lag": cells.lags[0],
            "given": named(cell // size, cells.names),
            "target": named(cell % size, cells.names),
            "probability_a": comparison.rates[a, cell],
            "probability_b": comparison.rates[b, cell],
            "difference": comparison.difference[pair, cell],
            "yules_q_a": q[a, cell],
            "yules_q_b": q[b, cell],
            **{name: getattr(comparison, name)[pair, cell] for name in ("z", "p", "p_adjusted", "significant")},
        }
    )
    cells.progress.check()
    order = np.lexsort((-abs(frame["z"].fillna(0)), frame["p_adjusted"]))
    cells.progress.check()
    shown = ("group_a", "group_b", "given", "target", "probability_a", "probability_b", "p_adjusted", "significant")
    return Table(
        name="differences",
        title="Differences between groups",
        frame=frame.iloc[order].reset_index(drop=True),
        note="The test is of the difference in transitional probability, which also reflects how common the target "
        "is in each group. Yule’s Q, in the full table, shows the strength of the link apart from that.",
        labels={
            "probability_a": "Probability A",
            "probability_b": "Probability B",
            "yules_q_a": "Yule’s Q, A",
            "yules_q_b": "Yule’s Q, B",
        },
        main_columns=shown,
        query=query,
    )


def _difference_maps(cells: Cells, grouping: Grouping, comparison: RateComparison, query: Query) -> list[Heatmap]:
    shape, labels = cells.counts.shape[1:], grouping.labels
    chosen = np.sort(np.argsort(-comparison.significant.sum(axis=1), kind="stable")[:MOST_PANELS])
    panels = tuple(
        HeatmapPanel(
            title=" − ".join(labels[group] for group in comparison.pairs[pair]),
            values=np.where(cells.impossible[0], np.nan, comparison.difference[pair].reshape(shape)),
            bold=comparison.significant[pair].reshape(shape),
            query=query,
        )
        for pair in chosen
    )
    caption = "The first group’s transitional probability less the second’s."
    caption += " Nothing was tested." if comparison.withheld else " Marked differences are significant."
    if len(chosen) < len(comparison.pairs):
        which = "come first" if comparison.withheld else "have most of them"
        caption += f" Drawn are the {len(chosen)} of {len(comparison.pairs)} pairs of groups that {which}."
    heatmap = Heatmap(
        name="difference_map",
        title="Difference map",
        caption=caption,
        rows=cells.names,
        columns=cells.names,
        panels=panels,
        row_label="Given",
        column_label="Target",
        value_label="Difference in probability",
        diverging=True,
    )
    return [heatmap] if panels else []


def _reading(cells: Cells, grouping: Grouping, comparison: RateComparison, frame: pd.DataFrame) -> tuple[str, ...]:
    found = frame[frame["significant"]]
    if comparison.withheld:
        opening = comparison.withheld
    elif found.empty:
        opening = "No transition differs significantly between the groups. That does not show that they are alike."
    else:
        examples = (
            f"{row.given} → {row.target} ({percent(row.probability_a)} in {row.group_a}, "
            f"{percent(row.probability_b)} in {row.group_b}; {p_clause(row.p_adjusted, 'adjusted p')})"
            for row in found.head(3).itertuples()
        )
        count = counted(len(found), "difference in transitional probability is", "differences in probability are")
        opening = f"Between the groups, {count} significant, most clearly {listed(examples)}."
    each = [wording.findings(cells, place, f"In {label}") for place, label in enumerate(grouping.labels)]
    caution = (
        "A transition that is significant in one group and not in another need not differ between them"
        f"{'' if comparison.withheld else ': only the table of differences tests that'}."
    )
    return opening, *(each if len(each) <= MOST_GROUPS_READ else []), caution


def _circular(grouping: Grouping) -> list[Notice]:
    text = "Sessions were sorted into these groups by their own order, so the tests within groups are descriptive too."
    return [Notice("descriptive", text)] if grouping.derived else []
