"""Whether an id that is spelled like a missing value (NA, None) is one."""

import re

import numpy as np

from seqdesk.importing.labels import NO_ID_WORDS, Labels, matching
from seqdesk.importing.table import spread

# Initials, a nickname or a surname. Only programs write NaN, NULL or N/A.
_POSSIBLE_NAMES = r"(?-i:NA|na|nan|Null)|none"


def likely_meaning(ids: Labels, row_is_session: bool) -> str | None:
    """What such ids are among these, "keep" or "missing"; None where only the researcher can tell.

    A person's rows stand as everybody else's do, under an id that looks like theirs. Rows of nobody lie in between.
    """
    doubtful = matching(ids.names, NO_ID_WORDS)
    words, others = ids.names.filter(doubtful), ids.names.filter(~doubtful)
    if not len(others) or not matching(words, _POSSIBLE_NAMES).all():
        return "missing"
    rows = ids.counts()
    if row_is_session:
        return "keep" if rows[doubtful].max() <= np.median(rows[~doubtful]) else "missing"
    index = ids.index[ids.index >= 0]
    blocks = Labels(index[np.append(True, index[1:] != index[:-1])], ids.names).counts()
    forms = [_form(name) for name in spread(others, 200).to_pylist()]
    alike = all(forms.count(_form(word)) > 0.3 * len(forms) for word in words.to_pylist())
    if blocks[doubtful].max() == 1:
        return "keep" if alike else None if rows[doubtful].max() > 1 else "missing"
    if blocks[~doubtful].sum() <= len(others) + blocks[doubtful].sum():  # all the others stand in blocks
        return "missing"
    return None if alike else "missing"


def _form(name: str) -> str:
    return re.sub("[a-z]+", "a", re.sub("[A-Z]", "A", name))
