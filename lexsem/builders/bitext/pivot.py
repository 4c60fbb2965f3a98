"""Stage 5 of a build: two entries that share translations are paraphrases (Bannard & Callison-Burch 2005)."""

from typing import Any, NamedTuple

import numpy as np

from lexsem.builders.bitext.counts import CorpusCounts
from lexsem.builders.bitext.records import decode_locations, is_exact_pivot
from lexsem.kernels.arrays import compute_offsets
from lexsem.kernels.compilation import compile_inline, compile_kernel
from lexsem.text.corpus import Corpus
from lexsem.text.pos import ADVERB, COARSE_TAGS, NOUN, VERB

_MAX_CANDIDATE_COUNT = 120  # for each entry
# Candidates are pruned by `root_sum` divided by this power of the target's count.
PRUNING_COUNT_EXPONENT = 0.25
_LANGUAGE_MASK_BITS = 64

_NOUN_POS = COARSE_TAGS.index(NOUN)
_VERB_POS = COARSE_TAGS.index(VERB)
_ADVERB_POS = COARSE_TAGS.index(ADVERB)

# The evidence for a source entry e1 and a target entry e2. The sums are over the stemmed pivots f that they share,
# with c1 = c(e1, f), c2 = c(e2, f) and c = c(f).
EVIDENCE_RECORD = np.dtype(
    [
        ("source", "i4"),
        ("target", "i4"),
        ("joint_count", "f4"),  # c1 c2 / c: see `compute_pivot_probability`
        ("root_sum", "f4"),  # sqrt(c1 c2 / c): many pivots outweigh one frequent pivot
        ("repeated_link_count", "f4"),  # min(c1, c2) - 1: a link that occurs once may be an alignment error
        ("pivot_count", "f4"),
        ("cosine_sum", "f4"),  # sqrt(c1 c2): divided by sqrt(c(e1) c(e2)), the cosine of the translation vectors
        ("mutual_sum", "f4"),  # min(c1, c2)² / c: high only if f is a frequent translation of both
        ("max_root", "f4"),  # the largest term of `root_sum`: a foreign homonym gives one pivot and no others
        ("exact_root_sum", "f4"),  # this field and the next are over the exact pivots instead
        ("exact_pivot_count", "f4"),
        ("language_mask", "u8"),  # a bit for each language of the pivots
        ("shared_word_count", "i4"),  # the words that the two lemmas have in common
    ]
)


class EntryTable(NamedTuple):
    """Columns with a value for each entry. The words of entry k's lemma are `word_ids[offsets[k]:offsets[k + 1]]`."""

    counts: np.ndarray
    pos: np.ndarray  # indices into COARSE_TAGS
    is_name: np.ndarray
    language_masks: np.ndarray  # a bit for each language of its translations
    offsets: np.ndarray
    word_ids: np.ndarray

    def compute_phrase_mask(self) -> np.ndarray:
        """Return whether each entry has more than one word."""
        return np.diff(self.offsets) > 1


class PivotTable(NamedTuple):
    """Columns with a value for each pivot. The records of pivot k are `translations[offsets[k]:offsets[k + 1]]`."""

    offsets: np.ndarray
    counts: np.ndarray
    languages: np.ndarray  # indices into `CorpusCounts.languages`
    is_exact: np.ndarray
    translations: np.ndarray


def compute_pivot_probability(evidence: np.ndarray, entries: EntryTable) -> np.ndarray:
    """Return the pivot probability of each target e2, given its source e1 (Bannard & Callison-Burch 2005).

    p(e2|e1) = Σ_f p(e2|f) p(f|e1) = (Σ_f c(e1, f) c(e2, f) / c(f)) / c(e1), where f ranges over the foreign phrases.
    """
    return evidence["joint_count"] / entries.counts[evidence["source"]]


