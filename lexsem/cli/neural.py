"""The commands that need the `neural` extra."""

import math
import sys
from typing import Any

import click

import lexsem
from lexsem.cli import options
from lexsem.cli.formatting import format_example, format_heading, format_unknown_word
from lexsem.cli.inputs import read_inputs, read_pairs, split_fields
from lexsem.cli.output import print_json, print_similarity, print_status, print_warning
lazy from lexsem.io.discovery import find_sources
lazy from lexsem.neural.weights import check_weights_output

_output_option = click.option(
    "-o", "--out", required=True, metavar="FILE", help="Output file, whose name must end in .safetensors."
)
_encoder_option = click.option(
    "--encoder",
    metavar="MODEL",
    help="A model's name on the Hugging Face Hub, or its directory.  [default: RoBERTa base]",
)


@click.command("induce", epilog="Without FILE, standard input is read. Lines that do not contain WORD are skipped.")
@click.argument("word")
@click.argument("files", nargs=-1, metavar="[FILE]...")
@options.pos
@click.option("-k", type=click.IntRange(1), help="Number of clusters.  [default: chosen automatically]")
@click.option("--method", metavar="NAME", help="Clustering method: contexts or paraphrases.  [default: contexts]")
@click.option(
    "--examples",
    "example_count",
    type=click.IntRange(0),
    default=3,
    show_default=True,
    help="Number of sentences to show per cluster.",
)
@_encoder_option
@options.pack
@options.as_json
@options.quiet
def induce_senses(
    word: str,
    files: tuple[str, ...],
    example_count: int,
    encoder: str | None,
    pack: str | None,
    as_json: bool,
    quiet: bool,
    **arguments: Any,
) -> None:
    """Cluster a word's occurrences by sense.

    The input has one sentence per line.
    """
    if not files and sys.stdin.isatty():
        raise click.UsageError("missing FILE; pass it as an argument, or pipe in one sentence per line")
    lines = [line for source in find_sources(files or "-") for line in source.read_lines()]
    spans_by_line = _find_occurrences(word, lines)
    line_indices = list(spans_by_line)
    occurrences = [(lines[index], span) for index, span in spans_by_line.items()]
    lexicon = lexsem.load(pack, encoder=encoder or True)
    senses = lexicon.induce(word, occurrences, **arguments, progress=not quiet)
    for sense_number, sense in enumerate(senses, 1):
        member_indices = [line_indices[member] for member in sense.members]
        if as_json:
            uses = [
                {"line": index + 1, "sentence": lines[index], "span": spans_by_line[index]} for index in member_indices
            ]
            print_json({"label": sense.label, "words": sense.words, "uses": uses})
        else:
            click.echo(f"{sense_number:3}. {len(member_indices):4}  {', '.join(sense.words) or sense.label}")
            for index in member_indices[:example_count]:
                click.echo(format_example(lines[index], spans_by_line[index]))


def _find_occurrences(word: str, lines: list[str]) -> dict[int, tuple[int, int]]:
    """Return the span of `word` by line index. Warn of non-blank lines without it, and fail if no line has it."""
    spans_by_line = lexsem.find_uses(word, lines)
    if not spans_by_line:
        raise lexsem.UsageError(f"no line contains the word {word!r}")
    non_blank_count = sum(1 for line in lines if line.strip())
    if skipped_count := non_blank_count - len(spans_by_line):
        print_warning(f"skipped {skipped_count:,} lines without {word!r}")
    return spans_by_line


@click.command("train-context2vec")
@click.argument("files", nargs=-1, required=True, metavar="TEXT...")
@_output_option
@click.option("--dim", type=int, help="Dimension of the vectors and of each LSTM.  [default: 200]")
@click.option("--epochs", type=float, help="Number of passes over the text; it may be fractional.  [default: 1]")
@click.option("--min-count", type=int, help="Treat words with a lower count as unknown.  [default: 5]")
@options.tokenized
@click.option("--lang", metavar="CODE", help="The text's language.  [default: en]")
@options.seed
@options.quiet
def train_context2vec(out: str, quiet: bool, **arguments: Any) -> None:
    """Train a context2vec model on text.

    Use the model with `substitute --context2vec`.
    """
    model = lexsem.train_context2vec(out=out, **options.drop_unset(arguments), progress=not quiet)
    print_status(f"wrote a model of {len(model.words):,} words to {out}")


@click.group("sense-vectors")
def sense_vectors() -> None:
    """Build and query vectors of word senses.

    A word has one vector for the sense of each of its paraphrases.
    """


@sense_vectors.command("build", epilog="Without WORD, each line of standard input is one word.")
@click.argument("words", nargs=-1, metavar="[WORD]...")
@_output_option
@options.pos
@click.option("-k", type=int, help="Maximum number of paraphrases per word.  [default: 10]")
@click.option("--sentences", type=int, help="Maximum number of sentences per paraphrase.  [default: 10]")
@_encoder_option
@click.option("--pack", required=True, metavar="PACK", help="A pack that was built from a bitext.")
@options.quiet
def build_sense_vectors(
    words: tuple[str, ...], out: str, pack: str, encoder: str | None, quiet: bool, **arguments: Any
) -> None:
    """Average each word's hidden states over its best examples."""
    check_weights_output(out)
    requested_words = [word for word in read_inputs(words) if word]
    lexicon = lexsem.load(pack, encoder=encoder or True)
    vectors = lexicon.sense_vectors(requested_words, **options.drop_unset(arguments), progress=not quiet)
    for word in requested_words:
        if math.isnan(vectors.similarity(word, word)):  # NaN only if the word has no vector
            print_warning(format_unknown_word(lexicon, word))
    if not vectors.keys:
        raise lexsem.UsageError("no WORD has a sense vector, so there is nothing to write")
    vectors.save(out)
    print_status(f"wrote {len(vectors.keys):,} vectors to {out}")


