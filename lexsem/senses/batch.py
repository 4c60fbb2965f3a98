"""Computes the senses of many entries. Clustering is many small NumPy calls, so it needs processes, not threads."""

import itertools
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence

import joblib

from lexsem.io.arguments import check_integer_range
from lexsem.results import Inventory, Sense
from lexsem.senses.finder import SenseFinder

_ENTRIES_PER_JOB = 500
_MIN_JOBS_PER_PROCESS = 2  # with fewer, starting a process costs more than it saves
_MAX_PROCESS_COUNT = 1 << 16


def iterate_inventories(
    create_finder: Callable[[], SenseFinder], pos: str | None, processes: int | None
) -> Iterator[Inventory]:
    """Return an iterator over the entries of the pack that have senses, and the part of speech `pos` if it is given."""
    table = create_finder().lookup.table
    entries = range(len(table.lemmas)) if pos is None else table.get_entries_with_pos(pos).tolist()
    entry_senses = iterate_entry_senses(create_finder, entries, processes)
    return (
        Inventory(table.lemmas[entry], table.get_pos(entry), senses)
        for senses, entry in zip(entry_senses, entries, strict=True)
        if senses
    )


def iterate_entry_senses(
    create_finder: Callable[[], SenseFinder], entries: Sequence[int], processes: int | None = None
) -> Iterator[list[Sense]]:
    """Return an iterator over the senses of each of `entries`. `create_finder` is pickled and called in the workers."""
    check_integer_range(1, _MAX_PROCESS_COUNT, processes=processes)
    batches = itertools.batched(entries, _ENTRIES_PER_JOB)
    jobs = [joblib.delayed(_find_batch_senses)(create_finder, batch) for batch in batches]
    useful_process_count = max(len(jobs) // _MIN_JOBS_PER_PROCESS, 1)
    process_count = min(processes or joblib.cpu_count(), useful_process_count)
    return _flatten_results(joblib.Parallel(process_count, return_as="generator")(jobs))


def _flatten_results(batch_results: Generator[list[list[Sense]]]) -> Iterator[list[Sense]]:
    """Yield the items of each batch, and cancel the remaining jobs if the caller stops early."""
    try:
        yield from itertools.chain.from_iterable(batch_results)
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib warns about unused results, which are no error here
            batch_results.close()


def _find_batch_senses(create_finder: Callable[[], SenseFinder], entries: Sequence[int]) -> list[list[Sense]]:
    finder = create_finder()
    entry_senses = []
    for entry in entries:
        entry_senses.append([cluster.sense for cluster in finder.find_entry_senses(entry)])
    return entry_senses
