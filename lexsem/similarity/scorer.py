"""Scores the similarity of two words with a network over features from a pack's vectors and tables.

`experiments/training/train_similarity.py` fits the network.
"""

import math
from dataclasses import dataclass

import numpy as np

from lexsem.io.arguments import normalize_query
from lexsem.models.bundled import load_bundled_model
from lexsem.models.network import compute_sigmoid
from lexsem.pack.tables.lookup import Lookup
from lexsem.pack.tables.paraphrases import ParaphraseTable
from lexsem.pack.tables.ppdb_format import EXCLUSION, LOWEST_SCORE
from lexsem.pack.tables.translations import TranslationTable
from lexsem.senses.similarities import compute_sim_ppdb_cos, compute_sim_trans
from lexsem.senses.words import WordSet
from lexsem.vectors.space import Vectors

PairFeatures = dict[str, float]

# The values of the features for a pair that has no vectors, or no table entries. Training takes its order from here.
_DEFAULT_VECTOR_FEATURES: PairFeatures = dict.fromkeys(
    ("has vectors", "cosine", "plain cosine", "cosine of contexts", "co-occurrence", "joined by and", "joined by or"),
    0.0,
)
_DEFAULT_TABLE_FEATURES: PairFeatures = dict.fromkeys(
    ("has table entries", "paraphrase score", "translation cosine", "shared paraphrases", "excluded"), 0.0
)


