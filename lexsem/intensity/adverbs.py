"""The adverb model: a logistic regression that predicts the stronger adjective from the adverbs on JJGraph's edges."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np
lazy from scipy.sparse import dok_array
lazy from sklearn.linear_model import SGDClassifier


def compute_score_pp(
    weights: Mapping[str, float], forward_adverbs: Iterable[str], backward_adverbs: Iterable[str]
) -> float:
    """Return the paraphrase score of Cocos et al. (2018): score_pp(u, v) = 1 / (1 + exp(-w x_uv)) - 0.5.

    `forward_adverbs` label the edges u -> v, and `backward_adverbs` the edges v -> u.
    """
    forward_weight = sum(weights.get(adverb, 0) for adverb in forward_adverbs)
    backward_weight = sum(weights.get(adverb, 0) for adverb in backward_adverbs)
    return math.tanh((forward_weight - backward_weight) / 2) / 2  # the same function, in a form that cannot overflow


def fit_adverb_weights(adverbs_by_pair: Mapping[tuple[str, str], list[str]], min_edge_count: int) -> dict[str, float]:
    """Return a weight for each adverb that labels at least `min_edge_count` edges.

    The model is an elastic-net logistic regression with no intercept. Each connected pair of adjectives is a positive
    example, and its reverse a negative one. By that symmetry, an adverb's forward and backward features would get
    opposite weights, so one feature holds their difference.
    """
    examples = {pair: adverbs for pair, adverbs in adverbs_by_pair.items() if pair[0] != pair[1]}
    edge_counts = Counter(adverb for adverbs in examples.values() for adverb in adverbs)
    frequent_adverbs = sorted(adverb for adverb, count in edge_counts.items() if count >= min_edge_count)
    if not frequent_adverbs:
        return {}

    column_by_adverb = {adverb: column for column, adverb in enumerate(frequent_adverbs)}
    features = dok_array((2 * len(examples), len(frequent_adverbs)))
    for index, ((weaker, stronger), forward_adverbs) in enumerate(examples.items()):
        one_way_adverbs = set(forward_adverbs).symmetric_difference(examples.get((stronger, weaker), []))
        # The insertion order is the order of summation in the fit, so it must not depend on the string hash seed.
        for adverb in sorted(column_by_adverb.keys() & one_way_adverbs):
            sign = 1 if adverb in forward_adverbs else -1
            features[2 * index, column_by_adverb[adverb]] = sign
            features[2 * index + 1, column_by_adverb[adverb]] = -sign
    labels = np.resize([1, -1], 2 * len(examples))
    model = SGDClassifier("log_loss", penalty="elasticnet", fit_intercept=False, random_state=0)
    model.fit(features.tocsr(), labels)
    return dict(zip(frequent_adverbs, model.coef_[0].tolist(), strict=True))
