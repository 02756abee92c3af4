"""JSON and JSON Lines. Nested fields become columns with dotted names."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from pydantic_core import from_json

from seqdesk.core.errors import UserError
from seqdesk.importing.readers.cells import cell_text
from seqdesk.importing.readers.request import Request
from seqdesk.importing.readers.text import Text
from seqdesk.importing.stacking import stacked
from seqdesk.importing.table import Column, Fault, Table, check_size, numbered, wants
from seqdesk.importing.vocabulary import affinity, telling

MAX_NESTING = 50
MAX_DOCUMENT_BYTES = 500_000_000
MAX_FIELDS = 2_000
KEY, VALUE = "Key", "Value"
_COMMENTS = re.compile(r"\A(?:\s*//[^\n]*\n)+")
_Record = dict[str, Any]


def json_kind(opening: str) -> str | None:
    opening = _COMMENTS.sub("", opening).lstrip()
    lines = [line.strip() for line in _lines(opening[:200_000]) if line.strip()][:5]
    parsed = ["\t" not in line.partition("{")[0] and _parse_line(line) is not None for line in lines]
    starts = re.match(r'\{\s*["}]|\[\s*[\[{"\]]', opening)
    if parsed and parsed[0] and (len(lines) > 1 or not starts):
        return "json_lines"
    return "json" if starts else None


def _lines(text: str) -> list[str]:
    """Unlike `splitlines`, this leaves whole the separators that Unicode allows within a JSON string."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def read_json_lines(text: Text, request: Request) -> Table:
    tables: list[Table] = []
    count, nested = 0, None
    for piece in text.pieces():
        lines = _lines(str(piece, "utf-8"))
        for start in range(0, len(lines), 2_000):
            filled = [
                (n, line) for n, line in enumerate(lines[start : start + 2_000], count + start + 1) if line.strip()
            ]
            records = [(number, _parse_line(line)) for number, line in filled if not line.startswith("//")]
            if not tables:
                nested = _nested_events([record for _, record in records])
            tables.append(_table(records, nested, request))
        count += len(lines) - 1
        check_size(count)
    return replace(stacked(tables, request.progress), format="json_lines")


def read_json(text: Text, request: Request) -> Table:
    records = None if text.complete else _opening_records(text)
    if not records:
        records = _records(_document(text, request))
    nested = _nested_events(records[:2_000])
    tables = []
    for start in range(0, len(records), 2_000):
        block = records[start : start + 2_000]
        tables.append(_table(enumerate(block, start + 1), nested, request))
        records[start : start + 2_000] = [None] * len(block)  # freeing millions at once would stall the window
    return replace(stacked(tables, request.progress) if tables else Table.of({}), format="json")


def _opening_records(text: Text) -> list[Any]:
    """The records that are whole in the head of a large document; none if it does not start with a list of them."""
    try:
        start = from_json(text.head, allow_partial=True)
    except ValueError:
        return []
    records = _records(start)[:-1]
    # Only a plain list is safe to cut short: columns, or lists under ids, need the rest to be told apart.
    return records if len(records) > 2 and isinstance(records[0], dict) and KEY not in records[0] else []


def _document(text: Text, request: Request) -> Any:
    def checked(record: _Record) -> _Record:
        request.progress.check()  # a call into Python also lets the window's thread run
        return record

    source = _COMMENTS.sub("", text.rest(MAX_DOCUMENT_BYTES, "JSON. Export it as JSON Lines or CSV").decode())
    try:
        return json.loads(source, object_hook=checked, strict=False)
    except json.JSONDecodeError as error:
        cut_off = error.pos >= len(source.rstrip()) or error.msg.startswith("Unterminated")
        cause = "is cut off" if cut_off else f"has a fault in line {error.lineno}, column {error.colno}"
        raise UserError(f"{request.name} is JSON that {cause}. Export or copy it again.") from None
    except RecursionError:
        raise _too_deep() from None
    except ValueError:
        raise UserError(f"{request.name} holds a number with thousands of digits. Export it again.") from None


def _parse_line(line: str) -> Any:
    """A line's record, after whatever a logger wrote before it; None if there is none."""
    line = line.strip()
    for start in dict.fromkeys((0, line.find("{"))):
        if line[start : start + 1] in ("{", "["):
            try:
                return from_json(line[start:])
            except ValueError as error:
                if "recursion limit" in str(error):
                    raise _too_deep() from None
    return None


def _too_deep() -> UserError:
    return UserError(f"The JSON is nested over {MAX_NESTING} levels deep, which is the limit. Export it as CSV.")


