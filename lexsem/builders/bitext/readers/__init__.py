"""Readers for the bitext file formats. A new format is one file here, and one line in `_READER_BY_SUFFIX`."""

from collections.abc import Callable
from typing import NamedTuple

from lexsem.builders.bitext.readers.base import BLANK, PairIterator, ReaderOptions, SentencePair
from lexsem.builders.bitext.readers.gettext import read_po
from lexsem.builders.bitext.readers.moses import is_one_side, match_sides, read_sides
from lexsem.builders.bitext.readers.tables import read_table
from lexsem.builders.bitext.readers.tmx import is_tmx, read_tmx
from lexsem.errors import InputError, UsageError
from lexsem.io import Paths
from lexsem.io.discovery import find_sources, summarize_skipped_files
from lexsem.io.report import Report
from lexsem.io.source import Source

__all__ = ["BLANK", "Bitext", "ReaderOptions", "SentencePair", "open_bitexts"]

_READER_BY_SUFFIX: dict[str, Callable[[Source, ReaderOptions], PairIterator]] = {
    ".tmx": read_tmx,
    ".xml": read_tmx,
    ".po": read_po,
}
_UNSUPPORTED_SUFFIXES = ".xlsx .xls .ods .json .jsonl .parquet .xlf .xliff .sdlxliff .mo .pot".split()


class Bitext(NamedTuple):
    """One file, or the two of a Moses pair. The files are read as `pairs` is iterated."""

    sources: list[Source]
    pairs: PairIterator


def open_bitexts(paths: Paths, options: ReaderOptions, report: Report) -> list[Bitext]:
    """Return a reader for each bitext under `paths`.

    A file that holds no bitext is an error if the user named it. If it was found in a directory or an archive, it is
    recorded in `report.skipped_files`.
    """
    sources = _find_supported_sources(paths, report)
    plain_text_sources = [source for source in sources if source.suffix not in _READER_BY_SUFFIX]
    text_by_translation, unpaired_sources = match_sides(plain_text_sources, options)
    for source in unpaired_sources:
        _reject_source(source, _describe_unpaired_source(source), report)

    non_table_sources = {*unpaired_sources, *text_by_translation.values()}
    bitexts = []
    for source in sources:
        if text_source := text_by_translation.get(source):
            bitexts.append(Bitext([source, text_source], read_sides(text_source, source, options)))
        elif read_pairs := _READER_BY_SUFFIX.get(source.suffix):
            bitexts.append(Bitext([source], read_pairs(source, options)))
        elif source not in non_table_sources:
            bitexts.append(Bitext([source], read_table(source, options, report)))
    if not bitexts:
        raise UsageError(f"the input holds no bitext{summarize_skipped_files(report.skipped_files)}")
    return bitexts


def _find_supported_sources(paths: Paths, report: Report) -> list[Source]:
    """Return the files under `paths` whose format has a reader, and reject the others."""
    sources = []
    for source in find_sources(paths, report.skipped_files, extra_suffixes=_READER_BY_SUFFIX):
        if source.suffix in _UNSUPPORTED_SUFFIXES:
            reason = f"lexsem does not read {source.suffix} files; save it as CSV, TSV, TMX or .po"
            _reject_source(source, reason, report)
        elif source.suffix == ".xml" and source.directories and not is_tmx(source):
            _reject_source(source, "XML that is not TMX", report)
        else:
            sources.append(source)
    return sources


def _describe_unpaired_source(source: Source) -> str:
    """Return why a file that has neither columns nor a partner cannot be read, and the repair."""
    repair = "for a Moses pair give both files, named like corpus.en and corpus.fr"
    if is_one_side(source):
        return f"this is one side of a bitext; {repair}"
    return f"no columns found, delimited by tabs, commas, semicolons or |||; {repair}"


def _reject_source(source: Source, reason: str, report: Report) -> None:
    """Raise `InputError` if the user named `source`, or else record it as skipped."""
    if not source.directories:
        raise InputError(source, reason)
    report.skipped_files[str(source)] = reason
