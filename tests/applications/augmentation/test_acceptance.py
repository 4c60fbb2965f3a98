"""The acceptance model's feature kernel, compared with NumPy."""

import numpy as np
import pytest

import lexsem
from lexsem.applications.augmentation import acceptance
from lexsem.applications.augmentation.trials import OTHER_POS_ID, TOKEN_DTYPE, TRIAL_DTYPE
from lexsem.text.pos import ADJECTIVE, COARSE_TAGS, NOUN
from lexsem.vectors.nearest import normalize_rows

WORD_COUNT = 120
SPECIALIZED, PLAIN, CONTEXT = np.random.default_rng(0).normal(0.2, 0.5, (3, WORD_COUNT, 20)).astype(np.float32)
TARGET_INDEX = 3
TARGET_ROW = 1
CHOICE_ROW = 2
# The in-vocabulary tokens around the target: their vector rows, signed distances, and whether they are content words.
WINDOW_ROWS = np.array([9, 7, CHOICE_ROW, 70])
WINDOW_DISTANCES = np.array([-3, -1, 1, 2])
IS_CONTENT = np.array([True, False, True, True])


@pytest.fixture(scope="module")
def choice_features():
    """The features by name of two choices for one adjective: an out-of-vocabulary word, and `CHOICE_ROW`."""
    plain_vectors = lexsem.Vectors([f"w{row}" for row in range(WORD_COUNT)], PLAIN)
    context_vectors = lexsem.Vectors(plain_vectors.vocabulary, CONTEXT)
    vectors = lexsem.Vectors(plain_vectors.vocabulary, SPECIALIZED, plain=plain_vectors, contexts=context_vectors)

    tokens = np.zeros(6, TOKEN_DTYPE)
    tokens["vector_row"] = -1
    tokens["pos_id"] = COARSE_TAGS.index(NOUN)
    tokens["vector_row"][TARGET_INDEX + WINDOW_DISTANCES] = WINDOW_ROWS
    tokens["pos_id"][TARGET_INDEX + WINDOW_DISTANCES[~IS_CONTENT]] = OTHER_POS_ID
    tokens["vector_row"][TARGET_INDEX] = TARGET_ROW
    tokens["pos_id"][TARGET_INDEX] = COARSE_TAGS.index(ADJECTIVE)
    tokens["choice_vector_rows"][TARGET_INDEX, :2] = [-1, CHOICE_ROW]
    tokens["choice_scores"][TARGET_INDEX, :2] = [4.5, 4]
    trials = np.zeros(2, TRIAL_DTYPE)
    trials["token_index"] = TARGET_INDEX
    trials["choice_index"] = [0, 1]

    matrices = acceptance.VectorMatrices.from_vectors(vectors)
    features = acceptance.compute_features(matrices, tokens, np.array([0, len(tokens)]), trials)
    return [dict(zip(acceptance.FEATURE_NAMES, column, strict=True)) for column in features.T]


def centre_and_normalize(matrix):
    return normalize_rows(matrix - matrix.mean(axis=0))


def compute_target_cosine(matrix):
    unit_vectors = centre_and_normalize(matrix)
    return unit_vectors[CHOICE_ROW] @ unit_vectors[TARGET_ROW]


def compute_window_pmi(vector_row):
    return PLAIN[vector_row] @ CONTEXT[WINDOW_ROWS].T + np.log(10)


def compute_context_fit(vector_row):
    """Return the features that have a deficit, for the word in `vector_row`."""
    weights = IS_CONTENT * np.log1p(WINDOW_ROWS / 50) / abs(WINDOW_DISTANCES) ** 0.5
    word_vectors = centre_and_normalize(PLAIN)
    context_vectors = centre_and_normalize(CONTEXT)
    pmi_by_distance = dict(zip(WINDOW_DISTANCES.tolist(), compute_window_pmi(vector_row), strict=True))
    return {
        "cosine with the sentence": word_vectors[vector_row] @ normalize_rows(weights @ context_vectors[WINDOW_ROWS]),
        "cosine with the topic": word_vectors[vector_row] @ normalize_rows(weights @ word_vectors[WINDOW_ROWS]),
        "PMI with the word before": pmi_by_distance[-1],
        "PMI with the word after": pmi_by_distance[1],
    }


def test_every_feature_matches_numpy(choice_features):
    choice_fit = compute_context_fit(CHOICE_ROW)
    target_fit = compute_context_fit(TARGET_ROW)
    choice_pmi = compute_window_pmi(CHOICE_ROW)
    target_pmi = compute_window_pmi(TARGET_ROW)
    weighted_pmi = choice_pmi / abs(WINDOW_DISTANCES)
    collocate_pmi = weighted_pmi * target_pmi.clip(0)
    expected = {
        "score": 4,
        "score gap to the best": 0.5,
        "out of vocabulary": 0,
        "rank": np.log(CHOICE_ROW + 50),
        "target's rank": np.log(TARGET_ROW + 50),
        "in the sentence": 1,
        "part of speech n": 0,
        "part of speech v": 0,
        "part of speech a": 1,
        "part of speech r": 0,
        "cosine": compute_target_cosine(SPECIALIZED),
        "plain cosine": compute_target_cosine(PLAIN),
        "cosine of contexts": compute_target_cosine(CONTEXT),
        **choice_fit,
        **{f"{name}, deficit": target_fit[name] - choice_fit[name] for name in choice_fit},
        "PMI with content words": weighted_pmi[IS_CONTENT].sum(),
        "PMI with the target's collocates": collocate_pmi[IS_CONTENT].sum(),
        "PMI with the target's function words": collocate_pmi[~IS_CONTENT].sum(),
        "max PMI": choice_pmi[IS_CONTENT].max(),
        "max PMI deficit": (target_pmi - choice_pmi)[IS_CONTENT].max(initial=0),
    }
    _, features = choice_features
    assert features == pytest.approx(expected, abs=1e-4)


def test_an_out_of_vocabulary_choice_has_zero_similarities(choice_features):
    features, _ = choice_features
    assert features["out of vocabulary"] == 1
    for name in "cosine", "plain cosine", "cosine of contexts", *compute_context_fit(CHOICE_ROW):
        assert features[name] == 0, name
