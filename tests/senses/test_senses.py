"""Tests the similarity measures, and the senses of words in real and imported packs."""

import itertools
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cosine, jensenshannon

import lexsem
from lexsem import UsageError
from lexsem.senses import batch
from lexsem.senses.similarities import SIMILARITIES, compute_entailment_weights
from tests.helpers import format_ppdb_row


def find_sense(senses, word):
    """Return the first of `senses` that contains `word`."""
    return next(sense for sense in senses if word in sense.words)


def list_words(senses):
    return list(itertools.chain.from_iterable(sense.words for sense in senses))


def get_word_sets(senses):
    return {frozenset(sense.words) for sense in senses}


def test_second_order_similarities_and_entailment_weights_match_their_definitions(imported):
    lexicon = imported(
        format_ppdb_row("NN", "zub", "zob", 5, features="Independent=0.25"),
        format_ppdb_row("NN", "zub", "zib", 3),
        format_ppdb_row("NN", "zob", "zib", 2, "Independent"),
    )
    words = lexicon.components.sense_finder.build_paraphrase_set(["zub", "zob", "zib"], None, "n").words
    zub_scores = np.array([1, 1, 0.5])
    zob_scores = np.array([0, 1, 0.25])
    expected_cosine = 1 - cosine(zub_scores, zob_scores)
    expected_js = 1 - jensenshannon(zub_scores, zob_scores, base=2) ** 2
    assert SIMILARITIES["paraphrase-cosine"](words)[0, 1] == pytest.approx(expected_cosine)
    assert SIMILARITIES["paraphrase-js"](words)[0, 1] == pytest.approx(expected_js, abs=1e-5)
    assert compute_entailment_weights(words)[np.triu_indices(3, 1)].tolist() == [0.75, 1, 0]


@pytest.mark.parametrize("similarity", SIMILARITIES)
def test_every_similarity_separates_insects_from_errors(starter, similarity):
    words = ["insect", "error", "vermin", "mistake", "pest", "fault"]
    senses = starter.cluster(words, "bug", "n", similarity=similarity, silhouette=similarity)
    expected = {frozenset({"insect", "vermin", "pest"}), frozenset({"error", "mistake", "fault"})}
    assert get_word_sets(senses) == expected


@pytest.mark.parametrize(
    ("word", "pos", "paraphrase", "same_sense_word", "other_sense_word"),
    [
        ("bright", "a", "smart", "clever", "shiny"),
        ("bug", "n", "mistake", "error", "insect"),
        ("charge", "n", "fee", "tax", "accusation"),
        ("coach", "n", "bus", "carriage", "trainer"),
    ],
)
def test_senses_of_real_words_are_separated_and_sorted(
    starter, word, pos, paraphrase, same_sense_word, other_sense_word
):
    senses = starter.senses(word, pos)
    assert find_sense(senses, paraphrase) is find_sense(senses, same_sense_word)
    assert find_sense(senses, paraphrase) is not find_sense(senses, other_sense_word)
    weights = [sense.weight for sense in senses]
    assert weights == sorted(weights, reverse=True)
    assert sum(weights) == pytest.approx(1)


@given(
    st.lists(st.sampled_from(["insect", "Insects", "error", "mistake", "computer_virus", "zzzq", "", "run"])),
    st.sampled_from([None, "spectral", "semclust"]),
    st.sampled_from([None, "bug", "zzzq"]),
)
def test_cluster_returns_each_word_once(starter, words, method, target):
    senses = starter.cluster(words, target, "n", method=method)
    assert sorted(list_words(senses)) == sorted(set(words))
    if {"insect", "Insects"} <= set(words):
        assert find_sense(senses, "insect") is find_sense(senses, "Insects")


def test_words_that_the_starter_pack_lacks_have_senses(imported):
    clusters = [["zub", "zob", "zib"], ["quax", "quex", "quix"]]
    rows = [format_ppdb_row("NN", "wug", word) for word in itertools.chain(*clusters)]
    for cluster in clusters:
        rows += [format_ppdb_row("NN", *pair, 4) for pair in itertools.permutations(cluster, 2)]
    lexicon = imported(*rows)
    for lemmas in True, False:
        assert get_word_sets(lexicon.senses("wug", lemmas=lemmas)) == set(map(frozenset, clusters))


def test_a_word_may_have_one_sense(starter):
    assert len(starter.senses("mistake", "n")) == 1


def test_sense_levels_go_from_coarse_to_fine_over_the_same_words(starter):
    levels = starter.sense_levels("charge", "n")
    assert len(levels[0]) < 3
    assert len(levels[-1]) > 3
    assert starter.senses("charge", "n", method="hgfc") in levels
    for level in levels[1:]:
        assert set(list_words(level)) == set(list_words(levels[0]))


def test_all_senses_in_parallel_match_single_queries_and_the_command(demo_pack, cli, monkeypatch):
    lexicon = lexsem.load(demo_pack)
    entries_per_job = 40
    with monkeypatch.context() as patch:
        patch.setattr(batch, "_ENTRIES_PER_JOB", entries_per_job)
        inventories = list(lexicon.all_senses(processes=2))
    assert len(inventories) > entries_per_job
    for inventory in inventories:
        assert inventory.senses == lexicon.senses(inventory.lemma, inventory.pos)

    _, stdout, _ = cli("senses", "--all", "--pos", "n", "--json", "--pack", demo_pack)
    expected_lemmas = [inventory.lemma for inventory in inventories if inventory.pos == "n"]
    assert [json.loads(line)["lemma"] for line in stdout.splitlines()] == expected_lemmas


def test_invalid_arguments_are_rejected(starter):
    with pytest.raises(UsageError, match="unknown method 'magic': use learned, spectral"):
        starter.senses("zzzq", method="magic")
    with pytest.raises(UsageError, match="not one string"):
        starter.cluster("insect error")
    with pytest.raises(UsageError, match="the limit is 2,000"):
        starter.cluster(map(str, range(2001)))
