"""Takes the codes out of a table's rows, however they are laid out."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from seqdesk.core.errors import UserError
from seqdesk.core.long_arrays import ranges, repeated
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import MAX_CODES
from seqdesk.core.words import counted, listed, natural_key, quoted
from seqdesk.importing.account import Account
from seqdesk.importing.labels import (
    EMPTY,
    MISSING_VALUE,
    NA_WORDS,
    NOTHING,
    Labels,
    labels_of,
    matching,
    merged_spellings,
)
from seqdesk.importing.readers.itemsets import TOGETHER
from seqdesk.importing.stacking import stacked
from seqdesk.importing.survey import TICKED, UNTICKED
from seqdesk.importing.table import TEXT, Column, Mask, Table, check_size, in_pieces, spread

SESSION, CODE = "Session", "Code"


@dataclass(frozen=True, eq=False)
class Cells:
    """Each row's codes. Row r has list `lists[r]`, and list l is `codes[offsets[l]:offsets[l + 1]]`."""

    codes: Labels  # missing for a hole
    lists: NDArray[np.int32] | None = None  # None: each row has its own single code
    offsets: NDArray[np.int64] | None = None

    def uncoded(self) -> Mask:
        if self.lists is None or self.offsets is None:
            return self.codes.index < 0
        return (np.diff(self.offsets) == 0)[self.lists]

    def of(self, rows: NDArray[np.int32]) -> tuple[Labels, NDArray[np.int64] | None]:
        """The rows' codes end to end, and how many each row has. A row with none gives one missing code."""
        if self.lists is None or self.offsets is None:
            return self.codes.take(rows), None
        starts, sizes = self.offsets[self.lists[rows]], np.diff(self.offsets)[self.lists[rows]]
        starts, sizes = np.where(sizes == 0, len(self.codes.index), starts), np.maximum(sizes, 1)
        check_size(int(sizes.sum()))
        return Labels(np.append(self.codes.index, np.int32(-1))[ranges(starts, sizes)], self.codes.names), sizes


def columns_as_rows(table: Table, names: tuple[str, ...], progress: Progress) -> Table:
    """A table with a column for each session, as a long one. Each column's empty ends are dropped."""
    sessions = []
    edges = table.part_edges
    for part in range(len(edges) - 1):
        rows = table.take(slice(edges[part], edges[part + 1]))
        for name in names:
            filled = np.flatnonzero(
                ~matching(rows.columns[name].values, rf"\s*({NOTHING})\s*")[rows.columns[name].index]
            )
            if len(filled):
                one = replace(rows, columns={CODE: rows.columns[name]}).take(slice(filled[0], filled[-1] + 1))
                sessions.append(one.labelled(SESSION, f"{name} ({part + 1})" if len(edges) > 2 else name))
    if not sessions:
        raise UserError("The columns of codes are empty. Choose other columns.")
    return stacked(sessions, progress)


def read_cells(account: Account, progress: Progress) -> Cells:
    recipe, table = account.recipe, account.table
    names = recipe.code or ()
    if not names:
        kind = "columns of ticks" if recipe.layout == "one_hot" else "column of codes"
        raise UserError(f"No {kind} was found. Choose the layout and where the codes are.")
    columns = [table.columns[name] for name in names]
    if recipe.layout == "one_hot":
        return _together(_ticked(names, account, progress), account)
    if recipe.layout == "wide":
        codes = _codes(Column.stacked(columns), account, progress, void=r"|[*%]")
        steps = codes.take(np.arange(len(codes.index), dtype=np.int32).reshape(len(names), -1).T.ravel())
        return _trimmed(steps, np.arange(len(table), dtype=np.int32), np.arange(len(table) + 1) * len(names))
    if len(names) > 1:
        raise UserError("This layout has its codes in one column. Choose one, and join others to it in the Data panel.")
    if recipe.layout == "string":
        return _split(columns[0], recipe.code_separator or "", account, progress)
    if recipe.layout in ("spmf", "basket"):
        return _together(_split(columns[0], TOGETHER, account, progress), account)
    return Cells(_codes(columns[0], account, progress))


