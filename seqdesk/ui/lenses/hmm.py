"""The pages of the hidden-states lens: another number of states or clusters in one click, and names for the states."""

from collections import Counter

from PySide6.QtWidgets import QDialog, QGridLayout, QLineEdit, QWidget

from seqdesk.core.result import Result
from seqdesk.core.words import counted
from seqdesk.plots.colours import colour_of
from seqdesk.ui.document import Document
from seqdesk.ui.pages.analysis_page import AnalysisPage
from seqdesk.ui.theme import colour_icon
from seqdesk.ui.widgets.basics import button, column, label, row
from seqdesk.ui.widgets.dialogs import open_once
from seqdesk.ui.widgets.messages import Messages
from seqdesk.ui.widgets.number_pills import NumberPills


class SizedPage(AnalysisPage):
    """Has a button for each fitted size."""

    noun = ""

    def add_interaction(self) -> None:
        self.sizes, self._recommended = NumberPills(f"{self.noun.capitalize()}s:", self), 0
        self.sizes.idClicked.connect(self._pick)
        self.results.tools.addWidget(self.sizes.bar)

    def result_shown(self, result: Result) -> None:
        models = result.table("models").frame.set_index(f"{self.noun}s")
        self._recommended = int(models["recommended"].idxmax())
        remarks = {size: " (recommended)" * (size == self._recommended) for size in models.index.tolist()}
        words = {size: (f"{size}{it}", f"Show {counted(size, self.noun)}{it}") for size, it in remarks.items()}
        self.sizes.offer(words, len(result.table(f"{self.noun}s").frame))

    def _pick(self, size: int) -> None:
        """From the settings of the result on show, so that nothing is fitted again."""
        project, name = self.document.project, self.analysis.name
        shown = {f"{self.noun}s": None if size == self._recommended else size}
        self.document.update(project.with_settings(name, project.runs[name].settings.model_copy(update=shown)))


class ClustersPage(SizedPage):
    noun = "cluster"


class StatesPage(SizedPage):
    noun = "state"

    def add_interaction(self) -> None:
        super().add_interaction()
        self.rename_button = button("Name the states…", self._rename, tip="Give the states names of your own")
        self.sizes.row.addWidget(self.rename_button)

    def _rename(self) -> None:
        if states := self.document.project.runs[self.analysis.name].result.derived:
            open_once(StateNames(states.names, self.document, self))


class StateNames(QDialog):
    def __init__(self, states: tuple[str, ...], document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Name the states")
        self.setMinimumWidth(480)
        self._document, self.fields, grid = document, dict[str, QLineEdit](), QGridLayout()
        style = document.project.figure_style
        for place, state in enumerate(states):
            field = self.fields[state] = QLineEdit(style.state_names.get(state, ""), maxLength=60)
            field.setPlaceholderText(state)
            field.setAccessibleName(f"Name for {state}")
            field.textChanged.connect(self._check)
            swatch = label(wrap=False)
            swatch.setPixmap(colour_icon(colour_of(state, style)).pixmap(14))
            for position, part in enumerate((swatch, label(state, wrap=False), field)):
                grid.addWidget(part, place, position)
        self.problem = Messages()
        self.confirm = button("Rename", self.accept, "primary")
        self.confirm.setDefault(True)
        buttons = row(None, button("Cancel", self.reject), self.confirm)
        hint = label("Your names appear in every figure, table and report. Leave one empty to keep the suggestion.")
        self.setLayout(column(hint, grid, self.problem, buttons, spacing=10, margin=16))
        self._check()

    def accept(self) -> None:
        style = self._document.project.style
        names = {old: new for old, new in (style.state_names | self._names()).items() if new != old}
        self._document.restyle(style.model_copy(update={"state_names": names}))
        super().accept()

    def _names(self) -> dict[str, str]:
        return {state: field.text().strip() or state for state, field in self.fields.items()}

    def _check(self) -> None:
        name, times = Counter(self._names().values()).most_common(1)[0]
        self.problem.error(f"{times} states are called “{name}”. Give each a name of its own." * (times > 1))
        self.confirm.setEnabled(times == 1)
