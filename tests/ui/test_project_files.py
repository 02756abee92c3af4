from dataclasses import replace

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QWidget

from seqdesk.core.files import user_folder
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences
from seqdesk.core.style import Style
from seqdesk.project.pseudonyms import pseudonymised
from seqdesk.project.recovery import RecoverySlot
from seqdesk.project.storage import load_project
from seqdesk.ui import project_files, tasks
from seqdesk.ui.document import Document
from seqdesk.ui.project_files import ProjectFiles, offer_recovery
from seqdesk.ui.tasks import TaskRunner
from tests.projects import project_of

PROJECT = project_of(Sequences.from_lists([list("abc"), list("cab")], actors=["Annika", "Bolaji"]))


@pytest.fixture
def window(qtbot, monkeypatch):
    monkeypatch.setattr(project_files, "COPY_AFTER_MS", 1)
    qtbot.addWidget(window := QWidget())
    return window


@pytest.fixture
def document(window):
    return Document(PROJECT, parent=window)


@pytest.fixture
def files(document, window):
    return ProjectFiles(document, window, lambda: "docks")


def will_press(text):
    """Answers the next question through its real button."""

    def press():
        [button] = [button for button in QApplication.activeModalWidget().buttons() if button.text() == text]
        button.click()

    QTimer.singleShot(0, press)


def copies():
    return list(user_folder().glob("recovery/*/copy.seqdesk"))


def crashed(saved_as=None):
    slot = RecoverySlot()
    slot.write(PROJECT, "<b>x</b>", saved_as, Progress())
    slot.release()


def test_saving_stores_the_layout_and_drops_the_recovery_copy(qtbot, files, document, tmp_path):
    qtbot.waitUntil(lambda: bool(copies()))
    with qtbot.waitSignal(document.saved):
        files.save_to(tmp_path / "p.seqdesk")
    assert load_project(document.path).window_state == "docks"
    assert not document.modified
    tasks.finish_work()
    assert copies() == []


def test_a_change_during_a_save_stays_unsaved(qtbot, files, document, tmp_path):
    with qtbot.waitSignal(document.saved):
        files.save_to(tmp_path / "p.seqdesk")
        document.restyle(Style(font_size=12))
    assert document.modified


@pytest.mark.parametrize(("answer", "closes", "saves"), [("Save", 1, 1), ("Don’t save", 1, 0), ("Cancel", 0, 0)])
def test_closing_asks(qtbot, files, monkeypatch, tmp_path, answer, closes, saves):
    monkeypatch.setattr(project_files, "ask_save_path", lambda *_: tmp_path / "p.seqdesk")
    closed = []
    will_press(answer)
    files.ask_to_close(lambda: closed.append(True))
    qtbot.waitUntil(lambda: not files.runner.busy)
    assert (len(closed), len(list(tmp_path.iterdir()))) == (closes, saves)


def test_a_failed_save_keeps_the_project_open(qtbot, files, document, tmp_path):
    document.path, closed = tmp_path / "gone" / "p.seqdesk", []
    will_press("Save")
    with qtbot.waitSignal(files.runner.failed) as failure:
        files.ask_to_close(lambda: closed.append(True))
    assert "“p.seqdesk” could not be used" in failure.args[0]
    assert document.modified
    assert closed == []


def test_closing_waits_for_a_save_under_way(qtbot, files, tmp_path):
    closed = []
    files.save_to(tmp_path / "p.seqdesk")
    files.ask_to_close(lambda: closed.append((tmp_path / "p.seqdesk").exists()))
    qtbot.waitUntil(lambda: closed == [True])


def test_pseudonymising_removes_the_copy_with_the_names_at_once(qtbot, files, document):
    def actors():
        return {name for copy in copies() for name in load_project(copy).sequences.actor_names}

    qtbot.waitUntil(lambda: "Annika" in actors())
    document.update(pseudonymised(document.project, Progress()))
    assert "Annika" not in actors()
    qtbot.waitUntil(lambda: actors() == set(document.project.sequences.actor_names))


def test_recovered_work_is_unsaved_and_keeps_its_copy_until_a_clean_close(qtbot, window, tmp_path):
    crashed(tmp_path / "p.seqdesk")
    opened = []
    will_press("Recover")
    assert offer_recovery(window, TaskRunner(window), opened.append)
    qtbot.waitUntil(lambda: bool(opened))
    opened[0].setParent(window)
    files = ProjectFiles(opened[0], window, str)
    assert (opened[0].modified, opened[0].path.name, len(copies())) == (True, "p.seqdesk", 1)
    assert opened[0].project.sequences.session(1) == list("cab")
    files.close()
    assert list(user_folder().glob("recovery/*")) == []


@pytest.mark.parametrize(("answer", "kept"), [("Delete the copy", 0), ("Ask next time", 1)])
def test_declining_recovery(window, answer, kept):
    crashed()
    will_press(answer)
    assert not offer_recovery(window, TaskRunner(window), pytest.fail)
    assert len(copies()) == kept


def test_a_copy_that_fails_is_reported(qtbot, files, document):
    with qtbot.waitSignal(files.runner.failed) as failure:
        document.update(replace(PROJECT, source=replace(PROJECT.source, file_names=("log.csv", None))))
    assert failure.args[0].startswith("No recovery copy could be kept")
