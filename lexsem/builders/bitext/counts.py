"""Stage 4 of a build: sum the counts of all shards, one range of keys at a time."""

import functools
import itertools
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from lexsem.builders.bitext.records import KEY_RANGE_COUNT, MAX_PHRASE_WORDS, decode_locations, merge_key_ranges
from lexsem.builders.bitext.runner import Runner
from lexsem.builders.bitext.shards import Shard
from lexsem.builders.bitext.workspace import Workspace
from lexsem.kernels.compilation import compile_kernel

_RECORDS_PER_TASK = 1_000_000
_MIN_PIVOT_SHARE = 0.002  # a phrase pair with less than this share of its pivot's count is an alignment error

ENTRY_RECORD = np.dtype([("key", "u8"), ("count", "i8"), ("form_count", "i8")])
PIVOT_RECORD = np.dtype([("key", "u8"), ("location", "u8"), ("count", "i8"), ("entry_count", "i8")])
# The index of an entry that a pivot translates, and how often the two are aligned.
TRANSLATION_RECORD = np.dtype([("entry", "i4"), ("count", "f4")])


@dataclass(frozen=True)
class CorpusCounts(Workspace):
    """The counts of the whole corpus, as arrays in `directory`.

    Each record of `entries` has `form_count` consecutive records in `forms`, the most frequent first. Each record of
    `pivots` has `entry_count` consecutive records in `translations`.
    """

    shards: list[Shard]

    @cached_property
    def languages(self) -> list[str]:
        """The sorted codes of the pivot languages."""
        return sorted({str(shard.group.pivot) for shard in self.shards})

    def get_shard_languages(self) -> np.ndarray:
        """Return the index in `languages` of each shard's pivot language."""
        return np.array([self.languages.index(str(shard.group.pivot)) for shard in self.shards])

    def read_phrases(self, locations: np.ndarray, side: str, heads: np.ndarray | None = None) -> np.ndarray:
        """Return the lower-case text at each location in `side`, which is "text" or "translation".

        With `heads`, the word at that index in each phrase is replaced by its lemma.
        """
        shard_indices, first_tokens, lengths = decode_locations(locations)
        texts = np.empty(len(locations), object)
        for shard_index in np.unique(shard_indices).tolist():
            shard = self.shards[shard_index]
            corpus = shard.load_corpus(side)
            words = np.array(corpus.words, object)
            lemmas = corpus if heads is None else shard.load_corpus("lemmas")
            for length in range(1, MAX_PHRASE_WORDS + 1):
                phrases = np.flatnonzero((shard_indices == shard_index) & (lengths == length))
                tokens = first_tokens[phrases, None] + np.arange(length)
                phrase_words = words[corpus.ids[tokens]]
                if heads is not None:
                    is_head = np.arange(length) == heads[phrases, None]
                    phrase_words[is_head] = [lemmas.words[index] for index in lemmas.ids[tokens[is_head]].tolist()]
                texts[phrases] = [" ".join(phrase).lower() for phrase in zip(*phrase_words.T.tolist(), strict=True)]
        return texts


def sum_shard_counts(shards: list[Shard], directory: Path, min_count: int, runner: Runner) -> CorpusCounts:
    """Sum the form and pair counts of `shards` into `directory`, without the entries that are under `min_count`."""
    counts = CorpusCounts(directory, shards)
    for sum_range, input_name, output_names in (
        (sum_forms, "forms", ("entries", "forms")),
        (sum_pairs, "pairs", ("pivots", "translations")),
    ):
        record_count = sum(len(shard.load_array(input_name)) for shard in shards)
        task_count = record_count // _RECORDS_PER_TASK + 1
        bounds = np.unique(np.linspace(0, KEY_RANGE_COUNT, task_count + 1, dtype=int)).tolist()
        task = functools.partial(sum_range, counts, min_count)
        runner.map_items(f"summing {input_name}", task, itertools.pairwise(bounds))
        for name in output_names:
            counts.concatenate_arrays(name, (f"{name}-{start}" for start in bounds[:-1]))
    return counts


