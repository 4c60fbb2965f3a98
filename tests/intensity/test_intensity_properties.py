"""Every scaling method keeps every word of a generated list."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lexsem
from lexsem.intensity.sources import SOURCES

METHODS = [*(name for name in SOURCES if name != "encoder"), "socal+patterns+paraphrases"]
WORDS = st.sampled_from("good Great great superb awful hot warm qzxv happier ,".split())


@pytest.fixture(scope="module")
def socal_lexicon():
    return lexsem.load(socal={"good": 3, "great": 4, "superb": 4, "awful": -4})


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=10)
@given(st.lists(WORDS, max_size=7))
def test_a_scale_has_every_word_once(socal_lexicon, method, words):
    scale = socal_lexicon.scale(words, method=method)
    assert sorted(itertools.chain.from_iterable(scale)) == sorted(set(words))
