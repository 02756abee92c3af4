import gc
import re
import shlex
import threading
import weakref
from dataclasses import replace

import pandas as pd
import pytest
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QImage, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QPushButton,
    QSlider,
)

from seqdesk.cli import main
from seqdesk.core.files import bundled
from seqdesk.core.preparation import CollapseRepeats, DropCodes
from seqdesk.core.progress import Progress
from seqdesk.core.query import Query
from seqdesk.core.result import Table
from seqdesk.core.sequences import Sequences
from seqdesk.export.formatting import formatted_rows
from seqdesk.methods.catalogue import ANALYSES
from seqdesk.project.storage import load_project, save_project
from seqdesk.ui import tasks
from seqdesk.ui.about import AboutBox
from seqdesk.ui.document import Document
from seqdesk.ui.guidance import HELP_PAGES, NEXT_STEPS, QUESTIONS
from seqdesk.ui.main_window import MainWindow
from seqdesk.ui.preferences import remember_file
from seqdesk.ui.theme import icon
from seqdesk.ui.widgets.tab_order import bring_into_view
from seqdesk.ui.widgets.table_view import TableView
from seqdesk.ui.wizard import ImportWizard
from tests.studies import RELEASED_PROJECTS

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def window(qtbot):
    window = MainWindow()
    window.resize(1366, 740)
    window.showNormal()
    window.begin([])
    tasks.finish_work()
    yield window
    if window.study:
        window.study.close()
    window.hide()
    window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def study(window, qtbot):
    qtbot.mouseClick(window.start_page.examples[0], LEFT)
    qtbot.waitUntil(
        lambda: window.study is not None and window.study.document.project.is_current("overview"), timeout=90_000
    )
    return window.study


@pytest.fixture
def held_lsa(monkeypatch):
    """Keeps the lag analysis running until the event is set."""
    release, analysis = threading.Event(), ANALYSES["lsa"]
    held = replace(analysis, run=lambda *given: release.wait() and analysis.run(*given))
    monkeypatch.setitem(ANALYSES, "lsa", held)
    yield release
    release.set()


def ran(study, name):
    study.workspace.run_page(name, {})
    tasks.finish_work()
    return study.workspace.open_page(name)


def test_a_question_on_the_start_page_is_answered_once_there_are_data(window, qtbot):
    qtbot.mouseClick(window.start_page.questions.choices[1], LEFT)
    qtbot.mouseClick(window.start_page.examples[0], LEFT)
    tasks.finish_work()
    assert window.study.workspace.front == "lsa"
    assert window.study.document.project.is_current("lsa")


def test_a_dropped_file_goes_through_the_wizard(window, qtbot):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(bundled("example_data") / "dialogue.csv"))])
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier))
    tasks.finish_work()
    wizard = window.findChild(ImportWizard)
    for _ in range(3):
        qtbot.waitUntil(lambda: wizard.forward.isEnabled(), timeout=60_000)
        wizard.forward.click()
        if wizard.project:
            break
    tasks.finish_work()
    assert window.study.document.project.sequences.session_count == 80


def test_guidance_names_only_what_exists():
    named = (
        {q.analysis for q in QUESTIONS} | set(NEXT_STEPS) | {n for steps in NEXT_STEPS.values() for n in steps.values()}
    )
    assert named <= set(ANALYSES)
    assert set(HELP_PAGES) <= {path.stem for path in bundled("docs").glob("*.md")}


def test_a_chain_is_one_click(study, qtbot):
    qtbot.mouseClick(ran(study, "lsa").reading.next_steps.itemAt(0).widget(), LEFT)
    tasks.finish_work()
    assert study.workspace.front == "tna"
    assert study.document.project.is_current("tna-above-chance")


def test_a_quick_analysis_follows_its_settings_and_a_slow_one_is_marked(study, qtbot):
    network = ran(study, "tna")
    network.form.set_value("model", "frequency")
    qtbot.waitUntil(lambda: network.results.result.table("transitions").frame.weight.max() > 1, timeout=30_000)
    lags = ran(study, "lsa")
    lags.form.set_value("max_lag", 1)
    assert "outdated" in lags.messages.active
    assert not lags.results.save_button.isEnabled()


