"""The first screen."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QLabel, QPushButton, QWidget

from seqdesk.core.files import bundled
from seqdesk.ui.guidance import QUESTIONS
from seqdesk.ui.preferences import recent_titles
from seqdesk.ui.widgets.basics import button, column, empty, frame, label, row, scrolling

EXAMPLES = {
    "dialogue.csv": ("Coded dialogue", "80 conversations in two conditions"),
    "learning_log.csv": ("Learning log", "72 students, with times and grades"),
}
PAGE_WIDTH = 900


def choice(title: str, detail: str, action: Callable[[], object]) -> QPushButton:
    """A large button with a second, quieter line."""
    widget = button("", action, "choice")
    lines = column(label(title, wrap=False), label(detail, "muted", wrap=False), spacing=1, margin=9)
    widget.setLayout(lines)
    widget.setMinimumSize(lines.sizeHint())
    widget.setAccessibleName(f"{title} {detail}")
    return widget


class Questions(QWidget):
    asked = Signal(str)  # the analysis that answers it

    def __init__(self) -> None:
        super().__init__()
        self.choices = [choice(q.text, q.lens, partial(self.asked.emit, q.analysis)) for q in QUESTIONS]
        self.setLayout(column(label("What do you want to know?", "heading"), *self.choices, None, spacing=7))


class StartPage(QWidget):
    browse_requested = Signal()
    paste_requested = Signal()
    file_chosen = Signal(Path)
    example_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.questions = Questions()
        self.examples = [choice(*lines, partial(self.example_chosen.emit, name)) for name, lines in EXAMPLES.items()]
        self._recent = column(spacing=0)
        self._recent_title = label("Recent", "section")
        opening = column(
            label("Open your data", "heading"),
            self._drop_area(),
            label("Or try an example", "section"),
            row(*self.examples),
            self._recent_title,
            self._recent,
            None,
            spacing=7,
        )
        halves = row(frame(opening), self.questions, spacing=36)
        halves.setStretch(0, 5)
        halves.setStretch(1, 4)
        page = frame(column(self._masthead(), halves, spacing=26))
        page.setMaximumWidth(PAGE_WIDTH)
        centred = row(None, page, None, margin=20)
        centred.setStretch(1, 100)
        self.setLayout(column(scrolling(frame(column(None, centred, None)))))
        self.show_recent()

    def show_recent(self) -> None:
        empty(self._recent)
        titles = recent_titles()
        self._recent_title.setVisible(bool(titles))
        for path, title in titles.items():
            name = self.fontMetrics().elidedText(title, Qt.TextElideMode.ElideMiddle, 400)
            self._recent.addWidget(button(name, partial(self.file_chosen.emit, path), "link", str(path)))

    def _masthead(self) -> QWidget:
        logo = QLabel()
        logo.setPixmap(QIcon(str(bundled("resources") / "seqdesk.svg")).pixmap(72, 72))
        promise = label("Find the structure in event logs. Your data never leave this computer.", "muted")
        words = column(label("SeqDesk", "title"), promise, spacing=0)
        return frame(row(logo, words, spacing=14, grow=words))

    def _drop_area(self) -> QWidget:
        lines = label("Drop a file here", "heading"), label("CSV, Excel, SPSS, JSON, or a SeqDesk project", "muted")
        for line in lines:
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.open_button = button("Open a file…", self.browse_requested.emit, "primary")
        buttons = row(None, self.open_button, button("Paste a table", self.paste_requested.emit), None)
        return frame(column(*lines, buttons, spacing=9, margin=26), "drop")
