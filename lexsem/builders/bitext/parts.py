"""The last stage of a build: read the text of the selected entries, and write the paraphrases and translations."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from lexsem.builders.bitext.counts import CorpusCounts
from lexsem.builders.bitext.pivot import load_entry_table, load_pivot_table, transpose_pivot_table
from lexsem.builders.bitext.records import combine_hashes, decode_locations
from lexsem.builders.paraphrase_writer import LEMMA_TAG, Forms, RecordFile, write_paraphrase_table
from lexsem.builders.scoring.selection import SCORED_PAIR_RECORD
from lexsem.kernels.arrays import compute_offsets, gather_ranges, narrow_dtype
from lexsem.kernels.string_pool import StringPool
from lexsem.pack.writer import PartWriter
from lexsem.text.corpus import assign_ids
from lexsem.text.pos import COARSE_TAGS, get_label_pos

# Indexed like COARSE_TAGS: the label of a word whose tag has another part of speech, and the label of a phrase.
_DEFAULT_WORD_LABELS = ("NN", "VB", "JJ", "RB", "X")
_PHRASE_LABELS = ("NP", "VP", "ADJP", "ADVP", "X")

# Columns of the paradigm table. Any other tag has column 0, and the last column is the entry's most frequent form.
_COLUMN_BY_TAG = {"NNS": 1, "NNPS": 1, "VBZ": 1, "VBD": 2, "VBN": 3, "VBG": 4, "JJR": 1, "JJS": 2, "RBR": 1, "RBS": 2}
_FALLBACK_COLUMN = max(_COLUMN_BY_TAG.values()) + 1

_MIN_FORM_SHARE = 0.02  # of its entry's count: a rarer form is often a tagging error, and gets no rules
_MIN_SCORE_FOR_ALL_INFLECTIONS = 3.0  # a weaker pair gets one rule
_FREQUENT_ENTRY_COUNT = 1000


def write_paraphrases(
    part: PartWriter, counts: CorpusCounts, penn_tags: list[str], load_pair_batches: Callable[[], Iterable[np.ndarray]]
) -> np.ndarray:
    """Store each scored pair of entries as rules between forms with the same inflection.

    Return a mask of the entries that are in a pair.
    """
    entry_records = counts.load_array("entries")
    is_used = np.zeros(len(entry_records), bool)
    for pairs in load_pair_batches():
        is_used[pairs["source"]] = True
        is_used[pairs["target"]] = True
    used_entries = np.flatnonzero(is_used)
    form_indices, group_indices = gather_ranges(compute_offsets(entry_records["form_count"]), used_entries)
    forms = counts.load_array("forms")[form_indices]
    form_entries = used_entries[group_indices]

    # Forms with the same text and label are stored once, for the entry that has the most occurrences of it.
    pool = StringPool()
    labels, label_ids = assign_ids(_iterate_form_labels(forms, penn_tags))
    form_ids = pool.add_texts(counts.read_phrases(forms["location"], "text"), label_ids)
    count_order = np.argsort(-forms["count"].astype(np.int64), kind="stable")
    primary_forms = count_order[_find_first_indices(form_ids[count_order])]
    primary_entries = form_entries[primary_forms]
    lemma_ids = pool.add_texts(np.array(counts.load_words("lemmas"), object)[primary_entries], LEMMA_TAG)
    is_primary = form_entries == primary_entries[form_ids]
    paradigms = _build_paradigms(
        forms[is_primary], form_ids[is_primary], form_entries[is_primary], load_entry_table(counts).counts, penn_tags
    )

    rules = RecordFile(counts.directory / "rules", SCORED_PAIR_RECORD)
    for pairs in load_pair_batches():
        rules.append_records(_expand_inflections(pairs, paradigms))
    stored_forms = Forms(lemma_ids, forms["pos"][primary_forms], np.bincount(form_ids, forms["count"]))
    write_paraphrase_table(part, pool, labels, stored_forms, rules, {"score": np.float16, "relation": np.uint8})
    return is_used


def write_translations(part: PartWriter, counts: CorpusCounts, entry_mask: np.ndarray, min_count: int) -> np.ndarray:
    """Store the stemmed pivots of the entries in `entry_mask`, one in each row, the most frequent first.

    A higher `min_count` removes more of the rare pivots, and of the rare links of frequent entries. Return the key of
    each row's occurrence records, or 0 if no other entry has the row's pivot.
    """
    pivots = load_pivot_table(counts)
    entries = load_entry_table(counts)
    lemmas = np.array(counts.load_words("lemmas"), object)
    selected = np.flatnonzero(entry_mask)
    sort_keys = sorted(zip(lemmas[selected], entries.pos[selected].tolist(), selected.tolist(), strict=True))
    stored_entries = np.array([entry for _, _, entry in sort_keys])

    offsets, pivot_indices, pair_counts = transpose_pivot_table(pivots, 0, len(lemmas))
    rows, row_entries = gather_ranges(offsets, stored_entries)  # `row_entries` are indices into `stored_entries`
    keep_mask = ~pivots.is_exact[pivot_indices[rows]] & (pivots.counts[pivot_indices[rows]] >= 2 * min_count - 1)
    is_rare_entry = entries.counts[stored_entries[row_entries]] < _FREQUENT_ENTRY_COUNT
    keep_mask &= (pair_counts[rows] >= min_count - 1) | is_rare_entry
    rows, row_entries = rows[keep_mask], row_entries[keep_mask]
    # Sort by entry, and then by descending count.
    rows = rows[np.argsort(row_entries << 32 | ~pair_counts[rows].astype(np.uint32), kind="stable")]
    stored_pivots, row_pivots = np.unique(pivot_indices[rows], return_inverse=True)
    entry_row_counts = np.bincount(row_entries, minlength=len(stored_entries))
    pivot_records = counts.load_array("pivots")

    part.add_strings("lemmas", lemmas[stored_entries])
    part.add_array("entry_pos", entries.pos[stored_entries])
    part.add_counts("entry_count", entries.counts[stored_entries])
    part.add_offsets("entry_rows", entry_row_counts)
    part.add_array("pivot", narrow_dtype(row_pivots))
    part.add_counts("count", pair_counts[rows])
    part.add_strings("pivots", counts.read_phrases(pivot_records["location"][stored_pivots], "translation"))
    part.add_array("pivot_language", narrow_dtype(pivots.languages[stored_pivots]))
    part.add_counts("pivot_count", pivots.counts[stored_pivots])
    part.add_strings("languages", counts.languages)
    part.counts |= {
        "entries": len(stored_entries),
        "phrases": len(stored_pivots),
        "rows": len(rows),
        "languages": len(counts.languages),
    }

    pivot_keys = pivot_records["key"][stored_pivots[row_pivots]]
    entry_keys = counts.load_array("entries")["key"][np.repeat(stored_entries, entry_row_counts)]
    row_keys = combine_hashes(pivot_keys, entry_keys)
    row_keys[np.bincount(row_pivots)[row_pivots] == 1] = 0
    return row_keys


def _iterate_form_labels(forms: np.ndarray, penn_tags: list[str]) -> Iterator[str]:
    """Yield the syntactic label of each form record: a phrase label, or for a single word its Penn tag."""
    _, _, lengths = decode_locations(forms["location"])
    for pos, tag, length in zip(forms["pos"].tolist(), forms["tag"].tolist(), lengths.tolist(), strict=True):
        if length > 1:
            yield _PHRASE_LABELS[pos]
        elif get_label_pos(penn_tags[tag]) == COARSE_TAGS[pos]:
            yield penn_tags[tag]
        else:
            yield _DEFAULT_WORD_LABELS[pos]


def _build_paradigms(
    forms: np.ndarray, form_ids: np.ndarray, form_entries: np.ndarray, entry_counts: np.ndarray, penn_tags: list[str]
) -> np.ndarray:
    """Return a table of form ids, with each entry's most frequent form in each inflection, or -1 if it has none.

    The `forms` of an entry must be in descending order of count.
    """
    column_count = _FALLBACK_COLUMN + 1
    paradigms = np.full((len(entry_counts), column_count), -1, np.int32)
    columns = np.array([_COLUMN_BY_TAG.get(tag, 0) for tag in penn_tags])[forms["tag"]]
    frequent_forms = np.flatnonzero(forms["count"] >= _MIN_FORM_SHARE * entry_counts[form_entries])
    cells = form_entries[frequent_forms] * column_count + columns[frequent_forms]
    best_forms = frequent_forms[_find_first_indices(cells)]
    paradigms[form_entries[best_forms], columns[best_forms]] = form_ids[best_forms]
    fallback_forms = _find_first_indices(form_entries)
    paradigms[form_entries[fallback_forms], _FALLBACK_COLUMN] = form_ids[fallback_forms]
    return paradigms


def _expand_inflections(pairs: np.ndarray, paradigms: np.ndarray) -> np.ndarray:
    """Return rules between form ids: one for each inflection that both entries have, or else for their fallbacks."""
    source_forms, target_forms = paradigms[pairs["source"]], paradigms[pairs["target"]]
    has_rule = (source_forms >= 0) & (target_forms >= 0)
    has_rule[:, _FALLBACK_COLUMN] &= ~has_rule[:, :_FALLBACK_COLUMN].any(axis=1)
    is_first_rule = has_rule.cumsum(axis=1) == 1
    has_rule &= (pairs["score"] >= _MIN_SCORE_FOR_ALL_INFLECTIONS)[:, None] | is_first_rule
    pair_indices, _ = np.nonzero(has_rule)
    rules = pairs[pair_indices]
    rules["source"] = source_forms[has_rule]
    rules["target"] = target_forms[has_rule]
    return rules


def _find_first_indices(values: np.ndarray) -> np.ndarray:
    """Return the index of the first occurrence of each distinct value, in ascending order of value."""
    _, first_indices = np.unique(values, return_index=True)
    return first_indices
