"""Hidden Markov models as a family: their E-step and their starting points."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from seqdesk.methods.hmm.expectation import Layout
from seqdesk.methods.hmm.family import Family, Floats


class Model(NamedTuple):
    initial: Floats
    transitions: Floats  # [from, to]
    emissions: Floats  # [state, code]

    @property
    def vector(self) -> Floats:
        return np.concatenate([part.ravel() for part in self])

    def with_states(self, states: NDArray[np.int64]) -> Model:
        return Model(self.initial[states], self.transitions[np.ix_(states, states)], self.emissions[states])


@dataclass(frozen=True, eq=False)
class Hidden(Family):
    shares: Floats  # of the codes in the data

    @property
    def widths(self) -> list[int]:
        return [self.size] * (self.size + 1) + [len(self.shares)] * self.size

    @property
    def free_parameters(self) -> int:
        return self.size * self.size - 1 + self.size * (int(np.count_nonzero(self.shares)) - 1)

    @cached_property
    def neutral(self) -> Floats:
        return np.concatenate([np.full(self.size * (self.size + 1), 1 / self.size), np.tile(self.shares, self.size)])

    def model(self, vector: Floats) -> Model:
        initial, transitions, emissions = np.split(vector, [self.size, self.size * (self.size + 1)])
        return Model(initial, transitions.reshape(self.size, -1), emissions.reshape(self.size, -1))

    @property
    def layout(self) -> Layout:
        return Layout(0, int(self.edges[-1]), self.size)

    def random(self, rng: np.random.Generator) -> Floats:
        """Half of these have states that last, which uniform draws almost never give."""
        size = self.size
        transitions = rng.dirichlet(np.full(size, rng.choice([0.3, 1.0])), size)
        if rng.random() < 0.5:
            lasting = rng.choice([0.0, 0.8, 0.98], size)[:, None]
            transitions = lasting * np.eye(size) + (1 - lasting) * transitions
        emissions = self.shares * rng.gamma(rng.choice([0.5, 2.0]), size=(size, len(self.shares)))
        return self.loosened(Model(np.ones(size), transitions, emissions).vector)

    def grown(self, smaller: Floats, rng: np.random.Generator) -> Floats:
        """Split a state in two, or add one that keeps to itself."""
        old, new = int(rng.integers(self.size - 1)), self.size - 1
        model = self.resized(new).model(smaller).with_states(np.append(np.arange(new), old))
        initial, transitions, emissions = model
        if rng.random() < 0.25:
            initial[new], transitions[:, new], transitions[new] = 0.5, 0, np.eye(self.size)[new]
            emissions[new] = self.shares * rng.gamma(4, size=len(self.shares))
            return self.loosened(model.vector)
        initial[[old, new]] /= 2
        transitions[:, [old, new]] *= rng.dirichlet(np.full(2, rng.choice([0.5, 4.0])), self.size)
        tilt = np.exp(rng.normal(0, rng.choice([0.3, 1.0]), len(self.shares)))
        emissions[[old, new]] *= [tilt, 1 / tilt]
        return self.loosened(model.vector)

    def shrunk(self, larger: Floats, rng: np.random.Generator) -> Floats:
        """Merge two states."""
        model = self.resized(self.size + 1).model(larger).with_states(rng.permutation(self.size + 1))
        initial, transitions, emissions = model
        initial[0] += initial[-1]
        transitions[:, 0] += transitions[:, -1]
        transitions[0] += transitions[-1]
        emissions[0] += emissions[-1]
        return self.loosened(model.with_states(np.arange(self.size)).vector)

    def places(self, size: int) -> NDArray[np.int64]:
        return self.model(np.arange(self.edges[-1], dtype=float)).with_states(np.arange(size)).vector.astype(np.int64)
