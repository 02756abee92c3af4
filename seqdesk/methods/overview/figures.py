"""The overview's figures."""

import numpy as np
import pandas as pd

from seqdesk.core.figures import BarPanel, Bars, Distribution, Flags, Histogram, IndexPlot, Rule, Series
from seqdesk.core.index_plots import SortOrder, distribution_panel, index_panel, shown_positions, shown_sessions
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences

MOST_BARS = 50
MOST_BINS = 40


def frequency_bars(codes: pd.DataFrame, group_codes: dict[str, pd.DataFrame]) -> Bars:
    rows = codes.nlargest(MOST_BARS, "events").index
    if len(group_codes) > 1:
        series = tuple(
            Series(label=label, values=100 * part.share[rows].to_numpy()) for label, part in group_codes.items()
        )
        value_label, caption = "Share of the group’s events (%)", "Each code’s share of the events in each group."
    else:
        series = (Series(values=codes.events[rows].to_numpy(float)),)
        value_label, caption = "Events", "The number of events of each code."
    return Bars(
        name="code_frequencies",
        title="Code frequencies",
        caption=caption + (f" The {MOST_BARS} most frequent codes are shown." if len(codes) > MOST_BARS else ""),
        categories=tuple(codes.code[rows]),
        panels=(BarPanel(series=series),),
        value_label=value_label,
    )


def length_histogram(sequences: Sequences) -> Histogram:
    lengths = sequences.lengths
    shortest, longest, median = int(lengths.min()), int(lengths.max()), float(np.median(lengths))
    skewed = longest > 20 * median and longest > 2 * MOST_BINS
    if skewed:
        edges = np.unique(np.rint(np.geomspace(shortest, longest + 1, MOST_BINS // 2))) - 0.5
    else:
        width = -(-(longest + 1 - shortest) // MOST_BINS)
        edges = np.arange(shortest, longest + 1 + width, width) - 0.5
    return Histogram(
        name="session_lengths",
        title="Session lengths",
        caption="The number of sessions by their length" + (", on a logarithmic axis." if skewed else "."),
        edges=edges,
        heights=np.histogram(lengths, edges)[0].astype(float),
        x_label="Events in the session",
        y_label="Sessions",
        scale="log" if skewed else "linear",
        rules=(Rule(value=median, label=f"Median {median:,.10g}"),),
    )


def position_figures(
    sequences: Sequences, groups: dict[str, Flags], sort: SortOrder, progress: Progress
) -> tuple[IndexPlot, Distribution]:
    positions = shown_positions(sequences)
    parts = groups or {"": np.ones(sequences.session_count, bool)}
    rows, shares = [], []
    for place, (label, among) in enumerate(parts.items()):
        progress(place / len(parts))
        rows.append(index_panel(sequences, shown_sessions(sequences, sort, among), positions, int(among.sum()), label))
        shares.append(distribution_panel(sequences, positions, among, label))
    cut = (
        f" The few sessions of over {positions:,} events are cut there." if positions < sequences.lengths.max() else ""
    )
    return (
        IndexPlot(
            name="sequence_index",
            title="Sequence index plot",
            caption="Each row is a session, read from left to right; colour is the code." + cut,
            panels=tuple(rows),
        ),
        Distribution(
            name="distribution",
            title="Distribution by position",
            caption="The share of each code at each position, among the sessions that are still running." + cut,
            names=sequences.names,
            panels=tuple(shares),
        ),
    )
