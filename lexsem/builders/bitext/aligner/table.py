"""The translation table: a count for each English and foreign stem that occur together in a sentence pair.

A sentence pair is a grid of cells, with a row for each English piece and a column for each foreign one. A slot is an
index into the counts. Each cell's slot is computed once, for both directions and all iterations. Visiting the rows in
order of English stem needs no hashing, and makes the slots of each stem contiguous.
"""

from typing import NamedTuple

import numpy as np

from lexsem.builders.bitext.aligner.side import Side
from lexsem.kernels.arrays import compute_offsets
from lexsem.kernels.compilation import compile_kernel
from lexsem.kernels.simd import prefetch_element
from lexsem.kernels.threads import get_core_count, map_in_threads, split_by_weight

_CELLS_PER_BATCH = 2_000_000
_PREFETCH_DISTANCE = 16  # in links
_SLOT_BLOCK_BITS = 6  # threads own blocks of 64 slots, so that they do not write to the same cache lines
_SAME_SPELLING_PRIOR = 1.0  # a pseudo-count for names, numbers and cognates
_INITIAL_ROW_WEIGHT = 3.5  # divided by the length of the longer sentence
_MIN_COUNT_SUM = 1e-30

# A node in a linked list of word pairs. Node 0 is unused, and marks the end of a list.
_WORD_PAIR_NODE = np.dtype([("key", "i8"), ("count", "f4"), ("next", "i4")])
# An English piece's row of cells. It holds all that would be a cache miss when rows are visited in order of stem.
_GRID_ROW = np.dtype(
    [
        ("first_cell", "i8"),
        ("foreign_start", "i4"),
        ("stem", "u2"),
        ("width", "i2"),
        ("relative_position", "f4"),  # in the English sentence, from 0 to 1
        ("weight", "f4"),
    ]
)


class TranslationTable(NamedTuple):
    """The counts of pairs of stems, and the slot of every cell in the corpus."""

    cell_offsets: np.ndarray  # by sentence pair, into `cell_slots`
    cell_slots: np.ndarray  # by cell, relative to the first slot of its English stem
    slot_offsets: np.ndarray  # by English stem, into `counts`
    counts: np.ndarray  # by slot
    same_spelling_slots: np.ndarray  # the slots whose two stems are spelled the same


class ExpectedLinks(NamedTuple):
    """The weighted links of one iteration."""

    offsets: np.ndarray  # by sentence pair, into the other arrays
    english_pieces: np.ndarray
    foreign_pieces: np.ndarray
    slots: np.ndarray
    weights: np.ndarray  # the link's expected count
    word_pair_counts: np.ndarray  # the sum of `weights` over all links between the same two words


def create_table(english: Side, foreign: Side) -> TranslationTable:
    """Assign a slot to every cell, and initialize the counts from co-occurrence near the diagonal."""
    cell_offsets = compute_offsets(np.diff(english.offsets) * np.diff(foreign.offsets))
    cell_slots = np.empty(cell_offsets[-1], np.uint16)
    stem_count = len(english.stem_hashes)
    stem_slot_counts = np.zeros(stem_count, np.int64)
    same_spelling_slots = np.full(stem_count, -1)
    row_offsets = compute_offsets(np.bincount(english.word_stems, english.word_counts))
    rows, stem_cell_counts = _sort_rows_by_stem(english, foreign, cell_offsets, row_offsets.copy())
    foreign_stem_counts = np.bincount(foreign.word_stems, foreign.word_counts).astype(np.float32)

    def assign_batch(stem_range: tuple[int, int]) -> np.ndarray:
        start, end = stem_range
        batch_rows = rows[row_offsets[start] : row_offsets[end]]
        return _assign_slots(
            batch_rows, english, foreign, foreign_stem_counts, cell_slots, stem_slot_counts, same_spelling_slots
        )

    stem_ranges = split_by_weight(compute_offsets(stem_cell_counts), _CELLS_PER_BATCH)
    counts = np.concatenate(list(map_in_threads(assign_batch, stem_ranges)))
    slot_offsets = compute_offsets(stem_slot_counts)
    absolute_slots = (slot_offsets[:-1] + same_spelling_slots)[same_spelling_slots >= 0]
    counts[absolute_slots] += _SAME_SPELLING_PRIOR
    return TranslationTable(cell_offsets, cell_slots, slot_offsets, counts, absolute_slots)


