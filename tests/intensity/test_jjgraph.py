"""JJGraph: bootstrapping its adverbs, fitting their weights, and exporting it."""

import math
import os
import subprocess
import sys

import networkx
import pytest

import lexsem
from tests.helpers import format_ppdb_row

PRINT_WEIGHTS_PROGRAM = """
import random
import lexsem
rng = random.Random(0)
edges = [(f"adverb{rng.randrange(12)}", f"word{rng.randrange(9)}", f"word{rng.randrange(9)}") for _ in range(400)]
print(lexsem.JJGraph(edges).weights)
"""


@pytest.fixture
def lexicon(imported):
    """A pack in which "so" is a seed adverb, "really" shares a pair with it, and "barely" and "the" do not qualify."""
    phrase_rules = [
        ("so hard", "harder"),
        ("so tasty", "delicious"),
        ("really tasty", "delicious"),
        ("really big", "huge"),
        ("barely warm", "cool"),
        ("the tasty", "delicious"),
    ]
    rows = [format_ppdb_row("ADJP", phrase, paraphrase) for phrase, paraphrase in phrase_rules]
    rows += [format_ppdb_row("JJ", adjective, "fine") for adjective in ("tasty", "big", "warm", "hard")]
    return imported(*rows)


def test_adverbs_are_bootstrapped_in_three_rounds(lexicon):
    expected = ["really big <-> huge", "really tasty <-> delicious", "so hard <-> harder", "so tasty <-> delicious"]
    assert [str(edge) for edge in lexicon.jjgraph.edges] == expected


def test_graphml_export_round_trips(lexicon, tmp_path, cli):
    output_path = tmp_path / "jj.graphml.gz"
    status, _, _ = cli("export", "jjgraph", "--pack", lexicon.pack.path, "-o", output_path)
    assert status == 0

    graph = lexicon.jjgraph.to_networkx()
    expected_edges = sorted(graph.edges(data="adverb"))
    assert sorted(networkx.read_graphml(output_path).edges(data="adverb")) == expected_edges
    assert sorted(graph.edges(keys=True)) == expected_edges
    assert graph.number_of_edges("tasty", "delicious") == 2


def test_the_adverb_model_weights_frequent_adverbs():
    forward_edges = [("very", f"a{index}", f"b{index}") for index in range(60)]
    backward_edges = [("very", f"b{index}", f"a{index}") for index in range(15)]
    graph = lexsem.JJGraph([*forward_edges, *backward_edges, ("rare", "c", "d")])
    assert graph.weights["very"] > 0
    assert "rare" not in graph.weights
    assert graph.score("a20", "b20") == pytest.approx(1 / (1 + math.exp(-graph.weights["very"])) - 0.5)
    assert graph.score("b20", "a20") < 0
    assert graph.score("a1", "b1") == 0  # the two directions cancel
    assert graph.score("c", "d") == 0


def test_adverb_weights_do_not_depend_on_the_hash_seed():
    command = [sys.executable, "-c", PRINT_WEIGHTS_PROGRAM]
    outputs = [subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in ("1", "2")]
    assert b"adverb0" in outputs[0]
    assert outputs[0] == outputs[1]
