"""The inputs of the benchmarks. Each public function takes a size, and returns a list of items or a path."""

import functools
import itertools
import random
import re
from collections.abc import Callable, Iterable, Iterator

import numpy as np

import lexsem
from experiments.benchmarks.synthetic_ppdb import prepare_ppdb_file
from experiments.datasets.alignment import prepare_corpus_file
from experiments.datasets.substitution import load_requests
from experiments.labels.examples import load_full_pack
from experiments.support.common import find_data_files
from experiments.support.paths import CACHE_DIRECTORY
from lexsem.io.discovery import find_sources
from lexsem.io.outputs import open_atomic
from lexsem.vectors.reading import CorpusReader

INPUT_PACK_PATH = CACHE_DIRECTORY / "input-pack"
HYPERNYM_MODEL_PATH = CACHE_DIRECTORY / "hypernyms.safetensors"
INDUCTION_WORD = "charge"
_COMMON_WORD_RANKS = slice(100, 15_000)  # by frequency; the first 100 are mostly function words
_WHIC_PATTERN = "context/whic/dev.*"
_HYPERNYM_TRAINING_STRIDE = 30
_RANDOM_VECTOR_DIMENSION = 300
_RATED_PACK_PAIR_COUNT = 10_000
_RATED_EXAMPLES_PER_PAIR = 5

load_starter = functools.cache(lexsem.load)


def _sample_items[T](items: Iterable[T], size: int) -> list[T]:
    """Return `size` random items. The seed is `size`, so samples of different sizes are independent."""
    return random.Random(size).sample(list(items), size)


@functools.cache
def _find_common_words(pos: str | None = None) -> list[str]:
    """Return the frequent alphabetic words that have a paraphrase, optionally only those whose main POS is `pos`."""
    lexicon = load_starter()
    words = []
    for word in lexicon.vectors.words[_COMMON_WORD_RANKS]:
        paraphrases = lexicon.paraphrases(word, k=1) if word.isalpha() else []
        if paraphrases and pos in (None, paraphrases[0].pos):
            words.append(word)
    return words


def sample_words(size: int, pos: str | None = None) -> list[str]:
    return _sample_items(_find_common_words(pos), size)


def sample_adjectives(size: int) -> list[str]:
    return sample_words(size, "a")


def sample_word_pairs(size: int, pos: str | None = None) -> list[tuple[str, str]]:
    """Return random words, each with its best paraphrase."""
    return [(word, load_starter().paraphrases(word, k=1)[0].text) for word in sample_words(size, pos)]


def sample_adjective_pairs(size: int) -> list[tuple[str, str]]:
    return sample_word_pairs(size, "a")


def sample_full_pack_pairs(size: int) -> list[tuple[str, str]]:
    """Return word pairs to query for examples, after building the full pack if it is missing."""
    load_full_pack()
    return sample_word_pairs(size)


def sample_misspellings(size: int) -> list[str]:
    """Return random words with the third letter replaced by "q"."""
    return [word[:2] + "q" + word[3:] for word in sample_words(size)]


def sample_paraphrase_lists(size: int, pos: str | None = None, list_length: int = 30) -> list[list[str]]:
    """Return `size` lists, each with exactly `list_length` paraphrases of one word."""
    paraphrase_lists = []
    for word in _find_common_words(pos):
        paraphrases = load_starter().paraphrases(word, k=list_length)
        if len(paraphrases) == list_length:
            paraphrase_lists.append([paraphrase.text for paraphrase in paraphrases])
    return _sample_items(paraphrase_lists, size)


def sample_adjective_lists(size: int) -> list[list[str]]:
    return sample_paraphrase_lists(size, "a", list_length=12)


def sample_questions_and_answers(size: int) -> list[tuple[str, str]]:
    return [
        (f"Was it {adjective}?", f"I thought it was {paraphrase}.")
        for adjective, paraphrase in sample_adjective_pairs(size)
    ]


def sample_substitution_targets(size: int) -> list[tuple[str, tuple[int, int]]]:
    """Return sentences of CoInCo's test split, each with the span of its target."""
    targets = [(sentence, span) for _, (sentence, span, *_) in load_requests("coinco", "test")]
    return _sample_items(targets, size)


def sample_induction_sentences(size: int) -> list[str]:
    """Return distinct sentences that contain `INDUCTION_WORD`."""
    sentences = list(dict.fromkeys(_read_corpus_sentences()))
    spans_by_index = lexsem.find_uses(INDUCTION_WORD, sentences)
    return _sample_items((sentences[index] for index in spans_by_index), size)


def prepare_hypernym_pairs(size: int) -> list[tuple[str, str, str, str]]:
    """Train a small classifier into `HYPERNYM_MODEL_PATH`, and return pairs as (sentence, word, sentence, word)."""
    pairs = lexsem.read_word_pairs(find_data_files(_WHIC_PATTERN))
    lexsem.train_hypernyms(pairs[::_HYPERNYM_TRAINING_STRIDE], HYPERNYM_MODEL_PATH, layers=1)
    return [
        (sentence, sentence[slice(*span)], other_sentence, other_sentence[slice(*other_span)])
        for sentence, span, other_sentence, other_span, _ in _sample_items(pairs, size)
    ]


