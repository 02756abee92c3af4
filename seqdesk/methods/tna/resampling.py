"""A network's actors, ready to be resampled."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.errors import UserError
from seqdesk.core.parallel import map_blocks
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences
from seqdesk.methods.tna.model import MAX_ENTRIES, Model
from seqdesk.stats.actors import FEWEST_ACTORS, Floats, Units, Weights, resample_blocks

if TYPE_CHECKING:
    from scipy.sparse import csc_array


@dataclass(frozen=True, eq=False)
class Sample:
    model: Model
    sums: csc_array  # [actor, cell]
    totals: Floats
    contributing: int  # actors that have an edge at all

    @classmethod
    def of(cls, model: Model, progress: Progress, among: NDArray[np.bool_] | None = None) -> Sample:
        sums = model.sums(Units.of(model.data, among=among), progress)
        return cls(model, sums, model.totals(sums), int(np.count_nonzero(np.bincount(sums.indices))))

    @property
    def actors(self) -> int:
        return self.sums.shape[0]

    @property
    def enough(self) -> bool:
        return self.contributing >= FEWEST_ACTORS

    def resampled(
        self,
        draw: Callable[[np.uint64, int], Weights],
        measure: Callable[[Floats], Floats],
        iterations: int,
        seed: tuple[int, ...],
        progress: Progress,
    ) -> list[Floats]:
        """`measure` of the totals [resample, from, to], for each block of resamples."""
        blocks = resample_blocks(iterations, self.sums, *seed)
        return list(map_blocks(lambda block: measure(self.model.totals(self.sums, draw(*block))), blocks, progress))


def require_room(values: int) -> None:
    if values > MAX_ENTRIES:
        raise UserError("So many resamples of so large a network do not fit in memory. Use fewer, or merge rare codes.")


def summing_seconds(sequences: Sequences) -> float:
    """To draw one resample of all actors and add up their transitions. For first-order models, as are the next."""
    entries = min(sequences.event_count, sequences.actor_count * sequences.code_count**2)
    return 2.5e-10 * entries + 3e-9 * sequences.actor_count


def centrality_seconds(sequences: Sequences, measures: str) -> float:
    """For one network."""
    size = sequences.code_count
    return {"none": 0, "main": 1, "all": 3.5}[measures] * (1e-10 * size**3 + 3.5e-8 * size**2)
