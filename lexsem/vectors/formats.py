"""Reads and writes vector files: word2vec's text and binary formats, GloVe's, and fastText's `.vec`.

A text row is a word followed by its numbers. Every format except GloVe starts with a header line of two integers,
the word count and the dimension.
"""

import codecs
import functools
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from lexsem.errors import InputError
from lexsem.io import StrPath
from lexsem.io.discovery import find_sources
from lexsem.io.outputs import open_atomic
from lexsem.io.source import Block, Source
from lexsem.kernels.arrays import Strings
from lexsem.kernels.threads import map_in_threads
from lexsem.vectors.decimals import format_rows, parse_rows

MAX_DIMENSIONS = 100_000
_BLOCK_BYTES = 1 << 21
_VALUES_PER_WRITE = 200_000
_MAX_WORD_BYTES = 10_000
_FLOAT32_BYTES = 4
_MAX_QUOTED_CHARACTERS = 40
_MIN_COLUMN_LABEL_COUNT = 4  # a shorter row of 0, 1, 2 may well be a vector
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d{1,18})[ \t]+(\d{1,18})[ \t]*(?:\r?\n|\r|$)")
_NUMBER = re.compile(rb"[-+]?(?:(?:\d+[.,]?\d*|\.\d+)(?:e[-+]?\d+)?|nan|inf(?:inity)?)", re.IGNORECASE)
_NON_TEXT_CHARACTER = re.compile("[\0-\x08\x0e-\x1f\ufffd]")
_ERROR_BY_MAGIC_BYTES = {
    b"\xba\x16\x4f\x2f": "this is a complete fastText model; pass the .vec file that comes with it",
    b"\x80": "this is a pickle, which lexsem never opens; from gensim, write it with save_word2vec_format",
}

WordRows = tuple[list[str], np.ndarray]  # words, and a float32 matrix with a row for each


class _Header(NamedTuple):
    word_count: int
    dim: int
    byte_count: int  # of the header itself


def read_vector_file(path: StrPath) -> WordRows:
    """Return the words and the matrix of a vector file, detecting its format from its content."""
    sources = find_sources(path, extra_suffixes=(".bin", ".vec", ".glove"))
    if len(sources) > 1:
        raise InputError(path, f"it contains {len(sources)} files; extract the one to load")
    source = sources[0]
    chunks = source.read_chunks(_BLOCK_BYTES)
    first_chunk = next(chunks)
    for magic_bytes, message in _ERROR_BY_MAGIC_BYTES.items():
        if first_chunk.startswith(magic_bytes):
            raise InputError(source, message)
    header = _parse_header(first_chunk)
    if header and not 0 < header.dim <= MAX_DIMENSIONS:
        raise InputError(source, f"the header gives {header.dim:,} dimensions, not 1 to {MAX_DIMENSIONS:,}", 1)

    if header and _is_binary(first_chunk[header.byte_count :], header.dim):
        batches = _read_binary_rows(source, itertools.chain([first_chunk[header.byte_count :]], chunks), header.dim)
    else:
        batches = _read_text_rows(source, source.decode_blocks(itertools.chain([first_chunk], chunks)), header)
    words, matrix = _concatenate_batches(batches)
    if header and header.word_count != len(words):
        raise InputError(source, f"the header gives {header.word_count:,} words, but the file has {len(words):,}", 1)
    if not words:
        raise InputError(source, "the file contains no vectors")
    # A concatenation of files has a byte-order mark at the start of each.
    return [word.removeprefix("\ufeff") or word for word in words], matrix


