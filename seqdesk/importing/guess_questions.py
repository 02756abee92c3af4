"""The questions about what the columns mean, where a table can be read in several ways."""

from dataclasses import replace

import numpy as np

from seqdesk.core.words import listed, quoted
from seqdesk.importing import guess_roles as roles
from seqdesk.importing.guess_direction import guess_direction
from seqdesk.importing.guess_durations import may_be_durations
from seqdesk.importing.imported import Option, Question
from seqdesk.importing.recipe import Columns, Recipe
from seqdesk.importing.survey import Survey, is_constant_within
from seqdesk.importing.table import FILE, SHEET


def direction_question(survey: Survey, recipe: Recipe, given: Recipe) -> tuple[Question, ...]:
    if not recipe.code or given.taken_columns():
        return ()
    direction = guess_direction(survey, recipe.code, ())
    if direction.sure:
        return ()
    text = f"{quoted(recipe.code, 3)} could be sessions or steps. Is each column a session, or each row?"
    options = (
        Option("wide_columns", "Each column, read from top to bottom", {"layout": "wide_columns"}),
        Option("wide", "Each row, read from left to right", {"layout": "wide"}),
    )
    return (Question("layout", text, options, given.layout or direction.layout),)


def duration_question(survey: Survey, recipe: Recipe, usual: Recipe, given: Recipe) -> tuple[Question, ...]:
    """`usual` is the reading with no choice of time."""
    if usual.time is None or len(usual.time) != 1 or recipe.time not in ((), usual.time):
        return ()
    if not may_be_durations(survey, survey.by_name[usual.time[0]], recipe.owners(), recipe.code or ()):
        return ()
    text = (
        f"The values of “{usual.time[0]}” go up and down from row to row, as durations do. "
        "Do they say how long each event took, or when it happened?"
    )
    options = (
        Option("duration", "How long it took: keep the order of the file", {"time": ()}),
        Option("moment", "When it happened: sort the rows by it", {"time": usual.time}),
    )
    return (Question("time", text, options, None if given.time is None else options[bool(given.time)].id),)


def session_question(survey: Survey, recipe: Recipe, usual: Recipe) -> tuple[Question, ...]:
    actor, session = usual.actor or (), usual.session or ()
    readings = [(actor, session), *([(actor, ())] if actor and session else [])]
    if actor and session and survey.in_blocks(session) and survey.key(session).any():  # people who met in a session
        readings.append(((), session))
    key = survey.key((*actor, *session))
    for seen in survey.columns(usual.taken_columns()):
        divides = seen.distinct < survey.rows / 3 and (seen.ids >= 0).any() and not is_constant_within(seen.ids, key)
        if divides and (seen.named("actor", "speaker") > 0.5 or (seen.name == "column 1" and not actor)):
            readings.append(((seen.name,), (*actor, *session)))
        elif divides and (seen.named("session", "section", "group") > 0.5 or seen.name in (FILE, SHEET)):
            readings.append((actor, (*session, seen.name)))
        elif actor and seen.named("team") and roles.take_turns(survey, actor, (seen.name, *session)):
            readings.append(((seen.name,), session))
    current = (recipe.actor or (), recipe.session or ())
    distinct = {_division(survey, reading): reading for reading in [*readings[:6][::-1], current]}
    options = [
        _session_option(*reading) for reading in dict.fromkeys([*readings, current]) if reading in distinct.values()
    ]
    question = Question("session", "What is one session?", tuple(options), None)
    return (replace(question, chosen=_session_option(*current).id),) if len(options) > 1 else ()


def _division(survey: Survey, reading: tuple[Columns, Columns]) -> bytes:
    """Equal for readings that give the same sessions."""
    return np.asarray(survey.key((*reading[0], *reading[1]))).tobytes()


def _session_option(actor: Columns, session: Columns) -> Option:
    return Option(
        f"{'+'.join(actor)}/{'+'.join(session)}", session_words(actor, session), {"actor": actor, "session": session}
    )


def session_words(actor: Columns, session: Columns) -> str:
    names = [f"“{name}”" for name in (*actor, *session)]
    return f"All rows with the same {listed(names)}" if names else "All the rows together"
