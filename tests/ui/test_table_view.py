from itertools import accumulate

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from seqdesk.core.result import Table
from seqdesk.ui.tasks import finish_work
from seqdesk.ui.widgets.column_widths import Width, fitted
from seqdesk.ui.widgets.table_view import TableView

WIDTHS = st.lists(st.tuples(st.integers(20, 200), st.integers(0, 300)), min_size=1, max_size=9)


@given(WIDTHS, st.integers(200, 1500))
def test_no_column_is_cut_by_the_edge_or_below_its_least_width(pairs, room):
    widths = [Width(least, least + more) for least, more in pairs]
    given = fitted(widths, room)
    assert all(width >= wanted.least for width, wanted in zip(given, widths, strict=True))
    assert sum(given) <= room or room in accumulate(given)
    assert (sum(given) <= room) == (sum(width.least for width in widths) <= room)


@pytest.fixture
def view(qtbot):
    qtbot.addWidget(view := TableView())
    view.resize(700, 300)
    view.show()
    return view


def edges(numbers):
    columns = {"from": ["A long code " * 9], "to": "Another long code " * 9} | {f"n{n}": 1234.5 for n in range(numbers)}
    return Table(name="t", title="T", frame=pd.DataFrame(columns | {"p_adjusted": 0.01, "significant": True}))


@pytest.mark.parametrize(("numbers", "place"), [(1, 4), (12, 3)])
def test_the_verdict_is_in_sight_beside_long_codes(view, numbers, place):
    view.show_table(edges(numbers), all_columns=False)
    finish_work()
    assert view.cells.columns[:2] == ["from", "to"]
    assert view.cells.columns[place] == "significant"
    assert view.columnViewportPosition(place) + view.columnWidth(place) <= view.viewport().width()
    view.copy()
    assert QApplication.clipboard().text().splitlines()[0].endswith("Adjusted p\tSignificant")


def test_a_width_that_the_user_set_outlasts_resizing(view):
    view.show_table(edges(1))
    view.resize(900, 300)
    assert view.columnWidth(0) > 200
    view.setColumnWidth(0, 77)
    view.resize(1000, 300)
    assert view.columnWidth(0) == 77


def test_a_summary_writes_each_metric_in_its_own_way(view):
    frame = pd.DataFrame({"metric": ["Nodes", "Density"], "value": [9, 0.8125]})
    view.show_table(Table(name="t", title="T", frame=frame))
    assert [view.cells.text(row, 1) for row in range(2)] == ["9", "0.812"]


@pytest.mark.parametrize("distinct", [3, 255, 256, 70_000])
@pytest.mark.parametrize("order", Qt.SortOrder)
def test_text_sorts_as_pandas_does_with_empty_cells_last(view, distinct, order):
    places = np.random.default_rng(1).permutation(np.tile(np.arange(-1, distinct), 2))
    texts = pd.Series(pd.Categorical.from_codes(places, [f"code {place:05}" for place in range(distinct)]))
    view.show_table(Table(name="t", title="T", frame=pd.DataFrame({"code": texts})))
    view.sortByColumn(0, order)
    finish_work()
    expected = texts.sort_values(ascending=order == Qt.SortOrder.AscendingOrder, kind="stable")
    assert view.cells.rows.tolist() == expected.index.tolist()


def test_only_headings_near_the_view_are_asked_for(view, monkeypatch):
    asked = set()
    monkeypatch.setattr("seqdesk.ui.widgets.table_cells.heading", lambda _, name: asked.add(name) or name)
    view.show_table(edges(3000))
    finish_work()
    assert 2 < len(asked) < 30
    assert view.horizontalHeader().height() > view.fontMetrics().height()
