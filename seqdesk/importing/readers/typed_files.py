"""SPSS, Stata and Parquet files, whose columns have names and types."""

from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from seqdesk.core.errors import UserError
from seqdesk.importing.readers.apart import Deliver, gathered
from seqdesk.importing.readers.cells import cell_text, typed_column
from seqdesk.importing.readers.request import HEAD_ROWS, Request
from seqdesk.importing.stacking import stacked
from seqdesk.importing.table import TEXT, Column, Table, check_size, name_key

_QUICK_BYTES = 300_000


def read_labelled(path: Path, kind: str, request: Request) -> Table:
    """An SPSS or Stata file, with value labels in place of numbers and declared missing values left empty."""
    apart = request.whole and path.stat().st_size > _QUICK_BYTES
    arguments = (path, kind, request.name, 0 if request.whole else HEAD_ROWS, request.wanted)
    [table] = gathered(_read_labelled, arguments, apart, request.progress).values()
    return replace(table.without_blank_rows(), format=kind, complete=request.whole or len(table) < HEAD_ROWS)


def _read_labelled(
    deliver: Deliver, path: Path, kind: str, name: str, most: int, wanted: frozenset[str] | None
) -> None:
    import pyreadstat

    read = pyreadstat.read_sav if kind == "spss" else pyreadstat.read_dta
    try:
        about = read(path, metadataonly=True)[1]
        check_size(about.number_rows or 0, len(about.column_names))
        columns = [column for column in about.column_names if wanted is None or name_key(column) in wanted]
        rows = read(path, row_limit=most, usecols=columns or None)[0]
    except pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError:
        program = "an SPSS" if kind == "spss" else "a Stata"
        raise UserError(f"{name} is {program} file that is cut off or damaged. Save or copy it again.") from None
    table = {}
    for column in rows:
        plain = typed_column(
            pa.array(rows[column].tolist() if rows[column].dtype == "str" else rows[column], from_pandas=True)
        )
        labels = {cell_text(value): label for value, label in about.variable_value_labels.get(column, {}).items()}
        names = pa.array([labels.get(value, value) for value in plain.values.to_pylist()], TEXT) if labels else None
        table[column] = Column(plain.index, plain.values if names is None else names)
    deliver(kind, Table.of(table), 1.0)


def read_parquet(path: Path, request: Request) -> Table:
    from pyarrow import parquet

    tables, done = [], 0
    try:
        with parquet.ParquetFile(path) as file:
            total = file.metadata.num_rows
            check_size(total if request.whole else 0, file.metadata.num_columns)
            wanted = request.wanted
            names = [
                n for n in file.schema_arrow.names if wanted is None or any(w.startswith(name_key(n)) for w in wanted)
            ]
            for batch in file.iter_batches(100_000 if request.whole else HEAD_ROWS, columns=names or None):
                table = Table.of(_flattened(pa.table(batch))).only(wanted)
                tables.append(replace(table, numbers=table.numbers + done))
                done += len(table)
                request.progress(done / total)
                if not request.whole:
                    break
    except pa.ArrowException, OSError, ValueError:
        raise UserError(f"{request.name} is a Parquet file that is cut off or damaged. Copy it again.") from None
    table = stacked(tables, request.progress) if tables else Table.of({})
    return replace(table, format="parquet", complete=done >= total)


def _flattened(table: pa.Table) -> dict[str, Column]:
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    return {
        name: typed_column(column.combine_chunks())
        for name, column in zip(table.column_names, table.columns, strict=True)
    }
