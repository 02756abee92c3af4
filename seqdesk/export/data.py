"""The prepared sessions as files for other software."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from seqdesk.core.errors import UserError
from seqdesk.core.files import replacing
from seqdesk.core.progress import Progress
from seqdesk.core.result import Table
from seqdesk.core.sequences import Sequences
from seqdesk.export.blocks_of_rows import concatenated
from seqdesk.export.tables import save_table

MOST_WIDE_COLUMNS = 16_000
MOST_WIDE_CELLS = 100_000_000
_BLOCK = 250_000  # events
_TABLE_KINDS = {"csv": "CSV file", "xlsx": "Excel workbook"}
_TEXT_KINDS = {"txt": "Text file"}


def save_long(sequences: Sequences, path: Path, progress: Progress) -> None:
    session = sequences.session_of_event()
    columns = {name: values.array.take(session) for name, values in sequences.sessions.items()}
    columns["order"] = np.arange(1, sequences.event_count + 1) - sequences.offsets[session]
    if sequences.times is not None:
        columns["time"] = _timestamps(sequences.times) if sequences.dated else sequences.times
    columns["code"] = pd.Categorical.from_codes(sequences.codes, list(sequences.names))
    for name, values in sequences.attributes.items():
        progress.check()
        columns[_free_name(name, columns)] = values.array.take(session)
    for name, values in sequences.event_columns.items():
        columns[_free_name(name, columns)] = values.array
    _save_columns(columns, path, progress)


def save_wide(sequences: Sequences, path: Path, progress: Progress) -> None:
    longest = int(sequences.lengths.max())
    if longest > MOST_WIDE_COLUMNS or longest * sequences.session_count > MOST_WIDE_CELLS:
        raise UserError(
            f"A wide table of these data would have {sequences.session_count:,} rows and {longest:,} columns, which is "
            "too large to use. Export the long layout, or split or leave out the longest sessions."
        )
    kind = pd.CategoricalDtype(list(sequences.names))
    positions = {}
    for place in range(longest):
        progress(0.2 * place / longest)
        codes = sequences.codes.take(sequences.offsets[:-1] + place, mode="clip")
        positions[f"T{place + 1}"] = pd.Categorical.from_codes(
            np.where(place < sequences.lengths, codes, -1), dtype=kind, validate=False
        )
    columns = {name: values.array for name, values in sequences.sessions.items()}
    for name, values in sequences.attributes.items():
        columns[_free_name(name, columns | positions)] = values.array
    _save_columns(columns | positions, path, progress.part(0.2, 1))


def save_spmf(sequences: Sequences, path: Path, progress: Progress) -> None:
    names = _written(sequences.names, lambda name: " ".join(name.splitlines()))
    head = "".join(["@CONVERTED_FROM_TEXT\n", *(f"@ITEM={item}={name}\n" for item, name in enumerate(names, 1))])
    items = pa.array([f"{item} -1 {end}" for end in ("", "-2\n") for item in range(1, len(names) + 1)])
    with replacing(path) as draft, draft.open("wb") as file:
        file.write(head.encode())
        for events, session in _blocks(sequences, progress):
            last = events + 1 == sequences.offsets[session + 1]
            file.write(concatenated(items.take(sequences.codes[events] + last * len(names))))


def save_baskets(sequences: Sequences, path: Path, progress: Progress) -> None:
    names = _written(sequences.names, lambda name: "_".join(name.split()))
    items = pa.array([f"1 {name}\n" for name in names], pa.large_string())
    space = pa.scalar(" ", pa.large_string())
    with replacing(path) as draft, draft.open("wb") as file:
        for events, session in _blocks(sequences, progress):
            numbers = [pa.array(n + 1).cast(pa.large_string()) for n in (session, events - sequences.offsets[session])]
            file.write(concatenated(pc.binary_join_element_wise(*numbers, items.take(sequences.codes[events]), space)))


@dataclass(frozen=True)
class DataFormat:
    title: str
    keeps: str  # what a reader of the file gets
    kinds: dict[str, str]  # the name of each suffix
    save: Callable[[Sequences, Path, Progress], None]


DATA_FORMATS = {
    "long": DataFormat("Long: a row for each event", "It holds all columns.", _TABLE_KINDS, save_long),
    "wide": DataFormat("Wide: a row for each session", "It holds no times.", _TABLE_KINDS, save_wide),
    "spmf": DataFormat("SPMF sequence database", "It holds only the codes of each session.", _TEXT_KINDS, save_spmf),
    "basket": DataFormat(
        "cSPADE baskets",
        "It holds only the codes of each session, with _ for any space in a code.",
        _TEXT_KINDS,
        save_baskets,
    ),
}


def _save_columns(columns: dict, path: Path, progress: Progress) -> None:
    labels = {name: name for name in columns}
    frame = pd.DataFrame(columns, copy=False)
    save_table(
        Table(name="data", title="Data", frame=frame, labels=labels, supplementary=True), path, progress, marked=True
    )


def _timestamps(seconds: np.ndarray) -> np.ndarray:
    if (seconds == np.rint(seconds)).all():
        return seconds.astype(np.int64).view("datetime64[s]")
    return np.rint(seconds * 1e6).astype(np.int64).view("datetime64[us]")


def _free_name(name: str, taken: dict) -> str:
    return _free_name(f"{name}_", taken) if name in taken else name


def _written(names: tuple[str, ...], spell: Callable[[str], str]) -> list[str]:
    """The codes as the format can hold them."""
    written: dict[str, str] = {}
    for name in names:
        if (first := written.setdefault(spell(name), name)) != name:
            raise UserError(f"This format cannot tell “{first}” from “{name}”. Rename one of them first.")
    return list(written)


def _blocks(sequences: Sequences, progress: Progress) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Events, and the session of each."""
    for start in range(0, sequences.event_count, _BLOCK):
        events = np.arange(start, min(start + _BLOCK, sequences.event_count))
        yield events, np.searchsorted(sequences.offsets, events, side="right") - 1
        progress((events[-1] + 1) / sequences.event_count)
