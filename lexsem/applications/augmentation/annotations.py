"""Finds the annotations in a record's other fields that refer to its text, and keeps them valid through edits.

An offset is rewritten only if it verifiably counts characters of the text. Any other number that may be an offset, in
bytes or tokens for example, stays as it is, and so does the text up to where it may point.
"""

import bisect
import itertools
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from lexsem.applications.augmentation.markup import Span
from lexsem.results import Edit

_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|(-?\d++)(?![.eE])|-?\d[\d.eE+-]*')
_PYTHON_TO_JSON = str.maketrans("()'", '[]"')
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")
_KEY_WORD = re.compile(r"(?:start|begin|end)(?=pos|idx|index|char|offset)|[a-z]+|\d+")
_PYTHON_CONSTANT = re.compile(r"\b(None|True|False)\b")
_JSON_CONSTANTS = {"None": "null", "True": "true", "False": "false"}  # of the same lengths, so no position moves
_ANNOTATION_KEY = re.compile(
    r"entit|span|slot|aspect|answer|mention|annotation|keyword|keyphrase|opinion|trigger|\b(ents?|ner|ann|selected)\b"
)
_TOKEN_LIST_KEY = re.compile(r"\b(tokens|words|lemmas|(ner|pos|bio|iob|chunk) tags)\b")
_OFFSET_KEY = re.compile(r"\b(start|begin|from|end|stop|to|offset|span|position)s?\b")
# A key with any other word, as in "start time" or "annotator ids", may count something else.
_CHARACTER_OFFSET_KEY = re.compile(
    r"""((start|begin|from|offset|char(acter)?|pos|position|index|idx|span|entity|entitie|ent|ner|label|tag|answer
      |mention|aspect|target|term|slot|annotation|subj(ect)?|obj(ect)?|head|tail|e|\d+)s?([ ]|$))+""",
    re.VERBOSE,
)
_START_KEY = re.compile(r"\b(start|begin|from|offset)\b")
_LABEL_KEY = re.compile(r"\b(entity|labels?|type|tag)\b")
_END_WORDS = ("end", "stop", "to")
_LENGTH_KEYS = ("length", "len")
_BIO_TAGS = re.compile(r"(?:(?:O|[BIESLU]-[\w.-]+)(?: |$)){2,}")
_NUMBER_RANGE = re.compile(r"\b(\d{1,9})\s*[-:,; ]\s*(\d{1,9})\b")
_TOKEN = re.compile(r"\w+|\S")
_QUOTED_STRING = re.compile(r"'([^']+)'|\"([^\"]+)\"")
_MAX_INTEGER_DIGITS = 18
_MAX_OFFSET = 1e18  # larger numbers are clipped, so that conversion to float or int cannot overflow
_MIN_SPANS_TO_RULE_OUT_TOKENS = 4  # so many token offsets would not all fall on word boundaries


class LocatedInteger(int):
    """An integer with its location in the input: `span` in the cell or line number `source_index` of its record."""

    source_index: int
    span: Span


class Replacement(NamedTuple):
    """`new` is to replace `start:end` of the cell or line number `source_index`."""

    source_index: int
    start: int
    end: int
    new: str


@dataclass
class Annotations:
    """What a record's fields say about its text.

    `protected_spans` must not be edited. Each of `movable_offsets` follows the span that starts at the position beside
    it. `unverified_key` names a field that kept part of the text from being edited.
    """

    protected_spans: list[Span] = field(default_factory=list)
    movable_offsets: list[tuple[LocatedInteger, int]] = field(default_factory=list)
    unverified_key: str | None = None

    def shift_offsets(self, edits: list[Edit]) -> Iterator[Replacement]:
        """Yield the changes that keep the offsets pointing at the same words after `edits`."""
        if not self.movable_offsets:
            return
        edit_ends = [edit.end for edit in edits]
        shifts = [0, *itertools.accumulate(len(edit.new) - len(edit.old) for edit in edits)]
        for offset, span_start in self.movable_offsets:
            if shift := shifts[bisect.bisect_right(edit_ends, span_start)]:
                yield Replacement(offset.source_index, *offset.span, str(offset + shift))


