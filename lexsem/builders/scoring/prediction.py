"""Predicts, from a pair's features, a score on PPDB 2.0's scale and a relation."""

import numpy as np

from lexsem.models.bundled import load_bundled_model
from lexsem.models.network import FeatureColumns
from lexsem.pack.tables.ppdb_format import EXCLUSION, RELATIONS

# The relation network's classes, in order, with their names in PPDB.
RELATION_BY_CLASS = {
    "same": "Equivalence",
    "narrower": "ForwardEntailment",
    "broader": "ReverseEntailment",
    "sibling": "OtherRelated",
    "related": "OtherRelated",
    "unrelated": "Independent",
    "opposite": "Exclusion",
}
RELATION_CLASSES = list(RELATION_BY_CLASS)
RELATION_CODES = np.array([RELATIONS.index(name) for name in RELATION_BY_CLASS.values()], np.uint8)  # by class
_SUBSTITUTABLE_CLASS_COUNT = 3  # the first classes
_OTHER_RELATED = RELATIONS.index("OtherRelated")

_RATED_WEIGHT = 0.2  # in the score; the rest is the weight of "offered"
# Losing a good paraphrase costs a user more than a weak one low in the list, so the threshold is below 0.5.
_MIN_SUBSTITUTABLE_PROBABILITY = 0.3
_OPPOSITE_COST = 1.5  # of returning an opposite as a substitute, relative to returning a sibling


def add_logit_features(features: FeatureColumns) -> FeatureColumns:
    """Return `features` with two more: the logits that people would offer the target, and rate the pair highly."""
    features = features | {"offered": load_bundled_model("offered")(features)[0]}
    return features | {"rated": load_bundled_model("rated")(features)[0]}


def compute_scores(features: FeatureColumns) -> np.ndarray:
    """Return 1 + 4 sigmoid(x), where x is a weighted mean of the two logits from `add_logit_features`.

    Both are used because annotators offer frequent words as substitutes, but rate precise ones higher.
    """
    logits = (1 - _RATED_WEIGHT) * features["offered"] + _RATED_WEIGHT * features["rated"]
    return 3 + 2 * np.tanh(logits / 2)


def predict_class_probabilities(features: FeatureColumns) -> np.ndarray:
    """Return the relation network's softmax, with a row for each of `RELATION_CLASSES` and a column for each pair."""
    logits = load_bundled_model("relation")(features)
    exponentials = np.exp(logits - logits.max(axis=0))
    return exponentials / exponentials.sum(axis=0)


def select_relations(features: FeatureColumns, probabilities: np.ndarray) -> np.ndarray:
    """Return each pair's index in `RELATIONS`, given its class `probabilities`.

    A pair is substitutable if those classes together outweigh the cost of an error. Words of one family and listed
    antonyms get their relation regardless of `probabilities`.
    """
    probability_by_class = dict(zip(RELATION_CLASSES, probabilities, strict=True))
    substitutable, non_substitutable = np.split(probabilities, [_SUBSTITUTABLE_CLASS_COUNT])
    expected_costs = probability_by_class["sibling"] + _OPPOSITE_COST * probability_by_class["opposite"]
    is_substitutable = substitutable.sum(axis=0) >= np.maximum(expected_costs, _MIN_SUBSTITUTABLE_PROBABILITY)
    classes = np.where(
        is_substitutable, substitutable.argmax(axis=0), _SUBSTITUTABLE_CLASS_COUNT + non_substitutable.argmax(axis=0)
    )
    codes = RELATION_CODES[classes]
    codes[features["same family"] > 0] = _OTHER_RELATED
    codes[features["antonyms"] > 0] = EXCLUSION
    return codes
