"""How long each kind of figure holds the window, and how long it takes to save.

Run: python -m benchmarks.figure_speed
"""

import gc
import tempfile
import threading
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.measuring import print_table, seconds
from seqdesk.cli.writing import FORMATS
from seqdesk.core.figures import IndexPanel, IndexPlot
from seqdesk.core.index_plots import MOST_COLUMNS, MOST_ROWS
from seqdesk.core.style import Style
from seqdesk.export.figures import save_figure
from seqdesk.plots.application import ensure_application
from seqdesk.ui.precedence import give_way, take_precedence
from seqdesk.ui.tasks import finish_work
from seqdesk.ui.widgets.figure_view import FigureView
from tests.plots import gallery

SHAPES = ((6, 1), (50, 1), (9, 24), (50, 24), (2000, 1))  # codes and panels


def fullest_index_plot(names, panels):
    cells = np.random.default_rng(1).integers(0, len(names), (MOST_ROWS, MOST_COLUMNS)).astype(np.int16)
    panel = IndexPanel(title="Group", cells=cells, names=names, sessions=100_000, positions=MOST_COLUMNS)
    return IndexPlot(name="index plot", title="Index plot", panels=(panel,) * panels)


def show(view, figure, style):
    view.show_figure(replace(figure), style)  # a copy, so that nothing is remembered from the last time
    finish_work()


def longest_stall(work):
    """Of this thread, while a worker does the work."""
    worker, longest = threading.Thread(target=lambda: (give_way(), work())), 0.0
    last = time.perf_counter()
    worker.start()
    while worker.is_alive():
        time.sleep(0.001)
        longest, last = max(longest, time.perf_counter() - last), time.perf_counter()
    return longest


def rows(folder):
    view = FigureView()
    view.resize(1000, 600)
    view.show()
    for kind in (gallery.network, gallery.heatmap, gallery.bars, fullest_index_plot, gallery.distribution):
        for codes, panels in SHAPES:
            names = gallery.long_names(codes)
            figure, style = kind(names, panels), Style(order=names)
            saves = [partial(save_figure, figure, style, folder / f"figure.{suffix}") for suffix in FORMATS]
            times = [seconds(partial(show, view, figure, style)), *(seconds(save, 1) for save in saves)]
            times.append(max(map(longest_stall, saves)))
            yield type(figure).__name__, codes, panels, *(f"{1000 * taken:.0f}" for taken in times)


if __name__ == "__main__":
    ensure_application()
    gc.disable()  # these two as in the window
    take_precedence()
    with tempfile.TemporaryDirectory() as scratch:
        headings = ["Figure", "Codes", "Panels", "Screen, ms", "PNG, ms", "SVG, ms", "PDF, ms", "Stall in saving, ms"]
        print_table(headings, rows(Path(scratch)))
