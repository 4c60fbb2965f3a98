"""The default method: a weighted sum of all sources, which is the log odds that the second word is the stronger."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from lexsem.intensity import sources
from lexsem.intensity.jjgraph import find_edges_among
from lexsem.intensity.patterns import count_ordered_matches
from lexsem.intensity.profiles import Profiles
from lexsem.intensity.resources import IntensityResources
from lexsem.intensity.sources import PairEvidence

# No weight can be fitted to a list that only the user has, so its largest score is scaled to these log odds.
_MAX_SOCAL_LOGIT = 1.5
_MAX_LINES_PER_SOURCE = 3
_MAX_PROXIES_SHOWN = 3


def fuse_sources(resources: IntensityResources, profiles: Profiles) -> PairEvidence:
    """Return the weighted sum of the features, and of the user's word scores if there are any."""
    weights = dict(resources.adjectives.source_weights)
    features = compute_features(resources, profiles)
    # The encoder has compared two words with leanings directly, so their frequencies add nothing.
    has_leaning = profiles.leanings.any(axis=1)
    frequency_mask = ~np.outer(has_leaning, has_leaning)
    features["frequency"] = features["frequency"]._replace(scores=features["frequency"].scores * frequency_mask)
    if resources.socal:
        max_word_score = max(map(abs, resources.socal.values()))
        weights["socal"] = _MAX_SOCAL_LOGIT / (max_word_score or math.inf)
        features = {"socal": sources.score_by_socal(resources, profiles)} | features

    def explain_pair(i: int, j: int) -> Iterator[str]:
        for feature in features.values():
            if feature.scores[i, j]:
                yield from list(feature.explain_pair(i, j))[:_MAX_LINES_PER_SOURCE]
        for index in i, j:
            if proxies := profiles.proxies[index][:_MAX_PROXIES_SHOWN]:
                yield f"{profiles.adjectives[index]} is estimated from {', '.join(proxies)}"

    logits = np.sum([weights[name] * feature.scores for name, feature in features.items()], axis=0)
    return PairEvidence(logits, explain_pair)


def compute_features(resources: IntensityResources, profiles: Profiles) -> dict[str, PairEvidence]:
    """Return the evidence that each of the pack's fitted source weights applies to."""
    return {
        "paraphrases": _compute_edge_feature(resources, profiles),
        "patterns": _compute_match_feature(resources, profiles),
        "encoder": sources.score_by_encoder(resources, profiles),
        "extremeness": sources.score_by_extremeness(resources, profiles),
        "frequency": sources.score_by_frequency(resources, profiles),
    }


def compute_log_ratio(forward_counts: np.ndarray, backward_counts: np.ndarray) -> np.ndarray:
    """Return the log ratio of two counts, with add-one smoothing."""
    return np.log1p(forward_counts) - np.log1p(backward_counts)


def _compute_edge_feature(resources: IntensityResources, profiles: Profiles) -> PairEvidence:
    """Score each pair by the log ratio of the total adverb weight on its JJGraph edges in each direction.

    It reads only the words' rules and the stored adverb weights, so that no query waits for a graph to be fitted.
    """
    texts = profiles.texts
    weights = resources.adjectives.adverb_weights
    edges = [edge for edge in find_edges_among(resources.lookup.table, texts) if weights.get(edge.adverb, 0) > 0]
    edges.sort(key=lambda edge: (-weights[edge.adverb], edge))
    index_by_text = {text: index for index, text in enumerate(texts)}
    weight_sums = np.zeros((len(texts), len(texts)))
    for edge in edges:
        weight_sums[index_by_text[edge.weaker], index_by_text[edge.stronger]] += weights[edge.adverb]

    def explain_pair(i: int, j: int) -> list[str]:
        ordered_pair = (texts[i], texts[j]) if weight_sums[i, j] > weight_sums[j, i] else (texts[j], texts[i])
        return [str(edge) for edge in edges if edge.pair == ordered_pair]

    return PairEvidence(compute_log_ratio(weight_sums, weight_sums.T), explain_pair)


def _compute_match_feature(resources: IntensityResources, profiles: Profiles) -> PairEvidence:
    """Score each pair by the log ratio of its pattern matches in each direction.

    score_pat is not used: it divides by both words' counts, so in a small corpus one rare match outweighs all else.
    """
    matches = resources.patterns.find_matches(profiles.texts)
    counts = count_ordered_matches(matches, len(profiles.texts))
    explain_pair = partial(sources.format_pair_matches, matches, profiles.texts)
    return PairEvidence(compute_log_ratio(counts, counts.T), explain_pair)
