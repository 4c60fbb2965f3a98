"""Finds the order that agrees best with pairwise scores, by mixed-integer programming (de Melo & Bansal 2013).

The paper gives each word a position in [0, 1], and links the positions to order variables by big-M constraints. Here
the binary variable `precedes[i, j]` says that i is before j or tied with it, and a weak order is total and transitive.
That relaxation is far tighter, and only the triples that a solution violates have to be added as constraints.
"""

import time

import numpy as np
lazy from scipy.optimize import Bounds, LinearConstraint, milp
lazy from scipy.sparse import csr_array

_UNSCORED_TIE_GAIN = 1e-5  # as a fraction of the largest score; just above the solver's tolerance
_MAX_TRIPLES_PER_ROUND = 5000


def find_best_order(scores: np.ndarray, tie_score: float = 0, time_limit: float = 10) -> tuple[list[list[int]], bool]:
    """Return the groups of tied item indices, weakest first, and whether that order is optimal.

    `scores` is antisymmetric. An order gains `scores[i, j]` if i is before j, and `tie_score` if the two are tied.
    A tie is preferred for a pair with no score. After `time_limit` seconds, the best order so far is returned.
    """
    # The objective is the sum of gains[precedes], which adds the constant `tie_score` for each pair in any order.
    gains = (scores + tie_score) / (np.abs(scores).max(initial=0) or 1)
    gains[scores == 0] += _UNSCORED_TIE_GAIN
    deadline = time.monotonic() + time_limit

    precedes = gains >= 0  # the optimum without transitivity
    constrained_triples = np.zeros((3, 0), int)
    # Each candidate gives every item a level. The first two are fallbacks for a timeout.
    candidates = [scores.sum(axis=0), precedes.sum(axis=0)]
    is_optimal = True
    while is_optimal and (violated_triples := _find_intransitive_triples(precedes)).size:
        constrained_triples = np.hstack([constrained_triples, violated_triples])
        remaining_seconds = deadline - time.monotonic()
        is_optimal = remaining_seconds > 0 and _solve_milp(gains, constrained_triples, precedes, remaining_seconds)
        candidates.append(precedes.sum(axis=0))

    def compute_objective(levels: np.ndarray) -> float:
        return gains[levels[:, None] <= levels].sum()

    best_levels = candidates[-1] if is_optimal else max(candidates, key=compute_objective)
    return [np.flatnonzero(best_levels == level).tolist() for level in np.unique(best_levels)], is_optimal


def _find_intransitive_triples(precedes: np.ndarray) -> np.ndarray:
    """Return columns (a, b, c) where a precedes b and b precedes c, but a does not precede c. Many are subsampled."""
    triples = np.array(np.nonzero(precedes[:, :, None] & precedes & ~precedes[:, None, :]))
    stride = triples.shape[1] // _MAX_TRIPLES_PER_ROUND + 1
    return triples[:, ::stride]


def _solve_milp(gains: np.ndarray, triples: np.ndarray, precedes: np.ndarray, time_limit: float) -> bool:
    """Update `precedes` for the pairs in `triples`, to the best values that are total, and transitive on `triples`.

    Return whether the solver reached the optimum within `time_limit` seconds.
    """
    a, b, c = triples
    is_constrained = np.zeros(gains.shape, bool)
    is_constrained[a, b] = is_constrained[b, c] = is_constrained[a, c] = True
    rows, columns = np.nonzero(is_constrained | is_constrained.T)
    variable_count = len(rows)
    variables = np.zeros(gains.shape, int)  # the index of each constrained pair's variable
    variables[rows, columns] = np.arange(variable_count)

    # Totality: precedes[i, j] + precedes[j, i] >= 1.
    is_upper = rows < columns
    totality_terms = [variables[rows, columns][is_upper], variables[columns, rows][is_upper]]
    totality = LinearConstraint(_build_constraint_matrix(totality_terms, [1, 1], variable_count), lb=1)
    # Transitivity: precedes[a, b] + precedes[b, c] - precedes[a, c] <= 1.
    transitivity_terms = [variables[a, b], variables[b, c], variables[a, c]]
    transitivity = LinearConstraint(_build_constraint_matrix(transitivity_terms, [1, 1, -1], variable_count), ub=1)

    result = milp(
        -gains[rows, columns],
        integrality=1,
        bounds=Bounds(0, 1),
        constraints=[totality, transitivity],
        options={"time_limit": time_limit, "mip_rel_gap": 0, "presolve": False},
    )
    if result.x is not None:
        precedes[rows, columns] = result.x > 0.5
    return bool(result.success)


def _build_constraint_matrix(terms: list[np.ndarray], coefficients: list[int], variable_count: int) -> csr_array:
    """Return a matrix whose row r has `coefficients[t]` in the column `terms[t][r]`, for each term t."""
    row_count = len(terms[0])
    values = np.tile(coefficients, row_count)
    row_offsets = np.arange(row_count + 1) * len(coefficients)
    return csr_array((values, np.transpose(terms).ravel(), row_offsets), (row_count, variable_count))
