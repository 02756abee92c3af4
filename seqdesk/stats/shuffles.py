"""What "chance" means: each session's events in another order. The one engine for every lens."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.parallel import map_blocks, session_blocks, spawn_seeds
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences
from seqdesk.stats import orders
from seqdesk.stats.run_orders import Hubs, run_orders, walk_to_hubs
from seqdesk.stats.transition_orders import Exits, list_exits, transition_orders

NullKind = Literal["fixed-time", "synchronized", "transitions"]

SHORTEST_BLOCK = 30
LONGEST_BLOCK = 200_000  # one draw must be over well within the time that Cancel may take
BLOCKS_WANTED = 32
KEEPING_NANOSECONDS = 25  # roughly what keeping the repeats adds for each shuffled event, for estimates

BESAG_CLIFFORD = (
    "Besag, J., & Clifford, P. (1989). Generalized Monte Carlo significance tests. Biometrika, 76(4), 633–642."
)
KANDEL = (
    "Kandel, D., Matias, Y., Unger, R., & Winkler, P. (1996). Shuffling biological sequences. Discrete Applied "
    "Mathematics, 71(1–3), 171–185."
)


@dataclass(frozen=True)
class Null:
    """One meaning of chance.

    fixed-time: codes are shuffled and each position keeps its time. Without times this is the plain shuffle.
    synchronized: each event moves with the interval that follows it; the last event, having none, stays last.
    transitions: the first code and the count of every transition stay as they are; positions keep their times.
    """

    kind: NullKind = "fixed-time"
    keep_repeats: bool = False  # a run of one code moves whole and never joins another; "transitions" needs no telling
    timed: bool = False  # whether the statistic reads times; if not, draws come without them


class Draws(NamedTuple):
    """Sessions laid out as in Sequences: draw d is `codes[offsets[d]:offsets[d + 1]]`."""

    codes: NDArray[np.int32]
    times: NDArray[np.float64]  # empty unless the null is timed; only differences within a draw have a meaning
    offsets: NDArray[np.int64]


class Shuffler:
    """Draws any session in any round. A draw depends on the seed, the kind of null, the session and the round alone."""

    def __init__(
        self,
        sequences: Sequences,
        null: Null,
        seed: int,
        offsets: NDArray[np.int64] | None = None,
        progress: Progress | None = None,
    ) -> None:
        """`offsets`, from `block_offsets`, stand in for the sessions' own."""
        self.null = null
        self.offsets = sequences.offsets if offsets is None else offsets
        self.lengths = np.diff(self.offsets)
        self._codes = sequences.codes
        self._times = sequences.required_times() if null.timed else np.empty(0)
        self._seed = spawn_seeds(seed, 1, *null.kind.encode())[0]
        self._last_stays = null.kind == "synchronized"
        self._shared = self._prepared(sequences.code_count, progress or Progress())

    def _prepared(self, code_count: int, progress: Progress) -> Exits | Hubs | None:
        """What all draws of a session start from."""
        if self.null.kind != "transitions" and not self.null.keep_repeats:
            return None
        shared = (Exits if self.null.kind == "transitions" else Hubs).blank(self.offsets)

        def prepare(block: tuple[int, int]) -> None:
            if isinstance(shared, Exits):
                list_exits(self._codes, self.offsets, *block, code_count, *shared)
            else:
                walk_to_hubs(self._codes, self.offsets, *block, self._seed, self._last_stays, *shared)

        list(map_blocks(prepare, session_blocks(self.offsets, LONGEST_BLOCK), progress.part(0, 0)))
        return shared

    def draw(self, sessions: NDArray[np.int64], rounds: NDArray[np.int64]) -> Draws:
        """Session `sessions[d]` in round `rounds[d]`, where round 0 is the observed order. Safe on any thread."""
        starts = np.zeros(len(sessions) + 1, np.int64)
        np.cumsum(self.lengths[sessions], out=starts[1:])
        order, times = np.empty(starts[-1], np.int32), np.empty(starts[-1] * self.null.timed)
        wanted = (self.offsets, sessions, rounds, starts, self._seed)
        times_move = self.null.timed and self.null.kind == "synchronized"
        if isinstance(self._shared, Exits):
            transition_orders(*self._shared, *wanted, order)
        elif isinstance(self._shared, Hubs):
            run_orders(self._codes, *self._shared, *wanted, self._last_stays, order)
        else:
            orders.free_orders(self._codes[:0] if times_move else self._codes, *wanted, self._last_stays, order)
        if times_move:
            orders.add_up_times(self._times, order, starts, times)
        elif self.null.timed:
            orders.copy_times(self._times, self.offsets, sessions, starts, times)
        if times_move or self._shared is not None:
            orders.gather_codes(self._codes, order)
        return Draws(order, times, starts)


def block_offsets(
    offsets: NDArray[np.int64], sessions_needed: float, reach: int = 1, longest: int = LONGEST_BLOCK
) -> NDArray[np.int64]:
    """The sessions' offsets, with long sessions cut into equal blocks where there are fewer than `sessions_needed`.

    Sessions count by the entropy of their sizes: one huge session beside many tiny ones is about one. Blocks stay
    several times as long as `reach`, the number of positions that a statistic spans. None exceeds `longest`.
    """
    lengths = np.diff(offsets)
    events = int(offsets[-1])
    if events / np.exp((lengths * np.log(lengths)).sum() / events) < sessions_needed:
        longest = min(longest, max(2 * SHORTEST_BLOCK, 8 * reach, int(events / max(BLOCKS_WANTED, sessions_needed))))
    cuts = [
        offsets[session] + lengths[session] * np.arange(1, blocks) // blocks
        for session in np.flatnonzero(lengths > longest)
        for blocks in [-(-lengths[session] // longest)]
    ]
    return np.sort(np.concatenate([offsets, *cuts])) if cuts else offsets
