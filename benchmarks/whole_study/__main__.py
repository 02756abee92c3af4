"""python -m benchmarks.whole_study [--parts ...] [--sizes ...] [--shapes ...] [--analyses ...]"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.measuring import print_table, seconds
from benchmarks.whole_study import SHAPES, SIZES
from benchmarks.whole_study.children import child, log_file
from benchmarks.whole_study.matrix import in_window, many_patterns, on_command_line

PEER_STUDIES = ("import_speed", "tna_speed", "lsa_speed", "spm_speed", "hmm_speed")
# Each with a log on which it has enough to do.
RESAMPLING = {
    **dict.fromkeys(("tna-bootstrap", "tna-compare", "tna-stability", "tna-reliability"), "short-200"),
    **dict.fromkeys(("lsa", "lsa-order", "spm", "hmm", "hmm-clusters"), "short-5"),
}
CORE_ROUNDS = 4
LIST_ANALYSES = "from seqdesk.export.selection import *; print(*in_reading_order(ANALYSES))"
EMPTY_WINDOW = """
import os, pyqtgraph
from PySide6.QtWidgets import QApplication, QMainWindow
application = QApplication([]); window = QMainWindow(); window.show(); application.processEvents(); os._exit(0)
"""
START_PAGE = """
import os
from PySide6.QtWidgets import QApplication
from seqdesk.cli import main
from seqdesk.ui.main_window import MainWindow
MainWindow.begin = lambda *_: (QApplication.processEvents(), os._exit(0))
main([])
"""


def start_up(folder: Path, options: argparse.Namespace) -> None:
    empty, ours = (min(child("-c", script).seconds for _ in range(7)) for script in (EMPTY_WINDOW, START_PAGE))
    row = f"{empty:.2f} s", f"{ours:.2f} s", f"{ours / empty:.2f}x"
    print_table(["Empty window with pyqtgraph", "Start page", "Ratio"], [row])


def two_cores(folder: Path, options: argparse.Namespace) -> None:
    from seqdesk.core.progress import Progress
    from seqdesk.project.examples import project_of_file

    def rows() -> Iterator[list[str]]:
        for name in (name for name in RESAMPLING if name in options.analyses):
            project = project_of_file(log_file(folder, 1_000_000, RESAMPLING[name]), Progress())
            work = partial(project.computed("tna", Progress()).computed, name, Progress())
            times = [float("inf")] * 2
            for place in (0, 1) * CORE_ROUNDS:  # by turns, so that a slow minute of the machine falls on both
                os.environ["SEQDESK_THREADS"] = str(place + 1)
                times[place] = min(times[place], seconds(work, repeats=1))
            yield [name, RESAMPLING[name], *(f"{took:.2f} s" for took in times), f"{times[0] / times[1]:.2f}x"]
        os.environ.pop("SEQDESK_THREADS", None)

    print_table(["1,000,000 events", "Log", "One core", "Two cores", "Gain"], rows())


def peers(folder: Path, options: argparse.Namespace) -> None:
    for study in PEER_STUDIES:
        subprocess.run([sys.executable, "-m", f"benchmarks.{study}"], check=True)


PARTS = {
    "start": start_up,
    "window": in_window,
    "long-table": many_patterns,
    "command-line": on_command_line,
    "cores": two_cores,
    "peers": peers,
}


def main() -> None:
    # Asked of a child: the libraries would raise this process's memory, from which every child's peak starts.
    analyses = child("-c", LIST_ANALYSES).output.split()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--sizes", nargs="+", type=int, default=SIZES)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--analyses", nargs="+", choices=analyses, default=analyses)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SEQDESK_HOME"] = folder
        child("-m", "seqdesk", "warm-up")
        for part in (part for part in PARTS if part in options.parts):  # "cores" swells this process, so it is late
            PARTS[part](Path(folder), options)


main()
