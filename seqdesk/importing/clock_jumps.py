"""Clocks and counters that jump back in a file whose rows are in order, where sorting would scramble the events."""

from dataclasses import replace

import numpy as np
import pandas as pd

from seqdesk.core.long_arrays import repeated
from seqdesk.core.progress import Progress
from seqdesk.core.words import counted, quoted
from seqdesk.importing.account import Account
from seqdesk.importing.labels import NOTHING, labels_of
from seqdesk.importing.ordering import Runs
from seqdesk.importing.table import Mask, picked
from seqdesk.importing.times import DAY, HOUR, Floats, Times
from seqdesk.importing.vocabulary import IDS, affinity


def past_midnight(times: Times, runs: Runs, account: Account) -> Times:
    """Times of day run on through midnight, and through one o'clock on a 12-hour clock with no am or pm."""
    timed = runs.among(np.isfinite(times.seconds))
    seconds = times.seconds[timed.rows]
    if not len(seconds) or seconds.max() >= DAY or times.hourless:
        return times
    period = DAY // 2 if seconds.min() >= HOUR and seconds.max() < 13 * HOUR else DAY
    rises, falls = timed.rises_and_falls(seconds)
    direction = -1 if falls > rises else 1
    steps = np.diff(seconds) * direction * timed.continues
    laps = steps < -0.75 * period
    if not laps.any() or (steps[~laps] < 0).sum() > 0.05 * len(steps):
        return times
    if period == DAY:
        account.tell("midnight", "The clock passes midnight within a session. Later rows were taken for the next day.")
    else:
        account.tell("noon", "The clock passes 12 and goes on with 1. Later rows were taken for the afternoon.")
    return _run_on(times, timed, laps * np.float64(period), direction)


def _run_on(times: Times, runs: Runs, added: Floats, direction: int) -> Times:
    """With seconds added between neighbours, and so to all that happens later in their session."""
    passed = direction * np.append(0, np.cumsum(added))
    earliest = runs.offsets[:-1] if direction > 0 else runs.offsets[1:] - 1
    moved = times.seconds.copy()
    moved[runs.rows] += passed - repeated(passed[earliest], np.diff(runs.offsets))
    return Times(moved, False)


def through_restarts(runs: Runs, times: Times, account: Account, progress: Progress) -> tuple[Runs, Times]:
    """Times without a date that start again: minutes and seconds after 59:59, or the clock of the next recording."""
    seconds = times.seconds[runs.rows]
    rises, falls = runs.rises_and_falls(seconds)
    if not 0 < min(rises, falls) <= max(1, 0.25 * (rises + falls)):
        return runs, times
    direction = -1 if falls > rises else 1
    hourly = times.hourless and 0.75 * HOUR < float(seconds.max()) < HOUR
    restarts, laps = (marks[::direction] for marks in _jumps(seconds[::direction], runs.continues[::direction], hourly))
    restarts &= np.diff(account.table.parts[runs.rows]) == 0
    other_falls = min(rises, falls) - restarts.sum()
    if not restarts.any() or other_falls > 0.05 * (rises + falls) or _listed_apart(runs, restarts, account, progress):
        return runs, times
    options = {
        "run-on": "The clock runs on, and the rows keep their order",
        "split": "A new session starts there",
        "sort": "The rows overlap in time, and are sorted by it",
    }
    where, count = quoted(account.recipe.time or ()), counted(int(restarts.sum()), "time")
    finding = f"The times in {where} start again {count} within a session."
    default = "run-on" if laps[restarts].all() else None
    answer = account.ask("time_restarts", finding, "What happens there?", options, default)
    if answer == "run-on":
        reached = HOUR if hourly else np.maximum(seconds[1:], seconds[:-1])
        return runs, _run_on(times, runs, np.where(restarts, reached, 0.0), direction)
    return runs.cut(restarts) if answer == "split" else runs, times


