"""Tells a column of durations from one that says when events happened, though both may be called "time"."""

import numpy as np
from numpy.typing import NDArray

from seqdesk.importing.ordering import Runs
from seqdesk.importing.recipe import Columns
from seqdesk.importing.survey import Seen, Survey
from seqdesk.importing.vocabulary import words_in

_ONSET_WORDS = frozenset({"start", "begin", "onset", "timestamp", "stamp", "datetime", "ts"})
_EARLIEST_TIME_OF_DAY = 5 * 3_600


def may_be_durations(survey: Survey, time: Seen, owners: Columns, code: Columns) -> bool:
    """Durations go up and down from row to row. So do the times of rows in no order, which most files rule out."""
    if time.time_kind not in ("number", "clock") or time.ranks is None or _ONSET_WORDS & set(words_in(time.name)):
        return False
    runs = survey.runs(owners).among(np.isfinite(time.ranks))
    values = time.ranks[runs.rows]
    rises, falls = runs.rises_and_falls(values)
    if min(rises, falls) <= max(1, 0.25 * (rises + falls)):
        return False
    if time.time_kind == "clock" and values.min() >= _EARLIEST_TIME_OF_DAY:
        return False
    in_order = values[np.lexsort((values, runs.sessions))]
    if _evenly_spaced(in_order, runs) or _sessions_lie_apart(in_order, runs) or _sorted_by_code(survey, runs, code):
        return False
    return survey.in_blocks(owners) or _heaped(in_order, runs)


def _spans(in_order: NDArray[np.float64], runs: Runs) -> NDArray[np.float64]:
    return in_order[runs.offsets[1:] - 1] - in_order[runs.offsets[:-1]]


def _evenly_spaced(in_order: NDArray[np.float64], runs: Runs) -> bool:
    """The gaps between values that were drawn independently vary at least as much as their mean."""
    gaps, pairs = np.diff(in_order)[runs.continues], np.diff(runs.offsets) - 1
    if not gaps.all():
        return False
    shares = gaps / np.repeat(_spans(in_order, runs) / np.maximum(pairs, 1), pairs)
    freedom = np.maximum(pairs - 1, 0).sum()
    return bool(((shares - 1) ** 2).sum() < (0.5 if freedom >= 30 else 0.1) * freedom)


def _sessions_lie_apart(in_order: NDArray[np.float64], runs: Runs) -> bool:
    """As on one clock that runs through them all."""
    spans = _spans(in_order, runs)[np.diff(runs.offsets) > 2]
    return len(spans) > 0 and bool(spans.max() < 0.5 * np.ptp(in_order))


def _sorted_by_code(survey: Survey, runs: Runs, code: Columns) -> bool:
    key = survey.key(code)[runs.rows]
    blocks = sum(runs.rises_and_falls(key)) + len(runs.offsets) - 1
    return blocks == len(np.unique(key * survey.rows + runs.sessions)) <= len(key) / 2


def _heaped(in_order: NDArray[np.float64], runs: Runs) -> bool:
    """Events happen all through a session, but most durations are short, or the same few numbers recur."""
    sizes, spans = np.diff(runs.offsets), _spans(in_order, runs)
    middles = in_order[runs.offsets[:-1] + sizes // 2] - in_order[runs.offsets[:-1]]
    telling = (sizes > 4) & (spans > 0)
    skewed = telling.any() and np.average(middles[telling] / spans[telling], weights=sizes[telling]) < 0.35
    return bool(skewed or (np.diff(in_order)[runs.continues] == 0).mean() > 0.3)
