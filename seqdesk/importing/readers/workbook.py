"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
import zlib
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import IO

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from seqdesk.core.errors import UserError
from seqdesk.core.words import listed, quoted
from seqdesk.importing.readers.apart import Deliver, gathered
from seqdesk.importing.readers.cells import cell_text
from seqdesk.importing.readers.header import column_names, header_of, same_kind, under_header, without_empty_margins
from seqdesk.importing.readers.request import Request
from seqdesk.importing.readers.subheaders import count_subheaders, with_subheaders_marked
from seqdesk.importing.stacking import stacked_parts
from seqdesk.importing.table import SHEET, Table, find_name
from seqdesk.importing.vocabulary import affinity, telling

MAX_UNPACKED_BYTES = 2_000_000_000
MAX_CELLS = 100_000_000
_QUICK_BYTES = 1_500_000  # of XML: calamine reads this much too quickly for the window to notice
_SHEET_PART = re.compile(r"xl/worksheets/[^/]+\.xml")


def read_workbook(path: Path, request: Request) -> Table:
    try:
        size, shorten = _measure(path, request) if zipfile.is_zipfile(path) else (5 * path.stat().st_size, False)
        source = _shortened(path) if shorten else path
    except zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError:
        raise _damaged(request.name) from None
    grids = gathered(_read_sheets, (source, request.name), size > _QUICK_BYTES, request.progress)
    chosen = request.recipe.sheets or ()
    if lacking := [f"“{name}”" for name in chosen if not find_name(name, grids)]:
        known = quoted(grids, 12)
        raise UserError(f"{request.name} has no sheet {listed(lacking)}. Choose among {known}.")
    names = [str(find_name(name, grids)) for name in chosen] or [name for name, g in grids.items() if g.found["shown"]]
    tables = {name: _sheet_table(grids[name], request) for name in names if len(grids[name])}
    if not tables:
        raise UserError(f"{request.name} is empty: the sheets to read have no cells. Choose another sheet or file.")
    names = list(tables) if chosen else _data_sheets(tables)
    labelled = len(names) > 1 or SHEET in request.recipe.mapped_columns()
    parts = [tables[name].labelled(SHEET, name) if labelled else tables[name] for name in names]
    table = stacked_parts(parts, request.progress)
    found = {**table.found, "sheets": tuple(names)}
    return replace(table, format="workbook", sheets=tuple(grids), found=found, complete=not shorten)


def _measure(path: Path, request: Request) -> tuple[int, bool]:
    """The bytes that will be read, and whether to read only the top of each sheet."""
    with zipfile.ZipFile(path) as archive:
        sizes = {part.filename: part.file_size for part in archive.infolist()}
        if not {"xl/workbook.xml", "xl/workbook.bin", "content.xml"} & set(sizes):
            kind = "a Word document" if "word/document.xml" in sizes else "a zip archive, not a workbook"
            raise UserError(f"{request.name} is {kind}. Take the table out of it, and open that as CSV or Excel.")
        if sum(sizes.values()) > MAX_UNPACKED_BYTES:
            raise UserError(
                f"{request.name} unpacks to over {MAX_UNPACKED_BYTES // 10**9} GB, which is the limit for a "
                "workbook. Save it as CSV."
            )
        sheets = list(filter(_SHEET_PART.fullmatch, sizes))
        for name in sheets:
            with archive.open(name) as sheet:
                _check_extent(sheet, request)
    shorten = not request.whole and any(sizes[name] > _QUICK_BYTES for name in sheets)
    return sum(sizes.values()), shorten


def _check_extent(sheet: IO[bytes], request: Request) -> None:
    """Calamine sets memory aside for every cell up to the last one, however far off that is."""
    if corner := re.search(rb'<dimension ref="[A-Z0-9]+:([A-Z]{1,3})([0-9]{1,9})"', sheet.read(2_000)):
        columns = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
        if columns * int(corner[2]) > MAX_CELLS:
            raise UserError(
                f"A sheet of {request.name} reaches to cell {(corner[1] + corner[2]).decode()}, past the limit of "
                f"{MAX_CELLS:,} cells. Delete the rows and columns beyond the data, or save the sheet as CSV."
            )


def _shortened(path: Path) -> bytes:
    """The workbook with only the first rows of each sheet, since calamine cannot stop early."""
    packed = io.BytesIO()
    with zipfile.ZipFile(path) as archive, zipfile.ZipFile(packed, "w") as short:
        for name in archive.namelist():
            with archive.open(name) as part:
                data = part.read(_QUICK_BYTES if _SHEET_PART.fullmatch(name) else -1)
                if part.read(1):
                    end = data.rfind(b"</row>")
                    data = data[:end] + b"</row></sheetData></worksheet>" if end > 0 else archive.read(name)
            short.writestr(name, data)
    return packed.getvalue()


def _read_sheets(deliver: Deliver, source: Path | bytes, name: str) -> None:
    try:
        # From the content, because the file's ending may be wrong.
        book = CalamineWorkbook.from_filelike(io.BytesIO(source if isinstance(source, bytes) else source.read_bytes()))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        for place, about in enumerate(sheets):
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
            rows, done = sheet.iter_rows() if sheet.height else iter(()), 0
            while True:
                grid = Table.of_rows([list(map(cell_text, row)) for row in islice(rows, 20_000)])
                piece = replace(
                    grid, numbers=grid.numbers + done, found={"shown": about.visible == SheetVisibleEnum.Visible}
                )
                done += len(grid)
                deliver(about.name, piece.without_blank_rows(), (place + done / (sheet.total_height + 1)) / len(sheets))
                if len(grid) < 20_000:
                    break
    except BaseException as error:
        if isinstance(error, CalamineError | OverflowError) or type(error).__name__ == "PanicException":
            raise _damaged(name) from None
        raise


def _damaged(name: str) -> UserError:
    return UserError(
        f"{name} cannot be opened as a workbook: it is cut off, damaged, protected by a password or another kind of "
        "document. Open it in a spreadsheet program, and save a copy without a password."
    )


def _sheet_table(grid: Table, request: Request) -> Table:
    chosen = request.recipe.header_row
    if chosen and chosen not in grid.numbers and not request.recipe.sheets:
        chosen = None  # a sheet of notes need not reach the row that the user chose
    row, cells = header_of(grid, chosen)
    table = without_empty_margins(under_header(grid, row, column_names(cells, len(grid.columns))))
    return replace(with_subheaders_marked(table, count_subheaders(grid, row)), found={"header_row": row})


def _data_sheets(tables: dict[str, Table]) -> list[str]:
    """The sheets that share the columns of the one most like a log: not the codebook, the notes or the grades."""

    def alike(name: str) -> list[str]:
        ours = list(tables[name].columns)
        return [
            other
            for other, table in tables.items()
            if other == name
            or (len(table) and same_kind(ours, list(table.columns)) and 2 * len(table.columns) > len(ours))
        ]

    def promise(name: str) -> float:
        table = tables[name]
        repeats = sum(len(table) - len(set(column.index[:5_000].tolist())) for column in table.columns.values())
        coded = any(affinity(column, "code") >= 0.7 for column in table.columns)
        return (1 + repeats) * (1 + min(sum(map(telling, table.columns)), 3)) * (10 if coded else 1) * bool(len(table))

    promises = {name: promise(name) for name in tables}
    return max(map(alike, tables), key=lambda names: sum(map(promises.__getitem__, names)))
