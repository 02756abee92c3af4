"""Cross-validation: how well models fitted to some actors predict the others.

Each fold is searched afresh. Starting from the fit to all the data would let the held-out actors choose the optimum.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences
from seqdesk.methods.hmm.chain import chain_counts, code_shares
from seqdesk.methods.hmm.decoding import load_hmmlearn, score
from seqdesk.methods.hmm.em import expected_counts
from seqdesk.methods.hmm.family import Floats
from seqdesk.methods.hmm.fits import Effort
from seqdesk.methods.hmm.hidden import Hidden
from seqdesk.methods.hmm.lanes import LANES
from seqdesk.methods.hmm.log import Log
from seqdesk.methods.hmm.search import search
from seqdesk.methods.hmm.tasks import quiet, side_by_side
from seqdesk.stats.actors import actor_folds

VALIDATION_EVENTS = 100_000


def fold_effort(events: int, restarts: int) -> Effort:
    """Less than for the models that are reported: prediction hardly depends on the last decimals of a fit."""
    starts = min(restarts, LANES * max(3, round(30_000 / events)))
    return Effort(starts, screening=10_000, tolerance=1e-7, heats=(6, 10), work=1e4, shakes=0, overtime=1)


@dataclass(frozen=True, eq=False)
class Folds:
    """The log, or a sample of it, with its actors dealt into parts."""

    sequences: Sequences
    of_session: NDArray[np.int64]
    effort: Effort

    @classmethod
    def deal(cls, sequences: Sequences, folds: int | None, restarts: int, seed: int) -> "Folds":
        sample = Log.of(sequences).sample(VALIDATION_EVENTS, np.random.default_rng([seed, 1]))
        sampled = Sequences.from_arrays(sample.codes, sample.offsets, sequences.names, actors=sample.actors)
        return cls(sampled, actor_folds(sampled, folds or 1, seed), fold_effort(sample.event_count, restarts))

    @property
    def count(self) -> int:
        """0 where no actors would be left to fit to."""
        return int(self.of_session.max()) + 1 if self.of_session.any() else 0

    def held_out(self, sizes: range, seed: int, progress: Progress) -> Floats:
        """Log-likelihoods [fold, model]."""
        tasks = [partial(self._held_out, fold, sizes, seed) for fold in range(self.count)]
        return np.reshape(side_by_side(tasks, [1] * self.count, progress), (self.count, len(sizes) + 1))

    def _held_out(self, fold: int, sizes: range, seed: int, progress: Progress) -> Floats:
        """The fold's log-likelihood under the best model of each size for the other folds, and last under the chain."""
        log, tested, shares = Log.of(self.sequences), self.of_session == fold, code_shares(self.sequences)
        training, family = log.select(~tested), Hidden(1, shares)
        best = search(family, sizes, training, self.effort, np.random.default_rng([seed, 2, fold]), progress)
        load_hmmlearn(progress)
        scores = []
        # Each distribution gets one event more, spread over its values, so that nothing new is impossible.
        for size in sizes:
            sized = family.resized(size)
            [counts] = expected_counts(sized, best[size].vector[None], training, quiet(progress))
            scores.append(score(sized.model(sized.normalised(counts + sized.neutral)), log.select(tested)))
        fitted, unseen = chain_counts(self.sequences, ~tested) + shares, chain_counts(self.sequences, tested)
        chain = np.sum(unseen[unseen > 0] * np.log((fitted / fitted.sum(axis=1, keepdims=True))[unseen > 0]))
        return np.append(scores, chain)


def simplest_of_the_best(held_out: Floats) -> int:
    """The first column of [fold, model] that is within one standard error of the best, by paired differences."""
    shortfall = held_out[:, [held_out.sum(axis=0).argmax()]] - held_out
    return int(np.argmax(shortfall.mean(axis=0) <= shortfall.std(axis=0, ddof=1) / np.sqrt(len(held_out))))
