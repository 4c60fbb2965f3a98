"""A weighted directed graph over the entries, and the overlap between two entries' neighbours."""

from typing import NamedTuple

import numpy as np

from lexsem.kernels.arrays import compute_offsets
from lexsem.kernels.compilation import compile_kernel


class Graph(NamedTuple):
    """Adjacency lists in compressed sparse row form: node k has edges to `targets[offsets[k]:offsets[k + 1]]`."""

    offsets: np.ndarray
    targets: np.ndarray
    weights: np.ndarray

    @classmethod
    def from_edges(
        cls, node_count: int, sources: np.ndarray, targets: np.ndarray, weights: np.ndarray | float = 1
    ) -> Graph:
        """Build a graph from parallel arrays of edges, in any order."""
        order = np.argsort(sources, kind="stable")
        weights = np.broadcast_to(weights, len(sources))
        offsets = compute_offsets(np.bincount(sources, minlength=node_count))
        return cls(offsets, targets[order].astype(np.int32), weights[order].astype(np.float32))


@compile_kernel
def compute_overlaps(
    source_graph: Graph, target_graph: Graph, sources: np.ndarray, targets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each pair's edge weight in `source_graph`, and the dot product of the pair's two adjacency rows.

    The source's row is from `source_graph`, and the target's from `target_graph`. This is fastest if the pairs are
    grouped by source.
    """
    dense_row = np.zeros(len(source_graph.offsets) - 1, np.float32)  # of `current_source`
    current_source = 0
    edge_weights = np.zeros(len(sources), np.float32)
    dot_products = np.zeros(len(sources), np.float32)
    for pair, source in enumerate(sources):
        if pair == 0 or source != current_source:
            for edge in range(source_graph.offsets[current_source], source_graph.offsets[current_source + 1]):
                dense_row[source_graph.targets[edge]] = 0
            for edge in range(source_graph.offsets[source], source_graph.offsets[source + 1]):
                dense_row[source_graph.targets[edge]] = source_graph.weights[edge]
            current_source = source
        target = targets[pair]
        edge_weights[pair] = dense_row[target]
        for edge in range(target_graph.offsets[target], target_graph.offsets[target + 1]):
            dot_products[pair] += dense_row[target_graph.targets[edge]] * target_graph.weights[edge]
    return edge_weights, dot_products
