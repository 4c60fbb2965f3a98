"""Counting intensity patterns in text and in n-gram counts."""

import itertools
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lexsem
from lexsem.builders.patterns.scan import PatternMatcher
from lexsem.pack.tables.patterns import EXTREME_ADVERBS, GRADING_ADVERBS, SLOT, get_pattern_variants

ADJECTIVES = ["café-like", "good", "great", "so-so"]
TEXT_FRAGMENTS = [
    *ADJECTIVES * 2,
    *"but not if even almost and or only just still very utterly a the , . film".split(),
    "good but not",
    "not only great but",
    "not so-so , just",
]


@pytest.fixture
def mine_text(write, tmp_path):
    """A function that mines a text into a pack, and loads that pack."""

    def mine_text(content, **options):
        lexsem.mine_patterns(write("text.txt", content), tmp_path / "mined", **options)
        return lexsem.load(tmp_path / "mined")

    return mine_text


def find_matches_naively(tokens):
    """Count each (first adjective, second adjective, pattern) by looking up every span of `tokens`."""
    variants = get_pattern_variants()
    matches = Counter()
    for start, end in itertools.combinations(range(len(tokens) + 1), 2):
        span = tokens[start:end]
        template = tuple(SLOT if token in ADJECTIVES else token for token in span)
        if template in variants:
            first_index, second_index = (ADJECTIVES.index(token) for token in span if token in ADJECTIVES)
            matches[first_index, second_index, variants[template]] += 1
    return matches


def count_adjective_naively(tokens, adjective):
    """Return the count of `adjective`: in total, after an extreme adverb, and after a grading adverb."""
    bigram_counts = Counter(itertools.pairwise(tokens))
    extreme_count = sum(bigram_counts[adverb, adjective] for adverb in EXTREME_ADVERBS)
    grading_count = sum(bigram_counts[adverb, adjective] for adverb in GRADING_ADVERBS)
    return [tokens.count(adjective), extreme_count, grading_count]


@given(st.lists(st.sampled_from(TEXT_FRAGMENTS), max_size=30))
def test_the_scan_equals_a_naive_search(fragments):
    tokens = " ".join(fragments).split()
    counts, matches = PatternMatcher.from_adjectives(ADJECTIVES).scan_text(" ".join([*tokens, "\n"]).encode())
    assert Counter(map(tuple, matches.tolist())) == find_matches_naively(tokens)
    assert counts.tolist() == [count_adjective_naively(tokens, adjective) for adjective in ADJECTIVES]


def test_matching_ignores_case_and_typography_but_stops_at_sentence_and_line_ends(mine_text):
    lexicon = mine_text(
        "\ufeffGood, but NOT great.\r\n“It isn’t great, just\u00a0good”\nGood. But not great.\ngood but not\ngreat"
    )
    expected = ["good but not great, once", "not great just good, once"]
    assert lexicon.compare("good", "great", method="patterns").evidence == expected


def test_the_pattern_score_follows_de_melo_and_bansal(mine_text):
    weak_strong_lines = "warm but not hot\n" * 3 + "hot if not warm\ncool or even cold\n"
    strong_weak_lines = "not hot just warm\nnot cold still cool\n"
    lexicon = mine_text(weak_strong_lines + strong_weak_lines)
    assert lexicon.compare("warm", "hot", method="patterns").score == pytest.approx((3 / 5 - 1 / 5 + 1 / 2) / (5 * 5))


@pytest.mark.parametrize("count_format", ["{}", "1999\t{}\t1", "1998,0,0\t1999,{},1"])
def test_only_whole_ngrams_are_counted_in_each_format(mine_text, count_format):
    ngram_counts = {
        "warm but not hot": 7,
        "Warm , but not hot": 2,
        "is warm but not hot": 5,
        "warm": 10,
        "hot": 20,
        "the hot": 9,
    }
    lines = [f"{ngram}\t{count_format.format(count)}\n" for ngram, count in ngram_counts.items()]
    lexicon = mine_text("".join(["ngram\tcount\n", *lines]), ngrams=True)
    expected = lexsem.Comparison(1 / 200, ["warm but not hot, 9 times"], "same")
    assert lexicon.compare("warm", "hot", method="patterns") == expected


def test_unusable_input_raises_and_writes_no_pack(mine_text, tmp_path):
    with pytest.raises(lexsem.InputError, match="line 1: expected an n-gram, a tab"):
        mine_text("It was good but not great.\n", ngrams=True)
    with pytest.raises(lexsem.InputError, match="--ngrams"):
        mine_text("good but not great\t40\n")
    with pytest.raises(lexsem.UsageError, match="no English adjective"):
        mine_text("12345\n")
    assert not (tmp_path / "mined").exists()


def test_mined_patterns_change_the_default_order(mine_text):
    for weaker, stronger in itertools.permutations(["superb", "splendid"]):
        lexicon = mine_text(f"{weaker} but not {stronger}\n" * 40)
        assert lexicon.scale([stronger, weaker]) == [[weaker], [stronger]]
