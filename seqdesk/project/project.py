"""The open project. It is immutable, so a worker can hold it while the user goes on."""

import hashlib
import uuid
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path

import pandas as pd

from seqdesk import __version__
from seqdesk.core.errors import UserError
from seqdesk.core.parallel import thread_count
from seqdesk.core.preparation import Prepared, Step, prepare
from seqdesk.core.progress import Progress
from seqdesk.core.result import Notice, Result
from seqdesk.core.sequences import Sequences
from seqdesk.core.settings import Settings
from seqdesk.core.style import Style
from seqdesk.importing.imported import Imported
from seqdesk.importing.importer import Pasted
from seqdesk.importing.recipe import Recipe
from seqdesk.methods.catalogue import analysis_named

DISTINCT_COLOURS = 8


@dataclass(frozen=True, eq=False, kw_only=True)
class Source:
    """The data as imported."""

    sequences: Sequences
    recipe: Recipe
    file_names: tuple[str, ...]
    notices: tuple[Notice, ...] = ()
    identity: str = field(default_factory=lambda: uuid.uuid4().hex)  # results belong to one import

    @classmethod
    def of(cls, imported: Imported, files: Iterable[Path | Pasted]) -> Source:
        names = tuple(file.name for file in files)
        return cls(sequences=imported.sequences, recipe=imported.recipe, file_names=names, notices=imported.notices)


@dataclass(frozen=True, eq=False, kw_only=True)
class Run:
    settings: Settings
    result: Result
    stamp: str  # a digest of all that went in, apart from the settings
    digest: str  # of the stamp and the settings, for later runs' stamps; fixed here, so that no new version changes it
    release: str = "1.0.0"  # that did the heavy work; the first did not record it


