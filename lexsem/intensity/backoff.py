"""Back-off (Cocos et al. 2018): each pair takes the score of the first source that has one."""

import functools
from collections.abc import Iterable, Sequence

import numpy as np

from lexsem.intensity.polarity import compute_agreement
from lexsem.intensity.profiles import Profiles, compute_profiles
from lexsem.intensity.resources import IntensityResources
from lexsem.intensity.sources import SOURCES, PairEvidence

_RESCALED_MEAN = 5
_MIN_RESCALED_MAGNITUDE = 0.1
_REFERENCE_ADJECTIVE_COUNT = 400


def compute_back_off(source_scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each pair's first non-zero score in `source_scores` (sources, words, words), and that source's index.

    For two sources, Cocos et al. (2018) define score(u, v) = score_1(u, v) if that is not 0, else score_2(u, v).
    """
    source_indices = (source_scores != 0).argmax(axis=0)
    return np.take_along_axis(source_scores, source_indices[None], axis=0)[0], source_indices


def rescale_scores(scores: np.ndarray, log_mean: float, log_deviation: float) -> np.ndarray:
    """Return sign(score) × (z + 5), where z is the z-score of log |score|. An outlier still keeps its sign."""
    log_magnitudes = np.log(np.where(scores == 0, 1, np.abs(scores)))
    z_scores = (log_magnitudes - log_mean) / log_deviation
    return np.sign(scores) * (z_scores + _RESCALED_MEAN).clip(_MIN_RESCALED_MAGNITUDE)


class BackOffScorer:
    """Scores pairs by a sequence of sources. It caches the statistics that put the sources on a common scale."""

    def __init__(self, resources: IntensityResources) -> None:
        self._resources = resources
        self._get_log_statistics = functools.cache(self._compute_log_statistics)

    def score_pairs(self, source_names: Sequence[str], profiles: Profiles) -> PairEvidence:
        """Back off through the named sources in order. The scores of a single source are not rescaled."""
        evidence = [SOURCES[name](self._resources, profiles) for name in source_names]
        source_scores = np.array([source.scores for source in evidence])
        if len(source_names) > 1:
            named_scores = zip(source_names, source_scores, strict=True)
            source_scores = np.array(
                [rescale_scores(scores, *self._get_log_statistics(name)) for name, scores in named_scores]
            )
        scores, source_indices = compute_back_off(source_scores)

        def explain_pair(i: int, j: int) -> Iterable[str]:
            if not source_scores[:, i, j].any():
                return [f"no evidence from {' or '.join(source_names)}"]
            return evidence[source_indices[i, j]].explain_pair(i, j)

        in_vocabulary, is_scored = zip(*(self._get_coverage(source, profiles) for source in evidence), strict=True)
        return PairEvidence(scores, explain_pair, np.any(in_vocabulary, axis=0), np.any(is_scored, axis=0))

    def _get_coverage(self, evidence: PairEvidence, profiles: Profiles) -> tuple[np.ndarray, np.ndarray]:
        """Return `in_vocabulary` and `is_scored`. A source that ignores polarity has no score for opposites."""
        if evidence.in_vocabulary is not None and evidence.is_scored is not None:
            return evidence.in_vocabulary, evidence.is_scored
        are_known = np.outer(profiles.is_known, profiles.is_known)
        return are_known, are_known & (compute_agreement(self._resources, profiles) >= 0)

    def _compute_log_statistics(self, source_name: str) -> tuple[float, float]:
        """Return the mean and standard deviation of a source's log |score|.

        They are measured on the most frequent adjectives, so that they do not depend on the query.
        """
        table = self._resources.adjectives
        rows = np.argsort(-table.usage.astype(int), kind="stable")[:_REFERENCE_ADJECTIVE_COUNT]
        profiles = compute_profiles(self._resources, [table.words[row] for row in rows])
        scores = SOURCES[source_name](self._resources, profiles).scores
        log_scores = np.log(scores[scores > 0])
        if not len(log_scores):
            return 0, np.inf
        return log_scores.mean(), log_scores.std() or np.inf
