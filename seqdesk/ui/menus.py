"""The menu bar."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from seqdesk.ui.about import AboutBox
from seqdesk.ui.child_commands import SelfTestDialog
from seqdesk.ui.preferences import forget_files, preferences, recent_titles
from seqdesk.ui.start_page import EXAMPLES
from seqdesk.ui.theme import apply_theme
from seqdesk.ui.widgets.basics import literal
from seqdesk.ui.widgets.dialogs import open_once

if TYPE_CHECKING:
    from seqdesk.ui.main_window import MainWindow
    from seqdesk.ui.study import Study

Keys = QKeySequence.StandardKey
PANELS = {
    "data": "&Data",
    "overview": "&Overview",
    "tna": "&Transition network",
    "lsa": "&Lag sequential",
    "spm": "&Patterns",
    "hmm": "&Hidden states",
}
THEMES = {"system": "As the system", "light": "Light", "dark": "Dark"}


class Menus(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.window = window
        self._need_study: list[QAction] = []
        self._file_menu(window.menuBar().addMenu("&File"))
        self._analysis_menu(window.menuBar().addMenu("&Analysis"))
        self._view_menu(window.menuBar().addMenu("&View"))
        self._help_menu(window.menuBar().addMenu("&Help"))
        window.study_changed.connect(self._enable)
        self._enable()

    def _file_menu(self, menu: QMenu) -> None:
        window = self.window
        self._add(menu, "&Open…", window.browse, Keys.Open)
        self._recent = menu.addMenu("Open &recent")
        self._recent.aboutToShow.connect(self._list_recent)
        examples = menu.addMenu("Open an e&xample")
        for name, (title, _) in EXAMPLES.items():
            self._add(examples, title, partial(window.open_example, name))
        self._add(menu, "&Paste a table", window.paste, "Ctrl+Shift+V")
        self._add_for_study(menu, "Replace the &data…", lambda _: window.replace_data())
        menu.addSeparator()
        self._add_for_study(menu, "&Save project", lambda study: study.files.save(), Keys.Save)
        self._add_for_study(menu, "Save project &as…", lambda study: study.files.save_as(), "Ctrl+Shift+S")
        self._add_for_study(menu, "&Export report, tables or figures…", lambda study: study.export(), "Ctrl+E")
        menu.addSeparator()
        self._add_for_study(menu, "&Close project", lambda _: window.close_study(), Keys.Close)
        self._add(menu, "&Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def _analysis_menu(self, menu: QMenu) -> None:
        self._add_for_study(menu, "&Run", lambda study: study.workspace.run_front_page(), "Ctrl+R")
        self._add_for_study(menu, "&Update all results", lambda study: study.run_all(), "Ctrl+Shift+R")

    def _view_menu(self, menu: QMenu) -> None:
        for place, (name, title) in enumerate(PANELS.items(), 1):
            self._add_for_study(menu, title, partial(_open_panel, name), f"Ctrl+{place}")
        self._add_for_study(menu, "&Reset the layout", lambda study: study.workspace.reset_layout())
        menu.addSeparator()
        colours, choices = menu.addMenu("&Appearance"), QActionGroup(self)
        for name, title in THEMES.items():
            action = choices.addAction(self._add(colours, title, partial(_choose_theme, name)))
            action.setCheckable(True)
            action.setChecked(name == preferences().value("theme", "system"))

    def _help_menu(self, menu: QMenu) -> None:
        self._add(menu, "&Which lens answers my question?", self.window.ask_question)
        self._add(menu, "&Help for this panel", self.window.show_help, "F1")
        self._add(menu, "A &first study", partial(self.window.show_help, "first-study"))
        menu.addSeparator()
        self._add(menu, "&Self-test", lambda: open_once(SelfTestDialog(self.window)))
        about = self._add(menu, "&About SeqDesk", lambda: open_once(AboutBox(self.window)))
        about.setMenuRole(QAction.MenuRole.AboutRole)

    def _add(self, menu: QMenu, text: str, action: Callable[[], object], keys: str | Keys = "") -> QAction:
        entry = menu.addAction(text)
        entry.setShortcut(QKeySequence(keys))
        entry.triggered.connect(lambda: action())
        return entry

    def _add_for_study(self, menu: QMenu, text: str, action: Callable[[Study], object], keys: str | Keys = "") -> None:
        self._need_study.append(self._add(menu, text, lambda: self.window.study and action(self.window.study), keys))

    def _enable(self) -> None:
        for action in self._need_study:
            action.setEnabled(self.window.study is not None)

    def _list_recent(self) -> None:
        self._recent.clear()
        titles = recent_titles()
        for path, title in titles.items():
            self._add(self._recent, literal(title), partial(self.window.open_paths, [path]))
        self._add(self._recent, "Clear this list", self._forget_recent).setEnabled(bool(titles))

    def _forget_recent(self) -> None:
        forget_files()
        self.window.start_page.show_recent()


def _open_panel(name: str, study: Study) -> None:
    study.workspace.open_panel(name)


def _choose_theme(name: str) -> None:
    preferences().setValue("theme", name)
    apply_theme(name)
