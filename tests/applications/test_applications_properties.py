"""Augmenting a generated table changes only the cells of its text column."""

import csv
import itertools
import json

from hypothesis import given, settings
from hypothesis import strategies as st

import lexsem
from lexsem.applications.augmentation.files import augment_file
from tests.property_helpers import format_csv, make_text_strategy, write_file

HEADER = ("id", "text", "note")
CELLS = make_text_strategy(["movie", " big", *',;"é\n', "\r\n", "=1", "😀"], max_size=5).map(str.lstrip)
ROWS = st.lists(st.tuples(CELLS, CELLS, CELLS), max_size=4)


def generate_table_files(rows):
    """Yield, for each table format, the name and content of a file that holds `rows`."""
    formats = [("a.csv", ","), ("a.csv", ";"), ("a.tsv", "\t")]
    for (name, delimiter), quoting in itertools.product(formats, (csv.QUOTE_MINIMAL, csv.QUOTE_ALL)):
        yield name, "\ufeff" + format_csv([HEADER, *rows], delimiter=delimiter, quoting=quoting)
    records = (dict(zip(HEADER, row, strict=True)) for row in [HEADER, *rows])
    yield "a.jsonl", "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def replace_movie_by_film(documents):
    for document in documents:
        edits = [lexsem.Edit(0, 0, "", "")] if "movie" in document.text else []
        yield lexsem.Augmented(document.text.replace("movie", "film"), edits)


@settings(max_examples=10)
@given(ROWS)
def test_augmenting_at_rate_0_gives_the_same_bytes(starter, tmp_path_factory, rows):
    directory = tmp_path_factory.mktemp("tables")
    output_path = directory / "out"
    for name, content in generate_table_files(rows):
        assert starter.augment_file(write_file(directory / name, content), output_path, 0) == 0
        assert output_path.read_bytes().decode() == content


@settings(max_examples=30)
@given(ROWS)
def test_an_augmented_text_replaces_only_its_own_cell(tmp_path_factory, rows):
    directory = tmp_path_factory.mktemp("tables")
    output_path = directory / "out"
    expected_rows = [(key, text.replace("movie", "film"), note) for key, text, note in rows]
    expected_files = generate_table_files(expected_rows)
    for (name, content), (_, expected) in zip(generate_table_files(rows), expected_files, strict=True):
        input_path = write_file(directory / name, content)
        augment_file(input_path, output_path, None, None, None, replace_movie_by_film, False)
        assert output_path.read_bytes().decode() == expected
