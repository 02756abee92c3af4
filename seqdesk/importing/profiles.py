"""What is known of the exports of particular programs. To recognise another, add it to PROFILES."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from seqdesk.core.progress import Progress
from seqdesk.importing.labels import matching
from seqdesk.importing.table import Column, Table, Wanted, find_name, name_key, wants


@dataclass(frozen=True)
class Derived:
    """A column that SeqDesk adds: the first of its sources that has a value, cut down to a pattern's group."""

    name: str
    sources: tuple[str, ...]
    pattern: str = ""
    otherwise: str = ""
    note: str = ""  # told when the column is used


@dataclass(frozen=True)
class Profile:
    """Columns are given by name in any case, with * for any text, or by place as #1."""

    name: str = ""
    marks: Mapping[str, str] = field(default_factory=dict)  # columns it has, with a pattern that most cells match
    roles: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # best candidate first; others are guessed
    derived: tuple[Derived, ...] = ()
    endings: Mapping[str, str] = field(default_factory=dict)  # rows that mark a second stage of an event
    date_order: str = ""


_MOODLE_ID = "User id in the description"


def _moodle(description: str, **roles: tuple[str, ...]) -> Profile:
    note = "The log names nobody, so each person is the user id that the description gives."
    return Profile(
        "Moodle",
        {description: r".*with (the )?id.*", roles["code"][0]: ""},
        roles | {"actor": (*roles["actor"], _MOODLE_ID)},
        (Derived(_MOODLE_ID, (description,), r"(?i)user with (?:the )?id ['‘’\"]?(?P<value>[1-9][0-9]*)", note=note),),
        date_order="day-first",
    )


PROFILES = (
    _moodle("Description", actor=("User full name",), code=("Event name",), time=("Time",)),
    # In other languages the headings differ, but the columns keep their places and the descriptions stay English.
    _moodle("#7", actor=("#2",), code=("#6",), time=("#1",)),
    Profile(
        "Moodle",  # the database's own table
        {"eventname": "", "userid": "", "timecreated": ""},
        {"actor": ("userid",), "session": (), "code": ("eventname",), "time": ("timecreated",), "order": ("id",)},
    ),
    Profile(
        "XES",
        {"case:concept:name": "", "concept:name": ""},
        {"actor": (), "session": ("case:concept:name",), "code": ("concept:name",), "time": ("time:timestamp",)},
        # Only some activities have these stages, but each has a row for its completion.
        endings={"lifecycle:transition": "(schedule|assign|reassign|start|suspend|resume)"},
    ),
    Profile(
        "Observer XT",
        {"Behavior": "", "Event_Type": "(state|point).*"},
        {
            "actor": ("Subject",),
            "session": ("Observation",),
            "code": ("Behavior",),
            "time": ("Time_Relative_sf", "Time_Relative_hmsf", "Date_Time_Absolute_*", "Time_Relative_hms"),
        },
        (Derived("Subject", ("Subject",), otherwise="No subject"),),
        {"Event_Type": "state stop"},
        "day-first",
    ),
    *(
        Profile(
            "BORIS",
            {"Behavior": "", status: "start|stop|point|state"},
            {
                "actor": ("Subject",),
                "session": ("Observation id",),
                "code": ("Behavior",),
                "time": ("Start (s)", "Time"),
            },
            (Derived("Subject", ("Subject",), otherwise="No focal subject"),),
            {status: "stop"},
        )
        for status in ("Behavior type", "Status")
    ),
    Profile(
        "ELAN",
        {"column 1": r".*\D.*", "column 3": r"[\d:]+[.,][\de+]+", "column 4": r"[\d:.,e+]+", "column 5": ""},
        {"actor": (), "session": (), "time": ("column 3",), "order": ()},
    ),
    Profile(
        "xAPI",
        {"verb.id": ""},
        {"actor": ("Actor",), "session": (), "code": ("Verb",), "time": ("timestamp", "stored"), "order": ()},
        (
            Derived("Actor", ("actor.account.name", "actor.mbox", "actor.mbox_sha1sum", "actor.openid", "actor.name")),
            Derived("Verb", ("verb.id",), r"(?P<value>[^/#]+)/?$"),
        ),
    ),
    Profile(
        "Open edX",
        {"event_type": "", "event_source": "browser|server|mobile|task", "time": ""},
        {
            "actor": ("username", "context.user_id"),
            "session": (),
            "code": ("event_type",),
            "time": ("time",),
            "order": (),
        },
    ),
    Profile(
        "ProgSnap2",
        {"EventType": "", "SubjectID": "", "CodeStateID": ""},
        {
            "actor": ("SubjectID",),
            "session": ("SessionID",),
            "code": ("EventType",),
            "time": ("ServerTimestamp", "ClientTimestamp"),
            "order": ("Order",),
        },
    ),
    Profile(
        "DataShop",
        {"Anon Student Id": "", "Student Response Type": ""},
        {
            "actor": ("Anon Student Id",),
            "session": ("Session Id",),
            "code": ("Action", "Outcome", "Student Response Type"),
            "time": ("Time",),
            "order": ("Row",),
        },
    ),
    Profile(
        "Open Game Data",
        {"session_id": "", "app_id": "", "event_name": "", "event_data": ""},
        {
            "actor": ("user_id", "player_id"),
            "session": ("session_id",),
            "code": ("event_name",),
            "time": ("timestamp",),
            "order": ("index", "event_sequence_index"),
        },
    ),
)


