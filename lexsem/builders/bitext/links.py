"""Word links, and their Pharaoh format: one line for each sentence pair, such as `0-0 1-2 2-1`."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lexsem.kernels.arrays import compute_offsets
from lexsem.text.corpus import Corpus

# Gold files mark a possible link with ? or p.
PHARAOH_LINE = re.compile(r"\s*(?:[0-9]{1,4}[-?p][0-9]{1,4}(?:\s+|$))*")
_TOKEN_INDEX = re.compile("[0-9]+")

# A link key is `pair index << KEY_PAIR_SHIFT | English index << KEY_ENGLISH_SHIFT | foreign index`.
KEY_PAIR_SHIFT = 32
KEY_ENGLISH_SHIFT = 16


class Links(NamedTuple):
    """The links of a corpus, as two arrays of token indices. Pair k has the range `offsets[k]:offsets[k + 1]`."""

    offsets: np.ndarray
    english: np.ndarray
    foreign: np.ndarray

    @classmethod
    def from_keys(cls, keys: np.ndarray, pair_count: int) -> Links:
        """Unpack the sorted link `keys` of `pair_count` sentence pairs."""
        offsets = compute_offsets(np.bincount(keys >> KEY_PAIR_SHIFT, minlength=pair_count))
        return cls(offsets, (keys >> KEY_ENGLISH_SHIFT).astype(np.int16), keys.astype(np.int16))

    @classmethod
    def from_pharaoh(cls, lines: Sequence[str]) -> Links:
        """Parse `lines`, each of which must match `PHARAOH_LINE`."""
        indices = np.fromiter(map(int, _TOKEN_INDEX.findall(" ".join(lines))), np.int16)
        offsets = compute_offsets([len(line.split()) for line in lines])
        return cls(offsets, indices[::2].copy(), indices[1::2].copy())

    def compute_pair_indices(self) -> np.ndarray:
        """Return the index of each link's sentence pair."""
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))

    def normalize_indices(self, is_swapped: bool, index_base: int) -> Links:
        """Return 0-based links with English first, given whether these have it second and count from `index_base`."""
        english, foreign = (self.foreign, self.english) if is_swapped else (self.english, self.foreign)
        return Links(self.offsets, english - index_base, foreign - index_base)

    def find_invalid_pair(self, english: Corpus, foreign: Corpus) -> int | None:
        """Return the index of the first sentence pair with a token index that is out of range, or None."""
        pair_indices = self.compute_pair_indices()
        is_invalid = np.minimum(self.english, self.foreign) < 0
        is_invalid |= self.english >= english.lengths[pair_indices]
        is_invalid |= self.foreign >= foreign.lengths[pair_indices]
        return int(pair_indices[is_invalid.argmax()]) if is_invalid.any() else None

    def clear_pairs(self, clear_mask: np.ndarray) -> Links:
        """Return a copy in which the sentence pairs that `clear_mask` selects have no links."""
        keep_mask = ~clear_mask[self.compute_pair_indices()]
        offsets = compute_offsets(np.where(clear_mask, 0, np.diff(self.offsets)))
        return Links(offsets, self.english[keep_mask], self.foreign[keep_mask])

    def format_lines(self) -> Iterator[str]:
        """Return a line in Pharaoh format for each sentence pair."""
        index_count = int(max(self.english.max(initial=0), self.foreign.max(initial=0))) + 1
        # Formatting each possible link once is faster than formatting each actual one.
        text_table = np.array([f"{i}-{j}" for i in range(index_count) for j in range(index_count)], object)
        link_texts = text_table[self.english.astype(int) * index_count + self.foreign].tolist()
        return (" ".join(link_texts[start:end]) for start, end in itertools.pairwise(self.offsets.tolist()))
