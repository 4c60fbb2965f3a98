"""The scikit-learn transformer."""

import pickle

import pandas
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import lexsem

TEXTS = [
    "The huge company quickly began to purchase a big boat, and I believe the movie was wonderful.",
    "The film was terrible.",
]
SEED = 3


@pytest.fixture
def augmented_texts(starter):
    texts = [starter.augment(text, seed=SEED).text for text in TEXTS]
    assert texts != TEXTS
    return texts


def test_a_cloned_and_pickled_transformer_augments_a_data_frame(augmented_texts):
    augmenter = pickle.loads(pickle.dumps(clone(lexsem.Augmenter(seed=SEED))))
    assert augmenter.fit(TEXTS).transform(pandas.DataFrame({"text": TEXTS})) == augmented_texts


def test_training_only_augments_in_fit_transform_alone(augmented_texts):
    augmenter = lexsem.Augmenter(seed=SEED).set_params(training_only=True)
    assert augmenter.fit_transform(TEXTS) == augmented_texts
    assert augmenter.transform(TEXTS) == TEXTS


def test_the_transformer_works_in_a_pipeline():
    pipeline = make_pipeline(lexsem.Augmenter(seed=SEED, training_only=True), CountVectorizer(), LogisticRegression())
    assert pipeline.fit(TEXTS, [1, 0]).predict(TEXTS).tolist() == [1, 0]
