"""Removes what an interrupted writer left in a pack: work files, which hold the user's text, and uncommitted parts."""

import shutil
import uuid
from contextlib import suppress
from pathlib import Path

lazy import filelock

from lexsem.errors import PackError
from lexsem.io.pack_layout import BACKUP_MANIFEST_NAME, MANIFEST_NAME, PRIVATE_PREFIX
from lexsem.pack.manifest import list_part_directories, read_manifest

LOCK_NAME = f"{PRIVATE_PREFIX}lock"
WORK_DIRECTORY_NAME = f"{PRIVATE_PREFIX}work"
TRASH_DIRECTORY_NAME = f"{PRIVATE_PREFIX}trash"


def clean_up_after_killed_writer(pack_directory: Path) -> None:
    """Remove the leftovers in a pack, unless a writer is running or the pack is read-only. Readers call this."""
    with suppress(OSError):  # including filelock.Timeout
        if (pack_directory / WORK_DIRECTORY_NAME).exists():
            with filelock.FileLock(pack_directory / LOCK_NAME, blocking=False):
                move_leftovers_to_trash(pack_directory)
        if (pack_directory / TRASH_DIRECTORY_NAME).exists():
            empty_trash(pack_directory)


def move_leftovers_to_trash(pack_directory: Path) -> None:
    """Move the parts that the manifest does not list, and then the work directory. The caller holds the lock.

    A rename is instant, so a reader holds the lock only briefly, and a thread that is still running cannot add files.
    The work directory goes last, since its presence is what tells the next command to clean up.
    """
    trash_directory = pack_directory / TRASH_DIRECTORY_NAME
    for leftover in [*_find_unlisted_parts(pack_directory), pack_directory / WORK_DIRECTORY_NAME]:
        with suppress(OSError):  # Windows cannot move mapped files; the next writer tries again
            if leftover.exists(follow_symlinks=False):
                if trash_directory.is_symlink():
                    trash_directory.unlink()
                trash_directory.mkdir(exist_ok=True)
                leftover.rename(trash_directory / uuid.uuid4().hex)


def empty_trash(pack_directory: Path) -> None:
    """Delete what `move_leftovers_to_trash` moved. It needs no lock."""
    shutil.rmtree(pack_directory / TRASH_DIRECTORY_NAME, ignore_errors=True)


def _find_unlisted_parts(pack_directory: Path) -> list[Path]:
    """Return the part directories that the manifest does not list.

    The list is empty if the manifest is damaged, since any part may then be the user's only copy.
    """
    file_name = MANIFEST_NAME if (pack_directory / MANIFEST_NAME).exists() else BACKUP_MANIFEST_NAME
    try:
        part_records = read_manifest(pack_directory, file_name)["parts"]
    except PackError:
        return []
    listed_names = {record["folder"] for record in part_records.values()}
    return [directory for directory in list_part_directories(pack_directory) if directory.name not in listed_names]