def update_counts(table: TranslationTable, english: Side, foreign: Side, links: ExpectedLinks) -> None:
    """Replace `table.counts` by the sums of the weights of `links`, and fill `links.word_pair_counts`."""
    table.counts[:] = 0
    table.counts[table.same_spelling_slots] = _SAME_SPELLING_PRIOR
    list_heads = np.zeros(len(table.counts), np.int32)
    partition_count = 1 << (get_core_count().bit_length() - 1)  # rounded down to a power of two

    def count_partition(partition: int) -> None:
        _count_links(table.counts, list_heads, english.word_ids, foreign.word_ids, links, partition, partition_count)

    list(map_in_threads(count_partition, range(partition_count)))


@compile_kernel
def _count_links(
    counts: np.ndarray,
    list_heads: np.ndarray,
    english_word_ids: np.ndarray,
    foreign_word_ids: np.ndarray,
    links: ExpectedLinks,
    partition: int,
    partition_count: int,
) -> None:
    """Sum the weights of the links in one partition of the slots, by slot and by word pair.

    Each sum is made by one thread in one order, so it does not depend on the number of cores. For each slot,
    `list_heads` has the first node of a short linked list of the word pairs that have its two stems.
    """
    partition_links = _select_partition(links.slots, partition, partition_count)
    link_count = len(partition_links)
    nodes = np.empty(link_count + 1, _WORD_PAIR_NODE)
    node_count = 1
    link_nodes = np.empty(link_count, np.int32)
    for index, link in enumerate(partition_links):
        far_slot = links.slots[partition_links[min(index + 2 * _PREFETCH_DISTANCE, link_count - 1)]]
        near_slot = links.slots[partition_links[min(index + _PREFETCH_DISTANCE, link_count - 1)]]
        prefetch_element(counts, far_slot)
        prefetch_element(list_heads, far_slot)
        prefetch_element(nodes, list_heads[near_slot])

        slot = links.slots[link]
        key = english_word_ids[links.english_pieces[link]] << 32 | foreign_word_ids[links.foreign_pieces[link]]
        counts[slot] += links.weights[link]
        node = list_heads[slot]
        while node and nodes[node].key != key:
            node = nodes[node].next
        if not node:
            node = node_count
            node_count += 1
            nodes[node].key = key
            nodes[node].count = 0
            nodes[node].next = list_heads[slot]
            list_heads[slot] = node
        nodes[node].count += links.weights[link]
        link_nodes[index] = node
    for index, link in enumerate(partition_links):
        links.word_pair_counts[link] = nodes[link_nodes[index]].count


@compile_kernel
def _select_partition(slots: np.ndarray, partition: int, partition_count: int) -> np.ndarray:
    """Return the indices of the `slots` that belong to `partition`. `partition_count` is a power of two."""
    indices = np.empty(len(slots) + 1, np.int32)
    index_count = 0
    for index, slot in enumerate(slots):  # branch-free: always write, and advance only on a match
        indices[index_count] = index
        index_count += ((slot >> _SLOT_BLOCK_BITS) & (partition_count - 1)) == partition
    return indices[:index_count]


