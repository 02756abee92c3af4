"""The plain first-order Markov chain: the rival of hidden states, and one kind of cluster."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.counting import code_totals, pair_counts
from seqdesk.core.kernel import kernel
from seqdesk.core.sequences import Sequences
from seqdesk.methods.hmm.expectation import Layout
from seqdesk.methods.hmm.family import Distributions, Floats
from seqdesk.methods.hmm.log import Log
from seqdesk.stats.repeats import judge_repeats


def chain_counts(sequences: Sequences, among: NDArray[np.bool_] | None = None) -> NDArray[np.int64]:
    """Row 0 counts the codes that open sessions, and row a + 1 those that follow a."""
    openings = sequences.codes[sequences.offsets[:-1][slice(None) if among is None else among]]
    return np.vstack([np.bincount(openings, minlength=sequences.code_count), pair_counts(sequences, among=among)])


def code_shares(sequences: Sequences) -> Floats:
    return code_totals(sequences)[0] / sequences.event_count


class Chain(Distributions):
    """Chains over the openings and transitions that occur in the data; no fit would give the others any probability."""

    def __init__(self, sequences: Sequences) -> None:
        counts = chain_counts(sequences)
        self._seen = counts > 0
        self._counts = counts[self._seen].astype(float)
        self._cells = (np.cumsum(self._seen) - 1).reshape(counts.shape).astype(np.int32)
        self._codes = int(self._seen.any(axis=0).sum())
        no_repeats = not counts[1:].trace() and judge_repeats(sequences).structural
        self._choices = self._codes - no_repeats

    @property
    def widths(self) -> list[int]:
        return [width for width in self._seen.sum(axis=1).tolist() if width]

    @property
    def free_parameters(self) -> int:
        return self._codes - 1 + self._codes * (self._choices - 1)

    @cached_property
    def neutral(self) -> Floats:
        """The chain that fits all the sessions best."""
        return self.normalised(self._counts)

    @property
    def log_likelihood(self) -> float:
        return float(np.sum(self._counts * np.log(self.neutral)))

    @property
    def layout(self) -> Layout:
        return Layout(0, len(self._counts), 0)

    def log_of(self, sequences: Sequences) -> Log:
        """Each event as the place in a model of the opening or transition that it makes."""
        places = np.empty_like(sequences.codes)
        _place_events(sequences.codes, sequences.offsets, self._cells, places)
        return replace(Log.of(sequences), codes=places)

    def matrix(self, vector: Floats) -> Floats:
        """Laid out as chain_counts is."""
        return np.where(self._seen, vector[self._cells], 0.0)

    def random(self, rng: np.random.Generator) -> Floats:
        return self.loosened(self.neutral * rng.gamma(rng.choice([0.5, 2.0, 20.0]), size=len(self.neutral)))


@kernel(_nrt=False)
def _place_events(
    codes: NDArray[np.int32], offsets: NDArray[np.int64], cells: NDArray[np.int32], places: NDArray[np.int32]
) -> None:
    for session in range(len(offsets) - 1):
        row = 0
        for event in range(offsets[session], offsets[session + 1]):
            places[event], row = cells[row, codes[event]], codes[event] + 1
