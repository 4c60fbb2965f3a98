"""Opens a pack. Every array is memory-mapped at once, so a later rebuild cannot change an open pack."""

import os
from functools import cache, cached_property
from pathlib import Path
from tokenize import TokenError
from typing import Any
lazy import hashlib

import numpy as np

import lexsem.resources
from lexsem.errors import PackError
from lexsem.kernels.arrays import Strings
from lexsem.pack.cleanup import clean_up_after_killed_writer
from lexsem.pack.manifest import LARGE_COUNT_MARKER, REPAIR_ADVICE, read_manifest
from lexsem.pack.verification_cache import FileStamp, VerificationRecord, get_file_stamp
lazy from lexsem.pack.schema import SchemaError, validate_part

STARTER_PATH = Path(lexsem.resources.__file__).with_name("starter")

# What NumPy can raise for a .npy file that is missing or truncated, or has a corrupt header.
_ARRAY_FILE_ERRORS = (OSError, ValueError, EOFError, OverflowError, SyntaxError, TypeError, TokenError)


class Part:
    """The memory-mapped arrays of one part, by name. `record` is the part's entry in the manifest."""

    def __init__(self, pack_directory: Path, name: str, record: dict[str, Any]) -> None:
        self.directory = pack_directory / record["folder"]
        self.name = name
        self.record = record
        self._file_stamps: list[FileStamp] = []
        self._memory_maps = {array_name: self._map_array(array_name) for array_name in record["checksums"]}
        self._arrays = {array_name: np.asarray(memory_map) for array_name, memory_map in self._memory_maps.items()}
        self._string_columns: dict[str, Strings] = {}
        self._is_verified = False

    def __contains__(self, name: str) -> bool:
        return name in self._arrays

    def __getitem__(self, name: str) -> np.ndarray:
        return self._arrays[name]

    def get(self, name: str) -> np.ndarray | None:
        """Return the array `name`, or None if the part has no such array."""
        return self._arrays.get(name)

    def get_strings(self, name: str) -> Strings:
        """Return the string column `name`. Every call returns the same object, so its lookup caches are shared."""
        if name not in self._string_columns:
            self._string_columns[name] = Strings(self[f"{name}.data"], self[f"{name}.offsets"])
        return self._string_columns[name]

    def get_counts(self, name: str, indices: np.ndarray) -> np.ndarray:
        """Return the exact values at `indices` of the count column `name`, as int64."""
        counts = self[name][indices].astype(np.int64)
        is_large = counts == LARGE_COUNT_MARKER
        large_count_rows = np.searchsorted(self[f"{name}.places"], indices[is_large])
        counts[is_large] = self[f"{name}.large"][large_count_rows]
        return counts

    @property
    def byte_count(self) -> int:
        """The total size of the arrays."""
        return sum(array.nbytes for array in self._arrays.values())

    @property
    def repair_advice(self) -> str:
        """The clause of an error message that says how to repair this part."""
        if self.directory.parent == STARTER_PATH:
            return "install lexsem again"
        if self.record.get("added"):
            return (
                f"{REPAIR_ADVICE}; this part was added, so before a build delete {self.directory.name}, "
                "and afterwards add it again"
            )
        return REPAIR_ADVICE

    def verify_once(self) -> None:
        """Run `verify_contents`, unless this object or the user's cache shows that the same files have passed it."""
        if self._is_verified:
            return
        verification_record = VerificationRecord(self.directory, self.name, self.record, self._file_stamps)
        if not verification_record.is_saved():
            self.verify_contents()
            verification_record.save_record()
        self._is_verified = True

    def verify_contents(self) -> None:
        """Raise a `PackError` unless every array matches its checksum and the part's schema.

        It reads the memory maps, because a rebuild may have removed the files.
        """
        for name, expected_checksum in self.record["checksums"].items():
            checksum = hashlib.sha256(self._memory_maps[name].base).hexdigest()  # type: ignore[arg-type]
            if checksum != expected_checksum:
                raise PackError(f"{self.directory / name}.npy does not match its checksum; {self.repair_advice}")
        try:
            validate_part(self.name, self._arrays, self.record)
        except SchemaError as error:
            cause = f"{self.directory} does not follow the pack format in its {error}"
            raise PackError(f"{cause}; {self.repair_advice}") from None

    def _map_array(self, name: str) -> np.memmap:
        """Memory-map the array `name` read-only, and append its file's stamp to `_file_stamps`."""
        path = self.directory / f"{name}.npy"
        try:
            stamp = get_file_stamp(path)
            self._file_stamps.append(stamp)
            if not stamp.byte_count:  # a pipe or a device has size 0, and opening it could block
                raise EOFError
            return np.lib.format.open_memmap(path, "r")  # never unpickles
        except PermissionError as error:
            raise PackError(f"cannot read {path}: {error.strerror}") from error
        except _ARRAY_FILE_ERRORS as error:
            raise PackError(f"{path} is missing, truncated or damaged; {self.repair_advice}") from error


