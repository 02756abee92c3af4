"""GSEQ's SDIS files of event sequences, as a row for each event."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from seqdesk.core.errors import UserError
from seqdesk.importing.readers.request import Request
from seqdesk.importing.readers.text import Text
from seqdesk.importing.stacking import stacked
from seqdesk.importing.table import Column, Table, check_size

_CODES_AT_ONCE = 50_000
_COMMENT = re.compile(r"![^!]*!|%[^%\n]*%?|<[^<>\n]*>")
_DECLARATION = re.compile(r"\s*(event|state|timed|interval|multi-?event)\b([^;]*);[ \t]*", re.IGNORECASE)
_NOT_IN_CODES = re.compile(r"[,=&!()<>]")
_TOKEN = re.compile(r"<[^<>\n]*>|\([^()]*\)|[;/\n]|[^\s;/()<>]+|\S")


@dataclass
class _Session:
    size: int = 0
    conditions: list[str] = field(default_factory=list)
    label: str = ""
    unit: str = ""


def is_sdis(opening: str, name: str) -> bool:
    source = _without_comments(opening[:100_000])
    declaration = _DECLARATION.match(source)
    if declaration is None or re.search("[,\t].*[,\t].*\n.*[,\t]", declaration[2][:300]):
        return False
    ends_units = re.search(r"[\w)\s]/\s*$", source, re.MULTILINE) and source[declaration.end() :][:1] == "\n"
    return name.lower().endswith(".sds") or bool(ends_units)


def read_sdis(text: Text, request: Request) -> Table:
    sources = _sources(text)
    source = next(sources)
    declaration = _DECLARATION.match(source)
    if declaration is None or declaration[1].lower() != "event":
        raise UserError(
            f"{request.name} does not declare event sequences, the only kind of SDIS data that SeqDesk reads. "
            "Export the events as a table, with a row for each."
        )
    variables = re.findall(r"(?<![^\s)*])([^\s()*]+)\s*\(([^()]*)\)", declaration[2].partition("*")[2])
    parser = _Parser(source.count("\n", 0, declaration.end()) + 1, request)
    for body in chain([source[declaration.end() :]], sources):
        parser.read(body)
    sessions, events = parser.finish(text.complete)
    owner = np.repeat(np.arange(len(sessions), dtype=np.int32), [session.size for session in sessions])
    columns = {
        "Unit": Column.of([session.unit for session in sessions]).take(owner),
        "Session": Column.of([session.label for session in sessions]).take(owner),
        "Code": events.columns["Code"],
    }
    for place, (name, levels) in enumerate(variables):
        values = [_level(session.conditions[place : place + 1], levels.split()) for session in sessions]
        columns[f"{name} (2)" if name in columns else name] = Column.of(values).take(owner)
    conditions = tuple(columns)[3:]
    found = {"layout": "sdis", "actor": ("Unit",), "session": ("Session",), "code": ("Code",), "time": (), "order": ()}
    found |= {"group": conditions[:1], "attributes": conditions[1:], "event_columns": ()}
    return Table.of(columns, events.numbers, format="sdis", found=found)


def _sources(text: Text) -> Iterator[str]:
    """The pieces of the text, with no comments. One between exclamation marks may run on into the next piece."""
    opened = ""
    for piece in text.pieces():
        source = _without_comments(opened + str(piece, "utf-8"))
        mark = source.rfind("!")
        in_label = source.rfind("<", 0, mark) > max(source.rfind(">", 0, mark), source.rfind("\n", 0, mark))
        end = len(source) if mark < 0 or in_label or text.ended else mark
        opened = source[end:]
        yield source[:end]


def _without_comments(source: str) -> str:
    lines = source.replace("\r\n", "\n").replace("\r", "\n")
    return _COMMENT.sub(lambda match: match[0] if match[0][0] == "<" else " " + "\n" * match[0].count("\n"), lines)


def _level(given: list[str], levels: list[str]) -> str:
    """A condition may be given by its number."""
    numbered = {str(number): level for number, level in enumerate(levels, 1)}
    return "" if not given else given[0] if given[0] in levels else numbered.get(given[0], given[0])


class _Parser:
    def __init__(self, line: int, request: Request) -> None:
        self._line, self._request = line, request
        self._finished: list[_Session] = []
        self._unit, self._labels = [_Session()], set[str]()
        self._events: list[Table] = []
        self._codes: list[str] = []
        self._lines: list[int] = []

    def read(self, source: str) -> None:
        for match in _TOKEN.finditer(source):
            token, session = match[0], self._unit[-1]
            if token == "\n":
                self._line += 1
            elif token == ";":
                self._unit.append(_Session())
            elif token == "/":
                self._finished += _closed(self._unit, self._labels)
                self._unit = [_Session()]
            elif token[0] == "<" and len(token) > 1:
                session.label = token[1:-1].strip()
            elif token[0] == "(" and len(token) > 1:
                session.conditions = token[1:-1].replace(",", " ").split()
            elif not _NOT_IN_CODES.search(token):
                self._add(token)
            elif not re.fullmatch(r",[\d:.]+", token):  # a session's start or stop time
                name = self._request.name
                raise UserError(f"Line {self._line} of {name} holds something other than codes. Compile it in GSEQ.")

    def _add(self, code: str) -> None:
        self._unit[-1].size += 1
        self._codes.append(code)
        self._lines.append(self._line)
        if len(self._codes) == _CODES_AT_ONCE:
            self._store()
            check_size(len(self._events) * _CODES_AT_ONCE)

    def _store(self) -> None:
        self._request.progress.check()
        self._events.append(Table.of({"Code": Column.of(self._codes)}, self._lines))
        self._codes, self._lines = [], []

    def finish(self, complete: bool) -> tuple[list[_Session], Table]:
        """The sessions, and a row for each of their events."""
        if any(session.size for session in self._unit):
            if complete:
                name = self._request.name
                raise UserError(f"{name} is cut off: its last unit does not end with “/”. Copy it again.")
            self._finished += _closed(self._unit, self._labels)
        self._store()
        return self._finished, stacked(self._events, self._request.progress)


def _closed(unit: list[_Session], labels: set[str]) -> list[_Session]:
    """A unit's sessions. One that names no conditions has those named next, or else last."""
    name = unit[0].label or f"Unit {len(labels) + 1}"
    if name in labels:
        name = f"{name} ({len(labels) + 1})"
    labels.add(name)
    conditions = next((session.conditions for session in unit[::-1] if session.conditions), [])
    for number, session in reversed(list(enumerate(unit, 1))):
        conditions = session.conditions = session.conditions or conditions
        session.unit, session.label = name, str(number)
    return unit
