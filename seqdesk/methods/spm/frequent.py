"""From the user's settings to the frequent patterns, or to a refusal that names a threshold that fits."""

import math
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from seqdesk.core.errors import UserError
from seqdesk.core.matching import Limits
from seqdesk.core.progress import Progress
from seqdesk.core.query import Query
from seqdesk.core.result import Notice
from seqdesk.core.sequences import Sequences
from seqdesk.core.words import counted
from seqdesk.methods.spm.mining import MOST_PATTERNS, Search, TooMany, mine
from seqdesk.methods.spm.settings import DEFAULT_SUPPORT, LONGEST_PATTERN, MiningSettings, query_of
from seqdesk.methods.spm.time_limits import clock_notices
from seqdesk.methods.spm.tree import Indices, PatternTree
from seqdesk.methods.spm.wording import limits_in_words, percent

SUPPORTS = (0.0001, 0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, *np.arange(2, 10) / 10, 0.95, 1.0)
OCCURRENCES = tuple(step * 10**power for power in range(8) for step in (2, 3, 5, 10))
COMFORTABLE_PATTERNS = 20_000  # the most that advice leads to
NARROWED_PATTERNS = 5_000  # the most that an automatic count leaves
TRIAL_EVENTS = 1_000_000
STEPS, STEPS_PER_EVENT = 1.2e9, 400  # a search's budget; a step takes a few nanoseconds
SAMPLE_EVENTS, SAMPLE_SUPPORT = 100_000, 20  # the least that a sample must have, in events and in sessions per pattern


@dataclass(frozen=True, eq=False)
class Frequent:
    tree: PatternTree
    listed: Indices  # the patterns of the lengths asked for
    query: Query
    lengths: range  # those that were searched
    rule: str  # what makes a pattern frequent: "in at least 5% of the 100 sessions"
    by_occurrences: bool  # rather than by support alone
    notices: tuple[Notice, ...]

    @property
    def limits(self) -> Limits:
        return Limits.of(self.query)

    @property
    def methods(self) -> str:
        return (
            f"We mined all sequential patterns of {self._length_range} that occurred {self.rule}, "
            f"{limits_in_words(self.query)} (cf. Zaki, 2001). A session’s instance value was its number of occurrences "
            "in which no event served twice at the same place in the pattern (Zhang et al., 2025)."
        )

    @property
    def reading(self) -> str:
        if not len(self.listed):
            return f"No pattern of {self._length_range} occurs {self.rule}. Ask for less, or loosen the limits."
        verb = "occurs" if len(self.listed) == 1 else "occur"
        found, lengths = counted(len(self.listed), "pattern"), self.tree.length[self.listed]
        sizes = _lengths_in_words(int(lengths.min()), int(lengths.max()))
        return f"{found} of {sizes} {verb} {self.rule}, {limits_in_words(self.query)}."

    @property
    def _length_range(self) -> str:
        return _lengths_in_words(self.lengths.start, self.lengths.stop - 1)


def _lengths_in_words(shortest: int, longest: int) -> str:
    return counted(shortest, "code") if longest <= shortest else f"{shortest} to {longest} codes"


def frequent_patterns(
    sequences: Sequences, settings: MiningSettings, progress: Progress, most: int = MOST_PATTERNS, remedy: str = ""
) -> Frequent:
    """`remedy` is another way out for the user where there are more than `most` patterns."""
    query, search = query_of(settings), _first_search(sequences, settings, most)
    sample, trial = _sample(sequences, search)
    try:
        if sample is not sequences:
            lenient = replace(trial, most_patterns=2 * most, most_steps=1.2 * trial.most_steps)
            mine(sample, lenient, progress.part(0, 0))
        tree, narrowed = mine(sequences, search, progress), False
    except TooMany:
        if not (fitting := _narrowed(sequences, search, settings, progress)):
            raise UserError(
                f"These settings give too many patterns: over {most:,}, or more than can be searched in good time. "
                f"{_advice(sample, trial, settings, progress, exact=sample is sequences)}{remedy}"
            ) from None
        (search, tree), narrowed = fitting, True
    by_occurrences = narrowed or not _uses_support(sequences, settings)
    rule = _rule(sequences, settings, search, narrowed)
    notices = (*_threshold_notices(sequences, settings, search, narrowed, tree), *clock_notices(sequences, query))
    listed = np.flatnonzero(tree.length >= settings.min_length)
    return Frequent(tree, listed, query, range(settings.min_length, search.longest + 1), rule, by_occurrences, notices)


def _uses_support(sequences: Sequences, settings: MiningSettings) -> bool:
    return settings.min_occurrences is None and sequences.session_count > 1


def _first_search(sequences: Sequences, settings: MiningSettings, most: int) -> Search:
    search = Search(
        limits=Limits.of(query_of(settings)),
        longest=min(settings.max_length or LONGEST_PATTERN, int(sequences.lengths.max())),
        most_patterns=most,
        most_steps=STEPS + STEPS_PER_EVENT * sequences.event_count,
    )
    if _uses_support(sequences, settings):
        return _by_support(search, sequences, settings.min_support)
    return replace(search, fewest_instances=settings.min_occurrences or max(3, math.ceil(sequences.event_count / 1000)))


def _by_support(search: Search, sequences: Sequences, support: float) -> Search:
    """The slack keeps 0.07 x 100, which is 7.000000000000001, from asking for 8 sessions."""
    return replace(search, fewest_sessions=max(math.ceil(support * sequences.session_count - 1e-9), 1))


