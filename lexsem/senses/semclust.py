"""SEMCLUST (Apidianaki, Verzeni & McCarthy 2014): remove a graph's weak edges, and take the connected components."""

import numpy as np


def compute_semclust_labels(affinity: np.ndarray) -> np.ndarray:
    """Return, for each word, the lowest word index in its component of the thresholded graph."""
    adjacency = affinity >= compute_semclust_threshold(affinity[affinity > 0])
    labels = np.arange(len(affinity))
    while True:
        min_neighbour_labels = np.where(adjacency, labels, labels[:, None]).min(axis=1)
        if (min_neighbour_labels == labels).all():
            return labels
        labels = min_neighbour_labels[min_neighbour_labels]  # pointer jumping shortens the propagation


def compute_semclust_threshold(edge_weights: np.ndarray) -> float:
    """Return the weight below which edges are removed (Apidianaki et al. 2014).

    It starts at the mean, and moves to the midpoint of the means above and below it until no edge changes sides.
    """
    threshold = edge_weights.mean(dtype=float)
    previous_counts = set()
    while True:
        is_above = edge_weights >= threshold
        above_count = int(is_above.sum())
        if above_count in previous_counts or above_count in (0, len(edge_weights)):
            return float(min(threshold, edge_weights.max()))
        previous_counts.add(above_count)
        threshold = (edge_weights[is_above].mean(dtype=float) + edge_weights[~is_above].mean(dtype=float)) / 2
