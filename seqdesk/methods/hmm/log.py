"""The events as fitting sees them, and random parts of them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.long_arrays import ranges
from seqdesk.core.parallel import session_blocks
from seqdesk.core.sequences import Sequences

BLOCK_EVENTS = 60_000
STRETCH = 500  # a sample takes longer sessions in stretches of this many events, so that it draws on all of them


@dataclass(frozen=True, eq=False)
class Log:
    """Session s is `codes[offsets[s]:offsets[s + 1]]`; the offsets need not start at 0."""

    codes: NDArray[np.int32]
    offsets: NDArray[np.int64]
    actors: NDArray[np.int32]

    @classmethod
    def of(cls, sequences: Sequences) -> Self:
        return cls(sequences.codes, sequences.offsets, sequences.actor_of_session)

    @property
    def event_count(self) -> int:
        return int(self.offsets[-1] - self.offsets[0])

    @property
    def session_count(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    @cached_property
    def longest(self) -> int:
        return int(self.lengths.max())

    def blocks(self, events: int = BLOCK_EVENTS) -> list[Log]:
        """Runs of whole sessions, of about equal size and, where sessions allow, no more than this."""
        ranges = session_blocks(self.offsets, -(-self.event_count // -(-self.event_count // events)))
        return [self.between(first, end) for first, end in ranges]

    def between(self, first: int, end: int) -> Log:
        return Log(self.codes, self.offsets[first : end + 1], self.actors[first:end])

    def select(self, keep: NDArray[np.bool_]) -> Log:
        return self._gather(self.offsets[:-1][keep], self.lengths[keep], self.actors[keep])

    def only(self, codes: NDArray[np.bool_]) -> Log:
        """The stretches that hold no other codes, each as a session."""
        kept = codes[self.codes[self.offsets[0] : self.offsets[-1]]]
        opens = np.append(True, ~kept[:-1])
        opens[self.offsets[:-1] - self.offsets[0]] = True
        starts = np.flatnonzero(opens & kept) + self.offsets[0]
        lengths = np.diff(np.flatnonzero(opens[kept]), append=kept.sum())
        return self._gather(starts, lengths, self.actors[np.searchsorted(self.offsets, starts, side="right") - 1])

    def sample(self, events: int, rng: np.random.Generator) -> Log:
        """Random sessions with about this many events in all; the log itself if it has no more."""
        if self.event_count <= events:
            return self
        ends = np.cumsum(-(-self.lengths // STRETCH))
        drawn = rng.choice(ends[-1], min(ends[-1], events), replace=False)
        sessions = np.searchsorted(ends, drawn, side="right")
        starts = self.offsets[sessions] + STRETCH * (drawn - np.where(sessions > 0, ends[sessions - 1], 0))
        lengths = np.minimum(self.offsets[sessions + 1] - starts, STRETCH)
        enough = np.cumsum(lengths) <= events
        return self._gather(starts[enough], lengths[enough], self.actors[sessions[enough]])

    def _gather(self, starts: NDArray[np.int64], lengths: NDArray[np.int64], actors: NDArray[np.int32]) -> Log:
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        return Log(self.codes[ranges(starts, lengths)], offsets, actors)
