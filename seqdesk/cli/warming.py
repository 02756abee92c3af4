"""`seqdesk warm-up`: compile the kernels now, so that no analysis has to wait for that."""

import argparse

from seqdesk.core.compiling import mark_warm
from seqdesk.core.matching import find_occurrences
from seqdesk.core.preparation import CollapseRepeats
from seqdesk.core.progress import Progress
from seqdesk.core.query import Query
from seqdesk.methods.catalogue import ANALYSES
from seqdesk.project.examples import tour
from seqdesk.stats.repeat_counts import missing_repeats_dominate

# Settings that reach kernels which the tour does not.
VARIANTS: list[tuple[str, dict[str, object]]] = [
    ("spm", {"max_gap": 2, "max_time_gap": 60, "max_length": 3}),
    ("spm", {"max_time_gap": 60, "max_length": 3}),
    ("spm", {"max_gap": None, "max_length": 3, "null": "none"}),
    ("lsa", {"max_time_gap": 60, "max_lag": 1}),
    ("spm", {"max_length": 2, "procedure": "published", "permutations": 99}),
    ("lsa", {"max_lag": 1, "shuffles": 1099}),
    ("tna", {"model": "attention"}),
    ("tna", {"model": "co-occurrence"}),
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(arguments: argparse.Namespace) -> int:
    *_, (_, project) = tour()
    find_occurrences(project.sequences, Query(project.sequences.names[:2]))
    missing_repeats_dominate(project.sequences)
    collapsed = project.with_data(project.source, (CollapseRepeats(),), Progress())
    for data, name, settings in [(collapsed, "lsa", {}), *((project, *variant) for variant in VARIANTS)]:
        data.with_settings(name, ANALYSES[name].settings.checked(settings)).computed(name, Progress())
    mark_warm()
    return 0
