"""Loads the TOML data files of this package."""

import functools
import tomllib
from pathlib import Path
from typing import Any


@functools.cache
def load_data_file(name: str) -> dict[str, Any]:
    """Return the contents of the TOML file `name`. The result is cached, so callers must not modify it."""
    return tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))
