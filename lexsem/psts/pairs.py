"""Reads data sets for hypernymy in context, in which each row has two words, each in its own sentence."""

import contextlib
import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lexsem.errors import InputError, UsageError
from lexsem.io import Paths
from lexsem.io.arguments import check_choice
from lexsem.io.delimited import read_rows
from lexsem.io.discovery import find_sources
from lexsem.io.source import Source
from lexsem.psts.hypernyms import SPLIT_FRACTIONS
from lexsem.substitution.targets import Request, Span

# Of Shwartz & Dagan's relations, only forward entailment says that the second word is the more general.
_NEGATIVE_RELATIONS = "equivalence", "reverse entailment", "alternation", "exclusion", "other related", "independent"
_LABEL_VALUES = {
    **dict.fromkeys(("1", "1.0", "true", "yes", "forward entailment"), True),
    **dict.fromkeys(("0", "0.0", "false", "no", *_NEGATIVE_RELATIONS), False),
}
_JSON_FIELDS = "target_sentence", "target_span", "related_sentence", "related_span"
_TEXT_COLUMN_COUNT = 4  # two sentences and two words
_LABEL_COLUMN = 4
_WORD_TAG = re.compile(r"</?[xy]>")
_LABEL_TITLE = re.compile(r"label|relation|class|gold|hypernym|entail|answer|target", re.IGNORECASE)
_SENTENCE_TITLE = re.compile(r"sent|context|text|example", re.IGNORECASE)
_MAX_TITLE_CHARACTERS = 23


class WordPair(NamedTuple):
    """Two words, each in its own sentence, and whether the second is a hypernym of the first.

    Attributes
    ----------
    sentence : str
        The sentence that contains the first word.
    span : tuple of (int, int)
        The start and end character offsets of the first word in `sentence`.
    other_sentence : str
        The sentence that contains the second word.
    other_span : tuple of (int, int)
        The start and end character offsets of the second word in `other_sentence`.
    label : bool or None
        Whether the second word is a hypernym of the first, as each is used. None if it is unknown.

    Examples
    --------
    >>> import lexsem
    >>> pair = lexsem.WordPair("A dog barked.", (2, 5), "The animal ran.", (4, 10), True)
    >>> pair.other_sentence[slice(*pair.other_span)], pair.label
    ('animal', True)
    """

    sentence: str
    span: Span
    other_sentence: str
    other_span: Span
    label: bool | None = None

    @classmethod
    def from_arguments(
        cls, sentence: str, word: str | Span, other_sentence: str, other_word: str | Span, label: bool | None = None
    ) -> WordPair:
        """Validate a caller's arguments and return the pair. Each word may be given as text or as a span."""
        if label not in (None, True, False):
            raise UsageError(f"label must be True, False or None; got {label!r}")
        span = _find_word_span(sentence, word)
        other_span = _find_word_span(other_sentence, other_word)
        return cls(sentence, span, other_sentence, other_span, label)

    def to_requests(self) -> tuple[Request, Request]:
        """Return a `Request` for each of the two words, with no part of speech or candidates."""
        first_request = Request(self.sentence, *self.span, None, None)
        second_request = Request(self.other_sentence, *self.other_span, None, None)
        return first_request, second_request


def read_word_pairs(files: Paths, split: str | None = None) -> list[WordPair]:
    r"""Read word pairs for hypernymy in context.

    Three formats are recognized. A table is delimited by tabs, semicolons or commas, and may have a header.

    - WHiC's table: sentence, word, sentence, word, and an optional label.
    - Shwartz & Dagan's table: word, word, sentence, sentence, and an optional relation, of which only
      ``forward_entailment`` is positive. ``<x>`` and ``<y>`` tags may mark the words.
    - The JSON Lines that `export_hypernyms` writes, in a file whose name ends in ``.jsonl`` or ``.json``.

    Parameters
    ----------
    files : path or iterable of paths
        The files, directories or zip archives to read.
    split : {"train", "dev", "test"}, optional
        Keep only the JSON rows of this split. Tables, and rows with no ``split`` field, are always kept.

    Returns
    -------
    list of WordPair
        The pairs in file order. A word may be inflected in its sentence.

    Raises
    ------
    InputError
        If a file is unreadable or Parquet, a row is malformed, or a word is not in its sentence.
    UsageError
        If `split` is unknown.

    References
    ----------
    Vyas & Carpuat (2017). Detecting Asymmetric Semantic Relations in Context: A Case-Study on Hypernymy Detection.

    Shwartz & Dagan (2016). Adding Context to Semantic Data-Driven Paraphrasing.

    Examples
    --------
    >>> import lexsem
    >>> from pathlib import Path
    >>> _ = Path("pairs.tsv").write_text("Two dogs ran.\tdog\tAn animal.\tanimal\tyes\n")
    >>> lexsem.read_word_pairs("pairs.tsv")
    [WordPair(sentence='Two dogs ran.', span=(4, 8), other_sentence='An animal.', other_span=(3, 9), label=True)]
    """
    if split:
        split = check_choice(split, SPLIT_FRACTIONS, "split")
    pairs: list[WordPair] = []
    for source in find_sources(files):
        name = source.name.lower()
        if name.endswith(".parquet"):
            raise InputError(source, "word pairs cannot be read from Parquet; export them as .jsonl")
        pairs += _read_json_pairs(source, split) if name.endswith((".jsonl", ".json")) else _read_table_pairs(source)
    return pairs


