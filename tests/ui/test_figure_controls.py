from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog

from seqdesk.core.figures import NetworkPanel
from seqdesk.core.style import Style
from seqdesk.plots.colours import colour_of
from seqdesk.plots.network.selection import shown_weights, threshold
from seqdesk.ui.pages.figure_controls import FigureControls
from tests.plots import gallery

STYLE = Style(order=gallery.SHORT)


@pytest.fixture
def controls(qtbot):
    controls = FigureControls()
    qtbot.addWidget(controls)
    controls.show()
    return controls


@pytest.fixture
def edit(qtbot, controls):
    """The Style that an action gives, as a project file would bring it back."""

    def style_after(action):
        with qtbot.waitSignal(controls.style_edited) as edited:
            action()
        return Style.model_validate_json(edited.args[0].model_dump_json())

    return style_after


def test_only_networks_have_the_slider_and_showing_edits_nothing(qtbot, controls):
    dense = gallery.network(gallery.short_names(30))
    with qtbot.assertNotEmitted(controls.style_edited, wait=50):
        controls.show_figure(dense, STYLE)
    assert controls.least.value() == threshold(dense, STYLE) > 0
    for figure, slider, layouts in ((dense, 1, 1), (gallery.state_graph(), 1, 0), (gallery.bars(), 0, 0)):
        controls.show_figure(figure, STYLE)
        assert (controls.slider.isVisible(), controls.layouts.isVisible()) == (slider, layouts)


@pytest.mark.parametrize("unit", [1, 5000, 1e-4])
def test_the_slider_goes_step_by_step_from_all_edges_to_the_strongest(qtbot, controls, edit, unit):
    figure = replace(gallery.network(), panels=(NetworkPanel(weights=gallery.network().panels[0].weights * unit),))
    controls.show_figure(figure, STYLE)
    counts = []
    for key in (Qt.Key.Key_PageUp, Qt.Key.Key_Right, Qt.Key.Key_End, Qt.Key.Key_Home):
        style = edit(lambda key=key: qtbot.keyClick(controls.slider, key))
        counts.append((shown_weights(figure, style)[0] > 0).sum())
    assert 36 == counts[3] > counts[0] > counts[1] > counts[2] == 1


def test_the_force_layout_is_stored_for_other_networks_and_can_be_undone(qtbot, controls, edit):
    controls.show_figure(gallery.network(), STYLE)
    style = edit(lambda: qtbot.keyClick(controls.layouts, Qt.Key.Key_Down))
    assert (style.layout, set(style.positions)) == ("force", set(gallery.SHORT))
    assert edit(lambda: qtbot.keyClick(controls.layouts, Qt.Key.Key_Up)) == STYLE
    controls.show_figure(gallery.network(), STYLE.model_copy(update={"positions": {"ASK": (0.0, 0.0)}}))
    assert edit(controls.reset_button.click) == STYLE


def test_the_dialog_edits_and_restores(controls, edit):
    figure = gallery.state_graph()
    controls.show_figure(figure, STYLE)
    controls.open_dialog()
    dialog = controls.dialog
    assert edit(lambda: dialog.numbers["font_size"].setValue(11)).font_size == 11
    assert edit(dialog.switches["greyscale"].click).greyscale
    assert edit(dialog.fixed_width.click).saved_width_cm == 17
    dialog.colour_button.click()
    picker = dialog.findChild(QColorDialog)
    picker.setCurrentColor(QColor("#123456"))
    assert edit(picker.accept).colours == {figure.states[0]: "#123456"}
    assert edit(dialog.reset_button.click) == STYLE


def test_a_moved_code_keeps_its_colour(controls, edit):
    controls.show_figure(gallery.bars(), STYLE)
    controls.open_dialog()
    assert not controls.dialog.up_button.isEnabled()
    edit(controls.dialog.down_button.click)
    style = edit(controls.dialog.down_button.click)
    assert style.order[:3] == ("EXPLAIN", "EXAMPLE", "ASK")
    assert all(colour_of(code, style) == colour_of(code, STYLE) for code in gallery.SHORT)
