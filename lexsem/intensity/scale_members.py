"""Finds the adjectives that share a word's scale, from the pack alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lexsem.intensity.patterns import count_ordered_matches
from lexsem.intensity.profiles import Profiles, compute_profiles
from lexsem.intensity.resources import IntensityResources
from lexsem.pack.tables.ppdb_format import STRONG_SCORE
from lexsem.text.pos import ADJECTIVE
from lexsem.text.variants import compute_family_keys

_POOL_SIZE = 200
# The weights of the cosines of directions, of specialized vectors and of plain vectors.
_SIMILARITY_COSINE_WEIGHTS = (0.35, 0.05, 0.5)
_OPPOSITION_COSINE_WEIGHTS = (-0.3, 0, 0.65)
_PARAPHRASE_WEIGHT = 0.1
_SHARED_ANTONYM_WEIGHT = 0.2
_PATTERN_WEIGHT = 0.06
_ANTONYM_WEIGHT = 0.25
_LOG_COUNT_WEIGHT = 0.014  # what each doubling of an adjective's count adds to its prior
_MAX_LOG_COUNT = 9
_USAGE_UNITS_PER_DOUBLING = 8
_COMPOUND_PENALTY = 0.12  # for a word such as "cold-eyed"
_MIN_SCORE = 0.25
_MIN_FRACTION_OF_BEST_SCORE = 0.55
_SEED_COUNT = 2  # the first members of a half, which fix its sense


class _CandidatePool(NamedTuple):
    """Gradable adjectives with similar directions.

    `embeddings` are three matrices: their directions, specialized vectors and plain vectors. `prior` is at most 0, and
    penalizes rare words and compounds.
    """

    resources: IntensityResources
    adjectives: list[str]
    embeddings: list[np.ndarray]
    prior: np.ndarray

    @classmethod
    def from_direction(
        cls, resources: IntensityResources, direction: np.ndarray, excluded_words: list[str]
    ) -> _CandidatePool:
        """Collect the adjectives nearest to `direction`, without `excluded_words` and their hyphenated compounds."""
        table = resources.adjectives
        log_counts = np.minimum(table.usage / _USAGE_UNITS_PER_DOUBLING, _MAX_LOG_COUNT)
        prior = _LOG_COUNT_WEIGHT * (log_counts - _MAX_LOG_COUNT)
        cosines = resources.unit_directions @ direction
        costs = np.where(table.usage > 0, -cosines / 2 - prior, np.inf)
        nearest_rows = np.sort(np.argpartition(costs, _POOL_SIZE)[:_POOL_SIZE]).tolist()
        rows = [
            row
            for row in nearest_rows
            if set(table.words[row].split("-")).isdisjoint(excluded_words) and table.words[row] not in excluded_words
        ]
        adjectives = [table.words[row] for row in rows]
        prior = prior[rows] - _COMPOUND_PENALTY * np.array(["-" in adjective for adjective in adjectives])
        return cls(resources, adjectives, [resources.unit_directions[rows], *resources.embed_words(adjectives)], prior)

    def compute_similarity(self, word: str) -> np.ndarray:
        """Score each candidate's similarity to `word`, by cosines, paraphrase score, shared antonyms and patterns."""
        lookup = self.resources.lookup
        shared_antonym_scores = self.resources.antonyms.find_antonym_sharers(word, ADJECTIVE)
        entry = lookup.find_best_entry(word, ADJECTIVE)
        paraphrase_scores = {} if entry is None else lookup.table.get_lemma_scores([entry])[0]
        link_scores = [
            _PARAPHRASE_WEIGHT * max(paraphrase_scores.get(adjective, 0) - STRONG_SCORE, 0)
            + _SHARED_ANTONYM_WEIGHT * shared_antonym_scores.get(adjective, 0)
            for adjective in self.adjectives
        ]
        matches = self.resources.patterns.find_matches([word, *self.adjectives])
        match_counts = count_ordered_matches(matches, len(self.adjectives) + 1)
        pattern_scores = _PATTERN_WEIGHT * np.log1p(match_counts + match_counts.T)[0, 1:]
        return self._sum_cosines(word, _SIMILARITY_COSINE_WEIGHTS) + link_scores + pattern_scores

    def compute_opposition(self, word: str) -> np.ndarray:
        """Score each candidate as an opposite of `word`, which has the reverse direction but similar contexts."""
        antonyms = self.resources.antonyms.get_antonyms(word, ADJECTIVE)
        is_antonym = np.isin(self.adjectives, list(antonyms))
        return self._sum_cosines(word, _OPPOSITION_COSINE_WEIGHTS) + _ANTONYM_WEIGHT * is_antonym

    def select_members(self, relevance: np.ndarray, max_count: int) -> list[str]:
        """Select candidates greedily by `relevance`, with one spelling of each word.

        A candidate must also be similar to the first `_SEED_COUNT` members, so that the half keeps to one sense.
        """
        selected_indices: list[int] = []
        scores = relevance + self.prior
        mean_seed_similarity = np.zeros(len(relevance))
        family_keys = np.array(compute_family_keys(self.adjectives))
        min_score = max(_MIN_SCORE, _MIN_FRACTION_OF_BEST_SCORE * scores.max())
        while len(selected_indices) < max_count and scores.max() >= min_score:
            selected_indices.append(int(scores.argmax()))
            if len(selected_indices) <= _SEED_COUNT:
                seed_similarity = self.compute_similarity(self.adjectives[selected_indices[-1]])
                mean_seed_similarity += (seed_similarity - mean_seed_similarity) / len(selected_indices)
                scores = np.sqrt(relevance.clip(0) * mean_seed_similarity.clip(0)) + self.prior
            scores[np.isin(family_keys, family_keys[selected_indices])] = -np.inf
        return [self.adjectives[index] for index in selected_indices]

    def _sum_cosines(self, word: str, weights: tuple[float, ...]) -> np.ndarray:
        """Return the weighted sum of each candidate's cosines with `word`, over the three `embeddings`."""
        word_embeddings = compute_profiles(self.resources, [word]).directions, *self.resources.embed_words([word])
        cosines = [matrix @ query[0] for matrix, query in zip(self.embeddings, word_embeddings, strict=True)]
        return np.dot(weights, cosines)


