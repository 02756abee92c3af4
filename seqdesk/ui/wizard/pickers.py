"""Choosing one or several of a file's columns or sheets."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QWidget

from seqdesk.ui.widgets.basics import button, column, label, row, tooltip
from seqdesk.ui.widgets.check_list import CheckList
from seqdesk.ui.widgets.inputs import Choice

SEVERAL = "several"


class NamesPicker(Choice):
    """A drop-down list whose value is a tuple of names. Its last entry opens a list in which to tick several."""

    picked = Signal(tuple)

    def __init__(self, title: str, noun: str = "columns") -> None:
        super().__init__(title)
        self._title, self._noun = title, noun
        self._names: Sequence[str] = ()
        self._chosen: tuple[str, ...] = ()
        self.activated.connect(self._take)

    def show_names(self, names: Sequence[str], chosen: tuple[str, ...], nothing: str, several: bool = True) -> None:
        """`nothing` is what choosing none is called; empty where that is not possible."""
        self._names, self._chosen = names, chosen
        options: dict[object, str] = {(): nothing or "Choose…"} if nothing or not chosen else {}
        if len(chosen) > 1:
            many = f"{len(chosen)} {self._noun}: {chosen[0]} … {chosen[-1]}"
            options[chosen] = " + ".join(chosen) if len(chosen) < 4 else many
        options |= {(name,): name for name in names}
        if len(chosen) == 1:
            options.setdefault(chosen, f"{chosen[0]} (not in this file)")
        if several and len(names) > 1:
            options[SEVERAL] = f"Several {self._noun}…"
        self.offer(options)
        self.set_value(chosen)
        self.setToolTip(tooltip(self.currentText()))

    def _take(self) -> None:
        if self.value() != SEVERAL:
            if self.value() != self._chosen:
                self.picked.emit(self.value())
            return
        self.set_value(self._chosen)
        dialog = SeveralDialog(self._title, self._names, self._chosen, self)
        dialog.accepted.connect(lambda: self.picked.emit(dialog.names.values()))
        dialog.open()


class SeveralDialog(QDialog):
    def __init__(self, title: str, names: Sequence[str], chosen: tuple[str, ...], parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.names = CheckList(title, {name: name for name in names}, chosen)
        use = button("Use these", self.accept, "primary")
        use.setDefault(True)
        buttons = row(None, button("Cancel", self.reject), use)
        self.setLayout(column(label(title, "heading"), self.names, buttons, margin=16, spacing=10, grow=self.names))
        self.resize(380, 480)
