"""Decodes the HMMs' posteriors into links.

A threshold on the posteriors misses the second word of a many-to-one link, and keeps spurious links of function words.
So a small network, the linker, classifies each likely cell from the cells around it. Rows are English pieces and
columns are foreign ones. `experiments/training/train_linker.py` fits the linker.
"""

import functools

import numpy as np

from lexsem.builders.bitext.aligner.hmm import Lattice, compute_row_stride
from lexsem.builders.bitext.aligner.model import Model, compute_posteriors
from lexsem.builders.bitext.aligner.side import FREQUENCY_COLUMN, LENGTH_COLUMN
from lexsem.builders.bitext.links import KEY_ENGLISH_SHIFT, KEY_PAIR_SHIFT
from lexsem.kernels.compilation import compile_kernel
from lexsem.kernels.simd import multiply_add
from lexsem.models.bundled import load_bundled_arrays

FEATURE_NAMES = (
    "English posterior",
    "foreign posterior",
    "geometric mean posterior",
    "root of the geometric mean posterior",
    "posterior above",
    "posterior below",
    "posterior left",
    "posterior right",
    "posterior above left",
    "posterior below right",
    "anti-diagonal posteriors",
    "rest of the row sum",
    "rest of the column sum",
    "row maximum",
    "column maximum",
    "English frequency",
    "English length",
    "foreign frequency",
    "foreign length",
)
FEATURE_COUNT = len(FEATURE_NAMES)

# Columns of the feature matrix. A kernel cannot look a name up at run time.
_ENGLISH_POSTERIOR = FEATURE_NAMES.index("English posterior")
_FOREIGN_POSTERIOR = FEATURE_NAMES.index("foreign posterior")
_GEOMETRIC_MEAN = FEATURE_NAMES.index("geometric mean posterior")
_GEOMETRIC_MEAN_ROOT = FEATURE_NAMES.index("root of the geometric mean posterior")
_ABOVE = FEATURE_NAMES.index("posterior above")
_BELOW = FEATURE_NAMES.index("posterior below")
_LEFT = FEATURE_NAMES.index("posterior left")
_RIGHT = FEATURE_NAMES.index("posterior right")
_ABOVE_LEFT = FEATURE_NAMES.index("posterior above left")
_BELOW_RIGHT = FEATURE_NAMES.index("posterior below right")
_ANTI_DIAGONAL = FEATURE_NAMES.index("anti-diagonal posteriors")
_ROW_REMAINDER = FEATURE_NAMES.index("rest of the row sum")
_COLUMN_REMAINDER = FEATURE_NAMES.index("rest of the column sum")
_ROW_MAXIMUM = FEATURE_NAMES.index("row maximum")
_COLUMN_MAXIMUM = FEATURE_NAMES.index("column maximum")
_ENGLISH_FREQUENCY = FEATURE_NAMES.index("English frequency")
_ENGLISH_LENGTH = FEATURE_NAMES.index("English length")
_FOREIGN_FREQUENCY = FEATURE_NAMES.index("foreign frequency")
_FOREIGN_LENGTH = FEATURE_NAMES.index("foreign length")

# Rows of the statistics that `_summarize_posteriors` returns.
_SUM, _MAXIMUM = range(2)

HIDDEN_SIZE = 16

# A cell is a candidate if its mean posterior, or that of one of its four neighbours, reaches its threshold.
_MIN_POSTERIOR = 0.05
_MIN_NEIGHBOUR_POSTERIOR = 0.4


@functools.cache
def load_linker() -> tuple[np.ndarray, np.ndarray]:
    """Return the weights of the linker's hidden layer and of its output layer. The last row of each is the bias."""
    arrays = load_bundled_arrays("linker", FEATURE_NAMES)
    return arrays["hidden"], arrays["output"]


