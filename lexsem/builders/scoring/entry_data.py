"""The data on each entry that scoring uses besides its pivots: its spelling, its vectors and its antonyms."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lexsem.builders.bitext.annotation import hash_words
from lexsem.builders.bitext.counts import CorpusCounts
from lexsem.builders.bitext.pivot import load_entry_table
from lexsem.builders.scoring.graph import Graph
from lexsem.kernels.compilation import compile_kernel
from lexsem.kernels.tiles import allocate_padded, dot_rows
from lexsem.pack.tables.antonyms import AntonymLink
from lexsem.text.morphology import load_lemma_dictionary
from lexsem.text.pos import COARSE_TAGS, OTHER
from lexsem.text.variants import compute_family_keys, strip_negation
from lexsem.vectors.space import Vectors

# Indices into `EntryVectors.matrices`.
WORD_MATRIX, CONTEXT_MATRIX = range(2)

_MAX_LETTER_COUNT = 16  # later letters are ignored
_PREFIX_LENGTH = 4
_LETTER_HASH_BASE = np.uint32(1009)
_BIGRAM_HASH_MULTIPLIER = np.uint32(2654435761)  # Knuth's multiplicative hash
_BIGRAM_HASH_SHIFT = 26  # leaves 6 of 32 bits, which select one bit of a 64-bit mask


class EntrySpellings(NamedTuple):
    """Columns that describe the spelling of each entry's lemma."""

    letter_counts: np.ndarray
    bigram_masks: np.ndarray  # its letter bigrams, hashed into a set of 64 bits
    is_unlisted: np.ndarray  # an English word that is not in the dictionary, and so may be a misspelling
    prefix_hashes: np.ndarray
    lemma_hashes: np.ndarray
    family_hashes: np.ndarray
    unnegated_hashes: np.ndarray  # of the lemma without its negation, or of "" if it has none

    @classmethod
    def from_lemmas(cls, lemmas: list[str], is_english: bool) -> EntrySpellings:
        """Describe `lemmas`. The dictionary, word families and negations apply only to English."""
        letters = np.array(lemmas, f"U{_MAX_LETTER_COUNT}").view(np.uint32).reshape(-1, _MAX_LETTER_COUNT)
        if is_english:
            dictionary = load_lemma_dictionary()
            is_unlisted = np.array([" " not in lemma and lemma not in dictionary for lemma in lemmas], bool)
            family_hashes = hash_words(compute_family_keys(lemmas))
            unnegated = [strip_negation(lemma) or "" for lemma in lemmas]
        else:
            is_unlisted = np.zeros(len(lemmas), bool)
            family_hashes = hash_words(lemmas)
            unnegated = [""] * len(lemmas)
        return cls(
            letter_counts=(letters > 0).sum(axis=1, dtype=np.uint8),
            bigram_masks=_compute_bigram_masks(letters),
            is_unlisted=is_unlisted,
            prefix_hashes=letters[:, :_PREFIX_LENGTH] @ _LETTER_HASH_BASE ** np.arange(_PREFIX_LENGTH, dtype=np.uint32),
            lemma_hashes=hash_words(lemmas),
            family_hashes=family_hashes,
            unnegated_hashes=hash_words(unnegated),
        )


