"""Picks what to draw of a figure with too many codes."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from seqdesk.core.figures import Flags, Floats


def strongest(sizes: Floats, most: int) -> Flags:
    chosen = np.zeros(len(sizes), bool)
    chosen[np.argsort(-sizes, kind="stable")[:most]] = True
    return chosen


def remembered[Found](work: Callable[[Any], Found]) -> Callable[[Any], Found]:
    """Do the work once for each figure, without keeping the figure alive."""
    results: WeakKeyDictionary[Any, Found] = WeakKeyDictionary()

    @wraps(work)
    def recall(figure: Any) -> Found:
        if figure not in results:
            results[figure] = work(figure)
        return results[figure]

    return recall
