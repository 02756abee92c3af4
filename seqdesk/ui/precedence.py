"""Puts the GUI thread ahead of the workers, for the cores and for the GIL.

A thread asks for the GIL only after it has waited a whole switch interval, and starts that wait afresh whenever the
holder lets go for an instant, as Arrow does in each small call. Linux adds a slack to every wait, by default 50 µs,
which is enough to keep the window out for as long as such calls go on. Each thread has a slack of its own, and the
one with less has the GIL for more of the time.
"""

import ctypes
import os
import sys
import threading

# Painting a table calls Python hundreds of times, and each call may wait this long. Below 15 µs, the waiting thread
# wakes so often that a holder on the same core gets nowhere: a call of 3 ms then takes 200.
SWITCH_SECONDS = 0.00003
WORKER_NICENESS = 10
WINDOW_SLACK_NS, WORKER_SLACK_NS = 1, 1_000_000
_PR_SET_TIMERSLACK = 29


def take_precedence() -> None:
    """For the GUI thread."""
    sys.setswitchinterval(SWITCH_SECONDS)
    if sys.platform == "linux":
        _set_slack(WINDOW_SLACK_NS)


def give_way() -> None:
    """For a worker, and the threads that it starts."""
    if sys.platform == "linux":  # the other systems favour the window's thread by themselves
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), max(os.nice(0), WORKER_NICENESS))
        _set_slack(WORKER_SLACK_NS)


def _set_slack(nanoseconds: int) -> None:
    ctypes.CDLL(None).prctl(_PR_SET_TIMERSLACK, ctypes.c_ulong(nanoseconds))
