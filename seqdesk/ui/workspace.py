"""The dockable panels of an open project."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QDockWidget, QMainWindow, QTabBar, QTabWidget, QVBoxLayout, QWidget

from seqdesk.methods.catalogue import LENSES, lens_of
from seqdesk.ui.data_panel import DataPanel
from seqdesk.ui.document import Document
from seqdesk.ui.pages.analysis_page import AnalysisPage
from seqdesk.ui.pages.lens_panel import LensPanel
from seqdesk.ui.tasks import TaskRunner, in_turns
from seqdesk.ui.theme import colour
from seqdesk.ui.widgets.basics import frame, scrolling
from seqdesk.ui.widgets.tab_order import focus_first

_AREA = Qt.DockWidgetArea.TopDockWidgetArea
FIRST_PANEL = "overview"
NO_PANELS = "Choose a panel in the View menu, or “Reset the layout” there to bring them all back."
LEAST_PANEL = QSize(440, 240)


class _Snug(QVBoxLayout):
    """Makes a scroll area scroll only below its content's least height, not below the height that it would like."""

    def hasHeightForWidth(self) -> bool:
        return False


class Dock(QDockWidget):
    """Builds its panel when first seen, and hides it while another tab is in front, so that it does no work."""

    def __init__(self, name: str, title: str, build: Callable[[], QWidget]) -> None:
        super().__init__(title)
        self.setObjectName(name)
        self._build = build
        self._panel: QWidget | None = None
        self._holder = _Snug()
        self._holder.setContentsMargins(0, 0, 0, 0)
        self._no_title = QWidget(self)
        self._no_title.hide()
        # Side by side on a small screen, panels scroll rather than push the window past its edge.
        area = scrolling(frame(self._holder))
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        area.setMinimumSize(LEAST_PANEL)
        self.setWidget(area)

    @property
    def panel(self) -> QWidget:
        if self._panel is None:
            self._panel = self._build()
            self._holder.addWidget(self._panel)
        return self._panel

    def show_panel(self, in_front: bool) -> None:
        if in_front or self._panel:
            self.panel.setVisible(in_front)

    def show_title(self, shown: bool) -> None:
        if shown != (self.titleBarWidget() is None):
            self.setTitleBarWidget(None if shown else self._no_title)  # type: ignore[arg-type]


class Workspace(QMainWindow):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.setWindowFlags(Qt.WindowType.Widget)
        options = QMainWindow.DockOption
        self.setDockOptions(options.AllowTabbedDocks | options.AllowNestedDocks | options.GroupedDragging)
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        self.docks = {"data": Dock("data", "Data", partial(DataPanel, document))}
        self.docks |= {lens.name: Dock(lens.name, lens.title, partial(LensPanel, lens, document)) for lens in LENSES}
        self.front = FIRST_PANEL
        # Docks pass through many states while they are rearranged; only the last one counts.
        self._settled = QTimer(self, singleShot=True, interval=0)
        self._settled.timeout.connect(self._follow_layout)
        self._in_front: dict[str, bool] = {}
        self._just_docked = False
        for name, dock in self.docks.items():
            dock.visibilityChanged.connect(partial(self._note_visibility, name))
            dock.topLevelChanged.connect(self._note_floating)
            dock.dockLocationChanged.connect(lambda _: self._settled.start())
        self.reset_layout()
        self.restoreState(QByteArray.fromBase64(document.project.window_state.encode()))
        document.page_requested.connect(self.run_page)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_focus)

    def layout_text(self) -> str:
        return bytes(self.saveState().toBase64().data()).decode()

    def reset_layout(self) -> None:
        first = self.docks["data"]
        for dock in self.docks.values():  # shown side by side on the way, they would widen the window
            dock.hide()
        for dock in self.docks.values():
            dock.setFloating(False)
            self.addDockWidget(_AREA, dock)
            if dock is not first:
                self.tabifyDockWidget(first, dock)
            dock.show()
        self.docks[self.front].raise_()

    def paintEvent(self, event: QPaintEvent) -> None:
        if all(dock.isHidden() or dock.isFloating() for dock in self.docks.values()):
            with QPainter(self) as painter:
                painter.setPen(colour("muted"))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, NO_PANELS)

    def open_panel(self, name: str) -> QWidget:
        dock = self.docks[name]
        dock.show()
        dock.raise_()
        dock.activateWindow()
        focus_first(dock.panel)
        self.front = name
        return dock.panel

    def open_page(self, analysis: str) -> AnalysisPage:
        panel = self.open_panel(lens_of(analysis).name)
        assert isinstance(panel, LensPanel)
        panel.show()
        return panel.open_page(analysis)

    def run_page(self, analysis: str, changes: dict[str, Any]) -> None:
        project = self.document.project
        if changes:
            settings = project.settings_of(analysis)
            self.document.update(project.with_settings(analysis, settings.checked(dict(settings) | changes)))
        self.open_page(analysis).run()

    def run_front_page(self) -> None:
        if isinstance(panel := self.docks[self.front].panel, LensPanel):
            panel.current_page().run()

    def dismantle(self) -> None:
        """Stop all work, and delete the pages one at a time: all at once would stall the window."""
        for runner in self.findChildren(TaskRunner):
            runner.cancel()
        for window in (self, *self.docks.values()):
            window.hide()
        in_turns(self, self._delete_pages)

    def _delete_pages(self) -> None:
        for panel in self.findChildren(LensPanel):
            panel.delete_pages()
        in_turns(self, *(part.deleteLater for part in (*self.findChildren(DataPanel), self)))

    def _follow_focus(self, _old: QWidget | None, new: QWidget | None) -> None:
        """Of panels side by side, Run and Help apply to the one that was last worked in."""
        for name, dock in self.docks.items():
            if new and self._in_front.get(name) and dock.isAncestorOf(new):
                self.front = name

    def _note_visibility(self, name: str, in_front: bool) -> None:
        self._in_front[name] = in_front
        self._settled.start()

    def _note_floating(self, floating: bool) -> None:
        self._just_docked = not floating
        self._settled.start()

    def _share_room(self) -> None:
        """Qt leaves a dropped panel the least room that it can take."""
        shown = [dock for name, dock in self.docks.items() if self._in_front.get(name) and not dock.isFloating()]
        for direction, room in ((Qt.Orientation.Horizontal, self.width()), (Qt.Orientation.Vertical, self.height())):
            self.resizeDocks(shown, [room] * len(shown), direction)

    def _follow_layout(self) -> None:
        if self._just_docked:
            self._just_docked = False
            self._share_room()
        for name, dock in self.docks.items():
            dock.show_title(dock.isFloating() or not any(other.isVisible() for other in self.tabifiedDockWidgets(dock)))
            dock.show_panel(self._in_front.get(name, False))
        if not self._in_front.get(self.front):
            self.front = next((name for name, in_front in self._in_front.items() if in_front), self.front)
        for bar in self.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly):
            bar.setAccessibleName("Panels")
            bar.setElideMode(Qt.TextElideMode.ElideNone)
