"""The page of lag analysis: another lag in one click, and the lag profile of whichever cell is selected."""

from seqdesk.core.figures import Figure
from seqdesk.core.query import Query
from seqdesk.core.result import Result, Table
from seqdesk.methods.lsa.figures import lag_profile
from seqdesk.ui.pages.analysis_page import AnalysisPage
from seqdesk.ui.widgets.figure_view import FigureView
from seqdesk.ui.widgets.number_pills import NumberPills

PROFILE_WIDTH, PROFILE_HEIGHT = 300, 190
MOST_BUTTONS = 20
FIGURES_OF_ONE_LAG = ("z", "diagram", "z_shuffle")


class LagsPage(AnalysisPage):
    def add_interaction(self) -> None:
        self.lags = NumberPills("Lag:", self)
        self.lags.idClicked.connect(lambda lag: self._revise(shown_lag=lag))
        self._pair: tuple[str, ...] = ()  # selected since the result was shown
        self.profile_view = FigureView()
        self.profile_view.setFixedWidth(PROFILE_WIDTH)
        self.profile_view.setMinimumHeight(PROFILE_HEIGHT)
        self.profile_view.setAccessibleName("Lag profile of the selected pair")
        self.results.tools.addWidget(self.lags.bar)
        self.results.details.addWidget(self.profile_view)
        self.results.selected.connect(self._show_profile)
        self.results.item_shown.connect(self._follow_item)

    def result_shown(self, result: Result) -> None:
        self._pair = ()
        count = min(len(result.arrays["counts"]), MOST_BUTTONS)
        words = {lag: (str(lag), f"Draw lag {lag}") for lag in range(1, count + 1)}
        self.lags.offer(words, result.figure("z").panels[0].query.min_gap)
        self._follow_item(self.results.item)

    def _follow_item(self, item: Figure | Table | None) -> None:
        name = item.name if isinstance(item, Figure) else ""
        self.lags.bar.setVisible(name in FIGURES_OF_ONE_LAG and len(self.lags.buttons()) > 1)
        if name == "profile" and self._pair and self.document.project.is_current(self.analysis.name):
            (given, target), self._pair = self._pair, ()
            self._revise(given=given, target=target)

    def _show_profile(self, query: Query) -> None:
        project, self._pair = self.document.project, query.codes
        given, target = map(project.sequences.code_index, query.codes)
        profile = lag_profile(project.runs[self.analysis.name].result, project.sequences.names, given, target)
        self.profile_view.setVisible(len(profile.x) > 1)
        self.profile_view.show_figure(profile, project.figure_style)

    def _revise(self, **shown: object) -> None:
        project, name = self.document.project, self.analysis.name
        self.document.update(project.with_settings(name, project.settings_of(name).model_copy(update=shown)))
