"""From sessions to weights, under each network model. Stacks of networks are [..., from, to]."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.errors import UserError
from seqdesk.core.figures import Palette
from seqdesk.core.parallel import map_blocks, session_blocks
from seqdesk.core.progress import Progress
from seqdesk.core.query import Query
from seqdesk.core.result import Result
from seqdesk.core.sequences import Grouping, Sequences
from seqdesk.methods.tna.settings import NetworkSettings
from seqdesk.methods.tna.stacks import ranks
from seqdesk.stats.actors import Floats, Units, Weights, pair_sums, ratio, weighted_sums

if TYPE_CHECKING:
    from scipy.sparse import csc_array

MAX_NODES = 500  # for anything that follows paths or resamples
MAX_ENTRIES = 150_000_000  # numbers held at once
FADED = 32  # decay lengths after which attention is under 1e-13 of its start
WEIGHT_LABELS = {
    "probability": "Transition probability",
    "frequency": "Transitions",
    "co-occurrence": "Co-occurrences",
    "gap": "Weighted pairs",
    "attention": "Attention",
    "reverse": "Reversed transitions",
}


@dataclass(frozen=True, eq=False)
class Model:
    data: Sequences
    settings: NetworkSettings

    @classmethod
    def behind(cls, network: Result, sequences: Sequences) -> Model:
        """The model of a `tna` result, for an analysis that builds on it."""
        model = cls(sequences, NetworkSettings.model_validate_json(network.arrays["model"].tobytes()))
        if model.size > MAX_NODES:
            raise UserError(
                f"This analysis takes networks of up to {MAX_NODES} codes, and this one has {model.size:,}. "
                "Merge rare codes in the Data panel."
            )
        return model

    def stored(self) -> dict[str, NDArray[np.uint8]]:
        """What `behind` reads from a Result's arrays."""
        return {"model": np.frombuffer(self.settings.model_dump_json().encode(), np.uint8)}

    @cached_property
    def nodes(self) -> tuple[str, ...]:
        added = ["(start)"] * self.settings.start_node + ["(end)"] * self.settings.end_node
        while set(added) & set(self.data.names):
            added = [f"({name})" for name in added]
        return (*self.data.names, *added)

    @property
    def size(self) -> int:
        return len(self.nodes)

    @property
    def by_row(self) -> bool:
        return self.settings.model == "probability"

    @property
    def directed(self) -> bool:
        return self.settings.model != "co-occurrence" and self._direction != "both"

    @property
    def palette(self) -> Palette:
        return "states" if self.data.derived_by else "codes"

    @property
    def node_word(self) -> str:
        return "state" if self.data.derived_by else "code"

    @property
    def weight_label(self) -> str:
        return WEIGHT_LABELS[self.settings.model] + ("" if self.settings.scaling == "none" else ", scaled")

    @property
    def rate_label(self) -> str:
        return WEIGHT_LABELS["probability"] if self.by_row else "Share of total weight"

    @property
    def rate_words(self) -> str:
        return "transition probabilities" if self.by_row else "shares of the total weight"

    def query(self, grouping: Grouping | None = None, group: str | None = None) -> Query:
        reach = {"gap": self.settings.max_skip + 1, "attention": None, "co-occurrence": None}
        return Query(
            max_gap=reach.get(self.settings.model, 1),
            examples=self.settings.model in reach,
            backwards=self._direction == "backward",
            attribute=grouping.attribute if grouping else None,
            group=group,
            in_derived=self.data.derived_by is not None,
            start_node=self.nodes[self.data.code_count] if self.settings.start_node else None,
            end_node=self.nodes[-1] if self.settings.end_node else None,
        )

    def sums(self, units: Units, progress: Progress) -> csc_array:
        """[unit, from * size + to]: each unit's part of the weights, before rows are normalised."""
        if self.settings.model == "co-occurrence":
            return _co_occurrences(self._sequences, units, progress)
        sums = pair_sums(self._sequences, units, progress, self._lags())
        if self._direction == "forward":
            return sums
        turned = sums[:, np.arange(self.size**2).reshape(self.size, -1).T.ravel()]
        return turned if self._direction == "backward" else sums + turned

    def totals(self, sums: csc_array, weights: Weights | None = None) -> Floats:
        """[from, to] over all units or, under `weights`, [resample, from, to]."""
        flat = sums.sum(axis=0) if weights is None else weighted_sums(sums, weights).T
        return flat.reshape(*flat.shape[:-1], self.size, self.size)

    def weights(self, totals: Floats) -> Floats:
        weights = self.rates(totals) if self.by_row else totals
        for scaling in self.settings.scaling.split("-"):
            weights = _scaled(weights, scaling)
        return weights

    def rates(self, totals: Floats) -> Floats:
        """Weights that do not grow with activity: shares of the row for probabilities, else of the whole network."""
        whole = totals.sum(axis=-1 if self.by_row else (-2, -1), keepdims=True)
        return totals / np.where(whole > 0, whole, 1)

    def opportunities(self, sums: csc_array) -> tuple[csc_array, NDArray[np.int64]]:
        """What `rates` divides by, as [unit, column], and the column of each cell."""
        from scipy.sparse import csc_array

        cells = self.size**2
        column = np.arange(cells) // (self.size if self.by_row else cells)
        return sums @ csc_array((np.ones(cells), (np.arange(cells), column))), column

    @staticmethod
    def rest(whole: Floats, part: Floats) -> Floats:
        """The totals of the other units, in which rounding must not leave the ghost of an edge."""
        rest = whole - part
        return np.where(rest > 1e-12 * whole, rest, 0)

    def initial(self, among: NDArray[np.bool_] | None = None) -> Floats:
        firsts = self.data.codes[self.data.offsets[:-1]]
        counts = np.bincount(firsts if among is None else firsts[among], minlength=self.size)
        return counts / counts.sum()

    @property
    def _direction(self) -> str:
        return {"attention": self.settings.direction, "reverse": "backward"}.get(self.settings.model, "forward")

    def _lags(self) -> Floats:
        if self.settings.model == "gap":
            return 1 / np.arange(1, self.settings.max_skip + 2)
        if self.settings.model == "attention":
            reach = min(math.ceil(FADED * self.settings.decay) + 1, int(self._sequences.lengths.max()))
            return np.exp(-np.arange(1, reach + 1) / self.settings.decay)
        return np.ones(1)

    @cached_property
    def _sequences(self) -> Sequences:
        """The sessions with their start and end nodes as events."""
        data, start, end = self.data, self.settings.start_node, self.settings.end_node
        if not start and not end:
            return data
        # Ends come first, so that at a boundary one session's end stands before the next one's start.
        places = [data.offsets[1:]] * end + [data.offsets[:-1]] * start
        added = np.repeat([self.size - 1] * end + [data.code_count] * start, data.session_count)
        codes = np.insert(data.codes, np.concatenate(places), added)
        offsets = data.offsets + (start + end) * np.arange(len(data.offsets))
        return replace(data, codes=codes, offsets=offsets, names=self.nodes, times=None)


