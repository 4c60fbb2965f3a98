"""Checkpoints on disk, so that a long run can be stopped and resumed."""

import hashlib
import pickle
import random
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from experiments.support.paths import CACHE_DIRECTORY
from lexsem.io.outputs import replace_atomically
from lexsem.io.progress import create_progress_bar

CHECKPOINT_DIRECTORY = CACHE_DIRECTORY / "neural"


def sample_items[T](items: Sequence[T], max_count: int | None) -> list[T]:
    """Return a seeded sample of up to `max_count` items (None: all), in their original order."""
    sample_size = min(max_count or len(items), len(items))
    indices = random.Random(0).sample(range(len(items)), sample_size)
    return [items[index] for index in sorted(indices)]


def load_or_compute[T](name: str, inputs: object, compute: Callable[[], T]) -> T:
    """Return the result of `compute`, cached under `name` and the repr of `inputs`.

    The key does not cover the code, so delete `CHECKPOINT_DIRECTORY` after changing it.
    """
    path = CHECKPOINT_DIRECTORY / f"{name}-{hashlib.sha256(repr(inputs).encode()).hexdigest()[:12]}.pickle"
    if not path.exists():
        CHECKPOINT_DIRECTORY.mkdir(parents=True, exist_ok=True)
        serialized = pickle.dumps(compute())
        with replace_atomically(path) as temporary_path:
            temporary_path.write_bytes(serialized)
    return pickle.loads(path.read_bytes())


def map_with_checkpoints[T](
    name: str, setting: object, items: Sequence[Any], process_batch: Callable[[Any], list[T]], batch_size: int = 160
) -> Iterator[T]:
    """Yield the results of `process_batch` on consecutive batches of `items`, with a checkpoint for each batch."""
    with create_progress_bar(name, True, len(items)) as progress_bar:
        for start in range(0, len(items), batch_size):
            batch = items[start : start + batch_size]
            yield from load_or_compute(name, (setting, batch), partial(process_batch, batch))
            progress_bar.update(len(batch))
