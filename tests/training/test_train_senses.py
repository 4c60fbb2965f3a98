"""Smoke test of the script that fits the model `senses`."""

import pytest

from experiments.training import train_senses
from tests.training import checks

TARGET_COUNT = 4


@pytest.mark.usefixtures("data")
def test_train_senses_saves_a_compatible_model(model_directory, monkeypatch):
    load_all_targets = train_senses.load_targets
    monkeypatch.setattr(train_senses, "load_targets", lambda set_name: load_all_targets(set_name)[:TARGET_COUNT])
    train_senses.main()
    checks.assert_matches_bundled_model(model_directory, "senses")
