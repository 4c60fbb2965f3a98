"""The commands that look up words: paraphrases, senses, similarity, neighbours and explain."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import click

import lexsem
from lexsem.cli import options
from lexsem.cli.formatting import (
    format_entries,
    format_heading,
    format_paraphrases,
    format_senses,
    format_spelling_hint,
    format_unknown_word,
)
from lexsem.cli.inputs import STDIN_NAME, read_inputs, should_read_stdin, split_fields
from lexsem.cli.output import print_json, print_lines, print_similarity, print_warning

_WORDS_EPILOG = "Put a phrase in quotes. Without WORD, each line of standard input is one word or phrase."

_words_argument = click.argument("words", nargs=-1, metavar="[WORD]...")
_paraphrase_count_option = click.option(
    "-k", type=click.IntRange(0), default=20, show_default=True, help="Maximum number of paraphrases."
)
_stored_option = click.option(
    "--stored", is_flag=True, help="Use the rows stored for this exact word form, without lemmatizing."
)
_example_count_option = click.option(
    "--examples",
    "example_count",
    type=click.IntRange(0),
    default=2,
    show_default=True,
    help="Number of example sentences per sense, if the pack stores sentences.",
)


@click.command("paraphrases", epilog=_WORDS_EPILOG)
@_words_argument
@options.pos
@_paraphrase_count_option
@click.option("--relation", "relations", multiple=True, metavar="NAME", help="Keep this PPDB relation; repeatable.")
@_stored_option
@options.pack
@options.as_json
def list_paraphrases(
    words: tuple[str, ...],
    pos: str | None,
    k: int,
    relations: tuple[str, ...],
    stored: bool,
    pack: str | None,
    as_json: bool,
) -> None:
    """List a word's paraphrases, best first."""
    lexicon = lexsem.load(pack)
    for word in read_inputs(words):
        paraphrases = lexicon.paraphrases(word, pos, k, relations=relations or None, lemmas=not stored)
        _print_results(lexicon, word, pos, paraphrases, format_paraphrases, as_json)


@click.command("senses", epilog=_WORDS_EPILOG)
@_words_argument
@options.pos
@click.option("--all", "all_lemmas", is_flag=True, help="Cluster every lemma in the pack, using all cores.")
@click.option(
    "--method", metavar="NAME", help="Clustering method: learned, spectral, hgfc or semclust.  [default: learned]"
)
@click.option(
    "--similarity",
    metavar="NAME",
    help="Similarity measure: paraphrase, paraphrase-cosine, paraphrase-js, vectors or translation.",
)
@click.option("--silhouette", metavar="NAME", help="The similarity measure that selects the number of senses.")
@click.option("--entailment", is_flag=True, help="Weight the similarity by 1 - P(Independent).")
@_stored_option
@_example_count_option
@options.pack
@options.as_json
def list_senses(
    words: tuple[str, ...],
    pos: str | None,
    all_lemmas: bool,
    stored: bool,
    example_count: int,
    pack: str | None,
    as_json: bool,
    **clustering_options: Any,
) -> None:
    """Cluster a word's paraphrases by sense.

    The most frequent sense comes first.
    """
    if all_lemmas:
        if words or stored or (example_count and _is_set_by_user("example_count")):
            raise click.UsageError("--all cannot be combined with WORD, --stored or --examples")
        _print_inventories(lexsem.load(pack).all_senses(pos, **clustering_options), as_json)
        return
    lexicon = lexsem.load(pack)
    if not lexicon.pack.has_part("sentences"):
        example_count = 0
    for word in read_inputs(words):
        senses = lexicon.senses(word, pos, lemmas=not stored, examples=example_count, **clustering_options)
        _print_results(lexicon, word, pos, senses, format_senses, as_json)


def _is_set_by_user(parameter_name: str) -> bool:
    """Return whether the running command's parameter was set explicitly, even if to its default value."""
    return click.get_current_context().get_parameter_source(parameter_name) != click.core.ParameterSource.DEFAULT


def _print_inventories(inventories: Iterable[lexsem.Inventory], as_json: bool) -> None:
    for inventory in inventories:
        if as_json:
            print_json(inventory)
        else:
            print_lines(format_senses(inventory.lemma, inventory.senses))


