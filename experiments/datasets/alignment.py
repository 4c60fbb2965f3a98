"""The corpora that alignment is evaluated on: the gold sentence pairs, followed by unannotated bitext for training."""

import itertools
from pathlib import Path
from typing import NamedTuple

from experiments.support.common import find_data_files
from experiments.support.paths import CACHE_DIRECTORY
from lexsem.evaluation.alignment import GoldPair, read_gold_alignments
from lexsem.io.discovery import find_sources
from lexsem.io.outputs import open_atomic
from lexsem.text.corpus import Corpus

TUNING_ROW_COUNT = 100  # the linker is fitted on the first rows of each gold set
_MAX_SENTENCE_TOKENS = 99


class AlignmentSet(NamedTuple):
    """Glob patterns for a gold file and for its training bitext, each with a row limit per file (None: all rows)."""

    gold_pattern: str
    row_limit_by_pattern: dict[str, int | None]


ALIGNMENT_SETS = {
    "Hansards": AlignmentSet("hansards*", {"europarl.en-fr.*": 80_000, "wmtnews.en-fr.*": None}),
    "RWTH": AlignmentSet("rwth*", {"europarl*.en-de.*": None, "wmtnews.en-de.*": None}),
    "Romanian": AlignmentSet("naacl2003.en-ro*", {"*.en-ro.*": None}),
}


def load_gold_alignments(name: str) -> list[GoldPair]:
    return read_gold_alignments(find_data_files(f"alignment/{ALIGNMENT_SETS[name].gold_pattern}")[0])


def prepare_corpus_file(name: str) -> Path:
    """Return the cached corpus for the gold set `name`: tokenized, lower-case lines of `English ||| foreign`."""
    path = CACHE_DIRECTORY / f"{name}.txt"
    if not path.exists():
        training_pairs = _read_training_pairs(ALIGNMENT_SETS[name])
        gold_pairs = [(pair.english, pair.foreign) for pair in load_gold_alignments(name)]
        CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
        with open_atomic(path) as stream:
            stream.writelines(f"{english} ||| {foreign}\n".lower() for english, foreign in gold_pairs + training_pairs)
    return path


def _read_training_pairs(alignment_set: AlignmentSet) -> list[tuple[str, str]]:
    """Return the set's unannotated sentence pairs, tokenized, without those that have an empty or overlong side."""
    rows: list[list[str]] = []
    for pattern, row_limit in alignment_set.row_limit_by_pattern.items():
        for source in find_sources(find_data_files(f"bitext/{pattern}")):
            rows += (line.split("\t") for line in itertools.islice(source.read_lines(), row_limit))
    english = Corpus.from_lines((row[0] for row in rows), english=True)
    foreign = Corpus.from_lines((row[1] for row in rows), english=False)
    return [
        (" ".join(english.get_sentence(index)), " ".join(foreign.get_sentence(index)))
        for index, lengths in enumerate(zip(english.lengths, foreign.lengths, strict=True))
        if min(lengths) > 0 and max(lengths) <= _MAX_SENTENCE_TOKENS
    ]
