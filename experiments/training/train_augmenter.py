"""Fit the model "accepted", which predicts whether annotators accept a close paraphrase, to the training splits."""

from collections.abc import Iterator

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

import lexsem
from experiments.datasets.substitution import load_requests
from experiments.labels import pairs as labels
from experiments.training.fitting import fit_network
from experiments.training.saving import save_bundled_model
from experiments.training.train_ranker import TRAINING_SETS
from lexsem.applications.augmentation.acceptance import FEATURE_NAMES
from lexsem.applications.augmentation.augmenter import Augmenter
from lexsem.applications.augmentation.trials import TRIAL_DTYPE
from lexsem.evaluation.substitution import Item, normalize_spelling
from lexsem.models.network import Network
from lexsem.text.tokens import find_token_starts


def iterate_targets() -> Iterator[tuple[Item, str, int]]:
    """Yield each training item with its sentence, and the offset at which its target starts."""
    for dataset, split, _ in TRAINING_SETS:
        for item, (sentence, (start, _), _, _) in load_requests(dataset, split):
            yield item, sentence, start


def create_trials(token_index: int, choice_count: int) -> np.ndarray:
    """Return a trial for each choice of one token in text 0. The features do not depend on the other fields."""
    trials = np.zeros(choice_count, TRIAL_DTYPE)
    trials["token_index"] = token_index
    trials["choice_index"] = np.arange(choice_count)
    return trials


def build_examples(lexicon: lexsem.Lexicon) -> tuple[np.ndarray, np.ndarray]:
    """Return a feature column for each of the augmenter's choices for a target, and whether an annotator gave it.

    Pairs that are reserved for evaluation are omitted.
    """
    augmenter = Augmenter(lexicon.components.substituter)
    feature_blocks = []
    label_blocks = []
    for item, sentence, target_start in iterate_targets():
        tagged = augmenter.analyze_texts([sentence])
        for token_index, token_start in enumerate(find_token_starts(sentence, tagged.words)):
            if token_start != target_start or not tagged.tokens["choice_count"][token_index]:
                continue
            choices = augmenter.get_choices(tagged.words[token_index], tagged.tag_ids[token_index])
            lemmas = list(map(normalize_spelling, choices))
            features = augmenter.compute_features(tagged, create_trials(token_index, len(lemmas)))
            is_accepted = np.array([lemma in item.votes for lemma in lemmas])
            keep_mask = [not labels.is_reserved(item.lemma, lemma) for lemma in lemmas]
            feature_blocks.append(features[:, keep_mask])
            label_blocks.append(is_accepted[keep_mask])
    return np.hstack(feature_blocks), np.concatenate(label_blocks)


def fit_acceptance_model(features: np.ndarray, is_accepted: np.ndarray) -> Network:
    """Fit a binary classifier. `features` has a row for each of `FEATURE_NAMES`, and a column for each example."""
    targets = torch.tensor(is_accepted).float()

    def compute_loss(outputs: torch.Tensor) -> torch.Tensor:
        return binary_cross_entropy_with_logits(outputs[:, 0], targets)

    columns = dict(zip(FEATURE_NAMES, features, strict=True))
    network, _ = fit_network(columns, compute_loss, outputs=1, hidden=16, decay=2e-3, steps=300)
    return network


def main() -> None:
    features, is_accepted = build_examples(lexsem.load())
    save_bundled_model("accepted", fit_acceptance_model(features, is_accepted))


if __name__ == "__main__":
    main()
