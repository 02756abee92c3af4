"""Kernels that draw sessions in any order, and give a drawn order its codes and times. `shuffles` is their interface.

Here and in `run_orders` and `transition_orders`, a kernel fills `order[starts[d]:starts[d + 1]]` with the events of
session `sessions[d]` as round `rounds[d]` has them. Round 0 is the observed order. Every session and round has a random
stream of its own, so a draw is the same whatever is drawn with it. Indices are made unsigned in the hot loops, which
spares numba's test for negative ones.
"""

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from seqdesk.core.kernel import kernel
from seqdesk.stats.generator import STEP, below, stream_start

Codes = NDArray[np.int32]
Indices = NDArray[np.int64]


@kernel
def free_orders(
    codes: Codes,
    offsets: Indices,
    sessions: Indices,
    rounds: Indices,
    starts: Indices,
    seed: uint64,
    last_stays: bool,
    order: Codes,
) -> None:
    """Every order is equally likely. Given `codes`, it writes those in place of the events."""
    for draw in range(len(sessions)):
        first, start, length = offsets[sessions[draw]], starts[draw], starts[draw + 1] - starts[draw]
        state = stream_start(seed, sessions[draw], rounds[draw])
        moving = length - last_stays if rounds[draw] else 0
        for place in range(moving):
            state += STEP
            other = uint64(start + below(state, place + 1))
            order[uint64(start + place)] = order[other]
            order[other] = codes[uint64(first + place)] if len(codes) else first + place
        for place in range(moving, length):
            order[uint64(start + place)] = codes[uint64(first + place)] if len(codes) else first + place


@kernel
def add_up_times(times: NDArray[np.float64], order: Codes, starts: Indices, moved: NDArray[np.float64]) -> None:
    """Times from 0 for events that each bring along the interval that followed them."""
    for draw in range(len(starts) - 1):
        clock = moved[starts[draw]] = 0.0
        for place in range(starts[draw] + 1, starts[draw + 1]):
            event = uint64(order[uint64(place - 1)])
            clock += times[event + uint64(1)] - times[event]
            moved[uint64(place)] = clock


@kernel
def copy_times(
    times: NDArray[np.float64], offsets: Indices, sessions: Indices, starts: Indices, kept: NDArray[np.float64]
) -> None:
    for draw in range(len(sessions)):
        shift = offsets[sessions[draw]] - starts[draw]
        for place in range(starts[draw], starts[draw + 1]):
            kept[uint64(place)] = times[uint64(place + shift)]


@kernel
def gather_codes(codes: Codes, order: Codes) -> None:
    """Replace each event in `order` by its code."""
    for place in range(len(order)):
        order[place] = codes[uint64(order[place])]