def write_vector_file(
    path: StrPath, format: str, words: list[str], dim: int, get_rows: Callable[[slice], np.ndarray]
) -> None:
    """Write `words` and their finite vectors. Whitespace in a word would end it, so it becomes an underscore.

    `get_rows` returns a slice of the matrix, so that a quantized matrix is converted one batch at a time.
    """
    escaped_words = [re.sub("[ \t\r\n]", "_", word) for word in words]
    batch_size = _VALUES_PER_WRITE // dim + 1
    encode_rows = _encode_binary_rows if format == "binary" else _encode_text_rows

    def encode_batch(start: int) -> bytes:
        rows = slice(start, start + batch_size)
        return encode_rows(escaped_words[rows], np.array(get_rows(rows), "<f4", order="C"))

    with open_atomic(path) as stream:
        stream.buffer.write(b"" if format == "glove" else b"%d %d\n" % (len(words), dim))
        stream.buffer.writelines(map_in_threads(encode_batch, range(0, len(words), batch_size)))


def _encode_binary_rows(words: list[str], matrix: np.ndarray) -> bytes:
    return b"".join(b"%s %s\n" % (word.encode(), row.tobytes()) for word, row in zip(words, matrix, strict=True))


def _encode_text_rows(words: list[str], matrix: np.ndarray) -> bytes:
    strings = Strings.from_texts(words)
    return format_rows(strings.data, strings.offsets.astype(np.int64), matrix).tobytes()


def _parse_header(data: bytes) -> _Header | None:
    """Return the header at the start of `data`, or None if there is none."""
    match = _HEADER.match(data)
    return _Header(int(match[1]), int(match[2]), match.end()) if match else None


def _is_binary(body: bytes, dim: int) -> bool:
    """Return whether the first row after the header is binary. Both formats have that header, and often one suffix."""
    after_word = body.lstrip(b"\r\n").partition(b" ")[2]
    fields = after_word.partition(b"\n")[0].split()
    if len(fields) == dim and all(map(_NUMBER.fullmatch, fields)):
        return False
    text, _ = codecs.utf_8_decode(after_word[: _FLOAT32_BYTES * dim], "replace")
    return bool(_NON_TEXT_CHARACTER.search(text))


def _concatenate_batches(batches: Iterable[WordRows]) -> WordRows:
    """Concatenate by resizing one matrix: the header's count is untrusted, and a copy would double peak memory."""
    words: list[str] = []
    matrix = np.zeros((0, 0), np.float32)
    for batch_words, batch_matrix in batches:
        matrix.resize((len(words) + len(batch_words), batch_matrix.shape[1]), refcheck=False)
        matrix[len(words) :] = batch_matrix
        words += batch_words
    return words, matrix


def _read_binary_rows(source: Source, chunks: Iterable[bytes], dim: int) -> Iterator[WordRows]:
    """Yield the rows of each chunk. A row is a word, a space, little-endian float32 values and an optional newline."""
    vector_bytes = _FLOAT32_BYTES * dim
    buffer = b""
    previous_word_count = 0
    for chunk in chunks:
        buffer += chunk
        row_start = 0
        words: list[str] = []
        encoded_vectors = []
        while 0 <= (space_index := buffer.find(b" ", row_start)) < len(buffer) - vector_bytes:
            try:
                words.append(buffer[row_start:space_index].lstrip(b"\n").decode())
            except UnicodeDecodeError:
                cause = "is not UTF-8, or the header's number of dimensions is wrong"
                raise InputError(source, f"word {previous_word_count + len(words) + 1:,} {cause}") from None
            row_start = space_index + 1 + vector_bytes
            encoded_vectors.append(buffer[space_index + 1 : row_start])
        matrix = np.frombuffer(b"".join(encoded_vectors), "<f4").reshape(-1, dim)
        is_finite = np.isfinite(matrix).all(axis=1)
        if not is_finite.all():
            row = int(is_finite.argmin())
            word_number = previous_word_count + row + 1
            raise InputError(source, f"word {word_number:,}, {words[row]!r}, has nan or infinity in its vector")
        yield words, matrix
        buffer = buffer[row_start:]
        previous_word_count += len(words)
        if len(buffer) > vector_bytes + _MAX_WORD_BYTES:
            break
    if buffer.strip():
        raise InputError(source, f"the file is truncated or corrupt after word {previous_word_count:,}")


