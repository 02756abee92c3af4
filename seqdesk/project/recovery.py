"""Private copies of unsaved work, which outlive a crash but not a clean exit.

Each window has a folder of its own, and holds a lock that the system releases when the process ends, however it ends.
"""

import json
import secrets
import shutil
import sys
import threading
import weakref
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from seqdesk.core.files import replacing, user_folder
from seqdesk.core.progress import Progress
from seqdesk.project.parquet_store import Packer
from seqdesk.project.project import Project
from seqdesk.project.storage import SUFFIX, save_project

_COPY, _ABOUT = f"copy{SUFFIX}", "about.json"


@dataclass(frozen=True)
class Remains:
    """Work that a window left behind."""

    name: str
    saved_as: Path | None  # the project file that it belongs to
    written: datetime
    copy: Path


class RecoverySlot:
    """The place for one window's recovery copy."""

    def __init__(self, key: str | None = None) -> None:
        """A new slot, or with `key` an existing one. Raises OSError where a running window holds that."""
        self._folder = _root() / (key or secrets.token_hex(8))
        self._writing, self._packer = threading.Lock(), Packer(reused=True)
        self._lock = self._folder.with_suffix(".lock").open("ab")
        weakref.finalize(self, self._lock.close)
        _hold(self._lock.fileno())

    def write(self, project: Project, name: str, saved_as: Path | None, progress: Progress) -> None:
        """Cancel `progress` before `clear` or `close`, and nothing of this write stays."""
        with self._writing:  # a cancelled write must have cleared up before the next begins
            try:
                progress.check()
                self._folder.mkdir(mode=0o700, exist_ok=True)
                with replacing(self._folder / _ABOUT, 0o600) as draft:
                    draft.write_text(json.dumps({"name": name, "saved_as": saved_as and str(saved_as.resolve())}))
                save_project(project, self._folder / _COPY, progress, mode=0o600, packer=self._packer)
            finally:
                if progress.stop[0]:
                    self.clear()

    def remains(self) -> Remains | None:
        copy = self._folder / _COPY
        try:
            about = json.loads((self._folder / _ABOUT).read_text())
            written = datetime.fromtimestamp(copy.stat().st_mtime)
        except FileNotFoundError:
            return None
        return Remains(about["name"], about["saved_as"] and Path(about["saved_as"]), written, copy)

    def clear(self) -> None:
        self._packer = Packer(reused=True)
        shutil.rmtree(self._folder, ignore_errors=True)

    def release(self) -> None:
        """Leave the copy for a later start to find."""
        self._lock.close()

    def close(self) -> None:
        self.clear()
        self.release()
        with suppress(OSError):  # on Windows, a window that is starting may have it open, and will remove it
            self._folder.with_suffix(".lock").unlink()


def abandoned_work() -> list[tuple[RecoverySlot, Remains]]:
    """What crashed windows left, newest first. The caller now holds each slot, and closes or releases it."""
    found = []
    for key in {path.stem for path in _root().iterdir() if not path.name.startswith(".")}:
        try:
            slot = RecoverySlot(key)
        except OSError:
            continue
        if remains := slot.remains():
            found.append((slot, remains))
        else:
            slot.close()
    return sorted(found, key=lambda pair: pair[1].written, reverse=True)


def _root() -> Path:
    root = user_folder() / "recovery"
    root.mkdir(mode=0o700, exist_ok=True)
    return root


def _hold(descriptor: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
