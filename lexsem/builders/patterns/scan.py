"""Finds the patterns in raw bytes, in one pass and without creating a Python object for any word.

A word is identified by a 64-bit hash of its lower-case bytes. Each token has a one-byte class: one for each keyword,
one for all adjectives, and 0 for the rest. The classes of the last eight tokens are packed into one integer, so a
pattern is matched by a mask and a comparison.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from lexsem.kernels.compilation import compile_inline, compile_kernel
from lexsem.pack.tables.patterns import (
    COLUMN_COUNT,
    EXTREME_ADVERBS,
    EXTREME_COLUMN,
    GRADING_ADVERBS,
    GRADING_COLUMN,
    SLOT,
    TOTAL_COLUMN,
    get_pattern_variants,
)

# The tokens of the patterns, and the adverbs that are counted. A keyword's class is its index plus one.
_KEYWORDS = sorted(set().union(*get_pattern_variants(), EXTREME_ADVERBS, GRADING_ADVERBS) - {SLOT})
_CLASS_BY_TOKEN = {token: token_class for token_class, token in enumerate([*_KEYWORDS, SLOT], 1)}
_ADJECTIVE_CLASS = _CLASS_BY_TOKEN[SLOT]
_NOT_CLASS = _CLASS_BY_TOKEN["not"]
_COMMA_CLASS = _CLASS_BY_TOKEN[","]
_CLASS_BITS = 8
_LAST_CLASS_MASK = 0xFF
_THIRD_LAST_CLASS_MASK = 0xFF0000

_LINE_FEED = ord("\n")
_SPACE = ord(" ")
_APOSTROPHE = ord("'")
_COMMA = ord(",")
_LETTER_N = ord("n")
_LETTER_T = ord("t")
# The UTF-8 characters that start with these two bytes are not letters. They include curly quotes and dashes.
_TWO_BYTE_SYMBOL_START, _NO_BREAK_SPACE_END = "\N{NO-BREAK SPACE}".encode()
_THREE_BYTE_SYMBOL_START, _CURLY_APOSTROPHE_MIDDLE, _CURLY_APOSTROPHE_END = "’".encode()

_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_HASH_SHIFT = 40  # the high bits of a multiplicative hash are the best mixed
_MIN_BYTES_PER_MATCH = 4


def _fold_word_byte(byte: int) -> int:
    """Return `byte` in lower case if it can be part of a word, and 0 otherwise."""
    character = chr(byte)
    if character.isascii():
        return ord(character.lower()) if character.isalnum() or character == "-" else 0
    return 0 if byte in (_TWO_BYTE_SYMBOL_START, _THREE_BYTE_SYMBOL_START) else byte


def _build_adverb_columns() -> np.ndarray:
    """Return, for each token class, the count column of an adjective that follows it, or 0 if it is not an adverb."""
    columns = np.zeros(_ADJECTIVE_CLASS + 1, np.uint8)
    columns[[_CLASS_BY_TOKEN[adverb] for adverb in EXTREME_ADVERBS]] = EXTREME_COLUMN
    columns[[_CLASS_BY_TOKEN[adverb] for adverb in GRADING_ADVERBS]] = GRADING_COLUMN
    return columns


_WORD_BYTES = np.array([_fold_word_byte(byte) for byte in range(256)], np.uint8)
_IS_BLANK = np.array([chr(byte) in " \t\r" for byte in range(256)])
_ADVERB_COLUMNS = _build_adverb_columns()


class PatternMatcher(NamedTuple):
    """The arrays that the scan needs.

    `hashes` and `word_ids` are an open-addressing hash table. The ids start at 1, with the keywords before the
    adjectives. Pattern variant i matches if the packed classes, masked by `variant_masks[i]`, equal `variant_codes[i]`.
    """

    hashes: np.ndarray
    word_ids: np.ndarray
    variant_masks: np.ndarray
    variant_codes: np.ndarray
    pattern_indices: np.ndarray
    adjective_count: int

    @classmethod
    def from_adjectives(cls, adjectives: Sequence[str]) -> PatternMatcher:
        """Build a matcher for `adjectives`, which must have been through `select_matchable_words`."""
        words = [*_KEYWORDS, *adjectives]
        word_lines = np.frombuffer(bytearray("\n".join([*words, ""]).encode()), np.uint8)
        table_size = 4 << len(words).bit_length()  # a power of two, for a load factor of at most 1/4
        hashes, word_ids = _build_hash_table(word_lines, table_size)
        variants = get_pattern_variants()
        masks = [(1 << _CLASS_BITS * len(tokens)) - 1 for tokens in variants]
        codes = [int.from_bytes(bytes(_CLASS_BY_TOKEN[token] for token in tokens)) for tokens in variants]
        return cls(
            hashes,
            word_ids,
            variant_masks=np.array(masks, np.uint64),
            variant_codes=np.array(codes, np.uint64),
            pattern_indices=np.array(list(variants.values()), np.uint64),
            adjective_count=len(adjectives),
        )

    def scan_text(self, text: bytes) -> tuple[np.ndarray, np.ndarray]:
        """Return the adjectives' counts, and a row (first adjective, second adjective, pattern) for each match.

        `text` must be valid UTF-8 that ends in a line feed. The counts have the columns of `PatternTable.get_counts`.
        """
        return _scan_bytes(np.frombuffer(text, np.uint8), self)


def select_matchable_words(words: Iterable[str]) -> list[str]:
    """Return the distinct `words` that the scan reads as a single token and that are not keywords, sorted."""
    return sorted(filter(_is_matchable, set(words) - {""}))


def _is_matchable(word: str) -> bool:
    return word not in _KEYWORDS and word == word.lower().strip("-") and bool(_WORD_BYTES[list(word.encode())].all())


@compile_inline
def _find_bucket(hashes: np.ndarray, word_hash: np.uint64) -> np.uint64:
    """Return the bucket that holds `word_hash`, or the empty one where it belongs, by linear probing."""
    mask = np.uint64(len(hashes) - 1)
    bucket = word_hash >> np.uint64(_HASH_SHIFT) & mask
    while hashes[bucket] != word_hash and hashes[bucket]:
        bucket = (bucket + np.uint64(1)) & mask
    return bucket


@compile_kernel
def _build_hash_table(word_lines: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the hashes and word ids of a table with `size` buckets. A word's id is its line number in `word_lines`."""
    hashes = np.zeros(size, np.uint64)
    word_ids = np.zeros(size, np.int32)
    word_hash = np.uint64(0)
    word_id = 1
    for byte in word_lines:
        if byte != _LINE_FEED:
            word_hash = (word_hash + np.uint64(byte)) * _HASH_MULTIPLIER
        else:
            bucket = _find_bucket(hashes, word_hash)
            hashes[bucket] = word_hash
            word_ids[bucket] = word_id
            word_hash = np.uint64(0)
            word_id += 1
    return hashes, word_ids


