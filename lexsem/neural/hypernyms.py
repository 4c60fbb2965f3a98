"""A classifier of hypernymy in context: a linear model over the features of a partly fine-tuned encoder."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits
lazy from sklearn.linear_model import LogisticRegression

from lexsem.errors import UsageError
from lexsem.io import Paths, StrPath
from lexsem.io.arguments import check_integer_range, validate_requests
from lexsem.io.guard import guard_inputs
from lexsem.io.progress import create_progress_bar
from lexsem.neural.devices import enter_seeded_training
from lexsem.neural.encoder import Encoder
from lexsem.neural.hypernym_features import PairFeatures, compute_pair_features
from lexsem.neural.weights import check_weights_output, open_weights, save_weights
from lexsem.psts.pairs import WordPair, read_word_pairs
from lexsem.results import Hypernymy
from lexsem.substitution.targets import Request, Span

_FILE_KIND = "a hypernym classifier"  # stored in saved files
_POSITIVE_CLASS_WEIGHT = 1.5
_STATE_FEATURE_SCALE = 0.1
_INVERSE_L2_PENALTY = 0.03
_MIN_DEVIATION = 1e-3
_INFERENCE_BATCH_USES = 64
_TRAINING_BATCH_USES = 32
_LEARNING_RATE = 5e-5
_WARMUP_SLOPE = 10  # the learning rate would rise from 0 to its full value in 1 / this of the steps
_MAX_GRADIENT_NORM = 1
_DECISION_THRESHOLD = 0.5
_SCORE_DECIMALS = 6


class ClassifierHead(nn.Module):
    """A linear model that gives the hypernymy logit from `PairFeatures`: scalar measures and encoder states.

    The attribute names are keys in saved files.
    """

    def __init__(self, measure_count: int, state_count: int) -> None:
        super().__init__()
        self.measures = nn.Linear(measure_count, 1)
        self.states = nn.Linear(state_count, 1, bias=False)

    def forward(self, features: PairFeatures) -> Tensor:
        """Return a logit for each pair."""
        return (self.measures(features.measures) + self.states(features.states))[:, 0]


class HypernymClassifier:
    """Predicts whether one word is a hypernym of another, as each is used in its sentence.

    Create one with `train_hypernyms` or `HypernymClassifier.load`. This needs the ``neural`` extra.

    Parameters
    ----------
    encoder : Encoder
        The encoder, whose last `tuned_layer_count` layers must be unquantized.
    head : torch.nn.Module
        The linear model over the encoder's features.
    tuned_layer_count : int
        The number of final encoder layers that are fine-tuned, and saved with the head.

    References
    ----------
    Cocos & Callison-Burch (2019). Paraphrase-Sense-Tagged Sentences.

    Examples
    --------
    >>> import lexsem
    >>> dog, animal = ("A dog barked.", "dog"), ("An animal ran.", "animal")
    >>> lexsem.train_hypernyms([(*dog, *animal, True), (*animal, *dog, False)], layers=0)
    <HypernymClassifier on FacebookAI/roberta-base>
    """

    def __init__(self, encoder: Encoder, head: ClassifierHead, tuned_layer_count: int) -> None:
        self.encoder = encoder
        self.head = head.to(encoder.device)
        self._tuned_layer_count = tuned_layer_count
        tuned_layers = encoder.layers[max(encoder.layer_count - tuned_layer_count, 0) :]
        self._trained_modules = nn.ModuleDict({"head": head, "layers": tuned_layers})  # keys in saved files

    @staticmethod
    def load(path: StrPath, *, device: str | None = None) -> HypernymClassifier:
        """Load a classifier from a file, together with the pretrained model that the file names.

        Parameters
        ----------
        path : path
            A file that `save` or `train_hypernyms` wrote.
        device : str, optional
            The name of a torch device. By default a GPU if one is available, or else the CPU.

        Returns
        -------
        HypernymClassifier
            The saved classifier.

        Raises
        ------
        InputError
            If the file is missing or damaged, or holds another kind of object.
        ModelError
            If the pretrained model cannot be fetched or loaded.

        Examples
        --------
        >>> import lexsem
        >>> dog, animal = ("A dog barked.", "dog"), ("An animal ran.", "animal")
        >>> _ = lexsem.train_hypernyms([(*dog, *animal, True), (*animal, *dog, False)], "model.safetensors", layers=0)
        >>> lexsem.HypernymClassifier.load("model.safetensors", device="cpu")
        <HypernymClassifier on FacebookAI/roberta-base>
        """
        with open_weights(path, _FILE_KIND) as (tensors, metadata):
            encoder = Encoder(metadata["encoder"], device=device, tuned=metadata["layers"])
            return _restore_classifier(encoder, tensors, metadata["layers"])

    def save(self, path: StrPath) -> None:
        """Save the head, the fine-tuned layers, and the name of the pretrained model that they belong to.

        Parameters
        ----------
        path : path
            The output file. Its name must end in ``.safetensors``.

        Examples
        --------
        >>> import lexsem
        >>> dog, animal = ("A dog barked.", "dog"), ("An animal ran.", "animal")
        >>> classifier = lexsem.train_hypernyms([(*dog, *animal, True), (*animal, *dog, False)], layers=0)
        >>> classifier.save("model.safetensors")
        """
        metadata = {"encoder": self.encoder.name, "layers": self._tuned_layer_count}
        save_weights(path, _FILE_KIND, self._trained_modules.state_dict(), metadata)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore_classifier, (self.encoder, self._trained_modules.state_dict(), self._tuned_layer_count)

    def __repr__(self) -> str:
        return f"<HypernymClassifier on {self.encoder.name}>"

    def predict(self, sentence: str, word: str | Span, other_sentence: str, other: str | Span) -> Hypernymy:
        """Predict whether `other` is a hypernym of `word`, as each is used in its sentence.

        Parameters
        ----------
        sentence : str
            The sentence that contains `word`.
        word : str or tuple of (int, int)
            The possible hyponym, or its character span. It may be inflected in the sentence.
        other_sentence : str
            The sentence that contains `other`.
        other : str or tuple of (int, int)
            The possible hypernym, or its character span.

        Returns
        -------
        Hypernymy
            The probability as `score`, and a `label` that is true if it is above 0.5.

        Raises
        ------
        RequestError
            If a word is not in its sentence.

        Examples
        --------
        >>> import lexsem
        >>> dog, animal = ("A dog barked.", "dog"), ("An animal ran.", "animal")
        >>> classifier = lexsem.train_hypernyms([(*dog, *animal, True), (*animal, *dog, False)], layers=0)
        >>> classifier.predict("A dog barked.", "dog", "An animal ran.", "animal")
        Hypernymy(label=True, score=...)
        """
        return self.predict_batch([(sentence, word, other_sentence, other)])[0]

    @torch.inference_mode()
    def predict_batch(self, pairs: Iterable[Sequence[Any]], *, progress: bool = False) -> list[Hypernymy]:
        """Predict hypernymy for many pairs. A sentence that is in several pairs is usually encoded only once.

        Parameters
        ----------
        pairs : iterable of tuple or WordPair
            The four arguments of `predict` for each pair. A fifth item, the label, is validated but not used.
        progress : bool, default False
            Whether to show a progress bar on a terminal.

        Returns
        -------
        list of Hypernymy
            A prediction for each of `pairs`, in order.

        Raises
        ------
        RequestError
            If a pair is malformed, or a word is not in its sentence.

        Examples
        --------
        >>> import lexsem
        >>> dog, animal = ("A dog barked.", "dog"), ("An animal ran.", "animal")
        >>> pairs = [(*dog, *animal, True), (*animal, *dog, False)]
        >>> classifier = lexsem.train_hypernyms(pairs, layers=0)
        >>> [prediction.label for prediction in classifier.predict_batch(pairs)]
        [True, False]
        """
        word_pairs = _parse_word_pairs(pairs)
        scores = np.zeros(len(word_pairs))
        for indices in _track_batches(_make_batches(word_pairs, _INFERENCE_BATCH_USES), "predicting", progress):
            logits = self._compute_logits([word_pairs[index] for index in indices])
            scores[indices] = logits.sigmoid().cpu().numpy()
        return [Hypernymy(score > _DECISION_THRESHOLD, score) for score in scores.round(_SCORE_DECIMALS).tolist()]

    def _compute_logits(self, pairs: list[WordPair]) -> Tensor:
        return self.head(compute_pair_features(self.encoder, pairs))

    def _fine_tune(self, pairs: list[WordPair], epochs: int, seed: int, progress: bool) -> None:
        """Train the encoder's last layers through the fixed head, with a linear warm-up and decay schedule."""
        rng = np.random.default_rng(seed)
        batches = _make_batches(pairs, _TRAINING_BATCH_USES)
        mean_batch_size = len(pairs) / len(batches)
        shuffled_batches = [batches[index] for _ in range(epochs) for index in rng.permutation(len(batches))]
        step_count = len(shuffled_batches)
        parameters = list(self._trained_modules["layers"].requires_grad_().parameters())
        optimizer = torch.optim.AdamW(parameters, fused=True)
        for step, indices in enumerate(_track_batches(shuffled_batches, "fine-tuning", progress), 1):
            batch = [pairs[index] for index in indices]
            labels = torch.tensor([float(bool(pair.label)) for pair in batch], device=self.encoder.device)
            class_weights = 1 + (_POSITIVE_CLASS_WEIGHT - 1) * labels
            loss = binary_cross_entropy_with_logits(self._compute_logits(batch), labels, class_weights, reduction="sum")
            (loss / mean_batch_size).backward()
            nn.utils.clip_grad_norm_(parameters, _MAX_GRADIENT_NORM)
            warmup_factor = _WARMUP_SLOPE * step / step_count
            decay_factor = 1 - (step - 1) / step_count
            optimizer.param_groups[0]["lr"] = _LEARNING_RATE * min(warmup_factor, decay_factor)
            optimizer.step()
            optimizer.zero_grad()
        self._trained_modules.requires_grad_(False)


