"""Computes the named features of candidate pairs, which are the inputs of the scoring networks."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lexsem.builders.bitext.counts import CorpusCounts
from lexsem.builders.bitext.pivot import PRUNING_COUNT_EXPONENT, EntryTable, compute_pivot_probability, load_entry_table
from lexsem.builders.scoring.entry_data import (
    CONTEXT_MATRIX,
    WORD_MATRIX,
    EntrySpellings,
    EntryVectors,
    build_antonym_graph,
)
from lexsem.builders.scoring.graph import Graph, compute_overlaps
from lexsem.models.network import FeatureColumns
from lexsem.pack.tables.antonyms import AntonymLink
from lexsem.text.pos import COARSE_TAGS
from lexsem.vectors.coordination import COORDINATORS, Coordination
from lexsem.vectors.space import Vectors

# An entry is very frequent from this share of the total count. A smaller total is treated as `_MIN_TOTAL_COUNT`.
_VERY_FREQUENT_SHARE = 1 / 2000
_MIN_TOTAL_COUNT = 2_000_000
_NEIGHBOUR_COUNT = 16
_MIN_ROOT_SUM = np.float32(1e-6)
_MIN_DICE_COEFFICIENT = 0.5  # spellings that are less similar count as unrelated
_RANK_SMOOTHING = 50
_LOG_RANK_CENTRE = 8


@dataclass(frozen=True)
class FeatureExtractor:
    """Holds the data on all entries that is needed to compute the features of any batch of pairs."""

    entries: EntryTable
    spellings: EntrySpellings
    neighbours: Graph  # from each entry to its best candidates, with weights of unit norm
    antonyms: Graph
    max_root_sums: np.ndarray  # by entry, over its candidates
    vectors: EntryVectors
    coordination: Coordination | None

    @classmethod
    def from_counts(
        cls,
        counts: CorpusCounts,
        is_english: bool,
        evidence_batches: Iterable[np.ndarray],
        vectors: Vectors | None,
        antonyms: Iterable[AntonymLink],
    ) -> FeatureExtractor:
        """Prepare an extractor for the entries of `counts`. `evidence_batches` must cover all their candidates.

        An evidence record holds the pivot statistics of one candidate pair of entries.
        """
        entries = load_entry_table(counts)
        entry_count = len(entries.pos)
        max_root_sums = np.full(entry_count, _MIN_ROOT_SUM)
        edge_batches = []
        for evidence in evidence_batches:
            np.maximum.at(max_root_sums, evidence["source"], evidence["root_sum"])
            edge_batches.append(_select_neighbour_edges(evidence, entries))
        sources, targets, weights = map(np.concatenate, zip(*edge_batches, strict=True))
        weights = weights / np.sqrt(np.bincount(sources, weights**2))[sources]
        return cls(
            entries=entries,
            spellings=EntrySpellings.from_lemmas(counts.load_words("lemmas"), is_english),
            neighbours=Graph.from_edges(entry_count, sources, targets, weights),
            antonyms=build_antonym_graph(counts, antonyms),
            max_root_sums=max_root_sums,
            vectors=EntryVectors.from_counts(counts, vectors),
            coordination=vectors.coordination if vectors else None,
        )

    @cached_property
    def is_phrase(self) -> np.ndarray:
        """For each entry, whether it has several words."""
        return self.entries.compute_phrase_mask()

    @cached_property
    def constituents(self) -> Graph:
        """A graph from each phrase to those of its words that are entries with the same part of speech."""
        entries = self.entries
        entry_count = len(entries.pos)
        single_words = np.flatnonzero(~self.is_phrase)
        entry_by_word_and_pos = np.full((entries.word_ids.max() + 1, len(COARSE_TAGS)), -1)
        entry_by_word_and_pos[entries.word_ids[entries.offsets[single_words]], entries.pos[single_words]] = single_words
        containing_entries = np.repeat(np.arange(entry_count), np.diff(entries.offsets))
        word_entries = entry_by_word_and_pos[entries.word_ids, entries.pos[containing_entries]]
        is_edge = (word_entries >= 0) & self.is_phrase[containing_entries]
        return Graph.from_edges(entry_count, containing_entries[is_edge], word_entries[is_edge])

    def compute_features(self, evidence: np.ndarray) -> FeatureColumns:
        """Return the features of the pairs in `evidence`, an array of `EVIDENCE_RECORD` that is sorted by source."""
        sources, targets = evidence["source"].copy(), evidence["target"].copy()
        return (
            self._compute_pivot_features(evidence)
            | self._compute_language_features(evidence)
            | self._compute_graph_features(sources, targets)
            | self._compute_vector_features(sources, targets)
            | self._compute_morphology_features(sources, targets)
        )

    def _compute_pivot_features(self, evidence: np.ndarray) -> FeatureColumns:
        """Return the features of the shared translations, and of the two entries' counts."""
        entry_counts = self.entries.counts
        source_counts, target_counts = entry_counts[evidence["source"]], entry_counts[evidence["target"]]
        root_sums = evidence["root_sum"]
        target_max_root_sums = np.maximum(root_sums, self.max_root_sums[evidence["target"]])
        very_frequent_count = _VERY_FREQUENT_SHARE * max(entry_counts.sum(), _MIN_TOTAL_COUNT)
        return {
            "pivot probability": np.log(compute_pivot_probability(evidence, self.entries)),
            "root of shared counts": np.log(root_sums),
            "translation cosine": np.sqrt(evidence["cosine_sum"] / np.sqrt(source_counts * target_counts)),
            "mutual translations": np.log(evidence["mutual_sum"]),
            "share of one pivot": evidence["max_root"] / root_sums,
            "share of the source's best": np.log(root_sums / self.max_root_sums[evidence["source"]]),
            "share of the target's best": np.log(root_sums / target_max_root_sums),
            "repeated links": np.log1p(evidence["repeated_link_count"]),
            "pivots": np.log(evidence["pivot_count"]),
            "root of exact counts": np.log1p(evidence["exact_root_sum"]),
            "exact pivots": np.log1p(evidence["exact_pivot_count"]),
            "source count": np.log(source_counts),
            "target count": np.log(target_counts),
            "rare target": target_counts**-0.5,
            "very frequent target": np.log(target_counts / very_frequent_count).clip(0),
            "shared words": evidence["shared_word_count"] > 0,
        }

    def _compute_language_features(self, evidence: np.ndarray) -> FeatureColumns:
        """Return how many languages have a shared pivot, and how many translate both entries at all.

        One agreeing language is strong evidence if it is the only one available, and weak if twenty are.
        """
        language_masks = self.entries.language_masks
        available_masks = language_masks[evidence["source"]] & language_masks[evidence["target"]]
        return {
            "languages that agree": np.log(np.bitwise_count(evidence["language_mask"]), dtype=np.float32),
            "languages available": np.log(np.bitwise_count(available_masks), dtype=np.float32),
        }

    def _compute_graph_features(self, sources: np.ndarray, targets: np.ndarray) -> FeatureColumns:
        """Return the overlaps between the two entries' best candidates, antonyms and constituent words."""
        neighbours = self.neighbours
        forward_weights, shared_neighbours = compute_overlaps(neighbours, neighbours, sources, targets)
        backward_weights, _ = compute_overlaps(neighbours, neighbours, targets, sources)
        _, neighbours_in_target = compute_overlaps(neighbours, self.constituents, sources, targets)
        _, neighbours_in_source = compute_overlaps(self.constituents, neighbours, sources, targets)
        antonym_weights, source_antonym_overlap = compute_overlaps(self.antonyms, neighbours, sources, targets)
        _, target_antonym_overlap = compute_overlaps(neighbours, self.antonyms, sources, targets)
        _, shared_antonyms = compute_overlaps(self.antonyms, self.antonyms, sources, targets)
        return {
            "antonyms": antonym_weights > 0,  # overrides the predicted relation, and is not an input of any network
            "among the source's best": np.sqrt(forward_weights),
            "among the target's best": np.sqrt(backward_weights),
            "target contains a paraphrase": np.sqrt(neighbours_in_target),
            "source contains a paraphrase": np.sqrt(neighbours_in_source),
            "shared paraphrases": np.sqrt(shared_neighbours),
            "target similarity to the source's antonyms": np.sqrt(source_antonym_overlap),
            "source similarity to the target's antonyms": np.sqrt(target_antonym_overlap),
            "shared antonyms": np.log1p(shared_antonyms),
        }

    def _compute_vector_features(self, sources: np.ndarray, targets: np.ndarray) -> FeatureColumns:
        """Return the distributional features. They are all 0 for a pair with a word that has no vector."""
        ranks = self.vectors.frequency_ranks
        compute_cosines = self.vectors.compute_cosines
        has_vectors = (ranks[sources] >= 0) & (ranks[targets] >= 0)
        cosines = compute_cosines(WORD_MATRIX, WORD_MATRIX, sources, targets)
        groups = sources - sources[0]
        mean_cosines = np.bincount(groups, cosines) / np.bincount(groups, has_vectors).clip(1)  # by source
        word_context_cosines = compute_cosines(WORD_MATRIX, CONTEXT_MATRIX, sources, targets)
        context_word_cosines = compute_cosines(CONTEXT_MATRIX, WORD_MATRIX, sources, targets)
        and_counts, or_counts = self._count_coordinations(sources, targets).T
        columns = {
            "has vectors": has_vectors,
            "cosine": cosines,
            "cosine above the baseline": cosines - mean_cosines[groups],
            "cosine of contexts": compute_cosines(CONTEXT_MATRIX, CONTEXT_MATRIX, sources, targets),
            "co-occurrence": word_context_cosines + context_word_cosines,
            "source rank": np.log(ranks[sources] + _RANK_SMOOTHING, dtype=np.float32) - _LOG_RANK_CENTRE,
            "target rank": np.log(ranks[targets] + _RANK_SMOOTHING, dtype=np.float32) - _LOG_RANK_CENTRE,
            "joined by and": np.log1p(and_counts),
            "joined by or": np.log1p(or_counts),
        }
        return {name: column * has_vectors for name, column in columns.items()}  # a vectorised mask

    def _count_coordinations(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Return how often each of `COORDINATORS` joins each pair of single words in the vectors' training text."""
        if self.coordination is None:
            return np.zeros((len(sources), len(COORDINATORS)), np.float32)
        source_rows = np.where(self.is_phrase[sources], -1, self.vectors.frequency_ranks[sources])
        target_rows = np.where(self.is_phrase[targets], -1, self.vectors.frequency_ranks[targets])
        return self.coordination.get_pair_counts(source_rows, target_rows)

    def _compute_morphology_features(self, sources: np.ndarray, targets: np.ndarray) -> FeatureColumns:
        """Return the features of the two entries' spellings and parts of speech."""
        entries = self.entries
        spellings = self.spellings
        similarities = _compute_dice_coefficients(spellings.bigram_masks[sources], spellings.bigram_masks[targets])
        has_same_prefix = spellings.prefix_hashes[sources] == spellings.prefix_hashes[targets]
        source_negates_target = spellings.unnegated_hashes[sources] == spellings.lemma_hashes[targets]
        target_negates_source = spellings.unnegated_hashes[targets] == spellings.lemma_hashes[sources]
        columns = {
            "spelling similarity": (similarities - _MIN_DICE_COEFFICIENT).clip(0),
            "same prefix": has_same_prefix & ~self.is_phrase[targets],
            "same family": spellings.family_hashes[sources] == spellings.family_hashes[targets],
            "negation": source_negates_target | target_negates_source,
            "source letters": spellings.letter_counts[sources],
            "target letters": spellings.letter_counts[targets],
            "unlisted target": spellings.is_unlisted[targets] & ~entries.is_name[targets],
            "source phrase": self.is_phrase[sources],
            "target phrase": self.is_phrase[targets],
            "source name": entries.is_name[sources],
            "target name": entries.is_name[targets],
        }
        for code, pos in enumerate(COARSE_TAGS[:-1]):  # the last is implied by the others
            columns[f"part of speech {pos}"] = entries.pos[sources] == code
        return columns


def argsort_by_source(sources: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return the indices that sort by source, and then by descending value. `values` must be positive float32."""
    descending_bits = ~np.ascontiguousarray(values).view(np.uint32)  # positive floats sort as their bits do
    return np.argsort(sources.astype(np.int64) << 32 | descending_bits, kind="stable")


def compute_group_ranks(groups: np.ndarray) -> np.ndarray:
    """Return each item's index within its run of equal values in the sorted array `groups`."""
    return np.arange(len(groups)) - np.searchsorted(groups, groups)


def _select_neighbour_edges(evidence: np.ndarray, entries: EntryTable) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the sources, targets and pruning scores of each source's `_NEIGHBOUR_COUNT` best candidates."""
    scores = evidence["root_sum"] / entries.counts[evidence["target"]] ** PRUNING_COUNT_EXPONENT
    order = argsort_by_source(evidence["source"], scores)
    best = order[compute_group_ranks(evidence["source"][order]) < _NEIGHBOUR_COUNT]
    return evidence["source"][best], evidence["target"][best], scores[best]


def _compute_dice_coefficients(source_masks: np.ndarray, target_masks: np.ndarray) -> np.ndarray:
    """Return 2 |A ∩ B| / (|A| + |B|) for each pair of bit sets."""
    shared_counts = np.bitwise_count(source_masks & target_masks).astype(np.float32)
    return 2 * shared_counts / (np.bitwise_count(source_masks) + np.bitwise_count(target_masks))