def _read_json_pairs(source: Source, split: str | None) -> Iterator[WordPair]:
    """Yield the pairs of a JSON Lines file that are in `split`, or that have no split. None selects all."""
    for line_number, line in enumerate(source.read_lines(), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
            row_split = row.get("split", split)
            if split is None or row_split == split:
                sentence, span, other_sentence, other_span = (row[field] for field in _JSON_FIELDS)
                yield WordPair.from_arguments(sentence, span, other_sentence, other_span, row.get("label"))
        except UsageError as error:
            raise InputError(source, str(error), line_number) from None
        except ValueError, KeyError, AttributeError, RecursionError:
            raise InputError(source, f"expected a JSON object with {', '.join(_JSON_FIELDS)}", line_number) from None


def _read_table_pairs(source: Source) -> Iterator[WordPair]:
    """Yield the pairs of a delimited table, skipping its header and index column if it has them."""
    rows = read_rows(source, skip_comments=False)
    first_column = 0
    if rows:
        titles = rows[0].cells
        first_titled_column = 0 if titles[0] else 1  # pandas leaves its index column untitled
        if _is_header(titles[first_titled_column:]):
            rows = rows[1:]
            first_column = first_titled_column
    if not rows:
        raise InputError(source, "no row holds a pair")
    for line_number, cells in rows:
        try:
            yield _parse_table_row(cells[first_column:])
        except UsageError as error:
            raise InputError(source, str(error), line_number) from None


def _is_header(cells: list[str]) -> bool:
    """Return whether `cells` has a title for the label column or, in a table without one, for both sentence columns."""
    if len(cells) > _LABEL_COLUMN and _normalize_label(cells[_LABEL_COLUMN]) not in ("", *_LABEL_VALUES):
        return bool(_LABEL_TITLE.search(cells[_LABEL_COLUMN]))
    if len(cells) != _TEXT_COLUMN_COUNT or any(len(cell) > _MAX_TITLE_CHARACTERS for cell in cells):
        return False
    first_title, _, second_title, _ = cells
    return bool(_SENTENCE_TITLE.search(first_title) and _SENTENCE_TITLE.search(second_title))


def _normalize_label(cell: str) -> str:
    """Convert a label in CamelCase, snake_case or kebab-case to lowercase words."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", cell).lower()


def _parse_table_row(cells: Sequence[str]) -> WordPair:
    """Parse a row in WHiC's column order or else in Shwartz & Dagan's. If both fail, raise the error for WHiC's."""
    if len(cells) < _TEXT_COLUMN_COUNT:
        raise UsageError("expected a sentence, its word, another sentence, its word, and an optional label")
    label_text = _normalize_label(cells[_LABEL_COLUMN]) if len(cells) > _LABEL_COLUMN else ""
    if label_text and label_text not in _LABEL_VALUES:
        raise UsageError(
            f"the label {cells[_LABEL_COLUMN]!r} is not 1, 0, yes, no or a relation such as forward_entailment"
        )
    label = _LABEL_VALUES.get(label_text)
    try:
        sentence, word, other_sentence, other_word = cells[:_TEXT_COLUMN_COUNT]
        return WordPair.from_arguments(sentence, word, other_sentence, other_word, label)
    except UsageError:
        with contextlib.suppress(UsageError):
            word, other_word, tagged_sentence, other_tagged_sentence = cells[:_TEXT_COLUMN_COUNT]
            sentence, span = _strip_word_tags(tagged_sentence, "x")
            other_sentence, other_span = _strip_word_tags(other_tagged_sentence, "y")
            return WordPair.from_arguments(sentence, span or word, other_sentence, other_span or other_word, label)
        raise


def _strip_word_tags(tagged_sentence: str, tag: str) -> tuple[str, Span | None]:
    """Return the sentence without its <x> and <y> tags, and the span that `tag` enclosed, if any."""
    pieces = [_WORD_TAG.sub("", piece) for piece in re.split(f"</?{tag}>", tagged_sentence, maxsplit=2)]
    sentence = "".join(pieces)
    match pieces:
        case [prefix, word, _]:
            return sentence, (len(prefix), len(prefix) + len(word))
        case _:
            return sentence, None


def _find_word_span(sentence: str, word: str | Span) -> Span:
    """Return the validated span of `word` in `sentence`, in any inflection.

    The data sets give lemmas that are not always the dictionary's, such as "good" for "goods". So as a fallback,
    `word` also matches itself plus "s" or "es".
    """
    try:
        request = Request.from_arguments(sentence, word)
    except UsageError:
        if not (isinstance(word, str) and isinstance(sentence, str)):
            raise
        plural_match = re.search(rf"\b{re.escape(word)}e?s\b", sentence, re.IGNORECASE)
        if plural_match is None:
            raise
        request = Request.from_arguments(sentence, plural_match.span())
    return request.start, request.end
