"""Trains word vectors from text files or word-context pairs, with skip-gram and optionally Pseudofit."""

import dataclasses
from collections.abc import Collection, Iterable
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from lexsem.errors import UsageError
from lexsem.io import Paths, StrPath
from lexsem.io.arguments import check_choice, check_integer_range
from lexsem.io.discovery import find_sources
from lexsem.io.guard import guard_inputs
from lexsem.io.outputs import check_output_path
from lexsem.io.source import Source
from lexsem.io.temporary import create_work_directory
from lexsem.pack.writer import write_pack
from lexsem.text.languages import ENGLISH, normalize_language_code
from lexsem.text.pos import parse_coarse_pos
from lexsem.vectors import pseudofit
from lexsem.vectors.indexed_text import IndexedText
from lexsem.vectors.pairs import WordContextPairs
from lexsem.vectors.reading import CorpusReader
from lexsem.vectors.skipgram import ExampleSource, train_skip_gram
from lexsem.vectors.space import Vectors
from lexsem.vectors.storage import resolve_output_format
from lexsem.vectors.vocabulary import Vocabulary
from lexsem.vectors.windows import ContextWindows

METHODS = ("sgns", "pseudofit")
# By default, subsampling applies to the words with more than about this many occurrences.
_SUBSAMPLING_OCCURRENCES = 4000
_DEFAULT_SAMPLE_RANGE = (1e-5, 1e-3)
# By default, the epochs together process about this many tokens.
_TOTAL_TOKEN_COUNT = 1e7
_DEFAULT_EPOCH_RANGE = (5, 50)


@dataclasses.dataclass(frozen=True)
class TrainingOptions:
    """The hyperparameters of `train_vectors`, which a pack records. `resolve_defaults` sets `sample` and `epochs`."""

    method: str = "pseudofit"
    variant: str = "base"
    dim: int = 300
    window: int = 5
    negative: int = 10
    sample: float | None = None
    epochs: int | None = None
    min_count: int = 5
    seed: int = 0
    threads: int | None = None

    def __post_init__(self) -> None:
        check_choice(self.method, METHODS, "method")
        check_choice(self.variant, pseudofit.VARIANTS, "variant")
        check_integer_range(1, 10_000, dim=self.dim, window=self.window, negative=self.negative, epochs=self.epochs)
        check_integer_range(1, 1 << 40, min_count=self.min_count, threads=self.threads)
        check_integer_range(0, 1 << 64, seed=self.seed)
        if self.sample is not None and not (isinstance(self.sample, int | float) and 0 <= self.sample < 1):
            raise UsageError(f"sample must be a fraction such as 1e-4, or 0 to keep every token; got {self.sample!r}")

    def resolve_defaults(self, token_count: int) -> TrainingOptions:
        """Return a copy with `sample` and `epochs` set. A smaller corpus gets less subsampling and more epochs."""
        sample = self.sample
        if sample is None:
            sample = np.clip(_SUBSAMPLING_OCCURRENCES / token_count, *_DEFAULT_SAMPLE_RANGE)
            sample = float(f"{sample:.0e}")  # one significant digit
        epochs = self.epochs or int(np.clip(_TOTAL_TOKEN_COUNT / token_count, *_DEFAULT_EPOCH_RANGE))
        return dataclasses.replace(self, sample=sample, epochs=epochs)


