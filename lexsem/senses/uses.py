"""Clusters the occurrences of a word, given a contextual vector for each."""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import cut_tree, fcluster, linkage
from scipy.spatial.distance import squareform

_TYPICAL_MEAN_COSINE = 0.4  # between two occurrences of an ambiguous word


class LinkageThreshold(NamedTuple):
    """Two clusters merge while their mean cosine exceeds a threshold that adapts to the word.

    The threshold is `base_cosine`, plus `adaptation` times the excess of the word's mean cosine over a typical one.
    """

    base_cosine: float = 0.38
    adaptation: float = 0.5


def cluster_uses(vectors: np.ndarray, stop_criterion: LinkageThreshold | int) -> list[list[int]]:
    """Cluster unit `vectors` by average linkage, until a threshold or a number of clusters is reached.

    Return the row indices of each cluster, largest cluster first, each in descending order of cosine with its mean.
    """
    if len(vectors) == 1:
        return [[0]]
    distances = squareform(1 - vectors @ vectors.T, checks=False).clip(0)
    tree = linkage(distances, "average")
    if isinstance(stop_criterion, LinkageThreshold):
        excess_cosine = 1 - distances.mean() - _TYPICAL_MEAN_COSINE
        max_distance = 1 - stop_criterion.base_cosine - stop_criterion.adaptation * excess_cosine
        labels = fcluster(tree, max_distance, "distance")
    else:
        labels = cut_tree(tree, min(stop_criterion, len(vectors)))[:, 0]
    clusters = []
    for label in dict.fromkeys(labels.tolist()):
        rows = np.flatnonzero(labels == label)
        order = np.argsort(-vectors[rows] @ vectors[rows].mean(axis=0), kind="stable")
        clusters.append(rows[order].tolist())
    return sorted(clusters, key=len, reverse=True)
