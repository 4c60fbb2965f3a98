"""The scorers of the SemEval-2010 and SemEval-2013 sense induction tasks."""

import itertools
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import v_measure_score

from lexsem.evaluation.induction import read_key, score_semeval_2010, score_semeval_2013


def make_key(labels):
    """Return a key for one lemma, in which instance i has the sense `labels[i]`."""
    return read_key(f"w.n w.n.{index} s{label}" for index, label in enumerate(labels))


def find_same_label_pairs(labels):
    return {(i, j) for i, j in itertools.combinations(range(len(labels)), 2) if labels[i] == labels[j]}


def read_archived_key(archive, name_suffix):
    member = next(member for member in archive if member.name.endswith(name_suffix))
    return read_key(archive.extractfile(member).read().decode().splitlines())


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=6, max_size=25))
def test_hard_clustering_scores_match_reference_implementations(label_pairs):
    gold_labels, predicted_labels = zip(*label_pairs, strict=True)
    gold_pairs = find_same_label_pairs(gold_labels)
    predicted_pairs = find_same_label_pairs(predicted_labels)
    paired_f_score = 200 * len(gold_pairs & predicted_pairs) / (len(gold_pairs) + len(predicted_pairs))
    v_measure = 100 * v_measure_score(gold_labels, predicted_labels)
    gold_key = make_key(gold_labels)
    assert score_semeval_2010(gold_key, make_key(predicted_labels)) == pytest.approx((paired_f_score, v_measure))
    _, fuzzy_nmi = score_semeval_2013(gold_key, gold_key)
    assert fuzzy_nmi == pytest.approx(100)


@pytest.mark.parametrize(
    ("year", "key_name", "published_scores"),
    [
        (2010, "mfs_all.key", (63.43, 0)),
        (2010, "random1.key", (32.05, 4.56)),
        (2013, "hdp-wsi-sample-50k.key", (48.25, 5.96)),
        (2013, "remove5-add1000.key", (45.07, 3.93)),
    ],
)
def test_the_scorers_reproduce_the_published_scores(data, year, key_name, published_scores):
    with tarfile.open(data / f"wsi/semeval{year}.tar.xz") as archive:
        gold_key = read_archived_key(archive, "/all.key")
        system_key = read_archived_key(archive, key_name)
    score_keys = score_semeval_2010 if year == 2010 else score_semeval_2013
    assert score_keys(gold_key, system_key) == pytest.approx(published_scores, abs=0.011)
