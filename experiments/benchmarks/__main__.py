"""`make bench`: compare lexsem with its peers, on the same input and cores.

Usage: python -m experiments.benchmarks [PREFIX]...

With a PREFIX, only the features and sections whose names start with it are run.
"""

import sys
from collections.abc import Callable, Iterator
from typing import NamedTuple

from experiments.benchmarks import feature_table, first_run, large_inputs, long_texts, quality, server
from experiments.benchmarks.features import FEATURES
from experiments.benchmarks.timing import Row
from experiments.support.common import print_table
from experiments.support.paths import CACHE_DIRECTORY


class Section(NamedTuple):
    """A result table other than that of the features."""

    title: str
    header: list[str]
    compute_rows: Callable[[], Iterator[Row]]


SECTIONS = {
    "quality": Section(
        "Quality at that speed", ["task", "lexsem", "in", "peer", "its figure", "in"], quality.measure_quality
    ),
    "first": Section(
        "The first run after installing", ["command", "first run", "second"], first_run.measure_first_runs
    ),
    "large": Section("Large inputs", ["task", "time and memory"], large_inputs.measure_large_inputs),
    "memory": Section(
        "Memory at ten times the input",
        ["task", "input", "ten times the input", "ratio of peak memory"],
        long_texts.measure_memory_growth,
    ),
    "lines": Section("Edits by line length", ["layout", "lines", "edits"], long_texts.count_edits_by_layout),
    "dask": Section("On a cluster", ["task", "time and memory"], large_inputs.measure_cluster_builds),
    "server": Section(
        "The server under load", ["task", "lexsem", "beside", "its time", "ratio"], server.measure_server_load
    ),
}


def select_benchmarks(prefixes: tuple[str, ...]) -> list[str]:
    """Return the feature and section names that start with any of `prefixes`, or all names if there are no prefixes."""
    all_names = [*FEATURES, *SECTIONS]
    selected_names = [name for name in all_names if not prefixes or name.startswith(prefixes)]
    if not selected_names:
        sys.exit(f"No benchmark name starts with {' or '.join(prefixes)}. The names are: {'; '.join(all_names)}")
    return selected_names


def main() -> None:
    selected_names = select_benchmarks(tuple(sys.argv[1:]))
    CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
    first_run.warm_caches()
    if any(name in FEATURES for name in selected_names):
        print_table("Every feature", feature_table.HEADER, feature_table.measure_features(selected_names))
    for name, section in SECTIONS.items():
        if name in selected_names:
            print_table(section.title, section.header, section.compute_rows())


if __name__ == "__main__":
    main()
