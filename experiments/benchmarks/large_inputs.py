"""Benchmarks that build and import large packs, on one machine and on a Dask cluster."""

import itertools
import os
import shutil
import subprocess
import threading
from collections.abc import Iterator
from pathlib import Path

lazy from distributed import Client, LocalCluster

import lexsem
from experiments.benchmarks.synthetic_ppdb import prepare_ppdb_file
from experiments.benchmarks.timing import SCRIPT_DIRECTORY, Measurement, Row, measure_lexsem, time_call
from experiments.labels.examples import load_full_pack
from experiments.support.common import find_data_files
from experiments.support.paths import CACHE_DIRECTORY
from lexsem.io.discovery import find_sources
from lexsem.io.outputs import open_atomic

_BITEXT_PATTERN = "bitext/*"
_LARGE_PACK_PATH = CACHE_DIRECTORY / "growing"
_COPIED_PACK_PATH = CACHE_DIRECTORY / "copied"
_CLUSTER_PACK_PATH = CACHE_DIRECTORY / "clustered"
_SAMPLE_DIRECTORY = CACHE_DIRECTORY / "tenth"
_SAMPLE_STRIDE = 10
_WORKER_COUNT = 2
_KILL_DELAY_SECONDS = 45  # during word alignment


def measure_large_inputs() -> Iterator[Row]:
    yield from _measure_builds()
    yield from _measure_import(1_000_000, is_gzipped=False)
    yield from _measure_import(20_000_000, is_gzipped=True)


def _measure_builds() -> Iterator[Row]:
    """Yield a build from a tenth of the bitext, one from all of it, and a rebuild as when a language is added."""
    all_paths = find_data_files(_BITEXT_PATTERN)
    paths_by_label = {"every tenth pair": _prepare_bitext_sample(all_paths), "all 2.2M pairs": all_paths}
    for label, paths in paths_by_label.items():
        shutil.rmtree(_LARGE_PACK_PATH, ignore_errors=True)
        yield [f"`build` from {label}", measure_lexsem("build", *paths, "-o", _LARGE_PACK_PATH)]
    yield ["the same again, with its links kept", measure_lexsem("build", *all_paths, "-o", _LARGE_PACK_PATH)]


def _prepare_bitext_sample(paths: list[Path]) -> list[Path]:
    """Return the paths of cached copies of the files at `paths` that have only every tenth line."""
    _SAMPLE_DIRECTORY.mkdir(exist_ok=True)
    for path in paths:
        sample_path = _SAMPLE_DIRECTORY / path.name
        if not sample_path.exists():
            lines = itertools.islice(find_sources(path)[0].read_lines(), 0, None, _SAMPLE_STRIDE)
            with open_atomic(sample_path) as stream:
                stream.writelines(f"{line}\n" for line in lines)
    return sorted(_SAMPLE_DIRECTORY.iterdir())


def _measure_import(row_count: int, is_gzipped: bool) -> Iterator[Row]:
    """Yield the import of `row_count` synthetic PPDB rows, and then queries on the imported pack."""
    ppdb_path = prepare_ppdb_file(row_count, ".gz" if is_gzipped else "")
    label = f"`import-ppdb`, {row_count:,} rows"
    if is_gzipped:
        label += ", gzipped"
    yield [label, measure_lexsem("import-ppdb", ppdb_path, "-o", _LARGE_PACK_PATH)]
    yield ["open that and answer: API", time_call(lambda: lexsem.load(_LARGE_PACK_PATH).paraphrases("bright"))]
    shutil.rmtree(_COPIED_PACK_PATH, ignore_errors=True)
    shutil.copytree(_LARGE_PACK_PATH, _COPIED_PACK_PATH)
    for label in "the first command on a copy, which checks it", "the next":
        yield [label, measure_lexsem("paraphrases", "bright", "--pack", _COPIED_PACK_PATH)]


def measure_cluster_builds() -> Iterator[Row]:
    """Yield a build on two workers, and one in which a worker is killed. Each is compared with a local build."""
    expected_checksums = _read_checksums(load_full_pack().pack.path)
    for should_kill_worker in False, True:
        measurement = _build_on_cluster(should_kill_worker)
        is_identical = _read_checksums(_CLUSTER_PACK_PATH) == expected_checksums
        workers = "two workers, one killed" if should_kill_worker else "two workers"
        comparison = "the same as" if is_identical else "DIFFERENT from"
        yield [f"`build` of all the pairs on {workers}: every array {comparison} one machine's", measurement]


def _build_on_cluster(should_kill_worker: bool) -> Measurement:
    """Build `_CLUSTER_PACK_PATH` on a new loopback cluster, and return the measurement of the command."""
    shutil.rmtree(_CLUSTER_PACK_PATH, ignore_errors=True)
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster:
        address = cluster.scheduler_address
        workers = [_start_worker(address) for _ in range(_WORKER_COUNT)]
        with Client(address) as client:
            client.wait_for_workers(_WORKER_COUNT)
        if should_kill_worker:
            threading.Timer(_KILL_DELAY_SECONDS, workers[0].kill).start()
        bitext_paths = find_data_files(_BITEXT_PATTERN)
        measurement = measure_lexsem("build", *bitext_paths, "-o", _CLUSTER_PACK_PATH, "--scheduler", address)
        for worker in workers:
            worker.kill()
    return measurement


def _start_worker(scheduler_address: str) -> subprocess.Popen:
    """Start a Dask worker on loopback that uses one core and is not restarted if it is killed."""
    command = [SCRIPT_DIRECTORY / "dask", "worker", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
    command += ["--host", "127.0.0.1", "--memory-limit", "0", scheduler_address]
    return subprocess.Popen(command, env=os.environ | {"NUMBA_NUM_THREADS": "1"}, stderr=subprocess.DEVNULL)


def _read_checksums(pack_path: Path) -> dict[str, dict[str, str]]:
    """Return the checksum of each array, by part name and array name."""
    return {name: part.record["checksums"] for name, part in lexsem.load(pack_path).pack.parts.items()}
