"""Validates the arrays of each part against docs/pack.md. In a part that passes, no index is out of bounds.

Checksums cannot guarantee that, because the author of a pack also writes its checksums.
"""

import codecs
import numbers
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from lexsem.pack.manifest import LARGE_COUNT_MARKER

_POS_COUNT = 5
_RELATION_COUNT = 7
_UINT8_VALUE_COUNT = 256
_PROBABILITY_ARRAYS = ("equivalence", "forward", "reverse", "other", "independent", "exclusion")
_INTENSITY_WEIGHT_NAMES = {"paraphrases", "patterns", "encoder", "extremeness", "frequency"}
_CHUNK_ELEMENT_COUNT = 1 << 20  # bounds the size of temporary arrays

# The length of each axis. None allows any length.
type _Shape = tuple[int | None, ...]


class SchemaError(Exception):
    """A part violates the pack format. The message is the name of the invalid array or manifest field."""


class _ColumnChecker:
    """Checks the columns of one part, and raises `SchemaError` for an invalid one.

    A `row_count` of None allows any number of rows. Most methods return the actual number, which the caller passes on
    as the length or the upper bound of other columns.
    """

    def __init__(self, arrays: Mapping[str, np.ndarray], record: Mapping[str, Any]) -> None:
        self.arrays = arrays
        self.record = record

    def get_checked_array(self, name: str, dtype_kinds: str, shape: _Shape = (None,)) -> np.ndarray:
        """Return the array `name`, which must be native, contiguous, of `shape` and of one of NumPy's `dtype_kinds`."""
        array = self.arrays.get(name)
        if array is None or array.ndim != len(shape) or array.dtype.kind not in dtype_kinds:
            raise SchemaError(name)
        _require_valid(array.dtype.isnative and array.itemsize <= 8 and array.flags.c_contiguous, name)
        for expected_length, length in zip(shape, array.shape, strict=True):
            _require_valid(expected_length in (None, length), name)
        return array

    def check_numbers(self, name: str, shape: _Shape = (None,)) -> int:
        """Check an array of finite numbers, and return its row count."""
        array = self.get_checked_array(name, "iuf", shape)
        if array.dtype.kind == "f":
            _require_valid(all(np.isfinite(chunk).all() for chunk in _iterate_chunks(array)), name)
        return len(array)

    def check_integers(self, name: str, shape: _Shape = (None,), upper_bound: float = np.inf) -> int:
        """Check an array of non-negative integers that are less than `upper_bound`, and return its row count."""
        array = self.get_checked_array(name, "iu", shape)
        if array.size:
            _require_valid(int(array.max()) < upper_bound, name)
            _require_valid(array.dtype.kind == "u" or array.min() >= 0, name)
        return len(array)

    def check_offsets(self, name: str, row_count: int | None, value_count: int) -> int:
        """Check offsets that never decrease from 0 to `value_count`, and return the number of ranges."""
        offsets = self.get_checked_array(name, "iu", (None if row_count is None else row_count + 1,))
        _require_valid(len(offsets) > 0 and offsets[0] == 0 and int(offsets[-1]) == value_count, name)
        for starts, ends in zip(_iterate_chunks(offsets[:-1]), _iterate_chunks(offsets[1:]), strict=True):
            _require_valid(np.all(starts <= ends), name)
        return len(offsets) - 1

    def check_strings(self, name: str) -> int:
        """Check a string column, in which every string must be valid UTF-8, and return its row count."""
        data = self.get_checked_array(f"{name}.data", "u")
        row_count = self.check_offsets(f"{name}.offsets", None, data.nbytes)
        _require_valid(data.itemsize == 1 and _is_valid_utf8(data), name)
        for offsets in _iterate_chunks(self.arrays[f"{name}.offsets"]):
            first_bytes = data[offsets[offsets < len(data)]]
            is_continuation_byte = first_bytes >> 6 == 0b10  # the string would start inside a character
            _require_valid(not is_continuation_byte.any(), name)
        return row_count

    def check_counts(self, name: str, row_count: int) -> None:
        """Check a count column, which must have an exact count for each row that is marked as large."""
        self.check_integers(name, (row_count,), upper_bound=_UINT8_VALUE_COUNT)
        large_row_count = self.check_integers(f"{name}.places")
        self.check_integers(f"{name}.large", (large_row_count,))
        marked_rows = np.flatnonzero(self.arrays[name] == LARGE_COUNT_MARKER)
        _require_valid(np.array_equal(self.arrays[f"{name}.places"], marked_rows), name)

    def check_entries(self) -> int:
        """Check the lemmas and parts of speech of a part's entries, and return the entry count."""
        entry_count = self.check_strings("lemmas")
        return self.check_integers("entry_pos", (entry_count,), upper_bound=_POS_COUNT)

    def check_vocabulary(self, name: str) -> int:
        """Check a string column and the array of its sort order, and return the word count."""
        word_count = self.check_strings(name)
        return self.check_integers(f"{name}.order", (word_count,), upper_bound=word_count)


