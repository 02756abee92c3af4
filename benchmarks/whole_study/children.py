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
    stolen: float  # seconds for which a virtual machine's host withheld the average core


def child(*words: object) -> Finished:
    """Run Python with these words."""
    start, stolen = time.perf_counter(), _stolen_seconds()
    with subprocess.Popen([sys.executable, *map(str, words)], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as it:
        output = it.stdout.read().decode()
        _, status, usage = os.wait4(it.pid, 0)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    seconds = time.perf_counter() - start
    return Finished(output, seconds, megabytes, os.waitstatus_to_exitcode(status), _stolen_seconds() - stolen)


def _stolen_seconds() -> float:
    if sys.platform != "linux":
        return 0.0
    return int(Path("/proc/stat").read_text().split()[8]) / os.sysconf("SC_CLK_TCK") / os.cpu_count()


def log_file(folder: Path, size: int, shape: str) -> Path:
    """Written by a child, since a child's peak memory starts from that of its parent."""
    path = folder / f"{shape}-{size}.csv"
    if not path.exists():
        child("-c", f"from benchmarks.whole_study.log_file import *; write_log({str(path)!r}, {size}, {shape!r})")
    return path
