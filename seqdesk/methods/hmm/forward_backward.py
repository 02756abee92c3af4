"""The forward and backward passes through one session, for a hidden Markov model in each lane.

A model's rows are its initial, transition and emission probabilities. Against underflow, every few events are scaled
up by a power of two, which is exact and takes no logarithm.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from seqdesk.methods.hmm.lanes import (
    Lanes,
    Rows,
    copy,
    every,
    fill,
    first_lane,
    halvings,
    inlined,
    local_rows,
    rows_from,
    total,
    two_to,
)

PIECE = 1024  # events whose forward probabilities are held at once; longer sessions are gone through twice
_SCALED_EVERY = 8
_BATCH = 32  # events whose transitions are counted together, while they are in the fastest cache


class Trellis(NamedTuple):
    """What the forward pass leaves for the backward one."""

    alpha: Rows  # the forward probabilities before a piece, and at each of its events
    factors: Rows  # by which the piece's events were scaled
    marks: Rows  # the forward probabilities before each piece
    onward: Rows  # for a batch: the backward probabilities times those of the emissions


def trellis_rows(states: int, longest: int) -> int:
    held = min(longest, PIECE)
    return states * (held + 1) + held + states * (longest // PIECE + 1) + states * _BATCH


@inlined
def trellis_in(room: Rows, states: int, longest: int) -> Trellis:
    held = min(longest, PIECE)
    factors = rows_from(room, states * (held + 1))
    marks = rows_from(factors, held)
    return Trellis(room, factors, marks, rows_from(marks, states * (longest // PIECE + 1)))


@inlined
def forward(
    states: int, codes: NDArray[np.int32], code_count: int, model: Rows, trellis: Trellis
) -> tuple[Lanes, Lanes]:
    """The session's likelihood, as a number and how often that is to be halved."""
    halved, start = every(0.0), 0
    while True:
        halved += _forward_piece(states, codes[start : start + PIECE], start == 0, code_count, model, trellis)
        if start + PIECE >= len(codes):
            return total(rows_from(trellis.alpha, (len(codes) - start) * states), states), halved
        start += PIECE
        copy(trellis.alpha, rows_from(trellis.alpha, PIECE * states), states)
        copy(rows_from(trellis.marks, start // PIECE * states), trellis.alpha, states)


@inlined
def _forward_piece(
    states: int, codes: NDArray[np.int32], opens: bool, code_count: int, model: Rows, trellis: Trellis
) -> Lanes:
    before, here, halved = local_rows(), local_rows(), every(0.0)
    copy(before, trellis.alpha, states)
    for event in range(len(codes)):
        emissions = rows_from(model, states + states * states + codes[event])
        if opens and event == 0:
            for state in range(states):
                here[state] = model[state] * emissions[state * code_count]
        else:
            for state in range(states):
                reach = before[0] * model[states + state]
                for source in range(1, states):
                    reach += before[source] * model[(source + 1) * states + state]
                here[state] = reach * emissions[state * code_count]
        if event % _SCALED_EVERY == _SCALED_EVERY - 1:
            power = halvings(total(here, states))
            halved += power
            factor = trellis.factors[event] = two_to(power)
            for state in range(states):
                here[state] *= factor
        copy(rows_from(trellis.alpha, (event + 1) * states), here, states)
        copy(before, here, states)
    return halved


@inlined
def backward(
    states: int,
    codes: NDArray[np.int32],
    code_count: int,
    model: Rows,
    trellis: Trellis,
    weight: Lanes,
    counts: Rows,
    path: NDArray[np.int32],
    certainty: NDArray[np.float32],
) -> None:
    """Add the session's expected counts; those of transitions still lack the factor of their probability.

    `weight` is the session's own, divided by the number that `forward` gave. With a `path`, `certainty` gets the first
    lane's posterior probability of each of its states.
    """
    beta, last = local_rows(), (len(codes) - 1) // PIECE
    fill(beta, states, weight)
    for piece in range(last, -1, -1):
        start, opens = piece * PIECE, piece == 0
        held = codes[start : start + PIECE]
        if piece < last:
            copy(trellis.alpha, rows_from(trellis.marks, piece * states), states)
            _forward_piece(states, held, opens, code_count, model, trellis)
        for event in range(len(held) - 1, -1, -1):
            alpha = rows_from(trellis.alpha, (event + 1) * states)
            for state in range(states if len(path) else 0):
                if state == path[start + event]:
                    certainty[start + event] = first_lane(alpha[state] * beta[state])
            for state in range(states if opens and event == 0 else 0):
                counts[state] += alpha[state] * beta[state]
            _step_back(states, event, held[event], code_count, model, trellis, beta, counts)
            if event % _BATCH == 0:
                _count_transitions(states, max(event, int(opens)), min(event + _BATCH, len(held)), trellis, counts)


@inlined
def _step_back(
    states: int, event: int, code: int, code_count: int, model: Rows, trellis: Trellis, beta: Rows, counts: Rows
) -> None:
    """Count the event's emission, and turn its `beta` into that of the event before."""
    onward = local_rows()
    for state in range(states):
        emission = states + states * states + state * code_count + code
        counts[emission] += trellis.alpha[(event + 1) * states + state] * beta[state]
        onward[state] = beta[state] * model[emission]
    if event % _SCALED_EVERY == _SCALED_EVERY - 1:
        for state in range(states):
            onward[state] *= trellis.factors[event]
    copy(rows_from(trellis.onward, event % _BATCH * states), onward, states)
    for source in range(states):
        ahead = model[(source + 1) * states] * onward[0]
        for state in range(1, states):
            ahead += model[(source + 1) * states + state] * onward[state]
        beta[source] = ahead


@inlined
def _count_transitions(states: int, first: int, end: int, trellis: Trellis, counts: Rows) -> None:
    sums = local_rows()
    for source in range(states):
        row = rows_from(counts, (source + 1) * states)
        copy(sums, row, states)
        for event in range(first, end):
            origin, onward = trellis.alpha[event * states + source], rows_from(trellis.onward, event % _BATCH * states)
            for state in range(states):
                sums[state] += origin * onward[state]
        copy(row, sums, states)
