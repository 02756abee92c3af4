"""The actor is the unit: sums per actor, and the resamples that move whole actors.

Count once per unit; a resample is then a weighted sum. The tests built on this are in `actor_tests`.
"""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.counting import inclusive
from seqdesk.core.errors import UserError
from seqdesk.core.parallel import map_blocks, session_blocks, spawn_seeds
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Grouping, Sequences
from seqdesk.core.words import counted
from seqdesk.stats.actor_kernels import draw_subsets, draw_with_replacement, sum_pairs, sum_weighted

if TYPE_CHECKING:
    from scipy.sparse import csc_array

Floats = NDArray[np.float64]
Weights = NDArray[np.float32]  # [unit, resample]

TOO_LITTLE = "Too little data to test"
NO_GROUPS = (
    "There are no groups to compare. Choose an attribute under “Groups”. If none is offered, attach a table of groups "
    "in the Data panel."
)
FEWEST_ACTORS = 5  # for a bootstrap
MAX_PAIR_SUMS = 100_000_000  # over three times what the longest log can have at one lag
TIE = 1e-9  # statistics this close, relatively, are equal but for rounding


@dataclass(frozen=True, eq=False)
class Units:
    """What moves as one: an actor or, with groups, all of an actor's sessions in one group."""

    of_session: NDArray[np.int64]  # -1 where the session is left out
    actor: NDArray[np.int64]  # of each unit, rising; index into Sequences.actor_names
    group: NDArray[np.int64]  # of each unit; index into the grouping's labels, 0 without one
    grouping: Grouping | None

    @classmethod
    def of(
        cls, sequences: Sequences, grouping: Grouping | None = None, among: NDArray[np.bool_] | None = None
    ) -> Units:
        """The units of the sessions `among` (all by default). Sessions with no group are left out."""
        groups = len(grouping.labels) if grouping else 1
        group = grouping.of_session if grouping else np.zeros(sequences.session_count, np.int32)
        kept = group >= 0 if among is None else (group >= 0) & among
        keys = sequences.actor_of_session.astype(np.int64) * groups + group
        present = np.bincount(keys[kept], minlength=sequences.actor_count * groups) > 0
        actor, unit_group = np.divmod(np.flatnonzero(present), groups)
        return cls(np.where(kept, np.cumsum(present)[keys * kept] - 1, -1), actor, unit_group, grouping)

    def __len__(self) -> int:
        return len(self.actor)

    @property
    def left_out(self) -> str:
        """The sessions with no group or, without groups, no outcome, in words; empty if there are none."""
        count = int((self.of_session < 0).sum())
        missing = f"“{self.grouping.attribute}”" if self.grouping else "the outcome"
        return f"{counted(count, 'session')} with no value of {missing}" if count else ""

    @property
    def methods(self) -> str:
        """A sentence to append to a methods paragraph, with its leading space, or nothing."""
        return f" This left out {self.left_out}." if self.left_out else ""

    def sums(self, per_session: Any) -> Any:
        """Add up by unit: [session] or [session, feature], dense or scipy.sparse, gives the same kind by unit."""
        return _adder(self.of_session, len(self)) @ per_session

    def group_sums(self, per_unit: Any) -> Floats:
        """Add up [unit, feature], dense or sparse, into a dense [group, feature]."""
        groups = len(self.grouping.labels) if self.grouping else 1
        return weighted_sums(as_columns(per_unit), (self.group[:, None] == np.arange(groups)).astype(np.float32)).T


def _adder(owner: NDArray[np.int64], owners: int) -> csc_array:
    from scipy.sparse import csc_array

    kept = owner >= 0
    return csc_array((np.ones(kept.sum()), owner[kept], np.append(0, np.cumsum(kept))), (owners, len(owner)))


def ratio(above: NDArray[np.number], below: NDArray[np.number], otherwise: float = 0.0) -> Floats:
    """`otherwise` where `below` is not positive."""
    with np.errstate(divide="ignore", invalid="ignore"):  # far faster than dividing with `where`
        out = np.asarray(np.divide(np.asarray(above), np.asarray(below), dtype=np.float64))
    np.copyto(out, otherwise, where=~(np.asarray(below) > 0))
    return out


def as_columns(values: Any) -> csc_array:
    """Any vector or matrix by unit, as the sparse columns that `weighted_sums` reads."""
    from scipy.sparse import csc_array

    columns = csc_array(values.reshape(-1, 1) if values.ndim == 1 else values, dtype=np.float64)
    columns.sum_duplicates()
    columns.indptr, columns.indices = layout(columns)
    return columns


