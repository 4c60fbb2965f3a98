"""Reads the data files of the user's copy of WordNet 3. The manual page wndb(5) specifies their format."""

import functools
import os
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from lexsem.errors import InputError
from lexsem.io import StrPath
from lexsem.io.source import Source

# Pointer symbols.
HYPERNYM = "@"
ANTONYM = "!"
SIMILAR = "&"

_DEFAULT_DIRECTORY = "/usr/share/wordnet"  # where Debian's wordnet-base installs it
_DATA_FILE_NAMES = {"n": "data.noun", "v": "data.verb", "a": "data.adj", "r": "data.adv"}
_FIELDS_PER_WORD = 2
_FIELDS_PER_POINTER = 4


class Pointer(NamedTuple):
    """A relation, identified by its WordNet pointer symbol, to the synset whose offset is `target`.

    For a relation between two lemmas, `source_lemma_index` and `target_lemma_index` are their indices in their
    synsets. For a relation between whole synsets, both are -1.
    """

    symbol: str
    target: str
    source_lemma_index: int
    target_lemma_index: int


class Synset(NamedTuple):
    """A set of synonymous lemmas, in lower case and with spaces for underscores, and its outgoing relations."""

    lemmas: list[str]
    pointers: list[Pointer]

    def get_targets(self, symbol_prefix: str) -> list[str]:
        """Return the offsets of the synsets that pointers whose symbol starts with `symbol_prefix` lead to.

        "@" includes instance hypernyms, and "%" matches every type of meronym.
        """
        return [pointer.target for pointer in self.pointers if pointer.symbol.startswith(symbol_prefix)]


class WordNet:
    """A WordNet database, of which each part of speech is read on first use.

    `directory`, or its subdirectory `dict`, holds data.noun and the other data files. The default is $LEXSEM_WORDNET,
    or else Debian's location. `get_synsets` and `get_sense_index` are `_read_synsets` and `_build_sense_index`, cached
    per instance.
    """

    def __init__(self, directory: StrPath | None = None) -> None:
        self.directory = Path(directory or os.environ.get("LEXSEM_WORDNET", _DEFAULT_DIRECTORY))
        if (self.directory / "dict").is_dir():
            self.directory /= "dict"
        self.get_synsets = functools.cache(self._read_synsets)
        self.get_sense_index = functools.cache(self._build_sense_index)

    def _read_synsets(self, pos: str) -> dict[str, Synset]:
        """Return the synsets of the part of speech `pos`, by offset."""
        path = self.directory / _DATA_FILE_NAMES[pos]
        if not path.exists():
            raise InputError(path, "no such file; specify WordNet's directory with --wordnet or $LEXSEM_WORDNET")
        synsets = {}
        for line_number, line in enumerate(Source(path).read_lines(), 1):
            if not line[:1].strip():  # the lines of the licence are indented
                continue
            offset = line.partition(" ")[0]
            try:
                synsets[offset] = _parse_synset(line)
            except ValueError, IndexError:
                raise InputError(path, "this is not a line of a WordNet data file", line_number) from None
        _check_complete(path, synsets)
        return synsets

    def _build_sense_index(self, pos: str) -> dict[str, set[str]]:
        """Map each lemma of the part of speech `pos` to the offsets of its synsets."""
        offsets_by_lemma = defaultdict(set)
        for offset, synset in self.get_synsets(pos).items():
            for lemma in synset.lemmas:
                offsets_by_lemma[lemma].add(offset)
        return dict(offsets_by_lemma)


def _check_complete(path: Path, synsets: dict[str, Synset]) -> None:
    """Raise if the data file `path` appears truncated: it has no synset, or lacks a hypernym that it refers to."""
    if not synsets:
        raise InputError(path, "the file is truncated: it contains no synset")
    hypernym_offsets = {offset for synset in synsets.values() for offset in synset.get_targets(HYPERNYM)}
    if missing_offsets := hypernym_offsets - synsets.keys():
        raise InputError(path, f"the file is truncated: synset {min(missing_offsets)} is missing")


def _parse_synset(line: str) -> Synset:
    """Parse one line of a data file. A malformed line raises `ValueError` or `IndexError`.

    The format is: offset lex_filenum ss_type w_cnt (word lex_id)... p_cnt (symbol offset pos source/target)... | gloss
    """
    _offset, _lexicographer_file, _synset_type, hex_word_count, *fields = line.partition(" | ")[0].split()
    words_end = _FIELDS_PER_WORD * int(hex_word_count, 16)
    words = fields[:words_end:_FIELDS_PER_WORD]
    # An adjective may end in a syntactic marker, such as "(p)".
    lemmas = [re.sub(r"\(.*", "", word).replace("_", " ").lower() for word in words]
    pointer_count, *pointer_fields = fields[words_end:]
    pointers = []
    for start in range(0, _FIELDS_PER_POINTER * int(pointer_count), _FIELDS_PER_POINTER):
        symbol, target_offset, _pos, word_numbers = pointer_fields[start : start + _FIELDS_PER_POINTER]
        # Each word number is two hexadecimal digits, counted from 1. Zero means the whole synset.
        source_lemma_index = int(word_numbers[:2], 16) - 1
        target_lemma_index = int(word_numbers[2:], 16) - 1
        pointers.append(Pointer(symbol, target_offset, source_lemma_index, target_lemma_index))
    return Synset(lemmas, pointers)
