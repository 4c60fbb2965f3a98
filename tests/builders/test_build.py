"""Building a pack from bitext."""

import itertools
import json
from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lexsem
from lexsem import InputError, UsageError
from lexsem.builders.bitext import counts, pivot, records
from lexsem.builders.bitext.align import Linking, align_shards
from lexsem.builders.bitext.build import count_corpus
from lexsem.builders.bitext.readers import ReaderOptions, open_bitexts
from lexsem.builders.bitext.runner import Runner
from lexsem.builders.bitext.shards import split_into_shards
from lexsem.kernels import threads
from tests.helpers import DEMO, get_texts

# Sentence pairs with manual links, which no aligner could learn from four sentences.
LINKS_BY_PAIR = {
    ("he was thrown into jail", "il fut emprisonné"): "0-0 1-1 2-2 3-2 4-2",
    ("she was imprisoned", "elle fut emprisonné"): "0-0 1-1 2-2",
    ("the soup is very tasty", "la soupe est délicieuse"): "0-0 1-1 2-2 3-3 4-3",
    ("the soup is delicious", "la soupe est délicieuse"): "0-0 1-1 2-2 3-3",
}


def format_tsv(pairs):
    return "".join(f"{text}\t{translation}\n" for text, translation in pairs)


def read_checksums(pack):
    """Return the checksums of the arrays in each part of `pack`."""
    parts = json.loads((pack / "manifest.json").read_text())["parts"]
    return {name: part["checksums"] for name, part in parts.items()}


def test_the_demo_pack_has_senses_and_phrases(demo_pack):
    lexicon = lexsem.load(demo_pack)
    assert {frozenset(sense.words) for sense in lexicon.senses("bugs")} == {
        frozenset({"insect", "beetle"}),
        frozenset({"virus", "germ"}),
        frozenset({"error", "mistake", "flaw"}),
    }
    assert "throw into jail" in get_texts(lexicon.paraphrases("imprison"))
    assert "thrown into jail" in get_texts(lexicon.paraphrases("imprisoned", lemmas=False))
    assert get_texts(lexicon.paraphrases("very tasty")) == ["delicious"]
    translations = {(translation.text, translation.language) for translation in lexicon.translations("imprison")}
    assert translations >= {("eingesperrt", "de"), ("encarcelado", "es")}


