"""The commands that compare and order adjectives by intensity, and that mine and export the evidence for it."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import click

import lexsem
from lexsem.cli import options
from lexsem.cli.formatting import format_heading, format_spelling_hint
from lexsem.cli.inputs import read_inputs, read_pairs, should_read_stdin
from lexsem.cli.output import print_json, print_lines, print_status, print_warning

_LIST_DELIMITER = "[\t,;]"


def _add_intensity_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add `--method`, `--socal`, `--pack` and `--json` to `command`."""
    method_option = click.option(
        "--method",
        metavar="SOURCE[+SOURCE]...",
        help="Evidence sources to back off through, in order: socal, patterns, paraphrases, extremeness, frequency "
        "or encoder.  [default: combine all]",
    )
    socal_option = click.option(
        "--socal", metavar="FILE", help="Your copy of the SO-CAL adjective lexicon, or any list of words with scores."
    )
    return method_option(socal_option(options.pack(options.as_json(command))))


@click.command(
    "compare", epilog="Without WORD, each line of standard input is two adjectives, or two phrases separated by a tab."
)
@click.argument("words", nargs=-1, metavar="[WORD WORD]")
@_add_intensity_options
def compare_adjectives(
    words: tuple[str, ...], method: str | None, socal: str | None, pack: str | None, as_json: bool
) -> None:
    """Show which of two adjectives is stronger, and why."""
    lexicon = lexsem.load(pack, socal=socal)
    for pair in read_pairs(words, _split_adjectives, "two adjectives"):
        comparison = lexicon.compare(*pair, method=method) if pair else None
        if as_json:
            print_json(comparison)
        elif comparison:
            print_lines(_format_comparison(pair, comparison))


def _format_comparison(pair: list[str], comparison: lexsem.Comparison) -> Iterator[str]:
    """Yield a heading such as `good < great  1.2`, and a line for each piece of evidence."""
    if comparison.score > 0:
        operator = "<"
    elif comparison.score < 0:
        operator = ">"
    elif comparison.relation == "same":
        operator = "="
    else:
        operator = "|"
    heading = click.style(f" {operator} ".join(pair), bold=True)
    yield f"{heading}  {comparison.score:.3g}" if comparison.score else heading
    for description in comparison.evidence:
        yield f"  {description}"


@click.command(
    "scale", epilog="Without WORD, each line of standard input is one list, delimited by commas, tabs or spaces."
)
@click.argument("words", nargs=-1, metavar="[WORD]...")
@click.option("--tie", type=float, metavar="SCORE", help="Favour a tie for a pair with a lower score than this.")
@click.option(
    "--time-limit", type=float, default=10, show_default=True, metavar="SECONDS", help="Solver time limit per scale."
)
@_add_intensity_options
def order_adjectives(
    words: tuple[str, ...], socal: str | None, pack: str | None, as_json: bool, **arguments: Any
) -> None:
    """Order adjectives from weakest to strongest.

    Given a single adjective, find its whole scale.
    """
    lexicon = lexsem.load(pack, socal=socal)
    for adjectives in _read_adjective_lists(words):
        scale = lexicon.scale(adjectives[0] if len(adjectives) == 1 else adjectives, **arguments)
        if as_json:
            print_json({"groups": scale, **vars(scale)})
        elif scale:
            print_lines(_format_scale(scale))
        for word in scale.unknown:
            _warn_of_missing_result(lexicon, word, f"no evidence for {word!r}")
        if not scale.optimal:
            print_warning("the solver reached its time limit, so a better order may exist; raise --time-limit")


def _read_adjective_lists(arguments: tuple[str, ...]) -> Iterable[list[str]]:
    """Return `arguments` as a single list, or else a list for each line of standard input."""
    if should_read_stdin(arguments):
        return map(_split_adjectives, read_inputs(arguments))
    # The trailing comma prevents a single quoted phrase from being split at its spaces.
    return [_split_adjectives(",".join(arguments) + ",")]


def _split_adjectives(line: str) -> list[str]:
    """Split `line` at tabs, commas and semicolons, or at spaces if it has none of those. Drop empty fields."""
    delimiter = _LIST_DELIMITER if re.search(_LIST_DELIMITER, line) else " "
    return [field.strip() for field in re.split(delimiter, line) if field.strip()]


def _format_scale(scale: lexsem.Scale) -> Iterator[str]:
    """Yield a line such as `freezing > cold  |  warm < hot = boiling`, and one for the unrelated words."""
    excluded_words = {*scale.unrelated, *scale.unknown}
    lower_half = " > ".join(_format_tied_groups(scale[: scale.middle], excluded_words))
    upper_half = " < ".join(_format_tied_groups(scale[scale.middle :], excluded_words))
    scale_line = "  |  ".join(half for half in (lower_half, upper_half) if half)
    if scale_line:
        yield scale_line
    if scale.unrelated:
        label = "on another scale" if scale_line else "no scale is shared by"
        yield f"{label}: {', '.join(scale.unrelated)}"


