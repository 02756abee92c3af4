"""Roughly how long fitting takes, for the estimate beforehand and for sharing out the progress bar."""

import numpy as np

from seqdesk.methods.hmm.family import Floats
from seqdesk.methods.hmm.fits import Effort
from seqdesk.methods.hmm.lanes import LANES

SECONDS_PER_VALUE = 7e-8  # of a model, between two passes


def seconds_per_event(states: int) -> float:
    """In one pass. Over eight states, `expect` has no code for the very size."""
    return 6e-9 + (1.3e-9 if states <= 8 else 2.6e-9) * states * states


def stage_costs(events: int, effort: Effort, per_event: float = 1.0, per_pass: float = 0.0) -> Floats:
    """Roughly what the screening and the final of one size and the finish cost, for eight models at a time."""
    passed = np.array([min(events, effort.screening), min(events, effort.final), events])
    passes = [
        (effort.starts / LANES + 2) * (3 * effort.heats[0] + effort.heats[1]),
        2 * min(effort.cycles(passed[1]), 100) * effort.searches,
        3 * effort.cycles(events) * (events > effort.final),
    ]
    return (passed * per_event + per_pass) * passes
