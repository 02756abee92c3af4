"""What the wizard knows of the file, and the work that keeps it up to date with the user's choices."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from seqdesk.core.errors import UserError
from seqdesk.core.intervals import Intervals
from seqdesk.core.preparation import Step
from seqdesk.core.progress import Progress
from seqdesk.importing.imported import Imported, MappingError, Question, RawTable
from seqdesk.importing.importer import Pasted, import_files
from seqdesk.importing.recipe import Recipe
from seqdesk.project.project import Project, Source
from seqdesk.ui.tasks import TaskRunner
from seqdesk.ui.wizard.effects import Effects, effects_of_answers

Files = Sequence[Path | Pasted]
SMALL_EVENTS = 100_000  # every answer can be tried on the whole of such a file


@dataclass(frozen=True, eq=False, kw_only=True)
class Attempt:
    """One reading of the file by one recipe."""

    recipe: Recipe | None = None
    whole: bool = False
    raw: RawTable | None = None
    used: Recipe | None = None
    questions: tuple[Question, ...] = ()
    imported: Imported | None = None
    intervals: Intervals | None = None
    error: str = ""


class Reading(QObject):
    changed = Signal()

    def __init__(self, files: Files, recipe: Recipe, steps: tuple[Step, ...], parent: QObject) -> None:
        super().__init__(parent)
        self.files, self.recipe, self.steps = files, recipe, steps
        self.attempt = Attempt()
        self.project: Project | None = None  # of the last attempt; it may cover only the start of the file
        self.step_error = ""
        self.effects: Effects = {}
        self.runner, self.side_runner = TaskRunner(self), TaskRunner(self)
        self.runner.failed.connect(self._fail)
        self._whole = False
        self._prepared: tuple[Attempt, tuple[Step, ...]] | None = None

    @property
    def settled(self) -> bool:
        """Whether what is shown follows from the present choices."""
        return self._is_read and self._prepared == (self.attempt, self.steps)

    @property
    def finished(self) -> Project | None:
        return self.project if self.settled and self.attempt.whole and not self.step_error else None

    def read_with(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.resume()

    def prepare_with(self, steps: tuple[Step, ...]) -> None:
        self.steps = steps
        if self._is_read:
            self.resume()

    def cover_whole_file(self, whole: bool) -> None:
        """While columns are being chosen, the start of the file is enough."""
        self._whole = whole
        self.resume()

    def resume(self) -> None:
        """Start whatever work comes next."""
        if not self._is_read:
            self.side_runner.cancel()
            self.runner.start(partial(_attempt, self.files, self.recipe, self._whole), self._take_attempt, in_turn=True)
        elif not self.settled:
            self.runner.start(partial(_started, self.files, self.attempt, self.steps), self._take_project, in_turn=True)
        else:
            self.runner.cancel()
        self.changed.emit()

    def stop(self) -> None:
        self.runner.cancel()
        self.side_runner.cancel()

    @property
    def _is_read(self) -> bool:
        return self.attempt.recipe == self.recipe and (self.attempt.whole or not self._whole)

    def _take_attempt(self, attempt: Attempt) -> None:
        if attempt.raw is None:  # the last table stays in view, so that the choice that broke it can be taken back
            attempt = replace(attempt, raw=self.attempt.raw, used=self.attempt.used)
        self.attempt, self.effects = attempt, {}
        small = attempt.whole and attempt.imported is not None and attempt.imported.sequences.event_count < SMALL_EVENTS
        if attempt.questions:
            work = partial(effects_of_answers, self.files, self.recipe, attempt.questions, not small)
            self.side_runner.start(work, self._take_effects, in_turn=True)
        self.resume()

    def _take_project(self, outcome: tuple[Project | None, str]) -> None:
        (self.project, self.step_error), self._prepared = outcome, (self.attempt, self.steps)
        self.changed.emit()

    def _take_effects(self, effects: Effects) -> None:
        self.effects = effects
        self.changed.emit()

    def _fail(self, message: str) -> None:
        self._take_attempt(Attempt(recipe=self.recipe, whole=self._whole, error=message))


def _attempt(files: Files, recipe: Recipe, whole: bool, progress: Progress) -> Attempt:
    try:
        imported = import_files(files, recipe, progress.part(0, 0.95), preview=not whole)
    except MappingError as error:
        return Attempt(
            recipe=recipe, whole=whole, raw=error.raw, used=error.used, questions=error.questions, error=str(error)
        )
    return Attempt(
        recipe=recipe,
        whole=imported.complete,
        raw=imported.raw,
        used=imported.used,
        questions=imported.questions,
        imported=imported,
        intervals=None if imported.sequences.times is None else Intervals.of(imported.sequences),
    )


def _started(files: Files, attempt: Attempt, steps: tuple[Step, ...], progress: Progress) -> tuple[Project | None, str]:
    """The project, and why the steps could not be applied, if so."""
    if (imported := attempt.imported) is None:
        return None, ""
    source = Source.of(imported, files)
    problem = ""
    try:
        project = Project.start(source, steps, progress)
    except UserError as error:
        # A filter may well leave nothing of the start of a file.
        project, problem = Project.start(source, (), progress), str(error) if attempt.whole else ""
    return project, problem
