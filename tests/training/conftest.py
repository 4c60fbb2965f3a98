import shutil

import pytest

from experiments.support import results
from experiments.training import manifest


@pytest.fixture
def model_directory(tmp_path, monkeypatch):
    """An empty directory that takes the place of `resources/models` when a training script saves a model."""
    directory = tmp_path / "models"
    directory.mkdir()
    shutil.copy(manifest.MODEL_DIRECTORY / "manifest.json", directory)
    monkeypatch.setattr(manifest, "MODEL_DIRECTORY", directory)
    monkeypatch.setattr(manifest, "_hash_data", lambda pattern: "not read")
    monkeypatch.setattr(results, "TABLE_DIRECTORY", tmp_path / "tables")
    return directory