def _codes(column: Column, account: Account, progress: Progress, void: str = "") -> Labels:
    signed = pc.index(column.values, pa.scalar("+", TEXT)).as_py() >= 0  # beside a plus, a dash is a minus
    codes = labels_of(column, (EMPTY if signed else NOTHING) + void, progress)
    if len(codes.names) > 10 * MAX_CODES:
        check_code_count(len(codes.pruned().names), account)
    codes = codes.pruned()
    if (na := matching(codes.names, NA_WORDS)).any():
        words = listed(f"“{name}”" for name in codes.names.filter(na).to_pylist()[:3])
        finding = f"{words} stands for the code in {counted(int(codes.counts()[na].sum()), 'cell')}."
        labels = {"missing": "A missing value", "keep": "A real code"}
        if account.ask("na_codes", finding, "What is it?", labels, "missing") == "missing":
            codes = codes.keeping(~na)
    return one_spelling(codes, "codes", account, progress)


def one_spelling(labels: Labels, kind: str, account: Account, progress: Progress) -> Labels:
    merged = merged_spellings(labels, progress)
    if len(merged.names) == len(labels.names):
        return labels
    finding = (
        f"{len(labels.names):,} spellings of {len(merged.names):,} {kind} differ only in case, spaces or punctuation."
    )
    options = {"merge": "Merge them", "keep": "Keep them apart"}
    if not account.has_asked("spellings"):
        account.ask("spellings", finding, "Are they the same?", options, "merge")
    elif account.recipe.spellings != "keep" and not any(finding in notice.text for notice in account.notices):
        account.tell("more-spellings", f"{finding} They were merged too.")
    return labels if account.recipe.spellings == "keep" else merged


def check_code_count(count: int, account: Account) -> None:
    if count <= MAX_CODES:
        return
    if account.recipe.layout in ("one_hot", "spmf", "basket") and account.recipe.simultaneous != "written-order":
        raise UserError(
            f"The codes and their combinations number {count:,}, and the limit is {MAX_CODES:,}. "
            "Take simultaneous codes in the written order, or use fewer codes."
        )
    where = quoted(account.recipe.code or (), 2)
    raise UserError(
        f"There are {count:,} different values in {where}, so this is probably not where the codes are "
        f"(the limit is {MAX_CODES:,}). Choose another code column."
    )


def _split(column: Column, separator: str, account: Account, progress: Progress) -> Cells:
    column = column.pruned()
    if separator == "," and matching(spread(column.values, 99), r"\[.*\]|c?\(.*\)").mean() > 0.5:
        column = column.rewritten(_without_brackets, progress)
    parts = in_pieces(lambda values: _parts(values, separator), column.values, progress)
    codes = _codes(Column.of(parts.flatten()), account, progress)
    return _trimmed(codes, column.index, parts.offsets.to_numpy().astype(np.int64))


def _without_brackets(values: pa.Array) -> pa.Array:
    """Python and R write a list as ['a', 'b'] and c("a", "b")."""
    inner = pc.replace_substring_regex(values, r"""^(\[|c?\()['"]?|['"]?[\])]$""", "")
    return pc.replace_substring_regex(inner, r"""['"], ?['"]""", ",")


def _parts(values: pa.Array, separator: str) -> pa.Array:
    if separator.strip():
        return pc.split_pattern(values, separator)
    spaced = values if separator else pc.replace_substring_regex(values, r"(\S)", r"\1 ")
    return pc.utf8_split_whitespace(pc.utf8_trim_whitespace(spaced))


