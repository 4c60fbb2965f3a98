"""The augmentation pipeline: tags the texts, samples and scores trials, and applies the accepted ones as edits."""

import functools
import itertools
import operator
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from lexsem.applications.augmentation import acceptance
from lexsem.applications.augmentation.choices import ChoiceFinder
from lexsem.applications.augmentation.collocations import CollocationChecker
from lexsem.applications.augmentation.documents import Chunk, Document, batch_chunks, split_document
from lexsem.applications.augmentation.protection import ProtectedTerms
from lexsem.applications.augmentation.trials import TOKEN_DTYPE, draw_trials
from lexsem.errors import UsageError
from lexsem.io.arguments import check_integer_range
from lexsem.io.display import Results
from lexsem.kernels.threads import map_in_threads
from lexsem.pack import STARTER_PATH
from lexsem.results import Augmented, Edit
from lexsem.substitution.contexts import Target
from lexsem.substitution.substituter import Substituter
from lexsem.substitution.targets import Request
from lexsem.text.tagger import load_english_tagger
from lexsem.text.tokens import find_token_starts, split_tokens
from lexsem.vectors.space import Vectors

_MAX_SEED = 1 << 64
_MIN_ACCEPTANCE_PROBABILITY = 0.7
_SAMPLING_EXPONENT = 3  # a choice's sampling weight is its acceptance probability to this power
_REPETITION_MARGIN_TOKENS = 10  # on each side of a segment; an edit must not repeat their words either
_REALIZATION_CONTEXT_CHARACTERS = 32  # on each side of a word
_MIN_BATCH_COUNT_FOR_THREADS = 2  # starting threads would take longer than a smaller job
_TRAILING_WORD = re.compile(r"\w+\s(?:<[^<>]*>|\W)*+$")
_POSSIBLE_TRAILING_ARTICLE = re.compile(r"[aA][nN]?\s\W*$|>\W*$")  # a tag may have an article before it

_GET_TEXT_INDEX = operator.attrgetter("text_index")
_GET_TOKEN_INDEX = operator.attrgetter("token_index")
_GET_SAMPLE_KEY = operator.attrgetter("sample_key")
_GET_SEGMENT = operator.attrgetter("segment_start", "segment_end", "edit_limit")

type EditedChunk = tuple[Chunk, list[Edit]]


class TaggedTexts(NamedTuple):
    """The tokens of several texts, concatenated. Text k has the range `offsets[k]:offsets[k + 1]`."""

    words: list[str]
    tag_ids: list[int]
    tokens: np.ndarray  # of TOKEN_DTYPE
    offsets: np.ndarray


class AcceptedTrial(NamedTuple):
    """A trial with a high acceptance probability. Its fields are those of `TRIAL_DTYPE`, except for the last.

    Among the accepted trials of one token, the one with the highest `sample_key` is used.
    """

    text_index: int
    token_index: int
    choice_index: int
    segment_start: int
    segment_end: int
    edit_limit: int
    sample_key: float


