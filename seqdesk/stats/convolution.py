"""The distribution of a sum over sessions, from each session's histogram.

Convolving directly adds only positive numbers, so a chance of 1e-30 is as accurate as one of 0.5; a Fourier transform
would drown it in rounding error. Far tails are cut off to keep the work small, and what was cut is added to every p.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from seqdesk.core.kernel import kernel
from seqdesk.core.parallel import map_blocks, session_blocks
from seqdesk.core.progress import Progress
from seqdesk.stats.histograms import SessionHistograms

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

PAD = 3  # zeros on either side of what is convolved, so that four weights can be applied in one pass
TILE = 1536  # values of a result that are finished together, in the processor's first cache
MERGED_PRODUCTS = 100_000_000  # in one block of work


class Distributions(NamedTuple):
    """For statistic s, `chances[offsets[s]:offsets[s + 1]]` belong to the values from `lowest[s]` up."""

    offsets: Indices
    lowest: Indices
    trimmed: Floats  # the mass that was cut off, on either side
    chances: Floats

    def of(self, statistic: int) -> tuple[Indices, Floats]:
        """One statistic's values and their chances."""
        chances = self.chances[self.offsets[statistic] : self.offsets[statistic + 1]]
        return self.lowest[statistic] + np.arange(len(chances)), chances

    def part(self, first: int, past: int) -> Distributions:
        """Those of a range of statistics."""
        return Distributions(
            self.offsets[first : past + 1], self.lowest[first:past], self.trimmed[first:past], self.chances
        )

    def summary(self, observed: Indices) -> Floats:
        """Four rows: the mean, the variance, and the mass at or below and at or above `observed`."""
        rows = np.empty((4, len(observed)))
        _summarise(*self, observed, rows)
        return rows


class RunningSum:
    """Adds up independent parts pairwise, like a binary counter.

    Adding each part to one running total would cost the total's width every time, which grows with the data.
    """

    def __init__(self, negligible: float, progress: Progress) -> None:
        """Each step may cut off up to `negligible` at either end."""
        self._negligible = negligible
        self._progress = progress.quiet()
        self._waiting: list[tuple[int, Distributions]] = []

    def add_sessions(self, histograms: SessionHistograms) -> None:
        statistics = len(histograms.lowest)
        part = _blank(statistics, statistics + histograms.offsets[-1])
        scratch = np.empty((3, np.diff(histograms.offsets).max() + 4 * PAD))
        _convolve_sessions(*histograms, self._negligible, *scratch, *part)
        self.add(_fitted(part))

    def add(self, part: Distributions) -> None:
        level = 0
        while self._waiting and self._waiting[-1][0] == level:
            part, level = self._merged(self._waiting.pop()[1], part), level + 1
        self._waiting.append((level, part))

    def total(self) -> Distributions:
        total = self._waiting.pop()[1]
        while self._waiting:
            total = self._merged(self._waiting.pop()[1], total)
        return total

    def _merged(self, one: Distributions, other: Distributions) -> Distributions:
        def merge(block: tuple[int, int]) -> Distributions:
            parts = one.part(*block), other.part(*block)
            widths = np.diff(parts[0].offsets) + np.diff(parts[1].offsets)
            merged, scratch = _blank(len(widths), widths.sum()), np.empty((3, widths.max() + 4 * PAD))
            _merge(*parts[0], *parts[1], self._negligible, *scratch, *merged)
            return _fitted(merged)

        products = np.append(0, np.cumsum(np.diff(one.offsets) * np.diff(other.offsets)))
        return _joined(list(map_blocks(merge, session_blocks(products, MERGED_PRODUCTS), self._progress)))


def _joined(parts: list[Distributions]) -> Distributions:
    if len(parts) == 1:
        return parts[0]
    widths = np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])
    return Distributions(np.cumsum(widths), *map(np.concatenate, zip(*(part[1:] for part in parts), strict=True)))


def _blank(statistics: int, room: int) -> Distributions:
    offsets, lowest = np.zeros(statistics + 1, np.int64), np.zeros(statistics, np.int64)
    return Distributions(offsets, lowest, np.zeros(statistics), np.empty(room))


def _fitted(distributions: Distributions) -> Distributions:
    return distributions._replace(chances=distributions.chances[: distributions.offsets[-1]])