@pytest.mark.parametrize("interruption", ["settings", "data", "cancel", "close"])
def test_an_interrupted_run_leaves_no_result(window, study, held_lsa, interruption):
    document, page = study.document, study.workspace.open_page("lsa")
    page.run()
    assert page.runner.busy
    seen = []
    document.changed.connect(lambda: seen.extend(document.project.runs))
    if interruption == "settings":
        page.form.set_value("max_lag", 1)
    elif interruption == "data":
        document.update(document.project.with_data(document.project.source, (CollapseRepeats(),), Progress()))
    elif interruption == "cancel":
        page.progress.cancel_button.click()
    else:
        document.mark_saved(document.project, bundled("example_data") / "never written.seqdesk")
        window.close_study()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    held_lsa.set()
    tasks.finish_work()
    assert "lsa" not in seen


def test_a_closed_study_frees_its_data_without_the_collector(window):
    """Objects that were alive when a library was loaded are frozen, so cycles among them are never collected."""
    window.open_example("dialogue.csv")
    tasks.finish_work()
    study = window.study
    for name in ("tna", "lsa", "spm"):
        ran(study, name).results.select(Query(codes=("Ask", "Explain")))
    study.workspace.open_panel("data")
    tasks.finish_work()
    data = weakref.ref(study.document.project.sequences.codes)
    study.document.mark_saved(study.document.project, bundled("example_data") / "never written.seqdesk")
    del study
    window.close_study()
    tasks.finish_work()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert data() is None


def test_the_wheel_changes_only_a_setting_that_has_the_focus(window, study, qtbot):
    box = ran(study, "lsa").form.editors["max_lag"].box
    before, middle = box.value(), box.rect().center().toPointF()
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    for focused, expected in ((window.study.workspace, before), (box, before + 1)):
        focused.setFocus()
        turn = QPoint(), QPoint(0, 120), Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
        QApplication.sendEvent(box, QWheelEvent(middle, middle, *turn, Qt.ScrollPhase.NoScrollPhase, False))
        assert box.value() == expected


@pytest.mark.parametrize("release", RELEASED_PROJECTS)
def test_every_result_of_an_earlier_release_can_be_explored_and_run_again(window, release):
    project = load_project(RELEASED_PROJECTS[release])
    study = window.show_study(Document(project))
    for name in project.runs:
        page = study.workspace.open_page(name)
        tasks.finish_work()
        assert f"SeqDesk {release} computed" in page.messages.active["release"]
        for item in page.results.chooser.buttons:
            page.results.show_item(item)
            if isinstance(item, Table):
                page.results.table_view.selectRow(0)
    study.workspace.open_page("lsa").lags.button(2).click()
    page = ran(study, "lsa")
    assert page.results.result.figure("z").panels[0].query.min_gap == 2
    assert page.run_button.text() == "Run again"
    assert ran(study, "lsa").run_button.text() == "Up to date"
    assert not study.document.project.is_current("tna-above-chance")


def test_a_failure_stays_in_its_panel(study):
    page = study.workspace.open_page("lsa-pattern")
    page.form.set_value("pattern", "Ask > <b Nothing &amp;")
    page.run()
    tasks.finish_work()
    assert "<b Nothing &amp;" in page.messages.active["error"]
    page.form.set_value("pattern", "Ask > Explain")
    assert ran(study, "lsa-pattern").messages.active == {}


def test_settings_that_contradict_each_other_cannot_be_run(study):
    page = study.workspace.open_page("hmm")
    page.form.set_value("min_states", 9)
    assert "settings" in page.messages.active
    assert not page.run_button.isEnabled()


def test_sorted_rows_select_and_save_what_they_show(study, tmp_path):
    results = ran(study, "tna").results
    table = results.result.table("transitions")
    results.show_item(table)
    results.table_view.sortByColumn(2, Qt.SortOrder.DescendingOrder)
    results.table_view.selectRow(0)
    results.save(tmp_path / "rows.csv")
    tasks.finish_work()
    top = table.frame["count"].max()
    assert results.occurrences.summary.text().startswith(f"Ask > Explain: {top} times")
    assert pd.read_csv(tmp_path / "rows.csv")["count"][0] == top


def test_a_figure_saves_at_300_dpi(study, tmp_path):
    ran(study, "tna").results.save(tmp_path / "network.png")
    tasks.finish_work()
    assert round(QImage(str(tmp_path / "network.png")).dotsPerMeterX() * 0.0254) == 300


