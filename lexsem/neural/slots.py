"""Segments that reuse a sentence's cached activations, and so cost only their own tokens to encode."""

from collections.abc import Sequence

import torch
from torch import Tensor

from lexsem.neural.attention import Activations, Segment
from lexsem.neural.encoder import Window


class TargetSlot:
    """Several alternative `words`, each a list of token IDs, at the position of the target in `window`.

    `activations` are those of `window`. In `segment`, each word attends to its own tokens and to the cached context,
    but not to the original target or to the other words.
    """

    def __init__(self, window: Window, activations: Activations, words: Sequence[list[int]]) -> None:
        token_ids = [token_id for word in words for token_id in word]
        word_lengths = torch.tensor(list(map(len, words)))
        word_indices = torch.repeat_interleave(word_lengths)  # for each token
        context_mask = torch.ones(len(token_ids), len(window.token_ids), dtype=torch.bool)
        context_mask[:, window.start : window.end] = False
        same_word_mask = word_indices[:, None] == word_indices
        positions = [window.start + offset for word in words for offset in range(len(word))]
        self.segment = Segment(token_ids, positions, activations, torch.cat([context_mask, same_word_mask], 1))
        self._pooling_matrix = (torch.arange(len(words))[:, None] == word_indices) / word_lengths[:, None]

    def pool_by_word(self, token_values: Tensor) -> Tensor:
        """Average over each word's tokens, from the shape (..., tokens, width) to (..., words, width)."""
        return self._pooling_matrix.to(token_values.device) @ token_values


def make_continuation(token_ids: list[int], activations: Activations) -> Segment:
    """Return a segment that follows the one with `activations` and attends to it, without being attended to."""
    start = len(activations.states[0])
    return Segment(token_ids, range(start, start + len(token_ids)), activations)