def _trimmed(codes: Labels, lists: NDArray[np.int32], offsets: NDArray[np.int64]) -> Cells:
    """Without the missing codes at the start and end of each list."""
    coded = np.flatnonzero(codes.index >= 0)
    edges = np.searchsorted(coded, offsets)
    filled = np.flatnonzero(np.diff(edges))
    first, last = coded[edges[filled]], coded[edges[filled + 1] - 1]
    inside = np.zeros(len(codes.index) + 1, np.int8)
    inside[first] += 1
    inside[last + 1] -= 1
    sizes = np.zeros(len(offsets), np.int64)
    sizes[filled + 1] = last - first + 1
    return Cells(codes.take(np.cumsum(inside[:-1], dtype=np.int8) > 0), lists, np.cumsum(sizes))


def _ticked(names: tuple[str, ...], account: Account, progress: Progress) -> Cells:
    """A list for each different combination of ticks."""
    combination, meanings = np.zeros(len(account.table), np.int64), []
    for place, name in enumerate(names):
        progress(place / len(names))
        meanings.append(_tick_values(name, account, progress))
        combination <<= 1
        combination |= meanings[-1][account.table.columns[name].index]
        if place % 32 == 31 or place == len(names) - 1:
            combination = pd.factorize(combination)[0]
    example = np.zeros(combination.max() + 1, np.int64)
    example[combination] = np.arange(len(combination))
    members = [
        np.flatnonzero(ticks[account.table.columns[n].index[example]]) for n, ticks in zip(names, meanings, strict=True)
    ]
    owner = np.concatenate(members)
    column = np.repeat(np.arange(len(names), dtype=np.int32), list(map(len, members)))[np.argsort(owner, kind="stable")]
    offsets = np.append(0, np.cumsum(np.bincount(owner, minlength=len(example))))
    return Cells(Labels(column, pa.array(names, TEXT)), combination.astype(np.int32), offsets)


def _tick_values(name: str, account: Account, progress: Progress) -> Mask:
    column = account.table.columns[name]
    marks = labels_of(Column(np.arange(len(column.values), dtype=np.int32), column.values), MISSING_VALUE, progress)
    ticked = np.append(matching(marks.names, f"{TICKED}|[1-9][0-9]?"), False)[marks.index]
    unknown = ~ticked & ~np.append(matching(marks.names, UNTICKED), True)[marks.index]
    if unknown.any() and len(rows := np.flatnonzero(unknown[column.index] & account.kept)):
        raise UserError(
            f"Row {account.table.numbers[rows[0]]} has “{column.cells(rows[:1])[0].as_py()[:40]}” in “{name}”, which "
            "is neither a tick nor empty. Correct it, or take that column off the code columns."
        )
    return ticked


def _together(cells: Cells, account: Account) -> Cells:
    """Lists of codes that happened at one moment."""
    assert cells.lists is not None
    assert cells.offsets is not None
    sizes = np.diff(cells.offsets)
    if several := int(np.count_nonzero((sizes > 1)[cells.lists] & account.kept)):
        finding = f"{counted(several, 'row')} {'holds' if several == 1 else 'hold'} several codes at one moment."
        labels = {
            "combine": "One combined code, such as A + B",
            "written-order": "An event for each, in the written order",
        }
        if account.ask("simultaneous", finding, "What should they become?", labels, "combine") == "written-order":
            return cells
    names = cells.codes.names.to_pylist()
    codes = cells.codes.reordered(np.array(sorted(range(len(names)), key=lambda i: natural_key(names[i])), np.intp))
    in_order = codes.index[np.lexsort((codes.index, repeated(np.arange(len(sizes)), sizes)))]
    members = pa.LargeListArray.from_arrays(
        cells.offsets, codes.names.take(pa.array(in_order, mask=in_order < 0)).fill_null("NA")
    )
    combined = Column.of(pc.binary_join(members, pa.scalar(TOGETHER, TEXT)))
    return Cells(Labels(combined.index, combined.values).without("").take(cells.lists))
