"""Tables as an Excel workbook, in which text stays text."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd

from seqdesk.core.errors import UserError
from seqdesk.core.files import replacing
from seqdesk.core.progress import Progress
from seqdesk.core.result import Table
from seqdesk.export.formatting import heading
from seqdesk.export.sheet_rows import Looks, sheet_rows

SHEET_ROWS = 1_048_575  # beneath the headings
SHEET_COLUMNS = 16_384
_NAME_LENGTH = 31
_MOST_CELLS_WITHOUT_ZIP64 = 10_000_000
_CONTENTS = "Contents"
# As in Looks. With the quote prefix, text stays text even when it is edited.
_FORMATS = (
    {"bold": True, "bottom": 1, "quote_prefix": True},
    {"quote_prefix": True},
    {"num_format": "yyyy-mm-dd hh:mm:ss"},
)


@dataclass(frozen=True)
class _Sheet:
    name: str
    analysis: str
    table: Table
    first: int  # row of the table

    @property
    def frame(self) -> pd.DataFrame:
        return self.table.frame.iloc[self.first : self.first + SHEET_ROWS]


def save_workbook(tables: Sequence[tuple[str, Table]], path: Path, progress: Progress) -> None:
    """Write each (analysis title, table) to a sheet, going on to further sheets past Excel's last row.

    Where that makes several sheets, the first one lists them.
    """
    sheets = list(_sheets(tables))
    if len(sheets) > 1:
        sheets.insert(0, _Sheet(_CONTENTS, "", _contents(sheets), 0))
    ends = np.cumsum([0, *(sheet.frame.size + 1 for sheet in sheets)])
    empty, looks = _empty_workbook(sheets)
    places = {f"xl/worksheets/sheet{place + 1}.xml": place for place in range(len(sheets))}
    with replacing(path) as draft, ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as book:
        for name in empty.namelist():
            if (place := places.get(name)) is None:
                book.writestr(name, empty.read(name))
                continue
            frame = sheets[place].frame
            before, after = re.split(b"<sheetData>.*</sheetData>", empty.read(name))
            with book.open(name, "w", force_zip64=frame.size > _MOST_CELLS_WITHOUT_ZIP64) as part:
                part.write(before + b"<sheetData>")
                part.writelines(sheet_rows(frame, looks, progress.part(*ends[place : place + 2] / ends[-1])))
                part.write(b"</sheetData>" + after)
        progress(1.0)


def _empty_workbook(sheets: list[_Sheet]) -> tuple[ZipFile, Looks]:
    """With all but the rows: the sheets, their sizes and widths, and the formats of cells."""
    import xlsxwriter

    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed, {"in_memory": True}) as book:
        formats = [book.add_format(look) for look in _FORMATS]
        looks = Looks(*(look._get_xf_index() for look in formats))  # which also has them written
        for sheet in sheets:
            page, frame = book.add_worksheet(sheet.name), sheet.frame
            page.freeze_panes(1, 0)
            page.write_blank(0, 0, None, formats[0])
            page.write_blank(len(frame), max(frame.shape[1] - 1, 0), None, formats[0])  # the corners give the size
            for place, (name, values) in enumerate(frame.items()):
                texts = [] if values.dtype.kind in "biuf" else values.iloc[:200].tolist()
                page.set_column(place, place, min(max(10, *(len(str(cell)) for cell in [name, *texts])) + 3, 70))
    return ZipFile(packed), looks


def _sheets(tables: Sequence[tuple[str, Table]]) -> Iterator[_Sheet]:
    taken = {_CONTENTS.lower(), "history"}  # Excel reserves the second
    for analysis, table in tables:
        if table.frame.shape[1] > SHEET_COLUMNS:
            raise UserError(f"“{table.title}” has more columns than Excel’s {SHEET_COLUMNS:,}. Save it as CSV.")
        for first in range(0, max(len(table.frame), 1), SHEET_ROWS):
            yield _Sheet(_free_name(table.title, taken), analysis, table, first)


def _free_name(title: str, taken: set[str]) -> str:
    stem = " ".join(re.sub(r"[][:*?/\\'\x00-\x1f\U00010000-\U0010ffff]", " ", title).split()) or "Table"
    name, number = stem[:_NAME_LENGTH].strip(), 1
    while name.lower() in taken:
        number += 1
        name = f"{stem[: _NAME_LENGTH - len(str(number)) - 3].strip()} ({number})"
    taken.add(name.lower())
    return name


def _contents(sheets: list[_Sheet]) -> Table:
    def row(sheet: _Sheet) -> dict[str, str]:
        table, total = sheet.table, len(sheet.table.frame)
        span = f"{sheet.first + 1:,} to {sheet.first + len(sheet.frame):,} of " if total > SHEET_ROWS else ""
        headings = {column: heading(table, column) for column in table.frame}
        key = [f"{column}: {text}" for column, text in headings.items() if text.lower() != column.lower()]
        return {
            "Sheet": sheet.name,
            "Analysis": sheet.analysis,
            "Table": table.title,
            "Rows": f"{span}{total:,}",
            "Note": table.note,
            "Columns": "; ".join(key[:100]),
        }

    return Table(name="contents", title=_CONTENTS, frame=pd.DataFrame(map(row, sheets)))
