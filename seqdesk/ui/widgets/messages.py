"""Messages that appear inside a panel."""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from seqdesk.ui.widgets.basics import button, column, empty, frame, label, row

if TYPE_CHECKING:
    from seqdesk.core.result import Notice


class Messages(QWidget):
    """A stack of named messages, hidden while it has none."""

    def __init__(self, closable: bool = False) -> None:
        super().__init__()
        self._closable = closable
        self._stack = column()
        self._messages: dict[str, tuple[str, str]] = {}
        self.setLayout(self._stack)
        self.hide()

    @property
    def active(self) -> dict[str, str]:
        """The text of each message, by name."""
        return {name: text for name, (text, _) in self._messages.items()}

    def post(self, name: str, text: str, level: str = "warning") -> None:
        """Empty text takes the message away. Levels are info, warning and error."""
        others = {other: message for other, message in self._messages.items() if other != name}
        self._show({**self._messages, name: (text, level)} if text else others)

    def error(self, text: str) -> None:
        self.post("error", text, "error")

    def show_notices(self, notices: Iterable[Notice]) -> None:
        """Replace all messages."""
        messages: dict[str, tuple[str, str]] = {}
        for notice in notices:
            name = notice.name if notice.name not in messages else f"{notice.name} {len(messages)}"
            messages[name] = (notice.text, notice.level)
        self._show(messages)

    def _show(self, messages: dict[str, tuple[str, str]]) -> None:
        if messages == self._messages:
            return
        self._messages = messages
        empty(self._stack)
        for name, (text, level) in messages.items():
            words = label(text, selectable=True)
            line = row(words, margin=8, grow=words)
            if self._closable:
                line.addWidget(button("Close", partial(self.post, name, ""), "link"))
            self._stack.addWidget(frame(line, level))
        self.setVisible(bool(messages))
