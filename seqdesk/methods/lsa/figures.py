"""The heatmaps, the transition diagram and the lag profile."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from seqdesk.core.figures import Curve, Flags, Heatmap, HeatmapPanel, Network, NetworkPanel, Series
from seqdesk.core.query import Query
from seqdesk.core.result import Result
from seqdesk.core.words import counted
from seqdesk.methods.lsa.cells import CRITICAL_Z, Cells, Floats
from seqdesk.methods.lsa.pooled import FEW_EXPECTED, Z_95
from seqdesk.stats.actors import ratio


class Panel(NamedTuple):
    table: int  # of the Cells
    title: str
    query: Query


def z_heatmap(cells: Cells, panels: Sequence[Panel], name: str = "z", title: str = "z heatmap") -> Heatmap:
    caption = "Adjusted residuals (z) of the pooled counts: above zero, the target follows more often than expected."
    return _heatmap(cells, cells.z, panels, name, title, "z", caption)


def shuffle_heatmap(cells: Cells, panels: Sequence[Panel]) -> Heatmap:
    caption = (
        "How many standard deviations each count lies from its mean in shuffled sessions. Unlike the pooled z, this "
        "allows for each session’s own mix of codes."
    )
    return _heatmap(cells, cells.standing, panels, "z_shuffle", "z against shuffles", "Shuffle z", caption)


def _heatmap(
    cells: Cells, values: Floats, panels: Sequence[Panel], name: str, title: str, label: str, caption: str
) -> Heatmap:
    sizes = abs(values[[panel.table for panel in panels]])
    sizes = sizes[np.isfinite(sizes)]
    doubtful = cells.few_expected & np.isfinite(values) & (values is cells.z)
    marked = cells.significant & ~(_contrary(cells) & (values is cells.z))
    caption += f" Significant: {criterion_words(cells)}."
    if left := int((cells.significant & ~marked)[[panel.table for panel in panels]].sum()):
        caption += (
            f" Left unmarked: {counted(left, 'significant cell')} in which z points the other way than the shuffles."
        )
    return Heatmap(
        name=name,
        title=title,
        caption=caption,
        rows=cells.names,
        columns=cells.names,
        panels=tuple(
            HeatmapPanel(title=heading, values=values[at], bold=marked[at], doubtful=doubtful[at], query=query)
            for at, heading, query in panels
        ),
        row_label="Given",
        column_label="Target",
        value_label=label,
        diverging=True,
        limit=max(4.0, float(np.ceil(np.quantile(sizes, 0.9)))) if len(sizes) else 4.0,  # one huge z must not pale all
        decimals=2 if len(cells.names) <= 8 and len(panels) == 1 else 1,
        doubtful_label=f"Fewer than {FEW_EXPECTED} expected",
    )


def z_misleads(cells: Cells, panels: Sequence[Panel]) -> bool:
    return bool((cells.significant & _contrary(cells))[[panel.table for panel in panels]].any())


def _contrary(cells: Cells) -> Flags:
    return np.sign(cells.z) != np.sign(cells.standing)


def criterion_words(cells: Cells) -> str:
    if not cells.chance:
        return f"z beyond ±{CRITICAL_Z}, uncorrected"
    level = f"{cells.alpha:g}".removeprefix("0")
    return f"shuffle test, {'uncorrected' if cells.correction == 'none' else 'adjusted'} p < {level}"


def diagram(cells: Cells, panels: Sequence[Panel], avoided: bool) -> Network:
    """Arrows bear the pooled z, unless for one of them it points against the shuffle test."""
    tables = [panel.table for panel in panels]
    drawn = cells.significant if avoided else cells.above
    agree = not (drawn & _contrary(cells))[tables].any()
    weights = np.where(drawn, cells.z if agree else cells.standing, 0.0)
    caption = (
        f"Transitions at lag {cells.lags[tables[0]]} that are {'more or less' if avoided else 'more'} frequent than "
        f"chance ({criterion_words(cells)}), labelled with "
    )
    caption += "z." if agree else "the shuffle z, because for some of them the pooled z points the other way."
    return Network(
        name="diagram",
        title="Transition diagram",
        caption=caption if drawn[tables].any() else f"{caption} There are none.",
        nodes=cells.names,
        panels=tuple(NetworkPanel(title=title, weights=weights[at], query=query) for at, title, query in panels),
        look="plain",
        signs=("More often than chance", "Less often than chance") if avoided else None,
        weight_label="z" if agree else "Shuffle z",
    )


def lag_profile(result: Result, names: tuple[str, ...], given: int, target: int) -> Curve:
    """From a result of `lsa`, so that the window can draw any pair at once."""
    counts, frame = result.arrays["counts"], result.table("cells").frame
    rows = frame.iloc[given * len(names) + target :: len(names) ** 2]
    lags = rows["lag"].to_numpy()
    tables = abs(lags) - 1
    totals = np.where(lags > 0, counts[tables, given].sum(axis=1), counts[tables, :, given].sum(axis=1))
    x = np.arange(lags.min(), lags.max() + 1)

    def by_lag(values: Floats) -> Floats:
        placed = np.full(len(x), np.nan)
        placed[lags - x[0]] = values
        return placed

    mean = by_lag(ratio(rows["null_mean"].to_numpy(), totals, np.nan))
    chance = Series(label="Expected", values=mean, dashed=True)
    if "null_sd" in result.arrays:
        spread = result.arrays["null_sd"]
        sd = np.where(lags > 0, spread[tables, given, target], spread[tables, target, given])
        reach = by_lag(Z_95 * ratio(sd, totals, np.nan))
        low, high = np.clip([mean - reach, mean + reach], 0, 1)
        chance = Series(label="Shuffled sessions", values=mean, low=low, high=high, dashed=True)
    marked = by_lag(rows["significant"].to_numpy()) == 1
    observed = f"{names[given]} → {names[target]}"
    return Curve(
        name="profile",
        title="Lag profile",
        caption=f"How likely {names[target]} is at each distance from {names[given]}, beside chance"
        + (" (the mean of the shuffles ± 1.96 standard deviations)." if chance.low is not None else "."),
        x=x.astype(float),
        series=(Series(label=observed, values=by_lag(rows["probability"].to_numpy()), marked=marked), chance),
        x_label="Lag",
        y_label="Probability",
        marked_label="Significant",
    )
