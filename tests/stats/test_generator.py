import numpy as np
from scipy.stats import chisquare

from seqdesk.stats.generator import STEP, below, scrambled, stream_start


def states(start, count):
    return np.uint64(start) + STEP * np.arange(1, count + 1, dtype=np.uint64)


def test_bits_are_those_of_splitmix64():
    bits = [scrambled(state) for state in states(1234567, 3)]
    assert bits == [6457827717110365317, 3203168211198807973, 9817491932198370423]


def test_numbers_are_uniform():
    counts = np.bincount([below(state, 7) for state in states(1, 7000)])
    assert len(counts) == 7
    assert chisquare(counts).pvalue > 0.01


def test_neighbouring_streams_are_unrelated():
    starts = (stream_start(np.uint64(5), session, number) for session in range(60) for number in range(80))
    firsts = np.array([below(states(start, 1)[0], 4) for start in starts]).reshape(60, 80)
    for table in (firsts, firsts.T):
        assert chisquare(np.bincount((4 * table[::2] + table[1::2]).ravel())).pvalue > 0.01
