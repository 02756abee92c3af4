"""The project that the window shows."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from seqdesk.core.style import Style
from seqdesk.project.project import Project


class Document(QObject):
    """Holds the current Project. Panels read `project`, call `update` with a new one, and redraw on `changed`.

    Work that finishes on a worker merges only its own part into the present `project`, which may have moved on.
    """

    changed = Signal()
    saved = Signal()
    page_requested = Signal(str, dict)  # an analysis to open and run, and the settings to give it
    help_requested = Signal(str)  # a panel's name

    def __init__(self, project: Project, path: Path | None = None, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.project = project
        self.path = path
        self._on_disk = project if path else None

    @property
    def modified(self) -> bool:
        return self.project is not self._on_disk

    @property
    def name(self) -> str:
        """A stem for titles and for the names of exported files."""
        names = self.project.source.file_names
        return self.path.stem if self.path else Path(names[0].removesuffix(".gz")).stem if names else "Untitled"

    def update(self, project: Project) -> None:
        if project is not self.project:
            self.project = project
            self.changed.emit()

    def take_runs(self, asked: Project, computed: Project) -> None:
        """Keep what was computed from `asked`, as far as it still answers what the project asks now."""
        fresh = {name: run for name, run in computed.runs.items() if run is not asked.runs.get(name)}
        if wanted := {name: run for name, run in fresh.items() if self.project.asks_the_same(asked, name)}:
            self.update(self.project.with_runs(wanted))

    def restyle(self, style: Style) -> None:
        self.update(replace(self.project, style=style))

    def mark_saved(self, project: Project, path: Path) -> None:
        """`project` is the one that was written: what has changed since stays unsaved."""
        self.path, self._on_disk = path, project
        self.saved.emit()
