"""The time between neighbouring events of a session: its spread, the clock's resolution, and where to split."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.counting import inclusive
from seqdesk.core.figures import Histogram, Rule
from seqdesk.core.sequences import Sequences
from seqdesk.core.words import counted

CLOCK_TICKS = (86400.0, 3600.0, 60.0, 1.0, 0.1, 0.01, 0.001)
USUAL_IDLE_GAP = 1800.0
OTHER_IDLE_GAPS = (1200.0, 900.0, 2700.0, 600.0, 3600.0)
CLEAR_BREAK = 7200.0
BINS = 48


@dataclass(frozen=True, eq=False)
class Intervals:
    """Built once on a worker; every question asked of it afterwards is quick."""

    seconds: NDArray[np.float64]  # rising; empty where no session has two events
    resolution: float | None  # the clock's tick in seconds; None if finer than a millisecond, or unknown

    @classmethod
    def of(cls, sequences: Sequences) -> Intervals:
        gaps = np.diff(sequences.required_times())
        gaps[sequences.offsets[1:-1] - 1] = np.inf  # across a session's end: sorted last, and cut off
        gaps.sort()
        seconds = gaps[: sequences.event_count - sequences.session_count]
        return cls(seconds, _resolution(seconds))

    @property
    def count(self) -> int:
        return len(self.seconds)

    @property
    def ties(self) -> int:
        """How many neighbours have the same time."""
        return self.count - self.longer_than(0)

    def longer_than(self, limit: float) -> int:
        return self.count - int(np.searchsorted(self.seconds, inclusive(limit), side="right"))

    def percentile(self, percent: float) -> float:
        """The shortest interval that at least `percent` of them do not exceed; NaN if there are none."""
        if not self.count:
            return float("nan")
        return round(float(self.seconds[max(int(np.ceil(self.count * percent / 100)) - 1, 0)]), 6)

    def idle_gap(self) -> float | None:
        """Where to split, if sessions hold breaks of hours between bursts of activity.

        That is the customary half hour, unless under half as many intervals lie near another round value.
        """
        if not self.longer_than(CLEAR_BREAK) or self.percentile(50) > USUAL_IDLE_GAP:
            return None

        def near(gap: float) -> int:
            return self.longer_than(gap / 1.5) - self.longer_than(gap * 1.5)

        emptiest = min(OTHER_IDLE_GAPS, key=near)
        clearly = 2 * near(emptiest) + 5 < near(USUAL_IDLE_GAP) and emptiest >= self.percentile(75)
        return emptiest if clearly else USUAL_IDLE_GAP

    def histogram(self, rules: tuple[Rule, ...] = ()) -> Histogram:
        """On a logarithmic axis, which has no place for ties."""
        positive = self.seconds[self.ties :]
        edges = self._edges(*((positive[0], positive[-1]) if len(positive) else (1.0, 60.0)))
        tied = f" Not shown: {counted(self.ties, 'pair')} with equal times." if self.ties else ""
        return Histogram(
            name="intervals",
            title="Time between events",
            caption=f"How long each event follows the one before it in the same session.{tied}",
            edges=edges,
            heights=np.diff(np.searchsorted(positive, edges)).astype(float),
            x_label="Time since the previous event",
            y_label="Events",
            scale="duration",
            rules=rules,
        )

    def _edges(self, shortest: float, longest: float) -> NDArray[np.float64]:
        edges = np.geomspace(shortest / 1.5, longest * 1.5, BINS + 1)
        if self.resolution is None:
            return edges
        # Halfway between ticks, so that a coarse clock leaves no empty bins that would look like valleys.
        ticks = np.unique(np.concatenate([[np.rint(shortest / self.resolution)], np.ceil(edges / self.resolution)]))
        return (np.append(ticks, ticks[-1] + 1) - 0.5) * self.resolution


def _resolution(seconds: NDArray[np.float64]) -> float | None:
    """The coarsest tick of which every interval is a multiple."""
    distinct = seconds[np.diff(seconds, prepend=0.0) > 1e-6]
    distinct = distinct[:: max(len(distinct) // 100_000, 1)]
    if not len(distinct):
        return None
    return next((t for t in CLOCK_TICKS if np.abs(distinct - np.rint(distinct / t) * t).max() < 1e-5), None)
