"""The figures and tables that show one hidden Markov model."""

import numpy as np
import pandas as pd

from seqdesk.core.figures import Figure, Heatmap, HeatmapPanel, Histogram, IndexPlot, Rule, StateGraph
from seqdesk.core.index_plots import index_panel, shown_positions, shown_sessions
from seqdesk.core.query import Query
from seqdesk.core.result import Table
from seqdesk.core.sequences import Sequences
from seqdesk.methods.hmm.decoding import simulate
from seqdesk.methods.hmm.paths import CERTAINTY_BINS, Paths
from seqdesk.methods.hmm.sections import labelled, leading
from seqdesk.stats.actor_scores import ratio

SURE = 0.8
_MOST_CODES = 40
_SIMULATED_SESSIONS, _SIMULATED_POSITIONS = 50, 80
_IN_STATES = Query(in_derived=True)


def figures(paths: Paths, sequences: Sequences, seed: int) -> tuple[Figure, ...]:
    graph = StateGraph(
        name="states",
        title="States as a graph",
        caption="Each pie shows the codes that a state gives; arrows show the probability of changing state.",
        states=paths.states.names,
        codes=sequences.names,
        **paths.model._asdict(),
    )
    return (
        graph,
        _emissions(paths, sequences),
        _transitions(paths),
        _aligned(paths, sequences),
        _certainty(paths),
        _simulated(paths, sequences, seed),
    )


def _emissions(paths: Paths, sequences: Sequences) -> Heatmap:
    shown = leading(paths.model.emissions.max(axis=0), _MOST_CODES)
    cut = f" Shown are the {len(shown)} likeliest of {sequences.code_count:,} codes." * (
        len(shown) < sequences.code_count
    )
    return Heatmap(
        name="emissions",
        title="Codes by state",
        caption=f"The probability of each code while in a state; a state’s probabilities add up to 1.{cut}",
        rows=paths.states.names,
        columns=tuple(sequences.names[code] for code in shown),
        panels=(HeatmapPanel(values=paths.model.emissions[:, shown]),),
        row_label="State",
        column_label="Code",
        value_label="Emission probability",
        row_palette="states",
    )


def _transitions(paths: Paths) -> Heatmap:
    return Heatmap(
        name="transitions",
        title="Moves between states",
        caption="The probability of the state at the next event. The diagonal is the probability of staying.",
        rows=paths.states.names,
        columns=paths.states.names,
        panels=(HeatmapPanel(values=paths.model.transitions, query=_IN_STATES),),
        row_label="From",
        column_label="To",
        value_label="Transition probability",
        row_palette="states",
        column_palette="states",
        limit=1.0,
    )


def _aligned(paths: Paths, sequences: Sequences) -> IndexPlot:
    shape = shown_sessions(paths.states, "opening"), shown_positions(sequences), sequences.session_count
    return IndexPlot(
        name="paths",
        title="Codes and states",
        caption="The same sessions in the same order, sorted by their opening states: the codes as observed, and "
        "beneath them the likeliest states.",
        panels=(
            index_panel(sequences, *shape, "Observed codes"),
            index_panel(paths.states, *shape, "Hidden states", "states"),
        ),
        stacked=True,
    )


def _certainty(paths: Paths) -> Histogram:
    events = paths.states.event_count
    return Histogram(
        name="certainty",
        title="Certainty of states",
        caption="For each event, the probability that it was in the state assigned to it, if the model is right.",
        edges=np.linspace(0, 1, CERTAINTY_BINS + 1),
        heights=paths.certainty_bins,
        x_label="Probability of the assigned state",
        y_label="Events",
        rules=(Rule(value=paths.certainty_sums.sum() / events, label="Mean"),),
    )


def _simulated(paths: Paths, sequences: Sequences, seed: int) -> IndexPlot:
    rows = np.random.default_rng(seed).permutation(sequences.session_count)[:_SIMULATED_SESSIONS]
    rows = rows[np.argsort(-sequences.lengths[rows], kind="stable")]
    lengths = np.minimum(sequences.lengths[rows], _SIMULATED_POSITIONS)
    drawn, shape = simulate(paths.model, sequences.names, lengths, seed), (int(lengths[0]), len(rows))
    return IndexPlot(
        name="simulated",
        title="Real and simulated",
        caption="The openings of some real sessions, and sessions of the same lengths drawn from the model. Where the "
        "model is adequate, the two have the same texture.",
        panels=(
            index_panel(sequences, rows, *shape, "Real"),
            index_panel(drawn, np.arange(len(rows)), *shape, "Simulated"),
        ),
    )


def state_table(paths: Paths) -> Table:
    events, leaving = paths.events.sum(axis=0), 1 - paths.model.transitions.diagonal()
    timed = {} if paths.states.times is None else {"mean_seconds": ratio(paths.seconds, paths.visits, np.nan)}
    columns = {
        "state": paths.states.names,
        "events": events.astype(np.int64),
        "share": events / events.sum(),
        "initial": paths.model.initial,
        "visits": paths.visits.astype(np.int64),
        "expected_dwell": ratio(np.ones(len(events)), leaving * (leaving > 1e-6), np.nan),
        "mean_dwell": ratio(events, paths.visits, np.nan),
        **timed,
        "certainty": ratio(paths.certainty_sums, events, np.nan),
    }
    return Table(
        name="states",
        title="States and dwell times",
        frame=pd.DataFrame(columns),
        labels={"initial": "Initial probability", "mean_seconds": "Mean dwell (s)"},
        main_columns=tuple(name for name in columns if name not in ("visits", "initial")),
        note="Dwell is the length of a visit in events. Expected: 1 / (1 − probability of staying), empty if the state "
        "is never left. Mean: in the likeliest paths, where the end of a session cuts a visit short; in seconds "
        "it runs to the next state’s first event, or else to the session’s last. Certainty: the mean "
        "probability of the assigned state.",
    )


def parameter_tables(paths: Paths, sequences: Sequences) -> tuple[Table, ...]:
    names, model = paths.states.names, paths.model
    state, code = np.indices(model.emissions.shape).reshape(2, -1)
    source, target = np.indices(model.transitions.shape).reshape(2, -1)
    emissions = {"state": labelled(state, names), "code": labelled(code, sequences.names)}
    transitions = {"from": labelled(source, names), "to": labelled(target, names)}
    return (
        Table(
            name="emissions",
            title="Codes by state",
            frame=pd.DataFrame(emissions | {"probability": model.emissions.ravel()}),
            supplementary=True,
        ),
        Table(
            name="transitions",
            title="Moves between states",
            frame=pd.DataFrame(transitions | {"probability": model.transitions.ravel()}),
            query=_IN_STATES,
            supplementary=True,
        ),
    )


def event_table(paths: Paths, sequences: Sequences) -> Table:
    session = sequences.session_of_event()
    columns = {name: owner.array.take(session) for name, owner in sequences.sessions.items()}
    firsts = sequences.offsets.astype(np.int32)[session]
    columns["position"] = np.arange(1, sequences.event_count + 1, dtype=np.int32) - firsts
    if sequences.source_rows is not None:
        columns["source_row"] = sequences.source_rows
    columns["code"] = labelled(sequences.codes, sequences.names)
    columns["state"] = labelled(paths.states.codes, paths.states.names)
    return Table(
        name="event_states",
        title="State of each event",
        frame=pd.DataFrame(columns | {"certainty": paths.certainty}, copy=False),
        note="The likeliest path through each session, and the probability of each of its states.",
        supplementary=True,
    )
