"""Finds the row of column names below any titles, and puts a table under them."""

import re
from collections import Counter
from dataclasses import replace
from itertools import islice, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from seqdesk.core.errors import UserError
from seqdesk.importing.labels import tidy
from seqdesk.importing.table import TEXT, Fault, Table, name_key, numbered
from seqdesk.importing.vocabulary import telling

_LOOKED_AT = 300
_MOST_TITLE_ROWS = 60
VALUE = re.compile(r"[-+]?\d[\d.,:/ +-]*(?:[TZ][\d.:+Z-]*| ?[ap]m)?", re.IGNORECASE)


def header_of(grid: Table, chosen: int | None) -> tuple[int, list[str]]:
    """The header's row number (0 for none) and its cells. The grid holds no blank rows."""
    if chosen is None:
        place = _find_header(top_rows(grid), grid.numbers[:_LOOKED_AT].tolist())
        chosen = 0 if place is None else int(grid.numbers[place])
    if chosen == 0:
        return 0, []
    if chosen not in grid.numbers:
        raise UserError(f"Row {chosen} is empty or not there, so it cannot be the header. Choose another row.")
    row = np.searchsorted(grid.numbers, chosen)
    cells = [column.values[column.index[row]].as_py() for column in grid.columns.values()]
    return chosen, tidy(pa.array(cells, TEXT)).to_pylist()


def column_names(cells: list[str], width: int) -> dict[str, str]:
    """For each numbered column a name of its own."""
    names: dict[str, str] = {}
    taken: Counter[str] = Counter()
    for place in range(width):
        name = base = (cells[place] if place < len(cells) else "") or numbered(place)
        while taken[name]:
            taken[base] += 1
            name = f"{base} ({taken[base]})"
        taken[name] += 1
        names[numbered(place)] = name
    return names


def under_header(grid: Table, row: int, names: dict[str, str]) -> Table:
    body = grid.take(slice(np.searchsorted(grid.numbers, row, side="right"), None))
    columns = {names.get(key, key): column for key, column in body.columns.items()}
    repeated = np.full(len(body), row > 0)
    for key, column in sorted(body.columns.items(), key=lambda item: len(item[1].values)):
        if repeated.any() and names.get(key, key) != key:
            repeated &= column.where(pc.equal(pc.utf8_trim(column.values, " \ufeff"), names[key]))
    if all(names.get(key, key) == key for key in body.columns):
        repeated[:] = False
    return replace(body, columns=columns, faults=np.where(repeated, Fault.REPEATED_HEADER, body.faults).astype(np.int8))


def without_empty_margins(table: Table) -> Table:
    """Without the unnamed, empty columns to the left and right of the data."""
    names = list(table.columns)
    used = [
        i for i, name in enumerate(names) if not name.startswith("column ") or not table.columns[name].blank().all()
    ]
    return replace(table, columns={name: table.columns[name] for name in names[used[0] : used[-1] + 1]} if used else {})


def same_kind(names: list[str], others: list[str]) -> bool:
    """Whether two tables share most of their columns."""
    ours, theirs = set(map(name_key, names)), set(map(name_key, others))
    return len(ours & theirs) > 0.6 * min(len(ours), len(theirs))


def top_rows(grid: Table) -> list[list[str]]:
    """The upper left corner, tidied."""
    columns = [tidy(c.cells(slice(_LOOKED_AT))).to_pylist() for c in islice(grid.columns.values(), _LOOKED_AT)]
    return [list(row) for row in zip(*columns, strict=True)]


