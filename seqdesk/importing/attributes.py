"""The columns that are kept beside the codes: the group, other attributes, and columns of events."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from seqdesk.core.progress import Progress
from seqdesk.core.sequences import MAX_GROUPS
from seqdesk.core.words import counted
from seqdesk.importing.account import Account
from seqdesk.importing.labels import MISSING_VALUE, Labels, labels_of, merged_spellings
from seqdesk.importing.layouts import one_spelling
from seqdesk.importing.numbers import typed_labels
from seqdesk.importing.recipe import Recipe
from seqdesk.importing.table import FILE, SHEET, find_name
from seqdesk.importing.vocabulary import affinity

_FEW_GROUPS = 6


def values_of(name: str, account: Account, progress: Progress) -> Labels:
    labels = labels_of(account.table.columns[name], MISSING_VALUE, progress)
    if name in (account.recipe.group or ()) or affinity(name, "group"):
        return one_spelling(labels, f"values of “{name}”", account, progress)
    return labels if account.recipe.spellings == "keep" else merged_spellings(labels, progress)


def session_attributes(
    rows: NDArray[np.int32],
    offsets: NDArray[np.int64],
    actors: int,
    given: Recipe,
    account: Account,
    progress: Progress,
) -> tuple[pd.DataFrame, str | None]:
    """A row for each session, and the name of the group. Guesses stay only if all the data bear them out."""
    chosen, kept = account.recipe.group or (), {}
    wanted = (*chosen, *(given.attributes or account.table.found.get("attributes", ())))
    for name in dict.fromkeys((*chosen, *(account.recipe.attributes or ()))):
        values, mixed = _first_values(values_of(name, account, progress).take(rows), offsets)
        column = typed_labels(values)
        if not find_name(name, wanted) and (mixed or not _describes(name, column, actors)):
            continue
        if mixed:
            account.tell("varying", f"“{name}” changes within {counted(mixed, 'session')}. Each has its first value.")
        kept[name] = (values, column)
    columns = {name: column for name, (_, column) in kept.items()}
    group = next(iter(chosen), None) if account.recipe.group is not None else _likely_group(columns, actors)
    if given.attributes is not None:
        columns = {name: column for name, column in columns.items() if name == group or find_name(name, wanted)}
    if group and columns[group].nunique() <= MAX_GROUPS:
        columns[group] = pd.Series(kept[group][0].categorical())
    return pd.DataFrame(columns, index=pd.RangeIndex(len(offsets) - 1)), group


def _first_values(values: Labels, offsets: NDArray[np.int64]) -> tuple[Labels, int]:
    """Each session's first value, and the number of sessions that have another too."""
    first = values.index[offsets[:-1]]
    if (first < 0).any():
        filled = np.append(np.flatnonzero(values.index >= 0), len(values.index))
        place = filled[np.searchsorted(filled, offsets[:-1])]
        first = np.where(place < offsets[1:], values.index.take(place, mode="clip"), -1).astype(np.int32)
    # Read without their sign, missing values are the highest and so never the lowest.
    lowest = np.minimum.reduceat(values.index.view(np.uint32), offsets[:-1]).view(np.int32)
    highest = np.maximum.reduceat(values.index, offsets[:-1])
    return Labels(first, values.names), int(np.count_nonzero(lowest != highest))


def _describes(name: str, column: pd.Series, actors: int) -> bool:
    """Text that no two actors share could name them."""
    count = column.nunique()
    if column.dtype.kind == "f":
        return bool(count > 1)
    return 1 < count <= MAX_GROUPS and (count < actors or affinity(name, "group") > 0)


def _likely_group(columns: dict[str, pd.Series], actors: int) -> str | None:
    def score(name: str) -> float:
        column, named = columns[name], affinity(name, "group")
        if not 1 < column.nunique() <= (MAX_GROUPS if named > 0.5 else min(_FEW_GROUPS, actors / 2)):
            return 0
        if name in (FILE, SHEET):  # Sheet1 and Sheet2 are no conditions
            return 0.0 if len({re.sub(r"[\d\W_]", "", str(value)) for value in column.unique()}) == 1 else 0.6
        return named or 0.1 * (column.dtype.kind != "f")

    return max((name for name in columns if score(name)), key=score, default=None)


def event_columns(rows: NDArray[np.int32], account: Account, progress: Progress) -> pd.DataFrame:
    names = account.recipe.event_columns or ()
    return pd.DataFrame({name: values_of(name, account, progress).take(rows).categorical() for name in names})