class Augmenter:
    """Replaces words of English texts by synonyms from the pack of `substituter`."""

    def __init__(self, substituter: Substituter) -> None:
        if not substituter.lookup.is_english:
            raise UsageError(
                "augmentation needs an English pack: it detects names, numbers and negation in English only"
            )
        # The acceptance model is fitted to the starter pack's vectors. With other vectors it would accept wrong words.
        vectors = Vectors.load(STARTER_PATH)
        self._substituter = substituter
        self._matrices = acceptance.VectorMatrices.from_vectors(vectors)
        self._choice_finder = ChoiceFinder(substituter.lookup.table, vectors)
        self._collocations = CollocationChecker(substituter.lookup.table)

    def augment_texts(
        self, texts: Iterable[str], rate: float, seed: int, protect: Iterable[str]
    ) -> Iterator[Augmented]:
        """Return an iterator over the augmented `texts`, which are read as it advances."""
        if isinstance(texts, str | Mapping) or not isinstance(texts, Iterable) or getattr(texts, "ndim", 1) > 1:
            raise UsageError("expected a list of texts, or one column of a table")
        return self.augment_documents(map(Document, texts), rate, seed, protect)

    def augment_documents(
        self, documents: Iterable[Document], rate: float, seed: int, protect: Iterable[str]
    ) -> Iterator[Augmented]:
        """Augment texts that may have protected spans. Memory does not grow with their length or number."""
        if not (isinstance(rate, int | float) and 0 <= rate <= 1):
            raise UsageError(f"rate must be a number from 0 to 1, the fraction of words to replace; got {rate!r}")
        check_integer_range(0, _MAX_SEED, seed=seed)
        edit_batch = functools.partial(
            self._edit_batch, rate=float(rate), seed=int(seed or 0), protected=ProtectedTerms.from_terms(protect)
        )
        batches = batch_chunks(itertools.chain.from_iterable(map(split_document, documents)))
        return _assemble_documents(edit_batch, batches)

    def analyze_texts(self, texts: list[str]) -> TaggedTexts:
        """Tokenise and tag `texts`, and find the choices of each token."""
        words: list[str] = []
        text_ends = []
        for text in texts:
            words += split_tokens(text)
            text_ends.append(len(words))
        offsets = np.array([0, *text_ends])
        tag_ids = load_english_tagger().tag_words(words, offsets)
        token_records = b"".join(map(self._choice_finder.get_token_record, words, tag_ids, strict=False))
        return TaggedTexts(words, tag_ids, np.frombuffer(token_records, TOKEN_DTYPE), offsets)

    def compute_features(self, texts: TaggedTexts, trials: np.ndarray) -> np.ndarray:
        """Return the acceptance model's features, with a column for each of `trials`."""
        return acceptance.compute_features(self._matrices, texts.tokens, texts.offsets, trials)

    def get_choices(self, word: str, tag_id: int) -> list[str]:
        """Return the lemmas that may replace `word`, in the order of a trial's `choice_index`."""
        _, lemmas = self._choice_finder.get_target_and_choices(word, tag_id)
        return lemmas

    def _edit_batch(self, chunks: list[Chunk], rate: float, seed: int, protected: ProtectedTerms) -> list[EditedChunk]:
        """Return each of `chunks` with its edits."""
        texts = self.analyze_texts([chunk.text for chunk in chunks])
        trials = draw_trials(texts.tokens, texts.offsets, _derive_chunk_seeds(chunks, seed), rate)
        probabilities = acceptance.predict_probabilities(self.compute_features(texts, trials))
        results: list[EditedChunk] = [(chunk, []) for chunk in chunks]
        for index, chunk_trials in itertools.groupby(_iterate_accepted_trials(trials, probabilities), _GET_TEXT_INDEX):
            chunk = chunks[index]
            token_range = slice(texts.offsets[index], texts.offsets[index + 1])
            words = texts.words[token_range]
            tag_ids = texts.tag_ids[token_range]
            results[index] = chunk, self._select_edits(chunk, words, tag_ids, chunk_trials, protected)
        return results

    def _select_edits(
        self,
        chunk: Chunk,
        words: list[str],
        tag_ids: list[int],
        trials: Iterable[AcceptedTrial],
        protected: ProtectedTerms,
    ) -> list[Edit]:
        """Return the edits of one chunk in text order, with offsets into its document.

        The tokens of a segment are tried in the order of `trials`, until the segment reaches its edit limit.
        """
        token_starts = find_token_starts(chunk.text, words)
        edits: dict[int, Edit] = {}
        for (segment_start, segment_end, edit_limit), segment_trials in itertools.groupby(trials, _GET_SEGMENT):
            max_edit_count = len(edits) + edit_limit
            # A repeated word would break a contrast: "a mistake, not an error".
            margin_start = max(segment_start - _REPETITION_MARGIN_TOKENS, 0)
            used_words = set(map(str.lower, words[margin_start : segment_end + _REPETITION_MARGIN_TOKENS]))
            for token_index, token_trials in itertools.groupby(segment_trials, _GET_TOKEN_INDEX):
                if token_index - 1 in edits or token_index + 1 in edits:  # it was scored next to the old neighbour
                    continue
                word = words[token_index]
                target, choices = self._choice_finder.get_target_and_choices(word, tag_ids[token_index])
                new_lemma = choices[max(token_trials, key=_GET_SAMPLE_KEY).choice_index]
                new_word = self._substituter.get_inflector(target.tag)(new_lemma)
                if (
                    new_word in used_words
                    or not protected.lemmas.isdisjoint((word.lower(), target.lemma))
                    or self._collocations.is_in_phrase(target.lemma, words, tag_ids, token_index)
                    or self._collocations.needs_preposition(new_lemma, target, tag_ids, token_index)
                ):
                    continue
                start = chunk.offset + token_starts[token_index]
                edit = self._create_edit(chunk.document.text, start, start + len(word), target, new_lemma)
                if chunk.document.allows_edit(edit, start, protected):
                    edits[token_index] = edit
                    used_words.add(new_word)
                    if len(edits) == max_edit_count:
                        break
        return [edits[token_index] for token_index in sorted(edits)]

    def _create_edit(self, text: str, start: int, end: int, target: Target, new_lemma: str) -> Edit:
        """Return the edit that replaces `text[start:end]` by a form of `new_lemma`, and "a" or "an" if that changes."""
        excerpt_start = max(start - _REALIZATION_CONTEXT_CHARACTERS, 0)
        if text[start].islower() and not _POSSIBLE_TRAILING_ARTICLE.search(text, excerpt_start, start):
            # Neither the case nor an article needs adjusting, so a `Realizer` is not needed.
            return Edit(start, end, text[start:end], self._substituter.get_inflector(target.tag)(new_lemma))

        old_excerpt = text[excerpt_start : end + _REALIZATION_CONTEXT_CHARACTERS]
        relative_start = start - excerpt_start
        relative_end = end - excerpt_start
        request = Request(old_excerpt, relative_start, relative_end, None, None)
        realizer = self._substituter.create_realizer(request, target)
        new_excerpt = realizer.realize_sentence(realizer.realize_text(new_lemma))
        has_new_article = not new_excerpt.startswith(old_excerpt[:relative_start])
        if has_new_article and (article := _TRAILING_WORD.search(old_excerpt, 0, relative_start)):
            relative_start = article.start()
        suffix_length = len(old_excerpt) - relative_end
        old_text = old_excerpt[relative_start:relative_end]
        new_text = new_excerpt[relative_start : len(new_excerpt) - suffix_length]
        return Edit(excerpt_start + relative_start, end, old_text, new_text)


