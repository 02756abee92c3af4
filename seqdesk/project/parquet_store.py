"""The arrays and tables of a project file, each a Parquet member of its zip."""

from dataclasses import dataclass
from itertools import count
from typing import Any
from zipfile import ZipFile, ZipInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from seqdesk.core.categories import category_type
from seqdesk.core.progress import Progress
from seqdesk.project.codec import Bulk

_CELLS_PER_GROUP = 1_000_000
_LEAST_ROWS = 8_000  # in a group: Arrow holds the GIL while it frees each column's piece of each group
_NUMBERS = ("bool", "float16", "float32", "float64", *(f"{u}int{bits}" for u in ("", "u") for bits in (8, 16, 32, 64)))
_NULLABLE = ("boolean", "Float32", "Float64", *(f"{u}Int{bits}" for u in ("", "U") for bits in (8, 16, 32, 64)))
_CLOCKS = tuple(f"{kind}64[{unit}]" for kind in ("datetime", "timedelta") for unit in ("s", "ms", "us", "ns"))
_COLUMN_TYPES = (*_NUMBERS, *_NULLABLE, *_CLOCKS, "str", "string", "object")


@dataclass
class _Member:
    source: object  # holding it keeps its id from being reused
    reference: dict[str, Any]
    content: pa.Table | pa.Buffer  # a buffer once it is packed
    unpacked_size: int
    categories: list[_Member]


class Packer:
    """Collects what the codec meets. What several parts of the project share is kept once."""

    def __init__(self, reused: bool = False) -> None:
        """reused: whether to keep what was packed, for the next save."""
        self._reused = reused
        self._members: dict[int, _Member] = {}  # by the id of their source
        self._earlier: dict[int, _Member] = {}
        self._originals: dict[str, Bulk] = {}
        self._numbers = count(1)

    def start_again(self) -> None:
        """For another state of the project. The arrays and tables that it still has are not packed again."""
        self._earlier, self._members, self._originals = self._members, {}, {}

    def put(self, bulk: Bulk) -> dict[str, Any]:
        reference = self._member(bulk).reference
        self._originals[reference["file"]] = bulk
        return reference

    def get(self, reference: Any) -> Bulk:
        return self._originals[reference["file"]]

    @property
    def unpacked_size(self) -> int:
        """At least what Unpacker will reckon."""
        return sum(member.unpacked_size for member in self._members.values())

    def write(self, archive: ZipFile, progress: Progress) -> None:
        self._earlier = {}
        done, total = 0.0, self.unpacked_size + 1
        for member in self._members.values():
            stage = progress.part(done / total, (done := done + member.unpacked_size) / total)
            packed = _packed(member.content, stage) if isinstance(member.content, pa.Table) else member.content
            archive.writestr(ZipInfo(member.reference["file"]), memoryview(packed))
            if self._reused:
                member.content = packed

    def _member(self, source: Bulk | pd.Index) -> _Member:
        if id(source) not in self._members:
            if member := self._earlier.get(id(source)):
                self._members |= {id(labels.source): labels for labels in member.categories}
            else:
                member = self._array(source) if isinstance(source, np.ndarray) else self._frame(source)
            self._members[id(source)] = member
        return self._members[id(source)]

    def _new(
        self, source: object, table: pa.Table, size: int, about: dict[str, Any], categories: list[_Member]
    ) -> _Member:
        reference = {"file": f"data/{next(self._numbers)}.parquet", **about}
        return _Member(source, reference, table, size + 8 * _cells(table), categories)

    def _array(self, array: np.ndarray) -> _Member:
        about = {"shape": list(array.shape), "type": _allowed(array.dtype.name, _NUMBERS)}
        return self._new(array, pa.table([pa.array(array.ravel())], ["values"]), array.nbytes, about, [])

    def _frame(self, source: pd.DataFrame | pd.Index) -> _Member:
        frame = pd.DataFrame({"category": source}) if isinstance(source, pd.Index) else source
        columns, cells, categories = [], [], []
        # A table may have thousands of these. An Arrow call for each would keep the window from the GIL.
        is_decimal = (frame.dtypes == np.float64).to_numpy()
        decimals = pa.array(frame.loc[:, is_decimal].to_numpy(np.float64).ravel("F"))
        size, starts = decimals.nbytes, count(0, len(frame))
        for place, name in enumerate(frame.columns):
            if is_decimal[place]:
                columns.append({"name": name, "type": "float64"})
                cells.append(decimals.slice(next(starts), len(frame)))
                continue
            values = frame.iloc[:, place]
            if isinstance(values.dtype, pd.CategoricalDtype):
                categories.append(labels := self._member(values.dtype.categories))
                columns.append({"name": name, "categories": labels.reference, "ordered": bool(values.dtype.ordered)})
                cells.append(pa.array(values.array.codes))
            else:
                columns.append({"name": name, "type": (kind := _allowed(str(values.dtype), _COLUMN_TYPES))})
                cells.append(pa.array(values.to_numpy() if kind in _NUMBERS else values))
            size += cells[-1].nbytes
        table = pa.table(cells, list(map(str, frame.columns)))
        return self._new(source, table, size, {"rows": len(frame), "columns": columns}, categories)


