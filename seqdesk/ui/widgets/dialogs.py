"""Opening dialogs, and the questions that several panels ask."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QMessageBox, QWidget

from seqdesk.ui.preferences import last_folder, remember_folder

Role = QMessageBox.ButtonRole


def open_once(dialog: QDialog) -> None:
    """Show a dialog without waiting for it, and delete it when it closes."""
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def ask_save_path(parent: QWidget, title: str, stem: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` names each suffix, as in {"png": "PNG picture"}. The path always ends in one of them."""
    filters = {f"{name} (*.{suffix})": suffix for suffix, name in kinds.items()}
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(last_folder() / stem), ";;".join(filters))
    if not name:
        return None
    path = Path(name)
    remember_folder(path.parent)
    if path.suffix[1:].lower() in kinds:
        return path
    path = path.with_name(f"{path.name}.{filters.get(chosen, next(iter(kinds)))}")
    return path if not path.exists() or confirm(parent, f"“{path.name}” exists already.", "Replace it") else None


def confirm(parent: QWidget, text: str, action: str) -> bool:
    buttons = {Role.AcceptRole: action, Role.RejectRole: "Cancel"}
    return ask(parent, text, "", buttons, Role.RejectRole) == Role.AcceptRole


def ask(window: QWidget, question: str, detail: str, buttons: dict[Role, str], default: Role = Role.AcceptRole) -> Role:
    """The role of the button that the user chose. Enter takes the default, and Escape rejects."""
    box = QMessageBox(QMessageBox.Icon.Question, "SeqDesk", question, parent=window)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setInformativeText(detail)
    made = {role: box.addButton(text, role) for role, text in buttons.items()}
    box.setDefaultButton(made[default])
    box.exec()
    box.deleteLater()
    return next((role for role, button in made.items() if button is box.clickedButton()), Role.RejectRole)
