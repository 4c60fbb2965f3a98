"""Gold sets of word and sentence similarity, rank correlation, and a test of whether two systems differ."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from lexsem.io import StrPath
from lexsem.io.discovery import find_sources
from lexsem.text.pos import parse_coarse_pos

_WORD_WITH_POS = r"(\S+?)(?:-([nvj]))?"  # MEN writes "sun-n"
_PAIR_LINE = re.compile(rf"{_WORD_WITH_POS}[\t ,]{_WORD_WITH_POS}[\t ,](?:([ANV])\t)?(\d[\d.]*)(?:\s.*)?")
_STS_RATING_COLUMN = 4
_STS_FIRST_SENTENCE_COLUMN = 5
_STS_SECOND_SENTENCE_COLUMN = 6
_MAX_DISTINCT_CORRELATION = 1 - 1e-12  # two systems that correlate more are the same


class RatedPair(NamedTuple):
    """Two texts and their gold similarity. `pos` is the part of speech that the set gives both words, or None."""

    first_text: str
    second_text: str
    pos: str | None
    rating: float


def read_pairs(path: StrPath) -> list[RatedPair]:
    """Read SimLex-999, MEN in its lemma form, MTurk-771 or WordSim-353. The words are converted to lower case."""
    pairs = []
    for match in filter(None, map(_PAIR_LINE.fullmatch, find_sources(path)[0].read_lines())):
        first_word, first_pos, second_word, second_pos, pair_pos, rating = match.groups()
        if pair_pos is None and first_pos == second_pos:
            pair_pos = first_pos
        pos = None if pair_pos is None else parse_coarse_pos(pair_pos)
        pairs.append(RatedPair(first_word.lower(), second_word.lower(), pos, float(rating)))
    return pairs


def read_sentence_pairs(path: StrPath) -> list[RatedPair]:
    """Read the STS Benchmark, which is tab-separated with no quoting, and has extra fields in some rows."""
    rows = (line.split("\t") for line in find_sources(path)[0].read_lines() if line)
    return [
        RatedPair(
            row[_STS_FIRST_SENTENCE_COLUMN], row[_STS_SECOND_SENTENCE_COLUMN], None, float(row[_STS_RATING_COLUMN])
        )
        for row in rows
    ]


def compute_ranks(values: Sequence[float] | np.ndarray) -> np.ndarray:
    """Return the one-based rank of each value. Tied values share their mean rank, and NaN is the lowest."""
    _, unique_indices, counts = np.unique(np.nan_to_num(values, nan=-np.inf), return_inverse=True, return_counts=True)
    mean_ranks = counts.cumsum() - (counts - 1) / 2
    return mean_ranks[unique_indices]


def compute_spearman(pairs: Sequence[RatedPair], score_pair: Callable[[RatedPair], float]) -> float:
    """Return Spearman's rho between ratings and scores over all `pairs`. NaN, for an unknown word, ranks lowest."""
    gold_ranks = compute_ranks([pair.rating for pair in pairs])
    predicted_ranks = compute_ranks([score_pair(pair) for pair in pairs])
    return float(np.corrcoef(gold_ranks, predicted_ranks)[0, 1])


def compute_steiger_p_value(gold: np.ndarray, first_scores: np.ndarray, second_scores: np.ndarray) -> float:
    """Return the two-tailed p-value of the hypothesis that two systems correlate equally with `gold`.

    The test is that of Steiger (1980), equations 10 and 14.
    """
    correlations = np.corrcoef([gold, first_scores, second_scores])
    first_r = correlations[0, 1]
    second_r = correlations[0, 2]
    systems_r = correlations[1, 2]
    if systems_r > _MAX_DISTINCT_CORRELATION:
        return 1.0
    mean_r_squared = ((first_r + second_r) / 2) ** 2
    psi = systems_r * (1 - 2 * mean_r_squared) - mean_r_squared * (1 - 2 * mean_r_squared - systems_r**2) / 2
    covariance = psi / (1 - mean_r_squared) ** 2
    z_score = (math.atanh(first_r) - math.atanh(second_r)) * math.sqrt((len(gold) - 3) / (2 - 2 * covariance))
    return math.erfc(abs(z_score) / math.sqrt(2))
