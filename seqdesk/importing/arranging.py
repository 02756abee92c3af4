"""Decides which rows belong to which session, and in what order."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.progress import Progress
from seqdesk.core.words import counted, listed, quoted
from seqdesk.importing.account import Account
from seqdesk.importing.clock_jumps import past_midnight, split_at_restarts, through_repeated_hour, through_restarts
from seqdesk.importing.labels import (
    MISSING_VALUE,
    NO_ID_WORDS,
    NOTHING,
    Labels,
    filled_down,
    gaps_to_fill,
    in_natural_order,
    joined,
    labels_of,
    matching,
)
from seqdesk.importing.layouts import one_spelling
from seqdesk.importing.missing_ids import likely_meaning
from seqdesk.importing.numbers import numbers_in
from seqdesk.importing.ordering import Runs, newest_first, reversed_parts, sorted_by
from seqdesk.importing.profiles import Profile
from seqdesk.importing.recipe import ROW_IS_SESSION, Columns
from seqdesk.importing.table import Mask
from seqdesk.importing.times import Floats, Times, read_times, written_times


@dataclass(frozen=True, eq=False)
class Owners:
    """For each row."""

    actor: Labels | None
    session: Labels | None
    key: NDArray[np.integer]  # the same for the rows of one session


def read_owners(profile: Profile, account: Account, progress: Progress) -> Owners:
    recipe = account.recipe
    actor, session = (_ids(names or (), profile, account, progress) for names in (recipe.actor, recipe.session))
    present = [ids for ids in (actor, session) if ids is not None]
    if recipe.layout in ROW_IS_SESSION:
        return Owners(actor, session, np.arange(len(account.table)))
    return Owners(actor, session, joined(present).index if present else np.zeros(len(account.table), np.int32))


def _ids(names: Columns, profile: Profile, account: Account, progress: Progress) -> Labels | None:
    parts = []
    for name in names:
        ids = _without_missing_words(_filled_ids(name, account, progress), name, profile, account)
        account.leave_out("no-id", f"no value in “{name}”", ids.index < 0)
        parts.append(one_spelling(ids, f"values of “{name}”", account, progress))
    return joined(parts) if parts else None


def _without_missing_words(ids: Labels, name: str, profile: Profile, account: Account) -> Labels:
    if not matching(ids.names, NO_ID_WORDS).any():
        return ids
    used = ids.take(account.kept).pruned()
    doubtful = matching(used.names, NO_ID_WORDS)
    answer: str | None = "missing"
    if doubtful.any():
        # The programs that SeqDesk knows write None or null for nobody.
        answer = "missing" if profile.name else likely_meaning(used, account.recipe.layout in ROW_IS_SESSION)
        words, rows = quoted(used.names.filter(doubtful).to_pylist(), 3), int(used.counts()[doubtful].sum())
        finding = f"“{name}” has {words} in {counted(rows, 'row')}."
        if not account.has_asked("na_ids") or answer is None:
            options = {"missing": "A missing value", "keep": "A real id"}
            answer = account.ask("na_ids", finding, "Is that an id, or a missing value?", options, answer)
        elif (answer := account.recipe.na_ids or answer) == "keep":
            account.tell("more-na-ids", f"{finding} That was taken for a real id.")
    return ids.without(NO_ID_WORDS) if answer == "missing" else ids


def _filled_ids(name: str, account: Account, progress: Progress) -> Labels:
    column, parts = account.table.columns[name], account.table.parts
    labels = labels_of(column, NOTHING, progress)
    blank = column.blank()
    if not (blank & account.kept).any() or blank.all():
        return labels
    gaps = gaps_to_fill(column, parts)
    answer = account.recipe.blank_ids
    if not account.has_asked("blank_ids"):
        finding = f"“{name}” is empty in {counted(int((blank & account.kept).sum()), 'row')}."
        options = {"fill-down": "The same as in the row above", "leave-out": "Unknown"}
        account.ask(
            "blank_ids", finding, "What is its value there?", options, "fill-down" if gaps.any() else "leave-out"
        )
    if answer == "leave-out":
        return labels
    return Labels(filled_down(labels.index, blank if answer else gaps, parts), labels.names)


def arranged(
    owners: Owners, placed: Mask, account: Account, profile: Profile, progress: Progress
) -> tuple[Runs, Times | None, bool]:
    """The `placed` rows in the order of their events, their times, and whether the order of equal times was turned."""
    recipe, parts = account.recipe, account.table.parts
    runs = Runs.of(owners.key, placed, progress.part(0, 0.1))
    times = None
    if recipe.time:
        times = read_times(recipe.time, runs, placed, account, profile.date_order, progress.part(0.1, 0.6))
    keys = [_order_numbers(name, runs, placed, account, progress) for name in recipe.order or ()]
    if times:
        times = past_midnight(times, runs, account) if times.clock else times
        runs, times = _with_every_time(runs, np.isnan(times.seconds) & placed, times, account)
        if not (times.dated or profile.name):  # these programs list one tier or subject after the other
            runs, times = through_restarts(runs, times, account, progress)
        keys = [times.seconds, *(np.nan_to_num(key, nan=np.inf) for key in keys)]
    else:
        for name, key in zip(recipe.order or (), keys, strict=True):
            account.leave_out("no-order", f"no value in “{name}”", np.isnan(key) & placed)
            runs = runs.among(~np.isnan(key))
        if recipe.order and len(keys) == 1:
            runs = split_at_restarts(runs, keys[0], recipe.order[0], account)
    backwards = newest_first(runs, keys[0], parts) if keys else np.zeros(parts[-1] + 1, bool)
    found = bool(backwards.any())
    if recipe.ties:
        backwards[:] = recipe.ties == "reversed"
    progress(0.7)
    turned = reversed_parts(runs, backwards, parts)
    if times and times.dated:
        times = through_repeated_hour(times, turned, account)
        keys[0] = times.seconds
    in_order = sorted_by(turned, keys, progress.part(0.75, 1))
    if in_order is not turned:
        _tell_sorted(account, times)
    return in_order, times, found


def _tell_sorted(account: Account, times: Times | None) -> None:
    by = quoted((*(account.recipe.time or ()), *(account.recipe.order or ())))
    if times and times.dated:
        account.tell("sorted", f"The rows were not in time order, and were sorted by {by}.", "info")
    else:
        part = "within a session" if account.recipe.session else "for each day or recording"
        account.tell(
            "sorted",
            f"The rows were not in order, and were sorted by {by}. If it starts again {part}, "
            f"{'add' if account.recipe.session else 'choose'} the column that tells the parts apart as the session.",
        )


def _order_numbers(name: str, runs: Runs, placed: Mask, account: Account, progress: Progress) -> Floats:
    """Numbers, dates, or failing those text in natural order."""
    labels = labels_of(account.table.columns[name], MISSING_VALUE, progress)
    used = labels.take(placed).counts() > 0
    numbers = numbers_in(labels.names, progress)
    if np.isnan(numbers[used]).sum() <= 0.1 * used.sum():
        return np.append(numbers, np.nan)[labels.index]
    if written_times(labels.names.filter(used)[:200])[1].mean() > 0.8:
        times = read_times((name,), runs, placed, account, "", progress.part(0.6, 0.6))
        return (past_midnight(times, runs, account) if times.clock else times).seconds
    ranks = in_natural_order(labels).index
    return np.where(ranks < 0, np.nan, ranks)


def _with_every_time(runs: Runs, untimed: Mask, times: Times, account: Account) -> tuple[Runs, Times]:
    if not untimed.any():
        return runs, times
    where = listed(f"“{name}”" for name in account.recipe.time or ())
    finding = f"No time can be read in {counted(int(untimed.sum()), 'row')} of {where}."
    options = {"leave-out": "Leave them out", "previous": "Give each the time of the row above"}
    if account.ask("untimed", finding, "What should happen to them?", options, "leave-out") == "previous":
        seconds = times.seconds.copy()
        seconds[runs.rows] = seconds[filled_down(runs.rows, untimed[runs.rows], runs.sessions)]
        times, untimed = replace(times, seconds=seconds), untimed & np.isnan(seconds)
    account.leave_out("no-time", f"no readable time in {where}", untimed)
    return runs.among(~untimed), times
