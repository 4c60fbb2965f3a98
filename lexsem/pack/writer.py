"""Writes a pack: lock it, write the new parts beside the old ones, then replace the manifest atomically."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import filelock
import numpy as np

from lexsem.errors import PackError, UsageError
from lexsem.io import StrPath, version
from lexsem.io.guard import is_input
from lexsem.io.outputs import check_outside_packs, commit_file, compute_checksum, translate_write_errors
from lexsem.io.pack_layout import BACKUP_MANIFEST_NAME, MANIFEST_NAME, PART_DIRECTORY, PRIVATE_PREFIX
from lexsem.kernels.arrays import Strings
from lexsem.pack.cleanup import LOCK_NAME, WORK_DIRECTORY_NAME, empty_trash, move_leftovers_to_trash
from lexsem.pack.manifest import (
    LARGE_COUNT_MARKER,
    Manifest,
    NewerFormatError,
    encode_manifest,
    list_part_directories,
    read_manifest,
)
from lexsem.pack.verification_cache import VerificationRecord, get_file_stamp
from lexsem.text.languages import ENGLISH

_CACHE_DIRECTORY_NAME = f"{PRIVATE_PREFIX}cache"
_LOCK_TIMEOUT_SECONDS = 0.25  # a reader that cleans up holds the lock for a few renames
_CONTENT_HASH_LENGTH = 16  # hexadecimal digits, as PART_DIRECTORY expects
_ADDABLE_PART_NAMES = ("vectors", "patterns", "ranker")
_SYSTEM_FILE_NAMES = {".DS_Store", "Thumbs.db", "desktop.ini"}


class PartWriter:
    """Writes the arrays of one part into `directory`. The manifest will record `sources`, `settings` and `counts`."""

    def __init__(self, directory: Path, sources: list[dict[str, Any]], settings: dict[str, Any]) -> None:
        directory.mkdir()
        self.directory = directory
        self.sources = sources
        self.settings = settings
        self.counts: dict[str, int] = {}
        self._row_counts: dict[str, int] = {}

    def add_array(self, name: str, values: np.ndarray) -> None:
        """Create the array `name`, or append rows to it. Every call for one array must pass the same dtype."""
        mode = "r+b" if name in self._row_counts else "wb"
        row_count = self._row_counts.get(name, 0) + len(values)
        self._row_counts[name] = row_count
        header = {"descr": values.dtype.str, "fortran_order": False, "shape": (row_count, *values.shape[1:])}
        with (self.directory / f"{name}.npy").open(mode) as stream:
            np.lib.format.write_array_header_1_0(stream, header)  # NumPy pads it, so that the shape can grow
            stream.seek(0, os.SEEK_END)
            stream.write(np.ascontiguousarray(values).data)

    def add_offsets(self, name: str, sizes: np.ndarray) -> None:
        """Store the offsets of consecutive items that have `sizes`, in the smallest dtype that holds them."""
        dtype = np.min_scalar_type(sizes.sum())
        self.add_array(name, np.zeros(1, dtype))
        self.add_array(name, np.cumsum(sizes, dtype=dtype))

    def add_counts(self, name: str, counts: np.ndarray) -> None:
        """Store a count column: one byte per count, plus the indices and exact values of the few large counts."""
        large_indices = np.flatnonzero(counts >= LARGE_COUNT_MARKER)
        self.add_array(name, counts.clip(max=LARGE_COUNT_MARKER).astype(np.uint8))
        self.add_array(f"{name}.places", large_indices)
        self.add_array(f"{name}.large", counts[large_indices].astype(np.int64))

    def add_strings(self, name: str, texts: Iterable[str]) -> None:
        """Store a string column: the concatenated UTF-8 of `texts`, and their offsets."""
        strings = Strings.from_texts(texts)
        self.add_array(f"{name}.data", strings.data)
        self.add_array(f"{name}.offsets", strings.offsets)

    def move_into_pack(self, pack_directory: Path) -> dict[str, Any]:
        """Move the arrays to a directory of the pack that is named by their hash, and return the manifest record."""
        checksums = {name: compute_checksum(self.directory / f"{name}.npy") for name in sorted(self._row_counts)}
        content_hash = hashlib.sha256(json.dumps(checksums).encode()).hexdigest()[:_CONTENT_HASH_LENGTH]
        target_directory = pack_directory / f"{self.directory.name}-{content_hash}"
        if target_directory.is_symlink():
            target_directory.unlink()
        target_directory.mkdir(exist_ok=True)
        for name, checksum in checksums.items():
            target = target_directory / f"{name}.npy"
            if not target.is_file() or compute_checksum(target) != checksum:  # so a repeated build repairs damage
                commit_file(self.directory / f"{name}.npy", target)
        return {
            "folder": target_directory.name,
            "written_by": f"lexsem {version.__version__}",
            "sources": self.sources,
            "settings": self.settings,
            "counts": self.counts,
            "checksums": checksums,
        }


class PackWriter:
    """The parts of the pack being written.

    `work_directory` is for work files, on the pack's own disk, and `cache_directory` outlives the writer.
    `old_parts` are the manifest records of the pack being replaced. Those in `kept_part_names` stay, unless they are
    written again. `notes` tell the user what the new pack inherited or lost, once it is committed.
    """

    def __init__(self, directory: Path, language: str, old_parts: dict[str, Any], kept_part_names: set[str]) -> None:
        self.directory = directory
        self.language = language
        self.old_parts = old_parts
        self.kept_part_names = kept_part_names
        self.work_directory = directory.absolute() / WORK_DIRECTORY_NAME
        self.cache_directory = directory.absolute() / _CACHE_DIRECTORY_NAME
        self.parts: dict[str, PartWriter] = {}
        self.notes: list[str] = []

    def create_part(self, name: str, sources: list[dict[str, Any]], settings: dict[str, Any]) -> PartWriter:
        """Start the part `name`, which will replace any old part of that name."""
        if self.is_input_part(name):
            raise UsageError(f"the {name} part of {self.directory} is an input; choose another output")
        self.parts[name] = PartWriter(self.work_directory / name, sources, settings)
        return self.parts[name]

    def get_storage_settings(self) -> dict[str, bool]:
        """Return `sentences` and `cache` as the last build set them. Both are True for a new pack."""
        settings = self.old_parts.get("paraphrases", {}).get("settings", {})
        has_omitted_sentences = settings.get("method") == "pivot" and "sentences" not in self.old_parts
        return {
            "sentences": bool(settings.get("sentences", not has_omitted_sentences)),
            "cache": bool(settings.get("cache", True)),
        }

    def is_input_part(self, name: str) -> bool:
        """Return whether the current operation reads the old part `name`, which must then be kept."""
        return name in self.old_parts and is_input(self.directory / self.old_parts[name]["folder"])


@contextmanager
def write_pack(output_directory: StrPath, language: str | None, add: bool = False) -> Iterator[PackWriter]:
    """Commit the parts written in the block, or, on any failure, change nothing.

    A `language` of None is that of the existing pack, or English. With `add`, the parts join the existing ones.
    Otherwise they replace all but the parts that were added, such as vectors that the user trained.
    """
    directory = Path(output_directory)
    with translate_write_errors(directory), _lock_pack_directory(directory):
        old_manifest = _read_old_manifest(directory, add)
        writer = _create_pack_writer(directory, old_manifest, language, add)
        _remove_leftovers(directory)
        writer.work_directory.mkdir()
        try:
            yield writer
            if not old_manifest:
                # With an empty manifest, the parts of a killed first build are recognised as leftovers.
                _commit_manifests(writer, {}, [BACKUP_MANIFEST_NAME])
            part_records = _commit_parts(writer, add)
        finally:
            _remove_leftovers(directory)
        for name in writer.parts:
            _save_verification_record(directory, name, part_records[name])


def _create_pack_writer(
    directory: Path, old_manifest: Manifest | None, language: str | None, is_adding: bool
) -> PackWriter:
    """Choose the language and the old parts to keep. Raise if a change of language would invalidate such a part."""
    if not old_manifest or not old_manifest["parts"]:
        return PackWriter(directory, language or ENGLISH, {}, set())
    old_language = old_manifest["language"]
    old_parts = old_manifest["parts"]
    kept_part_names = {
        name
        for name, record in old_parts.items()
        if (is_adding or record.get("added")) and (directory / record["folder"]).is_dir()
    }
    if language not in (None, old_language) and (is_adding or kept_part_names):
        cause = f"the language of {directory} is {old_language}, not {language}"
        if not is_adding:
            cause += f", and changing it would delete its {' and '.join(sorted(kept_part_names))}"
        raise PackError(f"{cause}; choose another output")
    writer = PackWriter(directory, language or old_language, old_parts, kept_part_names)
    if language is None and old_language != ENGLISH:
        writer.notes.append(f"kept the pack's language, {old_language}")
    return writer


def _commit_parts(writer: PackWriter, is_adding: bool) -> dict[str, Any]:
    """Move the new parts into the pack, replace the manifest, and return its records by part name."""
    part_records = {
        name: record
        for name, record in writer.old_parts.items()
        if name in writer.kept_part_names or writer.is_input_part(name)
    }
    for name, part_writer in writer.parts.items():
        part_records[name] = part_writer.move_into_pack(writer.directory) | {"added": is_adding}
    _commit_manifests(writer, part_records, [MANIFEST_NAME, BACKUP_MANIFEST_NAME])
    if removed_names := sorted(writer.old_parts.keys() - part_records.keys()):
        writer.notes.append(f"removed the old pack's {' and '.join(removed_names)}")
    return part_records


def _commit_manifests(writer: PackWriter, part_records: dict[str, Any], file_names: list[str]) -> None:
    """Replace each manifest file. All are written before any is renamed, so that a full disk changes none."""
    content = encode_manifest(writer.language, part_records)
    for file_name in file_names:
        (writer.work_directory / file_name).write_bytes(content)
    for file_name in file_names:
        commit_file(writer.work_directory / file_name, writer.work_directory.with_name(file_name))


def _save_verification_record(pack_directory: Path, part_name: str, record: dict[str, Any]) -> None:
    """Mark a part that was just written as verified, so that the first query need not read all of it."""
    part_directory = pack_directory / record["folder"]
    stamps = [get_file_stamp(part_directory / f"{array_name}.npy") for array_name in record["checksums"]]
    record_as_read = json.loads(json.dumps(record))  # a reader will see lists instead of tuples, for example
    VerificationRecord(part_directory, part_name, record_as_read, stamps).save_record()


def _remove_leftovers(directory: Path) -> None:
    """Delete the work directory and the parts that the manifest does not list. The caller holds the lock."""
    move_leftovers_to_trash(directory)
    empty_trash(directory)


def _read_old_manifest(directory: Path, is_adding: bool) -> Manifest | None:
    """Return the manifest of the pack being replaced, or else its backup, or None if neither is valid.

    A rebuild repairs a damaged manifest, and the backup preserves the added parts, which it could not recreate.
    Raise if writing without a manifest would delete a part that may have to be kept.
    """
    for file_name in MANIFEST_NAME, BACKUP_MANIFEST_NAME:
        try:
            return read_manifest(directory, file_name)
        except NewerFormatError:
            raise
        except PackError:
            pass
    for part_directory in list_part_directories(directory):
        if is_adding or part_directory.name.startswith(_ADDABLE_PART_NAMES):
            cause = f"{directory} has no valid {MANIFEST_NAME}, so writing would lose {part_directory.name}"
            raise PackError(f"{cause}; copy the pack again, or delete that directory to discard the part")
    return None


@contextmanager
def _lock_pack_directory(directory: Path) -> Iterator[None]:
    """Create `directory` if necessary, and hold its write lock. A new directory that stays empty is removed again."""
    check_outside_packs(directory)
    already_existed = directory.exists()
    if already_existed and not _is_replaceable(directory):
        raise PackError(f"{directory} exists and is not a pack that lexsem can replace; choose another output")
    directory.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(directory / LOCK_NAME)
    try:
        lock.acquire(timeout=_LOCK_TIMEOUT_SECONDS)
    except filelock.Timeout:
        raise PackError(f"another process is writing {directory}; wait for it, or choose another output") from None
    try:
        yield
    finally:
        lock.release()
        if not already_existed and all(entry.name == LOCK_NAME for entry in directory.iterdir()):
            with suppress(OSError):
                (directory / LOCK_NAME).unlink(missing_ok=True)
                directory.rmdir()


def _is_replaceable(directory: Path) -> bool:
    """Return whether `directory` is empty, a pack (even with a damaged manifest), or left by a killed first build."""
    if not directory.is_dir():
        return False
    with suppress(PackError):
        read_manifest(directory)
        return True
    entry_names = {entry.name for entry in directory.iterdir()} - _SYSTEM_FILE_NAMES
    if not entry_names:
        return True
    lexsem_names = {name for name in entry_names if name.startswith(PRIVATE_PREFIX) or PART_DIRECTORY.fullmatch(name)}
    # Other programs use the name manifest.json too, so that file alone does not identify a pack.
    return bool(lexsem_names) and entry_names - lexsem_names <= {MANIFEST_NAME}
