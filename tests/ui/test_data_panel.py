from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from seqdesk.core.preparation import (
    AttachAttributes,
    CollapseRepeats,
    DropCodes,
    FilterValues,
    GroupNumbers,
    RenameCodes,
    SplitAtIdleGaps,
)
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences
from seqdesk.plots.colours import colour_of
from seqdesk.ui import tasks
from seqdesk.ui.data_panel import DataPanel
from seqdesk.ui.data_panel.attribute_forms import cut_points
from seqdesk.ui.data_panel.pseudonym_dialog import PseudonymDialog
from seqdesk.ui.data_panel.step_dialog import FORMS
from seqdesk.ui.document import Document
from tests.projects import project_of

LOG = Sequences.from_lists(
    [["a", "b", "a", "<b>c</b>"], ["b", "b", "a"], ["<b>c</b>", "a"]],
    [[0, 5, 9000, 9005], [0, 1, 2], [90_000, 90_001]],
    ["Ana Ruiz", "Bo Lund", "Cy Voss"],
    {"arm": ["x", "y", "x"], "grade": [1, 2, 3]},
)


@pytest.fixture
def panel(qtbot):
    panel = DataPanel(Document(project_of(replace(LOG, dated=True)).computed("overview", Progress())))
    qtbot.addWidget(panel)
    panel.resize(1366, 690)
    panel.show()
    panel.settle = lambda: qtbot.waitUntil(lambda: not tasks.working(), timeout=60_000)
    panel.settle()
    return panel


def opened(panel, action, *arguments):
    action(*arguments)
    panel.settle()
    return panel.steps.dialog


def confirm(panel, qtbot):
    panel.steps.dialog.confirm.click()
    qtbot.waitUntil(lambda: panel.steps.dialog is None)
    panel.settle()
    return panel.document.project


def change(panel, *steps):
    panel.history.change_steps(steps)
    panel.settle()
    return panel.document.project


def colours(panel):
    style = panel.document.project.figure_style
    return {name: colour_of(name, style) for name in style.order}


@pytest.mark.parametrize(
    "kind", [kind for kind in FORMS if kind is not AttachAttributes], ids=lambda kind: kind.__name__
)
def test_each_step_can_be_added_and_reopens_as_it_was(panel, qtbot, kind):
    form = opened(panel, panel.steps.add_step, kind).form
    for name, ticked in {"codes": ["a"], "columns": ["arm"], "values": ["Bo Lund"]}.items():
        if hasattr(form, name):
            getattr(form, name).tick(ticked)
    if kind is RenameCodes:
        form.name.setText("new")
    project = confirm(panel, qtbot)
    [step] = project.steps
    assert type(step) is kind
    assert not project.is_current("overview")
    assert panel.steps.list.item(0).text().startswith(step.describe())
    assert panel.sessions.sequences is project.prepared.sequences
    if kind is not CollapseRepeats:
        assert opened(panel, panel.steps.edit.click).form.step() == step


def test_undo_makes_results_current_again_and_redo_repeats(panel):
    changed = change(panel, SplitAtIdleGaps(seconds=60))
    panel.steps.undo.click()
    panel.settle()
    assert panel.document.project.is_current("overview")
    assert not panel.steps.undo.isEnabled()
    panel.steps.redo.click()
    panel.settle()
    assert panel.document.project.steps == changed.steps
    assert panel.size_line.text().startswith("4 sessions")


def test_the_form_shows_the_effect_first_and_refuses_what_leaves_nothing(panel, qtbot):
    panel.codes.select("b")
    dialog = opened(panel, panel.codes.drop.click)
    qtbot.waitUntil(lambda: "effect" in dialog.messages.active)
    assert "In 1 place" in dialog.messages.active["warning"]
    dialog.form.codes.tick(LOG.names)
    dialog.confirm.click()
    qtbot.waitUntil(lambda: "error" in dialog.messages.active)
    assert not dialog.confirm.isEnabled()
    assert panel.document.project.steps == ()


def test_codes_are_ticked_by_mouse_and_keyboard(panel, qtbot):
    codes = opened(panel, panel.steps.add_step, DropCodes).form.codes
    view = codes.view
    qtbot.waitUntil(lambda: view.visualRect(view.model().index(1, 0)).isValid())
    qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=view.visualRect(view.model().index(1, 0)).center())
    qtbot.keyClick(view, Qt.Key.Key_Down)
    qtbot.keyClick(view, Qt.Key.Key_Space)
    assert codes.values() == ("a", "b")


