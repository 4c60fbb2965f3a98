"""Predicts the probability that a reader accepts a close paraphrase in a sentence.

`experiments/training/train_augmenter.py` fits the model. Augmentation scores a few words in every sentence, and the
substitution ranker's features cost a millisecond of NumPy calls however few the words are. So this model has fewer
features, which one kernel computes.
"""

from typing import NamedTuple

import numpy as np

from lexsem.applications.augmentation.trials import OTHER_POS_ID
from lexsem.kernels.compilation import compile_inline, compile_kernel
from lexsem.kernels.simd import LANES
from lexsem.kernels.tiles import dot_rows
from lexsem.models.bundled import load_bundled_model
from lexsem.models.network import compute_sigmoid
from lexsem.text.pos import COARSE_TAGS, OTHER
from lexsem.vectors.space import PMI_SHIFT, ScaledMatrix, Vectors

# PMI is pointwise mutual information. A deficit is the target's value minus the choice's.
_POS_FEATURE_NAMES = tuple(f"part of speech {pos}" for pos in COARSE_TAGS if pos != OTHER)
FEATURE_NAMES = (
    "score",
    "score gap to the best",
    "out of vocabulary",
    "rank",
    "target's rank",
    "in the sentence",
    *_POS_FEATURE_NAMES,
    "cosine",
    "plain cosine",
    "cosine of contexts",
    "cosine with the sentence",
    "cosine with the topic",
    "PMI with the word before",
    "PMI with the word after",
    "cosine with the sentence, deficit",
    "cosine with the topic, deficit",
    "PMI with the word before, deficit",
    "PMI with the word after, deficit",
    "PMI with content words",
    "PMI with the target's collocates",
    "PMI with the target's function words",
    "max PMI",
    "max PMI deficit",
)
_FEATURE_COUNT = len(FEATURE_NAMES)

# The rows of the feature matrix. Numba compiles these as constants.
_SCORE_ROW = FEATURE_NAMES.index("score")
_SCORE_GAP_ROW = FEATURE_NAMES.index("score gap to the best")
_OUT_OF_VOCABULARY_ROW = FEATURE_NAMES.index("out of vocabulary")
_RANK_ROW = FEATURE_NAMES.index("rank")
_TARGET_RANK_ROW = FEATURE_NAMES.index("target's rank")
_IN_SENTENCE_ROW = FEATURE_NAMES.index("in the sentence")
_POS_ROWS = tuple(map(FEATURE_NAMES.index, _POS_FEATURE_NAMES))  # indexed by a token's `pos_id`
_COSINE_ROW = FEATURE_NAMES.index("cosine")
_PLAIN_COSINE_ROW = FEATURE_NAMES.index("plain cosine")
_CONTEXT_COSINE_ROW = FEATURE_NAMES.index("cosine of contexts")
_SENTENCE_COSINE_ROW = FEATURE_NAMES.index("cosine with the sentence")
_TOPIC_COSINE_ROW = FEATURE_NAMES.index("cosine with the topic")
_LEFT_PMI_ROW = FEATURE_NAMES.index("PMI with the word before")
_RIGHT_PMI_ROW = FEATURE_NAMES.index("PMI with the word after")
_SENTENCE_COSINE_DEFICIT_ROW = FEATURE_NAMES.index("cosine with the sentence, deficit")
_TOPIC_COSINE_DEFICIT_ROW = FEATURE_NAMES.index("cosine with the topic, deficit")
_LEFT_PMI_DEFICIT_ROW = FEATURE_NAMES.index("PMI with the word before, deficit")
_RIGHT_PMI_DEFICIT_ROW = FEATURE_NAMES.index("PMI with the word after, deficit")
_CONTENT_PMI_ROW = FEATURE_NAMES.index("PMI with content words")
_COLLOCATE_PMI_ROW = FEATURE_NAMES.index("PMI with the target's collocates")
_FUNCTION_WORD_PMI_ROW = FEATURE_NAMES.index("PMI with the target's function words")
_MAX_PMI_ROW = FEATURE_NAMES.index("max PMI")
_MAX_PMI_DEFICIT_ROW = FEATURE_NAMES.index("max PMI deficit")

# The bundled model was fitted with these values, so changing one requires a refit.
_WINDOW_RADIUS = 5  # in tokens
_RANK_SMOOTHING = 50  # flattens the differences among the most frequent words
_OUT_OF_VOCABULARY_RANK = 100_000
_MIN_PMI = -4.0  # the "max PMI" of a choice that has no content word in its window
_MIN_NORM = 1e-9

