"""Steps that give sessions new attributes."""

import unicodedata
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field, model_validator

from seqdesk.core.errors import UserError
from seqdesk.core.preparation.step import BaseStep, Effect
from seqdesk.core.sequences import MAX_GROUPS, Sequences
from seqdesk.core.words import counted, listed, quoted


class AttachAttributes(BaseStep):
    """A table with a row per actor. The step holds the table, so that the project needs no other file."""

    kind: Literal["attach-attributes"] = "attach-attributes"
    actors: tuple[str, ...]
    columns: dict[str, tuple[str | float | None, ...]] = Field(min_length=1)  # a column with no text is numeric

    @model_validator(mode="after")
    def _one_value_per_actor(self) -> Self:
        if any(len(values) != len(self.actors) for values in self.columns.values()):
            raise ValueError("every column needs a value for each actor")
        if len(set(self.actors)) < len(self.actors):
            raise ValueError("an actor is listed twice")
        return self

    def describe(self) -> str:
        return f"Attach {quoted(self.columns, 4)} by actor"

    def methods(self) -> str:
        return f"We added {quoted(self.columns)} to each actor’s sessions from a separate table."

    def apply(self, sequences: Sequences) -> tuple[Sequences, Effect]:
        _require_new(sequences, list(self.columns))
        names = sequences.actor_names.tolist()
        rows = matching_rows(names, self.actors)
        if (rows < 0).all():
            raise UserError("No actor in the data is in the table. Choose the table’s column that names the actors.")
        added = {name: _column(values).take(rows[sequences.actor_of_session]) for name, values in self.columns.items()}
        attributes = pd.concat([sequences.attributes, pd.DataFrame(added)], axis=1)
        missing = [names[actor] for actor in np.flatnonzero(rows < 0)]
        spare = [self.actors[row] for row in np.setdiff1d(np.arange(len(self.actors)), rows)]
        summary = f"Matched {len(names) - len(missing):,} of {counted(len(names), 'actor')}."
        if spare:
            summary += f" {counted(len(spare), 'row')} of the table matched nobody."
        warning = f"The table has no row for {counted(len(missing), 'actor')}, whose values stay empty."
        lists = (("Not in the table", missing), ("Only in the table", spare))
        details = "\n".join(f"{title}: {listed(found, 200)}." for title, found in lists if found)
        return replace(sequences, attributes=attributes), Effect(summary, warning if missing else "", details)


class GroupNumbers(BaseStep):
    """Sorts sessions into groups by a numeric attribute. A value equal to a cut goes to the lower group."""

    kind: Literal["group-numbers"] = "group-numbers"
    attribute: str
    name: str = Field(min_length=1)
    groups: int = Field(2, ge=2, le=MAX_GROUPS)  # of about equally many actors, unless there are `cuts`
    cuts: tuple[float, ...] = Field((), max_length=MAX_GROUPS - 1)

    def describe(self) -> str:
        return f"Split “{self.attribute}” {self._where()} as “{self.name}”"

    def methods(self) -> str:
        return f"We split “{self.attribute}” {self._where()} to form the groups of “{self.name}”."

    def apply(self, sequences: Sequences) -> tuple[Sequences, Effect]:
        _require_new(sequences, [self.name])
        values = numbers_of(sequences, self.attribute)
        known = ~np.isnan(values)
        # Each actor counts once, or the busiest would decide where the median lies.
        units = pd.DataFrame({"actor": sequences.actor_of_session, "value": values})[known].drop_duplicates()
        cuts = np.unique(self.cuts) if self.cuts else _even_cuts(units["value"].to_numpy(), self.groups)
        sizes = np.bincount(np.searchsorted(cuts, units["value"]), minlength=len(cuts) + 1)
        if np.count_nonzero(sizes) < 2:
            raise UserError(f"All values of “{self.attribute}” would fall into one group. Choose other cut points.")
        labels = _group_labels(cuts)
        groups = pd.Categorical.from_codes(np.where(known, np.searchsorted(cuts, values), -1), labels)
        attributes = pd.concat([sequences.attributes, pd.DataFrame({self.name: groups})], axis=1)
        warnings = [f"Equal values allow only {len(labels)} groups."] * (not self.cuts and len(labels) < self.groups)
        if not known.all():
            warnings.append(f"No value, and so no group, for {counted(int((~known).sum()), 'session')}.")
        unit = "actor" if units["actor"].is_unique else "value"
        summary = "; ".join(
            f"{label}: {counted(size, unit)}" for label, size in zip(labels, sizes.tolist(), strict=True)
        )
        return replace(sequences, attributes=attributes), Effect(f"{summary}.", " ".join(warnings))

    def _where(self) -> str:
        if self.cuts:
            return f"at {listed(f'{cut:.12g}' for cut in sorted(set(self.cuts)))}"
        return "at the actors’ median" if self.groups == 2 else f"into {self.groups} groups of equally many actors"


