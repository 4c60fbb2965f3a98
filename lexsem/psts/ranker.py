"""The quality ranker: a logistic regression from an example's features to its predicted rating, from 0 to 1.

One feature is the output of a second model, `fits`, which predicts how often annotators offer the paraphrase as a
substitute in such a context. Substitution data sets have enough judgements to fit that, but no translations.
`experiments/training/train_examples.py` fits both models. The feature names are stored in users' packs.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
lazy from scipy.optimize import minimize
lazy from scipy.special import expit

from lexsem.errors import PackError
from lexsem.models.bundled import load_bundled_model
from lexsem.models.network import MAX_Z_SCORE, FeatureColumns, Network, compute_sigmoid
from lexsem.pack import Pack
from lexsem.psts.pivots import Occurrences, SharedTranslations

PART_NAME = "ranker"
ARRAY_NAMES = ("mean", "deviation", "direct", "output_bias")

# The context features that the ranker reads directly. The others reach it only through the `fits` model.
_DIRECT_CONTEXT_FEATURES = (
    "paraphrase score",
    "cosine",
    "the paraphrase's topic",
    "PMI lost in the sentence",
    "most PMI lost nearby",
    "PMI lost with the word before",
    "PMI lost with the word after",
    "capitalised",
    "a noun before",
    "a noun after",
    "a particle after",
    "a preposition after",
)
_WEIGHT_L2_PENALTY = 25.0
_INTERCEPT_L2_PENALTY = 0.7
_MIN_DEVIATION = 0.1
_MAX_UNPENALIZED_LOG_LENGTH = np.log(22)  # tokens
_LOG_LENGTH_PENALTY = 0.6


def compute_pivot_features(
    shared: SharedTranslations, occurrences: Occurrences, language_counts: np.ndarray, sentence_lengths: np.ndarray
) -> FeatureColumns:
    """Return the features of each occurrence that need only its translations and its sentence's length.

    `language_counts` is the number of languages that translate each occurrence's sentence. A language *agrees* if it
    links the word to a shared translation; one that does not is evidence against the sense.
    """
    occurrence_count = len(occurrences.positions)
    best_pivots = occurrences.best_pivots
    paraphrase_given_pivot = shared.paraphrase_pivot_counts / (shared.pivot_counts + 1)
    agreeing_counts = np.bincount(occurrences.link_occurrences, minlength=occurrence_count)
    link_probabilities = paraphrase_given_pivot[occurrences.link_pivots]
    probability_sums = np.bincount(occurrences.link_occurrences, link_probabilities, occurrence_count)
    return {
        "PMI": shared.pmi[best_pivots],
        "PMI under the best": shared.pmi[0] - shared.pmi[best_pivots],
        "p(paraphrase | pivot)": np.sqrt(paraphrase_given_pivot)[best_pivots],
        "p(word | pivot)": np.sqrt(shared.word_pivot_counts / (shared.pivot_counts + 1))[best_pivots],
        "p(pivot | paraphrase)": np.log(shared.paraphrase_pivot_counts / shared.paraphrase_count)[best_pivots],
        "p(pivot | word)": np.log(shared.word_pivot_counts / shared.word_count)[best_pivots],
        "the paraphrase's links": np.log1p(shared.paraphrase_pivot_counts)[best_pivots],
        "the word's links": np.log(shared.word_pivot_counts)[best_pivots],
        "languages that agree": np.log(agreeing_counts),
        "share that agree": np.minimum(agreeing_counts / language_counts, 1),
        "mean p(paraphrase | pivot)": np.sqrt(probability_sums / np.maximum(language_counts, agreeing_counts)),
        "length": np.log(sentence_lengths),
    }


def combine_features(corpus_features: FeatureColumns, context_features: Mapping[str, Any]) -> FeatureColumns:
    """Return all the ranker's inputs, including the logit of the `fits` model.

    `corpus_features` are the pivot and collocation features. Scalars in `context_features` apply to every example.
    """
    example_count = len(corpus_features["PMI"])
    context_columns = {
        name: values if isinstance(values, np.ndarray) else np.broadcast_to(values, example_count)
        for name, values in context_features.items()
    }
    features = corpus_features | {name: context_columns[name] for name in _DIRECT_CONTEXT_FEATURES}
    features["offered here"] = load_bundled_model("fits")(context_columns)[0]
    return features


def load_ranker(pack: Pack) -> Network:
    """Return the ranker that is stored in `pack`, or the bundled one if there is none."""
    bundled_ranker = load_bundled_model("examples")
    if PART_NAME not in pack.parts:
        return bundled_ranker
    part = pack.get_part(PART_NAME)
    feature_names = part.get_strings("names").tolist()
    if feature_names != bundled_ranker.names.tolist():
        raise PackError(
            f"the ranker in {pack.path} was fitted on other features than this version of lexsem computes; "
            "run `lexsem fit-ranker` again"
        )
    return _make_linear_network(np.array(feature_names), *(part[name] for name in ARRAY_NAMES))


def predict_ratings(network: Network, features: FeatureColumns) -> np.ndarray:
    """Return each example's predicted rating, from 0 to 1. A missing feature takes its training mean.

    Long sentences are penalized: they have the right sense as often, but are harder to read as examples.
    """
    example_count = len(features["PMI"])
    imputed_features = {
        name: np.full(example_count, mean)
        for name, mean in zip(network.names.tolist(), network.mean, strict=True)
        if name not in features
    }
    length_penalties = _LOG_LENGTH_PENALTY * (features["length"] - _MAX_UNPENALIZED_LOG_LENGTH).clip(0)
    return compute_sigmoid(network(features | imputed_features)[0] - length_penalties)


def fit_logistic_regression(
    features: Mapping[str, np.ndarray], ratings: np.ndarray, pair_ids: np.ndarray, prior: Network | None = None
) -> Network:
    """Fit a ranker to `ratings`, which are from 0 to 1.

    The weights are regularized toward those of `prior`, or toward 0, so that a few ratings cannot do much harm.
    `pair_ids` numbers each example's (word, paraphrase) pair. Each pair has its own intercept during fitting, which
    is then dropped, so that the weights mostly learn what distinguishes the sentences of one pair.
    """
    names = np.array(list(features)) if prior is None else prior.names
    inputs = np.array([features[name] for name in names.tolist()], float).T
    mean = inputs.mean(axis=0) if prior is None else prior.mean
    deviation = inputs.std(axis=0).clip(_MIN_DEVIATION) if prior is None else prior.deviation
    z_scores = ((inputs - mean) / deviation).clip(-MAX_Z_SCORE, MAX_Z_SCORE)
    design_matrix = np.column_stack([z_scores, np.ones(len(inputs))])

    # The parameters are a weight for each feature, the bias, and an intercept for each pair.
    feature_count = len(names)
    first_intercept = feature_count + 1
    initial_parameters = np.zeros(first_intercept + pair_ids.max() + 1)
    if prior is not None:
        initial_parameters[:first_intercept] = np.append(prior.direct[0], prior.output_bias)
    penalties = np.full(len(initial_parameters), _INTERCEPT_L2_PENALTY)
    penalties[:feature_count] = _WEIGHT_L2_PENALTY

    def compute_loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        logits = design_matrix @ parameters[:first_intercept] + parameters[first_intercept:][pair_ids]
        changes = parameters - initial_parameters
        loss = np.logaddexp(0, logits).sum() - ratings @ logits + penalties @ changes**2 / 2
        residuals = expit(logits) - ratings
        gradient = np.append(residuals @ design_matrix, np.bincount(pair_ids, residuals)) + penalties * changes
        return loss, gradient

    parameters = minimize(compute_loss_and_gradient, initial_parameters, jac=True, method="L-BFGS-B").x
    weights = parameters[None, :feature_count]
    bias = parameters[feature_count:first_intercept]
    return _make_linear_network(names, mean, deviation, weights, bias)


def _make_linear_network(
    names: np.ndarray, mean: np.ndarray, deviation: np.ndarray, direct: np.ndarray, output_bias: np.ndarray
) -> Network:
    """Return a float32 `Network` with no hidden units."""
    return Network(
        names=names,
        mean=np.asarray(mean, np.float32),
        deviation=np.asarray(deviation, np.float32),
        hidden=np.zeros((0, len(names)), np.float32),
        hidden_bias=np.zeros(0, np.float32),
        output=np.zeros((1, 0), np.float32),
        direct=np.asarray(direct, np.float32),
        output_bias=np.asarray(output_bias, np.float32),
    )
