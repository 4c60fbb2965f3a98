"""The options and the result type that all bitext readers share."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from lexsem.errors import UsageError
from lexsem.text.languages import ENGLISH, normalize_language_code

BLANK = "blank"  # the skip reason of a blank line


@dataclass(frozen=True)
class ReaderOptions:
    """`lang` is the language to paraphrase. `pivot` and `columns` supply what a file does not state itself."""

    lang: str = ENGLISH
    pivot: str | None = None  # the language of the translations
    columns: tuple[int, int] | None = None  # counted from 1: the text in `lang`, then its translation

    @classmethod
    def validate_options(cls, lang: str, pivot: str | None, columns: tuple[int, int] | None) -> ReaderOptions:
        """Return the options with normalised language codes. Raise `UsageError` if they are invalid."""
        lang = normalize_language_code(lang)
        pivot = normalize_language_code(pivot) if pivot else None
        if pivot == lang:
            raise UsageError(f"the pivot language must differ from the language to paraphrase, {lang}")
        if columns is not None and (len(columns) != 2 or min(columns) < 1 or columns[0] == columns[1]):
            raise UsageError("columns must be two different numbers, counted from 1")
        return cls(lang, pivot, columns)


class SentencePair(NamedTuple):
    """One row of input. `pivot` is the language of the translation, or None if it is unknown.

    A row that holds no sentence pair has the reason in its last field, which is `BLANK` for a blank line.
    """

    text: str
    translation: str
    pivot: str | None
    skip_reason: str | None = None


PairIterator = Iterator[SentencePair]


def make_skipped_pair(reason: str) -> SentencePair:
    """Return the placeholder for a row that holds no sentence pair."""
    return SentencePair("", "", None, reason)