class Pack:
    """The parts that the directory `path` held when it was opened. A `path` of None opens the starter pack."""

    def __init__(self, path: str | os.PathLike[str] | None) -> None:
        directory = STARTER_PATH if path is None else Path(path)
        self.path = directory.absolute()
        clean_up_after_killed_writer(self.path)
        self.manifest = read_manifest(directory)  # its error messages show the path as the user wrote it
        while True:
            try:
                self.parts = {name: Part(self.path, name, record) for name, record in self.manifest["parts"].items()}
                return
            except PackError:
                # A writer may have committed, and removed the old parts, since the manifest was read.
                current_manifest = read_manifest(self.path)
                if current_manifest == self.manifest:
                    raise
                self.manifest = current_manifest

    def __reduce__(self) -> tuple[Any, ...]:
        return Pack, (self.path,)

    @property
    def is_english(self) -> bool:
        """Whether the pack's language is English."""
        return self.manifest["language"] == "en"

    @cached_property
    def borrowed_parts(self) -> dict[str, Part]:
        """The parts of the starter pack that this pack lacks, by name. Only an English pack borrows parts."""
        if not self.is_english or self.path == STARTER_PATH:
            return {}
        return {name: part for name, part in _open_starter_pack().parts.items() if name not in self.parts}

    def has_part(self, name: str) -> bool:
        """Return whether the pack contains or borrows the part `name`."""
        return name in self.parts or name in self.borrowed_parts

    def get_part(self, name: str) -> Part:
        """Return the part `name`, verified. Raise a `PackError` if it is missing or damaged."""
        if not self.has_part(name):
            raise PackError(self._explain_missing_part(name))
        part = self.parts[name] if name in self.parts else self.borrowed_parts[name]
        part.verify_once()
        return part

    def describe_parts(self, verify: bool) -> dict[str, Any]:
        """Return the description that `lexsem info` prints. With `verify`, verify every part, ignoring the cache."""
        part_descriptions = {}
        for name, part in (self.parts | self.borrowed_parts).items():
            if verify:
                part.verify_contents()
            part_descriptions[name] = {
                "borrowed": name not in self.parts,
                "bytes": part.byte_count,
                "counts": part.record["counts"],
                "sources": part.record["sources"],
                "settings": part.record["settings"],
            }
        return {
            "path": str(self.path),
            "version": self.manifest["version"],
            "language": self.manifest["language"],
            "parts": part_descriptions,
        }

    def _explain_missing_part(self, name: str) -> str:
        """Return an error message with the command that creates the part `name`."""
        if self.path == STARTER_PATH:
            return f"the starter pack has no {name}; `lexsem build BITEXT -o PACK` makes a pack that does"
        subcommand = "train TEXT" if name == "vectors" else "build BITEXT"
        command = f"lexsem {subcommand} --lang {self.manifest['language']} -o PACK"
        return f"{self.path} has no {name}; `{command}` makes a pack that does"


@cache
def _open_starter_pack() -> Pack:
    """Open the starter pack once, since mapping its arrays takes longer than opening most packs that borrow them."""
    return Pack(STARTER_PATH)
