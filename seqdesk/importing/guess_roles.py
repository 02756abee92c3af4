"""Guesses which column is the code, the time, the actor and so on, from names and content together."""

from collections.abc import Callable, Iterable

import numpy as np

from seqdesk.core.sequences import MAX_GROUPS
from seqdesk.importing.labels import matching
from seqdesk.importing.recipe import Columns
from seqdesk.importing.survey import Seen, Survey, is_constant_within
from seqdesk.importing.table import FILE, SHEET
from seqdesk.importing.vocabulary import IDS, is_bare_id, words_in

_FEW_SPEAKERS = 6
_SLOW = 0.01
_MOST_UNDECIDED = 12
_FEW_CONDITIONS = 3
_MANY_SESSIONS = 20  # for one team


def _best(columns: Iterable[Seen], score: Callable[[Seen], float], least: float = 0.0) -> Columns:
    """The first of the highest scoring, if it is above `least`."""
    scores = {seen.name: score(seen) for seen in columns}
    return (max(scores, key=scores.__getitem__),) if scores and max(scores.values()) > least else ()


def guess_code(survey: Survey, taken: Columns) -> Columns:
    def score(seen: Seen) -> float:
        named = seen.named("code") * (0.2 if seen.id_like and words_in(seen.name)[-1:] == ("id",) else 1)
        other = seen.named(*IDS, "time", "order", "group", "talk", "outcome") or float(is_bare_id(seen.name))
        points = (
            4 * named
            + 0.1 * (len(words_in(seen.name)) == 1)
            - 3 * other * (other >= named)
            - 2 * (named < 0.9 and (seen.named("order") > 0.9 or seen.counts_up))
            - 1.5 * seen.named("aside", "private") * (named < 0.9)
        )
        points += 1.0 * (seen.numbers is None) - 0.7 * seen.id_like - 2.0 * seen.ticks - 1.0 * (seen.length > 50)
        points += 1.5 * min(2 * seen.change_rate, 1) + seen.filled / survey.rows - 2.5 * (seen.distinct == 1)
        return points + 0.3 * (2 < seen.distinct < 40) - 2.5 * (seen.distinct > 0.5 * seen.filled > 10)

    usable = [seen for seen in survey.columns((*taken, FILE, SHEET)) if seen.distinct and not seen.is_time]
    usable = [seen for seen in usable if seen.named(*IDS, "group") < 0.9 or seen.named("code") >= 0.9]
    if not any(seen.named("code") for seen in usable):  # an empty code column must be reported, not replaced
        usable = [seen for seen in survey.columns(taken) if seen.named("code") > 0.9 and not seen.distinct] or usable
    # Fractions are measurements, unless they are a few numbers from a coding scheme, such as 1.1 and 2.3.
    usable = [s for s in usable if s.numbers is None or s.whole or (s.named("code") >= 0.9 and s.distinct < 100)]
    return _best(usable[::-1], score, -np.inf)  # among equals the last: logs name who acted before what they did


def guess_time(survey: Survey, taken: Columns) -> Columns:
    timely = [seen for seen in survey.columns((*taken, FILE, SHEET)) if seen.time_kind and not _about_something(seen)]
    timely = [seen for seen in timely if seen.is_time or seen.named("time") > seen.named("order", *IDS)]
    most = max((seen.distinct for seen in timely), default=1)

    def score(seen: Seen) -> float:
        kind = {"stamp": 1.5, "clock": 1.0, "date": 0.3, "number": 0.2}[seen.time_kind]
        return kind + seen.named("time") + 3 * seen.distinct / most

    best = _best(timely, score)
    if not best:  # a column that is called the time but cannot be read must be reported, not passed over
        unread = [seen for seen in survey.columns(taken) if seen.id_like and seen.distinct > 0.2 * survey.rows]
        return _best(unread, lambda seen: seen.named("time") * (seen.length > 5), 0.9)
    seen = survey.by_name[best[0]]
    fraction = seen.time_kind == "number" and seen.numbers is not None and np.nanmax(seen.numbers) <= 1
    if seen.time_kind == "clock" or fraction:
        return (*_best((other for other in timely if other.time_kind == "date"), score), *best)
    if seen.time_kind == "date":
        return (*best, *_best((other for other in timely if other.time_kind == "clock"), score))
    return best


