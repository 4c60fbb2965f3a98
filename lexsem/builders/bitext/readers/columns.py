"""Finds the header of a bitext table, and selects the columns of the text and its translations.

A header that fits more than one selection is an error that names `--columns`.
"""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from lexsem.builders.bitext.readers.base import ReaderOptions
from lexsem.builders.bitext.readers.headings import METADATA, SOURCE, TARGET, TEXT, Heading, parse_heading
from lexsem.builders.bitext.readers.language_detection import (
    compute_english_share,
    find_path_languages,
    infer_pivot_language,
    make_missing_language_error,
)
from lexsem.errors import InputError
from lexsem.io.source import Source
from lexsem.text.languages import ENGLISH

_MAX_HEADER_CANDIDATES = 5  # rows, of which those above the header are titles
_MAX_HEADING_WORD_COUNT = 4
_MAX_KEY_SHARE = 0.7
_MIN_ROWS_FOR_CONSTANT_LABEL = 3
_MIN_ROWS_FOR_REPETITION = 6
_MIN_DISTINCT_RATIO = 0.35
_MIN_ENGLISH_SHARE = 0.04
_LETTER = re.compile(r"[^\W\d_]")
_KEY = re.compile(r"\w*[\d_.]\w[\w.]*|\w+\d", re.ASCII)  # an identifier, such as menu.open or row7

type Row = list[str]


class Column(NamedTuple):
    """A column of a table. `position` counts from 0. `cells` are the sample's non-empty cells below the header."""

    position: int
    title: str
    heading: Heading
    cells: list[str]

    def __str__(self) -> str:
        return f"{self.position + 1} ({self.title})" if self.title else str(self.position + 1)

    @property
    def is_prose(self) -> bool:
        """Whether the cells hold text, and not row numbers, keys such as menu.open, or one repeated label."""
        key_count = sum(not _LETTER.search(cell) or bool(_KEY.fullmatch(cell.strip())) for cell in self.cells)
        is_constant = len(self.cells) >= _MIN_ROWS_FOR_CONSTANT_LABEL and len(set(self.cells)) == 1
        return key_count < _MAX_KEY_SHARE * len(self.cells) and not is_constant


class Layout(NamedTuple):
    """The columns to read from a table.

    `translations` pair a column with its language. `unread_columns` may hold translations too, but are not read.
    """

    header_row_count: int
    text: Column
    translations: Sequence[tuple[Column, str | None]]
    unread_columns: Sequence[Column] = ()

    def describe_columns(self, language: str) -> str:
        """Return, for example, "en from column 1 (Source), fr from column 3 (Translation)"."""
        columns = [(self.text, language), *self.translations]
        return ", ".join(f"{code or 'the translation'} from column {column}" for column, code in columns)


def find_layout(source: Source, sample: list[Row], options: ReaderOptions) -> Layout:
    """Infer the layout of a table from its first rows, `sample`."""
    header_row_count, columns = _read_columns(source, sample, options)
    if options.columns:
        if max(options.columns) > len(columns):
            raise InputError(source, f"there is no column {max(options.columns)}")
        text, translation = (columns[number - 1] for number in options.columns)
        return Layout(header_row_count, text, [(translation, _get_pivot(source, translation, options))])

    text, translations = _select_columns(source, columns, options)
    read_positions = {column.position for column in (text, *translations)}
    unread_columns = [
        column
        for column in columns
        if column.position not in read_positions and _may_be_translation(column, len(translations), options)
    ]
    translations_with_pivots = [(column, _get_pivot(source, column, options)) for column in translations]
    return Layout(header_row_count, text, translations_with_pivots, unread_columns)


