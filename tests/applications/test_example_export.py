"""Exporting the sense-tagged corpus and the hypernym data set."""

import gzip
import json

import pyarrow.parquet
import pytest

import lexsem

# "insect" is the hypernym of "beetle" and of one sense of "bug". The other sense is a synonym of "error".
WORDNET_NOUNS = """  1 A licence line.
00000001 05 n 01 insect 0 000 | gloss
00000002 05 n 01 bug 0 001 @ 00000001 n 0000 | gloss
00000003 05 n 01 beetle 0 001 @ 00000001 n 0000 | gloss
00000004 05 n 02 bug 1 error 0 000 | gloss
"""


@pytest.fixture
def export_hypernym_rows(demo_pack, write, tmp_path):
    """A function that exports the demo pack's hypernym data set with `WORDNET_NOUNS`, and returns its rows."""

    def export_rows(**options):
        output_path = tmp_path / "out.jsonl"
        lexsem.export_hypernyms(demo_pack, output_path, wordnet=write("data.noun", WORDNET_NOUNS).parent, **options)
        return list(map(json.loads, output_path.read_bytes().splitlines()))

    return export_rows


def test_json_lines_and_parquet_have_the_same_examples_as_a_query(demo_pack, tmp_path):
    json_path = tmp_path / "a.jsonl.gz"
    parquet_path = tmp_path / "a.parquet"
    row_count = lexsem.export_examples(demo_pack, json_path)
    assert row_count > 100
    assert lexsem.export_examples(demo_pack, parquet_path) == row_count
    rows = list(map(json.loads, gzip.decompress(json_path.read_bytes()).splitlines()))
    assert pyarrow.parquet.read_table(parquet_path).to_pylist() == rows
    sentences = [row["sentence"] for row in rows if (row["word"], row["paraphrase"]) == ("bug", "virus")]
    assert sentences == [example.sentence for example in lexsem.load(demo_pack).examples("bug", "virus", None)]
    assert set(tmp_path.iterdir()) == {json_path, parquet_path}


@pytest.mark.parametrize(
    ("filename", "min_score", "message"),
    [("b.parquet", 9, "nothing to export"), ("b.parquet.gz", 0, "end the name in")],
)
def test_a_failed_export_leaves_no_file(demo_pack, tmp_path, filename, min_score, message):
    with pytest.raises(lexsem.UsageError, match=message):
        lexsem.export_examples(demo_pack, tmp_path / filename, min_score=min_score)
    assert not list(tmp_path.iterdir())


def test_only_a_hypernym_in_the_related_sense_is_positive(demo_pack, export_hypernym_rows):
    rows = export_hypernym_rows()
    assert {(row["target"], row["related"], row["relation"], row["label"]) for row in rows} >= {
        ("bug", "insect", "hypernym", True),
        ("insect", "bug", "hyponym", False),
        ("bug", "insect", "other sense", False),
    }
    error_sentences = {example.sentence for example in lexsem.load(demo_pack).examples("bug", "error", None)}
    for row in rows:
        assert row["target_sentence"][slice(*row["target_span"])].lower().startswith(row["target"])
        if (row["target"], row["related"]) == ("bug", "insect"):
            assert row["label"] == (row["target_sentence"] not in error_sentences)


def test_a_held_out_pair_is_excluded_in_either_order_and_case(export_hypernym_rows):
    rows = export_hypernym_rows(hold_out=[("Insect", "bug")])
    assert {"bug", "insect"} not in [{row["target"], row["related"]} for row in rows]


def test_a_missing_wordnet_names_the_option(demo_pack, tmp_path):
    with pytest.raises(lexsem.InputError, match="--wordnet"):
        lexsem.export_hypernyms(demo_pack, tmp_path / "out.jsonl", wordnet=tmp_path / "missing")
