import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lexsem.kernels.arrays import Strings, gather_ranges

PREFIXES = st.sampled_from(["", "a" * 7, "a" * 8, "ab" * 11])
TEXTS = st.builds(str.__add__, PREFIXES, st.text("abé😀 ", max_size=10))


@given(st.lists(TEXTS).map(sorted), TEXTS)
def test_find_indices_matches_a_linear_search(texts, query):
    strings = Strings.from_texts(texts)
    expected_indices = [index for index, text in enumerate(texts) if text == query]
    for _ in range(len(texts) + 2):  # enough calls to switch from binary search to the dict
        assert list(strings.find_indices(query)) == expected_indices


def test_gather_ranges_limits_the_values_per_item():
    offsets = np.array([0, 3, 3, 5], np.uint8)
    value_indices, group_indices = gather_ranges(offsets, np.array([2, 1, 0]), max_per_item=2)
    assert value_indices.tolist() == [3, 4, 0, 1]
    assert group_indices.tolist() == [0, 0, 2, 2]
