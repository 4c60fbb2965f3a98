"""AddCos, BalAddCos, Mult and BalMult: the substitutability measures of Melamud, Levy & Dagan (2015).

In the formulas, s is a substitute, t is the target, and C is the set of context words c. cos(s, t) compares two word
vectors, and cos(s, c) compares a word vector with a skip-gram context vector. pcos = (cos + 1) / 2.

Each measure returns a score for each candidate row. A candidate without a vector gets the lowest possible score.
In the balanced measures, the target has a weight of 1 if C is empty.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lexsem.kernels.rows import compute_row_products
from lexsem.substitution.context_features import ContextFeatures
from lexsem.vectors.nearest import normalize_rows

WINDOW_RADIUS = 1  # in tokens; the best on CoInCo dev
_MIN_COSINE = -1.0
_MIN_PCOS = 1e-6  # keeps the logarithm finite


def compute_add_cos(features: ContextFeatures) -> np.ndarray:
    """Compute AddCos = (cos(s, t) + Σ cos(s, c)) / (|C| + 1), from Melamud, Levy & Dagan (2015)."""
    cosines = _compute_cosines(features)
    total = cosines.target + cosines.sum_by_candidate(cosines.context)
    return np.where(cosines.has_vector, total / (cosines.context_size + 1), _MIN_COSINE)


def compute_bal_add_cos(features: ContextFeatures) -> np.ndarray:
    """Compute BalAddCos = (|C| cos(s, t) + Σ cos(s, c)) / (2 |C|), from Melamud, Levy & Dagan (2015)."""
    cosines = _compute_cosines(features)
    target_weight = cosines.context_size.clip(1)
    total = target_weight * cosines.target + cosines.sum_by_candidate(cosines.context)
    return np.where(cosines.has_vector, total / (cosines.context_size + target_weight), _MIN_COSINE)


def compute_mult(features: ContextFeatures) -> np.ndarray:
    """Compute Mult = (pcos(s, t) Π pcos(s, c)) ^ (1 / (|C| + 1)), from Melamud, Levy & Dagan (2015)."""
    cosines = _compute_cosines(features)
    log_product = _compute_log_pcos(cosines.target) + cosines.sum_by_candidate(_compute_log_pcos(cosines.context))
    return np.exp(np.where(cosines.has_vector, log_product / (cosines.context_size + 1), np.log(_MIN_PCOS)))


def compute_bal_mult(features: ContextFeatures) -> np.ndarray:
    """Compute BalMult = (pcos(s, t) ^ |C| Π pcos(s, c)) ^ (1 / (2 |C|)), from Melamud, Levy & Dagan (2015)."""
    cosines = _compute_cosines(features)
    target_weight = cosines.context_size.clip(1)
    log_context_product = cosines.sum_by_candidate(_compute_log_pcos(cosines.context))
    log_product = target_weight * _compute_log_pcos(cosines.target) + log_context_product
    return np.exp(np.where(cosines.has_vector, log_product / (cosines.context_size + target_weight), np.log(_MIN_PCOS)))


MEASURES: dict[str, Callable[[ContextFeatures], np.ndarray]] = {
    "addcos": compute_add_cos,
    "baladdcos": compute_bal_add_cos,
    "mult": compute_mult,
    "balmult": compute_bal_mult,
}


class _Cosines(NamedTuple):
    """The terms of the four measures. A pair is a candidate and one of its context words."""

    target: np.ndarray  # cos(s, t), by candidate
    context_size: np.ndarray  # |C|, by candidate
    has_vector: np.ndarray  # by candidate
    context: np.ndarray  # cos(s, c), by pair
    candidate_row: np.ndarray  # by pair

    def sum_by_candidate(self, pair_values: np.ndarray) -> np.ndarray:
        """Return the sum of `pair_values` over each candidate's context words."""
        return np.bincount(self.candidate_row, pair_values, len(self.target))


def _compute_cosines(features: ContextFeatures) -> _Cosines:
    """Compute each candidate's cosine with its target, and with each context word within `WINDOW_RADIUS`."""
    lemma_ids = features.candidates.lemma_id
    candidate_rows, token_indices = features.find_window_pairs(WINDOW_RADIUS)
    word_matrix = normalize_rows(features.candidate_vectors.compute_word_matrix())
    context_matrix = normalize_rows(features.context_word_vectors.compute_context_matrix())
    context_lemma_ids = features.contexts.lemma_id[token_indices]
    return _Cosines(
        target=features.compute_target_products(word_matrix),
        context_size=np.bincount(candidate_rows, minlength=len(lemma_ids)),
        has_vector=features.candidate_vectors.frequency_rank[lemma_ids] >= 0,
        context=compute_row_products(word_matrix, lemma_ids[candidate_rows], context_matrix, context_lemma_ids),
        candidate_row=candidate_rows,
    )


def _compute_log_pcos(cosines: np.ndarray) -> np.ndarray:
    return np.log(((cosines + 1) / 2).clip(_MIN_PCOS))