def sum_forms(counts: CorpusCounts, min_count: int, key_ranges: tuple[int, int]) -> None:
    """Save the entries in `key_ranges` that were aligned at least `min_count` times, and their forms."""
    start, end = key_ranges
    forms = merge_key_ranges((shard.load_array("forms") for shard in counts.shards), start, end)
    first_forms, form_counts, total_counts = _group_by_key(forms)
    is_frequent = total_counts >= min_count
    entries = np.empty(is_frequent.sum(), ENTRY_RECORD)
    entries["key"] = forms["key"][first_forms[is_frequent]]
    entries["count"] = total_counts[is_frequent]
    entries["form_count"] = form_counts[is_frequent]
    forms = forms[np.repeat(is_frequent, form_counts)]
    form_order = np.lexsort((forms["subkey"], ~forms["count"], forms["key"]))  # by entry, then by descending count
    counts.save_array(f"entries-{start}", entries)
    counts.save_array(f"forms-{start}", forms[form_order])


def sum_pairs(counts: CorpusCounts, min_count: int, key_ranges: tuple[int, int]) -> None:
    """Save the pivots in `key_ranges` that translate two entries or are frequent, and their translations."""
    start, end = key_ranges
    pairs = merge_key_ranges((shard.load_array("pairs") for shard in counts.shards), start, end)
    entry_keys = np.ascontiguousarray(counts.load_array("entries")["key"])
    pivots, translations = _prune_pivots(pairs, entry_keys, 2 * min_count)
    counts.save_array(f"pivots-{start}", pivots)
    counts.save_array(f"translations-{start}", translations)


@compile_kernel
def _prune_pivots(pairs: np.ndarray, entry_keys: np.ndarray, min_single_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Group the sorted phrase `pairs` by pivot, and return the pivot and translation records to keep.

    A translation is kept if its entry is in the sorted `entry_keys` and it has `_MIN_PIVOT_SHARE`. A pivot is kept if
    it has two translations, or a single one with `min_single_count`. It takes the location of its most frequent pair.
    """
    pivots = np.empty(len(pairs), PIVOT_RECORD)
    translations = np.empty(len(pairs), TRANSLATION_RECORD)
    pivot_count = 0
    translation_count = 0
    end = 0
    while end < len(pairs):
        start = end
        best = start
        total_count = 0
        while end < len(pairs) and pairs[end].key == pairs[start].key:
            total_count += pairs[end].count
            if (pairs[end].count, pairs[end].location) > (pairs[best].count, pairs[best].location):
                best = end
            end += 1
        if total_count <= 1:
            continue

        first_translation = translation_count
        for pair in pairs[start:end]:
            if pair.count >= _MIN_PIVOT_SHARE * total_count:
                entry = np.searchsorted(entry_keys, pair.subkey)
                if entry < len(entry_keys) and entry_keys[entry] == pair.subkey:
                    translations[translation_count].entry = entry
                    translations[translation_count].count = pair.count
                    translation_count += 1
        entry_count = translation_count - first_translation
        if entry_count > 1 or (entry_count == 1 and translations[first_translation].count >= min_single_count):
            pivot = pivots[pivot_count]
            pivot.key = pairs[start].key
            pivot.location = pairs[best].location
            pivot.count = total_count
            pivot.entry_count = entry_count
            pivot_count += 1
        else:
            translation_count = first_translation
    return pivots[:pivot_count], translations[:translation_count]


def _group_by_key(records: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return, for each key in the sorted `records`, its first index, its number of records and its total count."""
    is_new_key = np.ones(len(records), bool)
    is_new_key[1:] = records["key"][1:] != records["key"][:-1]
    starts = np.flatnonzero(is_new_key)
    return starts, np.diff(starts, append=len(records)), np.add.reduceat(records["count"], starts, dtype=np.int64)