def parse_json(source: str, source_index: int = 0) -> Any:
    """Return the value of a JSON text, with each integer as a `LocatedInteger`."""
    integer_matches = (match for match in _JSON_TOKEN.finditer(source) if match[1])

    def locate_integer(digits: str) -> LocatedInteger:
        if (match := next(integer_matches, None)) is None:
            raise ValueError(f"malformed number at {digits}")
        integer = LocatedInteger(digits)
        integer.source_index, integer.span = source_index, match.span()
        return integer

    return json.loads(source, parse_int=locate_integer)


def parse_cell(cell: str, cell_index: int) -> Any:
    """Return a table cell as the integer, JSON or printed Python list that it holds, or else as it is."""
    stripped = cell.strip()
    if stripped.startswith(("[", "{", "(")) or (stripped.isdecimal() and len(stripped) <= _MAX_INTEGER_DIGITS):
        translated = _PYTHON_CONSTANT.sub(lambda name: _JSON_CONSTANTS[name[0]], cell.translate(_PYTHON_TO_JSON))
        for source in cell, translated:
            try:
                return parse_json(source, cell_index)
            except ValueError, RecursionError:
                continue
    return cell


def find_annotations(text: str, fields: dict[str, Any]) -> Annotations:
    """Return the annotations of `text` among `fields`, the other fields of its record."""
    finder = _AnnotationFinder(text, [value for value in fields.values() if isinstance(value, str) and " " in value])
    finder.visit_object(fields, is_annotation=False)
    return finder.finish_annotations()


@lru_cache(1 << 12)
def _split_key(key: str) -> str:
    """Return the words of a key in lower case, with spaces between: "startOffset" gives "start offset"."""
    return " ".join(_KEY_WORD.findall(_CAMEL_CASE_BOUNDARY.sub(" ", key).lower()))


def _is_on_word_boundaries(text: str, start: int, end: int) -> bool:
    """Return whether `text[start:end]` is not empty, has no whitespace at its ends, and splits no word."""
    if not 0 <= start < end <= len(text) or text[start].isspace() or text[end - 1].isspace():
        return False
    return not any(0 < index < len(text) and text[index - 1 : index + 1].isalnum() for index in (start, end))


