"""The commands that list, rank and export example sentences."""

from collections.abc import Iterator
from typing import Any

import click

import lexsem
from lexsem.cli import options
from lexsem.cli.formatting import format_heading, format_unknown_word, highlight_span
from lexsem.cli.inputs import read_pairs, split_fields
from lexsem.cli.output import print_json, print_lines, print_status, print_warning
lazy from lexsem.io.arguments import normalize_query
lazy from lexsem.io.delimited import is_number, read_rows
lazy from lexsem.io.discovery import find_sources

_output_option = click.option(
    "-o", "--out", required=True, metavar="FILE", help="Output file: JSON Lines (optionally .gz) or .parquet."
)


@click.command(
    "examples", epilog="Without WORD, each line of standard input is two words, or two phrases separated by a tab."
)
@click.argument("words", nargs=-1, metavar="[WORD PARAPHRASE]")
@options.pos
@click.option("-k", type=click.IntRange(0), default=10, show_default=True, help="Maximum number of sentences.")
@click.option("--method", metavar="NAME", help="Ranking method: learned or pmi.  [default: learned]")
@options.pack
@options.as_json
def list_examples(
    words: tuple[str, ...], pos: str | None, k: int, method: str | None, pack: str | None, as_json: bool
) -> None:
    """List sentences that use a word in a paraphrase's sense."""
    lexicon = lexsem.load(pack)
    for pair in read_pairs(words, split_fields, "a word and its paraphrase"):
        if not pair:
            if as_json:
                print_json([])
            continue
        word, paraphrase = pair
        examples = lexicon.examples(word, paraphrase, k, pos, method=method)
        if as_json:
            print_json(examples)
        elif examples:
            print_lines(_format_examples(word, paraphrase, examples))
        if k and not examples:
            print_warning(_explain_missing_examples(lexicon, word, paraphrase, pos))


def _format_examples(word: str, paraphrase: str, examples: list[lexsem.Example]) -> Iterator[str]:
    """Yield a heading, and a line with each example's score, sentence and pivot translation."""
    yield f"{format_heading(word)}, as in {paraphrase}"
    for example in examples:
        translation = click.style(f"{example.pivot} ({example.language})", dim=True)
        yield f"  {example.score:.2f}  {highlight_span(example.sentence, example.span)}  {translation}"


def _explain_missing_examples(lexicon: lexsem.Lexicon, word: str, paraphrase: str, pos: str | None) -> str:
    """Return why a pair has no examples: one of its words is unknown, or they have no translation in common."""
    for text in word, paraphrase:
        if not lexicon.translations(text, k=1):
            return format_unknown_word(lexicon, text)
    pos_clause = f" with --pos {pos}" if pos else ""
    return f"{word!r} and {paraphrase!r} share no translation{pos_clause}"


@click.command("fit-ranker")
@click.argument("ratings", nargs=-1, required=True, metavar="RATINGS...")
@click.option("-o", "--out", required=True, metavar="PACK", help="The pack whose examples were rated.")
def fit_ranker(ratings: tuple[str, ...], out: str) -> None:
    """Fit a pack's example ranker to your ratings.

    RATINGS is a table with the columns word, paraphrase, sentence and rating.
    """
    report = lexsem.fit_ranker(ratings, out)
    print_status(f"added a ranker to {out}: {report.format_summary()}")


@click.command("examples")
@_output_option
@options.pack
@options.pos
@click.option("-k", type=click.IntRange(1), help="Maximum number of sentences per pair.  [default: all, up to 10,000]")
@click.option("--min-score", type=float, default=0, help="Skip pairs with a lower paraphrase score.")
@options.quiet
def export_examples(out: str, quiet: bool, **arguments: Any) -> None:
    """Write the sense-tagged sentences of every paraphrase pair."""
    example_count = lexsem.export_examples(out=out, **arguments, progress=not quiet)
    print_status(f"wrote {example_count:,} examples to {out}")


@click.command("hypernyms")
@_output_option
@options.pack
@click.option(
    "--wordnet", metavar="DIRECTORY", help="WordNet's data files.  [default: $LEXSEM_WORDNET, or Debian's directory]"
)
@click.option("-k", type=int, default=5, show_default=True, help="Maximum number of instances per pair.")
@click.option(
    "--hold-out", metavar="FILE", help="Pairs to exclude: on each line two words, or two phrases separated by a tab."
)
@click.option("--seed", type=int, default=0, help="Random seed of the data split.")
@options.quiet
def export_hypernyms(out: str, hold_out: str | None, quiet: bool, **arguments: Any) -> None:
    """Write a hypernymy data set of nouns in context.

    The labels come from WordNet.
    """
    held_out_pairs = list(_read_held_out_pairs(hold_out)) if hold_out else []
    instance_count = lexsem.export_hypernyms(out=out, **arguments, hold_out=held_out_pairs, progress=not quiet)
    print_status(f"wrote {instance_count:,} instances to {out}")


def _read_held_out_pairs(path: str) -> Iterator[tuple[str, str]]:
    """Yield the normalized word pair of each row in the files at `path`. An underscore stands for a space."""
    for source in find_sources(path):
        for line_number, cells in read_rows(source):
            words = [normalize_query(cell.replace("_", " ")) for cell in cells if cell]
            if len(words) != 2 or is_number(words[1]):
                cause = "expected just two words, or two phrases separated by a tab"
                raise lexsem.InputError(source, cause, line_number)
            yield words[0], words[1]
