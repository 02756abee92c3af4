"""Each actor's Yule's Q and transitional probabilities, as a table for SPSS or jamovi."""

import re
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from seqdesk.core.categories import constant_within
from seqdesk.core.figures import BarPanel, Bars, Series
from seqdesk.core.progress import Progress
from seqdesk.core.query import Query
from seqdesk.core.result import Notice, Result, Table
from seqdesk.core.sequences import Sequences
from seqdesk.core.words import counted, join_pattern, percent
from seqdesk.methods.lsa import wording
from seqdesk.methods.lsa.cells import Floats, named, reachable, require_pairs
from seqdesk.methods.lsa.margins import margin, unit_pairs
from seqdesk.methods.lsa.pooled import two_by_two, yules_q
from seqdesk.methods.lsa.references import BAKEMAN_QUERA
from seqdesk.methods.lsa.settings import ActorSettings
from seqdesk.stats.actors import Units, ratio
from seqdesk.stats.repeats import Repeats, judge_repeats

if TYPE_CHECKING:
    from scipy.sparse import csc_array

MOST_PAIRS = 2500  # two columns each, within what a spreadsheet takes
MOST_VALUES = 20_000_000
MOST_DRAWN = 25
FEWEST_FOR_MEDIAN = 3
STEM_BYTES = 24  # of each code in a variable's name; SPSS allows 64 in all


