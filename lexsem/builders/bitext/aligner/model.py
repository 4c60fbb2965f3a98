"""Two HMMs, one in each direction, trained to agree (Liang, Taskar & Klein 2006).

Both weight a link by the product of their posteriors, so they share their counts. Every cell is scored by its two
stems. A cell that was a link in the previous iteration is scored by its two words, backed off to their stems. That
link is first subtracted from the counts (leave-one-out), or a rare word would keep every link that it once had.

The kernels cast indices to uint64, which removes Numba's check for a negative index.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lexsem.builders.bitext.aligner import hmm
from lexsem.builders.bitext.aligner.hmm import Lattice, compute_row_stride, run_forward_backward
from lexsem.builders.bitext.aligner.side import Side
from lexsem.builders.bitext.aligner.table import ExpectedLinks, TranslationTable, create_table, update_counts
from lexsem.kernels.arrays import compute_offsets
from lexsem.kernels.compilation import compile_kernel
from lexsem.kernels.threads import map_in_threads, split_by_weight

ITERATION_COUNT = 3
_CELLS_PER_BATCH = 500_000
_STEM_PRIOR_COUNT = np.float32(30)  # for a word with this count, its own counts and its stem's have equal weight
_STEM_PAIR_SMOOTHING = np.float32(0.003)  # added to the count of every pair of stems
_WORD_SMOOTHING = 0.01  # added to a word's total and unlinked counts
_EMPTY_WORD_PROBABILITY = 0.08
_MIN_LINK_WEIGHT = np.float32(0.0005)  # a weaker link is not counted

# Columns of `Parameters.word_statistics`: c(word), c(stem), p(word | stem) and p(word | the empty word).
_STATISTIC_COUNT = 4
_WORD_COUNT, _STEM_COUNT, _STEM_SHARE, _EMPTY_EMISSION = range(_STATISTIC_COUNT)


class Parameters(NamedTuple):
    """One side's statistics, with a row for each word, and the jump table of the HMM that emits that side."""

    word_statistics: np.ndarray
    jump_table: np.ndarray


class Model(NamedTuple):
    """A parallel corpus, and the state of both HMMs after an iteration of training on it."""

    english: Side
    foreign: Side
    table: TranslationTable
    english_parameters: Parameters
    foreign_parameters: Parameters
    previous_links: ExpectedLinks


def train_model(english: Side, foreign: Side, advance_progress: Callable[[], object]) -> Model:
    """Train both HMMs by expectation maximisation. `advance_progress` is called after each iteration."""
    model = _initialize_model(english, foreign)
    for _ in range(ITERATION_COUNT):
        model = _run_maximization_step(model, _run_expectation_step(model))
        advance_progress()
    return model


def map_sentence_batches[R](process_batch: Callable[[Model, int, int, Lattice, Lattice], R], model: Model) -> list[R]:
    """Call `process_batch(model, start, end, english_lattice, foreign_lattice)` on ranges of sentences, in threads."""
    max_length = max(int(np.diff(side.offsets).max()) for side in (model.english, model.foreign))

    def run_batch(bounds: tuple[int, int]) -> R:
        return process_batch(model, *bounds, hmm.allocate_lattice(max_length), hmm.allocate_lattice(max_length))

    return list(map_in_threads(run_batch, split_by_weight(model.table.cell_offsets, _CELLS_PER_BATCH)))


def _initialize_model(english: Side, foreign: Side) -> Model:
    """Return the model before the first iteration, which has co-occurrence counts and no links."""
    table = create_table(english, foreign)
    english_parameters, foreign_parameters = (
        _estimate_parameters(side, side.word_counts, side.word_counts, hmm.create_initial_jump_counts())
        for side in (english, foreign)
    )
    no_links = ExpectedLinks(
        offsets=np.zeros_like(english.offsets),
        english_pieces=np.zeros(0, np.int32),
        foreign_pieces=np.zeros(0, np.int32),
        slots=np.zeros(0, np.int32),
        weights=np.zeros(0, np.float32),
        word_pair_counts=np.zeros(0, np.float32),
    )
    return Model(english, foreign, table, english_parameters, foreign_parameters, no_links)


