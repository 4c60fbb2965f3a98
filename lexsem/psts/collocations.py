"""Features that compare the collocates of a word with those of its paraphrase, in the pack's own sentences.

They detect contexts that admit only the word: "at odds" occurs, but "at disagreement" does not.
"""

import numpy as np

from lexsem.models.network import FeatureColumns
from lexsem.pack.tables.sentences import SentenceTable
from lexsem.psts.context import WINDOW_OFFSETS

_MAX_SAMPLE_SIZE = 300
_ADJACENT_COLUMNS = {"before": WINDOW_OFFSETS.tolist().index(-1), "after": WINDOW_OFFSETS.tolist().index(1)}
_FUNCTION_WORD_COUNT = 150  # this many of the most frequent readings count as function words
_SMOOTHING = 0.01
_EXCLUSIVE_RATIO = 8  # a collocate belongs to the word alone if it is this many times as frequent beside it


def sample_windows(table: SentenceTable, translation_rows: np.ndarray, phrase_length: int) -> np.ndarray:
    """Return the windows of readings around an evenly spaced sample of a phrase's occurrences.

    `translation_rows` are the phrase's rows in the translation table, which must be consecutive.
    """
    row_offsets = table.part["row_places"]
    start = end = 0
    if len(translation_rows):
        start = int(row_offsets[translation_rows[0]])
        end = int(row_offsets[translation_rows[-1] + 1])
    step = (end - start) // _MAX_SAMPLE_SIZE + 1
    positions = table.part["places"][start:end:step].astype(np.int64)
    return table.get_windows(positions, table.find_sentence_indices(positions), phrase_length, WINDOW_OFFSETS)


def compute_collocation_features(
    table: SentenceTable, windows: np.ndarray, word_sample: np.ndarray, paraphrase_sample: np.ndarray
) -> FeatureColumns:
    """Return features of how much more frequent each window's tokens are beside the paraphrase than beside the word.

    `windows` and the two samples are matrices of readings, with a column for each of `WINDOW_OFFSETS`.
    """
    features = {}
    for side, column in _ADJACENT_COLUMNS.items():
        readings = windows[:, column]
        word_frequencies = _compute_frequencies(word_sample[:, column], readings)
        paraphrase_frequencies = _compute_frequencies(paraphrase_sample[:, column], readings)
        log_ratios = _compute_log_ratios(paraphrase_frequencies, word_frequencies)
        is_exclusive = word_frequencies > _EXCLUSIVE_RATIO * paraphrase_frequencies
        features[f"the word {side} goes with the paraphrase"] = log_ratios
        features[f"the word {side} is seen with the paraphrase"] = paraphrase_frequencies > 0
        features[f"the word {side} goes with the word alone"] = np.where(is_exclusive, word_frequencies, 0)

        tags = table.reading_tags[readings]
        features[f"the tag {side} goes with the paraphrase"] = _compute_log_ratios(
            _compute_frequencies(table.reading_tags[paraphrase_sample[:, column]], tags),
            _compute_frequencies(table.reading_tags[word_sample[:, column]], tags),
        )

    # Average over the content words of the whole window, weighted by distance. The lowest readings, one for each tag,
    # stand for rare lemmas; the others follow by descending frequency.
    is_content = (windows >= len(table.tags) + _FUNCTION_WORD_COUNT) & (windows != table.padding_reading)
    weights = is_content / np.abs(WINDOW_OFFSETS) ** 0.5
    log_ratios = _compute_log_ratios(
        _compute_frequencies(paraphrase_sample, windows), _compute_frequencies(word_sample, windows)
    )
    features["the sentence goes with the paraphrase"] = (log_ratios * weights).sum(axis=1) / (weights.sum(axis=1) + 1)
    return features


def _compute_frequencies(sample: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """Return the count of each of `queries` in `sample`, divided by one more than the sample's row count."""
    counts = np.bincount(sample.ravel(), minlength=int(queries.max()) + 1)
    return counts[queries] / (len(sample) + 1)


def _compute_log_ratios(paraphrase_frequencies: np.ndarray, word_frequencies: np.ndarray) -> np.ndarray:
    return np.log((paraphrase_frequencies + _SMOOTHING) / (word_frequencies + _SMOOTHING))
