"""Tests `Lexicon.similarity`."""

import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lexsem
from lexsem import Vectors
from tests.helpers import format_ppdb_row

QUERIES = st.sampled_from(["bright", "left", "give up", "saw", "Paris", "of", "well-known"]) | st.text(max_size=9)


@pytest.mark.parametrize(
    ("word", "synonym", "related_word", "unrelated_word"),
    [
        ("doctor", "physician", "hospital", "carpet"),
        ("buy", "purchase", "pay", "sneeze"),
        ("gave up", "quit", "lose", "paint"),
        ("Huge", "enormous", "heavy", "polite"),
    ],
)
def test_similarity_ranks_synonyms_then_related_then_unrelated(starter, word, synonym, related_word, unrelated_word):
    synonym_score = starter.similarity(word, synonym)
    related_score = starter.similarity(word, related_word)
    unrelated_score = starter.similarity(word, unrelated_word)
    assert 1 > synonym_score > related_score > unrelated_score > 0


def test_antonyms_score_lower_than_near_synonyms(starter):
    assert starter.similarity("hot", "cold") < 0.3
    assert starter.similarity("hot", "warm") > 0.6


def test_forms_of_one_word_score_one(starter):
    assert starter.similarity("Mice", "mouse") == 1
    assert starter.similarity("the", "the") == 1


def test_the_part_of_speech_selects_the_reading(starter):
    assert starter.similarity("book", "reserve", "v") > starter.similarity("book", "reserve", "n")


def test_an_unknown_word_gives_nan(starter):
    assert math.isnan(starter.similarity("bright", "brihgt"))
    assert math.isnan(starter.similarity("qqq", "qqq"))


@given(QUERIES, QUERIES)
def test_similarity_is_symmetric_and_bounded(starter, first_word, second_word):
    score = starter.similarity(first_word, second_word)
    assert math.isnan(score) or 0 <= score <= 1
    assert score == pytest.approx(starter.similarity(second_word, first_word), abs=1e-5, nan_ok=True)


def test_external_vectors_are_combined_with_the_packs_tables(tmp_path):
    Vectors(["zib", "zob", "zub"], [[1, 0.1], [1, 0], [0, 1]]).save(tmp_path / "external.vec")
    lexicon = pickle.loads(pickle.dumps(lexsem.load(vectors=tmp_path / "external.vec")))
    assert len(lexicon.vectors) == 3
    assert lexicon.similarity("zib", "zob") > lexicon.similarity("zib", "zub")
    assert lexicon.similarity("buy", "purchase") > lexicon.similarity("buy", "sneeze")


def test_cased_vectors_distinguish_words_that_differ_only_in_case():
    lexicon = lexsem.load(vectors=Vectors(["Polish", "polish"], np.eye(2)))
    assert lexicon.similarity("Polish", "polish") < 0.5


def test_the_rules_of_an_imported_pack_affect_similarity(imported):
    lexicon = imported(format_ppdb_row("NN", "zib", "zob", 4.5), format_ppdb_row("NN", "zib", "zub", 4.5, "Exclusion"))
    assert lexicon.similarity("zib", "zob") > 0.5
    assert lexicon.similarity("zib", "zub") < 0.5
