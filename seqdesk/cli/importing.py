"""The import options, which `inspect` and `run` share."""

import argparse
import math
import sys
from typing import TYPE_CHECKING, Any, get_args

from seqdesk.core.errors import UserError
from seqdesk.core.progress import Progress
from seqdesk.core.result import Notice
from seqdesk.importing.imported import Imported, MappingError, Question
from seqdesk.importing.importer import import_files
from seqdesk.importing.recipe import ENCODINGS, LAYOUTS, ROLES, Recipe

if TYPE_CHECKING:  # both load numba, which a plain `inspect` does without
    from seqdesk.core.preparation import Step
    from seqdesk.project.project import Project

_COLUMN_OPTIONS = {
    "actor": ("--actor", "the person or team"),
    "session": ("--session", "what divides an actor’s rows into sessions"),
    "code": ("--code", "the code; for wide and one-hot layouts, each column of codes"),
    "time": ("--time", "the time; twice for a date and a time of day"),
    "order": ("--order", "the order of events, or of those with equal times"),
    "group": ("--group", "the groups to compare"),
    "attributes": ("--attribute", "a further value to keep for each session"),
    "event_columns": ("--event-column", "a further value to keep for each event"),
}
_ANSWER_OPTIONS = {
    "date_order": "where the dates themselves do not show it",
    "time_unit": "of times that are plain numbers",
    "clock": "what a time like 12:30 means",
    "ties": "the order of events with equal times",
    "untimed": "rows with no readable time",
    "simultaneous": "several codes at one moment",
    "uncoded": "rows with no code",
    "holes": "a missing code within a wide row or a written sequence",
    "na_codes": "whether NA, NaN and NULL are codes",
    "blank_ids": "rows whose actor or session is empty",
    "spellings": "codes and ids that differ only in case or spaces",
    "subheaders": "rows below the header that look like further headings",
    "na_ids": "whether NA and None are ids",
    "time_restarts": "times without a date that start again within a session",
}
_SEPARATOR_WORDS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "none": ""}


def add_import_options(parser: argparse.ArgumentParser) -> None:
    about = "Each overrides a guess. Repeat a column option to name several columns, or give it “none”."
    add = parser.add_argument_group("import options", about).add_argument
    add("--layout", type=lambda text: text.lower().replace("-", "_"), choices=list(LAYOUTS))
    for role, (option, meaning) in _COLUMN_OPTIONS.items():
        add(option, dest=role, action="append", metavar="COL", help=meaning)
    add("--idle-gap", type=_seconds, metavar="SECONDS", help="start a new session after a longer pause")
    add("--collapse-repeats", action="store_true", help="count a run of one code as one event")
    add("--sheet", dest="sheets", action="append", metavar="NAME", help="a sheet to read")
    add("--header-row", type=_row, metavar="N", help="the row of column names; 0 for none")
    add("--separator", type=_separator, metavar="CHAR", help="between cells: a character, tab, space or none")
    add("--code-separator", type=_mark, metavar="TEXT", help="between the codes in one cell; none for single letters")
    add("--encoding", choices=list(ENCODINGS), metavar="NAME", help=f"one of {', '.join(ENCODINGS)}")
    for name, meaning in _ANSWER_OPTIONS.items():
        add(_option(name), choices=get_args(get_args(Recipe.model_fields[name].annotation)[0]), help=meaning)


def project_from(arguments: argparse.Namespace, progress: Progress, recipe: Recipe | None = None) -> Project:
    """The project that `arguments.data` start. The options override a saved `recipe`."""
    from seqdesk.project.project import Project, Source

    imported = imported_from(arguments, progress.part(0, 0.9), recipe)
    source = Source.of(imported, arguments.data)
    project = Project.start(source, steps_from(arguments), progress.part(0.9, 1))
    print_notices(project.prepared.notices)
    return project


def imported_from(arguments: argparse.Namespace, progress: Progress, recipe: Recipe | None = None) -> Imported:
    try:
        imported = import_files(arguments.data, (recipe or Recipe()).changed(**choices_in(arguments)), progress)
    except MappingError as error:
        options = [option_for(question) for question in error.questions if question.chosen is None]
        raise UserError(f"{error} Say so with {options[0]}." if options else str(error)) from None
    print_notices(imported.notices, imported.questions)
    return imported


def choices_in(arguments: argparse.Namespace) -> dict[str, Any]:
    """The fields of a Recipe that the options set."""
    choices = {name: value for name in Recipe.model_fields if (value := getattr(arguments, name)) is not None}
    choices |= {role: () for role in ROLES if choices.get(role) == ["none"]}
    if len(choices.get("group", ())) > 1:
        raise UserError("There can be only one --group. Keep further columns with --attribute.")
    return choices


def steps_from(arguments: argparse.Namespace) -> tuple[Step, ...]:
    from seqdesk.core.preparation import CollapseRepeats, SplitAtIdleGaps

    split = [SplitAtIdleGaps(seconds=arguments.idle_gap)] if arguments.idle_gap is not None else []
    return (*split, *([CollapseRepeats()] if arguments.collapse_repeats else []))


def option_for(question: Question) -> str:
    """How to answer a question on the command line."""
    if question.id == "session":
        return "--actor and --session"
    if question.id == "time":
        [name] = question.options[1].changes["time"]
        return f'--time none or --time "{name}"'
    return f"{_option(question.id)} {'|'.join(option.id for option in question.options)}"


def print_notices(notices: tuple[Notice, ...], questions: tuple[Question, ...] = ()) -> None:
    hints = {question.id: f" ({option_for(question)})" for question in questions}
    for notice in notices:
        print(f"Note: {notice.text}{hints.get(notice.name, '')}", file=sys.stderr)


def _option(field: str) -> str:
    return "--" + field.replace("_", "-")


def _seconds(text: str) -> float | None:
    if text.lower() == "none":
        return None
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise argparse.ArgumentTypeError("give a number of seconds above 0")
    return seconds


def _row(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 9):
        raise argparse.ArgumentTypeError("give a row’s number, or 0")
    return int(text)


def _mark(text: str) -> str:
    return _SEPARATOR_WORDS.get(text.lower(), text)


def _separator(text: str) -> str:
    if len(_mark(text)) > 1:
        raise argparse.ArgumentTypeError("give one character, tab, space or none")
    return _mark(text)