@click.command(
    "similarity", epilog="Without WORD, each line of standard input is two words, or two phrases separated by a tab."
)
@click.argument("words", nargs=-1, metavar="[WORD WORD]")
@options.pos
@options.pack
@options.vectors
@options.as_json
def score_similarity(
    words: tuple[str, ...], pos: str | None, pack: str | None, vectors: str | None, as_json: bool
) -> None:
    """Print the semantic similarity of two words.

    The score is between 0 and 1, or nan if either word is unknown.
    """
    lexicon = lexsem.load(pack, vectors)
    for fields in _read_similarity_rows(words):
        pair = fields[:2]
        score = lexicon.similarity(pair[0], pair[1], pos) if pair else math.nan
        print_similarity(score, fields, as_json)
        if math.isnan(score):
            for word in pair:
                if math.isnan(lexicon.similarity(word, word, pos)):  # NaN only if the word is unknown
                    print_warning(format_unknown_word(lexicon, word))


def _read_similarity_rows(arguments: tuple[str, ...]) -> Iterator[Sequence[str]]:
    """Yield the two `arguments`, or else the fields of each line of standard input. A blank line has no fields.

    A line may have more than two fields if the last is a number, as in a data set of rated word pairs.
    """
    if len(arguments) == 2:
        yield arguments
        return
    if not should_read_stdin(arguments):
        raise click.UsageError("expected two words; put a phrase in quotes")
    for line_number, line in enumerate(read_inputs(arguments), 1):
        fields = split_fields(line)
        has_rating = len(fields) > 2 and re.fullmatch(r"[\d.]+", fields[-1].strip())
        if len(fields) not in (0, 2) and not has_rating:
            raise lexsem.InputError(STDIN_NAME, "expected two words, or two phrases separated by a tab", line_number)
        yield fields


@click.command("neighbours", epilog=_WORDS_EPILOG)
@_words_argument
@click.option("-k", type=click.IntRange(0), default=10, show_default=True, help="Maximum number of neighbours.")
@options.pack
@options.vectors
@options.as_json
def list_neighbours(words: tuple[str, ...], k: int, pack: str | None, vectors: str | None, as_json: bool) -> None:
    """List the words with the nearest vectors.

    Standard input is read to its end and processed as one batch.
    """
    lexicon = lexsem.load(pack, vectors)
    query_words = list(read_inputs(words))
    for word, neighbours in zip(query_words, lexicon.vectors.neighbours(query_words, k), strict=True):
        if as_json:
            print_json(neighbours)
        elif neighbours:
            lines = [f"  {neighbour.cosine:.2f}  {neighbour.text}" for neighbour in neighbours]
            print_lines([format_heading(word), *lines])
        if word and k and not neighbours:
            print_warning(f"no vector for {word!r}{format_spelling_hint(lexicon, word)}")


@click.command("explain", epilog=_WORDS_EPILOG)
@_words_argument
@options.pos
@_paraphrase_count_option
@_example_count_option
@options.pack
@options.as_json
def explain_words(
    words: tuple[str, ...], pos: str | None, k: int, example_count: int, pack: str | None, as_json: bool
) -> None:
    """Show a word's paraphrases, senses and translations.

    There is one entry for each part of speech.
    """
    lexicon = lexsem.load(pack)
    for word in read_inputs(words):
        entries = lexicon.explain(word, pos, k, examples=example_count)
        _print_results(lexicon, word, pos, entries, format_entries, as_json)


def _print_results[T](
    lexicon: lexsem.Lexicon,
    word: str,
    pos: str | None,
    results: list[T],
    format_results: Callable[[str, list[T]], Iterable[str]],
    as_json: bool,
) -> None:
    """Print the `results` for `word` as JSON or through `format_results`, and warn if there are none."""
    if as_json:
        print_json(results)
    elif results:
        print_lines(format_results(word, results))
    if word and not results:
        print_warning(_explain_missing_results(lexicon, word, pos))


def _explain_missing_results(lexicon: lexsem.Lexicon, word: str, pos: str | None) -> str:
    """Return the message for a `word` without results. It suggests another spelling or part of speech if it can."""
    paraphrases = lexicon.paraphrases(word, k=1)
    if not paraphrases:
        return format_unknown_word(lexicon, word)
    pos_hint = f"; it is known with --pos {paraphrases[0].pos}" if pos else ""
    return f"nothing for {word!r}{pos_hint}"
