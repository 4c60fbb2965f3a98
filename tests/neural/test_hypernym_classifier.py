import pickle

import pytest

import lexsem

pytest.importorskip("torch", reason="needs the neural extra")
pytest.importorskip("transformers", reason="needs the neural extra")

# Synthetic data, in which the second word is a hypernym exactly if it is "thing" or "animal".
HYPONYM_USES = [(f"I saw the {word} there.", word) for word in ("bug", "virus", "house", "wall", "boy", "error")]
HYPERNYM_USES = [(f"That {word} is old.", word) for word in ("thing", "animal")]
POSITIVE_PAIRS = [(*hyponym, *hypernym, True) for hyponym in HYPONYM_USES for hypernym in HYPERNYM_USES]
NEGATIVE_PAIRS = [(*hypernym, *hyponym, False) for hyponym in HYPONYM_USES for hypernym in HYPERNYM_USES]
PAIRS = POSITIVE_PAIRS + NEGATIVE_PAIRS
LABELS = [label for *_, label in PAIRS]
UNLABELLED_PAIRS = [arguments for *arguments, _ in PAIRS]


def compute_absolute_error(predictions):
    return sum(abs(prediction.score - label) for prediction, label in zip(predictions, LABELS, strict=True))


@pytest.mark.parametrize("has_head", [True, False])
def test_fine_tuning_improves_the_classifier_and_is_saved_with_it(tiny_model, tmp_path, has_head):
    path = tmp_path / "model.safetensors"
    frozen_classifier = lexsem.train_hypernyms(PAIRS, encoder=tiny_model(head=has_head), layers=1, epochs=0)
    classifier = lexsem.train_hypernyms(PAIRS, path, encoder=tiny_model(head=has_head), layers=3, epochs=30)
    predictions = classifier.predict_batch(PAIRS)
    assert [prediction.label for prediction in predictions] == LABELS
    assert compute_absolute_error(predictions) < 0.9 * compute_absolute_error(frozen_classifier.predict_batch(PAIRS))

    loaded_classifier = lexsem.HypernymClassifier.load(path)
    assert loaded_classifier.predict_batch(PAIRS) == predictions
    assert loaded_classifier.predict_batch([]) == []
    assert loaded_classifier.predict(*UNLABELLED_PAIRS[5]).score == pytest.approx(predictions[5].score, abs=1e-4)
    assert pickle.loads(pickle.dumps(classifier)).predict_batch(PAIRS) == predictions


def test_the_commands_train_and_apply_a_classifier(tiny_model, write, tmp_path, cli):
    pairs_path = write("pairs.tsv", "".join("\t".join(map(str, pair)) + "\n" for pair in PAIRS))
    model_path = tmp_path / "model.safetensors"
    status, _, _ = cli("hypernyms", "train", pairs_path, "-o", model_path, "--encoder", tiny_model(), "--layers", 0)
    assert status == 0
    _, stdout, _ = cli("hypernyms", "predict", model_path, *UNLABELLED_PAIRS[0])
    assert stdout.startswith("yes\t")
    _, stdout, _ = cli("hypernyms", "predict", model_path, "--pairs", pairs_path, "--json")
    assert len(stdout.splitlines()) == len(PAIRS)
    status, _, _ = cli("hypernyms", "predict", model_path, "one")
    assert status == 2


@pytest.mark.parametrize(
    ("pairs", "message"), [(POSITIVE_PAIRS, "pairs that are not"), (UNLABELLED_PAIRS, "label for every pair")]
)
def test_training_requires_labels_of_both_classes(pairs, message):
    with pytest.raises(lexsem.UsageError, match=message):
        lexsem.train_hypernyms(pairs)
