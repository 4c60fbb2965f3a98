"""Parses PPDB lines into their fields, and reads the few of their forty features that a pack stores.

A line is `[label] ||| phrase ||| paraphrase ||| name=value ... ||| alignment ||| relation`, and version 1.0 has no
relation. The kernels cast hot indices to `np.uint64`, which spares Numba's check for negative indices.
"""

import itertools
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from lexsem.errors import InputError
from lexsem.io.source import Block, Source
from lexsem.kernels.compilation import compile_kernel
from lexsem.kernels.simd import BYTE_LANES, find_lowest_bit, match_bytes
from lexsem.kernels.string_pool import PADDING_BYTES, concatenate_spans
from lexsem.kernels.threads import map_in_threads
from lexsem.pack.tables.ppdb_format import PROBABILITY_ARRAYS, RELATIONS, RULE_KINDS

_FIELD_COUNT = 6
LABEL, PHRASE, PARAPHRASE, _FEATURES, ALIGNMENT, RELATION = range(_FIELD_COUNT)
_LEXICAL, _PHRASAL, SYNTACTIC = range(len(RULE_KINDS))
_SEPARATOR_LENGTH = len("|||")
_BLOCKS_PER_BATCH = 8

# The status of a scan. A positive status is the offset of a feature whose value is not a number.
_SUCCESS = -1
_MALFORMED_RULE = 0

# The features that are read, and the column of each. A cost is a negative log probability.
_COLUMN_BY_FEATURE = {
    "PPDB2.0Score": "score",
    "PPDB1.0Score": "ppdb1_cost",
    **dict(zip(RELATIONS, PROBABILITY_ARRAYS, strict=True)),
    "p(e|f)": "forward_cost",
    "p(f|e)": "backward_cost",
    "-logp(e1|e2)": "forward_cost",
    "-logp(e2|e1)": "backward_cost",
}
_COLUMN_NAMES = tuple(dict.fromkeys(_COLUMN_BY_FEATURE.values()))
_FEATURE_COLUMNS = np.array([_COLUMN_NAMES.index(column) for column in _COLUMN_BY_FEATURE.values()])
# A row for each feature: the bytes of "name=", padded with zeros.
_PREFIX_WIDTH = 24
_FEATURE_PREFIXES = np.array(
    [list(f"{name}=".encode().ljust(_PREFIX_WIDTH, b"\0")) for name in _COLUMN_BY_FEATURE], np.uint8
)
_PROBE_OFFSETS = (0, 2, 11)  # the three bytes of a name that are tested before it is compared in full


def _build_candidate_masks() -> np.ndarray:
    """Return a table in which bit k of `[probe, byte]` is set if feature k may have `byte` at that probe's offset."""
    masks = np.zeros((len(_PROBE_OFFSETS), 256), np.int64)
    for probe_index, offset in enumerate(_PROBE_OFFSETS):
        for feature_index, byte in enumerate(_FEATURE_PREFIXES[:, offset]):
            if byte:
                masks[probe_index, byte] |= 1 << feature_index
            else:  # the offset is past the end of this name
                masks[probe_index, :] |= 1 << feature_index
    return masks


_CANDIDATE_MASKS = _build_candidate_masks()
_NEGATIVE_POWERS_OF_TEN = 10.0 ** -np.arange(19)

_TAB = ord("\t")
_NEWLINE = ord("\n")
_CARRIAGE_RETURN = ord("\r")
_SPACE = ord(" ")
_BAR = ord("|")
_OPEN_BRACKET = ord("[")
_CLOSE_BRACKET = ord("]")
_COMMA = ord(",")
_DECIMAL_POINT = ord(".")
_PLUS = ord("+")
_MINUS = ord("-")
_ZERO = ord("0")
_NINE = ord("9")
_LOWER_A = ord("a")
_LOWER_E = ord("e")
_LOWER_N = ord("n")
_LOWERCASE_BIT = 0x20


class RuleBatch(NamedTuple):
    """Parsed rules, one in each row. The text of their features is not kept."""

    data: np.ndarray  # the bytes of the other fields
    line_numbers: np.ndarray
    spans: np.ndarray  # `spans[row, field]` is a (start, end) in `data`
    kinds: np.ndarray  # indices into `RULE_KINDS`
    features: dict[str, np.ndarray]  # by column name; a missing value is NaN


def scan_rules(source: Source) -> Iterator[RuleBatch]:
    """Return the rules of a file in batches, which are parsed on all cores."""
    block_batches = itertools.batched(source.read_blocks(), _BLOCKS_PER_BATCH)
    return map_in_threads(partial(_scan_batch, source), block_batches)