def _format_tied_groups(groups: list[list[str]], excluded_words: set[str]) -> Iterator[str]:
    """Yield each group as `hot = boiling`, without `excluded_words`. Skip a group that has no other words."""
    for group in groups:
        if words := [word for word in group if word not in excluded_words]:
            yield " = ".join(words)


def _create_scale_neighbour_command(direction: str) -> click.Command:
    """Create the command named `direction`, "stronger" or "weaker", which calls the `Lexicon` method of that name."""

    @click.command(direction, help=f"List {direction} adjectives, closest in meaning first.")
    @click.argument("words", nargs=-1, metavar="[WORD]...")
    @click.option("-k", type=click.IntRange(0), default=10, show_default=True, help="Maximum number of adjectives.")
    @_add_intensity_options
    def list_scale_neighbours(
        words: tuple[str, ...], k: int, method: str | None, socal: str | None, pack: str | None, as_json: bool
    ) -> None:
        lexicon = lexsem.load(pack, socal=socal)
        find_adjectives = lexicon.stronger if direction == "stronger" else lexicon.weaker
        for word in read_inputs(words):
            adjectives = find_adjectives(word, k, method=method)
            if as_json:
                print_json(adjectives)
            elif adjectives:
                lines = [f"  {adjective.score:8.3g}  {adjective.text}" for adjective in adjectives]
                print_lines([format_heading(word), *lines])
            if word and k and not adjectives:
                _warn_of_missing_result(lexicon, word, f"nothing {direction} than {word!r}")

    return list_scale_neighbours


list_stronger = _create_scale_neighbour_command("stronger")
list_weaker = _create_scale_neighbour_command("weaker")


def _warn_of_missing_result(lexicon: lexsem.Lexicon, word: str, message_if_known: str) -> None:
    """Warn that `word` is not a known adjective, or print `message_if_known` if it is one."""
    if lexicon.scale([word]).unknown:
        print_warning(f"{word!r} is not a known adjective{format_spelling_hint(lexicon, word)}")
    else:
        print_warning(message_if_known)


@click.command(
    "answer",
    epilog="Put each argument in quotes. Without them, each line of standard input is a question, a tab and an answer.",
)
@click.argument("texts", nargs=-1, metavar="[QUESTION ANSWER]")
@_add_intensity_options
def interpret_answers(
    texts: tuple[str, ...], method: str | None, socal: str | None, pack: str | None, as_json: bool
) -> None:
    """Classify an indirect answer as yes or no.

    QUESTION and ANSWER may also be two bare adjectives.
    """
    lexicon = lexsem.load(pack, socal=socal)
    for pair in read_pairs(texts, _split_question_and_answer, "a question and its answer"):
        answer = lexicon.answer(*pair, method=method) if pair else None
        if as_json:
            print_json(answer)
        else:
            click.echo(_format_answer(answer) if answer else "")


def _split_question_and_answer(line: str) -> list[str]:
    """Split `line` at its first tab. Without a tab, the answer is empty."""
    question, _, answer = line.partition("\t")
    return [question, answer]


def _format_answer(answer: lexsem.Answer) -> str:
    """Return the label, a tab, the adjectives that were compared if there are any, and the first evidence."""
    if not answer.asked:
        return f"{answer.label}\t{answer.evidence[0]}"
    negation = "not " if answer.negated else ""
    return f"{answer.label}\t{answer.asked}? {negation}{answer.answered}: {answer.evidence[0]}"


@click.command("mine")
@click.argument("files", nargs=-1, required=True, metavar="TEXT...")
@click.option("-o", "--out", required=True, metavar="PACK", help="The pack to add the counts to; it may be new.")
@click.option("--ngrams", is_flag=True, help="Each input line is an n-gram, a tab and its count.")
@options.quiet
def mine_patterns(files: tuple[str, ...], out: str, ngrams: bool, quiet: bool) -> None:
    """Count intensity patterns in English text.

    An example of such a pattern is "good but not great".
    """
    report = lexsem.mine_patterns(files, out, ngrams=ngrams, progress=not quiet)
    print_status(f"wrote {report.rules:,} matches to {out}: {report.format_summary()}")


@click.command("jjgraph")
@options.compressible_output
@options.pack
def export_jjgraph(out: str, pack: str | None) -> None:
    """Write the adjective intensity graph as GraphML.

    Each edge is a paraphrase of the form `adverb adjective <-> adjective`.
    """
    graph = lexsem.load(pack).jjgraph
    graph.save(out)
    print_status(f"wrote {len(graph.edges):,} edges to {out}")