def _records(document: Any) -> list[Any]:
    """The list of records, wherever in the document it is."""
    for _ in range(MAX_NESTING):
        if isinstance(document, list) and len(document) == 1 and (rows := _wrapped_rows(document[0])):
            return rows
        if not isinstance(document, dict):
            return _under_names(document) if isinstance(document, list) else []
        if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
            return _under_names([document["columns"], *document["data"]])
        inner = {key: value for key, value in document.items() if isinstance(value, list | dict) and value}
        if not inner:
            return [document]
        if sum(map(telling, document)) > 1 and all(isinstance(v, dict) and "0" in v for v in document.values()):
            inner = {key: list(value.values()) for key, value in document.items()}  # columns, as pandas writes them
        lists = [value for value in inner.values() if isinstance(value, list)]
        if len(lists) == len(document) > 1:
            if len({len(value) for value in lists}) == 1 and _plain(lists[0]) and any(map(telling, document)):
                return [dict(zip(document, row, strict=True)) for row in zip(*lists, strict=True)]
            if len({_fields(value[0]) for value in lists[:2]}) == 1:
                return [{KEY: key, VALUE: value} for key, value in inner.items()]
        if not lists and len(inner) == len(document) > 1 and len({_fields(v) for v in islice(inner.values(), 2)}) == 1:
            return [{KEY: key} | value for key, value in inner.items()]  # type: ignore[operator]
        document = max(inner.values(), key=lambda value: _bulk(value, 4))
    raise _too_deep()


def _wrapped_rows(sheet: Any) -> list[Any]:
    """Moodle puts its list of rows inside another list, and its older versions name no fields."""
    if not isinstance(sheet, list) or _plain(sheet):
        return []
    return [{numbered(i): cell for i, cell in enumerate(row)} if isinstance(row, list) else row for row in sheet]


def _under_names(rows: list[Any]) -> list[Any]:
    """Lists below a list of column names become records."""
    names = rows[0] if rows and isinstance(rows[0], list) and all(isinstance(name, str) for name in rows[0]) else []
    if sum(map(telling, names)) < 2 or not all(isinstance(row, list) and len(row) == len(names) for row in rows):
        return rows
    return [dict(zip(names, row, strict=True)) for row in rows[1:]]


def _plain(values: list[Any]) -> bool:
    return not any(isinstance(value, list | dict) for value in values[:20])


def _fields(value: Any) -> frozenset[str]:
    return frozenset(filter(telling, value)) if isinstance(value, dict) else frozenset()


def _bulk(value: Any, depth: int) -> int:
    if isinstance(value, dict) and depth:
        return max((_bulk(inner, depth - 1) for inner in value.values()), default=0)
    return len(value) * (1 if _plain(value) else 5) if isinstance(value, list) else 0


def _nested_events(records: list[Any]) -> str | None:
    """The field in which each record lists its events, where the records are people or sessions."""
    objects = [record for record in records if isinstance(record, dict)]
    sizes: dict[str, int] = {}
    for record in objects:
        for key, value in record.items():
            if isinstance(value, list) and value and isinstance(value[0], dict):
                sizes[key] = sizes.get(key, 0) + len(value)
    best = max(sizes, key=sizes.__getitem__, default=None)
    coded = any(affinity(key, "code") >= 0.9 for key in objects[0] if key != best) if objects else False
    return best if best is not None and sizes[best] > len(objects) and not coded else None


def _table(records: Iterable[tuple[int, Any]], nested: str | None, request: Request) -> Table:
    request.progress.check()
    rows, numbers, faults = [], [], []
    for number, record in records:
        for event in _events(record, nested):
            rows.append(_flattened(event, "", {}, 0))
            numbers.append(number)
            faults.append(Fault.UNREADABLE if record is None else Fault.NONE)
    names = [name for name in dict.fromkeys(name for row in rows for name in row) if wants(request.wanted, name)]
    if len(names) > MAX_FIELDS:  # ids used as keys make a field for nearly every record
        names = sorted(names, key=lambda name: name.count("."))[:MAX_FIELDS]
    columns = {name: Column.of([_encodable(cell_text(row.get(name))) for row in rows]) for name in names}
    return Table.of({_encodable(name): c for name, c in columns.items()}, numbers, faults=np.array(faults, np.int8))


def _encodable(text: str) -> str:
    """JSON can hold half of an emoji, which UTF-8 cannot."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _events(record: Any, nested: str | None) -> Iterator[_Record]:
    if not isinstance(record, dict):
        yield {} if record is None else {VALUE: record}
    elif nested is not None and isinstance(record.get(nested), list) and record[nested]:
        shared = {key: value for key, value in record.items() if key != nested}
        for event in record[nested]:
            fields = event.items() if isinstance(event, dict) else [(VALUE, event)]
            yield shared | {f"{nested}.{key}" if key in shared else key: value for key, value in fields}
    else:
        yield record


def _flattened(record: _Record, prefix: str, row: _Record, depth: int) -> _Record:
    if depth > MAX_NESTING:
        raise _too_deep()
    for key, value in record.items():
        if isinstance(value, list) and any(isinstance(item, list | dict) for item in value):
            value = {str(place): item for place, item in enumerate(value[:3], 1)}
        if isinstance(value, dict):
            _flattened(value, f"{prefix}{key}.", row, depth + 1)
        else:
            row[prefix + key] = value
    return row
