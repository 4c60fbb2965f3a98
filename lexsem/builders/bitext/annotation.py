"""Annotates both sides of a bitext for phrase extraction, with lemmas, word classes, stems and hashes."""

import functools
import hashlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import Stemmer

from lexsem.text.corpus import Corpus, assign_ids
from lexsem.text.languages import ENGLISH
from lexsem.text.morphology import lemmatize
from lexsem.text.readings import Readings, is_capitalised_noun
from lexsem.text.tagger import load_english_tagger

# Each word class has a letter, so that a phrase pattern can be a regular expression.
_WORD_CLASS_DESCRIPTIONS = {
    "n": "noun",
    "k": "capitalised common noun",
    "m": "name",
    "v": "verb",
    "a": "adjective",
    "r": "adverb",
    "g": "grammatical adverb",
    "u": "particle",
    "p": "preposition",
    "o": "of",
    "d": "determiner",
    "b": "be",
    "t": "to",
    "c": "conjunction, modal or interjection",
    "w": "content word in a language with no tagger",
    "-": "anything else",
}
WORD_CLASSES = "".join(_WORD_CLASS_DESCRIPTIONS)  # a class's code is the index of its letter
_CLASS_BY_UNIVERSAL_TAG = {
    "NOUN": "n",
    "PROPN": "m",
    "VERB": "v",
    "ADJ": "a",
    "ADV": "r",
    "ADP": "p",
    "DET": "d",
    "SCONJ": "c",
    "CCONJ": "c",
    "INTJ": "c",
}
_CLASS_BY_PENN_TAG = {"RP": "u", "TO": "t", "MD": "c", "PRP$": "d", "WRB": "c"}
_GRAMMATICAL_ADVERBS = frozenset(
    "more most less least as any no here there now then also just only even already still".split()
)
_CONTRACTED_MODALS = ("ca", "wo", "sha")  # the first tokens of "can't", "won't" and "shan't"

# Without a tagger, a function word is one that is this short, and exceeds both this share of the tokens and this count.
_MAX_FUNCTION_WORD_LENGTH = 4
_MIN_FUNCTION_WORD_SHARE = 0.002
_MIN_FUNCTION_WORD_COUNT = 50

# For a language that Snowball lacks, a related one whose stemmer is adequate.
_FALLBACK_STEMMER_LANGUAGES = {"hr": "sr", "bs": "sr", "uk": "ru", "bg": "ru", "mk": "ru", "sk": "cs"}
_LOG_COUNT_SCALE = 10  # so that a log count uses the range of a byte


class AnnotatedText(NamedTuple):
    """The side to paraphrase, in lower case."""

    offsets: np.ndarray  # by sentence, into the arrays of tokens
    # By token:
    word_ids: np.ndarray
    lemma_ids: np.ndarray
    tags: np.ndarray
    classes: np.ndarray  # indices into WORD_CLASSES
    # By word id, and by lemma id:
    word_hashes: np.ndarray
    lemma_hashes: np.ndarray


class AnnotatedTranslation(NamedTuple):
    """The side in the pivot language."""

    offsets: np.ndarray  # by sentence, into `word_ids`
    word_ids: np.ndarray
    # By word id:
    hashes: np.ndarray  # two columns: of the stem and of the exact spelling, both specific to the language
    log_counts: np.ndarray
    is_function_word: np.ndarray


def annotate_text(text: Corpus, lang: str) -> tuple[AnnotatedText, Corpus]:
    """Return the annotations of `text`, which is in the language `lang`, and its corpus of lemmas."""
    if lang != ENGLISH:
        return _annotate_without_tagger(text)
    words, lemmas, tags, reading_ids, distinct_readings = Readings.from_corpus(text)
    reading_classes = np.array([_classify_english_word(*reading) for reading in distinct_readings], np.uint8)
    annotated = AnnotatedText(
        offsets=text.offsets,
        word_ids=words.ids,
        lemma_ids=lemmas.ids,
        tags=tags,
        classes=reading_classes[reading_ids],
        word_hashes=hash_words(words.words),
        lemma_hashes=hash_words(lemmas.words),
    )
    return annotated, lemmas


