"""The wizard's first page: the file, and what its columns mean."""

from functools import partial
from typing import Any

import pandas as pd
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QFormLayout, QMenu, QWidget

from seqdesk.importing.imported import RawTable
from seqdesk.importing.recipe import ENCODINGS, LAYOUTS, ROLES, SEPARATORS, Recipe
from seqdesk.ui.tasks import in_turns
from seqdesk.ui.widgets.basics import button, column, frame, label, row, scrolling, tooltip
from seqdesk.ui.widgets.inputs import Choice, NumberBox
from seqdesk.ui.wizard.cells import Cells
from seqdesk.ui.wizard.pickers import NamesPicker
from seqdesk.ui.wizard.reading import Reading

# For each role: its name, what it means, and what having none is called.
ROLE_WORDS = {
    "code": ("Code", "What happened: the category of each event.", ""),
    "actor": ("Actor", "Who it was: the person or team. Statistical tests treat each actor as one unit.", "None"),
    "session": (
        "Session",
        "What tells an actor’s sessions apart. Nothing is counted across sessions.",
        "One per actor",
    ),
    "time": ("Time", "When it happened: one column, or a date and a time of day.", "None"),
    "order": ("Order", "A number that puts events in order, or settles equal times.", "By time, else as in the file"),
    "group": ("Group", "What you want to compare by, such as a condition.", "None"),
    "attributes": ("Attributes", "More columns to keep for each session, such as a grade.", "None"),
    "event_columns": ("Event details", "More columns to keep for each event, such as the speaker.", "None"),
}
CODE_SEPARATORS = {"-": "Hyphen", ",": "Comma", ";": "Semicolon", " ": "Space", ">": ">", "|": "Vertical bar", "/": "/"}
HINT = "The code is what happened, and the actor is who did it. You can also click a heading in the table."
ROW_LAYOUTS = ("long", "one_hot")  # a row is an event
OWN_FORMATS = ("spmf", "basket", "sdis")
RESHAPING = ("layout", "sheets", "header_row", "separator", "encoding")  # after these the columns are others