def _scaled(weights: Floats, scaling: str) -> Floats:
    if scaling == "none":
        return weights
    if scaling == "rank":
        return ranks(weights.reshape(*weights.shape[:-2], -1)).reshape(weights.shape)
    low: Any = weights.min(axis=(-2, -1), keepdims=True) if scaling == "minmax" else 0
    return ratio(weights - low, weights.max(axis=(-2, -1), keepdims=True) - low)


def _co_occurrences(sequences: Sequences, units: Units, progress: Progress) -> csc_array:
    """The pairs of events in a session: the product of two codes' counts, and c (c - 1) / 2 of a code with itself."""
    from scipy.sparse import coo_array, csc_array

    size = sequences.code_count
    shape = len(units), size**2

    def count(block: tuple[int, int]) -> coo_array:
        first, last = block
        owners = np.repeat(np.arange(last - first), sequences.lengths[first:last])
        codes = sequences.codes[sequences.offsets[first] : sequences.offsets[last]]
        kept = units.of_session[first + owners] >= 0
        counts = csc_array((np.ones(kept.sum()), (owners[kept], codes[kept])), (last - first, size)).tocoo()
        keys, key_of = np.unique(units.of_session[first + counts.row] * size + counts.col, return_inverse=True)
        pairs = (csc_array((counts.data, (key_of, counts.row)), (len(keys), last - first)) @ counts).tocoo()
        unit, code = np.divmod(keys[pairs.row], size)
        with_itself = (pairs.data - np.bincount(key_of, counts.data)[pairs.row]) / 2
        places = unit.astype(np.int32), (code * size + pairs.col).astype(np.int32)
        return coo_array((np.where(code == pairs.col, with_itself, pairs.data), places), shape)

    def merged(parts: list[coo_array]) -> csc_array:
        values, rows, columns = (np.concatenate([getattr(p, name) for p in parts]) for name in ("data", "row", "col"))
        return csc_array((values, (rows, columns)), shape)

    parts, entries, room = [], 0, 2_000_000
    for part in map_blocks(count, session_blocks(sequences.offsets, 4_000_000 // max(size, 16)), progress):
        parts.append(part)
        entries += part.nnz
        if entries > room:  # Blocks repeat each other's cells where a unit has many sessions.
            parts = [merged(parts).tocoo()]
            entries = parts[0].nnz
            room = max(room, 2 * entries)
            if room > MAX_ENTRIES // 2:
                raise UserError("Too many pairs of codes co-occur to hold them. Merge rare codes in the Data panel.")
    sums = merged(parts)
    sums.eliminate_zeros()
    return sums