def annotate_translation(translation: Corpus, language: str) -> AnnotatedTranslation:
    """Return the annotations of `translation`, which is in `language`. Case is ignored."""
    words, lowercase_ids = assign_ids(map(str.lower, translation.words))
    counts = np.bincount(lowercase_ids, translation.count_words(), len(words))
    try:
        stems = Stemmer.Stemmer(_FALLBACK_STEMMER_LANGUAGES.get(language, language), 0).stemWords(words)
    except KeyError:  # Snowball has no stemmer for the language
        stems = words
    hashes = np.stack([hash_words(stems, language), hash_words(words, language.upper())], axis=1)
    log_counts = (_LOG_COUNT_SCALE * np.log1p(counts)).astype(np.uint8)
    is_function_word = np.array(_detect_function_words(words, counts), bool)
    return AnnotatedTranslation(
        offsets=translation.offsets,
        word_ids=translation.ids,
        hashes=hashes[lowercase_ids],
        log_counts=log_counts[lowercase_ids],
        is_function_word=is_function_word[lowercase_ids],
    )


def hash_sentences(token_hashes: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Return a hash of each sentence: the sum of its `token_hashes`, each times an odd number for its position."""
    positions = np.arange(len(token_hashes)) - np.repeat(offsets[:-1], np.diff(offsets))
    terms = token_hashes * (2 * positions + 1).astype(np.uint64)
    cumulative_sums = np.append(np.uint64(0), terms.cumsum())
    return np.diff(cumulative_sums[offsets])


def hash_words(words: Iterable[str], salt: str = "") -> np.ndarray:
    """Return a 64-bit hash of each word, which is the same in every process."""
    digests = (hashlib.blake2b(f"{salt} {word}".encode(), digest_size=8).digest() for word in words)
    return np.frombuffer(bytearray().join(digests), "<u8")


def _annotate_without_tagger(text: Corpus) -> tuple[AnnotatedText, Corpus]:
    """Annotate `text` with each word as its own lemma, and every function word classed as a determiner."""
    lowercase = text.map_words(str.lower)
    function_word_flags = _detect_function_words(lowercase.words, lowercase.count_words())
    word_classes = []
    for word, is_function_word in zip(lowercase.words, function_word_flags, strict=True):
        if not _is_word(word):
            letter = "-"
        elif is_function_word:
            letter = "d"
        else:
            letter = "w"
        word_classes.append(WORD_CLASSES.index(letter))
    classes = np.array(word_classes, np.uint8)[lowercase.ids]
    word_hashes = hash_words(lowercase.words)
    annotated = AnnotatedText(
        offsets=text.offsets,
        word_ids=lowercase.ids,
        lemma_ids=lowercase.ids,
        tags=np.zeros_like(classes),
        classes=classes,
        word_hashes=word_hashes,
        lemma_hashes=word_hashes,
    )
    return annotated, lowercase


def _detect_function_words(words: list[str], counts: np.ndarray) -> list[bool]:
    """Return whether each of `words` is both short and very frequent, or is not a word at all."""
    count_threshold = max(_MIN_FUNCTION_WORD_SHARE * counts.sum(), _MIN_FUNCTION_WORD_COUNT)
    return [
        (is_frequent and len(word) <= _MAX_FUNCTION_WORD_LENGTH) or not _is_word(word)
        for word, is_frequent in zip(words, (counts > count_threshold).tolist(), strict=True)
    ]


@functools.lru_cache(1 << 18)
def _classify_english_word(word: str, tag: int) -> int:
    """Return the index in `WORD_CLASSES` of `word`, given the tagger's `tag` for it."""
    tagger = load_english_tagger()
    universal_tag, penn_tag = tagger.universal[tag], tagger.penn[tag]
    letter = _CLASS_BY_PENN_TAG.get(penn_tag) or _CLASS_BY_UNIVERSAL_TAG.get(universal_tag, "-")
    is_contraction = "'" in word[:2] or (penn_tag == "MD" and word in _CONTRACTED_MODALS)
    if is_contraction or not _is_word(word):
        letter = "-"
    elif letter == "m" and is_capitalised_noun(word, tag):
        letter = "k"
    elif letter == "r" and word in _GRAMMATICAL_ADVERBS:
        letter = "g"
    elif word == "of":
        letter = "o"
    elif universal_tag == "AUX" and lemmatize(word, penn_tag) == "be":
        letter = "b"
    return WORD_CLASSES.index(letter)


def _is_word(token: str) -> bool:
    """Return False for a number, punctuation, a URL, an email address or a placeholder."""
    return token.isalpha() or (token[0].isalpha() and not any(symbol in token for symbol in "/@_:|[0123456789"))