def _run_expectation_step(model: Model) -> ExpectedLinks:
    """Return the links that both HMMs expect. Their `word_pair_counts` are not filled yet."""
    column_batches = zip(*map_sentence_batches(_compute_expected_links, model), strict=True)
    link_counts, english_pieces, foreign_pieces, slots, weights = map_in_threads(np.concatenate, column_batches)
    offsets = compute_offsets(link_counts)
    return ExpectedLinks(offsets, english_pieces, foreign_pieces, slots, weights, np.empty_like(weights))


def _run_maximization_step(model: Model, links: ExpectedLinks) -> Model:
    """Return the model that is estimated from `links`. The translation table is updated in place."""
    english, foreign = model.english, model.foreign
    update_counts(model.table, english, foreign, links)
    directions = [
        (english, links.english_pieces, links.foreign_pieces, links.weights, foreign),
        (foreign, links.foreign_pieces, links.english_pieces, links.weights, english),
    ]
    english_parameters, foreign_parameters = map_in_threads(lambda arguments: _reestimate_side(*arguments), directions)
    return Model(english, foreign, model.table, english_parameters, foreign_parameters, links)


def _reestimate_side(
    side: Side, pieces: np.ndarray, targets: np.ndarray, weights: np.ndarray, target_side: Side
) -> Parameters:
    """Estimate the parameters of `side` from weighted links between its `pieces` and `targets` in `target_side`."""
    linked_counts, unlinked_counts, best_weights, best_targets = _sum_link_weights(side, pieces, targets, weights)
    jump_counts = hmm.count_jumps(side, best_weights, best_targets, target_side)
    return _estimate_parameters(side, linked_counts, unlinked_counts, jump_counts)


def _estimate_parameters(
    side: Side, linked_counts: np.ndarray, unlinked_counts: np.ndarray, jump_counts: np.ndarray
) -> Parameters:
    """Estimate the parameters of `side` from how often each word is linked and unlinked, and from `jump_counts`."""
    stems = side.word_stems
    smoothed_counts = side.word_counts + _WORD_SMOOTHING
    smoothed_unlinked_counts = unlinked_counts + _WORD_SMOOTHING
    statistics = np.empty((len(linked_counts), _STATISTIC_COUNT), np.float32)
    statistics[:, _WORD_COUNT] = linked_counts
    statistics[:, _STEM_COUNT] = np.bincount(stems, linked_counts)[stems] + 1
    statistics[:, _STEM_SHARE] = smoothed_counts / np.bincount(stems, smoothed_counts)[stems]
    statistics[:, _EMPTY_EMISSION] = _EMPTY_WORD_PROBABILITY * smoothed_unlinked_counts / smoothed_unlinked_counts.sum()
    return Parameters(statistics, hmm.estimate_jump_table(jump_counts))


