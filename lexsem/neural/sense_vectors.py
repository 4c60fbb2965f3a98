"""Sense embeddings from paraphrase-sense-tagged sentences (Cocos & Callison-Burch 2019).

PP-BERT has a vector for a word in the sense of each paraphrase. WT-BERT, the baseline, has one for the word type.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from lexsem.errors import UnknownWordError
from lexsem.io import StrPath
from lexsem.io.arguments import (
    check_choice,
    check_integer_range,
    collect_distinct_words,
    make_limit_slice,
    normalize_query,
)
from lexsem.io.progress import create_progress_bar
from lexsem.neural.encoder import Encoder
from lexsem.neural.weights import open_weights, save_weights
from lexsem.pack.tables.ppdb_format import MAX_EXAMPLES
from lexsem.psts.finder import ExampleFinder
from lexsem.results import Example, SenseNeighbour
from lexsem.substitution.targets import Request
from lexsem.text.morphology import lemmatize
from lexsem.text.pos import parse_coarse_pos
from lexsem.vectors.nearest import normalize_rows

SIMILARITY_METHODS = "best", "mean", "type"
_FILE_KIND = "a set of sense vectors"  # stored in saved files
_RELATIVE_DEPTH = 2 / 3
_MAX_WINDOW_TOKENS = 24
_MAX_PARAPHRASE_COUNT = 1000
_TYPE_SAMPLE_FACTOR = 2  # WT-BERT averages this many times as many sentences as PP-BERT
_WEIGHT_SMOOTHING = 1e-6  # keeps the sum of the weights above 0
_ALL_POS_TAGS = "nvarx"


class Key(NamedTuple):
    """Identifies one vector. `paraphrase` is None for the word type."""

    word: str
    pos: str
    paraphrase: str | None


class SenseVectors:
    """Vectors for words in the sense of each paraphrase (PP-BERT), and for the word types (WT-BERT).

    `Lexicon.sense_vectors` builds them from a pack's sentences. This needs the ``neural`` extra.

    Parameters
    ----------
    keys : iterable of (str, str, str or None)
        The word, part of speech and paraphrase of each row. The paraphrase is None for a word type.
    matrix : numpy.ndarray
        The vectors, with a row for each of `keys`.
    english : bool, default True
        Whether queries that match no key are lemmatized as English.

    Attributes
    ----------
    keys : list of (word, pos, paraphrase)
        A named tuple for each row of `matrix`.
    matrix : numpy.ndarray
        The vectors.

    References
    ----------
    Cocos & Callison-Burch (2019). Paraphrase-Sense-Tagged Sentences.

    Examples
    --------
    >>> import numpy as np
    >>> import lexsem
    >>> keys = [("bug", "n", None), ("bug", "n", "insect"), ("bug", "n", "error")]
    >>> lexsem.SenseVectors(keys, np.array([[1.0, 1.0], [1.0, 0.0], [0.0, 1.0]]))
    <SenseVectors of 1 words, 2 senses>
    """

    def __init__(self, keys: Iterable[Sequence[Any]], matrix: np.ndarray, english: bool = True) -> None:
        self.keys: list[Key] = [Key(*key) for key in keys]
        self.english = english
        self.matrix = matrix.reshape(len(self.keys), matrix.shape[-1])
        self._unit_vectors = normalize_rows(self.matrix)
        self._is_type = np.array([key.paraphrase is None for key in self.keys], bool)
        self._rows_by_word = defaultdict[str, list[int]](list)
        for row, key in enumerate(self.keys):
            self._rows_by_word[key.word].append(row)

    @staticmethod
    def load(path: StrPath) -> SenseVectors:
        """Load sense vectors from a file.

        Parameters
        ----------
        path : path
            A file that `save` wrote.

        Returns
        -------
        SenseVectors
            The saved vectors.

        Raises
        ------
        InputError
            If the file is missing or damaged, or holds another kind of object.

        Examples
        --------
        >>> import numpy as np
        >>> import lexsem
        >>> lexsem.SenseVectors([("bug", "n", "insect")], np.ones((1, 2))).save("senses.safetensors")
        >>> lexsem.SenseVectors.load("senses.safetensors").vector("bug", "insect")
        array([1., 1.])
        """
        with open_weights(path, _FILE_KIND) as (tensors, metadata):
            return SenseVectors(metadata["keys"], tensors["matrix"].numpy(), metadata["english"])

    def save(self, path: StrPath) -> None:
        """Save the vectors and their keys.

        Parameters
        ----------
        path : path
            The output file. Its name must end in ``.safetensors``.

        Examples
        --------
        >>> import numpy as np
        >>> import lexsem
        >>> lexsem.SenseVectors([("bug", "n", "insect")], np.ones((1, 2))).save("senses.safetensors")
        """
        metadata = {"keys": self.keys, "english": self.english}
        save_weights(path, _FILE_KIND, {"matrix": torch.tensor(self.matrix)}, metadata)

    def __repr__(self) -> str:
        return f"<SenseVectors of {len(self._rows_by_word):,} words, {np.count_nonzero(~self._is_type):,} senses>"

    def vector(self, word: str, paraphrase: str | None = None, pos: str | None = None) -> np.ndarray:
        """Return the vector of a word in the sense of a paraphrase (PP-BERT), or of the word type (WT-BERT).

        Parameters
        ----------
        word : str
            The word. In English it may be inflected.
        paraphrase : str, optional
            The paraphrase that specifies the sense. By default, the vector is that of the word type.
        pos : str, optional
            The part of speech. By default, the first that has a matching vector.

        Returns
        -------
        numpy.ndarray
            A copy of the vector.

        Raises
        ------
        UnknownWordError
            If there is no such vector.

        Examples
        --------
        >>> import numpy as np
        >>> import lexsem
        >>> vectors = lexsem.SenseVectors([("bug", "n", None), ("bug", "n", "insect")], np.eye(2))
        >>> vectors.vector("bugs", "insect"), vectors.vector("bug")
        (array([0., 1.]), array([1., 0.]))
        """
        row = self._find_sense_row(word, paraphrase, pos)
        if row is not None:
            return self.matrix[row].copy()
        word_keys = (self.keys[word_row] for word_row in self._find_word_rows(word, pos))
        if known_paraphrases := [key.paraphrase for key in word_keys if key.paraphrase]:
            raise UnknownWordError(
                f"no vector for {word!r} as in {paraphrase!r}; it has {', '.join(known_paraphrases)}"
            )
        raise UnknownWordError(f"no vector for {word!r}")

    def neighbours(
        self, word: str, paraphrase: str | None = None, pos: str | None = None, k: int | None = 10
    ) -> list[SenseNeighbour]:
        """Return the senses nearest to a sense, or the word types nearest to a word type.

        Parameters
        ----------
        word : str
            The word. In English it may be inflected.
        paraphrase : str, optional
            The paraphrase that specifies the sense. By default, word types are compared.
        pos : str, optional
            The part of speech of `word`. By default, the first that has a matching vector.
        k : int or None, default 10
            The maximum number of neighbours. None returns all.

        Returns
        -------
        list of SenseNeighbour
            The neighbours by descending cosine, without the query itself. Empty if the query has no vector.

        Examples
        --------
        >>> import numpy as np
        >>> import lexsem
        >>> keys = [("bug", "n", "insect"), ("bug", "n", "error"), ("flaw", "n", "error")]
        >>> vectors = lexsem.SenseVectors(keys, np.array([[1.0, 0.0], [0.0, 1.0], [0.1, 0.9]]))
        >>> [(neighbour.word, neighbour.paraphrase) for neighbour in vectors.neighbours("bug", "error")]
        [('flaw', 'error'), ('bug', 'insect')]
        """
        limit = make_limit_slice(k)
        query_row = self._find_sense_row(word, paraphrase, pos)
        if query_row is None:
            return []
        cosines = (self._unit_vectors @ self._unit_vectors[query_row]).clip(-1, 1)
        rows = np.argsort(-cosines, kind="stable")
        is_comparable = (self._is_type[rows] == self._is_type[query_row]) & (rows != query_row)
        return [SenseNeighbour(*self.keys[int(row)], float(cosines[row])) for row in rows[is_comparable][limit]]

    def similarity(self, one: str, other: str, pos: str | None = None, *, method: str | None = None) -> float:
        """Return the cosine similarity of two words, from their sense vectors or type vectors.

        Parameters
        ----------
        one, other : str
            The two words. In English they may be inflected.
        pos : str, optional
            The part of speech of both words. By default, any.
        method : {"best", "mean", "type"}, optional
            "best", the default, takes the maximum over all pairs of senses, and "mean" the mean. "type" compares the
            word types. A word with no vector of the requested kind uses those that it has.

        Returns
        -------
        float
            The cosine, or NaN if either word has no vector.

        Examples
        --------
        >>> import numpy as np
        >>> import lexsem
        >>> keys = [("bug", "n", "insect"), ("bug", "n", "error"), ("flaw", "n", "error")]
        >>> vectors = lexsem.SenseVectors(keys, np.array([[1.0, 0.0], [0.0, 1.0], [0.0, 1.0]]))
        >>> vectors.similarity("bug", "flaw"), vectors.similarity("bug", "flaw", method="mean")
        (1.0, 0.5)
        """
        method = check_choice(method or SIMILARITY_METHODS[0], SIMILARITY_METHODS, "method")
        first_vectors = self._get_unit_vectors(one, pos, prefer_type=method == "type")
        second_vectors = self._get_unit_vectors(other, pos, prefer_type=method == "type")
        cosines = (first_vectors @ second_vectors.T).clip(-1, 1)
        if not cosines.size:
            return math.nan
        return float(cosines.mean() if method == "mean" else cosines.max())

    def _get_unit_vectors(self, word: str, pos: str | None, prefer_type: bool) -> np.ndarray:
        """Return the type vectors or the sense vectors of `word`, or the other kind if it lacks the preferred one."""
        rows = np.array(self._find_word_rows(word, pos), int)
        preferred_rows = rows[self._is_type[rows] == prefer_type]
        return self._unit_vectors[preferred_rows if len(preferred_rows) else rows]

    def _find_sense_row(self, word: str, paraphrase: str | None, pos: str | None) -> int | None:
        """Return the first row of `word` with `paraphrase`, or None. A `paraphrase` of None matches the word type."""
        for row in self._find_word_rows(word, pos):
            key = self.keys[row]
            if key.paraphrase in self._list_spellings(paraphrase, key.pos):
                return row
        return None

    def _find_word_rows(self, word: str, pos: str | None) -> list[int]:
        """Return the rows of the first spelling of `word` that has any with the part of speech `pos`."""
        pos_tags = _ALL_POS_TAGS if pos is None else parse_coarse_pos(pos)
        for pos_tag in pos_tags:
            for spelling in self._list_spellings(word, pos_tag):
                spelling_rows = self._rows_by_word.get(spelling or "", ())
                if rows := [row for row in spelling_rows if self.keys[row].pos in pos_tags]:
                    return rows
        return []

    def _list_spellings(self, word: str | None, pos: str) -> Sequence[str | None]:
        """Return the normalized `word` and, in English, its lemma. None, the paraphrase of a word type, gives None."""
        if word is None:
            return [None]
        text = normalize_query(word).lower()
        return [text, lemmatize(text, pos)] if self.english and text else [text]


def compute_pp_bert(target_vectors: Sequence[np.ndarray], quality_scores: Sequence[float]) -> np.ndarray:
    """Return the PP-BERT vector of a word x in the sense of a paraphrase y.

    v(x, y) = Σ_s q(s) v_s(x) / Σ_s q(s), over the pair's best sentences s, where v_s(x) is the contextual vector of x
    in s and q(s) is the sentence's quality score (Cocos & Callison-Burch 2019; Cocos 2019).
    """
    return np.average(np.array(target_vectors), 0, [score + _WEIGHT_SMOOTHING for score in quality_scores])


def compute_wt_bert(target_vectors: Sequence[np.ndarray]) -> np.ndarray:
    """Return the WT-BERT vector of a word type x.

    v(x) = Σ_s v_s(x) / n, over n random sentences s that contain x, where v_s(x) is the contextual vector of x in s
    (Cocos & Callison-Burch 2019; Cocos 2019). This is PP-BERT's mean with equal weights.
    """
    return compute_pp_bert(target_vectors, [1.0] * len(target_vectors))


def embed_requests(encoder: Encoder, requests: Sequence[Request]) -> np.ndarray:
    """Return a unit contextual vector for each request's target, in the space of the sense vectors."""
    windows = [encoder.make_window(request, _MAX_WINDOW_TOKENS) for request in requests]
    with torch.inference_mode():
        (states,) = encoder.embed_targets(windows, [encoder.get_layer_index(_RELATIVE_DEPTH)])
        return normalize_rows(states.cpu().numpy())


