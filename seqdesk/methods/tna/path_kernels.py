"""Shortest paths in a stack of networks, [network, from, to]. An absent edge is infinitely long.

Indices are unsigned, which spares the test for negative ones. Lists are filled by writing every candidate and moving
on only past the wanted ones, which needs no branch.
"""

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.kernel import kernel
from seqdesk.stats.actors import Floats

EQUAL = 1 + 1e-10  # paths this close in length tie
ONE_HOP = 1 << 32  # in a sum of hops, the high half counts them and the low half adds up their nodes
TAKEN, FROM, TO = range(3)  # the columns of `steps`: hops as they are listed, and both ends of each once sorted

Indices = NDArray[np.uint32]
HopSums = NDArray[np.int64]


def shortest_distances(lengths: Floats) -> Floats:
    distances, size = lengths.copy(), lengths.shape[-1]
    # Going through the nodes with few edges first leaves many pairs unlinked for long, and those cost nothing.
    order = np.argsort((lengths[0] < np.inf).sum(axis=0), kind="stable").astype(np.uint32)
    eights = order.take(np.arange(size + -size % 8), mode="clip").reshape(-1, 8)
    _shorten(distances, eights, np.empty((8, size)))
    return distances


def betweenness(lengths: Floats, distances: Floats) -> tuple[Floats, Floats]:
    """Over all ordered pairs of nodes, the shares of their shortest paths that go through each node, and each edge."""
    size, nodes, edges = lengths.shape[-1], np.zeros(lengths.shape[:2]), np.zeros(lengths.shape)
    useful, hop_sums = np.empty((size, size + 1), np.uint32), np.empty((size, size), np.int64)
    steps, lists = np.empty((size**2 + 1, 3), np.uint32), np.empty((3, size + 1), np.uint32)
    _share_paths(lengths, distances, nodes, edges, useful, hop_sums, steps, lists, np.empty((2, size)))
    return nodes, edges


@kernel(fastmath={"nnan", "nsz"})
def _shorten(stack: Floats, eights: Indices, onward: Floats) -> None:
    """Turns lengths into distances (Floyd and Warshall), through eight nodes at once to spare loads and stores."""
    size = stack.shape[1]
    for net in range(len(stack)):
        to = stack[net]
        for node in range(size):
            to[node, node] = 0
        for eight in range(len(eights)):
            via = eights[eight]
            _close_rows(to, via, onward)
            for node in range(size):
                a, b, c, d = to[node, via[0]], to[node, via[1]], to[node, via[2]], to[node, via[3]]
                e, f, g, h = to[node, via[4]], to[node, via[5]], to[node, via[6]], to[node, via[7]]
                if min(a, b, c, d, e, f, g, h) == np.inf:
                    continue
                for t in range(size):
                    one = min(min(a + onward[0, t], b + onward[1, t]), min(c + onward[2, t], d + onward[3, t]))
                    two = min(min(e + onward[4, t], f + onward[5, t]), min(g + onward[6, t], h + onward[7, t]))
                    to[node, t] = min(to[node, t], min(one, two))


@kernel(fastmath={"nnan", "nsz"})
def _close_rows(distances: Floats, nodes: Indices, onward: Floats) -> None:
    """Copies the rows of `nodes` and shortens them through each other, so that no path needs more than one of them."""
    for row in range(len(nodes)):
        for target in range(len(distances)):
            onward[row, target] = distances[nodes[row], target]
    for via in range(len(nodes)):
        for row in range(len(nodes)):
            so_far = onward[row, nodes[via]]
            if 0 < so_far < np.inf:
                for target in range(len(distances)):
                    onward[row, target] = min(onward[row, target], so_far + onward[via, target])


@kernel
def _share_paths(
    lengths: Floats,
    distances: Floats,
    nodes: Floats,
    edges: Floats,
    useful: Indices,
    hop_sums: HopSums,
    steps: Indices,
    lists: Indices,
    scratch: Floats,
) -> None:
    """Brandes's algorithm, for one target at a time. A hop is the first edge of a shortest path to that target."""
    starts, waiting, order, paths, arriving = lists[0], lists[1], lists[2], scratch[0], scratch[1]
    for net in range(len(lengths)):
        length, distance, through, along = lengths[net], distances[net], nodes[net], edges[net]
        _sum_hops(length, distance, useful, hop_sums, scratch[0])
        for target in range(len(length)):
            _list_hops(length, distance, useful, hop_sums, target, starts, steps)
            _pass_on(steps, _sort_hops(starts, steps, waiting, order), paths, arriving, through, along)


