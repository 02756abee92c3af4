"""Categorical columns with very many labels."""

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray


def categorical(index: NDArray[np.integer], distinct: pa.Array) -> pd.Categorical:
    """The labels `distinct[index]`, missing where the index is -1. No label may be listed twice."""
    kind = category_type(pd.Index(pd.array(distinct, dtype="str")))
    return pd.Categorical.from_codes(index, dtype=kind, validate=False)


def category_type(distinct: pd.Index, ordered: bool = False) -> pd.CategoricalDtype:
    # The public constructor checks each label as a Python string, which freezes the window for a million sessions.
    return pd.CategoricalDtype._from_fastpath(distinct, ordered)


def constant_within(values: pd.Series, owners: NDArray[np.integer]) -> bool:
    """Whether all the rows of each owner have one value. An empty cell counts as a value."""
    levels = pd.factorize(values)[0]
    of_owner = np.empty(owners.max(initial=0) + 1, levels.dtype)
    of_owner[owners] = levels
    return bool((of_owner[owners] == levels).all())
