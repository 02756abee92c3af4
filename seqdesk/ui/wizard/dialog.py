"""Three pages above a preview of the sessions that the present choices give."""

from functools import cached_property, partial

from PySide6.QtWidgets import QButtonGroup, QDialog, QStackedWidget, QWidget

from seqdesk.core.preparation import Step
from seqdesk.core.result import Notice
from seqdesk.core.words import counted, listed, quoted
from seqdesk.importing.recipe import ROLES, Recipe
from seqdesk.project.project import Project
from seqdesk.stats.actors import FEWEST_ACTORS
from seqdesk.ui.tasks import in_turns
from seqdesk.ui.widgets.basics import button, column, frame, label, row
from seqdesk.ui.widgets.messages import Messages
from seqdesk.ui.widgets.progress_strip import ProgressStrip
from seqdesk.ui.widgets.session_list import SessionList, size_in_words
from seqdesk.ui.widgets.tab_order import order_tab_stops
from seqdesk.ui.wizard.check_page import CheckPage
from seqdesk.ui.wizard.columns_page import ROLE_WORDS, ColumnsPage
from seqdesk.ui.wizard.questions_page import QuestionsPage
from seqdesk.ui.wizard.reading import Files, Reading

COLUMNS, QUESTIONS, CHECK = range(3)
TABS = ("1  Columns", "2  Questions", "3  Check")
ABOUT_COLUMNS = ("many-codes", "code-guessed", "one-session", "absent-columns")  # notices for the first page
HEADINGS = ("Are these the right columns?", "What only you can decide", "Check, and import")


