"""Centralities of a whole stack of networks at once. NaN is undefined."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from seqdesk.core.progress import Progress
from seqdesk.methods.tna.path_kernels import betweenness, shortest_distances
from seqdesk.methods.tna.settings import NetworkSettings
from seqdesk.methods.tna.stacks import ROUNDING, in_cache
from seqdesk.stats.actors import Floats, ratio

RSP_BETA = 0.01


class Graphs:
    """Networks as [network, from, to], with what several measures share worked out once."""

    def __init__(self, weights: Floats, settings: NetworkSettings) -> None:
        self.size = weights.shape[-1]
        self.weights = weights = np.ascontiguousarray(weights) if settings.loops else _without_loops(weights)
        with np.errstate(divide="ignore"):
            self.lengths = 1 / weights if settings.invert else np.where(weights > 0, weights, np.inf)

    @cached_property
    def distances(self) -> Floats:
        return shortest_distances(self.lengths)

    def betweenness(self) -> tuple[Floats, Floats]:
        """Of nodes and of edges."""
        return betweenness(self.lengths, self.distances)

    def undirected_closeness(self) -> Floats:
        return _closeness(shortest_distances(np.minimum(self.lengths, self.lengths.mT)), -1)

    def random_path_betweenness(self) -> Floats:
        strengths = self.weights.sum(axis=-1, keepdims=True)
        steps = ratio(self.weights, strengths) * np.exp(-ratio(np.array(RSP_BETA), self.weights, np.inf))
        visits = np.linalg.inv(np.eye(self.size) - steps)
        # Inverting leaves rounding error where no path exists, and its reciprocal would swamp the rest.
        inverse = ratio(np.ones(1), visits * np.isfinite(self.distances))
        inverse *= 1 - self.size * np.eye(self.size)
        values = np.round(((visits @ inverse.mT) * visits.mT).sum(axis=-1))
        return np.where((strengths > 0).all(axis=-2), values - values.min(axis=-1, keepdims=True) + 1, np.nan)

    def diffusion(self) -> Floats:
        reach = np.zeros((*self.weights.shape[:2], 1))
        with np.errstate(over="ignore", invalid="ignore"):  # counts to the power of many codes
            for _ in range(self.size):
                reach = self.weights @ (1 + reach)
        return np.where(reach < 1e150, reach, np.nan)[..., 0]

    def clustering(self) -> Floats:
        both = _without_loops(self.weights + self.weights.mT)
        pairs = (both.sum(axis=-1) ** 2 - (both**2).sum(axis=-1)) * ((both > 0).sum(axis=-1) > 1)
        return ratio(((both @ both) * both).sum(axis=-1), pairs, np.nan)


def _without_loops(weights: Floats) -> Floats:
    apart = weights.copy()
    apart.reshape(len(apart), -1)[:, :: apart.shape[-1] + 1] = 0
    return apart


def _closeness(distances: Floats, axis: int) -> Floats:
    return ratio(np.ones(1), distances.sum(axis=axis, where=np.isfinite(distances)), np.nan)


MEASURES: dict[str, Callable[[Graphs], Floats]] = {
    "OutStrength": lambda graphs: graphs.weights.sum(axis=-1),
    "InStrength": lambda graphs: graphs.weights.sum(axis=-2),
    "ClosenessIn": lambda graphs: _closeness(graphs.distances, -2),
    "ClosenessOut": lambda graphs: _closeness(graphs.distances, -1),
    "Closeness": Graphs.undirected_closeness,
    "Betweenness": lambda graphs: graphs.betweenness()[0],
    "BetweennessRSP": Graphs.random_path_betweenness,
    "Diffusion": Graphs.diffusion,
    "Clustering": Graphs.clustering,
}
CHOSEN = {"main": ("InStrength", "OutStrength", "Betweenness"), "all": tuple(MEASURES), "none": ()}
IN_WORDS = {
    "OutStrength": "out-strength",
    "InStrength": "in-strength",
    "ClosenessIn": "in-closeness",
    "ClosenessOut": "out-closeness",
    "Closeness": "closeness",
    "Betweenness": "betweenness",
    "BetweennessRSP": "random-path betweenness",
    "Diffusion": "diffusion",
    "Clustering": "clustering",
}
MEASURE_LABELS = {measure: words.capitalize() for measure, words in IN_WORDS.items()}


def normalized(values: Floats) -> Floats:
    """From 0 to 1 along the last axis; undefined where the values differ only by rounding."""
    low, high = values.min(axis=-1, keepdims=True), values.max(axis=-1, keepdims=True)
    return ratio(values - low, (high - low) * (high - low > ROUNDING * np.abs(high)), np.nan)


def centralities(weights: Floats, settings: NetworkSettings, measures: tuple[str, ...], progress: Progress) -> Floats:
    """[network, measure, node]."""
    values = np.empty((len(weights), len(measures), weights.shape[-1]))
    for few in in_cache(weights):
        graphs = Graphs(weights[few], settings)
        for place, measure in enumerate(measures):
            progress.check()
            values[few, place] = MEASURES[measure](graphs)
    return values