@guard_inputs()
def train_vectors(
    files: Paths,
    out: StrPath | None = None,
    *,
    method: str | None = None,
    variant: str | None = None,
    pos: str | Iterable[str] | None = None,
    dim: int = 300,
    window: int = 5,
    negative: int = 10,
    sample: float | None = None,
    epochs: int | None = None,
    min_count: int = 5,
    tokenized: bool = False,
    lower: bool | None = None,
    lemmatize: bool = False,
    pairs: bool = False,
    lang: str | None = None,
    format: str | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool = False,
) -> Vectors:
    """Train word vectors on text with skip-gram and, by default, Pseudofit.

    Training keeps 5 bytes for each token on disk, inside the output pack or in the temporary directory. Only the
    vocabulary and the matrices are in memory.

    Parameters
    ----------
    files : path-like or iterable of path-like
        Text files, directories or archives, with one sentence or paragraph on each line.
    out : str or path-like, optional
        The file or pack to save the vectors to. An existing pack keeps its other parts. By default nothing is saved.
    method : {"pseudofit", "sgns"}, optional
        "sgns" is skip-gram with negative sampling. "pseudofit" also learns pseudo-senses of each word that occurs at
        least 22 times, and fits the word to them. The default is "pseudofit", or "sgns" with `pairs`.
    variant : str, optional
        The Pseudofit variant: "base" (the default), "max", "3-senses", "context", "fus-average", "fus-add",
        "fus-max-pool" or "max+fus-max-pool".
    pos : str or iterable of str, optional
        Apply Pseudofit only to words whose most frequent part of speech is one of these, such as "n" (the paper's
        setting) or "n,v". English only. By default it applies to every part of speech.
    dim : int, default 300
        The number of dimensions of each vector.
    window : int, default 5
        The maximum distance, in tokens, between a word and its context.
    negative : int, default 10
        The number of negative samples for each word-context pair.
    sample : float, optional
        The relative frequency above which words are subsampled; 0 keeps every token. The default is 4,000 divided by
        the token count, limited to the range 1e-5 to 1e-3, or 0 with `pairs`.
    epochs : int, optional
        The number of passes over the text. The default is 5, or up to 50 for a text of under 2 million tokens.
    min_count : int, default 5
        Words with fewer occurrences are ignored.
    tokenized : bool, default False
        Whether the text is already tokenized, so that it is split only at whitespace.
    lower : bool, optional
        Whether to lowercase the text. By default it is lowercased unless it is `tokenized`.
    lemmatize : bool, default False
        Whether to learn vectors for lemmas, and not for inflected forms. English only.
    pairs : bool, default False
        Whether each line is a word and a context, as for word2vecf. They are delimited by a space, or by a tab if
        either contains a space, and are neither lowercased nor lemmatized.
    lang : str, optional
        The language code of the text. By default it is that of the pack `out`, or else the text is read as English.
    format : {"word2vec", "binary", "glove", "fasttext", "pack"}, optional
        The format of `out`. By default it is inferred from the name, as in `Vectors.save`.
    seed : int, default 0
        The random seed. Training is exactly reproducible only with ``threads=1``.
    threads : int, optional
        The number of threads; by default one for each core.
    progress : bool, default False
        Whether to show progress bars on a terminal.

    Returns
    -------
    Vectors
        The trained vectors, most frequent word first. Their `plain` and `contexts` are skip-gram's two matrices.

    Raises
    ------
    UsageError
        If options are invalid or conflict, or fewer than two words reach `min_count`.
    InputError
        If a file is missing or malformed.
    OutputError
        If `out` cannot be written.

    References
    ----------
    Ferret (2018), "Using pseudo-senses for improving the extraction of synonyms from word embeddings".
    Mikolov et al. (2013) for skip-gram, and Levy and Goldberg (2014) for arbitrary contexts.

    Examples
    --------
    >>> from pathlib import Path
    >>> import lexsem
    >>> with Path("corpus.txt").open("w") as stream:
    ...     for line in ["The cat drinks milk", "The dog drinks water"] * 30:
    ...         print(line, file=stream)
    >>> vectors = lexsem.train_vectors("corpus.txt", dim=16, threads=1)
    >>> vectors
    <Vectors: 6 words, 16 dimensions>
    >>> vectors.words[:2]
    ['the', 'drinks']
    """
    method = method or ("sgns" if pairs else "pseudofit")
    options = TrainingOptions(
        method, variant or "base", dim, window, negative, sample, epochs, min_count, seed, threads
    )
    pos_tags = frozenset(map(parse_coarse_pos, pos.split(",") if isinstance(pos, str) else pos or ()))
    if method != "pseudofit" and (variant or pos_tags):
        raise UsageError("variant and pos are options of the method pseudofit")
    if pairs and (method != "sgns" or lemmatize or lower):
        raise UsageError("pairs requires the method sgns, and cannot be combined with lemmatize or lower")
    sources = find_sources(files)
    format = None if out is None else resolve_output_format(out, format)
    lang = lang and normalize_language_code(lang)

    with ExitStack() as stack:
        if out is not None and format == "pack":
            pack_writer = stack.enter_context(write_pack(out, lang, add=True))
            work_directory = pack_writer.work_directory
            lang = pack_writer.language
        else:
            check_output_path(out)
            work_directory = stack.enter_context(create_work_directory())
        is_english = lang in (None, ENGLISH)
        if (lemmatize or pos_tags) and not is_english:
            raise UsageError("lemmas and parts of speech are for English only")

        if pairs:
            vectors, options = _train_on_pair_files(sources, options, work_directory, progress)
        else:
            lower = not tokenized if lower is None else lower
            reader = CorpusReader(is_english, tokenized, lower, lemmatize, count_pos=bool(pos_tags))
            vectors, options = _train_on_text_files(sources, reader, pos_tags, options, work_directory, progress)
        vectors.language = lang

        if format == "pack":
            settings = dataclasses.asdict(options) | {"pairs": pairs, "pos": ",".join(sorted(pos_tags)) or None}
            source_metadata = [source.get_metadata() for source in sources]
            vectors.write_part(pack_writer.create_part("vectors", source_metadata, settings))
        elif out is not None:
            vectors.save(out, format)
    return vectors


