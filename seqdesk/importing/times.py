"""Time columns as seconds."""

import datetime
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from seqdesk.core.errors import UserError
from seqdesk.core.parallel import map_blocks
from seqdesk.core.progress import Progress
from seqdesk.importing.account import Account
from seqdesk.importing.labels import MISSING_ID, filled_down, gaps_to_fill, matching, tidy
from seqdesk.importing.numbers import numbers_in
from seqdesk.importing.ordering import Runs
from seqdesk.importing.table import Column, Mask, picked, row_blocks
from seqdesk.importing.time_shapes import NO_DATE, OPEN, Stamps, take_apart
from seqdesk.importing.vocabulary import unit_in

HOUR, DAY = 3_600, 86_400
UNIT_SECONDS = {"s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60, "h": HOUR, "days": DAY}
_UNIT_LABELS = ("Seconds", "Milliseconds", "Microseconds", "Nanoseconds", "Minutes", "Hours", "Days")
_ORDER_LABELS = {
    "day-first": "Day first (03/04 is 3 April)",
    "month-first": "Month first (03/04 is March 4)",
    "year-first": "Year first (24/03/04 is 4 March 2024)",
}
_UNIX_TIMES = (3e8, 4e9)  # 1979 to 2096
_SPREADSHEET_DAYS = (29_000, 73_000)  # 1979 to 2099
_SPREADSHEET_1970 = 25_569
Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Times:
    seconds: Floats  # for each row; NaN where there is none
    dated: bool
    clock: bool = False  # written as a time of day
    hourless: bool = False  # written as minutes and seconds


def is_unix_time(numbers: Floats) -> str | None:
    """The unit in which these numbers would be recent dates."""
    typical = np.nanmedian(numbers[:: len(numbers) // 10_000 + 1]) if np.isfinite(numbers).any() else 0
    fitting = (u for u in ("s", "ms", "us", "ns") if _UNIX_TIMES[0] < typical * UNIT_SECONDS[u] < _UNIX_TIMES[1])
    return next(fitting, None)


def is_spreadsheet_date(numbers: Floats) -> bool:
    return bool(_SPREADSHEET_DAYS[0] < np.nanmin(numbers) <= np.nanmax(numbers) < _SPREADSHEET_DAYS[1])


def written_times(values: pa.Array) -> tuple[Stamps, Mask]:
    """A sample of texts taken apart, and which of them are dates or clock times."""
    stamps = take_apart(values, Progress())
    days = [[_day(int(date), order) for order in _ORDER_LABELS] for date in stamps.dates]
    possible = ~np.isnan(np.reshape(days, (-1, len(_ORDER_LABELS)))).all(axis=1)
    return stamps, np.isfinite(stamps.seconds) & (possible | (stamps.dates == NO_DATE))


def read_times(
    names: tuple[str, ...], runs: Runs, placed: Mask, account: Account, usual_order: str, progress: Progress
) -> Times:
    """One column of times, or the sum of a date and a time of day. `placed` marks the rows of `runs`."""
    parts: list[Times] = []
    for place, name in enumerate(names):
        stage = progress.part(place / len(names), (place + 1) / len(names))
        column = account.table.columns[name]
        if len(names) > 1 and place == 0:  # a date is often written only where it changes
            gaps = gaps_to_fill(column, account.table.parts)
            column = Column(filled_down(column.index, gaps, account.table.parts), column.values)
        reader = _Reader(name, column, runs, placed, account, usual_order, after_date=any(part.dated for part in parts))
        parts.append(reader.times(stage))
    if len(parts) == 1:
        return parts[0]
    total = sum(part.seconds % DAY if part.dated and parts[0].dated else part.seconds for part in parts[1:])
    return Times(parts[0].seconds + total, any(part.dated for part in parts))


@dataclass(frozen=True, eq=False)
class _Reader:
    name: str
    column: Column
    runs: Runs
    placed: Mask
    account: Account
    usual_order: str  # of the program that wrote the file, or ""
    after_date: bool

    def times(self, progress: Progress) -> Times:
        filled = self.placed & ~self.column.blank()
        sample = self.column.cells(_some_of(filled, 300))
        written = written_times(sample)[1]
        as_text = written.sum() >= (np.isfinite(numbers_in(sample)) & ~written).sum()
        times = self._written(sample, progress) if as_text else self._counted(progress)
        self._check_readable(filled, times.seconds)
        return times

    def _check_readable(self, filled: Mask, seconds: Floats) -> None:
        failed = filled & np.isnan(seconds)
        tried = _some_of(failed, 1_000)
        wrong = tried[~matching(tidy(self.column.cells(tried)), MISSING_ID)]
        if len(wrong) * np.count_nonzero(failed) > 0.1 * np.count_nonzero(filled) * len(tried):
            raise UserError(
                f"“{self.name}” does not hold times: row {self.account.table.numbers[wrong[0]]} has "
                f"“{self.column.cells(wrong[:1])[0].as_py()[:60]}”. Choose another time column or none, "
                "or write the times like 2024-01-31 14:05:00."
            )

    @cached_property
    def _used(self) -> Mask:
        """For each of the column's values."""
        used = np.zeros(len(self.column.values), bool)
        for block in row_blocks(len(self.placed)):
            used[self.column.index[block][self.placed[block]]] = True
        return used

    def _counted(self, progress: Progress) -> Times:
        numbers = np.where(self._used, numbers_in(self.column.values, progress), np.nan)
        if unit := is_unix_time(numbers):
            seconds = numbers * UNIT_SECONDS[unit]
            # Programs write 0 or -1 for "no time", which would be sorted decades before the rest.
            return Times(np.where(seconds > DAY, seconds, np.nan)[self.column.index], True)
        unit, serial = unit_in(self.name), is_spreadsheet_date(numbers)
        if self.after_date and np.nanmax(numbers) <= 1:
            unit = "days"
        if unit is None or self.account.recipe.time_unit:
            labels = dict(zip(UNIT_SECONDS, _UNIT_LABELS, strict=True))
            labels["days"] = "Days, as a spreadsheet counts dates" if serial else "Days"
            finding = f"The times in “{self.name}” are plain numbers."
            unit = self.account.ask("time_unit", finding, "What do they count?", labels, unit or "days" * serial or "s")
        if serial and unit == "days":
            return Times(np.round((numbers - _SPREADSHEET_1970) * DAY, 3)[self.column.index], True)
        return Times((numbers * UNIT_SECONDS[unit])[self.column.index], False)

    def _written(self, sample: pa.Array, progress: Progress) -> Times:
        stamps = take_apart(self.column.values, progress)
        readable = np.isfinite(stamps.seconds) & self._used
        with_date = readable & (stamps.dates != NO_DATE)
        if 2 * np.count_nonzero(with_date) <= np.count_nonzero(readable):
            return self._clock_times(stamps, readable & ~with_date)
        if 0 < np.count_nonzero(stamps.zoned & with_date) < np.count_nonzero(with_date):
            self.account.tell("zones", f"Only some times in “{self.name}” name a time zone. The others count as UTC.")
        stamps.dates[~with_date] = NO_DATE
        date_of_value, dates = stamps.dates, _renumber(stamps.dates, progress.part(1, 1))
        days = {order: np.array([_day(date, order) for date in dates.tolist()]) for order in _ORDER_LABELS}
        order = self._date_order(days, date_of_value, sample) if (dates >= OPEN).any() else "day-first"
        if (dates >= OPEN).any() and ((dates >= 0) & (dates < OPEN)).any():
            self.account.tell(
                "mixed-dates",
                f"The dates in “{self.name}” are written in two ways. A spreadsheet does this when it takes days "
                "for months, so check them against the original export.",
            )
        midnights, seconds = days[order] * DAY, stamps.seconds
        for block in row_blocks(len(seconds)):
            seconds[block] += midnights.take(date_of_value[block])
        del stamps, date_of_value  # this is the import's peak of memory
        return Times(picked(seconds, self.column.index), True)

    def _clock_times(self, stamps: Stamps, readable: Mask) -> Times:
        seconds, hourless = stamps.seconds, stamps.two_part_with_fraction
        if (stamps.two_part & readable).any() and not self.after_date and self._counts_minutes(stamps, readable):
            seconds, hourless = np.where(stamps.two_part, seconds / 60, seconds), hourless | stamps.two_part
        return Times(
            np.where(readable, seconds, np.nan)[self.column.index], False, True, bool(hourless[readable].all())
        )

    def _counts_minutes(self, stamps: Stamps, readable: Mask) -> bool:
        bare = stamps.seconds[stamps.two_part & readable]
        # 59:59 followed by 1:00:00, or a count that starts at 0, comes from a recording.
        recording = len(bare) < readable.sum() or bare.max() >= DAY or bare.min() < 3 * HOUR
        if len(bare) == readable.sum() and bare.min() >= HOUR and bare.max() < 13 * HOUR:
            starts = stamps.seconds[self.column.index[self.runs.rows[self.runs.offsets[:-1]]]]
            recording &= (starts >= 7 * HOUR).mean() < 0.5  # a school day on a 12-hour clock
        elif len(bare) == readable.sum() and bare.max() < DAY:
            steps = np.diff(stamps.seconds[self.column.index[self.runs.rows]])[self.runs.continues]
            laps = np.abs(steps) > 22 * HOUR  # 23:55, 00:05
            recording &= not (laps.any() and min((steps[~laps] > 0).sum(), (steps[~laps] < 0).sum()) == 0)
        meaning = self.account.ask(
            "clock",
            f"The times in “{self.name}” have two parts, like 12:30.",
            "What are they?",
            {"hours-minutes": "Hours and minutes", "minutes-seconds": "Minutes and seconds"},
            "minutes-seconds" if recording else "hours-minutes",
        )
        return meaning == "minutes-seconds"

    def _date_order(self, days: dict[str, Floats], date_of_value: NDArray[np.int32], sample: pa.Array) -> str:
        """What the dates themselves allow, and among that what the user chose or the rows' order shows."""
        date_of_row = picked(date_of_value, picked(self.column.index, self.runs.rows))
        possible = self._possible_orders(days, np.bincount(date_of_row, minlength=len(days["day-first"])))
        if all(np.array_equal(days[order], days[possible[0]], equal_nan=True) for order in possible):
            return possible[0]
        usual = self.usual_order or "day-first" * bool(matching(sample, r"\D*\d+\. ?\d+\. ?\d+.*").all())
        turns = {order: min(self.runs.rises_and_falls(days[order][date_of_row])) for order in possible}
        ranked = sorted(possible, key=lambda order: (turns[order], order != usual, _span(days[order])))
        in_order = turns[ranked[0]] <= 0.002 * len(date_of_row)
        alike = all(np.array_equal(np.argsort(days[order]), np.argsort(days[ranked[0]])) for order in possible)
        settled = in_order or alike or not self.account.table.complete
        default = ranked[0] if settled else usual if usual in possible else None
        effect = "The gaps between events depend on it" if settled else "The order of events depends on it"
        finding = f"The dates in “{self.name}” do not show whether the day or the month comes first. {effect}."
        labels = {order: _ORDER_LABELS[order] for order in possible}
        return self.account.ask("date_order", finding, "Which comes first?", labels, default)

    def _possible_orders(self, days: dict[str, Floats], rows_of_date: NDArray[np.number]) -> list[str]:
        failures = {order: rows_of_date[np.isnan(values)].sum() for order, values in days.items()}
        possible = [order for order in days if failures[order] == min(failures.values())]
        if "year-first" in possible and len(possible) > 1 and self.account.recipe.date_order != "year-first":
            nearest = min(possible, key=lambda order: _span(days[order]))
            possible = possible if nearest == "year-first" else possible[:-1]
        other = {"day-first": "month-first", "month-first": "day-first"}.get(possible[0], possible[0])
        if rows_of_date[np.isnan(days[possible[0]]) & np.isfinite(days[other])].sum() > 0.01 * rows_of_date.sum():
            raise UserError(
                f"Some dates in “{self.name}” have the day first and others the month, so none can be trusted. "
                "Export the data again with one kind of date."
            )
        return possible


def _some_of(marked: Mask, most: int) -> NDArray[np.intp]:
    """Evenly spaced among the marked rows."""
    step = np.count_nonzero(marked) // most + 1
    return np.concatenate([np.flatnonzero(marked[b])[::step] + b.start for b in row_blocks(len(marked))])


def _renumber(dates: NDArray[np.int32], progress: Progress) -> NDArray[np.int32]:
    """Returns the different dates, and leaves in `dates` each one's place among them."""

    def number(block: slice) -> NDArray[np.int32]:
        dates[block], found = pd.factorize(dates[block])
        return found

    blocks = row_blocks(len(dates))
    found = list(map_blocks(number, blocks, progress))
    distinct = np.unique(np.concatenate(found))
    for block, own in zip(blocks, found, strict=True):
        dates[block] = np.searchsorted(distinct, own).take(dates[block])
    return distinct


def _span(days: Floats) -> float:
    known = days[np.isfinite(days)]
    return float(np.ptp(known)) if len(known) else np.inf


def _day(date: int, order: str) -> float:
    """Days since 1970 of a packed date, or NaN."""
    year, month, day = date // 10**4, date // 100 % 100, date % 100
    if date >= OPEN:
        fields = date % OPEN // 10**6, date // 10**4 % 100, date % 10**4
        places = {"day-first": (2, 1, 0), "month-first": (2, 0, 1), "year-first": (0, 1, 2)}[order]
        year, month, day = (fields[place] for place in places)
    if 0 <= year < 100:
        year += 2000 if year < 69 else 1900
    if not 1800 < year < 2200:
        return np.nan
    try:
        return (datetime.date(year, month, day) - datetime.date(1970, 1, 1)).days
    except ValueError:
        return np.nan
