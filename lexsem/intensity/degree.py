"""Parses the degree adverbs before an adjective. A step is a change of strength, in the units of `Profiles`."""

from typing import NamedTuple

from lexsem.intensity.word_lists import ADVERB_STEPS, APPROXIMATORS

COMPARATIVE_STEP = ADVERB_STEPS["more"]
SUPERLATIVE_STEP = ADVERB_STEPS["most"]
_ADVERB_LENGTHS = (3, 2, 1)  # in words, longest first
_MAX_TOTAL_STEP = 2.0


class DegreePhrase(NamedTuple):
    """An adjective, and the sum of its adverbs' steps. `is_approximate` is true of "almost full"."""

    adjective: str
    step: float
    is_approximate: bool


def parse_degree_phrase(text: str) -> DegreePhrase:
    """Split a phrase such as "a bit too warm" into its adjective and the total step of its leading adverbs."""
    words = text.replace(",", " ").split()
    total_step = 0.0
    while length := _get_leading_adverb_length(words):
        total_step += ADVERB_STEPS[" ".join(words[:length])]
        words = words[length:]
    clipped_step = max(-_MAX_TOTAL_STEP, min(total_step, _MAX_TOTAL_STEP))
    is_approximate = not APPROXIMATORS.isdisjoint(text.split()[:-1])
    return DegreePhrase(" ".join(words), clipped_step, is_approximate)


def find_adverbs_start(words: list[str], adjective_index: int) -> int:
    """Return the index at which the degree adverbs before an adjective start, or `adjective_index` if it has none."""
    start = adjective_index
    while length := _get_trailing_adverb_length(words, start):
        start -= length
    return start


def _get_leading_adverb_length(words: list[str]) -> int:
    """Return the word count of the longest degree adverb that starts `words` and leaves a word over, or 0."""
    for length in _ADVERB_LENGTHS:
        if length < len(words) and " ".join(words[:length]) in ADVERB_STEPS:
            return length
    return 0


def _get_trailing_adverb_length(words: list[str], end: int) -> int:
    """Return the word count of the longest degree adverb that ends `words[:end]`, or 0."""
    for length in _ADVERB_LENGTHS:
        if length <= end and " ".join(words[end - length : end]) in ADVERB_STEPS:
            return length
    return 0
