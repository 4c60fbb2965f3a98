"""Finds and ranks the sentences in which a word has the sense of a paraphrase."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lexsem.errors import UsageError
from lexsem.io.arguments import check_choice, check_integer_range, collect_distinct_words
from lexsem.models.network import FeatureColumns, Network
from lexsem.pack.tables.lookup import Lookup
from lexsem.pack.tables.ppdb_format import LOWEST_SCORE, MAX_EXAMPLES
from lexsem.pack.tables.sentences import SentenceTable
from lexsem.pack.tables.translations import TranslationTable
from lexsem.psts.collocations import compute_collocation_features, sample_windows
from lexsem.psts.context import (
    NO_VECTOR_ROW,
    WINDOW_OFFSETS,
    TagSet,
    Windows,
    compute_pair_features,
    compute_window_features,
)
from lexsem.psts.pivots import Occurrences, SharedTranslations, find_occurrences, find_shared_translations
from lexsem.psts.ranker import combine_features, compute_pivot_features, predict_ratings
from lexsem.results import Example, Paraphrase, Sense, Tagged
from lexsem.vectors.space import Vectors

Meaning = str | Paraphrase | Sense | Iterable[str]  # the ways in which a caller can specify a word's sense

METHODS = "learned", "pmi"
_MIN_SHORTLIST_SIZE = 64
_SHORTLIST_FACTOR = 4  # shortlisted candidates for each requested example
_MIN_CANDIDATES_PER_PIVOT = 100  # at the minimum shortlist size; it grows in proportion
_MAX_WORDS_PER_SENSE = 6
_SENSE_OVERSAMPLING_FACTOR = 3  # so that enough examples remain after other senses take theirs
_SCORE_DECIMALS = 4
_UNCACHED_ROW = -2


class ParaphrasePair(NamedTuple):
    """A lemma, and one or more weighted paraphrases that specify its sense.

    `score` is the pack's paraphrase score for `word` and the first of `paraphrase_weights`.
    """

    word: str
    pos: str
    paraphrase_weights: dict[str, float]
    score: float


class ExampleCandidates(NamedTuple):
    """The unranked examples of a pair. `sentence_indices` and `pivot_features` have an element for each occurrence."""

    pair: ParaphrasePair
    shared_translations: SharedTranslations
    occurrences: Occurrences
    sentence_indices: np.ndarray
    pivot_features: FeatureColumns


class ExampleFinder:
    """Answers the queries for example sentences in one pack. `load_ranker` is called on first use."""

    def __init__(
        self,
        sentences: SentenceTable,
        translations: TranslationTable,
        lookup: Lookup,
        vectors: Vectors | None,
        load_ranker: Callable[[], Network],
    ) -> None:
        self.sentences = sentences
        self.translations = translations
        self.lookup = lookup
        self.vectors = vectors
        self._load_ranker = load_ranker
        self._tag_set = TagSet(sentences.tags)
        self._vector_row_by_reading = np.full(sentences.padding_reading + 1, _UNCACHED_ROW, np.int32)
        self._vector_row_by_reading[sentences.padding_reading] = NO_VECTOR_ROW

    @cached_property
    def ranker(self) -> Network:
        """The model that scores examples, loaded on first use."""
        return self._load_ranker()

    def resolve_pair(self, word: str, paraphrase: Meaning, pos: str | None) -> ParaphrasePair | None:
        """Resolve a query to the pack's lemmas, or return None if they have no part of speech in common.

        Of the entries for `word`, take the most frequent that lists the paraphrase. If none does, take the most
        frequent whose part of speech the paraphrase also has. The n-th word of a sense has the weight 1 / n.
        """
        if isinstance(paraphrase, Sense):
            pos = pos or paraphrase.pos
            paraphrase = paraphrase.words
        elif isinstance(paraphrase, Paraphrase):
            pos = pos or paraphrase.pos
            paraphrase = paraphrase.text
        texts = [paraphrase] if isinstance(paraphrase, str) else collect_distinct_words(paraphrase)

        table = self.lookup.table
        fallback_pair = None
        for entry in self.lookup.find_entries(word, pos):
            entry_pos = table.get_pos(entry)
            matches = (self.lookup.find_best_entry(text, entry_pos) for text in texts[:_MAX_WORDS_PER_SENSE])
            paraphrase_entries = [match for match in matches if match is not None]
            if not paraphrase_entries:
                continue
            weights = {table.lemmas[match]: 1 / rank for rank, match in enumerate(paraphrase_entries, 1)}
            stored_pairs = table.get_pairs(np.array([entry]))
            score = float(stored_pairs.score[stored_pairs.entry == paraphrase_entries[0]].max(initial=LOWEST_SCORE))
            pair = ParaphrasePair(table.lemmas[entry], entry_pos, weights, score)
            if score > LOWEST_SCORE:
                return pair
            fallback_pair = fallback_pair or pair
        return fallback_pair

    def find_examples(
        self, word: str, paraphrase: Meaning, pos: str | None, k: int | None, method: str | None
    ) -> list[Example]:
        """Return up to `k` sentences in which `word` has the sense of `paraphrase`, best first."""
        return self.find_pair_examples(self.resolve_pair(word, paraphrase, pos), k, method)

    def find_pair_examples(
        self, pair: ParaphrasePair | None, k: int | None, method: str | None = None
    ) -> list[Example]:
        """Return up to `k` examples of `pair`, best first.

        The method "learned" computes context features only for a shortlist, which the pivot features alone select,
        and returns each sentence once. The method "pmi" returns the occurrences by descending PMI.
        """
        method = check_choice(method or METHODS[0], METHODS, "method")
        if pair is None:
            return []
        k = MAX_EXAMPLES if k is None else min(k, MAX_EXAMPLES)
        shortlist_size = max(_MIN_SHORTLIST_SIZE, _SHORTLIST_FACTOR * k)
        candidates = self.find_candidates(pair, _MIN_CANDIDATES_PER_PIVOT * shortlist_size // _MIN_SHORTLIST_SIZE)
        if candidates is None:
            return []

        indices = np.arange(len(candidates.sentence_indices))
        if method == "pmi":
            indices = indices[:k]
        elif len(indices) > shortlist_size:
            pivot_scores = predict_ratings(self.ranker, candidates.pivot_features)
            indices = np.sort(np.argpartition(-pivot_scores, shortlist_size)[:shortlist_size])
        scores = predict_ratings(self.ranker, self.compute_features(candidates, indices))
        if method == "pmi":
            return self._make_examples(candidates, indices, scores)
        order = _select_best_per_sentence(scores, candidates.sentence_indices[indices], k)
        return self._make_examples(candidates, indices[order], scores[order])

    def sample_examples(self, word: str, pos: str, k: int) -> list[Example]:
        """Return a deterministic sample of up to `k` occurrences of `word` in any sense, each with the score 1."""
        candidates = self.find_candidates(ParaphrasePair(word, pos, {word: 1}, LOWEST_SCORE))
        if candidates is None:
            return []
        indices = np.random.default_rng(0).permutation(len(candidates.sentence_indices))[:k]
        return self._make_examples(candidates, indices, np.ones(len(indices)))

    def add_examples(self, word: str, senses: list[Sense], k: int) -> list[Sense]:
        """Return copies of `senses` with up to `k` examples each. A sentence goes only to its best-scoring sense."""
        check_integer_range(0, MAX_EXAMPLES, examples=k)
        examples_by_sense = [
            self.find_examples(word, sense, None, _SENSE_OVERSAMPLING_FACTOR * k, None) for sense in senses
        ]
        ascending_examples = sorted(itertools.chain(*examples_by_sense), key=lambda example: example.score)
        best_by_sentence = {example.sentence: example for example in ascending_examples}
        senses_with_examples = []
        for sense, examples in zip(senses, examples_by_sense, strict=True):
            assigned_examples = [example for example in examples if best_by_sentence[example.sentence] is example]
            senses_with_examples.append(replace(sense, examples=assigned_examples[:k]))
        return senses_with_examples

    def iterate_all_examples(self, k: int | None, pos: str | None, min_score: float) -> Iterator[Tagged]:
        """Yield up to `k` examples for each pair that has any, and whose paraphrase score is at least `min_score`."""
        if not isinstance(min_score, int | float):
            raise UsageError(f"min_score must be a number; got {min_score!r}")
        table = self.lookup.table
        entries = range(len(table.lemmas)) if pos is None else table.get_entries_with_pos(pos).tolist()
        for entry in entries:
            word = table.lemmas[entry]
            entry_pos = table.get_pos(entry)
            for paraphrase, score in table.get_lemma_scores([entry])[0].items():
                if score >= min_score:
                    examples = self.find_pair_examples(ParaphrasePair(word, entry_pos, {paraphrase: 1}, score), k)
                    if examples:
                        yield Tagged(word, entry_pos, paraphrase, examples)

    def find_candidates(
        self, pair: ParaphrasePair, max_count_per_pivot: int = MAX_EXAMPLES
    ) -> ExampleCandidates | None:
        """Return the occurrences of the word that are aligned to a translation of its paraphrase, or None."""
        sentences = self.sentences
        shared = find_shared_translations(
            self.translations, pair.word, pair.paraphrase_weights, pair.pos, sentences.link_count
        )
        occurrences = find_occurrences(sentences, shared, MAX_EXAMPLES, max_count_per_pivot)
        if not len(occurrences.positions):
            return None
        sentence_indices = sentences.find_sentence_indices(occurrences.positions)
        lengths = sentences.token_offsets[sentence_indices + 1] - sentences.token_offsets[sentence_indices]
        language_counts = sentences.part["translated"][sentence_indices]
        pivot_features = compute_pivot_features(shared, occurrences, language_counts, lengths.astype(float))
        return ExampleCandidates(pair, shared, occurrences, sentence_indices, pivot_features)

    def compute_features(self, candidates: ExampleCandidates, indices: np.ndarray) -> FeatureColumns:
        """Return all the ranker's inputs for the candidates at `indices`."""
        sentences = self.sentences
        pair = candidates.pair
        paraphrase = next(iter(pair.paraphrase_weights))
        word_length = _count_tokens(pair.word)
        positions = candidates.occurrences.positions[indices]
        readings = sentences.get_windows(positions, candidates.sentence_indices[indices], word_length, WINDOW_OFFSETS)

        pair_rows = self.vectors.vocabulary.find_rows_batch([pair.word, paraphrase]) if self.vectors else [[], []]
        context_features, pair_vectors = compute_pair_features(self.vectors, pair_rows, pair.score, pair.pos)
        windows = Windows(
            vector_rows=self._get_vector_rows(readings),
            tags=sentences.reading_tags[readings],
            target_tags=sentences.reading_tags[sentences.part["tokens"][positions]],
        )
        context_features |= compute_window_features(self.vectors, pair_vectors, windows, self._tag_set)

        shared = candidates.shared_translations
        word_sample = sample_windows(sentences, shared.all_word_rows, word_length)
        paraphrase_sample = sample_windows(sentences, shared.all_paraphrase_rows, _count_tokens(paraphrase))
        corpus_features = {name: column[indices] for name, column in candidates.pivot_features.items()}
        corpus_features |= compute_collocation_features(sentences, readings, word_sample, paraphrase_sample)
        return combine_features(corpus_features, context_features)

    def _make_examples(self, candidates: ExampleCandidates, indices: np.ndarray, scores: np.ndarray) -> list[Example]:
        """Return an `Example` for each of the candidates at `indices`. `scores` has an element for each index."""
        shared = candidates.shared_translations
        occurrences = candidates.occurrences
        best_pivots = occurrences.best_pivots[indices]
        pivot_ids = self.translations.part["pivot"][shared.rows[best_pivots]]
        word_length = _count_tokens(candidates.pair.word)
        get_text_and_span = self.sentences.get_text_and_span
        rows = zip(
            occurrences.positions[indices].tolist(),
            self.translations.list_translations(pivot_ids, best_pivots),
            np.round(shared.pmi[best_pivots], _SCORE_DECIMALS).tolist(),
            np.round(np.asarray(scores, float), _SCORE_DECIMALS).tolist(),
            np.bincount(occurrences.link_occurrences)[indices].tolist(),
            strict=True,
        )
        return [
            Example(*get_text_and_span(position, word_length), pivot.text, pivot.language, pmi, score, agreeing_count)
            for position, pivot, pmi, score, agreeing_count in rows
        ]

    def _get_vector_rows(self, readings: np.ndarray) -> np.ndarray:
        """Return the vector row of each reading's lemma, or `NO_VECTOR_ROW`. Rows are looked up once and cached."""
        cached_rows = self._vector_row_by_reading
        for reading in set(readings[cached_rows[readings] == _UNCACHED_ROW].tolist()):
            row = self.vectors.vocabulary.find_exact_row(self.sentences.lemmas[reading]) if self.vectors else None
            cached_rows[reading] = NO_VECTOR_ROW if row is None else row
        return cached_rows[readings]


def _select_best_per_sentence(scores: np.ndarray, sentence_indices: np.ndarray, max_count: int) -> np.ndarray:
    """Return the indices of the `max_count` highest `scores`, descending, with at most one for each sentence."""
    order = np.argsort(-scores, kind="stable")
    _, first_ranks = np.unique(sentence_indices[order], return_index=True)
    return order[np.sort(first_ranks)[:max_count]]


def _count_tokens(phrase: str) -> int:
    return phrase.count(" ") + 1
