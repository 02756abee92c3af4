"""What the window remembers between starts."""

from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths

from seqdesk.core.files import user_folder
from seqdesk.ui.tasks import in_background

MOST_RECENT = 6


def preferences() -> QSettings:
    return QSettings(str(user_folder() / "preferences.ini"), QSettings.Format.IniFormat)


def recent_files() -> list[Path]:
    stored = preferences().value("recent", [], list)
    return [Path(name) for name in stored] if isinstance(stored, list) else []


def recent_titles() -> dict[Path, str]:
    """Files of one name are told apart by their folders."""
    paths = recent_files()
    names = [path.name for path in paths]
    return {path: f"{path.name} in {path.parent.name}" if names.count(path.name) > 1 else path.name for path in paths}


def remember_file(path: Path) -> None:
    def write() -> None:
        whole = path.resolve()
        paths = [whole, *(other for other in recent_files() if other != whole)]
        preferences().setValue("recent", [str(other) for other in paths[:MOST_RECENT]])
        remember_folder(whole.parent)

    in_background(write)


def forget_files() -> None:
    preferences().remove("recent")


def last_folder() -> Path:
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    folder = Path(str(preferences().value("folder", documents)))
    return folder if folder.is_dir() else Path.home()


def remember_folder(folder: Path) -> None:
    preferences().setValue("folder", str(folder))
