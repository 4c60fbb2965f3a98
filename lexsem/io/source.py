"""Opens, decompresses and decodes one input file."""

import codecs
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from compression import zstd
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, Any, NamedTuple

import numpy as np
from isal import isal_zlib
from xopen import xopen

from lexsem.errors import InputError
from lexsem.io import STANDARD_STREAM
from lexsem.io.guard import register_input

MAX_LINE_BYTES = 1 << 22
_DEFAULT_BLOCK_BYTES = 1 << 19
_DECODE_SLICE_BYTES = 1 << 14  # slices that fit in the CPU cache decode several times as fast as a whole block
_HTML_PROBE_BYTES = 1024
_ZIP_ENCRYPTED_FLAG = 0x1
_COMPRESSION_SUFFIX = re.compile(r"\.(gz|xz|bz2|zst)$", re.IGNORECASE)
_BLANK_CONTENT = re.compile(rb"(\xef\xbb\xbf)?\s*")
_HTML_START = re.compile(rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)[\s>]", re.IGNORECASE)
# For these formats, the usual advice to save the file as UTF-8 would not help.
_BINARY_FORMAT_MESSAGES = {
    (".xlsx", ".xls", ".ods", ".numbers"): "this is a workbook; save the sheet as CSV, in UTF-8",
    (".tar", ".tgz", ".7z", ".rar"): "lexsem does not open this kind of archive; unpack it first",
    (".docx", ".doc", ".odt", ".pdf"): "this is a document; save it as plain text, in UTF-8",
}
_READ_ERRORS: Any = (
    OSError,
    EOFError,
    lzma.LZMAError,
    zlib.error,
    zipfile.BadZipFile,
    isal_zlib.error,
    zstd.ZstdError,
)


class Block(NamedTuple):
    """Complete lines of valid UTF-8, each ending in a line feed. `first_line` is a line number, from 1."""

    first_line: int
    line_count: int
    data: bytes


