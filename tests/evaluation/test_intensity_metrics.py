"""The metrics for scales and indirect answers, on examples that can be computed by hand."""

import pytest
from scipy.stats import spearmanr

from lexsem.evaluation.intensity import compute_coverage_and_accuracy, compute_scale_agreement, score_answers

GOLD_SCALES = [[["a"], ["b", "c"]], [["x"], ["y"]]]


def test_scale_agreement_of_the_alphabetical_order():
    agreement = compute_scale_agreement(GOLD_SCALES, lambda words: [[word] for word in words])
    assert agreement.accuracy == pytest.approx(3 / 4)
    assert agreement.tau == pytest.approx((3 * 2 / 6**0.5 + 1) / 4)
    assert agreement.rho == pytest.approx(spearmanr([0, 1, 1, 0, 1], [0, 1, 2, 0, 1]).statistic)


def test_coverage_and_accuracy_ignore_gold_ties():
    scores = {("a", "b"): 1, ("a", "c"): 0, ("x", "y"): -1}
    coverage, accuracy = compute_coverage_and_accuracy(GOLD_SCALES, lambda *pair: scores[pair])
    assert coverage == pytest.approx(2 / 3)
    assert accuracy == pytest.approx(1 / 2)


def test_scores_of_the_always_yes_baseline():
    accuracy, _, _, f_score = score_answers(["yes"] * 85 + ["no"] * 38, ["yes"] * 123)
    assert accuracy == pytest.approx(0.691, abs=1e-3)
    assert f_score == pytest.approx(0.409, abs=1e-3)
