"""A table a block of rows at a time, as Arrow arrays, so that writing it needs little memory and no Python per cell."""

from collections.abc import Callable, Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from seqdesk.core.progress import Progress

Spelling = Callable[[pa.Array], pa.Array]
_CELLS_PER_BLOCK = 100_000


def blocks_of_rows(frame: pd.DataFrame, spell: Spelling, progress: Progress) -> Iterator[tuple[int, list[pa.Array]]]:
    """Each block's first row, and its columns as `spell` gives them. An empty table has one empty block."""
    columns = [_reader(values, spell) for _, values in frame.items()]
    rows, total = max(_CELLS_PER_BLOCK // max(len(columns), 1), 200), max(len(frame), 1)
    for start in range(0, total, rows):
        yield start, [column(slice(start, start + rows)) for column in columns]
        progress((start + rows) / total)


def _reader(values: pd.Series, spell: Spelling) -> Callable[[slice], pa.Array]:
    """Categories are spelt once, not in every block."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        categories, codes = spell(_cells(pd.Series(values.cat.categories))), values.cat.codes.to_numpy()
        return lambda rows: categories.take(pa.array(codes[rows], mask=codes[rows] < 0))
    return lambda rows: spell(_cells(values.iloc[rows]))


def _cells(values: pd.Series) -> pa.Array:
    if values.dtype == object:
        values = values.convert_dtypes()
    cells = pa.array(values) if values.dtype.kind in "biufM" else pa.array(values.astype("str")).cast(pa.string())
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells


def concatenated(texts: pa.Array) -> pa.Buffer:
    whole = pa.ListArray.from_arrays([0, len(texts)], texts)
    return pc.binary_join(whole, pa.scalar("", texts.type))[0].as_buffer()
