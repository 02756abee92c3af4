"""Fits a table to the page: wrapped text, smaller type, and at last its columns in parts."""

from dataclasses import dataclass, replace
from itertools import takewhile

from seqdesk.core.result import Table
from seqdesk.export.formatting import formatted_rows, heading, is_number, page_columns, trimmed
from seqdesk.export.report.blocks import CELL_PADDING, TEXT_WIDTH, Column, PrintedTable
from seqdesk.export.report.condensing import crossed, telling_rows
from seqdesk.export.report.typography import column_heading, note
from seqdesk.plots.lettering import Face, printable

_FONT_SIZES = (9.0, 8.0)
_MOST_PARTS = 3
_MOST_LEADING = 4  # two groups and two codes
_MOST_COLUMNS = 60
_EM = Face("", 1.0)
_SHORT_EMS = 7
_LONGEST_CELL = 300  # characters
_WRAPPED_EMS = 11  # text that is wider than this may be wrapped
_SLACK = 2.0  # Word's letters are not exactly Qt's


@dataclass(frozen=True)
class _Measured:
    """A column, with its widths in ems."""

    column: Column
    least: float  # with all text wrapped
    cells: float  # with only the heading wrapped
    best: float


def printed_table(table: Table, number: int, most_rows: int) -> list[PrintedTable]:
    table, grid = crossed(trimmed(table))
    shown, rows_note = telling_rows(table, most_rows)
    names = page_columns(table)
    columns = _measured_columns(table, shown, names[:_MOST_COLUMNS], grid)
    size = _FONT_SIZES[sum(_points(column.cells, _FONT_SIZES[0]) for column in columns) > TEXT_WIDTH]
    if sum(_points(column.cells, size) for column in columns) > TEXT_WIDTH:
        columns = [_stacked(column) if name in grid else column for name, column in zip(names, columns, strict=False)]
    parts = _parts(columns, size)[:_MOST_PARTS]
    printed = len({id(column) for part in parts for column in part})
    columns_note = f"Only the first {printed} of {len(names):,} columns are shown." if printed < len(names) else ""
    pointer = "The exported workbook has the whole table." if rows_note or columns_note else ""
    text = " ".join(filter(None, [table.note.strip(), rows_note, columns_note, pointer]))
    return [
        PrintedTable(
            kind="Table",
            number=number,
            title=printable(table.title),
            note=note(text) if part is parts[-1] else None,
            continued=part is not parts[0],
            columns=_sized(part, size),
            font_size=size,
        )
        for part in parts
    ]


def _measured_columns(table: Table, shown: Table, names: list[str], grid: set[str]) -> list[_Measured]:
    rows = formatted_rows(shown, names)
    numeric = [is_number(table, name) or name in grid for name in names]
    # Numbers such as the lag, ahead of the codes, say what a row is and are no values.
    first_text = numeric.index(False) if False in numeric[:3] else 0
    columns: list[_Measured] = []
    for place, name in enumerate(names):
        cells = [printable(row[place][:_LONGEST_CELL] + "…" * (len(row[place]) > _LONGEST_CELL)) for row in rows]
        widest = _EM.widest(cells)
        # Short words that follow numbers are set to the right too, or they would run into them.
        right = place > first_text and (numeric[place] or (columns[-1].column.right and widest <= _SHORT_EMS))
        unbroken = widest if numeric[place] else min(widest, _WRAPPED_EMS)
        if name in grid:
            unbroken = _EM.widest(" ".join(cells).split())
        title = heading(table, name)
        words = min(max(_EM.widest(title.replace("-", "- ").split()), _EM.width(title) / 3), _WRAPPED_EMS)
        least = max(words, unbroken)
        column = Column(column_heading(title), tuple(cells), right, 0.0)
        columns.append(_Measured(column, least, max(least, widest), max(least, widest, _EM.width(title))))
    return columns


def _stacked(measured: _Measured) -> _Measured:
    """With the second number of every cell on a line of its own."""
    cells = tuple(cell.replace(" ", "\n") for cell in measured.column.cells)
    return replace(measured, column=replace(measured.column, cells=cells), cells=measured.least)


def _points(ems: float, size: float) -> float:
    return ems * size + 2 * CELL_PADDING + _SLACK


def _fits(columns: list[_Measured], size: float) -> bool:
    return sum(_points(column.least, size) for column in columns) <= TEXT_WIDTH


def _parts(columns: list[_Measured], size: float) -> list[list[_Measured]]:
    """Each part repeats the leading columns that say what a row is."""
    if _fits(columns, size):
        return [columns]
    leading = len(list(takewhile(lambda measured: not measured.column.right, columns[:_MOST_LEADING])))
    stub = columns[: max(leading, 1)]
    parts = [list(stub)]
    for column in columns[len(stub) :]:
        if not _fits([*parts[-1], column], size):
            parts.append(list(stub))
        parts[-1].append(column)
    while len(parts[-1]) + 1 < len(parts[-2]) and _fits([*parts[-1], parts[-2][-1]], size):
        parts[-1].insert(len(stub), parts[-2].pop())
    return parts


def _sized(columns: list[_Measured], size: float) -> tuple[Column, ...]:
    """Spare room first unwraps cells, then headings, and then spreads the columns a little."""
    widths = [_points(column.least, size) for column in columns]
    best = [_points(column.best, size) for column in columns]
    for wanted in ([_points(column.cells, size) for column in columns], best, [width + 36 for width in best]):
        lacking = sum(wanted) - sum(widths)
        share = min((TEXT_WIDTH - sum(widths)) / lacking, 1.0) if lacking > 0 else 0.0
        widths = [width + share * (goal - width) for width, goal in zip(widths, wanted, strict=True)]
    return tuple(replace(measured.column, width=width) for measured, width in zip(columns, widths, strict=True))