class ImportWizard(QDialog):
    """Once accepted, `project` holds the data. With the `recipe` and `steps` of a project, it reads new data for it."""

    def __init__(
        self, paths: Files, recipe: Recipe | None = None, steps: tuple[Step, ...] = (), parent: QWidget | None = None
    ) -> None:
        super().__init__(parent)
        self.project: Project | None = None
        self.reading = Reading(paths, recipe or Recipe(), steps, self)
        self._seen_questions: set[str] = set()
        self._seen_columns: Recipe | None = None
        self._offer_split = recipe is None
        self.sessions = SessionList()
        self.messages = Messages()
        self.swap = button("Swap the actor and the session", self._swap_actor_and_session, "link")
        self.back = button("Back", lambda: self.show_page(self.page - 1))
        self.forward = button("Next", self._go_on, "primary")
        self.forward.setDefault(True)
        self.setWindowTitle("Import data" if recipe is None else "Replace data")
        self._arrange()
        self.reading.runner.busy_changed.connect(self._show_buttons)
        self.finished.connect(self.reading.stop)
        # Building all pages at once would stall the window.
        pages = (partial(self._take_in, page) for page in (COLUMNS, QUESTIONS, CHECK))
        in_turns(self, lambda: self.columns, *pages, self._begin)

    @cached_property
    def columns(self) -> ColumnsPage:
        return ColumnsPage(self.reading)

    @cached_property
    def questions(self) -> QuestionsPage:
        return QuestionsPage(self.reading, self._offer_split)

    @cached_property
    def check(self) -> CheckPage:
        return CheckPage(self.reading)

    def _take_in(self, page: int) -> None:
        self._pages.addWidget(self.columns if page == COLUMNS else self.questions if page == QUESTIONS else self.check)

    def _begin(self) -> None:
        order_tab_stops(self)
        self.reading.changed.connect(self._refresh)
        self._tabs.button(COLUMNS).setEnabled(True)
        self._tabs.button(COLUMNS).setFocus()  # until Next can take it
        self.show_page(COLUMNS)

    def _arrange(self) -> None:
        self._heading, self._about = label(role="heading"), label(role="muted")
        self._tabs = QButtonGroup(self)
        for page, name in enumerate(TABS):
            tab = button(name, partial(self.show_page, page), "pill")
            tab.setCheckable(True)
            self._tabs.addButton(tab, page)
        self._pages = QStackedWidget()
        for waiting in (self.back, self.forward, *self._tabs.buttons()):
            waiting.setEnabled(False)
        self.swap.hide()
        self.outcome = label(role="section")
        titles = column(self._heading, self._about, spacing=1)
        preview = frame(column(self.outcome, self.sessions.view, margin=10, spacing=2), "card")
        lines = self.sessions.view.verticalHeader().defaultSectionSize()
        self.sessions.view.horizontalHeader().setFixedHeight(lines)
        self.sessions.view.setFixedHeight(lines * 5)
        strip = ProgressStrip(self.reading.runner, "Reading the file")
        strip.cancel_button.setText("Stop")  # Cancel, beside it, closes the wizard
        status = frame(row(strip))
        status.setMinimumHeight(36)
        buttons = row(status, button("Cancel", self.reject), self.back, self.forward, spacing=8, grow=status)
        top = row(titles, *self._tabs.buttons(), grow=titles)
        self.setLayout(
            column(
                top, self.messages, self.swap, self._pages, preview, buttons, margin=16, spacing=10, grow=self._pages
            )
        )
        room = self.screen().availableGeometry()
        self.resize(min(1240, room.width() - 40), min(800, room.height() - 60))

    @property
    def page(self) -> int:
        return self._pages.currentIndex()

    def show_page(self, page: int) -> None:
        self._pages.setCurrentIndex(page)
        self._tabs.button(page).setChecked(True)
        self.reading.cover_whole_file(page != COLUMNS)
        self.forward.setFocus()

    def accept(self) -> None:
        """Only with the whole file read, and every question that it raised seen."""
        if self.reading.finished and not self._unseen_questions() and self.page == CHECK:
            self.project = self.reading.finished
            super().accept()

    def _go_on(self) -> None:
        if not self.reading.settled and not self.reading.runner.busy:
            self.reading.resume()
        elif self.page == COLUMNS:
            nothing = self.reading.attempt.whole and not self.reading.attempt.questions and not self.questions.asks_gap
            self.show_page(CHECK if nothing else QUESTIONS)
        elif self.page == QUESTIONS:
            self.show_page(CHECK)
        elif self._unseen_questions():
            self.show_page(QUESTIONS)
        else:
            self.accept()

    def _refresh(self) -> None:
        self.questions.drop_impossible_split()
        attempt = self.reading.attempt
        if self.page == COLUMNS:
            self.columns.refresh()
            self._seen_columns = attempt.used
        elif self.page == QUESTIONS:
            self.questions.refresh()
            self._seen_questions |= self._open_questions()
        else:
            self.check.refresh([*self._surprises(), *self.questions.unsplit()])
        unread = "This file cannot be read" if attempt.error else "Opening the file"
        self._heading.setText(HEADINGS[self.page] if attempt.raw else unread)
        self._about.setText(self._file_in_words())
        self._show_problems()
        self._show_buttons()
        in_turns(self, self._show_sessions)

    def _show_sessions(self) -> None:
        project = self.reading.project
        sequences = project.prepared.sequences if project else None
        self.sessions.show(sequences, project.figure_style if project else None)
        lead = "You get" if self.reading.attempt.whole else "The start of the file gives"
        self.outcome.setText(f"{lead}  {size_in_words(sequences)}" if sequences else "The sessions will show here")

    def _show_problems(self) -> None:
        attempt = self.reading.attempt
        # Where an answer is all that is missing, the question says so in better words.
        asking = any(question.chosen is None for question in attempt.questions)
        steps = self.reading.step_error and f"{self.reading.step_error} You can change the step in the Data panel."
        self.messages.error(steps or ("" if asking else attempt.error))
        self.messages.post("answer", "One more answer is needed before the file can be read." * asking, "info")
        doubts = {n.name: n.text for n in attempt.imported.notices} if attempt.imported and self.page == COLUMNS else {}
        for name in ABOUT_COLUMNS:
            self.messages.post(name, doubts.get(name, ""))
        self.messages.post("roles", self._doubt_about_actors() if self.page == COLUMNS else "", "info")
        self.swap.setVisible("roles" in self.messages.active)
        unseen = self._unseen_questions() if self.page == CHECK else 0
        self.messages.post(
            "unseen", f"This file raises {counted(unseen, 'question')} for you to see first." * (unseen > 0)
        )

    def _doubt_about_actors(self) -> str:
        """Observation tools name subjects by role, so that every child would be taken for one actor."""
        attempt = self.reading.attempt
        if not (attempt.whole and attempt.imported and attempt.used and attempt.used.actor and attempt.used.session):
            return ""
        sequences = attempt.imported.sequences
        if not 1 < sequences.actor_count < min(FEWEST_ACTORS, sequences.sessions["session"].nunique()):
            return ""
        actor, session = quoted(attempt.used.actor, 3), quoted(attempt.used.session, 3)
        return (
            f"{actor} gives only {sequences.actor_count} actors, too few to compare groups. If they are roles that "
            f"different people fill, such as child and parent, choose {session} as the actor and {actor} as the "
            "session."
        )

    def _swap_actor_and_session(self) -> None:
        if used := self.reading.attempt.used:
            self.reading.read_with(self.reading.recipe.changed(actor=used.session, session=used.actor))

    def _show_buttons(self) -> None:
        reading, attempt = self.reading, self.reading.attempt
        stopped = not reading.settled and not reading.runner.busy
        if stopped:
            text, enabled = "Read again", True
        elif self.page != CHECK:
            asks = self.page == COLUMNS and any(question.chosen is None for question in attempt.questions)
            text, enabled = "Next", attempt.imported is not None or asks
        elif self._unseen_questions():
            text, enabled = "See the questions", True
        else:
            text, enabled = "Import", reading.finished is not None
        lost_focus = enabled and not self.forward.isEnabled() and self.focusWidget() in (None, *self._tabs.buttons())
        self.forward.setText(text)
        self.forward.setEnabled(enabled)
        if lost_focus:
            self.forward.setFocus()
        self.back.setEnabled(self.page > COLUMNS)
        for page in (QUESTIONS, CHECK):
            self._tabs.button(page).setEnabled(self.page != COLUMNS or bool(attempt.imported or attempt.questions))

    def _open_questions(self) -> set[str]:
        asked = {question.id for question in self.reading.attempt.questions}
        return asked | {"idle gap"} if self.questions.asks_gap else asked

    def _unseen_questions(self) -> int:
        return len(self._open_questions() - self._seen_questions)

    def _surprises(self) -> list[Notice]:
        """Guesses that the whole file, or an answer, has changed since the user saw them."""
        seen, used = self._seen_columns, self.reading.attempt.used
        if not seen or not used:
            return []
        changed = [
            f"{ROLE_WORDS[role][0]} is now {quoted(getattr(used, role) or (), 3) or 'none'}"
            for role in ROLES
            if getattr(self.reading.recipe, role) is None and (getattr(seen, role) or ()) != (getattr(used, role) or ())
        ]
        text = f"The guessed columns have changed since the first page. {'. '.join(changed)}. Go back to check that."
        return [Notice("other-columns", text)] if changed else []

    def _file_in_words(self) -> str:
        names, raw = [file.name for file in self.reading.files], self.reading.attempt.raw
        files = names[0] if len(names) == 1 else f"{len(names):,} files: {listed(names, 2)}"
        return f"{files}  ·  recognised as an export from {raw.profile}" if raw and raw.profile else files