class ColumnsPage(QWidget):
    def __init__(self, reading: Reading) -> None:
        super().__init__()
        self._reading = reading
        self.layout_choice = Choice("Layout")
        self.pickers = {role: NamesPicker(words[0]) for role, words in ROLE_WORDS.items()}
        self.sheets = NamesPicker("Sheets", "sheets")
        self.header_row = NumberBox("Row of the headings", 0, 1000, whole=True)
        self.header_row.setSpecialValueText("No headings")
        self.choices = {
            "layout": self.layout_choice,
            "code_separator": Choice("Between codes"),
            "separator": Choice("Separator"),
            "encoding": Choice("Encoding"),
        }
        self.cells = Cells("The start of the file")
        self.more = button("More options", self._toggle_more, "link")
        self.guess_again = button("Guess again", lambda: reading.read_with(Recipe()), "link")
        self._arrange()
        for role, picker in self.pickers.items():
            picker.picked.connect(partial(self.assign, role))
        for field, choice in self.choices.items():
            choice.activated.connect(lambda _, field=field: self._change(field, self.choices[field].value()))
        self.sheets.picked.connect(lambda names: self._change("sheets", names or None))
        self.header_row.valueChanged.connect(lambda value: self._change("header_row", round(value)))
        self.cells.view.horizontalHeader().sectionClicked.connect(self._offer_roles)

    def _arrange(self) -> None:
        self._usual, self._further = QFormLayout(), QFormLayout()
        rows: list[tuple[QFormLayout, str, QWidget, str]] = [
            (self._usual, "Sheets", self.sheets, "The sheets that hold events."),
            (self._usual, "Layout", self.layout_choice, "How the events are arranged in the file."),
            *((self._usual, name, self.pickers[role], tip) for role, (name, tip, _) in ROLE_WORDS.items()),
            (self._further, "Between codes", self.choices["code_separator"], "What separates the codes in a cell."),
            (self._further, "Headings in row", self.header_row, "Rows above the headings are skipped."),
            (self._further, "Separator", self.choices["separator"], "What separates the columns."),
            (self._further, "Encoding", self.choices["encoding"], "Change this if accents or scripts look wrong."),
        ]
        for form, name, widget, tip in rows:
            title = label(name, wrap=False)
            title.setToolTip(tooltip(tip))
            title.setBuddy(widget)
            title.setMinimumSize(title.fontMetrics().horizontalAdvance("Headings in row"), widget.sizeHint().height())
            widget.setAccessibleDescription(tip)
            form.addRow(title, widget)
            form.setContentsMargins(0, 0, 8, 0)
            form.setVerticalSpacing(5)
            form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._folded = frame(self._further)
        self._folded.hide()
        self._hint = label(HINT, "muted")
        links = row(self.more, None, self.guess_again)
        side = scrolling(frame(column(self._usual, self._folded, links, self._hint, None, spacing=5)))
        side.setFixedWidth(side.fontMetrics().averageCharWidth() * 30 + 160)
        table = frame(column(self.cells.view, margin=4), "card")
        self.setLayout(row(side, table, spacing=10, grow=table))

    def refresh(self) -> None:
        attempt, recipe = self._reading.attempt, self._reading.recipe
        raw = attempt.raw or RawTable(cells=pd.DataFrame(), format="text")
        # The user's own choices show at once, and also where the file cannot be read with them.
        used = (attempt.used or Recipe()).changed(**recipe.model_dump(exclude_none=True))
        self._show_roles(raw, used)
        self._show_file_options(raw, used)
        in_turns(self, partial(self.cells.show, raw.cells, column_uses(used)))
        self.guess_again.setVisible(recipe != Recipe())

    def assign(self, role: str, names: tuple[str, ...]) -> None:
        """A column that the user gave another role earlier leaves that one."""
        recipe = self._reading.recipe
        freed = {
            other: tuple(name for name in held if name not in names) or None
            for other in ROLES
            if (held := getattr(recipe, other)) and {role, other} != {"actor", "session"}
        }
        self._reading.read_with(recipe.changed(**{**freed, role: names}))

    def _change(self, field: str, value: Any) -> None:
        forgotten = dict.fromkeys(ROLES if field in RESHAPING else ())
        self._reading.read_with(self._reading.recipe.changed(**forgotten, **{field: value}))

    def _show_roles(self, raw: RawTable, used: Recipe) -> None:
        layouts = {name: text for name, text in LAYOUTS.items() if raw.format == "text" or name not in OWN_FORMATS}
        self.layout_choice.offer({**layouts, **({used.layout: LAYOUTS[used.layout]} if used.layout else {})})
        self.layout_choice.set_value(used.layout)
        self._usual.setRowVisible(self.layout_choice, bool(raw.columns))
        self._hint.setVisible(bool(raw.columns) and "actor" in _roles_of(used))
        for role, picker in self.pickers.items():
            picker.show_names(raw.columns, getattr(used, role) or (), ROLE_WORDS[role][2], several=role != "group")
            self._usual.setRowVisible(picker, bool(raw.columns) and role in _roles_of(used))

    def _show_file_options(self, raw: RawTable, used: Recipe) -> None:
        self.sheets.show_names(raw.sheets, used.sheets or (), "")
        self._usual.setRowVisible(self.sheets, len(raw.sheets) > 1)
        offers = {
            "code_separator": ({**CODE_SEPARATORS, "": "Nothing: a letter is a code"}, used.layout == "string"),
            "separator": ({**SEPARATORS, "": "None: one column"}, raw.format == "text"),
            "encoding": (ENCODINGS, raw.format not in ("workbook", "parquet")),
        }
        for field, (options, applies) in offers.items():
            value = getattr(used, field)
            self.choices[field].offer({None: "Automatic", **options, value: options.get(value, value or "Automatic")})
            self.choices[field].set_value(value)
            self._further.setRowVisible(self.choices[field], applies)
        self.header_row.blockSignals(True)
        self.header_row.setValue(1 if used.header_row is None else used.header_row)
        self.header_row.blockSignals(False)
        self._further.setRowVisible(self.header_row, raw.format in ("text", "workbook"))

    def _toggle_more(self) -> None:
        self._folded.setVisible(self._folded.isHidden())
        self.more.setText("More options" if self._folded.isHidden() else "Fewer options")

    def _offer_roles(self, place: int) -> None:
        name, used = self.cells.columns[place], self._reading.attempt.used or Recipe()
        if not _roles_of(used):
            return
        menu = QMenu(self)
        for role in _roles_of(used):
            held = getattr(used, role) or ()
            adds = role in ("attributes", "event_columns") or (role == "code" and len(held) > 1)
            names = tuple(other for other in held if other != name) if name in held else (*held * adds, name)
            action = menu.addAction(ROLE_WORDS[role][0], partial(self.assign, role, names))
            action.setCheckable(True)
            action.setChecked(name in held)
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(QCursor.pos())


def column_uses(used: Recipe) -> dict[str, str]:
    """What each mapped column is used as, with the many code columns of a wide table last."""
    roles = [role for role in ROLES if role != "code" or len(used.code or ()) < 2] + ["code"]
    uses: dict[str, str] = {}
    for role in roles:
        for name in getattr(used, role) or ():
            uses.setdefault(name, {"attributes": "Attribute", "event_columns": "Detail"}.get(role, ROLE_WORDS[role][0]))
    return uses


def _roles_of(used: Recipe) -> list[str]:
    if used.layout in OWN_FORMATS:
        return []
    if used.layout == "wide_columns":
        return ["code"]
    per_event = ("time", "order", "event_columns")
    return [role for role in ROLE_WORDS if used.layout in (*ROW_LAYOUTS, None) or role not in per_event]
