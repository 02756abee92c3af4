"""Files in, sessions out: read the top, guess what the Recipe leaves open, read what is mapped, and build."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa

from seqdesk.core.errors import UserError
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences
from seqdesk.core.words import quoted
from seqdesk.importing.account import Account
from seqdesk.importing.building import build
from seqdesk.importing.guess_questions import session_words
from seqdesk.importing.guessing import Guess, guess
from seqdesk.importing.imported import SHOWN_ROWS, Imported, MappingError, RawTable
from seqdesk.importing.labels import tidy
from seqdesk.importing.layouts import CODE, SESSION, columns_as_rows
from seqdesk.importing.profiles import Profile, recognise, with_derived
from seqdesk.importing.readers.files import read_files
from seqdesk.importing.readers.request import Pasted
from seqdesk.importing.recipe import ENCODINGS, ROW_IS_SESSION, Recipe
from seqdesk.importing.table import FILE, SHEET, Column, Fault, Table, Wanted, name_key
from seqdesk.importing.vocabulary import affinity

__all__ = ["Pasted", "import_files", "read_attributes"]

_SETS_OF_COLUMNS = ("wide", "wide_columns", "one_hot")
_OF_ONE_FILE = ("encoding", "separator", "header_row", "sheets")
_WORKED_OUT = ("ties", "blank_ids", "time_unit", "clock")


def import_files(paths: Sequence[Path | Pasted], recipe: Recipe, progress: Progress, preview: bool = False) -> Imported:
    """A `preview` reads only the start of large data. Raises MappingError if there is a table but no sessions."""
    head = read_files(paths, recipe, progress.part(0, 0.03, "Reading"), whole=False)
    profile = recognise(head)
    head = with_derived(head, profile, None, progress)
    raw = RawTable(cells=head.frame(slice(SHOWN_ROWS)), format=head.format, sheets=head.sheets, profile=profile.name)
    try:
        guessed = guess(head, recipe, profile, progress)
    except UserError as error:
        raise MappingError(str(error), raw, recipe.changed(**_file_facts(head)), ()) from None
    if preview or head.complete:
        account = Account(head, guessed.recipe)
    else:
        _check_answered(guessed, raw)
        account, guessed = _from_all_rows(paths, head, recipe, guessed, profile, progress.part(0.03, 0.7))
    _check_answered(guessed, raw)
    used = guessed.recipe
    try:
        if used.layout == "wide_columns":
            long = columns_as_rows(account.table, used.code or (), progress)
            account = Account(long, used.changed(layout="long", session=(SESSION,), code=(CODE,)))
        sequences = build(recipe, profile, account, progress.part(0.7, 1, "Building sessions"))
    except UserError as error:
        raise MappingError(str(error), raw, used, (*guessed.questions, *account.questions)) from None
    _tell_how_it_was_read(account, guessed, recipe, profile, head)
    used = _as_built(used, sequences)
    progress(1)
    return Imported(
        sequences=sequences,
        recipe=_for_next_time(used, recipe, account),
        used=used.changed(**{question.id: question.chosen for question in account.questions}),
        raw=raw,
        notices=(*account.notices, *guessed.notices),
        questions=(*guessed.questions, *account.questions),
        rows_read=len(account.table),
        left_out=tuple(account.left_out),
        complete=account.table.complete,
    )


def read_attributes(path: Path | Pasted, progress: Progress) -> pd.DataFrame:
    """Any table as tidied text, with "" for an empty cell: grades or conditions, to attach by actor."""
    table = read_files([path], Recipe(), progress, whole=True)
    table = table.take((table.faults != Fault.REPEATED_HEADER) & (table.faults != Fault.SUBHEADER))
    if table.faults.any():
        row = table.numbers[table.faults.nonzero()[0][0]]
        raise UserError(f"Row {row} of “{path.name}” is cut off or does not fit the header. Correct it and try again.")
    tidied = {name: column.rewritten(tidy, progress) for name, column in table.columns.items()}
    return replace(table, columns=tidied).frame(slice(None)).reset_index(drop=True)


def _file_facts(table: Table) -> dict[str, object]:
    return {name: table.found[name] for name in _OF_ONE_FILE if name in table.found}


def _check_answered(guessed: Guess, raw: RawTable) -> None:
    for question in guessed.questions:
        if question.chosen is None:
            raise MappingError(question.text, raw, guessed.recipe, guessed.questions)


def _from_all_rows(
    paths: Sequence[Path | Pasted], head: Table, given: Recipe, first: Guess, profile: Profile, progress: Progress
) -> tuple[Account, Guess]:
    table = _read_whole(paths, given, first, profile, progress.part(0, 0.95))
    # An id is listed again in each piece of the file, and in a log sorted by time that is most of its size.
    ids = {name: table.columns[name].distinct() for name in first.recipe.owners() if name in table.columns}
    table = replace(table, columns={**table.columns, **ids})
    pa.default_memory_pool().release_unused()
    guessed = _guessed_again(table, head, given, first, profile, progress)
    return Account(table, guessed.recipe), guessed


def _read_whole(
    paths: Sequence[Path | Pasted], given: Recipe, guessed: Guess, profile: Profile, progress: Progress
) -> Table:
    needed = (*guessed.recipe.mapped_columns(), *guessed.undecided)
    sources = [source for made in profile.derived if made.name in needed for source in made.sources]
    wanted: Wanted = frozenset(map(name_key, (*needed, *sources, *profile.endings)))
    if guessed.recipe.layout in _SETS_OF_COLUMNS and given.code is None:  # later rows can bring more steps or codes
        wanted = None
    return with_derived(read_files(paths, given, progress, whole=True, wanted=wanted), profile, wanted, progress)


def _guessed_again(
    table: Table, head: Table, given: Recipe, first: Guess, profile: Profile, progress: Progress
) -> Guess:
    """On rows from the whole table. The columns that were not read count as empty."""
    if profile.name and first.recipe.layout == "long":
        return replace(first, recipe=first.recipe.changed(**_file_facts(table)))
    own = [name for name in head.columns if name not in (FILE, SHEET)]
    columns = dict.fromkeys(own, Column.constant("", len(table))) | dict(table.columns)
    code = given.code if first.recipe.layout in _SETS_OF_COLUMNS else first.recipe.code
    settled = given.changed(layout=first.recipe.layout, code=code)
    return guess(replace(table, columns=columns), settled, profile, progress)


def _tell_how_it_was_read(account: Account, guessed: Guess, given: Recipe, profile: Profile, head: Table) -> None:
    used = guessed.recipe
    named = partial(quoted, most=8)
    if unread := [sheet for sheet in head.sheets if sheet not in (used.sheets or ())]:
        account.tell("sheets", f"Sheets read: {named(used.sheets or ())}. Not read: {named(unread)}.", "info")
    if given.encoding is None and used.encoding and not used.encoding.startswith("utf"):
        encoding = ENCODINGS.get(used.encoding, used.encoding)
        account.tell(
            "encoding", f"The text was read as {encoding}. If letters look wrong, choose another encoding.", "info"
        )
    for made in profile.derived:
        if made.note and made.name in used.mapped_columns():
            account.tell("derived", made.note, "info")
    words = session_words(used.actor or (), used.session or ()).replace("All", "all", 1)
    if not (used.actor or used.session or used.layout in (*ROW_IS_SESSION, "wide_columns")):
        account.tell("one-session", "No column is taken for the actor or session, so all rows are one session.")
    elif any(question.id == "session" for question in guessed.questions):
        account.tell("session", f"One session is {words}.", "info")
    if given.code is None and used.code and used.layout in _SETS_OF_COLUMNS:
        each = {"wide": "Each row is a session, with its steps in", "wide_columns": "There is a session in each of"}
        account.tell("code-columns", f"{each.get(str(used.layout), 'The codes are')} {named(used.code)}.", "info")
    elif given.code is None and used.layout == "long" and not profile.name and affinity(used.code[0], "code") < 0.7:  # type: ignore[index]
        account.tell(
            "code-guessed", f"{named(used.code or ())} was taken for the code by its content alone. Check that."
        )


def _as_built(used: Recipe, sequences: Sequences) -> Recipe:
    attributes = tuple(name for name in sequences.attributes if name != sequences.group)
    return used.changed(group=(sequences.group,) if sequences.group else (), attributes=attributes)


def _for_next_time(used: Recipe, given: Recipe, account: Account) -> Recipe:
    """Without what was true of this file only: another may have more steps, or run oldest first."""
    changes = {name: getattr(given, name) for name in (*_OF_ONE_FILE, "code_separator")}
    changes |= {name: None for name in _WORKED_OUT if getattr(given, name) == account.defaults.get(name)}
    if used.layout in _SETS_OF_COLUMNS:
        changes["code"] = given.code
    return used.changed(**changes)