def find_half_members(
    resources: IntensityResources, profile: Profiles, max_count: int, opposites: Sequence[str] = ()
) -> list[str]:
    """Return other adjectives on the same half of a scale as the one word in `profile`, best first.

    `opposites` are members of the other half, if those are known. A non-gradable word such as "annual" has no scale.
    """
    adjective = profile.adjectives[0]
    row = resources.adjectives.find_row(adjective)
    if not profile.is_known[0] or (row is not None and not resources.adjectives.usage[row]):
        return []
    pool = _CandidatePool.from_direction(resources, profile.directions[0], [adjective, *opposites])
    similarity = pool.compute_similarity(adjective)
    oppositions = [pool.compute_opposition(opposite) for opposite in opposites[:_SEED_COUNT]]
    relevance = np.mean([similarity, similarity, *oppositions], axis=0)  # the similarity has twice the weight
    return pool.select_members(relevance, max_count)


def find_scale_members(resources: IntensityResources, profile: Profiles, max_half_size: int) -> list[str]:
    """Return other adjectives on both halves of the scale of the one word in `profile`.

    The opposite half is often less ambiguous (cold, icy), so the word's half is selected again to match it.
    """
    same_half = find_half_members(resources, profile, max_half_size)
    if not same_half:
        return []
    seeds = compute_profiles(resources, [*profile.adjectives, *same_half[:_SEED_COUNT]])
    pool = _CandidatePool.from_direction(resources, -seeds.directions.mean(axis=0), [*profile.adjectives, *same_half])
    opposition = np.mean([pool.compute_opposition(seed) for seed in seeds.adjectives], axis=0)
    opposite_half = pool.select_members(opposition, max_half_size)
    return (find_half_members(resources, profile, max_half_size, opposite_half) or same_half) + opposite_half
