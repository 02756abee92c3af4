"""The wizard's second page: what only the researcher can decide."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel, QRadioButton, QWidget

from seqdesk.core.intervals import Intervals
from seqdesk.core.preparation import SplitAtIdleGaps
from seqdesk.core.result import Notice
from seqdesk.core.words import counted, duration
from seqdesk.importing.imported import Question
from seqdesk.ui.tasks import in_turns
from seqdesk.ui.theme import styled
from seqdesk.ui.widgets.basics import column, empty, frame, label, literal, row, scrolling, tooltip
from seqdesk.ui.widgets.gap_picker import GapPicker, rounded
from seqdesk.ui.widgets.tab_order import order_tab_stops
from seqdesk.ui.wizard.reading import Reading

LONGEST_ANSWER = 70  # characters; a radio button cannot wrap


class QuestionsPage(QWidget):
    def __init__(self, reading: Reading, offer_split: bool) -> None:
        super().__init__()
        self._reading, self._offer_split = reading, offer_split
        self.cards: dict[str, QuestionCard] = {}
        self._stacks = column(spacing=10), column(spacing=10)
        self._halves = [frame(column(stack, None)) for stack in self._stacks]
        halves = row(spacing=10)
        for half in self._halves:
            halves.addWidget(half, 1)
        self._list = scrolling(frame(halves))
        self._shown: list[object] = []
        self._none = label("This file leaves nothing open: there is only one way to read it.", "muted")
        self._none.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.gap = GapCard(reading)
        parts = row(spacing=10)
        for part in (self._list, self.gap, self._none):
            parts.addWidget(part, 1)
        self.setLayout(parts)

    @property
    def asks_gap(self) -> bool:
        """Where the times call for it. A split that was chosen stays in sight, so that it can be taken back."""
        intervals = self._reading.attempt.intervals
        return self._offer_split and intervals is not None and bool(intervals.idle_gap() or self._reading.steps)

    def refresh(self) -> None:
        questions, asks_gap = self._reading.attempt.questions, self.asks_gap
        if (wanted := [asks_gap, *map(_wording, questions)]) != self._shown:
            self._shown = wanted
            self._lay_out(questions, 1 if asks_gap or len(questions) < 2 else 2)
        for question in questions:
            self.cards[question.id].refresh(question)
        self._list.setVisible(bool(questions))
        self.gap.setVisible(asks_gap)
        self._none.setVisible(not questions and not asks_gap and self._reading.settled)
        if asks_gap:
            self.gap.refresh()

    def unsplit(self) -> list[Notice]:
        """For the last page: the one suggestion that is not taken unless the user says so."""
        intervals = self._reading.attempt.intervals
        if not (self.asks_gap and intervals and (gap := intervals.idle_gap())) or self._reading.steps:
            return []
        pauses = counted(intervals.longer_than(gap), "pause")
        text = (
            f"Sessions are kept whole, so events count as following each other across {pauses} of over "
            f"{duration(gap)}. To split them, go back to Questions."
        )
        return [Notice("unsplit", text)]

    def drop_impossible_split(self) -> None:
        """The user may go back and take the time column away."""
        reading = self._reading
        if self._offer_split and reading.steps and reading.attempt.imported and reading.attempt.intervals is None:
            self.gap.keep.click()

    def _lay_out(self, questions: tuple[Question, ...], columns: int) -> None:
        for stack in self._stacks:
            empty(stack)
        self.cards = {question.id: QuestionCard(question, self._reading) for question in questions}
        for place, card in enumerate(self.cards.values()):
            self._stacks[place % columns].addWidget(card)
        self._halves[1].setVisible(columns == 2)
        in_turns(self, lambda: order_tab_stops(self.window()))


class QuestionCard(QFrame):
    def __init__(self, question: Question, reading: Reading) -> None:
        super().__init__()
        styled(self, "card")
        self.question, self._reading = question, reading
        self.answers: dict[str, QRadioButton] = {}
        self.effects: dict[str, QLabel] = {}
        self._text = _asking(question.text)
        parts = column(self._text, margin=14, spacing=4)
        for option in question.options:
            cut = len(option.label) > LONGEST_ANSWER
            answer = self.answers[option.id] = QRadioButton(literal(option.label[:LONGEST_ANSWER] + "…" * cut))
            answer.setToolTip(tooltip(option.label * cut))
            answer.clicked.connect(partial(self._answer, option.id))
            self.effects[option.id] = label(role="muted")
            self.effects[option.id].setIndent(22)
            parts.addSpacing(2)
            parts.addLayout(column(answer, self.effects[option.id], spacing=0))
        self.setLayout(parts)
        self.setAccessibleName(question.text)

    def refresh(self, question: Question) -> None:
        self.question = question
        self._text.setText(question.text)
        if question.chosen and self._reading.settled:
            self.answers[question.chosen].setChecked(True)
        for option, effect in self.effects.items():
            if self._reading.effects:  # the last ones stay meanwhile, so that the page does not flicker
                effect.setText(self._reading.effects.get((question.id, option), ""))
                self.answers[option].setAccessibleDescription(effect.text())

    def _answer(self, option: str) -> None:
        self._reading.read_with(self.question.answered(self._reading.recipe, option))


class GapCard(QFrame):
    """Nothing is split unless the user says so."""

    def __init__(self, reading: Reading) -> None:
        super().__init__()
        styled(self, "card")
        self._reading = reading
        self._intervals: Intervals | None = None
        self.picker = GapPicker()
        self.keep, self.split = QRadioButton("No, keep them whole"), QRadioButton("Yes, after a pause of more than")
        self.keep.setChecked(True)
        self.advice = label()
        self._kept, self._split = label(role="muted", wrap=False), label(role="muted", wrap=False)
        self.keep.clicked.connect(self._apply)
        self.split.clicked.connect(self._apply)
        self.picker.edited.connect(self.split.click)
        answers = row(self.keep, None, self._kept), row(self.split, self.picker.editor, None, self._split)
        question = _asking("Should a long pause start a new session?")
        self.setLayout(column(question, self.advice, *answers, self.picker, margin=14, spacing=4, grow=self.picker))

    def refresh(self) -> None:
        imported, intervals = self._reading.attempt.imported, self._reading.attempt.intervals
        assert imported
        assert intervals
        if intervals is not self._intervals:
            self._intervals, proposal = intervals, intervals.idle_gap()
            chosen = self.picker.seconds() if self.split.isChecked() or not proposal else proposal
            self.picker.show_intervals(intervals, chosen)
            longest = duration(rounded(intervals.percentile(100)) if intervals.count > intervals.ties else 0)
            suggestion = f"Suggested: yes, after {duration(proposal)}. " if proposal else ""
            self.advice.setText(
                f"Pauses run to about {longest}, and the events on either side would count as following each other. "
                f"{suggestion}Click the histogram to try another gap."
            )
        sessions = imported.sequences.session_count
        self._kept.setText(counted(sessions, "session"))
        self._split.setText(counted(sessions + intervals.longer_than(self.picker.seconds()), "session"))

    def _apply(self) -> None:
        self._reading.prepare_with((SplitAtIdleGaps(seconds=self.picker.seconds()),) if self.split.isChecked() else ())


def _asking(text: str) -> QLabel:
    question = label(text)
    font = question.font()
    font.setBold(True)
    question.setFont(font)
    return question


def _wording(question: Question) -> tuple[str, ...]:
    return question.id, *(text for option in question.options for text in (option.id, option.label))
