"""Cells as ids, codes and groups: tidied, with missing values marked and spellings merged."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from seqdesk.core.categories import categorical
from seqdesk.core.long_arrays import running_count
from seqdesk.core.progress import Progress
from seqdesk.importing.table import BLOCK_ROWS, TEXT, Column, Rows, flags, in_pieces, picked, row_blocks

# Words that programs write for a missing value. "None" is not among them: it is a code in many schemes.
# Na and Nan, so written, are people's names.
NA_WORDS = r"(?-i:NA|na|NaN|NAN|nan)|n/a|null|<na>"
EMPTY = r"|\.|#(n/a|null!|value!|ref!|div/0!|name\?|num!)|\\n"
NOTHING = f"{EMPTY}|:?-+:?|[–—]"
NO_ID_WORDS = f"{NA_WORDS}|none"
MISSING_ID = f"{NOTHING}|{NO_ID_WORDS}"
MISSING_VALUE = f"{NOTHING}|{NA_WORDS}"


@dataclass(frozen=True, eq=False)
class Labels:
    index: NDArray[np.int32]  # into names; -1 where missing
    names: pa.Array  # each once

    def take(self, rows: Rows) -> Labels:
        return Labels(picked(self.index, rows), self.names)

    def counts(self) -> NDArray[np.int64]:
        size = len(self.names) + 1
        blocks = row_blocks(len(self.index) or 1, max(BLOCK_ROWS, size))
        return np.sum([np.bincount(self.index[block] + 1, minlength=size) for block in blocks], axis=0)[1:]

    def renumbered(self, new_numbers: NDArray[np.integer], names: pa.Array) -> Labels:
        return Labels(picked(np.append(new_numbers, -1).astype(np.int32), self.index), names)

    def keeping(self, keep: NDArray[np.bool_]) -> Labels:
        """With the other names missing."""
        if keep.all():
            return self
        return self.renumbered(np.where(keep, np.cumsum(keep) - 1, -1), self.names.filter(keep))

    def without(self, pattern: str) -> Labels:
        return self.keeping(~matching(self.names, pattern))

    def pruned(self) -> Labels:
        return self.keeping(self.counts() > 0)

    def reordered(self, order: NDArray[np.integer]) -> Labels:
        return self.renumbered(np.argsort(order), self.names.take(order))

    def categorical(self) -> pd.Categorical:
        used = self.pruned()
        return categorical(used.index, used.names)


def labels_of(column: Column, missing: str, progress: Progress) -> Labels:
    """`missing` is a pattern for the cells that hold no value."""
    progress.check()
    distinct = Column.of(column.values)
    tidied = distinct.rewritten(tidy, progress)
    if not tidied.values.equals(distinct.values):
        tidied = tidied.distinct()
    progress.check()
    return Labels(tidied.index, tidied.values).without(missing).take(column.index)


def matching(values: pa.Array, pattern: str) -> NDArray[np.bool_]:
    """Which values match as a whole, in any case."""
    if len(values) < 100:  # pyarrow compiles the pattern anew each time, which thousands of columns would wait for
        matches = re.compile(pattern, re.IGNORECASE | re.DOTALL).fullmatch
        return np.array([matches(value) is not None for value in values.to_pylist()], bool)
    return flags(pc.match_substring_regex(values, f"(?is)^(?:{pattern})$"))


def tidy(values: pa.Array) -> pa.Array:
    """Without what cannot be seen, the ".0" of a whole number, or the apostrophe that guards a formula."""
    if not matching(values, r"[ '].*|.*([^ -~].*|  .*| |\.0+)").any():
        return values
    values = _normalised(values, "NFC")
    values = pc.replace_substring_regex(values, r"[\x{200b}\x{feff}\x{ad}\x00]|\x1b\[[0-9;]*m", "")
    values = pc.utf8_trim(pc.replace_substring_regex(values, r"[\p{Z}\p{Cc}]+", " "), " ")
    return pc.replace_substring_regex(values, r"^(-?[0-9]+)\.00?$|^'([-=+@].*)", r"\1\2")


def _normalised(values: pa.Array, form: str) -> pa.Array:
    foreign = pc.invert(pc.string_is_ascii(values))
    changed = [unicodedata.normalize(form, value) for value in values.filter(foreign).to_pylist()]  # type: ignore[arg-type]
    return pc.replace_with_mask(values, foreign, pa.array(changed, TEXT)) if changed else values


def merged_spellings(labels: Labels, progress: Progress) -> Labels:
    """Names that differ only in case, spaces, typography or a final full stop become the commonest of them."""
    keys = in_pieces(_spelling_key, labels.names, progress)
    if keys.equals(labels.names) or len((kinds := Column.of(keys)).values) == len(keys):
        return labels
    shouted = flags(pc.or_(pc.utf8_is_upper(labels.names), pc.utf8_is_lower(labels.names)))
    ranked = np.lexsort((shouted, -labels.counts(), kinds.index))
    commonest = ranked[np.flatnonzero(np.diff(kinds.index[ranked], prepend=-1))]
    return labels.renumbered(kinds.index, labels.names.take(commonest))


def _spelling_key(values: pa.Array) -> pa.Array:
    if not matching(values, r".*([^!-~].*|\.)").any():
        return pc.utf8_lower(values)
    # A space between digits stays: "1 12" is not "11 2".
    spaced = pc.replace_substring_regex(pc.utf8_lower(_normalised(values, "NFKC")), r"([0-9]) ([0-9])", "\\1\t\\2")
    plain = pc.replace_substring_regex(pc.replace_substring_regex(spaced, "[‘’]", "'"), "[‐‑–—]", "-")
    return pc.replace_substring_regex(plain, r" |(\pL\pL)\.$", r"\1")


def in_natural_order(labels: Labels) -> Labels:
    """With P2 before P10. Unlike `natural_key`, this is quick for a million names."""
    stems = pc.utf8_lower(pc.utf8_rtrim(labels.names, "0123456789"))
    keys = pa.table({"stem": stems, "length": pc.binary_length(labels.names), "name": labels.names})
    return labels.reordered(pc.sort_indices(keys, [(key, "ascending") for key in keys.column_names]).to_numpy())


def joined(parts: Sequence[Labels]) -> Labels:
    """One label for each combination; missing where any part is."""
    if len(parts) == 1:
        return parts[0]
    changes = np.logical_or.reduce([part.index[1:] != part.index[:-1] for part in parts])
    starts = np.flatnonzero(np.append(True, changes))  # most rows are like the one above
    whole, *others = (part.take(starts) for part in parts)
    for part in others:
        size = max(len(part.names), 1)
        keys = pa.array(whole.index.astype(np.int64) * size + part.index, mask=(whole.index < 0) | (part.index < 0))
        pairs = keys.dictionary_encode()
        left, right = np.divmod(pairs.dictionary.to_numpy(), size)
        names = pc.binary_join_element_wise(whole.names.take(left), part.names.take(right), pa.scalar(" / ", TEXT))
        distinct = Column.of(names)
        whole = Labels(pairs.indices.fill_null(-1).to_numpy(), names).renumbered(distinct.index, distinct.values)
    return whole.take(running_count(np.append(False, changes)))


def filled_down(index: NDArray[np.int32], gaps: NDArray[np.bool_], parts: NDArray[np.int32]) -> NDArray[np.int32]:
    """Each gap takes the value above it, within its own file or sheet."""
    if not gaps.any():
        return index
    anchored = ~gaps | (np.diff(parts, prepend=-1) != 0)
    return index[np.maximum.accumulate(np.where(anchored, np.arange(len(index)), 0))]


def gaps_to_fill(column: Column, parts: NDArray[np.int32]) -> NDArray[np.bool_]:
    """The blank cells in those files or sheets where a value is written only on the first row of its block."""
    blank = column.blank()
    if not blank.any():
        return blank
    index, part = column.distinct().index[~blank], parts[~blank].astype(np.int64)
    size = int(parts[-1]) + 1
    rows, filled = np.bincount(parts, minlength=size), np.bincount(part, minlength=size)
    adjacent = np.bincount(parts[1:][~blank[1:] & ~blank[:-1]], minlength=size)
    different = np.bincount(pd.unique(part << 32 | index) >> 32, minlength=size)
    # In a log with anonymous rows, the same few names recur, and often stand next to each other.
    in_blocks = (filled <= 0.7 * rows) & ((adjacent <= 0.1 * filled) | (different >= 0.9 * filled))
    return blank & (in_blocks & ~blank.take(np.searchsorted(parts, np.arange(size)), mode="clip"))[parts]
