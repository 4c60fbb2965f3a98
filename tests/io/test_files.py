"""Decompressing and decoding input files."""

import bz2
import errno
import gzip
import io
import lzma
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexsem import InputError, OutputError
from lexsem.io.discovery import find_sources
from lexsem.io.outputs import open_atomic
from lexsem.io.source import MAX_LINE_BYTES

CONTENT = "one\tun\ncoffee\tcafé\n".encode()


def make_zip(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def read_lines(path):
    return [line for source in find_sources(path) for line in source.read_lines()]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.gz", gzip.compress(CONTENT)),
        ("a.xz", lzma.compress(CONTENT)),
        ("a.bz2", bz2.compress(CONTENT)),
        ("no-suffix", gzip.compress(CONTENT)),
        ("a.zip", make_zip({"_about.txt": "terms", "__MACOSX/._a": "\0", "data/": "", "data/a.txt": CONTENT})),
        ("a.zip", make_zip({"readme.txt": "hello", "./a.txt.gz": gzip.compress(CONTENT)})),
        ("byte order mark.txt", b"\xef\xbb\xbf" + CONTENT),
        ("windows.txt", CONTENT.replace(b"\n", b"\r\n")),
        ("classic-mac.txt", CONTENT.replace(b"\n", b"\r")),
        ("classic-mac-edited.txt", CONTENT.replace(b"\n", b"\r", 1)),
        ("no-final-newline.txt", CONTENT[:-1]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_compression_and_line_endings_do_not_change_the_lines(write, name, content):
    assert read_lines(write(name, content)) == ["one\tun", "coffee\tcafé"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"", "empty"),
        ("a.txt", b"\xef\xbb\xbf\r\n\n", "empty"),
        ("a.gz", gzip.compress(CONTENT * 99)[:-12], "truncated"),
        ("a.gz", gzip.compress(CONTENT * 99)[:12] + b"\xff" * 99, "damaged"),
        ("a.xz", lzma.compress(CONTENT * 99)[:-12], "truncated"),
        ("a.bz2", bz2.compress(CONTENT * 99)[:-12], "truncated"),
        ("a.zip", make_zip({"a.txt": CONTENT})[:-12], "truncated"),
        ("a.zip", make_zip({"README": "nothing"}), "no data file"),
        ("a.txt", b"\n<!DOCTYPE html>\n<html>404</html>", "HTML page"),
        ("a.gz", b"<html><body>404</body></html>", "HTML page"),
        ("a.txt", CONTENT.decode().encode("latin-1"), "line 2: byte 0xe9 is not UTF-8"),
        ("a.txt", CONTENT.decode().encode("utf-16"), "line 1: .* not UTF-8"),
        ("a.txt", b"ok\n" + b"x" * (2 * MAX_LINE_BYTES), "line 2: the line is longer"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_invalid_file_is_named_with_the_cause(write, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_lines(write(name, content))


def test_a_missing_file_and_an_empty_directory_are_errors(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_lines(tmp_path / "absent")
    with pytest.raises(InputError, match="no data file"):
        read_lines(tmp_path)


def test_a_directory_is_read_in_name_order_without_its_other_files(tmp_path):
    for name in "b.txt", "a.txt", "README.md", ".DS_Store", "desktop.ini":
        (tmp_path / name).write_text(name)
    assert read_lines(tmp_path) == ["a.txt", "b.txt"]


def test_only_line_feeds_end_lines(write):
    assert read_lines(write("a.txt", "a\rb\u2028c\x85d\ne\n")) == ["a\rb\u2028c\x85d", "e"]


def test_an_invalid_byte_in_a_later_block_has_the_correct_line_number(write):
    with pytest.raises(InputError, match="line 200001"):
        read_lines(write("a.txt", "éé€\n".encode() * 200_000 + b"\xff\n"))


@given(st.lists(st.text("aé€\t ", max_size=9), max_size=20), st.integers(4, 30))
def test_blocks_hold_complete_numbered_lines(tmp_path_factory, extra_lines, block_bytes):
    lines = ["x", *extra_lines]  # a file of blank lines would be rejected as empty
    path = tmp_path_factory.mktemp("blocks") / "a.txt"
    path.write_bytes("".join(line + "\n" for line in lines).encode())
    (source,) = find_sources(path)
    for block in source.read_blocks(block_bytes):
        start = block.first_line - 1
        assert block.data.decode().split("\n")[:-1] == lines[start : start + block.line_count]
    assert start + block.line_count == len(lines)


def test_a_failed_write_leaves_the_old_file(write, tmp_path):
    path = write("out.txt", "old")
    with pytest.raises(OutputError, match="disk full"), open_atomic(path) as stream:
        stream.write("new")
        raise OSError(errno.ENOSPC, "disk full")
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("ending", [b"", b"\n", b"\nok\n"])
def test_the_limit_on_a_line_is_exact(write, ending):
    assert len(read_lines(write("a.txt", b"ok\n" + b"x" * MAX_LINE_BYTES + ending))[1]) == MAX_LINE_BYTES
    with pytest.raises(InputError, match="line 2: the line is longer"):
        read_lines(write("a.txt", b"ok\n" + b"x" * (MAX_LINE_BYTES + 1) + ending))


def test_running_text_limits_words_and_not_lines(write):
    def count_words(content):
        (source,) = find_sources(write("a.txt", content))
        return sum(len(block.data.split()) for block in source.read_wrapped_blocks(1 << 21))

    assert count_words((b"x" * 1023 + b" ") * 15_000 + b"\n") == 15_000
    with pytest.raises(InputError, match="a word is longer"):
        count_words(b"a " + b"x" * (MAX_LINE_BYTES + 1) + b"\n")


def test_a_large_classic_mac_file_is_rejected_with_advice(write):
    with pytest.raises(InputError, match=r"line 1: .*not carriage returns alone"):
        read_lines(write("a.txt", b"one\tun\r" * 800_000))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xlsx", make_zip({"xl/workbook.xml": "<a/>"}), "save the sheet as CSV"),
        ("a.tar.gz", gzip.compress(b"a.txt".ljust(512, b"\0")), "unpack it first"),
        (
            "a.zip",
            make_zip({"a.txt": CONTENT}).replace(b"\x14\0\0\0\x08\0", b"\x14\0\0\0\x09\0"),
            "kind of compression",
        ),
    ],
    ids=["workbook", "tar", "deflate64"],
)
def test_an_unsupported_format_has_specific_advice(write, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read_lines(write(name, content))