def _read_text_rows(source: Source, blocks: Iterator[Block], header: _Header | None) -> Iterator[WordRows]:
    """Return an iterator over the rows of each block. The blocks are parsed in parallel."""
    first_block = next(blocks)
    if header and (header_match := _HEADER.match(first_block.data)):
        dim = header.dim
        header_line_count = header_match[0].count(b"\n")
        first_block = Block(
            first_block.first_line + header_line_count,
            first_block.line_count - header_line_count,
            first_block.data[header_match.end() :],
        )
    else:
        dim = _infer_dimension(source, first_block.data)
    return map_in_threads(functools.partial(_parse_block, source, dim), itertools.chain([first_block], blocks))


def _infer_dimension(source: Source, data: bytes) -> int:
    """Return the count of numbers in the first row of a file with no header. Raise if that row is not a vector."""
    fields = data.lstrip().partition(b"\n")[0].split()
    dim = len(_get_trailing_numbers(fields))
    if not 0 < dim <= MAX_DIMENSIONS:
        raise InputError(source, "expected word vectors: a word and its numbers, delimited by spaces", 1)
    if b"." in fields[0] and _NUMBER.fullmatch(fields[0]):
        raise InputError(source, "the rows have numbers but no words; put each word before its numbers", 1)
    if dim >= _MIN_COLUMN_LABEL_COUNT and fields[-dim:] == [b"%d" % column for column in range(dim)]:
        raise InputError(source, "this line names the columns; save the table with no header", 1)
    return dim


def _get_trailing_numbers(fields: list[bytes]) -> list[bytes]:
    """Return the numeric fields at the end of a row. The first field always belongs to the word."""
    return list(itertools.takewhile(_NUMBER.fullmatch, reversed(fields[1:])))[::-1]


def _parse_block(source: Source, dim: int, block: Block) -> WordRows:
    """Parse a block of text rows, skipping blank lines."""
    matrix = np.empty((block.line_count, dim), np.float32)
    line_starts, word_ends = parse_rows(np.frombuffer(block.data, np.uint8), matrix)
    words = []
    blank_rows = []
    for row, (line_start, word_end) in enumerate(zip(line_starts.tolist(), word_ends.tolist(), strict=False)):
        if word_end >= 0:
            words.append(block.data[line_start:word_end].decode())
        elif fields := block.data[line_start : line_starts[row + 1]].split():
            words.append(_parse_irregular_row(fields, matrix[row], source, block.first_line + row))
        else:
            blank_rows.append(row)
    if blank_rows:
        matrix = np.delete(matrix, blank_rows, axis=0)
    return words, matrix


def _parse_irregular_row(fields: list[bytes], vector: np.ndarray, source: Source, line_number: int) -> str:
    """Parse a row that `parse_rows` rejected, such as one whose word has a space. Fill `vector`, and return the word.

    Raise `InputError` with the specific cause if the row is malformed.
    """
    dim = len(vector)
    numbers = _get_trailing_numbers(fields)
    word_fields = fields[: len(fields) - len(numbers)]
    word = b" ".join(word_fields).decode()
    if len(numbers) < dim and len(fields) == dim + 1:
        invalid_field = word_fields[-1].decode()[:_MAX_QUOTED_CHARACTERS]
        raise InputError(source, f"{invalid_field!r} is not a number", line_number)
    if any(map(_NUMBER.fullmatch, word_fields[1:])):
        raise InputError(source, f"expected a word and {dim} numbers, and found words among the numbers", line_number)
    if len(numbers) != dim:
        message = f"expected {dim} numbers after {word[:_MAX_QUOTED_CHARACTERS]!r}, and found {len(numbers)}"
        raise InputError(source, message, line_number)
    if any(b"," in number for number in numbers):
        raise InputError(source, "the numbers have decimal commas; save them with decimal points", line_number)
    with np.errstate(over="ignore"):
        vector[:] = list(map(float, numbers))
    is_finite = np.isfinite(vector)
    if not is_finite.all():
        raise InputError(source, f"{numbers[is_finite.argmin()].decode()} is not a finite number", line_number)
    return word
