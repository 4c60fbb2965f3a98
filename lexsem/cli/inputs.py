"""Reads a query's inputs from its arguments, or from the lines of standard input."""

import sys
from collections.abc import Callable, Iterator

import click

import lexsem
from lexsem.io import STANDARD_STREAM
from lexsem.io.guard import register_input

STDIN_NAME = "standard input"  # the file name in error messages


def should_read_stdin(arguments: tuple[str, ...]) -> bool:
    """Return whether the positional `arguments` are absent or a single "-"."""
    return arguments in ((), ("-",))


def read_inputs(arguments: tuple[str, ...]) -> Iterator[str]:
    """Yield the positional `arguments`, or else the stripped lines of standard input."""
    if not should_read_stdin(arguments):
        yield from arguments
        return
    if not arguments and sys.stdin.isatty():
        raise click.UsageError("missing WORD; pass it as an argument, or pipe in one word per line")
    yield from map(str.strip, read_stdin_lines())


def read_stdin_lines() -> Iterator[str]:
    """Yield the lines of standard input as they arrive, so that each is answered before the next is typed."""
    register_input(STANDARD_STREAM)
    # Iteration splits only at line feeds; `splitlines` also splits at carriage returns.
    encoded_lines = (line for chunk in sys.stdin.buffer for line in chunk.splitlines())
    for line_number, encoded_line in enumerate(encoded_lines, 1):
        try:
            yield encoded_line.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise lexsem.InputError(STDIN_NAME, "this is not UTF-8 text", line_number) from None


def split_fields(line: str) -> list[str]:
    """Split `line` at tabs if it has any, so that a field can be a phrase, and otherwise at whitespace."""
    return line.split("\t") if "\t" in line else line.split()


def read_pairs(
    arguments: tuple[str, ...], split_line: Callable[[str], list[str]], pair_description: str
) -> Iterator[list[str]]:
    """Yield the two `arguments`, or else the two fields of each line of standard input.

    A blank line yields an empty list. `pair_description` names the expected fields in error messages.
    """
    if len(arguments) == 2:
        yield list(arguments)
        return
    if not should_read_stdin(arguments):
        raise click.UsageError(f"expected {pair_description}; put a phrase in quotes")
    for line_number, line in enumerate(read_inputs(arguments), 1):
        pair = split_line(line) if line else []
        if len(pair) not in (0, 2):
            raise lexsem.InputError(STDIN_NAME, f"expected {pair_description}, separated by a tab", line_number)
        yield pair
