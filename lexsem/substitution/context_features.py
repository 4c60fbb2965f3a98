"""Holds the vectors of a batch's candidates, targets and context words, from which the rankers compute scores."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from lexsem.kernels.arrays import compute_offsets, gather_ranges
from lexsem.kernels.rows import compute_row_products, pad_columns, sum_rows_by_group
from lexsem.substitution.candidates import Candidates
from lexsem.substitution.contexts import Contexts
from lexsem.vectors.space import Vectors


class CentredMatrices(NamedTuple):
    """Mean-centred unit vectors of the same lemmas, in three spaces."""

    specialized: np.ndarray  # word vectors that were specialised for synonymy
    plain: np.ndarray  # skip-gram word vectors
    context: np.ndarray  # skip-gram context vectors, or zeros if there are none


class LemmaVectors:
    """The vectors of a list of lemmas. Each matrix has a row for each lemma, and is padded for the kernels.

    `frequency_rank` is the vocabulary row of each lemma's rarest word. An out-of-vocabulary lemma has a rank of -1 and
    zero vectors.
    """

    def __init__(self, vectors: Vectors, lemmas: list[str]) -> None:
        self._vectors = vectors
        self._vocabulary_rows = vectors.vocabulary.find_rows_batch(lemmas)
        self.frequency_rank = np.array([max(rows) if rows else -1 for rows in self._vocabulary_rows], int)

    @cached_property
    def centred(self) -> CentredMatrices:
        """The mean-centred unit vectors."""
        return CentredMatrices(*map(pad_columns, self._vectors.compute_directions(self._vocabulary_rows)))

    def compute_word_matrix(self) -> np.ndarray:
        """Return the skip-gram word vectors, neither centred nor normalised."""
        return pad_columns(self._vectors.plain.compute_means(self._vocabulary_rows))

    def compute_context_matrix(self) -> np.ndarray:
        """Return the skip-gram context vectors, neither centred nor normalised. Without any, use the word vectors."""
        vectors = self._vectors.paired_contexts or self._vectors.plain
        return pad_columns(vectors.compute_means(self._vocabulary_rows))


class ContextFeatures:
    """The input of every ranker: the contexts and candidates of a batch, and the vectors of their lemmas."""

    def __init__(self, vectors: Vectors, contexts: Contexts, candidates: Candidates) -> None:
        self.vectors = vectors
        self.contexts = contexts
        self.candidates = candidates
        self.candidate_vectors = LemmaVectors(vectors, candidates.lemmas)
        self.context_word_vectors = LemmaVectors(vectors, contexts.lemmas)

    def compute_target_products(self, matrix: np.ndarray) -> np.ndarray:
        """Return each candidate's dot product with its target. `matrix` has a row for each of `candidates.lemmas`."""
        target_lemma_ids = self.candidates.target_lemma_id[self.candidates.request_index]
        return compute_row_products(matrix, self.candidates.lemma_id, matrix, target_lemma_ids)

    def find_window_pairs(self, window_radius: int) -> tuple[np.ndarray, np.ndarray]:
        """Pair each candidate with each in-vocabulary context token within `window_radius` tokens of its target.

        Return the candidate row and the token index of each pair.
        """
        contexts = self.contexts
        has_vector = self.context_word_vectors.frequency_rank[contexts.lemma_id] >= 0
        window_tokens = np.flatnonzero((abs(contexts.distance) <= window_radius) & has_vector)
        window_sizes = np.bincount(contexts.request_index[window_tokens], minlength=self.candidates.request_count)
        window_indices, candidate_rows = gather_ranges(compute_offsets(window_sizes), self.candidates.request_index)
        return candidate_rows, window_tokens[window_indices]

    def sum_context_vectors(self, matrix: np.ndarray, token_weights: np.ndarray) -> np.ndarray:
        """Return the weighted sum of each request's context tokens. `matrix` has a row for each context lemma."""
        token_indices = np.flatnonzero(token_weights)
        return sum_rows_by_group(
            matrix,
            self.contexts.lemma_id[token_indices],
            self.contexts.request_index[token_indices],
            token_weights[token_indices].astype(np.float32),
            self.candidates.request_count,
        )
