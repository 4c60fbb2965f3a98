"""The names in a pack's directory, by which readers and writers of other files recognise a pack and leave it alone."""

import re
from collections.abc import Collection

MANIFEST_NAME = "manifest.json"
PRIVATE_PREFIX = ".lexsem-"  # of lock files, work directories and temporary outputs
BACKUP_MANIFEST_NAME = f"{PRIVATE_PREFIX}manifest"
PART_DIRECTORY = re.compile(r"[a-z]+-[0-9a-f]{16}")


def is_pack_listing(names: Collection[str]) -> bool:
    """Return whether a directory with the entries `names` is a pack."""
    has_manifest = MANIFEST_NAME in names or BACKUP_MANIFEST_NAME in names
    return has_manifest and any(map(PART_DIRECTORY.fullmatch, names))
