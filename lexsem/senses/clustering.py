"""The clustering methods of Cocos & Callison-Burch (2016): spectral clustering, HGFC and SEMCLUST.

Each clusters by an affinity matrix. The first two choose the number of clusters by the silhouette under a second
similarity. A clustering is a boolean *membership* matrix of shape (cluster_count, word_count).
"""

from collections.abc import Callable

import numpy as np

from lexsem.senses.semclust import compute_semclust_labels
from lexsem.senses.silhouette import select_clustering
from lexsem.senses.spectral import compute_spectral_clusterings
lazy from lexsem.senses.hgfc import build_hgfc_hierarchy

_MIN_RELATIVE_PROBABILITY = 0.99  # in HGFC, a word joins each cluster with this fraction of its highest probability


def convert_labels_to_membership(labels: np.ndarray) -> np.ndarray:
    """Return the membership matrix for a cluster label of each word, with the clusters in label order."""
    return np.unique(labels)[:, None] == labels


def compute_hgfc_levels(affinity: np.ndarray) -> list[np.ndarray]:
    """Return each level's probabilities, of shape (word_count, cluster_count), from a single cluster to the finest."""
    return [np.ones((len(affinity), 1)), *build_hgfc_hierarchy(affinity)[::-1]]


def assign_overlapping_clusters(probabilities: np.ndarray) -> np.ndarray:
    """Return the membership matrix of an HGFC level. A cluster is dropped unless it is some word's most probable."""
    is_member = probabilities >= _MIN_RELATIVE_PROBABILITY * probabilities.max(axis=1)[:, None]
    return is_member.T[np.unique(probabilities.argmax(axis=1))]


def _cluster_spectral(affinity: np.ndarray, distance: np.ndarray) -> np.ndarray:
    single_cluster = np.zeros(len(affinity), int)
    clusterings = np.vstack([single_cluster, compute_spectral_clusterings(affinity)])
    return convert_labels_to_membership(clusterings[select_clustering(distance, clusterings)])


def _cluster_hgfc(affinity: np.ndarray, distance: np.ndarray) -> np.ndarray:
    levels = compute_hgfc_levels(affinity)
    clusterings = np.array([level.argmax(axis=1) for level in levels])
    return assign_overlapping_clusters(levels[select_clustering(distance, clusterings)])


def _cluster_semclust(affinity: np.ndarray, _distance: np.ndarray) -> np.ndarray:
    return convert_labels_to_membership(compute_semclust_labels(affinity))


# A method takes the affinities and distances of three or more connected words, and returns a membership matrix.
METHODS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "spectral": _cluster_spectral,
    "hgfc": _cluster_hgfc,
    "semclust": _cluster_semclust,
}


def cluster_graph(affinity: np.ndarray, silhouette_similarity: np.ndarray, method: str = "spectral") -> np.ndarray:
    """Return the membership matrix that `method` finds. A word with no edge becomes a singleton cluster."""
    subgraph, connected_indices = remove_isolated_words(affinity)
    connected_count = len(connected_indices)
    if connected_count > 2:
        similarity = silhouette_similarity[np.ix_(connected_indices, connected_indices)]
        distance = (1 - similarity).clip(0) * (1 - np.eye(connected_count))
        membership = METHODS[method](subgraph, distance)
    else:
        membership = convert_labels_to_membership(np.zeros(connected_count))
    return restore_isolated_words(membership, connected_indices, len(silhouette_similarity))


def remove_isolated_words(affinity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the subgraph, without self-loops, of the words that have an edge to another word, and their indices."""
    affinity = affinity * (1 - np.eye(len(affinity), dtype=affinity.dtype))
    connected_indices = np.flatnonzero(affinity.any(axis=1))
    return affinity[np.ix_(connected_indices, connected_indices)], connected_indices


def restore_isolated_words(membership: np.ndarray, connected_indices: np.ndarray, word_count: int) -> np.ndarray:
    """Extend the membership matrix of the connected words to all words, with a singleton for each isolated word."""
    clusters = np.zeros((len(membership), word_count), bool)
    clusters[:, connected_indices] = membership
    singletons = np.delete(np.eye(word_count, dtype=bool), connected_indices, axis=0)
    return np.vstack([clusters, singletons])
