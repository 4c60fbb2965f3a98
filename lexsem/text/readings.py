"""Tags and lemmatises a corpus. Each distinct reading, a word with a tag, is lemmatised once."""

import functools
from typing import NamedTuple

import numpy as np

from lexsem.text.corpus import Corpus, assign_ids
from lexsem.text.morphology import lemmatize, load_lemma_dictionary
from lexsem.text.pos import OTHER, get_label_pos
from lexsem.text.tagger import MAX_TAGS, load_english_tagger


class Readings(NamedTuple):
    """A tagged and lemmatised corpus.

    Token t has the tag id `tags[t]` and the reading `distinct[ids[t]]`, which is a lower-case word and a tag id.
    `lower` and `lemmas` are the corpus with each token in lower case, and replaced by its lemma.
    """

    lower: Corpus
    lemmas: Corpus
    tags: np.ndarray
    ids: np.ndarray
    distinct: list[tuple[str, int]]

    @classmethod
    def from_corpus(cls, text: Corpus) -> Readings:
        """Tag and lemmatise the English corpus `text`."""
        lowercase_corpus = text.map_words(str.lower)
        tag_ids = load_english_tagger()(text)
        readings, reading_ids = _assign_reading_ids(lowercase_corpus, tag_ids)
        lemmas, lemma_id_by_reading = assign_ids(_lemmatize_reading(word, tag_id) for word, tag_id in readings)
        lemma_corpus = Corpus(lemmas, lemma_id_by_reading[reading_ids], text.offsets)
        return cls(lowercase_corpus, lemma_corpus, tag_ids, reading_ids, readings)


def is_capitalised_noun(word: str, tag: int) -> bool:
    """Return whether a word tagged as a name is also a common noun, such as "Commission" or a word of a title."""
    return load_english_tagger().universal[tag] == "PROPN" and "NOUN" in load_lemma_dictionary().get(word, ())


def _assign_reading_ids(corpus: Corpus, tag_ids: np.ndarray) -> tuple[list[tuple[str, int]], np.ndarray]:
    """Return the distinct (word, tag id) pairs, and the index of each token's pair among them."""
    keys = corpus.ids * MAX_TAGS + tag_ids
    reading_id_by_key = np.zeros(len(corpus.words) * MAX_TAGS, np.int32)
    reading_id_by_key[keys] = 1
    distinct_keys = np.flatnonzero(reading_id_by_key)
    reading_id_by_key[distinct_keys] = np.arange(len(distinct_keys))
    readings = [(corpus.words[key // MAX_TAGS], key % MAX_TAGS) for key in distinct_keys.tolist()]
    return readings, reading_id_by_key[keys]


@functools.lru_cache(maxsize=1 << 18)
def _lemmatize_reading(word: str, tag_id: int) -> str:
    penn_tag = load_english_tagger().penn[tag_id]
    if is_capitalised_noun(word, tag_id):
        penn_tag = "NNS" if penn_tag.endswith("S") else "NN"
    return word if get_label_pos(penn_tag) == OTHER else lemmatize(word, penn_tag)
