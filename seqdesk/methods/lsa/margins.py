"""Each actor's table of pairs, and its margins."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences
from seqdesk.stats.actors import Units, pair_sums

if TYPE_CHECKING:
    from scipy.sparse import csc_array


def unit_pairs(sequences: Sequences, units: Units, lag: int, within: float | None, progress: Progress) -> csc_array:
    """[unit, given * codes + target]"""
    return pair_sums(sequences, units, progress, np.arange(1, lag + 1) == lag, within)


def margin(pairs: csc_array, code_count: int, side: Literal["given", "target"]) -> csc_array:
    """[unit, code]: the pairs that begin with each code, or those that end with it."""
    from scipy.sparse import csr_array

    cells = np.arange(code_count**2)
    codes = cells // code_count if side == "given" else cells % code_count
    return pairs @ csr_array((np.ones(len(cells)), codes, np.arange(len(cells) + 1)), (len(cells), code_count))
