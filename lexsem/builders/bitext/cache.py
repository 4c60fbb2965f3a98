"""The cache between builds: a directory for each shard, named by a hash of every input that determines its links.

A finished build leaves only the word links, which hold no text. A build that stores its sentences also works in these
directories, so that it can resume after any stage. One that stores no sentences never writes text here.
"""

import dataclasses
import hashlib
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lexsem.builders.bitext.align import LINK_ARRAY_NAMES, Linking
from lexsem.builders.bitext.shards import Shard
from lexsem.builders.bitext.workspace import Workspace
from lexsem.errors import InputError, UsageError
from lexsem.io import version
from lexsem.io.pack_layout import MANIFEST_NAME

_DIRECTORY_NAME_LENGTH = 32
_SHARD_DIRECTORY = re.compile(f"[0-9a-f]{{{_DIRECTORY_NAME_LENGTH}}}")


@contextmanager
def use_cache(shards: list[Shard], linking: Linking, cache_directory: Path, cache_text: bool) -> Iterator[list[Shard]]:
    """Yield `shards` with their links in `cache_directory`, and with `cache_text` all their other results too."""
    digest_counts = Counter[str]()  # shards with the same text must not share a directory
    cached_shards = []
    for shard in shards:
        digest_counts[shard.digest] += 1
        key = repr((version.__version__, linking, shard.group.pivot, shard.digest, digest_counts[shard.digest]))
        directory = cache_directory / hashlib.sha256(key.encode()).hexdigest()[:_DIRECTORY_NAME_LENGTH]
        directory.mkdir(parents=True, exist_ok=True)
        work_directory = directory if cache_text else shard.directory
        cached_shards.append(dataclasses.replace(shard, directory=work_directory, link_store=Workspace(directory)))
    try:
        yield cached_shards
    except InputError, UsageError:  # the same input would fail again, so there is nothing to resume
        remove_cached_text(cache_directory)
        if not (cache_directory.parent / MANIFEST_NAME).exists():
            shutil.rmtree(cache_directory, ignore_errors=True)
        raise
    used_directories = {shard.link_store.directory for shard in cached_shards}
    for directory in set(_list_shard_directories(cache_directory)) - used_directories:
        shutil.rmtree(directory, ignore_errors=True)
    remove_cached_text(cache_directory)


def remove_cached_text(cache_directory: Path) -> None:
    """Delete everything but the word links from the cache."""
    for directory in _list_shard_directories(cache_directory):
        Workspace(directory).remove_all_except(LINK_ARRAY_NAMES)


def _list_shard_directories(cache_directory: Path) -> list[Path]:
    """Return the shard directories, and no other entry: `cache_directory` may be a link to a shared directory."""
    entries = cache_directory.glob("*/")
    return [entry for entry in entries if _SHARD_DIRECTORY.fullmatch(entry.name) and not entry.is_symlink()]
