"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from threading import Lock

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from seqdesk.core.errors import UserError
from seqdesk.core.parallel import map_blocks
from seqdesk.core.progress import Progress
from seqdesk.importing.readers.header import column_names, header_of, under_header, without_empty_margins
from seqdesk.importing.readers.request import Request
from seqdesk.importing.readers.subheaders import count_subheaders, with_subheaders_marked
from seqdesk.importing.readers.text import MAX_LINE_BYTES, Text, after_last_line
from seqdesk.importing.table import TEXT, Column, Fault, Table, check_size, numbered, stacked, wants
from seqdesk.importing.vocabulary import telling

csv.field_size_limit(MAX_LINE_BYTES)
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*$', re.IGNORECASE | re.MULTILINE)
_NO_SEPARATOR = "\x1f"
_PIECES_AT_ONCE = 24
_SPARE_ROWS = 1_000  # titles and the header do not count towards the limit
_QUOTE = ord('"')


@dataclass(frozen=True)
class _Dialect:
    separator: str
    quoted: bool
    padded: bool  # spaces stand before opening quotes, which pyarrow does not allow

    def rows(self, text: str, strict: bool = False) -> Iterator[list[str]]:
        return csv.reader(
            io.StringIO(text, newline=""),
            delimiter=self.separator or _NO_SEPARATOR,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.padded,
            strict=strict,
        )

    def open_quote(self, data: bytes, end: int) -> int | None:
        """Where the quoted cell starts that is still open at `end`.

        An odd run of quotes that does not start a cell leaves none open, so the search goes back only that far.
        """
        opening, inside = None, False
        starters = (self.separator or _NO_SEPARATOR).encode() + b"\r\n"
        while self.quoted and (last := data.rfind(b'"', 0, end)) >= 0:
            end = last
            while end and data[end - 1] == _QUOTE:
                end -= 1
            if (last - end) % 2 == 0:
                before = end
                while self.padded and self.separator != " " and before and data[before - 1] == ord(" "):
                    before -= 1
                if before and data[before - 1] not in starters:
                    break
                opening, inside = end if opening is None else opening, not inside
        return opening if inside else None

    def after_last_row(self, data: bytes) -> int:
        end = after_last_line(data)
        while end and (opening := self.open_quote(data, end)) is not None:
            end = after_last_line(data, opening)
        return end


def read_delimited(text: Text, request: Request) -> Table:
    dialect = _dialect(text.opening, request.recipe.separator)
    pieces = _Pieces(text, dialect, request)
    rows = list(dialect.rows(str(pieces.next()[1], "utf-8")))
    if rows and _SEPARATOR_LINE.match(text.opening):
        rows[0] = []
    grid = Table.of_rows(rows).without_blank_rows()
    header_row, cells = header_of(grid, request.recipe.header_row)
    header_width = len(rows[header_row - 1]) if header_row else 0
    widths = np.array([len(rows[number - 1]) for number in grid.numbers.tolist() if number > header_row], int)
    if header_row and _has_row_names(grid, widths, header_width):
        cells, header_width = ["", *cells[:header_width]], header_width + 1
    names = column_names(cells, len(grid.columns))
    body = _Body(dialect, header_width, int(np.median(widths)) if len(widths) else 1, names, request)
    grids = [body.trimmed(grid), *_further_grids(pieces, body, len(rows))]
    table = stacked([under_header(grid, header_row, names) for grid in grids], request.progress)
    table = with_subheaders_marked(table, count_subheaders(grid, header_row))
    if len(table) > 1 and 0 < pieces.unfinished_width < header_width <= widths[:-1].min(initial=header_width):
        table.faults[-1] = Fault.CUT_OFF
    if request.wanted is None:
        table = without_empty_margins(table)
    return replace(table, found={"separator": dialect.separator, "header_row": header_row})


class _Pieces:
    """Hands out whole rows to several threads, so that one reads while the others parse."""

    def __init__(self, text: Text, dialect: _Dialect, request: Request) -> None:
        self._text, self._dialect, self._request = text, dialect, request
        self._pieces, self._lock = enumerate(text.pieces(dialect.after_last_row)), Lock()
        self.unfinished_width = 0  # the cells in a last row that has no line end, as an interrupted download leaves

    def next(self) -> tuple[int, memoryview]:
        """A piece and its place in the file; -1 once there are no more."""
        with self._lock:
            place, piece = next(self._pieces, (-1, memoryview(b"")))
            if self._text.ended and piece:
                self._check_end(bytes(piece))
        return place, piece

    def _check_end(self, piece: bytes) -> None:
        if self._dialect.open_quote(piece, len(piece)) is not None:
            raise UserError(
                f"{self._request.name} ends inside quotation marks: it is cut off, or a quotation mark is never "
                "closed. Export or copy it again."
            )
        if tail := piece[self._dialect.after_last_row(piece + b" ") :].decode().strip(" "):
            self.unfinished_width = len(next(self._dialect.rows(tail)))


def _further_grids(pieces: _Pieces, body: "_Body", rows_before: int) -> Iterator[Table]:
    def parse_next(_: int) -> tuple[int, tuple[Table, int] | None]:
        place, piece = pieces.next()
        return place, body.parse(piece) if piece else None

    place = 0
    while place >= 0:
        wave = dict(map_blocks(parse_next, range(_PIECES_AT_ONCE), Progress()))
        for grid, rows in filter(None, map(wave.get, sorted(wave))):
            yield replace(grid, numbers=grid.numbers + rows_before)
            rows_before += rows
        check_size(rows_before - _SPARE_ROWS)
        place = min(wave)


