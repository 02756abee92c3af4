"""Finds further rows of headings right below the header: question texts, units, types or translations."""

import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from seqdesk.importing.labels import MISSING_ID, matching
from seqdesk.importing.readers.header import VALUE, top_rows
from seqdesk.importing.table import TEXT, Fault, Table, name_key
from seqdesk.importing.vocabulary import telling

_MOST = 3
_QUALTRICS_ID = re.compile(r'\{\s*["\']ImportId["\']')
_TYPE_OR_UNIT = re.compile(
    r"[(\[<]?(str(ing)?|text|char(acter)?|chr|varchar.*|int(eger)?\d*|float\d*|double|dbl|num(ber|eric)?|bool(ean)?"
    r"|factor|fct|dttm|categor(y|ical)|nominal|ordinal|discrete|continuous|(open-ended )?response"
    r"|m?s|sec(ond)?s?|min(ute)?s?|[ydhms]{1,4}([-/.: ][ydhms]{1,4})+)[)\]>]?",
    re.IGNORECASE,
)
_Row = list[str]


class _Signs(NamedTuple):
    """How many of a row's cells are filled, like the data, unlike their column, and worded like a heading."""

    filled: int
    like: int
    strange: int
    worded: int

    def show_headings(self, width: int) -> bool:
        enough = self.strange + self.worded >= max(2, self.filled / 2, 5 * self.like)
        return enough and (self.worded > 0 or self.strange > 2 or self.strange == width)


def count_subheaders(grid: Table, header_row: int) -> int:
    """The grid holds no blank rows, and has all the file's columns."""
    if not header_row:
        return 0
    header, *rows = top_rows(grid.take(slice(np.searchsorted(grid.numbers, header_row), None)))
    rows = rows[: rows.index(header)] if header in rows else rows
    for count, row in enumerate(rows[:_MOST], 1):
        if 2 * sum(bool(_QUALTRICS_ID.match(cell)) for cell in row) > len(row):
            return count
    for count in range(min(_MOST, len(rows) - 3), 0, -1):
        *between, last = (_signs(row, header, rows[count:]) for row in rows[:count])
        if last.show_headings(len(header)) and all(signs.strange > signs.like for signs in between):
            return count
    return 0


def with_subheaders_marked(table: Table, count: int) -> Table:
    """They may stand again below each repeat of the header."""
    if not count:
        return table
    faults = table.faults.copy()
    rows = np.append(0, np.flatnonzero(faults == Fault.REPEATED_HEADER) + 1)
    for place in range(count):
        rows = rows[rows < len(table)]
        for column in table.columns.values():
            rows = rows[np.array(column.cells(rows).to_pylist()) == column.cells(slice(place, place + 1))[0].as_py()]
        faults[rows] = Fault.SUBHEADER
        rows += 1
    return replace(table, faults=faults)


def _signs(row: _Row, header: _Row, body: list[_Row]) -> _Signs:
    places = np.flatnonzero(~matching(pa.array(row, TEXT), MISSING_ID)).tolist()
    in_body = {cell for other in body for cell in other}
    like = strange = worded = 0
    for place in places:
        cell, column = row[place], Counter(other[place] for other in body if other[place])
        if cell in in_body or VALUE.fullmatch(cell) or _is_like(cell, column):
            like += 1
            continue
        strange += _is_out_of_place(cell, column, row.count(cell) > 1)
        worded += name_key(cell) == name_key(header[place]) or telling(cell) or bool(_TYPE_OR_UNIT.fullmatch(cell))
    return _Signs(len(places), like, strange, worded)


def _is_like(cell: str, column: Counter[str]) -> bool:
    """P1 above P2, or a sequence of the same codes as those below."""
    if re.search("[0-9]", cell) and _form(cell) in map(_form, column):
        return True
    words = re.findall(r"\w+", cell[:300])
    return len(words) > 1 and set(words) <= {word for other in column for word in re.findall(r"\w+", other[:300])}


def _is_out_of_place(cell: str, column: Counter[str], repeated: bool) -> bool:
    """A word above numbers or numbered ids, or a value that stands alone where all others recur."""
    total = column.total()
    if total >= 3 and sum(count for other, count in column.items() if re.search("[0-9]", other)) > 0.9 * total:
        return not re.search("[0-9]", cell) or len(cell) > 2 * max(map(len, column))
    if total and len(cell.split()) > 3 and len(cell) > 2 * max(map(len, column)):
        return True
    return not repeated and total >= 12 and sum(count == 1 for count in column.values()) <= 0.05 * total


def _form(cell: str) -> str:
    return re.sub("[0-9]+", "0", cell[:80])