def save_tables(counts: CorpusCounts) -> None:
    """Save the `PivotTable`, the `EntryTable`, and the entries' `lemmas` and `words`, for later tasks to load."""
    pivot_records = counts.load_array("pivots")
    shard_indices, _, _ = decode_locations(pivot_records["location"])
    pivots = PivotTable(
        offsets=compute_offsets(pivot_records["entry_count"]),
        counts=pivot_records["count"].astype(np.float32),
        languages=counts.get_shard_languages()[shard_indices],
        is_exact=is_exact_pivot(pivot_records["location"]),
        translations=counts.load_array("translations"),
    )
    counts.save_columns("pivot table", pivots)

    entry_records = counts.load_array("entries")
    most_frequent_forms = counts.load_array("forms")[compute_offsets(entry_records["form_count"])[:-1]]
    lemmas = counts.read_phrases(most_frequent_forms["location"], "text", most_frequent_forms["head"])
    lemma_words = Corpus.from_lines(lemmas, tokenized=True)
    language_bits = np.uint64(1) << (pivots.languages % _LANGUAGE_MASK_BITS).astype(np.uint64)
    language_masks = np.zeros(len(entry_records), np.uint64)
    np.bitwise_or.at(
        language_masks, pivots.translations["entry"], np.repeat(language_bits, pivot_records["entry_count"])
    )
    entries = EntryTable(
        counts=entry_records["count"].astype(np.float32),
        pos=most_frequent_forms["pos"].copy(),
        is_name=most_frequent_forms["is_name"].copy(),
        language_masks=language_masks,
        offsets=lemma_words.offsets,
        word_ids=lemma_words.ids,
    )
    counts.save_words("lemmas", lemmas)
    counts.save_words("words", lemma_words.words)
    counts.save_columns("entry table", entries)


def load_entry_table(counts: CorpusCounts) -> EntryTable:
    """Memory-map the build's table of English entries."""
    return counts.load_columns("entry table", EntryTable)


def load_pivot_table(counts: CorpusCounts) -> PivotTable:
    """Memory-map the build's table of foreign pivot phrases."""
    return counts.load_columns("pivot table", PivotTable)


