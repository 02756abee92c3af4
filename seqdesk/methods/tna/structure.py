"""What holds the network together: its backbone, communities, cliques and bridges."""

from typing import Literal

import numpy as np
import pandas as pd

from seqdesk.core.errors import UserError
from seqdesk.core.figures import Figure, Flags, NetworkPanel
from seqdesk.core.progress import Progress
from seqdesk.core.result import Result, Table
from seqdesk.core.sequences import Sequences
from seqdesk.core.settings import Settings, seed_setting, setting
from seqdesk.core.words import counted, listed, quoted
from seqdesk.methods.tna import pruning, references
from seqdesk.methods.tna.bootstrap import BootstrapSettings, bootstrap, bootstrap_methods
from seqdesk.methods.tna.bootstrap import estimate as bootstrap_estimate
from seqdesk.methods.tna.centrality import Graphs
from seqdesk.methods.tna.model import Model
from seqdesk.methods.tna.presenting import (
    distinct_edges,
    edge_frame,
    edge_name,
    model_methods,
    network_figure,
    number,
    require_edges,
    strongest,
    tidy,
    too_few_actors,
)
from seqdesk.methods.tna.resampling import Sample
from seqdesk.methods.tna.settings import iterations_setting
from seqdesk.methods.tna.subgraphs import Members, cliques, communities
from seqdesk.stats.actors import Floats

WEAK_MODULARITY = 0.3
COMMUNITY_METHODS = {
    "greedy": ("greedy modularity maximisation (Clauset et al., 2004)", references.GREEDY),
    "louvain": ("the Louvain method (Blondel et al., 2008)", references.LOUVAIN),
    "eigenvector": ("the leading eigenvector method (Newman, 2006)", references.EIGENVECTOR),
}


class StructureSettings(Settings):
    pruning: Literal["threshold", "quantile", "disparity", "bootstrap"] = setting(
        "threshold",
        "Pruning",
        "How the edges of the pruned network are chosen.",
        choices={
            "threshold": "Above a weight",
            "quantile": "Drop the weakest share",
            "disparity": "Disparity filter",
            "bootstrap": "Stable in the bootstrap",
        },
    )
    threshold: float = setting(
        0.1, "Threshold", "Edges of this weight or less are removed.", when={"pruning": ("threshold",)}, ge=0
    )
    quantile: float = setting(
        0.25, "Share to drop", "Edges up to this quantile are removed.", when={"pruning": ("quantile",)}, gt=0, lt=1
    )
    disparity: float = setting(
        0.2, "Disparity level", "A smaller level keeps fewer edges.", when={"pruning": ("disparity",)}, gt=0, le=1
    )
    iterations: int = iterations_setting("Resamples", "Of the actors.", when={"pruning": ("bootstrap",)})
    communities: Literal["greedy", "louvain", "eigenvector"] = setting(
        "greedy",
        "Communities",
        "How sets of closely linked codes are searched for.",
        choices={"greedy": "Greedy modularity", "louvain": "Louvain", "eigenvector": "Leading eigenvector"},
    )
    clique_threshold: float = setting(0.1, "Clique threshold", "The least weight of a link in a clique.", ge=0)
    clique_size: int = setting(3, "Largest clique", "Cliques of 2 codes up to this many are listed.", ge=2, le=10)
    mutual: bool = setting(True, "Links go both ways", "In a clique, both directions must reach the threshold.")
    seed: int = seed_setting()


def run(sequences: Sequences, settings: StructureSettings, progress: Progress, network: Result) -> Result:
    model = Model.behind(network, sequences)
    sample = Sample.of(model, progress.part(0, 0.2, "Counting transitions"))
    require_edges(sample.totals)
    weights = model.weights(sample.totals)
    if not weights.any():
        raise UserError("All weights are equal, so scaling leaves no edges. Switch the network’s scaling off.")
    kept, how, cited = _pruned(sample, weights, settings, progress.part(0.2, 0.7, "Pruning"))
    found = cliques(weights, settings.clique_threshold, settings.mutual, settings.clique_size)
    progress(0.7, "Finding communities")
    community, modularity = communities(weights, settings.communities, settings.seed, progress)
    _, [bridges] = Graphs(weights[None], model.settings).betweenness()
    search, source = COMMUNITY_METHODS[settings.communities]
    present, clique_table = sample.totals > 0, _clique_table(model, weights, found, settings)
    edges = {"weight": weights, "kept": kept, "betweenness": bridges}
    return Result(
        reading=_reading(model, present, kept, community, modularity, clique_table.frame, bridges),
        methods=f"{model_methods(model)} {how} In the unpruned network, communities were found by {search}, with both "
        f"directions of each edge added up (modularity {modularity:.3f}). {clique_table.note}",
        references=(references.TNA, *cited, source),
        figures=_figures(model, weights * present, kept, community, bridges * present),
        tables=(
            Table(
                name="structure_edges",
                title="Kept edges",
                frame=edge_frame(model, edges, sample.totals),
                note="Betweenness counts the shortest paths, between all ordered pairs of nodes, that use the edge.",
                query=model.query(),
            ),
            Table(
                name="communities",
                title="Community members",
                frame=tidy({"code": model.nodes}, {"community": community + 1, "modularity": modularity}),
                main_columns=("code", "community"),
                note=f"Modularity: {modularity:.3f}.",
            ),
            clique_table,
        ),
    )


