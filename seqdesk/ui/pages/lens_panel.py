"""The panel of one lens: a list of its analyses, and the page of the chosen one."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from seqdesk.core.analysis import Lens
from seqdesk.ui.document import Document
from seqdesk.ui.lenses import CUSTOM_PAGES
from seqdesk.ui.pages.analysis_page import AnalysisPage
from seqdesk.ui.tasks import in_turns
from seqdesk.ui.widgets.basics import button, column, frame, label, navigation, row, tooltip

SIDEBAR_CHARACTERS = 36


class LensPanel(QWidget):
    def __init__(self, lens: Lens, document: Document) -> None:
        super().__init__()
        self.lens, self.document = lens, document
        self.pages: dict[str, AnalysisPage] = {}  # each is built when first opened
        self.chooser = navigation(f"{lens.title}: analyses", (analysis.title for analysis in lens.analyses))
        for place, analysis in enumerate(lens.analyses):
            self.chooser.item(place).setToolTip(tooltip(analysis.question))
        self.chooser.setFixedHeight(self.chooser.sizeHintForRow(0) * len(lens.analyses) + 2)
        self.chooser.setCurrentRow(0)
        self._controls, self._pages = QStackedWidget(), QStackedWidget()
        title = label("Settings", "section")
        explain = button("Help", lambda: document.help_requested.emit(lens.name), "link", "How this lens works (F1)")
        sidebar = frame(column(self.chooser, row(title, explain, grow=title), self._controls, grow=self._controls))
        sidebar.setFixedWidth(max(236, SIDEBAR_CHARACTERS * self.fontMetrics().averageCharWidth()))
        self._sidebar = sidebar
        self.chooser.setVisible(len(lens.analyses) > 1)
        self.setLayout(row(sidebar, self._pages, spacing=12, margin=10, grow=self._pages))
        self.chooser.currentRowChanged.connect(self.current_page)

    def open_page(self, name: str) -> AnalysisPage:
        self.chooser.setCurrentRow([analysis.name for analysis in self.lens.analyses].index(name))
        return self.current_page()

    def current_page(self) -> AnalysisPage:
        analysis = self.lens.analyses[self.chooser.currentRow()]
        if analysis.name not in self.pages:
            page = self.pages[analysis.name] = CUSTOM_PAGES.get(analysis.name, AnalysisPage)(analysis, self.document)
            self._controls.addWidget(page.controls)
            self._pages.addWidget(page)
            page.enlarged.connect(self.current_page)
        page = self.pages[analysis.name]
        self._controls.setCurrentWidget(page.controls)
        self._pages.setCurrentWidget(page)
        self._sidebar.setVisible(not page.is_enlarged)
        return page

    def delete_pages(self) -> None:
        """In turns. The panel lets go of them now, so that each page's Python objects are freed in its own turn too."""
        pages, self.pages = self.pages, {}
        in_turns(self, *(part.deleteLater for page in pages.values() for part in (page.controls, page)))

    def showEvent(self, event: QShowEvent) -> None:
        self.current_page()
