import docx
import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from seqdesk.core.preparation import CollapseRepeats
from seqdesk.core.progress import Progress
from seqdesk.export.report.data_section import data_notices
from seqdesk.project.examples import project_of_file
from seqdesk.ui import report_dialog
from seqdesk.ui.document import Document
from seqdesk.ui.report_dialog import ExportDialog
from seqdesk.ui.tasks import finish_work
from tests.projects import example, project_of
from tests.reference import shared


@pytest.fixture
def document():
    return Document(project_of(example("dialogue")).computed("overview", Progress()).computed("tna", Progress()))


@pytest.fixture
def dialog(qtbot, document):
    qtbot.addWidget(dialog := ExportDialog(document))
    dialog.show()
    finish_work()
    return dialog


def press_export(qtbot, dialog):
    dialog.export_button.click()
    qtbot.waitUntil(lambda: not dialog.runner.busy, timeout=60_000)


def untick(item):
    item.setCheckState(0, Qt.CheckState.Unchecked)


def test_a_report_holds_only_what_is_ticked(qtbot, dialog, monkeypatch, tmp_path):
    monkeypatch.setattr(report_dialog, "ask_save_path", lambda *_: tmp_path / "r.docx")
    untick(dialog.tree.results["tna"])
    untick(dialog.tree.parts["overview/figure/session_lengths"][0])
    dialog.title.setText("Term 1")
    press_export(qtbot, dialog)
    text = [paragraph.text for paragraph in docx.Document(tmp_path / "r.docx").paragraphs]
    assert text[0] == "Term 1"
    assert any("Code frequencies" in line for line in text)
    assert not any(line.endswith(("Session lengths", "Transition network")) for line in text)
    assert dialog.messages.active == {"done": "Saved as “r.docx”."}


@pytest.mark.parametrize("names", [False, True])
def test_tables_with_names_need_a_tick(qtbot, dialog, monkeypatch, tmp_path, names):
    monkeypatch.setattr(report_dialog, "ask_save_path", lambda *_: tmp_path / "t.xlsx")
    dialog.products["workbook"].click()
    dialog.actor_names.setChecked(names)
    press_export(qtbot, dialog)
    assert dialog.tree.parts["overview/table/sessions"][0].isDisabled() != names
    assert ("Sessions" in openpyxl.load_workbook(tmp_path / "t.xlsx").sheetnames) == names


def test_figures_at_a_chosen_width_replace_nothing_unasked(qtbot, dialog, monkeypatch, tmp_path):
    monkeypatch.setattr(report_dialog.QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    monkeypatch.setattr(report_dialog, "confirm", lambda *_: False)
    dialog.products["figures"].click()
    untick(dialog.tree.results["tna"])
    dialog.width_cm.automatic.click()
    dialog.width_cm.box.setValue(12.7)
    press_export(qtbot, dialog)
    assert {QImage(str(path)).width() for path in tmp_path.glob("*.png")} == {1500}
    dialog.export_button.click()
    assert not dialog.runner.busy


def test_outdated_results_cannot_be_chosen(dialog, document):
    untick(dialog.tree.results["tna"])
    document.restyle(document.project.style.model_copy(update={"font_size": 11}))
    assert dialog.tree.chosen() == ["overview"]
    document.update(document.project.with_data(document.project.source, (CollapseRepeats(),), Progress()))
    assert dialog.tree.chosen() == []
    assert not dialog.export_button.isEnabled()


def test_a_failure_is_shown_in_the_dialog(qtbot, dialog, monkeypatch, tmp_path):
    monkeypatch.setattr(report_dialog, "ask_save_path", lambda *_: tmp_path / "gone" / "r.html")
    press_export(qtbot, dialog)
    assert "“r.html” could not be used" in dialog.messages.active["error"]
    assert dialog.export_button.isEnabled()


def test_a_report_without_names_leaves_out_remarks_that_are_only_names():
    project = project_of_file(shared("inputs/handcoded_thinkaloud.xlsx"), Progress())
    named, unnamed = (" ".join(notice.text for notice in data_notices(project, names)) for names in (True, False))
    assert "Sheets read" in named
    assert "Sheets read" not in unnamed
    assert "left out" in unnamed
