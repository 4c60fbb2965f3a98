"""The `lexsem substitute` command."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import click

import lexsem
from lexsem.cli import options
from lexsem.cli.formatting import format_heading, format_unknown_word
from lexsem.cli.inputs import STDIN_NAME, read_stdin_lines
from lexsem.cli.output import print_json, print_lines, print_warning
lazy from lexsem.kernels.arrays import batch_by_size

_MAX_BATCH_LINES = 1000
_MAX_BATCH_CHARACTERS = 1 << 22
_SPAN = re.compile(r"(\d+):(\d+)")


class _Query:
    """A sentence and its target, from a line of standard input or, without a `line_number`, from the arguments."""

    def __init__(self, sentence: str, word: str, line_number: int | None = None) -> None:
        self.sentence = sentence
        self.target = _parse_target(sentence, word)
        self.line_number = line_number
        self.is_blank_line = line_number is not None and not sentence and not word

    def get_target_text(self) -> str:
        return self.target if isinstance(self.target, str) else self.sentence[slice(*self.target)]

    def create_error(self, cause: str) -> lexsem.LexsemError:
        """Return the error that reports this query as invalid, with its line number if it has one."""
        if self.line_number is None:
            return lexsem.UsageError(cause)
        if not self.sentence:
            cause = "expected a sentence, a tab and a word"
        return lexsem.InputError(STDIN_NAME, cause, self.line_number)


# `dataclass` evaluates its annotations, but not an alias's value, which would import NumPy for --help.
type _Lexicon = lexsem.Lexicon


@dataclass
class _BatchPrinter:
    """Ranks and prints the substitutes for batches of queries, with the command's options."""

    lexicon: _Lexicon
    pos: str | None
    candidates: tuple[str, ...] | None
    k: int
    method: Any  # a method's name, a context2vec model or None
    promote: bool
    as_json: bool

    def print_batch(self, queries: list[_Query]) -> None:
        """Print each query's substitutes. If a query is invalid, print those before it and then raise its error."""
        non_blank_queries = [query for query in queries if not query.is_blank_line]
        requests = [(query.sentence, query.target, self.pos, self.candidates) for query in non_blank_queries]
        try:
            results = self.lexicon.substitutes_batch(requests, self.k, method=self.method, promote=self.promote)
        except lexsem.RequestError as error:
            invalid_query = non_blank_queries[error.place]
            self.print_batch(queries[: queries.index(invalid_query)])
            raise invalid_query.create_error(error.cause) from None
        substitutes_by_query = dict(zip(non_blank_queries, results, strict=True))
        for query in queries:
            self._print_substitutes(query.get_target_text(), substitutes_by_query.get(query, []))

    def _print_substitutes(self, word: str, substitutes: list[lexsem.Substitute]) -> None:
        if self.as_json:
            print_json(substitutes)
        elif substitutes:
            print_lines(_format_substitutes(word, substitutes))
        if word and self.k and not substitutes:
            print_warning(format_unknown_word(self.lexicon, word))


@click.command(
    "substitute",
    epilog="WORD may be a character span, such as 9:15. "
    "Without arguments, each line of standard input is a sentence, a tab and a word.",
)
@click.argument("texts", nargs=-1, metavar="[SENTENCE WORD]")
@options.pos
@click.option("-k", type=click.IntRange(0), default=10, show_default=True, help="Maximum number of substitutes.")
@click.option(
    "-c", "--candidate", "candidates", multiple=True, metavar="WORD", help="Rank only these candidates; repeatable."
)
@click.option(
    "--method", metavar="NAME", help="Ranking method: learned, addcos, baladdcos, mult or balmult.  [default: learned]"
)
@options.encoder
@click.option("--context2vec", metavar="FILE", help="Rank with a model from train-context2vec.")
@click.option("--promote", is_flag=True, help="Move the substitutes of the best-fitting sense to the top.")
@options.pack
@options.vectors
@options.as_json
def list_substitutes(
    texts: tuple[str, ...],
    pos: str | None,
    k: int,
    candidates: tuple[str, ...],
    method: str | None,
    encoder: str | None,
    context2vec: str | None,
    promote: bool,
    pack: str | None,
    vectors: str | None,
    as_json: bool,
) -> None:
    """List substitutes for a word in a sentence, best first."""
    if encoder and len(texts) == 1:  # In `--encoder SENTENCE WORD`, Click parses the sentence as the model's name.
        texts = (encoder, *texts)
        encoder = ""
    selected_rankers = [encoder is not None, bool(context2vec), method not in (None, "encoder")]
    if selected_rankers.count(True) > 1:
        raise click.UsageError("--encoder, --context2vec and --method are mutually exclusive")
    if len(texts) not in (0, 2) or (not texts and sys.stdin.isatty()):
        raise click.UsageError("expected a SENTENCE and a WORD, each in quotes if it contains spaces")
    lexicon = lexsem.load(pack, vectors, options.parse_encoder(encoder))
    ranking_method = lexsem.Context2Vec.load(context2vec) if context2vec else method
    printer = _BatchPrinter(lexicon, pos, candidates or None, k, ranking_method, promote, as_json)
    queries = _read_queries(texts)
    for batch in batch_by_size(queries, lambda query: len(query.sentence), _MAX_BATCH_LINES, _MAX_BATCH_CHARACTERS):
        printer.print_batch(batch)


def _read_queries(arguments: tuple[str, ...]) -> Iterator[_Query]:
    """Yield the query of the two `arguments`, or else a query for each line of standard input."""
    if arguments:
        sentence, word = arguments
        yield _Query(sentence, word)
        return
    for line_number, line in enumerate(read_stdin_lines(), 1):
        # The sentence keeps its leading spaces, because the offsets of a span include them.
        sentence, _, word = line.rstrip().rpartition("\t")
        yield _Query(sentence, word.strip(), line_number)


def _parse_target(sentence: str, word: str) -> str | tuple[int, int]:
    """Return `word` as a span if it has the form START:END and does not occur in `sentence`, or else unchanged."""
    match = _SPAN.fullmatch(word)
    if match and word not in sentence:
        return int(match[1]), int(match[2])
    return word


def _format_substitutes(word: str, substitutes: list[lexsem.Substitute]) -> Iterator[str]:
    """Yield a heading, and a line with each substitute's score, text and sense."""
    yield format_heading(word)
    text_width = max(len(substitute.text) for substitute in substitutes)
    for substitute in substitutes:
        sense_label = click.style(f"sense: {substitute.sense}", dim=True) if substitute.sense else ""
        yield f"  {substitute.score:.2f}  {substitute.text:{text_width}}  {sense_label}".rstrip()
