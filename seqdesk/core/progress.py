"""Progress and cancelling, as one object that work passes down."""

from collections.abc import Callable

import numpy as np

from seqdesk.core.errors import Cancelled

Listener = Callable[[float, str], None]


class Progress:
    """Call it with the share of the work that is done; it raises Cancelled once the user has asked to stop.

    A kernel that runs for long polls `stop[0]` and returns early; its caller then calls `check`.
    """

    def __init__(self, listener: Listener | None = None) -> None:
        self._listener = listener
        self.stop = np.zeros(1, np.uint8)

    def __call__(self, done: float, message: str = "") -> None:
        """An empty message leaves the last one standing."""
        self.check()
        if self._listener:
            self._listener(min(max(done, 0.0), 1.0), message)

    def check(self) -> None:
        if self.stop[0]:
            raise Cancelled

    def cancel(self) -> None:
        self.stop[0] = 1

    def part(self, start: float, end: float, message: str = "") -> Progress:
        """Progress for the stage that takes this work from `start` to `end`."""
        self(start, message)
        return self.quiet(lambda done, text: self(start + done * (end - start), text))

    def quiet(self, listener: Listener | None = None) -> Progress:
        """Progress that stops when this does, but reports only to `listener`."""
        inner = Progress(listener)
        inner.stop = self.stop
        return inner
