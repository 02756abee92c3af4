"""How firm each edge is: the bootstrap over actors."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from seqdesk.core.figures import BarPanel, Bars, Figure, Flags, NetworkPanel, Series
from seqdesk.core.parallel import map_blocks
from seqdesk.core.progress import Progress
from seqdesk.core.result import Notice, Result, Table
from seqdesk.core.sequences import Grouping, Sequences
from seqdesk.core.settings import Settings, alpha_setting, group_setting, seed_setting, setting
from seqdesk.core.words import counted, listed
from seqdesk.methods.tna import references
from seqdesk.methods.tna.model import Model
from seqdesk.methods.tna.presenting import (
    MOST_BARS,
    NOT_RESAMPLED,
    distinct_edges,
    edge_frame,
    edge_name,
    few_actors,
    model_methods,
    network_figure,
    numbers,
    optional_grouping,
    require_edges,
    strongest,
    too_few_actors,
)
from seqdesk.methods.tna.resampling import Sample, require_room, summing_seconds
from seqdesk.methods.tna.settings import iterations_setting
from seqdesk.methods.tna.stacks import CACHED
from seqdesk.stats.actors import FEWEST_ACTORS, TIE, Floats, bootstrap_weights, require_enough


class BootstrapSettings(Settings):
    iterations: int = iterations_setting("Resamples", "How many times the actors are drawn anew, with replacement.")
    rule: Literal["range", "threshold"] = setting(
        "range",
        "An edge is stable if it",
        "What an edge must do in nearly all resamples to count as stable.",
        choices={"range": "Stays near its weight", "threshold": "Stays above a threshold"},
    )
    tolerance: float = setting(
        0.25,
        "Allowed change",
        "As a share of the edge’s weight: 0.25 allows from 75% to 125% of it.",
        when={"rule": ("range",)},
        gt=0,
        le=1,
    )
    threshold: float = setting(0.1, "Threshold", "The weight to stay at or above.", when={"rule": ("threshold",)}, gt=0)
    group: str | None = group_setting("Also resample each group’s network.")
    alpha: float = alpha_setting(
        "0.05 gives 95% intervals, and lets a stable edge fail in under 5% of resamples.", ge=None, gt=0
    )
    seed: int = seed_setting()


@dataclass(frozen=True, eq=False)
class Edges:
    """Arrays are [from, to], and NaN where there were too few actors."""

    sample: Sample
    weight: Floats
    ci_low: Floats
    ci_high: Floats
    mean: Floats
    sd: Floats
    p: Floats
    stable: Flags


def bootstrap(sample: Sample, settings: BootstrapSettings, progress: Progress, stream: int = 0) -> Edges:
    model, iterations = sample.model, settings.iterations
    weight = model.weights(sample.totals)
    if not sample.enough:
        low, high, mean, sd, p = np.full((5, *weight.shape), np.nan)
        return Edges(sample, weight, low, high, mean, sd, p, p < settings.alpha)
    cells = np.nonzero(weight + sample.totals)
    require_room(len(cells[0]) * iterations)
    blocks = sample.resampled(
        partial(bootstrap_weights, sample.actors),
        lambda totals: model.weights(totals).transpose(1, 2, 0)[cells],
        iterations,
        (settings.seed, stream),
        progress.part(0, 0.7),
    )
    observed, step = weight[cells], max(1, 2 * CACHED // iterations)

    def describe(first: int) -> Floats:
        draws = np.concatenate([block[first : first + step] for block in blocks], axis=1)
        return _describe(draws, observed[first : first + step, None], settings)

    found = np.zeros((5, *weight.shape))
    found[-1] = 1
    described = map_blocks(describe, range(0, len(observed), step), progress.part(0.7, 1))
    found[:, cells[0], cells[1]] = np.hstack(list(described))
    low, high, mean, sd, p = found
    return Edges(sample, weight, low, high, mean, sd, p, (p < settings.alpha) & (sample.totals > 0))


def _describe(draws: Floats, weight: Floats, settings: BootstrapSettings) -> Floats:
    """Both ends of the interval, the mean, the SD and p, from [edge, resample]."""
    count = draws.shape[1]
    draws.sort()  # Reading the quantiles off sorted rows is much faster than `quantile`.
    below, part = np.divmod((count - 1) * np.array([settings.alpha / 2, 1 - settings.alpha / 2]), 1)
    lower, upper = (draws.take(below.astype(int) + step, axis=1, mode="clip") for step in (0, 1))
    if settings.rule == "range":
        margin = settings.tolerance * weight * (1 - TIE)
        failed = (draws <= weight - margin) | (draws >= weight + margin)
    else:
        failed = draws < settings.threshold * (1 - TIE)
    mean = draws.mean(axis=1)
    draws -= mean[:, None]
    sd = np.sqrt(np.einsum("ij,ij->i", draws, draws) / (count - 1))
    p = (1 + failed.sum(axis=1, dtype=np.int32)) / (1 + count)
    return np.array([*(lower + part * (upper - lower)).T, mean, sd, p])


def run(sequences: Sequences, settings: BootstrapSettings, progress: Progress, network: Result) -> Result:
    require_enough(settings.iterations, settings.alpha, "resamples")
    model = Model.behind(network, sequences)
    grouping, notices = optional_grouping(sequences, settings.group)
    chosen = [None, *(grouping.of_session == group for group in range(len(grouping.labels)))] if grouping else [None]
    found = []
    for place, among in enumerate(chosen):
        stage = progress.part(place / len(chosen), (place + 1) / len(chosen), "Resampling actors")
        sample = Sample.of(model, stage.part(0, 0.05), among)
        found.append(bootstrap(sample, settings, stage.part(0.05, 1), place))
    whole, *groups = found
    require_edges(whole.sample.totals)
    resampled = sum(edges.sample.enough for edges in groups)
    which = "" if resampled == len(groups) else f" of at least {FEWEST_ACTORS} actors"
    methods = f" {bootstrap_methods(settings)}" + f" Each group{which} was also resampled by itself." * bool(resampled)
    return Result(
        reading=_reading(model, whole, settings),
        methods=model_methods(model) + (methods if whole.sample.enough else NOT_RESAMPLED),
        references=(references.TNA, references.BOOTSTRAP)[: 1 + whole.sample.enough],
        figures=_figures(model, whole, groups, grouping, settings) if whole.sample.enough else (),
        tables=(
            _table(model, [whole], None, settings),
            *([_table(model, groups, grouping, settings)] if groups else []),
        ),
        notices=(*notices, *_notices(whole, groups, grouping)),
    )


def estimate(sequences: Sequences, settings: BootstrapSettings) -> float:
    grouping, _ = optional_grouping(sequences, settings.group)
    groups = len(grouping.labels) if grouping else 0
    each = (1 + bool(groups)) * summing_seconds(sequences) + (1 + groups) * 2e-8 * sequences.code_count**2
    return settings.iterations * each


def bootstrap_methods(settings: BootstrapSettings) -> str:
    return (
        f"We resampled whole actors with replacement {settings.iterations:,} times (Davison & Hinkley, 1997), took "
        f"{_level(settings)} percentile intervals, and called an edge stable if it {_rule(settings)}."
    )


def _level(settings: BootstrapSettings) -> str:
    return f"{100 * (1 - settings.alpha):g}%"


def _rule(settings: BootstrapSettings) -> str:
    near = f"within {100 * settings.tolerance:g}% of its weight"
    where = near if settings.rule == "range" else f"at or above {settings.threshold:g}"
    return f"stayed {where} in over {_level(settings)} of the resamples"


def _table(model: Model, found: list[Edges], grouping: Grouping | None, settings: BootstrapSettings) -> Table:
    names = "weight", "ci_low", "ci_high", "p", "stable", "mean", "sd"
    columns = {name: [getattr(edges, name) for edges in found] for name in names}
    columns["totals"] = [edges.sample.totals for edges in found]
    arrays = {name: np.array(values if grouping else values[0]) for name, values in columns.items()}
    axis = {"group": grouping.labels} if grouping else {}
    totals, resampled = arrays.pop("totals"), any(edges.sample.enough for edges in found)
    note = f"A stable edge {_rule(settings)}. p is the share in which it did not; it is no test against chance."
    return Table(
        name="group_edges" if grouping else "edges",
        title="Edge stability by group" if grouping else "Edge stability",
        frame=edge_frame(model, arrays, totals, **axis),
        note=note if resampled else "There were too few actors to resample.",
        labels={"ci_low": f"{_level(settings)} CI low", "ci_high": f"{_level(settings)} CI high", "sd": "SD"},
        main_columns=(*axis, "from", "to", *names[:5]),
        query=model.query(grouping),
        supplementary=not resampled,
    )


def _figures(
    model: Model, whole: Edges, groups: list[Edges], grouping: Grouping | None, settings: BootstrapSettings
) -> tuple[Figure, ...]:
    present, query = whole.sample.totals > 0, model.query()
    caption = f"An edge is drawn only if it {_rule(settings)}."
    top = strongest(whole.weight, distinct_edges(model, present), MOST_BARS)
    cells = tuple(np.array(top).T)
    intervals = Series(
        values=whole.weight[cells], low=whole.ci_low[cells], high=whole.ci_high[cells], hollow=~whole.stable[cells]
    )
    stable = NetworkPanel(weights=whole.weight * whole.stable, initial=model.initial(), query=query)
    every = NetworkPanel(weights=whole.weight * present, initial=model.initial(), faint=~whole.stable, query=query)
    figures: list[Figure] = [
        network_figure(model, [stable], name="stable_network", title="Stable edges", caption=caption),
        network_figure(
            model,
            [every],
            name="all_edges",
            title="Stable and other edges",
            caption="The whole network, with the edges that are not stable drawn pale.",
            faint_label="Not stable",
        ),
        Bars(
            name="intervals",
            title="Edge intervals",
            caption=f"The {counted(len(top), 'strongest edge')}, with {_level(settings)} bootstrap intervals.",
            categories=tuple(edge_name(model, *edge) for edge in top),
            panels=(BarPanel(series=(intervals,)),),
            value_label=model.weight_label,
            palette="plain",
            dots=True,
            hollow_label="Not stable",
        ),
    ]
    panels = [
        NetworkPanel(title=label, weights=edges.weight * edges.stable, query=model.query(grouping, label))
        for label, edges in zip(grouping.labels if grouping else (), groups, strict=True)
        if edges.sample.enough
    ]
    if panels:
        caption += " An edge that is stable in one group only is not thereby different between groups."
        figures.append(
            network_figure(model, panels, name="group_stable", title="Stable edges by group", caption=caption)
        )
    return tuple(figures)


def _reading(model: Model, edges: Edges, settings: BootstrapSettings) -> tuple[str, ...]:
    if not edges.sample.enough:
        return (too_few_actors(edges.sample.contributing).text,)
    present, stable = distinct_edges(model, edges.sample.totals > 0), distinct_edges(model, edges.stable)

    def named(order: Floats, among: Flags, most: int) -> str:
        texts = {e: numbers(edges.weight[e], edges.ci_low[e], edges.ci_high[e]) for e in strongest(order, among, most)}
        return listed(
            f"{edge_name(model, *edge)} ({weight}, {_level(settings)} interval {low} to {high})"
            for edge, (weight, low, high) in texts.items()
        )

    count = int(stable.sum())
    reading = [
        f"{count:,} of {counted(int(present.sum()), 'edge')} {'is' if count == 1 else 'are'} stable. An edge counts "
        f"as stable if it {_rule(settings)} of the {edges.sample.actors:,} actors."
    ]
    if count:
        reading.append(f"Strong and stable: {named(edges.ci_low, stable, 3)}.")
    if (present & ~stable).any():
        reading.append(
            f"The most frequent edge that is not stable is {named(edges.sample.totals, present & ~stable, 1)}."
        )
    return (
        *reading,
        "Stable means that other actors like these would give a similar weight, not that it beats chance.",
    )


def _notices(whole: Edges, groups: list[Edges], grouping: Grouping | None) -> list[Notice]:
    if not whole.sample.enough:
        return [too_few_actors(whole.sample.contributing)]
    sizes = dict(zip(grouping.labels if grouping else (), (edges.sample for edges in groups), strict=True))
    small = [too_few_actors(sample.contributing, label) for label, sample in sizes.items() if not sample.enough]
    resampled: dict[str | None, Sample] = {None: whole.sample}
    resampled |= {label: sample for label, sample in sizes.items() if sample.enough}
    smallest = min(resampled, key=lambda label: resampled[label].contributing)
    return [*small, *few_actors(resampled[smallest].contributing, smallest)]
