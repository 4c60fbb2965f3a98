"""The `lexsem info` command."""

from collections.abc import Iterator
from typing import Any

import click

import lexsem
from lexsem.cli import options
from lexsem.cli.output import print_json, print_lines

_MAX_SOURCE_COUNT = 3


@click.command("info")
@click.argument("directory", required=False, metavar="[PACK]")
@options.pack
@click.option("--verify", is_flag=True, help="Read every array and verify its checksum.")
@options.as_json
def describe_pack(directory: str | None, pack: str | None, verify: bool, as_json: bool) -> None:
    """Show a pack's contents, sources and build settings."""
    pack_info = lexsem.load(directory or pack).info(verify)
    if as_json:
        print_json(pack_info)
        return
    lines = [f"{pack_info['path']}: language {pack_info['language']}, format {pack_info['version']}"]
    for name, part in pack_info["parts"].items():
        lines.extend(_format_part(name, part))
    if verify:
        lines.append("all checksums match")
    print_lines(lines)


def _format_part(name: str, part: dict[str, Any]) -> Iterator[str]:
    """Yield the lines that describe one part of a pack: its size, counts, sources and settings."""
    origin = ", borrowed from the starter pack" if part["borrowed"] else ""
    yield f"{click.style(name, bold=True)} ({part['bytes'] / 1e6:.1f} MB{origin})"
    yield "  holds     " + ", ".join(f"{count:,} {unit}" for unit, count in part["counts"].items())
    if source_names := [source["name"] for source in part["sources"]]:
        omitted_count = len(source_names) - _MAX_SOURCE_COUNT
        suffix = f" and {omitted_count} more" if omitted_count > 0 else ""
        yield f"  sources   {', '.join(source_names[:_MAX_SOURCE_COUNT])}{suffix}"
    if settings := [f"{key}={value}" for key, value in part["settings"].items() if value not in (None, False)]:
        yield f"  settings  {', '.join(settings)}"
