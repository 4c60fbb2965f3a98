"""The spans of target words are correct in generated sentences."""

from hypothesis import given
from hypothesis import strategies as st

import lexsem
from tests.property_helpers import BUG_USES


def compute_word_span(use):
    """Return the span of the word in `" ".join(use)`."""
    left_context, word, _ = use
    start = len(left_context) + 1
    return start, start + len(word)


@given(st.lists(BUG_USES, max_size=3))
def test_find_uses_returns_the_span_of_each_use(uses):
    span_by_index = lexsem.find_uses("bug", ["No such word.", *map(" ".join, uses)])
    assert span_by_index.keys() <= set(range(1, len(uses) + 1))
    for index, use in enumerate(uses, 1):
        _, word, _ = use
        if word == "Bugs" and index not in span_by_index:  # it may be tagged as a name
            continue
        assert span_by_index[index] == compute_word_span(use)


@given(BUG_USES)
def test_a_word_and_its_span_have_the_same_substitutes(starter, use):
    _, word, _ = use
    sentence = " ".join(use)
    substitutes = starter.substitutes(sentence, word, "n")
    assert substitutes
    assert substitutes == starter.substitutes(sentence, compute_word_span(use), "n")
