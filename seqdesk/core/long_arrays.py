"""For arrays as long as the log. `np.repeat`, and `np.cumsum` where it converts, hold the GIL and stall the window."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def running_count(flags: NDArray[np.bool_]) -> NDArray[np.int32]:
    """How many are true, up to and including each."""
    return np.cumsum(flags.astype(np.int32), dtype=np.int32)


def repeated(values: NDArray[Any], sizes: NDArray[np.integer]) -> NDArray[Any]:
    """`np.repeat(values, sizes)`."""
    return values[_progressions(np.arange(len(sizes)), sizes, 0)]


def ranges(starts: NDArray[np.integer], sizes: NDArray[np.integer]) -> NDArray[np.int32]:
    """`sizes[i]` numbers from each `starts[i]` on, end to end."""
    return _progressions(starts, sizes, 1)


def _progressions(starts: NDArray[np.integer], sizes: NDArray[np.integer], step: int) -> NDArray[np.int32]:
    starts, sizes = starts[sizes > 0], sizes[sizes > 0].astype(np.int64)
    lasts = starts + step * (sizes - 1)
    steps = np.full(sizes.sum(), step, np.int32)
    steps[np.cumsum(sizes) - sizes] = starts - np.append(0, lasts[:-1])
    return np.cumsum(steps, dtype=np.int32)
