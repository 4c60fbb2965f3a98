"""Every clustering method keeps every word of a generated list."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexsem.senses.clustering import METHODS

WORDS = st.sampled_from("insect Insects beetle error mistake fault virus germ zzzq , run".split())


@pytest.mark.parametrize("method", ["learned", *METHODS])
@settings(max_examples=10)
@given(st.lists(WORDS, max_size=9), st.sampled_from([None, "bug"]))
def test_clustering_keeps_every_word(starter, method, words, target):
    senses = starter.cluster(words, target, "n", method=method)
    assert {word for sense in senses for word in sense.words} == set(words)
    for sense in senses:
        assert sense.words
        assert len(set(sense.words)) == len(sense.words)
