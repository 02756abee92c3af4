"""The project file: one zip of JSON and Parquet, described in docs/project-format.md."""

import glob
import json
import zlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

import numpy as np
import pyarrow as pa

from seqdesk import __version__
from seqdesk.core.errors import UserError
from seqdesk.core.files import replacing
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences
from seqdesk.core.settings import Settings
from seqdesk.core.words import natural_key
from seqdesk.methods.catalogue import ANALYSES
from seqdesk.project.codec import Bulk, Decoder, encode
from seqdesk.project.parquet_store import Packer, Unpacker
from seqdesk.project.project import Project, Run

SUFFIX = ".seqdesk"
FORMAT_VERSION = 1
MAX_UNPACKED_BYTES = 12 * 10**9
MAX_JSON_BYTES = 500 * 10**6
_FORMAT = "SeqDesk project"
_HEADER, _CONTENT = "seqdesk.json", "project.json"
_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, OSError, RuntimeError, pa.ArrowException),
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError, UserError),
)


class _Refusal(UserError):
    """Says more exactly than "damaged" why a file is not opened."""


def save_project(
    project: Project, path: Path, progress: Progress | None = None, mode: int = 0o666, packer: Packer | None = None
) -> None:
    """Write the whole project. Until the new file is complete, the old one stands.

    The `packer` of an earlier save spares the packing of all that has not changed since.
    """
    progress, packer = progress or Progress(), packer or Packer()
    progress(0.0, "Saving the project")
    # A setting that the user never touched is written out too: its default may change.
    settings = {name: project.settings_of(name) for name in (*project.settings, *project.runs)}
    packer.start_again()
    content = json.dumps(encode(replace(project, settings=settings), packer.put), indent=1, allow_nan=False)
    _decode_project(json.loads(content), packer.get)  # never replace a good file with one that would not open
    if packer.unpacked_size > MAX_UNPACKED_BYTES or len(content) > MAX_JSON_BYTES:
        raise UserError(f"This project is over the {_limit()} that a project file holds. Split the data into parts.")
    header = {"format": _FORMAT, "version": FORMAT_VERSION, "written_by": __version__}
    _remove_drafts(path)
    with replacing(path, mode) as draft, ZipFile(draft, "w") as archive:
        archive.writestr(ZipInfo(_HEADER), json.dumps(header, indent=1))
        archive.writestr(ZipInfo(_CONTENT), content, ZIP_DEFLATED)
        packer.write(archive, progress)
        progress(1.0)


def load_project(path: Path, progress: Progress | None = None) -> Project:
    """The project as it was saved. Nothing is computed again, and the source file is not needed."""
    progress = progress or Progress()
    progress(0.0, "Opening the project")
    written_by = __version__
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            raise _foreign(path)
        try:
            with ZipFile(file) as archive:
                written_by = _check_header(archive, path)
                project = _read(archive, path, progress)
        except _Refusal, MemoryError:
            raise
        except _DAMAGE:
            if natural_key(written_by) > natural_key(__version__):
                raise _newer(path) from None
            raise UserError(
                f"“{path.name}” is damaged and cannot be opened. "
                "If it was copied or downloaded, fetch it again; otherwise use a backup, or import the data again."
            ) from None
    progress(1.0)
    return project


def _remove_drafts(path: Path) -> None:
    """A save that was killed leaves its hidden draft, which may hold names that the project has since lost."""
    target = path.resolve()
    for draft in target.parent.glob(f".{glob.escape(target.stem[:40])}.{'[0-9a-f]' * 8}{SUFFIX}"):
        draft.unlink(missing_ok=True)


def _check_header(archive: ZipFile, path: Path) -> str:
    """Returns the version of SeqDesk that wrote the file."""
    if _HEADER not in archive.namelist():
        raise _foreign(path)
    sizes = {member.filename: member.file_size for member in archive.infolist()}
    if sum(sizes.values()) > MAX_UNPACKED_BYTES or max(sizes[_HEADER], sizes.get(_CONTENT, 0)) > MAX_JSON_BYTES:
        raise _too_large(path)
    header = json.loads(archive.read(_HEADER))
    if header["format"] != _FORMAT:
        raise _foreign(path)
    if header["version"] > FORMAT_VERSION:
        raise _newer(path)
    return str(header["written_by"])


def _read(archive: ZipFile, path: Path, progress: Progress) -> Project:
    unpacker = Unpacker(archive, progress)
    if unpacker.unpacked_size > MAX_UNPACKED_BYTES:
        raise _too_large(path)
    project = _decode_project(json.loads(archive.read(_CONTENT)), unpacker.get)
    derived = [run.result.derived for run in project.runs.values() if run.result.derived]
    for sequences in (project.source.sequences, project.prepared.sequences, *derived):
        progress.check()
        if not _sound(sequences):
            raise ValueError("the sessions do not fit together")
    project.prepared.sequences.take_stock()
    return project


def _decode_project(content: dict[str, Any], get: Callable[[Any], Bulk]) -> Project:
    def by_analysis(part: str, declared: type) -> dict[str, Any]:
        return {
            name: Decoder(get, {Settings: ANALYSES[name].settings}).decode(data, declared)
            for name, data in content[part].items()
        }

    project: Project = Decoder(get).decode(content | {"settings": {}, "runs": {}}, Project)
    return replace(project, settings=by_analysis("settings", Settings), runs=by_analysis("runs", Run))


def _sound(sequences: Sequences) -> bool:
    """Kernels trust these things without checking them."""
    codes, offsets, events = sequences.codes, sequences.offsets, sequences.event_count
    per_event = [(codes, np.int32), (sequences.times, np.float64), (sequences.source_rows, np.int32)]
    return bool(
        all(array is None or (array.shape, array.dtype) == ((events,), kind) for array, kind in per_event)
        and (offsets.ndim, offsets.dtype, offsets[0], offsets[-1]) == (1, np.int64, 0, events)
        and np.all(offsets[1:] > offsets[:-1])
        and 0 <= codes.min() <= codes.max() < sequences.code_count
        and len(sequences.sessions) == sequences.session_count
        and not sequences.sessions["actor"].hasnans
        and (sequences.attributes.empty or len(sequences.attributes) == sequences.session_count)
    )


def _limit() -> str:
    return f"{MAX_UNPACKED_BYTES / 10**9:g} GB"


def _foreign(path: Path) -> UserError:
    return _Refusal(
        f"“{path.name}” is not a SeqDesk project. If it holds data, give it its own ending, such as .csv, and open it."
    )


def _newer(path: Path) -> UserError:
    return _Refusal(f"“{path.name}” was saved by a newer SeqDesk than this one ({__version__}). Update to open it.")


def _too_large(path: Path) -> UserError:
    return _Refusal(
        f"“{path.name}” would unpack to more than any project that SeqDesk saves (at most {_limit()}), "
        "so it was not opened. Ask its author for another copy."
    )
