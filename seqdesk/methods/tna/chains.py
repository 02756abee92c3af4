"""Networks that build on the results of other lenses."""

from dataclasses import replace

import numpy as np
import pandas as pd

from seqdesk.core.errors import UserError
from seqdesk.core.figures import NetworkPanel
from seqdesk.core.progress import Progress
from seqdesk.core.result import Result, Table
from seqdesk.core.sequences import Sequences
from seqdesk.core.settings import Settings
from seqdesk.core.words import counted, listed, percent
from seqdesk.methods.tna import network, references
from seqdesk.methods.tna.model import Model
from seqdesk.methods.tna.presenting import edge_name, network_figure, require_edges, strongest, tidy
from seqdesk.methods.tna.settings import NetworkSettings

DOUBTS_ABOUT_STATES = ("no_states", "chain_as_good", "chain_predicts", "uncertain_states", "not_converged")


class AboveChanceSettings(Settings):
    """The lag sequential analysis decides everything."""


def above_chance(sequences: Sequences, settings: Settings, progress: Progress, lsa: Result) -> Result:
    model, table = Model(sequences, NetworkSettings()), lsa.table("cells")
    cells = table.frame[table.frame["lag"] == 1]
    if cells.empty:
        raise UserError("The lag sequential analysis has no lag 1. Run it forwards, and try again.")
    places = tuple(pd.Index(model.nodes).get_indexer(cells[end]) for end in ("given", "target"))
    found = np.zeros((4, model.size, model.size))
    above = cells.assign(above=cells["significant"] & (cells["direction"] == "above"))
    found[:, *places] = above[["observed", "null_mean", "p_adjusted", "above"]].to_numpy(float).T
    observed, chance, p_adjusted, kept = *found[:3], found[3] > 0
    require_edges(observed)
    weights = model.rates(observed)
    columns = {"count": observed.astype(np.int64), "weight": weights, "chance_count": chance, "p_adjusted": p_adjusted}
    top = [
        f"{edge_name(model, *edge)} ({percent(weights[edge])}: {observed[edge]:,.0f} times against {chance[edge]:,.1f})"
        for edge in strongest(weights, kept, 3)
    ]
    count, edges = int(kept.sum()), counted(int((observed > 0).sum()), "edge")
    figure = network_figure(
        model,
        [NetworkPanel(weights=weights * kept, initial=model.initial(), query=table.query)],
        name="above_chance_network",
        title="Edges above chance",
        caption="Transition probabilities, only for the transitions that occur significantly more often than chance.",
    )
    tested, _, version = lsa.methods.rpartition(" We used SeqDesk")
    return Result(
        reading=(
            f"{count:,} of {edges} occur{'s' * (count == 1)} significantly more often than chance would have it.",
            *([f"The likeliest of them, with the count expected by chance: {listed(top)}."] if top else []),
            "Each probability is a share of all the transitions from its code that the lag sequential analysis "
            "counted, so the edges that leave a node no longer add up to 1.",
        ),
        methods=f"{tested} From this lag sequential analysis ({version.partition('(')[2].removesuffix(').')}) we drew "
        "the transition network (Saqr et al., 2025) with only the transitions that were significantly above chance at "
        "lag 1, weighted by their probability.",
        references=(*lsa.references, references.TNA),
        figures=(figure,),
        tables=(
            Table(
                name="above_chance",
                title="Transitions above chance",
                frame=tidy({"from": model.nodes, "to": model.nodes}, columns, kept),
                labels={"weight": model.weight_label, "chance_count": "Count by chance"},
                query=table.query,
            ),
        ),
        notices=tuple(
            replace(notice, text=f"From the Lag sequential panel: {notice.text}")
            for notice in lsa.notices
            if notice.name != "few_expected"  # no z is shown here
        ),
    )


def states(sequences: Sequences, settings: NetworkSettings, progress: Progress, hmm: Result) -> Result:
    if hmm.derived is None:
        raise UserError("The hidden Markov model gave no states. Fit one with at least two states, and try again.")
    paths = replace(sequences, codes=hmm.derived.codes, names=hmm.derived.names, derived_by=hmm.derived.derived_by)
    result = network.run(paths, settings, progress)
    descriptive = (
        f"This network is descriptive. Its states were assigned by {paths.derived_by} fitted to these same sessions, "
        "and are treated here as if they were certain."
    )
    return replace(
        result,
        reading=(*result.reading[:-1], descriptive),
        methods=f"Each event was replaced by its hidden state on the most likely path of {paths.derived_by}. "
        f"{result.methods} As the states were derived from the same data, the network is descriptive.",
        notices=(*(notice for notice in hmm.notices if notice.name in DOUBTS_ABOUT_STATES), *result.notices),
        derived=hmm.derived,
    )
