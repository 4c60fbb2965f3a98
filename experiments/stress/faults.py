"""`make faults`: kill every builder at random times, while a reader and sometimes a second builder use the same pack.

Usage: python -m experiments.stress.faults [KILL_COUNT]

Each builder alternates between two versions of its output. Every read must find one of the two, complete. The script
starts itself as a builder process, with the builder's name as the argument.
"""

import itertools
import json
import math
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

import lexsem
from experiments.support.common import print_table
from experiments.support.paths import CACHE_DIRECTORY, RESOURCE_DIRECTORY, ROOT
from lexsem.io.discovery import find_sources

HEADER = ["builder", "kills", "damaged", "reads meanwhile", "wrong or failed", "the next run is right and tidy"]
WORK_DIRECTORY = CACHE_DIRECTORY / "faults"
PACK_PATH = WORK_DIRECTORY / "pack"
EXPORT_PATH = WORK_DIRECTORY / "exported.gz"
DEMO_PATH = RESOURCE_DIRECTORY / "demo/model-written.tsv"
BUILT_PACK_PATH = ROOT / "tests/packs/format-1-built"
IMPORTED_PACK_PATH = ROOT / "tests/packs/format-1-imported"
DEFAULT_KILL_COUNT = 200
OMITTED_LINE_COUNT = 20  # version 1 of an input lacks the first lines of version 0
RATING_COUNT = 40
BUILDER_COUNT_CHOICES = [1, 1, 2]  # a third of the rounds have two concurrent builders
READ_MARGIN_SECONDS = 0.05  # no read starts this close to a kill, because it would delay the kill


def specialize_vectors(version: int) -> None:
    method = ["retrofit", "counterfit"][version]
    lexsem.load(BUILT_PACK_PATH).specialize(BUILT_PACK_PATH, method).save(PACK_PATH)


# Each writes version 0 or 1 of its output.
BUILDERS: dict[str, Callable[[int], object]] = {
    "build": lambda version: lexsem.build(WORK_DIRECTORY / f"{version}.tsv", PACK_PATH, shard_size=4000),
    "import-ppdb": lambda version: lexsem.import_ppdb(WORK_DIRECTORY / f"{version}.ppdb", PACK_PATH),
    "train": lambda version: lexsem.train_vectors(
        WORK_DIRECTORY / f"{version}.tsv", PACK_PATH, dim=16, epochs=3, threads=1
    ),
    "specialize": specialize_vectors,
    "mine": lambda version: lexsem.mine_patterns(WORK_DIRECTORY / f"{version}.tsv", PACK_PATH),
    "fit-ranker": lambda version: lexsem.fit_ranker(WORK_DIRECTORY / f"{version}.ratings", PACK_PATH),
    "export ppdb": lambda version: lexsem.export_ppdb([BUILT_PACK_PATH, IMPORTED_PACK_PATH][version], EXPORT_PATH),
}


def write_inputs() -> None:
    """Write both versions of the bitext, the PPDB rules and the ratings into `WORK_DIRECTORY`."""
    bitext_header, *bitext_lines = DEMO_PATH.read_text(encoding="utf-8").splitlines(keepends=True)
    rules_path = WORK_DIRECTORY / "rules"
    lexsem.export_ppdb(BUILT_PACK_PATH, rules_path)
    rule_lines = rules_path.read_text(encoding="utf-8").splitlines(keepends=True)
    example_rows = [
        f"{pair.word}\t{pair.paraphrase}\t{example.sentence}"
        for pair in lexsem.load(BUILT_PACK_PATH).all_examples()
        for example in pair.examples
    ]
    for version in 0, 1:
        first_line = OMITTED_LINE_COUNT * version
        rating_lines = [f"{row}\t{(index + version) % 2}\n" for index, row in enumerate(example_rows[:RATING_COUNT])]
        lines_by_suffix = {
            "tsv": [bitext_header, *bitext_lines[first_line:]],
            "ppdb": rule_lines[first_line:],
            "ratings": ["word\tparaphrase\tsentence\trating\n", *rating_lines],
        }
        for suffix, lines in lines_by_suffix.items():
            (WORK_DIRECTORY / f"{version}.{suffix}").write_text("".join(lines), encoding="utf-8")


def take_snapshot() -> str:
    """Verify the pack, and return a string of its checksums, a query's result and the exported file's lines."""
    lexicon = lexsem.load(PACK_PATH)
    lexicon.info(verify=True)
    checksums = {name: part.record["checksums"] for name, part in lexicon.pack.parts.items()}
    exported_lines = list(find_sources(EXPORT_PATH)[0].read_lines()) if EXPORT_PATH.exists() else []
    return json.dumps([checksums, repr(lexicon.paraphrases("bug")), exported_lines], sort_keys=True)


