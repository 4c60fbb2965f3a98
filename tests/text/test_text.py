import lemminflect
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lemminflect import config
from lemminflect.codecs.LemmaLUCodec import LemmaLUCodec

from lexsem import UsageError
from lexsem.text import analyze, inflect, lemmatize, morphology
from lexsem.text.corpus import Corpus
from lexsem.text.morphology import load_lemma_dictionary, may_be_inflected
from lexsem.text.pos import parse_coarse_pos
from lexsem.text.tokens import find_token_spans, tokenize_text
from lexsem.text.variants import compute_family_keys, strip_negation

EDGE_CASE_TEXTS = st.lists(
    st.sampled_from([*"ab’'-.,?! \t\xa0\xad3é中👍\u0301\u200d\u0600", "n't", "cannot", "Mr.", "http://", "www."])
).map("".join)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("I can’t, and John's dog won't.", "I ca n’t , and John 's dog wo n't ."),
        ("Mr. O'Neil cannot pay $3,000.50 in the U.S.", "Mr. O'Neil can not pay $ 3,000.50 in the U.S."),
        ("“A well-known fact”—really...", "“ A well-known fact ” — really ..."),
        ("See https://a.org/b?c=1, or me@a.org.", "See https://a.org/b?c=1 , or me@a.org ."),
        ("wow👩‍👩‍👧!", "wow 👩‍👩‍👧 !"),
    ],
)
def test_english_tokens(text, tokens):
    assert [text[start:end] for start, end in find_token_spans(text)] == tokens.split(" ")


def test_other_languages_split_after_an_elision_and_between_ideographs():
    assert tokenize_text("L’homme qu'il voit 中文", english=False) == ["L'", "homme", "qu'", "il", "voit", "中", "文"]


@given(st.one_of(st.text(), EDGE_CASE_TEXTS), st.booleans())
def test_spans_cover_all_but_white_space(text, english):
    assert "".join(text[start:end] for start, end in find_token_spans(text, english)) == "".join(text.split())


@given(st.lists(EDGE_CASE_TEXTS, max_size=5), st.booleans())
def test_a_corpus_has_the_tokens_of_its_lines(lines, english):
    corpus = Corpus.from_lines(lines, english)
    sentences = [corpus.get_sentence(index) for index in range(len(corpus))]
    assert sentences == [tokenize_text(line, english) for line in lines]
    pretokenized_corpus = Corpus.from_lines(lines, english, tokenized=True)
    assert pretokenized_corpus.lengths.tolist() == [len(line.split()) for line in lines]


def test_moses_escapes_are_decoded_without_changing_the_token_count():
    corpus = Corpus.from_lines(["i &apos;m ex @-@ wife &nbsp; &#0; a&#32;b &#10;x"], tokenized=True)
    assert corpus.get_sentence(0)[:5] == ["i", "'m", "ex", "-", "wife"]
    assert corpus.lengths.tolist() == [9]


def test_context_decides_the_part_of_speech():
    tokens = analyze("They book flights, and I saw her read a book. We've left.")
    content_words = [f"{token.lemma}.{token.pos}" for token in tokens if token.pos != "x"]
    assert content_words == ["book.v", "flight.n", "see.v", "read.v", "book.n", "leave.v"]


@pytest.mark.parametrize("text", ["", " \n"])
def test_a_blank_text_has_no_tokens(text):
    assert analyze(text) == []


@given(st.one_of(st.text(), EDGE_CASE_TEXTS))
def test_tokens_index_the_original_text(text):
    assert all(text[token.start : token.end] == token.text for token in analyze(text))


@pytest.mark.parametrize(
    ("form", "tag", "lemma"),
    [
        ("Mice", "n", "mouse"),
        ("leaves", "NNS", "leaf"),
        ("leaves", "VBZ", "leave"),
        ("found", "VB", "found"),
        ("found", "VBD", "find"),
        ("better", "ADJ", "good"),
        ("data", "NNS", "data"),
        ("points of view", "n", "point of view"),
        ("gave up", "v", "give up"),
        ("home-buyers", "NNS", "home-buyer"),
        ("cryptocurrencies", "NNS", "cryptocurrency"),
        ("vlogged", "VBD", "vlog"),
        ("gamified", "VBN", "gamify"),
        ("tokenizing", "VBG", "tokenize"),
    ],
)
def test_lemmatize(form, tag, lemma):
    assert lemmatize(form, tag) == lemma


@pytest.mark.parametrize(
    ("lemma", "tag", "form"),
    [
        ("beautiful", "JJR", "more beautiful"),
        ("happy", "JJS", "happiest"),
        ("quickly", "RBR", "more quickly"),
        ("give up", "VBD", "gave up"),
        ("throw into jail", "VBN", "thrown into jail"),
        ("police officer", "NNS", "police officers"),
        ("mother-in-law", "NNS", "mothers-in-law"),
        ("co-write", "VBD", "co-wrote"),
        ("child", "NN", "child"),
        ("strongly oppose", "VBD", "strongly opposed"),
        ("rely on", "vbz", "relies on"),
        ("went", "VBG", "going"),
        ("very big", "JJR", "much bigger"),
        ("be able to", "VBP", "are able to"),
    ],
)
def test_inflect(lemma, tag, form):
    assert inflect(lemma, tag) == form


def test_the_dictionary_is_read_as_lemminflect_reads_it():
    assert load_lemma_dictionary() == LemmaLUCodec.load(config.lemma_lu_fn)


def test_a_word_that_cannot_be_inflected_is_its_own_lemma():
    uninflected_words = [word for word in sorted(load_lemma_dictionary())[::7] if not may_be_inflected(word)]
    assert len(uninflected_words) > 1000
    assert all(lemmatize(word, tag) == word for word in uninflected_words for tag in ("NNS", "VBD", "JJ", "RBR", "VP"))


def test_parse_coarse_pos_accepts_every_tag_set():
    assert [parse_coarse_pos(tag) for tag in ("n", "VERB", "JJR", "adv", "s", "DT")] == list("nvarax")
    with pytest.raises(UsageError, match="unknown part of speech 'q'"):
        parse_coarse_pos("q")


def test_find_inflections_agrees_with_lemminflect():
    sample_keys = list(morphology._load_paradigms())[::7]
    for key in [*sample_keys, "be,verb", "can,verb", "dare,verb"]:
        lemma, category = key.split(",")
        for tag in morphology._PARADIGM_TAGS.get(category, ()):
            expected = lemminflect.getInflection(lemma, tag, inflect_oov=False)
            assert morphology._find_inflections(lemma, tag, allow_unlisted=False) == expected, (key, tag)


@pytest.mark.parametrize("words", ["colour color", "e-mail email", "organize organise", "import importing"])
def test_variants_share_a_family_key(words):
    key, variant_key, unrelated_key = compute_family_keys([*words.split(), "table"])
    assert key == variant_key
    assert key != unrelated_key


@pytest.mark.parametrize(
    ("word", "expected"), [("unfair", "fair"), ("non-toxic", "toxic"), ("harmless", "harmful"), ("fair", None)]
)
def test_strip_negation(word, expected):
    assert strip_negation(word) == expected
