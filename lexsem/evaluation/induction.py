"""The answer keys and metrics of word sense induction: SemEval-2010 task 14 and SemEval-2013 task 13.

A rating matrix has a row for each instance of one lemma, and a column for each sense.
"""

from collections.abc import Iterable, Mapping

import numpy as np

from lexsem.evaluation.senses import compute_v_measure

Ratings = Mapping[str, Mapping[str, float]]  # for each instance of one lemma, how well each sense applies
Key = Mapping[str, Ratings]  # by lemma

_RATING_BIN_COUNT = 10


def read_key(lines: Iterable[str]) -> Key:
    """Parse lines such as `add.v add.v.13 sense/4 other/2`. Each instance's ratings are scaled to a maximum of 1."""
    key: dict[str, dict[str, dict[str, float]]] = {}
    for lemma, instance, *fields in filter(None, map(str.split, lines)):
        ratings = {}
        for field in fields:
            sense, _, rating = field.partition("/")
            ratings[sense] = float(rating or 1)
        scaled_ratings = {sense: rating / max(ratings.values()) for sense, rating in ratings.items()}
        key.setdefault(lemma, {})[instance] = scaled_ratings
    return key


def score_semeval_2010(gold_key: Key, predicted_key: Key) -> tuple[float, float]:
    """Return paired F and V-measure in percent, for each instance's best sense. Lemmas are weighted by instances."""
    lemma_scores = []
    for lemma, gold_ratings in gold_key.items():
        instances = list(gold_ratings)
        gold = _select_best_senses(_build_rating_matrix(gold_ratings, instances))
        predicted = _select_best_senses(_build_rating_matrix(predicted_key[lemma], instances))
        shared_pair_count = _count_pairs(gold.T @ predicted)
        total_pair_count = _count_pairs(gold.sum(axis=0)) + _count_pairs(predicted.sum(axis=0))
        paired_f = 2 * shared_pair_count / max(total_pair_count, 1)
        lemma_scores.append([paired_f, compute_v_measure(_list_clusters(gold), _list_clusters(predicted))])
    instance_counts = [len(ratings) for ratings in gold_key.values()]
    mean_paired_f, mean_v_measure = 100 * np.average(lemma_scores, axis=0, weights=instance_counts)
    return float(mean_paired_f), float(mean_v_measure)


def score_semeval_2013(gold_key: Key, predicted_key: Key) -> tuple[float, float]:
    """Return fuzzy B-Cubed and fuzzy NMI (Jurgens & Klapaftis 2013) in percent. All lemmas have the same weight.

    As in the task's published figures, an instance that the gold key lacks counts against a system that labels it.
    """
    lemma_scores = []
    for lemma, gold_ratings in gold_key.items():
        instances = list({**gold_ratings, **predicted_key[lemma]})
        gold = _build_rating_matrix(gold_ratings, instances)
        predicted = _build_rating_matrix(predicted_key[lemma], instances)
        recall = _sum_b_cubed(gold, predicted) / len(gold_ratings)
        precision = _sum_b_cubed(predicted, gold) / len(gold_ratings)
        lemma_scores.append([recall, precision, _compute_fuzzy_nmi(gold, predicted)])
    mean_recall, mean_precision, mean_nmi = 100 * np.mean(lemma_scores, axis=0)
    return float(2 * mean_precision * mean_recall / (mean_precision + mean_recall or 1)), float(mean_nmi)


def _build_rating_matrix(ratings: Ratings, instances: Iterable[str]) -> np.ndarray:
    """Return the rating matrix of `instances`. One that `ratings` lacks has a row of zeros."""
    rows = [ratings.get(instance, {}) for instance in instances]
    senses = sorted(set().union(*rows))
    return np.array([[row.get(sense, 0) for sense in senses] for row in rows], float)


def _select_best_senses(ratings: np.ndarray) -> np.ndarray:
    """Return a one-hot rating matrix of each instance's highest-rated sense."""
    return np.eye(ratings.shape[1])[ratings.argmax(axis=1)]


def _list_clusters(ratings: np.ndarray) -> list[set[str]]:
    """Return the row numbers of each sense's instances, as strings."""
    return [set(np.flatnonzero(column).astype(str).tolist()) for column in ratings.T]


def _count_pairs(cluster_sizes: np.ndarray) -> float:
    """Return the number of unordered pairs within clusters of these sizes."""
    return float((cluster_sizes * (cluster_sizes - 1)).sum() / 2)


def _sum_b_cubed(reference: np.ndarray, comparison: np.ndarray) -> float:
    """Return the sum over instances of the mean fraction of their agreement in `reference` that `comparison` keeps."""
    reference_agreement = _compute_instance_agreement(reference)
    shared_agreement = np.minimum(reference_agreement, _compute_instance_agreement(comparison))
    has_agreement = reference_agreement > 0
    fractions = shared_agreement / np.where(has_agreement, reference_agreement, 1)
    return float(np.sum(fractions.sum(axis=1) / has_agreement.sum(axis=1).clip(1)))


def _compute_instance_agreement(ratings: np.ndarray) -> np.ndarray:
    """Return, for each two distinct instances, the sum over their shared senses of 1 - |difference of ratings|."""
    agreement = sum(np.outer(column > 0, column > 0) * (1 - abs(column[:, None] - column)) for column in ratings.T)
    return agreement * (1 - np.eye(len(ratings)))


def _compute_fuzzy_nmi(gold: np.ndarray, predicted: np.ndarray) -> float:
    """Return Lancichinetti et al.'s normalized mutual information for overlapping clusters, on binned ratings."""
    max_entropy = max(sum(map(_compute_joint_entropy, ratings.T)) for ratings in (gold, predicted))
    if not max_entropy:
        return 1.0
    return (_sum_mutual_information(gold, predicted) + _sum_mutual_information(predicted, gold)) / 2 / max_entropy


def _sum_mutual_information(ratings: np.ndarray, candidate_ratings: np.ndarray) -> float:
    """Return the sum over the senses in `ratings` of the highest mutual information with a candidate sense."""

    def compute_best_information(sense: np.ndarray) -> float:
        information = (
            _compute_joint_entropy(sense) + _compute_joint_entropy(candidate) - _compute_joint_entropy(sense, candidate)
            for candidate in candidate_ratings.T
            if _are_positively_associated(sense, candidate)
        )
        return max(information, default=0)

    return sum(map(compute_best_information, ratings.T))


def _are_positively_associated(first_sense: np.ndarray, second_sense: np.ndarray) -> bool:
    """Return whether two senses tend to coincide. A sense's complement has high mutual information with it too."""
    cells = 2 * (first_sense > 0) + (second_sense > 0)  # of the 2 x 2 contingency table
    probabilities = np.bincount(cells, minlength=4) / len(first_sense)
    neither, only_second, only_first, both = _compute_entropy_terms(probabilities)
    return neither + both >= only_first + only_second


def _compute_joint_entropy(*senses: np.ndarray) -> float:
    """Return the joint entropy of one or more columns of a rating matrix, after binning."""
    bin_edges = np.arange(1, _RATING_BIN_COUNT) / _RATING_BIN_COUNT
    bins = [np.searchsorted(bin_edges, sense) for sense in senses]
    counts = np.bincount(np.ravel_multi_index(bins, [_RATING_BIN_COUNT] * len(bins)))
    return float(_compute_entropy_terms(counts / len(senses[0])).sum())


def _compute_entropy_terms(probabilities: np.ndarray) -> np.ndarray:
    """Return -p log p for each probability, which is 0 for p = 0."""
    return -probabilities * np.log(np.where(probabilities > 0, probabilities, 1))
