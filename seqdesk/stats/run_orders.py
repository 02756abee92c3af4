"""Orders in which runs of one code move whole, and two runs of one code never meet. See `orders`.

No direct way to draw these is quick, so a reversible Markov chain walks from the observed order to a hub, and from the
hub to each draw. The observed order and the draws are then exchangeable however slowly the chain mixes (Besag and
Clifford, 1989). A run is stored as its code << 32 | its first event, and a session's runs lie between two markers.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from seqdesk.core.kernel import kernel
from seqdesk.stats.generator import STEP, scrambled, stream_start
from seqdesk.stats.orders import Codes, Indices

LONGEST_REVERSAL = 12
MARKER = 1 << 61  # a code that no run has


class Hubs(NamedTuple):
    """Session s has `runs[offsets[s]:offsets[s] + counts[s]]`, by the offsets of its events."""

    runs: Indices
    counts: Indices
    reversals: Indices  # how many a walk proposes

    @classmethod
    def blank(cls, offsets: Indices) -> Hubs:
        return cls(np.empty(offsets[-1], np.int64), *np.empty((2, len(offsets) - 1), np.int64))


@kernel
def walk_to_hubs(
    codes: Codes,
    offsets: Indices,
    first: int,
    past: int,
    seed: uint64,
    last_stays: bool,
    hubs: Indices,
    counts: Indices,
    reversals: Indices,
) -> None:
    runs = np.empty(offsets[past] - offsets[first] + 2, np.int64)
    for session in range(first, past):
        count = counts[session] = _find_runs(codes, offsets[session], offsets[session + 1], runs)
        reversals[session] = _reversals(runs, count)
        _walk(stream_start(seed, session, 0), runs, count - last_stays, reversals[session])
        for place in range(count):
            hubs[offsets[session] + place] = runs[place + 1]


@kernel
def run_orders(
    codes: Codes,
    hubs: Indices,
    counts: Indices,
    reversals: Indices,
    offsets: Indices,
    sessions: Indices,
    rounds: Indices,
    starts: Indices,
    seed: uint64,
    last_stays: bool,
    order: Codes,
) -> None:
    runs = np.empty(len(order) + 2, np.int64)
    for draw in range(len(sessions)):
        session, filled = sessions[draw], starts[draw]
        first, end, count = offsets[session], offsets[session + 1], counts[session]
        if rounds[draw] == 0:
            for place in range(end - first):
                order[filled + place] = first + place
            continue
        for place in range(count):
            runs[uint64(place + 1)] = hubs[uint64(first + place)]
        runs[0] = runs[count + 1] = MARKER
        _walk(stream_start(seed, session, rounds[draw]), runs, count - last_stays, reversals[session])
        for place in range(1, count + 1):
            event, code = runs[uint64(place)] & 0xFFFFFFFF, runs[uint64(place)] >> 32
            while event < end and codes[uint64(event)] == code:
                order[uint64(filled)] = event
                filled += 1
                event += 1


@kernel
def _find_runs(codes: Codes, first: int, end: int, runs: Indices) -> int:
    count = 0
    runs[0] = MARKER
    for event in range(first, end):
        if codes[event] != runs[count] >> 32:
            count += 1
            runs[count] = np.int64(codes[event]) << 32 | event
    runs[count + 1] = MARKER
    return count


@kernel
def _reversals(runs: Indices, count: int) -> int:
    """How many reversals a walk proposes. It must not depend on the order, or the chain would not be reversible.

    Among few codes most swaps would make a repeat, and reversals have to do the mixing.
    """
    kinds, lowest = 0, -1
    while kinds < 5:
        following = 1 << 30
        for place in range(1, count + 1):
            if lowest < runs[place] >> 32 < following:
                following = runs[place] >> 32
        if following == 1 << 30:
            break
        kinds, lowest = kinds + 1, following
    return 8 + (count // 2 if kinds == 5 else count if kinds == 4 else 3 * count)


@kernel
def _walk(state: uint64, runs: Indices, moving: int, reversals: int) -> None:
    """Swaps, reversals and swaps again: each step is symmetric and the whole reads the same backwards."""
    if moving > 1:
        state = _propose_swaps(state, runs, moving)
        state = _propose_reversals(state, runs, moving, reversals)
        _propose_swaps(state, runs, moving)


@kernel
def _propose_swaps(state: uint64, runs: Indices, moving: int) -> uint64:
    one = uint64(1)
    for _ in range(moving + moving // 2):
        state += STEP
        bits = scrambled(state)
        here = ((bits >> uint64(32)) * uint64(moving) >> uint64(32)) + one
        there = ((bits & uint64(0xFFFFFFFF)) * uint64(moving) >> uint64(32)) + one
        this, that = runs[here], runs[there]
        # Negative if a neighbour has the same code. Comparisons would be compiled to branches that cannot be predicted.
        clash = (
            ((runs[here - one] ^ that) >> 32) - 1
            | ((runs[here + one] ^ that) >> 32) - 1
            | ((runs[there - one] ^ this) >> 32) - 1
            | ((runs[there + one] ^ this) >> 32) - 1
        )
        change = (this ^ that) & ~(clash >> 63)
        runs[here], runs[there] = this ^ change, that ^ change
    return state


@kernel
def _propose_reversals(state: uint64, runs: Indices, moving: int, proposals: int) -> uint64:
    one = uint64(1)
    for _ in range(proposals):
        state += STEP
        bits = scrambled(state)
        reach = (bits >> uint64(32)) * uint64(min(moving, LONGEST_REVERSAL)) >> uint64(32)
        left = ((bits & uint64(0xFFFFFFFF)) * (uint64(moving) - reach) >> uint64(32)) + one
        right = left + reach
        if (runs[left - one] >> 32 != runs[right] >> 32) & (runs[right + one] >> 32 != runs[left] >> 32):
            while left < right:
                runs[left], runs[right] = runs[right], runs[left]
                left += one
                right -= one
    return state
