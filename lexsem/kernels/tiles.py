"""Products of four rows of one matrix with four rows of another, computed in registers.

A single dot product loads two numbers for each multiplication, while a tile loads eight rows for sixteen products.
Rows are selected by index, and matrices come from `allocate_padded`. Lane 4i + j stands for left row i and right row j.
"""

from typing import Any

import numpy as np

from lexsem.kernels.compilation import compile_inline
from lexsem.kernels.simd import (
    LANES,
    broadcast_lane,
    broadcast_lanes,
    load_lanes,
    store_lanes,
    sum_each_vector,
    sum_lanes,
)

TILE_SIZE = 4
Rows = tuple[int, int, int, int]
Lanes = Any  # a SIMD vector, which exists only in compiled code
FourVectors = tuple[Lanes, Lanes, Lanes, Lanes]


def allocate_padded(row_count: int, column_count: int) -> np.ndarray:
    """Return a float32 matrix of zeros, widened and aligned so that each row is a whole number of cache lines."""
    width = -(-column_count // LANES) * LANES
    memory = np.zeros(row_count * width + LANES, np.float32)
    aligned_start = -memory.ctypes.data // memory.itemsize % LANES
    return memory[aligned_start : aligned_start + row_count * width].reshape(row_count, width)


@compile_inline
def get_four_indices(indices: np.ndarray, start: int, end: int) -> Rows:
    """Return `indices[start : start + 4]`. If fewer than four are left before `end`, the last one repeats."""
    last = end - 1
    return indices[start], indices[min(start + 1, last)], indices[min(start + 2, last)], indices[min(start + 3, last)]


@compile_inline
def dot_rows(left: np.ndarray, left_row: int, right: np.ndarray, right_row: int) -> float:
    """Return the dot product of `left[left_row]` and `right[right_row]`."""
    width = left.shape[1]
    sums = broadcast_lanes(0)
    for column in range(0, width, LANES):
        sums = sums + load_lanes(left, left_row * width + column) * load_lanes(right, right_row * width + column)
    return sum_lanes(sums)


@compile_inline
def compute_tile_products(left: np.ndarray, left_rows: Rows, right: np.ndarray, right_rows: Rows) -> Lanes:
    """Return the sixteen dot products of `left[left_rows]` with `right[right_rows]`."""
    zeros = broadcast_lanes(0)
    sums_0 = sums_1 = sums_2 = sums_3 = (zeros, zeros, zeros, zeros)
    for column in range(0, left.shape[1], LANES):
        left_values = _load_rows(left, left_rows, column)
        right_values = _load_rows(right, right_rows, column)
        sums_0 = add_product(sums_0, left_values[0], right_values)
        sums_1 = add_product(sums_1, left_values[1], right_values)
        sums_2 = add_product(sums_2, left_values[2], right_values)
        sums_3 = add_product(sums_3, left_values[3], right_values)
    return sum_each_vector(sums_0 + sums_1 + sums_2 + sums_3)  # these additions concatenate the tuples


@compile_inline
def update_tile(left: np.ndarray, left_rows: Rows, right: np.ndarray, right_rows: Rows, weights: Lanes) -> None:
    """Add W R to the left rows L, and W' L to the right rows R, both from their old values.

    W is `weights` as a 4 by 4 matrix, and W' its transpose.
    """
    row_0 = _broadcast_weights(weights, 0)
    row_1 = _broadcast_weights(weights, 4)
    row_2 = _broadcast_weights(weights, 8)
    row_3 = _broadcast_weights(weights, 12)
    width = left.shape[1]
    for column in range(0, width, LANES):
        left_values = _load_rows(left, left_rows, column)
        right_values = _load_rows(right, right_rows, column)
        _add_weighted_sum(left, left_rows[0] * width + column, row_0, right_values)
        _add_weighted_sum(left, left_rows[1] * width + column, row_1, right_values)
        _add_weighted_sum(left, left_rows[2] * width + column, row_2, right_values)
        _add_weighted_sum(left, left_rows[3] * width + column, row_3, right_values)
        _add_weighted_sum(right, right_rows[0] * width + column, (row_0[0], row_1[0], row_2[0], row_3[0]), left_values)
        _add_weighted_sum(right, right_rows[1] * width + column, (row_0[1], row_1[1], row_2[1], row_3[1]), left_values)
        _add_weighted_sum(right, right_rows[2] * width + column, (row_0[2], row_1[2], row_2[2], row_3[2]), left_values)
        _add_weighted_sum(right, right_rows[3] * width + column, (row_0[3], row_1[3], row_2[3], row_3[3]), left_values)


@compile_inline
def add_product(sums: FourVectors, factor: Lanes, values: FourVectors) -> FourVectors:
    """Return `sums[k] + factor * values[k]` for each k."""
    return (
        sums[0] + factor * values[0],
        sums[1] + factor * values[1],
        sums[2] + factor * values[2],
        sums[3] + factor * values[3],
    )


@compile_inline
def _load_rows(matrix: np.ndarray, rows: Rows, column: int) -> FourVectors:
    """Return `matrix[row, column : column + LANES]` for each of `rows`."""
    width = matrix.shape[1]
    return (
        load_lanes(matrix, rows[0] * width + column),
        load_lanes(matrix, rows[1] * width + column),
        load_lanes(matrix, rows[2] * width + column),
        load_lanes(matrix, rows[3] * width + column),
    )


@compile_inline
def _broadcast_weights(weights: Lanes, first_lane: int) -> FourVectors:
    """Return four consecutive lanes of `weights`, each broadcast to a whole vector."""
    return (
        broadcast_lane(weights, first_lane),
        broadcast_lane(weights, first_lane + 1),
        broadcast_lane(weights, first_lane + 2),
        broadcast_lane(weights, first_lane + 3),
    )


@compile_inline
def _add_weighted_sum(matrix: np.ndarray, start: int, weights: FourVectors, values: FourVectors) -> None:
    """Add the weighted sum of `values` to `matrix.flat[start : start + LANES]`.

    The row is loaded again here, so that a row that occurs twice in a tile gets both of its updates.
    """
    total = load_lanes(matrix, start) + weights[0] * values[0] + weights[1] * values[1]
    store_lanes(matrix, start, total + weights[2] * values[2] + weights[3] * values[3])
