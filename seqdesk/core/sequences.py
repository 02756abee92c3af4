"""The one type of data that every method reads."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from seqdesk.core.errors import UserError
from seqdesk.core.long_arrays import repeated
from seqdesk.core.words import counted, natural_key, value_text

MAX_EVENTS = 30_000_000
MAX_CODES = 2_000
MAX_GROUPS = 24
MAPPED_GROUP = ""  # as a setting: the column that was mapped as the group, if any
_COUNTED_AT_ONCE = 250_000  # bincount holds the GIL, and copies its input


@dataclass(frozen=True, eq=False)
class Grouping:
    """Sessions sorted into groups by one attribute."""

    attribute: str
    labels: tuple[str, ...]
    of_session: NDArray[np.int32]  # index into labels; -1 where the session has no value
    derived: bool  # made by a model from these same sequences, so that tests of difference would be circular


@dataclass(frozen=True, eq=False)
class Sequences:
    """Sessions of coded events. Session s is `codes[offsets[s]:offsets[s + 1]]` and is never empty.

    Arrays are contiguous and of exactly the stated types, so that each kernel compiles once. Never write to them.
    """

    codes: NDArray[np.int32]  # index into names
    offsets: NDArray[np.int64]
    names: tuple[str, ...]  # in natural order when imported
    sessions: pd.DataFrame  # a row per session: "actor" and "session", both categorical text
    attributes: pd.DataFrame  # a row per session: categorical text or float64
    times: NDArray[np.float64] | None = None  # seconds; finite, and never falling within a session
    dated: bool = False  # whether times count from 1970 rather than from the start of a recording
    source_rows: NDArray[np.int32] | None = None  # each event's row in the file
    event_columns: pd.DataFrame = field(default_factory=pd.DataFrame)  # a row per event: other mapped columns
    group: str | None = None  # the attribute that was mapped as the group
    repeats_collapsed: bool = False
    derived_attributes: tuple[str, ...] = ()
    derived_by: str | None = None  # for sequences that a model made: "a 3-state hidden Markov model"

    @classmethod
    def from_lists(
        cls,
        sessions: list[list[str]],
        times: list[list[float]] | None = None,
        actors: list[str] | None = None,
        attributes: dict[str, list[Any]] | None = None,
    ) -> Sequences:
        """Sequences from a list of codes for each session; the first attribute is the group."""
        names = sorted({code for session in sessions for code in session}, key=natural_key)
        return cls.from_arrays(
            pd.Categorical([code for session in sessions for code in session], names).codes,
            np.cumsum([0, *map(len, sessions)]),
            tuple(names),
            None if times is None else np.concatenate(times),
            actors,
            attributes,
        )

    @classmethod
    def from_arrays(
        cls,
        codes: Any,
        offsets: Any,
        names: tuple[str, ...],
        times: Any = None,
        actors: Any = None,
        attributes: dict[str, Any] | None = None,
    ) -> Sequences:
        """Sequences with numbered sessions; without `actors`, each session is its own actor."""
        numbers = pd.Series(np.arange(1, len(offsets))).astype(str)
        owners = numbers if actors is None else pd.Series(actors).astype(str)
        values = pd.DataFrame(attributes or {}, index=numbers.index)
        return cls(
            codes=np.array(codes, np.int32),
            offsets=np.array(offsets, np.int64),
            names=names,
            sessions=pd.DataFrame({"actor": owners, "session": numbers}).astype("category"),
            attributes=values.astype(
                {name: float if values[name].dtype.kind in "iuf" else "category" for name in values}
            ),
            times=None if times is None else np.array(times, np.float64),
            group=next(iter(attributes or {}), None),
        )

    @property
    def event_count(self) -> int:
        return len(self.codes)

    @property
    def session_count(self) -> int:
        return len(self.offsets) - 1

    @property
    def code_count(self) -> int:
        return len(self.names)

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    @cached_property
    def names_by_frequency(self) -> tuple[str, ...]:
        blocks = np.array_split(self.codes, self.event_count // _COUNTED_AT_ONCE + 1)
        counts = np.sum([np.bincount(block, minlength=self.code_count) for block in blocks], axis=0)
        return tuple(self.names[code] for code in np.argsort(-counts, kind="stable"))

    @property
    def extent(self) -> str:
        """How much data there is, as part of a sentence."""
        actors = f" from {counted(self.actor_count, 'actor')}" if self.actor_count < self.session_count else ""
        events = f"{counted(self.event_count, 'event')} of {counted(self.code_count, 'code')}"
        return f"{events} in {counted(self.session_count, 'session')}{actors}"

    @cached_property
    def _actors(self) -> tuple[NDArray[np.int32], pd.Index]:
        index, names = pd.factorize(self.sessions["actor"])
        return index.astype(np.int32), names

    @property
    def actor_of_session(self) -> NDArray[np.int32]:
        """Actors are numbered by first appearance, so that renaming them changes no result."""
        return self._actors[0]

    @property
    def actor_names(self) -> pd.Index:
        return self._actors[1]

    @property
    def actor_count(self) -> int:
        return len(self.actor_names)

    @property
    def numeric_attributes(self) -> list[str]:
        return [name for name, values in self.attributes.items() if values.dtype.kind == "f"]

    def take_stock(self) -> None:
        """Count now, on a worker, what the window would otherwise have to count when it first asks."""
        _ = self.lengths, self.names_by_frequency, self._actors

    def session_of_event(self) -> NDArray[np.int32]:
        return repeated(np.arange(self.session_count, dtype=np.int32), self.lengths)

    def session(self, index: int) -> list[str]:
        return [self.names[code] for code in self.codes[self.offsets[index] : self.offsets[index + 1]]]

    def required_times(self) -> NDArray[np.float64]:
        if self.times is None:
            raise UserError("These data have no times. Switch the time limit off, or import them with a time column.")
        return self.times

    def code_index(self, name: str) -> int:
        if name not in self.names:
            raise UserError(f"There is no code “{name}” in these data. Choose one of the codes that they have.")
        return self.names.index(name)

    def attribute(self, name: str) -> pd.Series:
        if name not in self.attributes:
            known = ", ".join(f"“{column}”" for column in self.attributes) or "none"
            raise UserError(f"There is no attribute “{name}” in these data (they have: {known}). Choose another.")
        return self.attributes[name]

    def grouping(self, attribute: str | None = MAPPED_GROUP) -> Grouping | None:
        """The groups that a `group` setting asks for, or None for no groups."""
        name = self.group if attribute == MAPPED_GROUP else attribute
        if name is None:
            return None
        index, values = pd.factorize(self.attribute(name))
        if not 0 < len(values) <= MAX_GROUPS:
            raise UserError(
                f"“{name}” has {len(values):,} different values, and groups need from 1 to {MAX_GROUPS}. "
                "Choose another attribute, or split this one into groups in the Data panel."
            )
        labels = list(map(value_text, values))
        keys = list(values) if values.dtype.kind == "f" else [natural_key(label) for label in labels]
        order = sorted(range(len(labels)), key=keys.__getitem__)
        rank = np.append(np.argsort(order), -1).astype(np.int32)
        return Grouping(name, tuple(labels[i] for i in order), rank[index], name in self.derived_attributes)

    def select(self, keep: NDArray[np.bool_]) -> Sequences:
        """The sessions marked in `keep`, over the same code names."""
        return self.taken(np.flatnonzero(keep), self.lengths[keep], repeated(keep, self.lengths))

    def taken(
        self, sessions: NDArray[np.int64], lengths: NDArray[np.int64], events: NDArray[np.bool_ | np.integer]
    ) -> Sequences:
        """These sessions in this order, with new lengths, made of the events that a mask or an index picks."""
        columns = self.event_columns
        return replace(
            self,
            codes=self.codes[events],
            offsets=np.append(0, np.cumsum(lengths)),
            sessions=self.sessions.take(sessions).reset_index(drop=True),
            attributes=self.attributes.take(sessions).reset_index(drop=True),
            times=None if self.times is None else self.times[events],
            source_rows=None if self.source_rows is None else self.source_rows[events],
            event_columns=columns if columns.empty else columns.iloc[events].reset_index(drop=True),
        )
