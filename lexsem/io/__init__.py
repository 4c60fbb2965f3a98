"""Finds, opens and writes users' files. No other package decompresses, decodes or replaces them."""

import os
from collections.abc import Iterable
from pathlib import Path

StrPath = str | os.PathLike[str]
Paths = StrPath | Iterable[StrPath]

STANDARD_STREAM = Path("-")  # standard input when it is read, and standard output when it is written
