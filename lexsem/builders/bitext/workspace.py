"""A directory of named arrays, through which one stage of a build passes its results to the next."""

import json
import os
import uuid
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from lexsem.pack.verification_cache import get_file_stamp
from lexsem.text.corpus import Corpus

_MARKER_SUFFIX = ".done"  # of the file that records a finished stage
_RESULT_FORMAT = 2  # raise it when a stage's array or field names change, so that no build resumes from the old ones


@dataclass(frozen=True)
class Workspace:
    """Saves and loads arrays, word lists and corpora in `directory`. Every file is written atomically."""

    directory: Path

    def save_array(self, name: str, array: np.ndarray) -> None:
        """Save `array` as `name`."""
        with self._open_atomic(f"{name}.npy") as stream:
            np.save(stream, array)

    def load_array(self, name: str) -> np.ndarray:
        """Memory-map the array `name`."""
        # Copy-on-write, as Numba would compile each kernel a second time for read-only arrays.
        return np.asarray(np.load(self.directory / f"{name}.npy", mmap_mode="c"))

    def concatenate_arrays(self, name: str, input_names: Iterable[str]) -> None:
        """Save the concatenation of the saved arrays `input_names` as `name`, without holding them in memory."""
        arrays = list(map(self.load_array, input_names))
        header = np.lib.format.header_data_from_array_1_0(arrays[0]) | {"shape": (sum(map(len, arrays)),)}
        with self._open_atomic(f"{name}.npy") as stream:
            np.lib.format.write_array_header_1_0(stream, header)
            while arrays:  # popping unmaps each array once it is written
                stream.write(arrays.pop(0).view(np.uint8).data)

    def save_columns(self, name: str, columns: NamedTuple) -> None:
        """Save each field of a named tuple of arrays."""
        for field, column in columns._asdict().items():
            self.save_array(f"{name}.{field}", column)

    def load_columns[Columns: tuple[Any, ...]](self, name: str, tuple_type: type[Columns]) -> Columns:
        """Return the named tuple of arrays that `save_columns` saved."""
        fields = tuple_type._fields  # type: ignore[attr-defined]
        return tuple_type(*(self.load_array(f"{name}.{field}") for field in fields))

    def save_words(self, name: str, words: Iterable[str]) -> None:
        """Save `words`, which must not contain newlines, as `name`."""
        with self._open_atomic(f"{name}.words") as stream:
            stream.write("\n".join([*words, ""]).encode())

    def load_words(self, name: str) -> list[str]:
        """Return the words that `save_words` saved."""
        return (self.directory / f"{name}.words").read_bytes().decode().split("\n")[:-1]

    def save_corpus(self, name: str, corpus: Corpus) -> None:
        """Save the vocabulary, token ids and sentence offsets of `corpus` as `name`."""
        self.save_words(name, corpus.words)
        self.save_array(f"{name}.ids", corpus.ids)
        self.save_array(f"{name}.offsets", corpus.offsets)

    def load_corpus(self, name: str) -> Corpus:
        """Return the corpus that `save_corpus` saved."""
        return Corpus(self.load_words(name), self.load_array(f"{name}.ids"), self.load_array(f"{name}.offsets"))

    def remove_all_except(self, names: Collection[str]) -> None:
        """Delete every file but the arrays `names`. Markers go first, so that none outlives its stage's results."""
        for path in sorted(self.directory.iterdir(), key=lambda path: path.suffix != _MARKER_SUFFIX):
            if path.stem not in names:
                with suppress(OSError):  # Windows cannot delete a mapped file
                    path.unlink()

    def run_once(self, stage: str, settings: object, run_stage: Callable[[], object]) -> None:
        """Call `run_stage`, unless `stage` has finished here with the same `settings` and its files are unchanged.

        Kernels do not check bounds, so an array that is corrupt, or that came with a copied pack, must not be used.
        """
        marker_path = self.directory / f"{stage}{_MARKER_SUFFIX}"
        if self._is_marker_valid(marker_path, settings):
            return
        marker_path.unlink(missing_ok=True)
        run_stage()
        paths = [path for path in self.directory.glob("[!.]*") if path.suffix != _MARKER_SUFFIX]
        for path in paths:  # or a power failure could keep the marker and lose the results
            with path.open("r+b") as stream:
                os.fsync(stream.fileno())
        marker = self._create_marker(settings, [path.name for path in paths])
        marker_path.write_text(json.dumps(marker), encoding="utf-8")

    def _is_marker_valid(self, marker_path: Path, settings: object) -> bool:
        """Return whether the marker exists, and matches `settings` and the current stamps of the files it lists."""
        try:
            marker = json.loads(marker_path.read_bytes())
            _, file_stamps = marker
            return bool(file_stamps) and marker == self._create_marker(settings, file_stamps)
        except OSError, ValueError, TypeError, LookupError:
            return False

    def _create_marker(self, settings: object, file_names: Iterable[str]) -> list[Any]:
        """Return the JSON content of a marker: the repr of `settings`, and the stamp of each file."""
        return [
            repr((_RESULT_FORMAT, settings)),
            {name: list(get_file_stamp(self.directory / name)) for name in file_names},
        ]

    @contextmanager
    def _open_atomic(self, file_name: str) -> Iterator[BinaryIO]:
        """Open a file that appears complete or not at all, even if two workers write it concurrently."""
        temporary_path = self.directory / f".{uuid.uuid4().hex}"
        with temporary_path.open("wb") as stream:
            yield stream
        temporary_path.replace(self.directory / file_name)
