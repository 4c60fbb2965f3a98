"""The sources of intensity evidence. To add one, write a function of this signature and register it in `SOURCES`."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from lexsem.errors import UsageError
from lexsem.intensity.patterns import compute_score_pat
from lexsem.intensity.profiles import Profiles
from lexsem.intensity.resources import IntensityResources
from lexsem.models.network import compute_sigmoid
from lexsem.pack.tables.patterns import EXTREME_COLUMN, GRADING_COLUMN, SLOT, TOTAL_COLUMN, Match

_EXTREMENESS_PSEUDOCOUNT = 20  # the weight of an adjective's estimated extremeness, in occurrences after an adverb
_FREQUENCY_PSEUDOCOUNT = 50  # among words with far lower counts, which one is the rarer is mostly noise


class PairEvidence(NamedTuple):
    """The scores of all pairs of some words.

    `scores[i, j]` is positive if word j is the stronger, and 0 for a tie or no evidence. `explain_pair(i, j)` returns
    lines of text that describe the evidence. `in_vocabulary[i, j]` says that the source knows both words, and
    `is_scored[i, j]` that it has a score for the pair, which may be 0. Those two are None for a source that scores
    every two known adjectives, whatever their polarity.
    """

    scores: np.ndarray
    explain_pair: Callable[[int, int], Iterable[str]]
    in_vocabulary: np.ndarray | None = None
    is_scored: np.ndarray | None = None


def score_by_paraphrases(resources: IntensityResources, profiles: Profiles) -> PairEvidence:
    """Score each pair by score_pp, on the pack's JJGraph."""
    graph = resources.jjgraph
    texts = profiles.texts
    upper_triangle = np.zeros((len(texts), len(texts)))
    for i, j in itertools.combinations(range(len(texts)), 2):
        upper_triangle[i, j] = graph.score(texts[i], texts[j])
    scores = upper_triangle - upper_triangle.T

    def explain_pair(i: int, j: int) -> Iterable[str]:
        return map(str, graph.between(texts[i], texts[j]) + graph.between(texts[j], texts[i]))

    is_node = [text in graph.adjectives for text in texts]
    return PairEvidence(scores, explain_pair, in_vocabulary=np.outer(is_node, is_node), is_scored=scores != 0)


def score_by_patterns(resources: IntensityResources, profiles: Profiles) -> PairEvidence:
    """Score each pair by score_pat."""
    table = resources.patterns
    scores = compute_score_pat(table, profiles.texts)
    explain_pair = partial(format_pair_matches, table.find_matches(profiles.texts), profiles.texts)
    is_counted = table.find_rows(profiles.texts) >= 0
    return PairEvidence(scores, explain_pair, in_vocabulary=np.outer(is_counted, is_counted), is_scored=scores != 0)


def score_by_socal(resources: IntensityResources, profiles: Profiles) -> PairEvidence:
    """Score each pair by score_socal, on the user's list of word scores."""
    if resources.socal is None:
        raise UsageError(
            "the socal method needs your copy of the lexicon: pass it as --socal FILE, or as lexsem.load(socal=FILE)"
        )
    texts = profiles.texts
    word_scores = np.array([resources.socal.get(text, 0.0) for text in texts])

    def explain_pair(i: int, j: int) -> list[str]:
        return [f"your word list has {texts[i]} {word_scores[i]:g} and {texts[j]} {word_scores[j]:g}"]

    is_listed = [text in resources.socal for text in texts]
    return PairEvidence(
        compute_score_socal(word_scores),
        explain_pair,
        in_vocabulary=np.outer(is_listed, is_listed),
        is_scored=np.outer(word_scores, word_scores) > 0,
    )


def compute_score_socal(word_scores: np.ndarray) -> np.ndarray:
    """Return the lexicon score of Cocos et al. (2018) for each pair, from the words' signed scores L.

    score_socal(u, v) = |L(v)| - |L(u)| if L(u) and L(v) have the same sign, and 0 otherwise.
    """
    same_sign_mask = np.outer(word_scores, word_scores) > 0
    return _compute_differences(np.abs(word_scores)) * same_sign_mask


