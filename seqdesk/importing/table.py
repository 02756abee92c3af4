"""Tables of text. A column is a short list of values and an index into it, so work on text is never done per row."""

import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from seqdesk.core.errors import UserError
from seqdesk.core.long_arrays import running_count
from seqdesk.core.parallel import map_blocks
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import MAX_EVENTS

TEXT = pa.large_string()
MAX_COLUMNS = 20_000
BLOCK_ROWS = 250_000
FILE, SHEET = "File name", "Sheet name"
Rows = NDArray[Any] | slice
Mask = NDArray[np.bool_]


class Fault(IntEnum):
    """What a reader found wrong with a row."""

    NONE = 0
    TOO_MANY_CELLS = 1
    CUT_OFF = 2
    REPEATED_HEADER = 3
    UNREADABLE = 4
    SUBHEADER = 5


@dataclass(frozen=True, eq=False)
class Column:
    index: NDArray[np.int32]
    values: pa.Array  # of TEXT, never null; a value may be listed twice, or be unused

    @classmethod
    def of(cls, cells: Iterable[str] | pa.Array) -> Column:
        array = cells if isinstance(cells, pa.Array) else pa.array(cells, TEXT)
        encoded = array.dictionary_encode(null_encoding="encode")
        return cls(encoded.indices.to_numpy(), encoded.dictionary.cast(TEXT).fill_null(""))

    @classmethod
    def constant(cls, text: str, rows: int) -> Column:
        return cls(np.zeros(rows, np.int32), pa.array([text], TEXT))

    @classmethod
    def stacked(cls, columns: Sequence[Column]) -> Column:
        starts = np.cumsum([0, *(len(column.values) for column in columns)]).tolist()
        index = np.concatenate([column.index + start for column, start in zip(columns, starts, strict=False)])
        return cls(index, pa.concat_arrays([column.values for column in columns]))

    def take(self, rows: Rows) -> Column:
        return Column(picked(self.index, rows), self.values)

    def cells(self, rows: Rows = slice(None)) -> pa.Array:
        return self.values.take(self.index[rows])

    def where(self, test: pa.Array) -> Mask:
        """For each row, the outcome of a test that was made on the values."""
        return picked(flags(test), self.index)

    def blank(self) -> Mask:
        blank = flags(is_blank(self.values))
        return picked(blank, self.index) if blank.any() else np.zeros(len(self.index), bool)

    def pruned(self) -> Column:
        """Without the values that no row has, such as the header's."""
        if len(self.index) < len(self.values) / 20:
            kept, index = np.unique(self.index, return_inverse=True)
            return Column(index.astype(np.int32), self.values.take(kept))
        used = np.zeros(len(self.values), bool)
        used[self.index] = True
        return Column((running_count(used) - 1)[self.index], self.values.filter(used))

    def distinct(self) -> Column:
        encoded = Column.of(self.values)
        return Column(picked(encoded.index, self.index), encoded.values)

    def rewritten(self, rewrite: Callable[[pa.Array], pa.Array], progress: Progress) -> Column:
        return Column(self.index, in_pieces(rewrite, self.values, progress))


def picked(values: NDArray[Any], rows: Rows) -> NDArray[Any]:
    """`values[rows]`, on all cores where there are many: picking from all over memory is mostly waiting."""
    if isinstance(rows, slice) or rows.dtype == bool or len(rows) <= BLOCK_ROWS:
        return values[rows]
    chosen, numbers = np.empty(len(rows), values.dtype), rows

    def pick(block: slice) -> None:
        values.take(numbers[block], out=chosen[block], mode="wrap")

    list(map_blocks(pick, row_blocks(len(rows)), Progress()))
    return chosen


def row_blocks(count: int, size: int = BLOCK_ROWS) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]


def text_buffers(values: pa.Array) -> tuple[NDArray[np.int64], NDArray[np.uint8]]:
    """Value v is the bytes `data[offsets[v]:offsets[v + 1]]`."""
    if not len(values):
        return np.zeros(1, np.int64), np.zeros(0, np.uint8)
    offsets = np.frombuffer(values.buffers()[1], np.int64)[values.offset : values.offset + len(values) + 1]
    return offsets - offsets[0], np.frombuffer(values.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]


def in_pieces(work: Callable[[pa.Array], pa.Array], values: pa.Array, progress: Progress) -> pa.Array:
    """`work(values)`, in a way that can be cancelled."""
    pieces = []
    for block in row_blocks(len(values) or 1, 50_000):
        progress.check()
        pieces.append(work(values[block]))
    return pa.concat_arrays(pieces)