def validate_part(part_name: str, arrays: Mapping[str, np.ndarray], record: Mapping[str, Any]) -> None:
    """Raise `SchemaError` if a part's `arrays` or manifest `record` violate its schema. An unknown part passes."""
    if part_name in _VALIDATORS:
        _VALIDATORS[part_name](_ColumnChecker(arrays, record))


def _require_valid(condition: object, name: str) -> None:
    if not condition:
        raise SchemaError(name)


def _iterate_chunks(array: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the elements of `array` as consecutive one-dimensional views."""
    elements = array.reshape(-1)
    for start in range(0, len(elements), _CHUNK_ELEMENT_COUNT):
        yield elements[start : start + _CHUNK_ELEMENT_COUNT]


def _is_valid_utf8(data: np.ndarray) -> bool:
    try:
        for _ in codecs.iterdecode(map(bytes, _iterate_chunks(data)), "utf-8"):
            pass
    except UnicodeDecodeError:
        return False
    return True


def _validate_paraphrases(checker: _ColumnChecker) -> None:
    form_count = checker.check_strings("forms")
    rule_count = checker.check_numbers("score")
    entry_count = checker.check_entries()
    checker.check_offsets("entry_forms", entry_count, form_count)
    checker.check_offsets("form_rules", form_count, rule_count)
    label_count = checker.check_strings("labels")
    checker.check_integers("form_label", (form_count,), upper_bound=label_count)
    checker.check_integers("form_count", (form_count,))
    checker.check_integers("inflected", upper_bound=form_count)
    checker.check_integers("target", (rule_count,), upper_bound=form_count)
    if "relation" in checker.arrays:
        checker.check_integers("relation", (rule_count,), upper_bound=_RELATION_COUNT)
    if "alignment" in checker.arrays:
        alignment_count = checker.check_strings("alignments")
        checker.check_integers("alignment", (rule_count,), upper_bound=alignment_count)
    for name in _PROBABILITY_ARRAYS:
        if name in checker.arrays:
            checker.get_checked_array(name, "f", (rule_count,))  # a missing probability is NaN
    recorded_counts = checker.record["counts"]
    _require_valid(recorded_counts.get("forms") == form_count and recorded_counts.get("rules") == rule_count, "counts")


def _validate_translations(checker: _ColumnChecker) -> None:
    entry_count = checker.check_entries()
    pivot_count = checker.check_strings("pivots")
    translation_count = checker.check_integers("pivot", upper_bound=pivot_count)
    checker.check_offsets("entry_rows", entry_count, translation_count)
    language_count = checker.check_strings("languages")
    checker.check_integers("pivot_language", (pivot_count,), upper_bound=language_count)
    checker.check_counts("entry_count", entry_count)
    checker.check_counts("count", translation_count)
    checker.check_counts("pivot_count", pivot_count)


def _validate_sentences(checker: _ColumnChecker) -> None:
    reading_count = checker.check_strings("lemmas")
    sentence_count = checker.check_integers("translated")
    token_count = checker.check_integers("tokens", upper_bound=reading_count)
    tag_count = checker.check_strings("tags")
    checker.check_integers("reading_tag", (reading_count,), upper_bound=tag_count)
    checker.check_offsets("sentence_tokens", sentence_count, token_count)
    compressed_text = checker.get_checked_array("text", "u")
    block_count = checker.check_offsets("block_text", None, compressed_text.nbytes)
    checker.check_offsets("block_sentences", block_count, sentence_count)
    occurrence_count = checker.check_integers("places", upper_bound=token_count)
    checker.check_offsets("row_places", None, occurrence_count)
    _require_valid(checker.record["counts"].get("links", 0) > 0, "counts")


def _validate_ranker(checker: _ColumnChecker) -> None:
    feature_count = checker.check_strings("names")
    checker.check_numbers("mean", (feature_count,))
    checker.check_numbers("deviation", (feature_count,))
    checker.check_numbers("direct", (1, feature_count))
    checker.check_numbers("output_bias", (1,))


def _validate_vectors(checker: _ColumnChecker) -> None:
    word_count = checker.check_vocabulary("words")
    dimension = checker.get_checked_array("vectors", "if", (None, None)).shape[1]
    has_context_vocabulary = "context_words.order" in checker.arrays
    context_count = checker.check_vocabulary("context_words") if has_context_vocabulary else word_count
    _require_valid(dimension > 0, "vectors")
    for name, row_count in {"vectors": word_count, "plain": word_count, "contexts": context_count}.items():
        if name in checker.arrays:
            checker.check_numbers(name, (row_count, dimension))
        if f"{name}.scales" in checker.arrays:
            checker.check_numbers(f"{name}.scales", (row_count,))
    if "joined.counts" in checker.arrays:
        pair_count = checker.check_integers("joined.others", upper_bound=word_count)
        checker.check_offsets("joined.offsets", word_count, pair_count)
        checker.check_integers("joined.counts", (pair_count, 2), upper_bound=_UINT8_VALUE_COUNT)  # by "and", by "or"


def _validate_antonyms(checker: _ColumnChecker) -> None:
    entry_count = checker.check_entries()
    link_count = checker.check_integers("opposite", upper_bound=entry_count)
    checker.check_offsets("entry_links", entry_count, link_count)


def _validate_adjectives(checker: _ColumnChecker) -> None:
    word_count = checker.check_strings("words")
    checker.check_numbers("scores", (word_count, 3))  # strength, extremeness and valence
    checker.check_numbers("directions", (word_count, None))
    checker.check_integers("usage", (word_count,))
    frequent_word_count = checker.check_integers("leaning_rows", upper_bound=word_count)
    dimension = checker.arrays["directions"].shape[1]
    checker.check_numbers("leanings", (frequent_word_count, dimension))
    adverb_count = checker.check_strings("adverbs")
    checker.check_numbers("adverb_weights", (adverb_count,))
    weights = checker.record["settings"].get("weights")
    _require_valid(isinstance(weights, dict) and weights.keys() >= _INTENSITY_WEIGHT_NAMES, "weights")
    _require_valid(all(isinstance(weight, numbers.Real) for weight in weights.values()), "weights")


def _validate_patterns(checker: _ColumnChecker) -> None:
    word_count = checker.check_strings("words")
    checker.check_integers("counts", (word_count, 3))  # in total, after "absolutely" and after "very"
    match_count = checker.check_integers("second", upper_bound=word_count)
    checker.check_offsets("word_matches", word_count, match_count)
    pattern_count = checker.check_strings("patterns")
    checker.check_integers("pattern", (match_count,), upper_bound=pattern_count)
    checker.check_integers("times", (match_count,))


_VALIDATORS: dict[str, Callable[[_ColumnChecker], None]] = {
    "paraphrases": _validate_paraphrases,
    "translations": _validate_translations,
    "sentences": _validate_sentences,
    "ranker": _validate_ranker,
    "vectors": _validate_vectors,
    "antonyms": _validate_antonyms,
    "adjectives": _validate_adjectives,
    "patterns": _validate_patterns,
}
