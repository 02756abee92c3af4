"""How a table reads on the screen and on the page: its headings and its rounded cells."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from seqdesk.core.result import Table
from seqdesk.core.words import p_text

CellFormatter = Callable[[Any], str]

_HEADINGS = {
    "ci_high": "CI upper",
    "ci_low": "CI lower",
    "df": "df",
    "group_a": "Group A",
    "group_b": "Group B",
    "log_likelihood": "Log-likelihood",
    "n": "n",
    "p": "p",
    "p_adjusted": "Adjusted p",
    "yules_q": "Yule’s Q",
    "z": "z",
}
_CAPITALS = ("aic", "bic", "ci", "sd", "se")
_VERDICTS = ("significant", "stable")
_COMPARED = ("group_a", "group_b")
_MOST_TRIMMED = 30  # columns
_MOST_DECIMALS = 6
_SAMPLE = 100_000
_ROUNDING_ERROR = 1e-9
_LAST_DIGITS = 1e-14  # by which shares that add up to 1 may miss it


def heading(table: Table, column: str) -> str:
    """A column that is named after a code or an attribute keeps its spelling only if it is in `table.labels`."""
    if column in table.labels:
        return table.labels[column]
    if column in _HEADINGS:
        return _HEADINGS[column]
    words = " ".join(word.upper() if word in _CAPITALS else word for word in column.split("_"))
    return words if words.startswith("p ") else words[:1].upper() + words[1:]


def page_columns(table: Table) -> list[str]:
    """The columns that a page has room for."""
    return [column for column in table.main_columns if column in table.frame] or table.frame.columns.tolist()


def trimmed(table: Table) -> Table:
    """The same, but its main columns are only those that say something. The note tells what was left out."""
    names, frame, note = page_columns(table), table.frame, table.note
    if len(names) > _MOST_TRIMMED or frame.empty:
        return table
    left_out = [name for name in names if _is_empty(table, name)]
    if {*_COMPARED} <= {*names} and all(frame[name].nunique() == 1 for name in _COMPARED):
        left_out += _COMPARED
        note = "A is “{}” and B is “{}”. ".format(*(frame[name].iloc[0] for name in _COMPARED)) + note
    kept = tuple(name for name in names if name not in left_out)
    return replace(table, main_columns=kept, note=note.strip()) if left_out and kept else table


def _is_empty(table: Table, column: str) -> bool:
    first = shown_values(replace(table, frame=table.frame.head(1)), column)  # settles it for most columns
    return bool(first.isna().all() and shown_values(table, column).isna().all())


def is_number(table: Table, column: str) -> bool:
    """Whether the column holds numbers, which are aligned to the right."""
    return table.frame[column].dtype.kind in "iuf"


def is_p_value(table: Table, column: str) -> bool:
    named_so = column == "p" or column.startswith("p_") or column.endswith("_p")
    named_by_user = column != "p" and table.labels.get(column) == column
    return named_so and not named_by_user and is_number(table, column)


def cell_formatter(table: Table, column: str, plain: bool = False) -> CellFormatter:
    """Turns a value of this column into text, with the same decimals all the way down. A missing value is blank.

    plain: without thousands separators and the typographic minus, so that a spreadsheet reads the numbers back.
    """
    write = _writer(table, column, plain)
    return lambda value: "" if pd.isna(value) else write(value)


def _writer(table: Table, column: str, plain: bool) -> CellFormatter:
    if is_p_value(table, column):
        return p_text
    if not is_number(table, column):
        return (lambda value: _text(table.labels.get(value, value))) if column == "measure" else _text
    if column == "value" and "metric" in table.frame:  # each row is a quantity of its own
        return lambda value: _number_writer(_decimals(pd.Series([value])), plain)(value)
    return _number_writer(_decimals(table.frame[column]), plain)


def shown_values(table: Table, column: str) -> pd.Series:
    """The column, without the verdicts of rows that were not tested: "No" would read as a finding."""
    values, p = table.frame[column], table.frame.get("p_adjusted", table.frame.get("p"))
    if column in _VERDICTS and p is not None and values.dtype == bool:
        return values.astype("boolean").mask(p.isna() & ~values)
    return values


def formatted_rows(table: Table, columns: list[str], rows: int | None = None, plain: bool = False) -> list[list[str]]:
    """The first rows of the table as text."""
    cells = [
        map(cell_formatter(table, name, plain), shown_values(table, name).iloc[:rows].tolist()) for name in columns
    ]
    return [list(row) for row in zip(*cells, strict=True)]


def _text(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "Yes" if value else "No"
    return str(value)


def _decimals(values: pd.Series) -> int:
    """None for whole numbers, two as a rule, three for shares and mostly small values, and more for tiny ones."""
    if values.dtype.kind != "f":
        return 0
    # A sample settles it for a long column, unless the sample has only whole numbers.
    for examined in (values.iloc[:: 1 + len(values) // _SAMPLE], values):
        numbers = examined.to_numpy(float, na_value=np.nan)
        numbers = numbers[np.isfinite(numbers)]
        if not np.allclose(numbers, np.rint(numbers), rtol=_LAST_DIGITS, atol=0):
            break
    else:
        return 0
    largest = max(numbers.max(), -numbers.min())
    if largest > 1 + _ROUNDING_ERROR:
        return 3 if largest < 10 and np.median(np.abs(numbers)) < 0.5 else 2
    return 3 if largest < _ROUNDING_ERROR else min(max(3, 1 - math.floor(math.log10(largest))), _MOST_DECIMALS)


def _number_writer(decimals: int, plain: bool) -> CellFormatter:
    if plain:
        return lambda value: f"{value:z.{decimals}f}"
    return lambda value: f"{value:z,.{decimals}f}".replace("-", "−").replace("inf", "∞")
