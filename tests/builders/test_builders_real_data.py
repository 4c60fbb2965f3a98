"""The builders read real files, and the aligner keeps its quality. These tests need $LEXSEM_DATA."""

import itertools

import pytest

import lexsem
from lexsem.evaluation import alignment
from tests.helpers import get_texts


def test_real_ppdb_rows_are_all_read(data, tmp_path):
    paths = [*data.glob("ppdb/ppdb-2.0-*"), data / "ppdb/ppdb-1.0-rows"]
    report = lexsem.import_ppdb(paths, tmp_path / "pack")
    assert report.rules + report.skipped["repeated"] == 340
    assert "phone" in get_texts(lexsem.load(tmp_path / "pack").paraphrases("telephones"))


@pytest.mark.parametrize(
    ("pattern", "links_name", "options", "expected_language"),
    [
        ("moses/*", None, {}, "it"),
        ("po/*", None, {}, "fr"),
        ("tmx/*", None, {}, "es"),
        ("tsv/*3col.txt", None, {"pivot": "sv"}, "sv"),
        ("pharaoh/ted.e?", "pharaoh/ted.align", {"swap_links": True}, "es"),
        ("fast_align/*.src-tgt", "fast_align/enfr.gold", {"links_from": 1, "pivot": "fr"}, "fr"),
    ],
)
def test_real_bitext_builds(data, tmp_path, pattern, links_name, options, expected_language):
    links_path = data / "formats" / links_name if links_name else None
    report = lexsem.build(data.glob(f"formats/{pattern}"), tmp_path / "pack", links=links_path, **options)
    assert report.read > 200
    assert report.rules > 50
    translations = lexsem.load(tmp_path / "pack").pack.get_part("translations")
    assert translations.get_strings("languages").tolist() == [expected_language]


def test_alignment_error_rate_on_a_small_corpus(data, write):
    gold = alignment.read_gold_alignments(data / "alignment/rwth.en-de.tsv")
    gold_path = write("gold.en-de.tsv", "".join(f"{pair.english}\t{pair.foreign}\n" for pair in gold))
    link_lines = lexsem.align([gold_path, *sorted(data.glob("bitext/europarl-*tok.en-de.*"))], tokenized=True)
    predicted_links = map(alignment.parse_links, itertools.islice(link_lines, len(gold)))
    assert alignment.compute_alignment_error_rate(gold, predicted_links) < 23
