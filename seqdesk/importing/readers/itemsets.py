"""SPMF sequence databases and cSPADE baskets, as a row for each moment."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from seqdesk.core.errors import UserError
from seqdesk.core.long_arrays import repeated, running_count
from seqdesk.importing.labels import matching
from seqdesk.importing.numbers import numbers_in
from seqdesk.importing.readers.request import Request
from seqdesk.importing.readers.text import Text
from seqdesk.importing.stacking import stacked
from seqdesk.importing.table import TEXT, Column, Fault, Table, check_size, flags

TOGETHER = " + "
_NOT_DATA = r"|[@#%].*"
_ITEM_NAME = re.compile(r"^@ITEM=([^=\s]+)=(.*?)\s*$", re.MULTILINE)
_ROLES = {"actor": (), "session": ("Session",), "code": ("Codes",), "group": (), "attributes": (), "event_columns": ()}


def itemset_kind(opening: str) -> str | None:
    lines = [line.split() for line in opening[:100_000].splitlines() if line.strip() and line[0] not in "@#%"][:100]
    if lines and ("-1" in lines[0] and (lines[0][-1] == "-2" or len(lines[0]) > 5_000)):
        return "spmf"
    baskets = sum(len(line) > 3 and line[1].isdigit() and line[2] == str(len(line) - 3) for line in lines)
    return "basket" if baskets and baskets >= 0.8 * (len(lines) - 1) else None


def read_itemsets(text: Text, kind: str, request: Request) -> Table:
    tables, lines_before, sequences_before, rows = [], 0, 0, 0
    names = dict(_ITEM_NAME.findall(text.opening.replace("\r", "\n")))
    for piece in text.pieces():
        lines = pc.utf8_trim_whitespace(
            pc.split_pattern_regex(pa.array([str(piece, "utf-8")], TEXT), r"\r\n?|\n").flatten()
        )
        places = np.flatnonzero(~matching(lines, _NOT_DATA))
        words = pc.utf8_split_whitespace(lines.take(places))
        numbers = places + lines_before + 1
        table = _spmf(words, numbers, sequences_before, names, request) if kind == "spmf" else _baskets(words, numbers)
        tables.append(table)
        lines_before += len(lines) - 1
        sequences_before += len(places)
        check_size(rows := rows + len(table))
    table = stacked(tables, request.progress)
    if kind == "basket" and len(table) and table.faults[0] and _has_header(text.opening):
        table = table.take(slice(1, None))
    roles = _ROLES | ({"time": (), "order": ()} if kind == "spmf" else {})
    return replace(table, format=kind, found={"layout": kind, **roles})


def _has_header(opening: str) -> bool:
    return not re.search(r"\d", opening.lstrip().partition("\n")[0])


def _joined(items: pa.Array, sizes: NDArray[np.int64]) -> Column:
    lists = pa.LargeListArray.from_arrays(np.append(0, np.cumsum(sizes)), items)
    return Column.of(pc.binary_join(lists, pa.scalar(TOGETHER, TEXT)))


def _spmf(words: pa.Array, numbers: NDArray[np.int64], before: int, names: dict[str, str], request: Request) -> Table:
    tokens, line = Column.of(words.flatten()), pc.list_parent_indices(words).to_numpy()
    ends = tokens.where(pc.equal(tokens.values, "-2"))
    unfinished = ~ends[words.offsets.to_numpy()[1:] - 1]
    if unfinished.any():
        raise UserError(
            f"Line {numbers[unfinished][0]} of {request.name} does not end in -2, as every SPMF sequence does. "
            "The file is cut off, or is not an SPMF sequence database."
        )
    closes = ends | tokens.where(pc.equal(tokens.values, "-1"))
    items = np.flatnonzero(~closes & ~matching(tokens.values, r"<\d+>")[tokens.index])
    _, firsts, sizes = np.unique(running_count(closes)[items], return_index=True, return_counts=True)
    named = pa.array([names.get(token, token) for token in tokens.values.to_pylist()], TEXT)
    sequence = (running_count(ends) - ends)[items[firsts]].astype(np.int64) + before + 1
    columns = {"Session": Column.of(pa.array(sequence)), "Codes": _joined(named.take(tokens.index[items]), sizes)}
    return Table.of(columns, numbers[line[items[firsts]]])


def _baskets(words: pa.Array, numbers: NDArray[np.int64]) -> Table:
    tokens, offsets = words.flatten(), words.offsets.to_numpy()
    starts, lengths = offsets[:-1], np.diff(offsets)
    session, time, size = (Column.of(tokens.take(np.minimum(starts + place, offsets[1:] - 1))) for place in range(3))
    is_item = np.arange(len(tokens)) - repeated(starts, lengths) >= 3
    sound = (numbers_in(size.values)[size.index] == lengths - 3) & flags(pc.utf8_is_digit(size.values))[size.index]
    columns = {"Session": session, "Time": time, "Codes": _joined(tokens.filter(is_item), np.maximum(lengths - 3, 0))}
    return Table.of(columns, numbers, faults=np.where(sound, Fault.NONE, Fault.UNREADABLE).astype(np.int8))
