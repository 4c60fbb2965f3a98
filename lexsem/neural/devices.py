"""Selects torch's device, and isolates its random state."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from lexsem.errors import UsageError


def select_device(name: str | None) -> torch.device:
    """Return the torch device called `name`. For None, return an accelerator if one is available, or else the CPU."""
    if name is None:
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        return torch.empty(0, device=name).device
    except RuntimeError, AssertionError, TypeError, ImportError:
        raise UsageError(f"torch has no device {name!r} on this machine") from None


@contextmanager
def enter_seeded_training(seed: int) -> Iterator[None]:
    """Seed torch and enable gradients inside the block, then restore the caller's random state and gradient mode."""
    with torch.random.fork_rng(), torch.enable_grad():
        torch.manual_seed(seed % (1 << 63))
        yield