def train_on_text(
    text: IndexedText,
    options: TrainingOptions,
    work_directory: Path,
    is_lemmatized: bool,
    eligible_mask: np.ndarray | None = None,
    progress: bool = False,
) -> Vectors:
    """Train vectors on indexed text. `options` must come from `TrainingOptions.resolve_defaults`.

    If `eligible_mask` is given, only the words that it selects get pseudo-senses.
    """
    vocabulary = Vocabulary(text.words, is_lemmatized)
    sample = options.sample or 0
    is_target = text.counts >= pseudofit.MIN_TARGET_OCCURRENCES
    if eligible_mask is not None:
        is_target &= eligible_mask
    target_rows = np.flatnonzero(is_target)
    if options.method != "pseudofit" or not len(target_rows):
        word_matrix, context_matrix = _run_skip_gram(ContextWindows(text, options.window, sample), options, progress)
        return Vectors(vocabulary, word_matrix, contexts=Vectors(vocabulary, context_matrix))

    variant = pseudofit.VARIANTS[options.variant]
    senses = pseudofit.assign_pseudo_senses(text, target_rows, variant, work_directory / "pseudo-senses")
    windows = ContextWindows(text, options.window, sample, senses)
    word_matrix, context_matrix = _run_skip_gram(windows, options, progress)
    fitted_matrix = pseudofit.converge_representations(
        word_matrix, target_rows, variant, seed=options.seed, threads=options.threads, progress=progress
    )
    contexts = Vectors(vocabulary, pseudofit.merge_context_senses(context_matrix, target_rows, variant))
    plain = Vectors(vocabulary, word_matrix[: len(vocabulary)], contexts=contexts)
    return Vectors(vocabulary, fitted_matrix, contexts=contexts, plain=plain)


def check_word_count(word_count: int, min_count: int) -> None:
    """Raise if `word_count`, the number of words that reach `min_count`, is too small to train on."""
    if word_count < 2:
        raise UsageError(
            f"there is too little text: no two words occur {min_count} times; add text, or lower --min-count"
        )


def _train_on_text_files(
    sources: list[Source],
    reader: CorpusReader,
    pos_tags: Collection[str],
    options: TrainingOptions,
    work_directory: Path,
    progress: bool,
) -> tuple[Vectors, TrainingOptions]:
    """Return vectors trained on running text, and `options` with their defaults resolved."""
    corpora = reader.read_corpora(sources, progress)
    text = IndexedText.from_corpora(corpora, work_directory / "tokens", options.min_count)
    check_word_count(len(text.words), options.min_count)
    options = options.resolve_defaults(int(text.counts.sum()))
    eligible_mask = reader.match_dominant_pos(text.words, pos_tags) if pos_tags else None
    return train_on_text(text, options, work_directory, reader.lemmatize, eligible_mask, progress), options


def _train_on_pair_files(
    sources: list[Source], options: TrainingOptions, work_directory: Path, progress: bool
) -> tuple[Vectors, TrainingOptions]:
    """Return vectors trained on word-context pairs, and `options` with their defaults resolved."""
    pairs = WordContextPairs(sources, work_directory / "tokens", options.min_count, progress)
    check_word_count(min(len(pairs.words), len(pairs.contexts)), options.min_count)
    pairs.sample = options.sample or 0  # pairs are not subsampled by default
    options = dataclasses.replace(options, sample=pairs.sample).resolve_defaults(int(pairs.context_counts.sum()))
    word_matrix, context_matrix = _run_skip_gram(pairs, options, progress)
    return Vectors(pairs.words, word_matrix, contexts=Vectors(pairs.contexts, context_matrix)), options


def _run_skip_gram(source: ExampleSource, options: TrainingOptions, progress: bool) -> tuple[np.ndarray, np.ndarray]:
    epochs = options.epochs or 1
    return train_skip_gram(source, options.dim, options.negative, epochs, options.seed, options.threads, progress)
