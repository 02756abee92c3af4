"""The likelihood-ratio statistic of one Markov order against the next, in the data and in shuffles."""

import math
import threading
from dataclasses import dataclass

import numpy as np
from numpy import uint32, uint64
from numpy.typing import NDArray

from seqdesk.core.kernel import kernel
from seqdesk.core.parallel import map_blocks, session_blocks
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences
from seqdesk.methods.lsa.settings import OrderSettings
from seqdesk.stats.shuffles import Null, Shuffler, block_offsets

Floats = NDArray[np.float64]
Ints = NDArray[np.int32]

BATCH_EVENTS = 1 << 16
FIRST_STAGE_EVENTS = 200_000_000  # shuffled before the verdict is looked at, so that smaller logs get every shuffle
FAR_ABOVE = 3  # standard deviations of the shuffles, beyond the highest of them
HOPELESS_P = 0.2  # above the significance level

_WEIGHTS = np.arange(1024) * np.log(np.maximum(np.arange(1024), 1))


@dataclass(frozen=True, eq=False)
class OrderTest:
    order: int
    words: int  # pairs for order 0, triples for order 1
    observed: float  # G²
    shuffled: Floats
    blocks: int  # as in ChanceTest

    @property
    def p(self) -> float:
        """NaN where no shuffle differs from the data."""
        if (abs(self.shuffled - self.observed) <= self._tie).all():
            return math.nan
        return (1 + int((self.shuffled >= self.observed - self._tie).sum())) / (1 + len(self.shuffled))

    @property
    def bits(self) -> float:
        """What the earlier code tells about the next one, beyond what it seems to tell in shuffles."""
        return (self.observed - self.shuffled.mean()) / (2 * math.log(2) * self.words) if self.words else math.nan

    def settled(self, alpha: float) -> bool:
        """Whether more shuffles would, beyond all doubt, leave the verdict as it is."""
        far = self.observed > self.shuffled.max() + FAR_ABOVE * self.shuffled.std() + self._tie
        return bool(far) or self.p > alpha + HOPELESS_P

    @property
    def _tie(self) -> float:
        return 1e-9 * max(self.words, 1)


def first_stage(sequences: Sequences, settings: OrderSettings) -> int:
    """The shuffles after which a settled test stops: always enough for it to pass the correction with room to spare."""
    enough = max(99, math.ceil(5 / settings.alpha) - 1, FIRST_STAGE_EVENTS // sequences.event_count - 1)
    return min(enough, settings.shuffles) if settings.stop_early else settings.shuffles


def order_test(sequences: Sequences, order: int, null: Null, settings: OrderSettings, progress: Progress) -> OrderTest:
    size, offsets = sequences.code_count, block_offsets(sequences.offsets, 0)
    shuffler = Shuffler(sequences, null, settings.seed, offsets, progress)
    parts = [np.arange(*block) for block in session_blocks(offsets, BATCH_EVENTS)]
    cells, words = size ** (order + 2), int(np.maximum(shuffler.lengths - order - 1, 0).sum())
    blocks = len(offsets) - 1 if len(offsets) > len(sequences.offsets) else 0
    thread = threading.local()

    def of_rounds(rounds: range) -> list[float]:
        if not hasattr(thread, "table"):
            thread.table = np.full(cells, 0, np.int32)  # np.zeros holds the GIL while it clears as much as 32 MB
        table, seen, found = thread.table, np.empty(min(cells, words) + 1, np.int32), []
        for number in rounds:
            kinds = 0
            for sessions in parts:
                progress.check()
                draws = shuffler.draw(sessions, np.full(len(sessions), number))
                kinds = _count_words(draws.codes, draws.offsets, order, size, table, seen, kinds)
            found.append(_take_g2(table, seen[:kinds], order, size, _WEIGHTS))
        return found

    def statistics(rounds: range, stage: Progress) -> Floats:
        step = min(max(2_000_000 // sequences.event_count, 1), 100)
        batches = [rounds[first : first + step] for first in range(0, len(rounds), step)]
        return np.concatenate(list(map_blocks(of_rounds, batches, stage)))

    first = first_stage(sequences, settings)
    share = 1.0 if first == settings.shuffles else 0.9  # large logs nearly always settle
    values = statistics(range(first + 1), progress.part(0, share))
    test = OrderTest(order, words, values[0], values[1:], blocks)
    if first == settings.shuffles or test.settled(settings.alpha):
        return test
    rest = statistics(range(first + 1, settings.shuffles + 1), progress.part(share, 1, "A close call: shuffling on"))
    return OrderTest(order, words, values[0], np.append(values[1:], rest), blocks)


@kernel
def _count_words(
    codes: Ints, offsets: NDArray[np.int64], order: int, size: int, table: Ints, seen: Ints, kinds: int
) -> int:
    """Count pairs (order 0) or triples into `table`, listing new ones in `seen` after the `kinds` already there."""
    weight, filled = size * size * order, 0
    words = np.empty(len(codes), np.uint32)
    for session in range(len(offsets) - 1):
        start, count = offsets[session], max(offsets[session + 1] - offsets[session] - order - 1, 0)
        for place in range(count):
            first, last = codes[uint64(start + place)], codes[uint64(start + place + order + 1)]
            words[uint64(filled + place)] = first * weight + codes[uint64(start + place + order)] * size + last
        filled += count
    if kinds == len(table):
        for word in words[:filled]:
            table[word] += 1
        return kinds
    # Apart from the counting, the listing does not make each word wait for the memory of the one before.
    before = np.empty(filled, np.int32)
    for place in range(filled):
        before[place] = table[words[place]]
        table[words[place]] += 1
    for place in range(filled):
        seen[uint64(kinds)] = words[place]
        kinds += before[place] == 0
    return kinds


@kernel
def _take_g2(table: Ints, words: Ints, order: int, size: int, weights: Floats) -> float:
    """For the independence of a word's first and last code, given what lies between. Leaves the table empty."""
    shorter = size * size if order else size
    without_last, without_first = np.zeros(shorter, np.int32), np.zeros(shorter, np.int32)
    counts = np.empty(len(words), np.int32)
    for place in range(len(words)):
        counts[place] = table[uint32(words[place])]
        table[uint32(words[place])] = 0
    for place in range(len(words)):
        without_last[uint32(words[place]) // uint32(size)] += counts[place]
        without_first[uint32(words[place]) % uint32(shorter)] += counts[place]
    middle = np.zeros(shorter // size, np.int32)
    for word in range(shorter):
        middle[word // size] += without_first[word]
    whole = _sum_n_log_n(counts, weights) + _sum_n_log_n(middle, weights)
    return max(2 * (whole - _sum_n_log_n(without_last, weights) - _sum_n_log_n(without_first, weights)), 0.0)


@kernel
def _sum_n_log_n(counts: Ints, weights: Floats) -> float:
    total = 0.0
    for count in counts:
        total += weights[uint32(count)] if count < len(weights) else count * math.log(count)
    return total
