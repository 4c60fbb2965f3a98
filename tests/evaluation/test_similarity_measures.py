"""Tests the measures for word similarity and synonym extraction."""

import math

import numpy as np
import pytest
from scipy.stats import spearmanr

from lexsem.evaluation.retrieval import score_synonym_extraction
from lexsem.evaluation.similarity import RatedPair, compute_spearman, compute_steiger_p_value


@pytest.fixture
def null_samples():
    """2,000 samples of 200 (gold, first system, second system) rows. Both systems correlate 0.5 with the gold."""
    covariance = [[1, 0.5, 0.5], [0.5, 1, 0.8], [0.5, 0.8, 1]]
    return np.random.default_rng(0).multivariate_normal([0, 0, 0], covariance, (2000, 200))


def test_spearman_ranks_an_unknown_word_lowest():
    ratings = [1, 2, 2, 4, 5]
    predictions = [0.1, 0.5, math.nan, 0.5, 0.9]
    pairs = [RatedPair(str(index), "", None, rating) for index, rating in enumerate(ratings)]
    prediction_by_pair = dict(zip(pairs, predictions, strict=True))
    expected = spearmanr(ratings, np.nan_to_num(predictions, nan=-1)).statistic
    assert compute_spearman(pairs, prediction_by_pair.__getitem__) == pytest.approx(expected)


def test_steigers_test_rejects_a_true_null_at_its_nominal_rate(null_samples):
    p_values = np.array([compute_steiger_p_value(*sample.T) for sample in null_samples])
    assert np.mean(p_values < 0.1) == pytest.approx(0.1, abs=0.02)


def test_steigers_test_detects_a_better_system(null_samples):
    gold, first_system, second_system = null_samples[0].T
    assert compute_steiger_p_value(gold, first_system + gold, second_system) < 1e-6


def test_synonym_extraction_scores_match_a_manual_calculation():
    # Word k is the k-th neighbour of word 0, so its synonyms have the ranks 2 and 6.
    angles = np.array([0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6])
    scores = score_synonym_extraction(np.column_stack([np.cos(angles), np.sin(angles)]), {0: {2, 6}})
    expected = {"R-precision": 1 / 2, "MAP": (1 / 2 + 2 / 6) / 2, "P@1": 0, "P@2": 1 / 2, "P@5": 1 / 5}
    np.testing.assert_allclose(scores, [list(expected.values())])
