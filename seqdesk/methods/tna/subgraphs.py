"""Communities and cliques."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.errors import UserError
from seqdesk.core.figures import Flags
from seqdesk.core.progress import Progress
from seqdesk.stats.actors import Floats

MAX_CLIQUES = 100_000
TIED = 1e-15  # gains in modularity this close are equal but for rounding
Members = NDArray[np.int64]


def communities(weights: Floats, method: str, seed: int, progress: Progress) -> tuple[Members, float]:
    """Each node's community, numbered from 0 by first appearance, and the modularity. Direction is ignored."""
    both = weights + weights.T
    shares = both / both.sum()
    surplus = shares - np.outer(shares.sum(axis=1), shares.sum(axis=1))  # over what the strengths predict
    if method == "greedy":
        parts = _merged(surplus, both > 0, progress)
    elif method == "louvain":
        parts = _louvain(both - np.diag(weights.diagonal()), seed, progress)  # networkx counts a loop twice
    else:
        parts = _split(surplus, np.arange(len(both)), progress)
    community = np.empty(len(both), np.int64)
    for number, part in enumerate(sorted(parts, key=min)):
        community[part] = number
    return community, round(float(surplus[community[:, None] == community].sum()), 14) + 0.0  # not -0


def _merged(surplus: Floats, linked: Flags, progress: Progress) -> list[Members]:
    """Join the two linked communities that gain most, for as long as modularity does not fall.

    This gives networkx's `greedy_modularity_communities`, which takes seconds on dense networks and cannot be stopped.
    """
    surplus, linked, owner = surplus.copy(), linked & ~np.eye(len(linked), dtype=bool), np.arange(len(linked))
    gains = np.where(linked, surplus, -np.inf)
    while (best := gains.max()) >= -TIED:
        progress.check()
        gone, kept = np.unravel_index(np.argmax(gains >= best - TIED), gains.shape)
        owner[owner == gone] = kept
        surplus[kept] = surplus[:, kept] = surplus[kept] + surplus[gone]
        linked[kept] = linked[:, kept] = linked[kept] | linked[gone]
        linked[kept, kept] = linked[gone] = linked[:, gone] = False
        for node in gone, kept:
            gains[node] = gains[:, node] = np.where(linked[node], surplus[node], -np.inf)
    return [np.flatnonzero(owner == number) for number in np.unique(owner)]


def _louvain(weights: Floats, seed: int, progress: Progress) -> list[Members]:
    import networkx as nx

    # networkx offers no callback, but it makes one of these for each edge that it adds and reads one at each move.
    class Attributes(dict[str, Any]):
        def __init__(self) -> None:
            progress.check()

        def get(self, key: str, default: Any = None) -> Any:
            progress.check()
            return super().get(key, default)

    class Graph(nx.Graph):
        node_attr_dict_factory = edge_attr_dict_factory = Attributes

    parts = nx.community.louvain_communities(nx.from_numpy_array(weights, create_using=Graph), seed=seed)
    return [np.array(list(part)) for part in parts]


def _split(surplus: Floats, nodes: Members, progress: Progress) -> list[Members]:
    """Halve by the signs of the modularity matrix's leading eigenvector, for as long as modularity gains."""
    progress.check()
    inside = surplus[np.ix_(nodes, nodes)]
    side = np.linalg.eigh(inside - np.diag(inside.sum(axis=1))).eigenvectors[:, -1] > 0
    if inside[np.ix_(side, ~side)].sum() >= -1e-12 * np.abs(inside).sum():
        return [nodes]
    return _split(surplus, nodes[side], progress) + _split(surplus, nodes[~side], progress)


def cliques(weights: Floats, threshold: float, mutual: bool, largest: int) -> list[Members]:
    """For each size from 2, every set of nodes that are all linked to each other, as [clique, member]."""
    passing = (weights >= threshold) & (weights > 0)
    later: Flags = np.triu(passing & passing.T if mutual else passing | passing.T, 1)
    members, joining = np.arange(len(weights))[:, None], later
    found = []
    for _ in range(largest - 1):
        if np.count_nonzero(joining) > MAX_CLIQUES:
            raise UserError(f"There are over {MAX_CLIQUES:,} cliques. Raise the clique threshold, or lower their size.")
        clique, node = np.nonzero(joining)
        members, joining = np.column_stack([members[clique], node]), joining[clique] & later[node]
        found.append(members)
    return found
