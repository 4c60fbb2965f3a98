"""Writes the sentences part: each distinct sentence once, and the positions at which each translation row occurs.

Two sentences are duplicates if their lower-case tokens are equal. A position is the index of a token in the stored
sentences; the pack's arrays call it a place. A reading is a lemma with a tag.
"""

import functools
import itertools
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from lexsem.builders.bitext.annotation import AnnotatedText, hash_sentences
from lexsem.builders.bitext.counts import CorpusCounts
from lexsem.builders.bitext.runner import Runner
from lexsem.builders.bitext.shards import Shard
from lexsem.kernels.arrays import compute_offsets, concatenate_ranges, narrow_dtype
from lexsem.kernels.compilation import compile_kernel
from lexsem.kernels.threads import split_by_weight
from lexsem.pack.tables.ppdb_format import MAX_EXAMPLES
from lexsem.pack.writer import PartWriter
from lexsem.text.tagger import MAX_TAGS

_SENTENCES_PER_BLOCK = 32  # a block is compressed as a unit
_RAW_DEFLATE_WBITS = -15
_MAX_READING_COUNT = 1 << 16  # so that a token takes two bytes
_MAX_LANGUAGE_COUNT = 255
_POSITION_BATCH_SIZE = 2_000_000

# The bit fields of an occurrence's sort key, from the least significant: position, penalty, and row within the batch.
_POSITION_BITS = 37
_PENALTY_BITS = 5
_ROW_SHIFT = _POSITION_BITS + _PENALTY_BITS

# A sentence's format score is the sum of these two. It is highest for raw text.
_CASED_SCORE = 2
_UNTOKENIZED_SCORE = 1
_MAX_FORMAT_SCORE = _CASED_SCORE + _UNTOKENIZED_SCORE
_TOKENIZED_ENDINGS = " .", " ?", " !"

# The terms of a sentence's penalty as an example.
_IDEAL_TOKEN_COUNT = 11
_LENGTH_PENALTY = 4
_SINGLE_LANGUAGE_PENALTY = 6
_FORMAT_PENALTY = 2


class SentenceTable(NamedTuple):
    """Columns with a value for each sentence pair of the corpus. One of each set of duplicates is stored."""

    is_stored: np.ndarray
    first_positions: np.ndarray  # of the first token of the stored duplicate
    penalties: np.ndarray  # of the stored duplicate; 0 for the best examples


def save_sentence_statistics(shard: Shard, text: AnnotatedText) -> None:
    """Save the arrays that `write_sentences` needs from a shard that has just been tagged."""
    reading_counts = np.bincount(text.lemma_ids * MAX_TAGS + text.tags)
    shard.save_array("sentence hashes", hash_sentences(text.word_hashes[text.word_ids], text.offsets))
    shard.save_array("sentence format scores", np.fromiter(_iterate_format_scores(shard.read_lines("text")), np.uint8))
    shard.save_array("sentence lengths", np.diff(text.offsets).astype(np.uint8))
    shard.save_array("reading codes", np.flatnonzero(reading_counts))
    shard.save_array("reading counts", reading_counts[reading_counts > 0])
    shard.save_array("tags", text.tags)


def write_sentences(
    part: PartWriter, counts: CorpusCounts, penn_tags: list[str], row_keys: np.ndarray, runner: Runner
) -> None:
    """Store the distinct sentences, their tokens, and the positions of each row of the translations part.

    `row_keys` has the key of each row's occurrence records, or 0 for a row that needs no positions.
    """
    part.counts["links"] = int(counts.load_array("entries")["count"].sum())
    _deduplicate_sentences(part, counts)
    _select_readings(part, counts, penn_tags)
    counts.save_array("row keys", row_keys)
    shard_indices = range(len(counts.shards))
    shard_offsets = compute_offsets(_count_shard_pairs(counts)).tolist()
    runner.map_items("indexing sentences", functools.partial(index_shard, counts, shard_offsets), shard_indices)

    occurrence_counts = np.zeros(len(row_keys), np.int64)
    for shard_index in shard_indices:
        occurrence_counts += np.bincount(counts.load_array(f"rows-{shard_index}"), minlength=len(row_keys))
        for name in "text", "tokens":
            part.add_array(name, counts.load_array(f"{name}-{shard_index}"))
    for name in "block_text", "block_sentences":
        part.add_offsets(name, np.concatenate([counts.load_array(f"{name}-{index}") for index in shard_indices]))

    row_ranges = split_by_weight(compute_offsets(occurrence_counts + 1), _POSITION_BATCH_SIZE)
    position_counts = runner.map_items("sorting the index", functools.partial(select_positions, counts), row_ranges)
    position_dtype = np.min_scalar_type(part.counts["tokens"])
    for start, _ in row_ranges:
        part.add_array("places", counts.load_array(f"positions-{start}").astype(position_dtype))
    part.add_offsets("row_places", np.concatenate(position_counts))
    part.counts["places"] = sum(int(batch.sum()) for batch in position_counts)