def _about_something(seen: Seen) -> bool:
    """An end, a duration or a birthday."""
    return bool(seen.named("aside")) and not seen.named("time")


def guess_order(survey: Survey, taken: Columns) -> Columns:
    counters = [seen for seen in survey.columns(taken) if seen.numbers is not None and seen.filled > 0.9 * survey.rows]
    return _best((seen for seen in counters if seen.distinct > 1 and seen.change_rate > 0.3), _as_order, 0.55)


def _as_order(seen: Seen) -> float:
    return seen.named("order") * (seen.named("order") >= seen.named(*IDS, "section", "outcome"))


def guess_owners(survey: Survey, taken: Columns, talk: bool) -> tuple[Columns, Columns]:
    """The actor and session of a table with a row for each event. In `talk`, people take turns in one sequence."""
    usable = [seen for seen in survey.columns(taken) if _can_identify(survey, seen)]
    actor = _best(usable, lambda seen: seen.named("actor") * (seen.named("actor") > seen.named("session", "group")))
    if actor and survey.by_name[actor[0]].named("session") and any(is_bare_id(seen.name) for seen in usable):
        actor = actor if survey.by_name[actor[0]].named("actor") > 0.7 else ()  # beside "id", "sid" is the session
    rest = [seen for seen in usable if seen.name not in actor and (seen.ids >= 0).mean() > 0.9]
    session = _best(rest, lambda seen: seen.named("session") * (seen.named("session") >= seen.named("team")), 0.55)
    team = _best((seen for seen in rest if seen.name not in session), lambda seen: seen.named("team"), 0.4)
    bare_id = _best(rest, lambda seen: is_bare_id(seen.name))
    if (actor or bare_id) and (talk or any(survey.by_name[name].named("exchange") for name in (*team, *session))):
        if team and take_turns(survey, actor or bare_id, (*team, *session)):
            return (team, session) if session else ((), team)
        if session and take_turns(survey, actor or bare_id, session):
            return (), session
    if not actor:
        sure_team = team if team and survey.by_name[team[0]].named("team") > 0.7 else ()
        actor = sure_team or bare_id or _members(survey, team, [s for s in rest if s.name not in session])
    if not actor and team and (talk or not _is_condition(survey, survey.by_name[team[0]], session)):
        actor = team
    if not actor:
        unnamed = [seen for seen in rest if seen.name not in (FILE, SHEET, *session)]
        unnamed = [seen for seen in unnamed if not _numbers_its_own(survey, seen, session)]
        actor = _unnamed_actor(survey, _explaining_returns(survey, session, unnamed) if session else unnamed)
    return actor, session


def _is_condition(survey: Survey, group: Seen, session: Columns) -> bool:
    """Two or three "groups" that share out many sessions are no teams."""
    key = survey.key(session)
    shared_out = group.distinct <= _FEW_CONDITIONS and key.max() + 1 > group.distinct and group.constant_within(key)
    return shared_out or _numbers_its_own(survey, group, session)


def _numbers_its_own(survey: Survey, group: Seen, ids: Columns) -> bool:
    """Whether this is a condition in each of which the ids start again, and not a team that meets several times."""
    if not ids or group.named("group") < 0.9 or not survey.in_blocks((group.name, *ids)):
        return False
    worded = not group.id_like and group.length > 2 and not matching(group.examples, r".*\b\w").any()
    many = int(survey.key(ids).max()) >= _MANY_SESSIONS
    return group.named("group") > 0.9 or (group.distinct <= _FEW_CONDITIONS and (worded or many))


def _explaining_returns(survey: Survey, session: Columns, columns: list[Seen]) -> list[Seen]:
    """Where sessions go 1, 2, 1, 2, the columns that say whose they are."""
    if survey.in_blocks(session):
        return []
    return [seen for seen in columns if seen.change_rate < 0.3 and survey.in_blocks((seen.name, *session))]


