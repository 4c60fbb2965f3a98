"""Interns and sorts millions of strings without creating a Python object for each.

A span is a `(start, end)` row of byte offsets into a buffer. No string may contain a NUL byte. The kernels cast indices
to uint64 where that spares Numba's check for negative ones.
"""

from collections.abc import Iterable

import numpy as np

from lexsem.kernels.arrays import Strings
from lexsem.kernels.compilation import compile_kernel
from lexsem.kernels.simd import load_eight_bytes

PADDING_BYTES = 8  # the kernels load eight bytes at a time, so a buffer must extend this far past its last string

_MAX_LOAD_FACTOR = 0.7
# A slot of the hash table is 0 if it is empty. Otherwise it is `hash << _HASH_SHIFT | (id + 1)`, with a 32-bit hash.
_HASH_SHIFT = np.uint64(32)
_TAG_MULTIPLIER = np.uint64(0xD6E8FEB86659FD93)
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class StringPool:
    """Assigns consecutive ids to distinct (string, tag) pairs. Each costs the string's bytes plus about 25."""

    def __init__(self) -> None:
        self._string_count = 0
        self._data = np.zeros(PADDING_BYTES, np.uint8)
        self._offsets = np.zeros(1, np.int64)
        self._tags = np.zeros(0, np.int32)
        self._hash_table = np.zeros(1, np.uint64)

    def __len__(self) -> int:
        return self._string_count

    @property
    def strings(self) -> Strings:
        """The strings by id, as a view that is valid until the next addition."""
        return Strings(self._data, self._offsets[: self._string_count + 1])

    @property
    def tags(self) -> np.ndarray:
        """The tags by id, as a view that is valid until the next addition."""
        return self._tags[: self._string_count]

    def add_spans(self, buffer: np.ndarray, spans: np.ndarray, tags: np.ndarray | int = 0) -> np.ndarray:
        """Intern `buffer[start:end]` for each row of `spans`, with its tag, and return the ids."""
        self._reserve_capacity(len(spans), (spans[:, 1] - spans[:, 0]).sum())
        spans = np.ascontiguousarray(spans, np.int64)
        span_tags = np.full(len(spans), tags, np.int32)
        ids, self._string_count = _intern_spans(
            buffer, spans, span_tags, self._data, self._offsets, self._tags, self._hash_table, self._string_count
        )
        return ids

    def add_texts(self, texts: Iterable[str], tags: np.ndarray | int = 0) -> np.ndarray:
        """Intern each of `texts`, with its tag, and return the ids."""
        strings = Strings.from_texts(texts)
        spans = np.stack([strings.offsets[:-1], strings.offsets[1:]], axis=1).astype(np.int64)
        return self.add_spans(np.pad(strings.data, (0, PADDING_BYTES)), spans, tags)

    def compute_sort_ranks(self) -> np.ndarray:
        """Return, for each id, the number of strings that precede it in code point order.

        Equal strings share a rank. This frees the hash table, so nothing can be added afterwards.
        """
        del self._hash_table
        return _rank_strings(self._data, self.strings.offsets)

    def _reserve_capacity(self, new_string_count: int, new_byte_count: int) -> None:
        """Grow the arrays and the hash table so that they can hold that many more strings and bytes."""
        required_count = self._string_count + new_string_count
        required_bytes = self._offsets[self._string_count] + new_byte_count + PADDING_BYTES
        _grow_array(self._data, required_bytes)
        _grow_array(self._offsets, required_count + 1)
        _grow_array(self._tags, required_count)
        if required_count > _MAX_LOAD_FACTOR * len(self._hash_table):
            slot_count = 1 << int(required_count / _MAX_LOAD_FACTOR).bit_length()
            self._hash_table = _resize_hash_table(self._hash_table, slot_count)


