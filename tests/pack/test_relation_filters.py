"""Tests which relations a pack's paraphrase queries return, and where its antonyms come from."""

import pytest

import lexsem
from tests.helpers import DEMO, format_ppdb_row, get_texts


@pytest.mark.parametrize(
    ("word", "pos", "related_word", "relation"),
    [
        ("cheap", "a", "expensive", "Exclusion"),
        ("love", "v", "dislike", "Exclusion"),
        ("spring", "n", "summer", "OtherRelated"),
        ("organise", "v", "organize", "OtherRelated"),
    ],
)
def test_antonyms_and_related_words_are_returned_only_on_request(starter, word, pos, related_word, relation):
    assert related_word not in get_texts(starter.paraphrases(word, pos, None))
    assert related_word not in get_texts(starter.paraphrases(word, pos, None, lemmas=False))
    assert related_word in get_texts(starter.paraphrases(word, pos, None, relations=relation))


def test_an_imported_pack_borrows_the_starter_packs_antonyms(imported):
    lexicon = imported(
        format_ppdb_row("JJR", "colder", "hotter", 4, "Independent"),
        format_ppdb_row("JJR", "colder", "chillier", 4, "Independent"),
    )
    assert get_texts(lexicon.paraphrases("cold")) == ["chilly"]
    assert get_texts(lexicon.paraphrases("colder", lemmas=False)) == ["chillier"]
    assert get_texts(lexicon.paraphrases("cold", relations="Exclusion")) == ["hot"]


def test_a_build_stores_its_antonyms_and_vectors_on_request(tmp_path, write):
    text_path = write("more.txt", "Beetles and viruses crawl.\n" * 5)
    assert "borrows the starter" in str(lexsem.build(DEMO, tmp_path / "pack", text=text_path))
    lexsem.build(DEMO, tmp_path / "pack", antonyms=[("Bug", "viruses", "NOUN")], text=text_path, own_vectors=True)
    lexicon = lexsem.load(tmp_path / "pack")
    assert lexicon.pack.borrowed_parts.keys() == {"adjectives", "patterns"}
    assert "crawl" in lexicon.vectors.words
    assert "virus" in get_texts(lexicon.paraphrases("bug", relations="Exclusion"))
    assert "bug" not in get_texts(lexicon.paraphrases("virus"))
