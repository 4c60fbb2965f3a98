"""Reads the paraphrases part.

An entry is a lemma with a coarse part of speech. It has forms, each a surface phrase with a syntactic label. A form
has rules, each of which points to a target form. Entries, forms and rules are identified by their indices, and are
stored in the same order, so the rules of an entry are contiguous.
"""

import functools
import itertools
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from lexsem.kernels.arrays import gather_ranges
from lexsem.pack import Pack
from lexsem.pack.tables.antonyms import AntonymTable
from lexsem.pack.tables.ppdb_format import (
    EXCLUSION,
    INDEPENDENT,
    PROBABILITY_ARRAYS,
    RELATIONS,
    SUBSTITUTABLE_RELATIONS,
    UNLABELLED,
)
from lexsem.results import Paraphrase, Rule
from lexsem.text.pos import COARSE_TAGS

TextPairs = set[tuple[str, str]]
_RULE_BATCH_SIZE = 1 << 21
_PROBABILITY_DECIMALS = 6
# The sort key of a pair holds the source index in its high bits, and the target entry in its low bits.
_ENTRY_BITS = 32
_ENTRY_MASK = (1 << _ENTRY_BITS) - 1


class ParaphrasePairs(NamedTuple):
    """The paraphrases of several entries, as parallel arrays with a row for each pair of entries."""

    source_index: np.ndarray  # into the requested entries
    entry: np.ndarray  # the entry of the paraphrase
    score: np.ndarray
    relation: np.ndarray
    rule: np.ndarray  # the highest-scoring rule between forms of the two entries

    def select_rows(self, selection: np.ndarray | slice) -> ParaphrasePairs:
        """Return the rows that a mask, an array of indices or a slice selects."""
        return ParaphrasePairs(*(column[selection] for column in self))