def _select_columns(source: Source, columns: list[Column], options: ReaderOptions) -> tuple[Column, list[Column]]:
    """Return the column of the text in `options.lang`, and the columns of its translations."""
    resolved_columns = [_resolve_ambiguous_code(source, column, columns, options) for column in columns]
    candidates = [column for column in resolved_columns if _may_hold_text(column)]
    lang_columns = [column for column in candidates if column.heading.language == options.lang]
    languages = [column.heading.language for column in candidates if column.heading.language]
    if not lang_columns and len(set(languages)) > 1:
        raise make_missing_language_error(source, languages)
    if len(candidates) < 2:
        raise InputError(source, "fewer than two columns hold words; choose them with --columns, as in --columns 2,3")
    if len(candidates) > 2:
        candidates = [column for column in candidates if column.is_prose or _names_a_side(column)] or candidates

    text = _select_text_column(source, lang_columns, candidates)
    translations = _select_translation_columns(source, text, [column for column in candidates if column != text])
    if not lang_columns:
        text, translations[0] = _check_direction(source, text, translations[0], candidates, options)
    return text, translations


def _read_columns(source: Source, sample: list[Row], options: ReaderOptions) -> tuple[int, list[Column]]:
    """Return the number of rows above the first pair, and the columns."""
    filled_indices = [index for index, row in enumerate(sample) if _count_filled_cells(row) > 1]
    if not filled_indices:
        raise InputError(source, "no row has both a sentence and its translation")
    header_index = _find_header(source, sample, filled_indices[:_MAX_HEADER_CANDIDATES], options)
    header_row_count = filled_indices[0] if header_index is None else header_index + 1
    if header_row_count == len(sample):
        raise InputError(source, "there is nothing below the header")
    header = [] if header_index is None else sample[header_index]
    transposed = itertools.zip_longest(header, *sample[header_row_count:], fillvalue="")
    columns = [
        Column(position, " ".join(title.split()), parse_heading(title), list(filter(str.strip, cells)))
        for position, (title, *cells) in enumerate(transposed)
    ]
    return header_row_count, columns


def _find_header(source: Source, sample: list[Row], row_indices: list[int], options: ReaderOptions) -> int | None:
    """Return the one of `row_indices` at which `sample` has its header, or None if it has no header.

    The rows of a glossary can look like a header too ("it", "es"), so weak evidence counts only in the first row.
    """
    for index in row_indices:
        headings = _parse_header(sample[index])
        languages = {heading.language for heading in headings} - {None}
        roles = {heading.role for heading in headings}
        if options.lang in languages and len(languages) > 1:
            return index
        if TARGET in roles and (SOURCE in roles or options.lang in languages):
            return index
    first_index, *next_indices = row_indices
    headings = _parse_header(sample[first_index])
    unambiguous_languages = {heading.language for heading in headings if not heading.is_ambiguous} - {None}
    if len(unambiguous_languages) > 1:
        is_header = options.lang not in find_path_languages(source)
    else:
        is_header = _is_likely_header(headings, [sample[index] for index in next_indices])
    return first_index if is_header else None


def _is_likely_header(headings: list[Heading], next_rows: list[Row]) -> bool:
    """Return whether a first row is a header, although its `headings` do not name both sides of the bitext."""
    unqualified = [heading for heading in headings if heading.is_recognized and not heading.qualifiers]
    meanings = {
        (None, METADATA) if heading.is_ambiguous else (heading.language, heading.role) for heading in unqualified
    }
    if len(meanings) > 1 and not all(heading.is_code for heading in unqualified):
        return True
    # As in "Description, Message, French". A glossary's row for the word "French" would start with it.
    names_side = any(not heading.is_code and (heading.language or heading.role == TARGET) for heading in unqualified)
    if len(headings) > 2 and names_side and not headings[0].is_recognized:
        return True
    if not _is_above_sentences(headings, next_rows):
        return False
    # Short cells above sentences are titles if there are columns to choose from, or if the cells are recognised.
    if min(map(_count_multiword_cells, next_rows)) > 2:
        return True
    if len(unqualified) == len(headings) and any(heading.role for heading in unqualified):
        return True
    return _names_one_language(headings)


def _is_above_sentences(headings: list[Heading], next_rows: list[Row]) -> bool:
    """Return whether there are `headings` for all cells of `next_rows`, each of which holds a sentence."""
    if not headings or not next_rows or len(headings) < max(map(_count_filled_cells, next_rows)):
        return False
    return not any(all(map(_is_title_like, row)) for row in next_rows)