def index_shard(counts: CorpusCounts, shard_offsets: list[int], shard_index: int) -> None:
    """Save the text and tokens of a shard's stored sentences, and its occurrences sorted by translation row.

    `shard_offsets` has the index in the corpus of each shard's first sentence pair.
    """
    shard = counts.shards[shard_index]
    start, end = shard_offsets[shard_index], shard_offsets[shard_index + 1]
    all_sentences = counts.load_columns("sentence table", SentenceTable)
    sentences = SentenceTable(*(np.array(column[start:end]) for column in all_sentences))
    _save_text_blocks(counts, shard_index, sentences.is_stored)
    _save_token_readings(counts, shard_index, sentences.is_stored)

    row_keys = counts.load_array("row keys")
    rows, sort_keys = _locate_occurrences(
        shard.load_array("occurrences"),
        _build_row_hash_table(row_keys),
        row_keys,
        shard.load_array("lemmas.offsets"),
        sentences.first_positions,
        sentences.penalties,
    )
    order = np.argsort(rows)
    counts.save_array(f"rows-{shard_index}", rows[order])
    counts.save_array(f"sort keys-{shard_index}", sort_keys[order])


def select_positions(counts: CorpusCounts, row_range: tuple[int, int]) -> np.ndarray:
    """Save up to `MAX_EXAMPLES` distinct positions for each row in `row_range`, best first, and return their counts."""
    start, end = row_range
    key_batches = []
    for shard_index in range(len(counts.shards)):
        rows = counts.load_array(f"rows-{shard_index}")
        in_range = slice(*np.searchsorted(rows, np.array(row_range, rows.dtype)))
        row_bits = (rows[in_range] - start).astype(np.int64) << _ROW_SHIFT
        key_batches.append(row_bits | counts.load_array(f"sort keys-{shard_index}")[in_range])
    keys = np.sort(np.concatenate(key_batches))
    keys = keys[np.diff(keys, prepend=-1) > 0]
    position_counts = np.bincount(keys >> _ROW_SHIFT, minlength=end - start)
    stored_counts = position_counts.clip(max=MAX_EXAMPLES)
    best_keys = keys[concatenate_ranges(compute_offsets(position_counts)[:-1], stored_counts)]
    counts.save_array(f"positions-{start}", best_keys & ((1 << _POSITION_BITS) - 1))
    return stored_counts.astype(np.uint16)


def _iterate_format_scores(lines: Iterable[str]) -> Iterator[int]:
    """Yield a score for each line, which is lower if the line was put in lower case or tokenized."""
    for line in lines:
        score = 0 if line.islower() else _CASED_SCORE
        if " ," not in line and not line.endswith(_TOKENIZED_ENDINGS):
            score += _UNTOKENIZED_SCORE
        yield score


def _count_shard_pairs(counts: CorpusCounts) -> list[int]:
    return [len(shard.load_array("sentence hashes")) for shard in counts.shards]


