"""Scores adjective pairs by their matches of patterns such as "good but not great" (de Melo & Bansal 2013)."""

from collections.abc import Sequence

import numpy as np

from lexsem.pack.tables.patterns import TOTAL_COLUMN, Match, PatternTable


def compute_score_pat(table: PatternTable, words: Sequence[str]) -> np.ndarray:
    """Return the pattern score of de Melo & Bansal (2013), as Cocos et al. (2018) use it, for each pair of `words`.

    score_pat(u, v) = ((W(u, v) - S(u, v)) - (W(v, u) - S(v, u))) / (count(u) count(v)), where W and S are the pair's
    fractions of all weak-strong and of all strong-weak matches.
    """
    differences = np.zeros((len(words), len(words)))  # W - S
    for match in table.find_matches(words):
        weak_strong_total, strong_weak_total = table.match_totals
        if match.is_weak_strong:
            differences[match.first_index, match.second_index] += match.frequency / weak_strong_total
        else:
            differences[match.first_index, match.second_index] -= match.frequency / strong_weak_total
    counts = table.get_counts(words)[:, TOTAL_COLUMN].clip(1).astype(float)
    return (differences - differences.T) / np.outer(counts, counts)


def count_ordered_matches(matches: list[Match], word_count: int) -> np.ndarray:
    """Return a matrix whose item [i, j] is the total frequency of the `matches` that put word i below word j."""
    counts = np.zeros((word_count, word_count))
    for match in matches:
        if match.is_weak_strong:
            counts[match.first_index, match.second_index] += match.frequency
        else:
            counts[match.second_index, match.first_index] += match.frequency
    return counts