@dataclass(frozen=True)
class SimilarityScorer:
    """Computes `Lexicon.similarity`. A pack in a language other than English may lack paraphrases or vectors."""

    lookup: Lookup | None
    translations: TranslationTable | None
    vectors: Vectors | None

    def compute_similarity(self, first_word: str, second_word: str, pos: str | None) -> float:
        """Return the similarity, from 0 to 1, of the two words' closest readings, or NaN if either is unknown."""
        if not (self.is_known(first_word, pos) and self.is_known(second_word, pos)):
            return math.nan
        reading_features = self.compute_features(first_word, second_word, pos)
        return 1.0 if reading_features is None else max(map(predict_similarity, reading_features))

    def is_known(self, word: str, pos: str | None) -> bool:
        """Return whether `word` has a vector or an entry in the paraphrase table."""
        return bool(self._find_vector_rows(word) or (self.lookup and self.lookup.find_entries(word, pos)))

    def compute_features(self, first_word: str, second_word: str, pos: str | None) -> list[PairFeatures] | None:
        """Return the features for each part of speech that both words have, or None if they are the same word.

        If they have no part of speech in common, return one set of features, for the words as given.
        """
        texts = [normalize_query(first_word), normalize_query(second_word)]
        first_rows = self._find_vector_rows(first_word)
        second_rows = self._find_vector_rows(second_word) if first_rows else []
        both_have_vectors = bool(first_rows and second_rows)
        if texts[0] == texts[1] or (both_have_vectors and first_rows == second_rows):
            return None
        if self.lookup is None:
            return [self._compute_vector_features(texts) | _DEFAULT_TABLE_FEATURES | {"antonyms": False}]

        table = self.lookup.table
        lowercase_texts = [text.lower() for text in texts]
        if both_have_vectors and lowercase_texts[0] == lowercase_texts[1]:
            entry_pairs = []  # the vectors distinguish "Polish" from "polish", and the table does not
        else:
            entry_pairs = _find_entry_pairs(self.lookup, texts, pos)
        if any(first_entry == second_entry for first_entry, second_entry in entry_pairs):
            return None
        if not entry_pairs:
            are_antonyms = _has_antonym_pair(table, [lowercase_texts], pos)
            return [self._compute_vector_features(texts) | _DEFAULT_TABLE_FEATURES | {"antonyms": are_antonyms}]

        lemma_pairs = [[table.lemmas[left], table.lemmas[right]] for left, right in entry_pairs]
        are_antonyms = _has_antonym_pair(table, lemma_pairs, pos)
        has_form_vectors = both_have_vectors and self.vectors is not None and not self.vectors.vocabulary.is_lemmatized
        return [
            self._compute_vector_features(texts if has_form_vectors else lemmas)
            | self._compute_table_features(table, entry_pair, lemmas)
            | {"antonyms": are_antonyms}
            for entry_pair, lemmas in zip(entry_pairs, lemma_pairs, strict=True)
        ]

    def _find_vector_rows(self, word: str) -> list[int]:
        return [] if self.vectors is None else self.vectors.vocabulary.find_rows(word)

    def _compute_table_features(
        self, table: ParaphraseTable, entry_pair: tuple[int, int], lemmas: list[str]
    ) -> PairFeatures:
        """Return the features of two entries from the paraphrase and translation tables."""
        entries = np.array(entry_pair)
        words = WordSet(table, self.translations, self.vectors, lemmas, entries, table.get_pos(entry_pair[0]))
        all_pairs = table.get_pairs(entries)
        # The pairs that lead from either entry to the other.
        direct_pairs = all_pairs.select_rows(all_pairs.entry == entries[1 - all_pairs.source_index])
        scores = direct_pairs.score[np.isin(direct_pairs.relation, table.default_relations)]
        return {
            "has table entries": 1,
            "paraphrase score": scores.max(initial=LOWEST_SCORE) - LOWEST_SCORE,
            "translation cosine": 0 if self.translations is None else math.sqrt(compute_sim_trans(words)[0, 1]),
            "shared paraphrases": math.sqrt(compute_sim_ppdb_cos(words)[0, 1]),
            "excluded": (direct_pairs.relation == EXCLUSION).any(),
        }

    def _compute_vector_features(self, texts: list[str]) -> PairFeatures:
        """Return the features of two texts from the vectors and the coordination counts."""
        features = _DEFAULT_VECTOR_FEATURES.copy()
        row_groups = list(map(self._find_vector_rows, texts))
        if self.vectors is None or not all(row_groups):
            return features
        specialized, plain, contexts = self.vectors.compute_directions(row_groups)
        features["has vectors"] = 1
        features["cosine"] = specialized[0] @ specialized[1]
        features["plain cosine"] = plain[0] @ plain[1]
        features["cosine of contexts"] = contexts[0] @ contexts[1]
        features["co-occurrence"] = float(np.vdot(plain, contexts[::-1]))  # each word with the other's context vector
        if self.vectors.coordination is not None and len(row_groups[0]) == len(row_groups[1]) == 1:
            counts = self.vectors.coordination.get_pair_counts(*np.array(row_groups))[0]
            features["joined by and"], features["joined by or"] = np.log1p(counts)
        return features


def _find_entry_pairs(lookup: Lookup, texts: list[str], pos: str | None) -> list[tuple[int, int]]:
    """Return the best entries of two texts for each part of speech that both have."""
    first_entries, second_entries = (_find_best_entries(lookup, text, pos) for text in texts)
    return [(entry, second_entries[tag]) for tag, entry in first_entries.items() if tag in second_entries]


def _find_best_entries(lookup: Lookup, text: str, pos: str | None) -> dict[str, int]:
    """Map each part of speech of `text` to its best entry."""
    # Readings come best first, so in reverse the best one overwrites the rest.
    return {lookup.table.get_pos(entry): entry for entry in reversed(lookup.find_readings(text, pos))}


def _has_antonym_pair(table: ParaphraseTable, lemma_pairs: list[list[str]], pos: str | None) -> bool:
    return any(second_lemma in table.get_antonyms(first_lemma, pos) for first_lemma, second_lemma in lemma_pairs)


def predict_similarity(features: PairFeatures) -> float:
    """Return the bundled model's similarity for one pair, from 0 to 1."""
    logits = load_bundled_model("similarity")({name: [value] for name, value in features.items()})
    return compute_sigmoid(logits.astype(float)).item()
