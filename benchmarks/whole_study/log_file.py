"""A simulated log as the CSV file that a user would bring."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from benchmarks.whole_study import SHAPES, code_names

LONG_SESSIONS = 12
SESSIONS_PER_ACTOR = 10
STATES = 3
STAYING = 0.85


def write_log(path: Path, events: int, shape: str) -> None:
    """Three hidden states, each with frequent codes of its own and a long tail of rare ones."""
    length, code_count = SHAPES[shape]
    rng = np.random.default_rng(events + code_count)
    session = np.arange(events) // (length or -(-events // LONG_SESSIONS))
    actor = session // SESSIONS_PER_ACTOR if length else session
    state = np.cumsum((rng.random(events) > STAYING) * rng.integers(1, STATES, events)) % STATES
    shares = 1 / np.arange(1, code_count + 1) ** 1.2
    codes = (rng.choice(code_count, events, p=shares / shares.sum()) + state * (code_count // STATES + 1)) % code_count
    columns = {
        "student": pa.array([f"s{number}" for number in range(actor[-1] + 1)]).take(actor),
        "session": session,
        "group": pa.array(["control", "treatment"]).take(actor % 2),
        "grade": rng.integers(40, 100, actor[-1] + 1)[actor],
        "time": pa.array(1_700_000_000 + np.cumsum(rng.integers(1, 20, events)), pa.timestamp("s")),
        "action": pa.array(code_names(code_count)).take(codes),
    }
    pyarrow.csv.write_csv(pa.table(columns), path)
