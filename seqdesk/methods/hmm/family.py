"""What fitting needs to know of a kind of model. A model is a vector: its probability distributions, end to end."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from seqdesk.methods.hmm.expectation import Layout

Floats = NDArray[np.float64]


class Distributions(ABC):
    @property
    @abstractmethod
    def widths(self) -> list[int]:
        """The length of each distribution."""

    @property
    @abstractmethod
    def free_parameters(self) -> int: ...

    @cached_property
    @abstractmethod
    def neutral(self) -> Floats:
        """A model that commits to nothing, and gives all that occurs in the data some probability."""

    @cached_property
    def edges(self) -> NDArray[np.int64]:
        """Where each distribution starts, and where the last one ends."""
        return np.cumsum([0, *self.widths])

    def _totals(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.edges[:-1], axis=-1).repeat(np.diff(self.edges), axis=-1)

    def normalised(self, values: Floats) -> Floats:
        return values / np.maximum(self._totals(values), 1e-300)

    def completed(self, values: Floats) -> Floats:
        """With neutral distributions in place of those that are all zeros."""
        return np.where(self._totals(values) > 0, values, self.neutral)

    def strays(self, counts: Floats) -> Floats:
        """How each row of counts differs from what all rows together lead one to expect, on a common scale."""
        pooled = counts.sum(axis=0)
        shares, scale, strays = self.normalised(pooled), np.sqrt(pooled + 1), np.empty_like(counts)
        for row, own in enumerate(counts):  # all at once would hold the GIL for too long
            strays[row] = (own - self._totals(own) * shares) / scale
        return strays

    def loosened(self, values: Floats, share: float = 0.01) -> Floats:
        """EM is slow to leave a probability near 0, so starting points have none."""
        return (1 - share) * self.normalised(values) + share * self.neutral


@dataclass(frozen=True, eq=False)
class Family(Distributions):
    """All the models of one kind and size."""

    size: int  # states or clusters

    @property
    def has_one_optimum(self) -> bool:
        """Whether nothing is hidden, so that one step from any start gives the best fit."""
        return max(self.layout.weights, self.layout.states) == 1

    def resized(self, size: int) -> Self:
        return replace(self, size=size)

    def padded(self, smaller: Floats, size: int) -> Floats:
        vector = np.zeros(self.edges[-1])
        vector[self.places(size)] = smaller
        return vector

    @property
    @abstractmethod
    def layout(self) -> Layout: ...

    @abstractmethod
    def random(self, rng: np.random.Generator) -> Floats: ...

    @abstractmethod
    def grown(self, smaller: Floats, rng: np.random.Generator) -> Floats:
        """A starting point made from a model one size down."""

    @abstractmethod
    def shrunk(self, larger: Floats, rng: np.random.Generator) -> Floats:
        """A starting point made from a model one size up."""

    @abstractmethod
    def places(self, size: int) -> NDArray[np.int64]:
        """Where a smaller model's values stand in a model of this size that is otherwise all zeros."""