def run(sequences: Sequences, settings: ActorSettings, progress: Progress) -> Result:
    reachable(sequences, range(settings.lag, settings.lag + 1))
    repeats, size = judge_repeats(sequences, settings.repeats, keep_scarce=False), sequences.code_count
    units = Units.of(sequences, sequences.grouping(settings.group))
    pairs = unit_pairs(sequences, units, settings.lag, settings.max_time_gap, progress.part(0, 0.3, "Counting pairs"))
    require_pairs(pairs.nnz, settings.max_time_gap)
    starts = margin(pairs, size, "given")
    progress.check()
    if repeats.structural and settings.lag == 1:
        pairs = pairs.multiply(~np.eye(size, dtype=bool).ravel()).tocsc()
    totals = pairs.sum(axis=0)
    seen = int(np.count_nonzero(totals))
    chosen = np.sort(np.argsort(-totals, kind="stable")[: min(seen, MOST_PAIRS, max(MOST_VALUES // len(units), 1))])
    q, probability = _measures(pairs, starts, chosen, settings.min_events, progress.part(0.3, 0.8))
    summary = _summary(sequences.names, chosen, q, settings, progress.part(0.8, 1))
    values = [
        pd.DataFrame({"pairs": pairs.sum(axis=1).astype(np.int64)}),
        pd.DataFrame(q.T, columns=summary.frame["q_column"].tolist(), copy=False),
        pd.DataFrame(probability.T, columns=summary.frame["probability_column"].tolist(), copy=False),
    ]
    return Result(
        reading=_reading(summary.frame, units, settings, repeats),
        methods=f"{_methods(sequences, units, settings)} {repeats.methods}".strip(),
        references=(BAKEMAN_QUERA,),
        figures=_spread(summary),
        tables=(_wide_table(sequences, units, values), summary),
        notices=_notices(q, seen, units, repeats),
    )


def _measures(
    pairs: csc_array, starts: csc_array, cells: np.ndarray, fewest: int, progress: Progress
) -> tuple[Floats, Floats]:
    """Yule's Q and the transitional probability as [cell, unit]. `starts` are the probabilities' denominators."""
    units, size = starts.shape
    rows, total = margin(pairs, size, "given"), pairs.sum(axis=1)
    progress.check()
    columns = margin(pairs, size, "target")
    q, probability = np.empty((2, len(cells), units))
    step = max(200_000 // units, 1)
    for first in range(0, len(cells), step):
        progress(first / len(cells))
        part = slice(first, first + step)
        given, target = np.divmod(cells[part], size)
        wanted = (pairs, cells[part]), (rows, given), (columns, target), (starts, given)
        count, row, column, started = (values[:, at].toarray().T for values, at in wanted)
        enough = np.min([row, column, total - row, total - column], axis=0) >= fewest
        q[part] = np.where(enough, yules_q(*two_by_two(count, row, column, total)), np.nan)
        probability[part] = ratio(count, started * (started >= fewest), np.nan)
    return q, probability


def variable_stems(names: tuple[str, ...], cells: np.ndarray) -> list[str]:
    """For each cell, a name that SPSS accepts after a prefix, and that differs from the others in more than case."""
    short = [re.sub(r"[\W_]+", "", name).encode()[:STEM_BYTES].decode(errors="ignore") for name in names]
    if len({stem.casefold() for stem in short if stem}) < len(names):
        short = [f"{stem}.{number}" for number, stem in enumerate(short, 1)]
    return [f"{short[cell // len(names)]}_{short[cell % len(names)]}" for cell in cells]


def _summary(
    names: tuple[str, ...], cells: np.ndarray, q: Floats, settings: ActorSettings, progress: Progress
) -> Table:
    quartiles = np.full((len(cells), 3), np.nan)
    for place, values in enumerate(q):
        progress(place / len(q))
        if len(known := values[~np.isnan(values)]):
            quartiles[place] = np.quantile(known, [0.25, 0.5, 0.75])
    stems = variable_stems(names, cells)
    frame = pd.DataFrame(
        {
            "lag": settings.lag,
            "given": named(cells // len(names), names),
            "target": named(cells % len(names), names),
            "actors": (~np.isnan(q)).sum(axis=1),
            "positive": (q > 0).sum(axis=1),
            "median": quartiles[:, 1],
            "lower_quartile": quartiles[:, 0],
            "upper_quartile": quartiles[:, 2],
            "q_column": pd.Series([f"Q_{stem}" for stem in stems], dtype="str"),
            "probability_column": pd.Series([f"prob_{stem}" for stem in stems], dtype="str"),
        }
    )
    return Table(
        name="pairs",
        title="Summary by pair",
        frame=frame,
        note="Yule’s Q over the actors that have a value. The full table also names each pair’s variables.",
        labels={"positive": "With Q above 0", "median": "Median Q", "q_column": "Q column"},
        main_columns=("given", "target", "actors", "positive", "median", "lower_quartile", "upper_quartile"),
        query=Query(max_time_gap=settings.max_time_gap),
    )


def _wide_table(sequences: Sequences, units: Units, values: list[pd.DataFrame]) -> Table:
    """With every attribute that has one value in each row."""
    kept = np.flatnonzero(units.of_session >= 0)
    sample = np.empty(len(units), np.int64)
    sample[units.of_session[kept]] = kept
    columns = {"actor": sequences.sessions["actor"].array[sample]}
    taken = {"actor", "session"}.union(*(part.columns for part in values))
    for name, attribute in sequences.attributes.items():
        if constant_within(attribute.iloc[kept], units.of_session[kept]):
            free = f"{name}_value" if name in taken else str(name)
            columns[free] = attribute.array[sample]
    frame = pd.concat([pd.DataFrame(columns), *values], axis=1)
    return Table(
        name="actors",
        title="Values by actor",
        frame=frame,
        note="Q_A_B is Yule’s Q from A to B, and prob_A_B the probability of B after A. Empty means too few events.",
        labels={name: name for name in frame if name not in ("actor", "pairs")},
        supplementary=True,
    )


def _typical(frame: pd.DataFrame) -> pd.DataFrame:
    """The pairs with a value in several rows, and in at least half as many as any pair has, highest median first."""
    known = frame[(frame["actors"] >= FEWEST_FOR_MEDIAN) & (2 * frame["actors"] >= frame["actors"].max())]
    return known.sort_values("median", ascending=False, kind="stable")


def _spread(summary: Table) -> tuple[Bars, ...]:
    rows = _typical(summary.frame).head(MOST_DRAWN)
    if rows.empty:
        return ()
    median, low, high = rows[["median", "lower_quartile", "upper_quartile"]].to_numpy().T
    lag = int(rows["lag"].iloc[0])
    figure = Bars(
        name="spread",
        title="Yule’s Q across actors",
        caption=f"The median and the middle half of the actors’ values at lag {lag}, for the {len(rows)} pairs with "
        "the highest median. Q runs from −1 to 1. This describes; it is no test.",
        categories=tuple(map(join_pattern, zip(rows["given"], rows["target"], strict=True))),
        panels=(BarPanel(series=(Series(values=median, low=low, high=high),)),),
        value_label="Yule’s Q",
        palette="plain",
        dots=True,
        patterns=True,
        query=summary.query_of(rows.index[0]),
    )
    return (figure,)


def _reading(frame: pd.DataFrame, units: Units, settings: ActorSettings, repeats: Repeats) -> tuple[str, ...]:
    row_noun = _row_noun(units)
    findings = []
    for row in _typical(frame).head(1).itertuples():
        sign = "" if repeats.structural or repeats.scarce else f", and is above 0 in {row.positive:,}"
        findings.append(
            f"{row.given} → {row.target} has the highest median Yule’s Q ({row.median:.2f}){sign} of "
            f"{counted(row.actors, 'case')} with enough events."
        )
    return (
        *findings,
        f"Q and the transitional probability of {counted(len(frame), 'pair')} of codes at lag {settings.lag} were "
        f"computed for {counted(len(units), 'case')}, one for each {row_noun}. Saved as a table, they can be related "
        "to other variables in SPSS or jamovi; testing many of them calls for a correction.",
    )


def _row_noun(units: Units) -> str:
    return "actor in each group" if (np.diff(units.actor) == 0).any() else "actor"


def _methods(sequences: Sequences, units: Units, settings: ActorSettings) -> str:
    row = _row_noun(units)
    return (
        f"{wording.counting_methods(sequences, (settings.lag,), settings.max_time_gap)} For each {row} and each pair "
        "of codes that occurred, we computed Yule’s Q and the transitional probability (Bakeman & Quera, 2011). Q was "
        f"treated as missing where a margin of its 2 × 2 table was below {settings.min_events}, and the probability "
        f"where the given code began fewer pairs than that.{units.methods}"
    )


def _notices(q: Floats, seen: int, units: Units, repeats: Repeats) -> tuple[Notice, ...]:
    found = []
    if (empty := np.isnan(q).mean() if q.size else 1.0) > 0.5:
        opening = f"Too little data for each actor: {percent(empty)} of the values of Q are empty."
        found.append(Notice("too_little_data", f"{opening} Merging rare codes helps."))
    if seen > len(q):
        text = f"To keep the table usable, it holds the {len(q):,} most frequent of {seen:,} pairs."
        found.append(Notice("pairs_left_out", text, "info"))
    if left_out := int((units.of_session < 0).sum()):
        text = f"Left out: {counted(left_out, 'session')} with no group. Choose “No groups” to include all."
        found.append(Notice("sessions_left_out", text, "info"))
    if repeats.structural or repeats.scarce:
        how = "cannot" if repeats.structural else "seldom"
        text = f"Codes {how} repeat here, which shifts Q even in random order. Compare it between actors, not with 0."
        found.append(Notice("repeats_shift_q", text))
    return tuple(found)
