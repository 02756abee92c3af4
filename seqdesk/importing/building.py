"""From a table and a completed Recipe to Sequences."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from seqdesk.core.errors import UserError
from seqdesk.core.long_arrays import ranges, repeated, running_count
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences
from seqdesk.core.words import counted, listed, natural_key, quoted
from seqdesk.importing.account import Account
from seqdesk.importing.arranging import Owners, arranged, read_owners
from seqdesk.importing.attributes import event_columns, session_attributes, values_of
from seqdesk.importing.labels import Labels, filled_down, in_natural_order, matching
from seqdesk.importing.layouts import Cells, check_code_count, read_cells
from seqdesk.importing.ordering import Runs, offsets_of
from seqdesk.importing.profiles import Profile
from seqdesk.importing.recipe import ROW_IS_SESSION, Recipe
from seqdesk.importing.table import TEXT, Column, Fault, Mask, find_name, picked
from seqdesk.importing.times import Times

UNCODED, MISSING = "(uncoded)", "(missing)"
MANY_CODES = 200
_TOTAL = r"\s*((grand )?totals?|totale|totaal|summe|gesamt|yhteensä|toplam|итого|合计|合計|总计)[\s:]*"
_FAULTS = {
    Fault.TOO_MANY_CELLS: "more cells than the header, so that the columns cannot be told apart",
    Fault.CUT_OFF: "an incomplete last row, so the file may be cut off",
    Fault.REPEATED_HEADER: "a repeat of the header",
    Fault.UNREADABLE: "cut off, or not written like the other lines",
}


@dataclass(frozen=True, eq=False)
class _Events:
    codes: Labels
    rows: NDArray[np.int32]  # of the table
    offsets: NDArray[np.int64]


def build(given: Recipe, profile: Profile, account: Account, progress: Progress) -> Sequences:
    """`given` is what the user chose, and `account.recipe` that with the guesses."""
    _leave_out_non_events(profile, account)
    cells = read_cells(account, progress.part(0, 0.15))
    owners = read_owners(profile, account, progress.part(0.15, 0.3))
    gaps = _uncoded_rows(cells, account)
    placed = account.kept.copy() | gaps
    _check_something_left(account)
    runs, times, found_backwards = arranged(owners, placed, account, profile, progress.part(0.3, 0.75))
    _check_something_left(account)
    account.forget_all_but_kept_columns()
    runs = _in_listing_order(runs, owners, times)
    progress(0.8)
    events = _events(runs, cells, account, progress)
    progress(0.9)
    seconds = picked(times.seconds, events.rows) if times else None
    _account_for_ties(events, seconds, found_backwards, account)
    _warn_of_slips(events, seconds, account)
    codes, names = _named_codes(events.codes, account)
    sessions = _session_names(events, owners)
    actors = len(sessions["actor"].cat.categories)
    attributes, group = session_attributes(events.rows, events.offsets, actors, given, account, progress)
    return Sequences(
        codes=codes,
        offsets=events.offsets,
        names=names,
        sessions=sessions,
        attributes=attributes,
        times=seconds,
        dated=bool(times and times.dated),
        source_rows=picked(account.table.numbers, events.rows),
        event_columns=event_columns(events.rows, account, progress),
        group=group,
    )


def _leave_out_non_events(profile: Profile, account: Account) -> None:
    table = account.table
    if table.faults.any():
        _leave_out_subheaders(account)
        for fault, reason in _FAULTS.items():
            account.leave_out(fault.name.lower().replace("_", "-"), reason, table.faults == fault)
    for name, pattern in profile.endings.items():
        if found := find_name(name, table.columns):
            ends = matching(table.columns[found].values, rf"\s*{pattern}\s*")[table.columns[found].index]
            account.leave_out("ending", "the other end of an event that is counted once", ends)
    account.leave_out("total", "a total below the data", _total_rows(account))


def _leave_out_subheaders(account: Account) -> None:
    marked = account.table.faults == Fault.SUBHEADER
    if marked.any():
        numbers = np.unique(account.table.numbers[marked])[:3].tolist()
        rows = f"Rows {listed(map(str, numbers))} look" if len(numbers) > 1 else f"Row {numbers[0]} looks"
        finding = f"{rows} like further headings below the header."
        options = {"leave-out": "Headings, to be left out", "keep": "Data"}
        if account.ask("subheaders", finding, "What are they?", options, "leave-out") == "leave-out":
            account.leave_out("subheader", "further headings below the header", marked)


def _total_rows(account: Account) -> Mask:
    """The last row of a file or sheet, where it has "Total" in place of an id."""
    table, recipe = account.table, account.recipe
    totals = np.zeros(len(table), bool)
    last = table.part_edges[1:] - 1
    for name in recipe.owners():
        totals[last] |= matching(table.columns[name].cells(last), _TOTAL)
    return totals


def _uncoded_rows(cells: Cells, account: Account) -> Mask:
    """Leaves out the rows with no code, unless the user keeps them; returns those at which sessions are to be split."""
    uncoded = cells.uncoded() & account.kept
    answer = "leave-out"
    if uncoded.any() and account.recipe.layout not in ROW_IS_SESSION and (account.kept & ~uncoded).any():
        options = {
            "leave-out": "Leave them out, so that the events around them become neighbours",
            "keep": f"Keep them under the code {UNCODED}",
            "split": "End the session there, so that nothing is counted across them",
        }
        finding = f"There is no code in {counted(int(uncoded.sum()), 'row')}."
        answer = account.ask("uncoded", finding, "What should happen to them?", options, "leave-out")
    if answer != "keep":
        account.leave_out("no-code", "no code", uncoded)
    return uncoded & (answer == "split")


def _check_something_left(account: Account) -> None:
    if not account.kept.any():
        reason = max(account.left_out, key=lambda rows: rows.count).reason
        raise UserError(f"No row gives an event: {reason}. Check the header row and the choice of columns.")


def _in_listing_order(runs: Runs, owners: Owners, times: Times | None) -> Runs:
    """Actors in natural order, and each one's sessions as they happened, so that the file's sorting changes nothing."""
    if owners.actor is None and not (times and times.dated):
        first = np.minimum.reduceat(runs.rows, runs.offsets[:-1])
        keys = [first if owners.session is None else in_natural_order(owners.session.take(first)).index]
    else:
        first = runs.rows[runs.offsets[:-1]]
        keys = [times.seconds[first] if times and times.dated else first]
        keys += [in_natural_order(owners.actor.take(first)).index] if owners.actor else []
    order = np.lexsort(keys)
    if (order[1:] > order[:-1]).all():
        return runs
    sizes = np.diff(runs.offsets)[order]
    rows = picked(runs.rows, ranges(runs.offsets[order], sizes))
    return Runs(rows, repeated(np.arange(len(order), dtype=np.int32), sizes))


def _events(runs: Runs, cells: Cells, account: Account, progress: Progress) -> _Events:
    codes, sizes = cells.of(runs.rows)
    sessions = _cut_where_group_changes(runs, account, progress)
    rows, sessions = (runs.rows, sessions) if sizes is None else (repeated(runs.rows, sizes), repeated(sessions, sizes))
    missing = codes.index < 0
    if missing.any():
        answer, name = str(account.recipe.uncoded), UNCODED
        if account.recipe.layout in ROW_IS_SESSION:
            answer, name = _ask_about_holes(missing, rows, account), MISSING
        if answer == "keep":
            named = Column.of(pa.concat_arrays([codes.names, pa.array([name], TEXT)]))
            codes = Labels(named.index[codes.index], named.values)
        else:
            if answer == "split":
                sessions = sessions + running_count(missing)
            codes, rows, sessions = codes.take(~missing), rows[~missing], sessions[~missing]
    return _Events(codes, rows, offsets_of(sessions[1:] == sessions[:-1], len(rows)))


def _ask_about_holes(missing: Mask, rows: NDArray[np.int32], account: Account) -> str:
    options = {
        "close": "Close each hole, so that the codes around it become neighbours",
        "split": "End the session there, so that nothing is counted across a hole",
        "keep": f"Keep each under the code {MISSING}",
    }
    finding = f"A code is missing in the middle of {counted(len(np.unique(rows[missing])), 'sequence')}."
    return account.ask("holes", finding, "What should happen at such a hole?", options, "close")


def _cut_where_group_changes(runs: Runs, account: Account, progress: Progress) -> NDArray[np.int32]:
    """A session belongs to one group."""
    if not account.recipe.group:
        return runs.sessions
    index = values_of(account.recipe.group[0], account, progress).take(runs.rows).index
    index = filled_down(index, index < 0, runs.sessions)
    changes = runs.continues & (index[1:] != index[:-1]) & (index[:-1] >= 0)
    if changes.any():
        account.tell(
            "group-changes",
            f"“{account.recipe.group[0]}” changes {counted(int(changes.sum()), 'time')} within sessions. "
            "A session has one group, so a new one starts at each change.",
        )
    return runs.cut(changes).sessions


def _account_for_ties(events: _Events, seconds: NDArray[np.float64] | None, backwards: bool, account: Account) -> None:
    if seconds is None:
        return
    tied = (seconds[1:] == seconds[:-1]) & (events.codes.index[1:] != events.codes.index[:-1])
    tied &= events.rows[1:] != events.rows[:-1]
    tied[events.offsets[1:-1] - 1] = False
    if not (count := int(np.count_nonzero(tied))):
        return
    share = count / (len(events.rows) - len(events.offsets) + 1)
    finding = f"In {counted(count, 'pair')} of neighbouring events ({share:.0%}), different codes have the same time."
    if account.recipe.order:
        account.tell("ties-ordered", f"{finding} “{account.recipe.order[0]}” gives their order.", "info")
    elif backwards or account.recipe.ties or any(notice.name == "sorted" for notice in account.notices):
        options = {"file-order": "The one higher in the file", "reversed": "The one lower in the file"}
        finding += " The file runs newest first." if backwards else ""
        labels = {value: f"{label} came first" for value, label in options.items()}
        account.ask("ties", finding, "Which came first?", labels, "reversed" if backwards else "file-order")
    else:
        account.tell("ties-kept", f"{finding} They keep the order of the file.", "info")


def _warn_of_slips(events: _Events, seconds: NDArray[np.float64] | None, account: Account) -> None:
    if len(events.rows) == len(events.offsets) - 1 > 1:
        account.tell("single-events", "Every session has just one event. Check the layout, the actor and the session.")
    if seconds is not None and account.table.parts[-1]:
        parts, codes = account.table.parts[events.rows], events.codes.index
        twins = (parts[1:] != parts[:-1]) & (seconds[1:] == seconds[:-1]) & (codes[1:] == codes[:-1])
        twins[events.offsets[1:-1] - 1] = False
        if twins.sum() > 1:
            account.tell(
                "overlap",
                f"At least {twins.sum():,} events stand in two files or sheets, with the same time and code, and are "
                "counted twice. If the exports overlap, import only one of them.",
            )


def _named_codes(codes: Labels, account: Account) -> tuple[NDArray[np.int32], tuple[str, ...]]:
    codes = codes.pruned()
    check_code_count(len(codes.names), account)
    names = codes.names.to_pylist()
    if not names:
        raise UserError("No row gives an event. Check the header row and the choice of columns.")
    if len(names) > MANY_CODES or len(names) > 0.5 * len(codes.index) > 15:
        where = quoted(account.recipe.code or (), 2)
        account.tell(
            "many-codes", f"{where} gives {len(names):,} different codes. Check that this is where the codes are."
        )
    order = sorted(range(len(names)), key=lambda code: natural_key(names[code]))
    return codes.reordered(np.array(order)).index, tuple(names[code] for code in order)


def _session_names(events: _Events, owners: Owners) -> pd.DataFrame:
    """Parts of a session that was split stay with one actor, and are numbered."""
    first = events.rows[events.offsets[:-1]]
    whole = np.cumsum(np.append(True, owners.key[first][1:] != owners.key[first][:-1]))
    session = owners.session.take(first) if owners.session else _numbered(whole)
    actor = owners.actor.take(first) if owners.actor else session
    if whole[-1] < len(first):
        session = _numbered(np.arange(1, len(first) + 1))
    return pd.DataFrame({"actor": actor.categorical(), "session": session.categorical()})


def _numbered(numbers: NDArray[np.int64]) -> Labels:
    return Labels((numbers - 1).astype(np.int32), pa.array(np.arange(1, numbers[-1] + 1)).cast(TEXT))
