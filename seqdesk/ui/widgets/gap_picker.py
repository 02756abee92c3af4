"""Choosing an idle gap on the histogram of the times between events."""

import math

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from seqdesk.core.figures import Rule
from seqdesk.core.intervals import USUAL_IDLE_GAP, Intervals
from seqdesk.core.style import Style
from seqdesk.core.words import TIME_UNITS, duration, time_unit
from seqdesk.ui.widgets.basics import column
from seqdesk.ui.widgets.editors import DurationEditor
from seqdesk.ui.widgets.figure_view import FigureView


class GapPicker(QWidget):
    """The histogram. Its owner places `editor`, in which the same value can be typed."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._intervals: Intervals | None = None
        self.editor = DurationEditor("Idle gap")
        self.editor.setFixedWidth(160)
        self.editor.set_value(USUAL_IDLE_GAP)
        self.editor.edited.connect(self._take)
        self.view = FigureView()
        self.view.value_picked.connect(lambda seconds: self.editor.set_value(rounded(seconds)))
        self.setLayout(column(self.view))

    def seconds(self) -> float:
        return max(self.editor.value(), 0.001)

    def show_intervals(self, intervals: Intervals, seconds: float) -> None:
        self._intervals = intervals
        self.editor.blockSignals(True)
        self.editor.set_value(seconds)
        self.editor.blockSignals(False)
        self._draw()

    def _take(self) -> None:
        self._draw()
        self.edited.emit()

    def _draw(self) -> None:
        if self._intervals:
            rule = Rule(value=self.seconds(), label=duration(self.seconds()))
            self.view.show_figure(self._intervals.histogram((rule,)), Style())


def rounded(seconds: float) -> float:
    """To two digits of a handy unit: nobody reports a gap of 1,837 s."""
    unit = TIME_UNITS[time_unit(seconds)]
    amount = max(seconds / unit, 1)
    return round(amount, min(1 - math.floor(math.log10(amount)), 0)) * unit
