"""Reads and writes the arrays of a pack's vectors part. `lexsem.vectors.space.Vectors` assembles them."""

from typing import NamedTuple

import numpy as np

from lexsem.io.guard import register_input
from lexsem.kernels.arrays import Strings, narrow_dtype
from lexsem.pack import Pack, Part
lazy from lexsem.pack.writer import PartWriter

# The stored names of the three arrays of the coordination counts: offsets, partner rows and counts.
_COORDINATION_ARRAY_NAMES = ("joined.offsets", "joined.others", "joined.counts")
_INT8_MAX = 127


class StoredWords(NamedTuple):
    """The word of each matrix row, and the row indices that sort the words."""

    strings: Strings
    sort_order: np.ndarray


class StoredMatrix(NamedTuple):
    """A float32 matrix with no `scales`, or an int8 matrix whose row k stands for `values[k] * scales[k]`."""

    values: np.ndarray
    scales: np.ndarray | None


class VectorsPart(NamedTuple):
    """The memory-mapped arrays of a vectors part. `context_words` is None if the contexts are the same `words`."""

    words: StoredWords
    context_words: StoredWords | None
    vectors: StoredMatrix
    plain: StoredMatrix | None
    contexts: StoredMatrix | None
    coordination: tuple[np.ndarray, ...] | None
    is_lemmatized: bool


def read_vectors_part(pack: Pack) -> VectorsPart:
    """Map the vectors part of `pack`, and register it as an input so that no output overwrites it."""
    part = pack.get_part("vectors")
    register_input(part.directory)
    has_coordination = _COORDINATION_ARRAY_NAMES[-1] in part
    return VectorsPart(
        words=_read_words(part, "words"),
        context_words=_read_words(part, "context_words") if "context_words.order" in part else None,
        vectors=_read_matrix(part, "vectors"),
        plain=_read_matrix(part, "plain") if "plain" in part else None,
        contexts=_read_matrix(part, "contexts") if "contexts" in part else None,
        coordination=tuple(part[name] for name in _COORDINATION_ARRAY_NAMES) if has_coordination else None,
        is_lemmatized=bool(part.record["settings"].get("lemmas")),
    )


def write_vectors_part(
    part: PartWriter,
    words: list[str],
    matrix: np.ndarray,
    *,
    plain_matrix: np.ndarray | None,
    context_words: list[str] | None,
    context_matrix: np.ndarray | None,
    coordination: tuple[np.ndarray, ...] | None,
    is_lemmatized: bool,
    compact: bool,
) -> None:
    """Write the arrays of a vectors part. `compact` quantizes to int8, which changes a cosine by about 0.001."""
    _write_words(part, "words", words)
    if context_words is not None and context_words != words:
        _write_words(part, "context_words", context_words)
    _write_matrix(part, "vectors", matrix, compact)
    if plain_matrix is not None:
        _write_matrix(part, "plain", plain_matrix, compact)
    if context_matrix is not None:
        _write_matrix(part, "contexts", context_matrix, compact)
    if coordination is not None:
        for name, array in zip(_COORDINATION_ARRAY_NAMES, coordination, strict=True):
            part.add_array(name, array)
    part.counts |= {"words": len(words), "dimensions": matrix.shape[1]}
    part.settings = part.settings | {"lemmas": is_lemmatized}


def _read_words(part: Part, name: str) -> StoredWords:
    return StoredWords(part.get_strings(name), part[f"{name}.order"])


def _read_matrix(part: Part, name: str) -> StoredMatrix:
    return StoredMatrix(part[name], part.get(f"{name}.scales"))


def _write_words(part: PartWriter, name: str, words: list[str]) -> None:
    sort_order = sorted(range(len(words)), key=words.__getitem__)
    part.add_strings(name, words)
    part.add_array(f"{name}.order", narrow_dtype(np.array(sort_order, np.int64)))


def _write_matrix(part: PartWriter, name: str, matrix: np.ndarray, compact: bool) -> None:
    """Write `matrix` unchanged or, if `compact`, as int8 with a scale for each row."""
    if not compact:
        part.add_array(name, matrix)
        return
    scales = (np.abs(matrix).max(axis=1) / _INT8_MAX).clip(np.finfo(np.float32).tiny)
    part.add_array(name, np.round(matrix / scales[:, None]).astype(np.int8))
    part.add_array(f"{name}.scales", scales)
