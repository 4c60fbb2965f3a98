import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lexsem.senses.uses import LinkageThreshold, cluster_uses

DIMENSION_COUNT = 400


@given(st.lists(st.integers(4, 30), min_size=1, max_size=5), st.integers(0, 99))
def test_planted_clusters_are_recovered_by_threshold_or_by_count(cluster_sizes, seed):
    rng = np.random.default_rng(seed)
    cluster_count = len(cluster_sizes)
    labels = np.repeat(np.arange(cluster_count), cluster_sizes)
    centroids = rng.normal(size=(cluster_count, DIMENSION_COUNT))
    vectors = centroids[labels] + 0.6 * rng.normal(size=(len(labels), DIMENSION_COUNT))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    expected = [np.flatnonzero(labels == label).tolist() for label in range(cluster_count)]
    assert sorted(map(sorted, cluster_uses(vectors, LinkageThreshold()))) == expected
    assert sorted(map(sorted, cluster_uses(vectors, cluster_count))) == expected
