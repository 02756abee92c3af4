"""Patterns that share their beginnings, as the counting kernels take them."""

from typing import NamedTuple

import numpy as np
from numpy import uint32, uint64
from numpy.typing import NDArray

from seqdesk.core.kernel import kernel
from seqdesk.methods.spm.tree import Rows

Ints = NDArray[np.int32]

# A node's columns:
PATTERN = 0  # the row of the pattern that ends here, or -1 for a mere beginning
ROW = 1  # the row of any pattern that begins with the node
LENGTH, PARENT, CODE = 2, 3, 4
INNER = 5  # 1 if it has children
PAST = 6  # the first node after its descendants
SUFFIX = 7  # the longest other node with which it ends; set by `make_automaton`
ONWARD = 8  # likewise: the row of `children` to go on from. Leaves borrow their suffix's, which spares the cache


class Trie(NamedTuple):
    """Node 0 is the root, and each node's descendants follow it."""

    children: Ints  # [node, code]: the next node, or 0 for none
    nodes: Ints  # [node, column]

    @classmethod
    def of(cls, rows: Rows, code_count: int) -> Trie:
        children, nodes = np.zeros((rows.size + 1, code_count), np.int32), np.zeros((rows.size + 1, 9), np.int32)
        count = _build(rows, np.lexsort(rows.T[::-1]), children, nodes)
        return cls(children[:count], nodes[:count])

    def make_automaton(self) -> None:
        """Turn, in place, into the automaton of Aho and Corasick (1975).

        `children[nodes[node, ONWARD], code]` is then the longest node with which the codes read so far end.
        """
        _link_suffixes(self.by_length(), *self)

    def by_length(self) -> NDArray[np.int64]:
        return np.argsort(self.nodes[:, LENGTH], kind="stable")

    def ends(self) -> NDArray[np.int64]:
        """Each pattern's node."""
        ends = np.flatnonzero(self.nodes[:, PATTERN] >= 0)
        return ends[np.argsort(self.nodes[ends, PATTERN])]


@kernel
def _build(rows: Rows, order: NDArray[np.int64], children: Ints, nodes: Ints) -> int:
    count = nodes[0, PAST] = 1
    nodes[0, PATTERN] = -1
    for row in order:
        node = 0
        for place in range(rows.shape[1]):
            code = rows[row, place]
            if code < 0:
                break
            if children[node, code] == 0:
                children[node, code], nodes[node, INNER] = count, 1
                nodes[count, PATTERN], nodes[count, ROW], nodes[count, PAST] = -1, row, count + 1
                nodes[count, LENGTH], nodes[count, PARENT], nodes[count, CODE] = place + 1, node, code
                count += 1
            node = children[node, code]
        nodes[node, PATTERN] = row
    for node in range(count - 1, 0, -1):
        nodes[nodes[node, PARENT], PAST] = max(nodes[nodes[node, PARENT], PAST], nodes[node, PAST])
    return count


@kernel
def _link_suffixes(by_length: NDArray[np.int64], children: Ints, nodes: Ints) -> None:
    for node in by_length[1:]:
        behind = nodes[nodes[node, SUFFIX], ONWARD]
        nodes[node, ONWARD] = node if nodes[node, INNER] else behind
        for code in range(children.shape[1] * nodes[node, INNER]):
            child, fallback = children[node, code], children[behind, code]
            if child:
                nodes[child, SUFFIX] = fallback
            else:
                children[node, code] = fallback


@kernel
def follow(children: Ints, onward: Ints, node: uint64, code: int) -> uint64:
    """Where the automaton goes from `node`. `onward` is the column of that name."""
    return uint64(children[uint32(onward[node]), uint32(code)])
