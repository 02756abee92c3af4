"""Replaces the actors' names throughout a project, leaving no key."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from seqdesk.core.errors import UserError
from seqdesk.core.long_arrays import ranges
from seqdesk.core.preparation import AttachAttributes, Step, in_applied_order, prepare
from seqdesk.core.progress import Progress
from seqdesk.core.result import Notice, Result, Table
from seqdesk.core.sequences import Sequences
from seqdesk.core.settings import Settings
from seqdesk.core.style import Style
from seqdesk.core.words import join_pattern, split_pattern
from seqdesk.importing.recipe import ROLES, Recipe
from seqdesk.project.aliases import Aliases
from seqdesk.project.identifiers import NameFinder, identifying_columns, in_alphabetical_order
from seqdesk.project.project import Project, Source

ROW_COLUMN = "source_row"  # in a result's table: the event's row in the file, where its name stands
PSEUDONYMISED = Notice(
    "pseudonymised", "Actors’ names were replaced by random pseudonyms, and no key was kept.", "info"
)


@dataclass(frozen=True)
class Plan:
    columns: tuple[str, ...] = ()  # attributes and event columns whose values are replaced too
    shuffle: bool = False  # store the actors in a random order; results are then computed again


def is_pseudonymised(project: Project) -> bool:
    return any(notice.name == PSEUDONYMISED.name for notice in project.source.notices)


def stored_data(project: Project, progress: Progress) -> Sequences:
    """Every actor and column that the project holds: the imported data with the attached tables, unfiltered."""
    tables = tuple(step for step in project.steps if isinstance(step, AttachAttributes))
    return prepare(project.source.sequences, tables, progress).sequences


def suggested_plan(project: Project, progress: Progress) -> Plan:
    """Shuffling moves the last digits of resampled results, so those who have some get it only where it is needed."""
    stored = stored_data(project, progress)
    seeded = any("seed" in dict(run.settings) for name, run in project.runs.items() if project.is_current(name))
    return Plan(tuple(identifying_columns(stored)), not seeded or in_alphabetical_order(stored.actor_names.tolist()))


def pseudonymised(project: Project, progress: Progress, plan: Plan | None = None) -> Project:
    """Current results stay current. Outdated ones go, since they may name people whom the data no longer have."""
    plan = plan or suggested_plan(project, progress.part(0, 0.05, "Looking for names"))
    old = project.source.sequences
    aliases = Aliases(old, project.steps, plan.columns)
    if plan.shuffle:
        old = _reordered(old, aliases.sorted_sessions(old))
    new = aliases.sequences(old)
    steps, codes = _rewritten_steps(project.steps, old, new, aliases, progress.part(0.05, 0.2, "Replacing names"))
    finder = aliases.finder_of_all()
    source = Source(
        sequences=new,
        recipe=_recipe(project.source.recipe, finder),
        file_names=tuple(f"data-{place}" for place, _ in enumerate(project.source.file_names, 1)),
        notices=(*_harmless(project.source.notices, new, project.source.recipe, finder), PSEUDONYMISED),
    )
    settings = {name: _settings(values, codes, aliases.finder) for name, values in project.settings.items()}
    runs = {
        name: replace(run, settings=_settings(run.settings, codes, aliases.finder))
        for name, run in project.runs.items()
        if project.is_current(name)
    }
    renamed = replace(project, settings=settings, runs=runs, style=_style(project.style, codes, finder))
    renamed = renamed.with_data(source, steps, progress.part(0.2, 0.3))
    before, after = project.prepared.sequences, renamed.prepared.sequences
    same_columns = before.attributes.equals(after.attributes) and before.event_columns.equals(after.event_columns)
    if plan.shuffle or before.names != after.names or not same_columns:
        return renamed.recomputed(progress.part(0.3, 1))
    return renamed.with_renamed_results({name: _result(run.result, before, after) for name, run in runs.items()})


def _reordered(sequences: Sequences, order: np.ndarray) -> Sequences:
    lengths = sequences.lengths[order]
    return replace(sequences, source_rows=None).taken(order, lengths, ranges(sequences.offsets[order], lengths))


def _rewritten_steps(
    steps: tuple[Step, ...], old: Sequences, new: Sequences, aliases: Aliases, progress: Progress
) -> tuple[tuple[Step, ...], dict[str, str]]:
    """Runs the old and the new steps side by side, to learn what each code is now called and that nothing changed."""
    rewritten, codes = [], _code_names(old, new)
    for place, step in enumerate(in_applied_order(steps)):
        progress(place / len(steps))
        rewritten.append(aliases.step(step, old.actor_names.tolist(), codes))
        old, new = step.apply(old)[0], rewritten[-1].apply(new)[0]
        codes |= _code_names(old, new)
    return tuple(rewritten), codes


def _code_names(old: Sequences, new: Sequences) -> dict[str, str]:
    places = np.full(old.code_count, -1)
    if np.array_equal(old.offsets, new.offsets) and old.code_count == new.code_count:
        places[old.codes] = new.codes
        if np.array_equal(places[old.codes], new.codes):
            return {name: new.names[place] for name, place in zip(old.names, places, strict=True) if place >= 0}
    raise UserError(
        "Replacing these values would change the sessions or merge codes, so nothing was replaced. "
        "Leave out the columns that a step compares with a number, and merge codes that differ only in spelling."
    )


def _recipe(recipe: Recipe, finder: NameFinder) -> Recipe:
    """Sheets, and the columns of a table with one for each session, are often called after people."""
    named = [role for role in ROLES if any(map(finder.found_in, getattr(recipe, role) or ()))]
    return recipe.changed(**dict.fromkeys([*named, "sheets", *["code"] * (recipe.layout == "wide_columns")]))


def _harmless(notices: tuple[Notice, ...], new: Sequences, recipe: Recipe, finder: NameFinder) -> list[Notice]:
    """Those that quote nothing but codes and headings."""
    safe = {*new.names, *_recipe(recipe, finder).mapped_columns()}
    return [
        notice
        for notice in notices
        if notice.name != PSEUDONYMISED.name
        and not finder.found_in(notice.text)
        and safe.issuperset(re.findall("“(.*?)”", notice.text, re.DOTALL))
    ]


def _settings(settings: Settings, codes: Mapping[str, str], finder: NameFinder) -> Settings:
    def code(name: str) -> str:
        return codes.get(name) or finder.replaced(name)

    changes = {}
    for name, declared in settings.declarations().items():
        value, kind = getattr(settings, name), declared.look.kind
        if not isinstance(value, str) or not value.strip() or declared.look.choices:
            continue
        if kind == "pattern":
            changes[name] = join_pattern(map(code, split_pattern(value)))
        else:
            changes[name] = code(value) if kind == "code" else finder.replaced(value)
    return settings.model_copy(update=changes)


def _style(style: Style, codes: Mapping[str, str], finder: NameFinder) -> Style:
    """It may also remember codes that the data no longer have."""

    def rekeyed(entries: Mapping[str, Any]) -> dict[str, Any]:
        return {
            codes.get(key, key): value for key, value in entries.items() if key in codes or not finder.found_in(key)
        }

    order = list(rekeyed(dict.fromkeys(style.order)))
    moved = {new for old, new in codes.items() if old != new}
    shuffled = iter(sorted(moved.intersection(order)))  # their old order may be that of the names
    changes = {
        "order": tuple(next(shuffled) if name in moved else name for name in order),
        "colours": dict(sorted(rekeyed(style.colours).items())),
        "positions": dict(sorted(rekeyed(style.positions).items())),
        "state_names": {state: finder.replaced(name) for state, name in rekeyed(style.state_names).items()},
    }
    return style.model_copy(update=changes)


def _result(result: Result, before: Sequences, after: Sequences) -> Result:
    derived = result.derived
    if derived is not None:
        columns = derived.event_columns if derived.event_columns.empty else after.event_columns
        derived = replace(derived, sessions=after.sessions, event_columns=columns, source_rows=None)
    tables = tuple(_table(table, before.sessions, after.sessions) for table in result.tables)
    return replace(result, tables=tables, derived=derived)


def _table(table: Table, before: pd.DataFrame, after: pd.DataFrame) -> Table:
    """Each row takes the new labels of the session that bore its old ones."""
    table = replace(
        table,
        frame=table.frame.drop(columns=ROW_COLUMN, errors="ignore"),
        main_columns=tuple(name for name in table.main_columns if name != ROW_COLUMN),
    )
    keys = [key for key in before if key in table.frame]
    if not keys:
        return table
    known = before[keys].drop_duplicates()
    rows = pd.MultiIndex.from_frame(known).get_indexer(pd.MultiIndex.from_frame(table.frame[keys]))
    rows = np.append(known.index, -1)[rows]
    return replace(
        table, frame=table.frame.assign(**{key: after[key].array.take(rows, allow_fill=True) for key in keys})
    )
