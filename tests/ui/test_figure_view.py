from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QTextDocument

from seqdesk.core.figures import Heatmap, HeatmapPanel
from seqdesk.core.query import Query
from seqdesk.core.style import Style
from seqdesk.core.words import split_pattern
from seqdesk.plots.chips import paint_chips
from seqdesk.plots.colours import colour_of
from seqdesk.ui.tasks import finish_work, in_turns
from seqdesk.ui.widgets.figure_view import FigureView
from tests.plots import gallery
from tests.plots.inspection import drawn, faults, place_of

STYLE = Style(order=gallery.SHORT)
LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def view(qtbot):
    view = FigureView()
    qtbot.addWidget(view)
    view.resize(800, 520)
    view.show()
    return view


def show(view, figure, style):
    view.show_figure(figure, style)
    finish_work()


def at(view, text):
    finish_work()
    view.grab()
    return view.mapFromScene(place_of(view.item.canvas, text))


def drag(qtbot, view, start, end):
    qtbot.mousePress(view.viewport(), LEFT, pos=start)
    for step in (0.5, 1.0):
        qtbot.wait(15)
        qtbot.mouseMove(view.viewport(), start + (end - start) * step)
    qtbot.mouseRelease(view.viewport(), LEFT, pos=end)


def clicked(qtbot, view, point, signal):
    with qtbot.waitSignal(signal) as caught:
        qtbot.mouseClick(view.viewport(), LEFT, pos=point)
    return caught.args[0]


@pytest.mark.parametrize("kind", gallery.KINDS)
def test_every_kind_fits_a_laptops_view_without_scrolling(view, kind):
    show(view, kind(), STYLE)
    view.grab()
    assert faults(view.item.canvas) == []
    assert view.verticalScrollBar().maximum() == view.horizontalScrollBar().maximum() == 0


def test_many_rows_scroll_and_the_keyboard_zooms(qtbot, view):
    show(view, gallery.bars(gallery.long_names(80)), STYLE)
    qtbot.waitUntil(lambda: view.verticalScrollBar().maximum() > 0)
    assert view.horizontalScrollBar().maximum() == 0
    qtbot.keyClick(view, Qt.Key.Key_Down)
    assert view.verticalScrollBar().value() > 0
    fitted = view.transform().m11()
    qtbot.keyClick(view, Qt.Key.Key_Plus)
    assert view.transform().m11() == pytest.approx(1.25 * fitted)
    qtbot.keyClick(view, Qt.Key.Key_0)
    assert view.transform().m11() == fitted


def test_a_clicked_cell_is_selected_and_stays_outlined_when_the_view_shrinks(qtbot, view):
    show(view, gallery.heatmap(), STYLE)
    assert clicked(qtbot, view, at(view, "8.3*"), view.selected) == Query(("EXPLAIN", "ELABORATE"))
    before = view.item.canvas
    view.resize(600, 300)
    qtbot.waitUntil(lambda: view.item.canvas is not before)
    assert view.item.chosen.path().contains(place_of(view.item.canvas, "8.3*"))


def test_a_clicked_edge_is_selected(qtbot, view):
    show(view, gallery.network(), STYLE)
    assert clicked(qtbot, view, at(view, "0.55"), view.selected) == Query(("OFFTASK", "EXPLAIN"))
    assert not view.item.chosen.path().isEmpty()
    show(view, gallery.state_graph(), STYLE)
    assert view.item.chosen.path().isEmpty()
    assert clicked(qtbot, view, at(view, "0.37"), view.selected) == Query(view.figure.states[:2], in_derived=True)


def test_a_clicked_pattern_is_selected(qtbot, view):
    figure = replace(gallery.pattern_dots(), query=Query(max_gap=2))
    show(view, figure, STYLE)
    first = split_pattern(figure.categories[0])
    assert clicked(qtbot, view, at(view, first[0]), view.selected) == Query(first, max_gap=2)


