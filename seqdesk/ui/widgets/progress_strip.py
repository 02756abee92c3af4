"""A progress bar with the time left and Cancel."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QProgressBar

from seqdesk.core import compiling
from seqdesk.core.pace import Pace
from seqdesk.ui.tasks import TaskRunner
from seqdesk.ui.widgets.basics import button, column, label, row

STEPS = 1000
QUIET_MS = 150  # quicker work is over before a bar would help


class ProgressStrip(QFrame):
    """Follows a runner, and is hidden while that is idle."""

    def __init__(self, runner: TaskRunner, doing: str = "Working") -> None:
        super().__init__()
        self.doing = self._message = doing
        self.bar = QProgressBar(maximum=STEPS, textVisible=False)
        self.bar.setAccessibleName("Progress")
        self.text = label(role="muted")
        self.cancel_button = button("Cancel", runner.cancel)
        self._pace = Pace()
        self._done = 0.0
        self._clock = QTimer(self, interval=QUIET_MS)
        self._clock.timeout.connect(self._show_state)
        gauge = column(self.text, self.bar, spacing=3)
        self.setLayout(row(gauge, self.cancel_button, spacing=10, grow=gauge))
        self.hide()
        runner.busy_changed.connect(self._follow)
        runner.progressed.connect(self._advance)

    def _follow(self, busy: bool) -> None:
        self._message, self._pace = self.doing, Pace()
        self._advance(0, "")
        if busy:
            self._clock.start()
        else:
            self._clock.stop()
            self.hide()

    def _advance(self, done: float, message: str) -> None:
        self._done, self._message = done, message.rstrip(".…") or self._message
        self.bar.setValue(round(done * STEPS))

    def _show_state(self) -> None:
        usual = f"{self._message}… {self._pace.time_left(self._done)}".rstrip()
        self.text.setText("Getting ready; this is needed only once…" if compiling.under_way else usual)
        self.show()
