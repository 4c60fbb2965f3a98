"""Splits texts into chunks and batches of bounded size, and tracks which of their characters may change."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from lexsem.applications.augmentation.markup import Span
from lexsem.applications.augmentation.protection import ProtectedTerms
from lexsem.errors import UsageError
from lexsem.kernels.arrays import batch_by_size
from lexsem.results import Edit

_MAX_CHUNK_CHARACTERS = 20_000
_MAX_BATCH_CHARACTERS = 200_000
_MAX_BATCH_CHUNKS = 2000
_MAX_RUN_CHARACTERS = 300  # without whitespace
_LONG_RUN = re.compile(rf"(?<!\S)\S{{{_MAX_RUN_CHARACTERS},}}")
_UP_TO_LAST_SENTENCE_END = re.compile(r".*[.!?]\s", re.DOTALL)
_UP_TO_LAST_SPACE = re.compile(r".*\s", re.DOTALL)
# The non-zero bytes of a document's mask.
_MARKUP = b"\1"
_ANNOTATED = b"\2"


class Document:
    """A text to augment. `annotated_spans` must not change.

    `record_size` is the number of characters held for the text until it is done, which counts toward a batch.
    """

    __slots__ = ("_mask", "annotated_spans", "record_size", "text")

    def __init__(self, text: str, annotated_spans: Sequence[Span] = (), record_size: int = 0) -> None:
        if not isinstance(text, str):
            raise UsageError(f"expected each text as a string, not {text!r:.40}")
        self.text = text
        self.annotated_spans = annotated_spans
        self.record_size = record_size
        self._mask: bytearray | None = None

    def allows_edit(self, edit: Edit, word_start: int, protected: ProtectedTerms) -> bool:
        """Return whether `edit` changes no protected character.

        An edit that starts at an article, before `word_start`, may span markup: "a <b>mistake".
        """
        if self._mask is None:
            self._mask = self._build_mask(protected)
        changes_markup = self._mask[edit.start] or any(self._mask[word_start : edit.end])
        return not changes_markup and self._mask.find(_ANNOTATED, edit.start, edit.end) < 0

    def _build_mask(self, protected: ProtectedTerms) -> bytearray:
        """Return a byte for each character: `_MARKUP`, `_ANNOTATED`, or 0 if it may change."""
        mask = bytearray(len(self.text))
        for value, spans in (_MARKUP, protected.find_spans(self.text)), (_ANNOTATED, self.annotated_spans):
            for start, end in spans:
                mask[start:end] = value * (min(end, len(mask)) - start)
        return mask


class Chunk(NamedTuple):
    """The `text` to tokenise, which starts at `offset` in its `document`."""

    document: Document
    offset: int
    text: str
    is_last: bool


def split_document(document: Document) -> Iterator[Chunk]:
    """Yield one or more chunks of `document`. Each ends at a sentence boundary if possible, or else at a space."""
    text = document.text
    if len(text) > _MAX_RUN_CHARACTERS:  # encoded data holds no word, and would fill the token caches
        text = _LONG_RUN.sub(lambda run: "_".ljust(len(run[0])), text)
    start = 0
    while len(text) - start > _MAX_CHUNK_CHARACTERS:
        window = start + _MAX_CHUNK_CHARACTERS // 2, start + _MAX_CHUNK_CHARACTERS
        boundary = _UP_TO_LAST_SENTENCE_END.match(text, *window) or _UP_TO_LAST_SPACE.match(text, *window)
        assert boundary, "no run is as long as the window"
        yield Chunk(document, start, text[start : boundary.end()], is_last=False)
        start = boundary.end()
    yield Chunk(document, start, text[start:], is_last=True)


def batch_chunks(chunks: Iterable[Chunk]) -> Iterator[list[Chunk]]:
    """Group `chunks` into batches with a bounded number of characters."""
    return batch_by_size(chunks, _count_held_characters, _MAX_BATCH_CHUNKS, _MAX_BATCH_CHARACTERS)


def _count_held_characters(chunk: Chunk) -> int:
    """Return the size of `chunk` in a batch. The last chunk of a document includes the other fields of its record."""
    other_characters = max(chunk.document.record_size - len(chunk.document.text), 0) if chunk.is_last else 0
    return len(chunk.text) + other_characters
