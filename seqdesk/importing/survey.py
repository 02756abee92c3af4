"""What a column looks like, judged on a sample of rows."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from seqdesk.core.progress import Progress
from seqdesk.importing.labels import (
    MISSING_VALUE,
    NO_ID_WORDS,
    NOTHING,
    Labels,
    gaps_to_fill,
    labels_of,
    matching,
    merged_spellings,
)
from seqdesk.importing.missing_ids import likely_meaning
from seqdesk.importing.numbers import numbers_in
from seqdesk.importing.ordering import Runs
from seqdesk.importing.sampling import sampled_rows
from seqdesk.importing.table import FILE, SHEET, Column, Fault, Table, flags, is_blank, spread
from seqdesk.importing.time_shapes import NO_DATE, OPEN, take_apart
from seqdesk.importing.times import is_spreadsheet_date, is_unix_time, written_times
from seqdesk.importing.vocabulary import affinity

TICKED = "1([.,]0+)?|true|t|yes|y|[x✓✔☑☒✅√●•○是]\ufe0f?|s[ií]|sim|oui|ja|wahr|vrai|verdadei?ro|vero|waar"
UNTICKED = r"0([.,]0+)?|false|f|no|n|☐|否|não|non|nein|nee|falsch|faux|falso|onwaar"
Key = NDArray[np.intp]


class Seen:
    """One column of the sample."""

    def __init__(self, name: str, table: Table, rows: NDArray[np.intp], progress: Progress) -> None:
        self.name, self._whole, self._rows, self._progress = name, table.columns[name], rows, progress
        self._column, self._parts = self._whole.take(rows).pruned(), table.parts[rows]

    def named(self, *meanings: str) -> float:
        """How surely its name has one of these meanings. Columns that SeqDesk added are judged otherwise."""
        return 0.0 if self.name in (FILE, SHEET) else max(affinity(self.name, meaning) for meaning in meanings)

    @cached_property
    def labels(self) -> Labels:
        return self._written.without(MISSING_VALUE)

    @cached_property
    def _written(self) -> Labels:
        return self._labels_of(self._column)

    def _labels_of(self, column: Column) -> Labels:
        labels = labels_of(column, NOTHING, self._progress)
        return merged_spellings(labels, self._progress) if len(labels.names) < 1_000 else labels

    @cached_property
    def ids(self) -> NDArray[np.int32]:
        """Each row's value, filled down where the column is written that way."""
        ids = self._written
        if (gaps := gaps_to_fill(self._column, self._parts)).any():  # the value above may be outside the sample
            written = np.flatnonzero(~self._whole.blank())
            above = written[np.searchsorted(written, self._rows, side="right") - 1]
            ids = self._labels_of(self._whole.take(np.where(gaps, above, self._rows)).pruned())
        named = ids.without(NO_ID_WORDS)
        return named.index if named is ids or likely_meaning(ids, False) == "missing" else ids.index

    @property
    def distinct(self) -> int:
        return len(self.labels.names)

    @cached_property
    def filled(self) -> int:
        return int((self.labels.index >= 0).sum())

    @cached_property
    def examples(self) -> pa.Array:
        return spread(self.labels.names, 200)

    @cached_property
    def length(self) -> float:
        return float(pc.mean(pc.utf8_length(self.examples)).as_py() or 0)

    @cached_property
    def numbers(self) -> NDArray[np.float64] | None:
        """Of its different values, if nearly all are numbers."""
        if not self._has_digits or np.isnan(some := numbers_in(self.examples, self._progress)).mean() > 0.1:
            return None
        return some if len(some) == self.distinct else numbers_in(self.labels.names)

    @cached_property
    def _has_digits(self) -> bool:
        return bool(matching(self.examples, ".*[0-9].*").any())

    @cached_property
    def whole(self) -> bool:
        return self.numbers is not None and not (self.numbers % 1 > 0).any()

    @cached_property
    def change_rate(self) -> float:
        index = self.ids[self.ids >= 0]
        return float((index[1:] != index[:-1]).mean()) if len(index) > 1 else 0.0

    @cached_property
    def counts_up(self) -> bool:
        return self.whole and self.ranks is not None and int((np.diff(self.ranks) == 1).sum()) > 0.7 * (self.filled - 1)

    @cached_property
    def id_like(self) -> bool:
        return self.distinct > 0 and float(matching(self.examples, r".*[0-9@].*").mean()) > 0.9

    @cached_property
    def ticks(self) -> bool:
        """Whether it holds nothing but yes and no, in any spelling, with perhaps a rare count."""
        if not 0 < self.distinct <= 8:
            return False
        known = matching(self.labels.names, f"{TICKED}|{UNTICKED}")
        counts = matching(self.labels.names, "[2-9]")
        return bool((known | counts).all() and self.labels.counts()[counts].sum() <= 0.05 * self.filled)

    def has_only_ticks(self) -> bool:
        """Whether rows beyond the sample bring ticks and nothing else, apart from the header's own cell."""
        values = Column.of(self._whole.values).values
        ticks = matching(values, rf"\s*({TICKED})\s*")
        return bool(ticks.any() and (~ticks & ~flags(is_blank(values))).sum() <= 1)

    @cached_property
    def ticked(self) -> NDArray[np.bool_]:
        return np.append(~matching(self.labels.names, UNTICKED), False)[self.labels.index]

    @cached_property
    def time_kind(self) -> str:
        """stamp, date, clock, number, or "" for no time."""
        if not self._has_digits:
            return ""
        if self.length < 4:
            return "" if self.numbers is None else "number"
        stamps, written = written_times(self.examples)
        if written.mean() >= 0.8 and (self.numbers is None or self.named("time") or self.length > 8):
            dated = stamps.dates[written] != NO_DATE
            return "clock" if dated.mean() < 0.5 else "stamp" if stamps.seconds[written].any() else "date"
        if self.numbers is None:
            return ""
        if is_unix_time(self.numbers) and (self.named("time") or self._busy):
            return "stamp"
        if self.named("time") and is_spreadsheet_date(self.numbers):
            return "date" if self.whole else "stamp"
        return "number"

    @property
    def _busy(self) -> bool:
        """Long ids look like Unix times, but repeat, and do not lie close together."""
        assert self.numbers is not None
        close = np.nanmax(self.numbers) < 1.1 * np.nanmin(self.numbers)
        return bool(self.distinct > 0.3 * self.filled and close and not self.named("actor", "session", "private"))

    @property
    def is_time(self) -> bool:
        return self.time_kind in ("stamp", "date", "clock")

    @cached_property
    def ranks(self) -> NDArray[np.float64] | None:
        """For each row a number that orders it; None where that needs more than a glance."""
        values = self.numbers
        if values is None and self.is_time:
            stamps = take_apart(self.labels.names, Progress())
            values = None if (stamps.dates >= OPEN).any() else stamps.dates.clip(0) * 1e5 + stamps.seconds
        return None if values is None else np.append(values, np.nan)[self.labels.index]

    def constant_within(self, key: Key) -> bool:
        return is_constant_within(self.labels.index, key)


