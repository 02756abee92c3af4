"""What a result says, in words."""

import shlex
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QPushButton, QWidget

from seqdesk.core.result import Result
from seqdesk.core.settings import Settings
from seqdesk.ui.widgets.basics import button, column, frame, label, row
from seqdesk.ui.widgets.messages import Messages


class ReadingPane(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.reading = label(selectable=True)
        self.notices = Messages()
        self.next_steps = column(spacing=0)
        self.methods = label(selectable=True)
        self.references = label(role="muted", selectable=True)
        self.command = ""
        self.copy_methods = button("Copy", self._copy_methods, "link", "Copy the paragraph with its references")
        self.copy_methods.setAccessibleName("Copy the methods paragraph")
        self.copy_command = button(
            "Copy as a command",
            lambda: QGuiApplication.clipboard().setText(self.command),
            "link",
            "The command line that repeats this analysis on the saved project",
        )
        self._title = label("Methods paragraph", "section")
        self._methods_part = frame(
            column(
                row(self._title, self.copy_methods, grow=self._title), self.methods, self.references, self.copy_command
            )
        )
        parts = (label("What it says", "section"), self.reading, self.notices, self.next_steps, self._methods_part)
        layout = column(*parts, None, spacing=10)
        layout.setContentsMargins(4, 4, 6, 4)
        self.setLayout(layout)

    def add_step(self, text: str, action: Callable[[], object]) -> QPushButton:
        """A link to what the user may want to do next."""
        self.next_steps.addWidget(link := button(f"→ {text}", action, "link"))
        return link

    def show_result(self, result: Result, data_sentences: str, current: bool) -> None:
        boxed = {notice.text for notice in result.notices}
        self.reading.setText("\n\n".join(text for text in result.reading if text not in boxed))
        self.reading.setVisible(bool(self.reading.text()))
        self.notices.show_notices(result.notices)
        self.methods.setText(f"{data_sentences} {result.methods}".strip())
        self.references.setText("\n\n".join(sorted(result.references)))
        self._methods_part.setVisible(current)

    def show_command(self, analysis: str, settings: Settings, project_path: Path | None) -> None:
        self.copy_command.setVisible(project_path is not None)
        changes = [word for name, text in settings.as_text().items() for word in ("--set", f"{name}={text}")]
        words = ["seqdesk", "run", analysis, str(project_path), *changes, "--out", "results"]
        self.command = subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)

    def _copy_methods(self) -> None:
        QGuiApplication.clipboard().setText(f"{self.methods.text()}\n\n{self.references.text()}".strip())
