"""Smoke test of the script that fits the model `similarity`."""

import importlib
import itertools

import pytest

from experiments.labels import pairs as labels
from tests.training import checks

PAIR_COUNT = 40


def truncate_mapping(mapping):
    return dict(itertools.islice(mapping.items(), PAIR_COUNT))


@pytest.mark.usefixtures("data")
def test_train_similarity_saves_a_compatible_model(model_directory, monkeypatch, capsys):
    pytest.importorskip("torch", reason="needs the neural extra")
    train_similarity = importlib.import_module("experiments.training.train_similarity")
    model_ratings = truncate_mapping(labels.load_model_ratings())
    human_ratings = truncate_mapping(labels.load_human_ratings())
    tuning_sets = {name: labels.load_similarity_set(name)[:PAIR_COUNT] for name in labels.TUNING_SETS}
    monkeypatch.setattr(labels, "load_model_ratings", lambda: model_ratings)
    monkeypatch.setattr(labels, "load_human_ratings", lambda: human_ratings)
    monkeypatch.setattr(labels, "load_similarity_set", tuning_sets.__getitem__)
    monkeypatch.setattr(train_similarity, "FREQUENT_WORD_RANKS", slice(200, 400))
    monkeypatch.setattr(train_similarity, "ANTONYM_PAIR_COUNT", 10)
    monkeypatch.setattr(train_similarity, "RANDOM_PAIR_COUNT", 10)
    monkeypatch.setattr(train_similarity, "COMPARISON_COUNT", 100)
    monkeypatch.setattr(train_similarity, "STEP_COUNT", 5)

    train_similarity.main()

    checks.assert_matches_bundled_model(model_directory, "similarity")
    output = capsys.readouterr().out
    for set_name in train_similarity.CALIBRATION_SET, *train_similarity.RANKING_LOSS_WEIGHTS:
        assert f"| {set_name} |" in output
