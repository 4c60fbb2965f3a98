"""Stage 1 of a build: split the input into shards, each of one pivot language and of bounded size.

Every later stage is a function of one shard, or of one range of keys, that reads files and writes files.
"""

import hashlib
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from lexsem.builders.bitext.links import PHARAOH_LINE
from lexsem.builders.bitext.readers import BLANK, Bitext, SentencePair
from lexsem.builders.bitext.workspace import Workspace
from lexsem.errors import InputError
from lexsem.io.progress import create_progress_bar, track_progress
from lexsem.io.report import Report
from lexsem.io.source import Source
from lexsem.kernels.arrays import compute_offsets
from lexsem.kernels.threads import split_by_weight

DEFAULT_SHARD_CHARACTERS = 64_000_000
_BLOCKS_PER_SHARD = 64
_MISSING_PIVOT_MESSAGE = (
    "the language of the translations is unknown; give its code with --pivot, or name the file like corpus.en-fr.tsv"
)

_Row = tuple[SentencePair, str]  # a sentence pair, and its user-supplied links as `line number:links` or ""


class ShardGroup(NamedTuple):
    """What the sentence pairs of one shard have in common: the pivot language, and the user's file of links."""

    pivot: str | None
    link_source: Source | None = None


@dataclass(frozen=True)
class Shard(Workspace):
    """A part of the input. The stages save its word links in `link_store`, and its other arrays in `directory`.

    Each of `block_paths`, with a column name as its suffix, is a file of lines. `digest` is a hash of those files.
    """

    group: ShardGroup
    block_paths: list[Path]
    character_count: int
    digest: str
    link_store: Workspace

    def read_lines(self, column: str) -> Iterator[str]:
        """Yield each sentence pair's value in `column`, which is "text", "translation" or "links"."""
        for block_path in self.block_paths:
            yield from block_path.with_suffix(f".{column}").read_bytes().decode().split("\n")


class ShardedInput(NamedTuple):
    """The shards, and the input order as runs of (group, row count), in which skipped rows have the group None."""

    shards: list[Shard]
    row_runs: list[tuple[ShardGroup | None, int]]


@dataclass
class _BlockWriter:
    """Buffers the sentence pairs of one group, and writes them in blocks of about `block_characters`."""

    directory: Path
    block_characters: int
    block_sizes: list[int] = field(default_factory=list)
    block_digests: list[bytes] = field(default_factory=list)
    buffers: dict[str, list[str]] = field(default_factory=lambda: {"text": [], "translation": [], "links": []})
    buffered_characters: int = 0

    def append_row(self, text: str, translation: str, links: str) -> None:
        self.buffers["text"].append(text)
        self.buffers["translation"].append(translation)
        self.buffers["links"].append(links)
        self.buffered_characters += len(text) + len(translation)
        if self.buffered_characters >= self.block_characters:
            self.write_block()

    def write_block(self) -> None:
        """Write the buffered rows, if there are any, to one file for each column."""
        if not self.buffered_characters:
            return
        self.directory.mkdir(parents=True, exist_ok=True)
        digest = hashlib.sha256()
        for column, cells in self.buffers.items():
            content = "\0".join(cells).replace("\n", " ").replace("\0", "\n").encode()  # a cell may span lines
            (self.directory / f"{len(self.block_sizes)}.{column}").write_bytes(content)
            digest.update(content + b"\0")
            cells.clear()
        self.block_digests.append(digest.digest())
        self.block_sizes.append(self.buffered_characters)
        self.buffered_characters = 0

    def create_shards(self, group: ShardGroup, max_characters: int) -> Iterator[Shard]:
        """Combine the blocks into shards of equal size, since a small remainder would be poorly aligned."""
        self.write_block()
        offsets = compute_offsets(self.block_sizes)
        shard_count = _divide_rounding_up(offsets[-1], max_characters)
        for start, end in split_by_weight(offsets, _divide_rounding_up(offsets[-1], shard_count)):
            directory = self.directory / f"shard-{start}"
            directory.mkdir()
            block_paths = [self.directory / str(block) for block in range(start, end)]
            digest = hashlib.sha256(b"".join(self.block_digests[start:end])).hexdigest()
            yield Shard(directory, group, block_paths, sum(self.block_sizes[start:end]), digest, Workspace(directory))


