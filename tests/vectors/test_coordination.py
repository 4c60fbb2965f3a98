"""Tests the counts of coordinated word pairs."""

import numpy as np

from lexsem.text.corpus import Corpus
from lexsem.vectors.coordination import Coordination
from lexsem.vectors.indexed_text import IndexedText


def test_repeated_coordinations_are_counted_by_coordinator_class(tmp_path):
    stop_words = " ".join(f"w{index}" for index in range(100))  # these take the excluded top frequency ranks
    lines = [stop_words] * 20 + ["cat and the dog", "dog , cat", "hot or cold", "cold nor hot , tea", "cat", "and dog"]
    text = IndexedText.from_corpora([Corpus.from_lines(lines)], tmp_path / "tokens", min_count=1)
    row_by_word = {word: row for row, word in enumerate(text.words)}
    expected_counts = {
        ("dog", "cat"): [2, 0],
        ("cat", "dog"): [2, 0],
        ("hot", "cold"): [0, 2],
        ("hot", "tea"): [0, 0],  # it occurs only once
        ("cat", "hot"): [0, 0],
        ("cat", "unknown"): [0, 0],
    }
    first_rows = np.array([row_by_word.get(word, -1) for word, _ in expected_counts])
    second_rows = np.array([row_by_word.get(word, -1) for _, word in expected_counts])
    counts = Coordination.from_text(text).get_pair_counts(first_rows, second_rows)
    assert counts.tolist() == list(expected_counts.values())
