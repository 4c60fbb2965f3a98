"""Reads the lists of words that `--protect-file` and `--words-file` name."""

import re
from pathlib import Path

from lexsem.errors import InputError
from lexsem.io import StrPath
from lexsem.io.delimited import MISSING_WORDS, Row, unquote_cell, warn_of_skipped_rows
from lexsem.io.discovery import find_sources
from lexsem.io.guard import register_input
from lexsem.io.source import Source

_SEPARATOR = re.compile(r"[\t;]|,(?!\d{3})")  # not the comma in "1,000"
_COMMENT = re.compile(r"#+(\s|$)")
_MARKER_OR_COMMENT = re.compile(r"^(?:[-*•]|\d+[.)])\s+|\s+#\s.*")  # a leading list marker or a trailing comment
_UNDERLINE = re.compile(r"[-=]{3,}")
_TOTAL = re.compile(r"((grand )?total|count|sum)\W+\d+( \w+)?|\d+ (words|terms|entries|items|rows)( in total)?", re.I)
_LIST_NOUN = r"(?:words|terms|keywords|stopwords|phrases|lemmas|tokens|names|entries)"
_COLUMN_TITLE = re.compile(rf"{_LIST_NOUN}|word|term|keyword|phrase|lemma|token|glossary|vocabulary|wordlist", re.I)
_TITLE = re.compile(rf"(?=[A-Z])(?i:.* {_LIST_NOUN}|{_LIST_NOUN} (to|for|that|we|not)\b.*|list of .*|.*word list)")
_TITLE_KEYWORD = re.compile(rf"\b({_LIST_NOUN}|list|glossary|vocabulary|\d{{4}})\b", re.I)


def read_word_lists(path: StrPath, keep_titles: bool = False) -> list[str]:
    """Return the entries of a file, or of every file in a directory or an archive."""
    register_input(Path(path))  # an output in the directory would become part of the list
    return [entry for source in find_sources(path) for entry in read_word_list(source, keep_titles)]


def read_word_list(source: Source, keep_titles: bool = False) -> list[str]:
    """Return the word or phrase on each line. A title, a total or a missing value is skipped with a warning.

    An entry in quotes is always kept. Several entries on a line are an error, since they would match nothing.
    `keep_titles` is for a list in which a stray entry is harmless and a lost one is not: a title is named, but kept.
    """
    # A spreadsheet writes delimiters for its empty columns.
    lines = [line.strip().strip(",;").strip() for line in source.read_lines()]
    rows = [Row(number, [line]) for number, line in enumerate(lines, 1) if line and not line.startswith("sep=")]
    entries: list[str] = []
    skipped_rows: list[tuple[Row, str]] = []
    titles: list[str] = []
    for row in rows:
        (entry,) = row.cells
        if _UNDERLINE.fullmatch(entry):
            continue
        if entry in MISSING_WORDS:
            skipped_rows.append((row, "a missing value"))
        elif _COMMENT.match(entry):
            skipped_rows.append((row, "a comment"))
        elif entries and _TOTAL.fullmatch(entry):
            skipped_rows.append((row, "a total"))
        elif row is not rows[-1] and _is_title(entry, next_line=lines[row.line], is_first=not entries):
            titles.append(entry)
            reason = "a title, but protected all the same" if keep_titles else "a title; quote an entry"
            skipped_rows.append((row, reason))
        elif entry == unquote_cell(entry) and _SEPARATOR.search(entry):
            cause = "expected one word or phrase; quote one that holds a comma or a semicolon"
            raise InputError(source, cause, row.line)
        else:
            entries.append(unquote_cell(_MARKER_OR_COMMENT.sub("", entry)))
    if not entries:
        raise InputError(source, "it lists no word")
    warn_of_skipped_rows(source, skipped_rows)
    return entries + titles if keep_titles else entries


def _is_title(entry: str, next_line: str, is_first: bool) -> bool:
    """Return whether `entry` is a heading. Only the first entry can be one, unless it ends in a colon."""
    if entry.endswith(":"):
        return True
    if not is_first or entry != unquote_cell(entry):
        return False
    if _UNDERLINE.fullmatch(next_line) or _COLUMN_TITLE.fullmatch(entry) or _TITLE.fullmatch(entry):
        return True
    is_formatted_as_title = " " in entry and (not next_line or ", " in entry)
    return is_formatted_as_title and bool(_TITLE_KEYWORD.search(entry))
