"""Generates files of any size in PPDB 2.0's format, because no complete PPDB release is among the data.

The word pairs come from PPDB's neighbour list, and the features from real rows. The first pass over the list gives
lexical rules. Each later pass appends a different word to both sides, so no row is repeated.
"""

import itertools
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from experiments.support.common import find_data_files
from experiments.support.paths import CACHE_DIRECTORY
from lexsem.io.discovery import find_sources
from lexsem.io.outputs import open_atomic

_PHRASE_LABELS = ["[NP]", "[VP]", "[X]"]


class _RealRow(NamedTuple):
    label: str
    phrase: str
    paraphrase: str
    remaining_fields: str  # the features, the alignment and the relation


def _read_real_rows() -> Iterator[_RealRow]:
    for source in find_sources(find_data_files("ppdb/ppdb-2.0-excerpt-*")):
        for line in source.read_lines():
            if line:
                yield _RealRow(*line.split(" ||| ", 3))


def generate_rows() -> Iterator[str]:
    """Yield an unbounded, deterministic sequence of PPDB lines."""
    real_rows = list(_read_real_rows())
    neighbour_source = find_sources(find_data_files("ppdb/*neighbours*"))[0]
    neighbour_lists = [line.split() for line in neighbour_source.read_lines()]
    rng = random.Random(0)
    for pass_index in itertools.count():
        for word, *neighbours in neighbour_lists:
            label = rng.choice(real_rows).label
            suffix = ""
            if pass_index > 0:
                label = rng.choice(_PHRASE_LABELS)
                suffix = " " + neighbour_lists[pass_index][0]
            for neighbour in neighbours:
                remaining_fields = rng.choice(real_rows).remaining_fields
                yield f"{label} ||| {word}{suffix} ||| {neighbour}{suffix} ||| {remaining_fields}\n"


def prepare_ppdb_file(row_count: int, compression_suffix: str = "") -> Path:
    """Return the path of a synthetic file with `row_count` rows. It is written only if it is not cached."""
    path = CACHE_DIRECTORY / f"synthetic-{row_count}.ppdb{compression_suffix}"
    if not path.exists():
        CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
        with open_atomic(path) as stream:
            stream.writelines(itertools.islice(generate_rows(), row_count))
    return path
