"""Pseudofit (Ferret 2018), which improves word vectors without external resources.

The occurrences of a target word are assigned to its pseudo-senses in rotation, and skip-gram learns a vector for each
pseudo-sense as well as for the word. These vectors differ only by sampling noise, so PARAGRAM treats them as synonyms.

Skip-gram's matrix has a row for each word, followed by the rows of each target's pseudo-senses.
"""

import itertools
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lexsem.kernels.compilation import compile_kernel
from lexsem.vectors.indexed_text import IndexedText
from lexsem.vectors.paragram import fit_paragram
from lexsem.vectors.windows import PseudoSenses

MIN_TARGET_OCCURRENCES = 22  # more than ten for each of two pseudo-senses
# A fifth of the paper's rate. Pseudo-senses soon satisfy the margin and stop moving, which would make the noise of
# large steps permanent.
LEARNING_RATE = 0.01
_WRITE_BYTES = 1 << 22


class Variant(NamedTuple):
    """The settings that distinguish the variants in section 3.3 of the paper."""

    sense_count: int = 2
    in_contexts: bool = False  # whether pseudo-senses also replace their words as contexts
    fusion: Callable[..., np.ndarray] | None = None  # reduces the pseudo-senses to one more vector of the word
    nearest_probability: float = 0.5  # that a negative example of PARAGRAM is the nearest word, and not a random one

    @property
    def representation_count(self) -> int:
        """The number of vectors of each target: the word's, its pseudo-senses', and the fused one if any."""
        return self.sense_count + (2 if self.fusion else 1)


VARIANTS = {
    "base": Variant(),
    "max": Variant(nearest_probability=1),
    "3-senses": Variant(sense_count=3),
    "context": Variant(in_contexts=True),
    "fus-average": Variant(fusion=np.mean),
    "fus-add": Variant(fusion=np.sum),
    "fus-max-pool": Variant(fusion=np.max),
    "max+fus-max-pool": Variant(fusion=np.max, nearest_probability=1),
}


def assign_pseudo_senses(text: IndexedText, target_rows: np.ndarray, variant: Variant, path: Path) -> PseudoSenses:
    """Assign each occurrence of a target word to a pseudo-sense (Ferret 2018, section 2.1).

    The assignment takes one byte for each token, and is kept in the file `path`.
    """
    first_rows = np.full(len(text.words), -1)
    first_rows[target_rows] = len(text.words) + variant.sense_count * np.arange(len(target_rows))
    # The file is filled first: on a full disk, a write to a mapped sparse file would kill the process.
    with path.open("wb") as stream:
        for remaining_bytes in range(len(text.tokens), 0, -_WRITE_BYTES):
            stream.write(bytes(min(_WRITE_BYTES, remaining_bytes)))
    token_senses = np.asarray(np.memmap(path, np.uint8, "r+"))
    _assign_round_robin(text.tokens, len(text.rows), variant.sense_count, token_senses)
    return PseudoSenses(variant.sense_count, first_rows, token_senses, variant.in_contexts)


def gather_representations(matrix: np.ndarray, target_rows: np.ndarray, variant: Variant) -> np.ndarray:
    """Return the consecutive rows w, w1, w2, ... of each target, followed by the fusion of its senses if any."""
    _, sense_vectors = _split_matrix(matrix, len(target_rows), variant)
    representations = [matrix[target_rows, None], sense_vectors]
    if variant.fusion:
        representations.append(variant.fusion(sense_vectors, axis=1, keepdims=True))
    return np.concatenate(representations, axis=1).reshape(-1, matrix.shape[1])


def build_similarity_relations(target_count: int, variant: Variant) -> np.ndarray:
    """Return the relations (w, w1), (w, w2) and (w1, w2) of each target (Ferret 2018, section 2.2).

    In general they are all pairs of one target's rows in the result of `gather_representations`.
    """
    pairs = np.array(list(itertools.combinations(range(variant.representation_count), 2)))
    first_rows = variant.representation_count * np.arange(target_count)
    return (first_rows[:, None, None] + pairs).reshape(-1, 2)


def converge_representations(
    matrix: np.ndarray,
    target_rows: np.ndarray,
    variant: Variant,
    learning_rate: float = LEARNING_RATE,
    *,
    seed: int = 0,
    threads: int | None = None,
    progress: bool = False,
) -> np.ndarray:
    """Return the word rows of `matrix`, with each target fitted to its pseudo-senses (Ferret 2018, section 2.2).

    Each row keeps its norm.
    """
    relations = build_similarity_relations(len(target_rows), variant)
    unit_vectors = fit_paragram(
        gather_representations(matrix, target_rows, variant),
        synonyms=relations,
        antonyms=relations[:0],
        nearest_probability=variant.nearest_probability,
        learning_rate=learning_rate,
        seed=seed,
        threads=threads,
        progress=progress,
    )
    word_vectors = _split_matrix(matrix, len(target_rows), variant)[0].copy()
    norms = np.linalg.norm(word_vectors[target_rows], axis=1)
    word_vectors[target_rows] = unit_vectors[:: variant.representation_count] * norms[:, None]
    return word_vectors


def merge_context_senses(context_matrix: np.ndarray, target_rows: np.ndarray, variant: Variant) -> np.ndarray:
    """Return a context row for each word. If pseudo-senses were contexts, overwrite a target's row with their mean."""
    if not variant.in_contexts:
        return context_matrix
    word_vectors, sense_vectors = _split_matrix(context_matrix, len(target_rows), variant)
    word_vectors[target_rows] = sense_vectors.mean(axis=1)
    return word_vectors


def _split_matrix(matrix: np.ndarray, target_count: int, variant: Variant) -> tuple[np.ndarray, np.ndarray]:
    """Return a view of the word rows, and the pseudo-sense rows with shape (target_count, sense_count, dim)."""
    word_count = len(matrix) - variant.sense_count * target_count
    return matrix[:word_count], matrix[word_count:].reshape(-1, variant.sense_count, matrix.shape[1])


@compile_kernel
def _assign_round_robin(tokens: np.ndarray, token_id_count: int, sense_count: int, token_senses: np.ndarray) -> None:
    """Fill `token_senses` so that the occurrences of each token id cycle through `range(sense_count)`."""
    next_senses = np.zeros(token_id_count, np.uint8)
    for index, token in enumerate(tokens):
        sense = next_senses[token]
        token_senses[index] = sense
        next_senses[token] = sense + 1 if sense + 1 < sense_count else 0
