"""Converts results to tables: pandas DataFrames, and HTML for notebooks."""

import dataclasses
import html
from collections.abc import Iterable
from typing import Any

lazy import pandas

from lexsem.errors import UsageError, format_missing_extra

_MAX_HTML_ROW_COUNT = 60
# A nested result is shown by the first of these attributes that it has, or else by its first field.
_SUMMARY_ATTRIBUTES = ("text", "sentence", "words")


class Results[T](list[T]):
    """A list of results that is displayed as a table in a notebook.

    The queries of a `Lexicon` return this type. It supports everything that `list` does.

    Parameters
    ----------
    results : iterable, optional
        The items of the list.
    result_type : type, optional
        The dataclass of the items. It lets `to_frame` name the columns of an empty list.

    Examples
    --------
    >>> import lexsem
    >>> paraphrases = lexsem.load().paraphrases("big", k=3)
    >>> isinstance(paraphrases, lexsem.Results), len(paraphrases)
    (True, 3)
    """

    def __init__(self, results: Iterable[T] = (), result_type: Any = None) -> None:
        super().__init__(results)
        self._result_type = result_type

    def to_frame(self) -> "pandas.DataFrame":  # noqa: UP037
        """Convert the results to a pandas DataFrame.

        Returns
        -------
        pandas.DataFrame
            One row per result and one column per field.

        Raises
        ------
        UsageError
            If pandas, which the `plot` extra installs, is missing.

        Examples
        --------
        >>> import lexsem
        >>> list(lexsem.load().paraphrases("big").to_frame().columns)
        ['text', 'pos', 'score', 'relation']
        """
        return to_frame(self)

    def _repr_html_(self) -> str | None:
        """Return an HTML table of the first results, or None to make Jupyter fall back to `repr`."""
        if not self or not all(map(dataclasses.is_dataclass, self)):
            return None
        column_names = _select_html_columns(self)
        header = "".join(f"<th>{name}</th>" for name in column_names)
        rows = "".join(_format_html_row(result, column_names) for result in self[:_MAX_HTML_ROW_COUNT])
        table = f"<table><tr>{header}</tr>{rows}</table>"
        if len(self) > _MAX_HTML_ROW_COUNT:
            table += f"<p>and {len(self) - _MAX_HTML_ROW_COUNT:,} more</p>"
        return table


def to_frame(results: Iterable[Any]) -> "pandas.DataFrame":  # noqa: UP037
    """Convert any of lexsem's results to a pandas DataFrame.

    Parameters
    ----------
    results : result or iterable of results
        One result, such as a `Comparison`, or several, such as the list that `Lexicon.paraphrases` returns.

    Returns
    -------
    pandas.DataFrame
        One row per result and one column per field.

    Raises
    ------
    UsageError
        If an item is not a result, or if pandas, which the `plot` extra installs, is missing.

    Examples
    --------
    >>> import lexsem
    >>> frame = lexsem.to_frame(lexsem.load().compare("good", "great"))
    >>> len(frame), list(frame.columns)
    (1, ['score', 'evidence', 'relation'])
    """
    try:
        from pandas import DataFrame
    except ImportError:
        raise UsageError(format_missing_extra("pandas", "plot")) from None
    items = [results] if dataclasses.is_dataclass(results) else list(results)
    if not all(map(dataclasses.is_dataclass, items)):
        raise UsageError("expected lexsem's results, such as the list that lex.paraphrases returns")
    column_names = None
    if isinstance(results, Results) and results._result_type:
        column_names = _get_field_names(results._result_type)
    return DataFrame(list(map(_get_field_values, items)), columns=column_names)


def escape_html(text: str) -> str:
    """Escape `text` for HTML, and isolate its dollar signs, between which Jupyter would typeset mathematics."""
    return html.escape(text).replace("$", "<span>$</span>")


def _get_field_names(result: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(result)]


def _get_field_values(result: Any) -> dict[str, Any]:
    """Return the fields of a dataclass by name. Unlike `dataclasses.asdict`, this does not convert nested results."""
    return {field.name: getattr(result, field.name) for field in dataclasses.fields(result)}


def _select_html_columns(results: list[Any]) -> list[str]:
    """Return the field names, except `span`, which is shown as bold text, and lists that are empty in every result."""
    field_names = [name for name in _get_field_names(results[0]) if name != "span"]
    return [name for name in field_names if any(getattr(result, name) != [] for result in results)]


def _format_html_row(result: Any, field_names: list[str]) -> str:
    cells = "".join(f'<td style="text-align:left">{_format_field(result, name)}</td>' for name in field_names)
    return f"<tr>{cells}</tr>"


def _format_field(result: Any, field_name: str) -> str:
    """Return one field of `result` as HTML. In a sentence, the result's span is bold."""
    if field_name == "sentence" and hasattr(result, "span"):
        sentence = result.sentence
        start, end = result.span
        return f"{escape_html(sentence[:start])}<b>{escape_html(sentence[start:end])}</b>{escape_html(sentence[end:])}"
    return _format_value(getattr(result, field_name))


def _format_value(value: Any) -> str:
    """Return a field's value as HTML. A nested result is summarised by one of its own fields."""
    if isinstance(value, list):
        fits_on_one_line = all(isinstance(item, str | int) or hasattr(item, "text") for item in value)
        separator = ", " if fits_on_one_line else "<br>"
        return separator.join(map(_format_value, value))
    if dataclasses.is_dataclass(value):
        candidate_names = (*_SUMMARY_ATTRIBUTES, *_get_field_names(value))
        return _format_field(value, next(name for name in candidate_names if hasattr(value, name)))
    if isinstance(value, float):
        return f"{value:.2f}"
    return "" if value is None else escape_html(str(value))
