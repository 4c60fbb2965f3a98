"""Reads a file to augment as records: plain lines, rows of a table, or JSON Lines.

A record splices its new text and offsets into its raw form, so that every other byte stays.
"""

import itertools
import json
import re
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

from lexsem.applications.augmentation.annotations import (
    Annotations,
    Replacement,
    find_annotations,
    parse_cell,
    parse_json,
)
from lexsem.applications.augmentation.headers import MAX_HEADER_LINE, find_header, guess_titles
from lexsem.applications.augmentation.markup import BlockScanner
from lexsem.errors import InputError, SkippedInputWarning
from lexsem.io.delimited import parse_rows, quote_cell
from lexsem.io.source import Source
from lexsem.results import Augmented

_JSON_KEY = re.compile(r'\s*[{,]\s*("(?:[^"\\]|\\.)*")\s*:\s*')
_SPACES = re.compile(" *")


@dataclass
class Record:
    """A line of plain text. `raw` is as the file has it, from line `line_number` on. With no `text`, it is copied."""

    line_number: int
    raw: str
    text: str = ""
    annotations: Annotations = field(default_factory=Annotations)

    def format_edited(self, augmented: Augmented) -> str:
        """Return `raw` with the edits of `augmented` applied."""
        return augmented.text + self.raw[len(self.text) :]


@dataclass(kw_only=True)
class JsonRecord(Record):
    """`text` is the value of the top-level `key`."""

    key: str

    def format_edited(self, augmented: Augmented) -> str:
        """Return `raw` with the new text as the value of `key`, and with the annotations' offsets shifted."""
        decoder = json.JSONDecoder()
        start, end = 0, 0
        position = 0
        while key_match := _JSON_KEY.match(self.raw, position):
            _, position = decoder.raw_decode(self.raw, key_match.end())
            if json.loads(key_match[1]) == self.key:
                start, end = key_match.end(), position
        # A lone surrogate, which a truncated post may have, can only be written as an escape.
        value = json.dumps(augmented.text, ensure_ascii=self.raw.isascii()).encode(errors="backslashreplace").decode()
        replacements = [Replacement(0, start, end, value), *self.annotations.shift_offsets(augmented.edits)]
        return _apply_replacements(self.raw, replacements)


@dataclass(kw_only=True)
class TableRecord(Record):
    """`text` is `cells[text_index]`."""

    cells: list[str]
    text_index: int

    def format_edited(self, augmented: Augmented) -> str:
        """Return `raw` with the new text and the shifted offsets in their cells, each quoted as it was."""
        new_cells = {self.text_index: augmented.text}
        shifts = sorted(self.annotations.shift_offsets(augmented.edits))
        for index, cell_shifts in itertools.groupby(shifts, lambda shift: shift.source_index):
            new_cells[index] = _apply_replacements(self.cells[index], cell_shifts)
        replacements = []
        end = -1  # the index in `raw` of the delimiter after the previous cell
        for index, cell in enumerate(self.cells[: max(new_cells) + 1]):
            content_start = _SPACES.match(self.raw, end + 1).end()  # type: ignore[union-attr]
            encode = quote_cell if self.raw.startswith(quote_cell(cell), content_start) else str
            end = content_start + len(encode(cell).lstrip(" "))
            if index in new_cells:
                replacements.append(Replacement(0, end - len(encode(cell)), end, encode(new_cells[index])))
        return _apply_replacements(self.raw, replacements)


def read_plain_text(source: Source, lines: Iterator[str], column: str) -> Iterator[Record]:
    """Yield a record for each of `lines`, which have their line endings. Code and front matter have no text."""
    scanner = BlockScanner()
    for line_number, raw in enumerate(lines, 1):
        text = raw.rstrip("\r\n")
        is_header = line_number == 1 and text.strip().lower() == column
        yield Record(line_number, raw, "" if scanner.is_verbatim(text) or is_header else text)
    if scanner.open_block_line:
        message = f"{source}, line {scanner.open_block_line}: this block is never closed, so the rest was not edited"
        warnings.warn(message, SkippedInputWarning, stacklevel=2)


def read_json_lines(source: Source, lines: Iterator[str], column: str) -> Iterator[Record]:
    """Yield a record for each of `lines`, whose text is under the key `column`."""
    for line_number, raw in enumerate(lines, 1):
        try:
            fields = parse_json(raw) if raw.strip() else {column: None}
            if not isinstance(fields, dict):
                raise ValueError
            if column not in fields:
                cause = f"there is no {column!r}; give --column, one of {', '.join(fields):.200}"
                raise InputError(source, cause, line_number)
            text = fields.pop(column)
            if not isinstance(text, str | None):
                raise InputError(source, f"{column!r} is not text", line_number)
            annotations = find_annotations(text or "", fields)
        except ValueError, RecursionError:
            raise InputError(source, "expected a JSON object on each line", line_number) from None
        yield JsonRecord(line_number, raw, text or "", annotations, key=column)


def read_table(delimiters: str, source: Source, lines: Iterator[str], column: str) -> Iterator[Record]:
    """Yield a record for each row, whose text is under the title `column`. The header shows which of `delimiters`."""
    first_lines = list(itertools.islice(lines, MAX_HEADER_LINE))
    if (header := find_header(first_lines, column, delimiters)) is None:
        line_number, titles = guess_titles(first_lines, delimiters)
        cause = f"the header has no {column!r}; give --column, one of {', '.join(titles):.200}"
        raise InputError(source, cause, line_number)
    text_index, *duplicates = (index for index, title in enumerate(header.titles) if title.lower() == column.lower())
    if duplicates:
        raise InputError(source, f"two columns have the title {column!r}; rename one", header.line_number)
    # A repeated title, as in start,end,start,end, gets its number.
    keys = [f"{title} {header.titles[:index].count(title) or ''}".strip() for index, title in enumerate(header.titles)]
    pending_lines = deque(first_lines[: header.line_number])

    def feed_parser() -> Iterator[str]:
        yield from [""] * header.line_number  # blank, so that a title cannot open a quotation
        for line in itertools.chain(first_lines[header.line_number :], lines):
            pending_lines.append(line)
            yield line[:-1]

    for first_line, last_line, cells in parse_rows(source, feed_parser(), header.delimiter, len(header.titles)):
        raw = "".join(pending_lines.popleft() for _ in range(first_line, last_line + 1))
        stripped_cells = [cell.strip() for cell in cells]
        if not any(stripped_cells) or stripped_cells == header.titles:  # concatenated files repeat their header
            yield Record(first_line, raw)
        elif len(cells) <= text_index or any(cells[len(header.titles) :]):
            raise InputError(source, f"the row has {len(cells)} cells, and the header {len(header.titles)}", first_line)
        else:
            fields = {
                key: parse_cell(cell, index)
                for index, (key, cell) in enumerate(zip(keys, cells, strict=False))
                if index != text_index
            }
            text = cells[text_index]
            yield TableRecord(first_line, raw, text, find_annotations(text, fields), cells=cells, text_index=text_index)


def _apply_replacements(source: str, replacements: Iterable[Replacement]) -> str:
    """Return `source` with the distinct `replacements` applied. They must not overlap."""
    pieces = []
    position = 0
    for replacement in sorted(set(replacements)):
        pieces += [source[position : replacement.start], replacement.new]
        position = replacement.end
    return "".join(pieces) + source[position:]


READERS: dict[str, Callable[[Source, Iterator[str], str], Iterator[Record]]] = {
    "text": read_plain_text,
    "csv": partial(read_table, ",;\t"),
    "tsv": partial(read_table, "\t,;"),
    "jsonl": read_json_lines,
}
