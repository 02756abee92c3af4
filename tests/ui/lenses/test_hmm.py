import numpy as np
import pytest

from benchmarks.hmm_logs import drawn, planted_model
from seqdesk.methods.hmm import clusters, states
from seqdesk.ui.lenses.hmm import StateNames


@pytest.fixture
def sequences():
    rng = np.random.default_rng(1)
    return drawn([planted_model(2, 4, rng)], 30, 40, rng)[0]


@pytest.fixture
def page(page_for, sequences):
    return page_for("hmm", sequences, max_states=3, restarts=8, folds=None)


def rename(page, *names):
    page.rename_button.click()
    dialog = next(dialog for dialog in page.findChildren(StateNames) if dialog.isVisible())
    for field, name in zip(dialog.fields.values(), names, strict=True):
        field.setText(name)
    dialog.confirm.click()
    return dialog


def test_a_click_shows_another_number_of_states_without_fitting(page, qtbot, monkeypatch):
    assert page.sizes.checkedButton().text() == "2 (recommended)"
    monkeypatch.delattr(states, "search")
    page.sizes.button(3).click()
    qtbot.waitUntil(lambda: page.results.result.derived.code_count == 3, timeout=60_000)
    assert page.sizes.checkedId() == 3


def test_a_click_shows_another_number_of_clusters_without_fitting(page_for, sequences, qtbot, monkeypatch):
    page = page_for("hmm-clusters", sequences, max_clusters=2, restarts=8)
    monkeypatch.delattr(clusters, "search")
    page.sizes.button(2).click()
    qtbot.waitUntil(lambda: len(page.results.result.table("clusters").frame) == 2, timeout=60_000)
    assert page.sizes.checkedId() == 2


def test_names_reach_tables_and_reading_outdate_nothing_and_can_be_taken_back(page):
    first, second = page.results.result.derived.names
    rename(page, "<b>Reading</b>", "")
    assert page.document.project.style.state_names == {first: "<b>Reading</b>"}
    assert page.results.result.table("states").frame["state"].tolist() == ["<b>Reading</b>", second]
    assert any("<b>Reading</b>" in sentence for sentence in page.results.result.reading)
    assert page.document.project.is_current("hmm")
    rename(page, " ", "")
    assert page.document.project.style.state_names == {}


def test_two_states_cannot_share_a_name(page):
    dialog = rename(page, "Work", "Work")
    assert dialog.problem.isVisible()
    assert page.document.project.style.state_names == {}
    dialog.reject()
