"""The commands that train, specialize and export word vectors."""

from typing import Any

import click

import lexsem
from lexsem.cli import options
from lexsem.cli.output import print_status
lazy from lexsem.vectors.storage import check_vectors_output

_output_option = click.option(
    "-o", "--out", required=True, metavar="FILE|PACK", help="Output file, or a pack if the name has no suffix."
)
_format_option = click.option(
    "--format",
    metavar="NAME",
    help="Output format: word2vec, binary, glove, fasttext or pack.  [default: inferred from the file name]",
)
_threads_option = click.option(
    "--threads", type=int, help="Number of threads. With 1, the result is reproducible.  [default: all cores]"
)


@click.command("train")
@click.argument("files", nargs=-1, required=True, metavar="TEXT...")
@_output_option
@_format_option
@click.option("--method", metavar="NAME", help="Training method: pseudofit or sgns (skip-gram).  [default: pseudofit]")
@click.option("--variant", metavar="NAME", help="Pseudofit variant, such as max or max+fus-max-pool.  [default: base]")
@click.option("--pos", metavar="POS,...", help="Create pseudo-senses only for these parts of speech.  [default: all]")
@click.option("--dim", type=int, help="Vector dimension.  [default: 300]")
@click.option("--window", type=int, help="Number of context words on each side.  [default: 5]")
@click.option("--negative", type=int, help="Number of negative samples per pair.  [default: 10]")
@click.option(
    "--sample", type=float, help="Subsample words above this relative frequency.  [default: depends on the text size]"
)
@click.option("--epochs", type=int, help="Number of passes over the text.  [default: 5, or more for a small text]")
@click.option("--min-count", type=int, help="Skip words with a lower count.  [default: 5]")
@options.tokenized
@click.option("--lower/--keep-case", default=None, help="Lowercase the text.  [default: lower, unless --tokenized]")
@click.option("--lemmatize", is_flag=True, help="Train on English lemmas instead of inflected words.")
@click.option("--pairs", is_flag=True, help="Each input line is a word and a context, as for word2vecf.")
@click.option("--lang", metavar="CODE", help="The text's language.  [default: the pack's, or en]")
@options.seed
@_threads_option
@options.quiet
def train_vectors(out: str, quiet: bool, **arguments: Any) -> None:
    """Train word vectors on text.

    The text has one sentence or paragraph per line. If the output is an existing pack, its other parts are preserved.
    """
    vectors = lexsem.train_vectors(out=out, **options.drop_unset(arguments), progress=not quiet)
    _print_vectors_summary(vectors, out)


@click.command("specialize")
@click.argument("vectors", metavar="VECTORS")
@_output_option
@_format_option
@click.option(
    "--method", metavar="NAME", help="Specialization method: paragram, retrofit or counterfit.  [default: paragram]"
)
@click.option("--min-score", type=float, help="Ignore paraphrases with a lower score.  [default: 3]")
@_threads_option
@options.pack
@options.quiet
def specialize_vectors(
    vectors: str, out: str, format: str | None, pack: str | None, quiet: bool, **arguments: Any
) -> None:
    """Specialize word vectors with a pack's paraphrases.

    The vectors of paraphrases move closer together, and those of antonyms further apart.
    """
    check_vectors_output(out, format)
    specialized_vectors = lexsem.load(pack).specialize(vectors, **options.drop_unset(arguments), progress=not quiet)
    specialized_vectors.save(out, format)
    _print_vectors_summary(specialized_vectors, out)


@click.command("word2vec")
@click.option(
    "-o", "--out", required=True, metavar="FILE", help="Output file, binary if it ends in .bin; it may be compressed."
)
@click.option(
    "--format",
    type=click.Choice(["word2vec", "binary", "glove", "fasttext"]),
    help="Output format.  [default: inferred from the file name]",
)
@click.option(
    "--matrix",
    type=click.Choice(["vectors", "plain", "contexts"]),
    default="vectors",
    show_default=True,
    help="The matrix to export.",
)
@options.pack
@options.vectors
def export_word2vec(out: str, format: str | None, matrix: str, pack: str | None, vectors: str | None) -> None:
    """Write a pack's vectors for gensim and other tools."""
    word_vectors = lexsem.load(pack, vectors).vectors
    vectors_by_matrix = {"vectors": word_vectors, "plain": word_vectors.plain, "contexts": word_vectors.contexts}
    selected_vectors = vectors_by_matrix[matrix]
    if selected_vectors is None:
        raise lexsem.UsageError("these vectors have no context matrix; `lexsem train -o PACK` stores one")
    file_name = out.rpartition("/")[2]
    if format is None and "." not in file_name:  # `save` would write a pack for a name without a suffix
        format = "word2vec"
    selected_vectors.save(out, format)
    _print_vectors_summary(selected_vectors, out)


def _print_vectors_summary(vectors: lexsem.Vectors, output_path: str) -> None:
    print_status(f"wrote {len(vectors):,} vectors of {vectors.dim} dimensions to {output_path}")