def _read_corpus_sentences() -> Iterator[str]:
    """Yield the sentences of the last text corpus, with whitespace normalized."""
    source = find_sources(find_data_files("text/*")[-1])[0]
    for line in source.read_lines():
        for sentence in re.split(r"(?<=\.) ", line):
            if sentence.strip():
                yield " ".join(sentence.split())


def read_sentences(size: int) -> list[str]:
    """Return consecutive sentences from the offset `size`, so that a warm-up and a timed input do not overlap."""
    return list(itertools.islice(_read_corpus_sentences(), size, 2 * size))


def _prepare_cached_file(name: str, size: int, read_lines: Callable[[int], Iterable[str]]) -> str:
    """Return the path of a file with the lines of `read_lines(size)`. It is written only if it is not cached."""
    path = CACHE_DIRECTORY / f"{name}-{size}.en-fr.txt"  # the name gives a bitext its languages
    if not path.exists():
        with open_atomic(path) as stream:
            stream.writelines(f"{line}\n" for line in read_lines(size))
    return str(path)


def prepare_sentence_file(sentence_count: int) -> str:
    return _prepare_cached_file("documents", sentence_count, read_sentences)


def prepare_bitext_file(pair_count: int) -> str:
    return _prepare_cached_file("bitext", pair_count, _read_hansards_lines)


def _read_hansards_lines(pair_count: int) -> Iterator[str]:
    source = find_sources(prepare_corpus_file("Hansards"))[0]
    return itertools.islice(source.read_lines(), pair_count)


def prepare_tokenized_file(token_count: int) -> str:
    return _prepare_cached_file("tokens", token_count, _read_tokenized_sentences)


def _read_tokenized_sentences(token_count: int) -> Iterator[str]:
    """Yield tokenized sentences of the text corpora, until they have at least `token_count` tokens."""
    remaining_count = token_count
    for corpus in CorpusReader().read_corpora(find_sources(find_data_files("text/*"))):
        for sentence_index in range(len(corpus)):
            tokens = corpus.get_sentence(sentence_index)
            yield " ".join(tokens)
            remaining_count -= len(tokens)
            if remaining_count <= 0:
                return


def prepare_rule_file(row_count: int) -> str:
    return str(prepare_ppdb_file(row_count))


def prepare_random_vectors(word_count: int, suffix: str) -> str:
    """Return the path of a cached file of random vectors. Each component has five decimals, as in GloVe's files."""
    path = CACHE_DIRECTORY / f"random-{word_count}{suffix}"
    if not path.exists():
        matrix = np.random.default_rng(0).normal(0, 0.3, (word_count, _RANDOM_VECTOR_DIMENSION)).round(5)
        words = [f"word{index}" for index in range(word_count)]
        lexsem.Vectors(words, matrix).save(path)
    return str(path)


def write_plain_vectors(word_count: int) -> str:
    """Write the starter pack's first `word_count` unspecialized vectors, and return the path."""
    plain_vectors = load_starter().vectors.plain
    path = CACHE_DIRECTORY / f"plain-{word_count}.bin"
    lexsem.Vectors(plain_vectors.words[:word_count], plain_vectors.matrix[:word_count]).save(path)
    return str(path)


def import_input_pack(row_count: int) -> str:
    """Import `row_count` synthetic PPDB rows into `INPUT_PACK_PATH`, and return that path."""
    lexsem.import_ppdb(prepare_rule_file(row_count), INPUT_PACK_PATH)
    return str(INPUT_PACK_PATH)


def build_input_pack(pair_count: int) -> str:
    """Build `INPUT_PACK_PATH` from `pair_count` sentence pairs, and return that path."""
    lexsem.build(prepare_bitext_file(pair_count), INPUT_PACK_PATH)
    return str(INPUT_PACK_PATH)


def write_ratings(rating_count: int) -> str:
    """Build `INPUT_PACK_PATH`, write alternating ratings of 0 and 1 for its examples, and return the table's path."""
    lexicon = lexsem.load(build_input_pack(_RATED_PACK_PAIR_COUNT))
    rows = (
        f"{pair.word}\t{pair.paraphrase}\t{example.sentence}"
        for pair in lexicon.all_examples(_RATED_EXAMPLES_PER_PAIR)
        for example in pair.examples
    )
    lines = [f"{row}\t{index % 2}" for index, row in enumerate(itertools.islice(rows, rating_count))]
    path = CACHE_DIRECTORY / "ratings.tsv"
    path.write_text("\n".join(["word\tparaphrase\tsentence\trating", *lines]), "utf-8")
    return str(path)
