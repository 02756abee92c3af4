"""The analysis of hidden states."""

from functools import partial

import numpy as np

from seqdesk.core.analysis import Analysis
from seqdesk.core.figures import Rule
from seqdesk.core.progress import Progress
from seqdesk.core.result import Notice, Result, Table
from seqdesk.core.sequences import Sequences
from seqdesk.core.words import listed, percent
from seqdesk.methods.hmm import state_views
from seqdesk.methods.hmm.chain import code_shares
from seqdesk.methods.hmm.costs import SECONDS_PER_VALUE, seconds_per_event, stage_costs
from seqdesk.methods.hmm.decoding import check_decodable, load_hmmlearn
from seqdesk.methods.hmm.fits import Effort
from seqdesk.methods.hmm.hidden import Hidden
from seqdesk.methods.hmm.log import Log
from seqdesk.methods.hmm.paths import CERTAINTY_BINS, Paths
from seqdesk.methods.hmm.references import RABINER
from seqdesk.methods.hmm.rivals import CHAIN, Rivals
from seqdesk.methods.hmm.search import search
from seqdesk.methods.hmm.sections import described, joined
from seqdesk.methods.hmm.selection import Arrays, Choice, feasible_sizes, stored
from seqdesk.methods.hmm.settings import MOST_STATES, StateSettings
from seqdesk.methods.hmm.tasks import Task, side_by_side
from seqdesk.methods.hmm.use import Use, check_attributes
from seqdesk.methods.hmm.validation import VALIDATION_EVENTS, Folds, fold_effort


def run(sequences: Sequences, settings: StateSettings, progress: Progress) -> Result:
    family, log = Hidden(1, code_shares(sequences)), Log.of(sequences)
    sizes = feasible_sizes(family, range(settings.min_states, settings.max_states + 1), sequences, "state")
    check_decodable(log, sizes[-1])
    check_attributes(sequences, settings)
    folds = Folds.deal(sequences, settings.folds, settings.restarts, settings.seed)
    rng, (main, each_fold) = np.random.default_rng(settings.seed), _costs(sequences, settings)
    # hmmlearn is imported meanwhile: that takes a second, and cannot be spread over the cores.
    tasks: list[Task] = [
        load_hmmlearn,
        partial(search, family, sizes, log, Effort(settings.restarts), rng),
        partial(folds.held_out, sizes, settings.seed),
    ]
    _, best, held_out = side_by_side(tasks, [0, main, each_fold * folds.count], progress.part(0, 0.9, "Fitting models"))
    sampled_and_scored = np.array([folds.sequences.event_count, folds.scored_events])
    arrays = stored(best) | {"held_out": held_out, "held_out_events": sampled_and_scored}
    return _present(sequences, settings, progress.part(0.9, 1), arrays)


def revise(sequences: Sequences, settings: StateSettings, progress: Progress, last: Result) -> Result:
    return _present(sequences, settings, progress, last.arrays)


def estimate(sequences: Sequences, settings: StateSettings) -> float:
    main, each_fold = _costs(sequences, settings)
    return 2 + main + each_fold * (settings.folds or 0)


def _costs(sequences: Sequences, settings: StateSettings) -> tuple[float, float]:
    """Rough seconds for the search, and for one fold."""
    events, sample = sequences.event_count, min(sequences.event_count, VALIDATION_EVENTS)
    main, fold = Effort(settings.restarts), fold_effort(sample, settings.restarts)
    sizes = range(1, settings.max_states + 1)
    rates = [(seconds_per_event(size), SECONDS_PER_VALUE * size * sequences.code_count) for size in sizes]
    stages = np.array([stage_costs(events, main, *rate) for rate in rates])
    return stages[:, :2].sum() + stages[-1, 2], sum(stage_costs(sample, fold, *rate).sum() for rate in rates)


