"""Records in the user's cache that a large part passed verification, until any of the part's files changes."""

import contextlib
import os
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from lexsem.io.cache import get_cache_directory

_MIN_CACHED_PART_BYTES = 1 << 20  # a smaller part is verified in a few milliseconds
_CACHE_ERRORS = (OSError, RuntimeError)  # pathlib raises the second for a user with no home directory


class FileStamp(NamedTuple):
    """The metadata that shows whether a file has changed.

    The file system assigns `change_time_ns` and `inode`, so no copy or archive can preserve them.
    """

    byte_count: int
    modification_time_ns: int
    change_time_ns: int
    inode: int


def get_file_stamp(path: Path) -> FileStamp:
    """Return the size, timestamps and inode of `path`, which change when the file is modified or replaced."""
    status = path.stat()
    return FileStamp(status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)


class VerificationRecord:
    """The cache entry which states that a part was verified while its files had `stamps`.

    Errors of the cache are ignored: without a writable cache, each process verifies the part.
    """

    def __init__(
        self, part_directory: Path, part_name: str, manifest_record: object, stamps: Iterable[FileStamp]
    ) -> None:
        stamps = list(stamps)
        self._part_directory = part_directory.absolute()
        self._content = ascii(((part_name, manifest_record), list(map(tuple, stamps)))).encode()
        self._is_large_part = sum(stamp.byte_count for stamp in stamps) >= _MIN_CACHED_PART_BYTES

    def is_saved(self) -> bool:
        """Return whether the cache holds exactly this record, in which case the part needs no verification."""
        with contextlib.suppress(*_CACHE_ERRORS):
            return self._is_large_part and self._get_cache_path().read_bytes() == self._content
        return False

    def save_record(self) -> None:
        """Write this record to the cache, unless the part is small."""
        if not self._is_large_part:
            return
        with contextlib.suppress(*_CACHE_ERRORS):
            cache_path = self._get_cache_path()
            cache_path.parent.mkdir(0o700, parents=True, exist_ok=True)
            cache_path.write_bytes(self._content)

    def _get_cache_path(self) -> Path:
        """Return a path that depends only on the pack and the part's name, so that a rebuild overwrites the record."""
        part_name = self._part_directory.name.partition("-")[0]
        pack_hash = zlib.crc32(os.fsencode(self._part_directory.parent))
        return get_cache_directory() / "checked" / f"{part_name}-{pack_hash:08x}"
