"""Augments a file as a stream of records."""

import codecs
import dataclasses
import itertools
import json
import re
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator

from lexsem.applications.augmentation.documents import Document
from lexsem.applications.augmentation.formats import FORMATS_BY_SUFFIX, detect_format
from lexsem.applications.augmentation.records import READERS, Record
from lexsem.errors import InputError, SkippedInputWarning, UsageError
from lexsem.io import StrPath
from lexsem.io.arguments import check_choice
from lexsem.io.discovery import find_sources
from lexsem.io.guard import guard_inputs
from lexsem.io.outputs import open_all_atomic, translate_write_errors
from lexsem.io.progress import create_progress_bar, track_progress
from lexsem.io.source import Source
from lexsem.results import Augmented

_DEFAULT_COLUMN = "text"
_LINE = re.compile(r".*\n")

type Augment = Callable[[Iterable[Document]], Iterator[Augmented]]


@guard_inputs()
def augment_file(
    input_path: StrPath,
    output_path: StrPath,
    column: str | None,
    format: str | None,
    edits_path: StrPath | None,
    augment: Augment,
    progress: bool,
) -> int:
    """Write the augmented records to `output_path`, and each edit to `edits_path`. Return the number of edits."""
    source, *other_sources = find_sources(input_path)
    if other_sources:
        raise UsageError(f"{input_path} contains several files; augment one at a time")
    paths = [output_path, edits_path] if edits_path else [output_path]
    edit_count = 0
    with open_all_atomic(*paths) as streams, create_progress_bar("augmenting", progress, unit="rows") as progress_bar:
        output_stream = streams[0]
        edits_stream = streams[1] if edits_path else None
        records = track_progress(_read_records(source, format, column), progress_bar)
        for record, augmented in _pair_with_results(records, augment):
            with translate_write_errors(output_path):
                output_stream.write(record.format_edited(augmented) if augmented.edits else record.raw)
            edit_count += len(augmented.edits)
            if edits_path:
                with translate_write_errors(edits_path):
                    for edit in augmented.edits:
                        fields = {"line": record.line_number, **dataclasses.asdict(edit)}
                        print(json.dumps(fields, ensure_ascii=False), file=edits_stream)
    return edit_count


def _read_records(source: Source, format: str | None, column: str | None) -> Iterator[Record]:
    """Yield the records of `source`, after one for its byte-order mark if it has one, which Excel needs."""
    chunks = source.read_chunks()
    first_chunk = next(chunks)
    blocks = (
        _LINE.findall(block.data.decode()) for block in source.decode_blocks(itertools.chain([first_chunk], chunks))
    )
    first_lines = next(blocks)
    is_format_given = bool(format)
    format = (
        format or FORMATS_BY_SUFFIX.get(source.suffix) or detect_format(source, first_lines, column or _DEFAULT_COLUMN)
    )
    check_choice(format, READERS, "format")
    if column and format == "text":
        raise UsageError("plain text has no columns; give --format as csv, tsv or jsonl")
    if first_chunk.startswith(codecs.BOM_UTF8):
        yield Record(1, "\ufeff")
    lines = itertools.chain(first_lines, itertools.chain.from_iterable(blocks))
    try:
        yield from _warn_about_unverified_offsets(source, READERS[format](source, lines, column or _DEFAULT_COLUMN))
    except InputError as error:
        if is_format_given or format == "text":
            raise
        raise InputError(source, f"{error.cause} (read as {format}; --format overrides that)", error.line) from None


def _warn_about_unverified_offsets(source: Source, records: Iterable[Record]) -> Iterator[Record]:
    """Yield `records`, and then warn once if unverified offsets kept any of their text from being edited."""
    first_record = None
    record_count = 0
    for record in records:
        if record.annotations.unverified_key is not None:
            first_record = first_record or record
            record_count += 1
        yield record
    if first_record:
        warnings.warn(
            f"{source}, line {first_record.line_number}: {first_record.annotations.unverified_key!r} may hold tokens "
            f"or offsets that lexsem cannot update, so the text they cover was not edited ({record_count:,} in all)",
            SkippedInputWarning,
            stacklevel=2,
        )


def _pair_with_results(records: Iterable[Record], augment: Augment) -> Iterator[tuple[Record, Augmented]]:
    """Yield each record with its augmented text.

    Unlike `itertools.tee`, which frees items in blocks, this holds only the records that are in progress.
    """
    pending: deque[Record] = deque()

    def feed_documents() -> Iterator[Document]:
        for record in records:
            pending.append(record)
            yield Document(record.text, record.annotations.protected_spans, len(record.raw))

    for augmented in augment(feed_documents()):
        yield pending.popleft(), augmented
