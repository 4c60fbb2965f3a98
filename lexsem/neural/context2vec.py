"""context2vec (Melamud, Goldberger & Dagan 2016): two LSTMs encode the context on either side of a word."""

import itertools
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from lexsem.io import StrPath
from lexsem.neural.weights import open_weights, save_weights
from lexsem.substitution.targets import Request, Span
from lexsem.text.corpus import Corpus
from lexsem.text.morphology import detect_inflection, inflect, lemmatize
from lexsem.text.pos import OTHER, get_label_pos
lazy from lexsem.text.analysis import analyze

# Rows of the embedding matrices.
BOUNDARY_ID = 0  # before and after each sentence
UNKNOWN_ID = 1
FIRST_WORD_ID = 2

_FILE_KIND = "a context2vec model"  # stored in saved files


class Context2VecNetwork(nn.Module):
    """The embeddings, LSTMs and multilayer perceptron of context2vec. The attribute names are keys in saved files."""

    def __init__(self, vocabulary_size: int, dim: int) -> None:
        super().__init__()
        self.left_words = nn.Embedding(vocabulary_size, dim, sparse=True)
        self.right_words = nn.Embedding(vocabulary_size, dim, sparse=True)
        self.targets = nn.Embedding(vocabulary_size, dim, sparse=True)
        self.left = nn.LSTM(dim, dim, batch_first=True)
        self.right = nn.LSTM(dim, dim, batch_first=True)
        self.mlp = nn.Sequential(nn.Linear(2 * dim, 2 * dim), nn.ReLU(), nn.Linear(2 * dim, dim))

    def forward(self, token_ids: Tensor) -> Tensor:
        """Return the context vector of every word, which excludes the word itself, as (sentences, length, dim).

        `token_ids` has the shape (sentences, length + 2): each sentence starts and ends with `BOUNDARY_ID`.
        """
        left_states, _ = self.left(self.left_words(token_ids[:, :-2]))
        reversed_right_states, _ = self.right(self.right_words(token_ids[:, 2:].flip(1)))
        return self.mlp(torch.cat([left_states, reversed_right_states.flip(1)], -1))


