"""Finds exact nearest neighbours by cosine, one block of the matrix at a time."""

import numpy as np

_QUERY_BATCH_SIZE = 256
_MAX_PRODUCT_COUNT = 1 << 22  # dot products in memory at one time
_COLUMN_GROUP_SIZE = 32
_MIN_NORM = np.finfo(np.float32).tiny


def normalize_rows(matrix: np.ndarray) -> np.ndarray:
    """Return `matrix` as float32 with each row scaled to norm 1. A row of zeros is unchanged."""
    matrix = matrix.astype(np.float32, copy=False)
    return matrix * compute_inverse_norms(matrix)[..., None]


def compute_inverse_norms(matrix: np.ndarray) -> np.ndarray:
    """Return 1 / norm for each row of a float matrix, or 0 for a row of zeros."""
    norms = np.sqrt(np.vecdot(matrix, matrix), dtype=np.float32)
    return (norms > 0) / np.maximum(norms, _MIN_NORM)  # the mask is the numerator: 1, or 0 for a zero row


def find_nearest_rows(
    queries: np.ndarray, matrix: np.ndarray, inverse_norms: np.ndarray | None, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices and cosines of the `k` rows of `matrix` nearest to each query, best first.

    `queries` has unit rows. `inverse_norms` is `compute_inverse_norms(matrix)`, or None if `matrix` has unit rows.
    """
    if len(queries) == 1 and 0 < len(matrix) <= _MAX_PRODUCT_COUNT:
        return _search_single_query(queries, matrix, inverse_norms, k)
    rows = np.zeros((len(queries), 0), np.int64)
    cosines = np.zeros((len(queries), 0), np.float32)
    if not len(queries):
        return rows, cosines
    block_size = _MAX_PRODUCT_COUNT // min(len(queries), _QUERY_BATCH_SIZE)
    query_indices = np.arange(len(queries))[:, None]
    for start in range(0, len(matrix), block_size):
        block = slice(start, start + block_size)
        block_inverse_norms = None if inverse_norms is None else inverse_norms[block]
        block_rows, block_cosines = _search_block(queries, matrix[block], block_inverse_norms, k)
        rows = np.concatenate([rows, start + block_rows], axis=1)
        cosines = np.concatenate([cosines, block_cosines], axis=1)
        order = np.argsort(-cosines, axis=1, kind="stable")[:, :k]
        rows = rows[query_indices, order]
        cosines = cosines[query_indices, order]
    return rows, cosines


def _search_single_query(
    query: np.ndarray, matrix: np.ndarray, inverse_norms: np.ndarray | None, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """Search for a query of shape (1, dim) in a matrix that fits in one block, and so needs no merging."""
    products = query @ matrix.T
    rows, cosines = _select_top_candidates(products if inverse_norms is None else products * inverse_norms, k)
    order = (-cosines[0]).argsort(kind="stable")[:k]
    return rows[:, order], cosines[:, order]


def _search_block(
    queries: np.ndarray, block: np.ndarray, inverse_norms: np.ndarray | None, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return unsorted rows of `block` that include the `k` nearest to each query, and their cosines."""
    row_batches = []
    cosine_batches = []
    for start in range(0, len(queries), _QUERY_BATCH_SIZE):
        products = queries[start : start + _QUERY_BATCH_SIZE] @ block.T
        if inverse_norms is not None:
            products *= inverse_norms
        rows, cosines = _select_top_candidates(products, k)
        row_batches.append(rows)
        cosine_batches.append(cosines)
    return np.concatenate(row_batches), np.concatenate(cosine_batches)


def _select_top_candidates(values: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return unsorted column indices that include the `k` largest values of each row, and the values there.

    Those values lie in the `k` groups of columns with the largest maxima, and a maximum costs far less than a
    partition. Group g has the columns g, g + group_count, and so on.
    """
    row_count, column_count = values.shape
    group_count = column_count // _COLUMN_GROUP_SIZE
    if group_count <= k:
        return np.broadcast_to(np.arange(column_count), values.shape), values
    grouped_column_count = group_count * _COLUMN_GROUP_SIZE
    maxima = values[:, :grouped_column_count].reshape(row_count, _COLUMN_GROUP_SIZE, group_count).max(axis=1)
    top_groups = np.argpartition(maxima, -k, axis=1)[:, -k:, None]
    group_columns = (top_groups + group_count * np.arange(_COLUMN_GROUP_SIZE)).reshape(row_count, -1)
    remainder = np.arange(grouped_column_count, column_count)
    candidates = np.concatenate([group_columns, np.broadcast_to(remainder, (row_count, len(remainder)))], axis=1)
    row_indices = np.arange(row_count)[:, None]
    top_columns = candidates[row_indices, np.argpartition(values[row_indices, candidates], -k, axis=1)[:, -k:]]
    return top_columns, values[row_indices, top_columns]
