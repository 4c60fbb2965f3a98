"""The scorers reproduce published results. This test needs $LEXSEM_DATA."""

import ast
import csv
import re

import pytest

from lexsem.evaluation import senses


def parse_clusters(cell):
    """Return the sets in a cell that holds them as Python 2 prints them: set(['a', 'b'])."""
    return [set(ast.literal_eval(literal)) for literal in re.findall(r"set\((\[.*?\])\)", cell)]


def test_the_clustering_scorer_reproduces_the_published_run(data):
    with (data / "senses/cocos2016-run.csv").open(newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert len(rows) == 78
    for row in rows:
        gold = parse_clusters(row["Gold"])
        predicted = parse_clusters(row["Sol"])
        assert senses.compute_paired_f(gold, predicted) == pytest.approx(float(row["FScore"]), abs=6e-4)
        assert senses.compute_v_measure(gold, predicted) == pytest.approx(float(row["VMeas"]), abs=6e-4)
