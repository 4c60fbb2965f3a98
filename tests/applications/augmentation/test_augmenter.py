"""`Lexicon.augment` on single texts."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lexsem

TEXT = "The huge company quickly began to purchase a big boat, and I believe the movie was wonderful."
TOKENS = [*TEXT.split(), "A", "an", "Huge", "\n", "\t", "😀", "’s", "\0", "é", "<b>", "it's", ","]
SEPARATORS = [" ", " ", "  ", ""]
SEPARATED_TOKENS = st.tuples(st.sampled_from(TOKENS), st.sampled_from(SEPARATORS)).map("".join)


@given(st.lists(SEPARATED_TOKENS, max_size=40).map("".join), st.integers(0, 9))
def test_only_the_reported_spans_change(starter, text, seed):
    result = starter.augment(text, 0.5, seed)
    rebuilt_text = text
    for edit in reversed(result.edits):
        assert edit.old == text[edit.start : edit.end]
        assert edit.new != edit.old
        rebuilt_text = rebuilt_text[: edit.start] + edit.new + rebuilt_text[edit.end :]
    assert rebuilt_text == result.text
    _, batch_result = starter.augment_batch([TEXT, text], 0.5, seed)
    assert batch_result == result


def test_rate_limits_the_edit_count(starter):
    assert len(starter.augment(TEXT, 0).edits) == 0
    assert len(starter.augment(TEXT, 0.01).edits) <= 1
    assert 1 <= len(starter.augment(TEXT).edits) <= 3
    assert len(starter.augment(TEXT, 1).edits) > 3


def test_seeds_give_different_texts(starter):
    assert len({starter.augment(TEXT, seed=seed).text for seed in range(10)}) > 3


@pytest.mark.parametrize(
    ("text", "protect"),
    [
        ("Mr Brown met Big Ben at the Great Hall.", ()),
        ("I do not, never, hardly have 3 million or half.", ()),
        ("<huge big> {movie} `big movie` www.big.com/movie #movie @movie big_movie movie.txt movie()", ()),
        ("Mix 3 cups.", ()),
        ("Please answer it.", ["please"]),
        ('It is "movie" or so.', ()),
        ("We apologize for it.", ()),
        ("Big Ben: 90 pounds, 5 boats and ten miles.", ()),
        ("<code>delete file</code> :smile: [it][movie]", ()),
        ("It was a big story.", ["big stories"]),
        ("The movies were huge.", ["Movie", "huge"]),
        ("It was a big  movie.", ["big movie"]),
    ],
)
def test_names_numbers_markup_and_protected_terms_are_not_edited(starter, text, protect):
    for seed in range(5):
        assert starter.augment(text, 1, seed, protect=protect).edits == []


def test_the_article_agrees_with_the_new_word(starter):
    texts = {starter.augment("It was a huge one.", 1, seed).text for seed in range(40)}
    assert "It was an enormous one." in texts
    assert [text for text in texts if " a e" in text or " a i" in text] == []
    assert starter.augment("I made a <b>mistake</b>.", 1, protect=["make"]).text == "I made an <b>error</b>."


def test_the_new_word_keeps_the_case(starter):
    assert starter.augment("Movies are here.", 1).text == "Films are here."


@pytest.mark.parametrize("invalid_argument", [{"rate": 15}, {"seed": -1}, {"protect": "word"}, {"text": None}])
def test_an_invalid_argument_raises_usage_error(starter, invalid_argument):
    arguments = {"text": TEXT} | invalid_argument
    with pytest.raises(lexsem.UsageError):
        starter.augment(**arguments)


def test_no_edit_repeats_a_word_of_the_text(starter):
    text = "It was a mistake and not an error in a terrible , awful movie"
    for seed in range(10):
        new_words = dict(zip(text.split(), starter.augment(text, 1, seed).text.split(), strict=True))
        assert len({new_words[word] for word in ("mistake", "error", "terrible", "awful")}) == 4
        assert new_words["mistake"] != "error"