def embed_example_groups(encoder: Encoder, groups: Sequence[Sequence[Example]]) -> list[list[np.ndarray]]:
    """Return the contextual vector of each example in each group. A use that is in several groups is encoded once."""
    uses = list(dict.fromkeys((example.sentence, example.span) for group in groups for example in group))
    vectors = embed_requests(encoder, [Request.from_arguments(sentence, span) for sentence, span in uses])
    vector_by_use = dict(zip(uses, vectors, strict=True))
    return [[vector_by_use[example.sentence, example.span] for example in group] for group in groups]


def build_sense_vectors(
    encoder: Encoder,
    finder: ExampleFinder,
    words: Iterable[str],
    pos: str | None,
    paraphrase_count: int,
    sentence_count: int,
    progress: bool,
) -> SenseVectors:
    """Return each word's WT-BERT vector, and its PP-BERT vectors for its best `paraphrase_count` paraphrases.

    A PP-BERT vector averages up to `sentence_count` examples. A word or pair with no sentences gets no vector.
    """
    check_integer_range(0, _MAX_PARAPHRASE_COUNT, k=paraphrase_count)
    check_integer_range(1, MAX_EXAMPLES, sentences=sentence_count)
    best_entries = dict.fromkeys(finder.lookup.find_best_entry(word, pos) for word in collect_distinct_words(words))
    entries = [entry for entry in best_entries if entry is not None]
    vectors: dict[Key, np.ndarray] = {}
    with create_progress_bar("sense vectors", progress, len(entries), "words") as progress_bar:
        for entry in entries:
            if examples_by_key := _collect_entry_examples(finder, entry, paraphrase_count, sentence_count):
                vectors |= _compute_key_vectors(encoder, examples_by_key)
            progress_bar.update()
    matrix = np.array(list(vectors.values()), np.float32).reshape(len(vectors), encoder.base_model.config.hidden_size)
    return SenseVectors(vectors, matrix, finder.lookup.is_english)