@compile_kernel
def concatenate_spans(buffer: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Return the concatenated bytes of the `spans` of `buffer`, followed by `PADDING_BYTES` zeros."""
    output = np.zeros((spans[:, 1] - spans[:, 0]).sum() + PADDING_BYTES, np.uint8)
    output_index = 0
    for span_index in range(len(spans)):
        for byte_index in range(spans[span_index, 0], spans[span_index, 1]):
            output[np.uint64(output_index)] = buffer[np.uint64(byte_index)]
            output_index += 1
    return output


def _grow_array(array: np.ndarray, min_length: int) -> None:
    """Enlarge `array`, with 25% to spare, if it is too short. It grows in place: a copy would double peak memory."""
    if len(array) < min_length:
        array.resize(min_length + min_length // 4, refcheck=False)


@compile_kernel
def _load_prefix(buffer: np.ndarray, start: int, end: int) -> np.uint64:
    """Return the first eight bytes of `buffer[start:end]`, padded with zeros, as an integer that sorts as they do."""
    missing_byte_count = 8 - (end - start)
    if missing_byte_count >= 8:
        return np.uint64(0)
    padding_bits = np.uint64(8 * max(missing_byte_count, 0))
    return load_eight_bytes(buffer, start) >> padding_bits << padding_bits


@compile_kernel
def _hash_spans(buffer: np.ndarray, spans: np.ndarray, span_tags: np.ndarray) -> np.ndarray:
    """Return a 32-bit hash of the bytes and the tag of each span."""
    hashes = np.empty(len(spans), np.uint32)
    for span_index in range(len(spans)):
        end = spans[span_index, 1]
        state = np.uint64(span_tags[span_index] + 2) * _TAG_MULTIPLIER
        for byte_index in range(spans[span_index, 0], end, 8):
            state ^= _load_prefix(buffer, byte_index, end)
            state = (state ^ state >> _HASH_SHIFT) * _HASH_MULTIPLIER
        hashes[span_index] = state >> _HASH_SHIFT
    return hashes


@compile_kernel
def _are_bytes_equal(left: np.ndarray, left_start: int, right: np.ndarray, right_start: int, length: int) -> bool:
    """Return whether two buffers have the same `length` bytes from their respective starts."""
    is_equal = True
    for offset in range(0, length, 8):
        left_prefix = _load_prefix(left, left_start + offset, left_start + length)
        right_prefix = _load_prefix(right, right_start + offset, right_start + length)
        is_equal &= left_prefix == right_prefix
    return is_equal


@compile_kernel
def _intern_spans(
    buffer: np.ndarray,
    spans: np.ndarray,
    span_tags: np.ndarray,
    pool_data: np.ndarray,
    pool_offsets: np.ndarray,
    pool_tags: np.ndarray,
    hash_table: np.ndarray,
    string_count: int,
) -> tuple[np.ndarray, int]:
    """Look up each span in `hash_table` by linear probing, and append it to the pool's arrays if it is new.

    Return the ids of the spans and the new `string_count`. The arrays must have room for every span.
    """
    hashes = _hash_spans(buffer, spans, span_tags)
    ids = np.empty(len(spans), np.uint32)
    slot_mask = np.uint64(len(hash_table) - 1)
    for span_index in range(len(spans)):
        start = spans[span_index, 0]
        length = spans[span_index, 1] - start
        span_hash = np.uint64(hashes[span_index])
        slot = span_hash & slot_mask
        while hash_table[slot]:
            candidate_id = np.int64(np.uint32(hash_table[slot])) - 1
            if hash_table[slot] >> _HASH_SHIFT == span_hash and pool_tags[candidate_id] == span_tags[span_index]:
                candidate_start = pool_offsets[candidate_id]
                candidate_length = pool_offsets[candidate_id + 1] - candidate_start
                if candidate_length == length and _are_bytes_equal(buffer, start, pool_data, candidate_start, length):
                    break
            slot = (slot + np.uint64(1)) & slot_mask
        if not hash_table[slot]:
            pool_end = pool_offsets[string_count]
            for offset in range(length):
                pool_data[np.uint64(pool_end + offset)] = buffer[np.uint64(start + offset)]
            pool_offsets[string_count + 1] = pool_end + length
            pool_tags[string_count] = span_tags[span_index]
            string_count += 1
            hash_table[slot] = span_hash << _HASH_SHIFT | np.uint64(string_count)
        ids[span_index] = np.uint32(hash_table[slot]) - 1
    return ids, string_count


@compile_kernel
def _resize_hash_table(old_table: np.ndarray, slot_count: int) -> np.ndarray:
    """Return a hash table of `slot_count` slots, a power of two, with the entries of `old_table`."""
    new_table = np.zeros(slot_count, np.uint64)
    slot_mask = np.uint64(slot_count - 1)
    for entry in old_table:
        if entry:
            slot = (entry >> _HASH_SHIFT) & slot_mask
            while new_table[slot]:
                slot = (slot + np.uint64(1)) & slot_mask
            new_table[slot] = entry
    return new_table


def _rank_strings(data: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Return the number of strings that sort before each string, by a most-significant-digit radix sort.

    A group is a set of strings that are tied on the bytes compared so far. Each round is one NumPy sort of 64-bit keys,
    which hold the group's index in their high bits, and as many of the string's next bytes as fit in the low bits.
    """
    string_count = len(offsets) - 1
    ranks = np.zeros(string_count, np.uint32)
    tied_ids = np.arange(string_count, dtype=np.uint32)
    compared_bytes = 0
    group_count = 1
    while len(tied_ids):
        group_bits = (group_count - 1).bit_length()
        bytes_per_key = (64 - group_bits) // 8
        keys = _compute_sort_keys(data, offsets, tied_ids, ranks, compared_bytes, bytes_per_key)
        tied_ids, group_count = _split_tied_groups(keys, np.argsort(keys), tied_ids, ranks)
        compared_bytes += bytes_per_key
    return ranks


@compile_kernel
def _compute_sort_keys(
    data: np.ndarray,
    offsets: np.ndarray,
    tied_ids: np.ndarray,
    ranks: np.ndarray,
    compared_bytes: int,
    bytes_per_key: int,
) -> np.ndarray:
    """Return a key for each of `tied_ids`: its group's index, then the `bytes_per_key` bytes after `compared_bytes`.

    The strings of a group share a rank, and are adjacent in `tied_ids`.
    """
    keys = np.empty(len(tied_ids), np.uint64)
    unused_prefix_bits = np.uint64(64 - 8 * bytes_per_key)
    group_shift = np.uint64(8 * bytes_per_key % 64)  # a shift by 64 is undefined; the only group is then 0
    group_index = np.uint64(0)
    for index, string_id in enumerate(tied_ids):
        if index > 0 and ranks[string_id] != ranks[tied_ids[index - 1]]:
            group_index += np.uint64(1)
        prefix = _load_prefix(data, offsets[string_id] + compared_bytes, offsets[string_id + 1])
        keys[index] = (group_index << group_shift) | (prefix >> unused_prefix_bits)
    return keys


@compile_kernel
def _split_tied_groups(
    keys: np.ndarray, sort_order: np.ndarray, tied_ids: np.ndarray, ranks: np.ndarray
) -> tuple[np.ndarray, int]:
    """Increase the rank of each of `tied_ids` by the number of strings in its group that have a smaller key.

    `sort_order` sorts `keys`. Return the ids that are still tied, in that order, and the number of their groups.
    """
    remaining_ids = np.empty_like(tied_ids)
    remaining_count = 0
    remaining_group_count = 0
    group_start = 0
    group_rank = -1
    start = 0
    while start < len(sort_order):
        key = keys[sort_order[start]]
        end = start + 1
        while end < len(sort_order) and keys[sort_order[end]] == key:
            end += 1
        old_rank = ranks[tied_ids[sort_order[start]]]
        if old_rank != group_rank:
            group_start = start
            group_rank = int(old_rank)
        have_strings_ended = (key & np.uint64(0xFF)) == 0  # a NUL byte can only be padding
        is_still_tied = end - start > 1 and not have_strings_ended
        for position in range(start, end):
            string_id = tied_ids[sort_order[position]]
            ranks[string_id] = group_rank + start - group_start
            if is_still_tied:
                remaining_ids[remaining_count] = string_id
                remaining_count += 1
        if is_still_tied:
            remaining_group_count += 1
        start = end
    return remaining_ids[:remaining_count], remaining_group_count
