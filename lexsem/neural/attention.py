"""Self-attention over many segments in one forward pass, with no padding and with cached keys and values.

The segments are concatenated into one sequence, since attention is the only operation that needs their boundaries.
A segment may also attend to the cached activations of a segment that was encoded earlier.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention


class Activations(NamedTuple):
    """The activations of one segment, by layer.

    `states` are its hidden states, starting with the embeddings, each of shape (tokens, width). `keys` and `values`
    cover every token that it could attend to: those of its cache, and then its own.
    """

    states: list[Tensor]
    keys: list[Tensor]
    values: list[Tensor]


class Segment(NamedTuple):
    """A sequence of tokens to encode, which attends to itself and to `cache`.

    `attention_mask` has a row for each token, and a column for each token of `cache` and then of the segment. True
    allows attention, and None allows it everywhere.
    """

    token_ids: Sequence[int]
    positions: Sequence[int]
    cache: Activations | None = None
    attention_mask: Tensor | None = None


class EarlyExit(Exception):
    """Raised to end a forward pass after the last layer that is needed."""


class PackedBatch:
    """The segments of one forward pass and their activations. The pass stops at `last_layer`, unless that is None.

    It is passed through the model as a keyword argument, so that threads share no state.
    """

    def __init__(self, segments: Sequence[Segment], last_layer: int | None) -> None:
        self.segments = segments
        self.last_layer = last_layer
        self.lengths = [len(segment.token_ids) for segment in segments]
        self.activations = [Activations([], [], []) for _ in segments]

    def record_states(self, states: Tensor) -> None:
        """Split one layer's hidden states among the segments. Raise `EarlyExit` if it is the last layer needed."""
        for activations, segment_states in zip(self.activations, states[0].split(self.lengths), strict=True):
            activations.states.append(segment_states)
        if len(self.activations[0].states) - 1 == self.last_layer:
            raise EarlyExit


def compute_attention(
    _: Any, query: Tensor, key: Tensor, value: Tensor, mask: None, *, batch: PackedBatch, **settings: Any
) -> tuple[Tensor, None]:
    """Compute attention separately for each segment of `batch`, and record its keys and values.

    The signature is that of a transformers attention function. The inputs have the shape (1, heads, tokens, width).
    """
    outputs = []
    split_inputs = (tensor.split(batch.lengths, 2) for tensor in (query, key, value))
    dropout = settings.get("dropout", 0)
    scale = settings.get("scaling")
    for segment, activations, queries, keys, values in zip(
        batch.segments, batch.activations, *split_inputs, strict=True
    ):
        if segment.cache is not None:
            layer_index = len(activations.keys)
            keys = torch.cat([segment.cache.keys[layer_index], keys], 2)
            values = torch.cat([segment.cache.values[layer_index], values], 2)
        activations.keys.append(keys)
        activations.values.append(values)
        attention_mask = None if segment.attention_mask is None else segment.attention_mask.to(queries.device)
        output = scaled_dot_product_attention(queries, keys, values, attention_mask, dropout, scale=scale)
        outputs.append(output.transpose(1, 2))
    return torch.cat(outputs, 1), None


def register_state_hooks(layers: torch.nn.ModuleList) -> None:
    """Make each layer record its input in the `PackedBatch`. The caller records the last layer's output."""
    for layer in layers:
        layer.register_forward_pre_hook(
            lambda _, args, kwargs: kwargs["batch"].record_states(args[0]), with_kwargs=True
        )
