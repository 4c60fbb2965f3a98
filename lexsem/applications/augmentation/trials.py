"""Samples the replacements that augmentation tries in each text.

A choice is a paraphrase that may replace a token. A trial is one choice for one token, which the acceptance model
then scores. Tokens and trials are NumPy records, so that the sampling and its grammatical rules run compiled.
"""

import functools
import struct

import numpy as np

from lexsem.kernels.compilation import compile_inline, compile_kernel
from lexsem.kernels.rng import draw_integer
from lexsem.text.morphology import load_lemma_dictionary
from lexsem.text.pos import COARSE_TAGS, OTHER, get_label_pos

MAX_CHOICE_COUNT = 6
TOKEN_DTYPE = np.dtype(
    [
        ("vector_row", "i4"),  # of the token's lemma; -1 if it is out of vocabulary
        ("flags", "i4"),  # the bits below
        ("pos_id", "i4"),  # an index into COARSE_TAGS
        ("choice_count", "i4"),
        ("choice_vector_rows", "i4", MAX_CHOICE_COUNT),
        ("choice_scores", "f4", MAX_CHOICE_COUNT),  # paraphrase scores, best first
    ]
)
# A segment is a sentence, or as many consecutive sentences as it takes to earn one edit.
TRIAL_DTYPE = np.dtype(
    [
        ("text_index", "i4"),
        ("token_index", "i4"),  # within the text, as are the segment's bounds
        ("choice_index", "i4"),
        ("segment_start", "i4"),
        ("segment_end", "i4"),
        ("edit_limit", "i4"),  # the maximum number of edits in the segment
        ("uniform", "f8"),  # a random number in [0, 1)
    ]
)
# The byte layouts of the first three and the last three fields of TOKEN_DTYPE.
_TOKEN_HEADER_STRUCT = struct.Struct("=3i")
_CHOICES_STRUCT = struct.Struct(f"=i{MAX_CHOICE_COUNT}i{MAX_CHOICE_COUNT}f")

OTHER_POS_ID = COARSE_TAGS.index(OTHER)
_TOKENS_TRIED_PER_EDIT = 3
_UNIFORM_RESOLUTION = 1 << 31
_MAX_SENTENCE_TOKENS = 60  # unpunctuated text is split at this length

# Token flags that depend on the word.
_ALPHABETIC = 1 << 0
_CAPITALIZED = 1 << 1
_CLITIC = 1 << 2
_PRECEDES_SENTENCE = 1 << 3
_SENTENCE_END = 1 << 4
_QUOTATION_MARK = 1 << 5
_GOVERNED_PREPOSITION = 1 << 6  # one that depends on the verb, as in "apologize for"
_PLURAL_VERB = 1 << 7
_NOUN_VERB_HOMOGRAPH = 1 << 8
# Token flags that depend on the tag.
_NUMBER = 1 << 9
_NOUN = 1 << 10
_SINGULAR_NOUN = 1 << 11
_VERB = 1 << 12
_PAST_FORM = 1 << 13
_MAY_END_SUBJECT = 1 << 14
_PRONOUN = 1 << 15
_MAY_START_OBJECT = 1 << 16
_PARTICLE = 1 << 17

_FLAGS_BY_WORD = {
    **dict.fromkeys(".!?", _PRECEDES_SENTENCE | _SENTENCE_END),
    **dict.fromkeys('"“', _PRECEDES_SENTENCE | _QUOTATION_MARK),
    "”": _QUOTATION_MARK,
    **dict.fromkeys("of on for with from about as into against upon".split(), _GOVERNED_PREPOSITION),
    **dict.fromkeys(("are", "were"), _PLURAL_VERB),
}
_PENN_TAGS_BY_FLAG = {
    _NUMBER: "CD",
    _NOUN: "NN NNS NNP NNPS",
    _SINGULAR_NOUN: "NN",
    _VERB: "VB VBD VBG VBN VBP VBZ",
    _PAST_FORM: "VBD VBN",
    _MAY_END_SUBJECT: "NN NNS NNP NNPS PRP WP WDT RB",
    _PRONOUN: "PRP",
    _MAY_START_OBJECT: "WP WDT WRB DT TO",
    _PARTICLE: "RP TO",
}


def pack_token_header(word: str, penn_tag: str, vector_row: int) -> bytes:
    """Return the bytes of a `TOKEN_DTYPE` record up to its `choice_count` field."""
    flags, pos_id = _encode_tag(penn_tag)
    lowercase_word = word.lower()
    flags |= _FLAGS_BY_WORD.get(lowercase_word, 0)
    if word.isalpha():
        flags |= _ALPHABETIC
    if word[0].isupper():
        flags |= _CAPITALIZED
    if word[0] in "'’":
        flags |= _CLITIC
    if penn_tag == "NN" and "VERB" in load_lemma_dictionary().get(lowercase_word, ()):
        flags |= _NOUN_VERB_HOMOGRAPH
    return _TOKEN_HEADER_STRUCT.pack(vector_row, flags, pos_id)


def pack_choices(vector_rows: list[int], scores: list[float]) -> bytes:
    """Return the bytes of a `TOKEN_DTYPE` record from its `choice_count` field on."""
    padding = [0] * (MAX_CHOICE_COUNT - len(vector_rows))
    return _CHOICES_STRUCT.pack(len(vector_rows), *vector_rows, *padding, *scores, *padding)


@functools.cache
def _encode_tag(penn_tag: str) -> tuple[int, int]:
    """Return the token flags that `penn_tag` implies, and the index of its coarse part of speech."""
    flags = sum(flag for flag, tags in _PENN_TAGS_BY_FLAG.items() if penn_tag in tags.split())
    return flags, COARSE_TAGS.index(get_label_pos(penn_tag))


