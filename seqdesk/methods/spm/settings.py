"""What the user can choose, in parts that the analyses share."""

from typing import Any, Literal, Self

from pydantic import model_validator

from seqdesk.core.errors import UserError
from seqdesk.core.query import Query
from seqdesk.core.settings import Settings, alpha_setting, group_setting, seed_setting, setting
from seqdesk.stats.repeats import RepeatsChoice, repeats_setting

DEFAULT_SUPPORT = 0.05
LONGEST_PATTERN = 100
LONGEST_COMPARED, WIDEST_COMPARED = 10, 5

NullChoice = Literal["auto", "fixed-time", "synchronized", "transitions", "none"]
NULL_NAMES = {
    "auto": "automatic",
    "fixed-time": "fixed-time shuffle",
    "synchronized": "synchronized shuffle",
    "transitions": "transition-preserving shuffle",
}
TESTING = {"null": tuple(NULL_NAMES)}
_NULL_HELP = (
    "What patterns are compared with. Fixed-time: codes are shuffled and positions keep their times. Synchronized: "
    "each event moves with the interval that follows it. Transition-preserving: asks whether a pattern is more than "
    "its pairs. Automatic is fixed-time without time limits; with them, a pattern must pass both time-aware shuffles, "
    "and a third where the log has both bursts and codes with durations of their own."
)
_GAP_HELP = (
    "How many positions a code may lie after the one before it. 1 means adjacent; 2 allows one event in between."
)


def _min_support() -> Any:
    text = "The share of sessions that must have a pattern: 0.05 is 5%."
    return setting(DEFAULT_SUPPORT, "Minimum support", text, gt=0, le=1)


def _min_occurrences() -> Any:
    text = (
        "Keep patterns by how often they occur in all, in place of support. A log of one session is always mined this "
        "way; there, automatic means once in 1,000 events and at least 3 times. In other logs, automatic adds a "
        "count only where the default support and gap would give too many patterns."
    )
    return setting(None, "Minimum occurrences", text, off="Automatic", suggested=5, advanced=True, ge=1, le=10**9)


def _min_length() -> Any:
    return setting(1, "Minimum length", "The fewest codes in a pattern.", advanced=True, ge=1, le=LONGEST_PATTERN)


def _max_gap() -> Any:
    return setting(1, "Maximum gap", _GAP_HELP, ge=1, le=1_000_000)


def _max_time_gap() -> Any:
    text = "The longest time from one code of a pattern to the next."
    return setting(None, "Maximum time between codes", text, kind="seconds", ge=0, le=2e9)


def _max_time_span() -> Any:
    text = "The longest time from a pattern’s first code to its last."
    return setting(None, "Maximum time, first to last", text, kind="seconds", suggested=300.0, ge=0, le=2e9)


def _permutations(**options: Any) -> Any:
    text = (
        "How often each session is shuffled. More shuffles make p vary less from one seed to another. Automatic is "
        "199, or 1,000 for the published procedure."
    )
    return setting(None, "Shuffles", text, off="Automatic", suggested=999, advanced=True, ge=19, le=100_000, **options)


def _actor_permutations() -> Any:
    return setting(1000, "Permutations", "How often the actors are permuted.", advanced=True, ge=99, le=100_000)


class MiningSettings(Settings):
    min_support: float = _min_support()
    min_occurrences: int | None = _min_occurrences()
    min_length: int = _min_length()
    max_length: int | None = setting(5, "Maximum length", "The most codes in a pattern.", ge=1, le=LONGEST_PATTERN)
    max_gap: int | None = _max_gap()
    max_time_gap: float | None = _max_time_gap()
    max_time_span: float | None = _max_time_span()

    @model_validator(mode="after")
    def _lengths_fit(self) -> Self:
        if self.max_length is not None and self.min_length > self.max_length:
            raise UserError("“Minimum length” is above “Maximum length”. Lower the one or raise the other.")
        return self


class PatternSettings(MiningSettings):
    null: NullChoice = setting("auto", "Chance", _NULL_HELP, choices={**NULL_NAMES, "none": "not tested"})
    procedure: Literal["exact", "published"] = setting(
        "exact",
        "Procedure",
        "Exact p-values, corrected over every pattern that could have been found; or, to replicate a paper, whole-log "
        "permutations corrected over the mined patterns only, which can find patterns in pure noise.",
        choices={"exact": "exact, all possible patterns", "published": "as published, mined patterns only"},
        advanced=True,
        when=TESTING,
    )
    redundancy: bool = setting(
        True,
        "Test for redundancy",
        "Mark significant patterns that are not shown to add to a significant pattern one code longer.",
        advanced=True,
        when=TESTING,
    )
    repeats: RepeatsChoice = repeats_setting()
    alpha: float = alpha_setting(when=TESTING)
    permutations: int | None = _permutations(when=TESTING)
    seed: int = seed_setting()


class TypedSettings(Settings):
    pattern: str = setting("", "Pattern", "Its codes in order, with > between them.", kind="pattern")
    planned: bool = setting(
        False,
        "Chosen in advance",
        "Tick this only if you chose the pattern before looking at these data. Otherwise p is corrected for all the "
        "patterns of its length that you might have picked.",
    )
    max_gap: int | None = _max_gap()
    max_time_gap: float | None = _max_time_gap()
    max_time_span: float | None = _max_time_span()
    null: Literal["auto", "fixed-time", "synchronized", "transitions"] = setting(
        "auto", "Chance", _NULL_HELP, choices=NULL_NAMES
    )
    repeats: RepeatsChoice = repeats_setting()
    alpha: float = alpha_setting()
    permutations: int | None = _permutations()
    seed: int = seed_setting()


class _RateSettings(MiningSettings):
    """With wide gaps, instances do not grow in step with a session's length, so no rate would be fair."""

    max_length: int = setting(4, "Maximum length", "The most codes in a pattern.", ge=1, le=LONGEST_COMPARED)
    max_gap: int = setting(1, "Maximum gap", _GAP_HELP, ge=1, le=WIDEST_COMPARED)


class _Grouped(Settings):
    group: str | None = group_setting("The attribute whose groups are compared.")


class _Related(Settings):
    outcome: str | None = setting(
        None, "Outcome", "A numeric attribute, such as a grade.", kind="outcome", off="Automatic, if there is only one"
    )


class ActorTableSettings(_RateSettings):
    pass


class _PermutedSettings(_RateSettings):
    alpha: float = alpha_setting()
    iterations: int = _actor_permutations()
    seed: int = seed_setting()


class GroupSettings(_PermutedSettings, _Grouped):
    pass


class OutcomeSettings(_PermutedSettings, _Related):
    pass


def query_of(settings: MiningSettings | TypedSettings) -> Query:
    return Query(max_gap=settings.max_gap, max_time_gap=settings.max_time_gap, max_time_span=settings.max_time_span)
