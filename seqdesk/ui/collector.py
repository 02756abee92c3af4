"""Python's cyclic collector, run on the GUI thread and only in short steps."""

import gc
import sys

from PySide6.QtCore import QObject, QTimer

from seqdesk.ui.tasks import working

TICK_MS = 200
TICKS_BETWEEN_FULL = 25


class Collector(QTimer):
    """Left to itself, the collector would destroy Qt objects on whichever thread happens to trigger it."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=TICK_MS)
        self._modules = self._ticks = 0
        gc.disable()
        self.timeout.connect(self._collect)
        self.start()

    def _collect(self) -> None:
        if gc.get_count()[0] > gc.get_threshold()[0]:
            gc.collect(1)
            self._ticks += 1
        if working():
            return
        if len(sys.modules) > self._modules:
            # A library's objects live for ever, and would make every full collection a stall.
            self._modules = len(sys.modules)
            gc.freeze()
        elif self._ticks >= TICKS_BETWEEN_FULL:
            self._ticks = 0
            gc.collect()
