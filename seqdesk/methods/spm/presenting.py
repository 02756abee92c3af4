"""Tested patterns as a table, figures and sentences."""

import math

import numpy as np
import pandas as pd

from seqdesk.core.figures import BarPanel, Bars, Series
from seqdesk.core.query import Query
from seqdesk.core.result import Notice, Table
from seqdesk.core.words import counted, p_clause
from seqdesk.methods.spm.settings import PatternSettings
from seqdesk.methods.spm.significance import Family, Floats, Tester, Verdicts
from seqdesk.methods.spm.tree import Indices
from seqdesk.methods.spm.wording import amount, limits_in_words, pattern_heading
from seqdesk.stats.actors import TOO_LITTLE

DRAWN_PATTERNS = 15
FEW_EVENTS = 200
_LABELS = {
    "instance_mean": "Observed",
    "null_mean": "By chance",
    "p_fixed_time": "p, fixed-time",
    "p_synchronized": "p, synchronized",
    "null_mean_fixed_time": "By chance, fixed-time",
    "null_mean_synchronized": "By chance, synchronized",
    "p_paced": "p, paced",
    "null_mean_paced": "By chance, paced",
    "p_adds": "p, adds to longer",
    "absorbing_pattern": "Not shown to add to",
}


def verdict_columns(tester: Tester, verdicts: Verdicts, totals: Indices) -> dict[str, Floats]:
    """Where sessions were cut for the test, what crosses a cut is added to chance as it stands in `totals`."""
    sessions = tester.sequences.session_count
    by_chance = verdicts.null_mean + (totals - verdicts.observed)
    deciding = by_chance[verdicts.deciding]
    columns = {
        "null_mean": deciding / sessions,
        "ratio": np.divide(totals, deciding, out=np.where(totals > 0, np.inf, np.nan), where=deciding > 0),
        "p": verdicts.p[verdicts.deciding],
    }
    for kind, mean, p in zip(tester.kinds, by_chance, verdicts.p, strict=True):
        if len(tester.kinds) > 1:
            suffix = kind.replace("-", "_")
            columns |= {f"null_mean_{suffix}": mean / sessions, f"p_{suffix}": p}
    return columns


def pattern_table(frame: pd.DataFrame, query: Query, tested: bool, by_occurrences: bool) -> Table:
    note = f"Patterns {limits_in_words(query)}. Support: share of sessions. Observed: mean instances per session."
    reach = "instances" if by_occurrences else "support"
    main: tuple[str, ...] = ("pattern", "length", "sessions", "support", "instances", "instance_mean")
    if tested:
        each = [name for name in ("p_fixed_time", "p_synchronized", "p_paced") if name in frame]
        # The p that decides comes before the raw one, so that a narrow window never shows only the raw one.
        main = ("pattern", reach, "instance_mean", "null_mean", "ratio", "p_adjusted", "significant")
        main += (*["redundant"] * ("redundant" in frame), *(each or ["p"]))
        note += " By chance: the same in shuffled sessions."
    labels = {**_LABELS, "pattern": pattern_heading(query)}
    return Table(
        name="patterns", title="Patterns", frame=frame, note=note, labels=labels, main_columns=main, query=query
    )


def frequency_figure(table: Table, by_occurrences: bool) -> tuple[Bars, ...]:
    frame = table.frame
    rows = np.flatnonzero(frame["length"] >= min(frame["length"].max(), 2))[:DRAWN_PATTERNS]
    shown = frame.iloc[rows]
    by_support = not by_occurrences and frame["sessions"].max() > 1
    values = 100 * shown["support"].to_numpy() if by_support else shown["instances"].to_numpy(float)
    label = "Sessions that have it (%)" if by_support else "Instances"
    caption = "The most frequent patterns. Being frequent does not show that a pattern is more than chance."
    return pattern_bars("top_patterns", "Most frequent", caption, shown, table, (Series(values=values),), label)


def chance_figure(table: Table) -> tuple[Bars, ...]:
    frame = table.frame
    redundant = frame.get("redundant", np.zeros(len(frame), bool))
    shown = frame[frame["significant"] & ~redundant].head(DRAWN_PATTERNS)
    series = (
        Series(label="Observed", values=shown["instance_mean"].to_numpy()),
        Series(label="By chance", values=shown["null_mean"].to_numpy()),
    )
    caption = "The significant patterns with the strongest evidence, beside what shuffled sessions have."
    caption += " Those marked as redundant are left out." * bool(redundant.any())
    return pattern_bars("top_patterns", "Beyond chance", caption, shown, table, series, "Instances per session")


def pattern_bars(
    name: str, title: str, caption: str, shown: pd.DataFrame, table: Table, series: tuple[Series, ...], value_label: str
) -> tuple[Bars, ...]:
    """One figure with a row for each pattern in `shown`, or none if there are none."""
    assert table.query
    bars = Bars(
        name=name,
        title=title,
        caption=f"{caption} Patterns {limits_in_words(table.query)}.",
        categories=tuple(shown["pattern"]),
        panels=(BarPanel(series=series),),
        value_label=value_label,
        palette="plain",
        patterns=True,
        query=table.query,
        marked_label="Significant" if series[0].marked is not None else "",
    )
    return (bars,) if len(shown) else ()


