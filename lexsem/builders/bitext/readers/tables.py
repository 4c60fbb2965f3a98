"""Reads bitext in columns: TSV, CSV from a spreadsheet, and fast_align's `a ||| b`."""

import itertools
from collections import Counter
from collections.abc import Iterator

from lexsem.builders.bitext.readers.base import BLANK, PairIterator, ReaderOptions, SentencePair, make_skipped_pair
from lexsem.builders.bitext.readers.columns import Row, find_layout
from lexsem.errors import InputError
from lexsem.io.delimited import (
    CSV_DELIMITERS,
    SAMPLE_LINE_COUNT,
    ParsedRow,
    detect_column_count,
    detect_delimiter,
    parse_rows,
)
from lexsem.io.report import Report
from lexsem.io.source import Source

_TRIPLE_BAR = "|||"
_EXTRA_CELL_SKIP_REASONS = {_TRIPLE_BAR: "with ||| in a sentence", "\t": "with more tabs than the other rows"}
_MIN_PPDB_SEPARATOR_COUNT = 4
# The share of the lines that a delimiter must split consistently.
_MIN_SHARE_IN_CSV_FILE = 0.3
_MIN_SHARE_FOR_CSV_DELIMITER = 0.9  # commas and semicolons also occur in prose
_MIN_SHARE_FOR_OTHER_DELIMITER = 0.5
# A TSV column is an optional one, such as notes, if more than one in this many rows fills it.
_MAX_ROWS_PER_OPTIONAL_CELL = 20


def is_table(source: Source, language: str | None) -> bool:
    """Return whether `source` has columns, as opposed to being one side of a Moses pair.

    If its name has the suffix of one `language`, commas and semicolons are punctuation and not delimiters.
    """
    if source.name.lower().endswith((".csv", ".tsv")) or not source.path.is_file():  # a pipe can be read only once
        return True
    delimiter = _infer_delimiter(source, list(itertools.islice(source.read_lines(), SAMPLE_LINE_COUNT)))
    return delimiter is not None and not (language and delimiter in CSV_DELIMITERS)


def read_table(source: Source, options: ReaderOptions, report: Report) -> PairIterator:
    """Yield the pairs of a table, and record its columns in `report`."""
    rows, delimiter = _open_rows(source)
    first_rows = list(itertools.islice(rows, SAMPLE_LINE_COUNT))
    sample = [cells for _, _, cells in first_rows]
    layout = find_layout(source, sample, options)
    report.columns[str(source)] = layout.describe_columns(options.lang)
    for cells in sample[: layout.header_row_count]:
        yield make_skipped_pair("title or header" if "".join(cells).strip() else BLANK)

    text_position = layout.text.position
    translations = [(column.position, pivot) for column, pivot in layout.translations]
    required_width = max(text_position, *(position for position, _ in translations)) + 1
    expected_width = _infer_row_width(sample, layout.header_row_count, delimiter, required_width)
    for line_number, _, cells in itertools.chain(first_rows[layout.header_row_count :], rows):
        if len(cells) < required_width:
            cells += [""] * required_width
        elif len(cells) > expected_width and "".join(cells[expected_width:]).strip():
            if delimiter not in CSV_DELIMITERS:  # corpora are not quoted, so a stray delimiter is not an error
                yield from [make_skipped_pair(_EXTRA_CELL_SKIP_REASONS[delimiter])] * len(translations)
                continue
            cause = f"the row has {len(cells)} cells, not {expected_width}; quote any cell that holds {delimiter!r}"
            raise InputError(source, cause, line_number)
        for position, pivot in translations:
            yield SentencePair(cells[text_position], cells[position], pivot)
        for column in layout.unread_columns:
            yield make_skipped_pair(f"under {column.title!r}, which was not read as a translation")


def _infer_row_width(sample: list[Row], header_row_count: int, delimiter: str, default_width: int) -> int:
    """Return the number of cells that a row may have: the most frequent number, or the header's if that is larger."""
    # Rows of one cell are not counted, since blank lines may outnumber the pairs.
    width_counts = Counter(len(row) for row in sample[header_row_count:] if len(row) > 1)
    widths = [max(width_counts, key=width_counts.__getitem__, default=default_width)]
    widths += map(len, sample[:header_row_count])
    if delimiter == "\t":
        count_threshold = max(1, width_counts.total() / _MAX_ROWS_PER_OPTIONAL_CELL)
        widths += [width for width, count in width_counts.items() if count > count_threshold]
    return max(widths)


def _open_rows(source: Source) -> tuple[Iterator[ParsedRow], str]:
    """Return an iterator over the rows of a table, and its delimiter."""
    lines = source.read_lines()
    first_lines = list(itertools.islice(lines, SAMPLE_LINE_COUNT))
    delimiter = _infer_delimiter(source, first_lines)
    if delimiter is None:
        raise InputError(source, "no columns found: separate the two languages with a tab, a comma, a semicolon or |||")
    if delimiter == _TRIPLE_BAR and _is_ppdb_rule(next(filter(str.strip, first_lines))):
        raise InputError(source, "these are PPDB rules, not bitext; read them with `lexsem import-ppdb`")
    column_count = max(detect_column_count(first_lines, "\t"), 2)
    return parse_rows(source, itertools.chain(first_lines, lines), delimiter, column_count, is_corpus=True), delimiter


def _is_ppdb_rule(line: str) -> bool:
    return line.startswith("[") and line.count(_TRIPLE_BAR) >= _MIN_PPDB_SEPARATOR_COUNT


def _infer_delimiter(source: Source, first_lines: list[str]) -> str | None:
    """Return the delimiter of a table, or None if no delimiter splits enough of `first_lines` consistently."""
    delimiter, share = detect_delimiter(first_lines, ("\t", _TRIPLE_BAR, *CSV_DELIMITERS))
    if source.name.lower().endswith(".csv"):
        min_share = _MIN_SHARE_IN_CSV_FILE
    elif delimiter in CSV_DELIMITERS:
        min_share = _MIN_SHARE_FOR_CSV_DELIMITER
    else:
        min_share = _MIN_SHARE_FOR_OTHER_DELIMITER
    return delimiter if share >= min_share else None
