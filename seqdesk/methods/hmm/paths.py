"""The sessions decoded into states, with the states put in order and named."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.kernel import kernel
from seqdesk.core.parallel import map_blocks
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences
from seqdesk.methods.hmm.decoding import viterbi
from seqdesk.methods.hmm.expectation import expect, sweep_over
from seqdesk.methods.hmm.family import Floats
from seqdesk.methods.hmm.hidden import Hidden, Model
from seqdesk.methods.hmm.lanes import in_lanes, lane_array
from seqdesk.methods.hmm.log import Log

CERTAINTY_BINS = 20
_LONGEST_NAME = 40


@dataclass(frozen=True, eq=False)
class Paths:
    model: Model  # the commonest state first
    states: Sequences
    certainty: NDArray[np.float32]  # of each event: the posterior probability of its state
    events: Floats  # [session, state]
    visits: Floats  # of each state: unbroken runs
    seconds: Floats  # of each state: from its events to the next ones of their sessions
    certainty_sums: Floats
    certainty_bins: Floats

    @classmethod
    def decode(cls, family: Hidden, vector: Floats, sequences: Sequences, progress: Progress) -> Paths:
        log, size = Log.of(sequences), family.size
        model = family.model(family.normalised(vector))
        path = viterbi(model, log, progress.part(0, 0.65, "Finding the likeliest states"))
        lanes, certainty = in_lanes(vector[None]), np.empty(log.event_count, np.float32)

        def weigh(block: Log) -> None:
            sweep = sweep_over(block, family.layout, progress.stop)._replace(path=path, certainty=certainty)
            expect(lanes, lane_array(len(lanes)), sweep)

        list(map_blocks(weigh, log.blocks(), progress.part(0.65, 1)))
        np.minimum(certainty, 1, out=certainty)
        events, totals, bins = np.zeros((log.session_count, size)), np.zeros((3, size)), np.zeros(CERTAINTY_BINS)
        times = np.empty(0) if sequences.times is None else sequences.times
        _tally(path, log.offsets, times, certainty, events, totals, bins)
        order = np.lexsort((model.emissions.argmax(axis=1), -events.sum(axis=0)))
        model = model.with_states(order)
        states = replace(
            sequences,
            codes=np.argsort(order).astype(np.int32)[path],
            names=state_names(model.emissions, family.shares, sequences.names),
            repeats_collapsed=False,
            derived_by=f"a {size}-state hidden Markov model",
        )
        visits, seconds, certainty_sums = totals[:, order]
        return cls(model, states, certainty, events[:, order], visits, seconds, certainty_sums, bins)


@kernel(_nrt=False)
def _tally(
    path: NDArray[np.int32],
    offsets: NDArray[np.int64],
    seconds: Floats,
    certainty: NDArray[np.float32],
    events: Floats,
    totals: Floats,
    bins: Floats,
) -> None:
    """`events` is [session, state]; the rows of `totals` get each state's visits, seconds and summed certainty."""
    for session in range(len(offsets) - 1):
        for event in range(offsets[session], offsets[session + 1]):
            state = path[event]
            events[session, state] += 1
            totals[0, state] += event == offsets[session] or state != path[event - 1]
            if len(seconds) and event + 1 < offsets[session + 1]:
                totals[1, state] += seconds[event + 1] - seconds[event]
            totals[2, state] += certainty[event]
            bins[min(int(certainty[event] * len(bins)), len(bins) - 1)] += 1


def state_names(emissions: Floats, shares: Floats, codes: tuple[str, ...], prefix: str = "S") -> tuple[str, ...]:
    return tuple(f"{prefix}{number}: {_typical(row, shares, codes)}" for number, row in enumerate(emissions, 1))


def _typical(emissions: Floats, shares: Floats, codes: tuple[str, ...]) -> str:
    """The likeliest one or two of the codes that are no rarer in this state than overall."""
    typical = np.where(emissions >= 0.999 * shares, emissions, 0)
    first, second = np.argsort(-typical, kind="stable")[:2]
    both = f"{codes[first]} + {codes[second]}"
    return both if typical[second] >= typical[first] / 3 and len(both) <= _LONGEST_NAME else codes[first]