@dataclass(frozen=True)
class Source:
    """A file, or a member of a zip archive.

    `members` leads from the archive at `path` to the member, through any nested archives. `directories` names the
    directories and archives that the file was discovered in, outermost first, and is empty if the user named the file.
    """

    path: Path
    members: tuple[str, ...] = ()
    directories: tuple[str, ...] = field(default=(), compare=False)

    def __str__(self) -> str:
        return "standard input" if self.path == STANDARD_STREAM else ":".join([str(self.path), *self.members])

    @property
    def name(self) -> str:
        """The file name, without directories or the suffix of its compression."""
        # Some Windows tools write backslashes into archives, and PureWindowsPath accepts both separators.
        file_name = PureWindowsPath(self.members[-1]).name if self.members else self.path.name
        return _COMPRESSION_SUFFIX.sub("", file_name)

    @property
    def suffix(self) -> str:
        """The last suffix of `name`, in lower case."""
        return PurePosixPath(self.name).suffix.lower()

    @property
    def parent(self) -> str:
        """A key that the files of one directory share, on disk or in an archive."""
        if not self.members:
            return str(self.path.parent)
        return ":".join([str(self.path), *self.members[:-1], str(PureWindowsPath(self.members[-1]).parent)])

    def get_metadata(self) -> dict[str, object]:
        """Return the name and size that a manifest records. The directory is omitted, because packs are shared."""
        return {"name": self.name, "bytes": self.path.stat().st_size if self.path.is_file() else None}

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open the decompressed bytes, and register the file as an input."""
        register_input(self.path)
        with translate_read_errors(self.path), ExitStack() as stack:
            yield stack.enter_context(xopen(self._open_member(stack), "rb", threads=0))

    def list_members(self) -> list[str]:
        """Return the names in this file, which is a zip archive."""
        with translate_read_errors(self.path), ExitStack() as stack:
            return stack.enter_context(zipfile.ZipFile(self._open_member(stack))).namelist()

    def _open_member(self, stack: ExitStack) -> IO[bytes] | str:
        """Return the stream of the innermost member, or the path of a file that is in no archive."""
        file: IO[bytes] | str = str(self.path)
        for member in self.members:
            archive = stack.enter_context(zipfile.ZipFile(file))
            if archive.getinfo(member).flag_bits & _ZIP_ENCRYPTED_FLAG:
                raise InputError(self, "the archive has a password; unpack it first")
            file = stack.enter_context(archive.open(member))
        return file

    def read_chunks(self, chunk_bytes: int = _DEFAULT_BLOCK_BYTES) -> Iterator[bytes]:
        """Yield the decompressed bytes, in chunks of `chunk_bytes` plus the remainder of the last line.

        A chunk ends within a line only if that line exceeds `MAX_LINE_BYTES`. An empty file or an HTML page raises.
        """
        with self.open() as stream:
            data = stream.read(chunk_bytes)
            if _BLANK_CONTENT.fullmatch(data):
                raise InputError(self, "the file is empty")
            _check_not_html(self, data)
            while data:
                yield data + stream.readline(MAX_LINE_BYTES + 1)
                data = stream.read(chunk_bytes)

    def read_blocks(self, block_bytes: int = _DEFAULT_BLOCK_BYTES) -> Iterator[Block]:
        """Yield the file as validated blocks of about `block_bytes`."""
        return self.decode_blocks(self.read_chunks(block_bytes))

    def read_wrapped_blocks(self, block_bytes: int) -> Iterator[Block]:
        """Yield blocks as `read_blocks` does, but break a line that continues far past a block at a space.

        This is for running text, whose lines may have any length: the text8 corpus is a single line.
        """
        return self.decode_blocks(_wrap_long_lines(self.read_chunks(block_bytes), block_bytes), is_wrapped=True)

    def decode_blocks(self, chunks: Iterable[bytes], is_wrapped: bool = False) -> Iterator[Block]:
        """Validate this file's `chunks` as UTF-8 text, and yield them with their line numbers.

        A byte order mark is removed. With `is_wrapped`, `MAX_LINE_BYTES` limits words instead of lines.
        """
        first_line = 1
        for data in chunks:
            self._check_line_lengths(data, first_line, is_wrapped)
            if first_line == 1:
                data = data.removeprefix(codecs.BOM_UTF8)
                if _has_classic_mac_line_endings(data):
                    data = data.replace(b"\r", b"\n")
            self._check_utf8(data, first_line)
            if not data.endswith(b"\n"):
                data += b"\n"
            line_count = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
            yield Block(first_line, line_count, data)
            first_line += line_count

    def read_lines(self) -> Iterator[str]:
        """Yield every line, including blank lines, without its line ending."""
        for block in self.read_blocks():
            yield from block.data.decode().replace("\r\n", "\n").split("\n")[:-1]

    def _check_line_lengths(self, data: bytes, first_line: int, is_wrapped: bool) -> None:
        """Raise if a line of `data`, or with `is_wrapped` a word, is longer than `MAX_LINE_BYTES`."""
        separators = b"\n " if is_wrapped else b"\n"
        start = 0
        while len(data) - start > MAX_LINE_BYTES:
            last_separator = max(data.rfind(separator, start, start + MAX_LINE_BYTES + 1) for separator in separators)
            if last_separator < 0:
                subject = "a word" if is_wrapped else "the line"
                cause = f"{subject} is longer than the limit of {MAX_LINE_BYTES >> 20} MiB"
                if data.count(b"\r", start) > 1:
                    cause += "; end lines with line feeds, not carriage returns alone"
                raise InputError(self, cause, first_line + data.count(b"\n", 0, start))
            start = last_separator + 1

    def _check_utf8(self, data: bytes, first_line: int) -> None:
        """Raise if `data`, which starts at line `first_line`, is not UTF-8 text."""
        invalid_index = _find_invalid_byte(data)
        if invalid_index < 0:
            return
        for suffixes, cause in _BINARY_FORMAT_MESSAGES.items():
            if self.name.lower().endswith(suffixes):
                raise InputError(self, cause)
        cause = f"byte 0x{data[invalid_index]:02x} is not UTF-8 text; save the file as UTF-8"
        raise InputError(self, cause, first_line + data.count(b"\n", 0, invalid_index))


@contextmanager
def translate_read_errors(path: Path) -> Iterator[None]:
    """Turn an error of the file system or of a decompressor into an `InputError` that names `path`."""
    try:
        yield
    except NotImplementedError as error:  # zipfile does not support Deflate64, which Windows writes
        raise InputError(path, "lexsem does not read this kind of compression; unpack it first") from error
    except _READ_ERRORS as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(path, error.strerror.lower()) from error
        if path.is_file():
            with path.open("rb") as stream:
                _check_not_html(path, stream.read(_HTML_PROBE_BYTES))
        raise InputError(path, f"the archive is truncated or damaged ({error})") from error


def _has_classic_mac_line_endings(first_chunk: bytes) -> bool:
    """Return whether carriage returns end the lines of a file.

    Normally only line feeds do, because corpora contain stray carriage returns. A classic Mac OS file has no line
    feed, except for one that an editor may have appended.
    """
    if b"\n" not in first_chunk:
        return True
    content = first_chunk.rstrip()
    return b"\n" not in content and b"\r" in content


def _find_invalid_byte(data: bytes) -> int:
    """Return the index of the first byte that is not valid UTF-8, or else of the first NUL byte, or else -1.

    NUL is valid UTF-8, but it indicates UTF-16 or binary data.
    """
    view = memoryview(data)
    start = 0
    try:
        while start < len(data):
            end = start + _DECODE_SLICE_BYTES
            is_final = end >= len(data)
            start += codecs.utf_8_decode(view[start:end], "strict", is_final)[1]  # the number of bytes consumed
    except UnicodeDecodeError as error:
        return start + error.start
    return data.find(b"\0")


def _wrap_long_lines(chunks: Iterable[bytes], chunk_bytes: int) -> Iterator[bytes]:
    """Break each oversized chunk that ends within a line at its last space, and move the remainder to the next."""
    remainder = b""
    for chunk in chunks:
        chunk = remainder + chunk
        remainder = b""
        if len(chunk) > chunk_bytes and (last_space := chunk.rfind(b" ")) > max(chunk.rfind(b"\n"), 0):
            remainder = chunk[last_space:]
            chunk = chunk[:last_space] + b"\n"
        yield chunk
    if remainder:
        yield remainder + b"\n"


def _check_not_html(file: Source | Path, leading_bytes: bytes) -> None:
    if _HTML_START.match(leading_bytes):
        raise InputError(file, "this is an HTML page, perhaps the error page of a failed download")
