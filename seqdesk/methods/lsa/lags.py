"""Lag sequential analysis of the whole log."""

from dataclasses import replace

import numpy as np
import pandas as pd

from seqdesk.core.figures import Figure
from seqdesk.core.progress import Progress
from seqdesk.core.query import Query
from seqdesk.core.result import Notice, Result, Table
from seqdesk.core.sequences import Sequences
from seqdesk.core.words import counted
from seqdesk.methods.lsa import figures, wording
from seqdesk.methods.lsa.cells import LABELS, Arrays, Cells, count_lags, reachable, require_pairs
from seqdesk.methods.lsa.settings import LagSettings
from seqdesk.methods.lsa.shuffling import shuffle_cells, shuffling_seconds
from seqdesk.stats.repeats import Repeats, judge_repeats

MOST_PANELS = 9
MOST_CODES_IN_PANELS = 16


def run(sequences: Sequences, settings: LagSettings, progress: Progress) -> Result:
    lags, within = reachable(sequences, range(1, settings.max_lag + 1)), settings.max_time_gap
    repeats = _repeats(sequences, settings)
    counts = count_lags(sequences, lags, within, progress.part(0, 0.02, "Counting pairs"))
    require_pairs(int(counts.sum()), within)
    arrays = {"counts": counts}
    if settings.criterion == "shuffle":
        stage = progress.part(0.02, 0.97, "Shuffling the sessions")
        arrays |= shuffle_cells(
            sequences, counts, lags, within, repeats, stage, shuffles=settings.shuffles, seed=settings.seed
        )
    return _result(sequences, settings, repeats, arrays, progress)


def revise(sequences: Sequences, settings: LagSettings, progress: Progress, last: Result) -> Result:
    repeats = _repeats(sequences, settings)
    if not all(last.has_notice(notice.name) for notice in repeats.notices):  # saved with other shuffles
        return run(sequences, settings, progress)
    return _result(sequences, settings, repeats, last.arrays, progress)


def estimate(sequences: Sequences, settings: LagSettings) -> float:
    shuffles = settings.shuffles if settings.criterion == "shuffle" else 0
    lags = reachable(sequences, range(1, settings.max_lag + 1))
    return shuffling_seconds(sequences, len(lags), settings.max_time_gap, shuffles)


def _repeats(sequences: Sequences, settings: LagSettings) -> Repeats:
    return judge_repeats(sequences, settings.repeats, keep_scarce=settings.criterion == "shuffle")


def _result(
    sequences: Sequences, settings: LagSettings, repeats: Repeats, arrays: Arrays, progress: Progress
) -> Result:
    cells = Cells(
        names=sequences.names,
        lags=tuple(range(1, len(arrays["counts"]) + 1)),
        counts=arrays["counts"],
        structural=repeats.structural,
        repeats_kept=repeats.kept,
        chance={name: values for name, values in arrays.items() if name != "counts"},
        progress=progress,
        correction=settings.correction,
        alpha=settings.alpha,
    )
    reading = (wording.findings(cells, 0, "At lag 1"), *_later_lags(cells), *wording.disagreements(cells))
    progress.check()
    family = "at all lags" if len(cells.lags) > 1 else "of the table"
    methods, references = wording.cell_methods(cells, settings.shuffles, repeats.methods, family)
    result = Result(
        reading=reading,
        methods=f"{wording.counting_methods(sequences, cells.lags, settings.max_time_gap)} {methods}",
        references=references,
        tables=(_cells_table(cells, settings), _tests_table(cells)),
        notices=(*repeats.notices, *wording.notices(cells, sequences), *_unmet(cells, settings)),
        arrays=arrays,
    )
    progress.check()
    profile = [figures.lag_profile(result, cells.names, *_profile_pair(cells, settings))]
    return replace(result, figures=(*_maps(cells, settings), *(profile if len(profile[0].x) > 1 else [])))


