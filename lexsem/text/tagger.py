"""A greedy left-to-right linear part-of-speech tagger over hashed features.

`experiments/training/train_tagger.py` fits the weights of the bundled model `tagger`.
"""

import functools
import re
import struct
import zlib
from dataclasses import dataclass

import numpy as np

from lexsem.kernels.compilation import compile_kernel
from lexsem.kernels.threads import map_in_threads, split_by_weight
from lexsem.models.bundled import load_bundled_arrays
from lexsem.text.corpus import Corpus
from lexsem.text.morphology import load_lemma_dictionary
from lexsem.text.tokens import normalize_text

MAX_TAGS = 64  # so that one row of int8 weights is one cache line
_BUCKET_BITS = 22
_BUCKET_COUNT = 1 << _BUCKET_BITS
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2 ** 64 divided by the golden ratio
_TOKENS_PER_TASK = 100_000

# The attributes of a token. All but the predicted tag depend only on the word. "readings" are the word's parts of
# speech in the dictionary, and "class" is its distributional cluster.
_WORD_ATTRIBUTES = ("word", "shape", "readings", "class", "suffix1", "suffix2", "suffix3", "suffix4", "prefix3")
_ATTRIBUTES = (*_WORD_ATTRIBUTES, "tag")
_WORD_ATTRIBUTE_COUNT = len(_WORD_ATTRIBUTES)
_TAG_COLUMN = _ATTRIBUTES.index("tag")
_ATTRIBUTE_HASHES = struct.Struct(f"={_WORD_ATTRIBUTE_COUNT}I")
_SHAPE_SYMBOLS = [(re.compile("[A-Z]+"), "X"), (re.compile(r"[^\W\dA-Z]+"), "x"), (re.compile(r"\d+"), "9")]
_MAX_SHAPE_LENGTH = 5

# A feature template joins up to three terms, each `attribute@offset`, with the offset from the token being tagged.
# These strings are stored with the weights.
FEATURE_NAMES = tuple(
    """
    word@0  shape@0  readings@0  class@0  suffix1@0  suffix2@0  suffix3@0  suffix4@0  prefix3@0
    word@-1  word@-2  word@1  word@2  class@-1  class@1  class@2  readings@1+suffix2@1  readings@2
    tag@-1  tag@-1+tag@-2  tag@-1+word@0  tag@-1+readings@0  tag@-1+suffix2@0  tag@-1+readings@1
    word@-1+word@0  word@0+word@1  word@0+readings@1  word@0+class@1  readings@0+word@1
    shape@-1+shape@0+shape@1
    """.split()
)
_TERMS_PER_TEMPLATE = 3
_WINDOW_RADIUS = 2  # the largest offset in a template


def _parse_template(template: str) -> list[tuple[int, int]]:
    """Return the (attribute column, token offset) of each term, repeated until there are `_TERMS_PER_TEMPLATE`."""
    terms = []
    for term in template.split("+"):
        attribute, offset = term.split("@")
        terms.append((_ATTRIBUTES.index(attribute), int(offset)))
    return (terms * _TERMS_PER_TEMPLATE)[:_TERMS_PER_TEMPLATE]


_TEMPLATES = np.array([_parse_template(template) for template in FEATURE_NAMES])


