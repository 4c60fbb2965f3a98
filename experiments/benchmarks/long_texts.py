"""Benchmarks on long documents and long lines."""

import csv
import itertools
import re
from collections.abc import Iterator
from functools import partial

import lexsem
from experiments.benchmarks.timing import Measurement, Row, measure_lexsem, measure_program
from experiments.support.common import find_data_files
from experiments.support.paths import CACHE_DIRECTORY
from lexsem.io.discovery import find_sources

_SUBSTITUTE_EVERY_WORD_SOURCE = (
    "lexicon.substitutes_batch([(items, word.span()) for word in re.finditer('[A-Za-z]+', items)])"
)
_LAYOUT_CHARACTER_COUNT = 300_000


def _read_paragraphs(character_count: int) -> list[str]:
    """Return paragraphs of the text corpora, with about `character_count` characters in total."""
    sources = find_sources(find_data_files("text/*"))
    lines = itertools.chain.from_iterable(source.read_lines() for source in sources)
    paragraphs = []
    remaining_count = character_count
    while remaining_count > 0:
        paragraph = next(lines)
        paragraphs.append(paragraph)
        remaining_count -= len(paragraph) + 1
    return paragraphs


def _measure_substitutes(character_count: int) -> Measurement:
    """Measure a process that finds substitutes for every word of one document."""
    document = " ".join(_read_paragraphs(character_count))[:character_count]
    return measure_program(
        "import lexsem, re; lexicon = lexsem.load()", _SUBSTITUTE_EVERY_WORD_SOURCE, document
    ).process


def _measure_augment(character_count: int, row_length: int) -> Measurement:
    """Measure `lexsem augment` on a CSV file whose texts have `row_length` characters each."""
    text = " ".join(_read_paragraphs(character_count))
    path = CACHE_DIRECTORY / "long-rows.csv"
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["text", "label"])
        for start in range(0, character_count, row_length):
            writer.writerow([text[start : start + row_length], "label"])
    return measure_lexsem("augment", path)


def measure_memory_growth() -> Iterator[Row]:
    """Yield each task's measurements at two input sizes, and the ratio of their peak memory."""
    for task, character_count, measure_task in [
        ("`substitutes_batch`, every word of one document of 8 KB", 8000, _measure_substitutes),
        ("`augment`, 2 MB in rows of 10 KB", 2_000_000, partial(_measure_augment, row_length=10_000)),
        ("`augment`, 2 MB in rows of 1 MB", 2_000_000, partial(_measure_augment, row_length=1_000_000)),
    ]:
        small_run = measure_task(character_count)
        large_run = measure_task(10 * character_count)
        yield [task, small_run, large_run, f"{large_run.megabytes / small_run.megabytes:.2f}"]


def count_edits_by_layout() -> Iterator[Row]:
    """Yield the number of edits at the default rate, for the same text split into lines in three ways."""
    lexicon = lexsem.load()
    paragraphs = _read_paragraphs(_LAYOUT_CHARACTER_COUNT)
    sentences = [sentence for paragraph in paragraphs for sentence in re.split(r"(?<=\.) (?=[A-Z])", paragraph)]
    lines_by_layout = {"sentences": sentences, "paragraphs": paragraphs, "one line": [" ".join(paragraphs)]}
    for layout, lines in lines_by_layout.items():
        edit_count = sum(len(result.edits) for result in lexicon.augment_batch(lines))
        yield [layout, f"{len(lines):,}", f"{edit_count:,}"]
