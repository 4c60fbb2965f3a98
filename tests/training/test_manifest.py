import importlib.util
import json
import shutil

import numpy as np
import pytest

from experiments.training import __main__ as pipeline
from experiments.training import manifest
from experiments.training.saving import save_bundled_arrays
from experiments.training.steps import STEP_BY_OUTPUT, STEPS
from lexsem.models.bundled import MODEL_DIRECTORY, load_bundled_arrays


@pytest.fixture
def recorded_models(model_directory):
    """A writable copy of the bundled models, all up to date."""
    shutil.copytree(MODEL_DIRECTORY, model_directory, dirs_exist_ok=True)
    records = manifest.load_records()
    for record in records.values():
        record["data"] = dict.fromkeys(record["data"], "not read")
    (model_directory / "manifest.json").write_text(json.dumps(records))
    return model_directory


def refit_model(name, weight_change):
    arrays = load_bundled_arrays(name)
    save_bundled_arrays(name, arrays | {"output_bias": arrays["output_bias"] + np.float32(weight_change)})


@pytest.mark.parametrize("step", STEPS, ids=lambda step: step.script)
def test_no_bundled_model_is_stale(step):
    assert manifest.find_changes(step, check_data=False) == [], "run `make models`"


def test_every_model_has_a_step_that_follows_its_inputs():
    starter_parts = json.loads((MODEL_DIRECTORY.parent / "starter" / "manifest.json").read_bytes())["parts"]
    artifacts = {path.stem for path in MODEL_DIRECTORY.glob("*.npz")} | {f"starter/{name}" for name in starter_parts}
    assert artifacts == STEP_BY_OUTPUT.keys() == manifest.load_records().keys()
    for index, step in enumerate(STEPS):
        assert importlib.util.find_spec(step.module) is not None
        assert all(STEP_BY_OUTPUT[name] in STEPS[:index] for name in step.upstream)


@pytest.mark.usefixtures("recorded_models")
def test_only_the_steps_downstream_of_a_change_are_run(monkeypatch):
    executed_steps = []
    monkeypatch.setattr(pipeline, "run_step", executed_steps.append)
    assert pipeline.run_stale_steps() == []
    refit_model("ranker", 0)
    assert pipeline.run_stale_steps() == []
    refit_model("ranker", 1)
    assert pipeline.run_stale_steps(dry_run=True) == ["train_encoder"]
    assert executed_steps == []
    pipeline.run_stale_steps(["train_senses"])
    assert [step.script for step in executed_steps] == ["train_senses", "train_encoder"]


def test_changed_data_and_missing_models_are_stale(recorded_models, monkeypatch):
    monkeypatch.setattr(manifest, "_hash_data", lambda pattern: "new" if pattern.endswith(".gold") else "not read")
    (recorded_models / "accepted.npz").unlink()
    assert manifest.find_changes(STEP_BY_OUTPUT["senses"]) == ["senses/*.gold"]
    assert pipeline.run_stale_steps(dry_run=True) == ["train_senses", "train_augmenter"]
