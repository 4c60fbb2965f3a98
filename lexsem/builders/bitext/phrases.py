"""Stage 3 of a build: extract and count the phrase pairs of a shard.

An English phrase is a sequence of word classes that matches one of `_PHRASE_PATTERNS`. Its translation, the pivot, is
the span that its words link to, provided that no other content word links into that span. A pivot is counted twice: by
its stems, which pools its inflections, and by its exact spelling, which distinguishes "rein" from "reine".

Phrases are identified by 64-bit hashes, so that shards need no common vocabulary. Each record keeps the location of
one occurrence, from which the text is read later if the phrase is not pruned.
"""

import functools
import itertools
import re
from typing import Any

import numpy as np

from lexsem.builders.bitext.align import load_links
from lexsem.builders.bitext.annotation import (
    WORD_CLASSES,
    AnnotatedText,
    AnnotatedTranslation,
    annotate_text,
    annotate_translation,
)
from lexsem.builders.bitext.links import Links
from lexsem.builders.bitext.records import (
    EXACT_PIVOT_FLAG,
    FORM_RECORD,
    MAX_PHRASE_WORDS,
    NO_HEAD,
    OCCURRENCE_RECORD,
    PHRASE_PAIR_RECORD,
    combine_hashes,
    encode_location,
    merge_records,
)
from lexsem.builders.bitext.sentences import save_sentence_statistics
from lexsem.builders.bitext.shards import Shard
from lexsem.kernels.compilation import compile_inline, compile_kernel
from lexsem.kernels.threads import map_in_threads, split_by_weight
from lexsem.text.pos import ADJECTIVE, ADVERB, COARSE_TAGS, NOUN, OTHER, VERB

# For each part of speech, a pattern over the letters of `WORD_CLASSES`, in which the group marks the head.
_PHRASE_PATTERNS = {
    NOUN: "[an]{0,2}(n)|(m)|[ak]?(k)|(n)on",
    VERB: "(v)(?:[pour]|a|[ur][po]|a[po]|[pou]?d?a?n[po]?)?|(b)a[pot]",
    ADJECTIVE: "r?(a)",
    ADVERB: "r?(r)|(g)|pd?a?(n)|pd?(a)|p([rg])",
    OTHER: "([cpo])|[rg](c)|([acpr])[po]|p(n)[po]|(w)(?:d?w)?",
}
# A sequence of classes is encoded as a number in this base, with one nonzero digit for each word.
_SEQUENCE_BASE = len(WORD_CLASSES) + 1
_TOKENS_PER_BATCH = 100_000
_MAX_LOG_COUNT = 255

_NOUN_CLASS = WORD_CLASSES.index("n")
_CAPITALISED_CLASS = WORD_CLASSES.index("k")
_NAME_CLASS = WORD_CLASSES.index("m")
_VERB_CLASS = WORD_CLASSES.index("v")
_ADVERB_CLASS = WORD_CLASSES.index("r")
_PARTICLE_CLASS = WORD_CLASSES.index("u")
_NO_CLASS = WORD_CLASSES.index("-")
_NOMINAL_CLASSES = tuple(map(WORD_CLASSES.index, "nkma"))
_PREPOSITION_CLASSES = tuple(map(WORD_CLASSES.index, "po"))
_IS_CONTENT_CLASS = np.array([letter in "nkmvarguw" for letter in WORD_CLASSES])

_OTHER_POS = COARSE_TAGS.index(OTHER)
_INFLECTING_POS = tuple(map(COARSE_TAGS.index, (NOUN, VERB, ADJECTIVE)))

# Columns of the arrays from `_compute_link_spans`. Both bounds are inclusive. An unlinked word has a maximum of -1.
_MIN_INDEX, _MAX_INDEX = range(2)