# The kernel copies vectors into the rows of a buffer. A word takes a block of four rows, at these offsets:
_SPECIALIZED = 0  # the specialised word vector, centred and normalised
_PLAIN = 1  # the skip-gram word vector, centred and normalised
_CONTEXT = 2  # the skip-gram context vector, centred and normalised
_RAW = 3  # the skip-gram word vector, as trained
_BLOCK_SIZE = 4
# The rows of the buffer. Calls wrap them in np.int64, or Numba would compile the callee once for each literal.
_CHOICE_BLOCK = 0
_TARGET_BLOCK = _CHOICE_BLOCK + _BLOCK_SIZE
_SENTENCE_SUM = _TARGET_BLOCK + _BLOCK_SIZE  # the normalised weighted sum of the window's context vectors
_TOPIC_SUM = _SENTENCE_SUM + 1  # the same for the window's word vectors
_SCRATCH = _TOPIC_SUM + 1
_WINDOW_CENTRE = _SCRATCH + 1 + _WINDOW_RADIUS  # plus a token's distance from the target: its raw context vector
_BUFFER_ROW_COUNT = _WINDOW_CENTRE + _WINDOW_RADIUS + 1


class VectorMatrices(NamedTuple):
    """The three vector spaces of one vocabulary, in a form that a kernel can take."""

    specialized: ScaledMatrix
    plain: ScaledMatrix
    context: ScaledMatrix

    @classmethod
    def from_vectors(cls, vectors: Vectors) -> VectorMatrices:
        """Return the matrices of `vectors`. If they have no context vectors, use the plain word vectors instead."""
        context_vectors = vectors.paired_contexts or vectors.plain
        return cls(vectors.scaled_matrix, vectors.plain.scaled_matrix, context_vectors.scaled_matrix)


def predict_probabilities(features: np.ndarray) -> np.ndarray:
    """Return the acceptance probability for each column of `features`, which is overwritten."""
    (logits,) = load_bundled_model("accepted", FEATURE_NAMES).predict_matrix(features)
    return compute_sigmoid(logits)


@compile_kernel
def compute_features(
    matrices: VectorMatrices, tokens: np.ndarray, text_offsets: np.ndarray, trials: np.ndarray
) -> np.ndarray:
    """Return a matrix with a row for each of `FEATURE_NAMES`, and a column for each trial.

    Text k has `tokens[text_offsets[k]:text_offsets[k + 1]]`. The trials of one token must be consecutive and start with
    choice 0, which loads the vectors of the target and its window for all of them.
    """
    features = np.empty((_FEATURE_COUNT, len(trials)), np.float32)
    padded_dimension = (len(matrices.plain.centre) + LANES - 1) // LANES * LANES
    buffer = np.zeros((_BUFFER_ROW_COUNT, padded_dimension), np.float32)
    for column, trial in enumerate(trials):
        text_tokens = tokens[text_offsets[trial.text_index] : text_offsets[trial.text_index + 1]]
        target_index = int(np.int64(trial.token_index))
        target = text_tokens[target_index]
        if trial.choice_index == 0:
            _load_word_block(matrices, target.vector_row, buffer, np.int64(_TARGET_BLOCK))
            _load_window(matrices, text_tokens, target_index, buffer)
        _load_word_block(matrices, target.choice_vector_rows[trial.choice_index], buffer, np.int64(_CHOICE_BLOCK))
        _write_lexical_features(features, column, text_tokens, target_index, trial.choice_index)
        _write_target_cosines(features, column, buffer)
        _write_context_features(features, column, buffer)
        _write_collocation_features(features, column, buffer, text_tokens, target_index)
    return features


@compile_inline
def _write_lexical_features(
    features: np.ndarray, column: int, tokens: np.ndarray, target_index: int, choice_index: int
) -> None:
    """Write the features that need no vector: paraphrase score, frequency, repetition and part of speech."""
    target = tokens[target_index]
    vector_row = target.choice_vector_rows[choice_index]
    score = target.choice_scores[choice_index]
    is_in_window = False
    window_start, window_end = _get_window_bounds(tokens, target_index)
    for token_index in range(window_start, window_end):
        if vector_row >= 0 and tokens[token_index].vector_row == vector_row:
            is_in_window = True
    features[_SCORE_ROW, column] = score
    features[_SCORE_GAP_ROW, column] = target.choice_scores[0] - score
    features[_OUT_OF_VOCABULARY_ROW, column] = vector_row < 0
    features[_RANK_ROW, column] = _compute_log_rank(vector_row)
    features[_TARGET_RANK_ROW, column] = _compute_log_rank(target.vector_row)
    features[_IN_SENTENCE_ROW, column] = is_in_window
    for pos_id, feature_row in enumerate(_POS_ROWS):
        features[feature_row, column] = target.pos_id == pos_id


