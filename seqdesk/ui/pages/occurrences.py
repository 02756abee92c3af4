"""Shows where a selected edge, cell or pattern occurs, amid the events around it."""

from typing import Any

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QWidget

from seqdesk.core.matching import Occurrences, find_occurrences
from seqdesk.core.progress import Progress
from seqdesk.core.query import Query
from seqdesk.core.sequences import Sequences
from seqdesk.core.style import Style
from seqdesk.core.words import counted, join_pattern
from seqdesk.plots.colours import colour_of, ink_on
from seqdesk.ui import theme
from seqdesk.ui.tasks import TaskRunner
from seqdesk.ui.widgets.basics import button, column, label, row
from seqdesk.ui.widgets.progress_strip import ProgressStrip

WIDEST_LABEL = 170
EVENTS_BEFORE = 2
BEFORE_WIDTH = 72  # the events before a match are of one width, so that matches line up
NARROWEST_CHIP, WIDEST_CHIP = 44, 170
LONGEST_STRETCH = 3  # of other events inside a match; more are summed up in one chip


class OccurrenceList(QAbstractScrollArea):
    """A line for each occurrence; only those in view are ever touched."""

    def __init__(self) -> None:
        super().__init__()
        theme.styled(self, "text")
        self.setAccessibleName("Occurrences")
        self.found: tuple[Sequences, Occurrences] | None = None
        self.look = Style()
        self._labels: list[Any] = []
        self.label_width, self.widest_chip, self.events_before = WIDEST_LABEL, WIDEST_CHIP, EVENTS_BEFORE
        self._line_height = self.fontMetrics().height() + 10

    def show_found(self, found: tuple[Sequences, Occurrences] | None) -> None:
        self.found = found
        if found:  # looked up once: pandas is slow at it beside a busy worker
            one_each = found[0].actor_count == found[0].session_count
            self._labels = [found[0].sessions[key].array for key in (["actor"] if one_each else ["actor", "session"])]
        self.verticalScrollBar().setValue(0)
        self._fit_scroll_bar()
        self._share_width()
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_scroll_bar()
        self._share_width()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.found is None:
            return
        sequences, occurrences = self.found
        first = self.verticalScrollBar().value()
        lines = range(first, min(first + self._lines() + 1, len(occurrences.sessions)))
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for line in lines:
                self._paint_line(painter, sequences, int(occurrences.sessions[line]), occurrences.events[line].tolist())
                painter.translate(0, self._line_height)

    def _share_width(self) -> None:
        """The match itself comes first: the events before it get what room is left."""
        if self.found is None or not len(self.found[1].sessions):
            return
        sequences, occurrences = self.found
        measure, matched = self.fontMetrics().horizontalAdvance, occurrences.events[0]
        ends = (
            self._where(sequences, int(occurrences.sessions[at]), int(occurrences.events[at].min())) for at in (0, -1)
        )
        self.label_width = min(max(map(measure, ends)) + 34, WIDEST_LABEL)
        room = self.viewport().width() - self.label_width
        names = [sequences.names[code] for code in sequences.codes[matched]]
        self.widest_chip = WIDEST_CHIP
        if sum(map(self._chip_width, names)) > room:
            self.widest_chip = max(room // len(names), NARROWEST_CHIP)
        room -= sum(map(self._chip_width, names))
        self.events_before = min(max(room // BEFORE_WIDTH - 1, 0), EVENTS_BEFORE)

    def _where(self, sequences: Sequences, session: int, event: int) -> str:
        owner = " / ".join(str(labels[session]) for labels in self._labels)
        return f"{owner}, at {event - sequences.offsets[session] + 1:,}"

    def _chip_width(self, code: str) -> int:
        return min(self.fontMetrics().horizontalAdvance(self.look.shown(code)) + 18, self.widest_chip)

    def _lines(self) -> int:
        return max(self.viewport().height() // self._line_height, 1)

    def _fit_scroll_bar(self) -> None:
        self.verticalScrollBar().setPageStep(self._lines())
        self.verticalScrollBar().setMaximum(max(len(self.found[1].sessions) - self._lines(), 0) if self.found else 0)

    def _paint_line(self, painter: QPainter, sequences: Sequences, session: int, matched: list[int]) -> None:
        start, end = sequences.offsets[session : session + 2]
        event = min(matched)
        painter.setPen(QColor(theme.colour("muted")))
        self._write(
            painter, QRectF(0, 0, self.label_width, self._line_height), self._where(sequences, session, event), False
        )
        for step in range(1, min(self.events_before, event - start) + 1):
            x = self.label_width + (self.events_before - step) * BEFORE_WIDTH
            self._chip(painter, x, sequences.names[sequences.codes[event - step]], False, BEFORE_WIDTH)
        x = self.label_width + self.events_before * BEFORE_WIDTH
        while event < end and x < self.viewport().width():
            stretch = min((later for later in matched if later >= event), default=event) - event
            if stretch > LONGEST_STRETCH:
                x, event = x + self._chip(painter, x, f"{stretch:,} others", False), event + stretch
            x += self._chip(painter, x, sequences.names[sequences.codes[event]], event in matched)
            event += 1

    def _chip(self, painter: QPainter, x: int, code: str, matched: bool, width: int = 0) -> int:
        text = self.look.shown(code)
        width = width or self._chip_width(code)
        box = QRectF(x, 2, width - 4, self._line_height - 4)
        fill = QColor(colour_of(code, self.look) if matched else theme.colour("window"))
        painter.setBrush(fill)
        painter.setPen(QPen(fill.darker(130)) if matched else QPen(Qt.PenStyle.NoPen))
        painter.drawRoundedRect(box, 4, 4)
        painter.setPen(QColor(ink_on(fill.name()) if matched else theme.colour("muted")))
        self._write(painter, box, text, True)
        return width

    def _write(self, painter: QPainter, box: QRectF, text: str, centred: bool) -> None:
        cut = Qt.TextElideMode.ElideRight if centred else Qt.TextElideMode.ElideMiddle
        alignment = Qt.AlignmentFlag.AlignCenter if centred else Qt.AlignmentFlag.AlignVCenter
        painter.drawText(box, alignment, self.fontMetrics().elidedText(text, cut, int(box.width()) - 6))


class OccurrencePane(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.query: Query | None = None
        self.runner = TaskRunner(self)
        self.summary = label()
        self.list = OccurrenceList()
        self.runner.failed.connect(self.summary.setText)
        self.close_button = button("Close", self.clear, "link")
        self.actions_row = row(self.summary, self.close_button, grow=self.summary)
        self.setLayout(column(self.actions_row, ProgressStrip(self.runner, "Looking"), self.list, grow=self.list))

    def look_for(self, query: Query, sequences: Sequences, style: Style) -> None:
        self.query, self.list.look = query, style
        name = join_pattern(map(style.shown, query.codes[::-1] if query.backwards else query.codes))
        lag = f" at lag {query.min_gap}" if query.min_gap > 1 else ""
        subject = name + lag + (f" in {query.group}" if query.group else "")

        def search(progress: Progress) -> tuple[Occurrences, int]:
            occurrences = find_occurrences(sequences, query, progress)
            return occurrences, int(np.count_nonzero(np.bincount(occurrences.sessions)))

        def present(found: tuple[Occurrences, int]) -> None:
            times, sessions = counted(len(found[0].sessions), "time"), counted(found[1], "session")
            count = "examples in this order" if query.examples else f"{times} in {sessions}"
            self.summary.setText(f"{subject}: {count}" if found[1] else f"{subject} never occurs.")
            self.list.show_found((sequences, found[0]))

        self.summary.setText(subject)
        self.list.show_found(None)
        self.runner.start(search, present)

    def clear(self) -> None:
        self.runner.cancel()
        self.query = None
        self.list.show_found(None)
