"""Lemmatises the millions of phrases of an import.

Kernels find the head word of each phrase, so that Python lemmatises only each distinct pair of a head and a label.
"""

import unicodedata

import numpy as np

from lexsem.builders.paraphrase_writer import LEMMA_TAG
from lexsem.builders.ppdb.scan import SYNTACTIC, classify_phrase
from lexsem.kernels.compilation import compile_kernel
from lexsem.kernels.simd import load_eight_bytes
from lexsem.kernels.string_pool import PADDING_BYTES, StringPool, concatenate_spans
from lexsem.text.morphology import PREPOSITIONS, PREVERBAL_WORDS, lemmatize, may_be_inflected
from lexsem.text.pos import COARSE_TAGS, OTHER, VERB, get_label_pos

_BATCH_SIZE = 1_000_000  # forms
_VERB_CODE = COARSE_TAGS.index(VERB)
_OTHER_CODE = COARSE_TAGS.index(OTHER)
_SPACE = ord(" ")
_UPPER_A = ord("A")
_UPPER_Z = ord("Z")
_MAX_ASCII = 127
# The kernels compare a word of under eight bytes as a big-endian integer.
_PACKED_LY = int.from_bytes(b"ly")
_PACKED_PREVERBAL_WORDS = np.array([int.from_bytes(word.encode()) for word in sorted(PREVERBAL_WORDS)])
_PACKED_PREPOSITIONS = np.array([int.from_bytes(word.encode()) for word in sorted(PREPOSITIONS)])


