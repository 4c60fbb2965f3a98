"""Sense clustering keeps its quality on the gold sets. This test needs $LEXSEM_DATA."""

import pytest

from lexsem.evaluation import senses


@pytest.mark.parametrize(
    ("name", "min_paired_f", "min_v_measure"), [("crowdclusters", 0.52, 0.42), ("wordnetplus", 0.38, 0.52)]
)
def test_sense_clustering_quality(data, starter, name, min_paired_f, min_v_measure):
    def cluster_target(target):
        return [sense.words for sense in starter.cluster(target.words, target.lemma, target.pos)]

    targets = senses.read_targets(data / f"senses/{name}.gold", data / f"senses/{name}.ppsets")
    paired_f, v_measure = senses.scores(targets, cluster_target)
    assert paired_f > min_paired_f
    assert v_measure > min_v_measure