@compile_kernel
def _sum_link_weights(
    side: Side, pieces: np.ndarray, targets: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Return each word's linked and unlinked counts, and the weight and target of each piece's strongest link."""
    piece_count = len(side.word_ids)
    weight_sums = np.zeros(piece_count, np.float32)
    best_weights = np.zeros(piece_count, np.float32)
    best_targets = np.zeros(piece_count, np.int32)
    for link, piece in enumerate(pieces):
        weight_sums[piece] += weights[link]
        if weights[link] > best_weights[piece]:
            best_weights[piece] = weights[link]
            best_targets[piece] = targets[link]
    linked_counts = np.zeros(len(side.word_counts))
    unlinked_counts = np.zeros(len(side.word_counts))
    for piece, word in enumerate(side.word_ids):
        linked_counts[word] += weight_sums[piece]
        unlinked_counts[word] += max(1 - weight_sums[piece], 0)
    return linked_counts, unlinked_counts, best_weights, best_targets


@compile_kernel
def compute_posteriors(model: Model, sentence: int, english_lattice: Lattice, foreign_lattice: Lattice) -> None:
    """Run both HMMs on a sentence pair, and leave the posteriors in the lattices, each named for the side it emits.

    A factor that is common to all of an emitted word's probabilities changes no posterior. So p(word | stem) is
    divided out of them, and the cells that are scored by stems need only c(stem, stem) / c(stem).
    """
    english, foreign = model.english, model.foreign
    table = model.table
    links = model.previous_links
    english_start, english_end = english.offsets[sentence], english.offsets[sentence + 1]
    foreign_start, foreign_end = foreign.offsets[sentence], foreign.offsets[sentence + 1]
    height = english_end - english_start
    width = foreign_end - foreign_start
    link_start, link_end = links.offsets[sentence], links.offsets[sentence + 1]
    link_rows = links.english_pieces[link_start:link_end]
    link_columns = links.foreign_pieces[link_start:link_end]
    link_weights = links.weights[link_start:link_end]
    row_inverses = _invert_statistics(
        english.word_ids[english_start:english_end],
        model.english_parameters.word_statistics,
        link_rows,
        english_start,
        link_weights,
        english_lattice.empty_emission,
    )
    column_inverses = _invert_statistics(
        foreign.word_ids[foreign_start:foreign_end],
        model.foreign_parameters.word_statistics,
        link_columns,
        foreign_start,
        link_weights,
        foreign_lattice.empty_emission,
    )

    # Score every cell by its stems.
    english_emission, foreign_emission = english_lattice.emission, foreign_lattice.emission
    english_stride, foreign_stride = compute_row_stride(width), compute_row_stride(height)
    slot_counts = table.counts
    cell_slots = table.cell_slots
    english_emission[: height * english_stride] = 0
    foreign_emission[: width * foreign_stride] = 0
    for i in range(height):
        first_slot = table.slot_offsets[english.stem_ids[english_start + i]]
        first_cell = table.cell_offsets[sentence] + i * width
        row_start = i * english_stride + 1
        inverse_stem_count = row_inverses[_STEM_COUNT, i]
        for j in range(width):
            slot = np.uint64(first_slot + cell_slots[np.uint64(first_cell + j)])
            stem_pair_count = slot_counts[slot] + _STEM_PAIR_SMOOTHING
            foreign_emission[np.uint64(j * foreign_stride + i + 1)] = stem_pair_count * inverse_stem_count
            english_emission[np.uint64(row_start + j)] = stem_pair_count * column_inverses[_STEM_COUNT, j]

    # Rescore the previous iteration's links by their words, without each link's own weight.
    for link in range(len(link_weights)):
        i, j = link_rows[link] - english_start, link_columns[link] - foreign_start
        stem_pair_count = slot_counts[links.slots[link_start + link]] - link_weights[link] + _STEM_PAIR_SMOOTHING
        backoff_count = stem_pair_count * _STEM_PRIOR_COUNT
        word_pair_count = links.word_pair_counts[link_start + link] - link_weights[link]
        foreign_count = word_pair_count * column_inverses[_STEM_SHARE, j] + backoff_count * row_inverses[_STEM_COUNT, i]
        english_count = word_pair_count * row_inverses[_STEM_SHARE, i] + backoff_count * column_inverses[_STEM_COUNT, j]
        foreign_emission[j * foreign_stride + i + 1] = foreign_count * row_inverses[_WORD_COUNT, i]
        english_emission[i * english_stride + j + 1] = english_count * column_inverses[_WORD_COUNT, j]

    english_contexts = english.jump_contexts[english_start:english_end]
    foreign_contexts = foreign.jump_contexts[foreign_start:foreign_end]
    run_forward_backward(english_lattice, width, english_contexts, model.english_parameters.jump_table)
    run_forward_backward(foreign_lattice, height, foreign_contexts, model.foreign_parameters.jump_table)


@compile_kernel
def _invert_statistics(
    word_ids: np.ndarray,
    word_statistics: np.ndarray,
    link_pieces: np.ndarray,
    first_piece: int,
    link_weights: np.ndarray,
    empty_emission: np.ndarray,
) -> np.ndarray:
    """Return the reciprocals of the first three statistics, with a column for each piece of one sentence.

    Each piece's own links are subtracted from its counts. `empty_emission` is filled too.
    """
    inverses = np.zeros((_STATISTIC_COUNT - 1, len(word_ids)), np.float32)
    for link in range(len(link_pieces)):  # this row first holds the sums, which saves an allocation
        inverses[_WORD_COUNT, link_pieces[link] - first_piece] += link_weights[link]
    for piece, word in enumerate(word_ids):
        weight_sum = inverses[_WORD_COUNT, piece]
        word_count = word_statistics[word, _WORD_COUNT] - weight_sum
        stem_count = word_statistics[word, _STEM_COUNT] - weight_sum
        inverses[_WORD_COUNT, piece] = np.float32(1) / (word_count + _STEM_PRIOR_COUNT)
        inverses[_STEM_COUNT, piece] = np.float32(1) / stem_count
        inverses[_STEM_SHARE, piece] = np.float32(1) / word_statistics[word, _STEM_SHARE]
        empty_emission[piece] = word_statistics[word, _EMPTY_EMISSION] * inverses[_STEM_SHARE, piece]
    return inverses


@compile_kernel
def _compute_expected_links(
    model: Model, start: int, end: int, english_lattice: Lattice, foreign_lattice: Lattice
) -> tuple[np.ndarray, ...]:
    """Return the number of links in each sentence pair from `start` to `end`, and their pieces, slots and weights."""
    english, foreign = model.english, model.foreign
    table = model.table
    english_posteriors, foreign_posteriors = english_lattice.posterior, foreign_lattice.posterior
    capacity = table.cell_offsets[end] - table.cell_offsets[start] + 1
    english_pieces = np.empty(capacity, np.int32)
    foreign_pieces = np.empty(capacity, np.int32)
    slots = np.empty(capacity, np.int32)
    weights = np.empty(capacity, np.float32)
    sentence_link_counts = np.zeros(end - start, np.int32)
    link_count = 0
    for sentence in range(start, end):
        english_start, foreign_start = english.offsets[sentence], foreign.offsets[sentence]
        height = english.offsets[sentence + 1] - english_start
        width = foreign.offsets[sentence + 1] - foreign_start
        if height * width == 0:
            continue
        compute_posteriors(model, sentence, english_lattice, foreign_lattice)
        first_link = link_count
        for i in range(height):
            for j in range(width):
                english_posterior = english_posteriors[np.uint64(i * compute_row_stride(width) + j + 1)]
                foreign_posterior = foreign_posteriors[np.uint64(j * compute_row_stride(height) + i + 1)]
                weight = english_posterior * foreign_posterior
                # Branch-free, to avoid mispredictions: always write the link, and advance only if it is kept.
                english_pieces[np.uint64(link_count)] = english_start + i
                foreign_pieces[np.uint64(link_count)] = foreign_start + j
                weights[np.uint64(link_count)] = weight
                link_count += weight > _MIN_LINK_WEIGHT
        for link in range(first_link, link_count):
            row, column = english_pieces[link] - english_start, foreign_pieces[link] - foreign_start
            cell = table.cell_offsets[sentence] + row * width + column
            slots[link] = table.slot_offsets[english.stem_ids[english_pieces[link]]] + table.cell_slots[cell]
        sentence_link_counts[sentence - start] = link_count - first_link
    return (
        sentence_link_counts,
        english_pieces[:link_count].copy(),
        foreign_pieces[:link_count].copy(),
        slots[:link_count].copy(),
        weights[:link_count].copy(),
    )