@compile_kernel
def draw_trials(tokens: np.ndarray, text_offsets: np.ndarray, seeds: np.ndarray, rate: float) -> np.ndarray:
    """Return a `TRIAL_DTYPE` record for each choice of a random sample of the replaceable tokens.

    Text k has `tokens[text_offsets[k]:text_offsets[k + 1]]` and `seeds[k]`. Its edit budget is `rate` of its words, and
    at least one unless `rate` is 0. The budget is divided among its segments, so that a sentence is edited at the same
    rate alone and in a long line. Segments are in text order, their tokens in random order, and choices best first.
    """
    trials = np.empty(MAX_CHOICE_COUNT * len(tokens), TRIAL_DTYPE)
    trial_count = 0
    replaceable = np.empty(len(tokens), np.int64)
    min_edit_count = 1 if rate > 0 else 0
    for text_index, seed in enumerate(seeds):
        text_tokens = tokens[text_offsets[text_index] : text_offsets[text_index + 1]]
        start = 0
        word_count = 0
        allotted_edit_count = 0
        while start < len(text_tokens):
            end, segment_word_count, replaceable_count = _scan_segment(text_tokens, start, rate, replaceable)
            word_count += segment_word_count
            edit_limit = max(int(np.rint(rate * word_count)), min_edit_count) - allotted_edit_count
            allotted_edit_count += edit_limit
            # A partial Fisher-Yates shuffle, which samples without replacement.
            for step in range(min(replaceable_count, _TOKENS_TRIED_PER_EDIT * edit_limit)):
                drawn_index = step + draw_integer(seed, start + step, replaceable_count - step)
                token_index = replaceable[drawn_index]
                replaceable[drawn_index] = replaceable[step]
                for choice_index in range(text_tokens[token_index].choice_count):
                    trial = trials[trial_count]
                    trial.text_index = text_index
                    trial.token_index = token_index
                    trial.choice_index = choice_index
                    trial.segment_start = start
                    trial.segment_end = end
                    trial.edit_limit = edit_limit
                    # The complement of the seed gives a stream that is independent of the shuffle.
                    counter = token_index * MAX_CHOICE_COUNT + choice_index
                    trial.uniform = draw_integer(~seed, counter, _UNIFORM_RESOLUTION) / _UNIFORM_RESOLUTION
                    trial_count += 1
            start = end
    return trials[:trial_count]


@compile_inline
def _scan_segment(tokens: np.ndarray, start: int, rate: float, replaceable: np.ndarray) -> tuple[int, int, int]:
    """Return the end, the word count and the replaceable token count of the segment that begins at `start`.

    The indices of the replaceable tokens are written to the front of `replaceable`.
    """
    end = start
    word_count = 0
    replaceable_count = 0
    while end < len(tokens) and not _is_segment_complete(tokens, start, end, rate * word_count):
        if tokens[end].flags & _ALPHABETIC:
            word_count += 1
        if tokens[end].choice_count > 0 and not _is_constrained_by_neighbours(tokens, end):
            replaceable[replaceable_count] = end
            replaceable_count += 1
        end += 1
    return end, word_count, replaceable_count


@compile_inline
def _is_segment_complete(tokens: np.ndarray, start: int, end: int, expected_edit_count: float) -> bool:
    """Return whether `tokens[start:end]` has earned an edit, and ends a sentence or has reached the maximum length."""
    if expected_edit_count >= 1:
        return bool(tokens[end - 1].flags & _SENTENCE_END) or end - start >= _MAX_SENTENCE_TOKENS
    return False


@compile_inline
def _is_constrained_by_neighbours(tokens: np.ndarray, index: int) -> bool:
    """Return whether the adjacent tokens show that no synonym could replace the token at `index`."""
    previous_flags = _get_flags(tokens, index - 1)
    flags = _get_flags(tokens, index)
    next_flags = _get_flags(tokens, index + 1)
    is_in_name = flags & _CAPITALIZED and (next_flags & _CAPITALIZED or not previous_flags & _PRECEDES_SENTENCE)
    is_quoted = previous_flags & next_flags & _QUOTATION_MARK
    if is_in_name or is_quoted or previous_flags & _NUMBER or next_flags & _CLITIC:
        return True
    if flags & _NOUN:
        is_in_compound = (previous_flags | next_flags) & _NOUN  # "support team"
        may_be_imperative = previous_flags & _PRECEDES_SENTENCE and flags & _NOUN_VERB_HOMOGRAPH  # often mistagged
        is_collective = flags & _SINGULAR_NOUN and next_flags & _PLURAL_VERB  # "the staff were"
        return bool(is_in_compound or may_be_imperative or is_collective)
    if flags & _VERB:
        has_particle = next_flags & (_PARTICLE | _GOVERNED_PREPOSITION)  # "give up", "apologize for"
        is_modifier = flags & _PAST_FORM and next_flags & _NOUN and not previous_flags & _MAY_END_SUBJECT  # "used cars"
        has_two_objects = next_flags & _PRONOUN and _get_flags(tokens, index + 2) & _MAY_START_OBJECT  # "show me how"
        return bool(has_particle or is_modifier or has_two_objects)
    return False


@compile_inline
def _get_flags(tokens: np.ndarray, index: int) -> int:
    """Return the flags of the token at `index`. An index outside the text counts as a sentence boundary."""
    return tokens[index].flags if 0 <= index < len(tokens) else _PRECEDES_SENTENCE
