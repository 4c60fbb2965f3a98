"""Validates the arguments of public functions. Every query imports this module, so its imports must stay fast."""

import numbers
import sys
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from lexsem.errors import RequestError, UsageError

MAX_QUERY_CHARACTERS = 1000


def normalize_query(query: str) -> str:
    """Validate a word or phrase, and return it in Unicode NFC with single spaces."""
    if not isinstance(query, str):
        raise UsageError(f"expected a word or phrase as a string, not {type(query).__name__}")
    if len(query) > MAX_QUERY_CHARACTERS:
        raise UsageError(f"expected a word or phrase, not text of over {MAX_QUERY_CHARACTERS} characters")
    return " ".join(unicodedata.normalize("NFC", query).split())


def collect_distinct_words(words: Iterable[str], max_count: int | None = None, description: str = "words") -> list[str]:
    """Return the distinct strings of `words`, in order of first occurrence.

    It raises as soon as there are more than `max_count`, so it does not exhaust a long or infinite iterator.
    `description` names the words in that error message.
    """
    if isinstance(words, str):
        raise UsageError("expected a list of words, not one string")
    if not isinstance(words, Iterable):
        raise UsageError("expected a list of words")
    distinct_words: dict[str, None] = {}
    for word in words:
        if not isinstance(word, str):
            raise UsageError("expected a list of words")
        distinct_words[word] = None
        if max_count is not None and len(distinct_words) > max_count:
            raise UsageError(f"too many {description}: the limit is {max_count:,}")
    return list(distinct_words)


def validate_requests[T](
    requests: Iterable[Sequence[Any]], validate_request: Callable[..., T], allowed_lengths: range, expected_format: str
) -> list[T]:
    """Return `validate_request(*request)` for each request of a batch.

    A request is a sequence whose length is in `allowed_lengths`, and `expected_format` describes it in error messages.
    An invalid one raises a `RequestError` that holds its index.
    """
    if not isinstance(requests, Iterable):
        raise UsageError(f"expected a list, each item {expected_format}")
    requests = list(requests)
    validated_requests: list[T] = []
    for index, request in enumerate(requests):
        try:
            if isinstance(request, str) or not isinstance(request, Sequence) or len(request) not in allowed_lengths:
                raise UsageError(f"expected {expected_format}")
            validated_requests.append(validate_request(*request))
        except UsageError as error:
            raise RequestError(str(error), index, is_only_request=len(requests) == 1) from None
    return validated_requests


def make_limit_slice(k: int | None) -> slice:
    """Validate the result limit `k`, and return the slice of the first `k` items, or of all items for None."""
    if k is None:
        return slice(None)
    if not isinstance(k, numbers.Integral) or k < 0:
        raise UsageError(f"k must be a non-negative integer, or None for all; got {k!r}")
    return slice(min(k, sys.maxsize))


def check_choice(value: str, choices: Collection[str], description: str) -> str:
    """Return `value` if it is one of `choices`. Otherwise raise an error that calls it an unknown `description`."""
    if not isinstance(value, str) or value not in choices:
        raise UsageError(f"unknown {description} {value!r}: use {', '.join(choices)}")
    return value


def check_integer_range(minimum: int, maximum: int, **arguments: int | None) -> None:
    """Raise unless each keyword argument is None or an integer from `minimum` to `maximum`, inclusive."""
    for name, value in arguments.items():
        if value is not None and not (isinstance(value, numbers.Integral) and minimum <= value <= maximum):
            raise UsageError(f"{name} must be an integer from {minimum:,} to {maximum:,}; got {value!r}")
