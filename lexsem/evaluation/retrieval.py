"""Synonym extraction, scored as retrieval (Ferret 2018)."""

from collections.abc import Collection, Mapping

import numpy as np

_PRECISION_CUTOFFS = (1, 2, 5)
_QUERY_BATCH_SIZE = 500

MEASURES = ["R-prec", "MAP", *(f"P@{cutoff}" for cutoff in _PRECISION_CUTOFFS)]


def score_synonym_extraction(unit_vectors: np.ndarray, synonyms: Mapping[int, Collection[int]]) -> np.ndarray:
    """Return a row of `MEASURES` for each query in `synonyms`, which maps a row of `unit_vectors` to its synonyms.

    A query ranks all the other rows by cosine. A synonym that ties with other rows is ranked after them.
    """
    queries = list(synonyms)
    scores = []
    for start in range(0, len(queries), _QUERY_BATCH_SIZE):
        batch = queries[start : start + _QUERY_BATCH_SIZE]
        for query, cosines in zip(batch, unit_vectors[batch] @ unit_vectors.T, strict=True):
            cosines[query] = -np.inf
            synonym_cosines = cosines[list(synonyms[query]), None]
            scores.append(_score_ranks(np.sort((cosines >= synonym_cosines).sum(axis=1))))
    return np.array(scores)


def _score_ranks(ranks: np.ndarray) -> list[float]:
    """Return the `MEASURES` of one query, from the sorted one-based ranks of its synonyms."""
    r_precision = (ranks <= len(ranks)).sum() / len(ranks)
    average_precision = (np.arange(1, len(ranks) + 1) / ranks).mean()
    return [r_precision, average_precision, *((ranks <= cutoff).sum() / cutoff for cutoff in _PRECISION_CUTOFFS)]
