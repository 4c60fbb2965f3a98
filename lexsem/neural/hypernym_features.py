"""Differentiable encoder features for a pair of words, each in its own sentence.

Each sentence is encoded once, however many pairs it is in. Each partner word is then encoded at the position of the
sentence's own word, and two masked Hearst patterns predict that word's hypernyms and hyponyms.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, cosine_similarity

from lexsem.neural.attention import Activations, Segment
from lexsem.neural.encoder import Encoder, Window
from lexsem.neural.slots import TargetSlot, make_continuation
from lexsem.psts.pairs import WordPair
from lexsem.substitution.targets import Request

_RELATIVE_DEPTHS = (1 / 6, 2 / 6, 3 / 6, 4 / 6, 5 / 6, 1)
_STATE_DEPTH_INDEX = 1  # the element of `_RELATIVE_DEPTHS` whose states are features themselves
_MAX_WINDOW_TOKENS = 24
_PATTERN_COUNT = 2
_PATTERN_MASK_INDEX = -2
_SEGMENTS_PER_USE = 1 + _PATTERN_COUNT  # the slot, and then the patterns


class UseEncoding(NamedTuple):
    """The encoder's outputs for one use of a word, and for one partner word in the same sentence."""

    word_states: Tensor  # (depths, width)
    partner_states: Tensor  # (depths, width), at the word's position
    mask_states: Tensor  # (patterns, width)
    partner_log_probabilities: Tensor  # (patterns,), of the partner's first token at each mask


class PairFeatures(NamedTuple):
    """The classifier's inputs, with a row for each pair."""

    measures: Tensor  # a few dozen cosines and log probabilities
    states: Tensor  # the difference and the elementwise product of the two words' states


def compute_pair_features(encoder: Encoder, pairs: Sequence[WordPair]) -> PairFeatures:
    """Return the features of `pairs`. Gradients flow through them to the encoder."""
    request_pairs = [pair.to_requests() for pair in pairs]
    partners_by_use = defaultdict[Request, dict[str, None]](dict)  # the inner dicts are ordered sets
    for first_use, second_use in request_pairs:
        partners_by_use[first_use][second_use.text] = None
        partners_by_use[second_use][first_use.text] = None
    encodings = _encode_uses(encoder, {use: list(partners) for use, partners in partners_by_use.items()})
    first_encodings = _stack_encodings(
        [encodings[first_use, second_use.text] for first_use, second_use in request_pairs]
    )
    second_encodings = _stack_encodings(
        [encodings[second_use, first_use.text] for first_use, second_use in request_pairs]
    )

    compared_states = [
        (first_encodings.word_states, second_encodings.word_states),
        (first_encodings.mask_states, second_encodings.mask_states),
        (first_encodings.mask_states, second_encodings.word_states[:, -1:]),
        (second_encodings.mask_states, first_encodings.word_states[:, -1:]),
        (first_encodings.word_states, first_encodings.partner_states),
        (first_encodings.word_states, second_encodings.partner_states),
        (second_encodings.word_states, first_encodings.partner_states),
        (second_encodings.word_states, second_encodings.partner_states),
    ]
    cosines = [cosine_similarity(left, right, -1) for left, right in compared_states]
    first_states = first_encodings.word_states[:, _STATE_DEPTH_INDEX]
    second_states = second_encodings.word_states[:, _STATE_DEPTH_INDEX]
    return PairFeatures(
        measures=torch.cat(
            [*cosines, first_encodings.partner_log_probabilities, second_encodings.partner_log_probabilities], 1
        ),
        states=torch.cat([first_states - second_states, first_states * second_states], 1),
    )


def _stack_encodings(encodings: list[UseEncoding]) -> UseEncoding:
    """Stack each field of `encodings` along a new first dimension."""
    return UseEncoding(*map(torch.stack, zip(*encodings, strict=True)))


def _encode_uses(encoder: Encoder, partners_by_use: dict[Request, list[str]]) -> dict[tuple[Request, str], UseEncoding]:
    """Return the encoding of each (use, partner word) combination."""
    windows = [encoder.make_window(use, _MAX_WINDOW_TOKENS) for use in partners_by_use]
    window_activations = encoder.encode_segments(window.to_segment() for window in windows)
    slots = []
    segments = []
    for (use, partners), window, activations in zip(partners_by_use.items(), windows, window_activations, strict=True):
        slot = TargetSlot(window, activations, list(map(encoder.tokenize_word, [use.text, *partners])))
        slots.append(slot)
        segments += [slot.segment, *_make_hearst_patterns(encoder, use.text, window, activations)]

    segment_activations = list(encoder.encode_segments(segments))
    slot_activations = segment_activations[::_SEGMENTS_PER_USE]
    del segment_activations[::_SEGMENTS_PER_USE]
    mask_states, log_probabilities = _predict_pattern_masks(encoder, segment_activations)

    layer_indices = list(map(encoder.get_layer_index, _RELATIVE_DEPTHS))
    encodings = {}
    for use_index, (use, partners) in enumerate(partners_by_use.items()):
        token_states = torch.stack([slot_activations[use_index].states[layer] for layer in layer_indices])
        states = encoder.standardize_states(slots[use_index].pool_by_word(token_states), layer_indices)
        first_token_ids = [encoder.tokenize_word(partner)[0] for partner in partners]
        partner_log_probabilities = log_probabilities[use_index][:, first_token_ids]
        for partner_index, partner in enumerate(partners):
            encodings[use, partner] = UseEncoding(
                word_states=states[:, 0],
                partner_states=states[:, partner_index + 1],
                mask_states=mask_states[use_index],
                partner_log_probabilities=partner_log_probabilities[:, partner_index],
            )
    return encodings


def _predict_pattern_masks(
    encoder: Encoder, pattern_activations: list[Activations]
) -> tuple[Sequence[Tensor], Sequence[Tensor]]:
    """Return the standardized states and the vocabulary log probabilities at the masks of the patterns.

    Each result has a tensor for each use, with a row for each of its patterns. The log probabilities are 0 if the
    model has no masked language model head.
    """
    states = torch.stack([activations.states[-1][_PATTERN_MASK_INDEX] for activations in pattern_activations])
    if encoder.head is None:
        log_probabilities = states.new_zeros(len(states), len(encoder.tokenizer))
    else:
        log_probabilities = encoder.head.compute_log_probabilities(states)
    states = encoder.standardize_states(states[None], [encoder.layer_count])[0]
    return states.split(_PATTERN_COUNT), log_probabilities.split(_PATTERN_COUNT)


def _make_hearst_patterns(encoder: Encoder, word: str, window: Window, activations: Activations) -> list[Segment]:
    """Return "this WORD is a kind of [MASK]." after the sentence, and ", such as [MASK]," directly after the word."""
    mask_id = encoder.tokenizer.mask_token_id
    hypernym_ids = [
        *encoder.tokenize_text(" this"),
        *encoder.tokenize_word(word),
        *encoder.tokenize_text(" is a kind of"),
        mask_id,
        encoder.tokenize_text(".")[-1],
    ]
    hyponym_ids = [*encoder.tokenize_text(", such as"), mask_id, encoder.tokenize_text(",")[-1]]
    hyponym_positions = range(window.end, window.end + len(hyponym_ids))
    return [make_continuation(hypernym_ids, activations), Segment(hyponym_ids, hyponym_positions, activations)]
