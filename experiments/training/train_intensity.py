"""Writes the starter pack's `patterns` and `adjectives` parts. Nothing here reads a gold scale or answer.

The first run spends about fifteen minutes of two cores on the masked language model.
"""

import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

import lexsem
from experiments.labels.pairs import is_reserved
from experiments.support.common import print_table
from experiments.support.paths import RESOURCE_DIRECTORY
from experiments.training import adjective_list, intensity_scores, masked_model
from experiments.training.saving import record_starter_parts
from lexsem.builders.patterns.mining import MatchCounts, count_text, write_patterns
from lexsem.builders.patterns.scan import select_matchable_words
from lexsem.components import Components
from lexsem.intensity import fusion
from lexsem.intensity.patterns import count_ordered_matches
from lexsem.intensity.polarity import compute_agreement
from lexsem.intensity.profiles import compute_profiles
from lexsem.intensity.sources import SOURCES
from lexsem.io.discovery import find_sources
from lexsem.kernels.arrays import narrow_dtype
from lexsem.pack import Pack
from lexsem.pack.tables.adjectives import LEANING_UNIT
from lexsem.pack.tables.patterns import (
    COLUMN_COUNT,
    EXTREME_COLUMN,
    GRADING_COLUMN,
    PATTERNS,
    TOTAL_COLUMN,
    WEAK_STRONG_PATTERNS,
)
from lexsem.pack.writer import write_pack
from lexsem.text.morphology import detect_degree

OUTPUT_DIRECTORY = RESOURCE_DIRECTORY / "starter"

_INT8_MAX = 127
_USAGE_UNITS_PER_DOUBLING = 8
_MIN_GRADABILITY = -2.3  # a log probability
_MIN_GRADABLE_ADJECTIVE_FRACTION = 0.15
_MIN_DEGREE_ADVERB_RATE = 0.01
_MIN_SAME_HALF_AGREEMENT = 0.7
_SHRINKAGE = 0.15


class MinedPatterns(NamedTuple):
    """The adjectives that the scan can match, their counts and matches, and the metadata of the corpus files."""

    adjectives: list[str]
    word_counts: np.ndarray
    match_counts: MatchCounts
    source_metadata: list[dict[str, Any]]


class AdjectiveFeatures(NamedTuple):
    """The content of the `adjectives` part, before quantization. `leanings` has a row for each of `anchor_indices`."""

    words: list[str]
    scores: np.ndarray
    directions: np.ndarray
    anchor_indices: np.ndarray
    leanings: np.ndarray
    usage: np.ndarray
    adverb_weights: dict[str, float]


def mine_english_text(words: list[str]) -> MinedPatterns:
    """Count the adjectives `words` and their pattern matches in the starter pack's English text."""
    adjectives = select_matchable_words(words)
    sources = find_sources(adjective_list.prepare_english_text())
    word_counts, match_counts = count_text(sources, adjectives, lexsem.Report())
    source_metadata = [source.get_metadata() for source in adjective_list.find_corpus_sources()]
    return MinedPatterns(adjectives, word_counts, match_counts, source_metadata)


def fit_adjective_features(words: list[str], patterns: MinedPatterns) -> AdjectiveFeatures:
    """Fit all the features of the sorted adjectives `words`."""
    word_counts = np.zeros((len(words), COLUMN_COUNT), int)
    word_counts[np.searchsorted(words, patterns.adjectives)] = patterns.word_counts
    evidence = intensity_scores.TemplateEvidence(words)
    valence = intensity_scores.fit_valence(evidence)
    directions = intensity_scores.fit_directions(evidence, valence)
    strength, leanings = intensity_scores.fit_strength(evidence, directions)
    extremeness = intensity_scores.fit_extremeness(words, word_counts)
    return AdjectiveFeatures(
        words=words,
        scores=np.column_stack([strength, extremeness, valence]),
        directions=directions,
        anchor_indices=evidence.anchor_indices,
        leanings=leanings,
        usage=compute_usage(words, word_counts, intensity_scores.compute_gradability(evidence)),
        adverb_weights=lexsem.load().jjgraph.weights,
    )


def compute_usage(words: list[str], word_counts: np.ndarray, gradability: np.ndarray) -> np.ndarray:
    """Return 8 log2 of each word's count as an adjective, or 0 if neither the model nor the text shows it gradable."""
    adjective_fractions = np.array([adjective_list.compute_adjective_fraction(word) for word in words])
    adjective_counts = np.array([adjective_list.load_pos_counts()[word].sum() for word in words]) * adjective_fractions
    adverb_counts = word_counts[:, EXTREME_COLUMN] + word_counts[:, GRADING_COLUMN]
    is_gradable_by_model = (gradability > _MIN_GRADABILITY) & (adjective_fractions > _MIN_GRADABLE_ADJECTIVE_FRACTION)
    is_gradable_by_text = adverb_counts > 1 + _MIN_DEGREE_ADVERB_RATE * word_counts[:, TOTAL_COLUMN]
    usage = _USAGE_UNITS_PER_DOUBLING * np.log2(1 + adjective_counts + adverb_counts)
    return np.where(is_gradable_by_model | is_gradable_by_text, usage, 0).astype(np.uint8)


