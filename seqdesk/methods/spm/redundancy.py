"""The nonredundancy test: does a significant pattern occur beyond chance outside a significant longer one?"""

import numpy as np
from numpy.typing import NDArray

from seqdesk.core.progress import Progress
from seqdesk.methods.spm.instances import pattern_chunks
from seqdesk.methods.spm.significance import Floats, Tester
from seqdesk.methods.spm.statistics import Statistics
from seqdesk.methods.spm.tree import Indices, PatternTree
from seqdesk.stats.multiple import benjamini_yekutieli


def absorbing_patterns(
    tree: PatternTree, significant: NDArray[np.bool_], tester: Tester, needed: float, alpha: float, progress: Progress
) -> tuple[Indices, Floats]:
    """For each pattern of the tree, the longer one that it is not shown to add to (or -1), and the adjusted p.

    Where several longer ones contain it, that with the largest p decides.
    """
    absorbing, largest = np.full(len(tree), -1), np.full(len(tree), np.nan)
    keys = [
        (longer * len(tree) + shorter)[significant[longer] & significant[shorter]]
        for longer, shorter in tree.shortenings(ends_only=tester.limits.max_gap == 1)
    ]
    longer, shorter = np.divmod(np.unique(np.concatenate([np.empty(0, np.int64), *keys])), len(tree))
    if not len(longer):
        return absorbing, largest
    p = np.empty(len(longer))
    cells = 2 * int(tree.length[longer].max()) * tester.sequences.code_count
    for chunk, stage in pattern_chunks(len(longer), cells, progress):
        differences = _differences(tree, shorter[chunk], longer[chunk], tester, stage)
        p[chunk] = np.max([test.p_above for test in tester.tests(differences, needed, stage)], axis=0)
    families = np.split(p, np.flatnonzero(np.diff(longer)) + 1)
    adjusted = np.concatenate([benjamini_yekutieli(family) for family in families])
    order = np.argsort(-adjusted, kind="stable")
    patterns, firsts = np.unique(shorter[order], return_index=True)
    largest[patterns] = adjusted[order[firsts]]
    absorbing[patterns] = np.where(largest[patterns] >= alpha, longer[order[firsts]], -1)
    return absorbing, largest


def _differences(
    tree: PatternTree, shorter: Indices, longer: Indices, tester: Tester, progress: Progress
) -> Statistics:
    patterns, places = np.unique(np.concatenate([shorter, longer]), return_inverse=True)
    return tester.statistics(tree.rows(patterns), progress, np.column_stack(np.split(places, 2)))
