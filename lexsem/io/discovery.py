"""Expands paths into the files to read. A directory and a zip archive of it go through the same traversal."""

import functools
import os
import re
import warnings
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from lexsem.errors import InputError, SkippedInputWarning, UsageError
from lexsem.io import STANDARD_STREAM, Paths
from lexsem.io.guard import FileId, get_file_id, register_input
from lexsem.io.pack_layout import PRIVATE_PREFIX, is_pack_listing
from lexsem.io.source import Source, translate_read_errors

_MAX_ARCHIVE_DEPTH = 3
_MAX_NAMES_IN_ERROR = 5
_SYSTEM_FILE = re.compile(r"thumbs\.db|desktop\.ini|(\._|\.~|~\$|\.#).*|.*~", re.IGNORECASE)
_DOCUMENTATION = re.compile(
    r"""(?i:readme|licen[cs]e|copying|notice|changelog|citation|authors|_about|info) (?i:\.(txt|md|rst|cff))?
      | (README|LICEN[CS]E)[-_][\w.-]+ (?<!\.tsv|\.csv|\.tmx) | (?i:readme\.\w+\.md)""",
    re.VERBOSE,
)
_TOOL_DIRECTORIES = ("__MACOSX", "__pycache__")
# A hidden file is read only if its suffix says that it is data.
_DATA_SUFFIXES = (".tsv", ".csv", ".tmx", ".po", ".txt")
# None of these is also a language code, which is the suffix of a Moses file.
_SKIPPED_SUFFIXES = {
    suffix: reason
    for reason, suffixes in {
        "metadata or markup": ".xml .ids .scores .html .htm .yml .yaml .toml .ini .cfg .log .md5 .sha256",
        "a program": ".py .pyc .js .css .ipynb .exe .dll",
        "a media file": ".png .jpg .jpeg .gif .svg .ico .webp .wav .mp3 .mp4",
        "a document; save it as plain text": ".pdf .doc .docx .odt .rtf .pptx",
        "a workbook; save the sheet as CSV": ".xlsx .xls .ods .numbers",
        "an archive that lexsem does not open": ".tar .tgz .7z .rar",
        "a binary or vector file": ".bin .vec .glove .npy .npz .safetensors .pkl .db .sqlite .mo",
        "a backup copy": ".bak .orig .swp",
    }.items()
    for suffix in suffixes.split()
}


class _Directory(NamedTuple):
    """A directory on disk or in an archive. `list_entries` returns its entries by name."""

    label: str
    list_entries: Callable[[], dict[str, Source | _Directory]]
    file_id: FileId | None = None


@dataclass
class _Traversal:
    """A depth-first walk, in the order of the names. `skipped_files` maps what it leaves out to the reason."""

    extra_suffixes: Collection[str]
    skipped_files: dict[str, str] = field(default_factory=dict)
    visited_directories: set[FileId] = field(default_factory=set)

    def walk_directory(self, directory: _Directory, names: tuple[str, ...]) -> Iterator[Source]:
        """Yield the data files under `directory`. `names` are its own and its ancestors', outermost first."""
        if directory.file_id in self.visited_directories:
            self.skipped_files[directory.label] = "a link to a directory that was already read"
            return
        if directory.file_id:
            self.visited_directories.add(directory.file_id)
        entries = directory.list_entries()
        if is_pack_listing(entries):
            self.skipped_files[directory.label] = "a lexsem pack"
            return
        for name, entry in sorted(entries.items()):
            if name.startswith(PRIVATE_PREFIX):  # lexsem's own work files
                continue
            if isinstance(entry, _Directory):
                if name.startswith(".") or name in _TOOL_DIRECTORIES:
                    self.skipped_files[entry.label] = "a hidden or system directory"
                else:
                    yield from self.walk_directory(entry, (*names, name))
            elif reason := self._get_skip_reason(entry, name):
                self.skipped_files[str(entry)] = reason
            elif name.lower().endswith(".zip"):
                yield from self.walk_directory(_read_archive(entry), (*names, name))
            else:
                yield Source(entry.path, entry.members, names)

    def _get_skip_reason(self, source: Source, name: str) -> str | None:
        if _SYSTEM_FILE.fullmatch(name) or (name.startswith(".") and source.suffix not in _DATA_SUFFIXES):
            return "a hidden or system file"
        if _DOCUMENTATION.fullmatch(source.name):
            return "documentation"
        if not source.path.is_file():
            return "a broken link or a special file"
        if source.suffix == ".zip" and len(source.members) >= _MAX_ARCHIVE_DEPTH:
            return f"an archive nested more than {_MAX_ARCHIVE_DEPTH} deep"
        return None if source.suffix in self.extra_suffixes else _SKIPPED_SUFFIXES.get(source.suffix)