@pytest.mark.parametrize(
    ("format_link", "options", "suggested_option"),
    [
        (lambda i, j: f"{i}-{j}", {}, None),
        (lambda i, j: f"{j}-{i}", {"swap_links": True}, "--swap-links"),
        (lambda i, j: f"{i + 1}p{j + 1}", {"links_from": 1}, "--links-from 1"),
    ],
)
def test_user_links_are_read_in_each_convention(write, tmp_path, format_link, options, suggested_option):
    link_lines = []
    for line in LINKS_BY_PAIR.values():
        index_pairs = [map(int, link.split("-")) for link in line.split()]
        link_lines.append(" ".join(itertools.starmap(format_link, index_pairs)))
    bitext_path = write("a.en-fr.tsv", format_tsv(LINKS_BY_PAIR))
    links_path = write("links", "\n".join(link_lines))
    lexsem.build(bitext_path, tmp_path / "pack", links=links_path, **options)
    lexicon = lexsem.load(tmp_path / "pack")
    assert get_texts(lexicon.paraphrases("imprisoned")) == ["throw into jail"]
    assert get_texts(lexicon.paraphrases("delicious")) == ["very tasty"]
    assert lexicon.paraphrases("tasty") == []  # "very" links to the same foreign word
    if suggested_option:
        with pytest.raises(InputError, match=f"links, line 1: a link points outside .*{suggested_option}$"):
            lexsem.build(bitext_path, tmp_path / "pack", links=links_path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("0-0\n" * 3, "3 lines, but .* has 4"),
        ("0-0\n" * 5, "5 lines, but .* has 4"),
        ("0-0\n0:0\n", "line 2: expected"),
    ],
)
def test_a_malformed_links_file_is_rejected(write, tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        lexsem.build(write("a.en-fr.tsv", format_tsv(LINKS_BY_PAIR)), tmp_path / "pack", links=write("links", content))


def test_the_output_of_align_as_links_gives_the_same_pack(demo_pack, write, tmp_path):
    links_path = write("links", "".join(line + "\n" for line in lexsem.align(DEMO)))
    lexsem.build(DEMO, tmp_path / "pack", links=links_path)
    assert read_checksums(tmp_path / "pack") == read_checksums(demo_pack)


def test_the_pack_does_not_depend_on_core_count_or_task_size(demo_pack, tmp_path, monkeypatch):
    monkeypatch.setattr(threads, "get_core_count", lambda: 1)
    monkeypatch.setattr(counts, "_RECORDS_PER_TASK", 100)
    lexsem.build(DEMO, tmp_path / "pack")
    assert read_checksums(tmp_path / "pack") == read_checksums(demo_pack)


def test_counts_are_summed_across_shards(write, tmp_path):
    bitext_path = write("a.en-fr.tsv", format_tsv(LINKS_BY_PAIR) * 5)
    links_path = write("links", "".join(line + "\n" for line in LINKS_BY_PAIR.values()) * 5)
    lexsem.build(bitext_path, tmp_path / "unsharded", links=links_path, sentences=False)
    lexsem.build(bitext_path, tmp_path / "sharded", links=links_path, shard_size=130, sentences=False)
    assert read_checksums(tmp_path / "sharded") == read_checksums(tmp_path / "unsharded")


def test_homographs_in_two_languages_are_different_pivots(write, tmp_path):
    bitext_paths = [
        write("a.en-de.tsv", "the poison\tdas Gift\nthe toxin\tdas Gift\n"),
        write("a.en-it.tsv", "the present\til gift\n"),
    ]
    lexsem.build(bitext_paths, tmp_path / "pack", links=[write("de", "0-0 1-1\n" * 2), write("it", "0-0 1-1\n")])
    assert get_texts(lexsem.load(tmp_path / "pack").paraphrases("poison")) == ["toxin"]


def compute_reference_pivot_probabilities(shards):
    """Return p(e2|e1) = sum over f of p(e2|f) p(f|e1), by the keys of e1 and e2, from the stemmed pairs of `shards`."""
    pair_counts = Counter()
    pivot_counts = Counter()
    entry_counts = Counter()
    for shard in shards:
        pairs = shard.load_array("pairs")
        stemmed_pairs = pairs[~records.is_exact_pivot(pairs["location"])]
        for pivot_key, entry_key, count in stemmed_pairs[["key", "subkey", "count"]].tolist():
            pair_counts[pivot_key, entry_key] += count
            pivot_counts[pivot_key] += count
            entry_counts[entry_key] += count
    probabilities = defaultdict(float)
    for (source_pivot, source), source_count in pair_counts.items():
        for (target_pivot, target), target_count in pair_counts.items():
            if source_pivot == target_pivot:
                target_given_pivot = target_count / pivot_counts[source_pivot]
                pivot_given_source = source_count / entry_counts[source]
                probabilities[source, target] += target_given_pivot * pivot_given_source
    return probabilities


def test_the_pivot_probability_matches_its_formula(tmp_path):
    report = lexsem.Report()
    shards = split_into_shards(open_bitexts(DEMO, ReaderOptions(), report), tmp_path, report).shards
    align_shards(shards, Linking(), report, Runner())
    corpus_counts = count_corpus(shards, tmp_path, "en", 1, Runner())
    entries = pivot.load_entry_table(corpus_counts)
    entry_keys = corpus_counts.load_array("entries")["key"].tolist()
    evidence = pivot.compute_evidence(pivot.load_pivot_table(corpus_counts), entries, 0, len(entry_keys))
    assert len(evidence) > 100

    probabilities = compute_reference_pivot_probabilities(shards)
    entry_pairs = evidence[["source", "target"]].tolist()
    expected = [probabilities[entry_keys[source], entry_keys[target]] for source, target in entry_pairs]
    np.testing.assert_allclose(pivot.compute_pivot_probability(evidence, entries), expected, rtol=1e-5)


@given(
    st.lists(st.tuples(st.sampled_from([0, 1, 2**63, 2**64 - 1]), st.integers(0, 9), st.integers(0, 9)), max_size=60)
)
def test_merging_records_sums_counts_and_keeps_the_greatest_location(rows):
    locations_by_pair = defaultdict(list)
    for key, subkey, location in rows:
        locations_by_pair[key, subkey].append(location)
    expected = [(*pair, max(locations), len(locations)) for pair, locations in locations_by_pair.items()]

    array = np.array([(*row, 1) for row in rows], records.PHRASE_PAIR_RECORD)
    sorted_arrays = [records.merge_records(array[:20]), records.merge_records(array[20:])]
    merged = records.merge_key_ranges(sorted_arrays, 0, 9).tolist()
    merged += records.merge_key_ranges(sorted_arrays, 9, records.KEY_RANGE_COUNT).tolist()

    merged_keys = [key for key, *_ in merged]
    assert merged_keys == sorted(merged_keys)
    assert sorted(merged) == sorted(expected)


def test_a_language_other_than_english_can_be_paraphrased(tmp_path):
    lexsem.build(DEMO, tmp_path / "pack", lang="de")
    lexicon = lexsem.load(tmp_path / "pack")
    assert get_texts(lexicon.paraphrases("Käfer", "n"))[0] == "insekt"
    assert "beetle" in get_texts(lexicon.translations("käfer"))


def test_an_unknown_pivot_language_is_an_error_that_names_the_option(write, demo_pairs, tmp_path):
    path = write("corpus.tsv", format_tsv([*demo_pairs, ("no translation", "")]))
    with pytest.raises(InputError, match="--pivot"):
        lexsem.build(path, tmp_path / "pack")
    report = lexsem.build(path, tmp_path / "pack", pivot="de")
    assert report.read == 100
    assert report.skipped == {"with an empty side": 1}


@pytest.mark.parametrize(
    "content",
    ["the cat\tle chat\n", "Oh 1 2\tAh 3 4\n", "word " * 300 + "\tmot\n"],
    ids=["one pair", "numbers", "too long"],
)
def test_a_bitext_with_no_paraphrases_is_an_error_and_writes_nothing(write, tmp_path, content):
    with pytest.raises(UsageError, match="no paraphrases found"):
        lexsem.build(write("a.en-fr.tsv", content), tmp_path / "pack")
    assert not (tmp_path / "pack").exists()
