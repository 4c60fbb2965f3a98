"""Decides the format of a file to augment. Structured input must not be read as prose, where any word may change."""

import json
import re
from collections.abc import Callable
from contextlib import suppress

from lexsem.applications.augmentation.headers import Header, find_header
from lexsem.applications.augmentation.markup import BlockScanner
from lexsem.errors import InputError
from lexsem.io.delimited import SAMPLE_LINE_COUNT, detect_delimiter
from lexsem.io.source import Source

FORMATS_BY_SUFFIX = {
    **dict.fromkeys([".md", ".markdown"], "text"),
    ".csv": "csv",
    **dict.fromkeys([".tsv", ".tab"], "tsv"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
}
_UNSUPPORTED_SUFFIXES = """.yml .yaml .toml .ini .properties .xml .tmx .xlf .xliff .po .pot .conll .conllu .iob .bio
    .arff .psv .sql .py .js .sh""".split()

_STRUCTURED_STARTS = {
    "JSON": re.compile(
        r"""\s*(?:\{\s*(?:["'][^"']*["']\s*:|$)|\[\s*(?:\{\s*(?:["']|$)|\[\s*["\d]|"[^"]*"\s*[],]|$))"""
    ),
    "ARFF": re.compile(r"@relation ", re.IGNORECASE),
    "XML": re.compile(r"\s*<\?xml"),
    "a gettext catalogue": re.compile(r'msg(?:id|ctxt) "'),
}
_KEY_AND_VALUE = re.compile(r"\s*(?:- )?[a-z_][\w.-]*(?::(?:\s|$)|\s?=)")
_TOKEN_AND_TAG = re.compile(r"\S+(?: \S+){0,3} (?:O|[BIESLU]-[\w.-]+)\s*$")
_COMMENT = re.compile(r"#+\s")
_LIST_MARKER = re.compile(r"^\s*(?:[•·*-]|\d+[.)])\t")  # as word processors write one
_TAB_OR_BAR = re.compile(r"\S *+[\t\x01\x1f]|[^|\s] ?\|++ ?[^|\s]")
# In prose a space follows a comma, except inside a number or before a closing quotation mark.
_UNSPACED = r"""[,;](?!\s|$|(?<=\d.)\d{3}\b|["”'’)](?:\s|$))"""
_SHORT_OUTER_CELL = re.compile(
    rf"""^(?:[^,;\s]{{0,40}}|"[^"]*"){_UNSPACED} | {_UNSPACED}[^,;]{{0,40}}(?<![.!?"”'’)])$ | [.!?]"?[,;]\s?[\w-]*$""",
    re.VERBOSE,
)
_UNSPACED_DELIMITER = re.compile(_UNSPACED)
_SPACED_LABEL = re.compile(
    r"""(?:[,;][ ]|(?:~|[-=]>)[ ]?|\S[ ]{2,40})[\w-]+(?:[ ][\w-]+)?$
      | \([\w -]{1,30}\)$ | ^[a-z\d_-]+[,;][ ]["A-Z]""",
    re.VERBOSE,
)
_LEADING_LABEL = re.compile(r"[a-z][\w-]*(?=[,;] | [A-Z])")  # a label if it recurs
_EDGE_CHARACTERS = 200
_MAX_TITLE_WORDS = 4
# Shares of the sampled lines.
_MAJORITY = 0.5
_NEARLY_ALL = 0.9


def detect_format(source: Source, first_lines: list[str], column: str) -> str:
    """Return the format of a file whose name does not give it, from its `first_lines`.

    Raise `InputError` for structured input in which the text `column` cannot be found.
    """
    scanner = BlockScanner()
    all_lines = [_LIST_MARKER.sub("", line.rstrip("\r\n")) for line in first_lines[:SAMPLE_LINE_COUNT]]
    lines = [line for line in all_lines if not scanner.is_verbatim(line) and line.strip() and not _COMMENT.match(line)]
    if lines and (_is_json_object(lines[0]) or _compute_share(_is_json_object, lines) >= _MAJORITY):
        return "jsonl"
    header = find_header(first_lines, column, ",;\t")
    if header and len(header.titles) > 1 and not _is_punctuated_prose(first_lines[header.line_number - 1], header):
        return "tsv" if header.delimiter == "\t" else "csv"
    repair = "give --format text to edit every part of each line"
    if structure := _find_unsupported_structure(source, next(filter(str.strip, all_lines), ""), lines):
        raise InputError(source, f"this looks like {structure}; convert it to CSV or JSON Lines, or {repair}")
    if _is_table(lines):
        cause = f"this looks like a table, but no header has the title {column!r}"
        raise InputError(source, f"{cause}; give --format csv or tsv with a header and --column, or {repair}")
    return "text"


def _is_punctuated_prose(line: str, header: Header) -> bool:
    """Return whether `line`, which parses as `header`, is more likely a sentence with commas or semicolons."""
    has_long_title = any(len(title.split()) > _MAX_TITLE_WORDS for title in header.titles)
    return has_long_title and header.delimiter != "\t" and not _UNSPACED_DELIMITER.search(line)


def _is_json_object(line: str) -> bool:
    with suppress(ValueError, RecursionError):
        return line.lstrip().startswith("{") and bool(json.loads(line))
    return False


def _find_unsupported_structure(source: Source, first_line: str, lines: list[str]) -> str | None:
    """Return the name of the unsupported format that the file appears to have, or None."""
    if source.suffix in _UNSUPPORTED_SUFFIXES:
        return f"a {source.suffix} file"
    for name, start in _STRUCTURED_STARTS.items():
        if any(map(start.match, [first_line, *lines[:1]])):
            return name
    if len(lines) < 2:
        return None
    key_share = _compute_share(_KEY_AND_VALUE.match, lines)
    has_nested_keys = (
        _KEY_AND_VALUE.match(lines[0]) and key_share * len(lines) > 1 and any(line[0] in " -" for line in lines)
    )
    if key_share > _MAJORITY or has_nested_keys:
        return "YAML or other keys with values"
    return "tokens with their tags" if _compute_share(_TOKEN_AND_TAG.match, lines) > _MAJORITY else None


def _is_table(lines: list[str]) -> bool:
    """Return whether `lines` look like the rows of a table, with or without a header."""
    if len(lines) < 2:  # a whole document on one line has any character somewhere, so only its ends count
        ends = [f"{line[:_EDGE_CHARACTERS]} {line[_EDGE_CHARACTERS:][-_EDGE_CHARACTERS:]}".rstrip() for line in lines]
        return any(pattern.search(text) for text in ends for pattern in (_TAB_OR_BAR, _SHORT_OUTER_CELL))
    if max(_compute_share(pattern.search, lines) for pattern in (_TAB_OR_BAR, _SHORT_OUTER_CELL)) > _MAJORITY:
        return True
    if _compute_share(_SPACED_LABEL.search, lines) >= _NEARLY_ALL:
        return True
    labels = [match[0] for match in map(_LEADING_LABEL.match, lines) if match]
    if len(labels) >= max(_NEARLY_ALL * len(lines), 2 * len(set(labels))):
        return True
    # Long cells, perhaps over several lines: a table if the rows are equally wide and the first has no prose comma.
    _, even_share = detect_delimiter(lines, ",;")
    return even_share >= _NEARLY_ALL and any(map(_UNSPACED_DELIMITER.search, lines[:2]))


def _compute_share(predicate: Callable[[str], object], lines: list[str]) -> float:
    """Return the fraction of `lines` that satisfy `predicate`."""
    return sum(bool(predicate(line)) for line in lines) / len(lines)
