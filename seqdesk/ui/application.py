"""Starts the window and ends it cleanly."""

import os
import sys
from pathlib import Path

from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from seqdesk import __version__
from seqdesk.core.errors import UserError, explain
from seqdesk.core.files import bundled
from seqdesk.ui.child_commands import warming_up
from seqdesk.ui.collector import Collector
from seqdesk.ui.main_window import MainWindow
from seqdesk.ui.native_libraries import load_without_gil
from seqdesk.ui.precedence import take_precedence
from seqdesk.ui.preferences import preferences
from seqdesk.ui.tasks import stop_workers
from seqdesk.ui.theme import apply_theme
from seqdesk.ui.widgets.tab_order import bring_into_view

EXIT_WAIT_SECONDS = 2.0


class Application(QApplication):
    file_opened = Signal(Path)

    def __init__(self) -> None:
        QApplication.setDesktopSettingsAware("SEQDESK_IGNORE_DESKTOP_SETTINGS" not in os.environ)
        super().__init__(["SeqDesk"])
        self.setApplicationName("SeqDesk")
        self.setApplicationVersion(__version__)
        self.setWindowIcon(QIcon(str(bundled("resources") / "seqdesk.svg")))
        self.follow_theme()
        self.styleHints().colorSchemeChanged.connect(self.follow_theme)
        take_precedence()
        load_without_gil()
        self.focusChanged.connect(lambda _, focused: bring_into_view(focused))
        self._collector = Collector(self)

    def follow_theme(self) -> None:
        apply_theme(str(preferences().value("theme", "system")))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):  # how the Finder hands over a double-clicked file
            self.file_opened.emit(Path(event.file()))
        return super().event(event)


def run_window(paths: list[Path]) -> int:
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise UserError("There is no display to open the window on. “seqdesk --help” lists what works without one.")
    application = Application()
    window = MainWindow()
    application.file_opened.connect(lambda path: window.open_paths([path]))
    sys.excepthook = lambda _kind, error, _trace: window.messages.error(explain(error))
    window.show()
    QTimer.singleShot(0, lambda: window.begin(paths))
    with warming_up():
        status = application.exec()
    if not stop_workers(EXIT_WAIT_SECONDS):
        os._exit(status)  # all is saved or given up by now, and Qt aborts if a running thread is destroyed
    return status
