import json
import threading
from collections import Counter

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLabel

from seqdesk.core.files import bundled
from seqdesk.core.preparation import DropCodes, FilterRange, SplitAtIdleGaps
from seqdesk.importing.importer import Pasted
from seqdesk.ui import tasks
from seqdesk.ui.wizard import ImportWizard, reading
from seqdesk.ui.wizard.dialog import CHECK, COLUMNS, QUESTIONS
from seqdesk.ui.wizard.pickers import SeveralDialog
from tests.reference import SHARED, shared

EXPECTED = json.loads((SHARED / "inputs/expected.json").read_text("utf-8")) if SHARED.is_dir() else {}
SMALL = "student,action,tool\nAna,read,pen\nAna,write,pen\nBo,write,ink\nBo,read,pen\n"


@pytest.fixture
def wizard_for(qtbot):
    def build(*files, wait=True, **options):
        wizard = ImportWizard([Pasted(file) if isinstance(file, str) else file for file in files], **options)
        qtbot.addWidget(wizard)
        wizard.show()
        qtbot.waitUntil(lambda: not tasks._turns)
        wizard.settle = lambda: qtbot.waitUntil(lambda: not tasks.working(), timeout=120_000)
        if wait:
            wizard.settle()
        return wizard

    return build


def go_on(wizard):
    assert wizard.forward.isEnabled()
    wizard.forward.click()
    wizard.settle()


def finish(wizard):
    for _ in range(CHECK + 1):
        if wizard.project is None:
            go_on(wizard)
    assert wizard.result() == wizard.DialogCode.Accepted
    return wizard.project.sequences


def pick(wizard, box, text):
    box.setCurrentIndex(box.findText(text))
    assert box.currentText() == text
    box.activated.emit(box.currentIndex())
    wizard.settle()


@pytest.mark.parametrize("name", EXPECTED)
def test_the_wizard_gives_the_right_reading(wizard_for, name):
    wizard = wizard_for(shared(f"inputs/{name}"))
    right = EXPECTED[name]
    if "combined codes" in right.get("alternatives", {}):
        assert wizard.sessions.sequences.event_count == right["alternatives"]["combined codes"]["events"]
        go_on(wizard)
        wizard.questions.cards["simultaneous"].answers["written-order"].click()
        wizard.settle()
    sequences = finish(wizard)
    assert Counter(sequences.names[code] for code in sequences.codes) == right["codes"]
    assert sorted(sequences.lengths) == right["session_lengths"]
    assert right["first_session"] in [sequences.session(place)[:10] for place in range(sequences.session_count)]
    assert wizard.project.source.file_names == (name,)
    assert wizard.project.steps == ()


def test_a_moodle_log_is_split_as_proposed_and_its_rows_accounted_for(wizard_for):
    wizard = wizard_for(shared("inputs/moodle_log.csv"))
    assert wizard.columns.pickers["code"].currentText() == "Event name"
    go_on(wizard)
    gap = wizard.questions.gap
    assert "Suggested: yes, after 30 min" in gap.advice.text()
    assert "of over 30 min" in wizard.questions.unsplit()[0].text
    gap.picker.view.value_picked.emit(1187.0)
    wizard.settle()
    assert gap.split.isChecked()
    assert wizard.questions.unsplit() == []
    assert "35 sessions" in wizard.outcome.text()
    go_on(wizard)
    assert [total.text() for total in wizard.check.totals.values()] == ["203", "3", "200", "2 Oct 2023 to 1 Nov 2023"]
    assert wizard.check.cells.frame["Event name"].tolist() == ["Course backup created"] * 3
    assert finish(wizard).session_count == 35
    assert wizard.project.steps == (SplitAtIdleGaps(seconds=1200),)


def test_taking_the_times_away_takes_the_split_back(wizard_for):
    wizard = wizard_for(shared("inputs/moodle_log.csv"))
    go_on(wizard)
    wizard.questions.gap.split.click()
    wizard.back.click()
    pick(wizard, wizard.columns.pickers["time"], "None")
    assert finish(wizard).session_count == 10


def test_each_answer_does_what_its_preview_said(wizard_for, qtbot):
    wizard = wizard_for(shared("inputs/ena_onehot.csv"))
    go_on(wizard)
    qtbot.waitUntil(lambda: bool(wizard.reading.effects), timeout=60_000)
    card = wizard.questions.cards["simultaneous"]
    assert card.effects["written-order"].text() == "223 events, 6 codes"
    card.answers["written-order"].click()
    wizard.settle()
    assert card.answers["written-order"].isChecked()
    sequences = finish(wizard)
    assert (sequences.event_count, sequences.code_count) == (223, 6)
    assert wizard.project.source.recipe.simultaneous == "written-order"