class AttributeHasher:
    """Hashes the context-independent attributes of words. `word_classes` maps a lower-case word to its cluster."""

    def __init__(self, word_classes: dict[str, int]) -> None:
        self.word_classes = word_classes
        self._hash_attributes_cached = functools.lru_cache(maxsize=1 << 18)(self._hash_attributes)

    def __call__(self, words: list[str]) -> np.ndarray:
        """Return a uint32 matrix with a row for each of `words`, and a column for each of `_WORD_ATTRIBUTES`."""
        packed_hashes = bytearray().join(map(self._hash_attributes_cached, words))
        return np.frombuffer(packed_hashes, np.uint32).reshape(len(words), _WORD_ATTRIBUTE_COUNT)

    def _hash_attributes(self, token: str) -> bytes:
        """Return the packed CRC-32 of each of the token's `_WORD_ATTRIBUTES`."""
        if not token.isascii():
            token = normalize_text(token.encode(errors="replace").decode())  # a lone surrogate cannot be encoded
        word = token.lower()

        # The shape has a symbol for each run of capitals, other letters or digits: "Win32" has the shape "Xx9".
        if not token.isalpha() or token[1:] != word[1:]:
            shape = token
            for pattern, symbol in _SHAPE_SYMBOLS:
                shape = pattern.sub(symbol, shape)
        elif token == word:
            shape = "x"
        else:
            shape = "Xx" if len(token) > 1 else "X"

        # In the readings, "=" follows a tag under which the word is its own lemma, and "-" marks a compound.
        readings = ""
        if lemmas_by_tag := load_lemma_dictionary().get(word.rpartition("-")[2]):
            readings = "".join([f"{tag}=" if word in lemmas else tag for tag, lemmas in lemmas_by_tag.items()])
        if "-" in word:
            readings += "-"

        word_class = str(self.word_classes.get(word))
        affixes = (word[-1:], word[-2:], word[-3:], word[-4:], word[:3])
        attributes = (word, shape[:_MAX_SHAPE_LENGTH], readings, word_class, *affixes)
        return _ATTRIBUTE_HASHES.pack(*map(zlib.crc32, map(str.encode, attributes)))


@dataclass(frozen=True)
class Tagger:
    """Assigns each token a tag id, which is an index into the Universal tags `universal` and the Penn tags `penn`."""

    universal: list[str]
    penn: list[str]
    attribute_hasher: AttributeHasher
    row_by_bucket: np.ndarray  # the row of `weights` for each feature bucket; row 0 is all zero
    weights: np.ndarray  # int8, with `MAX_TAGS` columns

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Tagger:
        """Build a tagger from the arrays that the training script saves."""
        bucket_count = len(arrays["buckets"])
        row_by_bucket = np.zeros(_BUCKET_COUNT, np.uint32)
        row_by_bucket[arrays["buckets"]] = np.arange(1, bucket_count + 1)
        weights = np.zeros((bucket_count + 1, MAX_TAGS), np.int8)
        weights[1:, : len(arrays["penn"])] = arrays["weights"].T
        words = arrays["words"].tobytes().decode().split()
        hasher = AttributeHasher(dict(zip(words, arrays["classes"].tolist(), strict=True)))
        return cls(arrays["universal"].tolist(), arrays["penn"].tolist(), hasher, row_by_bucket, weights)

    def __call__(self, corpus: Corpus) -> np.ndarray:
        """Return the tag id of each token of `corpus`, using all cores."""
        attributes = self.attribute_hasher(corpus.words)
        tag_ids = np.empty(len(corpus.ids), np.uint8)

        def tag_sentence_range(bounds: tuple[int, int]) -> None:
            start, end = bounds
            offsets = corpus.offsets[start : end + 1]
            _tag_sentences(corpus.ids, offsets, attributes, self.row_by_bucket, self.weights, len(self.penn), tag_ids)

        list(map_in_threads(tag_sentence_range, split_by_weight(corpus.offsets, _TOKENS_PER_TASK)))
        return tag_ids

    def tag_words(self, words: list[str], offsets: np.ndarray) -> list[int]:
        """Return the tag id of each of `words`, where sentence k is `words[offsets[k]:offsets[k + 1]]`.

        It needs no `Corpus` and no threads, so it has little overhead for a single sentence.
        """
        word_ids = np.arange(len(words), dtype=np.int32)
        attributes = self.attribute_hasher(words)
        tag_ids = np.empty(len(words), np.uint8)
        _tag_sentences(word_ids, offsets, attributes, self.row_by_bucket, self.weights, len(self.penn), tag_ids)
        return tag_ids.tolist()


@functools.cache
def load_english_tagger() -> Tagger:
    """Return the bundled tagger, loading it on first use."""
    return Tagger.from_arrays(load_bundled_arrays("tagger", FEATURE_NAMES))


