"""Defines `Vectors`, a vocabulary with one matrix row for each word."""

import itertools
import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, overload

import numpy as np

from lexsem.errors import UnknownWordError, UsageError
from lexsem.io.arguments import make_limit_slice
from lexsem.pack import Pack
from lexsem.results import Neighbour
from lexsem.vectors.coordination import Coordination
from lexsem.vectors.nearest import compute_inverse_norms, find_nearest_rows, normalize_rows
from lexsem.vectors.vocabulary import StoredVocabulary, Vocabulary
lazy from lexsem.pack.tables.vectors import read_vectors_part, write_vectors_part
lazy from lexsem.pack.writer import PartWriter, write_pack
lazy from lexsem.vectors.formats import read_vector_file, write_vector_file
lazy from lexsem.vectors.specializing import specialize_matrix
lazy from lexsem.vectors.storage import resolve_output_format

PMI_SHIFT = np.float32(np.log(10))  # skip-gram's w.c approximates PMI minus the log of its 10 negative samples
_MIN_CENTRE_WORD_COUNT = 100
_MAX_CENTRE_WORD_COUNT = 10_000


class ScaledMatrix(NamedTuple):
    """A matrix in the form that Numba kernels take: row k is `values[k] * scales[k]`."""

    values: np.ndarray
    scales: np.ndarray
    centre: np.ndarray


class _RowGroups(NamedTuple):
    """Groups of row indices, concatenated in `rows`. `starts` has the offset of each non-empty group."""

    rows: np.ndarray
    starts: np.ndarray
    is_nonempty: np.ndarray

    @classmethod
    def from_lists(cls, groups: list[list[int]]) -> _RowGroups:
        sizes = np.fromiter(map(len, groups), int, len(groups))
        rows = np.fromiter(itertools.chain.from_iterable(groups), int)
        is_nonempty = sizes > 0
        starts = sizes.cumsum() - sizes
        return cls(rows, starts[is_nonempty], is_nonempty)


