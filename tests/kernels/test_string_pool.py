import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lexsem.kernels.string_pool import StringPool

# Long common prefixes make the sort take several rounds.
PREFIXES = st.sampled_from(["", "a" * 7, "a" * 8, "ab" * 11])
TEXTS = st.builds(str.__add__, PREFIXES, st.text("abé😀 ", max_size=10))
TAGGED_TEXTS = st.tuples(TEXTS, st.integers(-1, 2))


@given(st.lists(st.lists(TAGGED_TEXTS, max_size=40), min_size=1, max_size=4))
def test_ids_match_a_dict_and_ranks_match_sorted(batches):
    pool = StringPool()
    expected_ids = {}
    for batch in batches:
        ids = pool.add_texts([text for text, _ in batch], np.array([tag for _, tag in batch], int))
        assert ids.tolist() == [expected_ids.setdefault(tagged_text, len(expected_ids)) for tagged_text in batch]
    texts = [text for text, _ in expected_ids]
    assert pool.strings.tolist() == texts
    assert pool.compute_sort_ranks().tolist() == [sorted(texts).index(text) for text in texts]


def test_ranks_are_correct_with_more_than_256_tied_groups():
    rng = np.random.default_rng(0)
    texts = list({f"{prefix:08}{suffix:012}" for prefix, suffix in rng.integers(0, 3000, (20_000, 2))})
    pool = StringPool()
    pool.add_texts(texts)
    assert [texts[index] for index in np.argsort(pool.compute_sort_ranks())] == sorted(texts)
