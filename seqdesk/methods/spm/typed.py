"""Tests one pattern that the user names."""

from dataclasses import replace

import numpy as np
import pandas as pd

from seqdesk.core.errors import UserError
from seqdesk.core.matching import Limits, find_occurrences
from seqdesk.core.progress import Progress
from seqdesk.core.query import read_pattern
from seqdesk.core.result import Result
from seqdesk.core.sequences import Sequences
from seqdesk.core.words import counted, join_pattern, p_clause
from seqdesk.methods.spm import presenting
from seqdesk.methods.spm.null_shapes import null_figure
from seqdesk.methods.spm.settings import LONGEST_PATTERN, TypedSettings, query_of
from seqdesk.methods.spm.significance import SHUFFLE_NAMES, Family, Tester, null_kinds
from seqdesk.methods.spm.time_limits import clock_notices
from seqdesk.methods.spm.tree import Rows
from seqdesk.methods.spm.wording import limits_in_words
from seqdesk.stats.chance import DEFAULT_SHUFFLES


def judge_pattern(sequences: Sequences, settings: TypedSettings, progress: Progress) -> Result:
    codes = read_pattern(settings.pattern, sequences)
    query, tester, label = query_of(settings), Tester.of(sequences, settings, progress), join_pattern(codes)
    rows = np.array([[sequences.code_index(code) for code in codes]], np.int16)
    _refuse_untestable(rows, tester)
    found = find_occurrences(sequences, replace(query, codes=codes), progress.part(0, 0.02)).sessions
    family = Family.of(sequences, range(len(codes), len(codes) + 1))
    verdicts = tester.verdicts(rows, family.needed(len(codes), settings.alpha), progress.part(0.02, 1, "Shuffling"))
    sessions, totals = int(np.count_nonzero(np.bincount(found))), np.array([len(found)])
    frame = pd.DataFrame(
        {
            "pattern": [label],
            "length": len(codes),
            "sessions": sessions,
            "support": sessions / sequences.session_count,
            "instances": len(found),
            "instance_mean": len(found) / sequences.session_count,
            **presenting.verdict_columns(tester, verdicts, totals),
        }
    )
    rivals = 1.0 if settings.planned else family.multipliers(np.array([len(codes)]))
    frame["p_adjusted"] = np.minimum(frame["p"] * rivals, 1.0)
    frame["significant"] = frame["p_adjusted"] < settings.alpha
    figures = tuple(
        null_figure(shapes[0], f"null_{kind.replace('-', '_')}", SHUFFLE_NAMES[kind].capitalize())
        for kind, shapes in zip(tester.kinds, verdicts.shapes_beside(totals), strict=True)
    )
    correction = (
        "The pattern had been chosen in advance, so p was not corrected."
        if settings.planned
        else "P was multiplied by the number of possible patterns of this length (Bonferroni)."
    )
    return Result(
        reading=_reading(frame.iloc[0], settings, tester),
        methods=f"We counted the instances (Zhang et al., 2025) of the pattern {label}, {limits_in_words(query)}. "
        f"{tester.methods(verdicts.blocks)} {correction}",
        references=tuple(sorted(tester.references)),
        figures=figures,
        tables=(replace(presenting.pattern_table(frame, query, True, sequences.session_count == 1), title="Test"),),
        notices=(*clock_notices(sequences, query), *presenting.testing_notices(tester, verdicts, frame)),
    )


def estimate_typed_seconds(sequences: Sequences, settings: TypedSettings) -> float:
    each = 7e-9 if settings.max_gap == 1 and not Limits.of(query_of(settings)).timed else 2e-8
    return each * sequences.event_count * (settings.permutations or DEFAULT_SHUFFLES) * len(null_kinds(settings))


def _refuse_untestable(rows: Rows, tester: Tester) -> None:
    if rows.size > LONGEST_PATTERN:
        raise UserError(f"A pattern can have at most {LONGEST_PATTERN} codes. Shorten it.")
    if rows.size < tester.shortest:
        kept = "a single code" if rows.size == 1 else "a pair"
        raise UserError(
            f"This shuffle never changes how often {kept} occurs. Give a pattern of at least {tester.shortest} codes."
        )
    if not tester.can_test(rows)[0]:
        why = (
            "In these data a code does not follow itself" if tester.repeats.structural else "Shuffles keep the repeats"
        )
        raise UserError(
            f"{why}, so this pattern cannot be tested. Leave the repeat out, allow a gap, or change “Repeats” under "
            "“More settings”."
        )


def _reading(row: pd.Series, settings: TypedSettings, tester: Tester) -> tuple[str, ...]:
    subject = f"{row['pattern']}, {limits_in_words(query_of(settings))},"
    if not row["instances"]:
        return (f"{subject} never occurs in these data. Check the order of its codes, or allow a gap.",)
    measure = "its pairs of codes explain" if tester.kinds == ("transitions",) else "chance explains"
    evidence = p_clause(row["p"]) + ("" if settings.planned else f"; {p_clause(row['p_adjusted'], 'adjusted p')}")
    if row["significant"]:
        verdict = f"That is significantly more than {measure} ({evidence})."
    elif row["p"] < settings.alpha:
        verdict = (
            f"That would be significant for a pattern chosen before looking at the data, but it is not for one picked "
            f"from all the patterns of this length ({evidence}). If you did choose it in advance, tick that setting."
        )
    else:
        verdict = f"That is not shown to be more than {measure} ({evidence})."
    where = f"{counted(row['instances'], 'time')} in {counted(row['sessions'], 'session')}"
    return f"{subject} occurs {where}: {presenting.against_chance(row)}.", verdict
