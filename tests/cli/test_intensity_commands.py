"""The output of `lexsem compare`, `scale`, `stronger` and `answer`."""

import json


def test_compare_prints_the_order_and_score(cli):
    _, stdout, _ = cli("compare", "hot", "warm")
    assert stdout.startswith("hot > warm  -")


def test_compare_requires_two_words(cli):
    status, _, _ = cli("compare", "good")
    assert status == 2


def test_scale_prints_json_groups(cli):
    _, stdout, _ = cli("scale", "--json", "hot", "warm")
    assert json.loads(stdout)["groups"] == [["warm"], ["hot"]]


def test_scale_reports_that_no_scale_is_shared(cli):
    _, stdout, _ = cli("scale", "wooden", "happy")
    assert stdout == "no scale is shared by: wooden, happy\n"


def test_scale_reports_unrelated_and_misspelled_words(cli):
    _, stdout, stderr = cli("scale", "huge", "chemical", "big", "hugge")
    assert stdout == "big < huge\non another scale: chemical\n"
    assert "did you mean huge" in stderr


def test_stronger_prints_adjectives(cli):
    _, stdout, _ = cli("stronger", "big")
    assert "huge" in stdout


def test_answer_prints_the_label_and_adjectives(cli):
    _, stdout, _ = cli("answer", "Was it good?", "Not bad.")
    assert stdout.startswith("yes\tgood? not bad: ")
