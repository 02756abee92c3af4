"""Shortens a long table for the page: into a grid where it is one, and otherwise to its most telling rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from seqdesk.core.result import Table
from seqdesk.core.words import counted
from seqdesk.export.formatting import cell_formatter, heading, is_number, is_p_value, page_columns

_LEAST_CROSSED, _MOST_CROSSED = 12, 2000  # rows, before they are crossed
_MOST_ACROSS = 12
_PAIRS = (("from", "to"), ("given", "target"))
# The columns that tell which rows matter most, in order of preference, and whether their small values do.
_RANKS = {"p_adjusted": True, "count": False, "weight": False, "events": False, "support": False, "actors": False}


def crossed(table: Table) -> tuple[Table, set[str]]:
    """A list of single values, such as each code's centralities or each pair's count, as a grid.

    Also gives the columns of the grid, which hold numbers that are written out already.
    """
    names = page_columns(table)
    keys = [name for name in names if not is_number(table, name)]
    values, pair = names[len(keys) :], tuple(keys[-2:]) in _PAIRS
    if len(keys) == 1 and values == ["value"] and len(table.frame) <= _MOST_CROSSED:
        texts = _written(table, "value", table.frame[keys[0]].astype("str").reset_index(drop=True))
        return replace(table, frame=table.frame.assign(value=texts)), {"value"}
    listing = len(keys) > 1 and keys == names[: len(keys)] and 0 < len(values) <= 1 + pair
    if not listing or not _LEAST_CROSSED <= len(table.frame) <= _MOST_CROSSED or is_p_value(table, values[-1]):
        return table, set()
    frame = table.frame[keys].astype("str").reset_index(drop=True)
    mixed = keys[-1] if values == ["value"] else None  # each of its entries is a quantity of its own
    if len(keys) == 2 and 2 * frame[keys[0]].nunique() < frame[keys[1]].nunique() and not pair:
        keys.reverse()
    *stub, across = keys
    rows, columns = frame[stub].drop_duplicates(), frame[across].unique().tolist()
    full = len(rows) * len(columns) == len(frame) and not frame.duplicated().any() and frame.notna().all(axis=None)
    if not full or not 1 < len(columns) <= _MOST_ACROSS or set(columns) & set(stub):
        return table, set()
    written = [_written(table, value, frame[mixed] if mixed else None) for value in reversed(values)]
    frame["cell"] = [" (".join(parts) + ")" * (len(parts) - 1) for parts in zip(*written, strict=True)]
    grid = rows.merge(frame.pivot(index=stub, columns=across, values="cell").reset_index(), on=stub)
    cells = " (".join(heading(table, value) for value in reversed(values)) + ")" * (len(values) - 1)
    key = "" if mixed else f"Columns: {heading(table, across)}. Cells: {cells}. "
    labels = {**table.labels, **{name: table.labels.get(name, name) if mixed else name for name in columns}}
    grid_table = replace(table, frame=grid[[*stub, *columns]], labels=labels, main_columns=(), note=key + table.note)
    return grid_table, set(columns)


def _written(table: Table, column: str, quantities: pd.Series | None) -> list[str]:
    values = table.frame[column].reset_index(drop=True)
    texts = pd.Series("", values.index)
    for _, part in values.groupby(np.zeros(len(values)) if quantities is None else quantities):
        texts[part.index] = list(map(cell_formatter(replace(table, frame=part.to_frame()), column), part))
    return list(texts)


def telling_rows(table: Table, most: int) -> tuple[Table, str]:
    """At most so many rows, in their own order, and a sentence that says which they are."""
    frame, total = table.frame.reset_index(drop=True), len(table.frame)
    if total <= most:
        return table, ""
    among = f"{total:,} rows"
    if "significant" in frame and (flags := frame["significant"].fillna(False).astype(bool)).any():
        frame = frame[flags]
        if len(frame) <= most:
            return replace(table, frame=frame), f"Shown: the {counted(len(frame), 'significant row')} of {total:,}."
        among += f", {len(frame):,} of them significant"
    for column, ascending in _RANKS.items():
        if column in frame and is_number(table, column) and frame[column].min() < frame[column].max():
            ranked = _by_evidence(frame)[column]
            ranked = ranked.nsmallest(most) if ascending else ranked.nlargest(most)
            which = f"{'lowest' if ascending else 'highest'} “{heading(table, column)}”"
            text = f"Of {among}, the {len(ranked):,} with the {which} are shown."
            return replace(table, frame=frame.loc[ranked.index.sort_values()]), text
    which = "significant ones " * (len(frame) < total)
    return replace(table, frame=frame.iloc[:most]), f"Of {among}, the first {most:,} {which}are shown."


def _by_evidence(frame: pd.DataFrame) -> pd.DataFrame:
    """The order that settles ties: a correction can make hundreds of p-values 1."""
    sizes = [-frame[name].abs() for name in ("z", "effect_size") if name in frame]
    keys = [key.to_numpy(float, na_value=np.inf) for key in (*sizes, frame.get("p")) if key is not None]
    return frame.iloc[np.lexsort(keys)] if keys and "p_adjusted" in frame else frame