def _scan_batch(source: Source, blocks: tuple[Block, ...]) -> RuleBatch:
    """Parse consecutive blocks, and concatenate their rules."""
    block_results = (_scan_block(source, block) for block in blocks)
    data, line_numbers, field_lengths, kinds, feature_values = map(np.concatenate, zip(*block_results, strict=True))
    ends = np.cumsum(field_lengths).reshape(field_lengths.shape)
    spans = np.stack([ends - field_lengths, ends], axis=2)
    features = dict(zip(_COLUMN_NAMES, feature_values.T, strict=True))
    return RuleBatch(np.pad(data, (0, PADDING_BYTES)), line_numbers, spans, kinds, features)


def _scan_block(source: Source, block: Block) -> tuple[np.ndarray, ...]:
    """Return the concatenated field bytes of a block, and each rule's line number, field lengths, kind and features."""
    # The padding lets the kernels read whole SIMD windows past the last line.
    data = np.concatenate([np.frombuffer(block.data, np.uint8), np.zeros(2 * BYTE_LANES, np.uint8)])
    line_indices, spans, kinds, feature_values, status = _parse_lines(data, block.line_count)
    if status != _SUCCESS:
        if status == _MALFORMED_RULE:
            cause = "not a PPDB rule: expected `[label] ||| phrase ||| paraphrase ||| features ||| alignment`"
        else:
            feature = block.data[status:].split()[0].decode()
            cause = f"the feature {feature[:60]} has a value that is not a number"
        raise InputError(source, cause, block.first_line + int(line_indices[-1]))
    spans[:, _FEATURES] = 0
    field_data = concatenate_spans(data, spans.reshape(-1, 2))[:-PADDING_BYTES]
    field_lengths = spans[:, :, 1] - spans[:, :, 0]
    return field_data, line_indices + block.first_line, field_lengths, kinds, feature_values


@compile_kernel
def _parse_lines(data: np.ndarray, line_count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, int]:
    """Return the line index, field spans, kind and feature values of each non-blank line, and the status.

    Parsing stops at the first invalid line, which is then the last row.
    """
    line_indices = np.empty(line_count, np.int64)
    spans = np.zeros((line_count, _FIELD_COUNT, 2), np.int64)
    kinds = np.empty(line_count, np.uint8)
    feature_values = np.full((line_count, len(_COLUMN_NAMES)), np.nan, np.float32)
    line_start = 0
    row = 0
    status = _SUCCESS
    for line_index in range(line_count):
        line_indices[row] = line_index
        fields = spans[row]
        field_count, line_start = _split_fields(data, line_start, fields)
        if field_count == 1 and fields[LABEL, 0] == fields[LABEL, 1]:  # a blank line
            continue
        label_start, label_end = fields[LABEL, 0], fields[LABEL, 1]
        has_all_fields = _FIELD_COUNT - 1 <= field_count <= _FIELD_COUNT  # the relation is optional
        if has_all_fields and data[label_start] == _OPEN_BRACKET and data[label_end - 1] == _CLOSE_BRACKET:
            fields[LABEL, 0], fields[LABEL, 1] = label_start + 1, label_end - 1
            status = _parse_features(data, fields[_FEATURES, 0], fields[_FEATURES, 1], feature_values[row])
        else:
            status = _MALFORMED_RULE
        phrase_kind = classify_phrase(data, fields[PHRASE, 0], fields[PHRASE, 1])
        paraphrase_kind = classify_phrase(data, fields[PARAPHRASE, 0], fields[PARAPHRASE, 1])
        kinds[row] = max(phrase_kind, paraphrase_kind)
        row += 1
        if status != _SUCCESS:
            break
    return line_indices[:row], spans[:row], kinds[:row], feature_values[:row], status


@compile_kernel
def classify_phrase(data: np.ndarray, start: int, end: int) -> int:
    """Return the index in `RULE_KINDS` of the phrase `data[start:end]`. A slot such as [NP/NP,1] makes it syntactic."""
    kind = _LEXICAL
    for index in range(start, end):
        if data[index] == _SPACE:
            kind = _PHRASAL
        elif (
            data[index] == _CLOSE_BRACKET
            and index - start > 3  # the shortest slot is [X,1]
            and data[index - 2] == _COMMA
            and _is_digit(data[index - 1])
        ):
            return SYNTACTIC
    return kind


