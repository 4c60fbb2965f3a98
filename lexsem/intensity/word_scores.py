"""Reads SO-CAL (Taboada et al. 2011), or any list of words with signed scores, as the user has it."""

import math
import numbers
import os
import re
import statistics
from collections.abc import Callable, Mapping
from typing import NamedTuple

from lexsem.errors import InputError, UsageError
from lexsem.io import StrPath
from lexsem.io.arguments import normalize_query
from lexsem.io.delimited import (
    MISSING_VALUES,
    MISSING_WORDS,
    Row,
    is_number,
    parse_number,
    read_rows,
    warn_of_skipped_rows,
)
from lexsem.io.discovery import find_sources
from lexsem.io.source import Source

_WORD_HEADING = re.compile(r"word|adj|term|lemma|token", re.IGNORECASE)
_SCORE_HEADING = re.compile(r"score|val|rating|intensity|strength|polarity|sentiment|weight|mean|^so$", re.IGNORECASE)
# The first kind is never an adjective. The second is one too, so its value must confirm it.
_SUMMARY_LABEL = re.compile(
    r"totals?:.*|(\w+ |sub-?)totals?:?|totals|total \(.*\)|(sum|count|avg|std|stdev|summe|gesamt|somme):?"
    r"|(total|average|mean) (score|rating|value|words)s?:?",
    re.IGNORECASE,
)
_AMBIGUOUS_LABEL = re.compile(r"(total|average|mean|median|overall|all|n|min|max|minimum|maximum):?", re.IGNORECASE)
_NUMBERED_TITLE = re.compile(r"\b(version|revision|draft|list|sheet|table|part|batch)$", re.IGNORECASE)
_STATISTICS: dict[str, Callable[[list[float]], float]] = {
    "median": statistics.median,
    **dict.fromkeys(("min", "minimum"), min),
    **dict.fromkeys(("max", "maximum"), max),
}
_ROUNDING_TOLERANCE = 0.051
_MIN_ROWS_TO_SUMMARIZE = 2
_MIN_OUTLIER_RATIO = 10


class _Entry(NamedTuple):
    row: Row
    word: str
    score: float


class _Layout(NamedTuple):
    """The structure of a file. `body_start` is a row index; `word_index` and `score_index` are column indices."""

    header: Row | None
    body_start: int
    word_index: int
    score_index: int
    is_score_last: bool


def load_word_scores(scores: StrPath | Mapping[str, float]) -> dict[str, float]:
    """Return lower-case words with their scores, from a file or a mapping. A word that is listed twice has the mean.

    Titles, totals and words with no score are skipped, and named in a `SkippedInputWarning`.
    """
    if isinstance(scores, str | os.PathLike):
        pairs = [(entry.word, entry.score) for source in find_sources(scores) for entry in _read_entries(source)]
    elif isinstance(scores, Mapping) and all(map(_is_finite_number, scores.values())):
        pairs = list(scores.items())
    else:
        raise UsageError("word scores must be a file, or a mapping from words to finite numbers")
    scores_by_word: dict[str, list[float]] = {}
    for word, score in pairs:
        scores_by_word.setdefault(normalize_query(word).lower().replace("_", " "), []).append(float(score))
    return {word: sum(values) / len(values) for word, values in scores_by_word.items()}


def _is_finite_number(value: object) -> bool:
    return isinstance(value, numbers.Real) and math.isfinite(value)


def _read_entries(source: Source) -> list[_Entry]:
    """Return the words and scores of one file, and warn of the rows that are skipped."""
    rows = read_rows(source)
    layout = _detect_layout(source, rows)
    skipped_rows = [
        (row, "no score" if row.cells[-1] and row.cells[-1].lower() in MISSING_VALUES else "a title")
        for row in rows[: layout.body_start]
        if row is not layout.header
    ]
    entries = []
    for row in rows[layout.body_start :]:
        match _parse_row(source, row, layout, is_last_row=row is rows[-1]):
            case _Entry() as entry:
                entries.append(entry)
            case str() as skip_reason:
                skipped_rows.append((row, skip_reason))
    skip_reasons = _find_titles_and_totals(entries, has_header=layout.header is not None)
    skipped_rows += [(entries[index].row, reason) for index, reason in skip_reasons.items()]
    warn_of_skipped_rows(source, sorted(skipped_rows))
    return [entry for index, entry in enumerate(entries) if index not in skip_reasons]


