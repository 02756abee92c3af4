"""Puts tables one below the other as they arrive, so that a large file is never held twice."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from seqdesk.core.progress import Progress
from seqdesk.importing.table import TEXT, Column, Table, check_size, name_key, text_buffers

_SPARE_ROWS = 1_000  # titles and the header do not count towards the limit


class _Growing:
    """An array that sets room aside for what is still to come. Room that is never filled takes no memory."""

    def __init__(self, kind: type) -> None:
        self._room: NDArray[Any] = np.empty(0, kind)
        self.size = 0

    def add(self, values: NDArray[Any], share: float, plus: int = 0) -> None:
        end = self.size + len(values)
        if end > len(self._room):
            filled, self._room = self.array, np.empty(int(end / share * (1 if share == 1 else 1.5)), self._room.dtype)
            self._room[: self.size] = filled
        np.add(values, plus, out=self._room[self.size : end], casting="unsafe")
        self.size = end

    @property
    def array(self) -> NDArray[Any]:
        return self._room[: self.size]


class _GrowingColumn:
    def __init__(self) -> None:
        self.index, self._offsets, self._data = _Growing(np.int32), _Growing(np.int64), _Growing(np.uint8)
        self._offsets.add(np.zeros(1), 1)

    def add(self, column: Column, share: float) -> None:
        offsets, data = text_buffers(column.values)
        self.index.add(column.index, share, self._offsets.size - 1)
        self._offsets.add(offsets[1:], share, self._data.size)
        self._data.add(data, share)

    def fill_to(self, rows: int, share: float) -> None:
        if self.index.size < rows:
            self.add(Column.constant("", rows - self.index.size), share)

    def column(self) -> Column:
        buffers = [None, pa.py_buffer(self._offsets.array), pa.py_buffer(self._data.array)]
        return Column(self.index.array, pa.Array.from_buffers(TEXT, self._offsets.size - 1, buffers))


class Stack:
    """A column that a table lacks is blank there. All come from one file or sheet."""

    def __init__(self, first: Table, share: float, progress: Progress) -> None:
        self._first, self._progress = first, progress
        self._columns: dict[str, _GrowingColumn] = {}
        self._numbers, self._faults = _Growing(np.int32), _Growing(np.int8)
        self.add(first, share)

    def add(self, table: Table, share: float) -> None:
        """`share` is roughly how much of the whole has arrived with this table."""
        check_size(self._numbers.size + len(table) - _SPARE_ROWS)
        share = max(share, 0.001)
        for name, column in table.columns.items():
            self._progress.check()
            growing = self._columns.get(name) or self._columns.setdefault(name, _GrowingColumn())
            growing.fill_to(self._numbers.size, share)
            growing.add(column, share)
        self._numbers.add(table.numbers, share)
        self._faults.add(table.faults, share)

    def table(self) -> Table:
        rows = self._numbers.size
        check_size(rows)
        for growing in self._columns.values():
            growing.fill_to(rows, 1)
        columns = {name: growing.column() for name, growing in self._columns.items()}
        numbers, faults = self._numbers.array, self._faults.array
        return replace(self._first, columns=columns, numbers=numbers, faults=faults, parts=np.zeros(rows, np.int32))


def stacked(tables: Sequence[Table], progress: Progress) -> Table:
    """Pieces of one file or sheet."""
    if len(tables) == 1:
        return tables[0]
    rows = np.cumsum([len(table) for table in tables])
    check_size(rows[-1])
    shares = (rows / max(rows[-1], 1)).tolist()
    stack = Stack(tables[0], shares[0], progress)
    for table, share in zip(tables[1:], shares[1:], strict=True):
        stack.add(table, share)
    return stack.table()


def stacked_parts(tables: Sequence[Table], progress: Progress) -> Table:
    """Files or sheets, whose columns are matched however they are spelled."""
    if len(tables) == 1:
        return tables[0]
    firsts = np.cumsum([0, *(table.parts.max(initial=0) + 1 for table in tables)]).tolist()
    return replace(
        stacked(_spelled_alike(tables), progress),
        parts=np.concatenate([table.parts + first for table, first in zip(tables, firsts, strict=False)]),
        complete=all(table.complete for table in tables),
        sheets=tuple(dict.fromkeys(sheet for table in tables for sheet in table.sheets)),
    )


def _spelled_alike(tables: Sequence[Table]) -> list[Table]:
    spellings: dict[str, str] = {}
    renamed = []
    for table in tables:
        columns = {}
        for name, column in table.columns.items():
            usual = spellings.setdefault(name_key(name), name)
            columns[name if usual in table.columns or usual in columns else usual] = column
        renamed.append(replace(table, columns=columns))
    return renamed
