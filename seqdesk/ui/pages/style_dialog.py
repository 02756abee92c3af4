"""The dialog for the colours, order, fonts and sizes of all figures. Each change shows at once."""

from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QFontDatabase, QIcon
from PySide6.QtWidgets import (
    QCheckBox,
    QColorDialog,
    QComboBox,
    QDialog,
    QDoubleSpinBox,
    QFormLayout,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from seqdesk.core.figures import Figure
from seqdesk.core.style import FONT_SIZES, SCALES, SIZES_CM, Style
from seqdesk.plots.colours import colour_of
from seqdesk.plots.drawing import states_in
from seqdesk.ui.theme import colour_icon
from seqdesk.ui.widgets.basics import button, column, label, row
from seqdesk.ui.widgets.dialogs import open_once

_KEPT_ON_RESET = ("order", "state_names", "layout", "positions", "hidden_edges")


class StyleDialog(QDialog):
    style_edited = Signal(object)  # the new Style

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Appearance of figures")
        self._style = Style()
        self._names: list[str] = []
        self.family = QComboBox(maxVisibleItems=16, minimumContentsLength=16)
        self.family.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.family.addItem("Default (Arial)", "")
        for family in filter(lambda family: not QFontDatabase.isPrivateFamily(family), QFontDatabase.families()):
            self.family.addItem(family, family)
        self.family.activated.connect(lambda _: self._edit(font_family=self.family.currentData()))
        self.numbers = {
            "font_size": self._number("font_size", FONT_SIZES, 0.5, " pt"),
            "node_scale": self._number("node_scale", SCALES, 0.1, " ×"),
            "edge_scale": self._number("edge_scale", SCALES, 0.1, " ×"),
        }
        self.saved_width = _spin_box(SIZES_CM, 0.5, " cm")
        self.saved_width.setValue(17)
        self.saved_width.setAccessibleName("Width of saved and copied figures")
        self.fixed_width = QCheckBox("Save at a width of")
        self.fixed_width.clicked.connect(self._edit_width)
        self.saved_width.valueChanged.connect(self._edit_width)
        self.switches = {"greyscale": QCheckBox("Greyscale"), "edge_labels": QCheckBox("Print weights on edges")}
        for name, switch in self.switches.items():
            switch.clicked.connect(lambda checked, name=name: self._edit(**{name: checked}))
        self.edge_colour = button("Change…", self._ask_edge_colour)
        self.names = QListWidget()
        self.names.setAccessibleName("Codes and states, with their colours")
        self.names.setUniformItemSizes(True)
        self.names.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.names.itemActivated.connect(self._ask_name_colour)
        self.names.currentRowChanged.connect(self._enable_buttons)
        self.colour_button = button("Colour…", self._ask_name_colour)
        self.up_button = button("Move up", lambda: self._move(-1))
        self.down_button = button("Move down", lambda: self._move(1))
        self.reset_button = button("Restore defaults", self._reset, tip="The order and dragged nodes stay as they are")
        self._lay_out()

    def _lay_out(self) -> None:
        form = QFormLayout(verticalSpacing=8, horizontalSpacing=12)
        form.addRow(label("All figures", "section"))
        form.addRow("Font", self.family)
        form.addRow("Text size", self.numbers["font_size"])
        form.addRow(self.fixed_width, self.saved_width)
        form.addRow(self.switches["greyscale"])
        form.addRow(label("Networks", "section"))
        form.addRow("Node size", self.numbers["node_scale"])
        form.addRow("Edge thickness", self.numbers["edge_scale"])
        form.addRow("Edge colour", self.edge_colour)
        form.addRow(self.switches["edge_labels"])
        self.edge_colour.setAccessibleName("Edge colour")
        buttons = row(self.colour_button, None, self.up_button, self.down_button)
        names = column(label("Colours and order", "section"), self.names, buttons, grow=self.names)
        body = row(form, names, spacing=24, grow=names)
        closing = row(self.reset_button, None, button("Close", self.accept, "primary"))
        self.setLayout(column(body, closing, spacing=14, margin=16, grow=body))

    def show_figure(self, figure: Figure | None, style: Style) -> None:
        self._style = style
        self.family.setCurrentIndex(max(self.family.findData(style.font_family), 0))
        for name, box in self.numbers.items():
            with QSignalBlocker(box):
                box.setValue(getattr(style, name))
        for name, switch in self.switches.items():
            switch.setChecked(getattr(style, name))
        self.fixed_width.setChecked(style.saved_width_cm is not None)
        self.saved_width.setEnabled(style.saved_width_cm is not None)
        with QSignalBlocker(self.saved_width):
            self.saved_width.setValue(style.saved_width_cm or self.saved_width.value())
        self.edge_colour.setIcon(colour_icon(style.edge_colour))
        self._show_names(list(dict.fromkeys([*states_in(figure), *style.order])))

    def set_colour(self, name: str, colour: QColor) -> None:
        self._edit(colours=self._style.colours | {name: colour.name()})

    def _show_names(self, names: list[str]) -> None:
        chosen = self._chosen
        self._names = names
        while self.names.count() > len(names):
            self.names.takeItem(len(names))
        icons: dict[str, QIcon] = {}
        for place, name in enumerate(names):
            item = self.names.item(place) or QListWidgetItem(self.names)
            colour = colour_of(name, self._style)
            item.setText(self._style.shown(name))
            item.setIcon(icons.get(colour) or icons.setdefault(colour, colour_icon(colour)))
        self.names.setCurrentRow(names.index(chosen) if chosen in names else 0)
        self._enable_buttons()

    @property
    def _chosen(self) -> str | None:
        place = self.names.currentRow()
        return self._names[place] if 0 <= place < len(self._names) else None

    def _enable_buttons(self) -> None:
        chosen, order = self._chosen, self._style.order
        self.colour_button.setEnabled(chosen is not None)
        self.up_button.setEnabled(chosen in order[1:])
        self.down_button.setEnabled(chosen in order[:-1])

    def _number(self, name: str, bounds: tuple[float, float], step: float, unit: str) -> QDoubleSpinBox:
        box = _spin_box(bounds, step, unit)
        box.valueChanged.connect(lambda value: self._edit(**{name: value}))
        return box

    def _move(self, step: int) -> None:
        """Swap with a neighbour. Both keep their colours, which their places would otherwise pick."""
        order = list(self._style.order)
        place = order.index(self._chosen or "")
        colours = {name: colour_of(name, self._style) for name in (order[place], order[place + step])}
        order[place], order[place + step] = order[place + step], order[place]
        self._edit(order=tuple(order), colours=self._style.colours | colours)

    def _ask_name_colour(self) -> None:
        if name := self._chosen:
            self._ask_colour(colour_of(name, self._style)).colorSelected.connect(lambda to: self.set_colour(name, to))

    def _ask_edge_colour(self) -> None:
        self._ask_colour(self._style.edge_colour).colorSelected.connect(lambda to: self._edit(edge_colour=to.name()))

    def _ask_colour(self, colour: str) -> QColorDialog:
        dialog = QColorDialog(QColor(colour), self)
        open_once(dialog)
        return dialog

    def _edit_width(self) -> None:
        self._edit(saved_width_cm=self.saved_width.value() if self.fixed_width.isChecked() else None)

    def _reset(self) -> None:
        self.style_edited.emit(Style(**{name: getattr(self._style, name) for name in _KEPT_ON_RESET}))

    def _edit(self, **changes: Any) -> None:
        self.style_edited.emit(self._style.model_copy(update=changes))


def _spin_box(bounds: tuple[float, float], step: float, unit: str) -> QDoubleSpinBox:
    box = QDoubleSpinBox(decimals=1, suffix=unit, singleStep=step, minimum=bounds[0], maximum=bounds[1])
    box.setKeyboardTracking(False)
    return box
