"""Finds the header of a table to augment, below any title rows."""

import re
from typing import NamedTuple

from lexsem.io.delimited import EXCEL_HINT, split_line

MAX_HEADER_LINE = 12
_NUMERIC_CELL = re.compile(r"[\d\W]+")


class Header(NamedTuple):
    """`line_number` counts from 1."""

    line_number: int
    delimiter: str
    titles: list[str]


def find_header(lines: list[str], column: str, delimiters: str) -> Header | None:
    """Return the header among the first `lines` that has the title `column`, or None.

    Only title rows may precede it. Otherwise a cell that happens to equal `column` would be mistaken for its title.
    """
    headers = []
    for delimiter in _apply_delimiter_hint(lines, delimiters):
        rows = [split_line(line, delimiter) for line in lines[:MAX_HEADER_LINE]]
        for index, row in enumerate(rows):
            if column.lower() in map(str.lower, row) and all(
                _is_title_row(line, cells, lines[index], row, delimiter)
                for line, cells in zip(lines, rows[:index], strict=False)
            ):
                headers.append(Header(index + 1, delimiter, row))
    return max(headers, key=lambda header: _count_nonempty_cells(header.titles), default=None)


def guess_titles(lines: list[str], delimiters: str) -> tuple[int, list[str]]:
    """Return the line number and the cells of the likeliest header, for an error message."""
    rows = [
        (line_number, split_line(line, delimiter))
        for line_number, line in enumerate(lines, 1)
        for delimiter in _apply_delimiter_hint(lines, delimiters)
        if not EXCEL_HINT.fullmatch(line)
    ]
    nonempty_rows = [(line_number, cells) for line_number, cells in rows if any(cells)] or [(1, [])]
    for line_number, cells in nonempty_rows:
        if _count_nonempty_cells(cells) > 1:
            return line_number, cells
    return nonempty_rows[0]


def _apply_delimiter_hint(lines: list[str], delimiters: str) -> str:
    """Return the delimiter that an Excel "sep=" line names, if it is among `delimiters`, or else all of them."""
    hint = next(filter(None, map(EXCEL_HINT.fullmatch, lines[:2])), None)
    return hint[1] if hint and hint[1] in delimiters else delimiters


def _is_title_row(line: str, cells: list[str], header_line: str, titles: list[str], delimiter: str) -> bool:
    """Return whether `line`, with its `cells`, can stand above the header and is no header itself."""
    is_narrower = _count_nonempty_cells(cells) < max(_count_nonempty_cells(titles), 2)
    if is_narrower or line.startswith("#") or EXCEL_HINT.fullmatch(line):
        return True
    is_punctuated = f"{delimiter} " in line and f"{delimiter} " not in header_line  # Reviews, second batch
    return is_punctuated or any(_NUMERIC_CELL.fullmatch(cell) for cell in cells[1:])  # Exported,2027-01-08


def _count_nonempty_cells(cells: list[str]) -> int:
    return sum(map(bool, cells))
