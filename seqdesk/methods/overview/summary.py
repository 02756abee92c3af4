"""Counts, code frequencies and session lengths."""

import numpy as np
import pandas as pd

from seqdesk.core.counting import code_totals
from seqdesk.core.index_plots import SortOrder
from seqdesk.core.progress import Progress
from seqdesk.core.result import Notice, Result, Table
from seqdesk.core.sequences import Sequences
from seqdesk.core.settings import Settings, group_setting, setting
from seqdesk.core.words import counted, listed, quoted
from seqdesk.methods.overview.figures import frequency_bars, length_histogram, position_figures

RARE_EVENTS = 10
DOMINANT_SHARE, DOMINANT_FACTOR = 0.2, 10  # of all events, and times the median actor's
TRAMINER = (
    "Gabadinho, A., Ritschard, G., Müller, N. S., & Studer, M. (2011). Analyzing and visualizing state sequences in R "
    "with TraMineR. Journal of Statistical Software, 40(4), 1–37. https://doi.org/10.18637/jss.v040.i04"
)


class OverviewSettings(Settings):
    group: str | None = group_setting()
    sort: SortOrder = setting(
        "opening",
        "Order of sessions",
        "How the rows of the sequence index plot are sorted.",
        choices={"opening": "By opening codes", "length": "By length", "file": "As imported"},
        drawing=True,
    )


def run(sequences: Sequences, settings: OverviewSettings, progress: Progress) -> Result:
    grouping = sequences.grouping(settings.group)
    groups = {label: grouping.of_session == i for i, label in enumerate(grouping.labels)} if grouping else {}
    codes = _code_frame(sequences)
    sizes, group_codes = [_sizes(sequences)], []
    for place, (label, among) in enumerate(groups.items()):
        progress(0.5 * place / len(groups))
        part = sequences.select(among)
        sizes.append(_sizes(part))
        group_codes.append(_code_frame(part).assign(group=label)[["group", *codes]])
    summary = pd.DataFrame(sizes)
    summary.insert(0, "group", ["All sessions", *groups])
    labels = {"share": "Share of events", "sessions": "Sessions with it"}
    tables = [
        Table(name="summary", title="Counts", frame=summary, note="Lengths are in events."),
        Table(name="codes", title="Codes", frame=codes, labels=labels),
    ]
    if groups:
        frame = pd.concat(group_codes, ignore_index=True)
        tables.append(Table(name="group_codes", title="Codes by group", frame=frame, labels=labels))
    tables.append(Table(name="sessions", title="Sessions", frame=_session_frame(sequences), supplementary=True))
    ungrouped = int((grouping.of_session < 0).sum()) if grouping else 0
    return Result(
        figures=(
            frequency_bars(codes, dict(zip(groups, group_codes, strict=True))),
            length_histogram(sequences),
            *position_figures(sequences, groups, settings.sort, progress.part(0.5, 1)),
        ),
        tables=tuple(tables),
        reading=_reading(sequences, codes, summary[1:]),
        notices=_notices(sequences, codes, ungrouped),
        methods=(
            f"The data comprised {sequences.extent}. We described them by code frequencies, session lengths, "
            "sequence index plots and the distribution of codes by position (Gabadinho et al., 2011)."
        ),
        references=(TRAMINER,),
    )


def _code_frame(sequences: Sequences) -> pd.DataFrame:
    events, sessions = code_totals(sequences)
    return pd.DataFrame(
        {"code": sequences.names, "events": events, "sessions": sessions, "share": events / sequences.event_count}
    )


def _sizes(sequences: Sequences) -> dict[str, float]:
    lengths = sequences.lengths
    return {
        "actors": sequences.actor_count,
        "sessions": sequences.session_count,
        "events": sequences.event_count,
        "mean_length": lengths.mean(),
        "sd_length": lengths.std(ddof=1) if len(lengths) > 1 else np.nan,
        "median_length": float(np.median(lengths)),
        "shortest": int(lengths.min()),
        "longest": int(lengths.max()),
    }


def _session_frame(sequences: Sequences) -> pd.DataFrame:
    frame = sequences.sessions.assign(events=sequences.lengths)
    if sequences.times is not None:
        frame["seconds"] = sequences.times[sequences.offsets[1:] - 1] - sequences.times[sequences.offsets[:-1]]
    clashing = {name: f"{name} (attribute)" for name in sequences.attributes if name in frame}
    return pd.concat([frame, sequences.attributes.rename(columns=clashing)], axis=1)


def _reading(sequences: Sequences, codes: pd.DataFrame, groups: pd.DataFrame) -> tuple[str, ...]:
    lengths = sequences.lengths
    common = codes.nlargest(3, "events")
    sentences = [f"The data hold {sequences.extent}."]
    if lengths.min() < lengths.max():
        sentences.append(
            f"Sessions run from {lengths.min():,} to {lengths.max():,} events, with a median of "
            f"{np.median(lengths):,.10g}."
        )
    if sequences.code_count > 1:
        shares = listed(f"{row.code} ({row.share:.1%})" for row in common.itertuples())
        sentences.append(f"The most frequent codes are {shares}.")
    if len(groups):
        sizes = (f"{row.group} ({counted(row.sessions, 'session')})" for row in groups.itertuples())
        sentences.append(f"{'The groups are' if len(groups) > 1 else 'The only group is'} {listed(sizes, 6)}.")
    return tuple(sentences)


def _notices(sequences: Sequences, codes: pd.DataFrame, ungrouped: int) -> tuple[Notice, ...]:
    notices = []
    if rare := [f"“{code}”" for code in codes.code[codes.events < RARE_EVENTS]]:
        text = (
            f"Fewer than {RARE_EVENTS} events: {listed(rare, 4)}. Little can be learned about so rare a code; "
            "you can merge rare codes in the Data panel."
        )
        notices.append(Notice("rare-codes", text))
    notices += _dominance(sequences, codes)
    if lone := int((sequences.lengths == 1).sum()):
        text = f"{counted(lone, 'session has', 'sessions have')} only one event, and so no transition."
        notices.append(Notice("one-event-sessions", text, "info"))
    if ungrouped:
        text = f"{counted(ungrouped, 'session has', 'sessions have')} no group, and counted only towards the totals."
        notices.append(Notice("ungrouped-sessions", text))
    return tuple(notices)


def _dominance(sequences: Sequences, codes: pd.DataFrame) -> list[Notice]:
    """Course logs hold the teacher's clicks among the students'."""
    events = np.bincount(sequences.actor_of_session, sequences.lengths)
    if events.max() < max(DOMINANT_SHARE * sequences.event_count, DOMINANT_FACTOR * np.median(events)):
        return []
    own = code_totals(sequences.select(sequences.actor_of_session == events.argmax()))[0]
    held = own > codes.events / 2
    most = f", and most of those of {quoted(codes[held].nlargest(3, 'events').code, 3)}" if held.any() else ""
    text = (
        f"One of the {len(events):,} actors has {events.max() / sequences.event_count:.0%} of the events{most}. Pooled "
        "results lean on that actor. If it is a teacher or an administrator, leave it out in the Data panel."
    )
    return [Notice("dominant-actor", text)]
