"""Fit the ranker of example sentences: `fits` to human substitution judgements, then `examples` to model labels."""

import zlib
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

import lexsem
from experiments.datasets.substitution import load_requests
from experiments.labels.examples import load_example_labels, load_full_pack
from experiments.labels.pairs import is_reserved
from experiments.support.common import print_table
from experiments.training.fitting import fit_network
from experiments.training.saving import save_bundled_model
from lexsem.builders.example_ranker import assign_pair_ids, compute_rated_features
from lexsem.evaluation.similarity import compute_ranks
from lexsem.models.network import FeatureColumns, Network
from lexsem.psts.context import (
    NO_VECTOR_ROW,
    PADDING_TAG,
    WINDOW_OFFSETS,
    TagSet,
    Windows,
    compute_pair_features,
    compute_window_features,
)
from lexsem.psts.ranker import fit_logistic_regression, predict_ratings
from lexsem.text import analyze
from lexsem.text.tagger import load_english_tagger

SUBSTITUTION_SPLITS = ("semeval", "trial"), ("coinco", "dev")
PARAPHRASES_PER_TARGET = 12
FOLD_COUNT = 10


class AnnotatedWindow(NamedTuple):
    """One row of `Windows`, with the annotators' votes for each substitute of its target."""

    vector_rows: list[int]
    tags: list[int]
    target_tag: int
    votes: Counter[str]


def extract_window(
    sentence: str, target_start: int, votes: Counter[str], vectors: lexsem.Vectors, tag_set: TagSet
) -> AnnotatedWindow:
    """Tag `sentence`, and return the window around the token at the character offset `target_start`."""
    tokens = analyze(sentence)
    target_index = next(index for index, token in enumerate(tokens) if token.end > target_start)
    vector_rows = []
    tags = []
    for index in target_index + WINDOW_OFFSETS:
        if 0 <= index < len(tokens):
            row = vectors.vocabulary.find_exact_row(tokens[index].lemma)
            vector_rows.append(NO_VECTOR_ROW if row is None else row)
            tags.append(tag_set.names.index(tokens[index].tag))
        else:
            vector_rows.append(NO_VECTOR_ROW)
            tags.append(tag_set.names.index(PADDING_TAG))
    return AnnotatedWindow(vector_rows, tags, tag_set.names.index(tokens[target_index].tag), votes)


def load_windows_by_target(vectors: lexsem.Vectors, tag_set: TagSet) -> dict[tuple[str, str], list[AnnotatedWindow]]:
    """Return the window of each substitution training item, grouped by the target's lemma and part of speech."""
    windows_by_target = defaultdict(list)
    for dataset, split in SUBSTITUTION_SPLITS:
        for item, (sentence, (start, _), _, _) in load_requests(dataset, split):
            window = extract_window(sentence, start, item.votes, vectors, tag_set)
            windows_by_target[item.lemma, item.pos].append(window)
    return windows_by_target


def compute_judgement_features(lex: lexsem.Lexicon) -> tuple[FeatureColumns, np.ndarray]:
    """Return context features for each (sentence, top paraphrase), and whether any annotator offered the paraphrase."""
    tag_set = TagSet(load_english_tagger().penn)
    vectors = lex.vectors
    column_chunks = defaultdict(list)
    is_offered = []
    for (lemma, pos), annotated_windows in load_windows_by_target(vectors, tag_set).items():
        windows = Windows(
            vector_rows=np.array([window.vector_rows for window in annotated_windows]),
            tags=np.array([window.tags for window in annotated_windows]),
            target_tags=np.array([window.target_tag for window in annotated_windows]),
        )
        for paraphrase in lex.paraphrases(lemma, pos, PARAPHRASES_PER_TARGET):
            if is_reserved(lemma, paraphrase.text):
                continue
            pair_rows = vectors.vocabulary.find_rows_batch([lemma, paraphrase.text])
            features, pair_vectors = compute_pair_features(vectors, pair_rows, paraphrase.score, pos)
            features |= compute_window_features(vectors, pair_vectors, windows, tag_set)
            for name, values in features.items():
                column_chunks[name].append(np.broadcast_to(values, len(annotated_windows)))
            is_offered += [paraphrase.text in window.votes for window in annotated_windows]
    return {name: np.concatenate(chunks) for name, chunks in column_chunks.items()}, np.array(is_offered)


def fit_context_model(features: FeatureColumns, is_offered: np.ndarray) -> Network:
    """Fit the `fits` network, which predicts whether an annotator offers a paraphrase in a context."""
    labels = torch.tensor(is_offered).float()

    def compute_loss(logits: torch.Tensor) -> torch.Tensor:
        return binary_cross_entropy_with_logits(logits[:, 0], labels)

    network, _ = fit_network(features, compute_loss, outputs=1, hidden=16, decay=1e-3)
    return network


def predict_out_of_fold(
    features: FeatureColumns, ratings: np.ndarray, pair_ids: np.ndarray, words: list[str]
) -> np.ndarray:
    """Return each row's cross-validated prediction. All the rows of one word are in the same fold."""
    folds = np.array([zlib.crc32(word.encode()) % FOLD_COUNT for word in words])
    predictions = np.zeros(len(ratings))
    for fold in range(FOLD_COUNT):
        is_test = folds == fold
        train_features = {name: column[~is_test] for name, column in features.items()}
        test_features = {name: column[is_test] for name, column in features.items()}
        network = fit_logistic_regression(train_features, ratings[~is_test], pair_ids[~is_test])
        predictions[is_test] = predict_ratings(network, test_features)
    return predictions


def main() -> None:
    # `fits` is saved first, because its output is one of the features of `examples`.
    context_features, is_offered = compute_judgement_features(lexsem.load())
    save_bundled_model("fits", fit_context_model(context_features, is_offered))

    labels = [label for label in load_example_labels("fitting") if not is_reserved(label.word, label.paraphrase)]
    labels, features = compute_rated_features(load_full_pack().components.example_finder, labels)
    ratings = np.array([label.rating for label in labels])
    pair_ids = assign_pair_ids(labels)
    save_bundled_model("examples", fit_logistic_regression(features, ratings, pair_ids))

    scores_by_name = {
        "cross-validated by word": predict_out_of_fold(features, ratings, pair_ids, [label.word for label in labels]),
        "PMI": features["PMI"],
        "offered here": features["offered here"],
    }
    gold_ranks = compute_ranks(ratings)
    rows = [[name, np.corrcoef(compute_ranks(scores), gold_ranks)[0, 1]] for name, scores in scores_by_name.items()]
    title = f"{len(is_offered):,} human judgements, then {len(labels)} model-labelled rows"
    print_table(title, ["score", "Spearman"], rows, 3)


if __name__ == "__main__":
    main()
