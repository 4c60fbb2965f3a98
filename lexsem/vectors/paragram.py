"""PARAGRAM (Wieting et al. 2015), with the antonym term that Attract-Repel adds (Mrkšić et al. 2017).

It minimizes equation 1 of Ferret (2018) over unit vectors, by AdaGrad. For each pair (x1, x2) of a mini-batch:

    max(0, δ + x1.t1 - x1.x2) + max(0, δ + x2.t2 - x1.x2) + λ Σ |x_init - x|²

The negative example t1 is the word of the batch that is nearest to x1 and outside the pair. For antonyms the products
change sign, t1 is the farthest word, and the margin δ is 0.

In the kernels a *slot* is an index into the words of a batch. Pair k has the slots 2k and 2k + 1, so the partner of
a slot is `slot ^ 1`. `sign` is 1 for a batch of synonyms and -1 for a batch of antonyms.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lexsem.io.progress import create_progress_bar
from lexsem.kernels.compilation import compile_inline, compile_kernel
from lexsem.kernels.rng import draw_integer
from lexsem.kernels.simd import LANES, store_lanes
from lexsem.kernels.threads import map_in_threads
from lexsem.kernels.tiles import TILE_SIZE, allocate_padded, compute_tile_products, dot_rows, get_four_indices
from lexsem.vectors.nearest import normalize_rows

_PAIRS_PER_BATCH = 50
_BATCHES_PER_JOB = 100
_INITIAL_ACCUMULATOR = 0.1
_MIN_NORM = 1e-12
_PROBABILITY_SCALE = 1 << 30  # a probability is compared with a random integer below this
_SEED_LIMIT = 1 << 62


class _State(NamedTuple):
    """Padded matrices with a row for each word, which the threads share without locks."""

    vectors: np.ndarray
    initial_vectors: np.ndarray
    squared_gradient_sums: np.ndarray  # AdaGrad's accumulator


class _Hyperparameters(NamedTuple):
    margin: float
    regularization: float
    learning_rate: float
    nearest_probability: float


class _Job(NamedTuple):
    """Work for one thread. Each row of `batches` is a start and an end in `pairs`, and a sign."""

    pairs: np.ndarray
    batches: np.ndarray
    seed: int


def fit_paragram(
    matrix: np.ndarray,
    synonyms: np.ndarray,
    antonyms: np.ndarray,
    *,
    margin: float = 0.6,
    regularization: float = 1e-9,
    epochs: int = 50,
    learning_rate: float = 0.05,
    nearest_probability: float = 0.5,
    seed: int = 0,
    threads: int | None = None,
    progress: bool = False,
) -> np.ndarray:
    """Return the rows of `matrix` as unit vectors, fitted to `synonyms` and `antonyms`, which are pairs of row indices.

    `margin` is δ and `regularization` is λ. A negative example is the nearest word of the batch with probability
    `nearest_probability`, and otherwise a random one.
    """
    rng = np.random.default_rng(seed)
    word_count, dim = matrix.shape
    state = _State(*(allocate_padded(word_count, dim) for _ in _State._fields))
    state.vectors[:, :dim] = state.initial_vectors[:, :dim] = normalize_rows(matrix)
    state.squared_gradient_sums[:] = _INITIAL_ACCUMULATOR
    hyperparameters = _Hyperparameters(*map(float, (margin, regularization, learning_rate, nearest_probability)))
    pairs = np.vstack([synonyms, antonyms], dtype=np.int32)
    batches = _split_into_batches(len(synonyms), len(antonyms))

    def iterate_jobs() -> Iterator[_Job]:
        for _ in range(epochs):
            synonym_order = rng.permutation(len(synonyms))
            antonym_order = len(synonyms) + rng.permutation(len(antonyms))
            shuffled_pairs = pairs[np.append(synonym_order, antonym_order)]
            shuffled_batches = rng.permutation(batches)
            for start in range(0, len(batches), _BATCHES_PER_JOB):
                job_batches = shuffled_batches[start : start + _BATCHES_PER_JOB]
                yield _Job(shuffled_pairs, job_batches, int(rng.integers(_SEED_LIMIT)))

    def run_job(job: _Job) -> None:
        unit_vectors = allocate_padded(2 * _PAIRS_PER_BATCH, dim)
        gradients = allocate_padded(2 * _PAIRS_PER_BATCH, dim)
        _train_on_batches(state, hyperparameters, job.pairs, job.batches, job.seed, unit_vectors, gradients)

    job_count = epochs * math.ceil(len(batches) / _BATCHES_PER_JOB)
    with create_progress_bar("specialising", progress, job_count, "batches") as progress_bar:
        for _ in map_in_threads(run_job, iterate_jobs(), threads):
            progress_bar.update()
    return normalize_rows(state.vectors[:, :dim])


def _split_into_batches(synonym_count: int, antonym_count: int) -> np.ndarray:
    """Return a (start, end, sign) row for each batch of the synonyms, and of the antonyms that follow them."""
    pair_count = synonym_count + antonym_count
    synonym_starts = np.arange(0, synonym_count, _PAIRS_PER_BATCH)
    antonym_starts = np.arange(synonym_count, pair_count, _PAIRS_PER_BATCH)
    starts = np.append(synonym_starts, antonym_starts)
    ends = np.append(starts, pair_count)[1:]
    signs = np.where(starts < synonym_count, 1, -1)
    return np.column_stack([starts, ends, signs])


@compile_inline
def compute_adaptation_term(margin: float, negative_cosine: float, pair_cosine: float, sign: int) -> float:
    """Return max(0, δ + x1.t1 - x1.x2), the adaptation term for x1 in equation 1 of Ferret (2018).

    For antonyms, return max(0, x1.x2 - x1.t1), the repel term of Mrkšić et al. (2017) with a margin of 0.
    """
    if sign > 0:
        return max(0.0, margin + (negative_cosine - pair_cosine))
    return max(0.0, pair_cosine - negative_cosine)


@compile_inline
def compute_regularization_gradient(regularization: float, value: float, initial_value: float) -> np.floating:
    """Return a component of 2λ(x - x_init), the gradient of λ |x_init - x|² in equation 1 of Ferret (2018)."""
    return np.float32(2 * regularization) * (value - initial_value)


@compile_kernel
def _train_on_batches(
    state: _State,
    hyperparameters: _Hyperparameters,
    pairs: np.ndarray,
    batches: np.ndarray,
    seed: int,
    unit_vectors: np.ndarray,
    gradients: np.ndarray,
) -> None:
    """Take one AdaGrad step for each batch. `unit_vectors` and `gradients` are buffers with a row for each slot."""
    inverse_norms = np.empty(len(unit_vectors), np.float32)
    for start, end, sign in batches:
        word_rows = pairs[start:end].ravel()
        _load_batch(state, word_rows, hyperparameters.regularization, unit_vectors, inverse_norms, gradients)
        batch_seed = seed + 4 * start
        negatives = _select_negatives(unit_vectors, word_rows, sign, hyperparameters.nearest_probability, batch_seed)
        _add_adaptation_gradients(gradients, unit_vectors, negatives, hyperparameters.margin, sign)
        _apply_adagrad_step(state, word_rows, hyperparameters.learning_rate, unit_vectors, inverse_norms, gradients)


@compile_inline
def _load_batch(
    state: _State,
    word_rows: np.ndarray,
    regularization: float,
    unit_vectors: np.ndarray,
    inverse_norms: np.ndarray,
    gradients: np.ndarray,
) -> None:
    """Fill each slot's `unit_vectors` and `inverse_norms`, and set its `gradients` to the regularization gradient."""
    for slot, row in enumerate(word_rows):
        inverse_norms[slot] = 1 / max(np.sqrt(dot_rows(state.vectors, row, state.vectors, row)), _MIN_NORM)
        for column in range(unit_vectors.shape[1]):
            unit_vectors[slot, column] = state.vectors[row, column] * inverse_norms[slot]
            gradients[slot, column] = compute_regularization_gradient(
                regularization, unit_vectors[slot, column], state.initial_vectors[row, column]
            )


