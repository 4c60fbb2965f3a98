"""Assertions that the smoke tests of the training scripts share."""

import numpy as np

from lexsem.models.bundled import load_bundled_arrays


def assert_matches_bundled_model(model_directory, name):
    """The newly saved model has finite weights, and the features and array names of the bundled one."""
    bundled = load_bundled_arrays(name)
    with np.load(model_directory / f"{name}.npz") as saved:
        assert saved.keys() == bundled.keys()
        assert saved["names"].tolist() == bundled["names"].tolist()
        for array in saved.values():
            assert array.dtype.kind != "f" or np.isfinite(array).all()