def score_by_extremeness(resources: IntensityResources, profiles: Profiles) -> PairEvidence:
    """Score each pair by the words' log odds of following an adverb such as "absolutely" rather than "very".

    The prior is estimated from a word's vector, and updated by its counts.
    """
    counts = resources.patterns.get_counts(profiles.adjectives)
    extreme_counts = counts[:, EXTREME_COLUMN]
    grading_counts = counts[:, GRADING_COLUMN]
    prior = compute_sigmoid(profiles.extremeness)
    smoothed_extreme_counts = extreme_counts + _EXTREMENESS_PSEUDOCOUNT * prior
    smoothed_grading_counts = grading_counts + _EXTREMENESS_PSEUDOCOUNT * (1 - prior)
    logits = np.log(smoothed_extreme_counts / smoothed_grading_counts)

    def explain_pair(i: int, j: int) -> Iterator[str]:
        for index in i, j:
            if extreme_counts[index] + grading_counts[index]:
                adjective = profiles.adjectives[index]
                yield (
                    f"absolutely {adjective} and the like, {_format_frequency(extreme_counts[index])}; "
                    f"very {adjective} and the like, {_format_frequency(grading_counts[index])}"
                )

    known_mask = np.outer(profiles.is_known, profiles.is_known)
    return PairEvidence(_compute_differences(logits) * known_mask, explain_pair)


def score_by_frequency(resources: IntensityResources, profiles: Profiles) -> PairEvidence:
    """Score each pair by the log ratio of the words' smoothed counts: the rarer word is the stronger."""
    adjectives = profiles.adjectives
    counts = resources.patterns.get_counts(adjectives)[:, TOTAL_COLUMN]
    rarity = -np.log(counts.astype(float) + _FREQUENCY_PSEUDOCOUNT)

    def explain_pair(i: int, j: int) -> list[str]:
        first_frequency = _format_frequency(counts[i])
        second_frequency = _format_frequency(counts[j])
        return [f"{adjectives[i]} is seen {first_frequency}, and {adjectives[j]} {second_frequency}"]

    return PairEvidence(_compute_differences(rarity), explain_pair)


def score_by_encoder(resources: IntensityResources, profiles: Profiles) -> PairEvidence:
    """Score each pair by the strengths mined from a masked language model, plus the steps of adverbs and degree."""
    # The scale that words i and j share has the direction (d_i + d_j) / |d_i + d_j|.
    projections = profiles.leanings @ profiles.directions.T
    sum_norms = np.sqrt((2 + 2 * profiles.directions @ profiles.directions.T).clip(1))
    scale_adjustments = (projections.diagonal()[:, None] + projections) / sum_norms
    # strength[i, j] is that of word i on the scale that it shares with word j.
    strength = (profiles.strength + profiles.step)[:, None] + scale_adjustments

    def explain_pair(i: int, j: int) -> list[str]:
        return [f"strength: {profiles.texts[i]} {strength[i, j]:.1f}, {profiles.texts[j]} {strength[j, i]:.1f}"]

    return PairEvidence(strength.T - strength, explain_pair)


SOURCES: dict[str, Callable[[IntensityResources, Profiles], PairEvidence]] = {
    "paraphrases": score_by_paraphrases,
    "patterns": score_by_patterns,
    "socal": score_by_socal,
    "extremeness": score_by_extremeness,
    "frequency": score_by_frequency,
    "encoder": score_by_encoder,
}


def format_pair_matches(matches: list[Match], texts: list[str], i: int, j: int) -> list[str]:
    """Return a line such as "good but not great, twice" for each match of words i and j, most frequent first."""
    pair_matches = [match for match in matches if {match.first_index, match.second_index} == {i, j}]
    lines = []
    for match in sorted(pair_matches, key=lambda match: -match.frequency):
        phrase = match.pattern.replace(SLOT, "{}").format(texts[match.first_index], texts[match.second_index])
        lines.append(f"{phrase}, {_format_frequency(match.frequency)}")
    return lines


def _compute_differences(values: np.ndarray) -> np.ndarray:
    """Return the matrix whose item [i, j] is `values[j] - values[i]`."""
    return values - values[:, None]


def _format_frequency(count: int) -> str:
    return {0: "never", 1: "once", 2: "twice"}.get(count, f"{count:,} times")