def count_phrases(shard: Shard, shard_index: int, lang: str, store_sentences: bool) -> None:
    """Save the shard's `lemmas`, and the counts of its phrase `pairs` and `forms`.

    With `store_sentences`, also save the `occurrences` and the statistics that the pack's sentences part needs.
    """
    text, lemmas = annotate_text(shard.load_corpus("text"), lang)
    shard.save_corpus("lemmas", lemmas)
    translation = annotate_translation(shard.load_corpus("translation"), str(shard.group.pivot))
    links = load_links(shard)
    pos_table, head_table = _build_pattern_tables()

    def count_batch(bounds: tuple[int, int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        pairs, forms, occurrences = _extract_phrases(
            *bounds, text, translation, links, pos_table, head_table, shard_index
        )
        return merge_records(pairs), merge_records(forms), occurrences.copy()

    batches = map_in_threads(count_batch, split_by_weight(text.offsets, _TOKENS_PER_BATCH))
    pair_batches, form_batches, occurrence_batches = zip(*batches, strict=True)
    pairs, forms = map_in_threads(lambda arrays: merge_records(*arrays), [pair_batches, form_batches])
    shard.save_array("pairs", pairs)
    shard.save_array("forms", forms)
    if store_sentences:
        shard.save_array("occurrences", np.concatenate(occurrence_batches))
        save_sentence_statistics(shard, text)


@functools.cache
def _build_pattern_tables() -> tuple[np.ndarray, np.ndarray]:
    """Return, for each encoded sequence of classes, its part of speech (-1 if it is no phrase) and its head's index."""
    pos_table = np.full(_SEQUENCE_BASE**MAX_PHRASE_WORDS, -1, np.int8)
    head_table = np.zeros(_SEQUENCE_BASE**MAX_PHRASE_WORDS, np.int8)
    any_pattern = re.compile("|".join(f"(?P<{pos}>{pattern})" for pos, pattern in _PHRASE_PATTERNS.items()))
    for length in range(1, MAX_PHRASE_WORDS + 1):
        for letters in itertools.product(WORD_CLASSES, repeat=length):
            if match := any_pattern.fullmatch("".join(letters)):
                code = 0
                for letter in letters:
                    code = code * _SEQUENCE_BASE + WORD_CLASSES.index(letter) + 1
                group_starts = [start for start, _ in match.regs if start >= 0]
                pos_table[code] = COARSE_TAGS.index(str(match.lastgroup))
                head_table[code] = group_starts[-1]
    return pos_table, head_table


@compile_kernel
def _extract_phrases(
    start_sentence: int,
    end_sentence: int,
    text: AnnotatedText,
    translation: AnnotatedTranslation,
    links: Links,
    pos_table: np.ndarray,
    head_table: np.ndarray,
    shard_index: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the pair, form and occurrence records of the phrases in a range of sentences, each with a count of 1.

    Every phrase has two consecutive pair records: for its stemmed pivot, and for its exact one.
    """
    capacity = MAX_PHRASE_WORDS * (text.offsets[end_sentence] - text.offsets[start_sentence])
    pairs = np.empty(2 * capacity, PHRASE_PAIR_RECORD)
    forms = np.empty(capacity, FORM_RECORD)
    occurrences = np.empty(capacity, OCCURRENCE_RECORD)
    phrase_count = 0
    for sentence in range(start_sentence, end_sentence):
        text_offset, translation_offset = text.offsets[sentence], translation.offsets[sentence]
        classes = text.classes[text_offset : text.offsets[sentence + 1]]
        foreign_words = translation.word_ids[translation_offset : translation.offsets[sentence + 1]]
        foreign_spans, english_spans = _compute_link_spans(classes, len(foreign_words), links, sentence)
        for start in range(len(classes)):
            code = 0
            first_linked, last_linked = len(foreign_words), -1
            for end in range(start + 1, min(start + MAX_PHRASE_WORDS, len(classes)) + 1):
                code = code * _SEQUENCE_BASE + classes[end - 1] + 1
                first_linked = min(first_linked, foreign_spans[end - 1, _MIN_INDEX])
                last_linked = max(last_linked, foreign_spans[end - 1, _MAX_INDEX])
                pos = pos_table[code]
                if pos < 0 or not _is_valid_phrase(classes, foreign_spans, start, end, pos):
                    continue

                pivot_start, pivot_end = _trim_function_words(
                    foreign_words, translation.is_function_word, first_linked, last_linked + 1
                )
                # A linked edge of the phrase keeps a link, so "rely on" keeps the "sur" of "compter sur".
                for edge in start, end - 1:
                    if foreign_spans[edge, _MAX_INDEX] >= 0:
                        pivot_start = min(pivot_start, foreign_spans[edge, _MAX_INDEX])
                        pivot_end = max(pivot_end, foreign_spans[edge, _MIN_INDEX] + 1)
                if (
                    pivot_end - pivot_start > MAX_PHRASE_WORDS
                    or english_spans[pivot_start:pivot_end, _MIN_INDEX].min() < start
                    or english_spans[pivot_start:pivot_end, _MAX_INDEX].max() >= end
                ):
                    continue

                first_token = text_offset + start
                form = forms[phrase_count]
                head_token = first_token + head_table[code]
                _fill_form_record(form, text, first_token, text_offset + end, head_token, pos, shard_index)
                stemmed_pair, exact_pair = pairs[2 * phrase_count], pairs[2 * phrase_count + 1]
                pivot_words = foreign_words[pivot_start:pivot_end]
                pivot_token = translation_offset + pivot_start
                _fill_pair_record(stemmed_pair, form.key, translation, pivot_words, False, shard_index, pivot_token)
                _fill_pair_record(exact_pair, form.key, translation, pivot_words, True, shard_index, pivot_token)
                occurrences[phrase_count].key = combine_hashes(stemmed_pair.key, form.key)
                occurrences[phrase_count].token = first_token
                phrase_count += 1
    return pairs[: 2 * phrase_count], forms[:phrase_count], occurrences[:phrase_count]


@compile_kernel
def _is_valid_phrase(classes: np.ndarray, foreign_spans: np.ndarray, start: int, end: int, pos: int) -> bool:
    """Return whether the words from `start` to `end`, which match a pattern, are complete and sufficiently linked."""
    first_class, last_class = classes[start], classes[end - 1]
    next_class = classes[end] if end < len(classes) else _NO_CLASS
    if first_class == _VERB_CLASS and next_class == _PARTICLE_CLASS:  # "give" in "give up"
        return False
    splits_noun_phrase = last_class in _NOMINAL_CLASSES and next_class in _NOMINAL_CLASSES
    if end - start > 1 and first_class != _ADVERB_CLASS and splits_noun_phrase:  # "in the long" in "in the long run"
        return False
    is_last_linked = foreign_spans[end - 1, _MAX_INDEX] >= 0
    if pos == _OTHER_POS:  # both ends must be linked, or the noun of a phrase like "in spite of"
        if end - start == 3 and classes[start + 1] == _NOUN_CLASS and foreign_spans[start + 1, _MAX_INDEX] >= 0:
            return True
        return foreign_spans[start, _MAX_INDEX] >= 0 and is_last_linked
    # An unlinked word is often part of a neighbour's translation: "(thrown into) jail", "(in the) end".
    # An unlinked final preposition is not: "killed (in)".
    if not (_IS_CONTENT_CLASS[last_class] or is_last_linked):
        return False
    has_linked_content_word = False
    for word in range(start, end):
        has_linked_content_word |= _IS_CONTENT_CLASS[classes[word]] and foreign_spans[word, _MAX_INDEX] >= 0
    return has_linked_content_word


@compile_kernel
def _compute_link_spans(
    classes: np.ndarray, foreign_length: int, links: Links, sentence: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the foreign span that each English word links to, and the English span that each foreign word links to.

    English spans cover only content words and a verb's preposition. If they covered pronouns and articles, "went"
    could never be a translation of Turkish "gittim" ("I went").
    """
    foreign_spans = np.full((len(classes), 2), -1, np.int64)
    foreign_spans[:, _MIN_INDEX] = foreign_length
    english_spans = np.full((foreign_length, 2), -1, np.int64)
    english_spans[:, _MIN_INDEX] = len(classes)
    for link in range(links.offsets[sentence], links.offsets[sentence + 1]):
        i, j = links.english[link], links.foreign[link]
        foreign_spans[i, _MIN_INDEX] = min(foreign_spans[i, _MIN_INDEX], j)
        foreign_spans[i, _MAX_INDEX] = max(foreign_spans[i, _MAX_INDEX], j)
        follows_verb = i > 0 and classes[i - 1] == _VERB_CLASS
        if _IS_CONTENT_CLASS[classes[i]] or (follows_verb and classes[i] in _PREPOSITION_CLASSES):
            english_spans[j, _MIN_INDEX] = min(english_spans[j, _MIN_INDEX], i)
            english_spans[j, _MAX_INDEX] = max(english_spans[j, _MAX_INDEX], i)
    for i in range(1, len(classes)):  # an unlinked particle takes the span of its verb
        if classes[i] == _PARTICLE_CLASS and foreign_spans[i, _MAX_INDEX] < 0:
            foreign_spans[i, _MIN_INDEX] = foreign_spans[i - 1, _MIN_INDEX]
            foreign_spans[i, _MAX_INDEX] = foreign_spans[i - 1, _MAX_INDEX]
    return foreign_spans, english_spans


@compile_kernel
def _trim_function_words(word_ids: np.ndarray, is_function_word: np.ndarray, start: int, end: int) -> tuple[int, int]:
    """Return the span from `start` to `end` without the function words at its edges, unless it has no other words."""
    trimmed_start, trimmed_end = start, end
    while trimmed_start < trimmed_end and is_function_word[word_ids[trimmed_start]]:
        trimmed_start += 1
    while trimmed_start < trimmed_end and is_function_word[word_ids[trimmed_end - 1]]:
        trimmed_end -= 1
    return (trimmed_start, trimmed_end) if trimmed_start < trimmed_end else (start, end)


@compile_kernel
def _fill_form_record(
    form: Any, text: AnnotatedText, start: int, end: int, head: int, pos: int, shard_index: int
) -> None:
    """Fill a `FORM_RECORD` for the tokens from `start` to `end`. The entry's key has the token `head` as a lemma."""
    entry_key = np.uint64(pos + 1)
    form_key = np.uint64(text.tags[head] + 1)
    # A phrase with a capitalised head does not inflect: "United States" is not a plural.
    head_inflects = end - start == 1 or (pos in _INFLECTING_POS and text.classes[head] != _CAPITALISED_CLASS)
    for token in range(start, end):
        word_hash = text.word_hashes[text.word_ids[token]]
        if token == head and head_inflects:
            entry_key = combine_hashes(entry_key, text.lemma_hashes[text.lemma_ids[token]])
        else:
            entry_key = combine_hashes(entry_key, word_hash)
        form_key = combine_hashes(form_key, word_hash)
    form.key = entry_key
    form.subkey = form_key
    form.location = encode_location(0, shard_index, start, end - start)
    form.count = 1
    form.pos = pos
    form.tag = text.tags[head]
    form.head = head - start if head_inflects else NO_HEAD
    form.is_name = text.classes[head] == _NAME_CLASS


@compile_inline
def _fill_pair_record(
    pair: Any,
    entry_key: np.uint64,
    translation: AnnotatedTranslation,
    pivot_words: np.ndarray,
    is_exact: bool,
    shard_index: int,
    first_token: int,
) -> None:
    """Fill a `PHRASE_PAIR_RECORD` for an entry and `pivot_words`, hashed by spelling if `is_exact`, else by stem.

    The location's priority is the log count of the rarest word, so that a pivot is shown in its most frequent spelling.
    """
    hash_column = 1 if is_exact else 0
    pivot_key = np.uint64(0)
    priority = _MAX_LOG_COUNT
    for word in pivot_words:
        pivot_key = combine_hashes(pivot_key, translation.hashes[word, hash_column])
        priority = min(priority, translation.log_counts[word])
    if is_exact:
        priority += EXACT_PIVOT_FLAG
    pair.key = pivot_key
    pair.subkey = entry_key
    pair.location = encode_location(priority, shard_index, first_token, len(pivot_words))
    pair.count = 1