def _derive_chunk_seeds(chunks: list[Chunk], seed: int) -> np.ndarray:
    """Return a 64-bit seed for each chunk. It depends only on `seed` and the text, so batching changes no result."""
    high_bits = zlib.crc32(b"%d" % seed) << 32
    return np.array([high_bits + zlib.crc32(chunk.text.encode(errors="replace")) for chunk in chunks], np.uint64)


def _iterate_accepted_trials(trials: np.ndarray, probabilities: np.ndarray) -> Iterator[AcceptedTrial]:
    """Yield the `trials` that reach the minimum acceptance probability, each with a key for weighted sampling.

    For uniform random numbers u, the item with the highest u ** (1 / w) is a sample in proportion to the weights w.
    """
    (indices,) = (probabilities >= _MIN_ACCEPTANCE_PROBABILITY).nonzero()
    for (*fields, uniform), probability in zip(trials[indices].tolist(), probabilities[indices].tolist(), strict=True):
        inverse_weight = probability**-_SAMPLING_EXPONENT
        sample_key = uniform**inverse_weight
        yield AcceptedTrial._make([*fields, sample_key])


def _assemble_documents(
    edit_batch: Callable[[list[Chunk]], list[EditedChunk]], batches: Iterator[list[Chunk]]
) -> Iterator[Augmented]:
    """Edit the `batches` on all cores, and yield each document once its last chunk is done."""
    first_batches = list(itertools.islice(batches, _MIN_BATCH_COUNT_FOR_THREADS))
    if len(first_batches) < _MIN_BATCH_COUNT_FOR_THREADS:
        results: Iterable[list[EditedChunk]] = map(edit_batch, first_batches)
    else:
        results = map_in_threads(edit_batch, itertools.chain(first_batches, batches))
    edits: list[Edit] = []
    for chunk, chunk_edits in itertools.chain.from_iterable(results):
        edits += chunk_edits
        if chunk.is_last:
            yield _apply_edits(chunk.document.text, edits)
            edits = []


def _apply_edits(text: str, edits: list[Edit]) -> Augmented:
    """Apply `edits`, which are in text order and do not overlap."""
    pieces: list[str] = []
    position = 0
    for edit in edits:
        pieces += text[position : edit.start], edit.new
        position = edit.end
    return Augmented("".join(pieces) + text[position:], Results(edits, Edit))