def _restore_classifier(encoder: Encoder, state_dict: dict[str, Tensor], tuned_layer_count: int) -> HypernymClassifier:
    """Rebuild a classifier from the weights of its head and tuned layers. This overwrites those layers of `encoder`."""
    head = ClassifierHead(state_dict["head.measures.weight"].shape[-1], state_dict["head.states.weight"].shape[-1])
    classifier = HypernymClassifier(encoder, head, tuned_layer_count)
    classifier._trained_modules.load_state_dict(state_dict)
    return classifier


@guard_inputs()
def train_hypernyms(
    pairs: Paths | Iterable[Sequence[Any]],
    out: StrPath | None = None,
    *,
    encoder: StrPath | Encoder | bool = True,
    layers: int = 4,
    epochs: int = 1,
    seed: int = 0,
    device: str | None = None,
    progress: bool = False,
) -> HypernymClassifier:
    """Train a classifier of hypernymy in context on labelled word pairs.

    A linear head is fitted to the pretrained encoder first, so that fine-tuning starts from a good one (Kumar et al.
    2022). The head then stays fixed while the encoder's last layers are tuned. This needs the ``neural`` extra.

    Parameters
    ----------
    pairs : path, iterable of paths, or iterable of tuple
        Files that `read_word_pairs` reads, or tuples of a sentence, its word or span, another sentence, its word or
        span, and a label. Of the output of `export_hypernyms`, only the training split is used.
    out : path, optional
        A file to save the classifier in. Its name must end in ``.safetensors``.
    encoder : str, path, Encoder or True, default True
        The pretrained model: a name on the Hugging Face hub, a directory, or True for RoBERTa base. An `Encoder` only
        supplies its name, and is not modified.
    layers : int, default 4
        The number of final encoder layers to fine-tune. With 0, only the head is fitted, which is much faster.
    epochs : int, default 1
        The number of fine-tuning passes over `pairs`.
    seed : int, default 0
        The random seed.
    device : str, optional
        The name of a torch device. By default a GPU if one is available, or else the CPU.
    progress : bool, default False
        Whether to show progress bars on a terminal.

    Returns
    -------
    HypernymClassifier
        The trained classifier.

    Raises
    ------
    ModelError
        If the pretrained model cannot be fetched or loaded.
    UsageError
        If a pair is malformed or has no label, or all the labels are equal.

    References
    ----------
    Cocos & Callison-Burch (2019). Paraphrase-Sense-Tagged Sentences.

    Kumar et al. (2022). Fine-Tuning can Distort Pretrained Features and Underperform Out-of-Distribution.

    Examples
    --------
    >>> import lexsem
    >>> pairs = [
    ...     ("A dog barked.", "dog", "An animal ran.", "animal", True),
    ...     ("An animal ran.", "animal", "A dog barked.", "dog", False),
    ... ]
    >>> classifier = lexsem.train_hypernyms(pairs, layers=0)
    >>> classifier.predict("A dog barked.", "dog", "An animal ran.", "animal").label
    True
    """
    check_integer_range(0, 1000, layers=layers, epochs=epochs)
    check_integer_range(0, 1 << 64, seed=seed)
    check_weights_output(out)
    training_pairs = _load_training_pairs(pairs)
    tuned_layer_count = layers if layers and epochs else 0
    trainable_encoder = Encoder(Encoder.get_model_name(encoder), device=device, tuned=tuned_layer_count)
    head = _fit_head(trainable_encoder, training_pairs, progress)
    classifier = HypernymClassifier(trainable_encoder, head, tuned_layer_count)
    if tuned_layer_count:
        with enter_seeded_training(seed):
            classifier._fine_tune(training_pairs, epochs, seed, progress)
    if out is not None:
        classifier.save(out)
    return classifier


