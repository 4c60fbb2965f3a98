"""The substitution metrics, on examples computed by hand."""

from collections import Counter

import pytest

from lexsem.evaluation.substitution import compute_gap, compute_swords_f


def test_gap_weights_precision_by_votes():
    votes = Counter({"smart": 3, "clever": 1})
    assert compute_gap(votes, ["smart", "clever", "wet"]) == 1
    assert compute_gap(votes, ["clever", "wet", "smart"]) == pytest.approx((1 + 4 / 3) / (3 + 4 / 2))


def test_swords_f_pools_over_targets():
    assert compute_swords_f([{"a", "b", "c"}, {"d"}], [["a", "x", "b"], []], k=2) == pytest.approx(200 / (2 + 3))
