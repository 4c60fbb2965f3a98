"""Locates the user's cache directory."""

import os
from pathlib import Path

import platformdirs


def get_cache_directory() -> Path:
    """Return $LEXSEM_CACHE, or else the platform's cache directory for lexsem. It may not exist yet."""
    return Path(os.environ.get("LEXSEM_CACHE") or platformdirs.user_cache_dir("lexsem")).expanduser()
