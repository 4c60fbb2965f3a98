"""The intensity patterns of de Melo & Bansal (2013), and the reader of their counts in the `patterns` part."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lexsem.pack import Part

SLOT = "*"  # stands for an adjective
# The order of the patterns gives them their indices in a pack.
WEAK_STRONG_PATTERNS = (
    "* but not *",
    "* if not *",
    "* although not *",
    "* though not *",
    "* even *",
    "* and even *",
    "* or even *",
    "* almost *",
    "* and almost *",
    "* or almost *",
    "not only * but *",
    "not just * but *",
)
STRONG_WEAK_PATTERNS = (
    "not * just *",
    "not * but just *",
    "not * still *",
    "not * but still *",
    "not * although still *",
    "not * though still *",
    "* or very *",
)
PATTERNS = WEAK_STRONG_PATTERNS + STRONG_WEAK_PATTERNS

# An extreme adjective takes the first kind of adverb, and a mild one the second: utterly freezing, fairly cold.
EXTREME_ADVERBS = "absolutely utterly downright positively simply totally completely truly outright flat-out".split()
GRADING_ADVERBS = "very fairly slightly somewhat rather quite relatively reasonably moderately mildly less".split()

# The columns of an adjective's counts: all its occurrences, and those directly after each kind of adverb.
TOTAL_COLUMN = 0
EXTREME_COLUMN = 1
GRADING_COLUMN = 2
COLUMN_COUNT = 3

_OPTIONAL_ARTICLE: tuple[list[str], ...] = ([], ["a"], ["an"], ["the"])
_OPTIONAL_COMMA: tuple[list[str], ...] = ([], [","])


@functools.cache
def get_pattern_variants() -> dict[tuple[str, ...], int]:
    """Map each token sequence that counts as a pattern to that pattern's index in `PATTERNS`."""
    return {variant: index for index, pattern in enumerate(PATTERNS) for variant in _expand_pattern(pattern)}


def _expand_pattern(pattern: str) -> Iterator[tuple[str, ...]]:
    """Yield the variants of `pattern`: a comma may follow the first slot, and an article may precede an inner slot."""
    prefix, infix, _ = pattern.split(SLOT)
    first_articles = _OPTIONAL_ARTICLE if prefix else ([],)
    for first_article, comma, second_article in itertools.product(first_articles, _OPTIONAL_COMMA, _OPTIONAL_ARTICLE):
        yield *prefix.split(), *first_article, SLOT, *comma, *infix.split(), *second_article, SLOT


class Match(NamedTuple):
    """How often `pattern` occurred with two adjectives in its slots. The indices are into the queried words."""

    first_index: int
    second_index: int
    pattern: str
    frequency: int

    @property
    def is_weak_strong(self) -> bool:
        """Whether the pattern puts the weaker adjective first."""
        return self.pattern in WEAK_STRONG_PATTERNS


class PatternTable:
    """The adjective counts and pattern matches of the `patterns` part."""

    def __init__(self, part: Part) -> None:
        self._part = part
        self._words = part.get_strings("words")
        self._patterns = part.get_strings("patterns").tolist()

    @functools.cached_property
    def match_totals(self) -> tuple[int, int]:
        """The total frequency of all weak-strong matches, and that of all strong-weak matches."""
        is_weak_strong_pattern = np.array([pattern in WEAK_STRONG_PATTERNS for pattern in self._patterns])
        is_weak_strong = is_weak_strong_pattern[self._part["pattern"]]
        frequencies = self._part["times"]
        return int(frequencies[is_weak_strong].sum()), int(frequencies[~is_weak_strong].sum())

    def find_rows(self, words: Sequence[str]) -> np.ndarray:
        """Return the row of each word, or -1 for a word that did not occur in the mined text."""
        return np.array([next(iter(self._words.find_indices(word)), -1) for word in words], np.int64)

    def get_counts(self, words: Sequence[str]) -> np.ndarray:
        """Return the counts of `words`, with shape (words, `COLUMN_COUNT`). An unseen word has zeros."""
        rows = self.find_rows(words)
        seen_mask = (rows >= 0)[:, None].astype(np.int64)
        return self._part["counts"][rows] * seen_mask

    def find_matches(self, words: Sequence[str]) -> list[Match]:
        """Return the matches that have one of `words` in each slot."""
        index_by_row = {row: index for index, row in enumerate(self.find_rows(words).tolist()) if row >= 0}
        # Indexing a memoryview is faster than indexing an array, and returns Python integers.
        offsets = self._part["word_matches"].data
        second_rows = self._part["second"].data
        pattern_indices = self._part["pattern"].data
        frequencies = self._part["times"].data
        return [
            Match(first_index, index_by_row[second_rows[i]], self._patterns[pattern_indices[i]], frequencies[i])
            for first_row, first_index in index_by_row.items()
            for i in range(offsets[first_row], offsets[first_row + 1])
            if second_rows[i] in index_by_row
        ]