def _detect_layout(source: Source, rows: list[Row]) -> _Layout:
    """Find the header, the first data row, and the columns of the word and the score."""
    header_index, first_scored_index = _find_header(source, rows)
    header = None if header_index is None else rows[header_index]
    body_start = first_scored_index if header_index is None else header_index + 1
    scored_rows = rows[first_scored_index:]
    same_width_rows = (row for row in scored_rows if len(row.cells) == len(scored_rows[0].cells))
    most_numeric_row = max(same_width_rows, key=lambda row: sum(map(is_number, row.cells)))
    word_index, score_index = _select_columns(source, most_numeric_row, header)
    table_rows = [header, *rows[body_start:]] if header is not None and _names_both_columns(header) else scored_rows
    is_score_last = any(len(row.cells) == score_index + 1 for row in table_rows)
    return _Layout(header, body_start, word_index, score_index, is_score_last)


def _parse_row(source: Source, row: Row, layout: _Layout, is_last_row: bool) -> _Entry | str:
    """Return the entry in a data row, or the reason to skip the row. Raise `InputError` if it is malformed."""
    padded_cells = row.cells + [""] * (layout.score_index + layout.word_index + 2)
    word = padded_cells[layout.word_index]
    value = padded_cells[layout.score_index]
    next_value = padded_cells[layout.score_index + 1]
    if layout.is_score_last and is_number(value) and is_number(next_value):
        cause = f"{word!r} has two numbers, {value} and {next_value}; write decimals with a point"
        raise InputError(source, cause, row.line)
    if word in MISSING_WORDS:
        return "no word"
    if not value and _SUMMARY_LABEL.fullmatch(word):
        return "a total"
    if is_number(value) and (word or is_last_row):  # the last row may be a total with no label
        return _Entry(row, word, parse_number(value))
    if value.lower() in MISSING_VALUES and (len(row.cells) > 1 or not re.search(r"\d", row.cells[0])):
        return "no score"
    raise InputError(source, f"expected a word and its score, not {word!r} and {value!r}", row.line)


def _find_header(source: Source, rows: list[Row]) -> tuple[int | None, int]:
    """Return the index of the header or None, and that of the first row with a score."""
    numeric_indices = [index for index, row in enumerate(rows) if any(map(is_number, row.cells))]
    if not numeric_indices:
        raise InputError(source, "no line has a word and its score, such as `superb<tab>5`")
    first_index = numeric_indices[0]
    for index in numeric_indices[:2]:  # the first may be a title, such as "Adjectives, 2024"
        candidates = [above for above in reversed(range(index)) if above not in numeric_indices[:2]]
        if header_indices := [above for above in candidates if _names_both_columns(rows[above])]:
            return header_indices[0], index
    # A title, or a word with no score, has only one non-empty cell.
    for index in reversed(range(first_index)):
        if sum(cell.lower() not in MISSING_VALUES for cell in rows[index].cells) > 1:
            return index, first_index
    return None, first_index


def _names_both_columns(row: Row) -> bool:
    """Return whether `row` has a heading for the words and a heading for the scores."""
    filled_count = sum(cell.lower() not in MISSING_VALUES for cell in row.cells)
    return filled_count > 1 and all(any(map(pattern.search, row.cells)) for pattern in (_WORD_HEADING, _SCORE_HEADING))


