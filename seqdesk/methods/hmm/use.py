"""Who uses which state or cluster: shares by actor, by group and by outcome.

The models never see groups or outcomes, so permuting these among actors is a valid test of the decoded shares.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from seqdesk.core.figures import BarPanel, Bars, Series
from seqdesk.core.progress import Progress
from seqdesk.core.result import Result, Table
from seqdesk.core.sequences import Grouping, Sequences
from seqdesk.core.words import listed, p_clause, percent
from seqdesk.methods.hmm.sections import joined, labelled
from seqdesk.methods.hmm.settings import ClusterSettings, StateSettings
from seqdesk.stats.actor_tests import WESTFALL_YOUNG, ActorTest, compare_rates, outcome_units, relate_rates
from seqdesk.stats.actors import Units


def check_attributes(sequences: Sequences, settings: StateSettings | ClusterSettings) -> None:
    """Refuse an unusable group or outcome before fitting rather than after it."""
    sequences.grouping(settings.group)
    if settings.outcome:
        outcome_units(sequences, settings.outcome)


@dataclass(frozen=True, eq=False)
class Use:
    sequences: Sequences
    settings: StateSettings | ClusterSettings
    counts: NDArray[Any]  # [session, state or cluster]
    names: tuple[str, ...]
    noun: str  # "state" or "cluster"
    counted: str  # "events" or "sessions"

    def section(self, progress: Progress) -> Result:
        grouping, outcome, sections = self.sequences.grouping(self.settings.group), self.settings.outcome, []
        if grouping and len(self.names) > 1:
            sections.append(self._by_group(grouping, progress.part(0, 0.6, "Comparing groups")))
        if outcome and len(self.names) > 1:
            sections.append(self._by_outcome(outcome, progress.part(0.6, 1, "Testing the outcome")))
        return joined(*sections, Result(reading=(), methods="", tables=(self._by_actor(),)))

    def _by_actor(self) -> Table:
        counts = Units.of(self.sequences).sums(self.counts)
        totals = counts.sum(axis=1)
        columns = {"actor": self.sequences.actor_names, self.counted: totals.astype(np.int64)}
        return Table(
            name="actor_shares",
            title="Shares by actor",
            frame=pd.DataFrame(columns | dict(zip(self.names, counts.T / totals, strict=True))),
            labels={name: name for name in self.names},
            note=f"The share of each actor’s {self.counted} in each {self.noun}.",
            supplementary=True,
        )

    def _sums(self, units: Units) -> tuple[Any, Any]:
        counts = units.sums(self.counts)
        return counts, counts.sum(axis=1)

    def _by_group(self, grouping: Grouping, progress: Progress) -> Result:
        units, size = Units.of(self.sequences, grouping), len(self.names)
        settings = self.settings
        test = compare_rates(units, *self._sums(units), progress, iterations=settings.permutations, seed=settings.seed)
        first, second = np.array(test.pairs, np.int64).reshape(-1, 2).T
        columns = {
            self.noun: labelled(np.tile(np.arange(size), len(first)), self.names),
            "group_a": labelled(first.repeat(size), grouping.labels),
            "group_b": labelled(second.repeat(size), grouping.labels),
            "share_a": test.rates[first].ravel(),
            "share_b": test.rates[second].ravel(),
            "difference": test.difference.ravel(),
        }
        frame = pd.DataFrame(columns | _verdicts(test))
        found = [
            f"{row[self.noun]} ({percent(row.share_a)} in “{row.group_a}” against {percent(row.share_b)} in "
            f"“{row.group_b}”, {p_clause(row.p_adjusted, 'adjusted p')})"
            for _, row in _significant(frame).iterrows()
        ]
        reading = (
            f"The groups differ in their share of {self.counted} in {_significant(frame)[self.noun].nunique()} of the "
            f"{size} {self.noun}s{', most clearly' * (len(found) > 2)}: {listed(found[:2])}."
            if found
            else f"No difference between the groups of “{grouping.attribute}” was shown in their shares of the "
            f"{self.noun}s (smallest {p_clause(test.p_overall, 'adjusted p')})."
        )
        labels = {"group_a": "Group A", "group_b": "Group B", "share_a": "Share in A", "share_b": "Share in B"}
        table = Table(
            name="group_differences",
            title=f"{self.noun.capitalize()}s by group",
            frame=frame,
            labels=labels,
            main_columns=(self.noun, *labels, "p_adjusted", "significant"),
            note=test.withheld or "The actors’ group labels were permuted; p is adjusted over all rows.",
        )
        figure = Bars(
            name="groups",
            title=table.title,
            caption=f"The share of each group’s {self.counted} in each {self.noun}, by “{grouping.attribute}”.",
            categories=self.names,
            panels=(
                BarPanel(
                    series=tuple(Series(label=g, values=v) for g, v in zip(grouping.labels, test.rates, strict=True))
                ),
            ),
            value_label=f"Share of {self.counted}",
            palette="states" if self.noun == "state" else "plain",
        )
        lead = (
            f"We compared the groups of “{grouping.attribute}” in their shares of {self.counted} in each {self.noun}."
        )
        return _tested(test, reading, lead + units.methods, table, (figure,))

    def _by_outcome(self, outcome: str, progress: Progress) -> Result:
        units, values = outcome_units(self.sequences, outcome)
        settings = self.settings
        test = relate_rates(
            units, values, *self._sums(units), progress, iterations=settings.permutations, seed=settings.seed
        )
        frame = pd.DataFrame({self.noun: self.names} | _verdicts(test))
        found = [
            f"{'more' if row.z > 0 else 'less'} of {row[self.noun]} ({p_clause(row.p_adjusted, 'adjusted p')})"
            for _, row in _significant(frame).iterrows()
        ]
        reading = (
            f"Actors with a higher “{outcome}” show {listed(found)}. This is an association, not a cause."
            if found
            else f"No {self.noun}’s share was shown to go with “{outcome}” (smallest "
            f"{p_clause(test.p_overall, 'adjusted p')})."
        )
        note = f"z is positive where the share rises with “{outcome}”; p is adjusted over all rows."
        table = Table(name="outcome", title=f"{self.noun.capitalize()}s and outcome", frame=frame, note=note)
        lead = f"We related actors’ shares of {self.counted} in each {self.noun} to “{outcome}”."
        return _tested(test, reading, lead + units.methods, table, ())


def _verdicts(test: ActorTest) -> dict[str, Any]:
    return {name: getattr(test, name).ravel() for name in ("z", "p", "p_adjusted", "significant")}


def _significant(frame: pd.DataFrame) -> pd.DataFrame:
    return frame[frame["significant"]].sort_values("z", key=np.abs, ascending=False, kind="stable")


def _tested(test: ActorTest, reading: str, lead: str, table: Table, figures: tuple[Bars, ...]) -> Result:
    return Result(
        reading=(test.withheld or reading,),
        methods=f"{lead} {test.methods}" if test.methods else "",
        references=(WESTFALL_YOUNG,) if test.methods else (),
        figures=figures,
        tables=(table,),
        notices=test.notices,
    )
