"""Defines `WordSet`: the words to compare, with cached access to their paraphrases, translations and vectors."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lexsem.kernels.arrays import find_indices
from lexsem.pack.tables.paraphrases import ParaphrasePairs, ParaphraseTable
from lexsem.pack.tables.ppdb_format import EXCLUSION, LOWEST_SCORE
from lexsem.pack.tables.translations import TranslationRows, TranslationTable
from lexsem.vectors.nearest import normalize_rows
from lexsem.vectors.space import Vectors

_SCORE_RANGE = 4
_MIN_EDGE_WEIGHT = 0.01  # every listed pair is an edge, whatever its score
_MAX_TRANSLATIONS_PER_WORD = 80  # rarer translations hardly change a cosine


class Directions(NamedTuple):
    """Centred unit vectors in three spaces. Each matrix has a row for each word, and a last row for the target."""

    specialized: np.ndarray
    plain: np.ndarray
    contexts: np.ndarray


@dataclass(frozen=True)
class WordSet:
    """Lemmas of one part of speech, which are paraphrases of `target` if that is given.

    `entries` has each lemma's entry in `paraphrases`, or -1 if it has none.
    """

    paraphrases: ParaphraseTable
    translations: TranslationTable | None
    vectors: Vectors | None
    lemmas: list[str]
    entries: np.ndarray
    pos: str
    target: str | None = None

    def __len__(self) -> int:
        return len(self.lemmas)

    @cached_property
    def pairs(self) -> ParaphrasePairs:
        """All paraphrase pairs of the words except antonyms, with their scores rescaled to at most 1."""
        known_indices = np.flatnonzero(self.entries >= 0)
        pairs = self.paraphrases.get_pairs(self.entries[known_indices])
        edge_weights = ((pairs.score - LOWEST_SCORE) / _SCORE_RANGE).clip(_MIN_EDGE_WEIGHT, 1)
        pairs = pairs._replace(source_index=known_indices[pairs.source_index], score=edge_weights)
        return pairs.select_rows(pairs.relation != EXCLUSION)

    def build_pair_matrix(self, values: np.ndarray) -> np.ndarray:
        """Arrange `values`, one for each of `pairs`, as a symmetric matrix between the words.

        Each cell has the greater value of its two directions, or 0 if there is no such pair.
        """
        columns, is_in_set = find_indices(self.entries, self.pairs.entry)
        matrix = np.zeros((len(self), len(self)), np.float32)
        matrix[self.pairs.source_index[is_in_set], columns[is_in_set]] = values[is_in_set]
        return np.maximum(matrix, matrix.T)

    @cached_property
    def word_translations(self) -> TranslationRows:
        """The most frequent translations of each word. It requires `translations`."""
        assert self.translations is not None
        return self.translations.get_rows(self.lemmas, self.pos, _MAX_TRANSLATIONS_PER_WORD)

    @cached_property
    def target_translations(self) -> TranslationRows:
        """The translations of the target. It is empty if there is no target or no translation table."""
        if self.target is None or self.translations is None:
            return TranslationRows(*np.zeros((len(TranslationRows._fields), 0), int))
        return self.translations.get_rows([self.target], self.pos)

    @cached_property
    def shared_translation_counts(self) -> np.ndarray:
        """How often each word (row) was aligned to each translation of the target (column)."""
        counts = np.zeros((len(self), len(self.target_translations.pivot)), np.float32)
        if counts.size:
            translations = self.word_translations
            columns, is_shared = find_indices(self.target_translations.pivot, translations.pivot)
            counts[translations.lemma_index[is_shared], columns[is_shared]] = translations.counts[is_shared]
        return counts

    @cached_property
    def directions(self) -> Directions:
        """The vectors of the words and of the target, with zeros for an unknown one. It requires `vectors`."""
        vectors = self.vectors
        assert vectors is not None
        row_groups = vectors.vocabulary.find_rows_batch([*self.lemmas, self.target or ""])
        return Directions(*vectors.compute_directions(row_groups))


def compute_pairwise_cosines(matrix: np.ndarray) -> np.ndarray:
    """Return the cosine between each two rows of `matrix`, or 0 if either row is zeros."""
    unit_rows = normalize_rows(matrix)
    return unit_rows @ unit_rows.T
