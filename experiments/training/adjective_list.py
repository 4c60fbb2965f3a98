"""Selects the starter pack's adjectives, from part-of-speech counts in all its English text."""

import functools
import pickle
import re
from pathlib import Path

import numpy as np

import lexsem
from experiments.datasets import wordnet
from experiments.support.common import find_data_files
from experiments.support.paths import CACHE_DIRECTORY
from lexsem.io.discovery import find_sources
from lexsem.io.outputs import open_atomic
from lexsem.io.source import Source
from lexsem.pack.tables.paraphrases import ParaphraseTable
from lexsem.text.morphology import load_lemma_dictionary
from lexsem.text.pos import ADJECTIVE, COARSE_TAGS
from lexsem.vectors.reading import CorpusReader

_LOWER_CASE_WORD = re.compile(r"[a-z]{2,}(-[a-z]+)*")
# A dictionary's adjective is dropped only if it is frequent and almost never tagged as one.
_MIN_LISTED_FRACTION = 0.002
_MIN_COUNT_TO_OVERRULE_DICTIONARY = 200
# Any other word must often be tagged as an adjective.
_MIN_UNLISTED_FRACTION = 0.4
_MIN_UNLISTED_ADJECTIVE_COUNT = 8


def find_corpus_sources() -> list[Source]:
    """Return the starter pack's bitext files and monolingual text files."""
    return find_sources(find_data_files("bitext/*") + find_data_files("text/*"))


def prepare_english_text() -> Path:
    """Return a cached file of the distinct English lines of the bitext and the monolingual text."""
    path = CACHE_DIRECTORY / "english.txt"
    if not path.exists():
        CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
        lines = (line.partition("\t")[0] for source in find_corpus_sources() for line in source.read_lines())
        with open_atomic(path) as stream:
            stream.writelines(f"{line}\n" for line in dict.fromkeys(lines))
    return path


@functools.cache
def load_pos_counts() -> dict[str, np.ndarray]:
    """Return how often each word of the English text is tagged as each of `COARSE_TAGS`. It is cached on disk."""
    path = CACHE_DIRECTORY / "uses.pickle"
    if not path.exists():
        reader = CorpusReader(count_pos=True)
        for _ in reader.read_corpora(find_sources(prepare_english_text()), progress=True):
            pass  # the reader counts as it reads
        path.write_bytes(pickle.dumps(reader.pos_counts))
    return pickle.loads(path.read_bytes())


def compute_adjective_fraction(word: str) -> float:
    """Return the fraction of the occurrences of `word` that are tagged as an adjective, or 0 if there are none."""
    counts = load_pos_counts().get(word)
    return 0 if counts is None else counts[COARSE_TAGS.index(ADJECTIVE)] / counts.sum()


def select_adjectives() -> list[str]:
    """Return the sorted words of the English text that the dictionaries, the pack and the tagger show as adjectives."""
    listed_words = {word for synset in wordnet.get_synsets(ADJECTIVE).values() for word in synset.lemmas}
    listed_words |= {word for word, lemmas_by_tag in load_lemma_dictionary().items() if "ADJ" in lemmas_by_tag}
    table = ParaphraseTable(lexsem.load().pack)
    paraphrased_words = {table.lemmas[entry] for entry in table.get_entries_with_pos(ADJECTIVE).tolist()}

    def is_adjective(word: str, count: int) -> bool:
        fraction = compute_adjective_fraction(word)
        if word in listed_words:
            return fraction > _MIN_LISTED_FRACTION or count < _MIN_COUNT_TO_OVERRULE_DICTIONARY
        is_attested = word in paraphrased_words or fraction * count >= _MIN_UNLISTED_ADJECTIVE_COUNT
        return fraction > _MIN_UNLISTED_FRACTION and is_attested

    return sorted(
        word
        for word, counts in load_pos_counts().items()
        if _LOWER_CASE_WORD.fullmatch(word) and is_adjective(word, counts.sum())
    )
