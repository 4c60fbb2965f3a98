"""Prints results to standard output, and status messages to standard error."""

import dataclasses
import json
import math
from collections.abc import Iterable, Sequence
from typing import Any

import click


def print_lines(lines: Iterable[str]) -> None:
    """Print `lines` to standard output in one write."""
    click.echo("\n".join(lines))


def print_json(value: Any) -> None:
    """Print `value` as one line of JSON, with dataclasses as objects."""
    click.echo(json.dumps(value, default=dataclasses.asdict, ensure_ascii=False))


def print_similarity(score: float, pair: Sequence[str], as_json: bool) -> None:
    """Print one line: the score and the words, or a blank line if `pair` is empty. In JSON, NaN becomes null."""
    if as_json:
        print_json(None if math.isnan(score) else score)
    elif pair:
        click.echo("\t".join([f"{score:.3f}", *pair]))
    else:
        click.echo()


def print_status(message: str) -> None:
    """Print `message` on standard error."""
    click.echo(message, err=True)


def print_warning(message: str) -> None:
    """Print `message` on standard error, prefixed with the program's name."""
    print_status(f"lexsem: {message}")
