"""Stores many sentences as flat arrays of word ids."""

import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lexsem.kernels.arrays import compute_offsets
from lexsem.kernels.compilation import compile_kernel
from lexsem.text.tokens import MOSES_ESCAPE, decode_escape, normalize_text, tokenize_text

_TERMINATOR = "\0"  # cannot occur in a text, since every reader rejects NUL
_LINE_BATCH_SIZE = 1000


@dataclass(frozen=True)
class Corpus:
    """Tokenised sentences. Sentence k is `ids[offsets[k]:offsets[k + 1]]`, and each id is an index into `words`."""

    words: list[str]
    ids: np.ndarray
    offsets: np.ndarray

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> np.ndarray:
        """The number of tokens in each sentence."""
        return np.diff(self.offsets)

    def count_words(self) -> np.ndarray:
        """Return the number of occurrences of each of `words`."""
        counts = np.zeros(len(self.words), np.int64)
        np.add.at(counts, self.ids, 1)  # bincount would first copy the ids to a wider type
        return counts

    def get_sentence(self, index: int) -> list[str]:
        """Return the tokens of one sentence."""
        word_ids = self.ids[self.offsets[index] : self.offsets[index + 1]]
        return [self.words[word_id] for word_id in word_ids.tolist()]

    def map_words(self, transform: Callable[[str], str]) -> Corpus:
        """Return a corpus with a function applied to every word. Words that become equal get one id."""
        words, new_ids = assign_ids(map(transform, self.words))
        return Corpus(words, new_ids[self.ids], self.offsets)

    def split_words(self, pieces: Sequence[Sequence[str]]) -> Corpus:
        """Return a corpus in which word k is replaced by the words `pieces[k]`."""
        words, piece_ids = assign_ids(itertools.chain.from_iterable(pieces))
        piece_offsets = compute_offsets(list(map(len, pieces)))
        ids, offsets = _expand_ids(self.ids, self.offsets, piece_ids, piece_offsets)
        return Corpus(words, ids, offsets)

    def clear_sentences(self, clear_mask: np.ndarray) -> Corpus:
        """Return a corpus in which the sentences that a boolean mask selects are empty."""
        keep_mask = ~clear_mask
        lengths = self.lengths
        ids = self.ids[np.repeat(keep_mask, lengths)]
        return Corpus(self.words, ids, compute_offsets(np.where(keep_mask, lengths, 0)))

    @classmethod
    def from_tokens(cls, sentences: Sequence[Sequence[str]]) -> Corpus:
        """Build a corpus from lists of tokens, and normalise the tokens."""
        words, ids = assign_ids(itertools.chain.from_iterable(sentences))
        offsets = compute_offsets([len(sentence) for sentence in sentences])
        return cls(words, ids, offsets).map_words(normalize_text)

    @classmethod
    def from_lines(cls, lines: Iterable[str], english: bool = True, tokenized: bool = False) -> Corpus:
        """Build a corpus with one sentence for each line. With `tokenized`, split only at white space.

        Each distinct run of non-space characters is tokenised once.
        """
        runs = _parse_terminated_sentences(itertools.chain.from_iterable(_split_at_white_space(lines)))
        run_text = f" {_TERMINATOR} ".join([*runs.words[1:], ""])
        # Sentence k of `run_tokens` holds the tokens of run k + 1, since run 0 is the terminator.
        run_tokens = _parse_terminated_sentences(_tokenize_runs(run_text, english, tokenized))
        ids, offsets = _expand_ids(runs.ids, runs.offsets, run_tokens.ids - 1, np.append(0, run_tokens.offsets))
        return cls(run_tokens.words[1:], ids, offsets)


def assign_ids[H: Hashable](items: Iterable[H]) -> tuple[list[H], np.ndarray]:
    """Return the distinct `items` in order of appearance, and the index of each item among them."""
    id_by_item: defaultdict[H, int] = defaultdict(itertools.count().__next__)
    ids = np.fromiter(map(id_by_item.__getitem__, items), np.int32)
    return list(id_by_item), ids


def _split_at_white_space(lines: Iterable[str]) -> Iterator[list[str]]:
    """Yield the runs of non-space characters in batches, with `_TERMINATOR` after the runs of each line."""
    for batch in itertools.batched(lines, _LINE_BATCH_SIZE):
        yield f" {_TERMINATOR} ".join([*batch, ""]).split()


def _parse_terminated_sentences(tokens: Iterable[str]) -> Corpus:
    """Build a corpus from `tokens`, in which `_TERMINATOR` follows each sentence. The terminator gets word id 0."""
    words, ids = assign_ids(itertools.chain([_TERMINATOR], tokens))
    terminator_indices = np.flatnonzero(ids == 0)
    offsets = terminator_indices - np.arange(len(terminator_indices))
    return Corpus(words, ids[ids > 0], offsets)


def _tokenize_runs(text: str, english: bool, tokenized: bool) -> list[str]:
    """Decode the Moses escapes in `text`, which has a space after each run, and return its normalised tokens."""
    if tokenized:
        return normalize_text(MOSES_ESCAPE.sub(_decode_non_space_escape, text)).split(" ")[:-1]
    return tokenize_text(MOSES_ESCAPE.sub(decode_escape, text), english)


def _decode_non_space_escape(match: re.Match[str]) -> str:
    """Decode an escape, unless it stands for white space, which would change the number of tokens."""
    return decode_escape(match).strip() or match[0]


@compile_kernel
def _expand_ids(
    ids: np.ndarray, offsets: np.ndarray, piece_ids: np.ndarray, piece_offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Replace each id k by `piece_ids[piece_offsets[k]:piece_offsets[k + 1]]`. Return the new ids and offsets."""
    token_count = 0
    for word_id in ids:
        token_count += piece_offsets[word_id + 1] - piece_offsets[word_id]
    new_ids = np.empty(token_count, np.int32)
    new_offsets = np.zeros_like(offsets)
    output_index = 0
    for sentence_index in range(len(offsets) - 1):
        for word_id in ids[offsets[sentence_index] : offsets[sentence_index + 1]]:
            for piece_index in range(piece_offsets[word_id], piece_offsets[word_id + 1]):
                new_ids[output_index] = piece_ids[piece_index]
                output_index += 1
        new_offsets[sentence_index + 1] = output_index
    return new_ids, new_offsets
