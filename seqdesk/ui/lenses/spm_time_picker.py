"""Choosing a time limit as a percentile of the log's own intervals."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QSizePolicy, QWidget

from seqdesk.core.figures import Rule
from seqdesk.core.intervals import Intervals
from seqdesk.core.sequences import Sequences
from seqdesk.core.style import Style
from seqdesk.core.words import duration
from seqdesk.methods.spm.time_limits import coarseness, times_since_start
from seqdesk.ui.tasks import TaskRunner
from seqdesk.ui.widgets.basics import button, column, label, row
from seqdesk.ui.widgets.editors import DurationEditor
from seqdesk.ui.widgets.figure_view import FigureView
from seqdesk.ui.widgets.inputs import Choice, NumberBox
from seqdesk.ui.widgets.messages import Messages

USUAL_PERCENTILE = 75


class TimePicker(QDialog):
    picked = Signal(float)

    def __init__(
        self, parent: QWidget, title: str, sequences: Sequences, limit: float | None, from_start: bool
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self._sequences, self._limit = sequences, limit
        self._intervals: Intervals | None = None
        self.runner, self.messages, self.view = TaskRunner(self), Messages(), FigureView()
        self.source = Choice("Intervals", {False: "Between neighbouring events", True: "From a session’s first event"})
        self.percentile, self.editor = NumberBox("Percentile", 0, 100), DurationEditor("Limit")
        self.summary = label("Measuring the intervals…", "muted")
        self.use_button = button("Use this limit", self._use, "primary")
        self._lay_out()
        self.source.set_value(from_start)
        self.percentile.setValue(USUAL_PERCENTILE)
        self.source.activated.connect(self._measure_anew)
        self.percentile.valueChanged.connect(self._take_percentile)
        self.editor.edited.connect(lambda: self._set(self.editor.value()))
        self.view.value_picked.connect(self._take_click)
        self.runner.failed.connect(self.messages.error)
        self._measure()

    def _lay_out(self) -> None:
        self.view.setAccessibleName("Histogram of the intervals")
        self.percentile.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.percentile.setFixedWidth(80)
        self.editor.setFixedWidth(170)
        self.use_button.setDefault(True)
        names = [label(text, wrap=False) for text in ("Intervals", "Percentile", "Limit")]
        choices = row(names[0], self.source, names[1], self.percentile, names[2], self.editor, grow=self.source)
        buttons = row(None, button("Cancel", self.reject), self.use_button)
        parts = (choices, self.view, self.summary, self.messages, buttons)
        self.setLayout(column(*parts, spacing=10, margin=14, grow=self.view))
        self.resize(720, 480)

    def _measure_anew(self) -> None:
        self._limit = None
        self._measure()

    def _measure(self) -> None:
        measure, sequences = times_since_start if self.source.value() else Intervals.of, self._sequences
        self._intervals = None
        self.use_button.setEnabled(False)
        self.runner.start(lambda _: measure(sequences), self._show)

    def _show(self, intervals: Intervals) -> None:
        if not intervals.count:
            self.summary.setText("No session has two events, so there are no intervals to pick from.")
            return
        self._intervals = intervals
        self.use_button.setEnabled(True)
        if self._limit is None:
            self._take_percentile()
        else:
            self._set(self._limit)

    def _take_percentile(self) -> None:
        if self._intervals:
            self._set(self._intervals.percentile(self.percentile.value()), keep_percentile=True)

    def _take_click(self, seconds: float) -> None:
        """Snaps to a whole percentile, which a paper can report."""
        if self._intervals:
            self.percentile.setValue(round(self._share_within(self._intervals, seconds)))

    def _set(self, seconds: float, keep_percentile: bool = False) -> None:
        self._limit, intervals = seconds, self._intervals
        if intervals is None:
            return
        share = self._share_within(intervals, seconds)
        for widget in (self.editor, self.percentile):
            widget.blockSignals(True)
        self.editor.set_value(seconds)
        if not keep_percentile:
            self.percentile.setValue(round(share, 1))
        for widget in (self.editor, self.percentile):
            widget.blockSignals(False)
        figure = intervals.histogram((Rule(value=seconds, label=duration(seconds)),) if seconds else ())
        if self.source.value():
            figure = replace(figure, x_label="Time since the session’s first event")
        self.view.show_figure(figure, Style())
        ties = f" Not drawn: {intervals.ties:,} of zero length." if intervals.ties else ""
        self.summary.setText(
            f"{share:.1f}% of the {intervals.count:,} intervals are at most {duration(seconds)}. "
            f"Click or drag on the histogram to move the limit.{ties}"
        )
        self.messages.post("coarse-clock", coarseness(intervals.resolution, seconds))

    @staticmethod
    def _share_within(intervals: Intervals, seconds: float) -> float:
        return 100 * (1 - intervals.longer_than(seconds) / intervals.count)

    def _use(self) -> None:
        self.picked.emit(self._limit)
        self.accept()