def split_into_shards(
    bitexts: list[Bitext],
    directory: Path,
    report: Report,
    *,
    links: list[Source] | None = None,
    require_pivot: bool = True,
    max_characters: int = DEFAULT_SHARD_CHARACTERS,
    progress: bool = False,
) -> ShardedInput:
    """Read `bitexts` into shards under `directory`, sorted by pivot language, and count the rows in `report`.

    `links` has a Pharaoh file for each bitext. With `require_pivot`, a translation in an unknown language is an error.
    """
    writers: dict[ShardGroup, _BlockWriter] = {}
    row_runs: list[tuple[ShardGroup | None, int]] = []

    def write_run(group: ShardGroup, rows: Iterator[_Row]) -> int:
        if group not in writers:
            writers[group] = _BlockWriter(directory / f"group-{len(writers)}", max_characters // _BLOCKS_PER_SHARD)
        writer = writers[group]
        row_count = 0
        for pair, link_line in rows:
            writer.append_row(pair.text, pair.translation, link_line)
            row_count += 1
        return row_count

    with create_progress_bar("reading", progress, unit="rows") as progress_bar:
        for bitext, link_source in itertools.zip_longest(bitexts, links or []):
            source = bitext.sources[0]
            previous_read_count = report.read
            if link_source:
                rows = _attach_links(source, bitext.pairs, link_source)
            else:
                rows = zip(bitext.pairs, itertools.repeat(""))
            for (pivot, skip_reason), run in itertools.groupby(track_progress(rows, progress_bar), _classify_row):
                if skip_reason:
                    row_count = sum(1 for _ in run)
                    row_runs.append((None, row_count))
                    if skip_reason != BLANK:
                        report.count_skipped(skip_reason, row_count)
                    continue
                if pivot:
                    report.languages.add(pivot)
                elif require_pivot:
                    raise InputError(source, _MISSING_PIVOT_MESSAGE)
                group = ShardGroup(pivot, link_source)
                row_count = write_run(group, run)
                row_runs.append((group, row_count))
                report.read += row_count
            if report.read == previous_read_count:
                raise InputError(source, "no row has both a sentence and its translation")

    shards: list[Shard] = []
    for group in sorted(writers, key=lambda group: group.pivot or ""):
        shards += writers[group].create_shards(group, max_characters)
    return ShardedInput(shards, row_runs)


def _classify_row(row: _Row) -> tuple[str | None, str | None]:
    """Return (pivot language, None) for a usable row, and (None, reason) for a row to skip."""
    text, translation, pivot, skip_reason = row[0]
    if text and translation and not text.isspace() and not translation.isspace():
        return pivot, None
    return None, skip_reason or ("with an empty side" if (text + translation).strip() else BLANK)


def _attach_links(source: Source, pairs: Iterator[SentencePair], link_source: Source) -> Iterator[_Row]:
    """Yield each pair with its line of links, prefixed by the line number for later error messages.

    The two files must have the same number of rows, not counting blank ones at the end.
    """
    row_count = 0
    line_count = 0
    last_nonblank_row = 0
    last_nonblank_line = 0
    for line_number, (pair, line) in enumerate(itertools.zip_longest(pairs, link_source.read_lines()), 1):
        if line is not None:
            line_count += 1
        if line and not line.isspace():
            if not PHARAOH_LINE.fullmatch(line):
                raise InputError(link_source, "expected links such as `0-0 1-2`", line_number)
            last_nonblank_line = line_number
        if pair is not None:
            row_count += 1
            row = pair, f"{line_number}:{line or ''}"
            _, skip_reason = _classify_row(row)
            if skip_reason != BLANK:
                last_nonblank_row = line_number
            yield row
    if last_nonblank_row > line_count or last_nonblank_line > row_count:
        raise InputError(link_source, f"it has {line_count} lines, but {source} has {row_count}")


def _divide_rounding_up(dividend: int, divisor: int) -> int:
    return -(-dividend // divisor)
