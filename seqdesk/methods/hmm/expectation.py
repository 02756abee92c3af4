"""The E-step, for a model in each lane. A plain hidden Markov model is taken as a mixture of one cluster."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.kernel import kernel
from seqdesk.methods.hmm.forward_backward import backward, forward, trellis_in, trellis_rows
from seqdesk.methods.hmm.lanes import (
    LANES,
    LaneArray,
    Rows,
    every,
    fill,
    first_lane,
    halvings,
    inlined,
    lane_array,
    larger,
    local_rows,
    prefetch,
    rows_from,
    rows_of,
    total,
    two_to,
    where_positive,
)
from seqdesk.methods.hmm.log import Log

_LEAST_POWER = -150.0  # of two; a smaller share changes no sum, and arithmetic on it could turn slow
_CHAIN_SCALED_EVERY = 16
_CACHED_ROWS = 4096  # a larger model and its counts outgrow a core's own cache
_EVENTS_AHEAD = 20


class Layout(NamedTuple):
    """Where a model's values stand: the clusters' weights, if it is a mixture, and then each cluster's own."""

    weights: int
    width: int  # of a cluster
    states: int  # 0 for chains, in whose log each event is the place of its transition in a cluster


class Sweep(NamedTuple):
    """One pass over some sessions: what it reads, its working memory and the likelihoods that it finds."""

    layout: Layout
    codes: NDArray[np.int32]
    offsets: NDArray[np.int64]
    longest: int
    room: LaneArray
    likelihood: LaneArray  # a number, and how often it is to be halved
    log_likelihoods: NDArray[np.float64]
    stop: NDArray[np.uint8]
    # Filled for the first lane, where they are given:
    memberships: NDArray[np.float64] = np.empty((0, 0))  # [cluster, session]
    path: NDArray[np.int32] = np.empty(0, np.int32)  # is read: the state of each event
    certainty: NDArray[np.float32] = np.empty(0, np.float32)  # the posterior probability of that state


def sweep_over(log: Log, layout: Layout, stop: NDArray[np.uint8]) -> Sweep:
    room = lane_array(max(layout.weights, 1) * trellis_rows(layout.states, log.longest))
    return Sweep(layout, log.codes, log.offsets, log.longest, room, lane_array(2), np.zeros(LANES), stop)


@kernel(_nrt=False)
def expect(models: LaneArray, expected: LaneArray, sweep: Sweep) -> None:
    """Fill in the expected counts, and the sweep's log-likelihoods."""
    layout, likelihood, model, counts = sweep.layout, sweep.likelihood, rows_of(models), rows_of(expected)
    fill(counts, len(models), every(0.0))
    rows_of(likelihood)[0], rows_of(likelihood)[1] = every(1.0), every(0.0)
    # The usual sizes are compiled one by one, as that keeps their probabilities in registers.
    size = layout.states or layout.weights
    if size == 2:
        _expect(np.int64(2), model, counts, sweep)
    elif size == 3:
        _expect(np.int64(3), model, counts, sweep)
    elif size == 4:
        _expect(np.int64(4), model, counts, sweep)
    elif size == 5:
        _expect(np.int64(5), model, counts, sweep)
    elif size == 6:
        _expect(np.int64(6), model, counts, sweep)
    elif size == 7:
        _expect(np.int64(7), model, counts, sweep)
    elif size == 8:
        _expect(np.int64(8), model, counts, sweep)
    else:
        _expect(size, model, counts, sweep)
    for lane in range(LANES):
        sweep.log_likelihoods[lane] = math.log(likelihood[0, lane]) - likelihood[1, lane] * math.log(2)


@inlined
def _expect(size: int, model: Rows, counts: Rows, sweep: Sweep) -> None:
    if sweep.layout.states:
        _expect_hidden(size, model, counts, sweep)
    else:
        _expect_chains(size, model, counts, sweep)