def test_the_copied_command_gives_the_same_table(study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study.workspace.open_page("lsa").form.set_value("seed", 9)
    page = ran(study, "lsa")
    save_project(study.document.project, tmp_path / "my study.seqdesk", Progress())
    study.document.mark_saved(study.document.project, tmp_path / "my study.seqdesk")
    tasks.finish_work()
    assert main([*shlex.split(page.reading.command)[1:], "--tables-only"]) == 0
    assert pd.read_csv("results/cells.csv").null_mean.tolist() == pytest.approx(
        page.results.result.table("cells").frame.null_mean.tolist()
    )


def test_a_closed_panel_comes_back_and_the_layout_is_restored(window, study):
    workspace = study.workspace
    workspace.docks["spm"].close()
    workspace.docks["hmm"].setFloating(True)
    project = replace(study.document.project, window_state=workspace.layout_text())
    workspace.open_panel("spm")
    assert workspace.docks["spm"].isVisible()
    window.resize(1366, 740)
    workspace.reset_layout()
    tasks.finish_work()
    assert not workspace.docks["hmm"].isFloating()
    assert window.width() == 1366
    reopened = type(workspace)(type(study.document)(project))
    assert reopened.docks["hmm"].isFloating()
    assert reopened.docks["spm"].isHidden()
    reopened.deleteLater()


def test_every_page_fits_a_small_screen_and_names_its_controls(window, study):
    study.workspace.open_panel("data")
    for name in ANALYSES:
        study.workspace.open_page(name)
    tasks.finish_work()
    for dock in study.workspace.docks.values():
        assert dock.panel.minimumSizeHint().width() <= 1280
        assert dock.panel.minimumSizeHint().height() <= 620
    controls = [
        c for kind in (QAbstractItemView, QAbstractSpinBox, QComboBox, QSlider) for c in window.findChildren(kind)
    ]
    controls += [button for button in window.findChildren(QAbstractButton) if not button.text()]
    reachable = [c for c in controls if c.focusPolicy() & Qt.FocusPolicy.TabFocus and c.window() is window]
    assert len(reachable) > 100
    assert [(c, c.parent()) for c in reachable if not c.accessibleName()] == []


def test_panels_side_by_side_fit_the_window_and_run_follows_the_focus(window, study, qtbot):
    workspace, lags = study.workspace, ran(study, "lsa")
    workspace.open_panel("data")
    qtbot.waitUntil(lambda: not lags.isVisible())
    workspace.addDockWidget(Qt.DockWidgetArea.TopDockWidgetArea, workspace.docks["lsa"])
    qtbot.waitUntil(lambda: lags.isVisible() and lags.width() < 760)
    assert window.minimumSizeHint().width() < 1024
    assert workspace.front == "data"
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    lags.results.figure_view.setFocus()
    qtbot.waitUntil(lambda: workspace.front == "lsa")


def test_enlarge_gives_the_figure_the_whole_panel(study, qtbot):
    page = ran(study, "tna")
    page.results.enlarge_button.click()
    qtbot.waitUntil(lambda: page.results.figure_view.width() > 0.9 * study.workspace.width())
    assert study.workspace.open_page("tna-bootstrap").run_button.isVisible()
    study.workspace.open_page("tna").results.enlarge_button.click()
    assert page.reading.isVisible()
    assert page.run_button.isVisible()


def test_tab_follows_the_page_from_top_to_bottom(study):
    page = ran(study, "lsa")
    results, chain = page.results, [page.form.editors["max_lag"].box]
    while (following := chain[-1].nextInFocusChain()) is not chain[0]:
        chain.append(following)
    seen = [*results.chooser.buttons.values(), *page.lags.buttons(), results.figure_view, results.copy_button]
    assert sorted(seen, key=chain.index) == seen


def test_the_rows_of_lists_do_not_overlap(window):
    window.show_help("patterns")
    about = AboutBox(window)
    about.show()
    for names in (window.help_window().contents, about.names):
        first, second = (names.visualItemRect(names.item(place)) for place in (0, 1))
        assert second.top() - first.top() == names.sizeHintForRow(0) > names.fontMetrics().height() + 6


def test_a_narrow_list_of_occurrences_shows_the_whole_match(page_for, qtbot):
    codes = ["The status of the submission has been viewed", "Course module viewed", "Course viewed"]
    results = page_for("tna", Sequences.from_lists([codes * 4] * 3)).results
    shown = results.occurrences.list
    shown.setFixedWidth(400)
    results.select(Query(codes=tuple(codes)))
    qtbot.waitUntil(lambda: shown.found is not None and shown.width() == 400)
    assert shown.events_before == 0
    assert shown.label_width + 3 * shown.widest_chip <= 400


def test_a_warning_is_not_said_twice(page_for):
    reading = page_for("tna-bootstrap", Sequences.from_lists([list("ABAB")] * 2)).reading
    assert "too_little_data" in reading.notices.active
    assert reading.reading.text() == ""
    assert "too few actors to resample" in reading.methods.text()


def test_the_manual_has_its_pictures():
    names = re.findall(r"!\[.*]\((.*)\)", (bundled("docs") / "first-study.md").read_text(encoding="utf-8"))
    assert {QImage(bundled("docs") / name).width() for name in names} == {1366}


def test_an_untested_row_has_no_verdict(qtbot):
    frame = pd.DataFrame({"p": [0.01, 0.5, None], "stable": [True, False, False]})
    table, view = Table(name="edges", title="Edges", frame=frame), TableView()
    qtbot.addWidget(view)
    view.show_table(table)
    assert [view.cells.text(row, 1) for row in range(3)] == ["Yes", "No", ""]
    assert formatted_rows(table, ["stable"]) == [["Yes"], ["No"], [""]]


def test_one_refusal_does_not_stop_the_other_updates(window, study):
    document = study.document
    study.workspace.run_page("lsa-pattern", {"pattern": "Ask > Explain"})
    ran(study, "lsa")
    document.update(document.project.with_data(document.project.source, (DropCodes(codes=("Ask",)),), Progress()))
    study.run_all()
    tasks.finish_work()
    assert document.project.is_current("lsa")
    assert window.messages.active["error"].startswith("Not updated: “Lag sequential: Steps of a pattern”. There is no")
    window.messages.findChild(QAbstractButton).click()
    assert window.messages.active == {}


def test_fifty_runs_leave_no_threads_widgets_or_results_behind(study):
    page, results, counts = study.workspace.open_page("lsa"), [], []
    for seed in range(50):
        page.form.set_value("seed", seed + 2)
        results.append(weakref.ref(ran(study, "lsa").results.result))
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        counts.append((threading.active_count(), len(tasks._alive), len(QApplication.allWidgets())))
    assert counts[-1][:2] == counts[4][:2]
    assert counts[-1][2] <= max(count[2] for count in counts[:10]) + 10  # a reading may have a notice more
    gc.collect()
    assert sum(result() is not None for result in results) <= 2


def test_occurrences_give_no_count_that_differs_from_the_weight(study):
    study.workspace.run_page("tna", {"model": "co-occurrence"})
    results = ran(study, "tna").results
    results.select(results.result.table("transitions").query_of(1))
    tasks.finish_work()
    assert results.occurrences.summary.text() == "Agree > Ask: examples in this order"


def test_the_focus_stays_in_the_page_after_run_and_is_never_out_of_sight(window, study, qtbot):
    window.activateWindow()
    page = study.workspace.open_page("hmm-clusters")
    tasks.finish_work()
    page.run_button.setFocus()
    qtbot.waitUntil(page.run_button.hasFocus)
    qtbot.keyClick(page.run_button, Qt.Key.Key_Space)
    tasks.finish_work()
    assert page.results.isAncestorOf(QApplication.focusWidget())
    bottom = page.reading.copy_methods
    page.reading.setMinimumHeight(3000)
    page.reading.layout().insertStretch(0, 9)
    qtbot.waitUntil(lambda: bottom.visibleRegion().isEmpty())
    bring_into_view(bottom)
    assert not bottom.visibleRegion().isEmpty()


def test_every_icon_can_be_drawn(window, study):
    panel = study.workspace.open_panel("data")
    tasks.finish_work()
    icons = [button.icon() for button in panel.findChildren(QPushButton) if button.isVisible() and not button.text()]
    assert len(icons) >= 4
    icons += map(icon, ["copy", "save", "table", "figure"])
    assert not any(picture.pixmap(16).isNull() for picture in icons)


def test_recent_files_of_one_name_show_their_folders(window, tmp_path):
    for path in ("spring/log.csv", "autumn/log.csv", "autumn/grades.csv"):
        remember_file(tmp_path / path)
        tasks.finish_work()
    window.start_page.show_recent()
    texts = {button.text() for button in window.start_page.findChildren(QPushButton)}
    assert {"log.csv in spring", "log.csv in autumn", "grades.csv"} <= texts


def test_the_table_of_actors_opens_on_the_patterns(study):
    columns = ran(study, "spm-actors").results.table_view.cells.columns
    assert [name.split()[0] for name in (columns[0], columns[1], columns[-1])] == ["actor", "instances", "positions"]
