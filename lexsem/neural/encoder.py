"""A pretrained transformer that encodes words in their sentences."""

import contextlib
import functools
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

from lexsem.errors import UsageError
from lexsem.io.guard import register_input
from lexsem.neural.attention import Activations, EarlyExit, PackedBatch, Segment, register_state_hooks
from lexsem.neural.devices import select_device
from lexsem.neural.int8 import calibrate_and_quantize, is_int8_supported
from lexsem.neural.loading import load_pretrained_model
from lexsem.substitution.targets import Request

DEFAULT_MODEL_NAME = "FacebookAI/roberta-base"

MAX_WINDOW_TOKENS = 56  # including the target's, but not the two special tokens
_MAX_WORD_TOKENS = 16
_CPU_BATCH_TOKENS = 512  # a larger batch does not fit in the CPU cache
_ACCELERATOR_BATCH_TOKENS = 8192
_WORD_CACHE_SIZE = 1 << 16
_MIN_DEVIATION_DIVISOR = 20  # a channel's standard deviation is at least its layer's median divided by this
# The spaces that pre-tokenized text has around punctuation and before clitics.
_TOKENIZATION_SPACE = re.compile(r" (?=[.,;:!?%)\]]+(?:\s|$)|(?:n't|['’](?:[smd]|[rv]e|ll))\b)|(?<=[($\[]) ")
_CALIBRATION_SENTENCES = (
    "The committee quietly rejected a bold plan to cut taxes, but angry farmers kept up their protest for weeks.",
    "She poured some hot soup into a bowl, sat down by the window and watched the heavy rain fall on the garden.",
    "Recent studies suggest that these tiny cells can often repair damaged tissue far more rapidly than expected.",
    '"I don\'t really know why he left," said Maria. "Maybe he just wanted an easier job, or better friends!"',
    "In 1987 the company lost nearly $40 million after its main rival began selling cheap computers in Europe.",
)


class Window(NamedTuple):
    """The tokens around a target, between the model's start and end tokens. The target is `token_ids[start:end]`."""

    token_ids: list[int]
    start: int
    end: int

    def to_segment(self) -> Segment:
        """Return a segment that encodes this window alone."""
        return Segment(self.token_ids, range(len(self.token_ids)))

    def replace_target(self, target_ids: list[int]) -> Window:
        """Return a copy of this window with `target_ids` as its target."""
        token_ids = self.token_ids[: self.start] + target_ids + self.token_ids[self.end :]
        return Window(token_ids, self.start, self.start + len(target_ids))