def _later_lags(cells: Cells) -> list[str]:
    if len(cells.lags) == 1:
        return []
    later = (np.array(cells.lags) > 1)[:, None, None]
    opening = f"At {wording.lag_words(cells.lags[1:])}"
    above, below = cells.above & later, cells.below & later
    if not above.any() and not below.any():
        return [f"{opening}, no pair can be told from chance."]
    [clearest] = cells.strongest(above | below, 1)
    text = (
        f"{opening}, {counted(int(above.sum()), 'cell is', 'cells are')} above chance and {below.sum():,} below, most "
        f"clearly {wording.with_counts(cells, [clearest])} at lag {cells.lags[clearest[0]]}."
    )
    if cells.significant[0].any():
        text += " Such effects may merely follow from those at lag 1 (see “Markov order”)."
    return [text]


def _cells_table(cells: Cells, settings: LagSettings) -> Table:
    frame = cells.frame()
    note = wording.cells_note(cells)
    if settings.backwards:
        frame = pd.concat([frame, cells.frame(backwards=True)], ignore_index=True)
        note += " A negative lag reads the same pairs from the later event, and is not a further test."
    deciding = ("null_mean", "p_adjusted") if cells.chance else ("yules_q", "p")
    return Table(
        name="cells",
        title="Transitions and their tests",
        frame=frame,
        note=note,
        labels=LABELS,
        main_columns=("lag", "given", "target", "observed", "expected", "z", *deciding, "direction"),
        query=Query(max_time_gap=settings.max_time_gap),
    )


def _tests_table(cells: Cells) -> Table:
    from scipy.special import chdtrc

    g2, df = np.array([fit.g2 for fit in cells.fits]), np.array([fit.df for fit in cells.fits])
    frame = pd.DataFrame(
        {
            "lag": cells.lags,
            "pairs": [int(fit.observed.sum()) for fit in cells.fits],
            "g2": g2,
            "df": df,
            "p": np.where(df > 0, chdtrc(np.maximum(df, 1), g2), np.nan),
            "above": cells.above.sum(axis=(1, 2)),
            "below": cells.below.sum(axis=(1, 2)),
        }
    )
    return Table(
        name="lags",
        title="Tests by lag",
        frame=frame,
        note="The likelihood-ratio test of each pooled table, as papers report it. Its chi-square p takes events as "
        "independent and sessions as alike, and so is often too small; “Markov order” tests lag 1 against shuffles.",
        labels={"g2": "G²", "p": "Chi-square p", "above": "Cells above chance", "below": "Cells below chance"},
    )


def _maps(cells: Cells, settings: LagSettings) -> list[Figure]:
    panels = [
        figures.Panel(lag - 1, f"Lag {lag}", Query(min_gap=lag, max_gap=lag, max_time_gap=settings.max_time_gap))
        for lag in cells.lags
    ]
    shown = [panels[min(settings.shown_lag, len(panels)) - 1]]
    maps = [figures.z_heatmap(cells, shown), figures.diagram(cells, shown, settings.avoided)]
    if cells.chance:
        maps.insert(0 if figures.z_misleads(cells, shown) else 2, figures.shuffle_heatmap(cells, shown))
    if 1 < len(panels) <= MOST_PANELS and len(cells.names) <= MOST_CODES_IN_PANELS:
        maps.append(figures.z_heatmap(cells, panels, "z_by_lag", "z at every lag"))
    return maps


def _profile_pair(cells: Cells, settings: LagSettings) -> tuple[int, int]:
    """The codes chosen; for any that is not, the one that makes the pair furthest above chance at lag 1."""
    names = np.array(cells.names, object)
    rows, columns = (
        names == name if name in cells.names else np.ones(len(names), bool)
        for name in (settings.given, settings.target)
    )
    standing = np.where(np.outer(rows, columns), np.nan_to_num(cells.standing[0], nan=-1e9), -np.inf)
    return divmod(int(standing.argmax()), len(names))


def _unmet(cells: Cells, settings: LagSettings) -> list[Notice]:
    found, last = [], cells.lags[-1]
    if last < settings.max_lag:
        found.append(Notice("lags_cut", f"No session is long enough for a lag beyond {last}.", "info"))
    if last < settings.shown_lag:
        found.append(Notice("lag_not_counted", f"Lag {last} is drawn, being the longest that was counted.", "info"))
    for name in sorted({settings.given, settings.target} - {None, *cells.names}, key=str):
        text = f"There is no code “{name}” in these data, so the lag profile shows the strongest pair instead."
        found.append(Notice("unknown_code", text))
    return found