class Context2Vec:
    """A context2vec model, which ranks substitutes when it is passed as the `method` of `Lexicon.substitutes`.

    Create one with `train_context2vec` or `Context2Vec.load`. It needs the ``neural`` extra, but no encoder. A word
    that is not in its vocabulary scores 0.

    Parameters
    ----------
    words : list of str
        The vocabulary, in lower case.
    network : torch.nn.Module
        The trained network. It is moved to the CPU and frozen.
    is_english : bool
        Whether to tokenize text as English, and to inflect candidates to match the target.

    References
    ----------
    Melamud, Goldberger & Dagan (2016). context2vec: Learning Generic Context Embedding with Bidirectional LSTM.

    Examples
    --------
    >>> from pathlib import Path
    >>> import lexsem
    >>> _ = Path("text.txt").write_text("We drink tea. We drink milk. " * 50)
    >>> model = lexsem.train_context2vec("text.txt", dim=8)
    >>> substitutes = lexsem.load().substitutes("We drink tea.", "tea", candidates=["car", "milk"], method=model)
    >>> substitutes[0].text
    'milk'
    """

    def __init__(self, words: list[str], network: Context2VecNetwork, is_english: bool) -> None:
        self.words = words
        self.network = network.cpu().eval().requires_grad_(False)
        self.is_english = is_english
        self._id_by_word = dict(zip(words, itertools.count(FIRST_WORD_ID)))

    @staticmethod
    def load(path: StrPath) -> Context2Vec:
        """Load a model from a file.

        Parameters
        ----------
        path : path
            A file that `save` or `train_context2vec` wrote.

        Returns
        -------
        Context2Vec
            The saved model.

        Raises
        ------
        InputError
            If the file is missing or damaged, or holds another kind of object.

        Examples
        --------
        >>> from pathlib import Path
        >>> import lexsem
        >>> _ = Path("text.txt").write_text("We drink tea. We drink milk. " * 50)
        >>> _ = lexsem.train_context2vec("text.txt", "model.safetensors", dim=8)
        >>> lexsem.Context2Vec.load("model.safetensors")
        <Context2Vec of 5 words, 8 dimensions>
        """
        with open_weights(path, _FILE_KIND) as (tensors, metadata):
            network = Context2VecNetwork(len(metadata["words"]) + FIRST_WORD_ID, tensors["targets.weight"].shape[-1])
            network.load_state_dict(tensors)
            return Context2Vec(metadata["words"], network, metadata["english"])

    def save(self, path: StrPath) -> None:
        """Save the weights and the vocabulary.

        Parameters
        ----------
        path : path
            The output file. Its name must end in ``.safetensors``.

        Examples
        --------
        >>> from pathlib import Path
        >>> import lexsem
        >>> _ = Path("text.txt").write_text("We drink tea. We drink milk. " * 50)
        >>> lexsem.train_context2vec("text.txt", dim=8).save("model.safetensors")
        """
        save_weights(path, _FILE_KIND, self.network.state_dict(), {"words": self.words, "english": self.is_english})

    def __repr__(self) -> str:
        return f"<Context2Vec of {len(self.words):,} words, {self.network.targets.embedding_dim} dimensions>"

    def __call__(self, sentence: str, span: Span, lemmas: Sequence[str]) -> list[float]:
        """Return a score from 0 to 1 for each of `lemmas` as a substitute for the target at `span`."""
        request = Request.from_arguments(sentence, span)
        texts = [*request.split_context(), *self._inflect_candidates(request, lemmas)]
        left_ids, target_ids, right_ids, *candidate_ids = self._encode_texts(texts)
        sentence_ids = torch.tensor([[BOUNDARY_ID, *left_ids, UNKNOWN_ID, *right_ids, BOUNDARY_ID]])
        context_vector = normalize(self.network(sentence_ids)[0, len(left_ids)], dim=0)
        vectors = torch.stack([self._embed_phrase(token_ids) for token_ids in (target_ids, *candidate_ids)])
        candidate_vectors = vectors[1:]
        scores = compute_substitute_scores(candidate_vectors, vectors[0], context_vector)
        is_known = candidate_vectors.any(1)
        return (scores * is_known).tolist()

    def _inflect_candidates(self, request: Request, lemmas: Sequence[str]) -> Sequence[str]:
        """Inflect English `lemmas` like the target. The model is trained on word forms, so a lemma seldom fits."""
        if not self.is_english:
            return lemmas
        left_text, target_text, right_text = request.split_context()
        tokens = analyze(left_text + target_text + right_text)
        tag = next((token.tag for token in tokens if token.end > len(left_text)), "NN")
        pos = get_label_pos(tag)
        if pos == OTHER:
            return lemmas
        inflection = detect_inflection(target_text.lower(), lemmatize(target_text, tag), pos, tag)
        return [inflect(lemma, inflection) for lemma in lemmas] if inflection else lemmas

    def _encode_texts(self, texts: list[str]) -> list[list[int]]:
        """Tokenize each of `texts`, and return the vocabulary IDs of its tokens."""
        corpus = Corpus.from_lines((text.replace("\0", " ") for text in texts), self.is_english)
        word_ids = np.array([self._id_by_word.get(word.lower(), UNKNOWN_ID) for word in corpus.words], int)
        return [token_ids.tolist() for token_ids in np.split(word_ids[corpus.ids], corpus.offsets[1:-1])]

    def _embed_phrase(self, token_ids: list[int]) -> Tensor:
        """Return the normalized sum of the target embeddings of the known tokens, or zeros if none is known."""
        known_ids = [token_id for token_id in token_ids if token_id != UNKNOWN_ID]
        return normalize(self.network.targets.weight[known_ids].sum(0), dim=0)


def compute_substitute_scores(candidate_vectors: Tensor, target_vector: Tensor, context_vector: Tensor) -> Tensor:
    """Return context2vec's substitution measure for each candidate s, given unit vectors.

    score(s) = (cos(s, target) + 1) / 2 × (cos(s, context) + 1) / 2 (Melamud, Goldberger & Dagan 2016).
    """
    return (candidate_vectors @ target_vector + 1) * (candidate_vectors @ context_vector + 1) / 4