def changing_condition(survey: Survey, taken: Columns, owners: Columns) -> Columns:
    """A condition that the same people go through one after the other."""
    key, runs = survey.key(owners), survey.runs(owners)

    def in_turn(seen: Seen) -> bool:
        blocks = sum(runs.rises_and_falls(seen.ids[runs.rows])) + key.max() + 1
        return bool(key.max() + 1 < blocks == survey.key((*owners, seen.name)).max() + 1 <= survey.rows / 3)

    named = [seen for seen in survey.columns(taken) if seen.named("group") >= 0.9 and (seen.ids >= 0).all()]
    named = [seen for seen in named if seen.named("group") > 0.9 or seen.distinct <= _FEW_CONDITIONS]
    return _best(named, in_turn)


def _members(survey: Survey, group: Columns, columns: list[Seen]) -> Columns:
    """A "group" is a condition, not a team, where another column lists its members one after the other."""
    if not group:
        return ()
    whole = survey.by_name[group[0]]
    inner = [seen for seen in columns if seen.distinct > whole.distinct and seen.change_rate < 0.3]
    inner = [
        s for s in inner if whole.constant_within(survey.key([s.name])) or _numbers_its_own(survey, whole, (s.name,))
    ]
    return _unnamed_actor(survey, inner)


def _can_identify(survey: Survey, seen: Seen) -> bool:
    own_rows = seen.distinct > 0.9 * survey.rows and not seen.named("actor", "session")
    return bool((seen.ids >= 0).any()) and not own_rows and (seen.time_kind != "clock" or seen.named(*IDS) > 0)


def take_turns(survey: Survey, people: Columns, conversation: Columns) -> bool:
    runs = survey.runs(conversation)
    together = 1 - (np.diff(survey.key(conversation)) != 0).mean() if survey.rows > 1 else 0
    return together > 0.8 and sum(runs.rises_and_falls(survey.key(people)[runs.rows])) > 0.3 * survey.rows


def _unnamed_actor(survey: Survey, columns: list[Seen]) -> Columns:
    def score(seen: Seen) -> float:
        in_blocks = seen.change_rate * survey.rows < 1.5 * seen.distinct
        if seen.named("speaker", "talk", "aside", "outcome", "code", "time") and not in_blocks:
            return 0
        if seen.distinct < 2 or seen.length > 60 or seen.is_time or (seen.numbers is not None and not seen.whole):
            return 0
        many = seen.distinct > _FEW_SPEAKERS and seen.numbers is None
        alone = len(columns) == 1 and seen.numbers is None
        points = 2 * in_blocks + (seen.id_like and seen.numbers is None) + 0.5 * many + 0.5 * alone
        points += 0.5 * (seen.id_like and seen.length > 2) - seen.named("group", "section", "outcome")
        return (points + np.log(seen.distinct) / 20) * (points > 0)

    return _best(columns, score)


def guess_row_owners(survey: Survey, taken: Columns) -> tuple[Columns, Columns]:
    """The actor and session of a table with a row for each session."""
    usable = [seen for seen in survey.columns(taken) if seen.filled > 0.5 * survey.rows]
    actor = _best(
        usable, lambda seen: seen.named("actor", "team") * (seen.named("actor", "team") > seen.named("group"))
    )
    rest = [seen for seen in usable if seen.name not in actor]
    session = _best(rest, lambda seen: seen.named("session"), 0.55)
    if not actor:
        free = [seen for seen in rest if seen.name not in session and not seen.named("outcome", "talk", "aside")]
        actor = _best(free, lambda seen: 2 * seen.named("private") + (seen.distinct == seen.filled > 1))
    return actor, session


