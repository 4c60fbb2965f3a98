import json
import shutil

import numpy as np
import pytest

import lexsem
from lexsem.models import bundled
from lexsem.models.network import MAX_Z_SCORE, compute_sigmoid

MODEL_NAMES = sorted(path.stem for path in bundled.MODEL_DIRECTORY.glob("*.npz"))


@pytest.fixture
def copied_directory(tmp_path, monkeypatch):
    """A copy of the bundled models, which lexsem loads instead."""
    directory = shutil.copytree(bundled.MODEL_DIRECTORY, tmp_path / "models")
    monkeypatch.setattr(bundled, "MODEL_DIRECTORY", directory)
    bundled.load_bundled_model.cache_clear()
    yield directory
    bundled.load_bundled_model.cache_clear()


def reverse_feature_names(directory, name, update_manifest):
    arrays = bundled.load_bundled_arrays(name)
    arrays["names"] = arrays["names"][::-1]
    np.savez(directory / f"{name}.npz", **arrays)
    if update_manifest:
        records = json.loads((directory / "manifest.json").read_bytes())
        records[name] |= bundled.describe_arrays(arrays)
        (directory / "manifest.json").write_text(json.dumps(records))


@pytest.mark.parametrize("name", MODEL_NAMES)
def test_features_that_differ_from_the_manifest_fail_at_load(copied_directory, name):
    reverse_feature_names(copied_directory, name, update_manifest=False)
    with pytest.raises(lexsem.ModelError, match=f"features of the model '{name}'"):
        bundled.load_bundled_arrays(name)


def test_shapes_that_differ_from_the_manifest_fail_at_load(copied_directory):
    arrays = bundled.load_bundled_arrays("ranker")
    np.savez(copied_directory / "ranker.npz", **arrays | {"hidden": arrays["hidden"][1:]})
    with pytest.raises(lexsem.ModelError, match="shapes"):
        bundled.load_bundled_model("ranker")


def test_positional_features_that_differ_from_the_code_fail_at_load(copied_directory):
    reverse_feature_names(copied_directory, "accepted", update_manifest=True)
    with pytest.raises(lexsem.ModelError, match="other features"):
        lexsem.load().augment("We bought a big house.", rate=1)


def test_a_feature_that_the_code_does_not_compute_is_named():
    network = bundled.load_bundled_model("similarity")
    first_name, *other_names = network.names.tolist()
    with pytest.raises(lexsem.ModelError, match=first_name):
        network({name: [0.0] for name in other_names})


def test_a_network_equals_a_plain_reference():
    network = bundled.load_bundled_model("relation")
    inputs = np.random.default_rng(0).normal(0, 3, (5, len(network.names)))
    logits = network(dict(zip(network.names.tolist(), inputs.T, strict=True)))
    for example, example_logits in zip(inputs, logits.T, strict=True):
        z_scores = ((example - network.mean) / network.deviation).clip(-MAX_Z_SCORE, MAX_Z_SCORE)
        activations = (network.hidden @ z_scores + network.hidden_bias).clip(0)
        expected = network.output @ activations + network.direct @ z_scores + network.output_bias
        assert example_logits == pytest.approx(expected, abs=1e-4)


def test_the_sigmoid_does_not_overflow():
    with np.errstate(all="raise"):
        assert compute_sigmoid(np.array([-1e6, 0, np.log(3), 1e6])) == pytest.approx([0, 0.5, 0.75, 1])
