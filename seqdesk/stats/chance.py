"""Tests of whole-number statistics that are sums over sessions, against shuffles within each session.

A method supplies a Counter: a function from Draws to Hits, which wraps its own kernel. It is given the observed
sessions and their shuffles alike, a batch at a time and on several threads at once, so it allocates its own buffers.
"""

import math
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.kernel import kernel
from seqdesk.core.parallel import map_blocks, session_blocks
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences
from seqdesk.core.settings import setting
from seqdesk.stats.convolution import Distributions, RunningSum
from seqdesk.stats.histograms import Histograms, Hits, Tallied
from seqdesk.stats.shuffles import Draws, Null, Shuffler, block_offsets

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]
Counter = Callable[[Draws], Hits]

DEFAULT_SHUFFLES = 199
MARGIN = 1e-15  # p-values are accurate down to this share of the smallest one that the correction needs
CONVOLVED_BLOCK = 20_000  # a strong effect stretches a histogram in step with its block, and merging costs the square
BATCH_EVENTS = 1 << 18
BATCH_SECONDS = 0.05


class Tally(Protocol):
    """A Counter's quicker way with short sessions: all rounds at once, straight into histograms."""

    def takes(self, longest: int, rounds: int) -> bool:
        """Whether it serves for sessions of up to this many events."""

    def __call__(self, draws: Draws, rounds: int) -> Tallied:
        """The draws go session by session, each with all its rounds in order."""


def shuffles_setting(default: int = DEFAULT_SHUFFLES, **options: Any) -> Any:
    text = "How often each session is shuffled. More shuffles make p vary less from one seed to another."
    return setting(default, "Shuffles per session", text, advanced=True, ge=19, le=100_000, **options)


@dataclass(frozen=True, eq=False, kw_only=True)
class ChanceTest:
    """An entry for each statistic. All are totals over the sessions."""

    observed: Indices  # if sessions were cut, without what crosses a cut
    null_mean: Floats  # over the shuffles
    null_sd: Floats
    p_above: Floats  # the chance of the observed total or more; never zero
    p_below: Floats
    blocks: int = 0  # into how many blocks the log was cut for the test; 0 where sessions stayed whole
    distributions: Distributions | None = None  # `.of(statistic)` gives values and chances; None from whole_log_test

    @property
    def p_two_sided(self) -> Floats:
        return np.minimum(2 * np.minimum(self.p_above, self.p_below), 1.0)

    @property
    def smallest_p(self) -> float:
        """The least one-sided p that any statistic could have had with these sessions. Only from `exact_test`."""
        assert self.distributions is not None
        offsets, _, trimmed, chances = self.distributions
        return float((np.minimum(chances[offsets[:-1]], chances[offsets[1:] - 1]) + trimmed).min())

    def null_mean_beside(self, whole: NDArray[Any]) -> Floats:
        """The mean to print beside totals counted in whole sessions. What crosses a cut is the same on both sides."""
        return self.null_mean + (whole - self.observed)