def add_lemmas(pool: StringPool, labels: list[str], english: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return the pool id of each form's lemma, and each form's index into `COARSE_TAGS`.

    A lemma that differs from its form is added to `pool`. A phrase with slots has the part of speech `OTHER`.
    """
    form_count = len(pool)
    lemma_ids = np.arange(form_count, dtype=np.uint32)
    pos_codes = np.array([COARSE_TAGS.index(get_label_pos(label)) for label in labels], np.uint8)[pool.tags]
    # The tag that `lemmatize` gets for each label. The extra last one is for forms with no part of speech.
    tags = [label.partition("/")[0] if english else OTHER for label in labels] + [OTHER]
    for start in range(0, form_count, _BATCH_SIZE):
        end = min(start + _BATCH_SIZE, form_count)
        strings = pool.strings  # a view, which adding to the pool invalidates
        head_spans = _find_head_spans(strings.data, strings.offsets[start : end + 1], pos_codes[start:end], english)
        tag_indices = np.where(pos_codes[start:end] == _OTHER_CODE, len(labels), pool.tags[start:end])
        changed_indices, lemmas, lemma_indices = _lemmatize_heads(strings.data, head_spans, tag_indices, tags, english)
        form_ids = start + changed_indices
        lemma_ids[form_ids] = _add_with_replaced_heads(
            pool, form_ids, head_spans[changed_indices], lemmas, lemma_indices
        )
    return lemma_ids, pos_codes


def _lemmatize_heads(
    data: np.ndarray, head_spans: np.ndarray, tag_indices: np.ndarray, tags: list[str], english: bool
) -> tuple[np.ndarray, list[str], np.ndarray]:
    """Lemmatise the non-empty `head_spans` of `data`, span k under the tag `tags[tag_indices[k]]`.

    Return the indices of the spans that differ from their lemma, a list of lemmas, and for each of those spans the
    index of its lemma in that list.
    """
    span_indices = np.flatnonzero(head_spans[:, 1] > head_spans[:, 0])
    head_pool = StringPool()
    head_ids = head_pool.add_spans(data, head_spans[span_indices])
    heads = head_pool.strings.tolist()
    if english:
        may_change = np.array([may_be_inflected(head) or not head.isascii() for head in heads], bool)[head_ids]
        span_indices = span_indices[may_change]
        head_ids = head_ids[may_change]

    # A reading is a distinct pair of a head and a tag.
    span_keys = head_ids.astype(np.int64) * len(tags) + tag_indices[span_indices]
    reading_keys, reading_indices = np.unique(span_keys, return_inverse=True)
    reading_heads = [heads[head_id] for head_id in (reading_keys // len(tags)).tolist()]
    reading_tags = [tags[tag_index] for tag_index in (reading_keys % len(tags)).tolist()]
    composed_heads = (head if head.isascii() else unicodedata.normalize("NFC", head) for head in reading_heads)
    lemmas = list(map(lemmatize, composed_heads, reading_tags, strict=True))
    is_reading_changed = np.fromiter(map(str.__ne__, reading_heads, lemmas, strict=True), bool, len(lemmas))
    is_span_changed = is_reading_changed[reading_indices]
    return span_indices[is_span_changed], lemmas, reading_indices[is_span_changed]


def _add_with_replaced_heads(
    pool: StringPool, form_ids: np.ndarray, head_spans: np.ndarray, lemmas: list[str], lemma_indices: np.ndarray
) -> np.ndarray:
    """Add a copy of each form to `pool`, with head k replaced by `lemmas[lemma_indices[k]]`. Return the new ids."""
    strings = pool.strings
    lemma_pool = StringPool()
    lemma_ids = lemma_pool.add_texts(lemmas)[lemma_indices]

    # One buffer holds the text before and after the head of each form, and then the lemmas.
    context_bounds = (strings.offsets[form_ids], head_spans[:, 0], head_spans[:, 1], strings.offsets[form_ids + 1])
    context_spans = np.stack(context_bounds, axis=1).reshape(-1, 2)
    buffer = np.concatenate([concatenate_spans(strings.data, context_spans)[:-PADDING_BYTES], lemma_pool.strings.data])
    context_offsets = np.append(0, np.cumsum(context_spans[:, 1] - context_spans[:, 0]))
    lemma_offsets = context_offsets[-1] + lemma_pool.strings.offsets

    # Each new string is three spans of that buffer.
    prefix_bounds = (context_offsets[:-1:2], context_offsets[1::2])
    lemma_bounds = (lemma_offsets[lemma_ids], lemma_offsets[lemma_ids + 1])
    suffix_bounds = (context_offsets[1::2], context_offsets[2::2])
    piece_bounds = np.stack([*prefix_bounds, *lemma_bounds, *suffix_bounds], axis=1)
    lengths = (piece_bounds[:, 1::2] - piece_bounds[:, ::2]).sum(axis=1)
    ends = np.cumsum(lengths)
    new_data = concatenate_spans(buffer, piece_bounds.reshape(-1, 2))
    return pool.add_spans(new_data, np.stack([ends - lengths, ends], axis=1), LEMMA_TAG)


@compile_kernel
def _find_head_spans(data: np.ndarray, offsets: np.ndarray, pos_codes: np.ndarray, english: bool) -> np.ndarray:
    """Return the span of each form that lemmatisation may change, or an empty span if there is none.

    The span is the whole form if it has capitals or is not ASCII. A form with slots gets `_OTHER_CODE` in `pos_codes`.
    """
    spans = np.zeros((len(pos_codes), 2), np.int64)
    for form in range(len(pos_codes)):
        start, end = offsets[form], offsets[form + 1]
        is_lowercase_ascii = True
        for index in range(start, end):
            is_lowercase_ascii &= data[index] <= _MAX_ASCII and not _UPPER_A <= data[index] <= _UPPER_Z
        if classify_phrase(data, start, end) == SYNTACTIC:
            pos_codes[form] = _OTHER_CODE
        elif not is_lowercase_ascii:
            spans[form, 0], spans[form, 1] = start, end
        elif english and pos_codes[form] != _OTHER_CODE:
            spans[form, 0], spans[form, 1] = _find_head_span(data, start, end, pos_codes[form] == _VERB_CODE)
    return spans


@compile_kernel
def _find_head_span(data: np.ndarray, start: int, end: int, is_verb: bool) -> tuple[int, int]:
    """Return the span of the head word of `data[start:end]`, by the rules of `morphology.find_head_index`.

    A verb phrase that may start with an adverb is returned whole, since finding its head takes the dictionary.
    """
    head_span = (start, start)
    word_start = start
    while word_start < end:
        word_end = word_start
        while word_end < end and data[word_end] != _SPACE:
            word_end += 1
        length = word_end - word_start
        packed_word = np.int64(0)
        if 0 < length < 8:
            packed_word = np.int64(load_eight_bytes(data, word_start) >> np.uint64(64 - 8 * length))
        if is_verb:
            ends_in_ly = length > 1 and (data[word_end - 2] << 8 | data[word_end - 1]) == _PACKED_LY
            if ends_in_ly or packed_word in _PACKED_PREVERBAL_WORDS:
                return start, end
            return start, word_end
        if word_start > start and packed_word in _PACKED_PREPOSITIONS:
            break
        head_span = (word_start, word_end)
        word_start = word_end + 1
    return head_span