@dataclass(frozen=True, eq=False, kw_only=True)
class Project:
    source: Source
    steps: tuple[Step, ...]
    prepared: Prepared
    settings: Mapping[str, Settings] = field(default_factory=dict)  # as the forms show them, by analysis
    runs: Mapping[str, Run] = field(default_factory=dict)  # the last finished run, by analysis
    style: Style = field(default_factory=Style)
    window_state: str = ""  # the dock layout

    @classmethod
    def start(cls, source: Source, steps: tuple[Step, ...], progress: Progress) -> Project:
        return cls(source=source, steps=steps, prepared=prepare(source.sequences, steps, progress))

    def with_data(self, source: Source, steps: tuple[Step, ...], progress: Progress) -> Project:
        """The same settings on other data or steps. Earlier results stay, outdated."""
        return replace(self, source=source, steps=steps, prepared=prepare(source.sequences, steps, progress))

    def with_settings(self, name: str, settings: Settings) -> Project:
        return replace(self, settings={**self.settings, name: settings})

    def with_runs(self, runs: Mapping[str, Run]) -> Project:
        return replace(self, runs={**self.runs, **runs})

    def with_renamed_results(self, results: Mapping[str, Result]) -> Project:
        """Results that count as current although the data are new, because those differ in their labels only."""
        return self.with_runs({n: replace(self.runs[n], result=it, stamp=self._stamp(n)) for n, it in results.items()})

    def settings_of(self, name: str) -> Settings:
        return self.settings[name] if name in self.settings else analysis_named(name).settings()

    @cached_property
    def figure_style(self) -> Style:
        """The Style to draw with: its order lists every code, so that each has the same colour everywhere."""
        sequences = self.prepared.sequences
        # The first colours are the easiest to tell apart, so among many codes the frequent ones get them.
        names = sequences.names_by_frequency if sequences.code_count > DISTINCT_COLOURS else sequences.names
        present, placed = set(names), set(self.style.order)
        order = [name for name in self.style.order if name in present] + [name for name in names if name not in placed]
        return self.style.model_copy(update={"order": tuple(order)})

    @cached_property
    def sequences(self) -> Sequences:
        """The prepared data, with the attributes that current results derived from them."""
        return self._with_attributes_of([name for name in self._attribute_makers.values() if self.is_current(name)])

    @property
    def data_methods(self) -> str:
        """What was done to the data, as the opening of a methods paragraph."""
        tied = any(notice.name.startswith("ties") for notice in self.source.notices)
        ties = "Events with equal times were kept in the order in which they were logged." if tied else ""
        return f"{ties} {self.prepared.methods}".strip()

    def is_current(self, name: str) -> bool:
        """Whether the analysis has a result that follows from the present data, settings and inputs."""
        run = self.runs.get(name)
        return (
            run is not None
            and run.settings == self.settings_of(name)
            and run.stamp == self._stamp(name)
            and all(map(self.is_current, self.needs(name)))
        )

    def needs(self, name: str) -> list[str]:
        """The analyses that must be current first: its inputs, and the makers of the attributes that it uses."""
        settings = self.settings_of(name)
        kinds = ("group", "attribute", "outcome")
        used = [getattr(settings, key) for key, d in settings.declarations().items() if d.look.kind in kinds]
        makers = [self._attribute_makers[value] for value in used if value in self._attribute_makers]
        return [*analysis_named(name).inputs, *(maker for maker in makers if maker != name)]

    def asks_the_same(self, other: Project, name: str) -> bool:
        """Whether a run started on `other` would also be the answer here."""
        return (
            self.prepared is other.prepared
            and self.settings_of(name) == other.settings_of(name)
            and all(self.asks_the_same(other, needed) for needed in self.needs(name))
        )

    def is_cheap(self, name: str) -> bool:
        """Whether bringing the analysis up to date is so quick that nobody need be asked."""
        quick = analysis_named(name).quick or self._revisable(name) is not None
        return quick and all(self.is_current(needed) or self.is_cheap(needed) for needed in self.needs(name))

    def estimate(self, name: str) -> float:
        """Rough seconds to bring the analysis up to date; 0 where it is quick or nothing is known."""
        seconds = sum(self.estimate(needed) for needed in self.needs(name) if not self.is_current(needed))
        guess = analysis_named(name).estimate
        if guess and self._revisable(name) is None:
            with suppress(UserError):  # running it will say what is wrong
                seconds += guess(self.sequences, self.settings_of(name)) / thread_count() ** 0.8
        return seconds

    def computed(self, name: str, progress: Progress) -> Project:
        """The project after running the analysis, and before it any that it needs and that is not current."""
        project = self
        waiting = [needed for needed in self.needs(name) if not self.is_current(needed)]
        # Progress is shared out by the estimates, or the time left would be far off.
        spent = list(accumulate((self.estimate(needed) + 1 for needed in waiting), initial=0.0))
        whole = self.estimate(name) + len(spent) if waiting else 1.0
        edges = [seconds / whole for seconds in spent]
        for needed, (start, end) in zip(waiting, pairwise(edges), strict=True):
            if not project.is_current(needed):  # an earlier one may have needed it too
                project = project.computed(needed, progress.part(start, end))
        return project.with_runs({name: project._run(name, progress.part(edges[-1], 1))})

    def recomputed(self, progress: Progress) -> Project:
        """The project after repeating every run from the start, with the settings that gave its result."""
        settings = {**self.settings, **{name: run.settings for name, run in self.runs.items()}}
        outdated = {name: replace(run, stamp="") for name, run in self.runs.items()}
        return replace(self, settings=settings, runs=outdated).refreshed(progress)

    def refreshed(self, progress: Progress, refusals: dict[str, str] | None = None) -> Project:
        """The project after running again every analysis whose result is out of date.

        Given `refusals`, one that refuses is noted there by name, with its reason, and does not hold up the rest.
        """
        project = self
        for place, name in enumerate(self.runs):
            stage = progress.part(place / len(self.runs), (place + 1) / len(self.runs), analysis_named(name).title)
            try:
                project = project if project.is_current(name) else project.computed(name, stage)
            except UserError as refusal:
                if refusals is None:
                    raise
                refusals[name] = str(refusal)
        return project

    def _run(self, name: str, progress: Progress) -> Run:
        analysis, settings, stamp = analysis_named(name), self.settings_of(name), self._stamp(name)
        revising = self._revisable(name)
        inputs = tuple(self.runs[needed].result for needed in analysis.inputs)
        sequences = self._with_attributes_of(self.needs(name))
        result = analysis.execute(sequences, settings, progress, inputs, revising)
        release = self.runs[name].release if revising else __version__
        digest = _digest(stamp, settings.model_dump_json(), release)
        return Run(settings=settings, result=result, stamp=stamp, digest=digest, release=release)

    def _revisable(self, name: str) -> Result | None:
        """The last result, if only light settings have changed since."""
        last = self.runs.get(name)
        if last is None or last.stamp != self._stamp(name):
            return None
        changed = self.settings_of(name).differences(last.settings)
        return last.result if changed and all(declared.look.light for declared in changed) else None

    def _stamp(self, name: str) -> str:
        earlier = [self.runs[needed].digest for needed in self.needs(name) if needed in self.runs]
        return _digest(self._data_stamp, *earlier)

    @property
    def _data_stamp(self) -> str:
        return self.source.identity + self.prepared.stamp

    @cached_property
    def _attribute_makers(self) -> dict[str, str]:
        """The analysis that derived each attribute. The user's own attribute wins where both have one name."""
        made = {name: run.result.attributes for name, run in self.runs.items() if run.result.attributes is not None}
        own = self.prepared.sequences.attributes
        return {column: name for name, columns in made.items() for column in columns if column not in own}

    def _with_attributes_of(self, makers: list[str]) -> Sequences:
        sequences = self.prepared.sequences
        derived = {
            column: attributes[column]
            for column, maker in self._attribute_makers.items()
            if maker in makers and (attributes := self.runs[maker].result.attributes) is not None
        }
        if not derived:
            return sequences
        attributes = pd.concat([sequences.attributes, pd.DataFrame(derived)], axis=1)
        return replace(sequences, attributes=attributes, derived_attributes=tuple(derived))


def _digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()
