"""The settings of the lag sequential analyses."""

from typing import Any, Literal

from seqdesk.core.settings import Settings, alpha_setting, group_setting, seed_setting, setting
from seqdesk.stats.chance import shuffles_setting
from seqdesk.stats.repeats import RepeatsChoice, repeats_setting

LONGEST_LAG = 100

Criterion = Literal["shuffle", "z"]
Correction = Literal["by", "holm", "bh", "none"]

CORRECTIONS = {"by": "Benjamini-Yekutieli", "holm": "Holm", "bh": "Benjamini-Hochberg", "none": "no correction"}


def _lag(default: int = 1, label: str = "Lag") -> Any:
    return setting(default, label, "How many events ahead to look. Lag 1 is the very next event.", ge=1, le=LONGEST_LAG)


def _time_limit() -> Any:
    text = "Count a pair only if the later event comes within this time of the earlier one."
    return setting(None, "Time limit", text, kind="seconds", suggested=30.0, ge=0)


def _avoided(**options: Any) -> Any:
    text = "Also draw the transitions that are significantly rarer than chance."
    return setting(False, "Draw avoided transitions", text, drawing=True, **options)


class LagSettings(Settings):
    max_lag: int = _lag(3, "Longest lag")
    backwards: bool = setting(
        False, "Look backwards too", "Add negative lags: what comes before the given code.", light=True
    )
    max_time_gap: float | None = _time_limit()
    criterion: Criterion = setting(
        "shuffle",
        "Significance by",
        "Shuffling within sessions keeps false findings rare. The pooled z with no correction is what most papers "
        "used, and finds structure even in random logs: choose it only to replicate one.",
        choices={"shuffle": "shuffles within sessions", "z": "z beyond 1.96 (as published)"},
    )
    shown_lag: int = setting(
        1, "Lag drawn", "The lag of the heatmap and the diagram.", light=True, drawing=True, ge=1, le=LONGEST_LAG
    )
    avoided: bool = _avoided(light=True)
    given: str | None = setting(
        None,
        "Profile from",
        "The given code of the lag profile.",
        kind="code",
        off="The strongest",
        light=True,
        drawing=True,
    )
    target: str | None = setting(
        None,
        "Profile to",
        "The target code of the lag profile.",
        kind="code",
        off="The strongest",
        light=True,
        drawing=True,
    )
    correction: Correction = setting(
        "by",
        "Correction",
        "How p is adjusted for testing every cell at every lag. Benjamini-Yekutieli and Holm hold however the cells "
        "depend on each other; the other two are for replicating papers.",
        choices=CORRECTIONS,
        advanced=True,
        light=True,
        when={"criterion": ("shuffle",)},
    )
    alpha: float = alpha_setting(light=True, when={"criterion": ("shuffle",)})
    repeats: RepeatsChoice = repeats_setting()
    shuffles: int = shuffles_setting(when={"criterion": ("shuffle",)})
    seed: int = seed_setting()


class GroupSettings(Settings):
    group: str | None = group_setting("The attribute whose groups are compared.")
    lag: int = _lag()
    max_time_gap: float | None = _time_limit()
    avoided: bool = _avoided()
    iterations: int = setting(
        1000, "Permutations", "How often the actors’ group labels are dealt anew.", advanced=True, ge=100, le=100_000
    )
    alpha: float = alpha_setting()
    repeats: RepeatsChoice = repeats_setting()
    shuffles: int = shuffles_setting()
    seed: int = seed_setting()


class ActorSettings(Settings):
    lag: int = _lag()
    max_time_gap: float | None = _time_limit()
    group: str | None = group_setting("An actor with sessions in several of these groups gets a row for each.")
    min_events: int = setting(
        5,
        "Fewest events for a value",
        "A value is left empty where the actor has fewer events than this to base it on.",
        ge=1,
        le=1000,
    )
    repeats: RepeatsChoice = repeats_setting()


class OrderSettings(Settings):
    shuffles: int = shuffles_setting(999)
    stop_early: bool = setting(
        True,
        "Stop when clear",
        "In a large log, leave out the remaining shuffles once they could not change the verdict. Switch this off for "
        "the smallest p that all of them can give.",
        advanced=True,
    )
    alpha: float = alpha_setting()
    repeats: RepeatsChoice = repeats_setting()
    seed: int = seed_setting()


class StepSettings(Settings):
    pattern: str = setting("", "Pattern", "Two or more codes with “ > ” between them.", kind="pattern")
    max_lag: int = setting(
        1, "Longest lag", "Each step is tested at every lag up to this: the pattern’s gap.", ge=1, le=LONGEST_LAG
    )
    max_time_gap: float | None = _time_limit()
    alpha: float = alpha_setting()
    repeats: RepeatsChoice = repeats_setting()
    shuffles: int = shuffles_setting()
    seed: int = seed_setting()
