"""Reads the `adjectives` part: the precomputed intensity features of English adjectives."""

import bisect
from functools import cached_property

import numpy as np

from lexsem.pack import Part

SCORE_NAMES = ("strength", "extremeness", "valence")
LEANING_UNIT = 1 / 64  # the value of one step of a stored int8 leaning


class AdjectiveTable:
    """The arrays of the `adjectives` part. Each of these has a row for each of the sorted `words`.

    `scores` has the columns `SCORE_NAMES`. `directions` are int8 vectors of arbitrary length. `usage` is 8 log2 of the
    word's count as an adjective, or 0 if it takes no degree adverb.
    """

    def __init__(self, part: Part) -> None:
        self._part = part
        self.words = part.get_strings("words")
        self.scores = part["scores"]
        self.directions = part["directions"]
        self.usage = part["usage"]

    @property
    def source_weights(self) -> dict[str, float]:
        """The weight of each source of evidence in the default comparison."""
        return self._part.record["settings"]["weights"]

    @property
    def leaning_dimension(self) -> int:
        """The length of an adjective's leaning vector."""
        return self._part["leanings"].shape[1]

    @cached_property
    def adverb_weights(self) -> dict[str, float]:
        """The logistic regression weight of each adverb in the starter pack's JJGraph."""
        adverbs = self._part.get_strings("adverbs").tolist()
        return dict(zip(adverbs, self._part["adverb_weights"].tolist(), strict=True))

    def find_row(self, word: str) -> int | None:
        """Return the row of `word`, or None if it is not listed."""
        return next(iter(self.words.find_indices(word)), None)

    def find_leaning(self, row: int) -> np.ndarray | None:
        """Return the leaning vector of the adjective in `row`, or None. Only common adjectives have one."""
        leaning_rows = self._part["leaning_rows"].data
        index = bisect.bisect_left(leaning_rows, row)
        if index == len(leaning_rows) or leaning_rows[index] != row:
            return None
        return self._part["leanings"][index] * LEANING_UNIT
