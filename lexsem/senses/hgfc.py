"""Hierarchical graph factorization clustering, or HGFC (Yu, Yu & Tresp 2006; Sun & Korhonen 2011).

A graph W is approximated by the two-step random walks through a bipartite graph B, which links its vertices to a
smaller number of clusters. The walks between those clusters are the graph of the next level.

The factorization is W ≈ H Λ Hᵀ, where H's columns sum to 1, Λ is diagonal, and B = HΛ. The kernels store B, H and G
transposed and padded, so that every product runs along the vertices.
"""

import math

import numpy as np

from lexsem.kernels.compilation import compile_inline, compile_kernel, compile_step
from lexsem.kernels.simd import LANES, broadcast_lanes, clip_lanes, load_lanes, store_lanes, sum_lanes
from lexsem.kernels.tiles import TILE_SIZE, Lanes, add_product, allocate_padded

ITERATION_COUNT = 100
_BLOCK_ROW_COUNT = 2 * TILE_SIZE  # rows multiplied at a time: enough independent sums to saturate the multipliers
_MIN_VALUE = 1e-12  # products of smaller numbers are denormal, and many times slower
_MIN_INITIAL_VALUE = 0.1


def build_hgfc_hierarchy(affinity: np.ndarray) -> list[np.ndarray]:
    """Return, for each level from the finest, each word's probability of belonging to each cluster.

    Every word must have an edge. Each level has one cluster fewer than the previous level has in use.
    """
    word_count = len(affinity)
    initial_h = np.random.default_rng(0).random((word_count, word_count), np.float32) + np.float32(_MIN_INITIAL_VALUE)
    graph = affinity.astype(np.float32)
    probabilities = np.eye(word_count, dtype=np.float32)
    cluster_count = word_count - 1
    levels = []
    while cluster_count > 1:
        bipartite_graph = factorize_graph(graph, initial_h[: len(graph), :cluster_count])
        transitions = compute_transition_matrix(bipartite_graph)
        graph = compute_cluster_graph(bipartite_graph, transitions)
        probabilities = probabilities @ transitions
        levels.append(probabilities)
        cluster_count = len(set(probabilities.argmax(axis=1).tolist())) - 1
    return levels


def compute_transition_matrix(bipartite_graph: np.ndarray) -> np.ndarray:
    """Return D⁻¹B, the probability of each cluster given each vertex, where D has B's row sums (Yu et al. 2006)."""
    return bipartite_graph / bipartite_graph.sum(axis=1)[:, None]


