"""The pages of the Patterns lens: chips, filters, a selected pattern's null distribution, and picking time limits."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt

from seqdesk.core.figures import Figure
from seqdesk.core.query import Query
from seqdesk.core.result import Result, Table
from seqdesk.core.words import join_pattern
from seqdesk.methods.spm.null_shapes import null_figure
from seqdesk.methods.spm.settings import LONGEST_COMPARED, WIDEST_COMPARED, MiningSettings
from seqdesk.ui.lenses.spm_table import ChipDelegate, PatternFilters
from seqdesk.ui.lenses.spm_time_picker import TimePicker
from seqdesk.ui.pages.analysis_page import AnalysisPage
from seqdesk.ui.widgets.basics import button
from seqdesk.ui.widgets.figure_view import FigureView

TIME_LIMITS = ("max_time_gap", "max_time_span")
NULL_WIDTH = 230
USUAL_LAGS = 5


class ChipPage(AnalysisPage):
    """What all pattern analyses have."""

    def add_interaction(self) -> None:
        self.chips = ChipDelegate(self.results.table_view, self.document)
        for name in TIME_LIMITS:
            pick = button("Pick on a histogram…", partial(self.pick_time, name), "link")
            pick.setAccessibleName(f"Pick “{self.analysis.settings.declarations()[name].label}” on a histogram")
            self.form.add_under(name, pick)
        self.steps_button = button(
            "Test its steps", self._test_steps, "link", "Test each step of this pattern by lag sequential analysis"
        )
        self.results.occurrences.actions_row.insertWidget(1, self.steps_button)
        self.results.selected.connect(self._offer_steps)

    def pick_time(self, name: str) -> TimePicker:
        title = self.analysis.settings.declarations()[name].label
        limit = self.form.editors[name].value()
        picker = TimePicker(self, title, self.document.project.sequences, limit, name == "max_time_span")
        picker.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        picker.picked.connect(partial(self.form.set_value, name))
        picker.open()
        return picker

    def _offer_steps(self, query: Query) -> None:
        self.steps_button.setVisible(len(query.codes) > 1)

    def _test_steps(self) -> None:
        if query := self.results.occurrences.query:
            limits = {"max_lag": min(query.max_gap or USUAL_LAGS, USUAL_LAGS), "max_time_gap": query.max_time_gap}
            self.document.page_requested.emit("lsa-pattern", {"pattern": join_pattern(query.codes), **limits})


class PatternsPage(ChipPage):
    def add_interaction(self) -> None:
        super().add_interaction()
        self.filters = PatternFilters()
        self.filters.edited.connect(self._filter)
        self.results.tools.addWidget(self.filters)
        self.results.item_shown.connect(self._offer_filters)
        self.null_view = FigureView()
        self.null_view.setFixedWidth(NULL_WIDTH)
        self.null_view.setAccessibleName("The selected pattern in shuffled logs")
        self.results.details.addWidget(self.null_view)
        self.results.selected.connect(self._show_null)
        self._carrying = [
            self.reading.add_step("Compare them between groups", partial(self._carry_to, "spm-compare")),
            self.reading.add_step("Relate them to an outcome", partial(self._carry_to, "spm-outcome")),
        ]
        self._first_result = True

    def result_shown(self, result: Result) -> None:
        sequences, gap = self.document.project.sequences, self._mining()["max_gap"]
        comparable = gap is not None and gap <= WIDEST_COMPARED
        numeric = bool(sequences.numeric_attributes)
        for link, possible in zip(self._carrying, (sequences.group is not None, numeric), strict=True):
            link.setVisible(comparable and possible)
        if self._first_result:
            self._first_result = False
            self.results.show_item(result.table("patterns"))

    def _mining(self) -> dict[str, int | float | None]:
        settings = self.document.project.runs[self.analysis.name].settings
        return settings.model_dump(include=set(MiningSettings.model_fields))

    def _carry_to(self, name: str) -> None:
        values = self._mining()
        values["max_length"] = min(values["max_length"] or LONGEST_COMPARED, LONGEST_COMPARED)
        self.document.page_requested.emit(name, values)

    def _offer_filters(self, item: Figure | Table) -> None:
        listing = isinstance(item, Table) and item.name == "patterns"
        self.filters.setVisible(listing)
        if listing and self.results.result:
            self.filters.offer(self.results.result)
            self._filter()

    def _filter(self) -> None:
        self.results.table_view.set_filter(self.filters.kept_rows())

    def _show_null(self, query: Query) -> None:
        result, project = self.results.result, self.document.project
        shapes = result.arrays.get("null_shapes") if result else None
        self.null_view.hide()
        if result is None or shapes is None:
            return
        codes = result.arrays["codes"]
        rows = np.flatnonzero(result.table("patterns").frame["length"] == len(query.codes))
        for place, name in enumerate(query.codes):
            rows = rows[codes[rows, place] == project.sequences.code_index(name)]
        if shapes[rows].any():
            self.null_view.show()
            self.null_view.show_figure(null_figure(shapes[rows[0]]), project.figure_style)
