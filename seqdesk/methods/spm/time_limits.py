"""The intervals among which a time limit is picked, and whether the log's clock can tell what the limit asks."""

from dataclasses import replace

import numpy as np

from seqdesk.core.intervals import Intervals
from seqdesk.core.long_arrays import repeated
from seqdesk.core.query import Query
from seqdesk.core.result import Notice
from seqdesk.core.sequences import Sequences
from seqdesk.core.words import duration

FEWEST_TICKS = 5  # in a limit, for the clock's error of up to one tick to be small


def times_since_start(sequences: Sequences) -> Intervals:
    """From each session's first event to each of its later ones."""
    times, firsts = sequences.required_times(), sequences.offsets[:-1]
    elapsed = np.delete(times - repeated(times[firsts], sequences.lengths), firsts)
    elapsed.sort()
    return replace(Intervals.of(sequences), seconds=elapsed)


def coarseness(resolution: float | None, limit: float) -> str:
    """A warning if the clock is too coarse for the limit, or else nothing."""
    if resolution is None or limit >= FEWEST_TICKS * resolution:
        return ""
    effect = (
        "it keeps just the events that have the same recorded time"
        if limit < resolution
        else f"events may really lie up to {duration(resolution)} closer or further apart than recorded"
    )
    return (
        f"This log’s clock ticks in steps of {duration(resolution)}, too coarse for a limit of {duration(limit)}: "
        f"{effect}. A limit of {duration(FEWEST_TICKS * resolution)} or more is safer."
    )


def clock_notices(sequences: Sequences, query: Query) -> list[Notice]:
    limits = [limit for limit in (query.max_time_gap, query.max_time_span) if limit is not None]
    if not limits:
        return []
    intervals = Intervals.of(sequences)
    if intervals.count and intervals.ties == intervals.count:
        return [Notice("coarse-clock", "All events of a session have the same time, so a time limit changes nothing.")]
    warning = coarseness(intervals.resolution, min(limits))
    return [Notice("coarse-clock", warning)] if warning else []