def _collect_entry_examples(
    finder: ExampleFinder, entry: int, paraphrase_count: int, sentence_count: int
) -> dict[Key, list[Example]]:
    """Return random examples for the word type of `entry`, and the best ones for each top paraphrase that has any."""
    table = finder.lookup.table
    word = table.lemmas[entry]
    pos = table.get_pos(entry)
    examples_by_key = {Key(word, pos, None): finder.sample_examples(word, pos, _TYPE_SAMPLE_FACTOR * sentence_count)}
    for paraphrase in list(table.get_lemma_scores([entry])[0])[:paraphrase_count]:
        examples_by_key[Key(word, pos, paraphrase)] = finder.find_examples(word, paraphrase, pos, sentence_count, None)
    return {key: examples for key, examples in examples_by_key.items() if examples}


def _compute_key_vectors(encoder: Encoder, examples_by_key: dict[Key, list[Example]]) -> dict[Key, np.ndarray]:
    """Return the WT-BERT or PP-BERT vector of each key, from its examples."""
    vector_groups = embed_example_groups(encoder, list(examples_by_key.values()))
    vectors = {}
    for (key, examples), target_vectors in zip(examples_by_key.items(), vector_groups, strict=True):
        if key.paraphrase is None:
            vectors[key] = compute_wt_bert(target_vectors)
        else:
            vectors[key] = compute_pp_bert(target_vectors, [example.score for example in examples])
    return vectors
