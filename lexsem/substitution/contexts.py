"""Tokenises and tags a batch of requests, to find each target's table entry, inflection and context words."""

import functools
import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lexsem.pack.tables.lookup import Lookup
from lexsem.substitution.targets import Request
from lexsem.text.corpus import Corpus
from lexsem.text.morphology import detect_inflection, find_head_index, lemmatize
from lexsem.text.pos import ADJECTIVE, ADVERB, OTHER, VERB, get_label_pos
from lexsem.text.readings import Readings
from lexsem.text.tagger import load_english_tagger

_DEGREE_TAG_SUFFIXES = {"more": "R", "most": "S"}  # as in the Penn tags JJR and JJS
_TARGET_CACHE_SIZE = 1 << 16
_PIECES_PER_REQUEST = 3  # the text before the target, the target, and the text after it


class Target(NamedTuple):
    """The word or phrase to replace."""

    lemma: str
    pos: str
    entry: int | None  # in the paraphrase table; None if the table lacks the word
    tag: str | None  # the Penn tag by which to inflect substitutes; None to leave them uninflected


class Contexts(NamedTuple):
    """The target of each request in a batch, and the other tokens. Each array has a value for each of those tokens."""

    targets: list[Target]
    lemmas: list[str]  # the distinct lemmas
    request_index: np.ndarray
    lemma_id: np.ndarray  # an index into `lemmas`
    distance: np.ndarray  # in tokens from the target; negative on its left
    is_content: np.ndarray  # whether the token is a noun, verb, adjective or adverb


class ContextAnalyzer:
    """Builds the `Contexts` of requests. It caches the `Target` of each combination of text and tags."""

    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup
        self._get_target = functools.lru_cache(_TARGET_CACHE_SIZE)(self._analyze_target)

    def analyze_requests(self, requests: list[Request]) -> Contexts:
        """Return the targets and context tokens of `requests`."""
        corpus, target_starts, target_ends = _tokenize_requests(requests, self._lookup.is_english)
        lemmas, tag_ids, penn_tags = _tag_corpus(corpus, self._lookup.is_english)
        targets = []
        for request, start, end in zip(requests, target_starts.tolist(), target_ends.tolist(), strict=True):
            text = " ".join(request.text.lower().split())
            tags = [penn_tags[tag_id] for tag_id in tag_ids[start:end].tolist()]
            targets.append(self._get_target(text, request.pos, *tags))

        request_index = np.repeat(np.arange(len(corpus)), corpus.lengths)
        token_index = np.arange(len(corpus.ids))
        left_distance = np.minimum(token_index - target_starts[request_index], 0)
        right_distance = np.maximum(token_index + 1 - target_ends[request_index], 0)
        distance = left_distance + right_distance
        is_content_tag = np.array([get_label_pos(tag) != OTHER for tag in penn_tags])
        is_context = distance != 0
        return Contexts(
            targets=targets,
            lemmas=lemmas.words,
            request_index=request_index[is_context],
            lemma_id=lemmas.ids[is_context],
            distance=distance[is_context],
            is_content=is_content_tag[tag_ids][is_context],
        )

    def _analyze_target(self, text: str, requested_pos: str | None, *tags: str) -> Target:
        """Return the `Target` for the lower-case `text`, whose tokens have the Penn `tags`."""
        table = self._lookup.table
        if not self._lookup.is_english or not tags:
            entry = self._lookup.find_best_entry(text, requested_pos)
            pos = (requested_pos or OTHER) if entry is None else table.get_pos(entry)
            return Target(text, pos, entry, None)

        words = text.split()
        pos = requested_pos or _infer_phrase_pos(tags)
        if len(words) == 2 and words[0] in _DEGREE_TAG_SUFFIXES and pos in (ADJECTIVE, ADVERB):
            degree_word, base_word = words
            base_tag = "JJ" if pos == ADJECTIVE else "RB"
            base_target = self._analyze_target(base_word, pos, tags[-1])
            return base_target._replace(tag=base_tag + _DEGREE_TAG_SUFFIXES[degree_word])

        head_tag = _get_head_tag(words, tags, pos)
        head_tag_matches_pos = pos != OTHER and get_label_pos(head_tag) == pos
        lemma = lemmatize(text, head_tag if head_tag_matches_pos else pos)
        # The tagger may be wrong, or the table may have the word only under another part of speech.
        queries: list[tuple[str, str | None]] = [(lemma, pos), (text, pos)]
        if requested_pos is None:
            queries.append((text, None))
        entries = itertools.chain.from_iterable(itertools.starmap(self._lookup.find_entries, queries))
        entry = next(filter(table.has_rules, entries), None)
        if entry is not None:
            lemma = table.lemmas[entry]
            pos = table.get_pos(entry)
        return Target(lemma, pos, entry, detect_inflection(text, lemma, pos, _get_head_tag(words, tags, pos)))


def _tokenize_requests(requests: list[Request], is_english: bool) -> tuple[Corpus, np.ndarray, np.ndarray]:
    """Return a corpus with a sentence for each request, and the token index at which each target starts and ends.

    The target and its two sides are tokenised separately, so that no token crosses the target's boundary.
    """
    pieces = (piece.replace("\0", " ") for request in requests for piece in request.split_context())
    piece_corpus = Corpus.from_lines(pieces, is_english)
    sentence_offsets = piece_corpus.offsets[::_PIECES_PER_REQUEST].copy()
    target_starts = piece_corpus.offsets[1::_PIECES_PER_REQUEST]
    target_ends = piece_corpus.offsets[2::_PIECES_PER_REQUEST]
    return Corpus(piece_corpus.words, piece_corpus.ids, sentence_offsets), target_starts, target_ends


def _tag_corpus(corpus: Corpus, is_english: bool) -> tuple[Corpus, np.ndarray, Sequence[str]]:
    """Return the lemmatised `corpus`, each token's tag id, and the Penn tag of each id.

    Other languages have no tagger: their tokens are only lower-cased, and all count as nouns.
    """
    if not is_english:
        return corpus.map_words(str.lower), np.zeros(len(corpus.ids), int), ["NN"]
    readings = Readings.from_corpus(corpus)
    return readings.lemmas, readings.tags, load_english_tagger().penn


def _get_head_tag(words: list[str], tags: tuple[str, ...], pos: str) -> str:
    """Return the tag of the word that heads the phrase `words`, if the phrase has the part of speech `pos`."""
    return tags[min(find_head_index(words, pos), len(tags) - 1)]


def _infer_phrase_pos(tags: tuple[str, ...]) -> str:
    """Return a phrase's part of speech as a build does: from an initial verb or preposition, or else the last word."""
    if len(tags) > 1 and tags[0] in ("IN", "TO"):
        return VERB if get_label_pos(tags[1]) == VERB else ADVERB
    return VERB if get_label_pos(tags[0]) == VERB else get_label_pos(tags[-1])