def estimate(sequences: Sequences, settings: StructureSettings) -> float:
    if settings.pruning != "bootstrap":
        return 0.0
    return bootstrap_estimate(sequences, BootstrapSettings(iterations=settings.iterations, group=None))


def _pruned(
    sample: Sample, weights: Floats, settings: StructureSettings, progress: Progress
) -> tuple[Flags, str, tuple[str, ...]]:
    """The edges kept, with the sentence and the sources for the methods paragraph."""
    if settings.pruning == "disparity":
        how = f"We pruned it with the disparity filter at level {settings.disparity:g} (Serrano et al., 2009)."
        return pruning.disparate(weights, settings.disparity), how, (references.DISPARITY,)
    if settings.pruning == "bootstrap":
        if not sample.enough:
            raise UserError(f"{too_few_actors(sample.contributing).text} Choose another way of pruning.")
        resampling = BootstrapSettings(iterations=settings.iterations, seed=settings.seed)
        how = f"{bootstrap_methods(resampling)} Pruning kept the stable edges."
        return bootstrap(sample, resampling, progress).stable, how, (references.BOOTSTRAP,)
    by_quantile = settings.pruning == "quantile"
    cutoff = float(np.quantile(weights[weights > 0], settings.quantile)) if by_quantile else settings.threshold
    how = f"We pruned the edges of weight {cutoff:.4g} or less, except where the network would have fallen apart."
    return pruning.above(weights, cutoff), how, ()


def _clique_table(model: Model, weights: Floats, found: list[Members], settings: StructureSettings) -> Table:
    frames, nodes = [], pd.Series(model.nodes, dtype="str")
    for members in reversed(found):
        size = members.shape[1]
        sources, targets = np.nonzero(1 - np.eye(size))
        names = nodes.iloc[members[:, 0]].reset_index(drop=True)
        for column in members.T[1:]:
            names = names + " + " + nodes.iloc[column].reset_index(drop=True)
        mean = weights[members[:, sources], members[:, targets]].mean(axis=1)
        frame = pd.DataFrame({"size": size, "members": names, "mean_weight": mean})
        frames.append(frame.sort_values("mean_weight", ascending=False, kind="stable"))
    note = (
        f"A clique is a set of codes that are all linked to each other with a weight of at least "
        f"{settings.clique_threshold:g} in {'both directions' if settings.mutual else 'either direction'}."
    )
    return Table(name="cliques", title="Cliques", frame=pd.concat(frames, ignore_index=True), note=note)


def _figures(model: Model, weights: Floats, kept: Flags, community: Members, bridges: Floats) -> tuple[Figure, ...]:
    query, apart = model.query(), community[:, None] != community
    return (
        network_figure(
            model,
            [NetworkPanel(weights=weights * kept, initial=model.initial(), query=query)],
            name="pruned_network",
            title="Pruned network",
            caption="The edges that pruning keeps, at their original weights.",
        ),
        network_figure(
            model,
            [NetworkPanel(weights=weights, communities=community, faint=apart, query=query)],
            name="community_network",
            title="Communities",
            caption="Nodes of one colour form a community.",
            faint_label="Between communities",
        ),
        network_figure(
            model,
            [NetworkPanel(weights=bridges, query=query)],
            name="edge_betweenness",
            title="Edge betweenness",
            caption="The thicker an edge, the more shortest paths between nodes run through it.",
            weight_label="Edge betweenness",
        ),
    )


def _reading(
    model: Model,
    present: Flags,
    kept: Flags,
    community: Members,
    modularity: float,
    found: pd.DataFrame,
    bridges: Floats,
) -> tuple[str, ...]:
    edges = counted(int(distinct_edges(model, present).sum()), "edge")
    reading = [f"Pruning keeps {distinct_edges(model, kept & present).sum():,} of {edges}."]
    if count := int(community.max()) + 1 if community.any() else 0:
        largest = np.argsort(-np.bincount(community), kind="stable")[:3]
        parts = "; ".join(quoted([model.nodes[node] for node in np.flatnonzero(community == c)], 4) for c in largest)
        weak = ", a weak division" * (modularity < WEAK_MODULARITY)
        reading.append(
            f"The nodes fall into {count} communities (modularity {modularity:.2f}{weak})"
            f"{', of which the largest are' * (count > 3)}: {parts}."
        )
    else:
        reading.append("The nodes do not fall into separate communities.")
    if len(found):
        size, members = found["size"].iloc[0], found["members"].iloc[0]
        count = int((found["size"] == size).sum())
        strongest_one = f"{'; the strongest is' if count > 1 else ':'} {members.rstrip('.')}"
        reading.append(f"There {'are' if count > 1 else 'is'} {counted(count, 'clique')} of {size}{strongest_one}.")
    else:
        reading.append("No codes form a clique at this threshold.")
    if top := strongest(bridges, distinct_edges(model, bridges >= max(bridges.max(), 1.5)), 3):
        bridging = listed((edge_name(model, *edge) for edge in top), last="or")
        reading.append(f"No edge lies on more shortest paths than {bridging} ({number(bridges.max())}).")
    return (*reading, "These are descriptions of the network, not tests against chance.")
