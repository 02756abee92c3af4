"""Instance values where gaps are allowed but limited, in one sweep over a session.

Each end of a pattern is traced back to its latest start, and traces that meet stay together. So the instance value lies
between the numbers of different starts and of ends. Mostly these agree. Where they do not, the matcher settles it, on
just the cluster of occurrences that overlap. Positions count from 1 here, so that 0 can mean "never".
"""

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from seqdesk.core.kernel import kernel
from seqdesk.core.matching import Limits, link_codes, match_session
from seqdesk.methods.spm.instance_kernels import Floats, Indices
from seqdesk.methods.spm.trie import INNER, LENGTH, PARENT, PATTERN, ROW, Ints

# A node's state in the present session. ACTIVE: it may still be continued. The last two describe its open cluster.
ENDS, STARTS, LAST_END, LAST_START, ACTIVE, CLUSTER_FROM, BEFORE_CLUSTER = range(7)
STATE_COLUMNS = 8
SEEN, WAITING, FRESH, FRESH_STARTS, VALUES, AT = range(6)  # rows of scratch
SCRATCH_ROWS = 6


@kernel
def count_limited(
    codes: Ints,
    times: Floats,
    offsets: Indices,
    children: Ints,
    nodes: Ints,
    rows: NDArray[np.int16],
    limits: Limits,
    stop: NDArray[np.uint8],
    state: Ints,
    scratch: Ints,
    first: Ints,
    following: Ints,
    nowhere: Ints,
    hit_offsets: Indices,
    hits: Ints,
    amounts: Ints,
) -> int:
    seen, waiting, fresh, fresh_starts = scratch[SEEN], scratch[WAITING], scratch[FRESH], scratch[FRESH_STARTS]
    values, at = scratch[VALUES], scratch[AT]
    used = hit_offsets[0]
    for session in range(len(offsets) - 1):
        if used + len(nodes) > len(hits):
            return session
        events, clock = codes[offsets[session] : offsets[session + 1]], times[offsets[session] : offsets[session + 1]]
        for code in events:
            first[uint64(code)] = len(events)
        link_codes(events, first, following)
        seen_count = waiting_count = 0
        near = early = 1  # the first positions that may hold the code before, and an occurrence's start
        for position in range(1, len(events) + 1):
            if stop[0]:
                return session
            near = max(near, position - limits.max_gap)
            if len(clock):
                while clock[position - 1] - clock[uint64(near - 1)] > limits.time_gap:
                    near += 1
                while clock[position - 1] - clock[uint64(early - 1)] > limits.time_span:
                    early += 1
                early = position if near == position else early
            code = uint64(events[position - 1])
            fresh[0], fresh_starts[0] = children[0, code], position
            fresh_count, kept = int(fresh[0] > 0), 0
            for place in range(waiting_count):
                node = uint64(waiting[place])
                start, child = state[node, LAST_START], children[node, code]
                alive = (state[node, LAST_END] >= near) & (start >= early)
                state[node, ACTIVE] = alive
                waiting[uint64(kept)] = node
                kept += alive
                fresh[uint64(fresh_count)], fresh_starts[uint64(fresh_count)] = child, start
                fresh_count += alive & (child > 0)
            for place in range(fresh_count):
                node = uint64(fresh[place])
                earliest = max(early, position - (nodes[node, LENGTH] - 1) * limits.max_gap)
                apart = state[node, LAST_END] < earliest
                if apart & (state[node, ENDS] != state[node, STARTS]):
                    _settle(node, events, clock, nodes, rows, limits, state, first, following, at, nowhere)
                state[node, CLUSTER_FROM] += apart * (earliest - state[node, CLUSTER_FROM])
                state[node, BEFORE_CLUSTER] += apart * (state[node, STARTS] - state[node, BEFORE_CLUSTER])
                seen[uint64(seen_count)] = waiting[uint64(kept)] = node
                seen_count += state[node, ENDS] == 0
                kept += nodes[node, INNER] > state[node, ACTIVE]
                state[node, ENDS] += 1
                state[node, STARTS] += fresh_starts[place] != state[node, LAST_START]
                state[node, LAST_END], state[node, LAST_START], state[node, ACTIVE] = position, fresh_starts[place], 1
            waiting_count = kept
        values[0] = len(events)
        for place in range(seen_count):
            node = uint64(seen[place])
            if state[node, STARTS] < min(state[node, ENDS], values[uint64(nodes[node, PARENT])]) and not stop[0]:
                _settle(node, events, clock, nodes, rows, limits, state, first, following, at, nowhere)
            values[node] = state[node, STARTS]
            hits[uint64(used)], amounts[uint64(used)] = nodes[node, PATTERN], values[node]
            used += nodes[node, PATTERN] >= 0
            for column in range(STATE_COLUMNS):
                state[node, column] = 0
        hit_offsets[session + 1] = used
    return len(offsets) - 1


@kernel
def _settle(
    node: uint64,
    events: Ints,
    clock: Floats,
    nodes: Ints,
    rows: NDArray[np.int16],
    limits: Limits,
    state: Ints,
    first: Ints,
    following: Ints,
    at: Ints,
    nowhere: Ints,
) -> None:
    """Replace both bounds by the true value, by matching the open cluster."""
    pattern, length = rows[nodes[node, ROW]], nodes[node, LENGTH]
    for place in range(length):
        event = state[node, CLUSTER_FROM] - 1
        while events[uint64(event)] != pattern[place]:
            event += 1
        first[uint64(pattern[place])] = event
    count = match_session(pattern, length, state[node, LAST_END], first, following, clock, limits, at, nowhere)
    state[node, ENDS] = state[node, STARTS] = state[node, BEFORE_CLUSTER] + count
