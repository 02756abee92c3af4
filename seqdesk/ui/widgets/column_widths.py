"""Shares a table's width among its columns."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple


class Width(NamedTuple):
    least: int  # text may be cut down to this; numbers never are
    best: int


def fitted(widths: Sequence[Width], room: int) -> list[int]:
    """Text gives way so that all fit. Where they cannot, the edge falls between two columns and cuts no number."""
    whole = sum(total <= room for total in accumulate(width.least for width in widths))
    seen, beyond = widths[: max(whole, 1)], [width.best for width in widths[max(whole, 1) :]]
    spare, wanted = max(room - sum(width.least for width in seen), 0), sum(width.best - width.least for width in seen)
    share = min(spare / wanted, 1.0) if wanted else 0.0
    shown = [width.least + int(share * (width.best - width.least)) for width in seen]
    if beyond:
        each, rest = divmod(max(room - sum(shown), 0), len(shown))
        shown = [width + each + (place < rest) for place, width in enumerate(shown)]
    return shown + beyond