def compute_cluster_graph(bipartite_graph: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """Return BᵀD⁻¹B, the graph between the clusters, given B and D⁻¹B (Yu et al. 2006)."""
    return bipartite_graph.T @ transitions


def factorize_graph(graph: np.ndarray, initial_h: np.ndarray) -> np.ndarray:
    """Return B = HΛ such that `graph`, normalized to sum 1, approximates H Λ Hᵀ.

    `initial_h` is positive, and has the shape of B: (vertex_count, cluster_count).
    """
    vertex_count, cluster_count = initial_h.shape
    padded_vertex_count = math.ceil(vertex_count / _BLOCK_ROW_COUNT) * _BLOCK_ROW_COUNT
    padded_cluster_count = math.ceil(cluster_count / _BLOCK_ROW_COUNT) * _BLOCK_ROW_COUNT
    buffer = allocate_padded(2 * padded_vertex_count + 3 * padded_cluster_count, vertex_count)  # one allocation
    w, ratio = buffer[: 2 * padded_vertex_count].reshape(2, padded_vertex_count, -1)
    b, h, g = buffer[2 * padded_vertex_count :].reshape(3, padded_cluster_count, -1)
    np.divide(graph, graph.sum(), out=w[:vertex_count, :vertex_count])
    np.divide(initial_h.T, initial_h.sum(), out=b[:cluster_count, :vertex_count])
    _run_multiplicative_updates(w, b, h, ratio, g, vertex_count, cluster_count)
    return b[:cluster_count, :vertex_count].T


@compile_kernel
def _run_multiplicative_updates(
    w: np.ndarray, b: np.ndarray, h: np.ndarray, ratio: np.ndarray, g: np.ndarray, vertex_count: int, cluster_count: int
) -> None:
    """Fit `b` to the graph `w` in place. `h`, `ratio` and `g` are buffers."""
    for _ in range(ITERATION_COUNT):
        _update_h(b, h, cluster_count)
        _compute_reconstruction_ratio(w, h, b, ratio, vertex_count, cluster_count)
        _update_b(b, h, ratio, g, vertex_count, cluster_count)


@compile_step
def _update_h(b: np.ndarray, h: np.ndarray, cluster_count: int) -> None:
    """Set H = BΛ⁻¹, where λ_p = Σ_i b_ip, so that each column of H sums to 1 (Yu et al. 2006)."""
    width = b.shape[1]
    for row_start in range(0, cluster_count * width, width):
        partial_sums = broadcast_lanes(0)
        for offset in range(row_start, row_start + width, LANES):
            partial_sums = partial_sums + load_lanes(b, offset)
        inverse_lambda = broadcast_lanes(1 / sum_lanes(partial_sums))
        for offset in range(row_start, row_start + width, LANES):
            store_lanes(h, offset, load_lanes(b, offset) * inverse_lambda)


@compile_step
def _compute_reconstruction_ratio(
    w: np.ndarray, h: np.ndarray, b: np.ndarray, ratio: np.ndarray, vertex_count: int, cluster_count: int
) -> None:
    """Set `ratio` to w_ij / (H Λ Hᵀ)_ij, the factor common to the updates of H and of Λ (Yu et al. 2006)."""
    _multiply_matrices(h.T, b, cluster_count, ratio)
    for offset in range(0, vertex_count * w.shape[1], LANES):
        store_lanes(ratio, offset, load_lanes(w, offset) / (load_lanes(ratio, offset) + broadcast_lanes(_MIN_VALUE)))


@compile_step
def _update_b(
    b: np.ndarray, h: np.ndarray, ratio: np.ndarray, g: np.ndarray, vertex_count: int, cluster_count: int
) -> None:
    """Multiply B elementwise by G = (W / H Λ Hᵀ) H, which makes both updates of Yu et al. (2006) at once.

    They are h_ip ∝ h_ip λ_p g_ip and λ_p ∝ λ_p Σ_i h_ip g_ip, and `_update_h` separates H from Λ again.
    """
    _multiply_matrices(h, ratio, vertex_count, g)
    for offset in range(0, cluster_count * b.shape[1], LANES):
        store_lanes(b, offset, clip_lanes(load_lanes(b, offset) * load_lanes(g, offset), _MIN_VALUE, np.inf))


@compile_inline
def _multiply_matrices(left: np.ndarray, right: np.ndarray, inner_size: int, output: np.ndarray) -> None:
    """Set `output = left[:, :inner_size] @ right[:inner_size]`, all padded. At these sizes BLAS is mostly overhead."""
    width = output.shape[1]
    for row in range(0, len(output), _BLOCK_ROW_COUNT):
        for column in range(0, width, LANES):
            upper_sums = lower_sums = (broadcast_lanes(0), broadcast_lanes(0), broadcast_lanes(0), broadcast_lanes(0))
            for inner in range(inner_size):
                right_lanes = load_lanes(right, inner * width + column)
                upper_sums = add_product(upper_sums, right_lanes, _broadcast_four_rows(left, row, inner))
                lower_sums = add_product(lower_sums, right_lanes, _broadcast_four_rows(left, row + TILE_SIZE, inner))
            for row_offset, sums in enumerate(upper_sums + lower_sums):
                store_lanes(output, (row + row_offset) * width + column, sums)


@compile_inline
def _broadcast_four_rows(matrix: np.ndarray, row: int, column: int) -> tuple[Lanes, ...]:
    """Broadcast each element of `matrix[row : row + 4, column]`. Unsigned indices skip the negative-index check."""
    return (
        broadcast_lanes(matrix[np.uint64(row), np.uint64(column)]),
        broadcast_lanes(matrix[np.uint64(row + 1), np.uint64(column)]),
        broadcast_lanes(matrix[np.uint64(row + 2), np.uint64(column)]),
        broadcast_lanes(matrix[np.uint64(row + 3), np.uint64(column)]),
    )
