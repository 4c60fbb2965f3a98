"""The mixed-integer program that orders items, checked against exhaustive search."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexsem.intensity.ordering import find_best_order


def compute_objective(scores, tie_score, levels):
    """Return the total score of the order that puts item i at `levels[i]`."""
    return sum(
        tie_score if levels[i] == levels[j] else scores[i, j] * np.sign(levels[j] - levels[i])
        for i, j in itertools.combinations(range(len(levels)), 2)
    )


def map_items_to_levels(groups):
    return {item: level for level, group in enumerate(groups) for item in group}


@given(
    seed=st.integers(0, 10**6),
    item_count=st.integers(1, 5),
    tie_score=st.sampled_from([0, 0.4]),
    density=st.sampled_from([0.4, 1]),
)
def test_the_order_is_optimal(seed, item_count, tie_score, density):
    rng = np.random.default_rng(seed)
    shape = item_count, item_count
    upper_triangle = np.triu(rng.normal(size=shape) * (rng.random(shape) < density), 1)
    scores = upper_triangle - upper_triangle.T
    all_orders = itertools.product(range(item_count), repeat=item_count)
    expected = max(compute_objective(scores, tie_score, levels) for levels in all_orders)

    groups, is_optimal = find_best_order(scores, tie_score)

    assert is_optimal
    assert sorted(itertools.chain(*groups)) == list(range(item_count))
    assert compute_objective(scores, tie_score, map_items_to_levels(groups)) == pytest.approx(expected, abs=1e-5)


def test_items_with_no_scores_are_tied():
    assert find_best_order(np.zeros((3, 3))) == ([[0, 1, 2]], True)


def test_a_timeout_returns_a_suboptimal_order():
    upper_triangle = np.triu(np.random.default_rng(0).normal(size=(30, 30)), 1)
    scores = upper_triangle - upper_triangle.T

    groups, is_optimal = find_best_order(scores, time_limit=1e-6)

    levels = map_items_to_levels(groups)
    assert not is_optimal
    assert len(levels) == 30
    assert compute_objective(scores, 0, levels) > 0
