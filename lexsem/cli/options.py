"""Option decorators that several commands share, and conversion of their values to API arguments."""

from typing import Any

import click

pack = click.option("--pack", metavar="PACK", help="The pack's directory.  [default: the starter pack]")
vectors = click.option("--vectors", metavar="FILE|PACK", help="Word vectors to use instead of the pack's.")
encoder = click.option(
    "--encoder",
    is_flag=False,
    flag_value="",
    metavar="[MODEL]",
    help="Rank with a neural encoder. Without MODEL, use RoBERTa base.",
)
pos = click.option(
    "-p", "--pos", metavar="POS", help="Part of speech: n, v, a, r, or a Universal or Penn tag.  [default: inferred]"
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each input.")
tokenized = click.option("--tokenized", is_flag=True, help="The text is already tokenized; split it only at spaces.")
quiet = click.option("-q", "--quiet", is_flag=True, help="Hide progress bars.")
seed = click.option("--seed", type=int, help="Random seed.  [default: 0]")
compressible_output = click.option(
    "-o", "--out", required=True, metavar="FILE", help="Output file, compressed if it ends in .gz, .xz or .bz2."
)


def drop_unset(arguments: dict[str, Any]) -> dict[str, Any]:
    """Return `arguments` without its None values, so that an omitted option takes the API's default."""
    return {name: value for name, value in arguments.items() if value is not None}


def parse_encoder(option_value: str | None) -> str | bool | None:
    """Convert `--encoder` to the API's `encoder`. Without a MODEL it is "", and True selects the default model."""
    return True if option_value == "" else option_value
