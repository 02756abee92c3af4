"""Saving, opening and exporting, beside the usual way of doing each: python -m benchmarks.files [EVENTS...]"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measuring import print_table, seconds
from seqdesk.core.progress import Progress
from seqdesk.core.result import Table
from seqdesk.core.sequences import Sequences
from seqdesk.export.tables import save_table
from seqdesk.export.workbook import SHEET_ROWS
from seqdesk.importing.recipe import Recipe
from seqdesk.project.project import Project, Source
from seqdesk.project.storage import load_project, save_project

SIZES = (4_000, 100_000, 1_000_000, 10_000_000)
LARGEST_COMPARED = {"csv": 1_000_000, "xlsx": 100_000}  # events; the usual ways take minutes beyond these


def log(events: int) -> Sequences:
    """Sessions of 20 timed events, of 12 codes; ten sessions to an actor."""
    random, sessions = np.random.default_rng(1), events // 20
    times = 1.7e9 + np.cumsum(random.integers(0, 90, events))
    offsets, names = np.arange(0, events + 1, 20), tuple(f"code {number}" for number in range(12))
    return Sequences.from_arrays(random.integers(0, 12, events), offsets, names, times, np.arange(sessions) // 10)


def measure(events: int, folder: Path):
    sequences = log(events)
    project = Project.start(Source(sequences=sequences, recipe=Recipe(), file_names=()), (), Progress())
    project = project.computed("overview", Progress())
    frame = sequences.sessions.take(sequences.session_of_event()).reset_index(drop=True)
    frame = frame.assign(code=pd.Categorical.from_codes(sequences.codes, sequences.names), time=sequences.times)
    table, saved = Table(name="events", title="Events", frame=frame), folder / "p.seqdesk"
    jobs = [
        ("Save the project", lambda: save_project(project, saved), "", None),
        ("Open the project", lambda: load_project(saved), "", None),
        ("Events as CSV", lambda: save_table(table, folder / "a.csv"), "csv", frame.to_csv),
        ("Events as Excel", lambda: save_table(table, folder / "a.xlsx"), "xlsx", frame.to_excel),
    ]
    repeats = 3 if events <= 4_000 else 1
    for name, ours, suffix, theirs in jobs:
        compared = events <= LARGEST_COMPARED.get(suffix, 0)
        if suffix == "xlsx" and events > SHEET_ROWS:
            continue
        taken = seconds(ours, repeats)
        usual = compared and seconds(lambda: theirs(folder / f"b.{suffix}", index=False), repeats)  # noqa: B023
        yield (
            f"{events:,}",
            name,
            f"{taken:.3f}",
            f"{usual:.3f}" if usual else "",
            f"{usual / taken:.1f}x" if usual else "",
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        sizes = [int(text) for text in sys.argv[1:]] or SIZES
        rows = (row for events in sizes for row in measure(events, Path(folder)))
        print_table(["Events", "Job", "SeqDesk (s)", "pandas (s)", "Ratio"], rows)


if __name__ == "__main__":
    main()
