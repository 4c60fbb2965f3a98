"""`make fuzz`: mutate small input files and read them, for a given number of seconds.

Usage: python -m experiments.stress.fuzz SECONDS [--seed SEED]

A finding is an interpreter crash, a hang, or any exception other than a `LexsemError`. Its input is saved in
build/fuzz. An input depends only on the seed and its index. With `NUMBA_BOUNDSCHECK=1`, an out-of-bounds index in a
kernel is an exception too.
"""

import argparse
import ctypes
import faulthandler
import multiprocessing
import os
import random
import re
import sys
import tempfile
import time
import traceback
import warnings
from pathlib import Path

from experiments.support.paths import ROOT

# This must precede the import of Numba. The kernels in the default cache were compiled without bounds checks.
if os.environ.get("NUMBA_BOUNDSCHECK"):
    os.environ.setdefault("NUMBA_CACHE_DIR", str(ROOT / "build" / "numba-boundscheck"))

import lexsem
from experiments.stress.fuzz_targets import TARGETS, FuzzTarget

FINDINGS_DIRECTORY = ROOT / "build" / "fuzz"
HANG_TIMEOUT_SECONDS = 20
MUTATION_COUNT_CHOICES = [1, 1, 2, 3, 6]
REPLACED_LENGTH_CHOICES = [0, 0, 1, 1, 2, 5, 20]
WHOLE_FIELD_PROBABILITY = 0.3
TRUNCATION_PROBABILITY = 0.04
COPIED_BYTE_COUNT = 30
REPETITION_COUNT = 50
# Delimiters, invalid UTF-8, unusual characters and extreme values, to insert into the inputs.
FRAGMENTS = [
    *(bytes([byte]) for byte in b"\0\t\n\r \"#%&',-.0:;<=>[\\]_e{|}\x0b\x0c\x1c\x80\xc2\xe2\xff"),
    *(text.encode() for text in ["é", "’", "\xa0", "\x85", "\u2028", "\ufeff", "İ", "²", "٣", "😀", "\\ud83d", "\r\n"]),
    *b'||| "" NA nan inf 1e999 1e-999 -1 99999999999999999999 null true [] {} sep=; en &amp; <x> </x> n\'t'.split(),
    b"[" * 2000,
    b"9" * 5000,
]


class Progress(ctypes.Structure):
    """The worker's counters. They are in shared memory, so the parent can read them after a crash."""

    _fields_ = (
        ("input_count", ctypes.c_int64),
        ("accepted_count", ctypes.c_int64),
        ("finding_count", ctypes.c_int64),
    )

    def get_input_index(self) -> int:
        """Return the index of the latest mutated input. The unmutated inputs come first and are not counted."""
        return len(TARGETS) + self.input_count - 1


def apply_mutation(content: bytes, rng: random.Random) -> bytes:
    """Replace a random byte range or field of `content`, or occasionally truncate it there."""
    start = rng.randrange(len(content) + 1)
    end = start + rng.choice(REPLACED_LENGTH_CHOICES)
    if rng.random() < WHOLE_FIELD_PROBABILITY and (fields := list(re.finditer(rb"[\w.]+", content))):
        start, end = rng.choice(fields).span()
    fragment = rng.choice(FRAGMENTS)
    copy_start = rng.randrange(len(content) + 1)
    replacements = [
        *[fragment] * 3,  # three times as likely as each of the others
        b"",
        rng.randbytes(1),
        content[copy_start : copy_start + COPIED_BYTE_COUNT],
        content[start:end] * REPETITION_COUNT,
    ]
    if rng.random() < TRUNCATION_PROBABILITY:
        return content[:start]
    return content[:start] + rng.choice(replacements) + content[end:]


def generate_input(seed: int, input_index: int) -> tuple[FuzzTarget, bytes]:
    """Return an input's target and content. The targets take turns, and the first input of each is not mutated."""
    target = TARGETS[input_index % len(TARGETS)]
    content = target.content.encode() if isinstance(target.content, str) else target.content
    if input_index >= len(TARGETS):
        rng = random.Random(f"{seed} {input_index}")
        for _ in range(rng.choice(MUTATION_COUNT_CHOICES)):
            content = apply_mutation(content, rng)
    return target, content


def run_input(seed: int, input_index: int, directory: Path) -> None:
    """Write an input into `directory`, and read it with its target's function."""
    target, content = generate_input(seed, input_index)
    path = directory / target.file_name
    path.write_bytes(content)
    target.read_file(path)


def save_finding(seed: int, input_index: int, cause: str) -> None:
    """Save an input and its `cause` under `FINDINGS_DIRECTORY`, and print the path and the cause's last line."""
    target, content = generate_input(seed, input_index)
    directory = FINDINGS_DIRECTORY / f"{seed}-{input_index}"
    directory.mkdir(parents=True, exist_ok=True)
    input_path = directory / target.file_name
    input_path.write_bytes(content)
    (directory / "cause").write_text(cause, encoding="utf-8", errors="replace")
    print(f"{input_path}: {cause.splitlines()[-1]:.150}", flush=True)


def run_worker(seed: int, duration_seconds: float, directory: Path, progress: Progress) -> None:
    """Run mutated inputs for `duration_seconds`. Save the first finding of each exception type and source line."""
    warnings.simplefilter("ignore", lexsem.SkippedInputWarning)
    for input_index in range(len(TARGETS)):  # compiles the kernels, and checks that each unmutated file is valid
        run_input(seed, input_index, directory)
    warnings.simplefilter("error", RuntimeWarning)  # an overflow means that a number was misread
    faulthandler.enable()
    error_signatures = set()
    deadline = time.monotonic() + duration_seconds
    while time.monotonic() < deadline:
        progress.input_count += 1
        faulthandler.dump_traceback_later(HANG_TIMEOUT_SECONDS, exit=True)
        try:
            run_input(seed, progress.get_input_index(), directory)
            progress.accepted_count += 1
        except lexsem.LexsemError:
            pass
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            signature = (type(error), frame.filename, frame.lineno)
            if signature not in error_signatures:
                error_signatures.add(signature)
                progress.finding_count += 1
                save_finding(seed, progress.get_input_index(), traceback.format_exc())
    faulthandler.cancel_dump_traceback_later()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("seconds", type=float, help="the duration, excluding compilation")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    progress = multiprocessing.RawValue(Progress)
    with tempfile.TemporaryDirectory() as directory:
        worker_arguments = (arguments.seed, arguments.seconds, Path(directory), progress)
        worker = multiprocessing.Process(target=run_worker, args=worker_arguments)
        worker.start()
        worker.join()
    if worker.exitcode and progress.input_count > 0:
        progress.finding_count += 1
        cause = f"a crash or a hang ended the run, with exit status {worker.exitcode}"
        save_finding(arguments.seed, progress.get_input_index(), cause)
    print(f"{progress.input_count:,} inputs, {progress.accepted_count:,} accepted, {progress.finding_count} findings")
    return 1 if worker.exitcode or progress.finding_count else 0


if __name__ == "__main__":
    sys.exit(main())
