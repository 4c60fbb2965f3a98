"""Parses delimited tables, whether a spreadsheet exported them or a person typed them.

This is the only module that splits lines into cells.
"""

import csv
import itertools
import math
import re
import warnings
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from lexsem.errors import InputError, SkippedInputWarning
from lexsem.io.source import MAX_LINE_BYTES, Source

# The markers of a missing value: in a column of numbers, after lower-casing, and in a column of words.
MISSING_VALUES = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "-"})
MISSING_WORDS = frozenset({"NA", "N/A", "n/a", "#N/A", "NaN", "NULL", "<NA>", "-"})  # lower-case "null" is a word
CSV_DELIMITERS = (";", ",")
SAMPLE_LINE_COUNT = 300  # the leading lines from which the delimiter and the column count are detected
EXCEL_HINT = re.compile(r"sep=(.)\s*")  # a first line that names the delimiter

_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*"')
_MAX_ROWS_IN_WARNING = 50
_MAX_LOOKAHEAD_LINES = 1000  # limits the line breaks in the quoted cells of one tab-separated row
_TAIL_LINE_COUNT = 50  # the trailing lines from which a space-separated table is detected
_MIN_DELIMITER_SCORE = 0.5
# Prose is full of commas, whereas a tab or "|||" is always a delimiter.
_UNAMBIGUOUS_DELIMITER_WEIGHT = 1.5

ParsedRow = tuple[int, int, list[str]]  # the number of a row's first line, the number of its last line, and its cells


class Row(NamedTuple):
    """The cells of a row, and the number, from 1, of the line on which it starts."""

    line: int
    cells: list[str]


def read_rows(source: Source, skip_comments: bool = True) -> list[Row]:
    """Read a small table, detecting its delimiter, and return its non-empty rows with their cells stripped.

    With `skip_comments`, a line that starts with `#` is skipped.
    """
    # Skipped lines become empty, so that the line numbers stay correct.
    lines = [
        "" if EXCEL_HINT.fullmatch(line) or (skip_comments and line.lstrip().startswith("#")) else line
        for line in source.read_lines()
    ]
    non_blank_lines = [line for line in lines if line.strip()]
    sample_lines = non_blank_lines[:SAMPLE_LINE_COUNT]
    delimiter, delimiter_score = detect_delimiter(sample_lines, ("\t", *CSV_DELIMITERS))
    if not delimiter_score or _is_space_separated(non_blank_lines[-_TAIL_LINE_COUNT:], delimiter, delimiter_score):
        rows = (Row(line_number, _split_on_spaces(line)) for line_number, line in enumerate(lines, 1))
    else:
        parsed_rows = parse_rows(source, lines, delimiter, detect_column_count(sample_lines, delimiter))
        rows = (Row(first_line, list(map(str.strip, cells))) for first_line, _, cells in parsed_rows)
    return [row for row in rows if any(row.cells)]


def warn_of_skipped_rows(source: Source, skipped_rows: list[tuple[Row, str]]) -> None:
    """Issue one `SkippedInputWarning` for each reason among `skipped_rows`, naming its rows."""
    rows_by_reason: dict[str, list[Row]] = {}
    for row, reason in skipped_rows:
        rows_by_reason.setdefault(reason, []).append(row)
    for reason, rows in rows_by_reason.items():
        labels = [f"line {row.line}, {' '.join(filter(None, row.cells))!r:.60}" for row in rows[:_MAX_ROWS_IN_WARNING]]
        if len(rows) > _MAX_ROWS_IN_WARNING:
            labels.append(f"and {len(rows) - _MAX_ROWS_IN_WARNING:,} more")
        noun = "row" if len(rows) == 1 else "rows"
        message = f"{source}: skipped {len(rows):,} {noun} ({reason}): {'; '.join(labels)}"
        warnings.warn(message, SkippedInputWarning, stacklevel=3)


def detect_delimiter(lines: list[str], delimiters: Iterable[str]) -> tuple[str, float]:
    """Return the one of `delimiters` that splits `lines` most consistently, and its score. The first wins a tie.

    The score is 0 if the delimiter splits no line, and at least 1 if it splits every line consistently.
    """
    non_blank_lines = [line for line in lines if line.strip()]
    scores = {delimiter: _score_delimiter(non_blank_lines, delimiter) for delimiter in delimiters}
    best_delimiter = max(scores, key=scores.__getitem__)
    return best_delimiter, scores[best_delimiter]


