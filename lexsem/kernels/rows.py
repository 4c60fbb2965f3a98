"""Dot products and sums of matrix rows that are selected by index."""

import numpy as np

from lexsem.kernels.compilation import compile_kernel
from lexsem.kernels.tiles import allocate_padded, dot_rows


def pad_columns(matrix: np.ndarray) -> np.ndarray:
    """Return a copy of `matrix` in the zero-padded layout of `allocate_padded`, which SIMD kernels require."""
    row_count, column_count = matrix.shape
    padded_matrix = allocate_padded(row_count, column_count)
    padded_matrix[:, :column_count] = matrix
    return padded_matrix


@compile_kernel
def compute_row_products(
    left_matrix: np.ndarray, left_rows: np.ndarray, right_matrix: np.ndarray, right_rows: np.ndarray
) -> np.ndarray:
    """Return `left_matrix[left_rows[i]] @ right_matrix[right_rows[i]]` for each i. Both matrices must be padded."""
    products = np.empty(len(left_rows), np.float32)
    for index in range(len(left_rows)):
        products[index] = dot_rows(left_matrix, left_rows[index], right_matrix, right_rows[index])
    return products


@compile_kernel
def sum_rows_by_group(
    matrix: np.ndarray, rows: np.ndarray, group_indices: np.ndarray, weights: np.ndarray, group_count: int
) -> np.ndarray:
    """Return one row per group: the sum of `weights[i] * matrix[rows[i]]` over the i that `group_indices` gives it."""
    sums = np.zeros((group_count, matrix.shape[1]), np.float32)
    for index in range(len(rows)):
        # Unsigned indices spare Numba's check for negative ones.
        row = np.uint64(rows[index])
        group_index = np.uint64(group_indices[index])
        weight = np.float32(weights[index])
        for column in range(matrix.shape[1]):
            sums[group_index, column] += weight * matrix[row, column]
    return sums
