"""Ragged data as flat arrays: item k of a column is `column[offsets[k]:offsets[k + 1]]`.

Every query imports this module, so it must not import Numba.
"""

import bisect
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

_DICT_INSERTIONS_PER_SEARCH = 10  # one binary search takes as long as inserting this many strings into a dict
_MAX_DICT_SIZE = 1_000_000
_CACHED_STRING_COUNT = 1 << 14


def batch_by_size[T](
    items: Iterable[T], get_size: Callable[[T], int], max_count: int, max_size: int
) -> Iterator[list[T]]:
    """Group `items` into lists. A list ends at `max_count` items, or once their sizes add up to `max_size`."""
    batch: list[T] = []
    total_size = 0
    for item in items:
        batch.append(item)
        total_size += get_size(item)
        if total_size >= max_size or len(batch) == max_count:
            yield batch
            batch = []
            total_size = 0
    if batch:
        yield batch


def compute_offsets(sizes: Sequence[int] | np.ndarray) -> np.ndarray:
    """Return the `len(sizes) + 1` offsets, as int64, of consecutive items that have `sizes`."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, out=offsets[1:], dtype=np.int64)
    return offsets


def concatenate_ranges(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return the concatenation of `arange(start, start + size)` over each pair of `starts` and `sizes`."""
    offsets = compute_offsets(sizes)
    return (starts.astype(np.int64) - offsets[:-1]).repeat(sizes) + np.arange(offsets[-1])


def gather_ranges(
    offsets: np.ndarray, item_indices: np.ndarray, max_per_item: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Locate the values of the items `item_indices` in a ragged column, up to `max_per_item` values of each.

    Return two arrays with one element per value: its index in the column, and its item's index in `item_indices`.
    """
    starts = offsets[item_indices].astype(np.int64)
    sizes = offsets[item_indices.astype(np.int64) + 1].astype(np.int64) - starts
    if max_per_item is not None:
        sizes = np.minimum(sizes, max_per_item)
    return concatenate_ranges(starts, sizes), np.arange(len(item_indices)).repeat(sizes)


def find_indices(items: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the index of each of `values` in `items`, which need not be sorted, and a mask of the values present.

    The index of an absent value is in bounds, but meaningless.
    """
    sort_order = items.argsort()
    indices = sort_order.take(items[sort_order].searchsorted(values), mode="clip")
    return indices, items[indices] == values


def narrow_dtype(integers: np.ndarray) -> np.ndarray:
    """Cast non-negative `integers` to the smallest unsigned dtype that holds them."""
    return integers.astype(np.min_scalar_type(int(integers.max(initial=0))), copy=False)


class Strings:
    """A column of strings, stored as concatenated UTF-8 in `data` and decoded on access."""

    def __init__(self, data: np.ndarray, offsets: np.ndarray) -> None:
        self.data = data
        self.offsets = offsets
        # For one item at a time, a memoryview is faster than NumPy.
        data_view = data.data
        offsets_view = offsets.data
        # The cache pays because every binary search starts with the same few probes.
        self._get_bytes = functools.lru_cache(_CACHED_STRING_COUNT)(
            lambda index: data_view[offsets_view[index] : offsets_view[index + 1]].tobytes()
        )
        self._search_counter = itertools.count()
        self._indices_by_text: dict[str, tuple[int, ...]] | None = None

    @classmethod
    def from_texts(cls, texts: Iterable[str]) -> Strings:
        """Encode `texts` as a column."""
        encoded_texts = [text.encode() for text in texts]
        offsets = compute_offsets(list(map(len, encoded_texts)))
        return cls(np.frombuffer(b"".join(encoded_texts), np.uint8), narrow_dtype(offsets))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> str:
        return self._get_bytes(index).decode()

    def tolist(self) -> list[str]:
        """Decode every string."""
        data = self.data.tobytes()
        return [data[start:end].decode() for start, end in itertools.pairwise(self.offsets.tolist())]

    def find_indices(self, text: str, sort_order: np.ndarray | None = None) -> tuple[int, ...]:
        """Return the indices of the strings that equal `text`.

        Either the column is sorted, or `sort_order` lists the indices to search in sorted order and is the same in
        every call. Binary search is used until it has cost as much as building a dict, which then replaces it.
        """
        if self._indices_by_text is not None:
            return self._indices_by_text.get(text, ())
        encoded_text = text.encode(errors="surrogatepass")
        get_bytes = self._get_bytes
        sorted_indices = range(len(self)) if sort_order is None else sort_order.data
        string_count = len(sorted_indices)
        start = end = bisect.bisect_left(sorted_indices, encoded_text, key=get_bytes)
        while end < string_count and get_bytes(sorted_indices[end]) == encoded_text:
            end += 1
        total_search_cost = next(self._search_counter) * _DICT_INSERTIONS_PER_SEARCH
        if total_search_cost > string_count and string_count < _MAX_DICT_SIZE:
            groups = itertools.groupby(sorted_indices, self.tolist().__getitem__)
            self._indices_by_text = {string: tuple(indices) for string, indices in groups}
        return tuple(sorted_indices[start:end])
