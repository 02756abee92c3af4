"""The running account of one import: rows left out, things to tell, and questions to ask."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from seqdesk.core.errors import UserError
from seqdesk.core.result import Notice
from seqdesk.core.words import counted
from seqdesk.importing.imported import SHOWN_LEFT_OUT, LeftOut, Option, Question
from seqdesk.importing.recipe import Recipe
from seqdesk.importing.table import Mask, Table, name_key


class Account:
    def __init__(self, table: Table, recipe: Recipe) -> None:
        self.table, self.recipe = table, recipe
        self.kept: Mask = np.ones(len(table), bool)
        self.left_out: list[LeftOut] = []
        self.notices: list[Notice] = []
        self.questions: list[Question] = []
        self.defaults: dict[str, Any] = {}  # what each question would have been answered unasked

    def leave_out(self, name: str, reason: str, marked: Mask) -> None:
        """A row counts under the first reason given for it."""
        rows = np.flatnonzero(marked & self.kept)
        if len(rows):
            self.kept[rows] = False
            cells = self.table.frame(rows[:SHOWN_LEFT_OUT])
            self.left_out.append(LeftOut(name, reason, self.table.numbers[rows], cells))
            were = "was" if len(rows) == 1 else "were"
            self.tell(f"left-out-{name}", f"{counted(len(rows), 'row')} {were} left out: {reason}.")

    def forget_all_but_kept_columns(self) -> None:
        """Once no more rows can be left out, the text of the others only takes memory."""
        recipe = self.recipe
        names = (*(recipe.group or ()), *(recipe.attributes or ()), *(recipe.event_columns or ()))
        self.table = self.table.only(frozenset(map(name_key, names)))

    def tell(self, name: str, text: str, level: Literal["info", "warning"] = "warning") -> None:
        """Notices are stored in the project, so they may name columns and codes but no other cell."""
        self.notices.append(Notice(name, text, level))

    def has_asked(self, field: str) -> bool:
        return field in self.defaults

    def ask(self, field: str, finding: str, question: str, labels: Mapping[str, str], default: str | None) -> str:
        """The Recipe's answer in `field`, or else the default. With neither, the import stops."""
        answer = getattr(self.recipe, field)
        chosen = answer if answer in labels else default
        options = tuple(Option(value, label, {field: value}) for value, label in labels.items())
        self.questions = [question for question in self.questions if question.id != field]
        self.questions.append(Question(field, f"{finding} {question}", options, chosen))
        self.defaults[field] = default
        if chosen is None:
            raise UserError(f"{finding} {question}")
        taken = labels[chosen][0].lower() + labels[chosen][1:]
        told = f"{finding} {'Chosen' if answer == chosen else 'Assumed'}: {taken}."
        self.tell(field, told, "info" if answer == chosen else "warning")
        return chosen
