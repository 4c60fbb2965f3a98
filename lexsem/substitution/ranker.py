"""The default ranker: a small network over each candidate's features. `train_ranker.py` in the experiments fits it."""

import numpy as np

from lexsem.kernels.rows import compute_row_products, sum_rows_by_group
from lexsem.models.bundled import load_bundled_model
from lexsem.models.network import FeatureColumns
from lexsem.pack.tables.ppdb_format import LOWEST_SCORE
from lexsem.substitution.context_features import ContextFeatures
from lexsem.text.corpus import assign_ids
from lexsem.text.pos import COARSE_TAGS, OTHER
from lexsem.vectors.nearest import normalize_rows
from lexsem.vectors.space import PMI_SHIFT

# The bundled model was fitted with these values, so changing one requires a refit.
_COSINE_WINDOW_RADIUS = 3  # in tokens
_PMI_WINDOW_RADIUS = 4  # in tokens
_RANK_SMOOTHING = 50  # flattens the differences among the most frequent words
_OUT_OF_VOCABULARY_RANK = 100_000
_MIN_PMI = -4  # the "max PMI" of a candidate that has no content word in its window
_CONTEXT_SCORE_WEIGHT = 8  # of a candidate's mean context cosine, relative to its paraphrase score
_CONTEXT_SCORE_FEATURES = (
    "cosine with the word before",
    "cosine with the word after",
    "cosine with content words before",
    "cosine with content words after",
    "cosine with the sentence",
    "cosine with the topic",
)
_MAX_LOGIT = 50


def predict_vote_shares(features: ContextFeatures) -> np.ndarray:
    """Return each candidate's expected share of the substitutes that annotators would give for its target."""
    (logits,) = load_bundled_model("ranker")(compute_features(features))
    return compute_group_softmax(logits, features.candidates.request_index)


def compute_group_softmax(logits: np.ndarray, group_index: np.ndarray) -> np.ndarray:
    """Return the softmax of `logits` within each group. `group_index` gives the group of each logit."""
    exponentials = np.exp(logits.clip(-_MAX_LOGIT, _MAX_LOGIT), dtype=float)
    group_sums = np.bincount(group_index, exponentials)
    return (exponentials / group_sums[group_index]).astype(np.float32)


def compute_features(features: ContextFeatures) -> FeatureColumns:
    """Return the ranker's input columns, each with a value for each candidate row."""
    cosine_columns = _compute_context_cosine_features(features)
    return {
        **_compute_pair_features(features),
        **cosine_columns,
        **_compute_pmi_features(features),
        **_compute_sense_features(features, cosine_columns),
        **_compute_repetition_features(features),
    }


def _compute_pair_features(features: ContextFeatures) -> FeatureColumns:
    """Compute the features of a candidate and its target that do not depend on the context words."""
    candidates = features.candidates
    matrices = features.candidate_vectors.centred
    target_lemma_ids = candidates.target_lemma_id[candidates.request_index]
    rank = features.candidate_vectors.frequency_rank
    log_rank = np.log(np.where(rank < 0, _OUT_OF_VOCABULARY_RANK, rank + _RANK_SMOOTHING), dtype=np.float32)
    space_counts = np.array([lemma.count(" ") for lemma in candidates.lemmas])
    best_scores = np.full(candidates.request_count, LOWEST_SCORE, np.float32)
    np.maximum.at(best_scores, candidates.request_index, candidates.score)
    columns = {
        "score": candidates.score,
        "score gap to the best": best_scores[candidates.request_index] - candidates.score,
        "is a paraphrase": candidates.score > LOWEST_SCORE,
        "is user-supplied": candidates.is_user_supplied[candidates.request_index],
        "cosine": features.compute_target_products(matrices.specialized),
        "plain cosine": features.compute_target_products(matrices.plain),
        "cosine of contexts": features.compute_target_products(matrices.context),
        "out of vocabulary": rank[candidates.lemma_id] < 0,
        "rank": log_rank[candidates.lemma_id],
        "target's rank": log_rank[target_lemma_ids],
        "word count difference": space_counts[candidates.lemma_id] - space_counts[target_lemma_ids],
    }
    pos_ids = np.array([COARSE_TAGS.index(target.pos) for target in features.contexts.targets])
    row_pos_ids = pos_ids[candidates.request_index]
    for pos_id, pos in enumerate(COARSE_TAGS):
        if pos != OTHER:
            columns[f"part of speech {pos}"] = row_pos_ids == pos_id
    return columns


