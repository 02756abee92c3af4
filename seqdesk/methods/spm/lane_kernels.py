"""Instance values in all rounds of a short session side by side; see stats.lanes.

`values[node, lane]` is a node's instance value in the round of that number. The root's row stays zero, and so do those
of nodes that are not `touched`.
"""

import numpy as np
from numpy import int16, uint64
from numpy.typing import NDArray

from seqdesk.core.kernel import kernel
from seqdesk.methods.spm.trie import CODE, LENGTH, ONWARD, PAST, SUFFIX, Ints, follow
from seqdesk.stats.lanes import Lanes, close_lanes

Flags = NDArray[np.bool_]
Indices = NDArray[np.int64]


@kernel
def tally_sessions(
    codes: Ints,
    offsets: Indices,
    rounds: int,
    adjacent: bool,
    children: Ints,
    nodes: Ints,
    by_length: Indices,
    terms: Indices,
    stop: NDArray[np.uint8],
    values: Lanes,
    observed: Indices,
    lowest: Indices,
) -> Ints:
    """The histograms of `values[terms[s, 0]] - values[terms[s, 1]]` for each statistic s, as in Tallied."""
    touched, listed = np.zeros(len(nodes), np.bool_), np.empty((len(terms), 3), np.int64)
    closed, used = np.empty(1 << 14, np.int32), 0
    for draw in range(0, len(offsets) - 1, rounds):
        if stop[0]:
            break
        draws = codes[offsets[draw] : offsets[draw + rounds]].reshape(rounds, -1)
        if adjacent:
            _fill_adjacent(draws, children, nodes, by_length, values, touched)
        else:
            _fill_unlimited(draws, children.shape[1], nodes, nodes[by_length[-1], LENGTH], values, touched)
        count = _list_touched(terms, touched, listed)
        closed, used = close_lanes(values, rounds, listed[:count], observed, lowest, closed, used)
        _clear(values, touched)
    return closed[:used]


@kernel
def _fill_adjacent(draws: Ints, steps: Ints, nodes: Ints, by_length: Indices, values: Lanes, touched: Flags) -> None:
    """Count the automaton's visits to each node, and pass them on to the nodes with which it ends."""
    reached, onward = np.zeros(len(draws), np.uint64), nodes[:, ONWARD]
    for position in range(draws.shape[1]):
        for lane in range(len(draws)):
            node = reached[lane] = follow(steps, onward, reached[lane], draws[lane, position])
            values[node, lane] += 1
            touched[node] = True
    for place in range(len(by_length) - 1, 0, -1):
        node = uint64(by_length[place])
        if touched[node] and nodes[node, SUFFIX]:
            suffix = uint64(nodes[node, SUFFIX])
            touched[suffix] = True
            for lane in range(values.shape[1]):
                values[suffix, lane] += values[node, lane]
    values[0], touched[0] = 0, False


@kernel
def _fill_unlimited(draws: Ints, code_count: int, nodes: Ints, longest: int, values: Lanes, touched: Flags) -> None:
    """An event completes a pattern whenever the pattern's beginning has an instance to spare.

    `running[length, position * lanes + lane]` is the value, before that position, of the present node's beginning of
    that length. Nodes that need more of a code than the session has are skipped, with their descendants.
    """
    size, lanes = draws.shape[1], values.shape[1]
    codes, left = np.full(size * lanes, -1, np.int16), np.zeros(code_count, np.int32)
    for position in range(size):
        left[draws[0, position]] += 1
        for lane in range(len(draws)):
            codes[uint64(position * lanes + lane)] = draws[lane, position]
    running = np.zeros((min(longest, size) + 1, (size + 1) * lanes), np.int16)
    running[0] = size
    path, depth, node = np.empty(longest, np.int32), 0, 1
    while node < len(nodes):
        length, code = nodes[node, LENGTH], int16(nodes[node, CODE])
        while depth >= length:
            depth -= 1
            left[path[depth]] += 1
        if left[code] == 0:
            node = nodes[node, PAST]
            continue
        left[code] -= 1
        path[depth] = code
        depth += 1
        first = depth - 1
        _extend(codes[first * lanes :], code, running[first, first * lanes :], running[depth, first * lanes :], lanes)
        for lane in range(lanes):
            values[uint64(node), lane] = running[uint64(depth), uint64(size * lanes + lane)]
        touched[node] = True
        node += 1


@kernel
def _extend(codes: Lanes, code: int16, beginning: Lanes, own: Lanes, lanes: int) -> None:
    after = own[lanes:]
    for at in range(len(codes)):
        after[at] = min(int16(own[at] + (codes[at] == code)), beginning[at])


@kernel
def _list_touched(terms: Indices, touched: Flags, listed: Indices) -> int:
    count = 0
    for statistic in range(len(terms)):
        plus, minus = terms[statistic, 0], terms[statistic, 1]
        listed[uint64(count), 0], listed[uint64(count), 1], listed[uint64(count), 2] = statistic, plus, minus
        count += touched[uint64(plus)] | touched[uint64(minus)]
    return count


@kernel
def _clear(values: Lanes, touched: Flags) -> None:
    for node in range(len(touched)):
        if touched[node]:
            touched[node] = False
            for lane in range(values.shape[1]):
                values[node, lane] = 0