@dataclass(frozen=True)
class _Body:
    """Reads the rows below the header."""

    dialect: _Dialect
    header_width: int
    usual_width: int
    names: dict[str, str]
    request: Request

    def parse(self, piece: memoryview) -> tuple[Table, int]:
        """The rows that are not blank, and the number of all."""
        self.request.progress.check()
        keys = [numbered(place) for place in range(self.usual_width)]
        extra = keys[self.header_width :] if self.header_width else []
        grid = self._even_rows(piece, keys, [key for key in keys if self._wants(key) or key in extra] or keys)
        if grid is not None and grid.blank().any():  # the other columns tell an empty row from one with gaps
            grid = self._even_rows(piece, keys, keys)
        if grid is None:
            grid = Table.of_rows(list(self.dialect.rows(str(piece, "utf-8"))))
        return self.trimmed(grid.without_blank_rows()), len(grid)

    def _even_rows(self, piece: memoryview, keys: list[str], included: list[str]) -> Table | None:
        """None unless every row has the usual number of cells, which is all that pyarrow reads."""
        if self.dialect.padded:
            return None
        try:
            parsed = arrow_csv.read_csv(
                pa.BufferReader(piece),
                arrow_csv.ReadOptions(use_threads=False, block_size=len(piece) + 1, column_names=keys),
                arrow_csv.ParseOptions(
                    delimiter=self.dialect.separator or _NO_SEPARATOR,
                    quote_char=self.dialect.quoted and '"',
                    ignore_empty_lines=False,
                    newlines_in_values=True,
                ),
                arrow_csv.ConvertOptions(include_columns=included, column_types=dict.fromkeys(included, TEXT)),
            )
        except pa.ArrowInvalid:
            return None
        return Table.of({key: _column(parsed[key].combine_chunks()) for key in included})

    def _wants(self, key: str) -> bool:
        return wants(self.request.wanted, self.names.get(key, key))

    def trimmed(self, grid: Table) -> Table:
        """The wanted columns, with the rows marked that run on past the header."""
        faults = grid.faults.copy()
        for key, column in grid.columns.items():
            if 0 < self.header_width < int(key.split()[-1]):
                faults[~column.blank()] = Fault.TOO_MANY_CELLS
        return replace(grid, faults=faults, columns={key: c for key, c in grid.columns.items() if self._wants(key)})


def _column(cells: pa.Array) -> Column:
    """Looking for equal cells is the slowest step, and gains nothing where nearly all differ, as times do."""
    sample = cells[:4_000]
    if len(sample.unique()) > 0.95 * len(sample):
        return Column(np.arange(len(cells), dtype=np.int32), cells)
    return Column.of(cells)


def _has_row_names(grid: Table, widths: np.ndarray, header_width: int) -> bool:
    """R writes row names under no heading."""
    if len(widths) < 2 or (widths != header_width + 1).any():
        return False
    first, last = (grid.columns[numbered(place)].take(slice(-len(widths), None)) for place in (0, header_width))
    return len(np.unique(first.index)) == len(widths) and not last.blank().all()


def _dialect(opening: str, chosen: str | None) -> _Dialect:
    declared = _SEPARATOR_LINE.match(opening)
    separator = chosen if chosen is not None else declared[1] if declared else _separator(opening)
    if separator and (not separator.isascii() or separator in '"\r\n\0'):
        raise UserError("That character cannot separate cells. Choose a comma, semicolon, tab, bar or space.")
    dialect = _Dialect(separator, quoted=True, padded=False)
    cells = (cell for row in islice(dialect.rows(opening), 500) for cell in row)
    if separator == " " or (f'{separator} "' in opening and any(cell.startswith(' "') for cell in cells)):
        dialect = replace(dialect, padded=separator != "\t")
    if separator in ("\t", "") and '"' in opening:
        # Many programs write tab-separated text with no quoting, so that a transcript's quotes are just text.
        try:
            list(islice(dialect.rows(opening, strict=True), 2_000))
        except csv.Error:
            return replace(dialect, quoted=False)
    return dialect


def _separator(opening: str) -> str:
    from clevercsv import Detector

    lines = [line for line in opening[:200_000].splitlines() if line.strip()]
    sample = ""
    for line in lines[:80]:
        if len(sample) < 6_000:
            sample += line[:3_000] + "\n"
    # Backslashes and apostrophes are never taken for quoting, so CleverCSV need not try them.
    detected = Detector().detect(re.sub(r"[\\'~\0]", "", sample), delimiters=list(",;\t|")) if sample else None
    if detected and detected.delimiter in tuple(",;\t|"):
        return str(detected.delimiter)
    return _unusual_separator(sample)


def _unusual_separator(sample: str) -> str:
    """A colon or space where that leaves a table, or ids before sequences. Otherwise each line is one cell."""
    lines = sample.splitlines()
    if len({line.partition(": ")[0] for line in lines if line.count(":") == line.count(": ") == 1}) == len(lines) > 1:
        return ":"
    rows = list(_Dialect(" ", True, True).rows(sample))
    if len(rows) < 2 or min(map(len, rows)) < 2 or ">" in sample:
        return ""
    even = len(set(map(len, rows[1:]))) == 1 and len(rows[1]) - len(rows[0]) in (0, 1)
    headed = even and not set(rows[0]) & set(rows[1]) and any(map(telling, rows[0]))
    with_ids = all(re.search("[0-9]", row[0]) for row in rows)
    words = Counter(word for row in rows for word in row)
    return " " if headed or (with_ids and (even or all(words[row[0]] == 1 for row in rows))) else ""
