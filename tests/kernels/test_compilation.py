"""Kernels run even if Numba's cache is unwritable or corrupt."""

import os

import pytest

from tests.subprocesses import run_python

SUBSTITUTION_PROGRAM = """
import lexsem
print(lexsem.load().substitutes("He runs a small company.", "runs")[0].text)
"""
NESTED_KERNELS_PROGRAM = """
from lexsem.kernels.compilation import compile_kernel
@compile_kernel
def add_one(value):
    return value + 1
@compile_kernel
def add_two(value):
    return add_one(add_one(value))
print(add_two(1), add_two.stats.cache_hits.total())
"""
FORBID_WRITES = "resource.setrlimit(resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))"


def test_a_query_needs_no_writable_directory(write):
    unwritable_directory = str(write("a file", "") / "cache")
    result = run_python(
        SUBSTITUTION_PROGRAM,
        LEXSEM_CACHE=unwritable_directory,
        NUMBA_CACHE_DIR=unwritable_directory,
        NUMBA_CACHE_LOCATOR_CLASSES="UserProvidedCacheLocator",
    )
    assert result.stderr == ""
    assert result.stdout.strip() == "operates"


@pytest.mark.skipif(os.name != "posix", reason="needs resource limits")
@pytest.mark.parametrize(("suffix", "content"), [("nbi", b""), ("nbc", b"corrupt")])
def test_kernels_recover_from_corrupt_cache_files_and_failed_saves(write, tmp_path, suffix, content):
    script = write("nested_kernels.py", NESTED_KERNELS_PROGRAM)
    cache_directory = tmp_path / "cache"

    def count_cache_hits(setup_code=""):
        program = f"import resource, runpy, sys\n{setup_code}\nrunpy.run_path(sys.argv[1], run_name='__main__')"
        result = run_python(program, script, NUMBA_CACHE_DIR=str(cache_directory))
        assert result.stderr == ""
        kernel_result, cache_hit_count = map(int, result.stdout.split())
        assert kernel_result == 3
        return cache_hit_count

    assert count_cache_hits() == 0
    for setup_code in "", FORBID_WRITES:
        assert count_cache_hits() == 1
        for cache_file in cache_directory.rglob(f"*.{suffix}"):
            cache_file.write_bytes(content)
        assert count_cache_hits(setup_code) == 0
