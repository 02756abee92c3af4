"""Steps that change the codes."""

from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from seqdesk.core.counting import code_totals
from seqdesk.core.long_arrays import repeated
from seqdesk.core.preparation.editing import (
    check_code_count,
    column_of,
    keep_events,
    labelled,
    recoded,
    remove_events,
)
from seqdesk.core.preparation.step import BaseStep, Effect
from seqdesk.core.sequences import Sequences
from seqdesk.core.words import counted, listed, quoted


class RenameCodes(BaseStep):
    """One code renamed, or several merged."""

    kind: Literal["rename-codes"] = "rename-codes"
    codes: tuple[str, ...] = Field(min_length=1)
    to: str = Field(min_length=1)

    def describe(self) -> str:
        if len(self.codes) == 1:
            return f"Rename {quoted(self.codes)} to “{self.to}”"
        return f"Merge {quoted(self.codes, 4)} into “{self.to}”"

    def methods(self) -> str:
        if len(self.codes) == 1:
            return f"The code {quoted(self.codes)} was renamed “{self.to}”."
        return f"The codes {quoted(self.codes)} were merged into “{self.to}”."

    def apply(self, sequences: Sequences) -> tuple[Sequences, Effect]:
        chosen = np.isin(sequences.names, self.codes)
        merged, summary = _merged(sequences, chosen, self.to)
        return merged, Effect(summary, _absent(self.codes, sequences))


class MergeRareCodes(BaseStep):
    kind: Literal["merge-rare-codes"] = "merge-rare-codes"
    percent: float = Field(1.0, gt=0, le=100)
    to: str = Field("Other", min_length=1)

    def describe(self) -> str:
        return f"Merge codes under {self.percent:g}% of events into “{self.to}”"

    def methods(self) -> str:
        return f"Codes that each made up less than {self.percent:g}% of the events were merged into “{self.to}”."

    def apply(self, sequences: Sequences) -> tuple[Sequences, Effect]:
        rare = code_totals(sequences)[0] * 100 < self.percent * sequences.event_count - 1e-6
        if not rare.any():
            return sequences, Effect("No code is that rare.")
        merged, summary = _merged(sequences, rare, self.to)
        return merged, Effect(summary, details=f"Merged: {quoted(np.array(sequences.names)[rare], 50)}.")


class DropCodes(BaseStep):
    kind: Literal["drop-codes"] = "drop-codes"
    codes: tuple[str, ...] = Field(min_length=1)
    split: bool = False  # end the session at a dropped event, rather than join its neighbours

    def describe(self) -> str:
        return f"Drop {quoted(self.codes, 4)}{', ending the session there' if self.split else ''}"

    def methods(self) -> str:
        return f"Events coded {quoted(self.codes)} were removed, and {hole_in_words(self.split)}."

    def apply(self, sequences: Sequences) -> tuple[Sequences, Effect]:
        keep = ~np.isin(sequences.names, self.codes)
        shorter, summary, warning = remove_events(sequences, keep[sequences.codes], self.split)
        return shorter, Effect(summary, f"{_absent(self.codes, sequences)} {warning}".strip())


class JoinColumns(BaseStep):
    """Puts the values of other columns before the code: "Teacher: Ask"."""

    kind: Literal["join-columns"] = "join-columns"
    columns: tuple[str | None, ...] = Field(min_length=1)  # attributes or event columns; None is the actor
    separator: str = ": "

    def describe(self) -> str:
        return f"Join {self._joined()} into one code"

    def methods(self) -> str:
        return f"We joined {self._joined()} into one code."

    def apply(self, sequences: Sequences) -> tuple[Sequences, Effect]:
        joined, unfilled = sequences, []
        for name in reversed(self.columns):
            column, per_event = column_of(sequences, name)
            index, labels = labelled(column)
            values = (index if per_event else repeated(index, sequences.lengths)).astype(np.int64) + 1
            if blank := int(np.count_nonzero(values == 0)):
                unfilled.append(f"“{name}” is empty for {counted(blank, 'event')}, and adds nothing to their code.")
            codes, pairs = pd.factorize(values * joined.code_count + joined.codes)
            check_code_count(len(pairs))
            parts = zip(*np.divmod(pairs, joined.code_count), strict=True)
            names = [(labels[v - 1] + self.separator if v else "") + joined.names[code] for v, code in parts]
            joined = recoded(joined, names, codes)
        summary = f"{counted(sequences.code_count, 'code')} became {joined.code_count:,}."
        return joined, Effect(summary, " ".join(unfilled))

    def _joined(self) -> str:
        return listed([*("the actor" if name is None else f"“{name}”" for name in self.columns), "the code"])


class CollapseRepeats(BaseStep):
    """A run of one code becomes its first event. `prepare` applies it last, since other steps can make new runs."""

    kind: Literal["collapse-repeats"] = "collapse-repeats"

    def describe(self) -> str:
        return "Collapse repeats (always last)"

    def methods(self) -> str:
        return "Consecutive events with the same code were collapsed into the first of them."

    def apply(self, sequences: Sequences) -> tuple[Sequences, Effect]:
        keep = np.append(True, sequences.codes[1:] != sequences.codes[:-1])
        keep[sequences.offsets[:-1]] = True
        collapsed = replace(keep_events(sequences, keep), repeats_collapsed=True)
        repeats = sequences.event_count - collapsed.event_count
        return collapsed, Effect(f"Removed {counted(repeats, 'repeat')} ({repeats / sequences.event_count:.1%}).")


def hole_in_words(split: bool) -> str:
    return "sessions were cut at those places" if split else "the events on either side were treated as adjacent"


def _merged(sequences: Sequences, chosen: np.ndarray, to: str) -> tuple[Sequences, str]:
    events = int(code_totals(sequences)[0][chosen].sum())
    merged = recoded(sequences, [to if pick else name for name, pick in zip(sequences.names, chosen, strict=True)])
    fewer = f" {counted(sequences.code_count, 'code')} became {merged.code_count:,}."
    return merged, f"Recoded {counted(events, 'event')}.{fewer if merged.code_count < sequences.code_count else ''}"


def _absent(codes: tuple[str, ...], sequences: Sequences) -> str:
    absent = [code for code in codes if code not in sequences.names]
    return f"At this step the data have no code {quoted(absent, 4)}." if absent else ""