def pair_sums(
    sequences: Sequences, units: Units, progress: Progress, lags: Any = (1.0,), within: float | None = None
) -> csc_array:
    """[unit, a * codes + b]: how often b follows a, at most `within` seconds later.

    A pair k positions apart counts `lags[k - 1]`, so (0, 1) gives the counts at lag 2.
    """
    from scipy.sparse import csr_array, vstack

    kept = np.flatnonzero(units.of_session >= 0)
    order = kept[np.argsort(units.of_session[kept], kind="stable")]
    starts = np.searchsorted(units.of_session[order], np.arange(len(units) + 1))
    events = np.append(0, np.cumsum(sequences.lengths[order]))[starts]
    weights, cells = np.array(lags, np.float64), sequences.code_count**2
    reach = max(1, int(np.count_nonzero(weights)))
    times = np.empty(0) if within is None else sequences.required_times()

    def count(block: tuple[int, int]) -> csr_array:
        first, last = block
        room = int(np.minimum(np.diff(events[first : last + 1]) * reach, cells).sum())
        out = np.empty(room), np.empty(room + 1, np.int32), np.zeros(last - first + 1, np.int32)
        log = sequences.codes, sequences.offsets, times, sequences.code_count
        sessions = order, starts[first : last + 1]
        sum_pairs(*log, *sessions, weights, inclusive(within), progress.stop, np.zeros(cells), *out)
        return csr_array((out[0][: out[2][-1]], out[1][: out[2][-1]], out[2]), (last - first, cells))

    parts, entries = [csr_array((0, cells))], 0
    for part in map_blocks(count, session_blocks(events, 1_000_000 // reach), progress):
        parts.append(part)
        entries += part.nnz
        if entries > MAX_PAIR_SUMS:
            raise UserError("The actors have too many different pairs of codes to hold them. Merge rare codes.")
    rows = vstack(parts, format="csr")
    parts.clear()
    progress.check()
    return rows.tocsc()


def layout(columns: csc_array) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Where each column starts and each entry's row, in the one type that the kernels are compiled for."""
    return columns.indptr.astype(np.int32, copy=False), columns.indices.astype(np.int32, copy=False)


def weighted_sums(columns: csc_array, weights: Weights) -> Floats:
    """[feature, resample]: each column summed over the units, under each resample's weights."""
    return layered_sums(columns, columns.data[:, None], weights)[0]


def layered_sums(columns: csc_array, values: Floats, weights: Weights) -> Floats:
    """`weighted_sums` with each layer of `values` [entry, layer] in place of the columns' own, all in one pass."""
    sums = np.zeros((values.shape[1], columns.shape[1], weights.shape[1]))
    pointers, rows = layout(columns)
    tile = max(1, 8_000 // weights.shape[1], 32 * len(weights) * columns.shape[1] // max(len(values), 1))
    sum_weighted(pointers, rows, values, np.ascontiguousarray(weights), tile, pointers[:-1].copy(), sums)
    return sums


def require_enough(iterations: int, alpha: float, noun: str) -> None:
    if (iterations + 1) * alpha <= 1:
        raise UserError(
            f"With {iterations:,} {noun} no p-value can fall below the significance level of {alpha:g}. "
            f"Use at least {math.ceil(1 / alpha):,} {noun}."
        )


def resample_blocks(iterations: int, columns: csc_array, seed: int, *stream: int) -> list[tuple[np.uint64, int]]:
    """(seed, resamples) for each block of weighted sums of `columns`.

    Reading the entries is paid once for a block, so many entries want large blocks. Against that, a block must end
    soon after Cancel, and its weights and sums should stay in the cache.
    """
    units, features = columns.shape
    summing = max(min(400_000_000 // max(columns.nnz, 1), 4_000_000 // max(units, 1)), 16)
    size = min(summing, max(1_000_000, columns.nnz // 4) // max(features, 1) or 1, 128)
    size -= size % 16 * (size > 16)
    sizes = [min(size, iterations - done) for done in range(0, iterations, size)]
    return list(zip(spawn_seeds(seed, len(sizes), *stream), sizes, strict=True))


def _bit_buffers(draws: int) -> tuple[NDArray[np.uint64], NDArray[np.uint32]]:
    bits = np.empty((draws + 1) // 2, np.uint64)
    return bits, bits.view(np.uint32)


def bootstrap_weights(actors: int, seed: np.uint64, resamples: int) -> Weights:
    """How often each actor is drawn, in as many draws with replacement as there are actors."""
    counts = np.zeros((resamples, actors), np.uint8)
    draw_with_replacement(seed, *_bit_buffers(actors), counts)
    return counts.T.astype(np.float32, order="C")


def subset_weights(actors: int, kept: int, seed: np.uint64, resamples: int) -> Weights:
    """1 for each of `kept` actors drawn without replacement, 0 for the others."""
    weights = np.empty((actors, resamples), np.float32)
    draw_subsets(seed, *_bit_buffers(resamples), np.full(resamples, kept, np.uint32), weights)
    return weights


def shuffled_weights(values: NDArray[Any], seed: np.uint64, resamples: int) -> Weights:
    """The actors' values, dealt out anew in each resample."""
    weights = np.tile(values.astype(np.float32), (resamples, 1))  # a row to each shuffle, which then stays in the cache
    return np.ascontiguousarray(np.random.default_rng(seed).permuted(weights, axis=1, out=weights).T)


def coin_weights(actors: int, seed: np.uint64, resamples: int) -> Weights:
    """0 or 1 for each actor, by the toss of a coin."""
    return np.random.default_rng(seed).integers(0, 2, (actors, resamples), np.bool_).astype(np.float32)


def actor_folds(sequences: Sequences, folds: int, seed: int) -> NDArray[np.int64]:
    """Each session's fold for cross-validation. Actors stay whole; with fewer actors than folds, each is a fold."""
    rng = np.random.default_rng(spawn_seeds(seed, 1, folds)[0])
    return (rng.permutation(sequences.actor_count) % folds)[sequences.actor_of_session]
