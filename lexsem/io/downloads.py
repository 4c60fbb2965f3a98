"""Downloads, verifies and caches the resources that resources/catalogue.toml lists."""

import functools
import http.client
import os
import re
import shutil
import tarfile
import tomllib
import urllib.parse
import urllib.request
from collections.abc import Iterator
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple

from xopen import xopen

from lexsem.errors import DownloadError, InputError, UsageError
from lexsem.io.cache import get_cache_directory
from lexsem.io.discovery import find_sources
from lexsem.io.outputs import compute_checksum, replace_atomically, translate_write_errors
from lexsem.io.progress import create_progress_bar
from lexsem.io.source import Source
from lexsem.results import Resource

_GOLD_RESOURCE_NAME = "gold"
_TIMEOUT_SECONDS = 60
_CHUNK_BYTES = 1 << 20
_NO_MEMBER = ""  # the member name of a gold file that is not in an archive


class RemoteFile(NamedTuple):
    """A file to download from the first of `urls` that works. `relative_path` locates it in the cache and a mirror."""

    relative_path: str
    urls: list[str]
    sha256: str | None


def catalogue() -> list[Resource]:
    """List the resources that `fetch` can download.

    Returns
    -------
    list of Resource
        A word in capitals in a name is a placeholder: "tatoeba-LANGUAGE" stands for "tatoeba-de", "tatoeba-fr" and so
        on.

    Examples
    --------
    >>> import lexsem
    >>> licences = {resource.name: resource.licence for resource in lexsem.catalogue()}
    >>> licences["tatoeba-LANGUAGE"]
    'CC BY 2.0 FR'
    """
    return [
        Resource(name, entry["about"], entry["licence"], entry.get("urls", []), entry["tried"])
        for name, entry in _load_catalogue()["resource"].items()
    ]


def fetch(name: str, *, mirror: str | None = None, progress: bool = False) -> Path:
    """Download a resource, unless it is already in the cache.

    The cache is $LEXSEM_CACHE, or else the platform's cache directory. A file enters it only once it is complete and
    has been verified.

    Parameters
    ----------
    name : str
        A name from `catalogue`, with its placeholders filled in, such as "tatoeba-de".
    mirror : str, optional
        An https://, http:// or file:// base URL to use instead of the catalogue's URLs. The files under it have the
        same relative paths as in the cache.
    progress : bool, default False
        Whether to show a progress bar, if standard error is a terminal.

    Returns
    -------
    pathlib.Path
        The cached file, or for a tar archive the directory that it was extracted to. For "gold" it is the data
        directory: $LEXSEM_DATA, or else `data` in the cache.

    Raises
    ------
    UsageError
        If `name` is not in the catalogue, or `mirror` has another URL scheme.
    DownloadError
        If no URL returns the complete file.
    OutputError
        If the cache cannot be written.

    Examples
    --------
    >>> import lexsem
    >>> lexsem.fetch("tatoeba-de").name  # doctest: +SKIP
    'tatoeba.de-en.zip'
    >>> lexsem.fetch("tatoeba")
    Traceback (most recent call last):
    lexsem.errors.UsageError: there is no resource 'tatoeba': use ppdb-SIZE-KIND, tatoeba-LANGUAGE, ...
    """
    if mirror and urllib.parse.urlsplit(mirror).scheme not in ("http", "https", "file"):
        raise UsageError(f"mirror must be a URL that starts with https://, http:// or file://; got {mirror!r}")
    if name == _GOLD_RESOURCE_NAME:
        return _fetch_gold_sets(mirror, progress)
    remote_file = _resolve_resource_name(name)
    cached_path = _fetch_file(remote_file, mirror, progress)
    if remote_file.relative_path.endswith(".tar.gz"):
        return _extract_archive(cached_path)
    return cached_path


def iterate_gold_files() -> Iterator[tuple[str, RemoteFile]]:
    """Yield each file of the gold sets, after its destination relative to the data directory.

    The destination of an archive member is `ARCHIVE:MEMBER`.
    """
    url_templates = _load_catalogue()["github"]
    for gold_set in _load_catalogue()[_GOLD_RESOURCE_NAME]:
        for local_name, (remote_name, sha256) in gold_set["files"].items():
            repository_path = gold_set["under"] + (remote_name or local_name)
            urls = [template.format(**gold_set, path=urllib.parse.quote(repository_path)) for template in url_templates]
            relative_path = f"{_GOLD_RESOURCE_NAME}/{gold_set['repository']}/{repository_path}"
            yield gold_set["into"] + local_name, RemoteFile(relative_path, urls, sha256)


@functools.cache
def _load_catalogue() -> dict[str, Any]:
    return tomllib.loads((resources.files("lexsem.resources") / "catalogue.toml").read_text(encoding="utf-8"))


def _resolve_resource_name(name: str) -> RemoteFile:
    """Find the catalogue entry whose pattern matches `name`, and fill the pattern's groups into its templates."""
    entries = _load_catalogue()["resource"]
    for entry in entries.values():
        if "file" in entry and (match := re.fullmatch(entry["pattern"], str(name))):
            variables = match.groupdict()
            variables["pair"] = "-".join(sorted(["en", variables.get("language", "")]))  # as OPUS names language pairs
            urls = [template.format(**variables) for template in entry["urls"]]
            return RemoteFile(entry["file"].format(**variables), urls, entry.get("sha256"))
    raise UsageError(f"there is no resource {name!r}: use {', '.join(entries)}")


