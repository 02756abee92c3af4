"""Random numbers inside kernels: SplitMix64 (Steele, Lea and Flood, 2014), whose whole state is one number.

A stream's state moves on by STEP before each use: `state += STEP`, then `below(state, 10)`. Passed by value, it stays
in a register, and a number does not have to wait for the one before it.
"""

import numpy as np

from seqdesk.core.kernel import kernel

STEP = np.uint64(0x9E3779B97F4A7C15)


@kernel
def scrambled(bits: np.uint64) -> np.uint64:
    """A one-to-one mix after which neighbouring numbers look unrelated."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel
def stream_start(seed: np.uint64, session: int, number: int) -> np.uint64:
    """The first state of the stream for one session in the round of that number."""
    return scrambled(seed + scrambled(np.uint64(session << 32 | number)))


@kernel
def below(state: np.uint64, limit: int) -> int:
    """A whole number from 0 to `limit` - 1. Their chances differ by at most `limit` parts in 2^53."""
    return int(float(np.int64(scrambled(state) >> np.uint64(11))) * 2.0**-53 * limit)
