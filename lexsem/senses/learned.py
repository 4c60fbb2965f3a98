"""The default method: predict the probability that two paraphrases share a sense, and apply average linkage.

`experiments/training/train_senses.py` fits the model.
"""

import numpy as np

from lexsem.models.bundled import load_bundled_model
from lexsem.models.network import Network, compute_sigmoid
from lexsem.senses.similarities import compute_sim_ppdb, compute_sim_ppdb_cos
from lexsem.senses.words import Directions, WordSet, compute_pairwise_cosines
from lexsem.text.pos import NOUN

# Two clusters merge if their mean probability reaches the base threshold plus a fraction of the mean over all pairs.
# The first term keeps a monosemous word in one cluster. The second adapts to words whose paraphrases are all similar
# or all dissimilar.
_BASE_LINK_THRESHOLD = 0.13
_MEAN_PROBABILITY_WEIGHT = 0.6
# The bitext separates two words if each shares translations with the target, but not the same ones, and they are not
# paraphrases of each other. Their probability is then multiplied by a discount. It is stronger with external vectors,
# so that a pack's own bitext can overrule vectors that were not trained on it.
_SEPARATION_DISCOUNT = 0.8
_SEPARATION_DISCOUNT_WITH_EXTERNAL_VECTORS = 0.45
DISCOUNT_KEY = "discount"  # stored with the features, but not an input of the network


def compute_pair_features(words: WordSet, has_external_vectors: bool = False) -> dict[str, np.ndarray]:
    """Return a (word_count, word_count) matrix for each feature. Features from a part that the pack lacks are zero."""
    word_count = len(words)
    if words.vectors is None:
        directions = Directions(*np.zeros((len(Directions._fields), word_count + 1, 1), np.float32))
    else:
        directions = words.directions
    word_vectors = directions.specialized[:-1]
    target_vector = directions.specialized[-1]
    has_vector = word_vectors.any(axis=1)
    target_cosines = word_vectors @ target_vector
    cosines = word_vectors @ word_vectors.T
    paraphrase_scores = compute_sim_ppdb(words)
    # Only the target's translations count. "Glitch" and "error" both share "Fehler" with "bug", and their other
    # translations say nothing about the senses of "bug".
    translation_similarity = np.sqrt(compute_pairwise_cosines(np.sqrt(words.shared_translation_counts)))
    similarities = {
        "paraphrase": paraphrase_scores,
        "paraphrase cosine": np.sqrt(compute_sim_ppdb_cos(words)),
        "translations shared with the target": translation_similarity,
        "cosine": cosines,
        "cosine without the target": compute_pairwise_cosines(word_vectors - np.outer(target_cosines, target_vector)),
        "cosine without the mean": compute_pairwise_cosines(
            word_vectors - np.outer(has_vector, word_vectors.mean(axis=0))
        ),
        "plain cosine": compute_pairwise_cosines(directions.plain[:-1]),
        "cosine of contexts": compute_pairwise_cosines(directions.contexts[:-1]),
    }

    is_in_table = words.entries >= 0
    shares_translation = words.shared_translation_counts.any(axis=1)
    both_share_translation = np.outer(shares_translation, shares_translation)
    is_separated = both_share_translation & (translation_similarity + paraphrase_scores == 0)
    discount = _SEPARATION_DISCOUNT_WITH_EXTERNAL_VECTORS if has_external_vectors else _SEPARATION_DISCOUNT
    centrality = cosines.mean(axis=1)
    return similarities | {
        DISCOUNT_KEY: np.where(is_separated, discount, 1),
        "has vectors": np.outer(has_vector, has_vector),
        "in the table": np.outer(is_in_table, is_in_table),
        "shares a translation": both_share_translation,
        "similarity profile correlation": _correlate_similarity_profiles(list(similarities.values())),
        "max cosine with the target": np.maximum.outer(target_cosines, target_cosines),
        "min cosine with the target": np.minimum.outer(target_cosines, target_cosines),
        "centrality": np.add.outer(centrality, centrality),
        "mean cosine": np.full((word_count, word_count), cosines.mean()),
        "nouns": np.full((word_count, word_count), words.pos == NOUN),
    }


def _correlate_similarity_profiles(similarities: list[np.ndarray]) -> np.ndarray:
    """Return the Pearson correlations between the rows of the summed `similarities`.

    A word's similarity to itself is first replaced by its highest similarity to another word.
    """
    word_count = len(similarities[0])
    profiles = sum(similarities) * (1 - np.eye(word_count, dtype=np.float32))
    profiles[np.diag_indices(word_count)] = profiles.max(axis=1)
    return compute_pairwise_cosines(profiles - profiles.mean(axis=1)[:, None])


def predict_same_sense_probabilities(features: dict[str, np.ndarray], network: Network | None = None) -> np.ndarray:
    """Return the discounted probability that each two words share a sense. `network` defaults to the bundled model."""
    network = network or load_bundled_model("senses")
    logits = network({name: matrix.ravel() for name, matrix in features.items()})
    discounts = features[DISCOUNT_KEY]
    return compute_sigmoid(logits.reshape(discounts.shape)) * discounts


def scale_by_link_threshold(probabilities: np.ndarray) -> np.ndarray:
    """Divide `probabilities` by the threshold for merging two clusters, so that the threshold becomes 1."""
    word_count = len(probabilities)
    pair_count = max(word_count * (word_count - 1), 1)
    off_diagonal_sum = probabilities.sum() - probabilities.trace()
    return probabilities / (_BASE_LINK_THRESHOLD + _MEAN_PROBABILITY_WEIGHT * off_diagonal_sum / pair_count)


def cluster_by_average_linkage(affinity: np.ndarray) -> np.ndarray:
    """Merge clusters while the highest mean affinity between two is at least 1, and return each word's label.

    A label is the index of one word of the cluster.
    """
    word_count = len(affinity)
    mean_affinity = affinity - np.diag(np.full(word_count, np.inf))
    sizes = np.ones(word_count)
    labels = np.arange(word_count)
    for _ in range(word_count - 1):
        destination, source = divmod(int(mean_affinity.argmax()), word_count)
        if mean_affinity[destination, source] < 1:
            break
        merged_size = sizes[destination] + sizes[source]
        affinity_sums = sizes[destination] * mean_affinity[destination] + sizes[source] * mean_affinity[source]
        mean_affinity[destination] = mean_affinity[:, destination] = affinity_sums / merged_size
        mean_affinity[source] = mean_affinity[:, source] = -np.inf
        sizes[destination] = merged_size
        labels[labels == source] = destination
    return labels
