"""What the Data panel shows of the prepared data, counted on a worker."""

from dataclasses import dataclass

import pandas as pd

from seqdesk.core.categories import constant_within
from seqdesk.core.counting import code_totals
from seqdesk.core.result import Table
from seqdesk.core.sequences import Sequences
from seqdesk.core.words import counted, listed, natural_key
from seqdesk.ui.widgets.session_list import size_in_words

MOST_LISTED = 6


@dataclass(frozen=True, eq=False)
class Summary:
    sequences: Sequences
    size: str
    events: dict[str, int]  # by code
    attributes: Table


def summarise(sequences: Sequences) -> Summary:
    rows = [
        (name, "The group" if name == sequences.group else _level(values, sequences), _values(values, "session"))
        for name, values in sequences.attributes.items()
    ]
    rows += [(name, "Per event", _values(values, "event")) for name, values in sequences.event_columns.items()]
    attributes = Table(
        name="attributes", title="Attributes", frame=pd.DataFrame(rows, columns=["name", "kind", "values"])
    )
    events = dict(zip(sequences.names, code_totals(sequences)[0].tolist(), strict=True))
    return Summary(sequences, size_in_words(sequences), events, attributes)


def _level(values: pd.Series, sequences: Sequences) -> str:
    shared = sequences.actor_count < sequences.session_count and constant_within(values, sequences.actor_of_session)
    return "Per actor" if shared else "Per session"


def _values(values: pd.Series, unit: str) -> str:
    blank = int(values.isna().sum())
    if blank == len(values):
        return "all empty"
    if values.dtype.kind == "f":
        text = f"{values.min():,.6g} to {values.max():,.6g}"
    else:
        distinct = values.dropna().unique()
        few = len(distinct) <= MOST_LISTED
        text = listed(sorted(map(str, distinct), key=natural_key)) if few else f"{len(distinct):,} different values"
    return f"{text}; empty for {counted(blank, unit)}" if blank else text
