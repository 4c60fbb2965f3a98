"""Input that exceeds a documented limit is rejected before it can exhaust memory or CPU time."""

import gzip
import sys

import pytest

from tests.subprocesses import run_python

OVERSIZED_INPUT_PROGRAM = """
import itertools, resource, sys
import lexsem

long_line_path, huge_header_path, output_path = sys.argv[1:]
long_text = "word " * 2_000_000
lex = lexsem.load()

def generate_words():
    return map("w{}".format, itertools.count())

# Load the kernels and the lazily imported builders before measuring the baseline.
lex.substitutes("A warm start.", "warm")
lex.scale(["good", "great"])
build = lexsem.build
import_ppdb = lexsem.import_ppdb

with open("/proc/self/statm") as stream:
    data_page_count = int(stream.read().split()[5])
max_data_bytes = data_page_count * resource.getpagesize() + (600 << 20)
resource.setrlimit(resource.RLIMIT_DATA, (max_data_bytes, max_data_bytes))
usage = resource.getrusage(resource.RUSAGE_SELF)
max_cpu_seconds = int(usage.ru_utime + usage.ru_stime) + 60
resource.setrlimit(resource.RLIMIT_CPU, (max_cpu_seconds, max_cpu_seconds))

for call in [
    lambda: lex.paraphrases(long_text),
    lambda: lex.senses(long_text),
    lambda: lex.similarity(long_text, "a"),
    lambda: lex.compare(long_text, "a"),
    lambda: lex.answer(long_text, long_text),
    lambda: lex.substitutes(long_text, long_text),
    lambda: lex.vectors.neighbours(long_text),
    lambda: lex.cluster(generate_words()),
    lambda: lex.scale(generate_words()),
    lambda: lex.cluster(itertools.islice(generate_words(), 301), method="hgfc"),
    lambda: lex.substitutes("a bug", "bug", candidates=generate_words()),
    lambda: lexsem.train_vectors(long_line_path, dim=10_001),
    lambda: lexsem.Vectors.load(huge_header_path),
    lambda: build(long_line_path, output_path, pivot="fr"),
    lambda: import_ppdb(long_line_path, output_path),
    lambda: lexsem.train_vectors(long_line_path),
    lambda: lexsem.Vectors.load(long_line_path),
    lambda: lex.augment_file(long_line_path, output_path),
]:
    try:
        print("accepted", call())
    except lexsem.LexsemError as error:
        print("rejected" if len(str(error)) < 400 else "rejected with a long message")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on the memory of a process")
def test_oversized_input_is_rejected_within_memory_and_cpu_limits(write, tmp_path):
    long_line_path = write("line.gz", gzip.compress(b"a" * (1 << 24)) * 200)  # 3 GB, with no line feed
    huge_header_path = write("header.vec", "9999999999 9999999\na 1\n")
    result = run_python(OVERSIZED_INPUT_PROGRAM, long_line_path, huge_header_path, tmp_path / "out")
    assert result.stdout.splitlines() == ["rejected"] * 18, result.stderr
