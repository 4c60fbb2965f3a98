"""Runs a masked language model on short templates filled with each adjective. States are cached on disk.

In a template, `{}` stands for the word and `_` for the mask token.
"""

import functools
import hashlib
import pickle
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
lazy from transformers import AutoModelForMaskedLM, AutoTokenizer

from experiments.support.paths import CACHE_DIRECTORY
from lexsem.io.progress import create_progress_bar

# These two share a vocabulary.
BASE_MODEL = "FacebookAI/roberta-base"
LARGE_MODEL = "FacebookAI/roberta-large"
_WORD_STATE_LAYER = -4
_ENCODER_BATCH_SIZE = 128
_HEAD_BATCH_SIZE = 256


class HiddenStates(NamedTuple):
    """A row for each word: the last layer's state at the mask, and a late layer's mean over the word's tokens."""

    mask_states: np.ndarray
    word_states: np.ndarray


def get_token_id(word: str) -> int | None:
    """Return the id of `word` in the models' vocabulary, or None if it is split into several tokens."""
    tokenizer, _ = _load_model(BASE_MODEL)
    token_ids = tokenizer(f" {word}", add_special_tokens=False).input_ids
    return token_ids[0] if len(token_ids) == 1 else None


def compute_hidden_states(template: str, words: Sequence[str], model_name: str = BASE_MODEL) -> HiddenStates:
    """Return the states for `template` filled with each of `words`. Only the words not yet cached are encoded."""
    cache_key = hashlib.sha256((model_name + template).encode()).hexdigest()[:12]
    cache_path = CACHE_DIRECTORY / f"masked-{cache_key}.pickle"
    states_by_word = pickle.loads(cache_path.read_bytes()) if cache_path.exists() else {}
    if missing_words := sorted(set(words) - states_by_word.keys()):
        states_by_word |= _encode_words(template, missing_words, model_name)
        CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
        cache_path.write_bytes(pickle.dumps(states_by_word))
    return HiddenStates(*np.array([states_by_word[word] for word in words], np.float32).swapaxes(0, 1))


@torch.inference_mode()
def predict_log_probabilities(
    mask_states: np.ndarray, words: Sequence[str], model_name: str = BASE_MODEL
) -> np.ndarray:
    """Return the log probability of each of the single-token `words` at each mask, with shape (masks, words)."""
    _, model = _load_model(model_name)
    token_ids = [get_token_id(word) for word in words]
    batches = torch.tensor(mask_states).split(_HEAD_BATCH_SIZE)
    return torch.cat([model.lm_head(batch).log_softmax(-1)[:, token_ids] for batch in batches]).numpy()


@functools.cache
def _load_model(model_name: str) -> tuple:
    """Return the tokenizer and the model."""
    return AutoTokenizer.from_pretrained(model_name), AutoModelForMaskedLM.from_pretrained(model_name).eval()


@torch.inference_mode()
def _encode_words(template: str, words: list[str], model_name: str) -> dict[str, np.ndarray]:
    """Return each word's mask state and word state, as the two rows of a float16 array."""
    tokenizer, model = _load_model(model_name)
    template = template.replace("_", tokenizer.mask_token)
    word_start = template.index("{")
    encoding = tokenizer([template.format(word) for word in words], return_offsets_mapping=True)
    states_by_word = {}
    with create_progress_bar(template, True, len(words), "words") as progress_bar:
        for indices in _batch_by_length(encoding.input_ids):
            token_ids = torch.tensor([encoding.input_ids[index] for index in indices])
            layers = model.base_model(token_ids, output_hidden_states=True).hidden_states
            mask_states = layers[-1][token_ids == tokenizer.mask_token_id]

            token_starts, token_ends = torch.tensor([encoding.offset_mapping[index] for index in indices]).unbind(-1)
            word_ends = torch.tensor([word_start + len(words[index]) for index in indices])
            is_word_token = ((token_ends > word_start) & (token_starts < word_ends[:, None]))[..., None]
            word_states = (layers[_WORD_STATE_LAYER] * is_word_token).sum(1) / is_word_token.sum(1)

            states = torch.stack([mask_states, word_states], 1).half().numpy()
            states_by_word |= zip((words[index] for index in indices), states, strict=True)
            progress_bar.update(len(indices))
    return states_by_word


def _batch_by_length(sequences: list[list[int]]) -> list[list[int]]:
    """Return batches of indices of `sequences` that have equal length, and so need no padding."""
    lengths = np.array([len(sequence) for sequence in sequences])
    return [
        batch.tolist()
        for length in np.unique(lengths)
        for batch in torch.tensor(np.flatnonzero(lengths == length)).split(_ENCODER_BATCH_SIZE)
    ]
