"""What the forms of all steps share."""

from typing import Any, ClassVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from seqdesk.core.errors import UserError
from seqdesk.core.preparation import Step
from seqdesk.core.sequences import Sequences
from seqdesk.ui.widgets.basics import label
from seqdesk.ui.widgets.check_list import CheckList
from seqdesk.ui.widgets.inputs import Choice, NumberBox


class Unfinished(UserError):
    """The form still needs something from the user. That is no fault, and is shown as a hint."""


class StepForm(QWidget):
    """Built from the data that reach the step, and the step so far, if any."""

    edited = Signal()
    title: ClassVar[str]
    help: ClassVar[str]
    roomy: ClassVar[bool] = False  # holds a list or a figure

    def __init__(self, data: Sequences, step: Any, survey: Any) -> None:
        super().__init__()
        self.data = data
        self.rows = QFormLayout(self)
        self.rows.setContentsMargins(0, 0, 0, 0)
        self.rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.build(step, survey)

    @staticmethod
    def lacking(data: Sequences) -> str:
        """What these data would need for the step; empty if it can be used."""
        return ""

    @staticmethod
    def survey(data: Sequences) -> Any:
        """Whatever the form shows that takes time to work out. Runs on a worker."""

    def build(self, step: Any, survey: Any) -> None:
        raise NotImplementedError

    def step(self) -> Step:
        raise NotImplementedError

    def add_row(self, name: str, box: QWidget) -> None:
        title = label(name, wrap=False)
        title.setMinimumHeight(box.sizeHint().height())
        self.rows.addRow(title, box)

    def add_text(self, name: str, text: str) -> QLineEdit:
        box = QLineEdit(text)
        box.setAccessibleName(name)
        box.textChanged.connect(self.edited)
        self.add_row(name, box)
        return box

    def add_choice(self, name: str, options: dict[Any, str], value: Any) -> Choice:
        box = Choice(name, options)
        box.set_value(value)
        box.currentIndexChanged.connect(self.edited)
        self.add_row(name, box)
        return box

    def add_number(self, name: str, value: float, low: float, high: float, whole: bool = False) -> NumberBox:
        box = NumberBox(name, low, high, whole)
        box.setValue(value)
        box.setKeyboardTracking(True)
        box.valueChanged.connect(self.edited)
        self.add_row(name, box)
        return box

    def add_list(self, name: str, options: dict[Any, str], ticked: Any = ()) -> CheckList:
        box = CheckList(name, options, ticked)
        box.edited.connect(self.edited)
        self.rows.addRow(box)
        return box

    def add_split_switch(self, on: bool) -> QCheckBox:
        box = QCheckBox("End the session at a removed event, instead of joining its neighbours")
        box.setChecked(on)
        box.toggled.connect(self.edited)
        self.rows.addRow(box)
        return box

    def add_limit(self, name: str, box: QWidget, on: bool) -> QCheckBox:
        """A value that counts only while its box is ticked."""
        switch = QCheckBox(name)
        switch.setChecked(on)
        switch.setMinimumHeight(box.sizeHint().height())
        box.setEnabled(on)
        switch.toggled.connect(box.setEnabled)
        switch.toggled.connect(self.edited)
        self.rows.addRow(switch, box)
        return switch


def needed(value: Any, hint: str) -> Any:
    if not value:
        raise Unfinished(hint)
    return value


def columns_of(data: Sequences) -> dict[str | None, str]:
    """None stands for the actor."""
    return {None: "The actor", **{name: name for name in (*data.attributes, *data.event_columns)}}


def numeric_attributes(data: Sequences) -> dict[str, str]:
    return {name: name for name in data.numeric_attributes}