class Encoder:
    """A pretrained transformer of the BERT family, for the `encoder` argument of `lexsem.load`.

    BERT, DistilBERT, MiniLM, RoBERTa, XLM-RoBERTa, CamemBERT and ModernBERT are supported. No code that comes with a
    model is run. This needs the ``neural`` extra.

    Parameters
    ----------
    name : str or path, default "FacebookAI/roberta-base"
        A model name on the Hugging Face hub, or a directory that contains a model. A hub model is downloaded once,
        into the Hugging Face cache.
    device : str, optional
        The name of a torch device. By default a GPU if one is available, or else the CPU.
    int8 : bool, default True
        Whether to quantize the linear layers to 8 bits. This applies only on x86 CPUs, and changes scores slightly.
    tuned : int, default 0
        The number of final layers to leave unquantized, so that they can be fine-tuned.

    Raises
    ------
    ModelError
        If the model cannot be fetched or loaded, or its architecture is unsupported.
    UsageError
        If `device` is not available.

    Examples
    --------
    >>> import lexsem
    >>> encoder = lexsem.Encoder("FacebookAI/roberta-base", device="cpu")
    >>> lex = lexsem.load(encoder=encoder)
    >>> lex.substitutes("The room was bright and airy.", "bright", k=1)[0].sentence
    'The room was light and airy.'
    """

    def __init__(
        self,
        name: str | os.PathLike[str] = DEFAULT_MODEL_NAME,
        *,
        device: str | None = None,
        int8: bool = True,
        tuned: int = 0,
    ) -> None:
        if not isinstance(name, str | os.PathLike):
            raise UsageError(f"expected the name or the directory of a model; got {name!r}")
        directory = Path(name).expanduser()
        if directory.is_dir():
            register_input(directory)
        self.name = str(directory.absolute() if directory.is_dir() else name)
        self._settings: dict[str, Any] = {"device": device, "int8": int8, "tuned": tuned}
        self.device = select_device(device)
        self.tokenizer, self.base_model, self.head = load_pretrained_model(self.name, self.device)
        self.layer_count: int = self.base_model.config.num_hidden_layers
        self.layers = next(module for module in self.base_model.modules() if isinstance(module, torch.nn.ModuleList))
        self._first_position = getattr(self.base_model.embeddings, "padding_idx", -1) + 1  # RoBERTa counts from 2

        self._backend_tokenizer = self.tokenizer.backend_tokenizer
        self._backend_tokenizer.no_padding()
        self._backend_tokenizer.no_truncation()
        self._backend_tokenizer.encode_special_tokens = True  # so that "[MASK]" in a user's text is ordinary text
        self.tokenize_word = functools.lru_cache(_WORD_CACHE_SIZE)(self._tokenize_word)

        # One pass over a few sentences calibrates the quantization and measures each channel's mean and deviation.
        register_state_hooks(self.layers)
        quantized_layer_count = max(self.layer_count - tuned, 0) if int8 and is_int8_supported(self.device) else 0
        windows = [self._add_special_tokens([], self.tokenize_text(text), []) for text in _CALIBRATION_SENTENCES]
        with torch.no_grad(), calibrate_and_quantize(self.layers[:quantized_layer_count]):
            calibration = self._encode_batch([window.to_segment() for window in windows], None)
        # Leave out each sentence's start token, final punctuation and end token.
        states = torch.cat([torch.stack(activations.states)[:, 1:-2] for activations in calibration], 1)
        self._channel_means = states.mean(1)
        deviations = states.std(1)
        min_deviations = deviations.median(1, keepdim=True).values / _MIN_DEVIATION_DIVISOR
        self._channel_deviations = deviations.maximum(min_deviations)  # some channels are nearly constant

    @staticmethod
    def from_argument(encoder: Encoder | str | os.PathLike[str] | bool) -> Encoder:
        """Return `encoder` if it is already loaded, or else load the model that it names. True is the default model."""
        return encoder if isinstance(encoder, Encoder) else Encoder(Encoder.get_model_name(encoder))

    @staticmethod
    def get_model_name(encoder: Any) -> Any:
        """Return the model name or directory that an `encoder` argument stands for. True is the default model."""
        if isinstance(encoder, Encoder):
            return encoder.name
        return DEFAULT_MODEL_NAME if encoder is True else encoder

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(Encoder, **self._settings), (self.name,)

    def __repr__(self) -> str:
        return f"lexsem.Encoder({self.name!r})"

    def get_layer_index(self, relative_depth: float) -> int:
        """Return the layer at `relative_depth`, from 0 to 1, of the model. It is never 0, the embedding layer."""
        return max(round(relative_depth * self.layer_count), 1)

    def tokenize_text(self, text: str) -> list[int]:
        """Return the token IDs of `text`, with no special tokens. Lone surrogates are replaced."""
        return self._backend_tokenizer.encode(text.encode(errors="replace").decode(), add_special_tokens=False).ids

    def decode_token(self, token_id: int) -> str:
        """Return the text of one token, without surrounding whitespace."""
        return self._backend_tokenizer.decode([token_id]).strip()

    def make_window(self, request: Request, max_tokens: int = MAX_WINDOW_TOKENS) -> Window:
        """Tokenize a request's sentence, truncated to `max_tokens` around the target. A long target keeps its start."""
        left_text, target_text, right_text = (
            _TOKENIZATION_SPACE.sub("", re.sub(r"\s+", " ", text)) for text in request.split_context()
        )
        left_ids = self.tokenize_text(left_text.strip())
        target_ids = self.tokenize_word(target_text)
        right_ids = self.tokenize_text(right_text.rstrip())
        context_size = max(max_tokens - len(target_ids), 0)
        left_size = min(len(left_ids), max(context_size // 2, context_size - len(right_ids)))
        right_size = context_size - left_size
        return self._add_special_tokens(left_ids[len(left_ids) - left_size :], target_ids, right_ids[:right_size])

    def encode_segments(self, segments: Iterable[Segment], last_layer: int | None = None) -> Iterator[Activations]:
        """Yield each segment's activations up to `last_layer`, encoding in batches of about equal token count."""
        batch_tokens = _CPU_BATCH_TOKENS if self.device.type == "cpu" else _ACCELERATOR_BATCH_TOKENS
        batch: list[Segment] = []
        for segment in segments:
            batch.append(segment)
            if sum(len(member.token_ids) for member in batch) >= batch_tokens:
                yield from self._encode_batch(batch, last_layer)
                batch = []
        if batch:
            yield from self._encode_batch(batch, last_layer)

    def standardize_states(self, states: Tensor, layer_indices: Sequence[int]) -> Tensor:
        """Convert `states`, of shape (layers, rows, width), to z-scores in each channel.

        Without this, a few outlier channels would dominate every cosine.
        """
        indices = list(layer_indices)
        return (states - self._channel_means[indices, None]) / self._channel_deviations[indices, None]

    def embed_targets(self, windows: Sequence[Window], layer_indices: Sequence[int]) -> Tensor:
        """Return the standardized mean state of each target's tokens, with the shape (layers, windows, width)."""
        all_activations = self.encode_segments((window.to_segment() for window in windows), max(layer_indices))
        target_states = []
        for window, activations in zip(windows, all_activations, strict=True):
            layer_means = [activations.states[layer][window.start : window.end].mean(0) for layer in layer_indices]
            target_states.append(torch.stack(layer_means))
        return self.standardize_states(torch.stack(target_states, 1), layer_indices)

    def _tokenize_word(self, text: str) -> list[int]:
        """Return the token IDs of a word that follows a space, which some tokenizers include in its first token."""
        return self.tokenize_text(f" {text.strip()}")[:_MAX_WORD_TOKENS] or [self.tokenizer.unk_token_id]

    def _add_special_tokens(self, left_ids: list[int], target_ids: list[int], right_ids: list[int]) -> Window:
        """Return the window of a target and its context, between the model's start and end tokens."""
        token_ids = [self.tokenizer.cls_token_id, *left_ids, *target_ids, *right_ids, self.tokenizer.sep_token_id]
        target_start = len(left_ids) + 1
        return Window(token_ids, target_start, target_start + len(target_ids))

    def _encode_batch(self, segments: list[Segment], last_layer: int | None) -> list[Activations]:
        """Run one forward pass over the concatenated `segments`, and return their activations up to `last_layer`."""
        batch = PackedBatch(segments, last_layer)
        token_ids = [token_id for segment in segments for token_id in segment.token_ids]
        positions = [position for segment in segments for position in segment.positions]
        input_ids = torch.tensor([token_ids], device=self.device)
        position_ids = torch.tensor([positions], device=self.device) + self._first_position
        with contextlib.suppress(EarlyExit):
            batch.record_states(self.base_model(input_ids, position_ids=position_ids, batch=batch).last_hidden_state)
        return batch.activations
