"""The strip of controls above a figure."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QSlider, QWidget

from seqdesk.core.figures import Figure, Floats, Network, StateGraph
from seqdesk.core.style import Style
from seqdesk.plots.network.positions import force_positions, node_names, with_positions
from seqdesk.plots.network.selection import drawable, threshold
from seqdesk.ui.pages.style_dialog import StyleDialog
from seqdesk.ui.widgets.basics import button, frame, label, row, tooltip

_LAYOUTS = {"circle": "Circle", "force": "Force"}
_MOST_STOPS = 100


class FigureControls(QWidget):
    style_edited = Signal(object)  # the new Style

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._figure: Figure | None = None
        self._style = Style()
        self._stops = np.zeros(1)
        self.dialog: StyleDialog | None = None
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMinimumWidth(50)
        self.least = QDoubleSpinBox()
        self.least.setKeyboardTracking(False)
        self.least.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.least.setFixedWidth(68)
        for widget in (self.slider, self.least):
            widget.setAccessibleName("Hide edges weaker than")
            widget.setToolTip(tooltip("Changes only the drawing, which says what is left out. No number changes."))
        self.layouts = QComboBox()
        self.layouts.setAccessibleName("Layout")
        self.layouts.addItems(list(_LAYOUTS.values()))
        self.layouts.setToolTip(tooltip("Force draws linked nodes together. You can also drag any node."))
        self.reset_button = button("Reset positions", self._lay_out, tip="Put dragged nodes back")
        self._edge_part = frame(row(label("Hide below", wrap=False), self.slider, self.least, grow=self.slider))
        self._edge_part.setMaximumWidth(350)
        self._node_part = frame(row(self.layouts, self.reset_button))
        strip = row(self._edge_part, self._node_part, None, spacing=10)
        strip.setStretch(0, 4)
        self.setLayout(strip)
        self._pause = QTimer(self, singleShot=True, interval=20)  # a dragged slider outruns the drawing
        self._pause.timeout.connect(self._hide_edges)
        self.slider.valueChanged.connect(lambda stop: self.least.setValue(float(self._stops[stop])))
        self.least.valueChanged.connect(lambda _: self._pause.isActive() or self._pause.start())
        self.layouts.activated.connect(lambda _: self._lay_out())
        self.show_figure(None, self._style)

    def show_figure(self, figure: Figure | None, style: Style) -> None:
        if figure is not self._figure:
            self._pause.stop()
        self._figure, self._style = figure, style
        drawn = (isinstance(figure, Network) and bool(figure.panels and figure.nodes)) or isinstance(figure, StateGraph)
        self._edge_part.setVisible(drawn)
        self.setVisible(drawn)
        self._node_part.setVisible(drawn and isinstance(figure, Network))
        if drawn and isinstance(figure, Network | StateGraph) and not self._pause.isActive():
            self._show_threshold(drawable(figure).sizes, threshold(figure, style))
        self.layouts.setCurrentText(_LAYOUTS[style.layout])
        self.reset_button.setEnabled(bool(style.positions))
        if self.dialog:
            self.dialog.show_figure(figure, style)

    def open_dialog(self) -> None:
        if self.dialog is None:
            self.dialog = StyleDialog(self)
            self.dialog.style_edited.connect(self._edit)
        self.dialog.show_figure(self._figure, self._style)
        self.dialog.open()

    def _show_threshold(self, sizes: Floats, least: float) -> None:
        self._stops = _stops(sizes)
        self._edge_part.setEnabled(bool(len(sizes)))
        largest = float(sizes.max(initial=0)) or 1.0
        with QSignalBlocker(self.slider), QSignalBlocker(self.least):
            self.slider.setRange(0, len(self._stops) - 1)
            if not self.slider.isSliderDown():
                self.slider.setValue(int(abs(self._stops - least).argmin()))
            self.least.setDecimals(_decimals(sizes))
            self.least.setRange(0, max(2 * largest, least))
            self.least.setSingleStep(10.0 ** np.floor(np.log10(largest) - 1))
            self.least.setValue(least)

    def _hide_edges(self) -> None:
        if self._figure:
            hidden = self._style.hidden_edges | {self._figure.name: self.least.value()}
            self._edit(self._style.model_copy(update={"hidden_edges": hidden}))

    def _lay_out(self) -> None:
        layout = list(_LAYOUTS)[self.layouts.currentIndex()]
        style = self._style.model_copy(update={"layout": layout, "positions": {}})
        if layout == "force" and isinstance(self._figure, Network):  # stored, so that other networks follow this one
            style = with_positions(style, node_names(self._figure), force_positions(self._figure))
        self._edit(style)

    def _edit(self, style: Style) -> None:
        self.show_figure(self._figure, style)
        self.style_edited.emit(style)


def _decimals(sizes: Floats) -> int:
    if (sizes % 1 == 0).all():
        return 0
    return int(np.clip(2 - np.floor(np.log10(sizes.max() / 2)), 1, 8))


def _stops(sizes: Floats) -> Floats:
    """Round thresholds from 0 to the largest weight, each of which hides some more edges."""
    if not len(sizes):
        return np.zeros(1)
    units = np.maximum(10.0 ** np.floor(np.log10(sizes) - 1), 10.0 ** -_decimals(sizes))
    stops = np.unique(np.append(np.round(np.floor(sizes / units + 1e-9) * units, 8), 0))
    return stops[np.unique(np.linspace(0, len(stops) - 1, _MOST_STOPS).round().astype(int))]