def _parse_word_pairs(pairs: Iterable[Sequence[Any]]) -> list[WordPair]:
    expected_format = "(sentence, word, other sentence, other word), with an optional label"
    return validate_requests(pairs, WordPair.from_arguments, range(4, 6), expected_format)


def _load_training_pairs(paths_or_pairs: Any) -> list[WordPair]:
    """Read or validate the pairs. Raise `UsageError` unless each has a label and both classes occur."""
    is_collection = isinstance(paths_or_pairs, Iterable) and not isinstance(paths_or_pairs, str)
    items = list(paths_or_pairs) if is_collection else [paths_or_pairs]
    if items and all(isinstance(item, str | os.PathLike) for item in items):
        pairs = read_word_pairs(items, "train")
    else:
        pairs = _parse_word_pairs(items)
    for pair in pairs:
        if pair.label is None:
            raise UsageError(f"training needs a label for every pair, and there is none for {pair.sentence[:60]!r}")
    if len({pair.label for pair in pairs}) < 2:
        raise UsageError("training needs pairs that are hypernyms, and pairs that are not")
    return pairs


@torch.no_grad()
def _fit_head(encoder: Encoder, pairs: list[WordPair], progress: bool) -> ClassifierHead:
    """Fit the head by logistic regression on the features of the frozen encoder.

    The measures are standardized. The many state features are scaled down, which penalizes their weights far more.
    """
    batch_features = []
    labels = []
    for indices in _track_batches(_make_batches(pairs, _INFERENCE_BATCH_USES), "reading", progress):
        batch = [pairs[index] for index in indices]
        batch_features.append(compute_pair_features(encoder, batch))
        labels += [int(bool(pair.label)) for pair in batch]
    measures = torch.cat([features.measures for features in batch_features]).cpu()
    states = torch.cat([features.states for features in batch_features]).cpu()
    mean = measures.mean(0)
    deviation = measures.std(0).clamp(min=_MIN_DEVIATION)
    regression = LogisticRegression(
        alpha=1 / _INVERSE_L2_PENALTY, class_weight={1: _POSITIVE_CLASS_WEIGHT, 0: 1}, max_iter=1000
    )
    regression.fit(torch.cat([(measures - mean) / deviation, states * _STATE_FEATURE_SCALE], 1), labels)

    # Fold the scaling into the weights, so that the head takes the raw features.
    feature_counts = [measures.shape[1], states.shape[1]]
    measure_weights, state_weights = torch.tensor(regression.coef_[0], dtype=torch.float32).split(feature_counts)
    head = ClassifierHead(*feature_counts).requires_grad_(False)
    head.measures.weight[0] = measure_weights / deviation
    head.measures.bias[0] = float(regression.intercept_[0]) - measure_weights @ (mean / deviation)
    head.states.weight[0] = state_weights * _STATE_FEATURE_SCALE
    return head