@inlined
def _expect_hidden(states: int, model: Rows, counts: Rows, sweep: Sweep) -> None:
    weights, width, _ = sweep.layout
    clusters, code_count = max(weights, 1), width // states - states - 1
    room, each = rows_of(sweep.room), len(sweep.room) // clusters
    found, shares, halved = local_rows(), local_rows(), local_rows()
    for session in range(len(sweep.offsets) - 1):
        if sweep.stop[0]:
            return
        first, end = sweep.offsets[session], sweep.offsets[session + 1]
        codes, path, certainty = sweep.codes[first:end], sweep.path[first:end], sweep.certainty[first:end]
        for cluster in range(clusters):
            own = rows_from(model, weights + cluster * width)
            trellis = trellis_in(rows_from(room, cluster * each), states, sweep.longest)
            found[cluster], halved[cluster] = forward(states, codes, code_count, own, trellis)
            shares[cluster] = found[cluster] * model[cluster] if weights else found[cluster]
        _share_out(clusters, shares, halved, counts, session, sweep)
        for cluster in range(clusters):
            place, weight = weights + cluster * width, shares[cluster] / larger(found[cluster], every(1e-300))
            own, own_counts = rows_from(model, place), rows_from(counts, place)
            trellis = trellis_in(rows_from(room, cluster * each), states, sweep.longest)
            backward(states, codes, code_count, own, trellis, weight, own_counts, path, certainty)
    for cluster in range(clusters):
        transitions = weights + cluster * width + states
        for place in range(transitions, transitions + states * states):
            counts[place] *= model[place]


@inlined
def _expect_chains(clusters: int, model: Rows, counts: Rows, sweep: Sweep) -> None:
    width, places, shares, halved = sweep.layout.width, sweep.codes, local_rows(), local_rows()
    chains, chain_counts = rows_from(model, clusters), rows_from(counts, clusters)
    uncached = clusters * width > _CACHED_ROWS
    for session in range(len(sweep.offsets) - 1):
        if sweep.stop[0]:
            return
        first, end = sweep.offsets[session], sweep.offsets[session + 1]
        own = places[first:end]
        for cluster in range(clusters):
            shares[cluster], halved[cluster] = model[cluster], every(0.0)
        for event in range(len(own)):
            place = own[event]
            for cluster in range(clusters):
                shares[cluster] *= chains[place + cluster * width]
            if uncached:
                _prefetch_place(clusters, width, chain_counts, place)
            if event % _CHAIN_SCALED_EVERY == _CHAIN_SCALED_EVERY - 1:
                _scale_up(clusters, shares, halved)
        _share_out(clusters, shares, halved, counts, session, sweep)
        for event in range(len(own)):
            place = own[event]
            for cluster in range(clusters):
                chain_counts[place + cluster * width] += shares[cluster]
            if uncached:
                _prefetch_place(clusters, width, chains, places[min(first + event + _EVENTS_AHEAD, len(places) - 1)])


@inlined
def _prefetch_place(clusters: int, width: int, chains: Rows, place: int) -> None:
    for cluster in range(clusters):
        prefetch(chains, place + cluster * width)


@inlined
def _share_out(clusters: int, shares: Rows, halved: Rows, counts: Rows, session: int, sweep: Sweep) -> None:
    """Turn a session's joint probabilities with the clusters into posterior ones, and take in its likelihood."""
    _scale_up(clusters, shares, halved)
    power = every(-np.inf)
    for cluster in range(clusters):
        halved[cluster] = where_positive(shares[cluster], halved[cluster], every(np.inf))
        power = larger(power, every(0.0) - halved[cluster])
    for cluster in range(clusters):
        shares[cluster] *= two_to(larger(every(0.0) - halved[cluster] - power, every(_LEAST_POWER)))
    whole, likelihood = total(shares, clusters), rows_of(sweep.likelihood)
    likelihood[0], likelihood[1] = likelihood[0] * whole, likelihood[1] - power
    _scale_up(np.int64(1), likelihood, rows_from(likelihood, 1))
    inverse = every(1.0) / whole
    for cluster in range(clusters):
        shares[cluster] *= inverse
        if sweep.layout.weights:
            counts[cluster] += shares[cluster]
        if len(sweep.memberships):
            sweep.memberships[cluster, session] = first_lane(shares[cluster])


@inlined
def _scale_up(count: int, values: Rows, halved: Rows) -> None:
    for row in range(count):
        power = halvings(values[row])
        values[row] *= two_to(power)
        halved[row] += power
