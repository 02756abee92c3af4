"""Finds what, besides the actor column, gives away who the actors are."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np
import pandas as pd

from seqdesk.core.long_arrays import repeated
from seqdesk.core.preparation.editing import labelled
from seqdesk.core.sequences import Sequences
from seqdesk.core.words import natural_key

FREE_TEXT_VALUES = 200  # a text column with more different values is no set of categories
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")  # Chinese and Japanese have no spaces to go by
_PERSONAL_HEADING = re.compile(
    r"name|nombre|nome|mail|phone|address|birth|user|speaker|author|partner|姓名|学号|(^|[^a-z])(id|ip|nom)$|(?-i:[a-z]I[Dd]$)",
    re.IGNORECASE,
)


class NameFinder:
    """Finds whole names in text, in any case and with any punctuation: "Ana Ruiz" in "notes_ana-ruiz.csv".

    Ids such as "A" or "12" are not looked for: they stand in any text by chance.
    """

    def __init__(self, replacements: Mapping[str, str]) -> None:
        self._replacements = {_words(name): new for name, new in replacements.items() if _distinctive(name)}
        self._sizes = sorted({len(words) for words in self._replacements if words}, reverse=True)

    def found_in(self, text: str) -> bool:
        return next(self._matches(text), None) is not None

    def replaced(self, text: str) -> str:
        for start, end, new in reversed(list(self._matches(text))):
            text = text[:start] + new + text[end:]
        return text

    def _matches(self, text: str) -> Iterator[tuple[int, int, str]]:
        spans, words, place = [word.span() for word in _WORD.finditer(text)], _words(text), 0
        while place < len(words):
            fitting = (n for n in self._sizes if place + n <= len(words))
            size = next((n for n in fitting if words[place : place + n] in self._replacements), 0)
            if size:
                yield spans[place][0], spans[place + size - 1][1], self._replacements[words[place : place + size]]
            place += size or 1


def identifying_columns(sequences: Sequences) -> list[str]:
    """The attributes and event columns that look as if they name people or tell them apart."""
    names = sequences.actor_names.tolist()
    parts = {word for name in names for word in _words(name) if word.isalpha() and len(word) > 2}
    shared = pd.Series([word for name in names for word in set(_words(name))], dtype=str).value_counts()
    parts -= set(shared.index[shared > max(len(names) / 4, 1)])  # the "Pair" of "Pair 07" is nobody's name
    finder = NameFinder(dict.fromkeys([*names, *parts], ""))
    by_event = repeated(sequences.actor_of_session, sequences.lengths) if len(sequences.event_columns) else None
    frames = ((sequences.attributes, sequences.actor_of_session), (sequences.event_columns, by_event))
    return [
        heading
        for frame, actors in frames
        for heading, column in frame.items()
        if actors is not None and _identifies(heading, column, actors, names, finder, heading == sequences.group)
    ]


def sounds_personal(heading: str) -> bool:
    return _PERSONAL_HEADING.search(heading) is not None


def in_alphabetical_order(names: list[str]) -> bool:
    """Whether most names follow the one before by first or by last word, forwards or backwards."""
    for keys in ([natural_key(name) for name in names], [natural_key(" ".join(_words(name)[-1:])) for name in names]):
        rising, falling = sum(a < b for a, b in pairwise(keys)), sum(a > b for a, b in pairwise(keys))
        if abs(rising - falling) > (len(names) - 1) / 2:
            return True
    return False


def _identifies(
    heading: str, column: pd.Series, actors: np.ndarray, names: list[str], finder: NameFinder, is_group: bool
) -> bool:
    index, labels = labelled(column)
    owner = pd.Index(names, dtype=str).get_indexer(pd.Index(labels, dtype=str))
    if (np.append(owner, -1)[index] == actors).mean() > 0.9 or (sounds_personal(heading) and not is_group):
        return True
    if column.dtype.kind == "f":
        return False
    if len(labels) > FREE_TEXT_VALUES or any(map(finder.found_in, labels)):
        return True
    return not is_group and len(labels) >= max(0.9 * len(names), 4) and _one_owner_each(index, actors, len(labels))


def _one_owner_each(index: np.ndarray, actors: np.ndarray, values: int) -> bool:
    owner = np.zeros(values + 1, actors.dtype)
    owner[index] = actors
    return bool(((owner[index] == actors) | (index < 0)).all())


def _words(text: str) -> tuple[str, ...]:
    return tuple(word.casefold() for word in _WORD.findall(text))


def _distinctive(name: str) -> bool:
    return len(name) >= (5 if name.isdigit() else 3 if name.isascii() else 2)
