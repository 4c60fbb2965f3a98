"""Trains a context2vec model on plain text."""

import itertools
import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize, softplus

from lexsem.errors import UsageError
from lexsem.io import Paths, StrPath
from lexsem.io.arguments import check_integer_range
from lexsem.io.discovery import find_sources
from lexsem.io.guard import guard_inputs
from lexsem.io.progress import create_progress_bar
from lexsem.io.temporary import create_work_directory
from lexsem.neural.context2vec import BOUNDARY_ID, FIRST_WORD_ID, UNKNOWN_ID, Context2Vec, Context2VecNetwork
from lexsem.neural.devices import enter_seeded_training, select_device
from lexsem.neural.weights import check_weights_output
from lexsem.text.languages import ENGLISH, normalize_language_code
from lexsem.vectors.indexed_text import SENTENCE_END, IndexedText
from lexsem.vectors.reading import CorpusReader
from lexsem.vectors.training import TrainingOptions, check_word_count, train_on_text

_MAX_DIM = 2048
_MAX_EPOCHS = 10_000
_NEGATIVES_PER_TARGET = 10  # the weight of the negative samples in the loss
_NEGATIVES_PER_BATCH = 128
_NOISE_EXPONENT = 0.75
_MAX_SENTENCE_TOKENS = 64
_BATCH_TOKENS = 1000
_LEARNING_RATE = 3e-3
_INPUT_EMBEDDING_NORM = 6
_TARGET_EMBEDDING_NORM = 2


@guard_inputs()
def train_context2vec(
    files: Paths,
    out: StrPath | None = None,
    *,
    dim: int = 200,
    epochs: float = 1,
    min_count: int = 5,
    tokenized: bool = False,
    lang: str = ENGLISH,
    seed: int = 0,
    device: str | None = None,
    progress: bool = False,
) -> Context2Vec:
    """Train a context2vec model on plain text.

    Unlike the paper's, the embeddings start from skip-gram vectors of the same text, which saves many epochs; all the
    layers have one width; and each batch shares its negative samples. This needs the ``neural`` extra.

    Parameters
    ----------
    files : path or iterable of paths
        Text with a sentence or paragraph on each line.
    out : path, optional
        A file to save the model in. Its name must end in ``.safetensors``.
    dim : int, default 200
        The size of the embeddings and of each LSTM's state, from 1 to 2048.
    epochs : float, default 1
        The number of passes over the text. It may be a fraction.
    min_count : int, default 5
        Words that occur fewer times are treated as unknown.
    tokenized : bool, default False
        Whether the text is already tokenized, with spaces between the tokens.
    lang : str, default "en"
        The language code of the text.
    seed : int, default 0
        The random seed.
    device : str, optional
        The name of the torch device to train on. By default a GPU if one is available, or else the CPU.
    progress : bool, default False
        Whether to show progress bars on a terminal.

    Returns
    -------
    Context2Vec
        The trained model, on the CPU.

    Raises
    ------
    InputError
        If a file cannot be read.
    UsageError
        If an option is out of range, or too few words reach `min_count`.

    References
    ----------
    Melamud, Goldberger & Dagan (2016). context2vec: Learning Generic Context Embedding with Bidirectional LSTM.

    Examples
    --------
    >>> from pathlib import Path
    >>> import lexsem
    >>> _ = Path("text.txt").write_text("We drink tea. We drink milk. " * 50)
    >>> lexsem.train_context2vec("text.txt", dim=8, epochs=2)
    <Context2Vec of 5 words, 8 dimensions>
    """
    skip_gram_options = TrainingOptions("sgns", dim=dim, window=2, min_count=min_count, seed=seed)
    check_integer_range(1, _MAX_DIM, dim=dim)
    if not (isinstance(epochs, int | float) and 0 < epochs <= _MAX_EPOCHS):
        raise UsageError(f"epochs must be a number above 0, and at most {_MAX_EPOCHS:,}; got {epochs!r}")
    check_weights_output(out)
    sources = find_sources(files)
    is_english = normalize_language_code(lang) == ENGLISH
    torch_device = select_device(device)
    with create_work_directory() as work_directory:
        corpora = CorpusReader(is_english, tokenized).read_corpora(sources, progress)
        text = IndexedText.from_corpora(corpora, work_directory / "tokens", min_count)
        check_word_count(len(text.words), min_count)
        skip_gram_options = skip_gram_options.resolve_defaults(int(text.counts.sum()))
        vectors = train_on_text(text, skip_gram_options, work_directory, False, progress=progress)
        with enter_seeded_training(seed):
            network = _initialize_network(torch.tensor(vectors.matrix - vectors.centre)).to(torch_device)
            _train_network(network, text, math.ceil(epochs * np.count_nonzero(text.tokens)), seed, progress)
    model = Context2Vec(text.words, network, is_english)
    if out is not None:
        model.save(out)
    return model


