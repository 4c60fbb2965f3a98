"""Measures the time and peak memory of commands and Python code, and formats the measurements as table cells."""

import pickle
import statistics
import subprocess
import sys
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from experiments.support.paths import CACHE_DIRECTORY

SCRIPT_DIRECTORY = Path(sys.executable).parent
LEXSEM_EXECUTABLE = SCRIPT_DIRECTORY / "lexsem"
STDOUT_PATH = CACHE_DIRECTORY / "output"
_STDIN_PATH = CACHE_DIRECTORY / "input"

type Row = list[object]

# A process inherits its parent's peak memory, so each command is started by this small launcher.
# The launcher appends the command's seconds and peak megabytes to standard error.
_LAUNCHER_SOURCE = """
import os, sys, time
start_time = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print("", time.perf_counter() - start_time, usage.ru_maxrss // 1024, file=sys.stderr)
sys.exit(status != 0)
"""
_PROGRAM_TEMPLATE = """
import pickle, sys, time
{setup_source}
for items in pickle.load(sys.stdin.buffer):
    start_time = time.perf_counter()
    {timed_source}
print(time.perf_counter() - start_time)
"""


class Measurement(NamedTuple):
    """An elapsed time and a memory size. `megabytes` is 0 if memory was not measured."""

    seconds: float
    megabytes: int = 0

    def __str__(self) -> str:
        duration = format_duration(self.seconds)
        return f"{duration}, {self.megabytes:,} MB" if self.megabytes else duration


class ProgramMeasurement(NamedTuple):
    """The time of a program's timed statement, and the measurement of its whole process."""

    statement_seconds: float
    process: Measurement


def format_duration(seconds: float) -> str:
    """Format `seconds` in seconds or milliseconds, with at least two significant digits from 0.1 ms up."""
    value, unit = (seconds, "s") if seconds >= 0.995 else (1000 * seconds, "ms")
    if value >= 9.95:
        return f"{value:.0f} {unit}"
    if value >= 0.995:
        return f"{value:.1f} {unit}"
    return f"{value:.2f} {unit}"


def format_speedup(peer_seconds: float, lexsem_seconds: float) -> str:
    """Format the peer's time divided by lexsem's. A value above 1 means that lexsem is faster."""
    speedup = peer_seconds / lexsem_seconds
    if peer_seconds >= 10 * lexsem_seconds:
        return f"{speedup:,.0f}x"
    if peer_seconds >= lexsem_seconds:
        return f"{speedup:.1f}x"
    return f"{speedup:.2f}x"


def measure_command(*command: object, repeat_count: int = 1, stdin: bytes = b"") -> Measurement:
    """Run `command`, and return its median time and highest peak memory. Exit if it fails.

    The standard output of the last run is left in `STDOUT_PATH`.
    """
    _STDIN_PATH.write_bytes(stdin)
    measurements = [_launch_command(command) for _ in range(repeat_count)]
    return Measurement(
        seconds=statistics.median(measurement.seconds for measurement in measurements),
        megabytes=max(measurement.megabytes for measurement in measurements),
    )


def _launch_command(command: tuple[object, ...]) -> Measurement:
    """Run `command` once through the launcher, and parse the launcher's measurement."""
    launcher_command = [sys.executable, "-S", "-c", _LAUNCHER_SOURCE, *map(str, command)]
    with _STDIN_PATH.open("rb") as stdin, STDOUT_PATH.open("wb") as stdout:
        process = subprocess.run(launcher_command, stdin=stdin, stdout=stdout, stderr=subprocess.PIPE, text=True)
    if process.returncode:
        sys.exit(f"{command} failed:\n{process.stderr}")
    *_, seconds, megabytes = process.stderr.split()
    return Measurement(float(seconds), int(megabytes))


def measure_lexsem(*arguments: object, repeat_count: int = 1, stdin: bytes = b"") -> Measurement:
    """Measure the `lexsem` command with `arguments`, as `measure_command` does."""
    return measure_command(LEXSEM_EXECUTABLE, *arguments, repeat_count=repeat_count, stdin=stdin)


def measure_program(
    setup_source: str, timed_source: str, *inputs: object, interpreter: str = sys.executable
) -> ProgramMeasurement:
    """In a new process, run `setup_source`, and then `timed_source` with each of `inputs` as the variable `items`.

    `timed_source` must be a single line. Only its last run is timed, so the earlier inputs serve as a warm-up.
    """
    source = _PROGRAM_TEMPLATE.format(setup_source=setup_source, timed_source=timed_source)
    process = measure_command(interpreter, "-c", source, stdin=pickle.dumps(inputs))
    statement_seconds = float(STDOUT_PATH.read_text().split()[-1])
    return ProgramMeasurement(statement_seconds, process)


def time_call(function: Callable[[], object], repeat_count: int = 30) -> Measurement:
    """Call `function` repeatedly in this process, and return the median time of a call."""
    return Measurement(statistics.median(timeit.repeat(function, number=1, repeat=repeat_count)))
