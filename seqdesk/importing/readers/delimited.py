"""CSV and its relatives."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, repeat
from threading import Lock
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from seqdesk.core.errors import UserError
from seqdesk.core.parallel import map_blocks
from seqdesk.core.progress import Progress
from seqdesk.importing.readers.dialect import NO_SEPARATOR, SEPARATOR_LINE, Dialect, dialect_of
from seqdesk.importing.readers.header import column_names, header_of, under_header, without_empty_margins
from seqdesk.importing.readers.request import Request
from seqdesk.importing.readers.subheaders import count_subheaders, with_subheaders_marked
from seqdesk.importing.readers.text import Text
from seqdesk.importing.stacking import Stack, stacked
from seqdesk.importing.table import TEXT, Column, Fault, Table, numbered, wants

_MOST_PIECES = 10**9
_CELLS_AT_ONCE = 50_000
_REPEATING = pa.dictionary(pa.int32(), TEXT)


def read_delimited(text: Text, request: Request) -> Table:
    dialect = dialect_of(text.opening, request.recipe.separator)
    pieces = _Pieces(text, dialect, request)
    rows = list(dialect.rows(str(pieces.next().text, "utf-8")))
    if rows and SEPARATOR_LINE.match(text.opening):
        rows[0] = []
    grid = Table.of_rows(rows).without_blank_rows()
    header_row, cells = header_of(grid, request.recipe.header_row)
    header_width = len(rows[header_row - 1]) if header_row else 0
    widths = np.array([len(rows[number - 1]) for number in grid.numbers.tolist() if number > header_row], int)
    if header_row and _has_row_names(grid, widths, header_width):
        cells, header_width = ["", *cells[:header_width]], header_width + 1
    names = column_names(cells, len(grid.columns))
    varied = frozenset(key for key, column in grid.columns.items() if len(column.values) > 0.7 * len(grid))
    body = _Body(dialect, header_width, int(np.median(widths)) if len(widths) else 1, names, varied, request)
    stack = Stack(under_header(body.trimmed(grid), header_row, names), text.share_read, request.progress)
    for further, share in _further_grids(pieces, body, len(rows)):
        stack.add(under_header(further, header_row, names), share)
    table = stack.table()
    table = with_subheaders_marked(table, count_subheaders(grid, header_row))
    if len(table) > 1 and 0 < pieces.unfinished_width < header_width <= widths[:-1].min(initial=header_width):
        table.faults[-1] = Fault.CUT_OFF
    if request.wanted is None:
        table = without_empty_margins(table)
    return replace(table, found={"separator": dialect.separator, "header_row": header_row})


class _Piece(NamedTuple):
    place: int
    text: memoryview  # empty past the end of the file
    share: float  # of the file, up to its end


class _Pieces:
    """Hands out whole rows to several threads, so that one reads while the others parse."""

    def __init__(self, text: Text, dialect: Dialect, request: Request) -> None:
        self._text, self._dialect, self._request = text, dialect, request
        self._pieces, self._lock = (
            enumerate(chain(text.pieces(dialect.after_last_row), repeat(memoryview(b"")))),
            Lock(),
        )
        self.unfinished_width = 0  # the cells in a last row that has no line end, as an interrupted download leaves

    def next(self) -> _Piece:
        with self._lock:
            place, piece = next(self._pieces)
            if self._text.ended and piece:
                self._check_end(bytes(piece))
            return _Piece(place, piece, self._text.share_read)

    def _check_end(self, piece: bytes) -> None:
        if self._dialect.open_quote(piece, len(piece)) is not None:
            raise UserError(
                f"{self._request.name} ends inside quotation marks: it is cut off, or a quotation mark is never "
                "closed. Export or copy it again."
            )
        if tail := piece[self._dialect.after_last_row(piece + b" ") :].decode().strip(" "):
            self.unfinished_width = len(next(self._dialect.rows(tail)))


def _further_grids(pieces: _Pieces, body: _Body, rows_before: int) -> Iterator[tuple[Table, float]]:
    """In the order of the file, each with the share of the file that has been read."""

    def parse_next(_: int) -> tuple[int, tuple[Table, int, float] | None]:
        place, text, share = pieces.next()
        return place, (*body.parse(text), share) if text else None

    waiting, due = {}, 1
    for place, parsed in map_blocks(parse_next, range(_MOST_PIECES), Progress()):
        waiting[place] = parsed
        while due in waiting:
            if (ready := waiting.pop(due)) is None:
                return
            grid, rows, share = ready
            yield replace(grid, numbers=grid.numbers + rows_before), share
            rows_before, due = rows_before + rows, due + 1


@dataclass(frozen=True)
class _Body:
    """Reads the rows below the header."""

    dialect: Dialect
    header_width: int
    usual_width: int
    names: dict[str, str]
    varied: frozenset[str]  # looking for equal cells is slow, and gains nothing where nearly all differ, as times do
    request: Request

    def parse(self, piece: memoryview) -> tuple[Table, int]:
        """The rows that are not blank, and the number of all."""
        self.request.progress.check()
        keys = [numbered(place) for place in range(self.usual_width)]
        extra = keys[self.header_width :] if self.header_width else []
        grid = self._even_rows(piece, keys, [key for key in keys if self._wants(key) or key in extra] or keys)
        if grid is not None and not grid.blank().any():
            return self.trimmed(grid), len(grid)
        if grid is not None:  # the other columns tell an empty row from one with gaps
            grid = self._even_rows(piece, keys, keys)
        if grid is None:
            grid = self._uneven_rows(piece)
        return self.trimmed(grid.without_blank_rows()), len(grid)

    def _uneven_rows(self, piece: memoryview) -> Table:
        """A few at a time, since Python's reader keeps the window waiting."""
        rows, grids, done = self.dialect.rows(str(piece, "utf-8")), [], 0
        while some := list(islice(rows, 1 + _CELLS_AT_ONCE // self.usual_width)):
            self.request.progress.check()
            grid = Table.of_rows(some)
            grids.append(replace(grid, numbers=grid.numbers + done))
            done += len(some)
        return stacked(grids, self.request.progress)

    def _even_rows(self, piece: memoryview, keys: list[str], included: list[str]) -> Table | None:
        """None unless every row has the usual number of cells, which is all that pyarrow reads."""
        if self.dialect.padded:
            return None
        types = {key: TEXT if key in self.varied else _REPEATING for key in included}
        try:
            parsed = arrow_csv.read_csv(
                pa.BufferReader(piece),
                arrow_csv.ReadOptions(use_threads=False, block_size=len(piece) + 1, column_names=keys),
                arrow_csv.ParseOptions(
                    delimiter=self.dialect.separator or NO_SEPARATOR,
                    quote_char=self.dialect.quoted and '"',
                    ignore_empty_lines=False,
                    newlines_in_values=True,
                ),
                arrow_csv.ConvertOptions(include_columns=included, column_types=types),
            )
        except pa.ArrowInvalid:
            return None
        return Table.of({key: _column(parsed[key]) for key in included})

    def _wants(self, key: str) -> bool:
        return wants(self.request.wanted, self.names.get(key, key))

    def trimmed(self, grid: Table) -> Table:
        """The wanted columns, with the rows marked that run on past the header."""
        faults = grid.faults.copy()
        for key, column in grid.columns.items():
            if 0 < self.header_width < int(key.split()[-1]):
                faults[~column.blank()] = Fault.TOO_MANY_CELLS
        return replace(grid, faults=faults, columns={key: c for key, c in grid.columns.items() if self._wants(key)})


def _column(parsed: pa.ChunkedArray) -> Column:
    cells = parsed.chunk(0) if parsed.num_chunks == 1 else parsed.combine_chunks()
    if cells.type == TEXT:
        return Column(np.arange(len(cells), dtype=np.int32), cells)
    return Column(cells.indices.to_numpy(), cells.dictionary)


def _has_row_names(grid: Table, widths: np.ndarray, header_width: int) -> bool:
    """R writes row names under no heading."""
    if len(widths) < 2 or (widths != header_width + 1).any():
        return False
    first, last = (grid.columns[numbered(place)].take(slice(-len(widths), None)) for place in (0, header_width))
    return len(np.unique(first.index)) == len(widths) and not last.blank().all()
