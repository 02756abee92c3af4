"""What each answer to a question would do, found by trying it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from seqdesk.core.errors import UserError
from seqdesk.core.progress import Progress
from seqdesk.core.sequences import Sequences
from seqdesk.core.words import counted, rounded_duration
from seqdesk.importing.imported import Imported, Question
from seqdesk.importing.importer import Pasted, import_files
from seqdesk.importing.recipe import Recipe

Effects = dict[tuple[str, str], str]  # by question and option


def effects_of_answers(
    files: Sequence[Path | Pasted], recipe: Recipe, questions: tuple[Question, ...], preview: bool, progress: Progress
) -> Effects:
    effects: Effects = {}
    for question in questions:
        tried: dict[str, Imported] = {}
        for option in question.options:
            try:
                tried[option.id] = import_files(files, question.answered(recipe, option.id), progress, preview)
            except UserError:
                continue  # choosing it shows the message in full
        effects |= {(question.id, option): text for option, text in _compared(tried, question.chosen).items()}
    return effects


def period(sequences: Sequences) -> str:
    if sequences.times is None:
        return ""
    first, last = sequences.times[sequences.offsets[:-1]].min(), sequences.times[sequences.offsets[1:] - 1].max()
    if not sequences.dated:
        return rounded_duration(last - first)
    days = dict.fromkeys(np.datetime64(int(time), "s").astype("datetime64[D]").item() for time in (first, last))
    return " to ".join(f"{day.day} {day:%b %Y}" if hasattr(day, "day") else "an impossible date" for day in days)


def _compared(tried: dict[str, Imported], chosen: str | None) -> dict[str, str]:
    """Each outcome, by what tells it from the others."""
    if not tried:
        return {}
    present = tried.get(chosen or "", next(iter(tried.values()))).sequences
    facts = [_facts(imported.sequences, present) for imported in tried.values()]
    telling = [place for place, values in enumerate(zip(*facts, strict=True)) if len(set(values)) > 1]
    if telling[:1] and telling[0] < 3:
        telling = [place for place in telling if place < 3]
    elif not telling and not all(imported.complete for imported in tried.values()):
        return {}  # whatever raised the question lies further down
    effects = {}
    for (option, imported), fact in zip(tried.items(), facts, strict=True):
        text = ", ".join(fact[place] for place in telling or (0, 1) if fact[place])
        effects[option] = text and text[0].upper() + text[1:] + " (in the start of the file)" * (not imported.complete)
    return effects


def _facts(sequences: Sequences, present: Sequences) -> tuple[str, ...]:
    comparable = sequences.names == present.names and np.array_equal(sequences.offsets, present.offsets)
    moved = int(np.count_nonzero(sequences.codes != present.codes)) if comparable else 0
    return (
        counted(sequences.session_count, "session"),
        counted(sequences.event_count, "event"),
        counted(sequences.code_count, "code"),
        period(sequences),
        f"another order at {counted(moved, 'position')}" if moved else "the order shown below",
    )
