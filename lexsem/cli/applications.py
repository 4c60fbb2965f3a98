"""The commands for data augmentation, search synonyms, downloads and the explorer."""

import sys
from typing import Any

import click

import lexsem
from lexsem.cli import options
from lexsem.cli.output import print_status, print_warning
lazy from lexsem.io.word_lists import read_word_lists
lazy from lexsem.web.server import run_server

_MAX_WORDS_IN_WARNING = 10


@click.command("augment", epilog="Without FILE, standard input is read. A table must have a header row.")
@click.argument("file", default="-")
@click.option(
    "-o", "--out", default="-", metavar="FILE", help="Output file, in the input's format.  [default: standard output]"
)
@click.option(
    "--format",
    type=click.Choice(["text", "csv", "tsv", "jsonl"]),
    help="Input format.  [default: inferred from the file name, or else the content]",
)
@click.option("--column", metavar="NAME", help="The column or JSON key that contains the text.  [default: text]")
@click.option("--rate", type=float, default=0.15, show_default=True, help="The fraction of words to replace.")
@click.option("--seed", type=int, default=0, show_default=True, help="Random seed.")
@click.option("--protect", multiple=True, metavar="WORD", help="Never replace this word or phrase; repeatable.")
@click.option("--protect-file", metavar="FILE", help="Words and phrases to protect, one per line.")
@click.option("--edits", metavar="FILE", help="Write each edit to this file as a line of JSON.")
@options.pack
@options.quiet
def augment_file(
    file: str, pack: str | None, protect: tuple[str, ...], protect_file: str | None, quiet: bool, **arguments: Any
) -> None:
    """Replace some words with synonyms that fit the context."""
    if file == "-" and sys.stdin.isatty():
        raise click.UsageError("missing FILE; pass it as an argument, or pipe in text")
    lexicon = lexsem.load(pack)
    protected_words = _collect_words(protect, protect_file, keep_titles=True)
    edit_count = lexicon.augment_file(file, **arguments, protect=protected_words, progress=not quiet)
    if not quiet:
        print_status(f"made {edit_count:,} {'edit' if edit_count == 1 else 'edits'}")


@click.command("solr")
@click.option("-o", "--out", required=True, metavar="FILE", help="Output file, such as synonyms.txt.")
@click.option("--text", multiple=True, metavar="FILE", help="A sample of your documents, used to select senses.")
@click.option("-w", "--word", "words", multiple=True, metavar="WORD", help="Export only this word; repeatable.")
@click.option("--words-file", metavar="FILE", help="Words to export, one per line.")
@options.encoder
@click.option("--two-way", is_flag=True, help="Write groups of equivalent terms instead of one-way rules.")
@click.option("-k", type=int, help="Maximum number of synonyms per sense.  [default: 4]")
@click.option("--min-score", type=float, help="Skip paraphrases with a lower score.  [default: 3.5]")
@options.pack
@options.quiet
def export_solr(
    out: str,
    pack: str | None,
    words: tuple[str, ...],
    words_file: str | None,
    encoder: str | None,
    quiet: bool,
    **arguments: Any,
) -> None:
    """Write a synonym file for Solr, Elasticsearch or OpenSearch."""
    requested_words = _collect_words(words, words_file)
    lexicon = lexsem.load(pack)
    rule_count = lexsem.export_solr(
        pack,
        out,
        words=requested_words or None,
        encoder=options.parse_encoder(encoder),
        **options.drop_unset(arguments),
        progress=not quiet,
    )
    if unknown_words := [word for word in requested_words if not lexicon.paraphrases(word, k=1)]:
        _warn_of_unknown_words(unknown_words)
    print_status(f"wrote {rule_count:,} rules to {out}")


@click.command("fetch", epilog="Downloads are stored in $LEXSEM_CACHE, or else in the user's cache directory.")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--mirror", metavar="URL", help="Download from this mirror, which has the same layout as the cache.")
@options.quiet
def fetch_resources(names: tuple[str, ...], mirror: str | None, quiet: bool) -> None:
    """Download data sets and print their paths.

    Without NAME, list the available data sets.
    """
    if not names:
        _print_catalogue()
    for name in names:
        click.echo(lexsem.fetch(name, mirror=mirror, progress=not quiet))


@click.command("serve")
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="Address to listen on. A non-loopback address exposes the pack to the network.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="Port to listen on; 0 selects a free port.",
)
@options.encoder
@options.pack
@options.vectors
def serve_explorer(host: str, port: int, encoder: str | None, pack: str | None, vectors: str | None) -> None:
    """Serve the explorer web page and its JSON API."""
    run_server(
        lexsem.load(pack, vectors, options.parse_encoder(encoder)),
        host,
        port,
        on_ready=lambda url: print_status(f"serving at {url}; Ctrl+C stops it"),
    )


def _collect_words(words: tuple[str, ...], list_path: str | None, keep_titles: bool = False) -> list[str]:
    """Return `words`, followed by the entries of the word list at `list_path` if there is one."""
    return [*words, *read_word_lists(list_path, keep_titles)] if list_path else list(words)


def _warn_of_unknown_words(words: list[str]) -> None:
    """Print a warning that names the first few `words` and counts the rest."""
    word_list = ", ".join(map(repr, words[:_MAX_WORDS_IN_WARNING]))
    if len(words) > _MAX_WORDS_IN_WARNING:
        word_list += f" and {len(words) - _MAX_WORDS_IN_WARNING:,} more"
    print_warning(f"nothing for {word_list}")


def _print_catalogue() -> None:
    for resource in lexsem.catalogue():
        caveat = "" if resource.tried else "; address untried"
        click.echo(
            f"{click.style(resource.name, bold=True)}\n  {resource.about}\n  licence: {resource.licence}{caveat}"
        )
