"""Fills in whatever the user's Recipe leaves open, from a sample of the table."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from seqdesk.core.errors import UserError
from seqdesk.core.progress import Progress
from seqdesk.core.result import Notice
from seqdesk.core.words import quoted
from seqdesk.importing import guess_roles as roles
from seqdesk.importing.guess_layout import code_separator, guess_layout, step_columns, string_column, tick_columns
from seqdesk.importing.guess_questions import direction_question, duration_question, session_question
from seqdesk.importing.imported import Question
from seqdesk.importing.profiles import Profile
from seqdesk.importing.recipe import KEPT_ROLES, ROLES, ROW_IS_SESSION, Columns, Layout, Recipe
from seqdesk.importing.survey import Seen, Survey
from seqdesk.importing.table import FILE, SHEET, Table, find_name
from seqdesk.importing.vocabulary import IDS, is_bare_id, unit_in, words_in


@dataclass(frozen=True)
class Guess:
    """A Recipe with its layout and every role filled in. A guessed group is settled later, on all the rows."""

    recipe: Recipe
    questions: tuple[Question, ...]
    notices: tuple[Notice, ...]
    undecided: Columns  # unmapped, but perhaps only because the top of the file says too little


def guess(table: Table, given: Recipe, profile: Profile, progress: Progress) -> Guess:
    survey = Survey(table, progress)
    given, absent = _matched(given, table)

    def filled_in(*reopened: str) -> Recipe:
        """The reading if the user had not chosen these roles."""
        if all(getattr(given, role) is None for role in reopened):
            return recipe
        return _filled_in(table, survey, given.changed(**dict.fromkeys(reopened)), profile)

    recipe = _filled_in(table, survey, given, profile)
    questions: tuple[Question, ...] = ()
    if recipe.layout in ("wide", "wide_columns"):
        questions = direction_question(survey, recipe, given)
    elif recipe.layout in ("long", "one_hot", "sdis"):
        questions = session_question(survey, recipe, filled_in("actor", "session"))
        questions += () if profile.name else duration_question(survey, recipe, filled_in("time"), given)
    settled = table.complete or profile.name or all(getattr(given, role) is not None for role in ROLES)
    undecided = () if settled else roles.undecided(survey, recipe.taken_columns())
    return Guess(recipe, questions, tuple(_passed_over(survey, recipe, given, absent)), undecided)


def _filled_in(table: Table, survey: Survey, given: Recipe, profile: Profile) -> Recipe:
    recipe = _beneath(given, dict(table.found))
    if profile.name and recipe.layout in (None, "long"):
        recipe = _beneath(recipe, {"layout": "long", **_profile_roles(profile, survey)})
    layout = recipe.layout or _layout(survey, recipe)
    recipe = _beneath(recipe, {"layout": layout})
    if recipe.code is None:
        recipe = recipe.changed(code=_codes(survey, layout, recipe.taken_columns()))
    if layout == "wide_columns":
        recipe = recipe.changed(**{role: () for role in ROLES if role != "code"})
    elif layout in ROW_IS_SESSION:
        recipe = _row_sessions(survey, recipe)
    else:
        recipe = _event_rows(survey, recipe)
    owners = None if layout in ROW_IS_SESSION else recipe.owners()
    attributes = roles.possible_attributes(survey, recipe.taken_columns(), owners, named_only=bool(profile.name))
    speaker = () if owners is None else roles.guess_speaker(survey, recipe.taken_columns(), owners)
    if recipe.group is None and recipe.attributes is not None:  # the group is still to be found among these
        recipe = recipe.changed(attributes=tuple(dict.fromkeys((*attributes, *recipe.attributes))))
    return _beneath(recipe, {"attributes": attributes, "event_columns": speaker})


def _passed_over(survey: Survey, recipe: Recipe, given: Recipe, absent: Columns) -> Iterator[Notice]:
    if absent:
        names = quoted(absent)
        yield Notice("absent-columns", f"These data have no column {names}, so it is not kept.")
    if given.time is None and not recipe.time and recipe.layout in ("long", "one_hot"):
        for name in roles.guess_time(survey, recipe.taken_columns())[:1]:
            text = f"“{name}” does not seem to say when each event happened, so it is not used as the time."
            yield Notice("time-unused", text, "info")


def _matched(recipe: Recipe, table: Table) -> tuple[Recipe, Columns]:
    """The Recipe with its columns spelled as this table spells them."""
    changes, absent = {}, []
    for role in ROLES:
        if names := getattr(recipe, role):
            found = {name: find_name(name, table.columns) for name in names}
            lacking = [name for name in names if found[name] is None]
            if lacking and role not in KEPT_ROLES:
                known = quoted(table.columns, 25)
                raise UserError(f"There is no column “{lacking[0]}” for the {role}. Choose among {known}.")
            absent += lacking
            changes[role] = tuple(dict.fromkeys(filter(None, found.values())))
    return recipe.changed(**changes), tuple(absent)


def _beneath(recipe: Recipe, guesses: dict[str, Any]) -> Recipe:
    """Guesses count only where nothing is chosen, and take no column that has a role already."""
    taken = set(recipe.taken_columns())
    open_fields = {name: value for name, value in guesses.items() if getattr(recipe, name) is None}
    free = {k: tuple(n for n in v if n not in taken) if k in ROLES else v for k, v in open_fields.items()}
    return recipe.changed(**free)


def _profile_roles(profile: Profile, survey: Survey) -> dict[str, Columns]:
    chosen = {}
    for role, candidates in profile.roles.items():
        shares = {name: (survey.by_name[name].ids >= 0).mean() for name in candidates}
        usable = [name for name in candidates if shares[name] >= 0.5 * max(shares.values()) and shares[name] > 0]
        chosen[role] = tuple(usable[:1] or candidates[: role == "code"])
    return chosen


def _layout(survey: Survey, recipe: Recipe) -> Layout:
    if not recipe.code:
        return guess_layout(survey, recipe.taken_columns())
    columns = [survey.by_name[name] for name in recipe.code]
    if len(columns) > 1:
        return "one_hot" if all(seen.ticks or not seen.filled for seen in columns) else "wide"
    return "long" if recipe.code_separator is None and code_separator(columns[0]) is None else "string"


def _codes(survey: Survey, layout: Layout, taken: Columns) -> Columns:
    if layout == "one_hot":
        return tick_columns(survey, taken)
    if layout in ("wide", "wide_columns"):
        others = (s.name for s in survey.columns((*taken, FILE, SHEET)) if s.named(*IDS, "private", "group") < 0.9)
        steps = step_columns(survey, taken)
        return steps or tuple(others)
    if layout == "string":
        longest = sorted(survey.columns(taken), key=lambda seen: seen.length)[-1:]
        return tuple(filter(None, [string_column(survey, taken)])) or tuple(seen.name for seen in longest)
    return roles.guess_code(survey, taken)


def _row_sessions(survey: Survey, recipe: Recipe) -> Recipe:
    actor, session = roles.guess_row_owners(survey, recipe.taken_columns())
    recipe = _beneath(recipe, {"actor": actor, "session": session}).changed(time=(), order=(), event_columns=())
    if recipe.layout == "string" and recipe.code:
        separator = code_separator(survey.by_name[recipe.code[0]], alone=True)
        cells = "".join(survey.by_name[recipe.code[0]].examples.to_pylist())
        commonest = next((mark for mark in ">,;|- " if mark in cells), "")
        recipe = _beneath(recipe, {"code_separator": commonest if separator is None else separator})
    return recipe


def _event_rows(survey: Survey, given: Recipe) -> Recipe:
    recipe = _beneath(given, {"time": roles.guess_time(survey, given.taken_columns())})
    recipe = _beneath(recipe, {"order": roles.guess_order(survey, recipe.taken_columns())})
    talk = recipe.layout == "one_hot" or any(seen.named("talk") > 0.9 for seen in survey.columns())
    actor, session = roles.guess_owners(survey, recipe.taken_columns(), talk)
    if given.actor:
        session = tuple(name for name in (*session, *actor) if survey.by_name[name].named("session") > 0.55)[:1]
    if given.session and given.actor is None and not (actor and _surely_actor(survey, actor, given.session)):
        actor = ()
    elif given.session and actor and not survey.by_name[actor[0]].constant_within(survey.key(given.session)) and talk:
        actor = ()  # whoever names the session of a conversation does not want it divided by speaker
    recipe = _beneath(recipe, {"actor": actor, "session": session})
    if given.session is None:
        recipe = _with_further_session(survey, recipe, given)
    return _with_sound_sorting(survey, recipe, given)


def _surely_actor(survey: Survey, actor: Columns, session: Columns) -> bool:
    seen = survey.by_name[actor[0]]
    if is_bare_id(seen.name):  # it may also number the rows, or the things acted on
        return int(survey.key((*actor, *session)).max()) < survey.rows / 2 and not roles.take_turns(
            survey, actor, session
        )
    return seen.named("actor") > 0 or seen.named("team") > 0.7


def _with_further_session(survey: Survey, recipe: Recipe, given: Recipe) -> Recipe:
    """Files, sheets and recordings that each have their own clock must not be woven into one sequence."""
    session = recipe.session or ()
    single = session and recipe.actor and survey.key(recipe.owners()).max() + 1 == survey.rows > 3
    if single and given.order is None and (survey.complete or not recipe.time):
        return recipe.changed(session=(), order=session)  # one row for each session: they are the steps
    time = [survey.by_name[name] for name in recipe.time or ()]
    dated = any(seen.time_kind in ("stamp", "date") for seen in time)
    for part in (name for name in (FILE, SHEET) if name in survey.by_name and name not in recipe.taken_columns()):
        owners = (*(recipe.actor or ()), *session)
        apart = survey.complete and survey.by_name[part].constant_within(survey.key(owners))
        if not owners or not (dated or apart):
            session = (*session, part)
    if (owners := (*(recipe.actor or ()), *session)) and given.group != ():
        others = [name for name in survey.by_name if name not in given.group] if given.group else recipe.taken_columns()
        if condition := roles.changing_condition(survey, (*others, *owners), owners):
            return recipe.changed(session=(*session, *condition), group=condition)
    sorter = recipe.order or (() if dated else recipe.time or ())
    if sorter and not session and not dated:
        session = roles.missing_session(
            survey, recipe.taken_columns(), recipe.owners(), survey.by_name[sorter[-1]], recipe.code or ()
        )
    return recipe.changed(session=session)


def _with_sound_sorting(survey: Survey, recipe: Recipe, given: Recipe) -> Recipe:
    owners = recipe.owners()
    time = survey.by_name[recipe.time[-1]] if recipe.time else None
    if time and given.time is None:
        if time.time_kind == "number" and not unit_in(time.name) and roles.counts_steps(survey, time, owners):
            return recipe.changed(time=(), order=recipe.order or (time.name,))
        if not _is_event_time(survey, time, recipe):
            recipe, time = recipe.changed(time=()), None
    if time and recipe.order and given.order is None:
        if not roles.agrees_with_time(survey, survey.by_name[recipe.order[0]], time, owners):
            recipe = recipe.changed(order=())
    elif not time and not recipe.order and given.order is None:
        counters = [
            seen for seen in survey.columns(recipe.taken_columns()) if seen.distinct < survey.rows or not owners
        ]
        recipe = recipe.changed(order=[s.name for s in counters if roles.counts_steps(survey, s, owners)][:1])
    return recipe


def _is_event_time(survey: Survey, time: Seen, recipe: Recipe) -> bool:
    """Not a time that was noted now and then, the date of a whole session, or the seconds that each event took."""
    owners, key = recipe.owners(), survey.key(recipe.owners())
    in_order = roles.rows_keep_time(survey, time, owners)
    if in_order and time.filled < 0.95 * survey.rows:
        return False
    if survey.complete and survey.rows > key.max() + 1 > 1 and time.constant_within(key):
        return False
    if time.time_kind != "number" or in_order:
        return True
    order = survey.by_name[recipe.order[0]] if recipe.order else None
    if order and order.named("order") > 0.9:
        return roles.agrees_with_time(survey, order, time, owners)
    if not survey.in_blocks(owners):  # the rows are shuffled, so their own order says nothing
        return True
    return time.named("time") > 0.9 or bool({"start", "begin", "onset", "t", "ts"} & set(words_in(time.name)))
