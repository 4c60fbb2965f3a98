"""Tests the clustering algorithms on synthetic graphs, and against NumPy, SciPy and scikit-learn references."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.metrics import silhouette_samples

from lexsem.senses import hgfc, learned
from lexsem.senses.clustering import METHODS, assign_overlapping_clusters, cluster_graph
from lexsem.senses.semclust import compute_semclust_threshold
from lexsem.senses.silhouette import compute_word_silhouettes
from lexsem.senses.spectral import apply_local_scaling, run_k_means
from lexsem.text.corpus import assign_ids


def generate_labels(cluster_sizes):
    return np.repeat(np.arange(len(cluster_sizes)), cluster_sizes)


def generate_block_affinity(cluster_sizes):
    """Return a noisy, symmetric affinity matrix that is high within each cluster of `generate_labels`."""
    labels = generate_labels(cluster_sizes)
    noise = np.random.default_rng(0).random((len(labels), len(labels)))
    return np.where(labels[:, None] == labels, 0.6, 0) + 0.1 * (noise + noise.T)


def canonicalize_labels(labels):
    """Return `labels` as a list, renumbered in order of first occurrence."""
    _, ids = assign_ids(labels.tolist())
    return ids.tolist()


def convert_membership_to_labels(membership):
    return canonicalize_labels(membership.argmax(axis=0))


@pytest.mark.parametrize("method", [*METHODS, "learned"])
@pytest.mark.parametrize("cluster_sizes", [(3, 3), (10, 3, 5), (7, 7, 7, 7, 7, 7, 8), (30, 4)])
def test_every_method_recovers_synthetic_clusters_and_their_count(method, cluster_sizes):
    affinity = generate_block_affinity(cluster_sizes)
    affinity[affinity < 0.1] = 0
    if method == "learned":
        labels = canonicalize_labels(learned.cluster_by_average_linkage(learned.scale_by_link_threshold(affinity)))
    else:
        labels = convert_membership_to_labels(cluster_graph(affinity, affinity, method))
    assert labels == generate_labels(cluster_sizes).tolist()


@pytest.mark.parametrize("method", METHODS)
def test_isolated_words_are_singletons_and_a_uniform_graph_is_one_cluster(method):
    affinity = np.pad(np.full((6, 6), 0.7), (0, 2))
    assert convert_membership_to_labels(cluster_graph(affinity, affinity, method)) == [0] * 6 + [1, 2]
    assert cluster_graph(np.ones((2, 2)), np.ones((2, 2)), method).tolist() == [[True, True]]


@pytest.mark.parametrize(("vertex_count", "cluster_count"), [(3, 2), (21, 17), (40, 5)])
def test_hgfc_matches_the_papers_updates(vertex_count, cluster_count):
    graph = generate_block_affinity((vertex_count - 1, 1))
    initial_h = np.random.default_rng(1).random((vertex_count, cluster_count)) + 0.1
    w = graph / graph.sum()
    h = initial_h / initial_h.sum(axis=0)
    lambdas = initial_h.sum(axis=0) / initial_h.sum()
    for _ in range(hgfc.ITERATION_COUNT):
        ratio = w / (h * lambdas @ h.T)
        updated_h = h * (ratio @ h) * lambdas
        updated_lambdas = lambdas * np.einsum("ij,ip,jp->p", ratio, h, h)
        h = updated_h / updated_h.sum(axis=0)
        lambdas = updated_lambdas / updated_lambdas.sum()
    actual = hgfc.factorize_graph(graph.astype(np.float32), initial_h.astype(np.float32))
    np.testing.assert_allclose(actual, h * lambdas, atol=1e-5)


def test_each_hgfc_level_has_one_cluster_fewer_than_the_previous_one_uses():
    levels = hgfc.build_hgfc_hierarchy(generate_block_affinity((5, 5, 5)))
    used_cluster_counts = [len(set(level.argmax(axis=1))) for level in levels[:-1]]
    assert [level.shape[1] for level in levels] == [count - 1 for count in [15, *used_cluster_counts]]
    np.testing.assert_allclose([level.sum(axis=1) for level in levels], 1, atol=1e-5)


def test_a_word_between_two_hgfc_clusters_joins_both():
    probabilities = np.array([[0.9, 0.1], [0.501, 0.499], [0.2, 0.8]])
    assert assign_overlapping_clusters(probabilities).tolist() == [[1, 1, 0], [0, 1, 1]]


def test_the_semclust_threshold_converges_to_the_midpoint_of_the_means():
    edge_weights = np.array([1, 1, 1, 1, 1, 1, 3, 10, 12])
    assert compute_semclust_threshold(edge_weights) == pytest.approx((9 / 7 + 11) / 2)


@pytest.mark.parametrize("seed", range(10))
def test_average_linkage_matches_scipy(seed):
    affinity = 1.6 * np.random.default_rng(seed).random((15, 15)) ** 0.5
    affinity = np.minimum(affinity, affinity.T)
    expected = fcluster(linkage(squareform(2 - affinity, checks=False), "average"), 1, "distance")
    assert canonicalize_labels(learned.cluster_by_average_linkage(affinity)) == canonicalize_labels(expected)


def test_silhouettes_match_scikit_learn():
    distance = 1 - generate_block_affinity((8, 8, 4))
    np.fill_diagonal(distance, 0)
    clusterings = np.array([np.random.default_rng(k).integers(k, size=len(distance)) for k in range(2, 15)])
    expected = [silhouette_samples(distance, labels, metric="precomputed") for labels in clusterings]
    np.testing.assert_allclose(compute_word_silhouettes(distance, clusterings), expected, atol=1e-5)


def test_k_means_ends_with_each_point_at_its_nearest_centroid():
    cluster_counts = np.array([2, 3, 4])
    points = np.random.default_rng(0).normal(size=(len(cluster_counts), 40, 4)).astype(np.float32)
    points /= np.linalg.norm(points, axis=2, keepdims=True)
    active_mask = np.arange(cluster_counts.max()) < cluster_counts[:, None]
    clusterings = run_k_means(points, active_mask, first_seed_index=0)
    for cluster_count, run_points, labels in zip(cluster_counts, points, clusterings, strict=True):
        centroids = np.array([run_points[labels == label].mean(axis=0) for label in range(cluster_count)])
        distances = np.linalg.norm(run_points[:, None] - centroids, axis=2)
        assert distances.argmin(axis=1).tolist() == labels.tolist()


def test_local_scaling_uses_the_kth_nearest_neighbour():
    affinity = np.array([[0, 4, 2, 1], [4, 0, 1, 0], [2, 1, 0, 0], [1, 0, 0, 0]], float)
    scales = [2, 1, 1, 1]  # K is 2, and the last word has only one neighbour
    np.testing.assert_allclose(apply_local_scaling(affinity), affinity**2 / np.outer(scales, scales))
