"""Runs kernels on a pool of threads."""

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import numba
import numpy as np

_PENDING_TASKS_PER_THREAD = 2


def get_core_count() -> int:
    """Return the number of cores that this process may use. NUMBA_NUM_THREADS overrides it."""
    return int(numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]


def map_in_threads[T, R](
    function: Callable[[T], R], items: Iterable[T], max_thread_count: int | None = None
) -> Iterator[R]:
    """Yield `function(item)` for each item, in order, computed on at most `max_thread_count` threads and one per core.

    It consumes `items` only a few ahead of the caller, which bounds the memory in use.
    """
    if isinstance(items, list) and len(items) == 1:  # starting a thread would take longer than a small task
        yield function(items[0])
        return
    worker_count = min(max_thread_count or get_core_count(), get_core_count())
    futures: deque[Future[R]] = deque()
    executor = ThreadPoolExecutor(worker_count)
    try:
        for item in items:
            futures.append(executor.submit(function, item))
            if len(futures) > _PENDING_TASKS_PER_THREAD * worker_count:
                yield futures.popleft().result()
        while futures:
            yield futures.popleft().result()
    finally:
        executor.shutdown(cancel_futures=True)


def split_by_weight(offsets: np.ndarray, target_weight: int) -> list[tuple[int, int]]:
    """Split items into consecutive `(start, end)` ranges that each weigh about `target_weight`.

    Item k weighs `offsets[k + 1] - offsets[k]`. The ranges depend only on the data, so that results do not depend on
    the number of cores.
    """
    item_count = len(offsets) - 1
    split_points = np.searchsorted(offsets, np.arange(offsets[0] + target_weight, offsets[-1], target_weight))
    boundaries = np.unique([0, *split_points, item_count]).tolist()
    return list(itertools.pairwise(boundaries))
