"""Collects a word's paraphrases from a pack, clusters them, and returns the clusters as senses."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from lexsem.errors import UsageError
from lexsem.io.arguments import check_choice, collect_distinct_words, normalize_query
from lexsem.pack.tables.lookup import Lookup
from lexsem.pack.tables.ppdb_format import LOWEST_SCORE
from lexsem.pack.tables.translations import TranslationTable
from lexsem.results import Paraphrase, Sense, Translation
from lexsem.senses import clustering, learned
from lexsem.senses.inventory import (
    ParaphraseSet,
    SenseCluster,
    build_sense_clusters,
    count_paraphrases_to_cluster,
    prune_minor_clusters,
)
from lexsem.senses.similarities import SIMILARITIES, compute_entailment_weights, compute_sim_ppdb
from lexsem.senses.words import WordSet
from lexsem.text.pos import OTHER
from lexsem.text.variants import compute_family_keys
from lexsem.vectors.space import Vectors

LEARNED_METHOD = "learned"
MAX_WORD_COUNT = 2000
MAX_HGFC_WORD_COUNT = 300
_MAX_TRANSLATIONS_PER_SENSE = 8


@dataclass(frozen=True)
class SenseFinder:
    """Finds senses with one clustering method.

    `similarity`, `silhouette` and `entailment` apply only to the published methods. `similarity` names the affinity
    to cluster by, and `silhouette` the similarity that selects the number of clusters.
    """

    lookup: Lookup
    translations: TranslationTable | None
    vectors: Vectors | None
    has_external_vectors: bool = False  # the pack has its own translations, but not its own vectors
    method: str = LEARNED_METHOD
    similarity: str = "paraphrase"
    silhouette: str | None = None  # by default "vectors", or "paraphrase-cosine" if there are none
    entailment: bool = False

    def apply_options(
        self, method: str | None, similarity: str | None, silhouette: str | None, entailment: bool
    ) -> SenseFinder:
        """Return a copy with these options, validated. Any of the last three makes "spectral" the default method."""
        has_published_option = bool(similarity or silhouette or entailment)
        default_method = "spectral" if has_published_option else LEARNED_METHOD
        method = check_choice(method or default_method, [LEARNED_METHOD, *clustering.METHODS], "method")
        if method == LEARNED_METHOD and has_published_option:
            raise UsageError(f"similarity, silhouette and entailment are for {', '.join(clustering.METHODS)}")
        for name in filter(None, (similarity, silhouette)):
            check_choice(name, SIMILARITIES, "similarity")
        return replace(
            self, method=method, similarity=similarity or self.similarity, silhouette=silhouette, entailment=entailment
        )

    def find_senses(self, word: str, pos: str | None, lemmas: bool = True) -> list[Sense]:
        """Return the senses of `word`, from the paraphrases of its lemma or, without `lemmas`, of this exact form."""
        if not lemmas:
            table = self.lookup.table
            paraphrases = table.list_form_paraphrases(self.lookup.find_forms(word, pos), table.default_relations)
            return self._cluster_form_paraphrases(paraphrases, word)
        entry = self.lookup.find_best_entry(word, pos)
        return [] if entry is None else [cluster.sense for cluster in self.find_entry_senses(entry)]

    def find_entry_senses(self, entry: int) -> list[SenseCluster]:
        """Cluster the strongest paraphrases of `entry`. The learned method also merges or drops minor clusters."""
        return self._cluster_paraphrase_set(self._collect_entry_paraphrases(entry), prune=True)

    def get_sense_translations(self, entry: int, clusters: list[SenseCluster]) -> list[list[Translation]]:
        """Return, for each of the `clusters` of `entry`, the most frequent translations of `entry` in that sense."""
        if self.translations is None:
            return [[] for _ in clusters]
        table = self.lookup.table
        rows = self.translations.get_rows([table.lemmas[entry]], table.get_pos(entry))
        sense_translations = []
        for cluster in clusters:
            indices = cluster.translation_indices[:_MAX_TRANSLATIONS_PER_SENSE]
            sense_translations.append(self.translations.list_translations(rows.pivot[indices], rows.counts[indices]))
        return sense_translations

    def cluster_words(self, words: Iterable[str], target: str | None, pos: str | None) -> list[Sense]:
        """Cluster `words`, as paraphrases of `target` if it is given. No word is dropped."""
        paraphrase_set = self.build_paraphrase_set(words, target, pos)
        return [cluster.sense for cluster in self._cluster_paraphrase_set(paraphrase_set, prune=False)]

    def find_sense_levels(self, word: str, pos: str | None) -> list[list[Sense]]:
        """Return the senses at each level of HGFC's hierarchy, coarsest first."""
        entry = self.lookup.find_best_entry(word, pos)
        if entry is None:
            return []
        paraphrase_set = self._collect_entry_paraphrases(entry)
        subgraph, connected_indices = clustering.remove_isolated_words(self._compute_affinity(paraphrase_set.words))
        if len(connected_indices):
            levels = list(map(clustering.assign_overlapping_clusters, clustering.compute_hgfc_levels(subgraph)))
        else:
            levels = [np.zeros((0, 0), bool)]  # one level, in which every word is a singleton
        sense_levels = []
        for level in levels:
            membership = clustering.restore_isolated_words(level, connected_indices, len(paraphrase_set.words))
            if len(membership):
                sense_levels.append([cluster.sense for cluster in build_sense_clusters(paraphrase_set, membership)])
        return sense_levels

    def build_paraphrase_set(self, words: Iterable[str], target: str | None, pos: str | None) -> ParaphraseSet:
        """Look up `words` and their scores as paraphrases of `target`. Words that the pack lacks are kept.

        The part of speech is that of the target's entry, or else `pos`, or else the most frequent among `words`.
        """
        max_word_count = MAX_HGFC_WORD_COUNT if self.method == "hgfc" else MAX_WORD_COUNT
        texts = collect_distinct_words(words, max_word_count, "words to cluster")
        table = self.lookup.table
        target_entry = None if target is None else self.lookup.find_best_entry(target, pos)
        if target_entry is None:
            pos = pos or self._find_most_frequent_pos(texts)
            score_by_entry = {}
        else:
            pos = table.get_pos(target_entry)
            target = table.lemmas[target_entry]
            pairs = table.get_pairs(np.array([target_entry]))
            score_by_entry = dict(zip(pairs.entry.tolist(), pairs.score.tolist(), strict=True))

        entries = [self.lookup.find_best_entry(text, pos) for text in texts]
        lemmas = [
            normalize_query(text).lower().replace("_", " ") if entry is None else table.lemmas[entry]
            for text, entry in zip(texts, entries, strict=True)
        ]
        entry_array = np.array([-1 if entry is None else entry for entry in entries], int)
        scores = np.array([score_by_entry.get(entry, LOWEST_SCORE) for entry in entries])
        word_set = WordSet(table, self.translations, self.vectors, lemmas, entry_array, pos, target)
        return self._merge_same_stems(texts, word_set, scores)

    def _collect_entry_paraphrases(self, entry: int) -> ParaphraseSet:
        """Return the paraphrases of `entry` that are strong enough to cluster."""
        table = self.lookup.table
        pairs = table.get_ranked_pairs(entry, table.default_relations)
        pairs = pairs.select_rows(slice(count_paraphrases_to_cluster(pairs.score)))
        lemmas = [table.lemmas[paraphrase_entry] for paraphrase_entry in pairs.entry.tolist()]
        target = table.lemmas[entry]
        word_set = WordSet(table, self.translations, self.vectors, lemmas, pairs.entry, table.get_pos(entry), target)
        return self._merge_same_stems(lemmas, word_set, pairs.score)

    def _cluster_form_paraphrases(self, paraphrases: list[Paraphrase], target: str) -> list[Sense]:
        """Cluster the strongest of the ranked `paraphrases` that have the part of speech of the first."""
        if not paraphrases:
            return []
        pos = paraphrases[0].pos
        candidates = [paraphrase for paraphrase in paraphrases if paraphrase.pos == pos]
        selected_count = count_paraphrases_to_cluster(np.array([paraphrase.score for paraphrase in candidates]))
        texts = [paraphrase.text for paraphrase in candidates[:selected_count]]
        return self.cluster_words(texts, target, pos) if texts else []

    def _merge_same_stems(self, texts: list[str], words: WordSet, scores: np.ndarray) -> ParaphraseSet:
        """Represent the words of each stem by the one with the highest score, and sort the stems by that score.

        On a tie, a word that is in the paraphrase table comes first.
        """
        stems = compute_family_keys(words.lemmas) if self.lookup.is_english else words.lemmas
        indices_by_stem: dict[str, list[int]] = {}
        for index in np.lexsort((words.entries < 0, -scores)).tolist():
            indices_by_stem.setdefault(stems[index], []).append(index)
        representatives = []
        spellings = []
        for indices in indices_by_stem.values():
            representatives.append(indices[0])
            spellings.append([texts[index] for index in indices])
        lemmas = [words.lemmas[index] for index in representatives]
        merged_words = replace(words, lemmas=lemmas, entries=words.entries[representatives])
        return ParaphraseSet(merged_words, spellings, scores[representatives])

    def _find_most_frequent_pos(self, words: list[str]) -> str:
        entries = (self.lookup.find_best_entry(word, None) for word in words)
        pos_counts = Counter(self.lookup.table.get_pos(entry) for entry in entries if entry is not None)
        return max(pos_counts, key=pos_counts.__getitem__, default=OTHER)

    def _compute_affinity(self, words: WordSet) -> np.ndarray:
        """Return the affinity matrix for a published method."""
        affinity = SIMILARITIES[self.similarity](words)
        if self.entailment:
            affinity = affinity * compute_entailment_weights(words)
        if self.method == "semclust":
            affinity = affinity * (compute_sim_ppdb(words) > 0)  # its graph has edges only between listed paraphrases
        return affinity

    def _cluster_paraphrase_set(self, paraphrase_set: ParaphraseSet, prune: bool) -> list[SenseCluster]:
        """Cluster with the configured method. With `prune`, the learned method merges or drops minor clusters."""
        words = paraphrase_set.words
        if not len(words):
            return []
        if self.method == LEARNED_METHOD:
            features = learned.compute_pair_features(words, self.has_external_vectors)
            affinity = learned.scale_by_link_threshold(learned.predict_same_sense_probabilities(features))
            membership = clustering.convert_labels_to_membership(learned.cluster_by_average_linkage(affinity))
            if prune:
                membership = prune_minor_clusters(paraphrase_set, membership, affinity)
            return build_sense_clusters(paraphrase_set, membership, affinity)
        silhouette = self.silhouette or ("vectors" if self.vectors is not None else "paraphrase-cosine")
        affinity = self._compute_affinity(words)
        membership = clustering.cluster_graph(affinity, SIMILARITIES[silhouette](words), self.method)
        return build_sense_clusters(paraphrase_set, membership)