def against_chance(row: pd.Series) -> str:
    times = f", {row['ratio']:,.1f} times as many" if 1.05 <= row["ratio"] < math.inf else ""
    return f"{amount(row['instance_mean'])} instances per session against {amount(row['null_mean'])} by chance{times}"


def untested_reading(frame: pd.DataFrame, wanted: bool, by_occurrences: bool) -> list[str]:
    if not len(frame):
        return []
    if wanted:
        threshold = "Minimum occurrences" if by_occurrences else "Minimum support"
        return [
            "None of them can be tested: shuffling cannot change how often patterns like these occur. Lower "
            f"“{threshold}” or raise “Maximum length” to find longer ones."
        ]
    top = frame.iloc[int((frame["length"] > 1).to_numpy().argmax())]
    kind = "of two or more codes " if top["length"] > 1 else ""
    return [
        f"The most frequent {kind}is {top['pattern']}, with {counted(top['instances'], 'instance')} in "
        f"{counted(top['sessions'], 'session')}.",
        "They were not tested against chance, so a pattern may be listed only because its codes are common.",
    ]


def tested_reading(frame: pd.DataFrame, tester: Tester) -> list[str]:
    tested, kept = int(frame["p"].notna().sum()), int(frame["significant"].sum())
    measure = "their pairs of codes explain" if tester.kinds == ("transitions",) else "in shuffled sessions"
    opening = f"Of the {tested:,} that could be tested,"
    if not kept:
        return [
            f"{opening} none is shown to occur more often than {measure}, once the number of possible patterns is "
            "allowed for. That does not show that there are no real patterns; a larger log might reveal some."
        ]
    best = frame.iloc[0]
    removed = f"; chance could account for the other {tested - kept:,}" if tested > kept else ""
    sentences = [
        f"{opening} {kept:,} {'occurs' if kept == 1 else 'occur'} significantly more often than {measure}{removed}.",
        f"The evidence is strongest for {best['pattern']}: {against_chance(best)} "
        f"({p_clause(best['p_adjusted'], 'adjusted p')}).",
    ]
    if "redundant" in frame and (redundant := int(frame["redundant"].sum())):
        sentences.append(
            f"Marked as redundant: {counted(redundant, 'significant pattern')} not shown to add to a longer one."
        )
    if tester.kinds != ("transitions",) and (frame["significant"] & (frame["length"] > 2)).any():
        sentences.append(
            "A longer pattern can pass just because pairs in it are real. To see whether it is more than its pairs, "
            "choose the transition-preserving shuffle under “Chance”."
        )
    return sentences


def testing_notices(tester: Tester, verdicts: Verdicts, frame: pd.DataFrame) -> list[Notice]:
    notices, events = list(tester.repeats.notices), tester.sequences.event_count
    if verdicts.blocks:
        text = (
            f"The sessions are few or very long, so for the test the log was cut into {verdicts.blocks:,} blocks "
            "that were shuffled and counted separately. Occurrences across a cut are listed, but are no evidence."
        )
        notices.append(Notice("cut-into-blocks", text, "info"))
    if events < FEW_EVENTS and not frame["significant"].any():
        text = f"{TOO_LITTLE} well: with {counted(events, 'event')}, only a very strong pattern could pass."
        notices.append(Notice("too_little_data", text))
    if tester.limits.timed and len(tester.kinds) == 1:
        weakness = "activity comes in bursts" if "synchronized" in tester.kinds else "codes have durations of their own"
        text = f"With a time limit, this shuffle alone can pass patterns in a log of random order where {weakness}."
        advice = "" if "transitions" in tester.kinds else " “Automatic” guards against that."
        notices.append(Notice("one-time-null", text + advice))
    if tester.paces:
        text = (
            "In this log, activity comes in bursts and codes also have durations of their own. Neither time-aware "
            "shuffle allows for both, so a pattern must also pass a third, the paced shuffle, which does."
        )
        notices.append(Notice("bursts-and-durations", text, "info"))
    if not tester.exact:
        text = (
            "The published procedure corrects only over the mined patterns, so it can find patterns in pure noise, and "
            f"its p cannot go below 1/{tester.shuffles + 1:,}, so it can miss real ones. Use it to replicate a paper."
        )
        notices.append(Notice("published-procedure", text))
    return notices


def correction_methods(settings: PatternSettings, family: Family) -> str:
    size = f"{family.size:,}" if family.size < 10**12 else f"roughly 10^{round(math.log10(family.size))}"
    over = (
        f"all {size} possible patterns of the lengths tested, with equal weight for each length"
        if settings.procedure == "exact"
        else "the mined patterns only"
    )
    text = f"The false discovery rate was controlled at {settings.alpha:g} (Benjamini & Yekutieli, 2001) over {over}."
    if settings.redundancy:
        text += (
            " A significant pattern was marked as redundant if its instance value less that of a significant pattern "
            "one code longer did not exceed chance, corrected in the same way within that longer pattern."
        )
    return text
