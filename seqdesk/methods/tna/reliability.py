"""Whether two random halves of the actors give the same network."""

from functools import partial

import numpy as np

from seqdesk.core.figures import Histogram, Rule
from seqdesk.core.progress import Progress
from seqdesk.core.result import Result, Table
from seqdesk.core.sequences import Sequences
from seqdesk.core.settings import Settings, seed_setting
from seqdesk.methods.tna import references
from seqdesk.methods.tna.model import Model
from seqdesk.methods.tna.presenting import few_actors, model_methods, number, tidy, without_resampling
from seqdesk.methods.tna.resampling import Sample, summing_seconds
from seqdesk.methods.tna.settings import iterations_setting
from seqdesk.methods.tna.stacks import each_network
from seqdesk.methods.tna.summary import LARGEST_GAP, LIKENESS, MEAN_GAP, PEARSON, likeness
from seqdesk.stats.actors import Floats, subset_weights


class ReliabilitySettings(Settings):
    iterations: int = iterations_setting("Splits", "How many times the actors are split into halves at random.")
    seed: int = seed_setting()


def run(sequences: Sequences, settings: ReliabilitySettings, progress: Progress, network: Result) -> Result:
    model = Model.behind(network, sequences)
    sample = Sample.of(model, progress.part(0, 0.05, "Counting transitions"))
    if not sample.enough:
        return without_resampling(model, sample.totals, sample.contributing)
    splits = _splits(sample, settings, progress.part(0.05, 1, "Splitting actors into halves"))
    draws = {name: values[np.isfinite(values)] for name, values in zip(LIKENESS, splits.T, strict=True)}
    described = {name: _describe(values) for name, values in draws.items()}
    columns = dict(zip(("mean", "sd", "low", "high"), np.array([*described.values()]).T, strict=True))
    table = Table(
        name="reliability",
        title="Split-half reliability",
        frame=tidy({"metric": [*described]}, columns),
        labels={"sd": "SD", "low": "2.5th percentile", "high": "97.5th percentile"},
        note=f"Over {settings.iterations:,} random splits of the actors, comparing the halves’ {model.rate_words}.",
    )
    return Result(
        reading=_reading(model, described),
        methods=f"{model_methods(model)} For split-half reliability we split the actors into random halves "
        f"{settings.iterations:,} times and compared the two halves’ {model.rate_words} over all cells.",
        references=(references.TNA,),
        figures=(_histogram(draws[PEARSON]),) if len(draws[PEARSON]) > 1 else (),
        tables=(table,),
        notices=few_actors(sample.contributing),
    )


def estimate(sequences: Sequences, settings: ReliabilitySettings) -> float:
    return settings.iterations * (summing_seconds(sequences) + 7e-8 * sequences.code_count**2)


def _splits(sample: Sample, settings: ReliabilitySettings, progress: Progress) -> Floats:
    """[split, metric]."""
    model = sample.model

    def alike(half: Floats) -> Floats:
        return likeness(model.rates(half), model.rates(model.rest(sample.totals, half)))

    draw = partial(subset_weights, sample.actors, sample.actors // 2)
    measure = partial(each_network, alike, progress=progress)
    return np.concatenate(sample.resampled(draw, measure, settings.iterations, (settings.seed,), progress))


def _describe(values: Floats) -> Floats:
    if len(values) < 2:
        return np.full(4, np.nan)
    return np.array([values.mean(), values.std(ddof=1), *np.quantile(values, [0.025, 0.975])])


def _histogram(correlations: Floats) -> Histogram:
    heights, edges = np.histogram(correlations, 30, (min(correlations.min(), 0.99), 1))
    return Histogram(
        name="split_halves",
        title="Agreement of halves",
        caption="The correlation between the two halves’ edge weights, over all splits. Nearer 1 is more reliable.",
        edges=edges,
        heights=heights.astype(np.float64),
        x_label="Correlation between halves",
        y_label="Splits",
        rules=(Rule(value=float(correlations.mean()), label="Mean"),),
    )


def _reading(model: Model, described: dict[str, Floats]) -> tuple[str, ...]:
    mean, _, low, high = described[PEARSON]
    gap, largest = described[MEAN_GAP][0], described[LARGEST_GAP][0]
    gaps = (
        f"The halves’ {model.rate_words} differ by {number(gap)} on average, and the worst edge by {number(largest)}."
    )
    if np.isnan(mean):
        return ("All edges have the same weight, so there is no correlation between halves.", gaps)
    verdict = (
        "The overall shape of the network hardly depends on which actors are in the data."
        if low >= 0.9
        else "The main edges recur, but the details depend on which actors are in the data."
        if low >= 0.7
        else "The network depends much on which actors are in the data. More actors or fewer rare codes would help."
    )
    return (
        f"The networks of two random halves of the actors correlate {mean:.3f} on average (from {low:.3f} to "
        f"{high:.3f} in 95% of splits).",
        gaps,
        verdict,
    )
