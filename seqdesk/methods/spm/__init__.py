"""Sequential pattern mining, with time-aware permutation tests."""

from seqdesk.core.analysis import Analysis, Lens
from seqdesk.methods.spm.actors import compare_groups, estimate_permuted_seconds, relate_outcome, tabulate_actors
from seqdesk.methods.spm.patterns import estimate_seconds, find_patterns
from seqdesk.methods.spm.settings import (
    ActorTableSettings,
    GroupSettings,
    OutcomeSettings,
    PatternSettings,
    TypedSettings,
)
from seqdesk.methods.spm.typed import estimate_typed_seconds, judge_pattern

LENS = Lens(
    name="spm",
    title="Patterns",
    analyses=(
        Analysis(
            name="spm",
            title="Find patterns",
            question="Which patterns recur, and which of them more often than chance?",
            settings=PatternSettings,
            run=find_patterns,
            estimate=estimate_seconds,
        ),
        Analysis(
            name="spm-pattern",
            title="Test a pattern",
            question="Does this pattern occur more often than chance?",
            settings=TypedSettings,
            run=judge_pattern,
            estimate=estimate_typed_seconds,
        ),
        Analysis(
            name="spm-compare",
            title="Compare groups",
            question="Which patterns differ between groups?",
            settings=GroupSettings,
            run=compare_groups,
            estimate=estimate_permuted_seconds,
        ),
        Analysis(
            name="spm-outcome",
            title="Relate to an outcome",
            question="Which patterns go with an outcome, such as a grade?",
            settings=OutcomeSettings,
            run=relate_outcome,
            estimate=estimate_permuted_seconds,
        ),
        Analysis(
            name="spm-actors",
            title="Actor by pattern",
            question="How often does each actor show each pattern?",
            settings=ActorTableSettings,
            run=tabulate_actors,
        ),
    ),
)
