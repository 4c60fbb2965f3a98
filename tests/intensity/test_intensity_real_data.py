"""Intensity scales and indirect answers keep their quality on the gold sets. These tests need $LEXSEM_DATA."""

import csv
import gzip

import pytest

import lexsem
from lexsem.evaluation import intensity


@pytest.mark.parametrize(("name", "min_accuracy"), [("demelo", 0.66), ("crowd", 0.7), ("wilkinson", 0.82)])
def test_scale_accuracy(data, starter, name, min_accuracy):
    gold_scales = intensity.read_scales(data / "intensity/scales" / name)
    assert intensity.compute_scale_agreement(gold_scales, starter.scale).accuracy > min_accuracy


def test_indirect_answer_scores(data):
    lexicon = lexsem.load(socal=data / "intensity/socal-adjectives.txt")
    exchanges = [
        exchange
        for exchange in intensity.read_exchanges(data / "intensity/idqa.csv")
        if exchange.kind.startswith("adjectives") and exchange.gold != "uncertain"
    ]
    assert len(exchanges) == 123
    gold_labels = [exchange.gold for exchange in exchanges]
    predicted_labels = [lexicon.answer(exchange.question, exchange.answer).label for exchange in exchanges]
    assert min(intensity.score_answers(gold_labels, predicted_labels)) > 0.7


def compute_published_score(graph, weights, left, right):
    """Return the sum of the published `weights` of the adverbs between two adjectives, in both directions."""
    features = [f"edge-xy-rb-{edge.adverb}" for edge in graph.between(left, right)]
    features += [f"edge-yx-rb-{edge.adverb}" for edge in graph.between(right, left)]
    return sum(float(weights.get(feature, 0)) for feature in features)


def test_the_adverb_model_agrees_in_sign_with_the_published_weights(data):
    with gzip.open(data / "intensity/jjgraph/edges.tsv.gz", "rt") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t"))
    released_rows = [row for row in rows if row["adverb"] and row["pair_in_released_graph"] == "1"]
    graph = lexsem.JJGraph((row["adverb"], row["adj1"], row["adj2"]) for row in released_rows)
    weight_lines = (data / "intensity/jjgraph/model_weights.tsv").read_text().splitlines()
    weights = dict(csv.reader(weight_lines, delimiter="\t"))
    pairs = {(edge.weaker, edge.stronger) for edge in graph.edges}
    products = [graph.score(*pair) * compute_published_score(graph, weights, *pair) for pair in pairs]
    agreement_count = sum(product > 0 for product in products)
    nonzero_count = sum(product != 0 for product in products)
    assert agreement_count > 0.95 * nonzero_count