def _make_batches(pairs: Sequence[WordPair], max_use_count: int) -> list[list[int]]:
    """Group the indices of `pairs` into batches with at most `max_use_count` distinct uses (words in sentences).

    The pairs are sorted by whichever of their two words has more uses, so that a batch's pairs share sentences.
    """
    uses_by_pair = [pair.to_requests() for pair in pairs]
    uses_by_word = defaultdict[str, set[Request]](set)
    for uses in uses_by_pair:
        for use in uses:
            uses_by_word[use.text.lower()].add(use)

    def compute_sort_key(pair_index: int) -> tuple[str, list[tuple[str, int, int]]]:
        uses = uses_by_pair[pair_index]
        _, most_used_word = max((len(uses_by_word[use.text.lower()]), use.text.lower()) for use in uses)
        return most_used_word, sorted((use.sentence, use.start, use.end) for use in uses)

    batches: list[list[int]] = []
    batch_uses: set[Request] = set()
    for pair_index in sorted(range(len(pairs)), key=compute_sort_key):
        if not batches or len(batch_uses.union(uses_by_pair[pair_index])) > max_use_count:
            batches.append([])
            batch_uses = set()
        batches[-1].append(pair_index)
        batch_uses.update(uses_by_pair[pair_index])
    return batches


def _track_batches(batches: list[list[int]], description: str, progress: bool) -> Iterator[list[int]]:
    """Yield `batches`, and advance a progress bar by the size of each once the caller has processed it."""
    with create_progress_bar(description, progress, sum(map(len, batches)), "pairs") as progress_bar:
        for batch in batches:
            yield batch
            progress_bar.update(len(batch))
