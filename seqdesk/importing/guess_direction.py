"""Guesses whether the sessions of a wide table are its rows or its columns."""

from typing import NamedTuple

import numpy as np

from seqdesk.importing.recipe import Columns, Layout
from seqdesk.importing.survey import Seen, Survey
from seqdesk.importing.table import FILE, SHEET
from seqdesk.importing.vocabulary import IDS, affinity, words_in


class Direction(NamedTuple):
    layout: Layout | None  # None where neither is likelier
    sure: bool = True


def guess_direction(survey: Survey, steps: Columns, taken: Columns) -> Direction:
    """Sessions end in empty cells and have few within. Failing that, the headings and the other columns tell."""
    others = [seen for seen in survey.columns((*steps, *taken, FILE, SHEET)) if seen.filled and not seen.ticks]
    headed_by_ids = any(affinity(steps[0], meaning) for meaning in IDS) or words_in(steps[0]) in (("p",), ("id",))
    headed_by_ids &= not are_step_names(steps) or len({words_in(name) for name in steps}) == 1
    if any(seen.named(*IDS, "private", "group") for seen in others) and not headed_by_ids:
        return Direction("wide")
    filled = np.array([survey.by_name[name].labels.index >= 0 for name in steps])
    holes_down, holes_across = (filled[:, 1:] & ~filled[:, :-1]).sum(), (filled[1:] & ~filled[:-1]).sum()
    if holes_down != holes_across and min(holes_down, holes_across) == 0:
        return Direction("wide_columns" if holes_down == 0 else "wide")
    named = not are_step_names(steps)
    if headed_by_ids or any(_gives_steps(survey, seen, named) for seen in others):
        return Direction("wide_columns")
    tall = survey.rows > 2 * len(steps)
    if taken or any(_names_rows(survey, seen, steps) for seen in others):
        return Direction("wide")
    if named:
        return Direction("wide_columns" if tall and not others else None, sure=False)
    # S1 may be the first step or the first subject.
    return Direction(None, sure=False) if tall and not others and words_in(steps[0]) == ("s",) else Direction("wide")


def _names_rows(survey: Survey, seen: Seen, steps: Columns) -> bool:
    """Ids stand to the left and differ from row to row. A plain count may number steps as well."""
    names = list(survey.by_name)
    return (
        names.index(seen.name) < names.index(steps[0])
        and seen.distinct == survey.rows
        and not (seen.counts_up or seen.is_time)
    )


def _gives_steps(survey: Survey, seen: Seen, beside_names: bool) -> bool:
    if seen.distinct < survey.rows:
        return False
    return seen.named("order", "time") >= 0.7 if beside_names else seen.named("order", "time") >= 0.9 > seen.is_time


def are_step_names(names: Columns) -> bool:
    """T1 and T2, Mon and Tue, or "week a" and "week b", but not Ann and Ben."""
    numbered = [words_in(name) for name in names if any(map(str.isdigit, name))]
    if len(numbered) > len(names) / 2 and len(set(numbered)) <= max(1, len(numbered) / 2):
        return True
    meanings = ("step", "order", "time", "section", "code")
    return sum(any(affinity(name, meaning) for meaning in meanings) for name in names) > 0.7 * len(names)
