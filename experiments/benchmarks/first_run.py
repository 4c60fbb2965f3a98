"""Measures the first run of each command after installation, and warms the caches for the other benchmarks."""

import compileall
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from experiments.benchmarks.timing import Row, measure_lexsem
from experiments.support.common import find_data_files
from experiments.support.paths import CACHE_DIRECTORY, RESOURCE_DIRECTORY, ROOT

_DEMO_PATH = RESOURCE_DIRECTORY / "demo/model-written.tsv"
_PPDB_EXCERPT_PATTERN = "ppdb/*excerpt-a"
_SMALL_PACK_PATH = CACHE_DIRECTORY / "small"
_COLD_CACHE_DIRECTORY = CACHE_DIRECTORY / "cold"
_CACHE_VARIABLES = ("NUMBA_CACHE_DIR", "LEXSEM_CACHE")


def warm_caches() -> None:
    """Compile the bytecode and the Numba kernels, so that no other benchmark includes compilation time."""
    compileall.compile_dir(ROOT / "lexsem", quiet=1)
    measure_lexsem("build", _DEMO_PATH, "-o", _SMALL_PACK_PATH)
    measure_lexsem("import-ppdb", *find_data_files(_PPDB_EXCERPT_PATTERN), "-o", _SMALL_PACK_PATH)
    measure_lexsem("train", _DEMO_PATH, "-o", _SMALL_PACK_PATH)
    measure_lexsem("mine", _DEMO_PATH, "-o", _SMALL_PACK_PATH)
    measure_lexsem("augment", _DEMO_PATH, "--format", "text")
    measure_lexsem("senses", "bright", "--method", "hgfc")


def measure_first_runs() -> Iterator[Row]:
    """Yield each command's first and second run. The first has no compiled kernel and no verified pack part."""
    arguments_by_command: dict[str, list[str | Path]] = {
        "senses": ["bright"],
        "scale": ["warm"],
        "substitute": ["He was running fast.", "running"],
        "answer": ["Was it good?", "It was superb."],
        "senses --method hgfc": ["bright"],
        "augment": [_DEMO_PATH, "--format", "text"],
        "mine": [_DEMO_PATH, "-o", _SMALL_PACK_PATH],
        "import-ppdb": [*find_data_files(_PPDB_EXCERPT_PATTERN), "-o", _SMALL_PACK_PATH],
        "train": [_DEMO_PATH, "-o", _SMALL_PACK_PATH],
        "build": [_DEMO_PATH, "--no-cache", "-o", _SMALL_PACK_PATH],
    }
    for variable in _CACHE_VARIABLES:
        os.environ[variable] = str(_COLD_CACHE_DIRECTORY)
    for command, arguments in arguments_by_command.items():
        shutil.rmtree(_COLD_CACHE_DIRECTORY, ignore_errors=True)
        first_run = measure_lexsem(*command.split(), *arguments)
        second_run = measure_lexsem(*command.split(), *arguments)
        yield [f"`{command}`", first_run, second_run]
    for variable in _CACHE_VARIABLES:
        del os.environ[variable]