def test_steps_move_but_collapsing_stays_last(panel):
    drop, split = DropCodes(codes=("b",)), SplitAtIdleGaps(seconds=60)
    change(panel, CollapseRepeats(), drop, split)
    panel.steps.list.setCurrentRow(0)
    opened(panel, panel.steps.down.click)
    assert panel.document.project.steps == (split, drop, CollapseRepeats())
    assert panel.steps.list.currentRow() == 1
    assert not panel.steps.down.isEnabled()


def test_removing_a_step_that_a_later_one_needs_is_refused(panel):
    steps = (GroupNumbers(attribute="grade", name="level"), FilterValues(column="level", values=("1 (up to 2)",)))
    change(panel, *steps)
    panel.steps.list.setCurrentRow(0)
    opened(panel, panel.steps.remove.click)
    assert "no attribute “level”" in panel.messages.active["error"]
    assert panel.document.project.steps == steps


def test_order_and_colour_outdate_nothing_and_stay_with_their_code(panel):
    before = colours(panel)
    panel.codes.select("b")
    panel.codes.up.click()
    panel.history.recolour({"a": "#123456"})
    before["a"] = "#123456"
    assert panel.document.project.is_current("overview")
    assert (list(colours(panel)), colours(panel)) == (["<b>c</b>", "b", "a"], before)
    panel.codes.codes.setData(panel.codes.codes.index(1, 0), "zeta")
    panel.settle()
    change(panel, *panel.document.project.steps, DropCodes(codes=("<b>c</b>",)))
    assert list(colours(panel).items()) == [("zeta", before["b"]), ("a", "#123456")]
    change(panel)
    assert colours(panel) == before


def test_saved_steps_load_again_and_other_files_are_refused(panel, tmp_path):
    panel.history.recolour({"a": "#123456"})
    saved = change(panel, DropCodes(codes=("b",)), CollapseRepeats())
    opened(panel, panel.steps.save_to, tmp_path / "steps.json")
    panel.history.recolour({"a": "#654321"})
    change(panel)
    opened(panel, panel.steps.load_from, tmp_path / "steps.json")
    assert (panel.document.project.steps, panel.document.project.style) == (saved.steps, saved.style)
    (tmp_path / "other.json").write_bytes(b'\xff{"steps": 1}')
    opened(panel, panel.steps.load_from, tmp_path / "other.json")
    assert "not a list of steps" in panel.messages.active["error"]
    assert panel.document.project.steps == saved.steps


def test_attaching_a_table_reports_who_did_not_match_and_leaves_contact_details_out(panel, qtbot, tmp_path):
    (tmp_path / "marks.csv").write_text(
        "No;Pupil;Email;Mark\n1;ana ruiz;a@x.example;7,5\n2;Bo Lund;b@x.example;6\n3;Di;;9\n"
    )
    dialog = opened(panel, panel.steps.add_step, AttachAttributes)
    dialog.form.read(tmp_path / "marks.csv")
    qtbot.waitUntil(lambda: "details" in dialog.messages.active, timeout=60_000)
    assert dialog.messages.active["details"] == "Not in the table: Cy Voss.\nOnly in the table: Di."
    attributes = confirm(panel, qtbot).sequences.attributes
    assert attributes["Mark"].fillna(0).tolist() == [7.5, 6, 0]
    assert "Email" not in attributes


def test_pseudonymising_cannot_be_undone(panel, qtbot):
    change(panel, FilterValues(column=None, values=("Bo Lund",), keep=False))
    opened(panel, panel.pseudonymise)
    panel.findChild(PseudonymDialog).confirm.click()
    qtbot.waitUntil(lambda: "done" in panel.messages.active, timeout=60_000)
    panel.settle()
    assert not panel.steps.undo.isEnabled()
    assert panel.steps.list.item(0).text().startswith("Leave out “Actor ")
    assert all(name.startswith("Actor ") for name in panel.sessions.sequences.actor_names)


def test_export_writes_the_prepared_data(panel, tmp_path):
    change(panel, DropCodes(codes=("a", "<b>c</b>")))
    opened(panel, panel.export, "basket", tmp_path / "data.txt")
    assert (tmp_path / "data.txt").read_text() == "1 1 1 b\n2 1 1 b\n2 2 1 b\n"
    opened(panel, panel.export, "long", tmp_path / "missing" / "data.csv")
    assert "data.csv" in panel.messages.active["error"]


@pytest.mark.parametrize(("text", "cuts"), [("50; 70", (50, 70)), ("50, 70,", (50, 70)), ("2,5 -1", (2.5, -1))])
def test_cut_points_as_typed(text, cuts):
    assert cut_points(text) == cuts
