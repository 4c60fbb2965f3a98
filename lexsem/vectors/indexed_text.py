"""Stores text as token ids in a file, so that a corpus may be larger than memory."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lexsem.text.corpus import Corpus

SENTENCE_END = 0  # the token id that follows each sentence
_SEGMENT_TOKEN_COUNT = 2000
_MAX_SENTENCE_TOKEN_COUNT = 10_000
_SEGMENTS_PER_JOB = 100


@dataclass(frozen=True)
class IndexedText:
    """A corpus as memory-mapped token ids, with the vocabulary to train on.

    `words` are the words that reach the minimum count, most frequent first, and `counts` are their frequencies.
    `rows` maps each id in `tokens` to an index into `words`, or to -1 for a rare word or a sentence end.
    `segment_offsets` divide `tokens`, at sentence boundaries, into segments of a few thousand tokens.
    """

    words: list[str]
    counts: np.ndarray
    tokens: np.ndarray
    rows: np.ndarray
    segment_offsets: np.ndarray

    @classmethod
    def from_corpora(cls, corpora: Iterable[Corpus], path: Path, min_count: int) -> IndexedText:
        """Assign an id to each word of `corpora`, and write the sequence of ids to the file `path`."""
        id_by_word: defaultdict[str, int] = defaultdict(itertools.count(SENTENCE_END + 1).__next__)
        counts = np.zeros(1, np.int64)  # indexed by id
        segment_offsets = [0]
        with path.open("wb") as stream:
            for corpus in corpora:
                word_ids = np.fromiter(map(id_by_word.__getitem__, corpus.words), np.int32, len(corpus.words))
                counts = np.pad(counts, (0, len(id_by_word) + 1 - len(counts)))
                np.add.at(counts, word_ids, corpus.count_words())
                sentence_offsets = _split_long_sentences(corpus)
                stream.write(np.insert(word_ids[corpus.ids], sentence_offsets[1:], SENTENCE_END).data)
                segment_offsets += (segment_offsets[-1] + _find_segment_ends(sentence_offsets)).tolist()

        frequent_ids = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_count)]
        rows = np.full(len(counts), -1, np.int32)
        rows[frequent_ids] = np.arange(len(frequent_ids))
        word_by_id = ["", *id_by_word]
        words = [word_by_id[word_id] for word_id in frequent_ids.tolist()]
        is_empty = segment_offsets[-1] == 0  # an empty file cannot be mapped
        tokens = np.zeros(0, np.int32) if is_empty else np.asarray(np.memmap(path, np.int32, "c"))
        return cls(words, counts[frequent_ids], tokens, rows, np.array(segment_offsets))

    def iterate_jobs(self, rng: np.random.Generator) -> Iterator[np.ndarray]:
        """Return the segments in batches, each an array of (start, end) rows.

        They are shuffled, because corpora are often sorted by source or alphabetically.
        """
        segments = rng.permutation(np.column_stack([self.segment_offsets[:-1], self.segment_offsets[1:]]))
        return (segments[start : start + _SEGMENTS_PER_JOB] for start in range(0, len(segments), _SEGMENTS_PER_JOB))

    def compute_keep_probabilities(self, sample: float) -> np.ndarray:
        """Return the probability that word2vec's subsampling keeps a token of each word. A `sample` of 0 keeps all."""
        frequency_ratios = self.counts / (sample * self.counts.sum()) if sample else np.ones(len(self.counts))
        return ((np.sqrt(frequency_ratios) + 1) / frequency_ratios).clip(max=1)


def _split_long_sentences(corpus: Corpus) -> np.ndarray:
    """Return the sentence offsets of `corpus`, with extra offsets that split the sentences over the maximum length."""
    candidates = np.arange(0, len(corpus.ids), _MAX_SENTENCE_TOKEN_COUNT)
    sentence_indices = np.searchsorted(corpus.offsets, candidates, "right") - 1
    extra_offsets = candidates[corpus.lengths[sentence_indices] > _MAX_SENTENCE_TOKEN_COUNT]
    return np.sort(np.append(corpus.offsets, extra_offsets))


def _find_segment_ends(sentence_offsets: np.ndarray) -> np.ndarray:
    """Return the end offset of each segment, counting the end marker that is inserted after each sentence."""
    sentence_ends = sentence_offsets[1:] + np.arange(1, len(sentence_offsets))
    return sentence_ends[np.diff(sentence_ends // _SEGMENT_TOKEN_COUNT, append=-1) != 0]
