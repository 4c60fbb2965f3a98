"""Maps a query word or phrase to the rows of a matrix."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache

import numpy as np

from lexsem.io.arguments import MAX_QUERY_CHARACTERS, normalize_query
from lexsem.kernels.arrays import Strings
from lexsem.text.pos import ADJECTIVE, ADVERB, NOUN, VERB
lazy from lexsem.text import morphology
lazy from lexsem.text.tokens import tokenize_text

_COMPOUND_DELIMITER = re.compile(r"[-_ ]+")
_CACHE_SIZE = 1 << 17


class Vocabulary:
    """The word of each matrix row. If `is_lemmatized`, they are English lemmas, which inflected words also match."""

    def __init__(self, words: Iterable[str], is_lemmatized: bool = False) -> None:
        self.words = list(words)
        self.is_lemmatized = is_lemmatized

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, row: int) -> str:
        return self.words[row]

    def __reduce__(self) -> tuple[type, tuple[list[str], bool]]:
        return Vocabulary, (self.words, self.is_lemmatized)

    def find_exact_row(self, word: str) -> int | None:
        """Return the first row whose word is exactly `word`, or None."""
        return self._row_by_word.get(word)

    def find_row(self, text: str) -> int | None:
        """Return the row of `text`, or else of its closest variant in case, spacing or inflection, or None."""
        if isinstance(text, str) and (row := self.find_exact_row(text)) is not None:
            return row
        for spelling in self._iterate_spellings(text):  # this also rejects a non-string
            if (row := self.find_exact_row(spelling)) is not None:
                return row
        return None

    def find_rows(self, text: str) -> list[int]:
        """Return the row of `text`, or else the rows of its words. Return no rows if any of its words is unknown."""
        if (row := self.find_row(text)) is not None:
            return [row]
        if text.isascii() and text.isalpha():  # a single word, so the tokenizer need not be imported
            return []
        rows = [self.find_row(word) for word in self._split_phrase(text)]
        return [] if None in rows else [row for row in rows if row is not None]

    def find_rows_batch(self, texts: Sequence[str]) -> list[list[int]]:
        """Return `find_rows` of each text, with caching. A text that is too long is unknown, not an error."""
        return list(map(self._find_cached_rows, texts))

    @cached_property
    def _find_cached_rows(self) -> Callable[[str], list[int]]:
        return lru_cache(_CACHE_SIZE)(lambda text: [] if len(text) > MAX_QUERY_CHARACTERS else self.find_rows(text))

    @cached_property
    def _row_by_word(self) -> dict[str, int]:
        # Reversed, so that the first row of a repeated word overwrites the later ones.
        return dict(zip(reversed(self.words), reversed(range(len(self.words))), strict=True))

    def _split_phrase(self, text: str) -> list[str]:
        """Return the tokens of `text` without punctuation. A compound that has no row is split into its words."""
        words = []
        for token in tokenize_text(normalize_query(text)):
            if not any(map(str.isalnum, token)):
                continue
            if self.find_row(token) is None:
                words += [word for word in _COMPOUND_DELIMITER.split(token) if word]
            else:
                words.append(token)
        return words

    def _iterate_spellings(self, query: str) -> Iterator[str]:
        """Yield the spellings under which to look up `query`, in order of preference."""
        text = normalize_query(query)
        for spelling in dict.fromkeys([text, text.lower(), text.title(), unicodedata.normalize("NFD", text)]):
            yield spelling
            if " " in text:
                yield spelling.replace(" ", "_")
        if self.is_lemmatized and text.isalpha() and morphology.may_be_inflected(text):
            for pos in NOUN, VERB, ADJECTIVE, ADVERB:
                yield morphology.lemmatize(text, pos)


class StoredVocabulary(Vocabulary):
    """A vocabulary in a pack. It is searched by bisection over `sort_order`, so that opening it decodes no words."""

    def __init__(self, strings: Strings, sort_order: np.ndarray, is_lemmatized: bool) -> None:
        self._strings = strings
        self._sort_order = sort_order
        self.is_lemmatized = is_lemmatized

    def __len__(self) -> int:
        return len(self._strings)

    def __getitem__(self, row: int) -> str:
        return self._strings[row]

    @cached_property
    def words(self) -> list[str]:  # type: ignore[override]
        """All the words in row order, decoded on first use."""
        return self._strings.tolist()

    def find_exact_row(self, word: str) -> int | None:
        """Return the first row whose word is exactly `word`, or None."""
        rows = self._strings.find_indices(word, self._sort_order)
        return rows[0] if rows else None