def _names_one_language(headings: list[Heading]) -> bool:
    """Return whether exactly one of `headings` has a language name, with no qualifier that the others lack.

    It is true of "English, Wolof" and "Question, Question (French)", but not of "Speak French, Sprich Französisch".
    """
    language_headings = [heading for heading in headings if heading.language and not heading.is_code]
    if len(language_headings) != 1:
        return False
    qualifiers = language_headings[0].qualifiers
    return not qualifiers or any(heading.qualifiers == qualifiers for heading in headings if not heading.language)


def _count_multiword_cells(row: Row) -> int:
    return sum(" " in cell.strip() for cell in row)


def _count_filled_cells(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _is_title_like(cell: str) -> bool:
    return len(cell.split()) <= _MAX_HEADING_WORD_COUNT and not cell.rstrip().endswith((".", "?", "!"))


def _parse_header(row: Row) -> list[Heading]:
    """Return the headings of the cells that are not sentences, or none if over a third of the cells are."""
    cells = [cell.strip() for cell in row if cell.strip()]
    titles = [cell for cell in cells if _is_title_like(cell)]
    return list(map(parse_heading, titles)) if 3 * len(titles) >= 2 * len(cells) else []


def _resolve_ambiguous_code(source: Source, column: Column, columns: list[Column], options: ReaderOptions) -> Column:
    """Decide whether a heading such as "ID" or "No" names a language. If not, return the column as metadata."""
    if not column.heading.is_ambiguous:
        return column
    unambiguous_headings = [sibling.heading for sibling in columns if not sibling.heading.is_ambiguous]
    has_other_translation = any(
        heading.role == TARGET or heading.language not in (None, options.lang) for heading in unambiguous_headings
    )
    is_among_codes = any(heading.is_code for heading in unambiguous_headings)
    if column.heading.language in (options.lang, options.pivot, *find_path_languages(source)):
        is_language = True
    elif column.position == 0:  # the usual column of identifiers
        is_language = is_among_codes and not has_other_translation
    else:
        is_language = is_among_codes
    return column if is_language and column.is_prose else column._replace(heading=Heading(role=METADATA))


def _may_hold_text(column: Column) -> bool:
    """Return whether `column` is a candidate for the text or a translation."""
    if column.heading.role == METADATA:
        return False
    if not column.cells:
        return _names_a_side(column)
    return not column.title or any(map(_LETTER.search, column.cells))


def _names_a_side(column: Column) -> bool:
    """Return whether the heading of `column` names a language, the source or the target."""
    return bool(column.heading.language) or column.heading.role in (SOURCE, TARGET)


def _select_text_column(source: Source, lang_columns: list[Column], candidates: list[Column]) -> Column:
    """Return the column in the language to paraphrase. `lang_columns` are the `candidates` whose heading names it."""
    if lang_columns:
        best_columns = _prefer_unqualified(lang_columns)
        best_columns = [column for column in best_columns if column.heading.role != TARGET] or best_columns
        if len({column.heading.qualifiers for column in best_columns}) > 1:
            raise _make_ambiguity_error(source, "the text", best_columns)
        return best_columns[0]
    unlabelled_columns = [column for column in candidates if not column.heading.language]
    if len(candidates) == 2:
        source_columns = [column for column in unlabelled_columns if column.heading.role == SOURCE]
        return (source_columns or unlabelled_columns or candidates)[0]
    text_columns = [column for column in unlabelled_columns if column.heading.role in (SOURCE, TEXT)]
    best_columns = _drop_repetitive(_prefer_unqualified(text_columns), candidates)
    if not best_columns:
        best_columns = [column for column in unlabelled_columns if column.heading.role != TARGET] or candidates
    if len(best_columns) > 1 and any(column.title for column in best_columns):
        raise _make_ambiguity_error(source, "the text", best_columns)
    return best_columns[0]


def _select_translation_columns(source: Source, text: Column, candidates: list[Column]) -> list[Column]:
    """Return the `candidates` that translate `text`: one for each language that the header names, or else just one."""
    if text.heading.language:
        candidates = [column for column in candidates if column.heading.language != text.heading.language] or candidates
    if not candidates:
        raise InputError(source, "only one column holds sentences; choose two with --columns, as in --columns 2,3")
    if len(candidates) == 1:
        return candidates
    target_columns = [column for column in candidates if column.heading.language or column.heading.role == TARGET]
    target_columns = _drop_repetitive(target_columns, [text])
    # "English title" goes with "French title", and "English" with "French" but not with "French draft".
    parallel_columns = [column for column in target_columns if column.heading.qualifiers == text.heading.qualifiers]
    best_columns = parallel_columns or _prefer_unqualified(target_columns)
    if not best_columns:
        if any(column.title for column in candidates):
            raise _make_ambiguity_error(source, "the translation", candidates)
        return candidates[:1]
    language_columns = [column for column in best_columns if column.heading.language]
    have_same_qualifiers = len({column.heading.qualifiers for column in best_columns}) == 1
    if language_columns and text.heading.language and have_same_qualifiers:
        return language_columns
    if len(best_columns) > 1:
        raise _make_ambiguity_error(source, "the translation", best_columns)
    return best_columns


def _prefer_unqualified(columns: list[Column]) -> list[Column]:
    """Return the `columns` whose heading has no qualifiers, or all if there are none."""
    return [column for column in columns if not column.heading.qualifiers] or columns


def _drop_repetitive(columns: list[Column], references: list[Column]) -> list[Column]:
    """Drop the `columns` with far fewer distinct values than the `references`: they hold names or labels."""
    distinct_share = max(len(set(column.cells)) / max(len(column.cells), 1) for column in references)
    return [
        column
        for column in columns
        if len(column.cells) < _MIN_ROWS_FOR_REPETITION
        or len(set(column.cells)) >= _MIN_DISTINCT_RATIO * distinct_share * len(column.cells)
    ]


def _may_be_translation(column: Column, translation_count: int, options: ReaderOptions) -> bool:
    """Return whether an unread column may hold translations, so that its cells are reported as skipped."""
    if not column.title or not column.is_prose or column.heading.role in (METADATA, SOURCE, TEXT):
        return False
    if column.heading.is_recognized:
        return column.heading.language != options.lang
    return translation_count > 1  # perhaps a language that lexsem does not recognise


def _check_direction(
    source: Source, text: Column, translation: Column, candidates: list[Column], options: ReaderOptions
) -> tuple[Column, Column]:
    """Check two columns whose headings do not name `options.lang` against their cells, and swap them if need be."""
    english_shares = {column.position: compute_english_share(column.cells) for column in candidates}
    text_share = english_shares[text.position]
    translation_share = english_shares[translation.position]
    if options.lang != ENGLISH and text_share != translation_share:
        return (text, translation) if text_share < translation_share else (translation, text)
    is_second_in_path = find_path_languages(source)[1:] == [options.lang]  # as English is in news.fr-en.tsv
    if is_second_in_path and text_share <= translation_share:
        text, translation = translation, text
    english_position = max(english_shares, key=english_shares.__getitem__)
    share_threshold = max(_MIN_ENGLISH_SHARE, 2 * english_shares[text.position])
    if options.lang == ENGLISH and english_shares[english_position] > share_threshold:
        translation_position = next(
            (position for position in english_shares if position > english_position), text.position
        )
        cause = f"English seems to be in column {english_position + 1}; name it and its translation with --columns"
        raise InputError(source, f"{cause} {english_position + 1},{translation_position + 1}")
    return text, translation


def _get_pivot(source: Source, column: Column, options: ReaderOptions) -> str | None:
    """Return the language of a column of translations: by its heading, or else by the file name or `--pivot`."""
    language = column.heading.language
    if column.heading.is_ambiguous and options.pivot:
        return options.pivot
    return language if language not in (None, options.lang) else infer_pivot_language(source, options)


def _make_ambiguity_error(source: Source, side: str, columns: list[Column]) -> InputError:
    choices = " or ".join(map(str, columns))
    return InputError(
        source, f"{side} may be in column {choices}; name the text and its translation with --columns N,M"
    )
