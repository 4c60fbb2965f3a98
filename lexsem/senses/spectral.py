"""Self-tuning spectral clustering (Zelnik-Manor & Perona 2004; Ng, Jordan & Weiss 2002).

One eigendecomposition serves every number of clusters k, and k-means runs for all k at once along a leading axis.
This is what makes it fast: on fifty words, the time depends mostly on the number of NumPy calls.
"""

import numpy as np

MAX_CLUSTER_COUNT = 19
_MAX_K_MEANS_ITERATIONS = 30
_MAX_SCALE_NEIGHBOUR_RANK = 7
_MIN_NORM = 1e-6


def compute_spectral_clusterings(affinity: np.ndarray) -> np.ndarray:
    """Return a row of cluster labels for each k from 2 to min(19, word_count - 1). Every word must have an edge."""
    scaled_affinity = apply_local_scaling(affinity)
    degrees = scaled_affinity.sum(axis=1)
    max_k = min(MAX_CLUSTER_COUNT, len(affinity) - 1)
    eigenvectors = compute_laplacian_eigenvectors(scaled_affinity, degrees)[:, :max_k]
    # The run for k uses the first k eigenvectors and the first k centroids.
    active_mask = np.arange(max_k) < np.arange(2, max_k + 1)[:, None]
    points = eigenvectors.astype(np.float32) * active_mask[:, None, :]
    points /= np.linalg.norm(points, axis=2, keepdims=True).clip(_MIN_NORM)
    return run_k_means(points, active_mask, first_seed_index=int(degrees.argmax()))


def apply_local_scaling(affinity: np.ndarray) -> np.ndarray:
    """Return A_ij² / (s_i s_j), after Zelnik-Manor & Perona (2004).

    s_i is word i's affinity to its K-th nearest neighbour, or to its last if it has fewer, with K = min(√n, 7).
    """
    max_rank = min(int(np.sqrt(len(affinity))), _MAX_SCALE_NEIGHBOUR_RANK)
    ranks = np.minimum((affinity > 0).sum(axis=1), max_rank)
    descending_affinity = -np.sort(-affinity, axis=1)
    scales = descending_affinity[np.arange(len(affinity)), ranks - 1]
    return affinity.astype(float) ** 2 / np.outer(scales, scales)


def compute_laplacian_eigenvectors(affinity: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    """Return the eigenvectors of D^-1/2 A D^-1/2 as columns, largest eigenvalue first (Ng, Jordan & Weiss 2002).

    They are the eigenvectors of the normalized Laplacian, smallest eigenvalue first.
    """
    normalized_affinity = affinity / np.sqrt(np.outer(degrees, degrees))
    return np.linalg.eigh(normalized_affinity).eigenvectors[:, ::-1]


def run_k_means(points: np.ndarray, active_mask: np.ndarray, first_seed_index: int) -> np.ndarray:
    """Run Lloyd's algorithm on several sets of unit vectors at once, and return the labels of each run.

    `points` has shape (run_count, point_count, dim). `active_mask` has shape (run_count, max_k), and selects the
    centroids that each run uses.
    """
    max_k = active_mask.shape[1]
    centroids = _choose_initial_centroids(points, max_k, first_seed_index)
    inactive_penalties = np.where(active_mask, 0, np.inf).astype(np.float32)
    labels = np.full(points.shape[:2], -1)
    for _ in range(_MAX_K_MEANS_ITERATIONS):
        # Minimizing |x - c|² is maximizing x.c - |c|² / 2.
        penalties = (centroids**2).sum(axis=2) / 2 + inactive_penalties
        previous_labels = labels
        labels = (points @ centroids.transpose(0, 2, 1) - penalties[:, None, :]).argmax(axis=2)
        if np.array_equal(previous_labels, labels):
            break
        membership = (labels[:, None, :] == np.arange(max_k)[:, None]).astype(np.float32)
        sizes = membership.sum(axis=2, keepdims=True)
        centroids = np.where(sizes > 0, membership @ points / sizes.clip(1), centroids)
    return labels


def _choose_initial_centroids(points: np.ndarray, centroid_count: int, first_seed_index: int) -> np.ndarray:
    """Return each run's initial centroids. Each is the point farthest from the previous ones, so none is random."""
    run_count, point_count, _ = points.shape
    runs = np.arange(run_count)
    seed_indices = np.full((run_count, centroid_count), first_seed_index)
    max_cosines = np.full((run_count, point_count, 1), -1, np.float32)  # of each point with any seed so far
    for centroid in range(1, centroid_count):
        previous_seeds = points[runs, seed_indices[:, centroid - 1], :, None]
        np.maximum(max_cosines, points @ previous_seeds, out=max_cosines)
        seed_indices[:, centroid] = max_cosines.argmin(axis=1)[:, 0]
    return points[runs[:, None], seed_indices]
