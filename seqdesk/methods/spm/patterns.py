"""The main analysis: mine the frequent patterns, and tell the real ones from the merely frequent."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from seqdesk.core.counting import code_totals
from seqdesk.core.matching import Limits
from seqdesk.core.progress import Progress
from seqdesk.core.result import Result, Table
from seqdesk.core.sequences import Sequences
from seqdesk.core.words import counted
from seqdesk.methods.spm import presenting
from seqdesk.methods.spm.frequent import Frequent, frequent_patterns
from seqdesk.methods.spm.instances import instance_totals
from seqdesk.methods.spm.redundancy import absorbing_patterns
from seqdesk.methods.spm.screening import screening
from seqdesk.methods.spm.settings import PatternSettings, query_of
from seqdesk.methods.spm.significance import (
    PUBLISHED_SHUFFLES,
    SHUFFLE_NAMES,
    Family,
    Floats,
    Tester,
    Verdicts,
    null_kinds,
)
from seqdesk.methods.spm.statistics import longest_side_by_side
from seqdesk.methods.spm.tree import Indices, Rows
from seqdesk.methods.spm.wording import ZAKI, ZHANG
from seqdesk.stats.chance import DEFAULT_SHUFFLES
from seqdesk.stats.multiple import BENJAMINI_YEKUTIELI, benjamini_yekutieli

MOST_TESTED = 200_000
USUAL_LENGTH = 5


@dataclass(frozen=True, eq=False)
class _Tested:
    """`which` picks the tested patterns from the listed ones; the arrays have an entry for each of those."""

    tester: Tester
    family: Family
    which: Indices
    verdicts: Verdicts
    kept: dict[str, NDArray[np.bool_]]  # by each null alone, and last by the whole test
    p_adjusted: Floats
    absorbing: Indices  # see absorbing_patterns
    p_adds: Floats


def find_patterns(sequences: Sequences, settings: PatternSettings, progress: Progress) -> Result:
    testing = settings.null != "none"
    share = 0.03 if testing else 0.4
    room: dict[str, Any] = {"most": MOST_TESTED, "remedy": " Without the test, more can be listed."} if testing else {}
    frequent = frequent_patterns(sequences, settings, progress.part(0, share, "Mining"), **room)
    rows = frequent.tree.rows(frequent.listed)
    totals = instance_totals(sequences, rows, frequent.limits, progress.part(share, 2 * share, "Counting instances"))
    tested = _test(sequences, settings, frequent, rows, progress.part(2 * share, 0.98)) if testing else None
    table, order = _table(sequences, settings, frequent, totals, tested, progress)
    progress.check()
    result = Result(
        reading=(frequent.reading, *presenting.untested_reading(table.frame, testing, frequent.by_occurrences)),
        methods=frequent.methods,
        references=(ZAKI, ZHANG),
        figures=presenting.frequency_figure(table, frequent.by_occurrences),
        tables=(table,),
        notices=frequent.notices,
        arrays={"codes": rows[order]},
    )
    return _with_test(result, sequences, settings, rows, totals, order, tested) if tested else result


def estimate_seconds(sequences: Sequences, settings: PatternSettings) -> float:
    """How many patterns there will be is unknown beforehand, so this takes a usual number for the gap."""
    limits, exact = Limits.of(query_of(settings)), settings.procedure == "exact"
    each = 5e-8 * min(limits.max_gap, 10)
    if exact and sequences.lengths.max() <= longest_side_by_side(limits):
        each /= 5
    elif limits.max_gap == 1 and not limits.timed:
        each /= 4
    shuffles = settings.permutations or (DEFAULT_SHUFFLES if exact else PUBLISHED_SHUFFLES)
    rounds = shuffles * len(null_kinds(settings)) * (1 + settings.redundancy)
    return sequences.event_count * each * (4 + rounds)


def _test(
    sequences: Sequences, settings: PatternSettings, frequent: Frequent, rows: Rows, progress: Progress
) -> _Tested | None:
    tester, tree = Tester.of(sequences, settings, progress), frequent.tree
    which = np.flatnonzero(tester.can_test(rows))
    if not len(which):
        return None
    patterns = frequent.listed[which]
    lengths = tree.length[patterns]
    family = Family.of(sequences, range(max(frequent.lengths.start, tester.shortest), frequent.lengths.stop))
    needed = family.needed(max(int(lengths.max()), min(family.lengths[-1], USUAL_LENGTH)), settings.alpha)
    share = 0.65 if settings.redundancy else 1.0
    verdicts = tester.verdicts(
        rows[which], needed, progress.part(0, share, f"Testing {counted(len(which), 'pattern')}")
    )

    def adjusted(p: Floats) -> Floats:
        return family.adjusted(p, lengths) if tester.exact else benjamini_yekutieli(p)

    p_adjusted = adjusted(verdicts.p.max(axis=0))
    kept = {SHUFFLE_NAMES[kind]: adjusted(p) < settings.alpha for kind, p in zip(tester.kinds, verdicts.p, strict=True)}
    if len(kept) > 1:
        kept["both" if len(kept) == 2 else "all three"] = p_adjusted < settings.alpha
    compared = np.zeros(len(tree), bool)
    compared[patterns] = (p_adjusted < settings.alpha) & settings.redundancy
    stage = progress.part(share, 1, "Looking for redundant patterns")
    absorbing, p_adds = absorbing_patterns(tree, compared, tester, needed, settings.alpha, stage)
    return _Tested(tester, family, which, verdicts, kept, p_adjusted, absorbing[patterns], p_adds[patterns])


def _table(
    sequences: Sequences,
    settings: PatternSettings,
    frequent: Frequent,
    totals: Indices,
    tested: _Tested | None,
    progress: Progress,
) -> tuple[Table, Indices]:
    """Significant patterns first, the strongest evidence on top; then the others by frequency; single codes last."""
    tree, listed, sessions = frequent.tree, frequent.listed, sequences.session_count
    frequency = np.bincount(listed, totals, len(tree)).astype(np.int64) if frequent.by_occurrences else tree.sessions
    closed, maximal = tree.closed_and_maximal(frequency, ends_only=frequent.query.max_gap == 1)
    progress.check()
    columns: dict[str, Any] = {
        "length": tree.length[listed],
        "sessions": tree.sessions[listed],
        "support": tree.sessions[listed] / sessions,
        "instances": totals,
        "instance_mean": totals / sessions,
        **{name: np.full(len(listed), np.nan) for name in ("null_mean", "ratio", "p", "p_adjusted")},
    }
    absorbing, excess = np.full(len(listed), -1), np.zeros(len(listed))
    if tested:
        found = presenting.verdict_columns(tested.tester, tested.verdicts, totals[tested.which])
        found |= {"p_adjusted": tested.p_adjusted, **({"p_adds": tested.p_adds} if settings.redundancy else {})}
        for name, values in found.items():
            columns.setdefault(name, np.full(len(listed), np.nan))[tested.which] = values
        absorbing[tested.which], excess[tested.which] = tested.absorbing, tested.verdicts.excess
    significant = columns["significant"] = columns["p_adjusted"] < settings.alpha
    columns |= {"closed": closed[listed], "maximal": maximal[listed]}
    evidence = (-excess * significant, np.where(significant, columns["p"], 2)) if tested else ()
    order = np.lexsort((-totals, -frequency[listed], columns["length"] == 1, *evidence))
    progress.check()
    frame = pd.DataFrame({"pattern": tree.labels(sequences.names, listed[order])})
    frame = frame.assign(**{name: values[order] for name, values in columns.items()})
    if tested and settings.redundancy:
        redundant = absorbing[order] >= 0
        longer = tree.labels(sequences.names, absorbing[order].clip(0))
        frame = frame.assign(redundant=redundant, absorbing_pattern=longer.where(redundant, ""))
    return presenting.pattern_table(frame, frequent.query, tested is not None, frequent.by_occurrences), order


def _with_test(
    mined: Result,
    sequences: Sequences,
    settings: PatternSettings,
    rows: Rows,
    totals: Indices,
    order: Indices,
    tested: _Tested,
) -> Result:
    tester, verdicts, table = tested.tester, tested.verdicts, mined.tables[0]
    figures, tables = screening(rows[tested.which], code_totals(sequences)[0] / sequences.event_count, tested.kept)
    shapes = np.zeros((len(rows), verdicts.shapes.shape[2]), np.float32)
    shapes[tested.which] = verdicts.shapes_beside(totals[tested.which])[verdicts.deciding]
    notices = presenting.testing_notices(tester, verdicts, table.frame)
    correction = presenting.correction_methods(settings, tested.family)
    return replace(
        mined,
        reading=(mined.reading[0], *presenting.tested_reading(table.frame, tester)),
        methods=f"{mined.methods} {tester.methods(verdicts.blocks)} {correction}",
        references=tuple(sorted({*mined.references, *tester.references, BENJAMINI_YEKUTIELI})),
        figures=(*(presenting.chance_figure(table) or mined.figures), *figures),
        tables=(table, *tables),
        notices=(*mined.notices, *notices),
        arrays={**mined.arrays, "null_shapes": shapes[order]},
    )
