"""The guard that keeps an operation from writing over its own inputs.

An operation runs under `guard_inputs`. The functions that open files register each input and output here, and the
second registration of one file raises, in whichever order the two come. Files are compared by device and inode, so
symbolic links, hard links and redirected standard streams are all recognised.
"""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

from lexsem.errors import UsageError
from lexsem.io import STANDARD_STREAM

type FileId = tuple[int, int]


@dataclass
class _Registry:
    """The paths that one operation reads and writes."""

    inputs: dict[FileId, Path] = field(default_factory=dict)
    outputs: dict[FileId, Path] = field(default_factory=dict)
    output_ancestors: dict[FileId, Path] = field(default_factory=dict)  # from each enclosing directory to the output


_registry: ContextVar[_Registry | None] = ContextVar("registry", default=None)


@contextmanager
def guard_inputs() -> Iterator[None]:
    """Track the files of one operation. Also a decorator. A nested operation shares the outer one's registry."""
    with _registry.set(_registry.get() or _Registry()):
        yield


def register_input(path: Path) -> None:
    """Record that the operation reads `path`: a file, `-`, or a directory that no output may be written into."""
    registry = _registry.get()
    if registry is None or (file_id := get_file_id(path, sys.stdin)) is None:
        return
    if file_id in registry.outputs:
        raise _make_overwrite_error(registry.outputs[file_id])
    if file_id in registry.output_ancestors:
        raise _make_directory_error(registry.output_ancestors[file_id], path)
    registry.inputs[file_id] = path


def register_output(path: Path) -> None:
    """Record that the operation writes the file `path`, or standard output for `-`."""
    if (registry := _registry.get()) is None:
        return
    if (file_id := get_file_id(path, sys.stdout)) is not None:
        if file_id in registry.inputs:
            raise _make_overwrite_error(path)
        registry.outputs[file_id] = path
    if path == STANDARD_STREAM:
        return
    for directory_id in filter(None, map(get_file_id, path.resolve().parents)):
        if directory_id in registry.inputs:
            raise _make_directory_error(path, registry.inputs[directory_id])
        registry.output_ancestors[directory_id] = path


def is_input(path: Path) -> bool:
    """Return whether the current operation has registered `path` as an input."""
    registry = _registry.get()
    return registry is not None and get_file_id(path) in registry.inputs


def get_file_id(path: Path, standard_stream: TextIO | None = None) -> FileId | None:
    """Return the device and inode of a regular file or a directory, and None for any other or missing `path`.

    The path `-` stands for the file behind `standard_stream`.
    """
    try:
        status = os.fstat(standard_stream.fileno()) if standard_stream and path == STANDARD_STREAM else path.stat()
    except OSError, ValueError:
        return None
    if stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode):
        return status.st_dev, status.st_ino
    return None


def _make_overwrite_error(output: Path) -> UsageError:
    name = "the file behind standard output" if output == STANDARD_STREAM else output
    return UsageError(f"{name} is an input; choose another output")


def _make_directory_error(output: Path, directory: Path) -> UsageError:
    return UsageError(f"{output} is inside {directory}, which is an input; choose another output")