def recognise(table: Table) -> Profile:
    """The profile of the program that wrote this table, or an empty one. Places in it are turned into names."""
    for profile in PROFILES:
        if all(_has_mark(table, reference, pattern) for reference, pattern in profile.marks.items()):
            derived = [
                replace(
                    made, name=find_name(made.name, table.columns) or made.name, sources=_found(table, made.sources)
                )
                for made in profile.derived
            ]
            names = [made.name for made in derived if made.sources]
            roles = {
                role: tuple(name for one in candidates for name in ([one] if one in names else _found(table, (one,))))
                for role, candidates in profile.roles.items()
            }
            endings = {found: ends for name, ends in profile.endings.items() for found in _found(table, (name,))[:1]}
            # Where none of the usual columns is there, the role is guessed.
            roles = {role: found for role, found in roles.items() if found or not profile.roles[role]}
            return replace(profile, roles=roles, derived=tuple(d for d in derived if d.sources), endings=endings)
    return Profile()


def _found(table: Table, references: tuple[str, ...]) -> tuple[str, ...]:
    names = list(table.columns)
    found: list[str] = []
    for reference in references:
        if reference.startswith("#"):
            found += names[int(reference[1:]) - 1 : int(reference[1:])]
        else:
            found += [name for name in names if fnmatchcase(name_key(name), name_key(reference))][:1]
    return tuple(found)


def _has_mark(table: Table, reference: str, pattern: str) -> bool:
    names = _found(table, (reference,))
    if not names or not pattern:
        return bool(names)
    cells = pc.utf8_trim_whitespace(table.columns[names[0]].cells(slice(500)))
    return len(cells) > 0 and float(matching(cells, pattern).mean()) > 0.4


def with_derived(table: Table, profile: Profile, wanted: Wanted, progress: Progress) -> Table:
    columns = dict(table.columns)
    for made in profile.derived:
        sources = [table.columns[name] for source in made.sources if (name := find_name(source, table.columns))]
        if sources and wants(wanted, made.name):
            columns[made.name] = _derived(made, sources, progress)
    return replace(table, columns=columns)


def _derived(made: Derived, sources: list[Column], progress: Progress) -> Column:
    def extract(values: pa.Array) -> pa.Array:
        return pc.struct_field(pc.extract_regex(values, made.pattern), "value").fill_null("")

    rows = len(sources[0].index)
    if made.pattern:
        sources = [source.rewritten(extract, progress) for source in sources]
    choices = Column.stacked([*sources, Column.constant(made.otherwise, rows)])
    first_filled = np.argmin(choices.blank().reshape(-1, rows), axis=0)
    return choices.take(first_filled * rows + np.arange(rows))