def _jumps(seconds: Floats, continues: Mask, hourly: bool) -> tuple[Mask, Mask]:
    """For each pair of neighbours, whether the times start again, and whether they do so at the full hour."""
    before, after = seconds[:-1], seconds[1:]
    laps = continues & hourly & (before - after > 0.75 * HOUR)
    laps[:-1] &= ~continues[1:] | (seconds[2:] - after[:-1] < 0.75 * HOUR)  # one slip of the pen is no lap
    # A row or two that were added late are simply sorted in.
    lasting = np.zeros(len(continues), bool)
    lasting[:-2] = continues[1:-1] & continues[2:] & (np.maximum(seconds[2:-1], seconds[3:]) < before[:-2])
    far = before - after > 0.5 * (before - seconds.min())
    return laps | (continues & lasting & far), laps


def _listed_apart(runs: Runs, restarts: Mask, account: Account, progress: Progress) -> bool:
    """Whether each stretch has a code or speaker of its own, so that sorting weaves them together."""
    table, keys = account.table, (runs.cut(restarts).sessions, runs.sessions)
    speakers = [name for name in table.columns if any(affinity(name, meaning) for meaning in (*IDS, "rater"))]
    for name in (*(account.recipe.code or ())[:1], *speakers):
        index = labels_of(table.columns[name], NOTHING, progress).index[runs.rows]
        if not (changes := (index[1:] != index[:-1]) & runs.continues)[restarts].all():
            continue
        in_stretches, in_sessions = (len(pd.unique(key.astype(np.int64) << 32 | index + 1)) for key in keys)
        if in_stretches == in_sessions and (in_stretches < len(index) / 2 or (changes == restarts).all()):
            return True
    return False


def through_repeated_hour(times: Times, runs: Runs, account: Account) -> Times:
    """Where the clock is put back at the end of summer time, it stands still until it has caught up."""
    opening = runs.opening()
    if opening.rises_and_falls(times.seconds[opening.rows])[1] > 0.2 * len(opening.rows):
        return times  # the order of these rows says nothing
    seconds = picked(times.seconds, runs.rows)
    falls = np.flatnonzero((seconds[1:] < seconds[:-1]) & runs.continues)
    put_back = _in_repeated_hour(seconds[falls], seconds[falls + 1])
    sessions = np.setdiff1d(runs.sessions[falls[put_back]], runs.sessions[falls[~put_back]])
    if not len(sessions):
        return times
    places = np.isin(runs.sessions, sessions)
    held = times.seconds.copy()
    held[runs.rows[places]] = pd.Series(seconds[places]).groupby(runs.sessions[places]).cummax()
    account.tell(
        "summer-time",
        f"In {counted(len(sessions), 'session')} the clock is put back an hour, as summer time ends. These events keep "
        "the order of the file, but the gaps between them are up to an hour too short.",
    )
    return replace(times, seconds=held)


def _in_repeated_hour(before: Floats, after: Floats) -> Mask:
    """Both in one hour of a Sunday night, in the seasons in which either hemisphere puts its clocks back."""
    moments = pd.to_datetime(after, unit="s")
    night = (moments.day_of_week == 6) & (moments.hour < 4) & moments.month.isin((3, 4, 10, 11))
    return night & (before // HOUR == after // HOUR)


def split_at_restarts(runs: Runs, counter: Floats, name: str, account: Account) -> Runs:
    """A count that goes 1, 2, 3, 1, 2 starts a new session at each 1."""
    values = counter[runs.rows]
    steps = np.diff(values)
    restarts = (steps < 0) & runs.continues
    starts = values[np.flatnonzero(np.append(len(values) > 0, restarts | ~runs.continues))]
    if not restarts.any() or np.ptp(starts) > 0 or (steps[runs.continues] > 1).mean() > 0.1:
        return runs
    account.tell(
        "restarts",
        f"“{name}” starts again {counted(int(restarts.sum()), 'time')}, and a new session starts there. "
        "To keep the rows together as they stand, choose no order column.",
    )
    return runs.cut(restarts)
