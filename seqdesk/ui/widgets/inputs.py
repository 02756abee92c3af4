"""The drop-down list and the number box of every form."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QValidator, QWheelEvent
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QSizePolicy, QWidget

LARGEST = 2**31 - 1


def _takes_wheel(widget: QWidget, event: QWheelEvent) -> bool:
    """Scrolling a form must not change the values that pass under the pointer."""
    event.setAccepted(widget.hasFocus())
    return widget.hasFocus()


def _prepare(widget: QWidget, name: str) -> None:
    widget.setAccessibleName(name)
    widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    widget.setMinimumWidth(64)


class Choice(QComboBox):
    """A drop-down list of values with labels."""

    def __init__(self, name: str, options: dict[Any, str] | None = None) -> None:
        super().__init__()
        _prepare(self, name)
        self._options: dict[Any, str] = {}
        self.offer(options or {})

    def wheelEvent(self, event: QWheelEvent) -> None:
        if _takes_wheel(self, event):
            super().wheelEvent(event)

    def offer(self, options: dict[Any, str]) -> None:
        if list(options.items()) != list(self._options.items()):
            self._options = options
            self.clear()
            self.addItems(list(options.values()))

    def showPopup(self) -> None:
        widest = max(map(self.fontMetrics().horizontalAdvance, self._options.values()), default=0)
        self.view().setMinimumWidth(min(widest + 50, 600))
        super().showPopup()

    def value(self) -> Any:
        return list(self._options)[self.currentIndex()] if self._options else None

    def set_value(self, value: Any) -> None:
        if value not in self._options:
            self.offer({**self._options, value: f"{value} (not in the data)" if value else "Choose…"})
        self.setCurrentIndex(list(self._options).index(value))


class NumberBox(QDoubleSpinBox):
    """Shows no trailing zeros, and takes a point or a comma as the decimal mark."""

    def __init__(self, name: str, low: float = 0, high: float = LARGEST, whole: bool = False) -> None:
        super().__init__()
        _prepare(self, name)
        self.setDecimals(0 if whole else 9)
        self.setRange(low, high)
        self.setKeyboardTracking(False)
        self.setCorrectionMode(QDoubleSpinBox.CorrectionMode.CorrectToNearestValue)
        self.setSingleStep(0.01 if high <= 1 and not whole else 1)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if _takes_wheel(self, event):
            super().wheelEvent(event)

    def textFromValue(self, value: float) -> str:
        return f"{value:.9f}".rstrip("0").rstrip(".")

    def valueFromText(self, text: str) -> float:
        try:
            return float(text.replace(",", "."))
        except ValueError:
            return self.value()

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        digits = text.removeprefix("-") if self.minimum() < 0 else text
        if self.decimals():
            digits = digits.replace(",", ".").replace(".", "", 1)
        if digits and not digits.isdecimal():
            return QValidator.State.Invalid, text, position
        within = digits and self.minimum() <= self.valueFromText(text) <= self.maximum()
        return QValidator.State.Acceptable if within else QValidator.State.Intermediate, text, position
