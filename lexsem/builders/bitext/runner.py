"""Runs the tasks of a build, on local threads or on a Dask cluster.

A task reads files and writes files, each of them atomically. So a task that is lost can be run again.
"""

import functools
import itertools
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from pathlib import Path
from typing import Any

lazy import joblib
lazy from distributed import KilledWorker

from lexsem.builders.bitext.shards import DEFAULT_SHARD_CHARACTERS, Shard
from lexsem.errors import ClusterError, UsageError, format_missing_extra
from lexsem.io import version
from lexsem.io.progress import create_progress_bar
from lexsem.kernels.threads import map_in_threads

_LARGE_SHARD_CHARACTERS = DEFAULT_SHARD_CHARACTERS * 3 // 8
_CONNECT_TIMEOUT_SECONDS = 10
_WORKER_TIMEOUT_SECONDS = 60

# Called with the shard's index, the shard, and a function that advances the progress bar by one step.
ShardTask = Callable[[int, Shard, Callable[[], object]], object]


class Runner:
    """Runs tasks on threads of this process."""

    def __init__(self, progress: bool = False) -> None:
        self.progress = progress

    def map_items[T, R](self, stage: str, task: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """Return `task(item)` for each item, in order. `stage` labels the progress bar."""
        items = list(items)
        results = []
        with create_progress_bar(stage, self.progress, len(items), "tasks") as progress_bar:
            for result in self._iterate_results(task, items):
                results.append(result)
                progress_bar.update()
        return results

    def map_shards(self, stage: str, task: ShardTask, shards: list[Shard], step_count: int = 1) -> None:
        """Run `task` on each shard, largest first. It may advance the progress bar up to `step_count` times.

        Small shards run two at a time, so that the kernels of one use the cores that the other leaves idle. Large
        ones run alone, which bounds the memory.
        """
        total_characters = sum(shard.character_count for shard in shards)
        with create_progress_bar(stage, self.progress, total_characters, "characters") as progress_bar:

            def run_task(indexed_shard: tuple[int, Shard]) -> None:
                shard_index, shard = indexed_shard
                step_size = shard.character_count // step_count
                remaining_steps = step_count

                def advance_progress() -> None:
                    nonlocal remaining_steps
                    if remaining_steps:
                        remaining_steps -= 1
                        progress_bar.update(step_size)

                task(shard_index, shard, advance_progress)
                progress_bar.update(step_size * remaining_steps)

            for is_large, indexed_shards in itertools.groupby(_sort_largest_first(shards), _is_large_shard):
                thread_count = 1 if is_large else 2
                list(map_in_threads(run_task, indexed_shards, thread_count))

    def share_value[T](self, value: T, path: Path) -> Callable[[], T]:
        """Return a function by which tasks get the large `value`. It may be stored in the file `path`."""
        return lambda: value

    def check_workers(self, work_directory: Path) -> None:
        """Raise `ClusterError` if tasks cannot run in `work_directory`. Local threads always can."""

    def _iterate_results[T, R](self, task: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
        return map_in_threads(task, items)


class ClusterRunner(Runner):
    """Runs tasks on the workers of a `dask.distributed.Client`."""

    def __init__(self, client: Any, progress: bool) -> None:
        super().__init__(progress)
        self.client = client

    def map_shards(self, stage: str, task: ShardTask, shards: list[Shard], step_count: int = 1) -> None:
        """Run `task` on each shard on the workers, largest first, with no progress from inside a shard."""
        self.map_items(stage, functools.partial(_run_without_progress, task), _sort_largest_first(shards))

    def share_value[T](self, value: T, path: Path) -> Callable[[], T]:
        """Write `value` to `path`, and return a picklable function that loads it on a worker."""
        joblib.dump(value, path)  # unlike scattered data, a file survives the loss of the workers that have read it
        return functools.partial(_load_shared_value, path, uuid.uuid4().hex)

    def check_workers(self, work_directory: Path) -> None:
        """Raise `ClusterError` if a worker cannot access `work_directory`, or has another version of lexsem."""
        probe_path = work_directory / uuid.uuid4().hex
        probe_path.touch()
        for worker, status in self.client.run(_get_worker_status, probe_path, on_error="return").items():
            match status:  # an exception, if the worker cannot import lexsem
                case (version.__version__, True):
                    continue
                case (_, False):
                    repair = "put the pack on shared storage, at the same path on every worker"
                    raise ClusterError(f"the worker {worker} cannot access {work_directory.parent}; {repair}")
                case _:
                    raise ClusterError(f"the worker {worker} needs lexsem {version.__version__}")

    def _iterate_results[T, R](self, task: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
        futures = self.client.map(task, items, pure=False)
        try:
            for future in futures:
                yield future.result()
                future.release()
        except KilledWorker as error:
            message = "one task repeatedly killed its worker; give the workers more memory, or lower --shard-size"
            raise ClusterError(message) from error
        except CancelledError as error:
            message = "the connection to the scheduler was lost; run the same command again to resume"
            raise ClusterError(message) from error


@contextmanager
def open_runner(scheduler: str | None, progress: bool) -> Iterator[Runner]:
    """Yield a runner for the Dask cluster at the address `scheduler`, or a local one if that is None."""
    if scheduler is None:
        yield Runner(progress)
        return
    try:
        from distributed import Client
    except ImportError:
        raise UsageError(format_missing_extra("Dask", "cluster")) from None
    try:
        client = Client(scheduler, timeout=_CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise ClusterError(f"no Dask scheduler answers at {scheduler}; start one with `dask scheduler`") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_TIMEOUT_SECONDS)
        except TimeoutError:
            raise ClusterError(f"{scheduler} has no worker; start one with `dask worker {scheduler}`") from None
        yield ClusterRunner(client, progress)


def _sort_largest_first(shards: list[Shard]) -> list[tuple[int, Shard]]:
    """Return each shard with its index in `shards`, in descending order of size."""
    return sorted(enumerate(shards), key=lambda indexed_shard: -indexed_shard[1].character_count)


def _is_large_shard(indexed_shard: tuple[int, Shard]) -> bool:
    _, shard = indexed_shard
    return shard.character_count > _LARGE_SHARD_CHARACTERS


def _run_without_progress(task: ShardTask, indexed_shard: tuple[int, Shard]) -> None:
    task(*indexed_shard, lambda: None)


def _get_worker_status(probe_path: Path) -> tuple[str, bool]:
    """Return this process's version of lexsem, and whether `probe_path` exists for it."""
    return version.__version__, probe_path.exists()


@functools.lru_cache(1)
def _load_shared_value(path: Path, build_id: str) -> Any:
    """Load a value once for each worker. `build_id` is only a cache key, as a later build may reuse `path`."""
    return joblib.load(path, mmap_mode="c")