@dataclass(frozen=True, eq=False, kw_only=True)
class Table:
    columns: Mapping[str, Column]
    numbers: NDArray[np.int32]  # each row's number in its file, from 1
    faults: NDArray[np.int8]
    parts: NDArray[np.int32]  # the file or sheet that each row comes from; never falling
    format: str = "text"
    complete: bool = True
    sheets: tuple[str, ...] = ()
    found: Mapping[str, Any] = field(default_factory=dict)  # what the reader worked out, as fields of a Recipe

    @classmethod
    def of(cls, columns: Mapping[str, Column], numbers: Any = None, **facts: Any) -> Table:
        if numbers is None:
            numbers = np.arange(1, 1 + max((len(column.index) for column in columns.values()), default=0))
        facts.setdefault("faults", np.zeros(len(numbers), np.int8))
        numbers = np.asarray(numbers, np.int32)
        return cls(columns=columns, numbers=numbers, parts=np.zeros(len(numbers), np.int32), **facts)

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[str]]) -> Table:
        """Rows of any lengths, under numbered columns."""
        width = max(map(len, rows), default=0)
        check_size(len(rows), width)
        if width * len(rows) > 5_000_000 + 50 * sum(map(len, rows)):
            raise UserError("A few rows are thousands of cells longer than the rest. Check the file’s separator.")
        padded = [row if len(row) == width else [*row, *[""] * (width - len(row))] for row in rows]
        columns = {numbered(place): Column.of([row[place] for row in padded]) for place in range(width)}
        return cls.of(columns, np.arange(1, len(rows) + 1))

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def part_edges(self) -> NDArray[np.intp]:
        """Part p has the rows from `part_edges[p]` up to `part_edges[p + 1]`."""
        return np.searchsorted(self.parts, np.arange(self.parts[-1] + 2, dtype=np.int32))

    def take(self, rows: Rows) -> Table:
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        return replace(
            self, columns=columns, numbers=self.numbers[rows], faults=self.faults[rows], parts=self.parts[rows]
        )

    def only(self, wanted: Wanted) -> Table:
        return replace(self, columns={name: column for name, column in self.columns.items() if wants(wanted, name)})

    def labelled(self, name: str, text: str) -> Table:
        """With one more column, which holds `text` throughout. It comes last, so the others keep their places."""
        return replace(self, columns={**self.columns, name: Column.constant(text, len(self))})

    def blank(self) -> Mask:
        blank = np.ones(len(self), bool)
        for column in sorted(self.columns.values(), key=lambda column: len(column.values)):
            if blank.any():
                blank &= column.blank()
        return blank

    def without_blank_rows(self) -> Table:
        blank = self.blank() & (self.faults == Fault.NONE)
        return self.take(~blank) if blank.any() else self

    def frame(self, rows: Rows) -> pd.DataFrame:
        cells = {name: pd.array(column.cells(rows), dtype="str") for name, column in self.columns.items()}
        return pd.DataFrame(cells, index=pd.Index(self.numbers[rows], name="Row"))


# The keys of the columns that are needed; None for all of them.
Wanted = frozenset[str] | None


def wants(wanted: Wanted, name: str) -> bool:
    return wanted is None or name_key(name) in wanted


@lru_cache(maxsize=MAX_COLUMNS)
def name_key(name: str) -> str:
    """Column names are the same whatever their case, spaces, dots and underscores."""
    return "".join(letter for letter in unicodedata.normalize("NFKC", name).casefold() if letter not in " ._\t")


def find_name(name: str, names: Iterable[str]) -> str | None:
    known = list(names)
    key = name_key(name)
    return name if name in known else next((other for other in known if name_key(other) == key), None)


def numbered(place: int) -> str:
    return f"column {place + 1}"


def spread(values: pa.Array, most: int) -> pa.Array:
    """An evenly spaced sample."""
    return values if len(values) <= most else values.take(np.arange(0, len(values), len(values) // most + 1))


def flags(test: pa.Array) -> Mask:
    return test.to_numpy(zero_copy_only=False)


def is_blank(values: pa.Array) -> pa.Array:
    return pc.or_(pc.equal(values, ""), pc.utf8_is_space(values))


def check_size(rows: int, columns: int = 0) -> None:
    if rows > MAX_EVENTS:
        raise UserError(f"The data have over {MAX_EVENTS:,} rows or events, which is the limit. Import a part of them.")
    if columns > MAX_COLUMNS:
        raise UserError(
            f"The table has over {MAX_COLUMNS:,} columns, which is the limit. Save it with a row per event."
        )
