"""Loads a pretrained model from the Hugging Face hub or from a directory, without running any of its code."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import huggingface_hub
import torch
import transformers
from transformers.modeling_outputs import BaseModelOutput

from lexsem.errors import ModelError
from lexsem.neural.attention import compute_attention

# These accept explicit position IDs and a custom attention function.
SUPPORTED_MODEL_TYPES = ("bert", "distilbert", "roberta", "xlm-roberta", "camembert", "modernbert")

transformers.AttentionInterface.register("lexsem", compute_attention)


class MaskedLanguageModelHead(NamedTuple):
    """Predicts tokens from last-layer states. `decoder` is the final projection, and `model` is all before it."""

    model: Any
    decoder: torch.nn.Linear

    def transform_states(self, states: torch.Tensor) -> torch.Tensor:
        """Return the inputs of `decoder` for `states`. Both have the shape (tokens, width)."""
        return self.model(inputs_embeds=states[None]).logits[0]

    def compute_log_probabilities(self, states: torch.Tensor) -> torch.Tensor:
        """Return the log probabilities over the vocabulary for each row of `states`."""
        return self.decoder(self.transform_states(states)).log_softmax(-1)


class PretrainedModel(NamedTuple):
    """The parts of a model. `head` is None if the checkpoint has no masked language model head."""

    tokenizer: Any
    base_model: Any
    head: MaskedLanguageModelHead | None


def load_pretrained_model(name: str, device: torch.device) -> PretrainedModel:
    """Load a frozen model by hub name or directory. A model that is in the Hugging Face cache needs no network."""
    is_local = Path(name).is_dir() or _is_cached(name)
    with _translate_load_errors(name, is_local):
        config = transformers.AutoConfig.from_pretrained(name, local_files_only=is_local, trust_remote_code=False)
        if config.model_type not in SUPPORTED_MODEL_TYPES:
            supported_types = ", ".join(SUPPORTED_MODEL_TYPES)
            raise ModelError(f"{name} is a {config.model_type} model; lexsem supports {supported_types}")
        model, loading_info = transformers.AutoModelForMaskedLM.from_pretrained(
            name, local_files_only=is_local, dtype=torch.float32, attn_implementation="lexsem", output_loading_info=True
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, local_files_only=is_local, trust_remote_code=False)
    base_model = model.to(device).requires_grad_(False).base_model
    missing_keys = loading_info["missing_keys"]
    if any(key.startswith(f"{model.base_model_prefix}.") for key in missing_keys):
        raise ModelError(f"cannot load the model {name}: some of its weights are missing")
    if len(tokenizer) <= len(tokenizer.all_special_ids) or len(tokenizer) > config.vocab_size:
        raise ModelError(f"cannot load the model {name}: its tokenizer is missing, or belongs to another model")
    return PretrainedModel(tokenizer, base_model, None if missing_keys else _extract_head(model))


def _is_cached(name: str) -> bool:
    """Return whether the Hugging Face cache has the configuration, weights and tokenizer of the model `name`."""

    def has_file(filename: str) -> bool:
        return isinstance(huggingface_hub.try_to_load_from_cache(name, filename), str)

    try:
        return (
            has_file("config.json")
            and (has_file("model.safetensors") or has_file("pytorch_model.bin"))
            and has_file("tokenizer.json")
        )
    except ValueError:
        raise ModelError(f"{name!r} is neither a directory nor a model name on the Hugging Face hub") from None


class _IdentityBaseModel(torch.nn.Module):
    """Replaces a base model and returns its input, so that calling the whole model runs only the head."""

    def forward(self, *_: Any, inputs_embeds: torch.Tensor, **__: Any) -> BaseModelOutput:
        return BaseModelOutput(inputs_embeds)


def _extract_head(model: Any) -> MaskedLanguageModelHead:
    """Return the head of a masked language model. This replaces the base model and decoder of `model` in place."""
    decoder = model.get_output_embeddings()
    decoder_name = next(name for name, module in model.named_modules() if module is decoder)
    model.set_submodule(decoder_name, torch.nn.Identity())
    model.set_submodule(model.base_model_prefix, _IdentityBaseModel())
    return MaskedLanguageModelHead(model, decoder)


@contextmanager
def _silence_transformers(keep_progress_bars: bool) -> Iterator[None]:
    """Suppress the log messages that transformers prints on every load, and optionally its progress bars."""
    loggers = [logging.getLogger("transformers"), logging.getLogger("huggingface_hub")]
    original_levels = [logger.level for logger in loggers]
    hide_progress_bars = transformers.logging.is_progress_bar_enabled() and not keep_progress_bars
    for logger in loggers:
        logger.setLevel(logging.CRITICAL)
    if hide_progress_bars:
        transformers.logging.disable_progress_bar()
    try:
        yield
    finally:
        for logger, level in zip(loggers, original_levels, strict=True):
            logger.setLevel(level)
        if hide_progress_bars:
            transformers.logging.enable_progress_bar()


@contextmanager
def _translate_load_errors(name: str, is_local: bool) -> Iterator[None]:
    """Convert any error in the block to a one-line `ModelError`. Only a download shows progress bars."""
    try:
        with _silence_transformers(keep_progress_bars=not is_local):
            yield
    except ModelError:
        raise
    except Exception as error:  # the hub, its HTTP client and three file formats each have their own exception types
        if is_local:
            raise ModelError(f"cannot load the model {name}: {str(error).strip().splitlines()[0]}") from error
        advice = "check the name and the network, or give a directory that contains the model"
        raise ModelError(f"cannot fetch the model {name} from the Hugging Face hub: {advice}") from error
