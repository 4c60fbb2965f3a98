"""Selects the paraphrases to cluster, and turns clusters into senses with a label, a weight and translations.

`membership` is a boolean matrix of shape (cluster_count, word_count). `affinity` is the learned method's matrix
between words, scaled so that 1 is its threshold for linking.
"""

from typing import NamedTuple

import numpy as np

from lexsem.results import Sense
from lexsem.senses.words import WordSet

# Selecting paraphrases, whose scores start at 1.
_MAX_PARAPHRASE_COUNT = 30
_MIN_FRACTION_OF_BEST_SCORE = 0.55
_MIN_PARAPHRASE_COUNT = 6  # this many are selected, however far below the best, if their scores are acceptable
_ACCEPTABLE_SCORE = 2.7
_ACCEPTABLE_SCORE_GAP = 0.5  # a score this close to the best is acceptable too

# Weighting senses.
_SCORE_WEIGHT = 0.05  # the fraction of a sense's weight that comes from scores, if there are translations
# A cluster gets half of its share of a translation if its words align to it this often, relative to the target.
_HALF_SATURATION_RATIO = 0.05
_MIN_TRANSLATION_SHARE = 0.5  # a translation is listed under the sense whose share of it is greater
_MIN_DENOMINATOR = 1e-9

# Choosing labels, in points of paraphrase score.
_TYPICALITY_BONUS = 0.8
_PHRASE_PENALTY = 0.4

# Pruning.
_MINOR_CLUSTER_WEIGHT = 0.1
_MIN_MERGE_AFFINITY = 0.85
_MIN_CLUSTER_WEIGHT = 0.02
_MIN_SINGLETON_WEIGHT = 0.04


class ParaphraseSet(NamedTuple):
    """The paraphrases of a target, best first, with one word for each stem.

    Word k of `words` stands for the texts `spellings[k]`, and has the paraphrase score `scores[k]`.
    """

    words: WordSet
    spellings: list[list[str]]
    scores: np.ndarray


class SenseCluster(NamedTuple):
    """A sense, and the indices of its translations among those of the target."""

    sense: Sense
    translation_indices: np.ndarray


def count_paraphrases_to_cluster(scores: np.ndarray) -> int:
    """Return how many paraphrases to cluster, given their descending `scores`. The tail is mostly misalignment."""
    best_score = scores[:1]  # a slice, because `scores` may be empty
    strong_count = int((scores - 1 >= _MIN_FRACTION_OF_BEST_SCORE * (best_score - 1)).sum())
    acceptable_count = int((scores >= np.minimum(_ACCEPTABLE_SCORE, best_score - _ACCEPTABLE_SCORE_GAP)).sum())
    return min(max(strong_count, _MIN_PARAPHRASE_COUNT), acceptable_count, _MAX_PARAPHRASE_COUNT)


def build_sense_clusters(
    paraphrase_set: ParaphraseSet, membership: np.ndarray, affinity: np.ndarray | None = None
) -> list[SenseCluster]:
    """Return the clusters as senses, in descending order of weight.

    A sense's label is its first word: the one with the highest score or, given `affinity`, a more typical one.
    """
    weights, translation_shares = _compute_sense_weights(paraphrase_set, membership)
    clusters = []
    for cluster_index in np.argsort(-weights, kind="stable").tolist():
        word_indices = np.flatnonzero(membership[cluster_index])
        if affinity is not None and len(word_indices) > 2:
            label_index = _choose_label(paraphrase_set, word_indices, affinity)
            word_indices = np.append(label_index, word_indices[word_indices != label_index])
        texts = []
        for word_index in word_indices.tolist():
            texts += paraphrase_set.spellings[word_index]
        sense = Sense(texts[0], paraphrase_set.words.pos, texts, float(weights[cluster_index]))
        translation_indices = np.flatnonzero(translation_shares[cluster_index] > _MIN_TRANSLATION_SHARE)
        clusters.append(SenseCluster(sense, translation_indices))
    return clusters


def _choose_label(paraphrase_set: ParaphraseSet, word_indices: np.ndarray, affinity: np.ndarray) -> int:
    """Return the one of `word_indices` that best combines a high score, affinity to the rest, and being one word."""
    cluster_affinity = affinity[np.ix_(word_indices, word_indices)]
    typicality = (cluster_affinity.sum(axis=1) - cluster_affinity.diagonal()) / (len(word_indices) - 1)
    is_phrase = np.array([" " in paraphrase_set.words.lemmas[index] for index in word_indices.tolist()])
    bonuses = _TYPICALITY_BONUS * typicality / typicality.mean()
    penalties = np.where(is_phrase, _PHRASE_PENALTY, 0)
    return word_indices[(paraphrase_set.scores[word_indices] + bonuses - penalties).argmax()]


def _compute_sense_weights(paraphrase_set: ParaphraseSet, membership: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each cluster's weight, and its share of each translation of the target. The weights sum to 1.

    Each translation is divided among the clusters whose words also have it, in proportion to those words' strengths
    and the square roots of their alignment counts.
    """
    target_counts = paraphrase_set.words.target_translations.counts
    shared_counts = paraphrase_set.words.shared_translation_counts
    strengths = np.exp(2 * paraphrase_set.scores.astype(float))
    translation_shares = (membership * strengths) @ np.sqrt(shared_counts)
    cluster_counts = membership @ shared_counts
    saturation = cluster_counts / (cluster_counts + _HALF_SATURATION_RATIO * target_counts)
    translation_shares *= saturation / translation_shares.sum(axis=0).clip(_MIN_DENOMINATOR)

    cluster_strengths = membership @ strengths
    occurrence_counts = translation_shares @ target_counts
    score_weights = _SCORE_WEIGHT * cluster_strengths / cluster_strengths.sum()
    translation_weights = (1 - _SCORE_WEIGHT) * occurrence_counts / max(occurrence_counts.sum(), 1)
    weights = score_weights + translation_weights
    return weights / weights.sum(), translation_shares


def prune_minor_clusters(paraphrase_set: ParaphraseSet, membership: np.ndarray, affinity: np.ndarray) -> np.ndarray:
    """Merge each low-weight cluster into a similar one if there is any, and then drop those of negligible weight.

    A small cluster far from the rest is a rare sense. One near another cluster is mostly that sense's general words.
    """
    membership = membership.copy()
    while len(membership) > 1:
        weights, _ = _compute_sense_weights(paraphrase_set, membership)
        sizes = membership.sum(axis=1)
        mean_affinity = membership @ affinity @ membership.T / np.outer(sizes, sizes) * (1 - np.eye(len(membership)))
        is_minor = weights < _MINOR_CLUSTER_WEIGHT
        merge_scores = mean_affinity * is_minor[:, None]  # the mask zeroes the rows of the other clusters
        source, destination = divmod(int(merge_scores.argmax()), len(membership))
        if not is_minor[source] or mean_affinity[source, destination] < _MIN_MERGE_AFFINITY:
            min_weights = np.where(sizes > 1, _MIN_CLUSTER_WEIGHT, _MIN_SINGLETON_WEIGHT)
            return membership[weights >= np.minimum(min_weights, weights.max())]
        membership[destination] |= membership[source]
        membership = np.delete(membership, source, axis=0)
    return membership