@dataclass
class ReadChecker:
    """Counts the reads of the pack, and those that raise an error or match none of `valid_snapshots`."""

    valid_snapshots: list[str]
    read_count: int = 0
    failure_count: int = 0

    def check_pack(self) -> None:
        try:
            is_valid = take_snapshot() in self.valid_snapshots
        except lexsem.LexsemError:
            is_valid = False
        self.read_count += 1
        if not is_valid:
            self.failure_count += 1


def run_builder_until_killed(builder_name: str) -> None:
    """Alternate between the two versions. Print a line after the first run, which loads the kernels."""
    for run_index in itertools.count():
        try:
            BUILDERS[builder_name](run_index % 2)
        except lexsem.PackError as error:
            if "another process" not in str(error):  # a concurrent builder may hold the pack's lock
                raise
        if run_index == 0:
            print(flush=True)


def start_builders(builder_name: str, process_count: int, exit_stack: ExitStack) -> list[subprocess.Popen]:
    """Start builder processes, and wait until each has loaded its kernels. `exit_stack` kills them on exit."""
    command = [sys.executable, "-m", __spec__.name, builder_name]
    processes = [
        exit_stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE)) for _ in range(process_count)
    ]
    for process in processes:
        exit_stack.callback(process.kill)
        process.stdout.readline()
    return processes


def read_for_duration(checker: ReadChecker, duration_seconds: float) -> None:
    """Check the pack repeatedly, and return after `duration_seconds`."""
    deadline = time.perf_counter() + duration_seconds
    while time.perf_counter() < deadline - READ_MARGIN_SECONDS:
        checker.check_pack()
    time.sleep(max(deadline - time.perf_counter(), 0))


def record_valid_snapshots(builder_name: str) -> tuple[list[str], float]:
    """Reset the pack and build both versions. Return their snapshots by version, and the seconds that this took."""
    shutil.rmtree(PACK_PATH, ignore_errors=True)
    EXPORT_PATH.unlink(missing_ok=True)
    shutil.copytree(BUILT_PACK_PATH, PACK_PATH)
    BUILDERS[builder_name](0)  # loads the kernels before the timing starts
    start_time = time.perf_counter()
    snapshots = ["", ""]
    for version in 1, 0:
        BUILDERS[builder_name](version)
        snapshots[version] = take_snapshot()
    cycle_seconds = time.perf_counter() - start_time
    assert snapshots[0] != snapshots[1]
    return snapshots, cycle_seconds


def has_leftover_directories() -> bool:
    """Return whether the pack's visible directories differ in number from the parts in its manifest."""
    directories = [path for path in PACK_PATH.glob("[!.]*") if path.is_dir()]
    return len(directories) != len(lexsem.load(PACK_PATH).pack.parts)


def run_trial(builder_name: str, kill_count: int, rng: random.Random) -> list[object]:
    """Kill the builder at least `kill_count` times, and return its row of the table."""
    snapshots, cycle_seconds = record_valid_snapshots(builder_name)
    concurrent_reads = ReadChecker(snapshots)
    reads_after_kill = ReadChecker(snapshots)
    while reads_after_kill.read_count < kill_count:
        with ExitStack() as exit_stack:
            for process in start_builders(builder_name, rng.choice(BUILDER_COUNT_CHOICES), exit_stack):
                read_for_duration(concurrent_reads, rng.uniform(0, 2 * cycle_seconds))
                assert process.poll() is None, f"{builder_name} exited before it was killed"
                process.kill()
                process.wait()
                reads_after_kill.check_pack()
    BUILDERS[builder_name](0)
    has_recovered = take_snapshot() == snapshots[0] and not has_leftover_directories()
    return [
        builder_name,
        reads_after_kill.read_count,
        reads_after_kill.failure_count,
        concurrent_reads.read_count,
        concurrent_reads.failure_count,
        "yes" if has_recovered else "NO",
    ]


def main() -> None:
    argument = sys.argv[1] if len(sys.argv) > 1 else None
    if argument in BUILDERS:
        run_builder_until_killed(argument)
    WORK_DIRECTORY.mkdir(parents=True, exist_ok=True)
    write_inputs()
    total_kill_count = DEFAULT_KILL_COUNT if argument is None else int(argument)
    kills_per_builder = math.ceil(total_kill_count / len(BUILDERS))
    rng = random.Random(0)
    print_table("Kills", HEADER, (run_trial(builder_name, kills_per_builder, rng) for builder_name in BUILDERS))


if __name__ == "__main__":
    main()