@compile_kernel
def _sort_rows_by_stem(
    english: Side, foreign: Side, cell_offsets: np.ndarray, next_rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the grid rows in order of English stem, and each stem's number of cells.

    This is a counting sort. `next_rows` must hold each stem's offset in the result, and is overwritten.
    """
    rows = np.empty(len(english.word_ids), _GRID_ROW)
    stem_cell_counts = np.zeros(len(next_rows) - 1, np.int64)
    for sentence in range(len(cell_offsets) - 1):
        english_start, foreign_start = english.offsets[sentence], foreign.offsets[sentence]
        height = english.offsets[sentence + 1] - english_start
        width = foreign.offsets[sentence + 1] - foreign_start
        for i in range(height):
            stem = english.stem_ids[english_start + i]
            row = rows[next_rows[stem]]
            next_rows[stem] += 1
            stem_cell_counts[stem] += width
            row.first_cell = cell_offsets[sentence] + i * width
            row.foreign_start = foreign_start
            row.stem = stem
            row.width = width
            row.relative_position = (i + 0.5) / height
            row.weight = _INITIAL_ROW_WEIGHT / max(height, width)
    return rows, stem_cell_counts


@compile_kernel
def _assign_slots(
    rows: np.ndarray,
    english: Side,
    foreign: Side,
    foreign_stem_counts: np.ndarray,
    cell_slots: np.ndarray,
    stem_slot_counts: np.ndarray,
    same_spelling_slots: np.ndarray,
) -> np.ndarray:
    """Assign slots to the cells of `rows`, which are sorted by stem, and return the slots' initial counts.

    The last three arguments are outputs. Their slots are relative to the first slot of the English stem. An initial
    count measures how often two stems co-occur near the diagonal. It is squared, as agreement would sharpen it.
    """
    counts = np.empty(rows["width"].sum(), np.float32)
    first_slot = 0
    # The state of the current English stem:
    slot_by_foreign_stem = np.full(len(foreign_stem_counts), -1, np.int32)
    foreign_stem_by_slot = np.empty(len(foreign_stem_counts) + 1, np.uint16)
    cooccurrences = np.zeros(len(foreign_stem_counts), np.float32)
    slot_count = 0
    row_count = 0
    for row_index, row in enumerate(rows):
        # Local copies, so that the inner loop does not reload the fields after each store.
        row_position = row.relative_position
        row_weight = row.weight
        foreign_start = row.foreign_start
        first_cell = row.first_cell
        column_step = np.float32(1) / np.float32(row.width)
        for j in range(row.width):
            foreign_stem = foreign.stem_ids[np.uint64(foreign_start + j)]
            # Branch-free: always write the next slot, and advance only if the stem is new.
            foreign_stem_by_slot[np.uint64(slot_count)] = foreign_stem
            is_new = slot_by_foreign_stem[foreign_stem] < 0
            slot = slot_count if is_new else slot_by_foreign_stem[foreign_stem]
            slot_by_foreign_stem[foreign_stem] = slot
            slot_count += is_new
            cell_slots[np.uint64(first_cell + j)] = slot
            closeness = np.float32(1) - abs(row_position - (np.float32(j) + np.float32(0.5)) * column_step)
            cooccurrences[foreign_stem] += row_weight * (closeness * closeness) * (closeness * closeness)
        row_count += 1
        stem = row.stem
        if row_index + 1 < len(rows) and rows[row_index + 1].stem == stem:
            continue

        # This was the stem's last row: write its counts, scaled to sum to its frequency, and reset the state.
        count_sum = 0.0
        for slot, foreign_stem in enumerate(foreign_stem_by_slot[:slot_count]):
            counts[first_slot + slot] = cooccurrences[foreign_stem] ** 2 / foreign_stem_counts[foreign_stem]
            count_sum += counts[first_slot + slot]
            cooccurrences[foreign_stem] = 0
            slot_by_foreign_stem[foreign_stem] = -1
            if foreign.stem_hashes[foreign_stem] == english.stem_hashes[stem]:
                same_spelling_slots[stem] = slot
        counts[first_slot : first_slot + slot_count] *= row_count / max(count_sum, _MIN_COUNT_SUM)
        stem_slot_counts[stem] = slot_count
        first_slot += slot_count
        slot_count = 0
        row_count = 0
    return counts[:first_slot].copy()
