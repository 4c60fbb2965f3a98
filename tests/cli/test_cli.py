import io
import json
import subprocess
import sys

import pytest

from tests.helpers import DEMO, format_ppdb_row


@pytest.fixture
def set_stdin(monkeypatch):
    def set_stdin(content):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))

    return set_stdin


def test_an_imported_pack_can_be_queried_and_exported(cli, write, tmp_path):
    pack_path = tmp_path / "my pack"
    rules_path = write("rules", format_ppdb_row("JJ", "big", "large", 4.5) + format_ppdb_row("JJ", "big", "fat", 2))
    status, stdout, stderr = cli("import-ppdb", rules_path, "-o", pack_path, "--min-score", "3")
    assert status == 0
    assert stdout == ""
    assert "skipped 1 (1 below the score)" in stderr

    _, stdout, _ = cli("paraphrases", "bigger", "--pack", pack_path)
    assert stdout == "bigger (adjective)\n  4.50  large  Equivalence\n"

    _, stdout, _ = cli("info", "--pack", pack_path)
    assert "borrowed from the starter pack" in stdout

    export_path = tmp_path / "exported"
    status, _, _ = cli("export", "ppdb", "--pack", pack_path, "-o", export_path)
    assert status == 0
    assert export_path.read_text() == "[JJ] ||| big ||| large ||| PPDB2.0Score=4.50000 ||| 0-0 ||| Equivalence\n"


def test_a_built_pack_has_translations_and_records_its_settings(cli, tmp_path):
    pack_path = tmp_path / "pack"
    status, _, _ = cli("build", DEMO, "-o", pack_path, "--top", "9")
    assert status == 0

    _, stdout, _ = cli("explain", "bug", "--pack", pack_path)
    assert "käfer (de)" in stdout

    _, stdout, _ = cli("info", pack_path, "--json")
    assert json.loads(stdout)["parts"]["paraphrases"]["settings"]["top"] == 9


def test_align_prints_links_and_reports_skipped_rows(cli, write):
    status, stdout, stderr = cli("align", write("a.txt", "a b ||| a b\n ||| c\n"), "--tokens")
    assert status == 0
    assert stdout == "a b ||| a b ||| 0-0 1-1\n\n"
    assert "1 with an empty side" in stderr


def test_each_line_of_standard_input_gives_one_line_of_json(cli, set_stdin):
    set_stdin(b"\xef\xbb\xbfbright\r\n\nbrihgt\nbug")
    status, stdout, stderr = cli("senses", "--json")
    assert status == 0
    results = [json.loads(line) for line in stdout.splitlines()]
    assert [bool(senses) for senses in results] == [True, False, False, True]
    assert list(results[0][0]) == ["label", "pos", "words", "weight", "examples"]
    assert stderr == "lexsem: nothing for 'brihgt'; did you mean bright?\n"


@pytest.mark.parametrize(
    ("arguments", "expected_cause"),
    [
        (["senses", "bug", "--pos", "q"], "unknown part of speech"),
        (["senses", "bug", "--pack", "nowhere"], "nowhere does not exist"),
        (["paraphrases", "bug", "-k", "many"], "'many'"),
        (["build", "absent.tsv", "-o", "pack"], "absent.tsv: no such file"),
        (["build", DEMO], "--out"),
        (["align", DEMO, "--columns", "first"], "two numbers"),
        (["export", "ppdb", "-o", "absent/out"], "cannot write"),
        (["sense"], "No such command"),
    ],
)
def test_an_error_is_one_line_on_standard_error(cli, arguments, expected_cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, stdout, stderr = cli(*arguments)
    assert status > 0
    assert stdout == ""
    assert stderr.count("\n") == 1
    assert expected_cause in stderr


def test_a_closed_output_pipe_prints_no_error():
    words = ["good"] * 2000
    command = [sys.executable, "-m", "lexsem", "paraphrases", *words]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_similarity_accepts_a_phrase_as_an_argument(cli):
    status, stdout, _ = cli("similarity", "give up", "quit")
    assert status == 0
    assert float(stdout.split("\t")[0]) > 0.5


def test_similarity_is_null_for_a_blank_line_and_for_an_unknown_word(cli, set_stdin):
    set_stdin(b"big big\r\n\nice cream\tqqq\n")
    _, stdout, _ = cli("similarity", "--json")
    assert stdout == "1.0\nnull\nnull\n"


def test_similarity_of_a_single_word_is_a_usage_error(cli):
    status, _, _ = cli("similarity", "big")
    assert status == 2


def test_neighbours_warns_of_a_word_without_a_vector(cli):
    _, stdout, stderr = cli("neighbours", "huge", "qqq", "--json", "-k", 5)
    known_word_neighbours, unknown_word_neighbours = map(json.loads, stdout.splitlines())
    assert "enormous" in [neighbour["text"] for neighbour in known_word_neighbours]
    assert unknown_word_neighbours == []
    assert "no vector for 'qqq'" in stderr
