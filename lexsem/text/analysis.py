"""Splits a text into tokens, each with its offsets, part of speech and lemma."""

from dataclasses import dataclass

import numpy as np

from lexsem.text.data_files import load_data_file
from lexsem.text.morphology import lemmatize
from lexsem.text.pos import OTHER, get_label_pos
from lexsem.text.tokens import find_token_starts, normalize_text, split_tokens
lazy from lexsem.text.tagger import load_english_tagger

_CONTRACTION_LEMMAS: dict[str, str] = load_data_file("exceptions.toml")["analysis"]["contraction_lemmas"]


@dataclass(frozen=True)
class Token:
    """One token of an analysed text.

    Attributes
    ----------
    text : str
        The token as it is written, equal to ``original_text[start:end]``.
    start, end : int
        Its character offsets in the original text.
    pos : str
        Its coarse part of speech: "n" (noun), "v" (verb), "a" (adjective), "r" (adverb) or "x" (other).
    upos : str
        Its Universal Dependencies tag, such as "NOUN".
    tag : str
        Its Penn Treebank tag, such as "NNS".
    lemma : str
        Its dictionary form, in lower case.

    Examples
    --------
    >>> from lexsem.text import analyze
    >>> analyze("She saw brighter lights.")[3]
    Token(text='lights', start=17, end=23, pos='n', upos='NOUN', tag='NNS', lemma='light')
    """

    text: str
    start: int
    end: int
    pos: str
    upos: str
    tag: str
    lemma: str


def analyze(text: str) -> list[Token]:
    """Tokenise, tag and lemmatise English text.

    Contractions are split as in the Penn Treebank. Hyphenated words, URLs, email addresses and emoji stay whole.

    Parameters
    ----------
    text : str
        The text, which is tagged as one sequence.

    Returns
    -------
    list of Token
        The tokens, in order. White space belongs to no token.

    Examples
    --------
    >>> from lexsem.text import analyze
    >>> [(token.lemma, token.pos) for token in analyze("She saw brighter lights.")]
    [('she', 'x'), ('see', 'v'), ('bright', 'a'), ('light', 'n'), ('.', 'x')]
    """
    words = split_tokens(text)
    starts = find_token_starts(text, words)
    tagger = load_english_tagger()
    tag_ids = tagger.tag_words(words, np.array([0, len(words)]))
    tokens = []
    for word, start, tag_id in zip(words, starts, tag_ids, strict=True):
        universal_tag = tagger.universal[tag_id]
        penn_tag = tagger.penn[tag_id]
        pos = get_label_pos(universal_tag)
        lemma = _lemmatize_token(normalize_text(word), universal_tag, penn_tag)
        tokens.append(Token(word, start, start + len(word), pos, universal_tag, penn_tag, lemma))
    return tokens


def _lemmatize_token(word: str, universal_tag: str, penn_tag: str) -> str:
    """Return the lemma of a tagged token, which may be part of a contraction: "ca" and "n't" give "can" and "not"."""
    if universal_tag in ("AUX", "PART") and word.lower() in _CONTRACTION_LEMMAS:
        return _CONTRACTION_LEMMAS[word.lower()]
    return word.lower() if get_label_pos(penn_tag) == OTHER else lemmatize(word, penn_tag)
