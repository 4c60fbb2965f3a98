"""Prunes and scores candidate pairs, and selects those that a pack stores."""

from typing import NamedTuple

import numpy as np

from lexsem.builders.bitext.pivot import EntryTable
from lexsem.builders.scoring import prediction
from lexsem.builders.scoring.features import FeatureExtractor, argsort_by_source, compute_group_ranks
from lexsem.kernels.threads import split_by_weight
from lexsem.pack.tables.ppdb_format import EXCLUSION, SUBSTITUTABLE_RELATIONS
from lexsem.text.pos import ADVERB, COARSE_TAGS

SCORED_PAIR_RECORD = np.dtype([("source", "u4"), ("target", "u4"), ("score", "f4"), ("relation", "u1")])

# How many of the best paraphrases of a word, and of a phrase, are kept regardless of their score.
_WORD_GUARANTEED_COUNT = 10
_PHRASE_GUARANTEED_COUNT = 1
# Phrases score below words, so a word's nth best phrase gets a rank of at most n times this.
_PHRASE_RANK_INTERVAL = 4
_PAIRS_PER_BATCH = 20_000  # so that the features fit in the CPU cache


class Limits(NamedTuple):
    """The options of `build` that limit the size of a pack."""

    min_count: int
    min_score: float
    top: int


def prune_evidence(evidence: np.ndarray, entries: EntryTable, min_count: int) -> np.ndarray:
    """Return `evidence` without the pairs that are not worth scoring.

    In a large corpus, a single shared link with a phrase is a coincidence. Variants of one phrase ("big problem",
    "large problem") are very numerous, and adverbial ones ("at my office", "to my office") are wrong.
    """
    is_phrase = entries.compute_phrase_mask()
    sources, targets = evidence["source"], evidence["target"]
    shared_link_counts = evidence["pivot_count"] + evidence["repeated_link_count"]
    is_rare_phrase = (is_phrase[sources] | is_phrase[targets]) & (shared_link_counts < min_count - 1)
    is_variant = evidence["shared_word_count"] > 0
    is_adverb_or_other = entries.pos[sources] >= COARSE_TAGS.index(ADVERB)
    is_poor_variant = is_variant & ((shared_link_counts < 2 * min_count - 1) | is_adverb_or_other)
    return evidence[~(is_rare_phrase | is_poor_variant)]


def score_pairs(evidence: np.ndarray, extractor: FeatureExtractor) -> np.ndarray:
    """Return a `SCORED_PAIR_RECORD` for each pair in `evidence`, which is sorted by source."""
    pairs = np.empty(len(evidence), SCORED_PAIR_RECORD)
    pairs["source"] = evidence["source"]
    pairs["target"] = evidence["target"]
    # A source's candidates stay in one batch, because a feature compares them with their mean.
    source_offsets = np.append(np.flatnonzero(compute_group_ranks(evidence["source"]) == 0), len(evidence))
    for start, end in split_by_weight(source_offsets, _PAIRS_PER_BATCH):
        batch = slice(source_offsets[start], source_offsets[end])
        features = prediction.add_logit_features(extractor.compute_features(evidence[batch]))
        probabilities = prediction.predict_class_probabilities(features)
        pairs["score"][batch] = prediction.compute_scores(features)
        pairs["relation"][batch] = prediction.select_relations(features, probabilities)
    return pairs


def select_best_pairs(pairs: np.ndarray, entries: EntryTable, limits: Limits) -> np.ndarray:
    """Return up to `limits.top` pairs for each source, best first. Past the best few, they need `limits.min_score`.

    Substitutes are ranked among themselves, so that antonyms and related words do not displace them. Those are kept,
    with their relation, if they score high enough.
    """
    is_phrase = entries.compute_phrase_mask()
    pairs = pairs[np.argsort(pairs["target"], kind="stable")]  # breaks ties
    pairs = pairs[argsort_by_source(pairs["source"], pairs["score"])]
    sources = pairs["source"]
    is_substitute = np.isin(pairs["relation"], SUBSTITUTABLE_RELATIONS)
    ranks = compute_group_ranks(sources)
    ranks[is_substitute] = compute_group_ranks(sources[is_substitute])

    word_to_phrase = np.flatnonzero(is_substitute & is_phrase[pairs["target"]] & ~is_phrase[sources])
    reserved_ranks = _PHRASE_RANK_INTERVAL * (compute_group_ranks(sources[word_to_phrase]) + 1)
    ranks[word_to_phrase] = np.minimum(ranks[word_to_phrase], reserved_ranks)

    guaranteed_counts = np.where(is_phrase[sources], _PHRASE_GUARANTEED_COUNT, _WORD_GUARANTEED_COUNT)
    is_guaranteed = (ranks < guaranteed_counts) & (is_substitute | (pairs["relation"] == EXCLUSION))
    return pairs[(ranks < limits.top) & (is_guaranteed | (pairs["score"] >= limits.min_score))]
