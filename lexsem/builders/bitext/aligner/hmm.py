"""One direction of the alignment HMM (Vogel et al. 1996), with Och and Ney's (2003) empty word.

The words of one side are emitted in order, each by a position of the other side or by the empty word, which
preserves the previous position. Position 0 precedes the sentence, and emits nothing. A jump is the difference between
two successive positions, and its distribution depends on the emitted word's jump context.
"""

from typing import NamedTuple

import numpy as np

from lexsem.builders.bitext.aligner.side import DEFAULT_JUMP_CONTEXT, JUMP_CONTEXT_COUNT, Side
from lexsem.kernels.compilation import compile_inline, compile_kernel
from lexsem.kernels.simd import (
    KERNEL_RADIUS,
    LANES,
    broadcast_lanes,
    convolve_lanes,
    load_lanes,
    store_lanes,
    sum_lanes,
)

_NEAR_JUMPS = np.arange(-KERNEL_RADIUS, KERNEL_RADIUS + 1)  # each has its own column
_FAR_COLUMN = len(_NEAR_JUMPS)  # shared by all longer jumps
_INITIAL_FAR_COUNT = 0.3
_FAR_SHARE = 0.1  # the share of the far column's weight that any one position gets
_POOLED_PRIOR_COUNT = 50  # each context is smoothed with this many jumps from the distribution of all contexts
_FLATTENING_EXPONENT = 0.8  # counting only the strongest links gives too sharp a distribution
_MIN_JUMP_LINK_WEIGHT = 0.2  # a weaker link neither starts nor ends a jump

# The second axis of a jump table.
_FORWARD, _BACKWARD = range(2)


class Lattice(NamedTuple):
    """The float32 buffers of the forward-backward algorithm, reused for each sentence pair."""

    # A row for each emitted word and a column for each position, flattened with `compute_row_stride`:
    emission: np.ndarray
    posterior: np.ndarray
    # By emitted word:
    empty_emission: np.ndarray  # its probability under the empty word
    scale: np.ndarray  # the factor that prevents underflow
    # By position, with a margin of LANES at both ends:
    state: np.ndarray  # the forward, and later the backward, probabilities at the current word
    emitted_state: np.ndarray  # the backward probabilities times the emission probabilities


def allocate_lattice(max_length: int) -> Lattice:
    """Return a lattice for sentences of up to `max_length` pieces."""
    row_size = max_length + 3 * LANES
    return Lattice(
        emission=np.zeros(row_size**2, np.float32),
        posterior=np.zeros(row_size**2, np.float32),
        empty_emission=np.zeros(row_size, np.float32),
        scale=np.zeros(row_size, np.float32),
        state=np.zeros(row_size, np.float32),
        emitted_state=np.zeros(row_size, np.float32),
    )


@compile_kernel
def compute_row_stride(position_count: int) -> int:
    """Return the length of a lattice row: `position_count` plus position 0, rounded up to a multiple of `LANES`."""
    return (position_count + LANES) // LANES * LANES


def create_initial_jump_counts() -> np.ndarray:
    """Return pseudo-counts that peak at a jump of +1, with a row for each context."""
    near_counts = 1 / (1 + np.abs(_NEAR_JUMPS - 1.0))
    return np.tile(np.append(near_counts, _INITIAL_FAR_COUNT), (JUMP_CONTEXT_COUNT, 1))


def estimate_jump_table(jump_counts: np.ndarray) -> np.ndarray:
    """Return smoothed jump weights, indexed by context, direction and column.

    Every jump gets the weight in the far column, so a near column holds only the excess over it. The backward
    direction has the near columns in reverse.
    """
    pooled_counts = jump_counts.sum(axis=0) + create_initial_jump_counts()[0]
    weights = (jump_counts + _POOLED_PRIOR_COUNT * pooled_counts / pooled_counts.sum()) ** _FLATTENING_EXPONENT
    weights /= weights.sum(axis=1, keepdims=True)
    far_weights = weights[:, _FAR_COLUMN:] * _FAR_SHARE
    near_weights = (weights[:, :_FAR_COLUMN] - far_weights).clip(0)
    forward = np.hstack([near_weights, far_weights])
    backward = np.hstack([near_weights[:, ::-1], far_weights])
    return np.stack([forward, backward], axis=1).astype(np.float32)


@compile_kernel
def count_jumps(side: Side, best_weights: np.ndarray, best_targets: np.ndarray, target_side: Side) -> np.ndarray:
    """Count, by context, the jumps between the targets of successive pieces' strongest links.

    For each piece of `side`, `best_weights` has that link's weight and `best_targets` its piece in `target_side`.
    """
    jump_counts = np.zeros((JUMP_CONTEXT_COUNT, _FAR_COLUMN + 1))
    for sentence in range(len(side.offsets) - 1):
        previous_target = target_side.offsets[sentence] - 1
        previous_weight = 1.0
        for piece in range(side.offsets[sentence], side.offsets[sentence + 1]):
            if best_weights[piece] > _MIN_JUMP_LINK_WEIGHT:
                jump = best_targets[piece] - previous_target
                column = jump + KERNEL_RADIUS if abs(jump) <= KERNEL_RADIUS else _FAR_COLUMN
                jump_counts[side.jump_contexts[piece], column] += previous_weight * best_weights[piece]
                previous_target = best_targets[piece]
                previous_weight = best_weights[piece]
    return jump_counts