class Unpacker:
    """Reads each member when the codec first asks for it."""

    def __init__(self, archive: ZipFile, progress: Progress) -> None:
        self._files = {}
        for member in archive.infolist():
            if member.filename.endswith(".parquet"):
                progress.check()
                self._files[member.filename] = pq.ParquetFile(pa.BufferReader(archive.read(member)))
        self._progress = progress
        self._done, self._total = 0, sum(_cells(file.metadata) for file in self._files.values()) + 1
        self._read: dict[str, Bulk] = {}
        self._labels: dict[str, pd.Index] = {}

    @property
    def unpacked_size(self) -> int:
        """Reckoned from the members' footers, before anything is unpacked."""
        footers = [file.metadata for file in self._files.values()]
        groups = [footer.row_group(place) for footer in footers for place in range(footer.num_row_groups)]
        return sum(max(group.total_byte_size, 8 * _cells(group)) for group in groups)

    def get(self, reference: Any) -> Bulk:
        name = reference["file"]
        if name not in self._read:
            table = self._table(self._files.pop(name))
            self._read[name] = _array(table, reference) if "shape" in reference else self._frame(table, reference)
        return self._read[name]

    def _table(self, file: pq.ParquetFile) -> pa.Table:
        groups = []
        for place in range(file.num_row_groups):
            groups.append(file.read_row_group(place, use_threads=False))
            self._done += _cells(groups[-1])
            self._progress(self._done / self._total)
        return pa.concat_tables(groups) if groups else file.schema_arrow.empty_table()

    def _frame(self, table: pa.Table, reference: Any) -> pd.DataFrame:
        columns = {}
        for cells, column in zip(table.columns, reference["columns"], strict=True):
            if len(cells) != reference["rows"]:
                raise ValueError("a column of another length")
            if "categories" in column:
                kind = category_type(self._categories(column["categories"]), bool(column["ordered"]))
                columns[column["name"]] = pd.Categorical.from_codes(_joined(cells), dtype=kind)
            elif column["type"] in _NUMBERS:  # not by way of pandas: a table may have thousands of such columns
                columns[column["name"]] = _joined(cells).astype(column["type"], copy=False)
            else:
                columns[column["name"]] = cells.to_pandas().astype(_allowed(column["type"], _COLUMN_TYPES))
        return pd.DataFrame(columns, pd.RangeIndex(reference["rows"]), copy=False)

    def _categories(self, reference: Any) -> pd.Index:
        if reference["file"] not in self._labels:
            labels = pd.DataFrame(self.get(reference))["category"]
            if len(labels) and pc.count_distinct(pa.array(labels)).as_py() < len(labels):
                raise ValueError("a category is empty or listed twice")
            self._labels[reference["file"]] = pd.Index(labels).rename(None)
        return self._labels[reference["file"]]


def _array(table: pa.Table, reference: Any) -> np.ndarray:
    return (
        _joined(table["values"]).astype(_allowed(reference["type"], _NUMBERS), copy=False).reshape(reference["shape"])
    )


def _joined(cells: pa.ChunkedArray) -> np.ndarray:
    """Always a writable copy: numba would compile each kernel anew for a read-only array."""
    return np.concatenate([chunk.to_numpy(zero_copy_only=False) for chunk in cells.chunks] or [cells.to_numpy()])


def _cells(table: Any) -> int:
    return int(table.num_rows * table.num_columns)


def _allowed(name: str, names: tuple[str, ...]) -> str:
    if name not in names:
        raise TypeError(f"values of type {name} cannot be stored")
    return name


def _packed(table: pa.Table, progress: Progress) -> pa.Buffer:
    packed = pa.BufferOutputStream()
    with pq.ParquetWriter(packed, table.schema, **_packing(table)) as writer:
        rows = max(_CELLS_PER_GROUP // max(table.num_columns, 1), _LEAST_ROWS)
        for start in range(0, table.num_rows, rows):
            progress(start / table.num_rows)
            writer.write_table(table.slice(start, rows))
    return packed.getvalue()


def _packing(table: pa.Table) -> dict[str, Any]:
    """Without dictionaries, whose unpacked size no footer tells; splitting floats by byte halves the times."""
    floats = {field.name: "BYTE_STREAM_SPLIT" for field in table.schema if field.type in (pa.float32(), pa.float64())}
    return {
        "compression": "zstd",
        "use_dictionary": False,
        "write_statistics": False,
        "column_encoding": floats or None,
    }
