"""The vectors of a build: trained with Pseudofit on its sentences, and later specialized to its best pairs."""

import dataclasses
import itertools
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lexsem.builders.bitext.annotation import hash_sentences, hash_words
from lexsem.builders.bitext.counts import CorpusCounts
from lexsem.builders.bitext.shards import Shard
from lexsem.errors import UsageError
from lexsem.io import Paths, StrPath
from lexsem.io.discovery import find_sources
from lexsem.io.source import Source
from lexsem.pack import STARTER_PATH
from lexsem.pack.tables.antonyms import AntonymLink
from lexsem.pack.tables.paraphrases import filter_mutual_pairs
from lexsem.pack.tables.ppdb_format import STRONG_SCORE, SUBSTITUTABLE_RELATIONS
from lexsem.pack.writer import PackWriter
from lexsem.text.corpus import Corpus
from lexsem.text.languages import ENGLISH
from lexsem.vectors.coordination import Coordination
from lexsem.vectors.indexed_text import IndexedText
from lexsem.vectors.reading import CorpusReader
from lexsem.vectors.space import Vectors
from lexsem.vectors.training import TrainingOptions, train_on_text

# A narrow window captures similarity, and a wide one topical relatedness.
_BASE_OPTIONS = TrainingOptions(dim=128, window=2)
_TARGET_TRAINING_TOKENS = 4e8  # over all epochs
_EPOCH_BOUNDS = 2, 10
_MIN_COUNT_BOUNDS = 2, 10
_TOKENS_PER_MIN_COUNT = 4e6  # `min_count` grows by one for this many tokens
_STARTER_TOKEN_COUNT = 40_000_000  # about the size of the text that the starter pack's vectors were trained on
# The vectors of a smaller text are too noisy for scoring. They are trained on one thread, which is reproducible.
_MIN_RELIABLE_TOKEN_COUNT = 1_000_000
_SYNONYM_SCORE_THRESHOLDS = STRONG_SCORE, 3.4, 3.8  # a pair is a constraint once for each that it reaches


class TrainedVectors(NamedTuple):
    """A build's own vectors, their training options, and whether the text was large enough to trust them."""

    vectors: Vectors
    options: TrainingOptions
    is_reliable: bool  # whether the text was large enough for the vectors to be used in scoring


