"""The left side of the Data panel: the steps, and all that can be done with them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFileDialog, QMenu, QPushButton, QWidget

from seqdesk.core.preparation import AttachAttributes, CollapseRepeats, FilterValues, Step, in_applied_order
from seqdesk.project.step_files import StepFile, load_steps, save_steps
from seqdesk.ui.data_panel.history import History, State
from seqdesk.ui.data_panel.step_dialog import FORMS, SECTIONS, StepDialog, reaching
from seqdesk.ui.data_panel.step_list import StepList
from seqdesk.ui.document import Document
from seqdesk.ui.preferences import last_folder
from seqdesk.ui.theme import icon
from seqdesk.ui.widgets.basics import button, column, label, row
from seqdesk.ui.widgets.dialogs import ask_save_path

NO_STEPS = (
    "The data are analysed as they were imported.\n\nAdd steps to merge or drop codes, split sessions, leave out "
    "actors or attach grades. Your file is never changed, and each step can be edited or undone."
)


def icon_button(picture: str, name: str, action: Callable[[], object]) -> QPushButton:
    widget = button("", action, "link", name)
    widget.setIcon(icon(picture))
    widget.setAccessibleName(name)
    return widget


class StepsBar(QWidget):
    reported = Signal(str)  # something was done

    def __init__(self, document: Document, history: History) -> None:
        super().__init__()
        self._document, self._history = document, history
        self._next_row = -1
        self.dialog: StepDialog | None = None
        self.list = StepList()
        self._empty = label(NO_STEPS, "muted")
        self._empty.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.add = button("Add a step", lambda: None, "primary")
        self.menu = QMenu(self.add)
        self.menu.aboutToShow.connect(self._fill_menu)
        self.add.setMenu(self.menu)
        self.undo = icon_button("undo", "Undo", history.undo)
        self.redo = icon_button("redo", "Redo", history.redo)
        self.edit = button("Edit…", self.edit_step)
        self.remove = button("Remove", self.remove_step)
        self.up = icon_button("up", "Move the step up", partial(self.move_step, -1))
        self.down = icon_button("down", "Move the step down", partial(self.move_step, 1))
        self.save = button("Save steps…", self._ask_save, "link", "To use the same steps on other data.")
        parts = column(
            row(self.add, None, self.undo, self.redo),
            self.list,
            self._empty,
            row(self.edit, self.remove, None, self.up, self.down),
            row(self.save, button("Load steps…", self._ask_load, "link"), None),
            spacing=8,
            grow=self.list,
        )
        parts.setStretchFactor(self._empty, 1)
        self.setLayout(parts)
        self.list.currentRowChanged.connect(self._enable)
        self.list.itemActivated.connect(lambda _: self.edit_step())
        QShortcut(
            QKeySequence.StandardKey.Delete, self.list, self.remove_step, context=Qt.ShortcutContext.WidgetShortcut
        )
        history.changed.connect(self._enable)

    @property
    def _steps(self) -> tuple[Step, ...]:
        return self._history.state.steps

    @property
    def _movable(self) -> int:
        """How many steps come before the collapsing of repeats."""
        return sum(not isinstance(step, CollapseRepeats) for step in self._steps)

    def refresh(self) -> None:
        chosen = self.list.currentRow() if self._next_row < 0 else self._next_row
        self._next_row = -1
        self.list.show_steps(self._steps, self._document.project.prepared.effects)
        self.list.setCurrentRow(min(chosen, len(self._steps) - 1))
        self.list.setVisible(bool(self._steps))
        self._empty.setVisible(not self._steps)
        self._enable()

    def add_step(self, kind: type, draft: Any = None) -> None:
        """Open the form for a new step, perhaps partly filled in."""
        self._open(kind, draft, self._movable, self._movable, "Add the step")

    def edit_step(self) -> None:
        if 0 <= (place := self.list.currentRow()) < self._movable:
            self._open(type(self._steps[place]), self._steps[place], place, place + 1, "Change the step")

    def append(self, step: Step) -> None:
        self._put(self._movable, self._movable, step)

    def remove_step(self) -> None:
        if (place := self.list.currentRow()) >= 0:
            self._put(place, place + 1)

    def move_step(self, by: int) -> None:
        steps, place = list(self._steps), self.list.currentRow()
        steps.insert(place + by, steps.pop(place))
        self._next_row = place + by
        self._history.change_steps(tuple(steps))

    def save_to(self, path: Path) -> None:
        state = self._history.state
        saved = StepFile(seqdesk_steps=1, steps=state.steps, order=state.order, colours=dict(state.colours))
        naming = any(
            isinstance(s, AttachAttributes) or (isinstance(s, FilterValues) and s.column is None) for s in saved.steps
        )
        text = f"Saved “{path.name}”.{' It holds the names of the actors that the steps mention.' * naming}"
        self._history.runner.start(lambda _: save_steps(saved, path), lambda _: self.reported.emit(text))

    def load_from(self, path: Path) -> None:
        def take(saved: StepFile) -> None:
            self._history.change(State(in_applied_order(saved.steps), saved.order, saved.colours))

        self._history.runner.start(lambda _: load_steps(path), take)

    def _put(self, start: int, end: int, *new: Step) -> None:
        self._next_row = start
        self._history.change_steps((*self._steps[:start], *new, *self._steps[end:]))

    def _open(self, kind: type, draft: Any, start: int, end: int, action: str) -> None:
        """The dialog for a step that is to stand in place of those from `start` to `end`."""
        form, steps = FORMS[kind], self._steps

        def show(reached: tuple[Any, ...]) -> None:
            dialog = self.dialog = StepDialog(form(reached[0], draft, reached[1]), steps[end:], action, self.window())
            dialog.accepted.connect(lambda: self._put(start, end, dialog.step) if dialog.step else None)
            dialog.finished.connect(self._forget_dialog)
            dialog.open()

        project = self._document.project
        data, earlier = (
            (project.prepared.sequences, ()) if start == len(steps) else (project.source.sequences, steps[:start])
        )
        self._history.runner.start(partial(reaching, form, data, earlier), show)

    def _forget_dialog(self) -> None:
        self.dialog = None

    def _fill_menu(self) -> None:
        self.menu.clear()
        data = self._document.project.prepared.sequences
        for forms in SECTIONS.values():
            self.menu.addSeparator()
            for kind, form in forms.items():
                lacking = form.lacking(data)
                text = f"{form.title} (needs {lacking})" if lacking else f"{form.title}…"
                action = self.menu.addAction(text, partial(self.add_step, kind))
                action.setEnabled(not lacking and not (kind is CollapseRepeats and self._movable < len(self._steps)))

    def _enable(self) -> None:
        place, movable = self.list.currentRow(), self._movable
        self.undo.setEnabled(self._history.can_undo)
        self.redo.setEnabled(self._history.can_redo)
        self.edit.setEnabled(0 <= place < movable)
        self.remove.setEnabled(place >= 0)
        self.up.setEnabled(0 < place < movable)
        self.down.setEnabled(0 <= place < movable - 1)
        self.save.setEnabled(self._history.state != State((), (), {}))

    def _ask_save(self) -> None:
        if path := ask_save_path(self, "Save steps", f"{self._document.name} steps", {"json": "SeqDesk steps"}):
            self.save_to(path)

    def _ask_load(self) -> None:
        name, _ = QFileDialog.getOpenFileName(self, "Load steps", str(last_folder()), "SeqDesk steps (*.json)")
        if name:
            self.load_from(Path(name))
