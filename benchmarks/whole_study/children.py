"""Each measurement runs in a process of its own, as a user's does."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple


class Finished(NamedTuple):
    output: str
    seconds: float
    megabytes: float  # at the peak
    status: int


def child(*words: object) -> Finished:
    """Run Python with these words."""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *map(str, words)], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as it:
        output = it.stdout.read().decode()
        _, status, usage = os.wait4(it.pid, 0)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Finished(output, time.perf_counter() - start, megabytes, os.waitstatus_to_exitcode(status))


def log_file(folder: Path, size: int, shape: str) -> Path:
    """Written by a child, since a child's peak memory starts from that of its parent."""
    path = folder / f"{shape}-{size}.csv"
    if not path.exists():
        child("-c", f"from benchmarks.whole_study.log_file import *; write_log({str(path)!r}, {size}, {shape!r})")
    return path