@dataclasses.dataclass(frozen=True)
class VectorPolicy:
    """Decides, from the options of `build`, which vectors score the pairs and whether the pack stores them."""

    is_english: bool
    user_vectors: Vectors | None
    text_sources: list[Source]
    force_training: bool
    held_out_pairs: Collection[tuple[str, str]]
    progress: bool

    @classmethod
    def from_options(
        cls,
        lang: str,
        vectors: StrPath | Vectors | None,
        text: Paths | None,
        own_vectors: bool,
        hold_out: Collection[tuple[str, str]],
        progress: bool,
    ) -> VectorPolicy:
        """Validate these options of `build`, load `vectors`, and find the files of `text`."""
        if vectors is not None and (text or own_vectors):
            raise UsageError("--vectors cannot be combined with --text or --own-vectors, which train new vectors")
        user_vectors = None if vectors is None else Vectors.from_argument(vectors, lang)
        text_sources = find_sources(text) if text else []
        return cls(lang == ENGLISH, user_vectors, text_sources, own_vectors, hold_out, progress)

    def prepare_vectors(self, shards: list[Shard], directory: Path) -> tuple[Vectors | None, TrainedVectors | None]:
        """Return the vectors for scoring, and the vectors that were trained, if training was needed."""
        if self.user_vectors is not None:
            return self.user_vectors, None
        trained = None
        is_requested = self.force_training or self.text_sources
        if is_requested or not self.is_english or _count_tokens(shards) > _STARTER_TOKEN_COUNT:
            trained = train_bitext_vectors(shards, self.text_sources, self.is_english, directory, self.progress)
        if trained and trained.is_reliable:
            return trained.vectors, trained
        fallback_vectors = Vectors.load(STARTER_PATH) if self.is_english else None
        return fallback_vectors, trained

    def store_vectors(
        self,
        trained: TrainedVectors,
        pack: PackWriter,
        input_metadata: list[dict[str, object]],
        counts: CorpusCounts,
        pair_batches: Iterable[np.ndarray],
        antonyms: list[AntonymLink],
    ) -> list[str]:
        """Specialize the `trained` vectors and store them in `pack`, unless it has or can borrow better ones.

        Return notes for the build's report.
        """
        if self.is_english and not trained.is_reliable and not self.force_training:
            return ["the text is too small for good vectors, so the pack borrows the starter pack's"]
        has_user_vectors = "vectors" in pack.kept_part_names
        if has_user_vectors and not (self.force_training or self.text_sources):
            return []
        settings = dataclasses.asdict(trained.options) | {"specialized": "paragram"}
        text_metadata = [source.get_metadata() for source in self.text_sources]
        part = pack.create_part("vectors", input_metadata + text_metadata, settings)
        self._specialize_vectors(trained, counts, pair_batches, antonyms).write_part(part, compact=True)
        note = f"trained {len(trained.vectors):,} vectors"
        return [f"{note} in place of yours" if has_user_vectors else note]

    def _specialize_vectors(
        self,
        trained: TrainedVectors,
        counts: CorpusCounts,
        pair_batches: Iterable[np.ndarray],
        antonyms: list[AntonymLink],
    ) -> Vectors:
        """Fit the vectors to `antonyms` and to the strong mutual pairs. Without such pairs, return them unchanged."""
        lemmas = counts.load_words("lemmas")
        vocabulary = set(trained.vectors.words)
        held_out = self.held_out_pairs

        def filter_usable(pairs: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
            return [
                pair
                for pair in pairs
                if vocabulary.issuperset(pair) and pair not in held_out and pair[::-1] not in held_out
            ]

        strong_pairs = np.concatenate(list(map(_select_strong_pairs, pair_batches)))
        synonyms = []
        for threshold in _SYNONYM_SCORE_THRESHOLDS:
            entry_pairs = strong_pairs[strong_pairs["score"] >= threshold][["source", "target"]].tolist()
            lemma_pairs = filter_usable((lemmas[source], lemmas[target]) for source, target in entry_pairs)
            synonyms += sorted(filter_mutual_pairs(lemma_pairs))
        if all(word == synonym for word, synonym in synonyms):
            return trained.vectors
        antonym_pairs = filter_usable((word, antonym) for word, antonym, _ in antonyms)
        return trained.vectors.specialize(
            synonyms, antonym_pairs, threads=trained.options.threads, progress=self.progress
        )


def train_bitext_vectors(
    shards: list[Shard], text_sources: list[Source], is_english: bool, directory: Path, progress: bool
) -> TrainedVectors | None:
    """Train vectors on the distinct sentences of `shards` and on `text_sources`. English text is lemmatized.

    Return None if fewer than two words are frequent enough.
    """
    lowest_min_count, highest_min_count = _MIN_COUNT_BOUNDS
    min_count = int(min(lowest_min_count + _count_tokens(shards) / _TOKENS_PER_MIN_COUNT, highest_min_count))
    extra_corpora = CorpusReader(is_english, lemmatize=is_english).read_corpora(text_sources, progress)
    corpora = itertools.chain(_iterate_deduplicated_lemmas(shards), extra_corpora)
    text = IndexedText.from_corpora(corpora, directory / "tokens", min_count)
    if len(text.words) < 2:
        return None
    token_count = int(text.counts.sum())
    is_reliable = token_count >= _MIN_RELIABLE_TOKEN_COUNT
    options = dataclasses.replace(
        _BASE_OPTIONS,
        epochs=int(np.clip(_TARGET_TRAINING_TOKENS / token_count, *_EPOCH_BOUNDS)),
        min_count=min_count,
        threads=None if is_reliable else 1,
    ).resolve_defaults(token_count)
    vectors = train_on_text(text, options, directory, is_english, progress=progress)
    vectors.coordination = Coordination.from_text(text) if is_english else None
    return TrainedVectors(vectors, options, is_reliable)


def _count_tokens(shards: list[Shard]) -> int:
    return sum(len(shard.load_array("lemmas.ids")) for shard in shards)


def _select_strong_pairs(pairs: np.ndarray) -> np.ndarray:
    return pairs[np.isin(pairs["relation"], SUBSTITUTABLE_RELATIONS) & (pairs["score"] >= STRONG_SCORE)]


def _iterate_deduplicated_lemmas(shards: Iterable[Shard]) -> Iterator[Corpus]:
    """Yield each shard's lemmas with repeated sentences emptied, as one sentence often has many translations."""
    seen_hashes = np.zeros(0, np.uint64)  # sorted
    for shard in shards:
        corpus = shard.load_corpus("lemmas")
        sentence_hashes = hash_sentences(hash_words(corpus.words)[corpus.ids], corpus.offsets)
        distinct_hashes, first_sentences = np.unique(sentence_hashes, return_index=True)
        is_new = np.searchsorted(seen_hashes, distinct_hashes) == np.searchsorted(seen_hashes, distinct_hashes, "right")
        is_repeated = np.ones(len(corpus), bool)
        is_repeated[first_sentences[is_new]] = False
        seen_hashes = np.sort(np.append(seen_hashes, distinct_hashes[is_new]), kind="stable")
        yield corpus.clear_sentences(is_repeated)
