"""Saves a fitted model in `resources/models`, and records it in the manifest."""

import numpy as np

from experiments.training import manifest
from lexsem.io.outputs import replace_atomically
from lexsem.models.bundled import describe_arrays, load_bundled_model
from lexsem.models.network import Network


def save_bundled_model(name: str, network: Network) -> None:
    """Save `network` as the model `name`."""
    save_bundled_arrays(name, network._asdict())


def save_bundled_arrays(name: str, arrays: dict[str, np.ndarray]) -> None:
    """Save `arrays` as the model `name`. `arrays["names"]` must hold its feature names, in order."""
    with replace_atomically(manifest.MODEL_DIRECTORY / f"{name}.npz") as path, path.open("wb") as stream:
        np.savez_compressed(stream, **arrays)
    manifest.record_artifact(name, describe_arrays(arrays))
    load_bundled_model.cache_clear()


def record_starter_parts(*part_names: str) -> None:
    """Record that these parts of the starter pack have just been built from the current inputs."""
    for part_name in part_names:
        manifest.record_artifact(manifest.PART_PREFIX + part_name, {})
