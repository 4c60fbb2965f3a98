"""Generates skip-gram examples from a window around each token, for its word and for its pseudo-sense."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lexsem.kernels.compilation import compile_kernel, compile_step
from lexsem.kernels.rng import draw_integer
from lexsem.vectors.indexed_text import SENTENCE_END, IndexedText
from lexsem.vectors.skipgram import SEED_LIMIT, Examples

_PROBABILITY_SCALE = 1 << 31  # a probability is compared with a random integer below this


class PseudoSenses(NamedTuple):
    """The assignment of tokens to the matrix rows of pseudo-senses.

    Word k has `sense_count` consecutive rows from `first_rows[k]`, or none if that is -1. An occurrence of it at
    token index t has the row `first_rows[k] + token_senses[t]`.
    """

    sense_count: int
    first_rows: np.ndarray
    token_senses: np.ndarray
    in_contexts: bool  # whether pseudo-senses also replace their words as contexts


class ContextWindows:
    """An `ExampleSource` that pairs each token with up to `window` tokens on either side, within its sentence.

    As in word2vec, frequent words are first subsampled with the threshold `sample`, and each token's window radius
    is random.
    """

    def __init__(self, text: IndexedText, window: int, sample: float, senses: PseudoSenses | None = None) -> None:
        if senses is None:
            senses = PseudoSenses(0, np.full(len(text.words), -1), np.zeros(0, np.uint8), in_contexts=False)
        self._text = text
        self._window = window
        self._senses = senses
        self._keep_thresholds = (text.compute_keep_probabilities(sample) * _PROBABILITY_SCALE).astype(np.uint32)
        has_senses = senses.first_rows >= 0
        self.word_row_count = len(text.words) + senses.sense_count * int(has_senses.sum())
        self.context_counts = text.counts
        if senses.in_contexts:
            sense_counts = np.repeat(text.counts[has_senses] / senses.sense_count, senses.sense_count)
            self.context_counts = np.append(np.where(has_senses, 0, text.counts), sense_counts)

    def create_epoch_jobs(self, rng: np.random.Generator) -> list[Callable[[], Examples]]:
        """Return one shuffled pass over the text, as functions that each generate a batch of examples."""
        generate_examples = functools.partial(
            _generate_examples, self._text.tokens, self._text.rows, self._keep_thresholds, self._senses, self._window
        )
        return [
            functools.partial(generate_examples, segments, rng.integers(SEED_LIMIT))
            for segments in self._text.iterate_jobs(rng)
        ]


@compile_kernel
def _generate_examples(
    tokens: np.ndarray,
    row_by_token: np.ndarray,
    keep_thresholds: np.ndarray,
    senses: PseudoSenses,
    window: int,
    segments: np.ndarray,
    seed: int,
) -> Examples:
    """Subsample the tokens in `segments`, which has (start, end) rows, and return the examples of those that remain."""
    token_count = (segments[:, 1] - segments[:, 0]).sum()
    token_indices = np.empty(token_count, np.int64)  # for each of `contexts`, its index in `tokens`
    contexts = np.empty(token_count, np.int32)
    columns = np.empty((4, 2 * token_count), np.int32)  # a token has an example for its word and for its pseudo-sense
    examples = Examples(columns[0], columns[1], columns[2], columns[3], contexts)
    example_count = 0
    context_count = 0
    sentence_start = 0
    for segment in range(len(segments)):
        for token_index in range(segments[segment, 0], segments[segment, 1]):
            if tokens[token_index] != SENTENCE_END:
                row = row_by_token[tokens[token_index]]
                token_indices[context_count] = token_index
                contexts[context_count] = row
                # Branch-free, because subsampling is random: the next token overwrites one that is dropped.
                context_count += (row >= 0) & (
                    draw_integer(seed, token_index, _PROBABILITY_SCALE) < keep_thresholds[row]
                )
                continue
            if context_count - sentence_start > 1:
                example_count = _append_sentence_examples(
                    examples, example_count, sentence_start, context_count, token_indices, senses, window, seed
                )
            sentence_start = context_count
    return Examples(
        examples.words[:example_count],
        examples.starts[:example_count],
        examples.ends[:example_count],
        examples.centre_indices[:example_count],
        contexts[:context_count],
    )


@compile_step
def _append_sentence_examples(
    examples: Examples,
    example_count: int,
    sentence_start: int,
    sentence_end: int,
    token_indices: np.ndarray,
    senses: PseudoSenses,
    window: int,
    seed: int,
) -> int:
    """Append the examples of the sentence `examples.contexts[sentence_start:sentence_end]`. Return the new count."""
    for centre in range(sentence_start, sentence_end):
        word_row = examples.contexts[centre]
        radius = 1 + draw_integer(~seed, token_indices[centre], window)
        sense_row = -1
        if senses.first_rows[word_row] >= 0:
            sense_row = senses.first_rows[word_row] + senses.token_senses[token_indices[centre]]
        for row in (np.int64(word_row), sense_row):
            examples.words[example_count] = row
            examples.centre_indices[example_count] = centre
            examples.starts[example_count] = max(sentence_start, centre - radius)
            examples.ends[example_count] = min(sentence_end, centre + radius + 1)
            example_count += int(row >= 0)  # branch-free: the next example overwrites one with no row
        if senses.in_contexts and sense_row >= 0:
            examples.contexts[centre] = sense_row
    return example_count