def _present(sequences: Sequences, settings: StateSettings, progress: Progress, arrays: Arrays) -> Result:
    family, events = Hidden(1, code_shares(sequences)), sequences.event_count
    effort = Effort(settings.restarts)
    choice = Choice(family, arrays, "state", events, effort, settings.max_states, MOST_STATES, settings.states)
    paths = Paths.decode(family.resized(choice.shown), choice.vector, sequences, progress.part(0, 0.7))
    rivals = Rivals(choice, sequences, settings.folds)
    opening = Result(
        reading=(),
        methods=f"We fitted categorical hidden Markov models (Rabiner, 1989) with {choice.range_in_words} to "
        f"{described(sequences)}; every session starts anew from the initial probabilities.",
        references=(RABINER,),
        figures=state_views.figures(paths, sequences, settings.seed),
        notices=_data_notices(sequences),
    )
    progress(0.75)
    use = Use(sequences, settings, paths.events, paths.states.names, "state", "events")
    exports = (*state_views.parameter_tables(paths, sequences), state_views.event_table(paths, sequences))
    return joined(
        opening,
        choice.section((Rule(value=rivals.chain_bic, label=f"BIC of a {CHAIN}"),)),
        rivals.section(),
        _states_section(paths, state_views.state_table(paths)),
        use.section(progress.part(0.8, 1)),
        Result(reading=(), methods="", tables=exports),
        arrays=arrays,
        derived=paths.states,
    )


def _states_section(paths: Paths, table: Table) -> Result:
    frame, events = table.frame, paths.states.event_count
    if len(frame) == 1:
        return Result(reading=(), methods="", tables=(table,))
    used = frame[frame["events"] > 0]
    states = [f"{row.state} ({percent(row.share)}, {row.mean_dwell:,.1f} events)" for row in used.itertuples()]
    sure = paths.certainty_bins[round(state_views.SURE * CERTAINTY_BINS) :].sum() / events
    mean = paths.certainty_sums.sum() / events
    return Result(
        reading=(
            f"The states, with their shares of events and the mean length of a visit, are {listed(states, 6)}.",
            f"For {percent(sure)} of events, the assigned state has a probability of {state_views.SURE} or more.",
        ),
        methods="Events were assigned to states by the Viterbi algorithm, as implemented in hmmlearn (mean posterior "
        f"probability of the assigned state = {mean:.2f}), and states were numbered by their frequency.",
        tables=(table,),
        notices=_state_notices(paths, mean),
    )


def _state_notices(paths: Paths, certainty: float) -> tuple[Notice, ...]:
    events, notices = paths.events.sum(axis=0), []
    if certainty < 0.7:
        text = (
            f"The states overlap: on average, an event’s state has a probability of only {certainty:.2f}. Read the "
            "paths, dwell times and shares with caution."
        )
        notices.append(Notice("uncertain_states", text))
    if not events.all():
        unused = listed(name for name, count in zip(paths.states.names, events, strict=True) if not count)
        notices.append(Notice("unused_states", f"No event is assigned to {unused}. Fewer states will do."))
    elif paths.states.lengths.max() > 2 and (sets := _closed_sets(paths)) > 1:
        text = (
            f"The states fall into {sets} sets, and sessions hardly ever move from one set to another. That points to "
            "kinds of sessions rather than phases within them: try “Kinds of sessions”."
        )
        notices.append(Notice("closed_sets", text, "info"))
    return tuple(notices)


def _closed_sets(paths: Paths) -> int:
    """Two states are linked if the model expects a move between them in one of twenty sessions that have the rarer."""
    moves = paths.events.sum(axis=0)[:, None] * paths.model.transitions
    sessions = np.count_nonzero(paths.events, axis=0)
    linked = (moves + moves.T >= np.minimum.outer(sessions, sessions) / 20) | np.eye(len(moves), dtype=bool)
    return len(np.unique(np.linalg.matrix_power(linked, len(linked)), axis=0))


def _data_notices(sequences: Sequences) -> tuple[Notice, ...]:
    notices = []
    if sequences.lengths.max() < 3:
        text = "No session has more than two events, which is too short to tell hidden states apart."
        notices.append(Notice("short_sessions", text))
    if sequences.repeats_collapsed:
        text = (
            "Repeats are collapsed. A hidden Markov model spends states on the rule that no code follows itself, and "
            "dwell times shrink. It is usually better fitted to the data with their repeats."
        )
        notices.append(Notice("repeats_collapsed", text))
    return tuple(notices)


STATES = Analysis(
    name="hmm",
    title="Hidden states",
    question="Are there hidden phases behind the codes, and how many?",
    settings=StateSettings,
    run=run,
    revise=revise,
    estimate=estimate,
)
