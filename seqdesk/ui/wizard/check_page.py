"""The wizard's last page: every row accounted for, and what was noticed on the way."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from seqdesk.core.result import Notice
from seqdesk.core.words import counted
from seqdesk.importing.imported import Imported, Question
from seqdesk.ui.widgets.basics import column, frame, label, row, scrolling
from seqdesk.ui.widgets.inputs import Choice
from seqdesk.ui.widgets.messages import Messages
from seqdesk.ui.wizard.cells import Cells
from seqdesk.ui.wizard.columns_page import column_uses
from seqdesk.ui.wizard.effects import period
from seqdesk.ui.wizard.reading import Reading


class CheckPage(QWidget):
    def __init__(self, reading: Reading) -> None:
        super().__init__()
        self._reading = reading
        self._imported: Imported | None = None
        self.totals = {
            name: label(role="heading", wrap=False) for name in ("Rows read", "Left out", "Events", "Period")
        }
        self.notices = Messages()
        self.reason = Choice("Why rows were left out")
        self.reason.currentIndexChanged.connect(self._show_left_out)
        self.cells = Cells("Rows that were left out")
        self._shown = label(role="muted")
        self._all_used = label("Every row was used.", "muted")
        self._all_used.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._left_out = frame(column(self.reason, self.cells.view, self._shown))
        self._no_notices = label("Nothing unusual was found.", "muted")
        rows = column(label("Rows left out", "section"), margin=12)
        notes = scrolling(frame(column(self._no_notices, self.notices, None)))
        halves = row(spacing=10)
        for part in (self._left_out, self._all_used):
            rows.addWidget(part, 1)
        halves.addLayout(column(label("How the file is read", "section"), notes), 1)
        halves.addWidget(frame(rows, "card"), 1)
        tiles = row(*(_tile(name, total) for name, total in self.totals.items()), spacing=10)
        self.setLayout(column(tiles, halves, spacing=10, grow=halves))

    def refresh(self, surprises: list[Notice]) -> None:
        attempt, project = self._reading.attempt, self._reading.project
        imported = attempt.imported if attempt.whole else None
        asked = {question.id for question in attempt.questions}
        found = [*imported.notices, *(project.prepared.notices if project else ())] if imported else []
        notices = sorted((n for n in [*surprises, *found] if n.name not in asked), key=lambda n: n.level == "info")
        notices += [_answered(question) for question in attempt.questions if question.chosen and imported]
        if project and project.prepared.methods and imported:
            notices.append(Notice("steps", project.prepared.methods, "info"))
        self.notices.show_notices(notices)
        self._no_notices.setVisible(imported is not None and not notices)
        self._all_used.setVisible(imported is not None and not imported.left_out)
        self._left_out.setVisible(imported is not None and bool(imported.left_out))
        if imported is self._imported and imported is not None:
            return
        self._imported = imported
        texts = ["…"] * len(self.totals)
        if imported:
            counts = (imported.rows_read, imported.rows_left_out, imported.sequences.event_count)
            texts = [*(f"{count:,}" for count in counts), period(imported.sequences) or "No times"]
        for total, text in zip(self.totals.values(), texts, strict=True):
            total.setText(text)
        left_out = imported.left_out if imported else ()
        self.reason.offer(
            {place: f"{counted(rows.count, 'row')}: {rows.reason}" for place, rows in enumerate(left_out)}
        )
        self._show_left_out()

    def _show_left_out(self) -> None:
        if self._imported and 0 <= self.reason.currentIndex() < len(self._imported.left_out):
            rows = self._imported.left_out[self.reason.currentIndex()]
            self.cells.show(rows.cells, column_uses(self._imported.used))
            self._shown.setText(f"The first {len(rows.cells):,} of {rows.count:,} are shown.")
            self._shown.setVisible(len(rows.cells) < rows.count)


def _answered(question: Question) -> Notice:
    answer = next(option.label for option in question.options if option.id == question.chosen)
    return Notice(question.id, f"{question.text}\n→ {answer}", "info")


def _tile(name: str, total: QLabel) -> QWidget:
    total.setAccessibleDescription(name)
    return frame(column(label(name, "muted", wrap=False), total, margin=10, spacing=0), "card")
