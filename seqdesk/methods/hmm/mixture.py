"""Mixtures as a family: each session comes from one of several chains or hidden Markov models."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.parallel import map_blocks
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences
from seqdesk.methods.hmm.chain import Chain
from seqdesk.methods.hmm.expectation import Layout, expect, sweep_over
from seqdesk.methods.hmm.family import Family, Floats
from seqdesk.methods.hmm.hidden import Hidden
from seqdesk.methods.hmm.lanes import in_lanes, lane_array
from seqdesk.methods.hmm.log import BLOCK_EVENTS, Log


@dataclass(frozen=True, eq=False)
class Mixture(Family):
    """A model is the clusters' weights, then each cluster's own model."""

    component: Chain | Hidden

    @property
    def widths(self) -> list[int]:
        return [self.size, *self.component.widths * self.size]

    @property
    def free_parameters(self) -> int:
        return self.size - 1 + self.size * self.component.free_parameters

    @cached_property
    def neutral(self) -> Floats:
        return np.append(np.full(self.size, 1 / self.size), np.tile(self.component.neutral, self.size))

    def parts(self, models: Floats) -> tuple[Floats, Floats]:
        """Weights [..., cluster] and components [..., cluster, value]."""
        return models[..., : self.size], models[..., self.size :].reshape(*models.shape[:-1], self.size, -1)

    @property
    def layout(self) -> Layout:
        return self.component.layout._replace(weights=self.size)

    def log_of(self, sequences: Sequences) -> Log:
        return self.component.log_of(sequences) if isinstance(self.component, Chain) else Log.of(sequences)

    def memberships(self, vector: Floats, log: Log, progress: Progress) -> Floats:
        """Posterior probabilities [cluster, session]."""
        lanes = in_lanes(vector[None])

        def weigh(block: Log) -> Floats:
            memberships = np.empty((self.size, block.session_count))
            sweep = sweep_over(block, self.layout, progress.stop)._replace(memberships=memberships)
            expect(lanes, lane_array(len(lanes)), sweep)
            return memberships

        return np.hstack(list(map_blocks(weigh, log.blocks(max(BLOCK_EVENTS, len(vector))), progress)))

    def random(self, rng: np.random.Generator) -> Floats:
        return np.concatenate([self.neutral[: self.size], *(self.component.random(rng) for _ in range(self.size))])

    def grown(self, smaller: Floats, rng: np.random.Generator) -> Floats:
        """Split a cluster in two, or add a small one."""
        weights, components = self.resized(self.size - 1).parts(smaller.copy())
        if rng.random() < 0.5:
            weight, added = rng.choice([0.02, 0.2]), self.component.random(rng)
        else:
            old = rng.integers(len(weights))
            tilt = np.exp(rng.normal(0, rng.choice([0.2, 0.7]), components.shape[1]))
            weight, added = weights[old] / 2, components[old] / tilt
            weights[old], components[old] = weight, components[old] * tilt
        return self.loosened(np.concatenate([weights, [weight], components.ravel(), added]))

    def shrunk(self, larger: Floats, rng: np.random.Generator) -> Floats:
        """Leave out a cluster."""
        weights, components = self.resized(self.size + 1).parts(larger)
        kept = rng.permutation(self.size + 1)[1:]
        return self.loosened(np.append(weights[kept], components[kept]))

    def places(self, size: int) -> NDArray[np.int64]:
        return np.append(np.arange(size), self.size + np.arange(size * len(self.component.neutral)))