class ParaphraseTable:
    """The entries, forms and rules of a pack.

    `default_relations` are the relations that a query returns unless it names others. A pack built from bitext
    (`is_built`) predicts its relations for that purpose. PPDB's own labels are too often wrong ("die", "pass away":
    Independent), so an imported pack returns all relations but Exclusion, and treats antonyms as exclusions.
    """

    def __init__(self, pack: Pack) -> None:
        self.pack = pack
        self.part = pack.get_part("paraphrases")
        self.is_built = self.part.record["settings"].get("method") == "pivot"
        if self.is_built:
            self.default_relations = [*SUBSTITUTABLE_RELATIONS, UNLABELLED]
        else:
            self.default_relations = [code for code in range(UNLABELLED + 1) if code != EXCLUSION]
        self.lemmas = self.part.get_strings("lemmas")
        self._inflected_texts = self.part.get_strings("forms")  # empty for a form that equals its lemma
        self._form_offsets = self.part["entry_forms"]
        self._rule_offsets = self.part["form_rules"]

    def get_pos(self, entry: int) -> str:
        """Return the coarse part of speech of `entry`."""
        return COARSE_TAGS[self.part["entry_pos"][entry]]

    def get_count(self, entry: int) -> int:
        """Return how often `entry` was aligned or, in an imported pack, how many rules it has."""
        form_offsets = self._form_offsets.data
        return sum(self.part["form_count"].data[form_offsets[entry] : form_offsets[entry + 1]])

    def find_entries(self, text: str, lemma_bias: int = 1) -> list[int]:
        """Return the entries that have `text` as their lemma or as a form, most frequent first.

        The count of an entry whose lemma is `text` is multiplied by `lemma_bias`.
        """
        lemma_entries = self.lemmas.find_indices(text)
        inflected_forms = self._find_inflected_forms(text)
        form_counts = self.part["form_count"]
        if len(lemma_entries) < 2 and not inflected_forms:
            return list(lemma_entries)
        weights = {entry: lemma_bias * self.get_count(entry) for entry in lemma_entries}
        for form in inflected_forms:
            entry = int(self.get_form_entries(form))
            weights[entry] = weights.get(entry, 0) + int(form_counts[form])
        return sorted(weights, key=weights.__getitem__, reverse=True)

    def get_max_score(self) -> float:
        """Return the highest score of any rule, or 0 if there is none."""
        return float(self.part["score"].max(initial=0))

    def get_entries_with_pos(self, pos: str) -> np.ndarray:
        """Return the indices of the entries whose coarse part of speech is `pos`."""
        return np.flatnonzero(self.part["entry_pos"] == COARSE_TAGS.index(pos))

    def find_forms(self, text: str) -> list[int]:
        """Return the forms whose text is exactly `text`, the uninflected ones first."""
        uninflected_forms = [
            form
            for entry in self.lemmas.find_indices(text)
            for form in self.get_entry_forms(entry)
            if not self._inflected_texts[form]
        ]
        return [*uninflected_forms, *self._find_inflected_forms(text)]

    def get_entry_forms(self, entry: int) -> range:
        """Return the indices of the surface forms of `entry`."""
        return range(self._form_offsets.data[entry], self._form_offsets.data[entry + 1])

    def get_form_entries(self, forms: np.ndarray | int) -> np.ndarray:
        """Return the entry of each of `forms`, or of a single form."""
        # With search keys of another dtype, NumPy would convert the whole array of offsets.
        return self._form_offsets.searchsorted(np.asarray(forms, self._form_offsets.dtype), "right") - 1

    def get_form_text(self, form: int) -> str:
        """Return the text of `form`. A form that equals its lemma stores none of its own."""
        return self._inflected_texts[form] or self.lemmas[int(self.get_form_entries(form))]

    def get_form_texts(self, forms: np.ndarray) -> list[str]:
        """Return the text of each of `forms`."""
        entries = self.get_form_entries(forms).tolist()
        return [
            self._inflected_texts[form] or self.lemmas[entry]
            for form, entry in zip(forms.tolist(), entries, strict=True)
        ]

    def compute_uninflected_share(self, entry: int) -> float:
        """Return the share of the count of `entry` that comes from forms equal to its lemma."""
        form_counts = self.part["form_count"].data
        forms = self.get_entry_forms(entry)
        uninflected_count = sum(form_counts[form] for form in forms if not self._inflected_texts[form])
        return uninflected_count / max(self.get_count(entry), 1)

    def has_rules(self, entry: int) -> bool:
        """Return whether any form of `entry` is the source of a rule."""
        form_offsets = self._form_offsets.data
        rule_offsets = self._rule_offsets.data
        return rule_offsets[form_offsets[entry]] < rule_offsets[form_offsets[entry + 1]]

    def get_pairs(self, entries: np.ndarray, min_score: float | None = None) -> ParaphrasePairs:
        """Return the paraphrases of each of `entries`, pooled over its forms and ordered by target entry.

        A pair takes the score and relation of its best rule, but is an exclusion if any of its rules is. Other pairs
        that score below `min_score` are left out. An entry is not its own paraphrase.
        """
        # Items 2k and 2k + 1 of `rule_bounds` are the start and the end of the rules of `entries[k]`.
        rule_bounds = self._rule_offsets[self._form_offsets[np.add.outer(entries, (0, 1)).ravel()]]
        rules, source_indices = gather_ranges(rule_bounds, 2 * np.arange(len(entries)))
        if min_score is not None:
            keep_mask = self.part["score"][rules].astype(np.float32) >= min_score
            keep_mask |= self._get_relations(rules) == EXCLUSION
            rules = rules[keep_mask]
            source_indices = source_indices[keep_mask]
        pairs = self._pool_rules(rules, source_indices)
        return pairs.select_rows(pairs.entry != entries[pairs.source_index])

    def _pool_rules(self, rules: np.ndarray, source_indices: np.ndarray) -> ParaphrasePairs:
        """Reduce each group of `rules` with the same source index and target entry to one pair."""
        keys = source_indices << _ENTRY_BITS | self.get_form_entries(self.part["target"][rules])
        order = keys.argsort(kind="stable")  # fast, since the rules of each form are already a sorted run
        keys = keys[order]
        rules = rules[order]
        is_group_start = np.ones(len(keys), bool)
        np.not_equal(keys[1:], keys[:-1], out=is_group_start[1:])
        group_starts = is_group_start.nonzero()[0]

        scores = self.part["score"][rules].astype(np.float32)
        best_scores = np.maximum.reduceat(scores, group_starts)
        is_best = scores == best_scores[is_group_start.cumsum() - 1]
        best_rules = np.maximum.reduceat(rules * is_best, group_starts)  # the mask sets the other rules to 0

        relations = self._get_relations(rules)
        best_relations = np.minimum.reduceat(np.where(is_best, relations, UNLABELLED), group_starts)
        has_exclusion = np.logical_or.reduceat(relations == EXCLUSION, group_starts)
        pair_relations = np.where(has_exclusion, EXCLUSION, best_relations)

        pair_keys = keys[group_starts]
        return ParaphrasePairs(
            pair_keys >> _ENTRY_BITS, pair_keys & _ENTRY_MASK, best_scores, pair_relations, best_rules
        )

    def get_independence_probabilities(self, pairs: ParaphrasePairs) -> np.ndarray:
        """Return P(Independent) for each pair. Where none is stored, it is 1 for that relation and 0 for the others."""
        is_independent = pairs.relation == INDEPENDENT
        stored_probabilities = self.part.get("independent")
        if stored_probabilities is None:
            return is_independent.astype(float)
        probabilities = stored_probabilities[pairs.rule]
        return np.where(np.isnan(probabilities), is_independent, probabilities)

    def get_antonyms(self, lemma: str, pos: str | None) -> set[str]:
        """Return the antonyms of `lemma`, or an empty set if the pack has no antonyms part."""
        if not self.pack.has_part("antonyms"):
            return set()
        return AntonymTable(self.pack.get_part("antonyms")).get_antonyms(lemma, pos)

    def get_ranked_pairs(
        self, entries: int | list[int], relations: list[int], min_score: float | None = None
    ) -> ParaphrasePairs:
        """Return the pairs of `entries` that have one of `relations`, ordered by source and then best first."""
        source_entries = np.array(entries, int).reshape(-1)
        pairs = self.get_pairs(source_entries, min_score)
        if not self.is_built:
            pairs.relation[self._detect_antonym_pairs(pairs, source_entries)] = EXCLUSION
        order = np.lexsort((-pairs.score, pairs.source_index))
        has_requested_relation = (pairs.relation[order, None] == relations).any(axis=1)
        return pairs.select_rows(order[has_requested_relation])

    def _detect_antonym_pairs(self, pairs: ParaphrasePairs, source_entries: np.ndarray) -> list[bool]:
        """Return, for each of `pairs`, whether the antonyms part links its two lemmas."""
        source_indices = pairs.source_index.tolist()
        antonyms_by_source = {}
        for source_index in set(source_indices):
            entry = int(source_entries[source_index])
            antonyms_by_source[source_index] = self.get_antonyms(self.lemmas[entry], self.get_pos(entry))
        # Most words have no antonyms, and then the target's lemma need not be decoded.
        return [
            bool(antonyms_by_source[source_index]) and self.lemmas[target] in antonyms_by_source[source_index]
            for source_index, target in zip(source_indices, pairs.entry.tolist(), strict=True)
        ]

    def list_paraphrases(self, entry: int, relations: list[int], limit: slice) -> list[Paraphrase]:
        """Return the paraphrases of `entry` that have one of `relations`, best first. `limit` selects among them."""
        pairs = self.get_ranked_pairs(entry, relations).select_rows(limit)
        rows = zip(pairs.entry.tolist(), round_decimals(pairs.score), pairs.relation.tolist(), strict=True)
        return [
            Paraphrase(self.lemmas[target], self.get_pos(target), score, get_relation_name(relation))
            for target, score, relation in rows
        ]

    def get_lemma_scores(self, entries: list[int]) -> list[dict[str, float]]:
        """Return, for each of `entries`, the score of each paraphrase with a default relation, best first."""
        pairs = self.get_ranked_pairs(entries, self.default_relations)
        rows = zip(pairs.source_index.tolist(), pairs.entry.tolist(), pairs.score.tolist(), strict=True)
        lemma_scores: list[dict[str, float]] = [{} for _ in entries]
        for source_index, target, score in rows:
            lemma_scores[source_index].setdefault(self.lemmas[target], score)
        return lemma_scores

    def list_form_paraphrases(self, forms: list[int], relations: list[int]) -> list[Paraphrase]:
        """Return the unpooled paraphrases of `forms`, best first, with each text once for each part of speech."""
        rules_with_pos: list[tuple[Rule, str]] = []
        for form in forms:
            pos = self.get_pos(int(self.get_form_entries(form)))
            rules_with_pos += [(rule, pos) for rule in self.iterate_rules(form, form + 1)]
        excluded_texts = set()
        if EXCLUSION not in relations:
            excluded_texts = {rule.paraphrase for rule, _ in rules_with_pos if rule.relation == RELATIONS[EXCLUSION]}
            excluded_texts |= self._collect_excluded_texts(forms)
        relation_names = set(map(get_relation_name, relations))
        paraphrases: dict[tuple[str, str], Paraphrase] = {}
        for rule, pos in sorted(rules_with_pos, key=lambda rule_with_pos: -rule_with_pos[0].score):
            if rule.relation in relation_names and rule.paraphrase not in excluded_texts:
                paraphrase = Paraphrase(rule.paraphrase, pos, rule.score, rule.relation)
                paraphrases.setdefault((rule.paraphrase, pos), paraphrase)
        return list(paraphrases.values())

    def _collect_excluded_texts(self, forms: list[int]) -> set[str]:
        """Return the text of every form of the entries that are exclusions of the entries of `forms`."""
        texts: set[str] = set()
        for entry in {int(self.get_form_entries(form)) for form in forms}:
            excluded_entries = self.get_ranked_pairs(entry, [EXCLUSION]).entry
            excluded_forms, _ = gather_ranges(self._form_offsets, excluded_entries)
            texts.update(map(self.get_form_text, excluded_forms.tolist()))
        return texts

    def iterate_default_text_pairs(self, forms: list[int]) -> Iterator[tuple[str, str]]:
        """Return the source and target text of each rule of `forms` that has a default relation."""
        source_forms = np.array(forms, int)
        rules, source_indices = gather_ranges(self._rule_offsets, source_forms)
        has_default_relation = np.isin(self._get_relations(rules), self.default_relations)
        form_texts = self.get_form_texts(source_forms)
        source_texts = map(form_texts.__getitem__, source_indices[has_default_relation].tolist())
        target_texts = self.get_form_texts(self.part["target"][rules[has_default_relation]])
        return zip(source_texts, target_texts, strict=True)

    def collect_strong_pairs(
        self, min_score: float, vocabulary: Container[str] | None = None
    ) -> tuple[TextPairs, TextPairs]:
        """Return the pairs with a default relation that score at least `min_score`, and the pairs of antonyms.

        Both sets hold pairs of forms as well as pairs of lemmas. With `vocabulary`, rules give only the pairs of those
        words, so that far fewer tuples are built.
        """
        paraphrase_pairs: TextPairs = set()
        exclusion_pairs: TextPairs = set()
        scores = self.part["score"]
        for start in range(0, len(scores), _RULE_BATCH_SIZE):
            rules = np.arange(start, min(start + _RULE_BATCH_SIZE, len(scores)))
            relations = self._get_relations(rules)
            is_strong = np.isin(relations, self.default_relations) & (scores[rules] >= min_score)
            self._add_text_pairs(paraphrase_pairs, rules[is_strong], vocabulary)
            self._add_text_pairs(exclusion_pairs, rules[relations == EXCLUSION], vocabulary)
        if self.is_built:
            paraphrase_pairs = filter_mutual_pairs(paraphrase_pairs)
        links = AntonymTable(self.pack.get_part("antonyms")).list_links() if self.pack.has_part("antonyms") else []
        antonym_pairs = {(lemma, antonym) for lemma, antonym, _ in links}
        return paraphrase_pairs, exclusion_pairs | antonym_pairs

    def _add_text_pairs(self, pairs: TextPairs, rules: np.ndarray, vocabulary: Container[str] | None) -> None:
        """Add to `pairs` the two forms and the two lemmas of each of `rules`, if both are in `vocabulary`."""
        source_forms = np.searchsorted(self._rule_offsets, rules.astype(self._rule_offsets.dtype), "right") - 1
        forms, form_indices = np.unique([source_forms, self.part["target"][rules]], return_inverse=True)
        form_indices = form_indices.reshape(2, -1)  # a row of sources and a row of targets
        form_texts = self.get_form_texts(forms)
        lemmas = list(map(self.lemmas.__getitem__, self.get_form_entries(forms).tolist()))
        for texts in (form_texts, lemmas):
            is_in_vocabulary = np.array([vocabulary is None or text in vocabulary for text in texts], bool)
            pair_indices = form_indices[:, is_in_vocabulary[form_indices].all(axis=0)]
            source_texts, target_texts = np.array(texts, object)[pair_indices].tolist()
            pairs.update(zip(source_texts, target_texts, strict=True))

    def iterate_rules(self, start: int, end: int) -> Iterator[Rule]:
        """Return the rules of the forms in `range(start, end)`, ordered by form and then best first."""
        rules, source_indices = gather_ranges(self._rule_offsets, np.arange(start, end))
        order = np.lexsort((-self.part["score"][rules], source_indices))
        rules = rules[order]
        source_forms = source_indices[order] + start
        get_cached_text = functools.cache(self.get_form_text)
        alignments: Iterable[str] = itertools.repeat("")
        if "alignment" in self.part:
            alignments = self._decode_strings("alignments", self.part["alignment"][rules])
        return map(
            Rule,
            self._decode_strings("labels", self.part["form_label"][source_forms]),
            map(get_cached_text, source_forms.tolist()),
            map(get_cached_text, self.part["target"][rules].tolist()),
            round_decimals(self.part["score"][rules]),
            map(get_relation_name, self._get_relations(rules).tolist()),
            alignments,
            self._list_relation_probabilities(rules),
            strict=False,
        )

    def _list_relation_probabilities(self, rules: np.ndarray) -> list[dict[str, float]]:
        """Return, for each of `rules`, the probabilities that are stored for it, by relation name."""
        probabilities: list[dict[str, float]] = [{} for _ in range(len(rules))]
        for relation_name, array_name in zip(RELATIONS, PROBABILITY_ARRAYS, strict=True):
            if array_name not in self.part:
                continue
            values = self.part[array_name][rules]
            indices = np.flatnonzero(~np.isnan(values))
            rounded_values = round_decimals(values[indices], _PROBABILITY_DECIMALS)
            for index, value in zip(indices.tolist(), rounded_values, strict=True):
                probabilities[index][relation_name] = value
        return probabilities

    def _find_inflected_forms(self, text: str) -> tuple[int, ...]:
        """Return the forms that have the text `text` and differ from their lemma."""
        return self._inflected_texts.find_indices(text, self.part["inflected"])

    def _get_relations(self, rules: np.ndarray) -> np.ndarray:
        return self.part["relation"][rules] if "relation" in self.part else np.full(len(rules), UNLABELLED)

    def _decode_strings(self, column_name: str, indices: np.ndarray) -> list[str]:
        """Return the strings at `indices` in one of the part's string columns, decoding each only once."""
        decode_string = functools.cache(self.part.get_strings(column_name).__getitem__)
        return list(map(decode_string, indices.tolist()))


def filter_mutual_pairs(pairs: Iterable[tuple[str, str]]) -> TextPairs:
    """Return the pairs that occur in both directions.

    The best paraphrase of a rare word may be a frequent word that it was misaligned with, but not the reverse.
    """
    pair_set = set(pairs)
    return {pair for pair in pair_set if pair[::-1] in pair_set}


def get_relation_name(code: int) -> str | None:
    """Return the name of a relation code, or None for `UNLABELLED`."""
    return RELATIONS[code] if code < UNLABELLED else None


def round_decimals(values: np.ndarray, decimal_count: int = 5) -> list[float]:
    """Return `values` rounded as PPDB prints them, which removes the representation error of their stored type."""
    return values.astype(float).round(decimal_count).tolist()
