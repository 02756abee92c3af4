"""Instance values of many patterns at once, session by session, as stats.histograms.Hits.

`children` and `nodes` are those of a Trie, and `steps` those of its automaton. A kernel that gives amounts returns how
many sessions it had room for.
"""

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from seqdesk.core.kernel import kernel
from seqdesk.core.matching import Limits
from seqdesk.methods.spm.trie import INNER, LENGTH, ONWARD, PATTERN, SUFFIX, Ints, follow

Indices = NDArray[np.int64]
Floats = NDArray[np.float64]


@kernel
def count_adjacent(
    codes: Ints, offsets: Indices, steps: Ints, nodes: Ints, hit_offsets: Indices, hits: Ints, amounts: Ints
) -> int:
    """Every occurrence counts. A visit of the automaton to a node is an instance of all that the node ends with."""
    visits, seen = np.zeros(len(nodes), np.int32), np.empty(len(nodes) + 1, np.int32)
    onward, longest, used = nodes[:, ONWARD].copy(), nodes[:, LENGTH].max(), hit_offsets[0]
    for session in range(len(offsets) - 1):
        events, seen_count = codes[offsets[session] : offsets[session + 1]], 0
        if used + longest * min(len(events), len(nodes)) > len(hits):
            return session
        if len(events) > len(nodes) + 8 * longest:
            _visit_in_quarters(events, steps, onward, longest, visits)
            for node in range(len(nodes)):
                seen[uint64(seen_count)] = node
                seen_count += visits[node] > 0
        else:
            reached = uint64(0)
            for code in events:
                reached = follow(steps, onward, reached, code)
                seen[uint64(seen_count)] = reached
                seen_count += visits[reached] == 0
                visits[reached] += 1
        for place in range(seen_count):
            ending = uint64(seen[place])
            amount, visits[ending] = visits[ending], 0
            while ending:
                hits[uint64(used)], amounts[uint64(used)] = nodes[ending, PATTERN], amount
                used += nodes[ending, PATTERN] >= 0
                ending = uint64(nodes[ending, SUFFIX])
        hit_offsets[session + 1] = used
    return len(offsets) - 1


@kernel
def _visit_in_quarters(events: Ints, steps: Ints, onward: Ints, longest: int, visits: Ints) -> None:
    """Each step waits for the last one's load, so four walks at once take hardly longer than one.

    The automaton remembers at most `longest` codes, so a walk can start that far before its quarter.
    """
    quarter = len(events) // 4
    a = b = c = d = uint64(0)
    for event in range(quarter - longest, quarter):
        b = follow(steps, onward, b, events[event])
        c = follow(steps, onward, c, events[event + quarter])
        d = follow(steps, onward, d, events[event + 2 * quarter])
    for event in range(quarter):
        a = follow(steps, onward, a, events[uint64(event)])
        b = follow(steps, onward, b, events[uint64(event + quarter)])
        c = follow(steps, onward, c, events[uint64(event + 2 * quarter)])
        d = follow(steps, onward, d, events[uint64(event + 3 * quarter)])
        visits[a] += 1
        visits[b] += 1
        visits[c] += 1
        visits[d] += 1
    for event in range(4 * quarter, len(events)):
        d = follow(steps, onward, d, events[event])
        visits[d] += 1


@kernel
def count_adjacent_in_time(
    codes: Ints,
    times: Floats,
    offsets: Indices,
    children: Ints,
    nodes: Ints,
    limits: Limits,
    scratch: Ints,
    hit_offsets: Indices,
    hits: Ints,
) -> None:
    """All starts take a step together, which leaves the processor no branch to guess."""
    starts, reached = scratch[0], scratch[1]
    used = 0
    for session in range(len(offsets) - 1):
        first, past = offsets[session], offsets[session + 1]
        alive = past - first
        for place in range(alive):
            starts[place], reached[place] = first + place, 0
        step = 0
        while alive:
            kept = 0
            for place in range(alive):
                start = starts[place]
                event = start + step
                node = children[uint64(reached[place]), uint64(codes[uint64(event)])]
                if step:
                    now = times[uint64(event)]
                    node *= (now - times[uint64(event - 1)] <= limits.time_gap) & (
                        now - times[uint64(start)] <= limits.time_span
                    )
                pattern = nodes[uint64(node), PATTERN]
                hits[uint64(used)] = pattern
                used += pattern >= 0
                starts[uint64(kept)], reached[uint64(kept)] = start, node
                kept += (node > 0) & (nodes[uint64(node), INNER] > 0) & (event + 1 < past)
            alive = kept
            step += 1
        hit_offsets[session + 1] = used


@kernel
def count_unlimited(
    codes: Ints,
    offsets: Indices,
    children: Ints,
    nodes: Ints,
    stop: NDArray[np.uint8],
    scratch: Ints,
    hit_offsets: Indices,
    hits: Ints,
    amounts: Ints,
) -> int:
    """With no limit, an event completes a pattern whenever the pattern's beginning has an instance to spare."""
    values, inner, seen = scratch[0], scratch[1], scratch[2]
    used = hit_offsets[0]
    for session in range(len(offsets) - 1):
        if used + len(nodes) > len(hits):
            return session
        inner[0], inner_count, seen_count = 0, 1, 0
        values[0] = len(codes)
        for event in range(offsets[session], offsets[session + 1]):
            if stop[0]:
                return session
            code, known = uint64(codes[event]), seen_count
            for place in range(inner_count - 1, -1, -1):  # children first, so that no event follows itself
                node = uint64(inner[uint64(place)])
                child = uint64(children[node, code])
                value = values[child]
                values[child] = value + (value < values[node])
                seen[uint64(seen_count)] = child
                seen_count += value == 0
            for place in range(known, seen_count):
                inner[uint64(inner_count)] = seen[place]
                inner_count += nodes[uint64(seen[place]), INNER]
        for place in range(seen_count):
            node = uint64(seen[place])
            hits[uint64(used)], amounts[uint64(used)] = nodes[node, PATTERN], values[node]
            used += nodes[node, PATTERN] >= 0
            values[node] = 0
        hit_offsets[session + 1] = used
    return len(offsets) - 1
