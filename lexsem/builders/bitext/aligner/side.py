"""One side of a parallel corpus, as the aligner represents it.

Each token is put in lower case and split into pieces, at hyphens or as a compound. A word is a distinct piece, and
its stem is its first few letters.
"""

import unicodedata
from typing import NamedTuple

import numpy as np

from lexsem.kernels.compilation import compile_kernel
from lexsem.text.corpus import Corpus

# Word classes for the jump contexts: 0 for a rare word, 1 for the sentence start, and one for each frequent word.
_RARE_WORD_CLASS, _SENTENCE_START_CLASS, _FIRST_FREQUENT_CLASS = range(3)
_FREQUENT_WORD_COUNT = 250
_CLASS_COUNT = _FIRST_FREQUENT_CLASS + _FREQUENT_WORD_COUNT
JUMP_CONTEXT_COUNT = 2 * _CLASS_COUNT  # by the word's own class, and then by the previous word's
DEFAULT_JUMP_CONTEXT = _CLASS_COUNT + _RARE_WORD_CLASS  # a rare word after a rare word

_MAX_STEM_COUNT = 1 << 16  # so that a cell of the translation table takes two bytes
_STEM_LENGTH = 5
_STEM_HASH_BASE = np.uint64(1_000_003)
_MAX_HYPHEN_SPLITS = 3
_MIN_PIECE_LENGTH = 5
_MAX_COMPOUND_LENGTH = 40

# Columns of `Side.word_features`. The constants below scale both to a magnitude of about 1.
FREQUENCY_COLUMN, LENGTH_COLUMN = range(2)
_FREQUENCY_SMOOTHING = 1e-4
_LOG_FREQUENCY_SCALE = 3
_LOG_FREQUENCY_SHIFT = 2.3
_MAX_FEATURE_LENGTH = 16
_LENGTH_SCALE = 8


class Side(NamedTuple):
    """The arrays that describe the text of one language."""

    offsets: np.ndarray  # by sentence, into the arrays of pieces
    # By piece:
    word_ids: np.ndarray
    stem_ids: np.ndarray
    token_indices: np.ndarray  # the index of its token in the sentence
    jump_contexts: np.ndarray  # selects the distribution of the jump that leads to it
    # By word:
    word_counts: np.ndarray
    word_stems: np.ndarray
    word_features: np.ndarray  # inputs of the linker
    # By stem:
    stem_hashes: np.ndarray  # of the spelling, and so comparable between languages


def prepare_side(corpus: Corpus) -> Side:
    """Split the tokens of `corpus` into pieces, and compute their stems, jump contexts and features."""
    corpus = corpus.map_words(str.lower)
    token_counts = dict(zip(corpus.words, corpus.count_words().tolist(), strict=True))
    pieces_by_token = [_split_token(token, token_counts) for token in corpus.words]
    pieces = corpus.split_words(pieces_by_token)
    word_counts = pieces.count_words().astype(np.float32)

    stem_hashes, word_stems = np.unique(_hash_stems(pieces.words), return_inverse=True)
    word_stems = (word_stems % _MAX_STEM_COUNT).astype(np.uint16)
    piece_counts = np.array(list(map(len, pieces_by_token)))
    return Side(
        offsets=pieces.offsets,
        word_ids=pieces.ids,
        stem_ids=word_stems[pieces.ids],
        token_indices=_compute_token_indices(corpus.ids, corpus.offsets, piece_counts, len(pieces.ids)),
        jump_contexts=_assign_jump_contexts(pieces, word_counts),
        word_counts=word_counts,
        word_stems=word_stems,
        word_features=_compute_word_features(pieces, word_counts),
        stem_hashes=stem_hashes[:_MAX_STEM_COUNT],
    )