@compile_inline
def _write_target_cosines(features: np.ndarray, column: int, buffer: np.ndarray) -> None:
    """Write the cosine of the choice with the target, in each of the three vector spaces."""
    for feature_row, space in (_COSINE_ROW, _SPECIALIZED), (_PLAIN_COSINE_ROW, _PLAIN), (_CONTEXT_COSINE_ROW, _CONTEXT):
        features[feature_row, column] = dot_rows(buffer, _CHOICE_BLOCK + space, buffer, _TARGET_BLOCK + space)


@compile_inline
def _write_context_features(features: np.ndarray, column: int, buffer: np.ndarray) -> None:
    """Write how well the choice fits the window and the adjacent words, and how much better the target fits them."""
    sentence_cosine, topic_cosine, left_pmi, right_pmi = _compute_context_fit(buffer, _CHOICE_BLOCK)
    features[_SENTENCE_COSINE_ROW, column] = sentence_cosine
    features[_TOPIC_COSINE_ROW, column] = topic_cosine
    features[_LEFT_PMI_ROW, column] = left_pmi
    features[_RIGHT_PMI_ROW, column] = right_pmi
    target_sentence_cosine, target_topic_cosine, target_left_pmi, target_right_pmi = _compute_context_fit(
        buffer, _TARGET_BLOCK
    )
    features[_SENTENCE_COSINE_DEFICIT_ROW, column] = target_sentence_cosine - sentence_cosine
    features[_TOPIC_COSINE_DEFICIT_ROW, column] = target_topic_cosine - topic_cosine
    features[_LEFT_PMI_DEFICIT_ROW, column] = target_left_pmi - left_pmi
    features[_RIGHT_PMI_DEFICIT_ROW, column] = target_right_pmi - right_pmi


@compile_inline
def _write_collocation_features(
    features: np.ndarray, column: int, buffer: np.ndarray, tokens: np.ndarray, target_index: int
) -> None:
    """Write sums and maxima of the choice's PMI with the in-vocabulary tokens of the window.

    A sum divides each term by the token's distance. The collocate and function word sums also multiply it by the
    target's positive PMI with the token.
    """
    content_sum = 0.0
    collocate_sum = 0.0
    function_word_sum = 0.0
    max_pmi = _MIN_PMI
    max_deficit = 0.0
    window_start, window_end = _get_window_bounds(tokens, target_index)
    for token_index in range(window_start, window_end):
        distance = token_index - target_index
        if distance == 0 or tokens[token_index].vector_row < 0:
            continue
        pmi = _estimate_pmi(buffer, _CHOICE_BLOCK, distance)
        target_pmi = _estimate_pmi(buffer, _TARGET_BLOCK, distance)
        weighted_pmi = pmi / abs(distance)
        if tokens[token_index].pos_id == OTHER_POS_ID:
            function_word_sum += weighted_pmi * max(target_pmi, 0)
        else:
            content_sum += weighted_pmi
            collocate_sum += weighted_pmi * max(target_pmi, 0)
            max_pmi = max(max_pmi, pmi)
            max_deficit = max(max_deficit, target_pmi - pmi)
    features[_CONTENT_PMI_ROW, column] = content_sum
    features[_COLLOCATE_PMI_ROW, column] = collocate_sum
    features[_FUNCTION_WORD_PMI_ROW, column] = function_word_sum
    features[_MAX_PMI_ROW, column] = max_pmi
    features[_MAX_PMI_DEFICIT_ROW, column] = max_deficit


@compile_inline
def _compute_context_fit(buffer: np.ndarray, word_block: int) -> tuple[float, float, float, float]:
    """Return a word's cosines with the sentence sum and the topic sum, and its PMI with the left and right tokens."""
    sentence_cosine = dot_rows(buffer, word_block + _PLAIN, buffer, _SENTENCE_SUM)
    topic_cosine = dot_rows(buffer, word_block + _PLAIN, buffer, _TOPIC_SUM)
    return sentence_cosine, topic_cosine, _estimate_pmi(buffer, word_block, -1), _estimate_pmi(buffer, word_block, 1)