@compile_kernel
def _split_fields(data: np.ndarray, line_start: int, spans: np.ndarray) -> tuple[int, int]:
    """Write the stripped span of each field of a line to `spans`. Return the field count and the next line's start."""
    field_count = 0
    field_start = line_start
    window_start = line_start
    while True:
        # Bit k is set if a separator or a line feed starts at `window_start + k`.
        delimiter_bits = match_bytes(data, window_start, _BAR)
        delimiter_bits &= match_bytes(data, window_start + 1, _BAR)
        delimiter_bits &= match_bytes(data, window_start + 2, _BAR)
        delimiter_bits |= match_bytes(data, window_start, _NEWLINE)
        while delimiter_bits:
            delimiter_index = window_start + find_lowest_bit(delimiter_bits)
            delimiter_bits &= delimiter_bits - np.uint64(1)  # clear the lowest bit
            if delimiter_index < field_start:  # it overlaps the previous separator
                continue
            start, end = field_start, delimiter_index
            while start < end and _is_white_space(data[start]):
                start += 1
            while start < end and _is_white_space(data[end - 1]):
                end -= 1
            if field_count < _FIELD_COUNT:
                spans[field_count, 0], spans[field_count, 1] = start, end
            field_count += 1
            field_start = delimiter_index + _SEPARATOR_LENGTH
            if data[delimiter_index] == _NEWLINE:
                return field_count, delimiter_index + 1
        window_start += BYTE_LANES


@compile_kernel
def _parse_features(data: np.ndarray, start: int, end: int, values: np.ndarray) -> int:
    """Write the features of `data[start:end]` that a pack stores to their columns of `values`.

    Return `_SUCCESS`, or the offset of the first such feature whose value is not a finite number.
    """
    for window_start in range(start - 1, end, BYTE_LANES):
        # A name follows each space. The byte before the field counts as one, which sets bit 0 of the first window.
        space_bits = match_bytes(data, window_start, _SPACE) | np.uint64(window_start < start)
        while space_bits:
            name_start = window_start + find_lowest_bit(space_bits) + 1
            space_bits &= space_bits - np.uint64(1)  # clear the lowest bit
            candidate_bits = _CANDIDATE_MASKS[0, data[np.uint64(name_start + _PROBE_OFFSETS[0])]]
            candidate_bits &= _CANDIDATE_MASKS[1, data[np.uint64(name_start + _PROBE_OFFSETS[1])]]
            candidate_bits &= _CANDIDATE_MASKS[2, data[np.uint64(name_start + _PROBE_OFFSETS[2])]]
            while candidate_bits and name_start < end:
                feature = find_lowest_bit(np.uint64(candidate_bits))
                candidate_bits &= candidate_bits - 1
                match_length = 0
                while (
                    _FEATURE_PREFIXES[feature, match_length]
                    and data[np.uint64(name_start + match_length)] == _FEATURE_PREFIXES[feature, match_length]
                ):
                    match_length += 1
                if _FEATURE_PREFIXES[feature, match_length]:  # the name differs before its end
                    continue
                column = _FEATURE_COLUMNS[feature]
                values[column], value_end = _parse_number(data, name_start + match_length)
                if np.isinf(values[column]) or (value_end < end and not _is_white_space(data[value_end])):
                    return name_start
    return _SUCCESS


@compile_kernel
def _parse_number(data: np.ndarray, start: int) -> tuple[float, int]:
    """Return the decimal number at `start`, and the offset of its end. "NA", "NaN" and no number at all give NaN."""
    if (data[start] | _LOWERCASE_BIT) == _LOWER_N and (data[start + 1] | _LOWERCASE_BIT) == _LOWER_A:
        if (data[start + 2] | _LOWERCASE_BIT) == _LOWER_N:
            return np.nan, start + 3
        return np.nan, start + 2
    sign, value, end = _parse_integer(data, start)
    if data[end] == _DECIMAL_POINT and _is_digit(data[end + 1]):
        fraction_start = end + 1
        _, fraction, end = _parse_integer(data, fraction_start)
        digit_count = end - fraction_start
        if digit_count < len(_NEGATIVE_POWERS_OF_TEN):
            value += fraction * _NEGATIVE_POWERS_OF_TEN[digit_count]
        else:
            value += fraction * 10.0**-digit_count
    if end == start or not _is_digit(data[end - 1]):
        return np.nan, start
    if (data[end] | _LOWERCASE_BIT) == _LOWER_E:
        exponent_sign, exponent, end = _parse_integer(data, end + 1)
        value *= 10.0 ** (exponent_sign * exponent)
    return sign * value, end


@compile_kernel
def _parse_integer(data: np.ndarray, start: int) -> tuple[float, float, int]:
    """Return the sign and the magnitude of the integer at `start`, as floats, and the offset of its end."""
    sign = -1.0 if data[start] == _MINUS else 1.0
    end = start
    if data[start] == _MINUS or data[start] == _PLUS:
        end += 1
    magnitude = 0.0
    while _is_digit(data[np.uint64(end)]):
        magnitude = 10 * magnitude + (data[np.uint64(end)] - _ZERO)
        end += 1
    return sign, magnitude, end


@compile_kernel
def _is_digit(byte: int) -> bool:
    return _ZERO <= byte <= _NINE


@compile_kernel
def _is_white_space(byte: int) -> bool:
    return byte == _SPACE or _TAB <= byte <= _CARRIAGE_RETURN
