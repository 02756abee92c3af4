"""Growing patterns by one code.

A pattern's entries are the events at which an occurrence of it ends, in the order of the data. Each has the latest
event at which such an occurrence can start, which is the best for every limit.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import void
from numba.core import cgutils
from numpy import uint64
from numpy.typing import NDArray

from seqdesk.core.kernel import intrinsic, kernel
from seqdesk.core.matching import Limits

END, START, SESSION_END = 0, 1, 2  # an entry; SESSION_END is past the session's last event
PARENT, CODE, SESSIONS, ENTRIES = 0, 1, 2, 3  # a child
BEGIN, FILL, LAST_SESSION, SEEN_IN = 0, 1, 2, 3  # a code's bucket
STEPS_PER_CALL = 8_000_000

LOOK_AHEAD = 24  # entries


@intrinsic
def _prefetch(_context: Any, array: Any, index: Any) -> Any:
    """Ask the processor to fetch an element, without waiting for it."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        start = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(start, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        read, keep, data = (cgutils.int32_t(flag) for flag in (0, 3, 1))
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), [address, read, keep, data]
        )

    return void(array, index), emit


@kernel
def grow(
    codes: NDArray[np.int16],
    times: NDArray[np.float64],
    limits: Limits,
    entry_offsets: NDArray[np.int64],
    entries: NDArray[np.int32],
    from_nothing: bool,
    every_end: bool,
    keep_entries: bool,
    fewest_sessions: int,
    fewest_ends: int,
    stop: NDArray[np.uint8],
    buckets: NDArray[np.int32],
    sorted_entries: NDArray[np.int32],
    children: NDArray[np.int32],
    child_entries: NDArray[np.int32],
) -> tuple[int, int, int, int]:
    """Find the frequent children of as many parents as there is time and room for.

    Returns the numbers of parents done, children, entries and steps. Without `every_end`, only a session's first
    end is kept, which is enough where nothing is limited.
    """
    timed = len(times) > 0 and not from_nothing
    gap = len(codes) if from_nothing else limits.max_gap
    found = written = steps = 0
    for parent in range(len(entry_offsets) - 1):
        crowded = found + len(buckets) > len(children) or written + len(codes) > len(child_entries)
        if crowded or steps > STEPS_PER_CALL:
            return parent, found, written, steps
        for code in range(len(buckets)):
            buckets[code, FILL], buckets[code, LAST_SESSION], buckets[code, SEEN_IN] = buckets[code, BEGIN], 0, 0
        past = entry_offsets[parent + 1]
        for entry in range(entry_offsets[parent], past):
            if stop[0]:
                return parent, found, written, steps
            if entry + LOOK_AHEAD < past:  # a rare pattern's entries lie too far apart for the processor to foresee
                _prefetch(codes, entries[uint64(entry + LOOK_AHEAD), END] + 1)
            end, start = entries[uint64(entry), END], entries[uint64(entry), START]
            session_end = entries[uint64(entry), SESSION_END]
            reach = min(session_end - 1, end + gap)
            if entry + 1 < past:  # beyond the next entry, that one is the better predecessor
                reach = min(reach, entries[uint64(entry + 1), END])
            steps += 3
            for event in range(end + 1, reach + 1):
                if timed and (
                    times[event] - times[end] > limits.time_gap or times[event] - times[start] > limits.time_span
                ):
                    break
                bucket = uint64(codes[uint64(event)])
                place = uint64(buckets[bucket, FILL])
                new = buckets[bucket, LAST_SESSION] != session_end
                sorted_entries[place, END] = event
                sorted_entries[place, START] = event if from_nothing else start
                sorted_entries[place, SESSION_END] = session_end
                buckets[bucket, FILL] += new | every_end
                buckets[bucket, LAST_SESSION] = session_end
                buckets[bucket, SEEN_IN] += new
                steps += 1
        steps += len(buckets)
        for code in range(len(buckets)):
            begin, ends = buckets[code, BEGIN], buckets[code, FILL] - buckets[code, BEGIN]
            if buckets[code, SEEN_IN] >= fewest_sessions and ends >= fewest_ends:
                ends *= keep_entries
                children[found, PARENT], children[found, CODE] = parent, code
                children[found, SESSIONS], children[found, ENTRIES] = buckets[code, SEEN_IN], ends
                for row in range(ends):
                    for field in range(3):
                        child_entries[uint64(written + row), field] = sorted_entries[uint64(begin + row), field]
                found += 1
                written += ends
    return len(entry_offsets) - 1, found, written, steps