@compile_kernel
def transpose_pivot_table(pivots: PivotTable, start: int, end: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the translations of the entries from `start` to `end`: offsets by entry, pivot indices and pair counts."""
    # A counting sort. The offsets are shifted by one, so that each is its entry's write cursor and ends as its end.
    offsets = np.zeros(end - start + 2, np.int64)
    for translation in pivots.translations:
        if start <= translation.entry < end:
            offsets[translation.entry - start + 2] += 1
    offsets = np.cumsum(offsets)
    pivot_indices = np.empty(offsets[-1], np.int32)
    pair_counts = np.empty(offsets[-1], np.float32)
    for pivot in range(len(pivots.counts)):
        for index in range(pivots.offsets[pivot], pivots.offsets[pivot + 1]):
            translation = pivots.translations[index]
            if start <= translation.entry < end:
                cursor = offsets[translation.entry - start + 1]
                pivot_indices[cursor] = pivot
                pair_counts[cursor] = translation.count
                offsets[translation.entry - start + 1] = cursor + 1
    return offsets[:-1], pivot_indices, pair_counts


@compile_kernel
def compute_evidence(pivots: PivotTable, entries: EntryTable, start: int, end: int) -> np.ndarray:
    """Return an `EVIDENCE_RECORD` for the best candidates of each entry from `start` to `end`, grouped by source.

    A candidate shares a pivot with the source, and has its part of speech.
    """
    offsets, pivot_indices, pair_counts = transpose_pivot_table(pivots, start, end)
    evidence = np.empty((end - start) * _MAX_CANDIDATE_COUNT, EVIDENCE_RECORD)
    evidence_count = 0
    candidates = np.empty(len(entries.pos), EVIDENCE_RECORD)
    candidate_by_target = np.full(len(entries.pos), -1, np.int32)
    translations = pivots.translations
    entry_pos = entries.pos
    for source in range(start, end):
        candidate_count = 0
        for index in range(offsets[source - start], offsets[source - start + 1]):
            pivot = pivot_indices[index]
            source_count = pair_counts[index]
            pivot_translations = translations[pivots.offsets[pivot] : pivots.offsets[pivot + 1]]
            if entry_pos[source] >= _ADVERB_POS and _is_noun_pivot(pivot_translations, entry_pos, entry_pos[source]):
                continue
            pivot_count = pivots.counts[pivot]
            language_bit = np.uint64(1) << np.uint64(pivots.languages[pivot] % _LANGUAGE_MASK_BITS)
            for translation in pivot_translations:
                target = translation.entry
                if entry_pos[target] != entry_pos[source]:
                    continue
                if candidate_by_target[target] < 0:
                    candidate_by_target[target] = candidate_count
                    _initialize_evidence(candidates[candidate_count], source, target)
                    candidate_count += 1
                candidate = candidates[candidate_by_target[target]]
                if pivots.is_exact[pivot]:
                    candidate.exact_root_sum += np.sqrt(source_count * translation.count / pivot_count)
                    candidate.exact_pivot_count += 1
                else:
                    _add_stemmed_pivot(candidate, source_count, translation.count, pivot_count, language_bit)
        for candidate in candidates[:candidate_count]:
            candidate_by_target[candidate.target] = -1
        evidence_count += _copy_best_candidates(candidates[:candidate_count], entries, evidence[evidence_count:])
    return evidence[:evidence_count]


@compile_inline
def _initialize_evidence(evidence: Any, source: int, target: int) -> None:
    """Set the entries of an `EVIDENCE_RECORD`, and set its sums to zero."""
    evidence.source = source
    evidence.target = target
    evidence.joint_count = 0
    evidence.root_sum = 0
    evidence.repeated_link_count = 0
    evidence.pivot_count = 0
    evidence.cosine_sum = 0
    evidence.mutual_sum = 0
    evidence.max_root = 0
    evidence.exact_root_sum = 0
    evidence.exact_pivot_count = 0
    evidence.language_mask = 0


@compile_inline
def _add_stemmed_pivot(
    evidence: Any, source_count: float, target_count: float, pivot_count: float, language_bit: np.uint64
) -> None:
    """Add the terms of one pivot f to an `EVIDENCE_RECORD`. The counts are c(e1, f), c(e2, f) and c(f)."""
    joint_count = source_count * target_count / pivot_count
    smaller_count = min(source_count, target_count)
    evidence.joint_count += joint_count
    evidence.root_sum += np.sqrt(joint_count)
    evidence.repeated_link_count += smaller_count - 1
    evidence.pivot_count += 1
    evidence.cosine_sum += np.sqrt(source_count * target_count)
    evidence.mutual_sum += smaller_count**2 / pivot_count
    evidence.max_root = max(evidence.max_root, np.sqrt(joint_count))
    evidence.language_mask |= language_bit


@compile_kernel
def _is_noun_pivot(translations: np.ndarray, entry_pos: np.ndarray, source_pos: int) -> bool:
    """Return whether a pivot's `translations` are nouns at least as often as they have the part of speech `source_pos`.

    A bare noun does not determine the preposition, so it would make "in the house" a paraphrase of "from home".
    """
    noun_count = 0.0
    source_pos_count = 0.0
    for translation in translations:
        if entry_pos[translation.entry] == _NOUN_POS:
            noun_count += translation.count
        if entry_pos[translation.entry] == source_pos:
            source_pos_count += translation.count
    return noun_count >= source_pos_count


@compile_kernel
def _copy_best_candidates(candidates: np.ndarray, entries: EntryTable, output: np.ndarray) -> int:
    """Copy up to `_MAX_CANDIDATE_COUNT` of one source's `candidates` to `output`, and return how many.

    A pair is dropped if one phrase only adds words to the other ("bright", "very bright"). Verbs with different first
    words are the exception ("look", "take a look").
    """
    scores = np.zeros(len(candidates), np.float32)
    offsets, word_ids = entries.offsets, entries.word_ids
    for index, candidate in enumerate(candidates):
        source_start, source_end = offsets[candidate.source], offsets[candidate.source + 1]
        target_start, target_end = offsets[candidate.target], offsets[candidate.target + 1]
        shared_word_count = 0
        for source_word in range(source_start, source_end):
            for target_word in range(target_start, target_end):
                if word_ids[source_word] == word_ids[target_word]:
                    shared_word_count += 1
        candidate.shared_word_count = shared_word_count
        shorter_length = min(source_end - source_start, target_end - target_start)
        has_light_verb = entries.pos[candidate.source] == _VERB_POS and word_ids[source_start] != word_ids[target_start]
        if shared_word_count < shorter_length or has_light_verb:
            scores[index] = candidate.root_sum / entries.counts[candidate.target] ** PRUNING_COUNT_EXPONENT

    # All candidates that tie at the threshold are dropped, so that their order does not matter.
    threshold_index = len(scores) - _MAX_CANDIDATE_COUNT - 1
    threshold = np.partition(scores, threshold_index)[threshold_index] if threshold_index >= 0 else 0
    output_count = 0
    for selected_index in np.flatnonzero(scores > threshold):
        output[output_count] = candidates[selected_index]
        output_count += 1
    return output_count