def _deduplicate_sentences(part: PartWriter, counts: CorpusCounts) -> None:
    """Select the best formatted of each set of duplicates, and save the `SentenceTable`.

    This takes about 50 bytes of memory for each sentence pair.
    """

    def load_column(name: str) -> np.ndarray:
        return np.concatenate([shard.load_array(name) for shard in counts.shards])

    hashes = load_column("sentence hashes")
    format_scores = load_column("sentence format scores")
    lengths = load_column("sentence lengths")
    languages = np.repeat(narrow_dtype(counts.get_shard_languages()), _count_shard_pairs(counts))
    best_duplicates, language_counts = _find_best_duplicates(
        np.argsort(hashes, kind="stable"), hashes, format_scores, languages
    )
    is_stored = (best_duplicates == np.arange(len(best_duplicates))) & (lengths > 0)
    penalties = _compute_penalties(lengths, language_counts, format_scores)
    first_positions = narrow_dtype(compute_offsets(np.where(is_stored, lengths, 0)))
    sentences = SentenceTable(is_stored, first_positions[best_duplicates], penalties[best_duplicates])
    counts.save_columns("sentence table", sentences)
    part.add_offsets("sentence_tokens", lengths[is_stored])
    part.add_array("translated", language_counts[is_stored])
    part.counts |= {"sentences": int(is_stored.sum()), "tokens": int(lengths[is_stored].sum())}


def _compute_penalties(lengths: np.ndarray, language_counts: np.ndarray, format_scores: np.ndarray) -> np.ndarray:
    """Return how poor an example each sentence is, as an integer of `_PENALTY_BITS` bits.

    A short sentence is a better example, translations in many languages are more evidence, and raw text reads better.
    """
    penalties = (
        _LENGTH_PENALTY * np.abs(np.log(lengths.clip(1) / _IDEAL_TOKEN_COUNT, dtype=np.float32))
        + _SINGLE_LANGUAGE_PENALTY / language_counts
        + _FORMAT_PENALTY * (_MAX_FORMAT_SCORE - format_scores)
    )
    return penalties.clip(max=(1 << _PENALTY_BITS) - 1).astype(np.uint8)