@kernel
def _sum_hops(lengths: Floats, distances: Floats, useful: Indices, hop_sums: HopSums, longest: Floats) -> None:
    """The hops from each node to all targets at once, as [node, target].

    Only an edge that is itself a shortest path can be a hop. Each row of `useful` lists those, and ends in their count.
    """
    size = len(lengths)
    for node in range(size):
        found = 0
        for t in range(size):
            longest[t], hop_sums[node, t] = distances[node, t] * EQUAL if distances[node, t] < np.inf else 0, 0
        for hop in range(size):
            useful[node, np.uint32(found)] = hop
            found += lengths[node, hop] <= longest[hop]
        useful[node, size] = found
        for slot in range(0, found, 2):
            i, j = useful[node, slot], useful[node, min(slot + 1, found - 1)]
            a, b = lengths[node, i], lengths[node, j] if j != i else np.inf
            for t in range(size):
                by_i, by_j = a + distances[i, t] <= longest[t], b + distances[j, t] <= longest[t]
                hop_sums[node, t] += (ONE_HOP + i) * by_i + (ONE_HOP + j) * by_j


@kernel
def _list_hops(
    lengths: Floats, distances: Floats, useful: Indices, hop_sums: HopSums, target: int, starts: Indices, steps: Indices
) -> None:
    """A sum names a single hop. Where several tie, they are looked for again."""
    size, count = len(lengths), 0
    for node in range(size):
        starts[node], summed = count, hop_sums[node, target]
        if summed < 2 * ONE_HOP:
            steps[np.uint32(count), TAKEN] = summed % ONE_HOP
            count += summed > 0
            continue
        whole = distances[node, target]
        for slot in range(useful[node, size]):
            steps[np.uint32(count), TAKEN] = hop = useful[node, slot]
            count += (distances[hop, target] < whole) & (lengths[node, hop] + distances[hop, target] <= whole * EQUAL)
    starts[size] = count


@kernel
def _sort_hops(starts: Indices, steps: Indices, waiting: Indices, order: Indices) -> int:
    """Puts the hops that leave a node after all that arrive there (Kahn), and gives their number."""
    size, place, placed, count = len(order) - 1, 0, 0, 0
    for node in range(size):
        waiting[node] = 0
    for listed in range(starts[size]):
        waiting[steps[listed, TAKEN]] += 1
    for node in range(size):
        order[np.uint32(placed)] = node
        placed += waiting[node] == 0
    while place < placed:
        source = order[np.uint32(place)]
        entry, end = np.int64(starts[source]), starts[source + 1]
        while entry < end:
            order[np.uint32(placed)] = hop = steps[np.uint32(entry), TAKEN]
            steps[np.uint32(count), FROM], steps[np.uint32(count), TO] = source, hop
            waiting[hop] -= 1
            placed += waiting[hop] == 0
            entry, count = entry + 1, count + 1
        place += 1
    return count


@kernel
def _pass_on(steps: Indices, count: int, paths: Floats, arriving: Floats, nodes: Floats, edges: Floats) -> None:
    """Each node sends one unit to the target, and splits all that it has by the number of paths that each hop opens."""
    for node in range(len(paths)):
        paths[node], arriving[node] = 0, 1
    for back in range(count):
        step = np.uint32(count - 1 - back)
        paths[steps[step, FROM]] += max(paths[steps[step, TO]], 1.0)  # the target has the one empty path
    for forth in range(count):
        source, hop = steps[forth, FROM], steps[forth, TO]
        share = max(paths[hop], 1.0) / paths[source] * arriving[source]
        edges[source, hop] += share
        arriving[hop] += share
    for node in range(len(paths)):
        nodes[node] += (arriving[node] - 1) * (paths[node] > 0)