def _compute_context_cosine_features(features: ContextFeatures) -> FeatureColumns:
    """Compute each candidate's cosine with several weighted sums of the context words.

    A deficit is the amount by which the target's cosine with the same sum exceeds the candidate's, or 0.
    """
    candidates = features.candidates
    contexts = features.contexts
    word_matrices = features.candidate_vectors.centred
    token_matrices = features.context_word_vectors.centred

    distance = contexts.distance
    token_ranks = features.context_word_vectors.frequency_rank[contexts.lemma_id].clip(0)
    # Rare words are more informative. The masks here and below set the weights of the other tokens to 0.
    rarity = contexts.is_content * np.log1p(token_ranks / _RANK_SMOOTHING)
    left_weights = rarity * ((distance >= -_COSINE_WINDOW_RADIUS) & (distance < 0)) / abs(distance)
    right_weights = rarity * ((distance > 0) & (distance <= _COSINE_WINDOW_RADIUS)) / abs(distance)
    sentence_weights = rarity / abs(distance) ** 0.5
    views = {
        "the word before": (word_matrices.plain, token_matrices.context, distance == -1),
        "the word after": (word_matrices.plain, token_matrices.context, distance == 1),
        "content words before": (word_matrices.plain, token_matrices.context, left_weights),
        "content words after": (word_matrices.plain, token_matrices.context, right_weights),
        "the sentence": (word_matrices.plain, token_matrices.context, sentence_weights),
        "the topic": (word_matrices.plain, token_matrices.plain, sentence_weights),
        "synonyms in the sentence": (word_matrices.specialized, token_matrices.specialized, sentence_weights),
    }

    columns = {}
    request_indices = np.arange(candidates.request_count)
    for name, (word_matrix, token_matrix, token_weights) in views.items():
        context_sums = normalize_rows(features.sum_context_vectors(token_matrix, token_weights))
        cosines = compute_row_products(word_matrix, candidates.lemma_id, context_sums, candidates.request_index)
        target_cosines = compute_row_products(word_matrix, candidates.target_lemma_id, context_sums, request_indices)
        columns[f"cosine with {name}"] = cosines
        columns[f"cosine deficit with {name}"] = (target_cosines[candidates.request_index] - cosines).clip(0)
    return columns


def _compute_pmi_features(features: ContextFeatures) -> FeatureColumns:
    """Compute sums and maxima of each candidate's pointwise mutual information (PMI) with the words in its window.

    All are 0 for an out-of-vocabulary candidate.
    """
    row_count = len(features.candidates.lemma_id)
    candidate_rows, token_indices = features.find_window_pairs(_PMI_WINDOW_RADIUS)
    pmi, target_pmi = _estimate_pair_pmi(features, candidate_rows, token_indices)
    distance = features.contexts.distance[token_indices]
    is_content = features.contexts.is_content[token_indices]

    weighted_pmi = pmi * (1 / abs(distance))
    collocate_pmi = weighted_pmi * target_pmi.clip(0)
    masked_terms = {
        "PMI with the word before": pmi * (distance == -1),
        "PMI with the word after": pmi * (distance == 1),
        "PMI with content words": weighted_pmi * is_content,
        "PMI with the target's collocates": collocate_pmi * is_content,
        "PMI with the target's function words": collocate_pmi * ~is_content,
    }
    columns = {name: np.bincount(candidate_rows, terms, row_count) for name, terms in masked_terms.items()}

    max_pmi = np.full(row_count, _MIN_PMI, np.float32)
    np.maximum.at(max_pmi, candidate_rows[is_content], pmi[is_content])
    max_deficit = np.zeros(row_count, np.float32)
    np.maximum.at(max_deficit, candidate_rows[is_content], (target_pmi - pmi)[is_content])
    columns |= {"max PMI": max_pmi, "max PMI deficit": max_deficit}

    has_vector = features.candidate_vectors.frequency_rank[features.candidates.lemma_id] >= 0
    return {name: column * has_vector for name, column in columns.items()}


