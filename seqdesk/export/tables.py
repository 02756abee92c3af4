"""A table as a file: tidy and at full precision."""

import codecs
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from seqdesk.core.errors import UserError
from seqdesk.core.files import replacing
from seqdesk.core.progress import Progress
from seqdesk.core.result import Table
from seqdesk.export.blocks_of_rows import blocks_of_rows
from seqdesk.export.spreadsheet_text import defused, defused_list
from seqdesk.export.workbook import save_workbook


def save_table(table: Table, path: Path, progress: Progress | None = None, marked: bool = False) -> None:
    """Write the table as .csv or .xlsx, according to the path.

    marked: begin a CSV file with the byte order mark, without which Excel garbles accents; some scripts trip over it.
    """
    progress = progress or Progress()
    match path.suffix.lower():
        case ".csv":
            _save_csv(table.frame, path, progress, marked)
        case ".xlsx":
            save_workbook([("", table)], path, progress)
        case _:
            raise UserError(f"A table cannot be saved as “{path.name}”. End the name with .csv or .xlsx.")


def _save_csv(frame: pd.DataFrame, path: Path, progress: Progress, marked: bool) -> None:
    names = defused_list([str(name) for name in frame.columns])
    with replacing(path) as draft, draft.open("wb") as file:
        file.write(codecs.BOM_UTF8 * marked)
        for start, columns in blocks_of_rows(frame, _safe, progress):
            block = pa.table(columns, names)
            options = pyarrow.csv.WriteOptions(include_header=start == 0, batch_size=max(block.num_rows, 1))
            pyarrow.csv.write_csv(block, file, options)


def _safe(cells: pa.Array) -> pa.Array:
    return defused(cells) if cells.type == pa.string() else cells
