"""The rows of an Excel sheet as XML, a column at a time. XlsxWriter's own way, cell by cell, is far slower."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from seqdesk.core.errors import UserError
from seqdesk.core.progress import Progress
from seqdesk.export.blocks_of_rows import blocks_of_rows, concatenated

CELL_CHARACTERS = 32_767
_DAY_ZERO = np.datetime64("1899-12-30")
_FIRST_OF_MARCH_1900 = 61  # Excel counts a 29 February before it
_MARKUP = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_NOT_IN_XML = [chr(code) for code in (*range(9), *range(11, 32), 0xFFFE, 0xFFFF)]


class Looks(NamedTuple):
    """Places among the workbook's cell formats."""

    heading: int
    text: int
    time: int


def sheet_rows(frame: pd.DataFrame, looks: Looks, progress: Progress) -> Iterator[pa.Buffer]:
    """The headings, and then the table in blocks."""
    from xlsxwriter.utility import xl_col_to_name

    letters = [xl_col_to_name(place) for place in range(frame.shape[1])]
    headings = _texts(pa.array(map(str, frame.columns), pa.string()), looks.heading)
    yield _rows(1, 1, letters, [headings[place : place + 1] for place in range(len(letters))])
    for start, columns in blocks_of_rows(frame, partial(_cells, looks), progress) if frame.size else ():
        yield _rows(start + 2, len(columns[0]), letters, columns)


def _rows(first: int, count: int, letters: list[str], columns: list[pa.Array]) -> pa.Buffer:
    numbers = pa.array(np.arange(first, first + count)).cast(pa.string())
    cells = [
        _joined(f'<c r="{letter}', numbers, rest).fill_null("") for letter, rest in zip(letters, columns, strict=True)
    ]
    return concatenated(_joined('<row r="', numbers, '">', *cells, "</row>"))


def _cells(looks: Looks, values: pa.Array) -> pa.Array:
    """What follows each cell's address; null where it is empty."""
    if pa.types.is_string(values.type):
        return _texts(values, looks.text)
    if pa.types.is_boolean(values.type):
        return _values(values.cast(pa.int8()), ' t="b"')
    if pa.types.is_timestamp(values.type):
        days = (values.to_numpy(zero_copy_only=False) - _DAY_ZERO) / np.timedelta64(1, "D")
        return _values(pa.array(days - (days < _FIRST_OF_MARCH_1900), from_pandas=True), f' s="{looks.time}"')
    numbers, infinite = _values(values, ""), pc.is_inf(values)
    return (
        pc.if_else(infinite, _texts(values.cast(pa.string()), looks.text), numbers) if infinite.true_count else numbers
    )


def _values(values: pa.Array, attributes: str) -> pa.Array:
    return _joined(f'"{attributes}><v>', values.cast(pa.string()), "</v></c>")


def _texts(texts: pa.Array, look: int) -> pa.Array:
    if (pc.max(pc.utf8_length(texts)).as_py() or 0) > CELL_CHARACTERS:
        raise UserError(f"A cell is longer than Excel’s {CELL_CHARACTERS:,} characters. Save this table as CSV.")
    # Excel reads _x000D_ as a carriage return, so text that looks like that is marked as meant.
    texts = pc.replace_substring_regex(texts, "_(x[0-9a-fA-F]{4})", r"_x005F_\1")
    escapes = dict(_MARKUP)
    if pc.match_substring_regex(texts, f"[{''.join(_NOT_IN_XML)}]").true_count:
        escapes |= {character: f"_x{ord(character):04X}_" for character in _NOT_IN_XML}
    for character, escape in escapes.items():
        texts = pc.replace_substring(texts, character, escape)
    return _joined(f'" s="{look}" t="inlineStr"><is><t xml:space="preserve">', texts, "</t></is></c>")


def _joined(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")
