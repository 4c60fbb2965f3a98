"""Selects the number of clusters by the silhouette coefficient (Rousseeuw 1987).

`clusterings` has a row of cluster labels for each candidate clustering, and `distance` is a matrix between the words.
"""

import numpy as np

_MIN_DENOMINATOR = 1e-9


def select_clustering(distance: np.ndarray, clusterings: np.ndarray) -> int:
    """Return the index of the first, coarsest clustering whose mean silhouette is within a standard error of the best.

    On real words the curve is flat beyond the true number of clusters, as tight pairs split off, and its maximum is
    at about a dozen senses. A single cluster scores 0, so it is selected unless some split is clearly better.
    """
    silhouettes = compute_word_silhouettes(distance, clusterings)
    means = silhouettes.mean(axis=1)
    standard_error = silhouettes[means.argmax()].std() / np.sqrt(len(distance))
    return int((means >= means.max() - standard_error).argmax())


def compute_silhouette(intra_distance: np.ndarray, nearest_distance: np.ndarray) -> np.ndarray:
    """Return the silhouette coefficient s = (b - a) / max(a, b) (Rousseeuw 1987).

    `intra_distance` is a, a word's mean distance to the rest of its cluster. `nearest_distance` is b, its mean
    distance to the nearest other cluster.
    """
    return (nearest_distance - intra_distance) / np.maximum(intra_distance, nearest_distance).clip(_MIN_DENOMINATOR)


def compute_word_silhouettes(distance: np.ndarray, clusterings: np.ndarray) -> np.ndarray:
    """Return each word's silhouette in each clustering. It is 0 in a singleton, or if there is only one cluster."""
    # These arrays have the axes (clustering, cluster, word).
    membership = clusterings[:, None, :] == np.arange(clusterings.max() + 1)[:, None]
    sizes = membership.sum(axis=2, keepdims=True, dtype=np.float32)
    distance_sums = membership.astype(np.float32) @ distance.astype(np.float32)

    # Multiplying by the membership mask selects each word's own cluster.
    peer_counts = (sizes * membership).sum(axis=1) - 1
    intra_distance = (distance_sums * membership).sum(axis=1) / peer_counts.clip(1)
    nearest_distance = np.where(membership | (sizes == 0), np.inf, distance_sums / sizes.clip(1)).min(axis=1)
    nearest_distance = np.where(np.isinf(nearest_distance), intra_distance, nearest_distance)
    return np.where(peer_counts > 0, compute_silhouette(intra_distance, nearest_distance), 0)