@compile_kernel
def _select_negatives(
    unit_vectors: np.ndarray, word_rows: np.ndarray, sign: int, nearest_probability: float, seed: int
) -> np.ndarray:
    """Return the slot of each slot's negative example, whose word is outside its pair, or -1 if there is none."""
    slot_count = len(word_rows)
    slots = np.arange(slot_count)
    negatives = np.full(slot_count, -1)
    search_slots = np.empty(slot_count, np.int64)  # those that take the nearest word, and not a random one
    search_count = 0
    for slot in slots:
        candidate = draw_integer(seed, slot, slot_count)
        takes_nearest = draw_integer(~seed, slot, _PROBABILITY_SCALE) < nearest_probability * _PROBABILITY_SCALE
        if takes_nearest or not _is_outside_pair(word_rows, candidate, slot):
            search_slots[search_count] = slot
            search_count += 1
        else:
            negatives[slot] = candidate

    best_cosines = np.full(slot_count, -np.inf, np.float32)  # multiplied by the sign
    cosines = np.empty(LANES, np.float32)
    for search_start in range(0, search_count, TILE_SIZE):
        tile_slots = get_four_indices(search_slots, search_start, search_count)
        for candidate_start in range(0, slot_count, TILE_SIZE):
            tile_candidates = get_four_indices(slots, candidate_start, slot_count)
            store_lanes(cosines, 0, compute_tile_products(unit_vectors, tile_slots, unit_vectors, tile_candidates))
            for lane in range(LANES):
                slot = tile_slots[lane // TILE_SIZE]
                candidate = min(candidate_start + lane % TILE_SIZE, slot_count - 1)
                if sign * cosines[lane] > best_cosines[slot] and _is_outside_pair(word_rows, candidate, slot):
                    negatives[slot] = candidate
                    best_cosines[slot] = sign * cosines[lane]
    return negatives


@compile_inline
def _is_outside_pair(word_rows: np.ndarray, candidate: int, slot: int) -> bool:
    """Return whether the word in the slot `candidate` differs from both words of the pair of `slot`."""
    return word_rows[candidate] != word_rows[slot] and word_rows[candidate] != word_rows[slot ^ 1]


@compile_inline
def _add_adaptation_gradients(
    gradients: np.ndarray, unit_vectors: np.ndarray, negatives: np.ndarray, margin: float, sign: int
) -> None:
    """Add the gradient of each slot's adaptation term to `gradients`."""
    for slot, negative in enumerate(negatives):
        partner = slot ^ 1
        # If the batch has no other word, assume a random one, whose expected cosine is 0.
        negative_cosine = dot_rows(unit_vectors, slot, unit_vectors, negative) if negative >= 0 else 0.0
        pair_cosine = dot_rows(unit_vectors, slot, unit_vectors, partner)
        if compute_adaptation_term(margin, negative_cosine, pair_cosine, sign) > 0:
            if negative >= 0:
                _add_product_gradient(gradients, unit_vectors, slot, negative, sign)
            _add_product_gradient(gradients, unit_vectors, slot, partner, -sign)


@compile_inline
def _add_product_gradient(
    gradients: np.ndarray, unit_vectors: np.ndarray, first_slot: int, second_slot: int, weight: int
) -> None:
    """Add the gradient of `weight` times the dot product of two slots to the `gradients` of both."""
    for slot, other_slot in (first_slot, second_slot), (second_slot, first_slot):
        for column in range(unit_vectors.shape[1]):
            gradients[slot, column] += np.float32(weight) * unit_vectors[other_slot, column]


@compile_inline
def _apply_adagrad_step(
    state: _State,
    word_rows: np.ndarray,
    learning_rate: float,
    unit_vectors: np.ndarray,
    inverse_norms: np.ndarray,
    gradients: np.ndarray,
) -> None:
    """Update the words of a batch in `state`, given the `gradients` with respect to their unit vectors."""
    for slot, row in enumerate(word_rows):
        # The component along the vector does not change its direction, so it is projected out.
        radial_component = dot_rows(gradients, slot, unit_vectors, slot)
        for column in range(unit_vectors.shape[1]):
            gradient = (gradients[slot, column] - radial_component * unit_vectors[slot, column]) * inverse_norms[slot]
            state.squared_gradient_sums[row, column] += gradient * gradient
            step = np.float32(learning_rate) * gradient / np.sqrt(state.squared_gradient_sums[row, column])
            state.vectors[row, column] -= step