def exact_test(
    sequences: Sequences,
    count: Counter,
    statistics: int,
    null: Null,
    progress: Progress,
    *,
    seed: int,
    shuffles: int = DEFAULT_SHUFFLES,
    needed: float = 1e-6,
    reach: int = 1,
    longest: int = CONVOLVED_BLOCK,
    tally: Tally | None = None,
) -> ChanceTest:
    """Exact permutation p-values with no floor, for statistics numbered from 0 to `statistics` - 1.

    Each session has `shuffles` + 1 values, the observed one among them. Under the null any of them could have been the
    observed one, independently from session to session, so the total is compared with their convolution.

    needed: the smallest p that the caller's correction may ask for. Where the sessions are too few to reach it with
    ease, long ones are cut into blocks, which stay well above `reach`, the positions that a statistic spans. So is any
    session of over `longest` events. The shuffles depend on these three and the seed, not on what is counted.
    """
    rounds = shuffles + 1
    needed = max(needed, 1e-120)  # products of two chances must stay within floating point
    offsets = block_offsets(sequences.offsets, 2 * math.log(needed) / -math.log(rounds), reach, longest)
    shuffler = Shuffler(sequences, null, seed, offsets, progress)
    batches = _Batches(shuffler, rounds, progress.part(0, 0.97))
    negligible = needed * MARGIN / (4 * len(offsets))

    def convolved(block: tuple[int, int]) -> tuple[Indices, Floats, Distributions]:
        histograms, running = Histograms(statistics, rounds), RunningSum(negligible, progress)
        short = tally is not None and tally.takes(int(shuffler.lengths[slice(*block)].max()), rounds)
        for numbers, draws in batches.of(*block, range(rounds), whole=short):
            if tally and short:
                if histograms.full:
                    running.add_sessions(histograms.take())
                histograms.add_tallied(tally(draws, rounds))
                continue
            hits, draw = count(draws), 0
            while draw < len(numbers):
                if histograms.full:
                    running.add_sessions(histograms.take())
                draw = histograms.add(hits, numbers, draw)
        running.add_sessions(histograms.take())
        return histograms.observed, histograms.departures, running.total()

    observed, departures = np.zeros(statistics, np.int64), np.zeros(statistics)
    running = RunningSum(negligible, progress)
    blocks = session_blocks(offsets, min(max(statistics // 8, sequences.event_count // 64, 2048), 16_384))
    for seen, departed, part in map_blocks(convolved, blocks, progress.quiet()):
        observed += seen
        departures += departed
        running.add(part)
    distributions = running.total()
    mean, variance, below, above = distributions.summary(observed)
    return ChanceTest(
        observed=observed,
        null_mean=_without_noise(observed + (mean - observed) * rounds / shuffles, shuffles),
        null_sd=_spread_of_shuffles(variance, departures, rounds),
        p_above=above,
        p_below=below,
        blocks=len(offsets) - 1 if len(offsets) > len(sequences.offsets) else 0,
        distributions=distributions,
    )


def whole_log_test(
    sequences: Sequences, count: Counter, statistics: int, null: Null, progress: Progress, *, seed: int, shuffles: int
) -> ChanceTest:
    """The usual permutation test, which shuffles the whole log `shuffles` times: p is at least 1 / (shuffles + 1)."""
    batches = _Batches(Shuffler(sequences, null, seed, progress=progress), shuffles + 1, progress)

    def totals(rounds: range) -> Indices:
        sums = np.zeros((len(rounds), statistics), np.int64)
        for numbers, draws in batches.of(0, sequences.session_count, rounds):
            _add_hits(*count(draws), numbers - rounds.start, sums)
        return sums

    observed = totals(range(1))[0]
    step = max(1, min(BATCH_EVENTS * 2 // sequences.event_count, (1 << 20) // statistics, 32))
    blocks = [range(first, min(first + step, shuffles + 1)) for first in range(1, shuffles + 1, step)]
    above, below, shift, square = np.zeros((4, statistics))
    for sums in map_blocks(totals, blocks, progress.quiet()):
        distances = sums - observed
        above += (distances >= 0).sum(axis=0)
        below += (distances <= 0).sum(axis=0)
        shift += distances.sum(axis=0)
        square += np.square(distances, dtype=float).sum(axis=0)
    return ChanceTest(
        observed=observed,
        null_mean=observed + shift / shuffles,
        null_sd=np.sqrt(np.maximum(square / shuffles - (shift / shuffles) ** 2, 0)),
        p_above=(above + 1) / (shuffles + 1),
        p_below=(below + 1) / (shuffles + 1),
    )


def _spread_of_shuffles(variance: Floats, departures: Floats, rounds: int) -> Floats:
    """Takes the observed values out of `variance`, which they inflate wherever an effect is strong.

    What no shuffle ever reached still gets the spread of one hit in all the rounds, so that its z is finite.
    """
    share = rounds / (rounds - 1)
    return np.sqrt(np.maximum(share * (variance - departures / (rounds - 1)), np.minimum(variance, 1 / rounds)))


def _without_noise(mean: Floats, shuffles: int) -> Floats:
    """A mean of whole numbers is a multiple of 1 / shuffles, and one of zero must not come out as 1e-17."""
    return np.round(mean * shuffles) / shuffles + 0.0


class _Batches:
    """Draws in batches small enough for the cache and for Cancel. Their size changes no result.

    They report the progress, since one block of sessions can take minutes when it is shuffled often.
    """

    def __init__(self, shuffler: Shuffler, rounds: int, progress: Progress) -> None:
        self._shuffler, self._progress = shuffler, progress
        self._events = 1024
        self._drawn, self._in_all, self._reporting = 0, int(shuffler.offsets[-1]) * rounds, threading.Lock()

    def of(self, first: int, past: int, rounds: range, whole: bool = False) -> Iterator[tuple[Indices, Draws]]:
        """Each of these sessions in all of these rounds, session by session: the draws' rounds and the draws.

        whole: whether a session's rounds must all be in one batch.
        """
        offsets, each = self._shuffler.offsets, len(rounds)
        draw = first * each
        while draw < past * each:
            self._progress.check()
            end = min(max(self._reach(draw, each, offsets), draw + 1), past * each)
            end += -end % each * whole
            sessions, numbers = np.divmod(np.arange(draw, end), each)
            numbers += rounds.start
            started = time.perf_counter()
            yield numbers, self._shuffler.draw(sessions, numbers)
            with self._reporting:
                self._drawn += int(self._shuffler.lengths[sessions].sum())
                self._progress(self._drawn / self._in_all)
            quick = time.perf_counter() - started < BATCH_SECONDS
            self._events = min(2 * self._events, BATCH_EVENTS) if quick else max(self._events // 2, 1)
            draw = end

    def _reach(self, draw: int, each: int, offsets: Indices) -> int:
        """The draw at which a batch that begins at `draw` has its fill of events."""
        lengths = self._shuffler.lengths
        session, done = divmod(draw, each)
        events = offsets[session] * each + done * lengths[session] + self._events
        last = min(int(offsets.searchsorted(events // each, "right")) - 1, len(lengths) - 1)
        return int(last * each + (events - offsets[last] * each) // lengths[last])


@kernel
def _add_hits(
    offsets: Indices, statistics: NDArray[np.int32], amounts: NDArray[np.int32], rows: Indices, sums: Indices
) -> None:
    for draw in range(len(rows)):
        for place in range(offsets[draw], offsets[draw + 1]):
            sums[rows[draw], statistics[place]] += amounts[place] if len(amounts) else 1
