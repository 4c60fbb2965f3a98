"""Smoke test of the script that fits the model "ranker"."""

import importlib

import pytest

from experiments.datasets.substitution import load_requests
from tests.training import checks


@pytest.mark.usefixtures("data")
def test_main_saves_a_model_with_the_bundled_features(model_directory, monkeypatch):
    pytest.importorskip("torch", reason="needs the neural extra")
    script = importlib.import_module("experiments.training.train_ranker")
    monkeypatch.setattr(script, "load_requests", lambda *arguments: load_requests(*arguments)[:20])
    script.main()
    checks.assert_matches_bundled_model(model_directory, "ranker")
