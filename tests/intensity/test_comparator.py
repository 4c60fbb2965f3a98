"""Comparisons and scales, by the default method, single sources and back-offs."""

import itertools
import math
import pickle
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lexsem
from lexsem.intensity.backoff import rescale_scores
from tests.helpers import format_ppdb_row, get_texts


def flatten_groups(groups):
    return list(itertools.chain.from_iterable(groups))


def test_socal_scores_only_same_sign_pairs_and_survives_pickling():
    lexicon = pickle.loads(pickle.dumps(lexsem.load(socal={"good": 3, "superb": 5, "bad": -3, "awful": -5})))
    pairs = ("good", "superb"), ("awful", "bad"), ("good", "awful"), ("good", "great")
    assert [lexicon.compare(*pair, method="socal").score for pair in pairs] == [2, -2, 0, 0]
    assert lexicon.compare("good", "superb").score > lexsem.load().compare("good", "superb").score


def test_socal_requires_a_word_list(starter):
    with pytest.raises(lexsem.UsageError, match="--socal FILE"):
        starter.compare("good", "bad", method="socal")


def test_back_off_takes_the_first_source_with_a_score():
    lexicon = lexsem.load(socal={"good": 5, "great": 1})
    assert lexicon.compare("good", "great", method="socal+patterns").score < 0
    assert lexicon.compare("good", "great", method=["patterns", "socal"]).score > 0
    assert "but not" in lexicon.compare("good", "great", method="patterns+socal").evidence[0]
    assert lexicon.compare("good", "superb", method="socal+frequency").score > 0
    assert lexicon.compare("damp", "soggy", method="socal+patterns").evidence == ["no evidence from socal or patterns"]


def test_rescaled_scores_are_signed_z_scores_plus_five():
    assert rescale_scores(np.array([0, math.e**3, -math.e]), log_mean=1, log_deviation=2).tolist() == [0, 6, -5]


@pytest.mark.parametrize(
    "scale",
    ["good great superb", "warm hot scorching", "large huge colossal", "irritated angry livid", "good better best"],
)
def test_the_weakest_word_comes_first_in_any_input_order(starter, scale):
    words = scale.split()
    weakest, *_, strongest = words
    score = starter.compare(weakest, strongest).score
    assert score > 0
    assert starter.compare(strongest, weakest).score == -score
    assert starter.scale(sorted(words))[0] == [weakest]
    assert starter.scale(words[::-1])[0] == [weakest]


def test_a_larger_tie_gives_fewer_groups(starter):
    words = ["large", "big", "enormous", "immense"]
    group_counts = [len(starter.scale(words, tie=tie)) for tie in (0, 1, 9)]
    assert group_counts[0] == 4
    assert group_counts[0] > group_counts[1] > group_counts[2]


def test_evidence_lists_edges_and_pattern_matches(starter):
    evidence = starter.compare("Good", "great").evidence
    assert "very good <-> great" in evidence
    assert any(re.fullmatch(r"good but not great, \d+ times", line) for line in evidence)


def test_degree_adverbs_change_the_strength(starter):
    assert starter.scale(["very cold", "cold", "slightly cold"]) == [["slightly cold"], ["cold"], ["very cold"]]


def test_an_unlisted_adjective_is_estimated(starter):
    assert "is estimated from" in starter.compare("hot", "boiling").evidence[-1]


def test_non_adjectives_are_unknown(starter):
    non_adjectives = ["not good", "very", "dog", "good;great"]
    assert starter.scale(["good", *non_adjectives]).unknown == non_adjectives
    assert starter.compare("good", "qzxv") == lexsem.Comparison(0, ["'qzxv' is no known adjective"], "unknown")


def test_opposites_are_on_opposite_halves(starter):
    scale = starter.scale(["hot", "freezing", "warm", "cold"])
    assert scale == [["freezing"], ["cold"], ["warm"], ["hot"]]
    assert scale.middle == 2
    comparison = starter.compare("good", "awful")
    assert comparison.relation == "opposite"
    assert comparison.score == 0


def test_words_on_different_scales_are_unrelated(starter):
    assert starter.compare("wooden", "happy") == lexsem.Comparison(0, ["wooden and happy share no scale"], "unrelated")
    assert starter.scale(["damp", "big", "moist", "huge", "enormous"]).unrelated == ["damp", "moist"]


@given(st.lists(st.sampled_from("good Bad awful hot wooden qzxv happier very_big , tiny".split()), max_size=8))
def test_a_scale_keeps_every_distinct_word(starter, words):
    scale = starter.scale(words)
    assert sorted(flatten_groups(scale)) == sorted(set(words))
    assert pickle.loads(pickle.dumps(scale)).unknown == scale.unknown


def test_both_halves_of_a_scale_are_found_from_one_word(starter):
    scale = starter.scale("warm")
    lower_half = flatten_groups(scale[: scale.middle])
    upper_half = flatten_groups(scale[scale.middle :])
    assert "cold" in lower_half
    assert upper_half.index("warm") < upper_half.index("hot")
    assert starter.scale("annual") == [["annual"]]
    assert starter.scale("qzxv") == []


def test_stronger_and_weaker_stay_on_one_half(starter):
    assert "huge" in get_texts(starter.stronger("big"))
    assert "big" in get_texts(starter.weaker("huge"))
    assert {"small", "tiny"}.isdisjoint(get_texts(starter.weaker("big", None)))


def test_invalid_arguments_raise_usage_error(starter):
    with pytest.raises(lexsem.UsageError):
        starter.scale(map(str, range(201)))
    with pytest.raises(lexsem.UsageError, match="time_limit must be above 0"):
        starter.scale(["good"], time_limit=0)
    with pytest.raises(lexsem.UsageError):
        starter.compare("good", "great", method="magic")
    with pytest.raises(lexsem.UsageError):
        starter.compare("good", None)


def test_a_non_english_pack_raises_pack_error(imported):
    with pytest.raises(lexsem.PackError, match="intensity is for English"):
        imported(format_ppdb_row("X", "bon", "bien"), lang="fr").compare("bon", "bien")