def _compute_negative_sampling_loss(contexts: Tensor, targets: Tensor, negatives: Tensor) -> Tensor:
    """Return word2vec's mean loss for the corresponding rows of `contexts` and `targets`.

    All the rows share one larger sample of `negatives`, so that scoring it is a single matrix product.
    """
    positive_loss = softplus(-(contexts * targets).sum(1)).mean()
    negative_loss = softplus(contexts @ negatives.T).mean()
    return positive_loss + _NEGATIVES_PER_TARGET * negative_loss


def _initialize_network(word_vectors: Tensor) -> Context2VecNetwork:
    """Return a new network whose three embedding matrices are `word_vectors`, rescaled to fixed norms."""
    word_count, dim = word_vectors.shape
    network = Context2VecNetwork(word_count + FIRST_WORD_ID, dim)
    unit_vectors = normalize(word_vectors)
    for embedding, norm in (
        (network.left_words, _INPUT_EMBEDDING_NORM),
        (network.right_words, _INPUT_EMBEDDING_NORM),
        (network.targets, _TARGET_EMBEDDING_NORM),
    ):
        embedding.weight.data[:FIRST_WORD_ID] *= norm / math.sqrt(dim)  # the special tokens stay random
        embedding.weight.data[FIRST_WORD_ID:] = norm * unit_vectors
    return network


def _create_optimizers(network: Context2VecNetwork) -> list[torch.optim.Optimizer]:
    """Return a sparse Adam optimizer for the embeddings, and a dense one for the other parameters."""
    sparse_parameters = [network.left_words.weight, network.right_words.weight, network.targets.weight]
    dense_parameters = [*network.left.parameters(), *network.right.parameters(), *network.mlp.parameters()]
    return [torch.optim.SparseAdam(sparse_parameters), torch.optim.Adam(dense_parameters, fused=True)]


def _train_network(network: Context2VecNetwork, text: IndexedText, token_count: int, seed: int, progress: bool) -> None:
    """Train `network` in place on `token_count` tokens of `text`, with a learning rate that decays linearly to 0."""
    optimizers = _create_optimizers(network)
    device = network.targets.weight.device
    rng = np.random.default_rng(seed)
    cumulative_noise = np.cumsum(text.counts**_NOISE_EXPONENT)
    trained_token_count = 0
    with create_progress_bar("context2vec", progress, token_count, "tokens") as progress_bar:
        for batch in _generate_batches(text, rng):
            token_ids = torch.tensor(batch, device=device)
            noise_samples = rng.random(_NEGATIVES_PER_BATCH) * cumulative_noise[-1]
            negative_ids = FIRST_WORD_ID + np.searchsorted(cumulative_noise, noise_samples)
            contexts = network(token_ids).flatten(0, 1)
            targets = network.targets(token_ids[:, 1:-1].flatten())
            negatives = network.targets(torch.tensor(negative_ids, device=device))
            loss = _compute_negative_sampling_loss(contexts, targets, negatives)
            (loss * len(contexts) / _BATCH_TOKENS).backward()
            for optimizer in optimizers:
                optimizer.param_groups[0]["lr"] = _LEARNING_RATE * (1 - trained_token_count / token_count)
                optimizer.step()
                optimizer.zero_grad()
            progress_bar.update(len(contexts))
            trained_token_count += len(contexts)
            if trained_token_count >= token_count:
                return


def _generate_batches(text: IndexedText, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Yield shuffled batches of token IDs from `text`, epoch after epoch, without end."""
    while True:
        for token_ranges in text.iterate_jobs(rng):
            tokens = np.concatenate([text.tokens[start:end] for start, end in token_ranges.tolist()])
            token_ids = np.maximum(text.rows[tokens] + FIRST_WORD_ID, UNKNOWN_ID)  # rare words have negative rows
            batches = _batch_by_length(token_ids, np.flatnonzero(tokens == SENTENCE_END).tolist(), rng)
            for batch_index in rng.permutation(len(batches)):
                yield batches[batch_index]


def _batch_by_length(token_ids: np.ndarray, sentence_ends: list[int], rng: np.random.Generator) -> list[np.ndarray]:
    """Return matrices of about `_BATCH_TOKENS` tokens, whose rows are sentences of one length between `BOUNDARY_ID`s.

    `sentence_ends` are the indices of the end markers in `token_ids`. Long sentences are split into chunks.
    """
    chunks = [
        (start, min(end - start, _MAX_SENTENCE_TOKENS))
        for previous_end, end in itertools.pairwise([-1, *sentence_ends])
        for start in range(previous_end + 1, end, _MAX_SENTENCE_TOKENS)
    ]
    starts, lengths = np.array(chunks, int).reshape(-1, 2).T
    batches = []
    for length in np.unique(lengths).tolist():
        shuffled_starts = rng.permutation(starts[lengths == length])
        sentences = token_ids[shuffled_starts[:, None] + np.arange(length)]
        padded_sentences = np.pad(sentences, ((0, 0), (1, 1)), constant_values=BOUNDARY_ID).astype(np.int64)
        batches += np.array_split(padded_sentences, math.ceil(sentences.size / _BATCH_TOKENS))
    return batches
