"""Figures for a network as a whole, and for how alike two networks are."""

import numpy as np

from seqdesk.methods.tna.stacks import correlation, ranks
from seqdesk.stats.actors import Floats, ratio

PEARSON, MEAN_GAP, LARGEST_GAP = "Pearson correlation", "Mean absolute difference", "Largest absolute difference"
LIKENESS = (
    PEARSON,
    "Spearman correlation",
    "Cosine similarity",
    "Jaccard similarity",
    MEAN_GAP,
    "Median absolute difference",
    LARGEST_GAP,
    "Euclidean distance",
    "Bray-Curtis dissimilarity",
)


def summary(weights: Floats, distances: Floats | None) -> dict[str, float]:
    size, edges = len(weights), weights > 0
    links = edges & ~np.eye(size, dtype=bool)

    def share(part: float | np.number, whole: float | np.number) -> float:
        return float(part / whole) if whole else np.nan

    def spread(values: np.ndarray) -> float:
        return float(values.std(ddof=1)) if size > 1 else np.nan

    paths = np.empty(0) if distances is None else distances[np.isfinite(distances) & (distances > 0)]
    out_degree, in_degree = links.sum(axis=1), links.sum(axis=0)
    return {
        "Nodes": size,
        "Edges": int(edges.sum()),
        "Density": np.minimum(1, share(edges.sum(), size * (size - 1))),
        "Reciprocity": share((links & links.T).sum(), links.sum()),
        "Mean distance": share(paths.sum(), len(paths)),
        "Mean strength": weights.sum() / size,
        "SD of out-strength": round(spread(weights.sum(axis=1)), 14),
        "SD of in-strength": round(spread(weights.sum(axis=0)), 14),
        "Mean out-degree": edges.sum() / size,
        "SD of out-degree": spread(edges.sum(axis=1)),
        "Out-degree centralisation": share((out_degree.max() - out_degree).sum(), (size - 1) ** 2),
        "In-degree centralisation": share((in_degree.max() - in_degree).sum(), (size - 1) ** 2),
    }


def stationary(probabilities: Floats, initial: Floats) -> Floats:
    """Each node's long-run share of a walk that starts anew at a dead end; NaN where that depends on its start."""
    from scipy.sparse.csgraph import connected_components

    steps = np.where(probabilities.any(axis=1, keepdims=True), probabilities, initial)
    count, part = connected_components(steps > 0, connection="strong")
    sources, targets = np.nonzero(steps)
    closed = np.setdiff1d(np.arange(count), part[sources[part[sources] != part[targets]]])
    if len(closed) > 1:
        return np.full(len(steps), np.nan)
    inside = part == closed[0]
    balance = np.eye(inside.sum()) - steps[np.ix_(inside, inside)].T + 1
    shares = np.zeros(len(steps))
    shares[inside] = np.linalg.solve(balance, np.ones(len(balance)))
    return shares


def likeness(first: Floats, second: Floats) -> Floats:
    """How alike the networks of two stacks are over all their cells, as [network, metric of LIKENESS]."""
    x, y = (np.ascontiguousarray(weights).reshape(len(weights), -1) for weights in (first, second))
    gaps, cells = np.abs(x - y), x.shape[1]
    gaps.sort()
    apart, both = gaps.sum(axis=1), x.sum(axis=1) + y.sum(axis=1)
    metrics = (
        correlation(x, y),
        correlation(ranks(x), ranks(y)),
        ratio(_dot(x, y), np.sqrt(_dot(x, x) * _dot(y, y)), np.nan),
        ratio(np.maximum(both - apart, 0), both + apart, np.nan),  # the sum of the smaller over that of the larger
        apart / cells,
        (gaps[:, (cells - 1) // 2] + gaps[:, cells // 2]) / 2,
        gaps[:, -1],
        np.sqrt(_dot(gaps, gaps)),
        ratio(apart, both, np.nan),
    )
    return np.stack(metrics, axis=1)


def _dot(x: Floats, y: Floats) -> Floats:
    """Row by row. `vecdot` would start the threads of BLAS, which only hinder our own."""
    return np.einsum("ij,ij->i", x, y)
