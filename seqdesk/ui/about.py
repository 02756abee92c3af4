"""The About box: version, how to cite, and the licences of what SeqDesk is built on."""

import platform
import re
from importlib import metadata

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from seqdesk import CITATION, __version__
from seqdesk.core.files import bundled
from seqdesk.ui.widgets.basics import button, column, label, navigation, row

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)


class AboutBox(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("About SeqDesk")
        self.resize(860, 580)
        self._libraries = libraries()
        versions = (f"{library.name} {library.version}" for library in self._libraries)
        self.names = navigation("Libraries", [f"Python {platform.python_version()} and Qt", *versions])
        self.names.setFixedWidth(230)
        self.licence = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.licence.setAccessibleName("Licence")
        citation = label(CITATION, selectable=True)
        licences = row(self.names, self.licence, grow=self.licence)
        parts = (
            label(f"SeqDesk {__version__}", "heading"),
            label("Free software under the MIT licence. It never opens a network connection.", "muted"),
            label("How to cite", "section"),
            row(citation, button("Copy", lambda: QGuiApplication.clipboard().setText(CITATION)), grow=citation),
            label("Licences", "section"),
            licences,
            row(None, button("Close", self.accept, "primary")),
        )
        self.setLayout(column(*parts, margin=16, spacing=8, grow=licences))
        self.names.currentRowChanged.connect(self._show_licence)
        self.names.setCurrentRow(0)

    def _show_licence(self, place: int) -> None:
        if place:
            self.licence.setPlainText(licence_text(self._libraries[place - 1]))
        else:
            files = sorted((bundled("resources") / "licences").iterdir())
            self.licence.setPlainText("\n\n".join(path.read_text(encoding="utf-8") for path in files))


def libraries() -> list[metadata.Distribution]:
    """SeqDesk and all that it requires on this system, directly or not."""
    installed = {_plain(library.name): library for library in metadata.distributions()}
    found, waiting = {}, ["seqdesk"]
    while waiting:
        name = waiting.pop()
        if name in installed and name not in found:
            found[name] = installed[name]
            waiting += [_plain(need) for need in installed[name].requires or [] if "extra ==" not in need]
    return [found[name] for name in sorted(found)]


def licence_text(library: metadata.Distribution) -> str:
    facts = library.metadata
    stated = facts.get_all("License-Expression") or facts.get_all("License") or []
    kinds = [line.split(" :: ")[-1] for line in facts.get_all("Classifier") or [] if line.startswith("License")]
    files = [file for file in library.files or [] if ".dist-info" in str(file) and _LICENCE_FILE.search(str(file))]
    texts = [file.read_binary().decode(errors="replace") for file in files]
    return "\n\n".join([*(stated or kinds), *texts])


def _plain(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement)[0]).lower()