def missing_session(survey: Survey, taken: Columns, owners: Columns, sorter: Seen, code: Columns) -> Columns:
    """The column that explains why the order or a recording's clock starts again within one actor."""

    def restarts(names: Columns) -> int:
        assert sorter.ranks is not None
        runs = survey.runs(names)
        return min(runs.rises_and_falls(sorter.ranks[runs.rows]))

    if sorter.ranks is None or not restarts(owners):
        return ()
    code_key = survey.key(code)
    blocks = [s for s in survey.columns(taken) if s.change_rate < 0.4 and (s.ids >= 0).all() and not s.named("speaker")]
    blocks = [seen for seen in blocks if not is_constant_within(seen.ids, code_key)]
    return _best((seen for seen in blocks if not restarts((*owners, seen.name))), lambda seen: 1 / seen.distinct)


def counts_steps(survey: Survey, seen: Seen, owners: Columns) -> bool:
    """Whether a column goes 1, 2, 3 within sessions, so that it is an order and no time."""
    if not seen.whole or seen.ranks is None:
        return False
    key = survey.key(owners)
    order = np.lexsort((seen.ranks, key))
    steps = np.diff(seen.ranks[order])[np.diff(key[order]) == 0]
    return len(steps) > 0 and bool((steps == 1).mean() > 0.9 and (steps != 0).all())


def agrees_with_time(survey: Survey, order: Seen, time: Seen, owners: Columns) -> bool:
    """A row counter can settle equal times only if it runs the way that time does."""
    if order.ranks is None or time.ranks is None:
        return order.named("order") > 0.9
    runs = survey.runs(owners)
    rows = runs.rows[np.lexsort((order.ranks[runs.rows], runs.sessions))]
    return runs.rises_and_falls(time.ranks[rows])[1] <= 0.02 * survey.rows


def rows_keep_time(survey: Survey, time: Seen, owners: Columns) -> bool:
    """Whether the rows that have a time already stand in its order, or in the reverse."""
    if time.ranks is None:
        return False
    runs = survey.runs(owners).among(np.isfinite(time.ranks))
    rises, falls = runs.rises_and_falls(time.ranks[runs.rows])
    return falls == 0 or (rises == 0 and time.filled >= 0.95 * survey.rows)


def undecided(survey: Survey, taken: Columns) -> Columns:
    """Columns that may take a role once all rows are seen: mostly those that hardly change at the top."""
    sorters = (*guess_time(survey, taken), *guess_order(survey, taken))
    slow = [seen for seen in survey.columns(taken) if seen.named(*IDS, "group") or seen.change_rate < _SLOW]
    slow.sort(key=lambda seen: (-seen.named(*IDS, "group", "outcome", "time"), not seen.filled))
    return (*sorters, *(seen.name for seen in slow[:_MOST_UNDECIDED] if seen.length <= 60))


def possible_attributes(survey: Survey, taken: Columns, owners: Columns | None, named_only: bool) -> Columns:
    """Columns that could describe sessions, apart from those that could identify a person. None: a row is a session."""
    key = np.arange(survey.rows) if owners is None else survey.key(owners)

    def fits(seen: Seen) -> bool:
        wanted = seen.named("group", "outcome") > 0 or seen.name in (FILE, SHEET)
        if not wanted and (named_only or seen.name.startswith("column ")):
            return False
        if not wanted and seen.named("private", "aside", "talk", "time", "order", *IDS):
            return False
        if not seen.distinct or seen.is_time or seen.length > 40 or not seen.constant_within(key):
            return False
        return seen.distinct <= MAX_GROUPS if seen.numbers is None else wanted or not seen.whole or seen.length < 5

    return tuple(seen.name for seen in survey.columns(taken) if fits(seen))


def guess_speaker(survey: Survey, taken: Columns, owners: Columns) -> Columns:
    """Only where speakers are roles, such as teacher and pupil, which recur from session to session."""
    key = survey.key(owners)

    def is_role(seen: Seen) -> bool:
        pairs = len(np.unique(key * (seen.distinct + 1) + seen.ids))
        return 1 < seen.distinct <= _FEW_SPEAKERS and bool(
            key.max() > 0 and pairs > 0.6 * seen.distinct * (key.max() + 1)
        )

    return _best((seen for seen in survey.columns(taken) if seen.named("speaker") and is_role(seen)), lambda seen: 1)
