"""The sessions assigned to clusters, and the profile of each cluster in figures and tables."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from seqdesk.core.figures import Figure, Heatmap, HeatmapPanel, IndexPlot, Network, NetworkPanel, StateGraph
from seqdesk.core.index_plots import index_panel, shown_positions, shown_sessions
from seqdesk.core.progress import Progress
from seqdesk.core.query import Query
from seqdesk.core.result import Table
from seqdesk.core.sequences import Sequences
from seqdesk.core.words import join_pattern, listed
from seqdesk.methods.hmm.chain import Chain, chain_counts
from seqdesk.methods.hmm.family import Floats
from seqdesk.methods.hmm.hidden import Hidden, Model
from seqdesk.methods.hmm.mixture import Mixture
from seqdesk.methods.hmm.paths import state_names
from seqdesk.methods.hmm.sections import labelled, leading
from seqdesk.stats.actor_scores import ratio

_MOST_NODES, _MOST_CODES = 12, 40


@dataclass(frozen=True, eq=False)
class Clusters:
    """The largest comes first."""

    sequences: Sequences
    component: Chain | Hidden
    weights: Floats
    models: Floats  # [cluster, value]
    memberships: Floats  # [cluster, session]

    @classmethod
    def assign(cls, family: Mixture, vector: Floats, sequences: Sequences, progress: Progress) -> Clusters:
        memberships = family.memberships(vector, family.log_of(sequences), progress)
        weights, models = family.parts(family.normalised(vector))
        order = np.lexsort((-weights, -np.bincount(memberships.argmax(axis=0), minlength=family.size)))
        return cls(sequences, family.component, weights[order], models[order], memberships[order])

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(f"Cluster {number}" for number in range(1, len(self.weights) + 1))

    @cached_property
    def attribute(self) -> str:
        """A name that none of the user's own attributes has."""
        name = "Cluster"
        while name in self.sequences.attributes:
            name += " (model)"
        return name

    @cached_property
    def of_session(self) -> NDArray[np.int64]:
        return self.memberships.argmax(axis=0)

    @cached_property
    def certainty(self) -> Floats:
        return self.memberships.max(axis=0)

    @cached_property
    def _counts(self) -> list[NDArray[np.int64]]:
        return [chain_counts(self.sequences, self.of_session == cluster) for cluster in range(len(self.names))]

    def table(self) -> Table:
        sessions = np.bincount(self.of_session, minlength=len(self.names))

        def mean(values: Floats) -> Floats:
            sums = np.bincount(self.of_session, values, len(self.names)).astype(float)
            return ratio(sums, sessions.astype(float), np.nan)

        columns = {
            "cluster": self.names,
            "sessions": sessions,
            "share": sessions / sessions.sum(),
            "weight": self.weights,
            "mean_length": mean(self.sequences.lengths.astype(float)),
            "certainty": mean(self.certainty),
            "typical": self._typical(),
        }
        return Table(
            name="clusters",
            title="Clusters",
            frame=pd.DataFrame(columns),
            labels={"typical": "Typical transitions"},
            note="Weight: the share that the model expects. Certainty: the mean probability of the assigned cluster. "
            "Typical: the transitions whose share most exceeds that in all sessions.",
        )

    def _typical(self) -> list[str]:
        overall, names, typical = sum(counts[1:] for counts in self._counts), self.sequences.names, []
        shares = overall / max(int(np.sum(overall)), 1)
        for counts in self._counts:
            excess = (counts[1:] - counts[1:].sum() * shares).ravel()
            ahead = np.flatnonzero(excess > 0.5)
            cells = ahead[np.argsort(-excess[ahead], kind="stable")[:2]]
            typical.append(listed(join_pattern(names[code] for code in divmod(cell, len(names))) for cell in cells))
        return typical

    def figures(self) -> tuple[Figure, ...]:
        codes = np.array([counts.sum(axis=0) for counts in self._counts], float)
        return self._networks(codes.sum(axis=0)), self._shares(codes), self._sessions(), *self._state_graphs()

    def _networks(self, totals: Floats) -> Network:
        nodes, panels = leading(totals, _MOST_NODES), []
        for name, counts in zip(self.names, self._counts, strict=True):
            rows = counts[np.append(0, nodes + 1)].astype(float)
            shares = ratio(rows, rows.sum(axis=1, keepdims=True))[:, nodes]
            query = Query(attribute=self.attribute, group=name)
            panels.append(NetworkPanel(title=name, weights=shares[1:], initial=shares[0], query=query))
        return Network(
            name="cluster_networks",
            title="Transitions by cluster",
            caption=f"Transition probabilities in the sessions assigned to each cluster.{self._cut(len(nodes))}",
            nodes=tuple(self.sequences.names[code] for code in nodes),
            panels=tuple(panels),
        )

    def _shares(self, codes: Floats) -> Heatmap:
        shown = leading(codes.sum(axis=0), _MOST_CODES)
        return Heatmap(
            name="cluster_codes",
            title="Codes by cluster",
            caption=f"Each code’s share of the events in a cluster.{self._cut(len(shown))}",
            rows=self.names,
            columns=tuple(self.sequences.names[code] for code in shown),
            panels=(HeatmapPanel(values=ratio(codes, codes.sum(axis=1, keepdims=True), np.nan)[:, shown]),),
            row_label="Cluster",
            column_label="Code",
            value_label="Share of events",
            row_palette="plain",
        )

    def _cut(self, shown: int) -> str:
        codes = self.sequences.code_count
        return f" Shown are the {shown} commonest of {codes:,} codes." * (shown < codes)

    def _sessions(self) -> IndexPlot:
        sequences, positions = self.sequences, shown_positions(self.sequences)
        members = {name: self.of_session == cluster for cluster, name in enumerate(self.names)}
        return IndexPlot(
            name="cluster_sessions",
            title="Sessions by cluster",
            caption="A row for each session, sorted by its opening codes.",
            panels=tuple(
                index_panel(sequences, shown_sessions(sequences, "opening", among), positions, int(among.sum()), name)
                for name, among in members.items()
                if among.any()
            ),
        )

    @cached_property
    def _hidden(self) -> list[tuple[tuple[str, ...], Model]]:
        """Each cluster's state names and model, its likeliest opening state first; none where clusters are chains."""
        if isinstance(self.component, Chain):
            return []
        models = [model.with_states(np.argsort(-model.initial)) for model in map(self.component.model, self.models)]
        shares, codes = self.component.shares, self.sequences.names
        return [
            (state_names(model.emissions, shares, codes, f"C{number}."), model)
            for number, model in enumerate(models, 1)
        ]

    def _state_graphs(self) -> list[StateGraph]:
        return [
            StateGraph(
                name=f"cluster_{number}_states",
                title=f"States of cluster {number}",
                caption="Each pie shows the codes that a state gives; arrows show the probability of changing state.",
                states=states,
                codes=self.sequences.names,
                **model._asdict(),
            )
            for number, (states, model) in enumerate(self._hidden, 1)
        ]

    def exports(self) -> tuple[Table, ...]:
        columns = {"cluster": labelled(self.of_session, self.names), "certainty": self.certainty}
        return (
            Table(name="parameters", title="Model parameters", frame=self._parameters(), supplementary=True),
            Table(
                name="session_clusters",
                title="Cluster of each session",
                frame=self.sequences.sessions.assign(**columns, **dict(zip(self.names, self.memberships, strict=True))),
                note="Each session’s most probable cluster, and its probability of belonging to each.",
                supplementary=True,
            ),
        )

    def _parameters(self) -> pd.DataFrame:
        codes, parts = self.sequences.names, []
        for cluster, name in enumerate(self.names):
            if isinstance(self.component, Chain):
                states, (initial, *rows) = codes, self.component.matrix(self.models[cluster])
                blocks = [("transition", codes, codes, np.array(rows))]
            else:
                states, (initial, transitions, emissions) = self._hidden[cluster]
                blocks = [("transition", states, states, transitions), ("emission", states, codes, emissions)]
            for kind, sources, targets, values in [("initial", ("",), states, initial[None]), *blocks]:
                source, target = np.indices(values.shape).reshape(2, -1)
                ends = {"from": pd.Index(sources)[source], "to": pd.Index(targets)[target]}
                parts.append(pd.DataFrame({"cluster": name, "kind": kind, **ends, "probability": values.ravel()}))
        return pd.concat(parts, ignore_index=True)
