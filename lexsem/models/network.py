"""A small feed-forward network over named features: one ReLU hidden layer, and a skip connection."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from lexsem.errors import ModelError

FeatureColumns = dict[str, np.ndarray]  # for each feature name, a value for each example

# Standardized inputs are clipped to this range, so that the network does not extrapolate beyond its training data.
MAX_Z_SCORE = 4


class Network(NamedTuple):
    """The weights of a network. The field names are the array names in its file.

    `names` are the input features, which `mean` and `deviation` standardize. `hidden` maps the inputs to the hidden
    units, `output` maps those to the outputs, and `direct` maps the inputs straight to the outputs.
    """

    names: np.ndarray
    mean: np.ndarray
    deviation: np.ndarray
    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray
    direct: np.ndarray
    output_bias: np.ndarray

    def __call__(self, columns: Mapping[str, np.typing.ArrayLike]) -> np.ndarray:
        """Return the logits, with a row for each output and a column for each example."""
        try:
            inputs = [columns[name] for name in self.names.tolist()]
        except KeyError as error:
            raise ModelError(f"a model was fitted on the feature {error}, which lexsem does not compute") from None
        return self.predict_matrix(np.array(inputs, np.float32))

    def predict_matrix(self, inputs: np.ndarray) -> np.ndarray:
        """Return the logits for `inputs`, which has a row for each of `names`, and is overwritten."""
        inputs -= self.mean[:, None]
        inputs /= self.deviation[:, None]
        np.maximum(inputs, -MAX_Z_SCORE, out=inputs)
        np.minimum(inputs, MAX_Z_SCORE, out=inputs)
        activations = np.maximum(self.hidden @ inputs + self.hidden_bias[:, None], 0)
        return self.output @ activations + self.direct @ inputs + self.output_bias[:, None]


def compute_sigmoid(logits: np.ndarray) -> np.ndarray:
    """Convert logits to probabilities. Unlike 1 / (1 + exp(-x)), this form cannot overflow."""
    return (1 + np.tanh(logits / 2)) / 2
