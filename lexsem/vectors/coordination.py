"""Counts how often two words are coordinated, as in "spring and summer" or "hard or easy".

Vectors cannot distinguish such words from synonyms, because both kinds of pair share their contexts. But writers
coordinate alternatives and antonyms far more often than synonyms.
"""

from typing import NamedTuple

import numpy as np

from lexsem.kernels.arrays import compute_offsets, narrow_dtype
lazy from lexsem.vectors.indexed_text import IndexedText

COORDINATORS = {"and": "and , &", "or": "or nor than versus vs. vs / but to"}  # the tokens of each class of coordinator
_SKIPPED_WORDS = "a an the not".split()  # one of these may follow the coordinator
_STOP_WORD_COUNT = 100  # the most frequent words are excluded, because they occur next to every word
_BATCH_TOKEN_COUNT = 1 << 22
_BATCH_OVERLAP = 3  # a match has up to four tokens
_MIN_PAIR_COUNT = 2
_MAX_STORED_COUNT = 255


class Coordination(NamedTuple):
    """A sparse upper-triangular matrix of counts over the rows of a vocabulary.

    Word k is coordinated with the later words `partner_rows[offsets[k]:offsets[k + 1]]`, which are sorted. `counts`
    has a row for each of `partner_rows`, and a column for each class of coordinator.
    """

    offsets: np.ndarray
    partner_rows: np.ndarray
    counts: np.ndarray

    @classmethod
    def from_text(cls, text: IndexedText) -> Coordination:
        """Count the coordinated pairs in English text. A pair that occurs only once is omitted."""
        word_count = len(text.words)
        keys, key_counts = _count_coordinations(text)
        pair_keys, pair_indices = np.unique(keys // len(COORDINATORS), return_inverse=True)
        counts = np.zeros((len(pair_keys), len(COORDINATORS)), np.int64)
        np.add.at(counts, (pair_indices, keys % len(COORDINATORS)), key_counts)
        keep_mask = counts.sum(axis=1) >= _MIN_PAIR_COUNT
        lower_rows, higher_rows = np.divmod(pair_keys[keep_mask], word_count)
        return cls(
            narrow_dtype(compute_offsets(np.bincount(lower_rows, minlength=word_count))),
            narrow_dtype(higher_rows),
            counts[keep_mask].clip(max=_MAX_STORED_COUNT).astype(np.uint8),
        )

    def get_pair_counts(self, first_rows: np.ndarray, second_rows: np.ndarray) -> np.ndarray:
        """Return the counts of each pair of rows, with a column for each class. A pair with a row of -1 has zeros."""
        lower_rows = np.minimum(first_rows, second_rows)
        higher_rows = np.maximum(first_rows, second_rows)
        starts = self.offsets[lower_rows].astype(np.int64)
        ends = np.where(lower_rows < 0, starts, self.offsets[lower_rows + 1].astype(np.int64))
        indices = _bisect_ranges(self.partner_rows, starts, ends, higher_rows)
        in_range = np.flatnonzero(indices < ends)
        matches = in_range[self.partner_rows[indices[in_range]] == higher_rows[in_range]]
        counts = np.zeros((len(lower_rows), len(COORDINATORS)), np.float32)
        counts[matches] = self.counts[indices[matches]]
        return counts


def _count_coordinations(text: IndexedText) -> tuple[np.ndarray, np.ndarray]:
    """Return keys that encode (lower row, higher row, coordinator class), and their counts. A key may repeat."""
    word_count = len(text.words)
    row_by_word = {word: row for row, word in enumerate(text.words)}
    # Both tables have one extra element, which the row -1 selects.
    coordinator_classes = np.full(word_count + 1, -1)
    for class_index, words in enumerate(COORDINATORS.values()):
        coordinator_classes[[row_by_word[word] for word in words.split() if word in row_by_word]] = class_index
    skip_lengths = np.zeros(word_count + 1, int)
    skip_lengths[[row_by_word[word] for word in _SKIPPED_WORDS if word in row_by_word]] = 1

    batches = []
    for start in range(0, len(text.tokens), _BATCH_TOKEN_COUNT):
        rows = text.rows[text.tokens[start : start + _BATCH_TOKEN_COUNT + _BATCH_OVERLAP]]
        coordinator_indices = 1 + np.flatnonzero(coordinator_classes[rows[1:-2]] >= 0)
        left_rows = rows[coordinator_indices - 1]
        right_rows = rows[coordinator_indices + 1 + skip_lengths[rows[coordinator_indices + 1]]]
        lower_rows, higher_rows = np.sort([left_rows, right_rows], axis=0).astype(np.int64)
        keys = (lower_rows * word_count + higher_rows) * len(COORDINATORS) + coordinator_classes[
            rows[coordinator_indices]
        ]
        keep_mask = (lower_rows >= _STOP_WORD_COUNT) & (lower_rows != higher_rows)
        batches.append(np.unique(keys[keep_mask], return_counts=True))
    keys, counts = map(np.concatenate, zip(*batches, strict=True))
    return keys, counts


def _bisect_ranges(values: np.ndarray, starts: np.ndarray, ends: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return the leftmost insertion index of each target in its sorted range `values[start:end]`, all at once."""
    lows = starts.copy()
    highs = ends.copy()
    while len(active := np.flatnonzero(lows < highs)):
        middles = (lows[active] + highs[active]) // 2
        is_below = values[middles] < targets[active]
        lows[active[is_below]] = middles[is_below] + 1
        highs[active[~is_below]] = middles[~is_below]
    return lows
