"""Chooses the rows on which guesses are made."""

from itertools import pairwise

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from seqdesk.importing.table import Column, Table
from seqdesk.importing.vocabulary import IDS, affinity, is_bare_id

_SAMPLED_CELLS = 2_000_000
_SAMPLED_ROWS = 30_000
_STRETCH = 1_000
_FOLLOWED_COLUMNS = 6


def sampled_rows(table: Table) -> NDArray[np.intp]:
    """Stretches from all over each file or sheet: a file sorted by group or person shows only one at its top."""
    edges = table.part_edges.tolist()
    share = min(_SAMPLED_ROWS, _SAMPLED_CELLS // len(table.columns)) // (len(edges) - 1) + 20
    count = max(share // _STRETCH, 1)
    length = share // count
    stretches = [
        np.arange(max(start, first), min(start + length, end))
        for first, end in pairwise(edges)
        for start in np.linspace(first, end - length, count).astype(int).tolist()
    ]
    if max(np.diff(edges)) > share:
        ends = [_last_like_first(table.columns[name]) + 1 for name in _possible_ids(table)]
        stretches += [np.arange(max(end - length, 0), end) for end in ends]
    return np.unique(np.concatenate(stretches))


def _possible_ids(table: Table) -> list[str]:
    named = [name for name in table.columns if is_bare_id(name) or any(affinity(name, meaning) for meaning in IDS)]
    leading = [name for name in list(table.columns)[:2] if not affinity(name, "time")]
    return list(dict.fromkeys([*named, *leading]))[:_FOLLOWED_COLUMNS]


def _last_like_first(column: Column) -> int:
    """Where ids start again further down, the sample must hold one of them twice."""
    same = column.where(pc.equal(column.values, column.values[column.index[0]]))
    return len(same) - 1 - int(np.argmax(same[::-1]))
