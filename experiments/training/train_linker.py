"""Fits the model `linker`, the aligner's last step, on the tuning rows of each gold alignment set."""

from typing import NamedTuple

import numpy as np
from sklearn.neural_network import MLPClassifier

from experiments.datasets.alignment import ALIGNMENT_SETS, TUNING_ROW_COUNT, load_gold_alignments, prepare_corpus_file
from experiments.support.common import print_table
from experiments.training.saving import save_bundled_arrays
from lexsem.builders.bitext.aligner import decode, hmm, train_aligner
from lexsem.builders.bitext.links import KEY_ENGLISH_SHIFT, KEY_PAIR_SHIFT
from lexsem.evaluation.alignment import GoldPair, compute_alignment_error_rate
from lexsem.text.corpus import Corpus

FOLD_COUNT = 5
COMPARED_THRESHOLDS = (0.35, 0.4, 0.45, 0.5, 0.55)
LINK_THRESHOLD = 0.45  # the probability above which the saved model makes a link
_MAX_PIECE_COUNT = 400  # in a sentence of the tuning rows
_TOKEN_INDEX_MASK = (1 << KEY_ENGLISH_SHIFT) - 1


class Candidates(NamedTuple):
    """The tuning rows of a gold set, and for each candidate link its row, its token indices and its features."""

    gold_pairs: list[GoldPair]
    pair_indices: np.ndarray
    links: list[tuple[int, int]]
    features: np.ndarray


def extract_candidates(set_name: str) -> Candidates:
    """Train the HMMs on the corpus of the gold set `set_name`, and return the candidate links of its tuning rows."""
    lines = prepare_corpus_file(set_name).read_text(encoding="utf-8").split("\n")[:-1]
    rows = [line.split(" ||| ") for line in lines]
    english = Corpus.from_lines((row[0] for row in rows), tokenized=True)
    foreign = Corpus.from_lines((row[1] for row in rows), tokenized=True)
    model = train_aligner(english, foreign)
    lattices = hmm.allocate_lattice(_MAX_PIECE_COUNT), hmm.allocate_lattice(_MAX_PIECE_COUNT)
    keys, features = decode.extract_candidates(model, 0, TUNING_ROW_COUNT, *lattices)
    links = [((key >> KEY_ENGLISH_SHIFT) & _TOKEN_INDEX_MASK, key & _TOKEN_INDEX_MASK) for key in keys.tolist()]
    return Candidates(load_gold_alignments(set_name)[:TUNING_ROW_COUNT], keys >> KEY_PAIR_SHIFT, links, features)


def fit_classifier(candidate_sets: list[Candidates], held_out_fold: int | None = None) -> MLPClassifier:
    """Fit a classifier of sure links, on all folds but `held_out_fold`.

    A link that is annotated only as possible is neither correct nor incorrect, so it is left out.
    """
    feature_rows = []
    labels = []
    for gold_pairs, pair_indices, links, features in candidate_sets:
        for pair_index, link, feature_row in zip(pair_indices, links, features, strict=True):
            is_sure = link in gold_pairs[pair_index].sure
            is_only_possible = not is_sure and link in gold_pairs[pair_index].possible
            if pair_index % FOLD_COUNT != held_out_fold and not is_only_possible:
                feature_rows.append(feature_row)
                labels.append(is_sure)
    classifier = MLPClassifier(
        [decode.HIDDEN_SIZE], alpha=0.02, batch_size=512, learning_rate_init=0.005, random_state=0
    )
    return classifier.fit(np.array(feature_rows), np.array(labels))


def compute_cross_validated_error(candidates: Candidates, classifiers: list[MLPClassifier], threshold: float) -> float:
    """Return the alignment error rate when each row is decoded by the one of `classifiers` that held out its fold."""
    fold_probabilities = np.array([classifier.predict_proba(candidates.features)[:, 1] for classifier in classifiers])
    probabilities = np.choose(candidates.pair_indices % FOLD_COUNT, fold_probabilities)
    predicted_links: list[set[tuple[int, int]]] = [set() for _ in candidates.gold_pairs]
    for index in np.flatnonzero(probabilities > threshold):
        predicted_links[candidates.pair_indices[index]].add(candidates.links[index])
    return compute_alignment_error_rate(candidates.gold_pairs, predicted_links)


def export_weights(classifier: MLPClassifier) -> dict[str, np.ndarray]:
    """Return the arrays that `decode.load_linker` reads. The bias is shifted so that `LINK_THRESHOLD` has logit 0."""
    layers = zip(classifier.coefs_, classifier.intercepts_, strict=True)
    hidden_weights, output_weights = (np.vstack([weights, bias]) for weights, bias in layers)
    output_weights[-1] -= np.log(LINK_THRESHOLD / (1 - LINK_THRESHOLD))
    return {
        "names": np.array(decode.FEATURE_NAMES),
        "hidden": hidden_weights.astype(np.float32),
        "output": output_weights.ravel().astype(np.float32),
    }


def main() -> None:
    candidate_sets = [extract_candidates(name) for name in ALIGNMENT_SETS]
    classifiers = [fit_classifier(candidate_sets, fold) for fold in range(FOLD_COUNT)]
    rows = []
    for threshold in COMPARED_THRESHOLDS:
        errors = [compute_cross_validated_error(candidates, classifiers, threshold) for candidates in candidate_sets]
        rows.append([str(threshold), *errors])
    print_table("AER on the tuning rows, cross-validated", ["threshold", *ALIGNMENT_SETS], rows)
    save_bundled_arrays("linker", export_weights(fit_classifier(candidate_sets)))


if __name__ == "__main__":
    main()
