"""`lexsem substitute`."""

import io
import json

import pytest

REQUEST_LINES = b"Two bugs.\tbugs\r\n\nA zzzq.\tzzzq\n"


@pytest.fixture
def set_stdin(monkeypatch):
    return lambda content: monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))


def test_candidates_from_options_are_ranked(cli):
    status, stdout, _ = cli("substitute", "He was a bright boy.", "9:15", "-c", "clever", "-c", "wet")
    assert status == 0
    _, *rows = stdout.splitlines()
    assert [row.split()[1] for row in rows] == ["clever", "wet"]


def test_each_line_of_standard_input_gives_a_json_line(cli, set_stdin):
    set_stdin(REQUEST_LINES)
    _, stdout, _ = cli("substitute", "--json")
    known_word_result, blank_line_result, unknown_word_result = map(json.loads, stdout.splitlines())
    assert "Two insects." in [substitute["sentence"] for substitute in known_word_result]
    assert blank_line_result == []
    assert unknown_word_result == []


def test_an_invalid_line_is_reported_after_the_earlier_results(cli, set_stdin):
    set_stdin(REQUEST_LINES + b"A cat.\tdog\n")
    status, stdout, stderr = cli("substitute")
    assert status == 1
    assert "insects" in stdout
    assert stderr.endswith("lexsem: standard input, line 4: 'dog' is not a word of the sentence\n")


def test_a_span_on_standard_input_counts_leading_spaces(cli, set_stdin):
    set_stdin(b"  He runs a firm.\t5:9\n")
    _, stdout, _ = cli("substitute", "-k", 1)
    assert stdout.split()[0] == "runs"
