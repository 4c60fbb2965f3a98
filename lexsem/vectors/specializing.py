"""Specializes a matrix of word vectors with synonym and antonym pairs, by one of three methods."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from lexsem.errors import UsageError
from lexsem.io.arguments import check_choice, check_integer_range
from lexsem.vectors.graph_fitting import counter_fit_vectors, retrofit_vectors
from lexsem.vectors.paragram import fit_paragram

_MAX_THREAD_COUNT = 1 << 40


def _run_paragram(
    matrix: np.ndarray, synonyms: np.ndarray, antonyms: np.ndarray, threads: int | None, progress: bool
) -> np.ndarray:
    # These settings differ from Pseudofit's because a pack has far more pairs for each word, and noisier ones.
    return fit_paragram(
        matrix,
        synonyms,
        antonyms,
        epochs=20,
        learning_rate=0.03,
        regularization=0.2,
        threads=threads,
        progress=progress,
    )


# A method takes a matrix, synonym and antonym pairs of row indices, `threads` and `progress`. It returns unit rows.
METHODS: dict[str, Callable[[np.ndarray, np.ndarray, np.ndarray, int | None, bool], np.ndarray]] = {
    "paragram": _run_paragram,
    "retrofit": lambda matrix, synonyms, *_: retrofit_vectors(matrix, synonyms),
    "counterfit": lambda matrix, synonyms, antonyms, *_: counter_fit_vectors(matrix, synonyms, antonyms),
}


def specialize_matrix(
    words: list[str],
    matrix: np.ndarray,
    synonyms: Iterable[tuple[str, str]],
    antonyms: Iterable[tuple[str, str]],
    method: str,
    threads: int | None,
    progress: bool,
) -> np.ndarray:
    """Return a specialized copy of `matrix`, which has a row for each of `words`.

    Each row keeps its norm. A pair that is in both lists counts as antonyms.
    """
    run_method = METHODS[check_choice(method, METHODS, "method")]
    check_integer_range(1, _MAX_THREAD_COUNT, threads=threads)
    row_by_word = _index_words(words)
    antonym_pairs = set(_find_row_pairs(row_by_word, antonyms or ()))
    synonym_pairs = [pair for pair in _find_row_pairs(row_by_word, synonyms) if pair not in antonym_pairs]
    if not synonym_pairs and (method == "retrofit" or not antonym_pairs):
        raise UsageError("no pair has both of its words in the vectors; check their language and letter case")
    synonym_rows = _sort_pairs(synonym_pairs)
    antonym_rows = _sort_pairs(antonym_pairs)

    # Only counter-fitting uses words outside the pairs: it preserves the distances to their neighbours.
    rows = np.arange(len(words)) if method == "counterfit" else np.unique(np.vstack([synonym_rows, antonym_rows]))
    initial = matrix[rows]
    unit_vectors = run_method(
        initial, np.searchsorted(rows, synonym_rows), np.searchsorted(rows, antonym_rows), threads, progress
    )
    specialized = np.array(matrix)
    specialized[rows] = unit_vectors * np.linalg.norm(initial, axis=1)[:, None]
    return specialized


def _index_words(words: list[str]) -> dict[str, int]:
    """Map each word to its first row, and also its spelling with spaces for underscores, unless that has a row."""
    reversed_rows = list(enumerate(words))[::-1]
    spaced_rows = {word.replace("_", " "): row for row, word in reversed_rows}
    exact_rows = {word: row for row, word in reversed_rows}
    return spaced_rows | exact_rows


def _find_row_pairs(row_by_word: dict[str, int], word_pairs: Iterable[tuple[str, str]]) -> list[tuple[int, int]]:
    """Return the (lower, higher) rows of each pair of two different, known words.

    Only exact matches count: a constraint on a phrase does not apply to its words, nor one on "polish" to "Polish".
    """
    row_pairs = []
    for pair in word_pairs:
        if isinstance(pair, str) or not isinstance(pair, tuple | Sequence) or len(pair) != 2:
            raise UsageError(f"expected a list of pairs of words, such as [('big', 'large')], and found {pair!r}")
        first_row = row_by_word.get(pair[0])
        second_row = row_by_word.get(pair[1])
        if first_row is not None and second_row is not None and first_row != second_row:
            row_pairs.append((first_row, second_row) if first_row < second_row else (second_row, first_row))
    return row_pairs


def _sort_pairs(row_pairs: Iterable[tuple[int, int]]) -> np.ndarray:
    """Return the pairs as an array of shape (pair_count, 2), in lexicographic order."""
    pairs = np.array(list(row_pairs), np.int64).reshape(-1, 2)
    return pairs[np.lexsort(pairs.T[::-1])]
