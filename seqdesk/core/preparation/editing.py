"""The few operations on Sequences from which the steps are made."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from seqdesk.core.categories import categorical
from seqdesk.core.counting import code_totals
from seqdesk.core.errors import UserError
from seqdesk.core.long_arrays import repeated
from seqdesk.core.sequences import MAX_CODES, Sequences
from seqdesk.core.words import counted, natural_key, value_text

Flags = NDArray[np.bool_]


def column_of(sequences: Sequences, name: str | None) -> tuple[pd.Series, bool]:
    """An attribute, an event column or, for None, the actor; and whether it has a value per event."""
    if name is None:
        return sequences.sessions["actor"], False
    if name in sequences.event_columns and name not in sequences.attributes:
        return sequences.event_columns[name], True
    return sequences.attribute(name), False


def labelled(column: pd.Series) -> tuple[NDArray[np.integer], list[str]]:
    """Each row's index into the column's values as text; -1 where it has no value."""
    values = column.astype("category").cat
    return values.codes.to_numpy(), list(map(value_text, values.categories.tolist()))


def recoded(sequences: Sequences, names: list[str], codes: NDArray[np.integer] | None = None) -> Sequences:
    """Code i becomes `names[i]`; codes that get one name merge."""
    distinct = sorted(set(names), key=natural_key)
    check_code_count(len(distinct))
    place = {name: index for index, name in enumerate(distinct)}
    table = np.array([place[name] for name in names], np.int32)
    return replace(sequences, codes=table[sequences.codes if codes is None else codes], names=tuple(distinct))


def check_code_count(count: int) -> None:
    if count > MAX_CODES:
        raise UserError(f"That would give {count:,} codes, and the limit is {MAX_CODES:,}. Join fewer values.")


def keep_sessions(sequences: Sequences, keep: Flags) -> Sequences:
    _require_some(keep)
    return sequences if keep.all() else _without_unused_codes(sequences.select(keep))


def keep_events(sequences: Sequences, keep: Flags) -> Sequences:
    """Sessions that are left with no event go too."""
    _require_some(keep)
    kept = np.flatnonzero(keep)
    if len(kept) == len(keep):
        return sequences
    lengths = np.diff(np.searchsorted(kept, sequences.offsets))
    alive = np.flatnonzero(lengths)
    return _without_unused_codes(sequences.taken(alive, lengths[alive], kept))


def remove_events(sequences: Sequences, keep: Flags, split: bool) -> tuple[Sequences, str, str]:
    """Take events out of the middle of sessions, and say what that did: a summary and a warning."""
    shorter = keep_events(sequences, keep)
    after_hole = np.append(False, ~keep[:-1])[keep]
    after_hole[shorter.offsets[:-1]] = False
    holes = int(np.count_nonzero(after_hole))
    summary = removed(sequences, shorter)
    if holes and split:
        return split_before(shorter, after_hole), f"{summary} Sessions were cut in {counted(holes, 'place')}.", ""
    warning = f"In {counted(holes, 'place')}, events that were not neighbours now count as following each other."
    return shorter, summary, warning if holes else ""


def split_before(sequences: Sequences, starts: Flags) -> Sequences:
    """Begin a new session at each marked event. The parts keep their actor and attributes."""
    starts = starts.copy()
    starts[sequences.offsets[:-1]] = True
    firsts = np.flatnonzero(starts)
    if len(firsts) == sequences.session_count:
        return sequences
    first_parts = np.searchsorted(firsts, sequences.offsets)
    parent = repeated(np.arange(sequences.session_count), np.diff(first_parts))
    sessions = sequences.sessions.take(parent).reset_index(drop=True)
    sessions["session"] = _part_labels(sequences, parent, np.arange(len(firsts)) - first_parts[parent])
    return replace(
        sequences,
        offsets=np.append(firsts, sequences.event_count),
        sessions=sessions,
        attributes=sequences.attributes.take(parent).reset_index(drop=True),
    )


def removed(before: Sequences, after: Sequences) -> str:
    """What a filter took away, as a sentence."""
    events = before.event_count - after.event_count
    if not events:
        return "Nothing was removed."
    sessions, actors = before.session_count - after.session_count, before.actor_count - after.actor_count
    whole = f", with {counted(sessions, 'whole session')}" if sessions else ""
    people = f" and {counted(actors, 'actor')}" if actors else ""
    return f"Removed {counted(events, 'event')} ({events / before.event_count:.1%}){whole}{people}."


def numbered(places: NDArray[np.integer]) -> pd.Categorical:
    """Places from 0 as the labels "1", "2" ..."""
    return categorical(places, _digits(np.arange(1, places.max() + 2)))


def _part_labels(sequences: Sequences, parent: NDArray[np.int64], part: NDArray[np.int64]) -> pd.Categorical:
    """ "2" for an actor's only session, whose label adds nothing to the actor's; otherwise "Task A.2"."""
    if sequences.actor_count == sequences.session_count:
        return numbered(part)
    labels, size = sequences.sessions["session"].cat, int(part.max()) + 1
    encoded = pa.array(labels.codes.to_numpy(np.int64)[parent] * size + part).dictionary_encode()
    index, pairs = encoded.indices.to_numpy(), encoded.dictionary.to_numpy()
    stems = pa.array(labels.categories.astype(str).array.take(pairs // size), pa.large_string())
    return categorical(index, pc.binary_join_element_wise(stems, _digits(pairs % size + 1), pa.scalar(".", stems.type)))


def _digits(numbers: NDArray[np.integer]) -> pa.Array:
    return pa.array(numbers).cast(pa.large_string())


def _without_unused_codes(sequences: Sequences) -> Sequences:
    used = code_totals(sequences)[0] > 0
    if used.all():
        return sequences
    names = tuple(name for name, present in zip(sequences.names, used, strict=True) if present)
    return replace(sequences, codes=(np.cumsum(used) - 1).astype(np.int32)[sequences.codes], names=names)


def _require_some(keep: Flags) -> None:
    if not keep.any():
        raise UserError("No event would be left. Make the step less strict.")
