"""python -m benchmarks.whole_study [--parts ...] [--sizes ...] [--shapes ...] [--analyses ...]"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import print_table
from benchmarks.whole_study import SHAPES, SIZES
from benchmarks.whole_study.children import child
from benchmarks.whole_study.cores import two_cores
from benchmarks.whole_study.matrix import in_window, many_patterns, on_command_line

PEER_STUDIES = ("import_speed", "tna_speed", "lsa_speed", "spm_speed", "hmm_speed")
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
        for part in (part for part in PARTS if part in options.parts):
            PARTS[part](Path(folder), options)


main()