def find_sources(
    paths: Paths, skipped_files: dict[str, str] | None = None, extra_suffixes: Collection[str] = ()
) -> list[Source]:
    """Return the files that `paths` name, each once, and register them as inputs.

    A directory or a zip archive stands for the data files in it, at any depth. Each file that is left out is added
    to `skipped_files` with the reason, or without that dict is named in a `SkippedInputWarning`. `extra_suffixes`
    are those that the caller reads, although they are usually left out.
    """
    sources: list[Source] = []
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        if not isinstance(path, str | os.PathLike):
            raise UsageError(f"expected the paths of files, not a {type(path).__name__}")
        traversal = _Traversal(extra_suffixes)
        sources += _expand_path(Path(path), traversal)
        if skipped_files is not None:
            skipped_files.update(traversal.skipped_files)
            continue
        for name, reason in traversal.skipped_files.items():
            warnings.warn(f"skipped {name} ({reason})", SkippedInputWarning, stacklevel=2)
    if not sources:
        raise UsageError("no input file was given")
    return list(dict.fromkeys(sources))


def summarize_skipped_files(skipped_files: dict[str, str]) -> str:
    """Return a clause for an error message that names the first few of `skipped_files`."""
    names = [f"{name} ({reason})" for name, reason in skipped_files.items()]
    if len(names) > _MAX_NAMES_IN_ERROR:
        names[_MAX_NAMES_IN_ERROR:] = [f"and {len(names) - _MAX_NAMES_IN_ERROR:,} more"]
    return f"; skipped {', '.join(names)}" if names else ""


def _expand_path(path: Path, traversal: _Traversal) -> list[Source]:
    with translate_read_errors(path):
        if path != STANDARD_STREAM:
            path.stat()
    if path.is_dir():
        sources = list(traversal.walk_directory(_read_directory(path), (path.name,)))
    elif path.suffix.lower() == ".zip":
        sources = list(traversal.walk_directory(_read_archive(Source(path)), (path.name,)))
    else:
        sources = [Source(path)]
    if not sources:
        raise InputError(path, f"it holds no data file{summarize_skipped_files(traversal.skipped_files)}")
    for source in sources:
        register_input(source.path)
    return sources


def _read_directory(path: Path) -> _Directory:
    def list_entries() -> dict[str, Source | _Directory]:
        with translate_read_errors(path):
            return {entry.name: _read_directory(entry) if entry.is_dir() else Source(entry) for entry in path.iterdir()}

    return _Directory(f"{path}/", list_entries, get_file_id(path))


def _read_archive(archive: Source) -> _Directory:
    members = [
        (PurePosixPath(member.replace("\\", "/").lstrip("/")).parts, member)
        for member in archive.list_members()
        if not member.endswith(("/", "\\"))
    ]
    return _Directory(str(archive), functools.partial(_list_archive_directory, archive, "", members))


def _list_archive_directory(
    archive: Source, prefix: str, members: list[tuple[tuple[str, ...], str]]
) -> dict[str, Source | _Directory]:
    """Return the entries under `prefix`. Each of `members` has its path components below that, and its full name."""
    entries: dict[str, Source | _Directory] = {}
    subdirectories: dict[str, list[tuple[tuple[str, ...], str]]] = {}
    for components, member in members:
        if len(components) > 1:
            subdirectories.setdefault(components[0], []).append((components[1:], member))
        elif components:
            entries[components[0]] = Source(archive.path, (*archive.members, member))
    for name, children in subdirectories.items():
        list_entries = functools.partial(_list_archive_directory, archive, f"{prefix}{name}/", children)
        entries[name] = _Directory(f"{archive}:{prefix}{name}/", list_entries)
    return entries