def detect_column_count(lines: list[str], delimiter: str) -> int:
    """Return the most frequent cell count among the rows that have several cells, or 1 if there is no such row."""
    rows_per_cell_count = _count_rows_by_cell_count(lines, delimiter)
    candidates = [cell_count for cell_count in rows_per_cell_count if cell_count > 1]
    return max(candidates, key=rows_per_cell_count.__getitem__, default=1)


def parse_rows(
    source: Source, lines: Iterable[str], delimiter: str, column_count: int, is_corpus: bool = False
) -> Iterator[ParsedRow]:
    """Yield every row of `lines`, including blank rows. The lines must not end in line feeds.

    `source` is named in error messages. `column_count` and `is_corpus` apply only if the delimiter is a tab, as
    `_parse_tsv_rows` describes.
    """
    if delimiter in CSV_DELIMITERS:
        return _parse_csv_rows(source, lines, delimiter)
    if delimiter == "\t":
        return _parse_tsv_rows(iter(lines), column_count, is_corpus)
    return ((line_number, line_number, line.split(delimiter)) for line_number, line in enumerate(lines, 1))


def split_line(line: str, delimiter: str) -> list[str]:
    """Return the stripped cells of one line of a table, tolerating an unclosed quote."""
    line = line.rstrip("\r\n").replace("\r", " ")
    cells = next(_create_csv_reader([line], delimiter, strict=False), [])
    return [cell.strip() for cell in cells]


def parse_number(cell: str) -> float:
    """Return the number in `cell`, or NaN if it holds none. A decimal comma and a Unicode minus sign are accepted."""
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return math.nan


def is_number(cell: str) -> bool:
    """Return whether `cell` holds a finite number."""
    return math.isfinite(parse_number(cell))


def quote_cell(text: str) -> str:
    """Enclose `text` in CSV quotes."""
    return '"' + text.replace('"', '""') + '"'


def unquote_cell(cell: str) -> str:
    """Remove CSV quoting from `cell`. Quotes that do not enclose the whole cell are part of its text, and stay."""
    return cell[1:-1].replace('""', '"') if _QUOTED_CELL.fullmatch(cell) else cell


def _create_csv_reader(lines: Iterable[str], delimiter: str, strict: bool = True) -> Iterator[list[str]]:
    """Return a `csv.reader` over `lines`, which lack their line feeds."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    terminated_lines = (line + "\n" for line in lines)
    return csv.reader(terminated_lines, delimiter=delimiter, strict=strict, skipinitialspace=delimiter != "\t")


def _score_delimiter(lines: list[str], delimiter: str) -> float:
    """Score how consistently `delimiter` splits `lines`.

    A CSV delimiter scores the fraction of rows that have the most frequent cell count above 1. Any other delimiter
    scores the weighted fraction of lines that contain it.
    """
    if delimiter not in CSV_DELIMITERS:
        return _UNAMBIGUOUS_DELIMITER_WEIGHT * sum(delimiter in line for line in lines) / max(len(lines), 1)
    rows_per_cell_count = _count_rows_by_cell_count(lines, delimiter)
    row_counts = [row_count for cell_count, row_count in rows_per_cell_count.items() if cell_count > 1]
    return max(row_counts, default=0) / max(rows_per_cell_count.total(), 1)


def _count_rows_by_cell_count(lines: list[str], delimiter: str) -> Counter[int]:
    """Parse `lines` as CSV, up to any syntax error, and count the rows that have each number of cells."""
    reader = _create_csv_reader((line.replace("\r", " ") for line in lines), delimiter, strict=False)
    rows_per_cell_count: Counter[int] = Counter()
    with suppress(csv.Error):  # an unclosed quote, in a file that may not be CSV
        rows_per_cell_count.update(map(len, reader))
    return rows_per_cell_count


def _parse_csv_rows(source: Source, lines: Iterable[str], delimiter: str) -> Iterator[ParsedRow]:
    """Yield the rows of strict CSV. A syntax error becomes an `InputError` that names the row's first line."""
    last_line = 0
    try:
        for cells in _create_csv_reader(lines, delimiter):
            first_line = last_line + 1
            last_line = first_line + "".join(cells).count("\n")
            yield first_line, last_line, cells
    except csv.Error as error:
        cause = "a stray carriage return" if "new-line" in str(error) else f"perhaps an unclosed quote: {error}"
        raise InputError(source, f"broken CSV, {cause}", last_line + 1) from error