@sense_vectors.command("neighbours")
@click.argument("file")
@click.argument("word")
@click.argument("paraphrase", required=False)
@options.pos
@click.option("-k", type=click.IntRange(0), default=10, show_default=True, help="Maximum number of neighbours.")
@options.as_json
def list_sense_neighbours(file: str, word: str, paraphrase: str | None, pos: str | None, k: int, as_json: bool) -> None:
    """List the nearest neighbours of a word's sense.

    Without PARAPHRASE, list the words nearest to WORD.
    """
    vectors = lexsem.SenseVectors.load(file)
    vectors.vector(word, paraphrase, pos)  # raises if the word or the sense is unknown
    neighbours = vectors.neighbours(word, paraphrase, pos, k)
    if as_json:
        print_json(neighbours)
        return
    click.echo(_format_sense_name(format_heading(word), paraphrase))
    for neighbour in neighbours:
        click.echo(f"  {neighbour.cosine:.2f}  {_format_sense_name(neighbour.word, neighbour.paraphrase)}")


def _format_sense_name(word: str, paraphrase: str | None) -> str:
    return f"{word}, as in {paraphrase}" if paraphrase else word


@sense_vectors.command(
    "similarity", epilog="Without WORD, each line of standard input is two words, or two phrases separated by a tab."
)
@click.argument("file")
@click.argument("words", nargs=-1, metavar="[WORD WORD]")
@options.pos
@click.option("--method", metavar="NAME", help="Similarity measure: best, mean or type.  [default: best]")
@options.as_json
def score_sense_similarity(
    file: str, words: tuple[str, ...], pos: str | None, method: str | None, as_json: bool
) -> None:
    """Print the cosine similarity of two words' nearest senses.

    The result is nan if either word is unknown.
    """
    vectors = lexsem.SenseVectors.load(file)
    for pair in read_pairs(words, split_fields, "two words"):
        score = vectors.similarity(pair[0], pair[1], pos, method=method) if pair else math.nan
        print_similarity(score, pair, as_json)


@click.group()
def hypernyms() -> None:
    """Train and apply a classifier of hypernymy in context."""


@hypernyms.command("train")
@click.argument("pairs", nargs=-1, required=True, metavar="PAIRS...")
@_output_option
@_encoder_option
@click.option("--layers", type=int, help="Number of the encoder's last layers to fine-tune.  [default: 4]")
@click.option("--epochs", type=int, help="Number of passes over the pairs.  [default: 1]")
@options.seed
@options.quiet
def train_hypernyms(out: str, quiet: bool, **arguments: Any) -> None:
    """Train the classifier on labelled word pairs.

    PAIRS is WHiC (Word Hypernyms in Context), Shwartz & Dagan's data set, or the output of `export hypernyms`, of
    which the training split is used.
    """
    lexsem.train_hypernyms(out=out, **options.drop_unset(arguments), progress=not quiet)
    print_status(f"wrote a classifier to {out}")


@hypernyms.command("predict")
@click.argument("model")
@click.argument("texts", nargs=-1, metavar="[SENTENCE WORD SENTENCE WORD]")
@click.option(
    "--pairs",
    "files",
    multiple=True,
    metavar="FILE",
    help='Word pairs in one of the training formats; "-" reads a table from standard input.',
)
@options.as_json
@options.quiet
def predict_hypernyms(model: str, texts: tuple[str, ...], files: tuple[str, ...], as_json: bool, quiet: bool) -> None:
    """Predict whether the second word is a hypernym of the first.

    Each word has the sense in which its sentence uses it.
    """
    pairs = _read_pairs_to_classify(texts, files)
    predictions = lexsem.HypernymClassifier.load(model).predict_batch(pairs, progress=not quiet)
    for pair, prediction in zip(pairs, predictions, strict=True):
        word, other_word = (request.text for request in pair.to_requests())
        if as_json:
            print_json({"word": word, "other": other_word, **vars(prediction)})
        else:
            label = "yes" if prediction.label else "no"
            click.echo(f"{label}\t{prediction.score:.2f}\t{word}\t{other_word}")


def _read_pairs_to_classify(texts: tuple[str, ...], files: tuple[str, ...]) -> list[lexsem.WordPair]:
    """Return the pairs in `files`, or the single pair of the four `texts`. Exactly one of the two must be given."""
    if files and not texts:
        return lexsem.read_word_pairs(files)
    if len(texts) == 4 and not files:
        sentence, word, other_sentence, other_word = texts
        return [lexsem.WordPair.from_arguments(sentence, word, other_sentence, other_word)]
    raise click.UsageError("expected either the four arguments SENTENCE WORD SENTENCE WORD, or --pairs")
