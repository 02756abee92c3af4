import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from seqdesk.core.long_arrays import ranges, repeated, running_count

PAIRS = st.lists(st.tuples(st.integers(0, 2**31 - 10), st.integers(0, 5)), max_size=12)


@given(PAIRS)
def test_repeating_equals_numpys(pairs):
    values, sizes = np.array(pairs, np.int64).reshape(-1, 2).T
    assert repeated(values / 2, sizes).tolist() == np.repeat(values / 2, sizes).tolist()


@given(PAIRS, st.sampled_from([np.int32, np.int64]))
def test_ranges_stand_end_to_end(pairs, kind):
    starts, sizes = np.array(pairs, kind).reshape(-1, 2).T
    assert ranges(starts, sizes).tolist() == [start + step for start, size in pairs for step in range(size)]


@given(st.lists(st.booleans()))
def test_a_running_count_includes_its_own_place(flags):
    assert running_count(np.array(flags, bool)).tolist() == [sum(flags[: end + 1]) for end in range(len(flags))]
