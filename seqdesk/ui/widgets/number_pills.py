"""A row of buttons that chooses a number, such as a lag or a count of states."""

from collections.abc import Mapping

from PySide6.QtWidgets import QButtonGroup, QWidget

from seqdesk.ui.widgets.basics import button, empty, frame, label, row
from seqdesk.ui.widgets.flow_layout import FlowLayout


class NumberPills(QButtonGroup):
    """Each button's id is its number. Its owner places `bar`."""

    def __init__(self, title: str, parent: QWidget) -> None:
        super().__init__(parent)
        self._pills = FlowLayout()
        self.row = row(label(title, "muted", wrap=False), self._pills, grow=self._pills)
        self.bar = frame(self.row)

    def offer(self, words: Mapping[int, tuple[str, str]], chosen: int) -> None:
        """Each number's text and accessible name. Buttons that stay the same keep the focus."""
        if list(map(self.id, self.buttons())) != list(words):
            for pill in self.buttons():
                self.removeButton(pill)
            empty(self._pills)
            for number in words:
                pill = button("", lambda: None, "pill")
                pill.setCheckable(True)
                self.addButton(pill, number)
                self._pills.addWidget(pill)
        self.setExclusive(False)  # the chosen number may have no button
        for number, (text, name) in words.items():
            self.button(number).setText(text)
            self.button(number).setAccessibleName(name)
            self.button(number).setChecked(number == chosen)
        self.setExclusive(True)