def _split_token(token: str, token_counts: dict[str, int]) -> list[str]:
    """Split `token` at hyphens, or into two words that are more frequent than it is (Koehn & Knight 2003)."""
    if "-" in token:
        return [piece for piece in token.split("-", _MAX_HYPHEN_SPLITS) if piece] or [token]
    best_pieces = [token]
    if not 2 * _MIN_PIECE_LENGTH <= len(token) <= _MAX_COMPOUND_LENGTH:
        return best_pieces
    best_product = token_counts[token] ** 2
    for split_index in range(_MIN_PIECE_LENGTH, len(token) - _MIN_PIECE_LENGTH + 1):
        suffix = token[split_index:]
        if suffix not in token_counts:
            continue
        # The second prefix allows for a linking letter between the two words.
        for prefix in token[:split_index], token[: max(split_index - 1, _MIN_PIECE_LENGTH)]:
            product = token_counts.get(prefix, 0) * token_counts[suffix]
            if product > best_product:
                best_product = product
                best_pieces = [prefix, suffix]
    return best_pieces


def _hash_stems(words: list[str]) -> np.ndarray:
    """Return a hash of each word's first `_STEM_LENGTH` letters, without their accents."""
    code_points = np.array(words, f"U{_STEM_LENGTH}").view(np.uint32).reshape(len(words), -1)
    code_point_counts = np.bincount(code_points.ravel())
    unaccented = np.zeros(len(code_point_counts), np.uint64)
    for code_point in np.flatnonzero(code_point_counts).tolist():
        base_letter, *marks = list(unicodedata.normalize("NFD", chr(code_point)))
        unaccented[code_point] = ord(base_letter) if all(map(unicodedata.combining, marks)) else code_point
    return unaccented[code_points] @ _STEM_HASH_BASE ** np.arange(_STEM_LENGTH, dtype=np.uint64)


def _compute_word_features(pieces: Corpus, word_counts: np.ndarray) -> np.ndarray:
    """Return each word's scaled log frequency and length. Punctuation has length 0."""
    log_frequencies = np.log(word_counts / len(pieces.ids) + _FREQUENCY_SMOOTHING)
    lengths = np.array([min(len(word), _MAX_FEATURE_LENGTH) if word[0].isalnum() else 0 for word in pieces.words])
    features = np.empty((len(pieces.words), 2), np.float32)
    features[:, FREQUENCY_COLUMN] = log_frequencies / _LOG_FREQUENCY_SCALE + _LOG_FREQUENCY_SHIFT
    features[:, LENGTH_COLUMN] = lengths / _LENGTH_SCALE
    return features


def _assign_jump_contexts(pieces: Corpus, word_counts: np.ndarray) -> np.ndarray:
    """Return each piece's jump context: that of its own word if the word is frequent, else of the previous word.

    A piece is a word, or a part of a compound. The HMM conditions its jump distribution on this context.
    """
    frequent_words = np.argsort(-word_counts, kind="stable")[:_FREQUENT_WORD_COUNT]
    word_classes = np.full(len(word_counts), _RARE_WORD_CLASS, np.int16)
    word_classes[frequent_words] = _FIRST_FREQUENT_CLASS + np.arange(len(frequent_words))
    classes = word_classes[pieces.ids]
    previous_classes = np.roll(classes, 1)
    sentence_starts = pieces.offsets[pieces.offsets < len(classes)]
    previous_classes[sentence_starts] = _SENTENCE_START_CLASS
    return np.where(classes != _RARE_WORD_CLASS, classes, previous_classes + _CLASS_COUNT)


@compile_kernel
def _compute_token_indices(
    token_ids: np.ndarray, offsets: np.ndarray, piece_counts: np.ndarray, total_piece_count: int
) -> np.ndarray:
    """Return, for each piece, the index of its token in the sentence. `piece_counts` is indexed by token id."""
    token_indices = np.empty(total_piece_count, np.int16)
    piece = 0
    for sentence in range(len(offsets) - 1):
        for token in range(offsets[sentence], offsets[sentence + 1]):
            for _ in range(piece_counts[token_ids[token]]):
                token_indices[piece] = token - offsets[sentence]
                piece += 1
    return token_indices
