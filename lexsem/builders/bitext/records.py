"""The counts that pass between stages: record arrays that are sorted by `key`, and merged one key range at a time.

An entry is a lemma with its part of speech, a form is one spelling of an entry, and a pivot is a foreign phrase. Each
is identified by a 64-bit hash. A location says where in the shards one occurrence of a phrase is.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from lexsem.kernels.compilation import compile_kernel

MAX_PHRASE_WORDS = 4

_COUNT_FIELDS = [("key", "u8"), ("subkey", "u8"), ("location", "u8"), ("count", "u4")]
# `key` is a pivot, `subkey` an entry that it translates, and `location` the pivot's.
PHRASE_PAIR_RECORD = np.dtype(_COUNT_FIELDS, align=True)
# `key` is an entry, and `subkey` one of its forms. `head` is the index of the word that inflects, or NO_HEAD.
FORM_RECORD = np.dtype([*_COUNT_FIELDS, ("pos", "u1"), ("tag", "u1"), ("head", "u1"), ("is_name", "?")], align=True)
NO_HEAD = MAX_PHRASE_WORDS
# One occurrence of an entry with a stemmed pivot: `combine_hashes` of their keys, and the entry's first token.
OCCURRENCE_RECORD = np.dtype([("key", "u8"), ("token", "u4")])

# The bit fields of a location, from the least significant: length, first token, shard index and priority.
_LENGTH_BITS = 3
_TOKEN_BITS = 31
_SHARD_BITS = 20
_TOKEN_SHIFT = _LENGTH_BITS
_SHARD_SHIFT = _TOKEN_SHIFT + _TOKEN_BITS
_PRIORITY_SHIFT = _SHARD_SHIFT + _SHARD_BITS
EXACT_PIVOT_FLAG = 1 << 8  # a bit of the priority: the pivot is one spelling, not all the spellings with its stems

_KEY_RANGE_BITS = 12  # a key's range is its most significant bits
KEY_RANGE_COUNT = 1 << _KEY_RANGE_BITS


@compile_kernel
def encode_location(priority: int, shard_index: int, first_token: int, length: int) -> np.uint64:
    """Pack a location into an integer. Merging keeps a record's greatest location, which has the highest `priority`."""
    return np.uint64(priority << _PRIORITY_SHIFT | shard_index << _SHARD_SHIFT | first_token << _TOKEN_SHIFT | length)


def decode_locations(locations: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the shard index, first token and length of each location."""
    locations = locations.astype(np.int64)
    shard_indices = (locations >> _SHARD_SHIFT) & ((1 << _SHARD_BITS) - 1)
    first_tokens = (locations >> _TOKEN_SHIFT) & ((1 << _TOKEN_BITS) - 1)
    lengths = locations & ((1 << _LENGTH_BITS) - 1)
    return shard_indices, first_tokens, lengths


def is_exact_pivot(locations: np.ndarray) -> np.ndarray:
    """Return whether each location has `EXACT_PIVOT_FLAG`."""
    priorities = locations >> np.uint64(_PRIORITY_SHIFT)
    return (priorities & np.uint64(EXACT_PIVOT_FLAG)) > 0


@compile_kernel
def combine_hashes(state: Any, value: Any) -> Any:
    """Return a hash of two uint64 hashes, or of two arrays of them."""
    mixed = (state ^ value) * np.uint64(0x9E3779B97F4A7C15)
    return mixed ^ (mixed >> np.uint64(29))


def merge_records(*arrays: np.ndarray) -> np.ndarray:
    """Return one record for each (key, subkey) in `arrays`, sorted by key, with the counts summed."""
    raw_arrays = [array.view(f"V{array.itemsize}") for array in arrays]  # copied as bytes, not field by field
    records = np.concatenate(raw_arrays).view(arrays[0].dtype)
    return _sum_duplicates(records, np.argsort(records["key"]))


def merge_key_ranges(arrays: Iterable[np.ndarray], start: int, end: int) -> np.ndarray:
    """Merge the records of the sorted `arrays` in the key ranges from `start` to `end`, out of `KEY_RANGE_COUNT`."""
    return merge_records(*(array[_find_range_start(array, start) : _find_range_start(array, end)] for array in arrays))


@compile_kernel
def _find_range_start(records: np.ndarray, key_range: int) -> int:
    """Return the index of the first of the sorted `records` whose key is in `key_range` or a later one."""
    low, high = 0, len(records)
    while low < high:
        middle = (low + high) // 2
        if np.int64(records[middle].key >> np.uint64(64 - _KEY_RANGE_BITS)) < key_range:
            low = middle + 1
        else:
            high = middle
    return low


@compile_kernel
def _sum_duplicates(records: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Merge the records with the same key and subkey into the one with the greatest location, and sum their counts.

    `order` sorts by key alone. Within a key, a small hash table with linear probing finds the equal subkeys.
    """
    merged = np.empty_like(records)
    merged_count = 0
    slots = np.empty(4 * len(records) + 4, np.int32)  # indices into `merged`
    start = 0
    while start < len(order):
        end = start + 1
        while end < len(order) and records[order[end]].key == records[order[start]].key:
            end += 1
        slot_mask = 1  # the table's size is a power of two, and it is at most half full
        while slot_mask < 2 * (end - start) - 1:
            slot_mask = 2 * slot_mask + 1
        slots[: slot_mask + 1] = -1
        for index in order[start:end]:
            record = records[index]
            slot = np.int64(record.subkey & np.uint64(slot_mask))
            while slots[slot] >= 0 and merged[slots[slot]].subkey != record.subkey:
                slot = (slot + 1) & slot_mask
            merged_index = slots[slot]
            if merged_index < 0:
                slots[slot] = merged_count
                merged[merged_count] = record
                merged_count += 1
            else:
                total_count = merged[merged_index].count + record.count
                if record.location > merged[merged_index].location:
                    merged[merged_index] = record
                merged[merged_index].count = total_count
        start = end
    return merged[:merged_count].copy()
