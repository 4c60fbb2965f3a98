"""Fits a `lexsem.models.network.Network` with torch."""

from collections.abc import Callable, Mapping

import numpy as np
import torch

from lexsem.models.network import MAX_Z_SCORE, Network

_LEARNING_RATE = 0.03
_MIN_DEVIATION = 1e-6
_MIN_WEIGHT = 1e-6  # weight decay leaves denormal numbers, on which arithmetic is very slow


def fit_network(
    columns: Mapping[str, np.ndarray],
    compute_loss: Callable[..., torch.Tensor],
    *,
    outputs: int,
    hidden: int,
    decay: float,
    extra: int = 0,
    steps: int = 400,
) -> tuple[Network, list[float]]:
    """Fit a network with `hidden` units and `outputs` outputs, by `steps` steps of full-batch Adam.

    `compute_loss` takes the logits, with a row for each example, and then `extra` scalar parameters, which are fitted
    too and returned beside the network. `decay` is the weight decay.
    """
    torch.manual_seed(0)
    features = np.array(list(columns.values()), np.float32).T
    mean, deviation = _compute_scaling(features)
    inputs = torch.tensor(np.ascontiguousarray(((features - mean) / deviation).clip(-MAX_Z_SCORE, MAX_Z_SCORE)))

    hidden_layer = torch.nn.Linear(len(columns), hidden)
    output_layer = torch.nn.Linear(hidden, outputs)
    direct_weights = torch.zeros(outputs, len(columns), requires_grad=True)
    extra_parameters = torch.zeros(extra, requires_grad=True)
    parameter_groups = [
        {"params": [hidden_layer.weight, output_layer.weight, direct_weights], "weight_decay": decay},
        {"params": [hidden_layer.bias, output_layer.bias, extra_parameters]},
    ]
    optimizer = torch.optim.Adam(parameter_groups, _LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)
    for _ in range(steps):
        optimizer.zero_grad()
        logits = output_layer(hidden_layer(inputs).relu()) + inputs @ direct_weights.T
        compute_loss(logits, *extra_parameters).backward()
        optimizer.step()
        schedule.step()

    tensors = hidden_layer.weight, hidden_layer.bias, output_layer.weight, direct_weights, output_layer.bias
    weights = [tensor.detach().numpy() for tensor in tensors]
    weights = [np.where(abs(array) > _MIN_WEIGHT, array, 0) for array in weights]
    return Network(np.array(list(columns)), mean, deviation, *weights), extra_parameters.tolist()


def _compute_scaling(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each column's mean and deviation. The deviation of a sparse column is raised, so that less is clipped."""
    mean = features.mean(axis=0, dtype=float)
    deviation = np.maximum(features.std(axis=0, dtype=float), np.ptp(features, axis=0) / (2 * MAX_Z_SCORE))
    return mean.astype(np.float32), deviation.clip(_MIN_DEVIATION).astype(np.float32)
