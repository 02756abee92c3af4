"""The paced shuffle, for logs in which activity comes in bursts and codes also have durations of their own.

A position keeps its pace: the quantile that its interval has among all intervals after the same code. A code shuffled
to that position takes the same quantile of its own intervals. So bursts stay where they are, and durations move.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from seqdesk.core.kernel import kernel
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences
from seqdesk.stats.chance import Counter
from seqdesk.stats.histograms import Hits
from seqdesk.stats.shuffles import Draws

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

JUDGED_EVENTS = 1_000_000


@dataclass(frozen=True, eq=False)
class Paces:
    sequences: Sequences  # with paces in place of times, for the fixed-time shuffle to leave where they are
    offsets: Indices  # code c's intervals, rising, are intervals[offsets[c]:offsets[c + 1]]
    intervals: Floats

    @classmethod
    def of(cls, sequences: Sequences, seed: int, progress: Progress) -> Paces:
        random = np.random.default_rng(seed)
        following = np.diff(sequences.required_times(), append=0.0)
        owners = sequences.codes.astype(np.int16)
        owners[sequences.offsets[1:] - 1] = sequences.code_count  # a session's last event has no interval
        by_code = np.split(np.argsort(owners, kind="stable"), np.cumsum(np.bincount(owners))[:-1])[:-1]
        usual = np.median(following[owners < sequences.code_count])
        paces, parts = np.zeros(sequences.event_count), []
        for events in by_code:
            progress.check()
            events = random.permutation(events)  # equal intervals get their ranks by lot
            events = events[np.argsort(following[events], kind="stable")]
            paces[events] = (np.arange(len(events)) + random.uniform(0.001, 0.999, len(events))) / max(len(events), 1)
            parts.append(following[events] if len(events) else np.array([usual]))
        return cls(replace(sequences, times=paces), np.cumsum([0, *map(len, parts)]), np.concatenate(parts))

    def timing(self, count: Counter) -> Counter:
        """`count` for draws that hold paces."""

        def timed(draws: Draws) -> Hits:
            times = np.empty_like(draws.times)
            _add_up_paces(*draws, self.offsets, self.intervals, times)
            return count(draws._replace(times=times))

        return timed


def has_bursts_and_durations(sequences: Sequences) -> bool:
    """Whether an interval depends, beyond chance, both on the code before it and on the interval before it."""
    end = min(sequences.event_count, JUDGED_EVENTS)
    sessions = np.searchsorted(sequences.offsets, np.arange(end), side="right")
    inside = sessions[1:] == sessions[:-1]
    intervals = np.diff(sequences.required_times()[:end])[inside]
    sessions, codes = sessions[1:][inside], sequences.codes[: end - 1][inside]
    if len(intervals) < 100:
        return False
    lengths = _centred(np.log1p(intervals / max(np.median(intervals), 1e-3)), sessions)
    rest = _centred(_centred(_centred(lengths, codes), sessions), codes)  # sessions differ in their mix of codes
    variance, kinds = rest @ rest / len(rest), np.count_nonzero(np.bincount(codes))
    by_code = lengths @ lengths - rest @ rest > variance * (kinds + 3 * np.sqrt(2 * kinds))
    # Centring alone makes neighbours differ, by one variance in each session.
    carried = (rest[1:] * rest[:-1])[sessions[1:] == sessions[:-1]].sum()
    by_chance = -(rest**2 / np.bincount(sessions)[sessions]).sum()
    return bool(by_code and carried - by_chance > 2.5 * variance * np.sqrt(len(rest)))


def _centred(values: Floats, owners: NDArray[np.integer]) -> Floats:
    return values - np.bincount(owners, values)[owners] / np.bincount(owners)[owners]


@kernel
def _add_up_paces(
    codes: NDArray[np.int32], paces: Floats, draws: Indices, offsets: Indices, intervals: Floats, times: Floats
) -> None:
    for draw in range(len(draws) - 1):
        now = 0.0
        for event in range(draws[draw], draws[draw + 1]):
            times[uint64(event)] = now
            code = uint64(codes[uint64(event)])
            first, past = offsets[code], offsets[code + uint64(1)]
            now += intervals[uint64(first + int(paces[uint64(event)] * (past - first)))]
