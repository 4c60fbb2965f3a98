"""Skip-gram with negative sampling (Mikolov et al. 2013), over arbitrary contexts (Levy & Goldberg 2014).

For each pair of a word w and a context c it maximizes log s(w.c) + k E[log s(-w.n)], where s is the sigmoid and n is
a negative sample. A *tile* of four words is trained at a time and shares its negative samples, which are weighted so
that every pair still has k of them in expectation. Threads share the matrices without locks, as in word2vec.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

import numpy as np

from lexsem.io.progress import create_progress_bar
from lexsem.kernels.compilation import compile_inline, compile_kernel
from lexsem.kernels.rng import draw_integer
from lexsem.kernels.simd import LANES, broadcast_lanes, clip_lanes, load_lanes, prefetch_element
from lexsem.kernels.threads import map_in_threads
from lexsem.kernels.tiles import (
    TILE_SIZE,
    Lanes,
    Rows,
    allocate_padded,
    compute_tile_products,
    get_four_indices,
    update_tile,
)

SEED_LIMIT = 1 << 62  # the seeds of jobs are drawn below this
_INITIAL_LEARNING_RATE = 0.05
_FINAL_LEARNING_RATE = 1e-4
_NOISE_EXPONENT = 0.75
_NOISE_ENTRIES_PER_CONTEXT = 16
_MIN_NOISE_TABLE_SIZE = 1 << 16
_PREFETCH_DISTANCE = 16  # a negative sample's row is prefetched this many draws before its use
_CONTEXT_PREFETCH_DISTANCE = 8
_WORD_PREFETCH_DISTANCE = 2 * TILE_SIZE
_MAX_PAIRS_PER_NEGATIVE = 4  # the number of pairs that one negative sample may stand for
_MAX_LOGIT = 16


class Examples(NamedTuple):
    """Word row `words[k]` is paired with each of the context rows `contexts[starts[k]:ends[k]]`.

    The exception is `contexts[centre_indices[k]]`, the word's own token. That index is -1 if there is none.
    """

    words: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    centre_indices: np.ndarray
    contexts: np.ndarray


class ExampleSource(Protocol):
    """The training data of skip-gram."""

    @property
    def word_row_count(self) -> int:
        """The number of rows of the word matrix."""

    @property
    def context_counts(self) -> np.ndarray:
        """The frequency of each row of the context matrix."""

    def create_epoch_jobs(self, rng: np.random.Generator) -> list[Callable[[], Examples]]:
        """Return one pass in a new order, as functions that generate batches of examples of about equal size."""


class _Job(NamedTuple):
    generate_examples: Callable[[], Examples]
    start_rate: float
    end_rate: float
    seed: int


def train_skip_gram(
    source: ExampleSource, dim: int, negative: int, epochs: int, seed: int, threads: int | None, progress: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return the word matrix and the context matrix. With one thread, the result depends only on `seed`."""
    rng = np.random.default_rng(seed)
    noise_table = build_noise_table(source.context_counts)
    word_matrix = _initialize_word_matrix(source.word_row_count, dim, rng)
    context_matrix = allocate_padded(len(source.context_counts), dim)

    def iterate_jobs() -> Iterator[_Job]:
        for epoch in range(epochs):
            generators = source.create_epoch_jobs(rng)
            progress_bar.total = epochs * len(generators)
            elapsed_epochs = epoch + np.linspace(0, 1, len(generators) + 1)
            rates = np.interp(elapsed_epochs, [0, epochs], [_INITIAL_LEARNING_RATE, _FINAL_LEARNING_RATE])
            seeds = rng.integers(SEED_LIMIT, size=len(generators))
            yield from map(_Job, generators, rates[:-1], rates[1:], seeds, strict=True)

    def run_job(job: _Job) -> None:
        examples = job.generate_examples()
        train_on_examples(
            word_matrix, context_matrix, examples, noise_table, negative, job.start_rate, job.end_rate, job.seed
        )

    with create_progress_bar("training", progress, unit="batches") as progress_bar:
        for _ in map_in_threads(run_job, iterate_jobs(), threads):
            progress_bar.update()
    return word_matrix[:, :dim], context_matrix[:, :dim]