def collect_fusion_examples(
    pack_directory: Path, patterns: MinedPatterns
) -> tuple[list[dict[str, float]], list[float]]:
    """Return the features and the sample weight of each match that joins two words on the same half of a scale.

    The features are for the weaker word, then the stronger. A match is left out of its own pattern feature.
    """
    resources = Components(Pack(pack_directory)).intensity_resources
    examples = []
    sample_weights = []
    for (first_index, second_index, pattern_index), frequency in patterns.match_counts.items():
        pair = [patterns.adjectives[first_index], patterns.adjectives[second_index]]
        if PATTERNS[pattern_index] not in WEAK_STRONG_PATTERNS:
            pair.reverse()
        if first_index == second_index or is_reserved(*pair):
            continue
        profiles = compute_profiles(resources, pair)
        if compute_agreement(resources, profiles)[0, 1] > _MIN_SAME_HALF_AGREEMENT:
            example = {
                name: feature.scores[0, 1] for name, feature in fusion.compute_features(resources, profiles).items()
            }
            counts = count_ordered_matches(resources.patterns.find_matches(pair), word_count=2)
            example["patterns"] = fusion.compute_log_ratio(counts[0, 1] - 1, counts[1, 0])
            examples.append(example)
            sample_weights.append(frequency / counts[0, 1] ** 0.5)
    return examples, sample_weights


def fit_source_weights(examples: list[dict[str, float]], sample_weights: list[float]) -> dict[str, float]:
    """Fit the weight of each source by logistic regression, with each example's reverse as a negative example.

    A few hundred examples cannot separate the weaker sources, so no weight may be negative, and each is shrunk a
    little towards the weight that its source gets alone.
    """
    positive_features = np.array([list(example.values()) for example in examples])
    features = np.vstack([positive_features, -positive_features])
    labels = np.repeat([1, 0], len(examples))

    def fit_coefficients(columns: list[int]) -> np.ndarray:
        model = LogisticRegression(fit_intercept=False)
        return model.fit(features[:, columns], labels, np.tile(sample_weights, 2)).coef_[0]

    all_columns = list(range(features.shape[1]))
    univariate_weights = np.concatenate([fit_coefficients([column]) for column in all_columns])
    joint_weights = fit_coefficients(all_columns)
    weights = (1 - _SHRINKAGE) * joint_weights.clip(0) + _SHRINKAGE * univariate_weights.clip(0)
    return dict(zip(examples[0], weights.round(3).tolist(), strict=True))


def write_parts(
    pack_directory: Path, patterns: MinedPatterns, features: AdjectiveFeatures, source_weights: dict[str, float]
) -> None:
    """Add the `patterns` and `adjectives` parts to the pack in `pack_directory`, which may be new."""
    scaled_directions = _INT8_MAX * features.directions / np.abs(features.directions).max(axis=1)[:, None]
    scaled_leanings = features.leanings / LEANING_UNIT
    with write_pack(pack_directory, None, add=True) as pack:
        part = pack.create_part("patterns", patterns.source_metadata, {"ngrams": False})
        write_patterns(part, patterns.adjectives, patterns.word_counts, patterns.match_counts)

        settings = {"encoders": [masked_model.BASE_MODEL, masked_model.LARGE_MODEL], "weights": source_weights}
        part = pack.create_part("adjectives", [], settings)
        part.add_strings("words", features.words)
        part.add_array("scores", features.scores.astype(np.float16))
        part.add_array("directions", scaled_directions.round().astype(np.int8))
        part.add_array("leaning_rows", narrow_dtype(features.anchor_indices))
        part.add_array("leanings", scaled_leanings.round().clip(-_INT8_MAX, _INT8_MAX).astype(np.int8))
        part.add_array("usage", features.usage)
        part.add_strings("adverbs", features.adverb_weights)
        part.add_array("adverb_weights", np.array(list(features.adverb_weights.values()), np.float32))
        part.counts |= {"adjectives": len(features.words), "adverbs": len(features.adverb_weights)}


def is_positive_degree(adjective: str) -> bool:
    """Return whether `adjective` is neither a comparative nor a superlative."""
    _, degree = detect_degree(adjective)
    return degree == 0


def main() -> None:
    words = [word for word in adjective_list.select_adjectives() if is_positive_degree(word)]
    patterns = mine_english_text(words)
    features = fit_adjective_features(words, patterns)
    # The source weights are fitted to features that are read from a pack, so a temporary one is written first.
    # The pack format requires weights, but the features do not depend on them.
    with tempfile.TemporaryDirectory() as temporary_directory:
        write_parts(Path(temporary_directory), patterns, features, source_weights=dict.fromkeys(SOURCES, 0.0))
        examples, sample_weights = collect_fusion_examples(Path(temporary_directory), patterns)
    source_weights = fit_source_weights(examples, sample_weights)
    print_table(f"Weights, from {len(examples)} kinds of match", list(source_weights), [source_weights.values()], 3)
    write_parts(OUTPUT_DIRECTORY, patterns, features, source_weights)
    record_starter_parts("patterns", "adjectives")


if __name__ == "__main__":
    main()
