"""Retrofitting and counter-fitting, which specialize vectors by passes over a whole graph of constraints.

Pairs and edges are arrays of row indices with shape (count, 2). An edge is directed, from column 0 to column 1.
"""

import numpy as np

from lexsem.kernels.rows import compute_row_products, pad_columns, sum_rows_by_group
from lexsem.vectors.nearest import compute_inverse_norms, find_nearest_rows, normalize_rows

_PRESERVED_NEIGHBOUR_COUNT = 20  # in counter-fitting, for each word that is in a pair
_ROW_INDEX_BITS = 32


def retrofit_vectors(matrix: np.ndarray, synonyms: np.ndarray, epochs: int = 10) -> np.ndarray:
    """Return unit vectors retrofitted to `synonyms` (Faruqui et al. 2015).

    Each epoch moves a word to the midpoint of its initial vector and the mean of its synonyms.
    """
    initial = normalize_rows(matrix)
    edges = _make_symmetric_edges(synonyms)
    degrees = np.bincount(edges[:, 0], minlength=len(matrix))
    weights = 1 / degrees[edges[:, 0]]
    vectors = initial
    for _ in range(epochs):
        vectors = (initial + _sum_neighbours(vectors, edges, weights)) / 2
    return normalize_rows(vectors)


def counter_fit_vectors(
    matrix: np.ndarray,
    synonyms: np.ndarray,
    antonyms: np.ndarray,
    epochs: int = 20,
    delta: float = 1.0,
    gamma: float = 0.0,
    rho: float = 0.2,
    learning_rate: float = 0.1,
) -> np.ndarray:
    """Return unit vectors counter-fitted to `synonyms` and `antonyms` (Mrkšić et al. 2016).

    In cosine distance, antonyms repel until they are `delta` apart, synonyms attract until they are `gamma` apart,
    and words that were initially within `rho` resist moving apart. In each epoch a word takes the mean gradient
    step of its violated constraints.
    """
    vectors = pad_columns(normalize_rows(matrix))
    antonym_edges = _make_symmetric_edges(antonyms)
    synonym_edges = _make_symmetric_edges(synonyms)
    neighbour_edges = _find_neighbour_edges(vectors, np.union1d(antonym_edges, synonym_edges), 1 - rho)
    neighbour_edges = neighbour_edges[~np.isin(_encode_pairs(neighbour_edges), _encode_pairs(antonym_edges))]

    edges = np.vstack([antonym_edges, synonym_edges, neighbour_edges])
    edge_counts = [len(antonym_edges), len(synonym_edges), len(neighbour_edges)]
    signs = np.repeat([-1, 1, 1], edge_counts)
    target_cosines = np.repeat([1 - delta, 1 - gamma, 0], edge_counts)
    target_cosines[len(edges) - len(neighbour_edges) :] = _compute_edge_cosines(vectors, neighbour_edges)
    for _ in range(epochs):
        is_violated = signs * (target_cosines - _compute_edge_cosines(vectors, edges)) > 0
        source_rows = edges[is_violated, 0]
        violation_counts = np.bincount(source_rows)[source_rows]
        steps = _sum_neighbours(vectors, edges[is_violated], learning_rate * signs[is_violated] / violation_counts)
        radial_steps = vectors * np.einsum("ij,ij->i", steps, vectors)[:, None]
        vectors = normalize_rows(vectors + steps - radial_steps)
    return vectors[:, : matrix.shape[1]]


def _find_neighbour_edges(vectors: np.ndarray, rows: np.ndarray, min_cosine: float) -> np.ndarray:
    """Return edges in both directions between each of `rows` and its nearest rows that reach `min_cosine`."""
    nearest_rows, cosines = find_nearest_rows(
        vectors[rows], vectors, compute_inverse_norms(vectors), _PRESERVED_NEIGHBOUR_COUNT + 1
    )
    query_indices, ranks = np.nonzero((cosines >= min_cosine) & (nearest_rows != rows[:, None]))
    return _make_symmetric_edges(np.column_stack([rows[query_indices], nearest_rows[query_indices, ranks]]))


def _make_symmetric_edges(pairs: np.ndarray) -> np.ndarray:
    """Return each pair in both directions, sorted and without duplicates."""
    keys = np.unique(_encode_pairs(np.vstack([pairs, pairs[:, ::-1]])))
    return np.column_stack([keys >> _ROW_INDEX_BITS, keys & ((1 << _ROW_INDEX_BITS) - 1)])


def _encode_pairs(pairs: np.ndarray) -> np.ndarray:
    """Return one int64 key for each pair."""
    return pairs[:, 0].astype(np.int64) << _ROW_INDEX_BITS | pairs[:, 1]


def _sum_neighbours(vectors: np.ndarray, edges: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return, for each row, the weighted sum of the rows that its edges lead to."""
    return sum_rows_by_group(vectors, edges[:, 1], edges[:, 0], weights, len(vectors))


def _compute_edge_cosines(unit_vectors: np.ndarray, edges: np.ndarray) -> np.ndarray:
    return compute_row_products(unit_vectors, edges[:, 0], unit_vectors, edges[:, 1])
