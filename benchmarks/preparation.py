"""How preparing and exporting grow with the data: `python -m benchmarks.preparation`."""

import tempfile
from functools import partial
from pathlib import Path

from benchmarks.logs import random_log, with_bursts, with_groups
from benchmarks.measuring import print_table, seconds
from seqdesk.core import preparation as steps
from seqdesk.core.intervals import Intervals
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences
from seqdesk.export.data import DATA_FORMATS
from seqdesk.importing.recipe import Recipe
from seqdesk.project.project import Project, Source
from seqdesk.project.pseudonyms import pseudonymised

SIZES = (1_000_000, 10_000_000)
STEPS = {
    "Merge codes": steps.RenameCodes(codes=("A", "B"), to="C"),
    "Drop codes": steps.DropCodes(codes=("A", "B")),
    "Join a column": steps.JoinColumns(columns=("group",)),
    "Collapse repeats": steps.CollapseRepeats(),
    "Split at idle gaps": steps.SplitAtIdleGaps(seconds=60),
    "Filter by attribute": steps.FilterValues(column="group", values=("g1",)),
}


def simulated(events: int) -> Sequences:
    """500 events for each actor, 20 codes, two groups, and a pause of over a minute before about every fifth event."""
    return with_groups(with_bursts(random_log(1, events // 500, 500, 20)))


def jobs(sequences: Sequences, folder: Path) -> dict:
    project = Project.start(Source(sequences=sequences, recipe=Recipe(), file_names=("log.csv",)), (), Progress())
    return {
        **{name: partial(step.apply, sequences) for name, step in STEPS.items()},
        "Histogram of intervals": lambda: Intervals.of(sequences).histogram(),
        "Pseudonymise": partial(pseudonymised, project, Progress()),
        **{
            f"Export {name}": partial(layout.save, sequences, folder / f"data.{next(iter(layout.kinds))}", Progress())
            for name, layout in DATA_FORMATS.items()
        },
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        small, large = (jobs(simulated(size), Path(folder)) for size in SIZES)
        times = ((name, seconds(small[name]), seconds(large[name])) for name in small)
        rows = ((name, f"{few:.3f} s", f"{many:.2f} s", f"{many / few:.1f}x") for name, few, many in times)
        print_table(["Work", "1 million events", "10 million events", "Growth"], rows)


if __name__ == "__main__":
    main()
