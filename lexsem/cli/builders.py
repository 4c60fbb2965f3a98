"""The commands that build a pack from PPDB or a bitext, align a bitext, and export PPDB rules."""

import sys
from typing import Any

import click

import lexsem
from lexsem.cli import options
from lexsem.cli.output import print_status


def _parse_columns(_context: click.Context, _parameter: click.Parameter, value: str | None) -> tuple[int, ...] | None:
    """Convert the value of `--columns`, such as "2,1", to integers."""
    try:
        return tuple(map(int, value.split(","))) if value else None
    except ValueError:
        raise click.BadParameter("expected two numbers, as in 2,1") from None


_output_option = click.option("-o", "--out", required=True, metavar="PACK", help="The pack to create or replace.")
_pack_language_option = click.option(
    "--lang", metavar="CODE", help="The language to paraphrase.  [default: that of the pack being replaced, or en]"
)
_bitext_argument = click.argument("files", nargs=-1, required=True, metavar="BITEXT...")
_columns_option = click.option(
    "--columns",
    metavar="N,M",
    callback=_parse_columns,
    help="The 1-based column numbers of the English text and its translation.",
)


@click.command("import-ppdb")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@_output_option
@_pack_language_option
@click.option("--min-score", type=float, help="Skip rows with a lower score, on PPDB 2.0's scale of 1 to 5.")
@click.option(
    "--kind", "kinds", multiple=True, metavar="KIND", help="Keep lexical, phrasal or syntactic rules; repeatable."
)
@click.option(
    "--relation", "relations", multiple=True, metavar="NAME", help="Keep rules with this relation; repeatable."
)
@options.quiet
def import_ppdb(out: str, quiet: bool, **arguments: Any) -> None:
    """Build a pack from PPDB 1.0 or 2.0 files."""
    report = lexsem.import_ppdb(out=out, **arguments, progress=not quiet)
    _print_build_summary(report, out)


@click.command("build")
@_bitext_argument
@_output_option
@_pack_language_option
@click.option("--pivot", metavar="CODE", help="The language of the translations, for files that do not specify it.")
@_columns_option
@options.tokenized
@click.option(
    "--links", multiple=True, metavar="FILE", help="Word alignments in Pharaoh format; one file per bitext, in order."
)
@click.option("--swap-links", is_flag=True, help="The alignment files have the foreign index first.")
@click.option("--links-from", type=click.IntRange(0, 1), help="The index base of the alignment files.  [default: 0]")
@click.option("--text", multiple=True, metavar="FILE", help="Extra training text for the pack's vectors; repeatable.")
@click.option("--own-vectors", is_flag=True, help="Train vectors even if the starter pack's could be used.")
@click.option("--vectors", metavar="FILE|PACK", help="Score with these vectors instead of training any.")
@click.option("--min-count", type=int, help="Skip phrases with a lower count.  [default: grows with the input size]")
@click.option("--min-score", type=float, help="Skip paraphrases with a lower score, except each word's best few.")
@click.option("--top", type=int, help="Maximum number of paraphrases per phrase.")
@click.option(
    "--shard-size",
    type=int,
    metavar="CHARACTERS",
    help="Amount of text to align at a time. Smaller shards use less memory but align less accurately.",
)
@click.option(
    "--sentences/--no-sentences",
    default=None,
    help="Store the sentences, for use as examples.  [default: the existing pack's setting, or yes]",
)
@click.option(
    "--cache/--no-cache",
    default=None,
    help="Cache word alignments and intermediate results, to resume from.  "
    "[default: the existing pack's setting, or yes]",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster. Every worker needs access to PACK.")
@options.quiet
def build_pack(out: str, quiet: bool, **arguments: Any) -> None:
    """Build a pack from sentences and their translations.

    A BITEXT is TSV, CSV, lines of `a ||| b`, a pair of Moses files, TMX or gettext.
    """
    report = lexsem.build(out=out, **options.drop_unset(arguments), progress=not quiet)
    _print_build_summary(report, out)


@click.command("align")
@_bitext_argument
@click.option("--lang", default="en", show_default=True, metavar="CODE", help="The language to paraphrase.")
@_columns_option
@options.tokenized
@click.option("--tokens", is_flag=True, help="Print `English ||| foreign ||| links`, to show the indexed tokens.")
@options.quiet
def align_bitext(quiet: bool, **arguments: Any) -> None:
    """Print the word alignments of a bitext.

    Each input line gives one line in Pharaoh format, with the English index first.
    """
    report = lexsem.Report()
    alignment_lines = lexsem.align(**arguments, report=report, progress=not quiet)
    sys.stdout.writelines(line + "\n" for line in alignment_lines)
    sys.stdout.flush()
    print_status(report.format_summary())


@click.command("ppdb")
@options.compressible_output
@options.pack
@options.quiet
def export_ppdb(pack: str | None, out: str, quiet: bool) -> None:
    """Write every rule in PPDB 2.0's format."""
    rule_count = lexsem.export_ppdb(pack, out, progress=not quiet)
    print_status(f"wrote {rule_count:,} rules to {out}")


def _print_build_summary(report: lexsem.Report, output_path: str) -> None:
    print_status(f"wrote {report.rules:,} rules to {output_path}: {report.format_summary()}")
