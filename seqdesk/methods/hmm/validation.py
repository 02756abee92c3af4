"""Cross-validation: how well models fitted to some actors predict the others.

Each fold is searched afresh. Starting from the fit to all the data would let the held-out actors choose the optimum.
"""

from dataclasses import dataclass
from functools import cached_property, partial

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
from seqdesk.methods.hmm.tasks import side_by_side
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
    def deal(cls, sequences: Sequences, folds: int | None, restarts: int, seed: int) -> Folds:
        sample = Log.of(sequences).sample(VALIDATION_EVENTS, np.random.default_rng([seed, 1]))
        sampled = Sequences.from_arrays(sample.codes, sample.offsets, sequences.names, actors=sample.actors)
        return cls(sampled, actor_folds(sampled, folds or 1, seed), fold_effort(sample.event_count, restarts))

    @property
    def count(self) -> int:
        """0 where there is nothing to predict: one actor, or no code that two folds share."""
        return int(self.of_session.max()) + 1 if self.scored_events else 0

    def held_out(self, sizes: range, seed: int, progress: Progress) -> Floats:
        """Log-likelihoods [fold, model]."""
        tasks = [partial(self._held_out, fold, sizes, seed) for fold in range(self.count)]
        return np.reshape(side_by_side(tasks, [1] * self.count, progress), (self.count, len(sizes) + 1))

    @cached_property
    def scored_events(self) -> int:
        return sum(self._split(fold)[1].event_count for fold in np.unique(self.of_session))

    def _split(self, fold: int) -> tuple[Log, Log]:
        """What is fitted, and what is scored.

        A code that only this fold has is not scored. No fit says anything about it, and the way of smoothing, which
        favours the chain, would decide the comparison.
        """
        log, tested = Log.of(self.sequences), self.of_session == fold
        training = log.select(~tested)
        known = np.bincount(training.codes, minlength=self.sequences.code_count) > 0
        return training, log.select(tested).only(known)

    def _held_out(self, fold: int, sizes: range, seed: int, progress: Progress) -> Floats:
        """The fold's log-likelihood under the best model of each size for the other folds, and last under the chain."""
        (training, tested), shares = self._split(fold), code_shares(self.sequences)
        if not tested.event_count:
            return np.zeros(len(sizes) + 1)
        family = Hidden(1, shares)
        best = search(family, sizes, training, self.effort, np.random.default_rng([seed, 2, fold]), progress)
        load_hmmlearn(progress)
        scores = []
        # Each distribution gets one event more, spread over its values, so that nothing new is impossible.
        for size in sizes:
            sized = family.resized(size)
            [counts] = expected_counts(sized, best[size].vector[None], training, progress.quiet())
            scores.append(score(sized.model(sized.normalised(counts + sized.neutral)), tested))
        fitted, unseen = (
            chain_counts(Sequences.from_arrays(part.codes, part.offsets, self.sequences.names))
            for part in (training, tested)
        )
        smooth = (fitted + shares) / (fitted.sum(axis=1, keepdims=True) + 1)
        return np.append(scores, np.sum(unseen[unseen > 0] * np.log(smooth[unseen > 0])))


def simplest_of_the_best(held_out: Floats) -> int:
    """The first column of [fold, model] that is within one standard error of the best, by paired differences."""
    shortfall = held_out[:, [held_out.sum(axis=0).argmax()]] - held_out
    return int(np.argmax(shortfall.mean(axis=0) <= shortfall.std(axis=0, ddof=1) / np.sqrt(len(held_out))))
