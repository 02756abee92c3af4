"""Tests the cells of the lag tables against shuffles within sessions."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences
from seqdesk.methods.lsa.pairs import PairCounter
from seqdesk.stats.actors import ratio
from seqdesk.stats.chance import CONVOLVED_BLOCK, ChanceTest, exact_test
from seqdesk.stats.repeats import Repeats
from seqdesk.stats.shuffles import KEEPING_NANOSECONDS, Null, NullKind

Found = dict[str, NDArray[Any]]

LONGEST_FOR_MANY_CELLS = 100_000  # each block makes a histogram of every cell, so many cells want fewer blocks


def shuffle_cells(
    sequences: Sequences,
    counts: NDArray[np.int64],
    lags: range,
    within: float | None,
    repeats: Repeats,
    progress: Progress,
    *,
    shuffles: int,
    seed: int,
) -> Found:
    """Each cell's mean, spread and two-sided p under shuffling, shaped like `counts`.

    Shuffles that keep scarce repeats cannot test them, so those cells alone are compared with plain shuffles.
    """
    longest = min(max(counts.size, CONVOLVED_BLOCK), LONGEST_FOR_MANY_CELLS)
    needed = 0.002 / counts.size
    test = partial(_test_cells, sequences, within=within, shuffles=shuffles, seed=seed, needed=needed, longest=longest)
    if not (repeats.kept and repeats.scarce and lags.start == 1):
        return test(counts, lags, repeats.kept, progress)
    found = test(counts, lags, True, progress.part(0, 0.8))
    plain = test(counts[:1], lags[:1], False, progress.part(0.8, 1))
    for name, values in found.items():
        if values.shape == counts.shape:
            np.fill_diagonal(values[0], plain[name][0].diagonal())
    return found | {"smallest_p": np.minimum(found["smallest_p"], plain["smallest_p"])}


def _test_cells(
    sequences: Sequences,
    counts: NDArray[np.int64],
    lags: range,
    keep_repeats: bool,
    progress: Progress,
    *,
    within: float | None,
    **options: Any,
) -> Found:
    """With a time limit, a cell must stand out on the same side under every time-aware null; the nearest is shown."""
    kinds: list[NullKind] = ["fixed-time"] if within is None else ["fixed-time", "synchronized"]
    counter = PairCounter(sequences.code_count, lags, within)
    tests = [
        exact_test(
            sequences,
            counter.hits,
            counts.size,
            Null(kind, keep_repeats, timed=within is not None),
            progress.part(place / len(kinds), (place + 1) / len(kinds)),
            reach=lags[-1],
            tally=counter,
            **options,
        )
        for place, kind in enumerate(kinds)
    ]
    blocks, smallest = tests[0].blocks, 2 * max(test.smallest_p for test in tests)
    if within is not None:
        tests.append(_at_observed_pace(tests[1], sequences.code_count))
    each = [test.p_two_sided for test in tests]
    nearest = np.argmax(each, axis=0)
    above, below = np.max([test.p_above for test in tests], axis=0), np.max([test.p_below for test in tests], axis=0)
    found = {
        "null_mean": np.choose(nearest, [test.null_mean_beside(counts.ravel()) for test in tests]),
        "null_sd": np.choose(nearest, [test.null_sd for test in tests]),
        "p": np.minimum(2 * np.minimum(above, below), 1.0),
        **({} if within is None else dict(zip(("p_fixed_time", "p_synchronized", "p_rescaled"), each, strict=True))),
    }
    found = {name: values.reshape(counts.shape) for name, values in found.items()}
    return found | {"blocks": np.array([blocks]), "smallest_p": np.array([smallest])}


def _at_observed_pace(test: ChanceTest, code_count: int) -> ChanceTest:
    """The test with each row's means scaled to the number of its pairs that really fell within the limit.

    Where codes have durations of their own and activity also comes in bursts, both nulls misjudge that number, and in
    a large log would mark whole rows. Taking the largest p can only make the exact tests more cautious.
    """
    assert test.distributions is not None
    means, observed = test.null_mean.reshape(-1, code_count), test.observed.reshape(-1, code_count)
    scaled = (means * ratio(observed.sum(1, keepdims=True), means.sum(1, keepdims=True), 1.0)).ravel()
    moved = test.observed - np.rint(scaled - test.null_mean).astype(np.int64)
    _, _, below, above = test.distributions.summary(moved)
    return replace(test, null_mean=scaled, p_above=above, p_below=below)


def shuffling_seconds(sequences: Sequences, lags: int, within: float | None, shuffles: int) -> float:
    """A rough guess, from timings on one core."""
    nanoseconds = 4 + lags * min(2 + sequences.code_count / 30, 10) + KEEPING_NANOSECONDS * sequences.repeats_collapsed
    return sequences.event_count * shuffles * nanoseconds * 1e-9 * (1 if within is None else 2)
