"""Changes to the steps and to the codes' order and colours, with undo and redo."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal

from seqdesk.core.preparation import Prepared, RenameCodes, Step, in_applied_order, prepare
from seqdesk.core.style import Style
from seqdesk.plots.colours import CODES, colour_of, nth
from seqdesk.project.project import Project
from seqdesk.ui.document import Document
from seqdesk.ui.tasks import TaskRunner


@dataclass(frozen=True)
class State:
    steps: tuple[Step, ...]
    order: tuple[str, ...]
    colours: Mapping[str, str]

    @classmethod
    def of(cls, project: Project) -> State:
        return cls(in_applied_order(project.steps), project.style.order, project.style.colours)


class History(QObject):
    """A change that cannot be applied leaves the project as it was, and is reported by `runner.failed`."""

    changed = Signal()

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document = document
        self._source = document.project.source.identity
        self._done: list[tuple[State, State]] = []  # each change as (before, after)
        self._undone: list[tuple[State, State]] = []
        self.runner = TaskRunner(self)
        document.changed.connect(self._follow_source)

    @property
    def state(self) -> State:
        return State.of(self._document.project)

    @property
    def can_undo(self) -> bool:
        return bool(self._done)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def change_steps(self, steps: tuple[Step, ...]) -> None:
        self.change(replace(self.state, steps=in_applied_order(steps)), carry_look=True)

    def reorder_codes(self, order: list[str]) -> None:
        style = self._document.project.figure_style
        self.change(replace(self.state, order=tuple(order), colours=_colours_kept(style, order, {})))

    def recolour(self, colours: Mapping[str, str]) -> None:
        self.change(replace(self.state, colours={**self.state.colours, **colours}))

    def change(self, state: State, carry_look: bool = False) -> None:
        if state != self.state:
            self._go_to(state, carry_look, None)

    def undo(self) -> None:
        if self._done:
            self._go_to(self._stepped(*reversed(self._done[-1])), False, (self._done, self._undone))

    def redo(self) -> None:
        if self._undone:
            self._go_to(self._stepped(*self._undone[-1]), False, (self._undone, self._done))

    def _stepped(self, start: State, end: State) -> State:
        """Only what differs between the two is touched: colours can be set elsewhere too."""
        return replace(self.state, **{key: value for key, value in vars(end).items() if value != vars(start)[key]})

    def _go_to(self, state: State, carry_look: bool, move: tuple[list, list] | None) -> None:
        def arrive(prepared: Prepared) -> None:
            project, before = self._document.project, self.state
            after = _with_look_carried(project, state, prepared) if carry_look else state
            if move:
                move[1].append(move[0].pop())
            else:
                self._done.append((before, after))
                self._undone.clear()
            style = project.style.model_copy(update={"order": after.order, "colours": dict(after.colours)})
            self._document.update(replace(project, steps=after.steps, prepared=prepared, style=style))
            self.changed.emit()

        if state.steps == self.state.steps:
            self.runner.cancel()
            arrive(self._document.project.prepared)
        else:
            source = self._document.project.source.sequences
            self.runner.start(lambda progress: prepare(source, state.steps, progress), arrive)

    def _follow_source(self) -> None:
        """Earlier steps belong to the earlier data, and may hold names that are now to be gone."""
        if self._source != (source := self._document.project.source.identity):
            self._source, self._done, self._undone = source, [], []
            self.runner.cancel()
            self.changed.emit()


def _with_look_carried(project: Project, state: State, prepared: Prepared) -> State:
    """Each code keeps its place and colour, and a renamed code those of its old name."""
    style, names = project.figure_style, prepared.sequences.names
    if set(names) == set(style.order):
        return replace(State.of(project), steps=state.steps)
    renames = [step for step in (*state.steps, *project.steps) if isinstance(step, RenameCodes)]
    pairs = [pair for step in renames for pair in ((step.codes[0], step.to), (step.to, step.codes[0]))]
    gone, come = set(style.order) - set(names), set(names) - set(style.order)
    heirs = {old: new for old, new in pairs if old in gone and new in come}
    present = set(names)
    order = [name for name in dict.fromkeys([*(heirs.get(n, n) for n in style.order), *names]) if name in present]
    colours = _colours_kept(style, order, {new: old for old, new in heirs.items()})
    return State(state.steps, () if tuple(order) == names else tuple(order), colours)


def _colours_kept(style: Style, order: list[str], old_names: Mapping[str, str]) -> dict[str, str]:
    """Colours go by place, so a code that moves needs its own written down. New codes take the first free ones."""
    known = set(style.order)
    kept = {name: colour_of(old, style) for name in order if (old := old_names.get(name, name)) in known}
    taken = set(kept.values())
    free = (colour for place in range(len(order) + len(taken)) if (colour := nth(CODES, place)) not in taken)
    colours = {name: colour for name, colour in style.colours.items() if name not in known}
    for place, name in enumerate(order):
        colour = kept.get(name) or colours.pop(name, None) or next(free, nth(CODES, place))
        if colour != nth(CODES, place):
            colours[name] = colour
    return colours
