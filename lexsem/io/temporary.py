"""Creates a directory for work files that belong to no pack."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lexsem.io.outputs import translate_write_errors


@contextmanager
def create_work_directory() -> Iterator[Path]:
    """Yield a temporary directory, and delete it afterwards. An `OSError` in the block becomes an `OutputError`."""
    with (
        translate_write_errors(Path("work files under $TMPDIR")),
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory,
    ):
        yield Path(directory)