class _AnnotationFinder:
    """Walks the fields of one record. `other_texts` are its other strings, which an offset may refer to instead."""

    def __init__(self, text: str, other_texts: list[str]) -> None:
        self.text = text
        self.other_texts = other_texts
        self.annotations = Annotations()
        self._spans_in_token_range: list[tuple[LocatedInteger, int]] = []

    def finish_annotations(self) -> Annotations:
        """Return the annotations, after deciding from the other spans whether small offsets count characters."""
        spans = self._spans_in_token_range
        counts_characters = bool(self.annotations.movable_offsets) or len(spans) >= _MIN_SPANS_TO_RULE_OUT_TOKENS
        for start, end in spans:
            if counts_characters:
                self._make_movable(start, end)
            else:
                first_token_start, _ = self._token_spans[start]
                _, last_word_end = self._word_spans[min(end, len(self._word_spans) - 1)]
                self.annotations.protected_spans += [(0, end), (first_token_start, last_word_end)]
        return self.annotations

    def visit_object(self, fields: dict[str, Any], is_annotation: bool) -> None:
        """Record the span annotations in a JSON object: each start offset with its end, and any in nested values.

        `is_annotation` says that an enclosing key marks the object as an annotation.
        """
        items = [(_split_key(key), value) for key, value in fields.items()]
        values = dict(items)
        used_keys: set[str] = set()
        for key in filter(_START_KEY.search, values):
            used_keys.update(self._visit_start_key(key, values, is_annotation))
        for key, value in items:
            # Two keys may normalize to the same text, and `values` holds only the last of them.
            if key not in used_keys or value is not values[key]:
                marks_annotations = _ANNOTATION_KEY.search(key) or (isinstance(value, dict) and _LABEL_KEY.search(key))
                self._visit_value(value, key, is_annotation or bool(marks_annotations))

    def _visit_start_key(self, key: str, values: dict[str, Any], is_annotation: bool) -> list[str]:
        """Record the span that starts at `values[key]`, and return the keys that gave it."""
        start = values[key]
        strings = [value for value in values.values() if isinstance(value, str)]
        if isinstance(start, list):  # parallel lists, as in {"text": ["Paris"], "answer_start": [29]}
            for sibling in values.values():
                pairs = list(zip(start, sibling, strict=False)) if isinstance(sibling, list) else []
                if pairs and len(pairs) == len(start) and all(itertools.starmap(self._is_quoted_at, pairs)):
                    for offset, quotation in pairs:
                        self._add_span(offset, offset + len(quotation), key, [quotation], is_labelled=True)
                    return [key]
        if not isinstance(start, LocatedInteger):
            return []
        is_labelled = is_annotation or any(map(_LABEL_KEY.search, values))
        for end_key in (_START_KEY.sub(word, key, 1) for word in _END_WORDS):
            if isinstance(end := values.get(end_key), LocatedInteger):
                self._add_span(start, end, key, strings, is_labelled)
                return [key, end_key]
        for length_key in _LENGTH_KEYS:
            if isinstance(length := values.get(length_key), int):
                self._add_span(start, start + length, key, strings, is_labelled)
                return [key]
        quotations = [string for string in strings if self._is_quoted_at(start, string)]
        if quotations and not key.startswith(_END_WORDS):
            self._add_span(start, start + max(map(len, quotations)), key, quotations, is_labelled)
            return [key]
        return []

    def _visit_value(self, value: Any, key: str, is_annotation: bool, is_in_list: bool = False) -> None:
        """Record the annotations in `value`, which is under `key`."""
        match value:
            case dict():
                self.visit_object(value, is_annotation)
            case list():
                self._visit_list(value, key, is_annotation, is_in_list)
            case str():
                self._visit_string(value, key, is_annotation)
            case bool():
                pass
            case int() | float() if _OFFSET_KEY.search(key) and float(min(abs(value), _MAX_OFFSET)).is_integer():
                self._freeze_prefix(int(min(abs(value), _MAX_OFFSET)), key)

    def _visit_list(self, items: list[Any], key: str, is_annotation: bool, is_in_list: bool) -> None:
        """Record a list as tokens or tags, as a span with optional labels, or else item by item."""
        integers = [item for item in items if isinstance(item, LocatedInteger)]
        strings = [item for item in items if isinstance(item, str)]
        is_tag_list = len(strings) == len(items) and _BIO_TAGS.fullmatch(" ".join(strings))
        if is_tag_list or (len(items) > 1 and not is_in_list and _TOKEN_LIST_KEY.search(key)):
            self._freeze_prefix(len(self.text), key)  # an edit would leave a stale token
        elif len(integers) == 2 and len(integers) + len(strings) == len(items):
            start, end = integers
            if is_annotation or _OFFSET_KEY.search(key) or (strings and is_in_list):
                self._add_span(start, end, key, strings, is_labelled=bool(strings) or is_annotation)
            elif self._may_be_span(start, end):
                self._freeze_prefix(end, key)
        else:
            if is_annotation or (strings and is_in_list):
                for integer in integers:
                    self._freeze_prefix(integer, key)
            for item in items:
                self._visit_value(item, key, is_annotation, is_in_list=True)

    def _visit_string(self, value: str, key: str, is_annotation: bool) -> None:
        """Protect the text that a string may refer to, by tags, printed offsets or a quotation."""
        is_offset_key = bool(_OFFSET_KEY.search(key))
        if _BIO_TAGS.fullmatch(value):
            self._freeze_prefix(len(self.text), key)
        elif is_offset_key and re.fullmatch(r"\s*\d{1,9}(\.0*)?\s*", value):
            self._freeze_prefix(int(float(value.strip())), key)
        elif value.startswith(("[", "{")) and (is_annotation or is_offset_key or _LABEL_KEY.search(key)):
            # A structure that could not be parsed, such as a printed NumPy array.
            for number in re.findall(r"\b\d{1,9}\b", value):
                self._freeze_prefix(int(number), key)
            for quotations in _QUOTED_STRING.findall(value):
                self._protect_occurrences("".join(quotations))
        else:
            for start, end in _NUMBER_RANGE.findall(value):
                if is_annotation or is_offset_key or self._may_be_span(int(start), int(end)):
                    self._freeze_prefix(int(end), key)
            if is_annotation or (" " in value.strip() and len(value) < len(self.text)):  # or a quoted phrase
                self._protect_occurrences(value.strip())

    def _protect_occurrences(self, value: str) -> None:
        """Protect each whole-word occurrence of `value` in the text, in any case."""
        if value and value.lower() in self._lowercase_text:
            occurrences = re.finditer(rf"(?<!\w){re.escape(value)}(?!\w)", self.text, re.IGNORECASE)
            self.annotations.protected_spans += map(re.Match.span, occurrences)

    def _may_be_span(self, start: int, end: int) -> bool:
        """Return whether `start` and `end` are on word boundaries, with `end` exclusive or inclusive."""
        return _is_on_word_boundaries(self.text, start, end) or _is_on_word_boundaries(self.text, start, end + 1)

    def _add_span(self, start: LocatedInteger, end: int, key: str, strings: list[str], is_labelled: bool) -> None:
        """Protect the span, and make its offsets movable if they verifiably count characters of the text.

        `strings` are the values next to the offsets, and verify them if one quotes the span.
        """
        is_quoted = 0 <= start < end and self.text[start:end] in filter(None, strings)
        is_plausible = (
            is_labelled and _CHARACTER_OFFSET_KEY.fullmatch(key) and _is_on_word_boundaries(self.text, start, end)
        )
        if not is_quoted and not is_plausible:
            self._freeze_prefix(max(start, end), key)
            return
        self.annotations.protected_spans.append((start, end))
        if any(text[start:end] == self.text[start:end] for text in self.other_texts) or (
            not is_quoted and any(_is_on_word_boundaries(text, start, end) for text in self.other_texts)
        ):
            self.annotations.protected_spans.append((0, end))  # they may refer to the other text
        elif not is_quoted and end <= len(self._token_spans):
            self._spans_in_token_range.append((start, end))
        else:
            self._make_movable(start, end)

    def _make_movable(self, start: LocatedInteger, end: int) -> None:
        """Let the offsets follow their span. `end` is a plain `int` if it comes from a length or a quotation."""
        offsets = [offset for offset in (start, end) if isinstance(offset, LocatedInteger)]
        self.annotations.movable_offsets += [(offset, start) for offset in offsets]

    def _freeze_prefix(self, offset: int, key: str) -> None:
        """Protect the text up to wherever `offset` may point, in characters, bytes or tokens, inclusive or not."""
        if not 0 < offset <= self._byte_count:
            return
        end = offset + 1
        if offset <= len(self._token_spans) and self._word_spans:
            _, word_end = self._word_spans[min(offset, len(self._word_spans) - 1)]
            end = max(end, word_end)
        self.annotations.protected_spans.append((0, end))
        self.annotations.unverified_key = key

    def _is_quoted_at(self, offset: Any, quotation: Any) -> bool:
        """Return whether `quotation` is a non-empty string that the text has at `offset`."""
        if not isinstance(offset, LocatedInteger) or not isinstance(quotation, str):
            return False
        return bool(quotation) and offset >= 0 and self.text.startswith(quotation, offset)

    @cached_property
    def _lowercase_text(self) -> str:
        return self.text.lower()

    @cached_property
    def _token_spans(self) -> list[Span]:
        return [token.span() for token in _TOKEN.finditer(self.text)]

    @cached_property
    def _word_spans(self) -> list[Span]:
        return [word.span() for word in re.finditer(r"\S+", self.text)]

    @cached_property
    def _byte_count(self) -> int:
        return len(self.text.encode(errors="replace"))
