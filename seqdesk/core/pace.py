"""How long work will take, in words for the window and the command line."""

import time

from seqdesk.core import compiling
from seqdesk.core.words import rough_duration

LONG_SECONDS = 45
WATCH_SECONDS = 2.0


def long_wait(seconds: float) -> str:
    """What to say beforehand; empty unless the wait is long."""
    return f"This will take {rough_duration(seconds)}." if seconds > LONG_SECONDS else ""


class Pace:
    """Follows one piece of work."""

    def __init__(self) -> None:
        self._first: tuple[float, float] | None = None

    def time_left(self, done: float) -> str:
        """Empty until the pace is known, and near the end."""
        if self._first is None or compiling.under_way:  # waiting for a kernel says nothing about the pace
            self._first = time.monotonic(), done
        elapsed, gained = time.monotonic() - self._first[0], done - self._first[1]
        if elapsed < WATCH_SECONDS or gained <= 0:
            return ""
        left = elapsed * (1 - done) / gained
        return f"{rough_duration(left)} left" if left >= 3 else ""