@kernel(inline="always")
def _convolve(weights: Floats, count: int, source: Floats, first: int, past: int, out: Floats) -> int:
    """`weights[:count]` with `source[first:past]`, into `out` from PAD on. Returns where the result ends."""
    for step in range(PAD):
        weights[uint64(count + step)] = source[uint64(first - 1 - step)] = source[uint64(past + step)] = 0.0
    end = PAD + past - first + count - 1
    for place in range(end + PAD):
        out[uint64(place)] = 0.0
    reach = past - first + PAD
    for tile in range(0, end, TILE):
        for shift in range(max(tile - reach, 0) // 4 * 4, min(count, tile + TILE), 4):
            a, b = weights[uint64(shift)], weights[uint64(shift + 1)]
            c, d = weights[uint64(shift + 2)], weights[uint64(shift + 3)]
            skipped = max(tile - shift, 0)
            start, target = first + skipped, PAD + shift + skipped
            for place in range(min(tile + TILE - shift, reach) - skipped):
                at = start + place
                total = out[uint64(target + place)] + a * source[uint64(at)] + b * source[uint64(at - 1)]
                out[uint64(target + place)] = total + c * source[uint64(at - 2)] + d * source[uint64(at - 3)]
    return end


@kernel(inline="always")
def _trim(chances: Floats, past: int, negligible: float) -> tuple[int, int, float]:
    """What is left of `chances[PAD:past]` when each end loses at most `negligible`, and the mass lost."""
    first, below, above = PAD, 0.0, 0.0
    while below + chances[uint64(first)] <= negligible:
        below += chances[uint64(first)]
        first += 1
    while above + chances[uint64(past - 1)] <= negligible:
        past -= 1
        above += chances[uint64(past)]
    return first, past, below + above


@kernel(fastmath={"contract"})
def _convolve_sessions(
    starts: Indices,
    entries: NDArray[np.int32],
    session_lowest: Indices,
    rounds: int,
    negligible: float,
    weights: Floats,
    total: Floats,
    spare: Floats,
    offsets: Indices,
    lowest: Indices,
    trimmed: Floats,
    chances: Floats,
) -> None:
    share = 1 / rounds
    for statistic in range(len(lowest)):
        first, past, total[PAD] = PAD, PAD + 1, 1.0
        lowest[statistic], at = session_lowest[statistic], starts[statistic]
        while at < starts[statistic + 1]:
            bins = entries[uint64(at)]
            for place in range(bins):
                weights[place] = entries[uint64(at + 1 + place)] * share
            at += bins + 1
            first, past, lost = _trim(spare, _convolve(weights, bins, total, first, past, spare), negligible)
            for place in range(first, past):
                total[uint64(place)] = spare[uint64(place)]
            lowest[statistic] += first - PAD
            trimmed[statistic] += lost
        for place in range(past - first):
            chances[uint64(offsets[statistic] + place)] = total[uint64(first + place)]
        offsets[statistic + 1] = offsets[statistic] + past - first


@kernel(fastmath={"contract"})
def _merge(
    one_offsets: Indices,
    one_lowest: Indices,
    one_trimmed: Floats,
    one_chances: Floats,
    other_offsets: Indices,
    other_lowest: Indices,
    other_trimmed: Floats,
    other_chances: Floats,
    negligible: float,
    weights: Floats,
    source: Floats,
    total: Floats,
    offsets: Indices,
    lowest: Indices,
    trimmed: Floats,
    chances: Floats,
) -> None:
    for statistic in range(len(lowest)):
        width = one_offsets[statistic + 1] - one_offsets[statistic]
        count = other_offsets[statistic + 1] - other_offsets[statistic]
        for place in range(width):
            source[uint64(PAD + place)] = one_chances[uint64(one_offsets[statistic] + place)]
        for place in range(count):
            weights[place] = other_chances[uint64(other_offsets[statistic] + place)]
        first, past, lost = _trim(total, _convolve(weights, count, source, PAD, PAD + width, total), negligible)
        lowest[statistic] = one_lowest[statistic] + other_lowest[statistic] + first - PAD
        trimmed[statistic] = one_trimmed[statistic] + other_trimmed[statistic] + lost
        for place in range(past - first):
            chances[uint64(offsets[statistic] + place)] = total[uint64(first + place)]
        offsets[statistic + 1] = offsets[statistic] + past - first


@kernel
def _summarise(
    offsets: Indices, lowest: Indices, trimmed: Floats, chances: Floats, observed: Indices, rows: Floats
) -> None:
    for statistic in range(len(lowest)):
        shift = square = 0.0  # measured from the observed value, so that a statistic that never moves is exact
        below = above = trimmed[statistic]
        for place in range(offsets[statistic], offsets[statistic + 1]):
            distance = lowest[statistic] + place - offsets[statistic] - observed[statistic]
            shift += chances[place] * distance
            square += chances[place] * distance * distance
            below += chances[place] * (distance <= 0)
            above += chances[place] * (distance >= 0)
        rows[0, statistic], rows[1, statistic] = observed[statistic] + shift, max(square - shift * shift, 0.0)
        rows[2, statistic], rows[3, statistic] = min(below, 1.0), min(above, 1.0)
