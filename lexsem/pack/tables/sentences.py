"""Reads the `sentences` part of a pack.

A *position* is the index of a token in the concatenation of all the stored sentences. Each token is stored as a
*reading*: the ID of its (lemma, part-of-speech tag) pair.
"""

import bisect
import contextlib
import functools
import zlib

import numpy as np

from lexsem.errors import PackError
from lexsem.pack import Part, manifest
from lexsem.pack.tables.translations import TranslationTable
lazy from lexsem.text.tokens import find_line_spans

_MAX_BLOCK_BYTES = 1 << 28  # limits decompression; a valid block is far smaller
_BLOCK_CACHE_SIZE = 1 << 12
_SPAN_CACHE_SIZE = 1 << 16


class SentenceTable:
    """The text and tokens of the stored sentences.

    Sentence i has the positions from `token_offsets[i]` to `token_offsets[i + 1]`. `lemmas` and `reading_tags` are
    indexed by reading. `padding_reading` is one extra reading for positions outside a sentence, and its tag is
    `len(tags)`. `link_count` is the number of aligned (phrase, translation) occurrences in the bitext.
    """

    def __init__(self, part: Part, is_english: bool) -> None:
        self.part = part
        self.is_english = is_english
        self.lemmas = part.get_strings("lemmas")
        self.token_offsets = part["sentence_tokens"]
        self.tags = part.get_strings("tags").tolist()
        self.padding_reading = len(self.lemmas)
        self.reading_tags = np.append(part["reading_tag"], np.uint8(len(self.tags)))
        self.link_count = part.record["counts"]["links"]
        self._get_block = functools.lru_cache(_BLOCK_CACHE_SIZE)(self._decompress_block)
        # Cached because one sentence is an example for many paraphrases of its word.
        self.get_text_and_span = functools.lru_cache(_SPAN_CACHE_SIZE)(self._find_text_and_span)

    def check_translations(self, translations: TranslationTable) -> None:
        """Raise `PackError` unless this part has an entry for each row of `translations`."""
        if len(self.part["row_places"]) != len(translations.part["pivot"]) + 1:
            pack_path = self.part.directory.parent
            raise PackError(f"the sentences of {pack_path} do not match its translations; {manifest.REPAIR_ADVICE}")

    def find_sentence_indices(self, positions: np.ndarray) -> np.ndarray:
        """Return the index of the sentence that contains each of `positions`."""
        return np.searchsorted(self.token_offsets, positions.astype(self.token_offsets.dtype), "right") - 1

    def get_windows(
        self, positions: np.ndarray, sentence_indices: np.ndarray, phrase_length: int, offsets: np.ndarray
    ) -> np.ndarray:
        """Return the readings around the phrases that start at `positions`, as a (position, offset) matrix.

        Negative `offsets` count from a phrase's first token, and positive ones from its last. An offset that falls
        outside the sentence gives `padding_reading`.
        """
        offsets_from_start = np.where(offsets > 0, offsets + (phrase_length - 1), offsets)
        window_positions = positions[:, None] + offsets_from_start
        sentence_starts = self.token_offsets[sentence_indices, None]
        sentence_ends = self.token_offsets[sentence_indices + 1, None]
        is_inside = (window_positions >= sentence_starts) & (window_positions < sentence_ends)
        readings = self.part["tokens"][window_positions * is_inside]  # the mask keeps the indices in bounds
        return np.where(is_inside, readings, np.int32(self.padding_reading))

    def get_text(self, sentence_index: int) -> str:
        """Return the original text of a sentence."""
        sentence_offsets = self.part["block_sentences"].data
        block_index = bisect.bisect_right(sentence_offsets, sentence_index) - 1
        return self._get_block(block_index)[sentence_index - sentence_offsets[block_index]]

    def _find_text_and_span(self, position: int, phrase_length: int) -> tuple[str, tuple[int, int]]:
        """Return the sentence that contains `position`, and the character span of `phrase_length` tokens from there."""
        token_offsets = self.token_offsets.data
        sentence_index = bisect.bisect_right(token_offsets, position) - 1
        text = self.get_text(sentence_index)
        token_count = token_offsets[sentence_index + 1] - token_offsets[sentence_index]
        token_spans = find_line_spans(text, self.is_english, token_count)
        first_token = position - token_offsets[sentence_index]
        if token_spans is None or first_token + phrase_length > len(token_spans):
            raise PackError(
                f"the sentences in {self.part.directory} do not match their tokens; {manifest.REPAIR_ADVICE}"
            )
        start, _ = token_spans[first_token]
        _, end = token_spans[first_token + phrase_length - 1]
        return text, (start, end)

    def _decompress_block(self, block_index: int) -> list[str]:
        """Return the sentences of one block, which is stored as raw DEFLATE of its lines."""
        byte_offsets = self.part["block_text"].data
        sentence_offsets = self.part["block_sentences"].data
        with contextlib.suppress(zlib.error, UnicodeDecodeError):
            compressed = self.part["text"].data[byte_offsets[block_index] : byte_offsets[block_index + 1]]
            lines = zlib.decompressobj(-zlib.MAX_WBITS).decompress(compressed, _MAX_BLOCK_BYTES).decode().split("\n")
            if len(lines) == sentence_offsets[block_index + 1] - sentence_offsets[block_index]:
                return lines
        raise PackError(f"the sentences in {self.part.directory} are damaged; {manifest.REPAIR_ADVICE}")
