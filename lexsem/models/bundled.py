"""Loads the fitted models that ship with lexsem, and checks each against its record in the manifest."""

import functools
import json
from pathlib import Path
from typing import Any

import numpy as np

import lexsem.resources
from lexsem.errors import ModelError
from lexsem.models.network import Network

MODEL_DIRECTORY = Path(lexsem.resources.__file__).with_name("models")
MANIFEST_NAME = "manifest.json"
_REPAIR_ADVICE = "install lexsem again, or in a checkout run `make models`"


@functools.cache
def load_bundled_model(name: str, feature_names: tuple[str, ...] | None = None) -> Network:
    """Return the network `name`, loading it on first use. See `load_bundled_arrays` for `feature_names`."""
    return Network(**load_bundled_arrays(name, feature_names))


def load_bundled_arrays(name: str, feature_names: tuple[str, ...] | None = None) -> dict[str, np.ndarray]:
    """Return the arrays of the model `name`. Its array `names` holds its feature names, in order.

    A caller that supplies features by position must pass `feature_names`, in the order that it computes them.
    `ModelError` is raised if they differ from the model's, or if the model differs from its manifest record.
    """
    record = json.loads((MODEL_DIRECTORY / MANIFEST_NAME).read_bytes())[name]
    with np.load(MODEL_DIRECTORY / f"{name}.npz") as archive:
        arrays = dict(archive)
    for field, value in describe_arrays(arrays).items():
        if value != record[field]:
            raise ModelError(f"the {field} of the model {name!r} differ from its manifest; {_REPAIR_ADVICE}")
    if feature_names is not None and list(feature_names) != record["features"]:
        raise ModelError(f"the model {name!r} was fitted on other features than lexsem computes; {_REPAIR_ADVICE}")
    return arrays


def describe_arrays(arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    """Return the fields of a manifest record that are checked at load: the feature names and array shapes."""
    return {
        "features": arrays["names"].tolist(),
        "shapes": {name: list(array.shape) for name, array in arrays.items()},
    }