def _sample(sequences: Sequences, search: Search) -> tuple[Sequences, Search]:
    """Some sessions of a large log, with the search scaled down, in which an explosion shows much sooner."""
    share = max(SAMPLE_EVENTS / sequences.event_count, SAMPLE_SUPPORT / search.fewest_sessions)
    if share > 0.25:
        return sequences, search
    sample = sequences.select(np.random.default_rng(0).random(sequences.session_count) < share)
    trial = _by_support(search, sample, search.fewest_sessions / sequences.session_count)
    return sample, replace(trial, most_steps=search.most_steps * sample.event_count / sequences.event_count)


def _narrowed(
    sequences: Sequences, search: Search, settings: MiningSettings, progress: Progress
) -> tuple[Search, PatternTree] | None:
    """Long sessions have nearly every short pattern, so the default support may need a count beside it.

    A support or a gap that the user chose is refused instead, with advice.
    """
    if not _uses_support(sequences, settings) or settings.min_support != DEFAULT_SUPPORT or settings.max_gap != 1:
        return None
    small = replace(search, most_patterns=min(search.most_patterns, NARROWED_PATTERNS))
    options = {n: replace(small, fewest_instances=n) for n in OCCURRENCES if n <= sequences.event_count}
    fitting = _first_that_fits(sequences, options, progress, _likely_count(sequences, options, progress))
    return (options[fitting[0]], fitting[1]) if fitting else None


def _likely_count(sequences: Sequences, options: Mapping[int, Search], progress: Progress) -> int | None:
    """From the start of a large log, in which each trial is far quicker."""
    share = TRIAL_EVENTS / sequences.event_count
    if share > 0.25:
        return None
    lengths = np.diff(np.unique(np.minimum(sequences.offsets, TRIAL_EVENTS)))
    start = sequences.taken(np.arange(len(lengths)), lengths, np.arange(TRIAL_EVENTS))
    scaled = {n: replace(it, fewest_sessions=1, fewest_instances=math.ceil(n * share)) for n, it in options.items()}
    fitting = _first_that_fits(start, scaled, progress)
    return fitting[0] if fitting else None


def _advice(sequences: Sequences, search: Search, settings: MiningSettings, progress: Progress, exact: bool) -> str:
    """From searches too small to take long."""
    small = replace(
        search, most_patterns=min(search.most_patterns, COMFORTABLE_PATTERNS), most_steps=search.most_steps / 8
    )
    options: dict[float, Search]
    if _uses_support(sequences, settings):
        name, other = "Minimum support", "set “Minimum occurrences” under “More settings”, "
        options = {s: _by_support(small, sequences, s) for s in SUPPORTS if s > settings.min_support}
    else:
        name, other = "Minimum occurrences", ""
        options = {n: replace(small, fewest_instances=n) for n in OCCURRENCES if n > search.fewest_instances}
    fitting = _first_that_fits(sequences, options, progress)
    found = int(np.count_nonzero(fitting[1].length >= settings.min_length)) if fitting else 0
    if not fitting or not found:
        return f"No “{name}” would fit: {other}lower “Maximum length”, or set a smaller gap or a time limit."
    return (
        f"Raise “{name}” to {fitting[0]:.10g}, which gives {'' if exact else 'about '}{counted(found, 'pattern')}, "
        "or lower “Maximum length” or the gap."
    )


def _first_that_fits[Threshold: (int, float)](
    sequences: Sequences, options: Mapping[Threshold, Search], progress: Progress, likely: Threshold | None = None
) -> tuple[Threshold, PatternTree] | None:
    """Bisects over rising thresholds for the lowest that stays within its budget, unless it finds nothing.

    Given a `likely` one, it walks from there instead, which changes only the time that it takes.
    """
    thresholds, fitting = list(options), None
    while thresholds:
        middle = len(thresholds) // 2 if likely is None else min(bisect_left(thresholds, likely), len(thresholds) - 1)
        try:
            tree = mine(sequences, options[thresholds[middle]], progress.part(1, 1, "Looking for settings that fit"))
        except TooMany:
            thresholds = thresholds[middle + 1 :]
        else:
            fitting, thresholds = (thresholds[middle], tree) if len(tree) else None, thresholds[:middle]
    return fitting


def _rule(sequences: Sequences, settings: MiningSettings, search: Search, narrowed: bool) -> str:
    share = f"in at least {percent(settings.min_support)} of the {counted(sequences.session_count, 'session')}"
    times = f"at least {counted(search.fewest_instances, 'time')}"
    if narrowed:
        most = counted(search.most_patterns, "pattern")
        return f"{share} and {times} in all (the lowest round number that leaves at most {most})"
    return share if _uses_support(sequences, settings) else times


def _threshold_notices(
    sequences: Sequences, settings: MiningSettings, search: Search, narrowed: bool, tree: PatternTree
) -> list[Notice]:
    notices = []
    if narrowed or (sequences.session_count == 1 and settings.min_occurrences is None):
        why = "Support alone would list too many patterns" if narrowed else "This log is one session"
        text = (
            f"{why}, so patterns are kept only if they occur at least {search.fewest_instances:,} times. To change "
            "that, set “Minimum occurrences” under “More settings”."
        )
        notices.append(Notice("mined-by-occurrences", text, "info"))
    elif _uses_support(sequences, settings) and search.fewest_sessions == 1:
        text = (
            f"With {counted(sequences.session_count, 'session')}, one is enough to reach this support, so every "
            "pattern that occurs is listed. Raise it, or set “Minimum occurrences” under “More settings”."
        )
        notices.append(Notice("support-filters-nothing", text, "info"))
    if settings.max_length is None and tree.length.max(initial=0) == LONGEST_PATTERN:
        text = f"The search stopped at {LONGEST_PATTERN} codes, the longest that a pattern can be."
        notices.append(Notice("longest-reached", text))
    return notices
