"""Orders with the same first code and transition counts, all equally likely (Kandel and others, 1996). See `orders`.

Such an order is a path that uses each transition once. Choose each code's last exit so that they form a uniform tree
towards the final code, shuffle its other exits, and follow them. A session's codes are its nodes, numbered by first
appearance, and an exit is stored as the node that it leads to << 32 | the event that it leads to.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from seqdesk.core.kernel import kernel
from seqdesk.stats.generator import STEP, below, stream_start
from seqdesk.stats.orders import Codes, Indices

Flags = NDArray[np.bool_]


class Exits(NamedTuple):
    """`exits` and `ends` hold each session's part at the offset of its events."""

    exits: Indices  # sorted by the node that they leave
    ends: Codes  # of each node's exits
    nodes: Indices  # how many each session has
    finals: Indices  # the node of each session's last event

    @classmethod
    def blank(cls, offsets: Indices) -> Exits:
        events, sessions = offsets[-1], len(offsets) - 1
        return cls(np.empty(events, np.int64), np.zeros(events, np.int32), *np.empty((2, sessions), np.int64))


@kernel
def list_exits(
    codes: Codes,
    offsets: Indices,
    first: int,
    past: int,
    code_count: int,
    exits: Indices,
    ends: Codes,
    nodes: Indices,
    finals: Indices,
) -> None:
    node_of = np.full(code_count, -1)
    for session in range(first, past):
        start, last, count = offsets[session], offsets[session + 1] - 1, 0
        for event in range(start, last + 1):
            if node_of[codes[event]] < 0:
                node_of[codes[event]] = count
                count += 1
            ends[start + node_of[codes[event]]] += event < last
        filled = 0
        for at in range(start, start + count):
            ends[at], filled = filled, filled + ends[at]
        for event in range(start, last):
            at = start + node_of[codes[event]]
            exits[start + ends[at]] = node_of[codes[event + 1]] << 32 | event + 1
            ends[at] += 1
        nodes[session], finals[session] = count, node_of[codes[last]]
        for event in range(start, last + 1):
            node_of[codes[event]] = -1


@kernel
def transition_orders(
    listed: Indices,
    ends: Codes,
    nodes: Indices,
    finals: Indices,
    offsets: Indices,
    sessions: Indices,
    rounds: Indices,
    starts: Indices,
    seed: uint64,
    order: Codes,
) -> None:
    exits, bounds = np.empty(len(order), np.int64), np.zeros(nodes[sessions].max() + 1, np.int64)
    in_tree = np.empty(len(bounds), np.bool_)
    for draw in range(len(sessions)):
        session, start, length = sessions[draw], starts[draw], starts[draw + 1] - starts[draw]
        first, count, final = offsets[session], nodes[session], finals[session]
        if rounds[draw] == 0:
            for place in range(length):
                order[start + place] = first + place
            continue
        for place in range(length - 1):
            exits[uint64(place)] = listed[uint64(first + place)]
        bounds[0] = 0
        for node in range(count):
            bounds[uint64(node + 1)], in_tree[uint64(node)] = ends[uint64(first + node)], node == final
        state = _choose_last_exits(stream_start(seed, session, rounds[draw]), count, bounds, in_tree, exits)
        _shuffle_other_exits(state, count, final, bounds, exits)
        order[start], here = first, uint64(0)
        for place in range(start + 1, start + length):
            taken = exits[uint64(bounds[here])]
            bounds[here] += 1
            order[uint64(place)], here = taken & 0xFFFFFFFF, uint64(taken >> 32)


@kernel
def _choose_last_exits(state: uint64, count: int, bounds: Indices, in_tree: Flags, exits: Indices) -> uint64:
    """Wilson's (1996) loop-erased walks. Each node's chosen exit ends up last in its list."""
    one = uint64(1)
    for origin in range(count):
        node = uint64(origin)
        while not in_tree[node]:
            state += STEP
            begin, end = bounds[node], bounds[node + one]
            chosen, last = uint64(begin + below(state, end - begin)), uint64(end - 1)
            taken = exits[chosen]
            exits[chosen], exits[last] = exits[last], taken
            node = uint64(taken >> 32)
        node = uint64(origin)
        while not in_tree[node]:
            in_tree[node] = True
            node = uint64(exits[uint64(bounds[node + one] - 1)] >> 32)
    return state


@kernel
def _shuffle_other_exits(state: uint64, count: int, final: int, bounds: Indices, exits: Indices) -> None:
    for node in range(count):
        begin = bounds[uint64(node)]
        for place in range(1, bounds[uint64(node + 1)] - (node != final) - begin):
            state += STEP
            here, other = uint64(begin + place), uint64(begin + below(state, place + 1))
            exits[here], exits[other] = exits[other], exits[here]
