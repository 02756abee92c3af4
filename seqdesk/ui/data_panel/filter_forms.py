"""Forms for the steps that split and filter sessions."""

from datetime import date, timedelta
from typing import Any, ClassVar

import numpy as np
from PySide6.QtCore import QDate
from PySide6.QtWidgets import QDateEdit

from seqdesk.core.intervals import USUAL_IDLE_GAP, Intervals
from seqdesk.core.preparation import FilterDates, FilterLength, FilterRange, FilterValues, SplitAtIdleGaps
from seqdesk.core.preparation.editing import column_of, labelled
from seqdesk.core.preparation.filters import DAY, EPOCH
from seqdesk.core.sequences import Sequences
from seqdesk.core.words import natural_key
from seqdesk.ui.data_panel.forms import StepForm, columns_of, needed, numeric_attributes
from seqdesk.ui.widgets.gap_picker import GapPicker
from seqdesk.ui.widgets.inputs import LARGEST, NumberBox

MOST_SORTED = 5_000


class GapForm(StepForm):
    title = "Split at idle gaps"
    help = "Starts a new session after a long pause. Look for a valley in the histogram, and click it."
    roomy = True

    @staticmethod
    def lacking(data: Sequences) -> str:
        return "times" if data.times is None else ""

    @staticmethod
    def survey(data: Sequences) -> Intervals:
        return Intervals.of(data)

    def build(self, step: SplitAtIdleGaps | None, survey: Intervals) -> None:
        self.picker = GapPicker()
        self.picker.show_intervals(survey, step.seconds if step else survey.idle_gap() or USUAL_IDLE_GAP)
        self.picker.edited.connect(self.edited)
        self.add_row("A pause of more than", self.picker.editor)
        self.rows.addRow(self.picker)

    def step(self) -> SplitAtIdleGaps:
        return SplitAtIdleGaps(seconds=self.picker.seconds())


class ValuesForm(StepForm):
    title = "Filter by actor or attribute"
    help = "Leave out teaching staff or test accounts, or keep only one condition."
    roomy = True

    def build(self, step: FilterValues | None, survey: Any) -> None:
        self.column = self.add_choice("Go by", columns_of(self.data), step.column if step else None)
        actions = {False: "Leave out the ticked ones", True: "Keep only the ticked ones"}
        self.keep = self.add_choice("Then", actions, bool(step and step.keep))
        self.values = self.add_list("Values", {})
        self.split = self.add_split_switch(bool(step and step.split))
        self._offer(step.values if step else ())
        self.column.currentIndexChanged.connect(lambda _: self._offer(()))

    def _offer(self, ticked: tuple[str | None, ...]) -> None:
        column, self._per_event = column_of(self.data, self.column.value())
        index, labels = labelled(column)
        if not self._per_event:
            labels = [labels[place] for place in np.flatnonzero(np.bincount(index + 1)[1:]).tolist()]
        if len(labels) <= MOST_SORTED and column.dtype.kind != "f":
            labels.sort(key=natural_key)
        blank: dict[str | None, str] = {None: "(empty)"} if index.min() < 0 else {}
        self.values.offer({**dict(zip(labels, labels, strict=True)), **blank}, ticked)
        self.rows.setRowVisible(self.split, self._per_event)

    def step(self) -> FilterValues:
        return FilterValues(
            column=self.column.value(),
            values=needed(self.values.values(), "Tick at least one."),
            keep=self.keep.value(),
            split=self._per_event and self.split.isChecked(),
        )


class _LimitsForm(StepForm):
    names: ClassVar[tuple[str, str]] = ("At least", "At most")

    def add_limits(self, boxes: list[Any], on: list[bool]) -> None:
        self.boxes = boxes
        self.switches = [self.add_limit(*limit) for limit in zip(self.names, boxes, on, strict=True)]

    def add_number_limits(self, given: tuple[Any, Any], offered: tuple[float, float], whole: bool) -> None:
        low, high = (1, LARGEST) if whole else (-1e15, 1e15)
        boxes = [NumberBox(name, low, high, whole) for name in self.names]
        for box, value, fallback in zip(boxes, given, offered, strict=True):
            box.setValue(fallback if value is None else value)
            box.setKeyboardTracking(True)
            box.valueChanged.connect(self.edited)
        self.add_limits(boxes, [given[0] is not None or given[1] is None, given[1] is not None])

    def limits(self, values: list[Any]) -> list[Any]:
        needed(any(switch.isChecked() for switch in self.switches), "Tick at least one limit.")
        return [value if switch.isChecked() else None for value, switch in zip(values, self.switches, strict=True)]


class RangeForm(_LimitsForm):
    title = "Filter by a number"
    help = "Keeps the sessions whose attribute lies within the limits, such as a grade of at least 50."

    @staticmethod
    def lacking(data: Sequences) -> str:
        return "" if numeric_attributes(data) else "a numeric attribute"

    def build(self, step: FilterRange | None, survey: Any) -> None:
        options = numeric_attributes(self.data)
        self.attribute = self.add_choice("Attribute", options, step.attribute if step else next(iter(options)))
        self.add_number_limits((step.low, step.high) if step else (None, None), self._extent(), whole=False)
        self.attribute.currentIndexChanged.connect(self._show_extent)

    def _extent(self) -> tuple[float, float]:
        values = self.data.attribute(self.attribute.value()).dropna()
        return (values.min(), values.max()) if len(values) else (0, 0)

    def _show_extent(self) -> None:
        for box, value in zip(self.boxes, self._extent(), strict=True):
            box.setValue(value)

    def step(self) -> FilterRange:
        low, high = self.limits([box.value() for box in self.boxes])
        return FilterRange(attribute=self.attribute.value(), low=low, high=high)


class LengthForm(_LimitsForm):
    title = "Filter by session length"
    help = "Keeps the sessions with this many events. They are counted before any repeats are collapsed."

    def build(self, step: FilterLength | None, survey: Any) -> None:
        given = (step.shortest, step.longest) if step else (None, None)
        self.add_number_limits(given, (2, int(self.data.lengths.max())), whole=True)

    def step(self) -> FilterLength:
        shortest, longest = self.limits([round(box.value()) for box in self.boxes])
        return FilterLength(shortest=shortest, longest=longest)


class DatesForm(_LimitsForm):
    title = "Filter by date"
    help = "Keeps the events from the start of the first day to the end of the last."
    names = ("First day", "Last day")

    @staticmethod
    def lacking(data: Sequences) -> str:
        return "" if data.dated else "dates"

    @staticmethod
    def survey(data: Sequences) -> list[date]:
        times = data.required_times()
        return [EPOCH + timedelta(days=int(time // DAY)) for time in (times.min(), times.max())]

    def build(self, step: FilterDates | None, survey: list[date]) -> None:
        given = [step.first, step.last] if step else survey
        boxes = []
        for name, day in zip(self.names, (given[0] or survey[0], given[1] or survey[1]), strict=True):
            box = QDateEdit(QDate(day.year, day.month, day.day))
            box.setCalendarPopup(True)
            box.setDisplayFormat("d MMMM yyyy")
            box.setAccessibleName(name)
            box.dateChanged.connect(self.edited)
            boxes.append(box)
        self.add_limits(boxes, [day is not None for day in given])

    def step(self) -> FilterDates:
        first, last = self.limits([box.date().toPython() for box in self.boxes])
        return FilterDates(first=first, last=last)