def test_columns_of_pasted_text_can_be_changed_and_changed_back(wizard_for):
    wizard = wizard_for(SMALL)
    pick(wizard, wizard.columns.pickers["code"], "tool")
    assert wizard.sessions.sequences.names == ("ink", "pen")
    assert wizard.columns.cells.uses["tool"] == "Code"
    wizard.columns.guess_again.click()
    wizard.settle()
    pick(wizard, wizard.columns.pickers["session"], "Several columns…")
    several = wizard.findChild(SeveralDialog)
    several.names.tick(["student", "tool"])
    several.accept()
    wizard.settle()
    sequences = finish(wizard)
    assert (sequences.names, sequences.lengths.tolist()) == (("read", "write"), [2, 1, 1])


def test_a_choice_that_breaks_the_reading_is_named_and_can_be_taken_back(wizard_for):
    wizard = wizard_for(SMALL)
    pick(wizard, wizard.columns.pickers["time"], "tool")
    assert "tool" in wizard.messages.active["error"]
    assert not wizard.forward.isEnabled()
    assert wizard.sessions.sequences is None
    pick(wizard, wizard.columns.pickers["time"], "None")
    assert finish(wizard).event_count == 4


def test_an_unreadable_file_says_why_and_cannot_be_imported(wizard_for, tmp_path):
    (tmp_path / "log.csv").touch()
    wizard = wizard_for(tmp_path / "log.csv")
    assert "empty" in wizard.messages.active["error"]
    wizard.accept()
    assert wizard.project is None
    assert not wizard.forward.isEnabled()


def test_a_question_from_the_end_of_a_large_file_is_seen_before_importing(wizard_for, tmp_path):
    rows = "".join(f"student{row // 1000},{('reading', 'writing')[row % 2]}\n" for row in range(300_000))
    (tmp_path / "log.csv").write_text(f"student,action\n{rows}student0,READING\n")
    wizard = wizard_for(tmp_path / "log.csv")
    assert wizard.outcome.text().startswith("The start of the file")
    assert not wizard.reading.attempt.questions
    wizard.show_page(CHECK)
    wizard.accept()
    wizard.settle()
    wizard.accept()
    assert wizard.project is None
    assert "unseen" in wizard.messages.active
    go_on(wizard)
    assert (wizard.page, list(wizard.questions.cards)) == (QUESTIONS, ["spellings"])
    assert finish(wizard).event_count == 300_001


def test_reading_can_be_stopped_and_taken_up_again(wizard_for, monkeypatch):
    held, read = threading.Event(), reading.import_files
    monkeypatch.setattr(reading, "import_files", lambda *args, **more: held.wait(60) and read(*args, **more))
    wizard = wizard_for(SMALL, wait=False)
    wizard.reading.runner.cancel()
    held.set()
    assert wizard.forward.text() == "Read again"
    go_on(wizard)
    assert wizard.page == COLUMNS
    assert finish(wizard).event_count == 4


def test_new_data_for_a_project_go_through_its_recipe_and_steps(wizard_for):
    first = wizard_for(SMALL)
    pick(first, first.columns.pickers["code"], "tool")
    finish(first)
    recipe, steps = first.project.source.recipe, (DropCodes(codes=("ink",)),)
    second = wizard_for(SMALL + "Cy,read,chalk\n", recipe=recipe, steps=steps)
    assert finish(second).names == ("chalk", "pen")
    assert second.project.steps == steps
    unfit = wizard_for(SMALL, recipe=recipe, steps=(FilterRange(attribute="grade", low=1),))
    unfit.show_page(CHECK)
    assert "no attribute “grade”" in unfit.messages.active["error"]
    assert unfit.reading.finished is None


def test_every_control_is_named_and_no_label_takes_markup(wizard_for, qtbot):
    wizard = wizard_for(bundled("example_data") / "learning_log.csv")
    while wizard.project is None:
        controls = [w for kind in (QComboBox, QAbstractSpinBox, QAbstractItemView) for w in wizard.findChildren(kind)]
        assert all(control.accessibleName() for control in controls if control.isVisible() and control.focusPolicy())
        assert all(b.text() for b in wizard.findChildren(QAbstractButton) if b.isVisible() and b.focusPolicy())
        assert {label.textFormat() for label in wizard.findChildren(QLabel)} == {Qt.TextFormat.PlainText}
        assert wizard.minimumSizeHint().height() < 700
        page = wizard.page
        qtbot.keyClick(wizard, Qt.Key.Key_Return)
        wizard.settle()
        assert wizard.project or wizard.page > page


def test_enter_goes_on_from_the_first_page(wizard_for):
    wizard = wizard_for(SMALL)
    assert wizard.focusWidget() is wizard.forward


def test_roles_taken_for_actors_are_pointed_out(wizard_for):
    wizard = wizard_for(shared("inputs/boris_aggregated.tsv"))
    assert "choose “Observation id” as the actor" in wizard.messages.active["roles"]
    wizard.swap.click()
    wizard.settle()
    assert "roles" not in wizard.messages.active
    assert finish(wizard).actor_count == 4


def test_codes_keep_their_colours_after_the_wizard(wizard_for):
    wizard = wizard_for("student,action\n" + "".join(f"Ana,{code}\n" for code in "abcdefghijjj"))
    shown = wizard.sessions.style.order
    finish(wizard)
    assert shown == wizard.project.figure_style.order
    assert shown[0] == "j"
