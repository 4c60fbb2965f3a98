import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexsem import LexsemError, PackError
from tests.helpers import format_ppdb_row, get_texts


def test_paraphrases_are_ranked_lemmas_on_ppdbs_scale(starter):
    paraphrases = starter.paraphrases("bright", "a", k=10)
    assert len(paraphrases) == 10
    assert {"smart", "brilliant", "shiny"} <= set(get_texts(paraphrases))
    assert [paraphrase.score for paraphrase in paraphrases] == sorted(
        (paraphrase.score for paraphrase in paraphrases), reverse=True
    )
    assert all(1 <= paraphrase.score <= 5 and paraphrase.pos == "a" for paraphrase in paraphrases)


@pytest.mark.parametrize(
    ("typed", "tag", "lemma", "pos"),
    [
        (" Brightest ", None, "bright", "a"),
        ("MICE", "NOUN", "mouse", "n"),
        ('"Bug."', None, "bug", "n"),
        ("to give up", None, "give up", "v"),
        ("left", None, "leave", "v"),
        ("saw", None, "see", "v"),
        ("books", "VBZ", "book", "v"),
        ("gave  up", None, "give up", "v"),
        ("pass_away", "v", "pass away", "v"),
        ("well‑known", None, "well-known", "a"),
    ],
)
def test_words_may_come_as_typed(starter, typed, tag, lemma, pos):
    assert starter.paraphrases(typed, tag) == starter.paraphrases(lemma, pos) != []


def test_phrases_both_ways(starter):
    assert "delicious" in get_texts(starter.paraphrases("very tasty"))
    assert "very tasty" in get_texts(starter.paraphrases("delicious", k=None))
    assert "pass away" in get_texts(starter.paraphrases("die", "v"))
    assert "put in prison" in get_texts(starter.paraphrases("thrown into jail"))


def test_stored_rows_inflect_alike(starter):
    assert "purchased" in get_texts(starter.paraphrases("bought", lemmas=False))
    assert "errors" in get_texts(starter.paraphrases("mistakes", lemmas=False))


def test_explain_covers_each_reading(starter):
    noun, verb = starter.explain("bug")
    assert (noun.pos, verb.pos) == ("n", "v")
    assert noun.senses == starter.senses("bug", "n")
    error_sense_index = next(index for index, sense in enumerate(noun.senses) if "error" in sense.words)
    assert "fehler" in get_texts(noun.translations[error_sense_index])


def test_an_unknown_word(starter):
    assert starter.paraphrases("brihgt") == starter.senses("brihgt") == starter.explain("brihgt") == []
    assert starter.suggest("brihgt") == ["bright"]


@given(st.text(st.characters(exclude_categories=[]), max_size=20))
def test_any_text_gets_an_answer(starter, text):
    for query in starter.paraphrases, starter.senses, starter.rules, starter.translations, starter.suggest:
        assert isinstance(query(text), list)


@pytest.mark.parametrize("arguments", [(None,), ("a" * 1001,), ("bright", "q"), ("bright", "a", -1), ("x", "a", "3")])
def test_bad_arguments(starter, arguments):
    with pytest.raises(LexsemError):
        starter.paraphrases(*arguments)


def test_threads_and_processes_get_the_same_answers(starter):
    words = ["bright", "bug", "run", "charge"] * 10
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(pickle.loads(pickle.dumps(starter)).explain, words)) == list(map(starter.explain, words))


def test_the_starter_pack_is_intact_and_within_its_size_limit(starter):
    assert sum(part["bytes"] for part in starter.info(verify=True)["parts"].values()) < 45e6


def test_a_published_similarity_names_the_part_that_it_needs(imported):
    lex = imported(format_ppdb_row("NN", "haus", "heim"), lang="de")
    for similarity, part in ("vectors", "vectors"), ("translation", "translations"):
        with pytest.raises(PackError, match=f"has no {part}"):
            lex.senses("haus", similarity=similarity)
