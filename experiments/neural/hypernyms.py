"""Hypernymy in context: scores on WHiC test after training on WHiC, on pairs generated from PSTS, and on both."""

import functools
from collections.abc import Iterator

from sklearn.metrics import f1_score, precision_score, recall_score

import lexsem
from experiments.labels import pairs as labels
from experiments.labels.examples import FULL_PACK_PATH, load_full_pack
from experiments.support.checkpoints import CHECKPOINT_DIRECTORY, load_or_compute, sample_items
from experiments.support.common import find_data_files, print_table
from lexsem.psts.pairs import WordPair
from lexsem.text import lemmatize

PSTS_TRAIN_PAIR_COUNT = 1500
PSTS_TEST_PAIR_COUNT = 500
QUICK_PAIR_COUNT = 150
TUNED_LAYER_COUNT = 4


def load_whic_pairs(split: str) -> list[WordPair]:
    return lexsem.read_word_pairs(find_data_files(f"context/whic/{split}.*"))


def get_words(pair: WordPair) -> tuple[str, str]:
    """Return the two words of `pair` as they are written in their sentences."""
    first_request, second_request = pair.to_requests()
    return first_request.text, second_request.text


def lemmatize_words(pair: WordPair) -> tuple[str, str]:
    """Return the noun lemmas of the two words of `pair`."""
    first_word, second_word = get_words(pair)
    return lemmatize(first_word, "n"), lemmatize(second_word, "n")


def load_psts_pairs(split: str) -> list[WordPair]:
    """Return a split of the generated data set, exporting it on first use without WHiC's dev and test word pairs."""
    path = CHECKPOINT_DIRECTORY / "hypernyms.jsonl"
    if not path.exists():
        load_full_pack()
        CHECKPOINT_DIRECTORY.mkdir(parents=True, exist_ok=True)
        whic_pairs = load_whic_pairs("dev") + load_whic_pairs("test")
        held_out_pairs = {*map(lemmatize_words, whic_pairs), *map(get_words, whic_pairs), *labels.load_reserved_pairs()}
        lexsem.export_hypernyms(FULL_PACK_PATH, path, k=1, hold_out=held_out_pairs, progress=True)
    return lexsem.read_word_pairs(path, split)


def train_and_predict(
    training_pairs: list[WordPair], tuned_layer_count: int, test_sets: list[list[WordPair]]
) -> list[list[bool]]:
    """Train a classifier, and return its predicted labels for each of `test_sets`."""
    classifier = lexsem.train_hypernyms(training_pairs, layers=tuned_layer_count, progress=True)
    predicted_labels = []
    for test_pairs in test_sets:
        predictions = classifier.predict_batch(test_pairs, progress=True)
        predicted_labels.append([prediction.label for prediction in predictions])
    return predicted_labels


def score_predictions(test_sets: list[list[WordPair]], predicted_labels: list[list[bool]]) -> list[float]:
    """Return the positive class's precision and recall on the first test set, and then each set's weighted F1."""
    scores = []
    for set_index, (test_pairs, predictions) in enumerate(zip(test_sets, predicted_labels, strict=True)):
        gold = [pair.label for pair in test_pairs]
        if set_index == 0:
            precision = precision_score(gold, predictions, zero_division=0)
            scores += [precision, recall_score(gold, predictions, zero_division=0)]
        scores.append(f1_score(gold, predictions, average="weighted"))
    return scores


def evaluate_classifiers(quick: bool) -> Iterator[list[object]]:
    """Yield a table row for the majority baseline, and for a classifier of each training set."""
    max_count = QUICK_PAIR_COUNT if quick else None
    test_sets = [
        sample_items(load_whic_pairs("test"), max_count),
        sample_items(load_psts_pairs("test"), max_count or PSTS_TEST_PAIR_COUNT),
        sample_items(load_whic_pairs("dev"), max_count),
    ]
    unreserved_pairs = [pair for pair in load_whic_pairs("train") if not labels.is_reserved(*lemmatize_words(pair))]
    whic_pairs = sample_items(unreserved_pairs, max_count)
    psts_pairs = sample_items(load_psts_pairs("train"), max_count or PSTS_TRAIN_PAIR_COUNT)

    yield ['always "no"', *score_predictions(test_sets, [[False] * len(test_pairs) for test_pairs in test_sets])]
    for name, training_pairs, tuned_layer_count in (
        ("WHiC, no layer tuned", whic_pairs, 0),
        ("WHiC", whic_pairs, TUNED_LAYER_COUNT),
        ("PSTS", psts_pairs, TUNED_LAYER_COUNT),
        ("both", whic_pairs + psts_pairs, TUNED_LAYER_COUNT),
    ):
        checkpoint_key = ((training_pairs, tuned_layer_count), test_sets)
        compute_labels = functools.partial(train_and_predict, training_pairs, tuned_layer_count, test_sets)
        predicted_labels = load_or_compute("hypernyms", checkpoint_key, compute_labels)
        yield [f"{name} ({len(training_pairs):,})", *score_predictions(test_sets, predicted_labels)]


def report_hypernyms(quick: bool) -> None:
    header = ["trained on", "WHiC test: precision of yes", "recall of yes", "weighted F1", "PSTS test", "WHiC dev"]
    print_table("Hypernymy in context", header, evaluate_classifiers(quick), 3)
