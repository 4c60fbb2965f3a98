"""Tests the grouping of spelling variants and derived forms, and the removal of negating affixes."""

import pytest

from lexsem.text.variants import compute_family_keys, strip_negation


@pytest.mark.parametrize(
    "words",
    [
        ["colour", "color"],
        ["e-mail", "email"],
        ["analyse", "analyze"],
        ["centre", "center"],
        ["import", "importing"],
        ["judgement", "judgment"],
    ],
    ids="/".join,
)
def test_variants_of_one_word_share_a_family_key(words):
    first_key, second_key = compute_family_keys(words)
    assert first_key == second_key


@pytest.mark.parametrize(
    "words", [["four", "for"], ["hour", "whore"], ["big", "large"], ["size", "sise"]], ids="/".join
)
def test_different_words_have_different_family_keys(words):
    first_key, second_key = compute_family_keys(words)
    assert first_key != second_key


@pytest.mark.parametrize(
    ("word", "expected"), [("unfair", "fair"), ("non-stop", "stop"), ("harmless", "harmful"), ("fair", None)]
)
def test_strip_negation_returns_the_positive_form(word, expected):
    assert strip_negation(word) == expected
