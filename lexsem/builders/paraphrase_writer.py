"""Writes the paraphrases part, for both the PPDB importer and the bitext builder.

Phrases are held in memory as bytes. Rules are kept on disk, and are sorted in batches of bounded size.
`lexsem.pack.tables.paraphrases` defines entries, forms and rules.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lexsem.kernels.arrays import compute_offsets, narrow_dtype
from lexsem.kernels.string_pool import PADDING_BYTES, StringPool, concatenate_spans
from lexsem.kernels.threads import split_by_weight
from lexsem.pack.tables.ppdb_format import EXCLUSION
from lexsem.pack.writer import PartWriter

LEMMA_TAG = -1  # the pool tag of a string that is only a lemma, and not a form
_BATCH_SIZE = 2_000_000  # rules or strings
_COPY_BATCH_SIZE = 50_000  # rules; few enough to stay in the CPU cache while each column is copied


class Forms(NamedTuple):
    """Parallel arrays about the forms. Form k is string k of a `StringPool`, whose tag is the index of its label."""

    lemma: np.ndarray  # the pool id of the lemma
    pos: np.ndarray  # an index into `COARSE_TAGS`
    counts: np.ndarray  # the count that is stored for the form


class RecordFile:
    """An append-only file of NumPy records."""

    def __init__(self, path: Path, dtype: np.dtype) -> None:
        self.path = path
        self.dtype = dtype
        self.record_count = 0

    def append_records(self, records: np.ndarray) -> None:
        """Append `records`, which must have the file's dtype."""
        with self.path.open("ab") as stream:
            stream.write(records.view(np.uint8).data)
        self.record_count += len(records)

    def iterate_batches(self, batch_size: int = _BATCH_SIZE) -> Iterator[np.ndarray]:
        """Yield the records as read-only memory maps of at most `batch_size` records."""
        for start in range(0, self.record_count, batch_size):
            length = min(batch_size, self.record_count - start)
            yield np.asarray(np.memmap(self.path, self.dtype, "r", offset=start * self.dtype.itemsize, shape=length))


def write_paraphrase_table(
    part: PartWriter, pool: StringPool, labels: list[str], forms: Forms, rules: RecordFile, columns: dict[str, type]
) -> int:
    """Write the entries, forms and rules, and return the number of duplicate rules that were dropped.

    The records of `rules` have the pool ids `source` and `target`. `columns` maps their other fields to the dtypes in
    which they are stored. Rules are duplicates if they have the same source and target.
    """
    stored_indices = _write_forms(part, pool, labels, forms)
    rule_counts = np.zeros(len(stored_indices), np.uint32)
    for batch in _partition_by_source(rules, stored_indices):
        sources = stored_indices[batch["source"]]
        targets = stored_indices[batch["target"]]
        order = _select_unique_rules(batch, sources.astype(np.uint64) << np.uint64(32) | targets)
        np.add.at(rule_counts, sources[order], np.uint32(1))
        part.add_array("target", targets[order])
        for start in range(0, len(order), _COPY_BATCH_SIZE):
            records = batch.take(order[start : start + _COPY_BATCH_SIZE])
            for name, dtype in columns.items():
                part.add_array(name, records[name].astype(dtype))
    part.counts["rules"] = int(rule_counts.sum())
    part.add_offsets("form_rules", rule_counts)
    return rules.record_count - part.counts["rules"]


def _write_forms(part: PartWriter, pool: StringPool, labels: list[str], forms: Forms) -> np.ndarray:
    """Write the entries and forms, sorted by lemma, part of speech, text and label. Return each form's stored index."""
    form_count = len(forms.lemma)
    string_ranks = pool.compute_sort_ranks()
    text_ranks = string_ranks[:form_count]
    label_ranks = narrow_dtype(np.argsort(np.argsort(np.array(labels, object))))
    form_labels = label_ranks[pool.tags[:form_count]]
    text_order = _argsort_by_two_keys(text_ranks, form_labels)
    order = text_order[_argsort_by_two_keys(string_ranks[forms.lemma[text_order]], forms.pos[text_order])]
    stored_indices = np.empty(form_count, np.uint32)
    stored_indices[order] = np.arange(form_count, dtype=np.uint32)
    is_inflected = text_ranks != string_ranks[forms.lemma]
    entry_starts = _find_entry_starts(string_ranks[forms.lemma[order]], forms.pos[order])
    first_forms = order[entry_starts]

    part.counts |= {"entries": len(entry_starts), "forms": form_count}
    _write_strings(part, "lemmas", pool, forms.lemma[first_forms], np.ones(len(entry_starts), bool))
    part.add_array("entry_pos", forms.pos[first_forms])
    part.add_array("entry_forms", np.append(entry_starts, np.uint32(form_count)))
    _write_strings(part, "forms", pool, order, is_inflected[order])
    part.add_strings("labels", sorted(labels))
    part.add_array("form_label", form_labels[order])
    part.add_array("form_count", forms.counts[order].astype(np.uint32))
    part.add_array("inflected", stored_indices[text_order[is_inflected[text_order]]])  # the search index, by text
    return stored_indices


