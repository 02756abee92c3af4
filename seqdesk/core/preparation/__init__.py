"""The steps that turn imported data into the data that are analysed."""

import hashlib
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from seqdesk.core.errors import UserError
from seqdesk.core.preparation.attributes import AttachAttributes, ChooseGroup, GroupNumbers
from seqdesk.core.preparation.codes import CollapseRepeats, DropCodes, JoinColumns, MergeRareCodes, RenameCodes
from seqdesk.core.preparation.filters import FilterDates, FilterLength, FilterRange, FilterValues, SplitAtIdleGaps
from seqdesk.core.preparation.step import Effect
from seqdesk.core.progress import Progress
from seqdesk.core.result import Notice
from seqdesk.core.sequences import Sequences

Step = Annotated[
    RenameCodes
    | MergeRareCodes
    | DropCodes
    | JoinColumns
    | CollapseRepeats
    | SplitAtIdleGaps
    | FilterValues
    | FilterRange
    | FilterLength
    | FilterDates
    | AttachAttributes
    | GroupNumbers
    | ChooseGroup,
    Field(discriminator="kind"),
]


@dataclass(frozen=True, eq=False)
class Prepared:
    sequences: Sequences
    stamp: str  # a digest of what the steps say, so that undoing a step makes earlier results current again
    notices: tuple[Notice, ...] = ()  # the steps' warnings
    effects: tuple[Effect, ...] = ()  # one for each of `in_applied_order(steps)`
    methods: str = ""  # the steps as sentences for a paper; empty if there are none


def in_applied_order(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    """Repeats are collapsed last, and once."""
    others = tuple(step for step in steps if not isinstance(step, CollapseRepeats))
    return others if len(others) == len(steps) else (*others, CollapseRepeats())


def prepare(sequences: Sequences, steps: tuple[Step, ...], progress: Progress) -> Prepared:
    steps = in_applied_order(steps)
    effects, notices = [], []
    for place, step in enumerate(steps):
        progress(place / len(steps), "Preparing the data")
        try:
            sequences, effect = step.apply(sequences)
        except UserError as error:
            raise UserError(f"The step ‘{step.describe()}’ cannot be applied. {error}") from None
        effects.append(effect)
        if effect.warning:
            notices.append(Notice(step.kind, f"Preparation step {place + 1}: {effect.warning}"))
    sequences.take_stock()
    progress(1.0)
    content = "\n".join(step.model_dump_json(exclude_defaults=True) + step.kind for step in steps)
    sentences = (effect.methods or step.methods() for step, effect in zip(steps, effects, strict=True))
    methods = " ".join(filter(None, sentences))
    return Prepared(sequences, hashlib.sha256(content.encode()).hexdigest(), tuple(notices), tuple(effects), methods)