def test_a_dragged_node_follows_the_pointer_and_keeps_its_place_in_other_networks(qtbot, view):
    show(view, gallery.network(), STYLE)
    other, goal = at(view, "EXAMPLE"), at(view, "ASK") + QPoint(30, 150)
    with qtbot.waitSignal(view.style_edited) as edited:
        drag(qtbot, view, at(view, "ASK"), goal)
    assert (at(view, "ASK") - goal).manhattanLength() <= 3
    assert at(view, "EXAMPLE") == other
    lags = drawn(gallery.lag_diagram(), edited.args[0])
    assert place_of(lags, "ASK").y() > place_of(lags, "EXPLAIN").y()


def test_a_value_is_picked_on_a_histogram_by_click_or_drag(qtbot, view):
    show(view, gallery.histogram(), STYLE)
    minute, hour = (at(view, text) - QPoint(0, 60) for text in ("1 min", "1 h"))
    assert clicked(qtbot, view, minute, view.value_picked) == pytest.approx(60, rel=0.05)
    with qtbot.waitSignal(view.value_picked) as picked:
        drag(qtbot, view, minute, hour)
    assert picked.args[0] == pytest.approx(3600, rel=0.05)


def test_markup_in_a_tooltip_stays_text(qtbot, view):
    show(view, gallery.bars(gallery.AWKWARD), Style())
    qtbot.wait(15)
    qtbot.mouseMove(view.viewport(), at(view, "<b>x</b>"))
    qtbot.waitUntil(lambda: bool(view.item.toolTip()))
    shown = QTextDocument()
    shown.setHtml(view.item.toolTip())
    assert shown.toPlainText() == "<b>x</b>\nEvents: 2,179"


@pytest.mark.parametrize("codes", [("ASK", "OFFTASK"), ("ASK", "x" * 90), ("ASK",) * 40])
def test_chips_stay_within_their_room(codes):
    image = QImage(300, 24, QImage.Format.Format_RGB32)
    image.fill(0xFFFFFFFF)
    with QPainter(image) as painter:
        paint_chips(painter, QRectF(0, 0, 200, 24), codes, STYLE)
    assert image.pixelColor(QPointF(2, 12).toPoint()).name() == colour_of("ASK", STYLE)
    assert {image.pixelColor(x, 12).name() for x in range(202, 300)} == {"#ffffff"}


def test_nothing_of_an_earlier_drawing_stays_after_resizing(view, qtbot):
    names = tuple(f"Code number {place}" for place in range(8))
    panel = HeatmapPanel(values=np.arange(64.0).reshape(8, 8))
    labels = {"row_label": "Given", "column_label": "Target", "value_label": "z"}
    show(view, Heatmap(name="z", title="z", caption="", rows=names, columns=names, panels=(panel,), **labels), STYLE)
    for size in ((200, 250), (200, 403), (200, 300), (200, 420), (390, 200), (390, 366)):
        view.resize(*size)
        finish_work()
        cached = view.grab().toImage()
        for mode in (view.item.CacheMode.NoCache, view.item.CacheMode.DeviceCoordinateCache):
            view.item.setCacheMode(mode)
        assert view.grab().toImage() == cached


def test_only_the_last_of_several_figures_is_drawn_and_never_under_another_name(view):
    show(view, gallery.network(), STYLE)
    for figure in (gallery.bars(), gallery.heatmap()):
        view.show_figure(figure, STYLE)
        assert view.item.canvas.labels == []
    finish_work()
    assert place_of(view.item.canvas, "8.3*").x() > 0


def test_a_change_that_comes_while_a_figure_is_being_drawn_is_not_lost(qtbot, view):
    figure = gallery.network(gallery.SHORT, 4)
    view.show_figure(figure, STYLE)
    in_turns(view, lambda: view.show_figure(figure, STYLE.model_copy(update={"greyscale": True})))
    finish_work()
    assert view.item.canvas.style.greyscale