def _find_entry_starts(lemma_ranks: np.ndarray, pos_codes: np.ndarray) -> np.ndarray:
    """Return the indices of the sorted forms at which the lemma or the part of speech changes, starting with 0."""
    differs_from_previous = (lemma_ranks[1:] != lemma_ranks[:-1]) | (pos_codes[1:] != pos_codes[:-1])
    return np.flatnonzero(np.append(True, differs_from_previous)).astype(np.uint32)


def _argsort_by_two_keys(primary_keys: np.ndarray, secondary_keys: np.ndarray) -> np.ndarray:
    """Return `np.lexsort((secondary_keys, primary_keys))`, much faster if `secondary_keys` have a narrow dtype."""
    secondary_order = np.argsort(secondary_keys, kind="stable").astype(np.uint32)  # a radix sort, up to 16 bits
    # Each key holds the primary key in its high half, and its own index in its low half.
    keys = primary_keys[secondary_order].astype(np.uint64)
    keys <<= np.uint64(32)
    keys |= np.arange(len(keys), dtype=np.uint32)
    keys.sort()
    return secondary_order[keys.astype(np.uint32)]


def _write_strings(part: PartWriter, name: str, pool: StringPool, ids: np.ndarray, keep_mask: np.ndarray) -> None:
    """Write the pool's strings `ids` as the column `name`, with an empty string wherever `keep_mask` is False."""
    strings = pool.strings
    lengths = np.empty(len(ids), np.uint32)
    for batch_start in range(0, len(ids), _BATCH_SIZE):
        batch = slice(batch_start, batch_start + _BATCH_SIZE)
        starts = strings.offsets[ids[batch]]
        lengths[batch] = (strings.offsets[ids[batch] + 1] - starts) * keep_mask[batch]  # 0 where masked
        spans = np.stack([starts, starts + lengths[batch]], axis=1)
        part.add_array(f"{name}.data", concatenate_spans(strings.data, spans)[:-PADDING_BYTES])
    part.add_offsets(f"{name}.offsets", lengths)


def _partition_by_source(rules: RecordFile, stored_indices: np.ndarray) -> Iterator[np.ndarray]:
    """Yield `rules` in batches, each with all the rules of one range of source forms, in the order of the ranges."""
    if rules.record_count <= _BATCH_SIZE:
        yield from rules.iterate_batches()
        return
    rule_counts = np.zeros(len(stored_indices), np.uint32)
    for batch in rules.iterate_batches():
        np.add.at(rule_counts, stored_indices[batch["source"]], np.uint32(1))
    source_ranges = split_by_weight(compute_offsets(rule_counts), _BATCH_SIZE)
    partitions = [RecordFile(rules.path.with_suffix(f".{start}"), rules.dtype) for start, _ in source_ranges]
    for batch in rules.iterate_batches():
        sources = stored_indices[batch["source"]]
        for (start, end), partition in zip(source_ranges, partitions, strict=True):
            partition.append_records(batch.compress((start <= sources) & (sources < end)))
    for partition in partitions:
        yield from partition.iterate_batches(max(partition.record_count, 1))


def _select_unique_rules(rules: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Return the index of one rule for each key, in key order: an exclusion if there is one, or else the best rule."""
    order = np.argsort(keys)
    is_group_start = np.append(True, np.diff(keys[order]) != 0)
    is_group_end = np.append(is_group_start[1:], True)
    is_duplicate = ~(is_group_start & is_group_end)
    # Only the duplicates need the slower sort on several keys, of which the last takes precedence.
    duplicates = np.sort(order[is_duplicate])
    sort_keys = [-rules["score"][duplicates]]
    if "relation" in (rules.dtype.names or ()):
        sort_keys.append(rules["relation"][duplicates] != EXCLUSION)
    sort_keys.append(keys[duplicates])
    order[is_duplicate] = duplicates[np.lexsort(sort_keys)]
    return order[is_group_start]