class ChooseGroup(BaseStep):
    """Sets the attribute by which analyses compare, unless their own settings name another."""

    kind: Literal["choose-group"] = "choose-group"
    attribute: str

    def describe(self) -> str:
        return f"Use “{self.attribute}” as the group"

    def methods(self) -> str:
        return ""

    def apply(self, sequences: Sequences) -> tuple[Sequences, Effect]:
        grouping = sequences.grouping(self.attribute)
        assert grouping
        summary = f"{counted(len(grouping.labels), 'group')}: {listed(grouping.labels, 6)}."
        return replace(sequences, group=self.attribute), Effect(summary)


def numbers_of(sequences: Sequences, attribute: str) -> NDArray[np.float64]:
    values = sequences.attribute(attribute)
    if values.dtype.kind != "f":
        raise UserError(f"“{attribute}” holds text, not numbers. Choose a numeric attribute.")
    return values.to_numpy()


def matching_rows(names: list[str], table: tuple[str, ...]) -> NDArray[np.int64]:
    """Each name's row in the table, or -1. Case, spacing and leading zeros may differ where that confuses nobody."""
    exact = {name: row for row, name in enumerate(table)}
    theirs, ours = [_loosely(name) for name in table], [_loosely(name) for name in names]
    in_table, in_data = Counter(theirs), Counter(ours)
    loose = {key: row for row, key in enumerate(theirs) if in_table[key] == in_data[key] == 1}
    return np.array([exact.get(name, loose.get(key, -1)) for name, key in zip(names, ours, strict=True)], np.int64)


def _loosely(name: str) -> str:
    plain = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    return plain.lstrip("0") if plain.isdigit() else plain  # spreadsheets strip an id's zeros


def _column(values: tuple[str | float | None, ...]) -> np.ndarray | pd.Categorical:
    """With one more, empty value at the end, which row -1 picks."""
    if any(isinstance(value, str) for value in values):
        return pd.Categorical([*(None if value is None else str(value) for value in values), None])
    return np.array([*values, None], float)


def _require_new(sequences: Sequences, names: list[str]) -> None:
    if taken := [name for name in names if name in sequences.attributes or name in sequences.event_columns]:
        raise UserError(f"The data already have {quoted(taken)}. Use another name, or leave that column out.")


def _even_cuts(values: NDArray[np.float64], groups: int) -> NDArray[np.float64]:
    """Values of the data themselves, so that each label states exactly who is in its group."""
    if not len(values):
        return np.empty(0)
    cuts = np.unique(np.quantile(values, np.arange(1, groups) / groups, method="inverted_cdf"))
    return cuts[cuts < values.max()]


def _group_labels(cuts: NDArray[np.float64]) -> list[str]:
    """Numbered, so that groups sort from low to high."""
    texts = [f"{cut:.12g}" for cut in cuts]
    ranges = [f"up to {texts[0]}", *(f"over {a} to {b}" for a, b in pairwise(texts)), f"over {texts[-1]}"]
    return [f"{place} ({text})" for place, text in enumerate(ranges, 1)]
