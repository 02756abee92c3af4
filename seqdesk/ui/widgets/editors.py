"""An input widget for each kind of setting."""

import re
from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QSizePolicy, QWidget

from seqdesk.core.sequences import MAPPED_GROUP, Sequences
from seqdesk.core.settings import Declaration
from seqdesk.core.words import ARROW, TIME_UNITS, exact_unit, quote_code
from seqdesk.ui.theme import styled
from seqdesk.ui.widgets.basics import column, label, literal, row
from seqdesk.ui.widgets.inputs import LARGEST, Choice, NumberBox

FITTING_CHARACTERS = 28


class Editor(QWidget):
    """Emits `edited` when the user changes the value."""

    edited = Signal()

    def value(self) -> Any:
        raise NotImplementedError

    def set_value(self, value: Any) -> None:
        raise NotImplementedError

    def offer(self, sequences: Sequences) -> None:
        """Take the codes or attributes to choose from."""


class _Switch(Editor):
    def __init__(self, declared: Declaration) -> None:
        super().__init__()
        self.box = QCheckBox(literal(declared.label))
        self.box.toggled.connect(self.edited)
        self.setLayout(row(self.box))

    def value(self) -> bool:
        return self.box.isChecked()

    def set_value(self, value: bool) -> None:
        self.box.setChecked(value)


def _as_entries(choices: Mapping[Any, str]) -> dict[Any, str]:
    """Choices are worded for sentences. In a list they start with a capital, unless with a symbol such as z."""
    return {
        value: re.sub(r"^[a-z](?=\w)|^a(?= )", lambda first: first[0].upper(), text) for value, text in choices.items()
    }


class _Picker(Editor):
    def __init__(self, declared: Declaration) -> None:
        super().__init__()
        self._kind = declared.look.kind
        self._off = {None: declared.look.off} if declared.optional else {}
        self._mapped: str | None = None
        self.box = Choice(declared.label, {**self._off, **_as_entries(declared.look.choices)})
        self.box.currentIndexChanged.connect(self.edited)
        self.setLayout(row(self.box))

    def offer(self, sequences: Sequences) -> None:
        if self._kind == "plain":
            return
        kinds = {"code": sequences.names, "outcome": sequences.numeric_attributes}
        names = kinds.get(self._kind, list(sequences.attributes))
        options: dict[Any, str] = {**self._off, **{name: name for name in names}}
        if self._kind == "group":
            # One entry stands for the mapped group, be that an attribute or none.
            options = {MAPPED_GROUP: options.pop(sequences.group, "Choose…"), **options}
            self._mapped = sequences.group
        self.box.offer(options)

    def value(self) -> Any:
        return self.box.value()

    def set_value(self, value: Any) -> None:
        self.box.set_value(MAPPED_GROUP if self._kind == "group" and value == self._mapped else value)


class _Number(Editor):
    def __init__(self, declared: Declaration) -> None:
        super().__init__()
        self._whole = declared.type is int
        bounds, margin = declared.bounds, 1 if self._whole else 1e-9
        low = bounds.get("ge", bounds.get("gt", -LARGEST) + margin)
        high = bounds.get("le", bounds.get("lt", LARGEST) - margin)
        self.box = NumberBox(declared.label, low, high, self._whole)
        if declared.default and not self._whole and abs(declared.default) < 1:
            self.box.setSingleStep(0.01)
        self.box.valueChanged.connect(self.edited)
        self.setLayout(row(self.box))

    def value(self) -> float:
        return round(self.box.value()) if self._whole else self.box.value()

    def set_value(self, value: float) -> None:
        self.box.setValue(value)


class DurationEditor(Editor):
    """Seconds, typed in any unit."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.box = NumberBox(name)
        self.unit = Choice(f"{name}: unit", {unit: unit for unit in TIME_UNITS})
        self.unit.set_value("s")
        self.unit.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.box.valueChanged.connect(self.edited)
        self.unit.activated.connect(self.edited)
        self.setLayout(row(self.box, self.unit, spacing=4, grow=self.box))

    def value(self) -> float:
        return round(self.box.value() * TIME_UNITS[self.unit.value()], 6)

    def set_value(self, value: float) -> None:
        if value != self.value():
            self.unit.set_value(exact_unit(value))
            self.box.setValue(value / TIME_UNITS[self.unit.value()])


class _Text(Editor):
    def __init__(self, declared: Declaration) -> None:
        super().__init__()
        self._blank = None if declared.optional else ""
        self.box = QLineEdit()
        self.box.setAccessibleName(declared.label)
        self.box.editingFinished.connect(self.edited)
        self._parts = column(self.box, spacing=4)
        self.setLayout(self._parts)

    def value(self) -> str | None:
        return self.box.text() or self._blank

    def set_value(self, value: str | None) -> None:
        self.box.setText(value or "")


class _Pattern(_Text):
    def __init__(self, declared: Declaration) -> None:
        super().__init__(declared)
        self.box.setPlaceholderText("Codes with > between them")
        self.codes = Choice(f"{declared.label}: add a code")
        self.codes.activated.connect(self._append)
        self._whole = label(role="muted")  # the box has room for only one long code
        self._whole.hide()
        self.box.textChanged.connect(self._show_whole)
        self._parts.addWidget(self._whole)
        self._parts.addWidget(self.codes)

    def _show_whole(self, text: str) -> None:
        self._whole.setText(text)
        self._whole.setVisible(len(text) > FITTING_CHARACTERS)

    def offer(self, sequences: Sequences) -> None:
        self.codes.offer({None: "Add a code…", **{name: name for name in sequences.names}})

    def _append(self) -> None:
        if (code := self.codes.value()) is not None:
            self.box.setText(ARROW.join(filter(None, [self.box.text().strip(), quote_code(code)])))
            self.codes.set_value(None)
            self.edited.emit()


class _Limit(Editor):
    """A number that can be switched off."""

    def __init__(self, declared: Declaration, inner: Editor) -> None:
        super().__init__()
        self.inner = inner
        styled(self, "limit")  # a number that is switched off is not shown, or it would be taken to apply
        fallback = 60.0 if declared.look.kind == "seconds" else declared.bounds.get("ge", 1)
        inner.set_value(next(v for v in (declared.look.suggested, declared.default, fallback) if v is not None))
        self.off = QCheckBox(literal(declared.look.off))
        self.off.setAccessibleName(f"{declared.label}: {declared.look.off}")
        self.off.toggled.connect(inner.setDisabled)
        self.off.toggled.connect(self.edited)
        inner.edited.connect(self.edited)
        short = len(declared.look.off) <= 14
        self.setLayout(row(inner, self.off, spacing=8, grow=inner) if short else column(self.off, inner, spacing=4))

    def value(self) -> Any:
        return None if self.off.isChecked() else self.inner.value()

    def set_value(self, value: Any) -> None:
        self.off.setChecked(value is None)
        if value is not None:
            self.inner.set_value(value)


def editor_for(declared: Declaration) -> Editor:
    kind = declared.look.kind
    if declared.look.choices or kind in ("code", "group", "attribute", "outcome"):
        return _Picker(declared)
    if declared.type is bool:
        return _Switch(declared)
    if declared.type is str:
        return _Pattern(declared) if kind == "pattern" else _Text(declared)
    number = DurationEditor(declared.label) if kind == "seconds" else _Number(declared)
    return _Limit(declared, number) if declared.optional else number