@compile_inline
def _estimate_pmi(buffer: np.ndarray, word_block: int, distance: int) -> float:
    """Return a word's PMI with the token at `distance` from the target, or 0 if either has no vector.

    The dot product of a skip-gram word vector and context vector is a shifted PMI.
    """
    product = dot_rows(buffer, word_block + _RAW, buffer, _WINDOW_CENTRE + distance)
    return product + PMI_SHIFT if product else product


@compile_inline
def _compute_log_rank(vector_row: int) -> float:
    """Return the logarithm of a word's smoothed frequency rank. The vectors are in order of frequency."""
    return np.log(_OUT_OF_VOCABULARY_RANK if vector_row < 0 else vector_row + _RANK_SMOOTHING)


@compile_inline
def _get_window_bounds(tokens: np.ndarray, target_index: int) -> tuple[int, int]:
    return max(target_index - _WINDOW_RADIUS, 0), min(target_index + _WINDOW_RADIUS + 1, len(tokens))


@compile_kernel
def _load_word_block(matrices: VectorMatrices, vector_row: int, buffer: np.ndarray, word_block: int) -> None:
    """Copy a word's four vectors into the rows of `buffer` from `word_block` on."""
    _load_vector(matrices.specialized, vector_row, buffer, word_block + _SPECIALIZED, np.int64(_SCRATCH))
    _load_vector(matrices.plain, vector_row, buffer, word_block + _PLAIN, word_block + _RAW)
    _load_vector(matrices.context, vector_row, buffer, word_block + _CONTEXT, np.int64(_SCRATCH))


@compile_kernel
def _load_window(matrices: VectorMatrices, tokens: np.ndarray, target_index: int, buffer: np.ndarray) -> None:
    """Copy the raw context vector of each token in the window into `buffer`, and compute the sentence and topic sums.

    The sums are over content words, and give more weight to rare words and to those near the target.
    """
    buffer[_SENTENCE_SUM:] = 0
    window_start, window_end = _get_window_bounds(tokens, target_index)
    for token_index in range(window_start, window_end):
        distance = token_index - target_index
        vector_row = tokens[token_index].vector_row
        if distance == 0 or vector_row < 0:
            continue
        weight = np.float32(0)
        if tokens[token_index].pos_id != OTHER_POS_ID:
            weight = np.float32(np.log1p(vector_row / _RANK_SMOOTHING) / np.sqrt(abs(distance)))
        window_row = _WINDOW_CENTRE + distance
        _load_vector(matrices.plain, vector_row, buffer, np.int64(_SCRATCH), window_row)
        _add_scratch_row(buffer, _TOPIC_SUM, weight)
        # This load comes second, so that `window_row` keeps the context vector.
        _load_vector(matrices.context, vector_row, buffer, np.int64(_SCRATCH), window_row)
        _add_scratch_row(buffer, _SENTENCE_SUM, weight)
    _normalize_row(buffer, _SENTENCE_SUM)
    _normalize_row(buffer, _TOPIC_SUM)


@compile_kernel
def _load_vector(matrix: ScaledMatrix, vector_row: int, buffer: np.ndarray, unit_row: int, raw_row: int) -> None:
    """Copy a vector to `buffer[raw_row]` as trained, and to `buffer[unit_row]` centred and normalised.

    Both rows are set to zeros if `vector_row` is negative.
    """
    if vector_row < 0:
        buffer[unit_row] = 0
        buffer[raw_row] = 0
        return
    stored_values = matrix.values[vector_row]
    scale = matrix.scales[vector_row]
    raw_vector = buffer[raw_row]
    unit_vector = buffer[unit_row]
    for dimension in range(len(stored_values)):
        value = scale * np.float32(stored_values[dimension])
        raw_vector[dimension] = value
        unit_vector[dimension] = value - matrix.centre[dimension]
    _normalize_row(buffer, unit_row)


@compile_inline
def _normalize_row(buffer: np.ndarray, row: int) -> None:
    """Scale `buffer[row]` to unit length. A row of zeros is unchanged."""
    inverse_norm = np.float32(1 / max(np.sqrt(dot_rows(buffer, row, buffer, row)), _MIN_NORM))
    for dimension in range(buffer.shape[1]):
        buffer[row, dimension] *= inverse_norm


@compile_inline
def _add_scratch_row(buffer: np.ndarray, sum_row: int, weight: np.float32) -> None:
    """Add `weight` times the scratch row to `buffer[sum_row]`."""
    for dimension in range(buffer.shape[1]):
        buffer[sum_row, dimension] += weight * buffer[_SCRATCH, dimension]