def _fetch_file(remote_file: RemoteFile, mirror: str | None, show_progress: bool) -> Path:
    """Return the cached copy of `remote_file`. Download it first if it is missing or has the wrong checksum."""
    cached_path = get_cache_directory() / remote_file.relative_path
    if cached_path.is_file() and (not remote_file.sha256 or compute_checksum(cached_path) == remote_file.sha256):
        return cached_path
    with translate_write_errors(cached_path):
        cached_path.parent.mkdir(parents=True, exist_ok=True)
    urls = [f"{mirror.rstrip('/')}/{urllib.parse.quote(remote_file.relative_path)}"] if mirror else remote_file.urls
    failures = []
    for url in urls:
        try:
            with replace_atomically(cached_path, is_archive=True) as temporary_path:
                with temporary_path.open("wb") as stream:
                    stream.writelines(_download_chunks(url, show_progress))
                _verify_download(temporary_path, remote_file.sha256)
            return cached_path
        except DownloadError as error:
            failures.append(f"{url}: {error}")
    raise DownloadError(f"cannot fetch {remote_file.relative_path}. {'. '.join(failures)}")


def _download_chunks(url: str, show_progress: bool) -> Iterator[bytes]:
    """Yield the body of `url`. The caller writes it, so that a full disk is not reported as a `DownloadError`."""
    try:
        with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            expected_bytes = int(response.headers.get("Content-Length") or 0)
            received_bytes = 0
            file_name = url.rpartition("/")[2]
            with create_progress_bar(file_name, show_progress, expected_bytes or None, "bytes") as progress_bar:
                while chunk := response.read(_CHUNK_BYTES):
                    received_bytes += len(chunk)
                    progress_bar.update(len(chunk))
                    yield chunk
    except (OSError, http.client.HTTPException, ValueError) as error:
        raise DownloadError(str(error).removeprefix("<urlopen error ").rstrip(">")) from error
    if received_bytes < expected_bytes:
        raise DownloadError(f"the download was truncated after {received_bytes:,} of {expected_bytes:,} bytes")


def _verify_download(path: Path, expected_sha256: str | None) -> None:
    """Raise a `DownloadError` unless the file matches `expected_sha256` or, without one, can be read to its end.

    Reading an archive verifies its internal checksum. A file that fails `expected_sha256` is read too, because that
    may reveal a more specific cause, such as an HTML error page.
    """
    if expected_sha256 and compute_checksum(path) == expected_sha256:
        return
    try:
        for source in find_sources(path, skipped_files={}):
            for _ in source.read_chunks():
                pass
    except InputError as error:
        raise DownloadError(error.cause) from None
    if expected_sha256:
        raise DownloadError("it does not match its checksum")


def _extract_archive(archive_path: Path) -> Path:
    """Extract a .tar.gz file into a directory beside it, unless that exists, and return the directory."""
    directory = archive_path.with_name(archive_path.name.removesuffix(".tar.gz"))
    if directory.is_dir():
        return directory
    temporary_directory = directory.with_name(f".{directory.name}")
    shutil.rmtree(temporary_directory, ignore_errors=True)
    try:
        with translate_write_errors(directory), tarfile.open(archive_path) as archive:
            archive.extractall(temporary_directory, filter="data")
            temporary_directory.rename(directory)
    except tarfile.TarError as error:
        archive_path.unlink()
        raise DownloadError(f"cannot fetch {archive_path.name}: the download is not a valid tar archive") from error
    return directory


def _fetch_gold_sets(mirror: str | None, show_progress: bool) -> Path:
    """Add the missing gold files to the data directory, and return it. An existing file is the user's, and stays."""
    data_directory = Path(os.environ.get("LEXSEM_DATA") or get_cache_directory() / "data").expanduser()
    members_by_target = _find_missing_gold_files(data_directory)
    file_count = sum(map(len, members_by_target.values()))
    with create_progress_bar("fetching", show_progress, file_count, "files") as progress_bar:
        for target, members in members_by_target.items():
            cached_paths = {
                member: _fetch_file(remote_file, mirror, show_progress=False) for member, remote_file in members.items()
            }
            _write_gold_file(cached_paths, target)
            progress_bar.update(len(cached_paths))
    return data_directory


def _find_missing_gold_files(data_directory: Path) -> dict[Path, dict[str, RemoteFile]]:
    """Map each gold file that `data_directory` lacks to the remote files that it consists of, by member name."""
    members_by_target: dict[Path, dict[str, RemoteFile]] = {}
    for destination, remote_file in iterate_gold_files():
        file_name, _, member = destination.partition(":")
        target = data_directory / file_name
        if not target.exists():
            members_by_target.setdefault(target, {})[member] = remote_file
    return members_by_target


def _write_gold_file(cached_paths: dict[str, Path], target: Path) -> None:
    """Write `target` as a tar archive of named members, or as one file, compressed according to its suffix."""
    with translate_write_errors(target):
        target.parent.mkdir(parents=True, exist_ok=True)
    with replace_atomically(target) as temporary_path:
        if _NO_MEMBER in cached_paths:
            with Source(cached_paths[_NO_MEMBER]).open() as content, xopen(temporary_path, "wb", threads=0) as stream:
                shutil.copyfileobj(content, stream)
        else:
            with tarfile.open(temporary_path, "w:xz") as archive:
                for member, cached_path in cached_paths.items():
                    archive.add(cached_path, member)