def _estimate_pair_pmi(
    features: ContextFeatures, candidate_rows: np.ndarray, token_indices: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of a candidate and a context token, return the token's PMI with the candidate and with the target.

    The dot product of a skip-gram word vector and context vector is a shifted PMI. Unlike a cosine, it reflects how
    informative the context word is.
    """
    candidates = features.candidates
    contexts = features.contexts
    word_matrix = features.candidate_vectors.compute_word_matrix()
    context_matrix = features.context_word_vectors.compute_context_matrix()
    candidate_products = compute_row_products(
        word_matrix, candidates.lemma_id[candidate_rows], context_matrix, contexts.lemma_id[token_indices]
    )
    target_products = compute_row_products(
        word_matrix, candidates.target_lemma_id[contexts.request_index], context_matrix, contexts.lemma_id
    )
    return candidate_products + PMI_SHIFT, target_products[token_indices] + PMI_SHIFT


def _compute_sense_features(features: ContextFeatures, cosine_columns: FeatureColumns) -> FeatureColumns:
    """Compute a soft form of sense promotion, which boosts candidates similar to those that fit the context best.

    The prior sense is the mean of a request's candidate vectors, weighted by the softmax of their paraphrase scores.
    The sense shift is the change in that mean when the context scores are added to the paraphrase scores.
    """
    candidates = features.candidates
    matrix = features.candidate_vectors.centred.specialized
    cosine_sums = sum(cosine_columns[name] for name in _CONTEXT_SCORE_FEATURES)
    context_scores = cosine_sums * np.float32(_CONTEXT_SCORE_WEIGHT / len(_CONTEXT_SCORE_FEATURES))
    prior = compute_group_softmax(candidates.score, candidates.request_index)
    posterior = compute_group_softmax(candidates.score + context_scores, candidates.request_index)

    def compute_sense_products(weights: np.ndarray) -> np.ndarray:
        senses = sum_rows_by_group(
            matrix, candidates.lemma_id, candidates.request_index, weights, candidates.request_count
        )
        return compute_row_products(matrix, candidates.lemma_id, senses, candidates.request_index)

    return {
        "cosine with the prior sense": compute_sense_products(prior),
        "cosine with the sense shift": compute_sense_products(posterior - prior),
    }


def _compute_repetition_features(features: ContextFeatures) -> FeatureColumns:
    """Flag each candidate that already occurs in its sentence, or that ends with the next word, as in "look at at"."""
    candidates = features.candidates
    contexts = features.contexts
    last_words = [lemma.rpartition(" ")[2] for lemma in candidates.lemmas]
    vocabulary, word_ids = assign_ids([*candidates.lemmas, *last_words, *contexts.lemmas])
    lemma_count = len(candidates.lemmas)
    candidate_ids = word_ids[candidates.lemma_id]
    last_word_ids = word_ids[lemma_count + candidates.lemma_id]
    token_ids = word_ids[2 * lemma_count :][contexts.lemma_id]

    is_next_token = contexts.distance == 1
    next_token_ids = np.full(candidates.request_count, -1)
    next_token_ids[contexts.request_index[is_next_token]] = token_ids[is_next_token]

    # A key encodes a request and a word. The sentinel -1 is what a search past the last key finds.
    token_keys = np.sort(contexts.request_index * len(vocabulary) + token_ids)
    candidate_keys = candidates.request_index * len(vocabulary) + candidate_ids
    nearest_keys = np.append(token_keys, -1)[np.searchsorted(token_keys, candidate_keys)]
    return {
        "in the sentence": nearest_keys == candidate_keys,
        "repeats the next word": last_word_ids == next_token_ids[candidates.request_index],
    }
