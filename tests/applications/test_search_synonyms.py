"""`export_solr`."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

import lexsem
from tests.helpers import format_ppdb_row

GARDEN_TEXT = "A bug crawled up the leaf.\nThe bugs ate our plants, and birds ate the bugs.\n"
SOFTWARE_TEXT = "The programmer fixed a bug in the code.\nWe corrected several bugs in the calculation.\n"
JAR_DIRECTORY = Path("/usr/share/java")


@pytest.fixture
def output_path(tmp_path):
    return tmp_path / "synonyms.txt"


def read_one_way_rules(path):
    """Return the terms on the right side of each rule, by the term on its left."""
    sides = (line.split(" => ") for line in path.read_text(encoding="utf-8").splitlines())
    return {left: right.split(", ") for left, right in sides}


def test_a_garden_sample_selects_the_insect_sense(write, output_path):
    lexsem.export_solr(None, output_path, text=write("sample.txt", GARDEN_TEXT))
    rules = read_one_way_rules(output_path)
    assert "insects" in rules["bugs"]
    assert "error" not in rules["bug"]
    assert rules["insect"] == ["insect", "bug"]


def test_a_software_sample_selects_the_error_sense(write, output_path):
    lexsem.export_solr(None, output_path, text=write("sample.txt", SOFTWARE_TEXT))
    rules = read_one_way_rules(output_path)
    assert "error" in rules["bug"]
    assert "insect" not in rules["bug"]
    assert "leaf" not in rules


def test_an_encoder_selects_the_sense_in_a_harder_sample(encoded, write, output_path):
    sample_path = write("sample.txt", "Report any bugs in the software to the developers.\nThis bug breaks the build.")
    lexsem.export_solr(None, output_path, text=sample_path, words=["bug"], encoder=encoded.encoder)
    rules = read_one_way_rules(output_path)
    assert "error" in rules["bug"]
    assert "insect" not in rules["bug"]


def test_each_one_way_rule_has_a_distinct_left_side_and_keeps_it(demo_pack, output_path):
    rule_count = lexsem.export_solr(demo_pack, output_path, min_score=2)
    rules = read_one_way_rules(output_path)
    assert rule_count > 10
    assert len(rules) == rule_count
    assert [right_terms[0] for right_terms in rules.values()] == list(rules)


def test_no_term_is_in_two_groups(demo_pack, output_path):
    lexsem.export_solr(demo_pack, output_path, min_score=2, two_way=True)
    terms = output_path.read_text(encoding="utf-8").replace(", ", "\n").splitlines()
    assert len(terms) > 10
    assert len(set(terms)) == len(terms)


def test_the_command_reads_a_word_file_and_keeps_its_output_after_a_failure(cli, write, output_path):
    words_path = write("words.txt", "\ufeffCars\r\n\r\n")
    status, _, _ = cli("export", "solr", "-o", output_path, "--words-file", words_path, "-k", 1)
    assert status == 0
    rules = read_one_way_rules(output_path)
    assert list(rules) == ["car", "cars"]
    assert len(rules["car"]) == 2

    _, _, stderr = cli("export", "solr", "-o", output_path, "-w", "zzzqx")
    assert "nothing to export" in stderr
    assert read_one_way_rules(output_path) == rules


def test_lucene_loads_the_files_and_expands_a_query(imported, write, tmp_path):
    jar_paths = [*JAR_DIRECTORY.glob("lucene-core-8*.jar"), *JAR_DIRECTORY.glob("lucene-analyzers-common-8*")]
    if not (jar_paths and shutil.which("javac")):
        pytest.skip("needs a JDK and Debian's liblucene8-java")
    rows = []
    for paraphrase in "a , b", "x => y", "#tag", "the", "point of view", "...", "back\\slash", "glitch":
        rows += format_ppdb_row("NN", "bug", paraphrase, 4.5), format_ppdb_row("NN", paraphrase, "bug", 4.5)
    special_terms_path = tmp_path / "special-terms.txt"
    lexsem.export_solr(imported(*rows).pack.path, special_terms_path, text=write("software-sample.txt", SOFTWARE_TEXT))
    garden_path = tmp_path / "garden.txt"
    lexsem.export_solr(None, garden_path, text=write("garden-sample.txt", GARDEN_TEXT))
    groups_path = tmp_path / "groups.txt"
    lexsem.export_solr(None, groups_path, words=lexsem.load().vectors.words[:3000:5], two_way=True)

    class_path = os.pathsep.join(map(str, jar_paths))
    program_path = Path(__file__).with_name("Expand.java")
    command = ["java", "-cp", class_path, program_path, "bug", special_terms_path, garden_path, groups_path]
    special_terms_expansion, garden_expansion, _ = subprocess.check_output(command, text=True).splitlines()
    assert set(special_terms_expansion.split()) <= {"bug", "glitch"}
    assert set(garden_expansion.split()) == set(" ".join(read_one_way_rules(garden_path)["bug"]).split())


def test_related_words_numbers_and_unrequested_phrases_are_excluded(imported, output_path):
    lexicon = imported(
        format_ppdb_row("NN", "dog", "hound", 4.5),
        format_ppdb_row("NN", "million", "billion", 4.5),
        format_ppdb_row("NN", "big dog", "large dog", 4.5),
        format_ppdb_row("NN", "doctor", "nurse", 4.5, "OtherRelated"),
    )
    lexsem.export_solr(lexicon.pack.path, output_path)
    assert output_path.read_text() == "dog => dog, hound\n"
