"""How far a log's repeats depart from random order within sessions, worked out without shuffling."""

import math

import numpy as np
from numpy import uint32
from numpy.typing import NDArray

from seqdesk.core.counting import code_totals, pair_counts
from seqdesk.core.kernel import kernel
from seqdesk.core.sequences import Sequences

Codes = NDArray[np.int32]
Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

COMPARED_CODES = 24
FEWEST_IN_CELL = 5
SWEEPS = 100


def count_repeats(sequences: Sequences) -> tuple[int, float, float]:
    """The repeats, and their exact mean and standard deviation under a plain shuffle within each session."""
    observed, mean, variance = _count(sequences.codes, sequences.offsets, np.zeros(sequences.code_count, np.int64))
    return observed, mean, math.sqrt(max(variance, 0.0))


def missing_repeats_dominate(sequences: Sequences) -> bool:
    """Whether one factor on all repeats removes half the chi-square of the commonest codes' transitions, noise aside.

    If not, repeats are few because other transitions are strong: where A leads to B, it cannot also lead to A.
    """
    common = np.argsort(-code_totals(sequences)[0], kind="stable")[:COMPARED_CODES]
    places = np.full(sequences.code_count, len(common))
    places[common] = np.arange(len(common))
    expected = np.zeros((len(common), len(common)))
    _expect_pairs(sequences.codes, sequences.offsets, places, np.zeros(len(common) + 1), expected)
    observed = pair_counts(sequences)[np.ix_(common, common)]
    fitted = _with_repeat_factor(observed, expected)
    large = expected >= FEWEST_IN_CELL
    before, after = (((observed - means) ** 2 / np.maximum(means, 1))[large].sum() for means in (expected, fitted))
    noise = large.sum() + 3 * math.sqrt(2 * large.sum())
    return bool(after - noise <= max(before - noise, 0) / 2)


def _with_repeat_factor(observed: Indices, expected: Floats) -> Floats:
    """`expected`, scaled in turn to the observed rows, columns and number of repeats."""
    fitted = expected + 1e-9
    rows, columns = np.indices(fitted.shape)
    for parts in [rows, columns, (rows == columns).astype(int)] * SWEEPS:
        wanted, reached = (np.bincount(parts.ravel(), table.ravel() + 1e-9) for table in (observed, fitted))
        fitted *= wanted[parts] / reached[parts]
    return fitted


@kernel
def _count(codes: Codes, offsets: Indices, seen: Indices) -> tuple[int, float, float]:
    observed, mean, variance = 0, 0.0, 0.0
    for session in range(len(offsets) - 1):
        events = codes[offsets[session] : offsets[session + 1]]
        pairs, triples, previous = 0, 0.0, -1  # ordered choices of two and of three events with one code
        for code in events:
            observed += code == previous
            earlier = seen[uint32(code)]
            pairs += 2 * earlier
            triples += 3 * earlier * (earlier - 1)
            seen[uint32(code)] += 1
            previous = code
        if pairs:
            length = len(events)
            here = pairs / length
            mean += here
            variance += here + (here * here * length - 2 * (triples + pairs)) / (length * (length - 1))
        for code in events:
            seen[uint32(code)] = 0
    return observed, mean, variance


@kernel
def _expect_pairs(codes: Codes, offsets: Indices, places: Indices, seen: Floats, expected: Floats) -> None:
    """Adds the mean count of each transition in shuffles. A code's place is its row, or the last of `seen`."""
    for session in range(len(offsets) - 1):
        seen[:] = 0
        for event in range(offsets[session], offsets[session + 1]):
            seen[places[codes[event]]] += 1
        for given in range(len(expected)):
            if seen[given]:
                share = seen[given] / (offsets[session + 1] - offsets[session])
                for target in range(len(expected)):
                    expected[given, target] += share * (seen[target] - (given == target))