class Vectors:
    """Word vectors, in memory or memory-mapped from a pack.

    ``vectors[text]`` returns a float32 array or raises `UnknownWordError`, and ``text in vectors`` tests for one.
    A word is looked up as given, then in lower and title case, and then, in lemmatized vectors, by its lemma.
    A phrase that has no row is the mean of its words, and is unknown if any of them is.

    Parameters
    ----------
    words : iterable of str or Vocabulary
        The word of each row. A repeated word is looked up by its first row.
    matrix : array_like of shape (word_count, dim)
        The vectors, which are converted to float32 unless `scales` is given.
    contexts : Vectors, optional
        Skip-gram's context vectors.
    plain : Vectors, optional
        The vectors before Pseudofit or specialization, which are the ones that match `contexts`.
    coordination : Coordination, optional
        Counts of the word pairs that the training text joins with "and" or "or".
    scales : ndarray of shape (word_count,), optional
        If given, `matrix` holds quantized integers, and row k stands for ``matrix[k] * scales[k]``.

    Attributes
    ----------
    contexts : Vectors or None
        Skip-gram's context vectors. Vectors that were read from a file have none.
    language : str or None
        The language code, or None if it is unknown. A pack rejects vectors of another language.

    Raises
    ------
    UsageError
        If `matrix` does not have one row for each word, or `contexts` or `plain` has another dimension.

    Examples
    --------
    >>> from lexsem import Vectors
    >>> vectors = Vectors(["cat", "dog", "tea"], [[1, 0], [1, 1], [0, 1]])
    >>> vectors["Cat"].tolist()
    [1.0, 0.0]
    >>> vectors["cat tea"].tolist()
    [0.5, 0.5]
    >>> "bird" in vectors
    False
    """

    def __init__(
        self,
        words: Iterable[str] | Vocabulary,
        matrix: np.typing.ArrayLike,
        *,
        contexts: Vectors | None = None,
        plain: Vectors | None = None,
        coordination: Coordination | None = None,
        scales: np.ndarray | None = None,
    ) -> None:
        self.vocabulary = words if isinstance(words, Vocabulary) else Vocabulary(words)
        self.contexts = contexts
        self.coordination = coordination
        self.language: str | None = None
        self._values = np.asarray(matrix, np.float32 if scales is None else None)
        self._scales = scales
        self._plain = plain
        if self._values.ndim != 2 or len(self._values) != len(self.vocabulary):
            raise UsageError(f"expected a row for each of {len(self):,} words, not a matrix of {self._values.shape}")
        if any(vectors is not None and vectors.dim != self.dim for vectors in (contexts, plain)):
            raise UsageError(f"contexts and plain must have the matrix's {self.dim} dimensions")

    @staticmethod
    def from_argument(argument: Vectors | str | os.PathLike[str], language: str) -> Vectors:
        """Return `argument`, loading it if it is a path, and check that it suits a pack in `language`."""
        if not isinstance(argument, Vectors | str | os.PathLike):
            raise UsageError(f"expected a path or lexsem.Vectors(words, matrix), not {type(argument).__name__}")
        vectors = argument if isinstance(argument, Vectors) else Vectors.load(argument)
        if vectors.language not in (None, language):
            raise UsageError(f"the language of the vectors is {vectors.language}, and that of the pack {language}")
        return vectors

    @staticmethod
    def load(path: str | os.PathLike[str]) -> Vectors:
        """Memory-map the vectors of a pack, or read a vector file into memory.

        Parameters
        ----------
        path : str or path-like
            A pack directory, or a file in word2vec's text or binary format, GloVe's, or fastText's ``.vec``.
            A file may be compressed, and its format is detected from its content.

        Returns
        -------
        Vectors
            The vectors. Those from a file have no `contexts` and no `language`.

        Raises
        ------
        InputError
            If the file is missing or malformed.
        PackError
            If the directory is not a pack with vectors.

        Examples
        --------
        >>> import pathlib, tempfile
        >>> from lexsem import Vectors
        >>> with tempfile.TemporaryDirectory() as directory:
        ...     path = pathlib.Path(directory, "words.vec")
        ...     _ = path.write_text("cat 0.5 1.5")
        ...     vectors = Vectors.load(path)
        >>> vectors["cat"].tolist()
        [0.5, 1.5]
        """
        if Path(path).is_dir():
            return Vectors.from_pack(Pack(path))
        words, matrix = read_vector_file(path)
        return Vectors(words, matrix)

    @staticmethod
    def from_pack(pack: Pack) -> Vectors:
        """Memory-map the vectors part of an open pack."""
        part = read_vectors_part(pack)
        vocabulary = context_vocabulary = StoredVocabulary(*part.words, part.is_lemmatized)
        if part.context_words is not None:
            context_vocabulary = StoredVocabulary(*part.context_words, part.is_lemmatized)
        contexts = plain = None
        if part.contexts is not None:
            contexts = Vectors(context_vocabulary, part.contexts.values, scales=part.contexts.scales)
        if part.plain is not None:
            plain = Vectors(vocabulary, part.plain.values, scales=part.plain.scales, contexts=contexts)
        vectors = Vectors(vocabulary, part.vectors.values, scales=part.vectors.scales, contexts=contexts, plain=plain)
        if part.coordination is not None:
            vectors.coordination = Coordination(*part.coordination)
        vectors.language = vectors.plain.language = pack.manifest["language"]
        return vectors

    def write_part(self, part: PartWriter, compact: bool = False) -> None:
        """Write the vectors to a part of a pack. `compact` quantizes each value to one byte."""
        self._check_finite()
        write_vectors_part(
            part,
            self.words,
            self.matrix,
            plain_matrix=None if self.plain is self else self.plain.matrix,
            context_words=None if self.contexts is None else self.contexts.words,
            context_matrix=None if self.contexts is None else self.contexts.matrix,
            coordination=self.coordination,
            is_lemmatized=self.vocabulary.is_lemmatized,
            compact=compact,
        )

    def save(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """Write the vectors to a file, or into a pack.

        Only a pack stores `plain`, `contexts` and `language`. In a file, a space in a word becomes an underscore.

        Parameters
        ----------
        path : str or path-like
            The output file or pack directory. An existing pack keeps its other parts. A file is compressed if its
            suffix is that of a compression format, such as ``.gz``.
        format : {"word2vec", "binary", "glove", "fasttext", "pack"}, optional
            By default it is inferred from `path`: ``.bin`` is binary, ``.glove`` is GloVe, a directory or a new name
            with no suffix, ``.pack`` or ``.lexsem`` is a pack, and any other name is word2vec text.

        Raises
        ------
        UsageError
            If the format or suffix is not supported, or a vector contains NaN or infinity.
        OutputError
            If `path` cannot be written.

        Examples
        --------
        >>> import tempfile
        >>> from lexsem import Vectors
        >>> with tempfile.TemporaryDirectory() as directory:
        ...     Vectors(["cat", "ice cream"], [[1, 0], [0, 1]]).save(f"{directory}/words.bin")
        ...     Vectors.load(f"{directory}/words.bin").words
        ['cat', 'ice_cream']
        """
        format = resolve_output_format(path, format)
        if format == "pack":
            with write_pack(path, self.language, add=True) as pack_writer:
                self.write_part(pack_writer.create_part("vectors", [], {}))
        else:
            self._check_finite()
            write_vector_file(path, format, self.words, self.dim, self.get_rows)

    def specialize(
        self,
        synonyms: Iterable[tuple[str, str]],
        antonyms: Iterable[tuple[str, str]] = (),
        method: str = "paragram",
        *,
        threads: int | None = None,
        progress: bool = False,
    ) -> Vectors:
        """Return a copy in which synonyms are closer together and antonyms farther apart.

        Words are matched exactly, and each row keeps its norm. PARAGRAM and retrofitting change only the words that
        occur in a pair; counter-fitting may also move their neighbours.

        Parameters
        ----------
        synonyms : iterable of (str, str)
            The word pairs to attract. A pair with an unknown word is skipped.
        antonyms : iterable of (str, str), default ()
            The word pairs to repel. A pair that is in both lists counts as antonyms. Retrofitting does not repel.
        method : {"paragram", "retrofit", "counterfit"}, default "paragram"
            The specialization algorithm.
        threads : int, optional
            The number of threads for PARAGRAM; by default one for each core. With 1, the result is reproducible.
        progress : bool, default False
            Whether to show PARAGRAM's progress bar on a terminal.

        Returns
        -------
        Vectors
            The specialized vectors, with the same `plain`, `contexts` and `language`.

        Raises
        ------
        UsageError
            If `method` is unknown, an item is not a pair, or no pair has both of its words in the vectors.

        References
        ----------
        Wieting, Bansal, Gimpel and Livescu (2015) for PARAGRAM, Faruqui et al. (2015) for retrofitting, and
        Mrkšić et al. (2016) for counter-fitting.

        Examples
        --------
        >>> from lexsem import Vectors
        >>> vectors = Vectors(["big", "large"], [[1, 0], [0, 1]])
        >>> specialized = vectors.specialize([("big", "large")], method="retrofit")
        >>> round(specialized.similarity("big", "large"), 1)
        0.8
        """
        matrix = specialize_matrix(self.words, self.matrix, synonyms, antonyms, method, threads, progress)
        specialized = Vectors(
            self.vocabulary, matrix, contexts=self.contexts, plain=self.plain, coordination=self.coordination
        )
        specialized.language = self.language
        return specialized

    def __repr__(self) -> str:
        return f"<Vectors: {len(self):,} words, {self.dim} dimensions>"

    def __len__(self) -> int:
        return len(self.vocabulary)

    def __iter__(self) -> Iterable[str]:
        return iter(self.words)

    def __contains__(self, text: str) -> bool:
        return bool(self.vocabulary.find_rows(text))

    def __getitem__(self, text: str) -> np.ndarray:
        rows = self.vocabulary.find_rows(text)
        if not rows:
            raise UnknownWordError(f"there is no vector for {text!r}")
        return self.get_rows(rows).mean(axis=0)

    @property
    def dim(self) -> int:
        """The number of dimensions of each vector."""
        return self._values.shape[1]

    @property
    def words(self) -> list[str]:
        """The word of each row."""
        return self.vocabulary.words

    @cached_property
    def matrix(self) -> np.ndarray:
        """All vectors, as a float32 array of shape (word_count, dim)."""
        return self.get_rows(slice(None))

    @property
    def plain(self) -> Vectors:
        """The vectors before Pseudofit or specialization, or these vectors if there was neither."""
        return self if self._plain is None else self._plain

    @property
    def paired_contexts(self) -> Vectors | None:
        """The context vectors if they share this vocabulary, and so its row indices; otherwise None."""
        if self.contexts is not None and self.contexts.vocabulary is self.vocabulary:
            return self.contexts
        return None

    @cached_property
    def centre(self) -> np.ndarray:
        """The mean of the first rows, which are the most frequent words; zeros if there are too few words.

        The component that all words share carries no information about a pair, so callers subtract it.
        """
        if len(self) < _MIN_CENTRE_WORD_COUNT:
            return np.zeros(self.dim, np.float32)
        row_count = min(len(self), _MAX_CENTRE_WORD_COUNT)
        return self.get_rows(slice(row_count)).sum(axis=0) / row_count

    @cached_property
    def scaled_matrix(self) -> ScaledMatrix:
        """The matrix for Numba kernels. Quantized values stay int8."""
        scales = np.ones(len(self), np.float32) if self._scales is None else self._scales.astype(np.float32)
        values = self._values if self._values.dtype == np.int8 else self._values.astype(np.float32, copy=False)
        return ScaledMatrix(values, scales, self.centre.astype(np.float32))

    def get_rows(self, rows: list[int] | np.ndarray | slice) -> np.ndarray:
        """Return the vectors at the indices `rows`, dequantized if necessary."""
        if self._scales is None:
            return self._values[rows]
        return self._values[rows] * self._scales[rows, None]

    def embed(self, texts: Iterable[str]) -> np.ndarray:
        """Return a vector for each word or phrase.

        Parameters
        ----------
        texts : iterable of str
            The words or phrases.

        Returns
        -------
        ndarray of shape (text_count, dim)
            A float32 row for each text. The row of an unknown text is zeros.

        Raises
        ------
        UsageError
            If `texts` is a single string.

        Examples
        --------
        >>> from lexsem import Vectors
        >>> vectors = Vectors(["cat", "tea"], [[1, 0], [0, 1]])
        >>> vectors.embed(["cat", "cat tea", "bird"]).tolist()
        [[1.0, 0.0], [0.5, 0.5], [0.0, 0.0]]
        """
        if isinstance(texts, str):
            raise UsageError("expected a list of words, not one string")
        return self.compute_means(list(map(self.vocabulary.find_rows, texts)))

    def compute_means(self, groups: list[list[int]]) -> np.ndarray:
        """Return the mean vector of each group of row indices, or zeros for an empty group."""
        return self._average_groups(_RowGroups.from_lists(groups))

    def compute_directions(self, groups: list[list[int]]) -> list[np.ndarray]:
        """Return the centred, normalized mean of each group of row indices, in three spaces.

        The three matrices are for these vectors, `plain` and `paired_contexts`. An empty group gives a row of zeros,
        and missing contexts give a matrix of zeros.
        """
        row_groups = _RowGroups.from_lists(groups)
        directions = np.zeros((3, len(groups), self.dim), np.float32)
        for output, space in zip(directions, (self, self.plain, self.paired_contexts), strict=True):
            if space is not None:
                means = space._average_groups(row_groups)
                np.subtract(means, space.centre, out=output, where=row_groups.is_nonempty[:, None])
        directions *= compute_inverse_norms(directions)[..., None]
        return list(directions)

    def similarity(self, one: str, other: str) -> float:
        """Return the cosine similarity of two words or phrases.

        Parameters
        ----------
        one, other : str
            The words or phrases to compare.

        Returns
        -------
        float
            The cosine, from -1 to 1, or NaN if either text is unknown or has a zero vector.

        Examples
        --------
        >>> from lexsem import Vectors
        >>> vectors = Vectors(["cat", "dog"], [[1, 0], [1, 1]])
        >>> round(vectors.similarity("cat", "dog"), 2)
        0.71
        >>> vectors.similarity("cat", "bird")
        nan
        """
        unit_vectors = normalize_rows(self.embed([one, other]))
        if not unit_vectors.any(axis=1).all():
            return float("nan")
        return float(np.clip(unit_vectors[0] @ unit_vectors[1], -1, 1))

    @overload
    def neighbours(self, texts: str, k: int | None = 10) -> list[Neighbour]: ...  # type: ignore[overload-overlap]
    @overload
    def neighbours(self, texts: Iterable[str], k: int | None = 10) -> list[list[Neighbour]]: ...
    def neighbours(self, texts: str | Iterable[str], k: int | None = 10) -> list[Neighbour] | list[list[Neighbour]]:
        """Return the words with the highest cosine to a text, by exact search.

        Parameters
        ----------
        texts : str or iterable of str
            A word or phrase, or several. One call with a list is much faster than a call for each text.
        k : int or None, default 10
            The maximum number of neighbours of each text, or None for all.

        Returns
        -------
        list of Neighbour, or list of list of Neighbour
            The neighbours, best first, without the words of the text itself; a list for each text if `texts` is not
            a string. An unknown text has none.

        Examples
        --------
        >>> from lexsem import Vectors
        >>> vectors = Vectors(["cat", "dog", "tea"], [[1, 0], [1, 1], [0, 1]])
        >>> [neighbour.text for neighbour in vectors.neighbours("cat")]
        ['dog', 'tea']
        >>> [len(neighbours) for neighbours in vectors.neighbours(["cat", "bird"], k=1)]
        [1, 0]
        """
        if isinstance(texts, str):
            return self.neighbours([texts], k)[0]
        query_rows = list(map(self.vocabulary.find_rows, texts))
        k = self._limit_neighbour_count(k)
        queries = normalize_rows(self.compute_means(query_rows))
        max_excluded_count = max([1, *map(len, query_rows)])
        nearest_rows, nearest_cosines = find_nearest_rows(queries, *self._search_matrix, k + max_excluded_count)

        results = []
        for excluded_rows, is_known, rows, cosines in zip(
            query_rows,
            queries.any(axis=1).flat,
            nearest_rows.tolist(),
            nearest_cosines.clip(-1, 1).tolist(),
            strict=True,
        ):
            matches = zip(rows, cosines, strict=True) if is_known else ()
            neighbours = [
                Neighbour(self.vocabulary[row], cosine) for row, cosine in matches if row not in excluded_rows
            ]
            results.append(neighbours[:k])
        return results

    def nearest(self, queries: np.typing.ArrayLike, k: int | None = 10) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows with the highest cosine to a vector, such as that of an analogy, by exact search.

        Parameters
        ----------
        queries : array_like of shape (dim,) or (query_count, dim)
            A vector, or a matrix with one vector in each row.
        k : int or None, default 10
            The maximum number of rows for each query, or None for all.

        Returns
        -------
        rows : ndarray of shape (k,) or (query_count, k)
            Indices into `words`, best first.
        cosines : ndarray
            The cosine of each of `rows` with its query.

        Raises
        ------
        UsageError
            If `queries` is not numeric or has the wrong shape.

        Examples
        --------
        >>> from lexsem import Vectors
        >>> vectors = Vectors(["cat", "dog", "tea"], [[1, 0], [1, 1], [0, 1]])
        >>> rows, cosines = vectors.nearest(vectors["dog"] - vectors["cat"], k=2)
        >>> [vectors.words[row] for row in rows]
        ['tea', 'dog']
        """
        queries = np.asarray(queries)
        k = self._limit_neighbour_count(k)
        if queries.dtype.kind not in "fiu" or queries.shape[-1:] != (self.dim,) or queries.ndim > 2:
            raise UsageError(f"expected a vector of {self.dim} numbers, or a matrix of them; for words, use neighbours")
        unit_queries = normalize_rows(np.atleast_2d(queries))
        rows, cosines = find_nearest_rows(unit_queries, *self._search_matrix, max(k, 1))
        if queries.ndim == 1:
            return rows[0, :k], cosines[0, :k]
        return rows[:, :k], cosines[:, :k]

    @cached_property
    def _search_matrix(self) -> tuple[np.ndarray, np.ndarray | None]:
        """The float matrix to search, and its inverse row norms, or None if its rows are normalized.

        A memory-mapped float matrix is searched without a copy. A quantized matrix must be converted, so it is
        converted once, to column-major order, which a single query reads faster.
        """
        if self._scales is None:
            return self._values, compute_inverse_norms(self._values)
        transposed = np.ascontiguousarray(self._values.T).astype(np.float32)
        squared_norms = np.einsum("ij,ij->j", transposed, transposed)
        transposed *= squared_norms.clip(1) ** -0.5  # the norm of an integer vector is 0, or at least 1
        return transposed.T, None

    def _limit_neighbour_count(self, k: int | None) -> int:
        """Validate `k`, and return it limited to the number of words. None means all words."""
        return len(range(len(self))[make_limit_slice(k)])

    def _average_groups(self, groups: _RowGroups) -> np.ndarray:
        means = np.zeros((len(groups.is_nonempty), self.dim), np.float32)
        if len(groups.rows) == len(groups.starts):  # no group has more than one row
            means[groups.is_nonempty] = self.get_rows(groups.rows)
        else:
            sums = np.add.reduceat(self.get_rows(groups.rows), groups.starts)
            sizes = np.diff(groups.starts, append=len(groups.rows)).astype(np.float32)
            means[groups.is_nonempty] = sums / sizes[:, None]
        return means

    def _check_finite(self) -> None:
        """Raise if a vector contains NaN or infinity, which the readers would reject."""
        is_finite = np.isfinite(self._values.sum(axis=1, dtype=float))
        if not is_finite.all():
            raise UsageError(f"the vector of {self.vocabulary[int(is_finite.argmin())]!r} contains nan or infinity")
