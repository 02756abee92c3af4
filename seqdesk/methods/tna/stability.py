"""Whether centralities survive the loss of actors (case-dropping)."""

from functools import partial
from typing import Literal

import numpy as np

from seqdesk.core.figures import Curve, Rule, Series
from seqdesk.core.progress import Progress
from seqdesk.core.result import Result, Table
from seqdesk.core.sequences import Sequences
from seqdesk.core.settings import Settings, seed_setting, setting
from seqdesk.core.words import listed
from seqdesk.methods.tna import references
from seqdesk.methods.tna.centrality import CHOSEN, IN_WORDS, MEASURE_LABELS, centralities
from seqdesk.methods.tna.model import Model
from seqdesk.methods.tna.presenting import centrality_methods, few_actors, model_methods, tidy, without_resampling
from seqdesk.methods.tna.resampling import Sample, centrality_seconds, summing_seconds
from seqdesk.methods.tna.settings import iterations_setting, measures_setting
from seqdesk.methods.tna.stacks import correlation, each_network
from seqdesk.stats.actors import Floats, ratio, subset_weights

TENTHS = np.arange(1, 10)  # of the actors, dropped


class StabilitySettings(Settings):
    iterations: int = iterations_setting("Resamples", "How many times actors are dropped, at each of nine shares.")
    measures: Literal["main", "all"] = measures_setting()
    correlation: float = setting(
        0.7, "Correlation to keep", "Between a subset’s centralities and the whole log’s.", advanced=True, gt=0, lt=1
    )
    certainty: float = setting(
        0.95, "Certainty", "The share of resamples that must keep that correlation.", advanced=True, ge=0.5, le=1
    )
    seed: int = seed_setting()


def run(sequences: Sequences, settings: StabilitySettings, progress: Progress, network: Result) -> Result:
    model, measures = Model.behind(network, sequences), CHOSEN[settings.measures]
    sample = Sample.of(model, progress.part(0, 0.05, "Counting transitions"))
    if not sample.enough:
        return without_resampling(model, sample.totals, sample.contributing)
    found = _correlations(sample, measures, settings, progress.part(0.05, 1, "Dropping actors"))
    valid = np.isfinite(found).sum(axis=-1)
    curve = {
        "mean_correlation": ratio(np.nansum(found, axis=-1), valid, np.nan),
        "share_above": ratio((found >= settings.correlation).sum(axis=-1), valid, np.nan),
        "valid_draws": valid,
    }
    passing = (TENTHS / 10 * (curve["share_above"] >= settings.certainty)).max(axis=1)
    cs = np.where(valid.any(axis=1), passing, np.nan)
    definition = (
        f"the largest share of actors that can be dropped while {100 * settings.certainty:g}% of the resamples still "
        f"correlate at least {settings.correlation:g} with the whole log’s centralities"
    )
    frame = tidy({"measure": measures, "drop": TENTHS / 10}, curve)
    return Result(
        reading=(*_reading(measures, cs), f"The coefficient (CS) is {definition}."),
        methods=f"{model_methods(model)} {centrality_methods(model)} We dropped 10% to 90% of the actors at random, "
        f"{settings.iterations:,} times at each step, and report the correlation stability coefficient (Epskamp et "
        f"al., 2018): {definition}.",
        references=(references.TNA, references.STABILITY),
        figures=_figures(measures, curve, settings),
        tables=(
            Table(
                name="stability",
                title="Stability coefficients",
                frame=tidy({"measure": measures}, {"cs": cs}),
                labels=MEASURE_LABELS | {"cs": "CS coefficient"},
                note=f"CS is {definition}. It should be at least 0.25, and preferably 0.5.",
            ),
            Table(
                name="stability_curve",
                title="Stability curve",
                frame=frame,
                labels=MEASURE_LABELS
                | {"drop": "Share dropped", "share_above": f"Share at or above {settings.correlation:g}"},
                note="A draw in which every node has the same centrality has no correlation and is left out.",
                supplementary=True,
            ),
        ),
        notices=few_actors(sample.contributing),
    )


def estimate(sequences: Sequences, settings: StabilitySettings) -> float:
    each = summing_seconds(sequences) + centrality_seconds(sequences, settings.measures)
    return len(TENTHS) * settings.iterations * each


def _correlations(sample: Sample, measures: tuple[str, ...], settings: StabilitySettings, progress: Progress) -> Floats:
    """[measure, share dropped, resample]."""
    model = sample.model

    def central(totals: Floats) -> Floats:
        return centralities(model.weights(totals), model.settings, measures, progress)

    whole = central(sample.totals[None])

    def agreement(totals: Floats) -> Floats:
        return correlation(central(totals), whole.repeat(len(totals), axis=0))

    found = np.full((len(measures), len(TENTHS), settings.iterations), np.nan)
    for step, dropped in enumerate((TENTHS * sample.actors // 10).tolist()):
        if dropped:  # Dropping nobody would pass by definition.
            blocks = sample.resampled(
                partial(subset_weights, sample.actors, sample.actors - dropped),
                partial(each_network, agreement, progress=progress),
                settings.iterations,
                (settings.seed, step),
                progress.part(step / len(TENTHS), (step + 1) / len(TENTHS)),
            )
            found[:, step] = np.concatenate(blocks).T
    return found


def _figures(measures: tuple[str, ...], curve: dict[str, Floats], settings: StabilitySettings) -> tuple[Curve, ...]:
    def figure(name: str, title: str, caption: str, column: str, y_label: str, rule: float) -> Curve:
        series = tuple(
            Series(label=MEASURE_LABELS[measure], values=values)
            for measure, values in zip(measures, curve[column], strict=True)
            if np.isfinite(values).any()
        )
        return Curve(
            name=name,
            title=title,
            caption=caption,
            x=10 * TENTHS.astype(float),
            series=series,
            x_label="Actors dropped (%)",
            y_label=y_label,
            rules=(Rule(value=rule, label=f"Needed ({rule:g})"),),
        )

    if not curve["valid_draws"].any():
        return ()
    mean = "How closely the centralities of the remaining actors follow the whole log’s. Flatter is more stable."
    share = "A measure’s coefficient is the last step at which its curve is on or above the line."
    kept = f"Share of resamples with r ≥ {settings.correlation:g}"
    return (
        figure(
            "stability_curve", "Stability curve", mean, "mean_correlation", "Mean correlation", settings.correlation
        ),
        figure("stability_shares", "Resamples that pass", share, "share_above", kept, settings.certainty),
    )


def _reading(measures: tuple[str, ...], cs: Floats) -> list[str]:
    verdicts = [
        (cs >= 0.5, "The differences between codes are stable enough to interpret for {}."),
        ((cs >= 0.25) & (cs < 0.5), "Interpret them with caution for {}."),
        (cs < 0.25, "Do not rank the codes by {}: the order depends too much on which actors are in the data."),
        (np.isnan(cs), "Stability is undefined for {}, in which the codes do not differ."),
    ]
    if not (cs >= 0.5).any():
        verdicts[1] = verdicts[1][0], "Interpret the differences between codes with caution for {}."
    names = [IN_WORDS[m] + ("" if np.isnan(v) else f" (CS = {v:g})") for m, v in zip(measures, cs, strict=True)]
    return [text.format(listed(names[i] for i in np.flatnonzero(among))) for among, text in verdicts if among.any()]