class EntryVectors(NamedTuple):
    """The vectors of the entries. That of entry k is the sum of the rows `rows[offsets[k]:offsets[k + 1]]`."""

    offsets: np.ndarray
    rows: np.ndarray
    matrices: tuple[np.ndarray, np.ndarray]  # the centred word vectors and context vectors of the entries' words
    inverse_norms: np.ndarray  # by matrix and entry; 0 if one of its words has no vector
    frequency_ranks: np.ndarray  # by entry: the row of its rarest word in the `Vectors`, or -1 if one has no vector

    @classmethod
    def from_counts(cls, counts: CorpusCounts, vectors: Vectors | None) -> EntryVectors:
        """Look up the words of the entries of `counts` in `vectors`. Without `vectors`, every word is unknown."""
        entries = load_entry_table(counts)
        words = counts.load_words("words")
        word_rows = map(vectors.vocabulary.find_exact_row, words) if vectors else [None] * len(words)
        vector_rows, rows_by_word = np.unique([-1 if row is None else row for row in word_rows], return_inverse=True)
        rows = rows_by_word[entries.word_ids]
        starts = entries.offsets[:-1]
        has_unknown_word = vector_rows[np.minimum.reduceat(rows, starts)] < 0
        frequency_ranks = np.where(has_unknown_word, -1, vector_rows[np.maximum.reduceat(rows, starts)])

        dimension = vectors.dim if vectors else 1
        matrices = allocate_padded(len(vector_rows), dimension), allocate_padded(len(vector_rows), dimension)
        if vectors:
            for matrix, space in zip(matrices, (vectors.plain, vectors.paired_contexts), strict=True):
                if space is not None:
                    matrix[:, :dimension] = space.get_rows(vector_rows) - space.centre

        indices = np.arange(len(starts), dtype=np.int32)
        squared_norms = np.array(
            [_compute_dot_products(entries.offsets, rows, matrix, matrix, indices, indices) for matrix in matrices]
        )
        has_norm = (frequency_ranks >= 0) & (squared_norms > 0)
        inverse_norms = np.divide(1, np.sqrt(squared_norms.clip(0)), out=np.zeros_like(squared_norms), where=has_norm)
        return cls(entries.offsets, rows, matrices, inverse_norms, frequency_ranks)

    def compute_cosines(
        self, source_matrix: int, target_matrix: int, sources: np.ndarray, targets: np.ndarray
    ) -> np.ndarray:
        """Return the cosine between each source's vector in `source_matrix` and its target's in `target_matrix`."""
        dot_products = _compute_dot_products(
            self.offsets, self.rows, self.matrices[source_matrix], self.matrices[target_matrix], sources, targets
        )
        return dot_products * self.inverse_norms[source_matrix, sources] * self.inverse_norms[target_matrix, targets]


def build_antonym_graph(counts: CorpusCounts, antonyms: Iterable[AntonymLink]) -> Graph:
    """Return a graph with an edge in both directions for each of `antonyms` whose two lemmas are entries.

    In a language with no tagger every entry has the part of speech `OTHER`, so that one matches any link.
    """
    lemmas = counts.load_words("lemmas")
    pos_tags = [COARSE_TAGS[pos] for pos in load_entry_table(counts).pos.tolist()]
    entry_by_key = {key: entry for entry, key in enumerate(zip(lemmas, pos_tags, strict=True))}
    edges = []
    for *lemma_pair, pos in antonyms:
        edge = [entry_by_key.get((lemma, pos), entry_by_key.get((lemma, OTHER))) for lemma in lemma_pair]
        if None not in edge:
            edges.append(edge)
    sources, targets = np.array(edges, int).reshape(-1, 2).T
    return Graph.from_edges(len(lemmas), np.append(sources, targets), np.append(targets, sources))


def _compute_bigram_masks(letters: np.ndarray) -> np.ndarray:
    """Return a 64-bit set of the hashed bigrams in each row of `letters`, which holds code points padded with 0."""
    previous_letters = np.pad(letters, ((0, 0), (1, 0)))[:, :-1]
    bit_indices = ((previous_letters * _LETTER_HASH_BASE + letters) * _BIGRAM_HASH_MULTIPLIER) >> _BIGRAM_HASH_SHIFT
    return np.bitwise_or.reduce((letters > 0).astype(np.uint64) << bit_indices, axis=1)


@compile_kernel
def _compute_dot_products(
    offsets: np.ndarray,
    rows: np.ndarray,
    source_matrix: np.ndarray,
    target_matrix: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
) -> np.ndarray:
    """Return the dot product of each pair of entries, where an entry's vector is the sum of its words' `rows`."""
    dot_products = np.zeros(len(sources), np.float32)
    for pair in range(len(sources)):
        for source_word in range(offsets[sources[pair]], offsets[sources[pair] + 1]):
            for target_word in range(offsets[targets[pair]], offsets[targets[pair] + 1]):
                dot_products[pair] += dot_rows(source_matrix, rows[source_word], target_matrix, rows[target_word])
    return dot_products