def _parse_tsv_rows(lines: Iterator[str], column_count: int, is_corpus: bool) -> Iterator[ParsedRow]:
    """Yield the rows of tab-separated text that may or may not use CSV quoting.

    Corpora do not, and a sentence may open a quotation that it never closes. Spreadsheets do, and their quoted cells
    may contain tabs and line breaks. An ambiguous row is parsed as quoted if that gives `column_count` cells.
    With `is_corpus`, a sentence enclosed in quotes keeps them, unless its row has other signs of CSV quoting.
    """
    lookahead_lines: deque[str] = deque()

    def peek_lines() -> Iterator[str]:
        """Yield the following lines, and buffer them for the main loop."""
        yield from lookahead_lines
        for line in itertools.islice(lines, _MAX_LOOKAHEAD_LINES - len(lookahead_lines)):
            lookahead_lines.append(line)
            yield line

    last_line = 0
    while (line := lookahead_lines.popleft() if lookahead_lines else next(lines, None)) is not None:
        first_line = last_line = last_line + 1
        cells = line.rstrip("\r").split("\t")
        if '"' in line:
            last_cell_opens_quote = cells[-1].startswith('"') and cells[-1].count('"') % 2 == 1
            is_ambiguous = len(cells) != column_count or (
                last_cell_opens_quote and not any(cell.count('"') % 2 for cell in cells[:-1])
            )
            if is_ambiguous and (row_cells := _parse_quoted_row(itertools.chain([line], peek_lines()), column_count)):
                cells = row_cells
                last_line = first_line + "".join(cells).count("\n")
                for _ in range(first_line, last_line):
                    lookahead_lines.popleft()
            elif not is_corpus or '""' in line or '"\t"' in line:
                cells = list(map(unquote_cell, cells))
        yield first_line, last_line, cells


def _parse_quoted_row(lines: Iterable[str], column_count: int) -> list[str] | None:
    """Parse the first tab-separated row of `lines` with CSV quoting. Return its cells, or None if it is implausible."""
    try:
        cells = next(_create_csv_reader(lines, "\t"))
    except csv.Error:
        return None
    # A cell with both a line break and a tab is really several rows, between two stray quotes.
    has_merged_rows = any("\n" in cell and "\t" in cell for cell in cells)
    return cells if len(cells) == column_count and not has_merged_rows else None


def _is_space_separated(lines: list[str], delimiter: str, delimiter_score: float) -> bool:
    """Return whether `lines` hold words and scores separated by spaces, although `delimiter` was detected.

    A comma in such a table is a decimal comma, or belongs to a title.
    """
    data_lines = lines[1:] or lines  # the first line may be a header
    if not all(len(tokens) > 1 and is_number(tokens[-1]) for tokens in map(str.split, data_lines)):
        return False
    if delimiter_score < _MIN_DELIMITER_SCORE:
        return True
    texts_before_score = (line.rsplit(maxsplit=1)[0] for line in lines)
    return delimiter == "," and all("," not in text for text in texts_before_score)


def _split_on_spaces(line: str) -> list[str]:
    """Split a line of a space-separated table into cells.

    In a line that has a score, consecutive words form one cell, which may be quoted or end in a colon.
    """
    groups = [(is_score, list(tokens)) for is_score, tokens in itertools.groupby(line.split(), _is_score_token)]
    cells: list[str] = []
    for is_score, tokens in groups:
        if is_score or len(groups) == 1:
            cells.extend(tokens)
        else:
            cells.append(" ".join(tokens))
    return [unquote_cell(cell.removesuffix(":").rstrip()) for cell in cells]


def _is_score_token(token: str) -> bool:
    return is_number(token) or token.lower() in MISSING_VALUES
