"""What the tests count in shuffled sessions: instance values, or the differences between pairs of them."""

import threading

import numpy as np
from numpy import uint64

from seqdesk.core.kernel import kernel
from seqdesk.core.matching import Limits
from seqdesk.core.progress import Progress
from seqdesk.methods.spm.instances import InstanceCounter
from seqdesk.methods.spm.lane_kernels import tally_sessions
from seqdesk.methods.spm.tree import Indices, Rows
from seqdesk.methods.spm.trie import Ints
from seqdesk.stats.histograms import Hits, Tallied
from seqdesk.stats.lanes import blank_lanes
from seqdesk.stats.shuffles import Draws

# What may be counted side by side. Lanes hold 16 bits, and with no gap limit their work grows with the session.
MOST_LANES, LONGEST_ADJACENT, LONGEST_UNLIMITED = 1024, 4000, 250


def longest_side_by_side(limits: Limits) -> int:
    """The longest session whose rounds can be counted in lanes; 0 for limits that lanes do not serve."""
    if limits.unlimited:
        return LONGEST_UNLIMITED
    return LONGEST_ADJACENT if limits.max_gap == 1 and not limits.timed else 0


class Statistics:
    """`count` is a stats.chance.Counter. The object is a Tally too, which is far quicker where it `takes` the job."""

    def __init__(
        self, rows: Rows, code_count: int, limits: Limits, progress: Progress, pairs: Indices | None = None
    ) -> None:
        """A statistic for each of these distinct patterns or, for each of `pairs`, the first's less the second's."""
        self._counter, self._progress = InstanceCounter(rows, code_count, limits, progress), progress
        self._longest = longest_side_by_side(limits)
        ends, self._by_length = self._counter.trie.ends(), self._counter.trie.by_length()
        self._terms = np.column_stack([ends, np.zeros_like(ends)]) if pairs is None else ends[pairs]
        self._uses = None if pairs is None else _uses(pairs)
        self._own = threading.local()

    def __len__(self) -> int:
        return len(self._terms)

    def count(self, draws: Draws) -> Hits:
        hits = self._counter(draws)
        return hits if self._uses is None else Hits(*_spread(*hits, *self._uses))

    def takes(self, longest: int, rounds: int) -> bool:
        return longest <= self._longest and rounds <= MOST_LANES

    def __call__(self, draws: Draws, rounds: int) -> Tallied:
        trie = self._counter.trie
        if not hasattr(self._own, "values"):
            self._own.values = blank_lanes(len(trie.nodes), rounds)
        observed, lowest = np.zeros((2, len(self)), np.int64)
        patterns = (self._counter.adjacent, *trie, self._by_length, self._terms)
        closed = tally_sessions(
            draws.codes, draws.offsets, rounds, *patterns, self._progress.stop, self._own.values, observed, lowest
        )
        self._progress.check()
        return Tallied(observed, lowest, closed)


def _uses(pairs: Indices) -> tuple[Indices, Ints, Ints]:
    """For each pattern in turn, the differences in which it is a term, and its signs there."""
    differences, sides = np.divmod(np.argsort(pairs, axis=None, kind="stable").astype(np.int32), 2)
    return np.append(0, np.cumsum(np.bincount(pairs.ravel()))), differences, 1 - 2 * sides


@kernel
def _spread(
    offsets: Indices, hits: Ints, amounts: Ints, use_offsets: Indices, differences: Ints, signs: Ints
) -> tuple[Indices, Ints, Ints]:
    """Pass each pattern's hits on to the differences in which it is a term."""
    room = used = 0
    for pattern in hits[: offsets[-1]]:
        room += use_offsets[uint64(pattern + 1)] - use_offsets[uint64(pattern)]
    new_offsets = np.zeros_like(offsets)
    new_hits, new_amounts = np.empty(room, np.int32), np.empty(room, np.int32)
    for draw in range(len(offsets) - 1):
        for place in range(offsets[draw], offsets[draw + 1]):
            pattern, amount = hits[uint64(place)], amounts[uint64(place)] if len(amounts) else 1
            for use in range(use_offsets[uint64(pattern)], use_offsets[uint64(pattern + 1)]):
                new_hits[uint64(used)], new_amounts[uint64(used)] = (
                    differences[uint64(use)],
                    signs[uint64(use)] * amount,
                )
                used += 1
        new_offsets[draw + 1] = used
    return new_offsets, new_hits, new_amounts
