"""`lexsem augment`."""

import csv
import gzip
import io
import json

import pytest

TEXT = "The huge company quickly began to purchase a big boat, and I believe the movie was wonderful."


@pytest.mark.parametrize("delimiter", ",;")
def test_only_the_text_column_of_a_csv_file_changes(starter, cli, write, tmp_path, delimiter):
    review = f'{TEXT}\n"Two lines", he said.'
    expected = starter.augment(review)
    assert expected.edits

    def create_rows(review):
        return [["id", "Review", "note"], ["007", review, "=1+1"], ["2", "", "a huge movie"]]

    content = io.StringIO()
    csv.writer(content, delimiter=delimiter).writerows(create_rows(review))
    input_path = write("input.csv", "\ufeff" + content.getvalue())
    output_path = tmp_path / "output.csv"
    edits_path = tmp_path / "edits.jsonl"
    status, _, _ = cli("augment", input_path, "--column", "review", "-o", output_path, "--edits", edits_path)
    assert status == 0
    output = io.StringIO(output_path.read_text(encoding="utf-8-sig"))
    assert list(csv.reader(output, delimiter=delimiter)) == create_rows(expected.text)
    logged_words = [json.loads(line)["new"] for line in edits_path.read_text().splitlines()]
    assert logged_words == [edit.new for edit in expected.edits]


def test_compressed_plain_text_keeps_its_line_endings(starter, cli, write):
    _, stdout, _ = cli("augment", write("a.txt.gz", gzip.compress(f"{TEXT}\r\n\r\n{{}}".encode())))
    assert stdout == f"{starter.augment(TEXT).text}\r\n\r\n{{}}\n"


def test_a_tsv_file_may_have_an_unpaired_quotation_mark(starter, cli, write):
    _, stdout, _ = cli("augment", write("a.tsv", f'label\ttext\n"1\t{TEXT}\n'))
    assert stdout == f'label\ttext\n"1\t{starter.augment(TEXT).text}\n'


def test_json_lines_keep_other_fields_blank_lines_and_null_texts(starter, cli, write):
    record = {"id": 1.5, "text": TEXT, "more": ["huge é"]}
    _, stdout, _ = cli("augment", write("a.jsonl", f'{json.dumps(record)}\n\n{{"text": null}}\n'))
    edited_line, *unedited_lines = stdout.splitlines()
    assert json.loads(edited_line) == record | {"text": starter.augment(TEXT).text}
    assert unedited_lines == ["", '{"text": null}']


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,review\n1,big", "line 1: the header has no 'text'; give --column, one of id, review"),
        ("a.csv", 'text\n"big\nmovie', "unclosed quote"),
        ("a.csv", "text,id\nbig, movie,1", "line 2: the row has 3 cells"),
        ("a.jsonl", '{"text": "a"}\n{"body": "b"}', "line 2: there is no 'text'"),
        ("a.jsonl", "[1]", "expected a JSON object"),
    ],
)
def test_malformed_input_reports_the_cause_and_writes_nothing(cli, write, tmp_path, name, content, message):
    status, _, stderr = cli("augment", write(name, content), "-o", tmp_path / "output")
    assert status == 1
    assert message in stderr
    assert not (tmp_path / "output").exists()


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("a.csv", '\ufeffsep=;\r\n"n";text;m\r\n"a;""b""\r\nc";"""Hi"", @";"007"\r\n;;\r\n'),
        ("a.csv", "n,text\n1, @\n"),
        ("a.jsonl", '{ "a":{"text":"a huge movie"},"text" : "@! é \\ud83d","p":1.10,"x":1e400}\r\n'),
    ],
)
def test_bytes_outside_the_edits_are_unchanged(cli, write, tmp_path, name, template):
    input_path = write(name, template.replace("@", "we like the movie"))
    cli("augment", input_path, "--protect", "like", "-o", tmp_path / "output")
    assert (tmp_path / "output").read_bytes().decode() == template.replace("@", "we like the film")


def test_an_input_file_is_never_overwritten(cli, write):
    path = write("a.txt", "movie")
    for command in ("augment",), ("augment", write("b.txt", TEXT), "--protect-file"), ("export", "solr", "--text"):
        _, _, stderr = cli(*command, path, "-o", path)
        assert "is an input" in stderr
        assert path.read_text() == "movie"
