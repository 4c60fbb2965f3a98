"""Writes output files atomically: each appears complete, or the previous file stays."""

import hashlib
import os
import shutil
import stat
import sys
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TextIO

from xopen import xopen

from lexsem.errors import OutputError, UsageError
from lexsem.io import STANDARD_STREAM, StrPath
from lexsem.io.guard import FileId, get_file_id, register_output
from lexsem.io.pack_layout import BACKUP_MANIFEST_NAME, MANIFEST_NAME, PRIVATE_PREFIX, is_pack_listing

_STANDARD_OUTPUT_ALIASES = (STANDARD_STREAM, Path("/dev/stdout"), Path("/dev/fd/1"))


@contextmanager
def open_atomic(path: StrPath) -> Iterator[TextIO]:
    """Open `path` to write text, compressed according to its suffix. `-` is standard output."""
    with open_all_atomic(path) as (stream,), translate_write_errors(path):
        yield stream


@contextmanager
def open_all_atomic(*paths: StrPath) -> Iterator[list[TextIO]]:
    """Open several outputs as `open_atomic` does, and replace none until all are written and closed.

    The files are then replaced in the order of `paths`. The caller writes under `translate_write_errors`, since only
    it knows which stream an error came from.
    """
    targets = list(map(Path, paths))
    for target in targets:
        check_output_path(target)
    _check_distinct(targets)
    with ExitStack() as commits, ExitStack() as open_streams:
        streams = [_open_stream(target, commits, open_streams) for target in reversed(targets)]
        yield streams[::-1]


@contextmanager
def replace_atomically(path: StrPath, is_archive: bool = False) -> Iterator[Path]:
    """Yield an empty temporary file, which replaces `path` if the block succeeds.

    It has the permissions of an existing `path` from its creation on. Only with `is_archive` may `path` be a zip file.
    """
    if not is_archive:
        check_output_path(path)
    target = Path(path).resolve()
    temporary_path = target.with_name(f"{PRIVATE_PREFIX}{uuid.uuid4().hex[:8]}.{target.name}")
    try:
        with translate_write_errors(path):
            _create_with_permissions(temporary_path, target)
            yield temporary_path
            commit_file(temporary_path, target)
    finally:
        temporary_path.unlink(missing_ok=True)


def commit_file(temporary_path: Path, target: Path) -> None:
    """Flush `temporary_path` to disk and rename it. Without the flush, a power failure could leave `target` empty."""
    with temporary_path.open("r+b") as stream:
        os.fsync(stream.fileno())
    if target.exists():
        shutil.copymode(target, temporary_path)
    temporary_path.replace(target)


def compute_checksum(path: Path) -> str:
    """Return the SHA-256 of a file, in hexadecimal."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def check_output_path(path: StrPath | None) -> None:
    """Raise if the file `path` cannot or must not be written. Long jobs call this before they start."""
    if path is None:
        return
    target = Path(path)
    if target.suffix.lower() == ".zip":
        raise UsageError(f"cannot write {target}: to compress, end the name in .gz, .xz or .bz2")
    if target.is_dir():
        raise OutputError(f"cannot write {target}: it is a directory")
    if not target.parent.is_dir():
        raise OutputError(f"cannot write {target}: no such directory")
    if target.is_file() and not os.access(target, os.W_OK):  # a rename ignores the permissions of the file
        raise OutputError(f"cannot write {target}: it is read-only")
    if not _is_stream(target):
        check_outside_packs(target)
    register_output(target)


def check_outside_packs(path: Path) -> None:
    """Raise if a directory that encloses `path` is a pack. Only the pack writer may change a pack."""
    for directory in path.resolve().parents:
        with suppress(OSError):
            has_manifest = (directory / MANIFEST_NAME).exists() or (directory / BACKUP_MANIFEST_NAME).exists()
            if has_manifest and is_pack_listing([entry.name for entry in directory.iterdir()]):
                raise UsageError(f"{path} is inside the pack {directory}; choose another output")


@contextmanager
def translate_write_errors(path: StrPath) -> Iterator[None]:
    """Turn an `OSError`, such as a full disk, into an `OutputError` that names `path`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        name = "standard output" if Path(path) == STANDARD_STREAM else path
        raise OutputError(f"cannot write {name}: {error.strerror or error}") from error


def _open_stream(target: Path, commits: ExitStack, open_streams: ExitStack) -> TextIO:
    """Open `target`, leaving its flush to `open_streams` and its rename to `commits`."""
    open_streams.enter_context(translate_write_errors(target))
    if target == STANDARD_STREAM:
        open_streams.callback(sys.stdout.flush)
        return sys.stdout
    if _is_stream(target):
        return open_streams.enter_context(target.open("a", encoding="utf-8", newline="\n"))
    temporary_path = commits.enter_context(replace_atomically(target))
    return open_streams.enter_context(xopen(temporary_path, "wt", threads=0, newline="\n"))


def _is_stream(target: Path) -> bool:
    """Return whether `target` is standard output, a device or a pipe, which cannot be replaced by a rename."""
    if target == STANDARD_STREAM or target.parent.as_posix() in ("/dev", "/dev/fd"):
        return True
    return target.exists() and not target.is_file()


def _check_distinct(targets: list[Path]) -> None:
    """Raise if two of `targets` are one file, of which only the last written would survive."""
    targets_by_identity: dict[FileId | Path, Path] = {}
    for target in targets:
        if target == Path(os.devnull):
            continue
        identity = _get_output_identity(target)
        if identity in targets_by_identity:
            duplicates = (targets_by_identity[identity], target)
            names = ("standard output" if path == STANDARD_STREAM else str(path) for path in duplicates)
            raise UsageError(f"the outputs {' and '.join(names)} are the same file; choose another for one of them")
        targets_by_identity[identity] = target


def _get_output_identity(target: Path) -> FileId | Path:
    """Return a value that is equal for all paths to the same output, whether or not it exists yet."""
    if (file_id := get_file_id(target, sys.stdout)) is not None:
        return file_id
    if not _is_stream(target):
        return target.resolve()
    return STANDARD_STREAM if target in _STANDARD_OUTPUT_ALIASES else target.absolute()


def _create_with_permissions(temporary_path: Path, target: Path) -> None:
    """Create `temporary_path` with the mode and group of `target`, or with the defaults if there is no `target`."""
    if not target.exists():
        temporary_path.touch(exist_ok=False)
        return
    status = target.stat()
    temporary_path.touch(stat.S_IRUSR | stat.S_IWUSR, exist_ok=False)
    if temporary_path.stat().st_gid != status.st_gid:
        with suppress(PermissionError):
            shutil.chown(temporary_path, group=status.st_gid)
    temporary_path.chmod(stat.S_IMODE(status.st_mode) | stat.S_IRUSR | stat.S_IWUSR)