def _find_header(rows: list[list[str]], numbers: list[int]) -> int | None:
    """The fullest and most telling row before the data begin, among those that look like names."""
    if not rows:
        return None
    lower = rows[len(rows) // 2 :]
    body = [place for place in range(len(rows[0])) if sum(bool(row[place]) for row in lower) > 0.5 * len(lower)]
    seen = [Counter(column) for column in zip(*_without_echoes(rows), strict=True)]
    copies = Counter(map(tuple, rows))
    candidates, data_rows = {}, 0
    for place, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        coverage = sum(bool(row[column]) for column in body) / len(body) if body else 1.0
        if coverage < 0.5 or (len(body) > 1 and sum(map(bool, row)) < 2):
            continue
        known = sum(map(telling, set(row[:60]))) if not row[0].endswith(":") and row[0][:1] != "#" else 0
        if _looks_like_names(row, seen, copies[tuple(row)], known):
            adjoins = place + 1 < len(rows) and numbers[place + 1] == numbers[place] + 1
            candidates[place] = (coverage >= 0.75, known if known > 1 or place == 0 else 0, adjoins, coverage, -place)
        elif coverage >= 0.75 and (data_rows := data_rows + 1) >= (2 if len(body) > 2 else 6):
            break
    best = max(candidates, key=candidates.__getitem__, default=None)
    # Below rows that look like data, only telling words make a header.
    if (
        best
        and not candidates[best][1]
        and sum(map(bool, rows[0])) >= sum(map(bool, rows[best]))
        and 0 not in candidates
    ):
        return None
    return best


def _without_echoes(rows: list[list[str]]) -> list[list[str]]:
    """A row of labels below the names repeats some of them, which must not make the names look like data."""
    if len(rows) < 4 or len(rows[0]) < 4 or rows[0] == rows[1] or any(map(VALUE.fullmatch, rows[0] + rows[1])):
        return rows
    below = {cell for row in rows[2:] for cell in row}
    labels = ["" if label == name and name not in below else label for name, label in zip(*rows[:2], strict=True)]
    return [rows[0], labels, *rows[2:]]


def _looks_like_names(row: list[str], seen: list[Counter[str]], copies: int, known: int) -> bool:
    cells = [(cell, counts) for cell, counts in zip(row, seen, strict=True) if cell]
    values = [cell for cell, _ in cells if VALUE.fullmatch(cell)]
    if values and _numbered_steps(values) and (len(values) < len(cells) or _above_text(row, seen)):
        return True
    if len(values) >= 3 and sum(_mostly_values(counts) for cell, counts in cells if cell in values) < len(values) / 2:
        return True  # days or years above codes
    # Exports that were joined end to end repeat their header.
    recurring = sum(counts[cell] > (copies if known else 1) for cell, counts in cells)
    names = {cell for cell, _ in cells}
    if known >= 2 and recurring < (1 if values else known) and len(values) < len(cells) / 2:
        return True
    if any(_is_one_of_many(cell, counts) for cell, counts in cells[:3]):
        return False
    if sum(sum(cell in counts for counts in seen) > row.count(cell) for cell in names) > 0.5 * len(cells) > 1:
        return False  # codes, which other rows have at other steps
    if len(cells) == 1 and len(row) == 1:
        return not values and not recurring and (known > 0 or not re.search(r"\W.*\W.*\W|^[A-Z]{4,}$", row[0]))
    return not values and recurring <= 0.2 * len(cells) and len(names) > len(cells) / 2


def _mostly_values(column: Counter[str]) -> bool:
    filled = column.total() - column[""]
    return filled < 3 or sum(count for cell, count in column.items() if VALUE.fullmatch(cell)) > 0.5 * filled


def _is_one_of_many(cell: str, column: Counter[str]) -> bool:
    """P1 above P2 and P3, or a sequence above others."""
    parts = re.findall(r"\w+", cell[:300])
    if (len(parts) > 4 and len(set(parts)) < 0.7 * len(parts)) or cell.count(">") > 3:
        return True
    form = re.sub("[0-9]+", "0", cell)
    alike = sum(count for other, count in column.items() if len(other) < 40 and re.sub("[0-9]+", "0", other) == form)
    return "0" in form and alike > max(1, 0.8 * column.total())


def _numbered_steps(values: list[str]) -> bool:
    steps = [int(value) for value in values if value.isascii() and value.isdigit() and len(value) < 9]
    return len(steps) == len(values) >= 3 and {b - a for a, b in pairwise(steps)} in ({1}, {-1})


def _above_text(row: list[str], seen: list[Counter[str]]) -> bool:
    return all(counts[cell] == 1 for cell, counts in zip(row, seen, strict=True) if cell)
