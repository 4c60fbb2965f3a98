"""The three steps of Cocos & Callison-Burch (2019): find shared translations, rank them by PMI, list their sentences.

As in the paper, x is the word, y is its paraphrase, and f is a translation (a pivot).
"""

from typing import NamedTuple

import numpy as np

from lexsem.kernels.arrays import compute_offsets, concatenate_ranges, find_indices
from lexsem.pack.tables.sentences import SentenceTable
from lexsem.pack.tables.translations import TranslationTable

_MIN_PARAPHRASE_COUNT = 1e-9  # avoids a division by zero
_LINKS_PER_OCCURRENCE = 3  # links to read for each requested occurrence, so that enough remain after merging


class SharedTranslations(NamedTuple):
    """The translations f that x shares with y. The first five fields have an element for each, by descending PMI."""

    rows: np.ndarray  # the row of (x, f) in the translation table
    pmi: np.ndarray  # PMI(y, f)
    word_pivot_counts: np.ndarray  # count(x, f)
    paraphrase_pivot_counts: np.ndarray  # count(y, f)
    pivot_counts: np.ndarray  # count(f)
    word_count: float  # count(x)
    paraphrase_count: float  # count(y)
    all_word_rows: np.ndarray  # every row of x in the translation table, shared or not
    all_paraphrase_rows: np.ndarray  # every row of y's first lemma


class Occurrences(NamedTuple):
    """The distinct token positions at which x is aligned to a shared translation, by descending PMI.

    One occurrence can have several alignment links, usually one for each language that translates its sentence.
    A pivot is an index into the arrays of `SharedTranslations`.
    """

    positions: np.ndarray
    best_pivots: np.ndarray  # for each occurrence, its linked pivot with the highest PMI
    link_occurrences: np.ndarray  # for each link, the index of its occurrence
    link_pivots: np.ndarray  # for each link, its pivot


def compute_pmi(
    paraphrase_pivot_counts: np.ndarray, paraphrase_count: float, pivot_counts: np.ndarray, link_count: int
) -> np.ndarray:
    """Return the pointwise mutual information of a paraphrase y with each translation f.

    PMI(y, f) = log p(f|y) - log p(f), where p(f|y) = count(y, f) / count(y) and p(f) = count(f) / `link_count`
    (Cocos & Callison-Burch 2019; Cocos 2019).
    """
    return np.log(paraphrase_pivot_counts / paraphrase_count) - np.log(pivot_counts / link_count)


def find_shared_translations(
    table: TranslationTable, word: str, paraphrase_weights: dict[str, float], pos: str, link_count: int
) -> SharedTranslations:
    """Return the translations that `word` shares with a paraphrase, by descending PMI.

    The paraphrase may be several lemmas, whose counts are summed with `paraphrase_weights`. `link_count` is the total
    count of all (phrase, translation) pairs.
    """
    lemmas = [word, *paraphrase_weights]
    lemma_weights = np.array([0, *paraphrase_weights.values()])
    translations = table.get_rows(lemmas, pos)
    lemma_counts = table.get_total_counts(lemmas, pos)

    # The word's rows come first. Match each row to the word's row with the same pivot, and sum the weighted counts.
    word_row_count = np.count_nonzero(translations.lemma_index == 0)
    if word_row_count:
        word_row_indices, is_shared = find_indices(translations.pivot[:word_row_count], translations.pivot)
    else:
        word_row_indices = translations.lemma_index
        is_shared = np.zeros(len(word_row_indices), bool)
    weighted_counts = translations.counts * lemma_weights[translations.lemma_index] * is_shared
    paraphrase_pivot_counts = np.bincount(word_row_indices, weighted_counts)
    paraphrase_count = max(float(lemma_weights @ lemma_counts), _MIN_PARAPHRASE_COUNT)

    shared_indices = np.flatnonzero(paraphrase_pivot_counts)
    pivot_counts = table.part.get_counts("pivot_count", translations.pivot[shared_indices])
    pmi = compute_pmi(paraphrase_pivot_counts[shared_indices], paraphrase_count, pivot_counts, link_count)
    order = np.argsort(-pmi, kind="stable")
    shared_indices = shared_indices[order]
    return SharedTranslations(
        rows=translations.rows[shared_indices],
        pmi=pmi[order],
        word_pivot_counts=translations.counts[shared_indices],
        paraphrase_pivot_counts=paraphrase_pivot_counts[shared_indices],
        pivot_counts=pivot_counts[order],
        word_count=float(lemma_counts[0]),
        paraphrase_count=paraphrase_count,
        all_word_rows=translations.rows[:word_row_count],
        all_paraphrase_rows=translations.rows[translations.lemma_index == 1],
    )


def find_occurrences(
    table: SentenceTable, shared: SharedTranslations, max_count: int, max_count_per_pivot: int
) -> Occurrences:
    """Return up to `max_count` occurrences of the word that are aligned to the `shared` translations.

    Each translation contributes its first `max_count_per_pivot` positions; the pack stores the best ones first.
    """
    row_offsets = table.part["row_places"]
    starts = row_offsets[shared.rows].astype(np.int64)
    link_counts = np.minimum(row_offsets[shared.rows + 1] - starts, max_count_per_pivot)
    link_counts = link_counts[: np.searchsorted(compute_offsets(link_counts), _LINKS_PER_OCCURRENCE * max_count)]
    link_positions = table.part["places"][concatenate_ranges(starts[: len(link_counts)], link_counts)]
    link_pivots = np.repeat(np.arange(len(link_counts)), link_counts)

    # Merge the links that share a position, and number the occurrences in order of first appearance.
    _, first_links, unique_indices = np.unique(link_positions, return_index=True, return_inverse=True)
    order = np.argsort(first_links)
    link_occurrences = np.argsort(order)[unique_indices]
    first_links = first_links[order[:max_count]]
    keep_mask = link_occurrences < max_count
    return Occurrences(
        positions=link_positions[first_links].astype(np.int64),
        best_pivots=link_pivots[first_links],
        link_occurrences=link_occurrences[keep_mask],
        link_pivots=link_pivots[keep_mask],
    )
