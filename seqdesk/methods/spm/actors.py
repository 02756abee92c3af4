"""Which patterns differ between groups, and which go with an outcome. The actor is the unit."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from seqdesk.core.errors import UserError
from seqdesk.core.figures import Bars, Series
from seqdesk.core.progress import Progress
from seqdesk.core.result import Result, Table
from seqdesk.core.sequences import Sequences
from seqdesk.core.words import counted, listed, p_clause
from seqdesk.methods.spm.frequent import NARROWED_PATTERNS
from seqdesk.methods.spm.presenting import DRAWN_PATTERNS, pattern_bars
from seqdesk.methods.spm.rates import POSITIONS_METHODS, PatternRates
from seqdesk.methods.spm.settings import ActorTableSettings, GroupSettings, OutcomeSettings
from seqdesk.methods.spm.significance import Floats
from seqdesk.methods.spm.wording import ZAKI, ZHANG, amount, pattern_heading
from seqdesk.stats.actor_tests import WESTFALL_YOUNG, ActorTest, compare_rates, outcome_units, relate_rates
from seqdesk.stats.actors import NO_GROUPS, Units, ratio

_RATE_LABEL = "Instances per 100 available positions"


def tabulate_actors(sequences: Sequences, settings: ActorTableSettings, progress: Progress) -> Result:
    rates = PatternRates.of(sequences, settings, Units.of(sequences), progress)
    advice = (
        f"The table has a row for each of {counted(sequences.actor_count, 'actor')}. More active actors have more "
        "instances of everything, so divide by the available positions before you compare them."
    )
    return Result(
        reading=(rates.frequent.reading, advice),
        methods=f"{rates.frequent.methods} {POSITIONS_METHODS}",
        references=(ZAKI, ZHANG),
        tables=(rates.actor_table(sequences),),
        notices=rates.frequent.notices,
    )


def compare_groups(sequences: Sequences, settings: GroupSettings, progress: Progress) -> Result:
    grouping = sequences.grouping(settings.group)
    if grouping is None:
        raise UserError(NO_GROUPS)
    rates = _rates(sequences, settings, Units.of(sequences, grouping), progress)
    compare = partial(compare_rates, rates.units, rates.instances, **_options(rates, settings))
    test = rates.tested(compare, progress.part(0.3, 1, "Permuting actors"))
    labels, count = pd.Series(grouping.labels, dtype="str"), len(rates.patterns)
    first, second = np.array(test.pairs, np.int64).reshape(-1, 2).T
    frame = rates.patterns.iloc[np.tile(np.arange(count), len(first))].assign(
        group_a=labels.array.take(first.repeat(count)),
        group_b=labels.array.take(second.repeat(count)),
        rate_a=test.rates[first].ravel(),
        rate_b=test.rates[second].ravel(),
        difference=test.difference.ravel(),
    )
    note = "A rate is instances per available position. Adjusted p allows for all patterns and pairs of groups."
    main = ("pattern", "group_a", "group_b", "rate_a", "rate_b", "z", "p_adjusted", "significant")
    table, shown = _table("differences", "Differences", frame, test, rates, note, main)
    series = tuple(
        Series(label=label, values=100 * test.rates[group, shown.index]) for group, label in enumerate(grouping.labels)
    )
    caption = _caption("The patterns whose rates differ most clearly between the groups.", shown, test)
    return _result(
        rates,
        test,
        aim=f"We compared the rates between the groups of “{grouping.attribute}”.",
        reading=[test.withheld] if test.withheld else _group_reading(table.frame, grouping.attribute),
        figures=pattern_bars("group_rates", "Rates by group", caption, shown, table, series, _RATE_LABEL),
        tables=(table, rates.actor_table(sequences, group=pd.Series(labels.array.take(rates.units.group)))),
    )


def relate_outcome(sequences: Sequences, settings: OutcomeSettings, progress: Progress) -> Result:
    name = settings.outcome or _only_outcome(sequences)
    units, outcome = outcome_units(sequences, name)
    rates = _rates(sequences, settings, units, progress)
    relate = partial(relate_rates, units, outcome, rates.instances, **_options(rates, settings))
    test = rates.tested(relate, progress.part(0.3, 1, "Permuting actors"))
    lower, upper = _rates_by_half(rates, outcome)
    frame = rates.patterns.assign(rate_lower_half=lower, rate_upper_half=upper)
    note = (
        f"Positive z: the rate (instances per available position) rises with “{name}”. The halves only illustrate; "
        "the test uses every actor’s rank."
    )
    main = ("pattern", "support", "rate_lower_half", "rate_upper_half", "z", "p", "p_adjusted", "significant")
    table, shown = _table("associations", "Associations", frame, test, rates, note, main)
    series = tuple(
        Series(label=f"{half.capitalize()} half of {name}", values=100 * shown[f"rate_{half}_half"].to_numpy())
        for half in ("lower", "upper")
    )
    caption = _caption(f"The patterns that go most clearly with “{name}”.", shown, test)
    return _result(
        rates,
        test,
        aim=f"We related the rates to “{name}”.",
        reading=[test.withheld] if test.withheld else _outcome_reading(table.frame, name, len(units)),
        figures=pattern_bars("outcome_rates", "Rates by outcome", caption, shown, table, series, _RATE_LABEL),
        tables=(table, rates.actor_table(sequences, outcome=outcome)),
    )


def estimate_permuted_seconds(sequences: Sequences, settings: GroupSettings | OutcomeSettings) -> float:
    """A permutation visits each pattern that an actor has, which is usually about one for each event."""
    counting = 4e-7 * sequences.event_count * settings.max_gap
    entries = min(sequences.event_count, NARROWED_PATTERNS * sequences.actor_count) * settings.max_gap
    return counting + 2e-10 * entries * settings.iterations * min(settings.max_gap, 2)


def _options(rates: PatternRates, settings: GroupSettings | OutcomeSettings) -> dict[str, Any]:
    return {"denominator_of": rates.position_column, **settings.model_dump(include={"iterations", "seed", "alpha"})}


def _only_outcome(sequences: Sequences) -> str:
    numeric = sequences.numeric_attributes
    if len(numeric) != 1:
        where = "Choose one under “Outcome”." if numeric else "Attach a table of them in the Data panel."
        raise UserError(f"This analysis needs a numeric attribute, such as a grade. {where}")
    return str(numeric[0])


def _rates(
    sequences: Sequences, settings: GroupSettings | OutcomeSettings, units: Units, progress: Progress
) -> PatternRates:
    if not len(units):
        raise UserError("No session has a value of this attribute. Choose another.")
    rates = PatternRates.of(sequences, settings, units, progress.part(0, 0.3))
    if not len(rates.patterns):
        raise UserError(rates.frequent.reading)
    return rates


def _rates_by_half(rates: PatternRates, outcome: Floats) -> Floats:
    """Actors at the median join the side that leaves the halves more equal."""
    median = np.median(outcome)
    upper = min(outcome > median, outcome >= median, key=lambda side: abs(side.mean() - 0.5))
    halves = np.stack([~upper, upper]).astype(float)
    return ratio(halves @ rates.instances, (halves @ rates.positions)[:, rates.position_column], np.nan)


def _table(
    name: str, title: str, frame: pd.DataFrame, test: ActorTest, rates: PatternRates, note: str, main: tuple[str, ...]
) -> tuple[Table, pd.DataFrame]:
    """The table, clearest evidence first, and the rows to draw, indexed by pattern."""
    frame = frame.assign(
        **{column: getattr(test, column).ravel() for column in ("z", "p", "p_adjusted", "significant")}
    )
    frame = frame.iloc[np.lexsort((-np.abs(test.z.ravel()), test.p_adjusted.ravel()))]
    query = rates.frequent.query
    labels = {"pattern": pattern_heading(query), "group_a": "Group A", "group_b": "Group B"}
    labels |= {"rate_a": "Rate in A", "rate_b": "Rate in B"}
    labels |= {"rate_lower_half": "Lower half", "rate_upper_half": "Upper half"}
    tidy = frame.reset_index(drop=True)
    table = Table(name=name, title=title, frame=tidy, note=note, labels=labels, main_columns=main, query=query)
    return table, frame[~frame.index.duplicated()].head(DRAWN_PATTERNS)


def _caption(clearest: str, shown: pd.DataFrame, test: ActorTest) -> str:
    if test.withheld:
        return "The most frequent patterns. Nothing was tested."
    return f"{clearest} {_how_many_significant(shown)}"


def _how_many_significant(shown: pd.DataFrame) -> str:
    count = int(shown["significant"].sum())
    if count in (0, len(shown)):
        return "All are significant." if count else "None is significant."
    return "Only the first is significant." if count == 1 else f"Only the first {count} are significant."


def _result(
    rates: PatternRates,
    test: ActorTest,
    aim: str,
    reading: list[str],
    figures: tuple[Bars, ...],
    tables: tuple[Table, ...],
) -> Result:
    return Result(
        reading=(rates.frequent.reading, *reading),
        methods=f"{rates.frequent.methods} {POSITIONS_METHODS} {aim}{rates.units.methods} "
        f"{test.methods or 'Nothing was tested.'}",
        references=(*[WESTFALL_YOUNG] * bool(test.methods), ZAKI, ZHANG),
        figures=figures,
        tables=tables,
        notices=(*rates.frequent.notices, *test.notices),
    )


def _group_reading(frame: pd.DataFrame, attribute: str) -> list[str]:
    count = frame.loc[frame["significant"], "pattern"].nunique()
    if not count:
        return [
            f"No pattern’s rate is shown to differ between the groups of “{attribute}”, once the number of patterns is "
            "allowed for. That does not show that the groups are alike."
        ]
    best = frame.iloc[0]
    return [
        f"The rate differs significantly between groups of “{attribute}” for {counted(count, 'pattern')}.",
        f"The evidence is strongest for {best['pattern']}: {amount(100 * best['rate_a'])} instances per 100 available "
        f"positions in “{best['group_a']}” against {amount(100 * best['rate_b'])} in “{best['group_b']}” "
        f"({p_clause(best['p_adjusted'], 'adjusted p')}).",
        "A pattern’s rate also differs where the groups only use its codes more or less often.",
    ]


def _outcome_reading(frame: pd.DataFrame, outcome: str, actors: int) -> list[str]:
    found, among = frame[frame["significant"]], f"Among {counted(actors, 'actor')}"
    if not len(found):
        return [
            f"{among}, no pattern’s rate is shown to go with “{outcome}”, once the number of patterns is allowed for. "
            "That does not show that there is no relation."
        ]
    best, rising = found.iloc[0], int((found["z"] > 0).sum())
    trends = {"rises": rising, "falls": len(found) - rising}
    told = [f"{verb} significantly with “{outcome}” for {counted(n, 'pattern')}" for verb, n in trends.items() if n]
    return [
        f"{among}, the rate {listed(told)}.",
        f"The evidence is strongest for {best['pattern']}: {amount(100 * best['rate_upper_half'])} instances per 100 "
        f"available positions in the upper half of actors against {amount(100 * best['rate_lower_half'])} in the lower "
        f"({p_clause(best['p_adjusted'], 'adjusted p')}).",
        "This is an association; it does not show that a pattern causes the outcome.",
    ]
