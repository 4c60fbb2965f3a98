"""Generates skip-gram examples from arbitrary contexts, in word2vecf's format: a word and a context on each line."""

import functools
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from lexsem.errors import InputError
from lexsem.io.progress import create_progress_bar
from lexsem.io.source import Block, Source
from lexsem.text.corpus import Corpus, assign_ids
from lexsem.vectors.indexed_text import IndexedText
from lexsem.vectors.skipgram import SEED_LIMIT, Examples

_BLOCK_BYTES = 1 << 22
_MAX_CONTEXTS_PER_EXAMPLE = 16
_TOKENS_PER_PAIR = 3  # the word, the context and the sentence end
# One vocabulary holds both words and contexts, which a one-letter prefix distinguishes.
_WORD_PREFIX = "w"
_CONTEXT_PREFIX = "c"


class WordContextPairs:
    """An `ExampleSource` of the word-context pairs in `sources`. It keeps their token ids in the file `path`.

    A pair is dropped if either side occurs fewer than `min_count` times, and is subsampled by the frequency of both
    sides. `sample` is the subsampling threshold, which the caller may set before training.
    """

    def __init__(self, sources: list[Source], path: Path, min_count: int, progress: bool = False) -> None:
        self._text = IndexedText.from_corpora(_read_pair_corpora(sources, progress), path, min_count)
        prefixed_words = self._text.words
        is_word = np.array([word[0] == _WORD_PREFIX for word in prefixed_words], bool)
        # For each row of the joint vocabulary, the row in the word matrix or in the context matrix.
        self._matrix_rows = (np.where(is_word, is_word.cumsum(), (~is_word).cumsum()) - 1).astype(np.int32)
        self.words = [word[1:] for word in prefixed_words if word[0] == _WORD_PREFIX]
        self.contexts = [word[1:] for word in prefixed_words if word[0] == _CONTEXT_PREFIX]
        self.word_row_count = len(self.words)
        self.context_counts = self._text.counts[~is_word]
        self.sample = 0.0

    def create_epoch_jobs(self, rng: np.random.Generator) -> list[Callable[[], Examples]]:
        """Return one shuffled pass over the pairs, as functions that each generate a batch of examples."""
        # Each pair counts twice in the token total, so the threshold is halved.
        keep_probabilities = self._text.compute_keep_probabilities(self.sample / 2)
        return [
            functools.partial(self._generate_examples, segments, keep_probabilities, int(rng.integers(SEED_LIMIT)))
            for segments in self._text.iterate_jobs(rng)
        ]

    def _generate_examples(self, segments: np.ndarray, keep_probabilities: np.ndarray, seed: int) -> Examples:
        """Subsample the pairs in `segments`, and merge consecutive pairs of one word into one example."""
        tokens = np.concatenate([self._text.tokens[start:end] for start, end in segments.tolist()])
        words = self._text.rows[tokens[::_TOKENS_PER_PAIR]]
        contexts = self._text.rows[tokens[1::_TOKENS_PER_PAIR]]
        random_values = np.random.default_rng(seed).random(len(words))
        is_sampled = random_values < keep_probabilities[words] * keep_probabilities[contexts]
        keep_mask = is_sampled & (words >= 0) & (contexts >= 0)
        word_rows = self._matrix_rows[words[keep_mask]]
        context_rows = self._matrix_rows[contexts[keep_mask]]

        is_new_word = np.diff(word_rows, prepend=-1) != 0
        starts_example = is_new_word | (np.arange(len(word_rows)) % _MAX_CONTEXTS_PER_EXAMPLE == 0)
        offsets = np.append(np.flatnonzero(starts_example), len(word_rows)).astype(np.int32)
        centre_indices = np.full(starts_example.sum(), -1, np.int32)
        return Examples(word_rows[starts_example], offsets[:-1], offsets[1:], centre_indices, context_rows)


def _read_pair_corpora(sources: list[Source], progress: bool) -> Iterator[Corpus]:
    """Yield a corpus for each block, in which each pair is a sentence of two prefixed tokens."""
    with create_progress_bar("reading", progress, unit="pairs") as progress_bar:
        for source in sources:
            for block in source.read_blocks(_BLOCK_BYTES):
                fields = _split_pair_fields(source, block)
                words, word_ids = assign_ids(fields[::2])
                contexts, context_ids = assign_ids(fields[1::2])
                vocabulary = [_WORD_PREFIX + word.decode() for word in words]
                vocabulary += [_CONTEXT_PREFIX + context.decode() for context in contexts]
                token_ids = np.column_stack([word_ids, context_ids + len(words)]).ravel()
                yield Corpus(vocabulary, token_ids, np.arange(0, len(token_ids) + 1, 2))
                progress_bar.update(len(word_ids))


def _split_pair_fields(source: Source, block: Block) -> list[bytes]:
    """Return the words and contexts of `block` in alternation, skipping blank lines."""
    fields: list[bytes] = []
    for line_number, line in enumerate(block.data.split(b"\n"), block.first_line):
        pair = [field.strip() for field in line.split(b"\t")] if b"\t" in line else line.split()
        if len(pair) == 2 and all(pair):
            fields += pair
        elif any(pair):
            raise InputError(source, "expected a word and a context, delimited by a space or a tab", line_number)
    return fields
