"""Reads the translations part. It identifies its entries by lemma string, so that any pack can borrow it."""

from typing import NamedTuple

import numpy as np

from lexsem.kernels.arrays import gather_ranges
from lexsem.pack import Part
from lexsem.results import Translation
from lexsem.text.pos import COARSE_TAGS


class TranslationRows(NamedTuple):
    """The translations of several lemmas, as parallel arrays. Those of each lemma are in order of falling count."""

    lemma_index: np.ndarray  # into the requested lemmas
    pivot: np.ndarray  # the id of the foreign phrase
    counts: np.ndarray  # how often the two were aligned
    rows: np.ndarray  # into the arrays of the part


class TranslationTable:
    """The foreign phrases (pivots) that each lemma was aligned to, with counts."""

    def __init__(self, part: Part) -> None:
        self.part = part
        self._lemmas = part.get_strings("lemmas")
        self._pivots = part.get_strings("pivots")
        self._languages = part.get_strings("languages")

    def get_rows(self, lemmas: list[str], pos: str, max_count: int | None = None) -> TranslationRows:
        """Return the translations of `lemmas`, or at most `max_count` for each."""
        lemma_indices, entries = self._find_entries(lemmas, pos)
        rows, entry_indices = gather_ranges(self.part["entry_rows"], entries, max_count)
        counts = self.part.get_counts("count", rows)
        return TranslationRows(lemma_indices[entry_indices], self.part["pivot"][rows], counts, rows)

    def get_total_counts(self, lemmas: list[str], pos: str) -> np.ndarray:
        """Return how often each of `lemmas` was aligned to any pivot."""
        lemma_indices, entries = self._find_entries(lemmas, pos)
        return np.bincount(lemma_indices, weights=self.part.get_counts("entry_count", entries), minlength=len(lemmas))

    def list_translations(self, pivots: np.ndarray, counts: np.ndarray) -> list[Translation]:
        """Convert pivot ids and their counts to result objects."""
        return [
            Translation(self._pivots[pivot], self._languages[int(self.part["pivot_language"][pivot])], int(count))
            for pivot, count in zip(pivots.tolist(), counts.tolist(), strict=True)
        ]

    def _find_entries(self, lemmas: list[str], pos: str) -> np.ndarray:
        """Return two rows: the indices of the `lemmas` that have an entry with `pos`, and those entries."""
        entry_pos_codes = self.part["entry_pos"].data
        pos_code = COARSE_TAGS.index(pos)
        matches = [
            (lemma_index, entry)
            for lemma_index, lemma in enumerate(lemmas)
            for entry in self._lemmas.find_indices(lemma)
            if entry_pos_codes[entry] == pos_code
        ]
        return np.array(matches, np.int64).reshape(-1, 2).T
