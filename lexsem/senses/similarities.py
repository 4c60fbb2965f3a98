"""The similarity measures between paraphrases of Cocos & Callison-Burch (2016), which Cocos (2019) also uses.

Each returns a matrix of shape (word_count, word_count) with values from 0 to 1. A measure that compares sparse rows
omits the columns that only one word has, so its diagonal is not meaningful.
"""

from collections.abc import Callable

import numpy as np

from lexsem.senses.words import WordSet, compute_pairwise_cosines

_MIN_PROBABILITY = 1e-30  # avoids log(0)


def compute_sim_ppdb(words: WordSet) -> np.ndarray:
    """Return sim_PPDB(i, j) = score(i, j), or 0 if the pack lacks the pair (Cocos & Callison-Burch 2016)."""
    return words.build_pair_matrix(words.pairs.score)


def compute_sim_ppdb_cos(words: WordSet) -> np.ndarray:
    """Return sim_PPDB.cos(i, j) = cos(v_i, v_j) (Cocos & Callison-Burch 2016).

    v_i has the score of word i with each of its paraphrases.
    """
    score_vectors = _build_score_vectors(words, norm=2)
    return score_vectors @ score_vectors.T


def compute_sim_ppdb_js(words: WordSet) -> np.ndarray:
    """Return sim_PPDB.js(i, j) = 1 - JS(p_i, p_j) (Cocos & Callison-Burch 2016).

    JS is the Jensen-Shannon divergence in bits, and p_i is the normalized scores of word i with its paraphrases. The
    result equals Σ ((p + q) log(p + q) - p log p - q log q) / 2, to which only shared columns contribute.
    """
    distributions = _build_score_vectors(words, norm=1)
    rows = []
    for distribution in distributions:
        support = distribution > 0
        others = distributions[:, support]
        rows.append(_sum_p_log_p(distribution[support] + others) - _sum_p_log_p(distribution) - _sum_p_log_p(others))
    return (np.array(rows) / 2).clip(0, 1)


def compute_sim_distrib(words: WordSet) -> np.ndarray:
    """Return sim_DISTRIB(i, j), the cosine of the word vectors, clipped at 0 (Cocos & Callison-Burch 2016)."""
    return compute_pairwise_cosines(words.directions.specialized[:-1]).clip(0)


def compute_sim_trans(words: WordSet) -> np.ndarray:
    """Return sim_TRANS(i, j), the cosine of the translation vectors (Cocos & Callison-Burch 2016).

    The vectors hold square roots of alignment counts, so that one frequent translation does not dominate.
    """
    translations = words.word_translations
    translation_vectors = _densify_shared_columns(
        len(words), translations.lemma_index, translations.pivot, np.sqrt(translations.counts), norm=2
    )
    return translation_vectors @ translation_vectors.T


SIMILARITIES: dict[str, Callable[[WordSet], np.ndarray]] = {
    "paraphrase": compute_sim_ppdb,
    "paraphrase-cosine": compute_sim_ppdb_cos,
    "paraphrase-js": compute_sim_ppdb_js,
    "vectors": compute_sim_distrib,
    "translation": compute_sim_trans,
}


def compute_entailment_weights(words: WordSet) -> np.ndarray:
    """Return 1 - P(Independent | i, j), by which to multiply a similarity (Cocos & Callison-Burch 2016).

    A pair that the pack lacks is independent, and has the weight 0.
    """
    return words.build_pair_matrix(1 - words.paraphrases.get_independence_probabilities(words.pairs))


def _sum_p_log_p(probabilities: np.ndarray) -> np.ndarray:
    """Return Σ p log2 p along the last axis."""
    return (probabilities * np.log2(probabilities.clip(_MIN_PROBABILITY))).sum(axis=-1)


def _build_score_vectors(words: WordSet, norm: int) -> np.ndarray:
    """Return each word's paraphrase scores as a normalized row. A word is its own paraphrase, with the top score 1."""
    pairs = words.pairs
    known_indices = np.flatnonzero(words.entries >= 0)
    rows = np.append(pairs.source_index, known_indices)
    columns = np.append(pairs.entry, words.entries[known_indices])
    scores = np.append(pairs.score, np.ones(len(known_indices)))
    return _densify_shared_columns(len(words), rows, columns, scores, norm)


def _densify_shared_columns(
    row_count: int, rows: np.ndarray, columns: np.ndarray, values: np.ndarray, norm: int
) -> np.ndarray:
    """Scale the rows of a sparse matrix to L`norm` norm 1, and return the columns with two or more values, dense."""
    row_norms = np.bincount(rows, values**norm, row_count) ** (1 / norm)
    values = values / row_norms[rows]
    _, column_indices, column_counts = np.unique(columns, return_inverse=True, return_counts=True)
    is_shared_column = column_counts > 1
    dense_columns = np.cumsum(is_shared_column) - 1
    keep_mask = is_shared_column[column_indices]
    matrix = np.zeros((row_count, int(is_shared_column.sum())), np.float32)
    matrix[rows[keep_mask], dense_columns[column_indices[keep_mask]]] = values[keep_mask]
    return matrix
