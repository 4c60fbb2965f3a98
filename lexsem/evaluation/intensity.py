"""Gold scales and indirect answers, and their metrics as Cocos et al. (2018) compute them."""

import csv
import html
import itertools
import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from lexsem.evaluation.similarity import compute_ranks
from lexsem.io import Paths, StrPath
from lexsem.io.discovery import find_sources
from lexsem.io.source import Source

Groups = Sequence[Sequence[str]]  # a scale: groups of tied words, weakest first

# The columns of de Marneffe et al.'s table. Two of its columns have the same name, so they are read by index.
_KIND_COLUMN = 1
_QUESTION_COLUMN = 3
_ANSWER_COLUMN = 4
_QUESTION_ADJECTIVE_COLUMN = 5
_ANSWER_ADJECTIVE_COLUMN = 6
_NEGATION_COLUMN = 8
_GOLD_LABEL_COLUMN = 22


class ScaleAgreement(NamedTuple):
    """Pairwise accuracy, Kendall's tau-b and Spearman's rho."""

    accuracy: float
    tau: float
    rho: float


class Exchange(NamedTuple):
    """A question and its indirect answer, with their adjectives `asked` and `answered`.

    `kind` is the data set's category for it, and `gold` is the annotators' majority label.
    """

    kind: str
    question: str
    answer: str
    asked: str
    answered: str
    negated: bool
    gold: str


def read_scales(paths: Paths) -> list[list[list[str]]]:
    """Read one scale from each file. A line has a rank, a tab, and the tied words separated by `||`."""
    return [_read_scale(source) for source in find_sources(paths)]


def compute_pair_signs(scale: Groups) -> dict[tuple[str, str], int]:
    """Return, for each pair in alphabetical order, 1 if the second is the stronger, -1 if the first, 0 for a tie."""
    levels = _map_words_to_levels(scale)
    return {
        (first_word, second_word): int(np.sign(levels[second_word] - levels[first_word]))
        for first_word, second_word in itertools.combinations(sorted(levels), 2)
    }


def compute_scale_agreement(
    gold_scales: Sequence[Groups], order_words: Callable[[list[str]], Groups]
) -> ScaleAgreement:
    """Return three-way accuracy over all pairs, tau-b for each scale weighted by its pairs, and Spearman's rho.

    Rho is pooled over the words of all scales, each word having the index of its group. `order_words` receives each
    scale's words in alphabetical order. A scale that either side ties completely has a tau-b of 0.
    """
    correct_count = 0
    pair_count = 0
    weighted_tau = 0.0
    gold_levels: list[float] = []
    predicted_levels: list[float] = []
    for gold_scale in gold_scales:
        words = sorted({word for group in gold_scale for word in group})
        predicted_scale = order_words(words)
        gold_signs = np.array(list(compute_pair_signs(gold_scale).values()))
        predicted_signs = np.array(list(compute_pair_signs(predicted_scale).values()))
        correct_count += int((gold_signs == predicted_signs).sum())
        pair_count += len(gold_signs)
        weighted_tau += len(gold_signs) * _compute_cosine(gold_signs, predicted_signs)  # that cosine is tau-b
        for levels, scale in (gold_levels, gold_scale), (predicted_levels, predicted_scale):
            level_by_word = _map_words_to_levels(scale)
            levels.extend(level_by_word[word] for word in words)
    centered_ranks = [compute_ranks(levels) - (len(levels) + 1) / 2 for levels in (gold_levels, predicted_levels)]
    return ScaleAgreement(correct_count / pair_count, weighted_tau / pair_count, _compute_cosine(*centered_ranks))


def compute_coverage_and_accuracy(
    gold_scales: Sequence[Groups], score_pair: Callable[[str, str], float]
) -> tuple[float, float]:
    """Return the fraction of untied gold pairs with a non-zero score, and the fraction of those with the right sign."""
    outcomes = Counter(
        np.sign(gold_sign * score_pair(*pair))
        for scale in gold_scales
        for pair, gold_sign in compute_pair_signs(scale).items()
        if gold_sign
    )
    unscored_count = outcomes[0]
    correct_count = outcomes[1]
    incorrect_count = outcomes[-1]
    return 1 - unscored_count / outcomes.total(), correct_count / max(correct_count + incorrect_count, 1)


def read_exchanges(path: StrPath) -> list[Exchange]:
    """Read the CSV table of indirect answers of de Marneffe et al. (2010)."""
    rows = csv.reader(find_sources(path)[0].read_lines())
    return [
        Exchange(
            kind=row[_KIND_COLUMN],
            question=html.unescape(row[_QUESTION_COLUMN]),
            answer=html.unescape(row[_ANSWER_COLUMN]),
            asked=row[_QUESTION_ADJECTIVE_COLUMN],
            answered=row[_ANSWER_ADJECTIVE_COLUMN],
            negated=bool(row[_NEGATION_COLUMN].strip()),
            gold=row[_GOLD_LABEL_COLUMN],
        )
        for row in itertools.islice(rows, 1, None)
    ]


def score_answers(gold_labels: Sequence[str], predicted_labels: Sequence[str]) -> tuple[float, float, float, float]:
    """Return accuracy, macro precision and macro recall over yes and no, and the harmonic mean of those two."""
    label_pairs = zip(gold_labels, predicted_labels, strict=True)
    correct_counts = Counter(gold for gold, predicted in label_pairs if gold == predicted)

    def compute_macro_average(labels: Sequence[str]) -> float:
        return sum(correct_counts[label] / max(labels.count(label), 1) for label in ("yes", "no")) / 2

    precision = compute_macro_average(predicted_labels)
    recall = compute_macro_average(gold_labels)
    f_score = 2 * precision * recall / (precision + recall or 1)
    return correct_counts.total() / len(gold_labels), precision, recall, f_score


def _read_scale(source: Source) -> list[list[str]]:
    rows = [line.split("\t") for line in source.read_lines() if line.strip()]
    rows.sort(key=lambda row: float(row[0]))
    return [[word.strip() for word in tied_words.split("||")] for _, tied_words, *_ in rows]


def _map_words_to_levels(scale: Groups) -> dict[str, int]:
    """Return the index of each word's group."""
    return {word: level for level, group in enumerate(scale) for word in group}


def _compute_cosine(left: np.ndarray, right: np.ndarray) -> float:
    """Return the cosine of two vectors, or 0 if either is zero."""
    return float(left @ right) / (math.sqrt((left @ left) * (right @ right)) or 1)