def _initialize_word_matrix(row_count: int, dim: int, rng: np.random.Generator) -> np.ndarray:
    """Return a padded matrix of values that are uniform between -1 / dim and 1 / dim."""
    matrix = allocate_padded(row_count, dim)
    rng.random(dtype=np.float32, out=matrix)
    matrix -= 0.5
    matrix *= (np.arange(matrix.shape[1]) < dim) * np.float32(2 / dim)  # the mask zeroes the padding
    return matrix


def build_noise_table(context_counts: np.ndarray) -> np.ndarray:
    """Return a table to draw negative samples from: each context row, repeated in proportion to count ** 0.75."""
    cumulative_weights = np.cumsum(context_counts.astype(float) ** _NOISE_EXPONENT)
    table_size = max(_NOISE_ENTRIES_PER_CONTEXT * len(context_counts), _MIN_NOISE_TABLE_SIZE)
    ends = np.round(cumulative_weights * (table_size / cumulative_weights[-1])).astype(np.int64)
    return np.repeat(np.arange(len(context_counts), dtype=np.int32), np.diff(ends, prepend=0))


@compile_kernel
def train_on_examples(
    word_matrix: np.ndarray,
    context_matrix: np.ndarray,
    examples: Examples,
    noise_table: np.ndarray,
    negative: int,
    start_rate: float,
    end_rate: float,
    seed: int,
) -> None:
    """Update both matrices by one pass of stochastic gradient ascent, at a linearly decaying learning rate."""
    example_count = len(examples.words)
    step_sizes = np.zeros(LANES, np.float32)  # lane 4i + j is for word i of the tile and context j
    # A ring buffer of the next negative samples, whose rows have been prefetched.
    negative_queue = np.array(
        [noise_table[draw_integer(seed, draw_index, len(noise_table))] for draw_index in range(_PREFETCH_DISTANCE)]
    )
    draw_count = _PREFETCH_DISTANCE
    prefetched_end = 0
    for tile_start in range(0, example_count, TILE_SIZE):
        tile_end = min(tile_start + TILE_SIZE, example_count)
        word_rows = get_four_indices(examples.words, tile_start, example_count)
        rate = start_rate + (end_rate - start_rate) * tile_start / example_count
        context_start, context_end, max_pair_count = _measure_tile(examples, tile_start, tile_end)

        for index in range(tile_start, tile_end):
            _prefetch_row(word_matrix, examples.words[min(index + _WORD_PREFETCH_DISTANCE, example_count - 1)])
        for index in range(prefetched_end, min(context_end + _CONTEXT_PREFETCH_DISTANCE, len(examples.contexts))):
            _prefetch_row(context_matrix, examples.contexts[index])
        prefetched_end = context_end + _CONTEXT_PREFETCH_DISTANCE

        step_sizes[:] = 0
        for context_index in range(context_start, context_end, TILE_SIZE):
            _set_positive_step_sizes(step_sizes, examples, tile_start, tile_end, context_index, rate)
            context_rows = get_four_indices(examples.contexts, context_index, context_end)
            _apply_gradient_step(word_matrix, word_rows, context_matrix, context_rows, 1, load_lanes(step_sizes, 0))

        negative_tile_count = _count_negative_tiles(negative, max_pair_count)
        for lane in range(TILE_SIZE * (tile_end - tile_start)):
            pair_count = _count_pairs(examples, tile_start + lane // TILE_SIZE)
            step_sizes[lane] = rate * negative * pair_count / (negative_tile_count * TILE_SIZE)
        for _ in range(negative_tile_count):
            queue_start = draw_count % _PREFETCH_DISTANCE
            negative_rows = get_four_indices(negative_queue, queue_start, _PREFETCH_DISTANCE)
            _apply_gradient_step(word_matrix, word_rows, context_matrix, negative_rows, 0, load_lanes(step_sizes, 0))
            for index in range(queue_start, queue_start + TILE_SIZE):
                negative_queue[index] = noise_table[draw_integer(seed, draw_count, len(noise_table))]
                draw_count += 1
                _prefetch_row(context_matrix, negative_queue[index])


@compile_inline
def _measure_tile(examples: Examples, tile_start: int, tile_end: int) -> tuple[int, int, int]:
    """Return the start and end of all contexts of a tile's examples, and the largest pair count of one example."""
    context_start = examples.starts[tile_start]
    context_end = 0
    max_pair_count = 0
    for index in range(tile_start, tile_end):
        context_start = min(context_start, examples.starts[index])
        context_end = max(context_end, examples.ends[index])
        max_pair_count = max(max_pair_count, _count_pairs(examples, index))
    return context_start, context_end, max_pair_count


@compile_inline
def _set_positive_step_sizes(
    step_sizes: np.ndarray, examples: Examples, tile_start: int, tile_end: int, context_index: int, rate: float
) -> None:
    """Set a lane to `rate` if its word is paired with its context, one of four from `context_index`, or else to 0."""
    for word_offset in range(tile_end - tile_start):
        start = examples.starts[tile_start + word_offset] - context_index
        end = examples.ends[tile_start + word_offset] - context_index
        centre = examples.centre_indices[tile_start + word_offset] - context_index
        for context_offset in range(TILE_SIZE):
            # Branch-free, because window sizes are random.
            is_paired = (start <= context_offset) & (context_offset < end) & (context_offset != centre)
            step_sizes[TILE_SIZE * word_offset + context_offset] = rate * is_paired


@compile_inline
def _count_negative_tiles(negative: int, pair_count: int) -> int:
    """Return how many tiles of negative samples to draw: at least `negative` samples, and more for many pairs."""
    required_count = negative * max(pair_count, _MAX_PAIRS_PER_NEGATIVE)
    return -(-required_count // (_MAX_PAIRS_PER_NEGATIVE * TILE_SIZE))  # ceiling division


@compile_inline
def _count_pairs(examples: Examples, index: int) -> int:
    """Return the number of contexts that example `index` is paired with."""
    centre_count = 1 if examples.centre_indices[index] >= 0 else 0
    return examples.ends[index] - examples.starts[index] - centre_count


@compile_inline
def _prefetch_row(matrix: np.ndarray, row: int) -> None:
    for column in range(0, matrix.shape[1], LANES):
        prefetch_element(matrix, row * matrix.shape[1] + column)


@compile_inline
def _apply_gradient_step(
    word_matrix: np.ndarray,
    word_rows: Rows,
    context_matrix: np.ndarray,
    context_rows: Rows,
    label: int,
    step_sizes: Lanes,
) -> None:
    """Ascend log s(w.c) if `label` is 1, or log s(-w.c) if it is 0, for four words by four contexts.

    The gradient with respect to either vector is (label - s(w.c)) times the other vector.
    """
    logits = compute_tile_products(word_matrix, word_rows, context_matrix, context_rows)
    errors = broadcast_lanes(label) - _approximate_sigmoid(logits)
    update_tile(word_matrix, word_rows, context_matrix, context_rows, step_sizes * errors)


@compile_inline
def _approximate_sigmoid(logits: Lanes) -> Lanes:
    """Return 1 / (1 + exp(-x)), where exp(-x) is the cubic Taylor series of exp(-x / 32), squared five times."""
    ones = broadcast_lanes(1)
    scaled = clip_lanes(logits, -_MAX_LOGIT, _MAX_LOGIT) * broadcast_lanes(-1 / 32)
    exponential = ones + scaled * (ones + scaled * (broadcast_lanes(1 / 2) + scaled * broadcast_lanes(1 / 6)))
    for _ in range(5):
        exponential = exponential * exponential
    return ones / (ones + exponential)
