"""Numba kernels that parse and format rows of decimal numbers.

Offsets are cast to `np.uint64` in the inner loops, so that Numba omits its check for negative indices. The sign of a
vector component is unpredictable, so signs are handled by arithmetic on booleans and not by branches.
"""

import numpy as np

from lexsem.kernels.compilation import compile_inline, compile_kernel

_MAX_FIELD_BYTES = 16  # of one formatted number, including the space before it
_MAX_FIXED_POINT_DECIMALS = _MAX_FIELD_BYTES - len(" -0.")
_MIN_SIGNIFICANT_DIGITS = 6
_MAX_SIGNIFICANT_DIGITS = 10
_MAX_MANTISSA_DIGITS = 18  # more would overflow an int64
_MAX_EXPONENT_DIGITS = 3
_POWERS_OF_TEN = 10.0 ** np.arange(64)
_ASCII_LOWERCASE_BIT = 32
_TAB = ord("\t")
_NEWLINE = ord("\n")
_CARRIAGE_RETURN = ord("\r")
_SPACE = ord(" ")
_PLUS = ord("+")
_MINUS = ord("-")
_POINT = ord(".")
_ZERO = ord("0")
_LOWERCASE_E = ord("e")


@compile_kernel
def parse_rows(data: np.ndarray, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Parse lines of a word and `matrix.shape[1]` numbers into `matrix`. `data` must end with a newline.

    Return the offset at which each line starts, followed by the end offset, and the offset at which each line's word
    ends. The latter is -1 for a line of any other form, whose row of `matrix` is then undefined.
    """
    line_starts = np.empty(len(matrix) + 1, np.int64)
    word_ends = np.empty(len(matrix), np.int64)
    offset = 0
    for line in range(len(matrix)):
        line_starts[line] = offset
        while data[offset] != _SPACE and data[offset] != _TAB and data[offset] != _NEWLINE:
            offset += 1
        word_ends[line] = offset
        is_valid = True
        for column in range(matrix.shape[1]):
            is_valid = data[np.uint64(offset)] == _SPACE or data[np.uint64(offset)] == _TAB
            if is_valid:
                matrix[line, column], offset = _parse_number(data, offset + 1)
                is_valid = np.isfinite(matrix[line, column])
            if not is_valid:
                break
        while data[offset] != _NEWLINE:
            is_valid &= data[offset] == _SPACE or data[offset] == _CARRIAGE_RETURN
            offset += 1
        if not is_valid:
            word_ends[line] = -1
        offset += 1
    line_starts[-1] = offset
    return line_starts, word_ends


@compile_inline
def _parse_number(data: np.ndarray, offset: int) -> tuple[float, int]:
    """Return the number at `offset` and its end offset. The number is NaN if it needs the general parser."""
    is_negative = data[np.uint64(offset)] == _MINUS
    start = offset + is_negative
    mantissa, offset = _accumulate_digits(data, start, 0)
    digit_count = offset - start
    exponent = 0
    is_exponent_valid = True
    if data[np.uint64(offset)] == _POINT:
        start = offset + 1
        mantissa, offset = _accumulate_digits(data, start, mantissa)
        digit_count += offset - start
        exponent = start - offset
    if data[np.uint64(offset)] | _ASCII_LOWERCASE_BIT == _LOWERCASE_E:
        exponent_sign = data[offset + 1]
        start = offset + 1 + (exponent_sign == _MINUS) + (exponent_sign == _PLUS)
        magnitude, offset = _accumulate_digits(data, start, 0)
        exponent += -magnitude if exponent_sign == _MINUS else magnitude
        is_exponent_valid = 0 < offset - start <= _MAX_EXPONENT_DIGITS
    _ = len(data)  # keeps `data` live past the branches, so that Numba can prune its reference counting
    if not is_exponent_valid or not 0 < digit_count <= _MAX_MANTISSA_DIGITS or abs(exponent) >= len(_POWERS_OF_TEN):
        return np.nan, offset
    value = mantissa / _POWERS_OF_TEN[-exponent] if exponent < 0 else mantissa * _POWERS_OF_TEN[exponent]
    return (1 - 2 * is_negative) * value, offset


@compile_inline
def _accumulate_digits(data: np.ndarray, offset: int, value: int) -> tuple[int, int]:
    """Append the run of digits at `offset` to the integer `value`. Return the result and the run's end offset."""
    while np.uint8(data[np.uint64(offset)] - _ZERO) < 10:
        value = 10 * value + data[np.uint64(offset)] - _ZERO
        offset += 1
    return value, offset


@compile_kernel
def format_rows(word_bytes: np.ndarray, word_offsets: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Return the bytes of one line for each row: its word, and then its numbers, which round-trip as float32."""
    output = np.empty(len(word_bytes) + len(matrix) + _MAX_FIELD_BYTES * matrix.size, np.uint8)
    offset = 0
    for row in range(len(matrix)):
        for byte in word_bytes[word_offsets[row] : word_offsets[row + 1]]:
            output[offset] = byte
            offset += 1
        for column in range(matrix.shape[1]):
            value = matrix[row, column]
            output[offset] = _SPACE
            output[offset + 1] = _MINUS  # a non-negative number overwrites it
            offset += 1 + (value < 0)
            mantissa, decimal_count = _convert_to_decimal(abs(value))
            if 0 <= decimal_count <= _MAX_FIXED_POINT_DECIMALS:
                offset = _write_fixed_point(output, offset, mantissa, decimal_count)
            else:
                offset = _write_fixed_point(output, offset, mantissa, 0)
                output[offset] = _LOWERCASE_E
                output[offset + 1] = _MINUS  # a positive exponent overwrites it
                offset = _write_fixed_point(output, offset + 1 + (decimal_count > 0), abs(decimal_count), 0)
        output[offset] = _NEWLINE
        offset += 1
    return output[:offset]


@compile_inline
def _convert_to_decimal(value: np.float32) -> tuple[int, int]:
    """Return integers such that `mantissa / 10**decimal_count` rounds to the non-negative `value`.

    It takes six significant digits, or as many more as that requires, and then strips trailing decimal zeros.
    """
    exponent = int(np.floor(np.log10(value))) if value else 0
    for decimal_count in range(_MIN_SIGNIFICANT_DIGITS - 1 - exponent, _MAX_SIGNIFICANT_DIGITS - exponent):
        scale = _POWERS_OF_TEN[abs(decimal_count)]
        mantissa = np.int64((value * scale if decimal_count > 0 else value / scale) + 0.5)
        if np.float32(mantissa / scale if decimal_count > 0 else mantissa * scale) == value:
            break
    while decimal_count > 0 and mantissa % 10 == 0:
        mantissa //= 10
        decimal_count -= 1
    return int(mantissa), decimal_count


@compile_inline
def _write_fixed_point(output: np.ndarray, offset: int, mantissa: int, decimal_count: int) -> int:
    """Write `mantissa` with a point before its last `decimal_count` digits, if any, and return the end offset."""
    digit_count = decimal_count + 1
    while mantissa >= _POWERS_OF_TEN[digit_count]:
        digit_count += 1
    has_point = decimal_count > 0
    end = offset + digit_count + has_point
    remaining = np.uint64(mantissa)
    for digit_index in range(digit_count):  # from the right
        is_before_point = 0 < decimal_count <= digit_index
        output[np.uint64(end - 1 - digit_index - is_before_point)] = np.uint64(_ZERO) + remaining % np.uint64(10)
        remaining //= np.uint64(10)
    if has_point:
        output[end - 1 - decimal_count] = _POINT
    return end