@compile_kernel
def compute_feature_buckets(
    word_ids: np.ndarray, offsets: np.ndarray, attributes: np.ndarray, tag_ids: np.ndarray
) -> np.ndarray:
    """Return the bucket of each token (row) under each template (column), given the gold `tag_ids`. For training."""
    buckets = np.empty((len(word_ids), len(_TEMPLATES)), np.int32)
    for sentence_index in range(len(offsets) - 1):
        start, end = offsets[sentence_index], offsets[sentence_index + 1]
        sentence = _build_padded_sentence(word_ids[start:end], attributes)
        sentence[_WINDOW_RADIUS:-_WINDOW_RADIUS, _TAG_COLUMN] = tag_ids[start:end] + 1
        for token_index in range(start, end):
            for template_index in range(len(_TEMPLATES)):
                buckets[token_index, template_index] = _hash_feature(sentence, token_index - start, template_index)
    return buckets


@compile_kernel
def _tag_sentences(
    word_ids: np.ndarray,
    offsets: np.ndarray,
    attributes: np.ndarray,
    row_by_bucket: np.ndarray,
    weights: np.ndarray,
    tag_count: int,
    output_tag_ids: np.ndarray,
) -> None:
    """Write the highest-scoring tag of each token to `output_tag_ids`, from left to right in each sentence."""
    active_rows = np.empty(len(_TEMPLATES), np.uint32)
    scores = np.empty(MAX_TAGS, np.int16)
    for sentence_index in range(len(offsets) - 1):
        start, end = offsets[sentence_index], offsets[sentence_index + 1]
        sentence = _build_padded_sentence(word_ids[start:end], attributes)
        for token_index in range(end - start):
            for template_index in range(len(_TEMPLATES)):
                active_rows[template_index] = row_by_bucket[_hash_feature(sentence, token_index, template_index)]
            scores[:] = 0
            for row in active_rows:
                for tag_id in range(MAX_TAGS):
                    scores[tag_id] += weights[row, tag_id]
            # A branch-free argmax: each key holds the score in its high bits and the tag id in its low bits.
            best_key = np.int32(-1 << 30)
            for tag_id in range(tag_count):
                best_key = max(best_key, np.int32(scores[tag_id] * MAX_TAGS + tag_id))
            best_tag_id = best_key % MAX_TAGS
            output_tag_ids[start + token_index] = best_tag_id
            sentence[token_index + _WINDOW_RADIUS, _TAG_COLUMN] = best_tag_id + 1


@compile_kernel
def _build_padded_sentence(word_ids: np.ndarray, attributes: np.ndarray) -> np.ndarray:
    """Return a row of attribute hashes for each token, with `_WINDOW_RADIUS` rows of zeros at both ends.

    `_TAG_COLUMN` is left at 0, which means no tag. The caller sets it to the tag id plus 1.
    """
    sentence = np.zeros((len(word_ids) + 2 * _WINDOW_RADIUS, _WORD_ATTRIBUTE_COUNT + 1), np.uint32)
    for token_index in range(len(word_ids)):
        for column in range(_WORD_ATTRIBUTE_COUNT):
            sentence[token_index + _WINDOW_RADIUS, column] = attributes[word_ids[token_index], column]
    return sentence


@compile_kernel
def _hash_feature(sentence: np.ndarray, token_index: int, template_index: int) -> np.uint64:
    """Return the bucket of the feature that one template gives at one token of a padded sentence."""
    feature_hash = np.uint64(template_index + 1) << np.uint64(32)
    for term_index in range(_TERMS_PER_TEMPLATE):
        column = _TEMPLATES[template_index, term_index, 0]
        token_offset = _TEMPLATES[template_index, term_index, 1]
        # Unsigned indices spare Numba's check for negative ones.
        value = sentence[np.uint64(token_index + _WINDOW_RADIUS + token_offset), np.uint64(column)]
        feature_hash = (feature_hash + np.uint64(value)) * _HASH_MULTIPLIER
    return (feature_hash >> np.uint64(64 - _BUCKET_BITS)) % np.uint64(_BUCKET_COUNT)
