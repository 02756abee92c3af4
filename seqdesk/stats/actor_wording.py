"""The notices and the methods sentence of the tests that permute actors."""

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.result import Notice
from seqdesk.core.words import counted, listed
from seqdesk.stats.actor_contrasts import Contrast
from seqdesk.stats.actors import TOO_LITTLE, Units


def group_notices(units: Units, contrasts: list[Contrast], tested: NDArray[np.bool_]) -> list[Notice]:
    assert units.grouping
    labels, name = units.grouping.labels, units.grouping.attribute
    if units.grouping.derived:
        text = (
            f"Differences are not tested: “{name}” was derived from these same sequences, so its groups are bound to "
            "differ. Read them as a description."
        )
        return [Notice("derived_groups", text)]
    if not contrasts:
        return [Notice("too_little_data", f"{TOO_LITTLE}: “{name}” has only one group. Choose another attribute.")]
    if tested.all():
        return []
    actors = np.bincount(units.group, minlength=len(labels))
    pairs = [
        " against ".join(f"“{labels[group]}” ({counted(actors[group], 'actor')})" for group in contrast.groups)
        for contrast, test in zip(contrasts, tested, strict=True)
        if not test
    ]
    text = f"{TOO_LITTLE} {listed(pairs, 3)}: with so few actors no difference could be told from chance."
    return [Notice("too_little_data", text)]


def left_out(units: Units) -> list[Notice]:
    text = f"Left out of the comparison: {units.left_out}."
    return [Notice("sessions_left_out", text, "info")] if units.left_out else []


def group_scheme(contrasts: list[Contrast]) -> str:
    between = any(0 < contrast.single_in_first.sum() < len(contrast.single) for contrast in contrasts)
    within = any(len(contrast.first) for contrast in contrasts)
    ways = ["between whole actors"] * between + ["within each actor who was in both groups"] * within
    return f"the group labels {listed(ways)}{', for each pair of groups' if len(contrasts) > 1 else ''}"


def methods(permuted: str, iterations: int) -> str:
    return (
        f"Rates were tested by permuting {permuted} ({iterations:,} permutations, two-sided). The statistics were "
        "standardised, with each actor’s rate weighted by the square root of its denominator, and p-values were "
        "adjusted over all comparisons by the max-T method (Westfall & Young, 1993). No p-value of a "
        "standardised statistic was taken to be below its normal tail."
    )