class Survey:
    def __init__(self, table: Table, progress: Progress) -> None:
        rows = sampled_rows(table)
        sound = table.faults[rows] == Fault.NONE
        self.complete = table.complete and len(rows) == len(table)
        rows = rows[sound] if sound.any() else rows
        self.rows = len(rows)
        self.by_name = {name: Seen(name, table, rows, progress) for name in table.columns}

    def columns(self, apart_from: Iterable[str] = ()) -> list[Seen]:
        taken = set(apart_from)
        return [seen for seen in self.by_name.values() if seen.name not in taken]

    def key(self, names: Iterable[str]) -> Key:
        """A number for each combination of these columns' values."""
        key = np.zeros(self.rows, np.intp)
        for name in names:
            key = pd.factorize(key * (self.rows + 2) + self.by_name[name].ids + 1)[0]
        return key

    def in_blocks(self, names: Iterable[str]) -> bool:
        """Whether rows with the same values in these columns stand together."""
        key = self.key(names)
        return bool(np.count_nonzero(np.diff(key)) == key.max())

    def runs(self, names: Iterable[str]) -> Runs:
        return Runs.of(self.key(names), np.ones(self.rows, bool))


def is_constant_within(index: NDArray[np.integer], key: NDArray[np.integer]) -> bool:
    """Whether rows with one key have one value, where they have any."""
    values, keys = index[index >= 0], key[index >= 0]
    one = np.zeros(key.max(initial=0) + 1, index.dtype)
    one[keys] = values
    return bool((one[keys] == values).all())