@compile_inline
def _read_symbol(data: np.ndarray, start: np.uint64) -> tuple[int, np.uint64]:
    """Return the class and the end offset of the non-word token at `start`. The "'t" of "isn't" is read as "not"."""
    increment = np.uint64(1)
    is_apostrophe = data[start] == _APOSTROPHE
    # The character's length in bytes, and the class below, are computed without branches.
    length = 1 + (data[start] == _TWO_BYTE_SYMBOL_START) + 2 * (data[start] == _THREE_BYTE_SYMBOL_START)
    end = start + np.uint64(length)
    if data[start] == _THREE_BYTE_SYMBOL_START:
        is_apostrophe = (
            data[start + increment] == _CURLY_APOSTROPHE_MIDDLE and data[end - increment] == _CURLY_APOSTROPHE_END
        )
    if (
        is_apostrophe
        and start
        and _WORD_BYTES[data[start - increment]] == _LETTER_N
        and _WORD_BYTES[data[end]] == _LETTER_T
    ):
        return _NOT_CLASS, end + increment
    return _COMMA_CLASS * (data[start] == _COMMA), end


@compile_kernel
def _scan_bytes(data: np.ndarray, matcher: PatternMatcher) -> tuple[np.ndarray, np.ndarray]:
    """Implement `PatternMatcher.scan_text`. `data` ends in a line feed, so no lookahead can pass its end.

    Offsets are unsigned, which spares Numba's check for a negative index. Booleans are added to avoid branches.
    """
    hashes = matcher.hashes
    word_ids = matcher.word_ids
    variant_masks = matcher.variant_masks
    variant_codes = matcher.variant_codes
    counts = np.zeros((matcher.adjective_count, COLUMN_COUNT), np.int64)
    matches = np.empty((len(data) // _MIN_BYTES_PER_MATCH + 1, 3), np.int32)
    match_count = 0
    previous_adjective = 0
    packed_classes = np.uint64(0)
    offset = np.uint64(0)
    increment = np.uint64(1)
    while offset < np.uint64(len(data)):
        word_hash = np.uint64(0)
        while _WORD_BYTES[data[offset]]:
            word_hash = (word_hash + np.uint64(_WORD_BYTES[data[offset]])) * _HASH_MULTIPLIER
            offset += increment
        if word_hash:
            token_id = int(word_ids[_find_bucket(hashes, word_hash)])
            offset += np.uint64(data[offset] == _SPACE)
        elif _IS_BLANK[data[offset]] or (
            data[offset] == _TWO_BYTE_SYMBOL_START and data[offset + increment] == _NO_BREAK_SPACE_END
        ):
            offset += increment + np.uint64(data[offset] == _TWO_BYTE_SYMBOL_START)
            continue
        else:
            token_id, offset = _read_symbol(data, offset)

        previous_class = packed_classes & np.uint64(_LAST_CLASS_MASK)
        token_class = token_id if token_id < _ADJECTIVE_CLASS else _ADJECTIVE_CLASS
        packed_classes = packed_classes << np.uint64(_CLASS_BITS) | np.uint64(token_class)
        if token_id >= _ADJECTIVE_CLASS:
            adjective = token_id - _ADJECTIVE_CLASS
            counts[adjective, TOTAL_COLUMN] += 1
            counts[adjective, _ADVERB_COLUMNS[previous_class]] += _ADVERB_COLUMNS[previous_class] > 0
            # In every pattern, the two tokens before the last slot have a non-zero class.
            if previous_class and packed_classes & np.uint64(_THIRD_LAST_CLASS_MASK):
                for variant in range(len(variant_masks)):
                    if packed_classes & variant_masks[variant] == variant_codes[variant]:
                        matches[match_count, 0] = previous_adjective
                        matches[match_count, 1] = adjective
                        matches[match_count, 2] = matcher.pattern_indices[variant]
                        match_count += 1
            previous_adjective = adjective
    return counts, matches[:match_count].copy()
