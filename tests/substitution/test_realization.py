"""A substitute takes the target's inflection and case, and only the words that agree with it change."""

import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from lexsem.substitution.realization import takes_an
from tests.helpers import format_ppdb_row, get_texts

# An article that is the last word of a text, apart from tags.
FINAL_ARTICLE = re.compile(r"(?<!\w)(?P<letter>a)n?(?P<gap>\s(?:<[^<>]*>|\W)*)\Z", re.IGNORECASE)
PREFIX_ENDINGS = ["", " ", " a ", " an ", " A ", " a (", " an <b>", " a man ", " banana "]
PREFIXES = st.tuples(st.text(max_size=30), st.sampled_from(PREFIX_ENDINGS)).map("".join)
TARGETS = st.sampled_from(["big", "Bugs", "gave up", "’s", "&amp;", "\0"]) | st.text(min_size=1, max_size=5)


@pytest.mark.parametrize(
    ("sentence", "target", "candidate", "expected"),
    [
        ("He was a bright boy.", "bright", "intelligent", "He was an intelligent boy."),
        ("An “easy” test 🙂", "easy", "simple", "A “simple” test 🙂"),
        ("IT IS A BIG ONE", "big", "enormous", "IT IS AN ENORMOUS ONE"),
        ("She gave up smoking.", "gave up", "stop", "She stopped smoking."),
        ("She stopped  smoking.", "stopped", "give up", "She gave up  smoking."),
        ("He has written two.", "write", "draw", "He has drawn two."),
        ("Brighter days are coming.", (0, 8), "beautiful", "More beautiful days are coming."),
        ("The mice don’t care.", "mice", "child", "The children don’t care."),
        ("We bought tools.", "tools", "equipment", "We bought equipment."),
        ("She buys it.", "buys", "purchased", "She purchases it."),
        ("See http://a.org/bug for the bug.", "bug", "error", "See http://a.org/bug for the error."),
        ("A debugger found a bug, a bug!", (26, 29), "error", "A debugger found a bug, an error!"),
        ("They are happy.", "are", "seem", "They seem happy."),
        ("They remained here.", "remained", "be", "They were here."),
        ("I seem happy.", "seem", "be", "I am happy."),
        ("Vitamin A helps people.", "helps", "aid", "Vitamin A aids people."),
        ("I don't know what he does.", "do", "make", "I don't know what he makes."),
        ("See http://x.com/run as he runs.", "run", "jog", "See http://x.com/run as he jogs."),
        ("The kids' toys broke.", "kids", "child", "The children's toys broke."),
        ("The children’s toys broke.", "children’s", "kid", "The kids’ toys broke."),
        ("He said 'the kids' twice.", "kids", "child", "He said 'the children' twice."),
        ("Many people think so.", "people", "citizen", "Many citizens think so."),
        ("It was--a [big] deal", "big", "SUV", "It was--an [SUV] deal"),
        ("I went to Britain.", "Britain", "united kingdom", "I went to United Kingdom."),
        ("I like the TV show", "TV", "television", "I like the television show"),
        ("It was a BIG deal", "big", "huge", "It was a HUGE deal"),
        ("He is more intelligent than me.", "more intelligent", "smart", "He is smarter than me."),
        ("A well-known fact", "known", "attested", "A well-attested fact"),
    ],
)
def test_a_substitute_is_realized_in_its_sentence(starter, sentence, target, candidate, expected):
    (substitute,) = starter.substitutes(sentence, target, candidates=[candidate])
    assert substitute.sentence == expected
    assert substitute.text in expected


def test_takes_an_follows_the_pronunciation():
    vowel_sounds = "apple, hour, honest man, x-ray, unusual, unimportant, uninformed, onerous, 8-bit, mp, upper, "
    vowel_sounds += "umbrella, utter"
    consonant_sounds = "pear, house, union, unique, one-off, european, user, usual, unanimous, u-turn, 100, shy, "
    consonant_sounds += "tv, utility"
    assert [text for text in vowel_sounds.split(", ") if not takes_an(text)] == []
    assert [text for text in consonant_sounds.split(", ") if takes_an(text)] == []


def list_allowed_prefixes(prefix, substitute_text):
    """Return `prefix` itself and, if it ends with an article, its forms with the article that the substitute needs."""
    article = FINAL_ARTICLE.search(prefix)
    if article is None:
        return [prefix]
    endings = ["n", "N"] if takes_an(substitute_text) else [""]
    return [prefix, *(prefix[: article.end("letter")] + ending + article["gap"] for ending in endings)]


@given(PREFIXES, TARGETS.filter(lambda target: target == target.strip()), st.text(max_size=30))
@example("Pass a man a ", "big", " banana.")
@example("Pass a man ", "big", " bananas.")
@example("The ", "Bugs", "’ nest")
def test_only_the_span_its_article_and_its_possessive_change(starter, prefix, target, suffix):
    span = len(prefix), len(prefix) + len(target)
    allowed_suffixes = [suffix]
    if possessive := re.match(r"(['’])[sS]?", suffix):
        allowed_suffixes += [possessive[1] + ending + suffix[possessive.end() :] for ending in ("", "s", "S")]
    for substitute in starter.substitutes(prefix + target + suffix, span):
        text = substitute.text.removesuffix(".") if suffix.startswith(".") else substitute.text
        allowed_sentences = [
            new_prefix + text + new_suffix
            for new_prefix in list_allowed_prefixes(prefix, substitute.text)
            for new_suffix in allowed_suffixes
        ]
        assert substitute.sentence in allowed_sentences


def test_a_noun_listed_as_a_verb_is_not_inflected(imported):
    lexicon = imported(format_ppdb_row("VB", "find", "discovery", 4.5), format_ppdb_row("VB", "find", "discover", 4))
    assert get_texts(lexicon.substitutes("She finds the truth.", "finds")) == ["discovers"]
