"""Projects in which every analysis has been run, with settings that keep it short."""

from collections.abc import Mapping
from contextlib import contextmanager
from dataclasses import fields, is_dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences
from seqdesk.core.words import join_pattern
from seqdesk.methods.catalogue import ANALYSES
from tests.projects import project_of

RELEASED_PROJECTS = {
    release: Path(__file__).parent / "project" / f"version_1{f'_of_{release}' * (release != '1.0.0')}.seqdesk"
    for release in ("1.0.0", "1.1.0", "1.2.0", "1.2.1", "1.3.0")
}
HOSTILE_CODES = ("=1+1", "<b>x</b>", "a > b", "学习")
HOSTILE_GROUPS = ("@g<i>", "R&D")
ACTORS = [f"Zyx{letter}qvist" for letter in "abcdefghijklmnopqrstuvwx"]
SHORT = {"iterations": 100, "permutations": 99, "restarts": 4, "max_states": 2, "max_clusters": 2, "max_length": 3}


def with_every_analysis(project):
    sequences = project.sequences
    by_kind = {
        "pattern": join_pattern(sequences.session(0)[:3]),
        "code": sequences.names[0],
        "outcome": next((name for name, values in sequences.attributes.items() if values.dtype.kind == "f"), None),
    }
    for name, analysis in ANALYSES.items():
        values = {}
        for key, declared in analysis.settings.declarations().items():
            if key in SHORT:
                values[key] = max(SHORT[key], declared.bounds.get("ge", 0))
            elif not declared.default and by_kind.get(declared.look.kind):
                values[key] = by_kind[declared.look.kind]
        project = project.with_settings(name, analysis.settings.checked(values))
    for name in ANALYSES:
        project = project.computed(name, Progress())
    return project


@cache
def hostile_study():
    """Codes and groups that look like formulas and markup, and actors whose names must not get out."""
    random = np.random.default_rng(5)
    sessions = [
        [HOSTILE_CODES[code] for code in np.cumsum(random.choice(4, 25, p=[0.15, 0.6, 0.15, 0.1])) % 4]
        for _ in range(2 * len(ACTORS))
    ]
    sequences = Sequences.from_lists(
        sessions,
        [np.cumsum(random.exponential(30, 25)).tolist() for _ in sessions],
        ACTORS * 2,
        {"=group": list(HOSTILE_GROUPS) * len(ACTORS), "<u>grade": random.integers(40, 99, len(ACTORS)).tolist() * 2},
    )
    project = project_of(sequences)
    return with_every_analysis(replace(project, source=replace(project.source, file_names=(f"{ACTORS[0]}.csv",))))


def assert_same(left, right, where="project"):
    """Equal in every value, and in the types of arrays and columns."""
    if isinstance(left, pd.DataFrame):
        left, right = (frame.reset_index(drop=True).set_axis(list(frame), axis=1) for frame in (left, right))
        pd.testing.assert_frame_equal(left, right, check_exact=True, obj=where)
    elif isinstance(left, np.ndarray):
        np.testing.assert_array_equal(left, right, err_msg=where, strict=True)
    elif is_dataclass(left):
        assert type(left) is type(right), where
        for field in fields(left):
            assert_same(getattr(left, field.name), getattr(right, field.name), f"{where}.{field.name}")
    elif isinstance(left, Mapping):
        assert list(left) == list(right), where
        for key in left:
            assert_same(left[key], right[key], f"{where}[{key}]")
    elif isinstance(left, tuple | list):
        for place, pair in enumerate(zip(left, right, strict=True)):
            assert_same(*pair, f"{where}[{place}]")
    else:
        assert left == right or (left != left and right != right), where


@contextmanager
def room_for(size):
    """A full disk: the system refuses to let any file grow past this many bytes. POSIX only."""
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