@compile_kernel
def _find_best_duplicates(
    order: np.ndarray, hashes: np.ndarray, format_scores: np.ndarray, languages: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return, for each pair, its first duplicate with the top format score, and the duplicates' number of languages.

    `order` is a stable sort by hash. The shards are sorted by language, so a language's duplicates are consecutive.
    """
    best_duplicates = np.empty(len(hashes), np.int64)
    language_counts = np.empty(len(hashes), np.uint8)
    start = 0
    while start < len(order):
        best = order[start]
        language_count = 1
        end = start + 1
        while end < len(order) and hashes[order[end]] == hashes[best]:
            if languages[order[end]] != languages[order[end - 1]]:
                language_count += 1
            if format_scores[order[end]] > format_scores[best]:
                best = order[end]
            end += 1
        for pair in order[start:end]:
            best_duplicates[pair] = best
            language_counts[pair] = min(language_count, _MAX_LANGUAGE_COUNT)
        start = end
    return best_duplicates, language_counts


def _select_readings(part: PartWriter, counts: CorpusCounts, penn_tags: list[str]) -> None:
    """Store the table of readings that tokens refer to: each tag with an empty lemma, and then the most frequent ones.

    A token whose reading is not in the table keeps only its tag.
    """
    reading_counts: Counter[tuple[str, int]] = Counter()
    for shard in counts.shards:
        shard_counts = shard.load_array("reading counts").tolist()
        reading_counts.update(dict(zip(_load_shard_readings(shard), shard_counts, strict=True)))
        if len(reading_counts) > 8 * _MAX_READING_COUNT:  # bound the memory
            reading_counts = Counter(dict(reading_counts.most_common(4 * _MAX_READING_COUNT)))
    readings = [("", tag) for tag in range(len(penn_tags))]
    readings += sorted(reading_counts, key=lambda reading: (-reading_counts[reading], reading))
    lemmas, tags = zip(*readings[:_MAX_READING_COUNT], strict=True)
    counts.save_words("reading lemmas", lemmas)
    counts.save_array("reading tags", np.array(tags, np.uint8))
    part.add_strings("lemmas", lemmas)
    part.add_array("reading_tag", np.array(tags, np.uint8))
    part.add_strings("tags", penn_tags)


def _load_shard_readings(shard: Shard) -> list[tuple[str, int]]:
    """Return the distinct (lemma, tag) pairs of `shard`, in the order of its `reading codes`."""
    lemmas = shard.load_words("lemmas")
    return [(lemmas[code // MAX_TAGS], code % MAX_TAGS) for code in shard.load_array("reading codes").tolist()]


def _save_text_blocks(counts: CorpusCounts, shard_index: int, is_stored: np.ndarray) -> None:
    """Save a shard's stored sentences as compressed blocks, with each block's size in bytes and in sentences."""
    lines = itertools.compress(counts.shards[shard_index].read_lines("text"), is_stored.tolist())
    blocks = list(itertools.batched(lines, _SENTENCES_PER_BLOCK))
    compressed_blocks = [zlib.compress("\n".join(block).encode(), wbits=_RAW_DEFLATE_WBITS) for block in blocks]
    counts.save_array(f"text-{shard_index}", np.frombuffer(b"".join(compressed_blocks), np.uint8))
    counts.save_array(f"block_text-{shard_index}", np.array(list(map(len, compressed_blocks)), np.int64))
    counts.save_array(f"block_sentences-{shard_index}", np.array(list(map(len, blocks)), np.int64))


def _save_token_readings(counts: CorpusCounts, shard_index: int, is_stored: np.ndarray) -> None:
    """Save, for each token of a shard's stored sentences, its index in the table of readings."""
    shard = counts.shards[shard_index]
    lemmas = shard.load_corpus("lemmas")
    readings = zip(counts.load_words("reading lemmas"), counts.load_array("reading tags").tolist(), strict=True)
    index_by_reading = {reading: index for index, reading in enumerate(readings)}
    index_by_code = np.zeros(len(lemmas.words) * MAX_TAGS, np.uint16)
    index_by_code[shard.load_array("reading codes")] = [
        index_by_reading.get((lemma, tag), tag) for lemma, tag in _load_shard_readings(shard)
    ]
    tokens = concatenate_ranges(lemmas.offsets[:-1][is_stored], lemmas.lengths[is_stored])
    codes = lemmas.ids[tokens] * MAX_TAGS + shard.load_array("tags")[tokens]
    counts.save_array(f"tokens-{shard_index}", index_by_code[codes])


@compile_kernel
def _build_row_hash_table(row_keys: np.ndarray) -> np.ndarray:
    """Return an open-addressing hash table of the rows with a nonzero key. The keys are already hashes."""
    slots = np.full(2 * len(row_keys) + 1, -1, np.int32)
    for row, key in enumerate(row_keys):
        if key:
            slots[_find_slot(slots, row_keys, key)] = row
    return slots


@compile_kernel
def _find_slot(slots: np.ndarray, row_keys: np.ndarray, key: np.uint64) -> int:
    """Return the slot of the row that has `key`, or the empty slot in which it belongs."""
    slot = int(np.int64(key % np.uint64(len(slots))))
    while slots[slot] >= 0 and row_keys[slots[slot]] != key:
        slot = (slot + 1) % len(slots)
    return slot


@compile_kernel
def _locate_occurrences(
    occurrences: np.ndarray,
    slots: np.ndarray,
    row_keys: np.ndarray,
    token_offsets: np.ndarray,
    first_positions: np.ndarray,
    penalties: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the translation row and the sort key (penalty and position) of each occurrence that has a row.

    `occurrences` must be in text order. The last three arguments are indexed by the shard's sentence pairs.
    """
    rows = np.empty(len(occurrences), np.int32)
    sort_keys = np.empty(len(occurrences), np.int64)
    output_count = 0
    pair = 0
    for occurrence in occurrences:
        while token_offsets[pair + 1] <= occurrence.token:
            pair += 1
        position = np.int64(first_positions[pair]) + occurrence.token - token_offsets[pair]
        # Branch-free: always write, and advance only if the key has a row.
        rows[output_count] = slots[_find_slot(slots, row_keys, occurrence.key)]
        sort_keys[output_count] = np.int64(penalties[pair]) << _POSITION_BITS | position
        output_count += rows[output_count] >= 0
    return rows[:output_count], sort_keys[:output_count]
