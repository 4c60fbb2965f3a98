"""Embeds each use of a word as a vector that is designed to distinguish the word's senses."""

from collections.abc import Iterator, Sequence
from itertools import batched
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import normalize

from lexsem.neural.attention import Activations, Segment
from lexsem.neural.encoder import Encoder, Window
from lexsem.neural.slots import TargetSlot, make_continuation
from lexsem.substitution.targets import Request

_RELATIVE_DEPTHS = (1 / 2, 5 / 6)
_MAX_WINDOW_TOKENS = 40
_PROMPT_CONTEXT_TOKENS = 3  # on either side of the mask
_BATCH_SIZE = 16


class _MaskPrompt(NamedTuple):
    """A segment with one mask token, at `mask_index`."""

    segment: Segment
    mask_index: int


@torch.inference_mode()
def embed_uses(encoder: Encoder, requests: Sequence[Request], is_english: bool) -> Iterator[np.ndarray]:
    """Yield a unit vector for each request's target.

    It concatenates five standardized, normalized states: the target's at two layers, and the last-layer states of
    three mask tokens that stand for the target.
    """
    layer_indices = list(map(encoder.get_layer_index, _RELATIVE_DEPTHS))
    for batch in batched(requests, _BATCH_SIZE):
        windows = [encoder.make_window(request, _MAX_WINDOW_TOKENS) for request in batch]
        window_activations = list(encoder.encode_segments(window.to_segment() for window in windows))
        prompts_by_window = [
            _make_mask_prompts(encoder, window, activations, is_english)
            for window, activations in zip(windows, window_activations, strict=True)
        ]
        prompt_activations = encoder.encode_segments(
            prompt.segment for prompts in prompts_by_window for prompt in prompts
        )
        for window, activations, prompts in zip(windows, window_activations, prompts_by_window, strict=True):
            target_states = [activations.states[layer][window.start : window.end].mean(0) for layer in layer_indices]
            mask_states = [next(prompt_activations).states[-1][prompt.mask_index] for prompt in prompts]
            state_layers = layer_indices + [encoder.layer_count] * len(mask_states)
            states = encoder.standardize_states(torch.stack(target_states + mask_states)[:, None], state_layers)
            yield normalize(normalize(states[:, 0]).flatten(), dim=0).cpu().numpy()


def _make_mask_prompts(
    encoder: Encoder, window: Window, activations: Activations, is_english: bool
) -> list[_MaskPrompt]:
    """Return three prompts whose mask stands for the target of `window`.

    The first masks the target itself. The others follow the sentence and repeat the tokens near the target: one with
    the target masked, and one with the pattern "target (or even [MASK])" of Amrami & Goldberg (2019).
    """
    mask_id = encoder.tokenizer.mask_token_id
    left_ids = window.token_ids[max(window.start - _PROMPT_CONTEXT_TOKENS, 1) : window.start]
    target_ids = window.token_ids[window.start : window.end]
    right_ids = window.token_ids[window.end : window.end + _PROMPT_CONTEXT_TOKENS]
    pattern_prefix = left_ids + target_ids + encoder.tokenize_text(" (or even" if is_english else " (")
    pattern_ids = [*pattern_prefix, mask_id, *encoder.tokenize_text(")"), *right_ids]
    return [
        _MaskPrompt(TargetSlot(window, activations, [[mask_id]]).segment, 0),
        _MaskPrompt(make_continuation([*left_ids, mask_id, *right_ids], activations), len(left_ids)),
        _MaskPrompt(make_continuation(pattern_ids, activations), len(pattern_prefix)),
    ]