def _select_columns(source: Source, row: Row, header: Row | None) -> tuple[int, int]:
    """Return the indices of the word and the score: by `header`, or else the first word and the number after it."""
    numeric_indices = [index for index, cell in enumerate(row.cells) if is_number(cell)]
    text_indices = [index for index, cell in enumerate(row.cells) if cell and index not in numeric_indices]
    if not text_indices:
        raise InputError(source, f"expected a word beside the score {row.cells[numeric_indices[0]]}", row.line)
    headings = header.cells if header and len(header.cells) == len(row.cells) else []
    word_indices = [index for index in text_indices if headings and _WORD_HEADING.search(headings[index])]
    score_indices = [index for index in numeric_indices if headings and _SCORE_HEADING.search(headings[index])]
    word_index = (word_indices or text_indices)[0]
    fallback_score_indices = [index for index in numeric_indices if index > word_index] or numeric_indices
    if header and headings and not score_indices and (len(fallback_score_indices) > 1 or not word_indices):
        cause = "this line is neither a word with its score, nor a header with `word` and `score`"
        raise InputError(source, cause, header.line)
    return word_index, (score_indices or fallback_score_indices)[0]


def _find_titles_and_totals(entries: list[_Entry], has_header: bool) -> dict[int, str]:
    """Return the indices of the `entries` that are totals, or a title that ends in a number, each with the reason."""
    reasons = {
        index: "a total"
        for index, entry in enumerate(entries)
        if not entry.word or _SUMMARY_LABEL.fullmatch(entry.word)
    }
    ambiguous_indices = [index for index, entry in enumerate(entries) if _AMBIGUOUS_LABEL.fullmatch(entry.word)]
    word_indices = [index for index in range(len(entries)) if index not in reasons and index not in ambiguous_indices]
    may_have_title = not has_header and len(word_indices) > _MIN_ROWS_TO_SUMMARIZE and word_indices[0] == 0
    if may_have_title and _is_title(entries[0], [entries[index].score for index in word_indices[1:]]):
        reasons[word_indices.pop(0)] = "a title"
    if len(word_indices) >= _MIN_ROWS_TO_SUMMARIZE:
        reasons |= dict.fromkeys(_find_ambiguous_totals(entries, ambiguous_indices, word_indices), "a total")
    return reasons


def _is_title(first_entry: _Entry, remaining_scores: list[float]) -> bool:
    """Return whether `first_entry` is a title that ends in a number, such as "Adjectives 2027" or "Version 2"."""
    is_title_text = " " in first_entry.word or not first_entry.word.islower()
    is_outlier = abs(first_entry.score) > _MIN_OUTLIER_RATIO * max(map(abs, remaining_scores))
    return is_title_text and (is_outlier or bool(_NUMBERED_TITLE.search(first_entry.word)))


def _find_ambiguous_totals(entries: list[_Entry], ambiguous_indices: list[int], word_indices: list[int]) -> list[int]:
    """Return those of `ambiguous_indices`, such as that of "average", whose case or value shows them to be totals."""
    is_lower_case_list = all(entries[index].word.islower() for index in word_indices)
    # In lower case and between two words, such a label is an adjective.
    adjective_indices = [
        index
        for index in ambiguous_indices
        if word_indices[0] < index < word_indices[-1] and entries[index].word.islower()
    ]
    scores = [entries[index].score for index in word_indices + adjective_indices]
    total_indices = []
    for index in set(ambiguous_indices) - set(adjective_indices):
        entry = entries[index]
        is_capitalized_alone = is_lower_case_list and not entry.word.islower()
        if is_capitalized_alone or _is_summary_value(entry, scores, is_below=index > word_indices[-1]):
            total_indices.append(index)
    return total_indices


def _is_summary_value(entry: _Entry, scores: list[float], is_below: bool) -> bool:
    """Return whether `entry` holds the statistic of `scores` that its word names."""
    label = entry.word.lower().removesuffix(":")
    if label in ("total", "all", "overall"):
        is_sum = math.isclose(entry.score, sum(scores), abs_tol=_ROUNDING_TOLERANCE)
        is_count = is_below and entry.score == len(scores)
        return is_sum or is_count or abs(entry.score) > 2 * max(map(abs, scores))
    if entry.word.islower() and all(score.is_integer() for score in [entry.score, *scores]):
        return False  # on a symmetric integer scale, the adjective "average" often has the mean score 0
    expected = _STATISTICS.get(label, statistics.fmean)(scores)
    return is_below and math.isclose(entry.score, expected, abs_tol=_ROUNDING_TOLERANCE)