@compile_kernel
def run_forward_backward(lattice: Lattice, position_count: int, contexts: np.ndarray, jump_table: np.ndarray) -> None:
    """Fill `lattice.posterior` with the probability that each position emitted each word.

    The caller fills `lattice.emission` and `lattice.empty_emission`. `contexts` has each emitted word's jump context.
    """
    _run_forward_pass(lattice, position_count, contexts, jump_table)
    likelihood = _apply_final_jump(lattice.state, position_count, jump_table)
    _run_backward_pass(lattice, position_count, contexts, jump_table, likelihood)


@compile_inline
def _run_forward_pass(lattice: Lattice, position_count: int, contexts: np.ndarray, jump_table: np.ndarray) -> None:
    """Fill `lattice.posterior` with the scaled forward probabilities, and `lattice.scale` with the scales."""
    emission, posterior, empty_emission, scale, state, emitted_state = lattice
    row_stride = compute_row_stride(position_count)
    column_count = jump_table.shape[2]
    for lane in range(0, row_stride + 2 * LANES, LANES):
        store_lanes(state, lane, broadcast_lanes(0.0))
        store_lanes(emitted_state, lane, broadcast_lanes(0.0))
    state_sum = np.float32(1)
    state[LANES] = state_sum  # start at position 0
    for word in range(len(contexts)):
        context = contexts[word]
        weights_start = (2 * context + _FORWARD) * column_count
        scale[word] = np.float32(1) / state_sum
        far_jumps = broadcast_lanes(jump_table[context, _FORWARD, _FAR_COLUMN] * state_sum)
        scale_lanes = broadcast_lanes(scale[word])
        empty_lanes = broadcast_lanes(empty_emission[word])
        for lane in range(0, row_stride, LANES):
            cell = word * row_stride + lane
            after_jump = convolve_lanes(state, LANES + lane, jump_table, weights_start) + far_jumps
            store_lanes(posterior, cell, after_jump * load_lanes(emission, cell) * scale_lanes)
        sums = broadcast_lanes(0.0)
        for lane in range(0, row_stride, LANES):
            cell = word * row_stride + lane
            forward = load_lanes(posterior, cell) + load_lanes(state, LANES + lane) * empty_lanes * scale_lanes
            store_lanes(state, LANES + lane, forward)
            sums = sums + forward
        state_sum = sum_lanes(sums)


@compile_inline
def _apply_final_jump(state: np.ndarray, position_count: int, jump_table: np.ndarray) -> np.float32:
    """Return the scaled likelihood, after a last jump past the end of the sentence.

    The forward probabilities in `state` are replaced by that jump's weights, which start the backward pass.
    """
    likelihood = np.float32(0)
    for position in range(position_count + 1):
        jump = position_count + 1 - position
        weight = jump_table[DEFAULT_JUMP_CONTEXT, _FORWARD, _FAR_COLUMN]
        if jump <= KERNEL_RADIUS:
            weight += jump_table[DEFAULT_JUMP_CONTEXT, _FORWARD, KERNEL_RADIUS + jump]
        likelihood += weight * state[LANES + position]
        state[LANES + position] = weight
    return likelihood


@compile_inline
def _run_backward_pass(
    lattice: Lattice, position_count: int, contexts: np.ndarray, jump_table: np.ndarray, likelihood: np.float32
) -> None:
    """Multiply the forward probabilities in `lattice.posterior` by the backward ones, and divide by `likelihood`."""
    emission, posterior, empty_emission, scale, state, emitted_state = lattice
    row_stride = compute_row_stride(position_count)
    column_count = jump_table.shape[2]
    scale_lanes = broadcast_lanes(np.float32(1) / likelihood)
    for word in range(len(contexts) - 1, -1, -1):
        context = contexts[word]
        weights_start = (2 * context + _BACKWARD) * column_count
        empty_lanes = broadcast_lanes(empty_emission[word])
        sums = broadcast_lanes(0.0)
        for lane in range(0, row_stride, LANES):
            cell = word * row_stride + lane
            backward = load_lanes(state, LANES + lane) * scale_lanes
            store_lanes(posterior, cell, load_lanes(posterior, cell) * backward)
            store_lanes(state, LANES + lane, backward * empty_lanes)
            emitted = backward * load_lanes(emission, cell)
            store_lanes(emitted_state, LANES + lane, emitted)
            sums = sums + emitted
        far_jumps = broadcast_lanes(jump_table[context, _FORWARD, _FAR_COLUMN] * sum_lanes(sums))
        scale_lanes = broadcast_lanes(scale[word])
        for lane in range(LANES, LANES + row_stride, LANES):
            near_jumps = convolve_lanes(emitted_state, lane, jump_table, weights_start)
            store_lanes(state, lane, load_lanes(state, lane) + near_jumps + far_jumps)