@compile_kernel
def extract_candidates(
    model: Model, start: int, end: int, english_lattice: Lattice, foreign_lattice: Lattice
) -> tuple[np.ndarray, np.ndarray]:
    """Return the link key and the features of each likely cell in the sentence pairs from `start` to `end`."""
    english, foreign = model.english, model.foreign
    english_posteriors, foreign_posteriors = english_lattice.posterior, foreign_lattice.posterior
    cell_count = model.table.cell_offsets[end] - model.table.cell_offsets[start]
    keys = np.empty(cell_count, np.int64)
    features = np.empty((cell_count, FEATURE_COUNT), np.float32)
    candidate = 0
    for sentence in range(start, end):
        english_start, foreign_start = english.offsets[sentence], foreign.offsets[sentence]
        height = english.offsets[sentence + 1] - english_start
        width = foreign.offsets[sentence + 1] - foreign_start
        if height * width == 0:
            continue
        compute_posteriors(model, sentence, english_lattice, foreign_lattice)
        means, row_statistics, column_statistics = _summarize_posteriors(
            english_posteriors, foreign_posteriors, height, width
        )
        for i in range(height):
            for j in range(width):
                row, column = i + 1, j + 1  # in `means`, which has a border
                mean = means[row, column]
                above, below = means[row - 1, column], means[row + 1, column]
                left, right = means[row, column - 1], means[row, column + 1]
                if mean < _MIN_POSTERIOR and max(above, below, left, right) < _MIN_NEIGHBOUR_POSTERIOR:
                    continue
                english_posterior = english_posteriors[i * compute_row_stride(width) + j + 1]
                foreign_posterior = foreign_posteriors[j * compute_row_stride(height) + i + 1]
                geometric_mean = np.sqrt(english_posterior * foreign_posterior)
                english_word, foreign_word = english.word_ids[english_start + i], foreign.word_ids[foreign_start + j]

                features[candidate, _ENGLISH_POSTERIOR] = english_posterior
                features[candidate, _FOREIGN_POSTERIOR] = foreign_posterior
                features[candidate, _GEOMETRIC_MEAN] = geometric_mean
                features[candidate, _GEOMETRIC_MEAN_ROOT] = np.sqrt(geometric_mean)
                features[candidate, _ABOVE] = above
                features[candidate, _BELOW] = below
                features[candidate, _LEFT] = left
                features[candidate, _RIGHT] = right
                features[candidate, _ABOVE_LEFT] = means[row - 1, column - 1]
                features[candidate, _BELOW_RIGHT] = means[row + 1, column + 1]
                features[candidate, _ANTI_DIAGONAL] = means[row - 1, column + 1] + means[row + 1, column - 1]
                features[candidate, _ROW_REMAINDER] = row_statistics[_SUM, i] - mean
                features[candidate, _COLUMN_REMAINDER] = column_statistics[_SUM, j] - mean
                features[candidate, _ROW_MAXIMUM] = row_statistics[_MAXIMUM, i]
                features[candidate, _COLUMN_MAXIMUM] = column_statistics[_MAXIMUM, j]
                features[candidate, _ENGLISH_FREQUENCY] = english.word_features[english_word, FREQUENCY_COLUMN]
                features[candidate, _ENGLISH_LENGTH] = english.word_features[english_word, LENGTH_COLUMN]
                features[candidate, _FOREIGN_FREQUENCY] = foreign.word_features[foreign_word, FREQUENCY_COLUMN]
                features[candidate, _FOREIGN_LENGTH] = foreign.word_features[foreign_word, LENGTH_COLUMN]

                english_token = english.token_indices[english_start + i]
                foreign_token = foreign.token_indices[foreign_start + j]
                keys[candidate] = sentence << KEY_PAIR_SHIFT | english_token << KEY_ENGLISH_SHIFT | foreign_token
                candidate += 1
    return keys[:candidate], features[:candidate]


@compile_kernel
def _summarize_posteriors(
    english_posteriors: np.ndarray, foreign_posteriors: np.ndarray, height: int, width: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the mean of the two posteriors with a border of zeros, and its sum and maximum by row and by column."""
    means = np.zeros((height + 2, width + 2), np.float32)
    row_statistics = np.zeros((2, height), np.float32)
    column_statistics = np.zeros((2, width), np.float32)
    for i in range(height):
        row_sum = np.float32(0)
        row_maximum = np.float32(0)
        for j in range(width):
            english_posterior = english_posteriors[np.uint64(i * compute_row_stride(width) + j + 1)]
            foreign_posterior = foreign_posteriors[np.uint64(j * compute_row_stride(height) + i + 1)]
            mean = (english_posterior + foreign_posterior) / np.float32(2)
            means[i + 1, j + 1] = mean
            row_sum += mean
            row_maximum = max(row_maximum, mean)
            column_statistics[_SUM, j] += mean
            column_statistics[_MAXIMUM, j] = max(column_statistics[_MAXIMUM, j], mean)
        row_statistics[_SUM, i] = row_sum
        row_statistics[_MAXIMUM, i] = row_maximum
    return means, row_statistics, column_statistics


@compile_kernel
def classify_candidates(features: np.ndarray, hidden_weights: np.ndarray, output_weights: np.ndarray) -> np.ndarray:
    """Return whether each row of `features` is a link, according to a network with one ReLU hidden layer."""
    is_link = np.empty(len(features), np.bool_)
    activations = np.empty(HIDDEN_SIZE, np.float32)
    for candidate in range(len(features)):
        for unit in range(HIDDEN_SIZE):
            activation = hidden_weights[FEATURE_COUNT, unit]  # the bias
            for feature in range(FEATURE_COUNT):
                activation = multiply_add(features[candidate, feature], hidden_weights[feature, unit], activation)
            activations[unit] = activation
        logit = output_weights[HIDDEN_SIZE]  # the bias
        for unit in range(HIDDEN_SIZE):
            logit += max(activations[unit], np.float32(0)) * output_weights[unit]
        is_link[candidate] = logit > 0
    return is_link
