"""Fits the three networks that score a built pack's pairs: the models `offered`, `rated` and `relation`.

A fifth of the rated and labelled pairs is held out, and so is a fifth of WordNet's antonyms.
"""

import math
from collections.abc import Callable

import numpy as np
import torch
from scipy.stats import spearmanr

from experiments.datasets import wordnet
from experiments.labels import pairs as labels
from experiments.support.common import print_table
from experiments.training.fitting import fit_network
from experiments.training.saving import save_bundled_model
from experiments.training.score_examples import FULL_BUILD, Examples, load_examples
from lexsem.builders.scoring import prediction
from lexsem.builders.scoring.features import argsort_by_source, compute_group_ranks
from lexsem.builders.scoring.prediction import RELATION_CLASSES, RELATION_CODES
from lexsem.models.bundled import load_bundled_model
from lexsem.models.network import FeatureColumns, Network
from lexsem.pack.tables.ppdb_format import RELATIONS, SUBSTITUTABLE_RELATIONS

FULL_BUILD_WEIGHT = 4  # of an example, relative to one from a small build
# The weights of the auxiliary losses, relative to a network's main loss.
RATING_LOSS_WEIGHT = 0.1
ANTONYM_LOSS_WEIGHT = 8
ANTONYM_SAMPLE_RANK = 12  # the antonym loss covers this many of a source's best pairs, which users are likely to see
NEUTRAL_RATING = 3  # on the scale of 1 to 5


class LabelledExamples:
    """The examples, with a column for each kind of label. A missing rating is NaN, and a missing relation is ""."""

    def __init__(self, examples: Examples) -> None:
        self.build_names = examples.build_names
        self.group_ids = examples.group_ids
        self.pairs = examples.pairs
        self.features = examples.features
        self.is_full_build = self.build_names == FULL_BUILD.name
        self.is_held_out = np.array(list(map(labels.is_held_out, self.pairs)))
        self.weights = np.where(self.is_full_build, FULL_BUILD_WEIGHT, 1).astype(np.float32)
        self.human_ratings = self._look_up_ratings(labels.load_human_ratings())
        self.model_ratings = self._look_up_ratings(labels.load_model_ratings())
        self.min_ratings = np.fmin(self.human_ratings, self.model_ratings)
        self.has_training_rating = ~self.is_held_out & ~np.isnan(self.min_ratings)
        relation_by_pair = labels.load_model_relations()
        self.relations = np.array([relation_by_pair.get(pair, "") for pair in self.pairs])

    def select_inputs(self, row_mask: np.ndarray) -> FeatureColumns:
        """Return the network inputs of the examples in `row_mask`."""
        return {name: column[row_mask] for name, column in self.features.items() if name != "antonyms"}

    def create_rating_loss(
        self, row_mask: np.ndarray, human_weight: float
    ) -> Callable[[torch.Tensor, torch.Tensor], torch.Tensor]:
        """Return the squared error of 1 + 4 sigmoid(logit), as a function of the logits of `row_mask` and of a bias.

        The bias applies to the human ratings. Those are of pairs that PPDB also has, which are better than most pairs
        with the same features.
        """

        def compute_squared_error(logits: torch.Tensor, ratings: np.ndarray) -> torch.Tensor:
            has_rating = (self.has_training_rating & ~np.isnan(ratings))[row_mask]
            weights = torch.tensor(self.weights[row_mask][has_rating])
            targets = torch.tensor(ratings[row_mask][has_rating])
            return weights @ (1 + 4 * logits[has_rating].sigmoid() - targets) ** 2 / weights.sum()

        def compute_rating_loss(logits: torch.Tensor, human_bias: torch.Tensor) -> torch.Tensor:
            human_loss = human_weight * compute_squared_error(logits + human_bias, self.human_ratings)
            return human_loss + compute_squared_error(logits, self.model_ratings)

        return compute_rating_loss

    def _look_up_ratings(self, rating_by_pair: dict[labels.Pair, float]) -> np.ndarray:
        """Return each pair's rating, or else that of the reversed pair, or else NaN."""
        ratings = [
            rating_by_pair.get((source, target, pos), rating_by_pair.get((target, source, pos), np.nan))
            for source, target, pos in self.pairs
        ]
        return np.array(ratings, np.float32)


def fit_offered(examples: LabelledExamples) -> Network:
    """Fit a softmax over each source's candidates to their shares of the votes. The ratings set the logits' scale."""
    votes_by_source = labels.load_substitute_votes()
    votes = np.array(
        [votes_by_source.get((source, pos), {}).get(target, 0) for source, target, pos in examples.pairs], float
    )
    group_votes = np.bincount(examples.group_ids, votes)[examples.group_ids]
    row_mask = (group_votes > 0) | examples.has_training_rating
    group_ids = torch.tensor(np.unique(examples.group_ids[row_mask], return_inverse=True)[1])
    # Without the square root, the most frequent sources would dominate the loss.
    vote_weights = torch.tensor((votes * examples.weights / np.sqrt(group_votes + 1))[row_mask]).float()
    compute_rating_loss = examples.create_rating_loss(row_mask, human_weight=1)

    def compute_loss(outputs: torch.Tensor, log_scale: torch.Tensor, human_bias: torch.Tensor) -> torch.Tensor:
        logits = outputs[:, 0]
        group_sums = torch.zeros(len(group_ids)).index_add(0, group_ids, logits.exp())
        log_softmax = logits - group_sums[group_ids].log()
        vote_loss = -vote_weights @ log_softmax / vote_weights.sum()
        return vote_loss + RATING_LOSS_WEIGHT * compute_rating_loss(logits * log_scale.exp(), human_bias)

    inputs = examples.select_inputs(row_mask)
    network, (log_scale, _) = fit_network(inputs, compute_loss, outputs=1, hidden=40, decay=3e-3, extra=2)
    scale = math.exp(log_scale)
    return network._replace(
        output=network.output * scale, direct=network.direct * scale, output_bias=network.output_bias * scale
    )


def fit_rated(examples: LabelledExamples) -> Network:
    """Fit a regression on the human and model ratings."""
    compute_rating_loss = examples.create_rating_loss(examples.has_training_rating, human_weight=0.5)

    def compute_loss(outputs: torch.Tensor, human_bias: torch.Tensor) -> torch.Tensor:
        return compute_rating_loss(outputs[:, 0], human_bias)

    inputs = examples.select_inputs(examples.has_training_rating)
    network, _ = fit_network(inputs, compute_loss, outputs=1, hidden=24, decay=1e-2, extra=1)
    return network


def fit_relation(examples: LabelledExamples) -> Network:
    """Fit the relation classifier to three kinds of label.

    A model-labelled pair has a class. A high or low rating says only whether the class is substitutable. WordNet says
    only that some pairs are antonyms, and the share of antonyms that it lists is a fitted parameter.
    """
    classes = np.where(examples.relations == "form", "related", examples.relations)
    has_class = (classes != "") & ~examples.is_held_out
    is_decisive = abs(examples.min_ratings - NEUTRAL_RATING) >= 1
    has_only_rating = (classes == "") & examples.has_training_rating & is_decisive
    in_antonym_sample, is_listed_antonym = select_antonym_sample(examples)
    # For each example, the classes that agree with its label.
    matches_class = classes[:, None] == np.array(RELATION_CLASSES)
    is_substitutable_class = np.isin(RELATION_CODES, SUBSTITUTABLE_RELATIONS)
    matches_rating = (examples.min_ratings > NEUTRAL_RATING)[:, None] == is_substitutable_class
    is_consistent = np.where(has_class[:, None], matches_class, matches_rating)

    row_mask = has_class | has_only_rating | in_antonym_sample
    consistent_mask = torch.tensor(is_consistent[row_mask])
    class_mask = torch.tensor(has_class[row_mask])
    rating_mask = torch.tensor(has_only_rating[row_mask])
    sample_mask = torch.tensor(in_antonym_sample[row_mask])
    listed_mask = torch.tensor(is_listed_antonym[row_mask])
    weights = torch.tensor(examples.weights[row_mask])[class_mask]

    def compute_loss(logits: torch.Tensor, coverage_logit: torch.Tensor) -> torch.Tensor:
        probabilities = logits.softmax(1)
        label_probabilities = (probabilities * consistent_mask).sum(1)
        listed_probabilities = probabilities[:, RELATION_CLASSES.index("opposite")] * coverage_logit.sigmoid()
        antonym_likelihoods = torch.where(listed_mask, listed_probabilities, 1 - listed_probabilities)
        antonym_loss = -antonym_likelihoods[sample_mask].log().mean()
        class_loss = -weights @ label_probabilities[class_mask].log() / weights.sum()
        rating_log_likelihood = label_probabilities[rating_mask].log().mean()
        return class_loss - RATING_LOSS_WEIGHT * rating_log_likelihood + ANTONYM_LOSS_WEIGHT * antonym_loss

    inputs = examples.select_inputs(row_mask)
    network, _ = fit_network(inputs, compute_loss, outputs=len(RELATION_CLASSES), hidden=32, decay=1e-2, extra=1)
    return network


def select_antonym_sample(examples: LabelledExamples) -> tuple[np.ndarray, np.ndarray]:
    """Return a mask of the examples that the antonym loss covers, and a mask of WordNet's antonyms to train on.

    The sample has each source's best pairs in the full build, except for held-out and loosely linked antonyms.
    """
    links = [(min(source, target), max(source, target), pos) for source, target, pos in examples.pairs]
    antonyms = wordnet.load_antonyms("indirect")
    possible_antonyms = wordnet.load_antonyms("clusters")
    is_listed = np.array([link in antonyms and not wordnet.is_hidden(link) for link in links])
    is_unlinked = np.array([link not in possible_antonyms for link in links])
    order = argsort_by_source(examples.group_ids, prediction.compute_scores(examples.features))
    is_top_ranked = np.empty(len(links), bool)
    is_top_ranked[order] = compute_group_ranks(examples.group_ids[order]) < ANTONYM_SAMPLE_RANK
    return is_top_ranked & examples.is_full_build & (is_listed | is_unlinked), is_listed


def print_rating_correlations(examples: LabelledExamples) -> None:
    """Print, for each build, how well the score and the pivot probability agree with held-out human ratings."""
    systems = prediction.compute_scores(examples.features), examples.features["pivot probability"]
    rows = []
    for build_name in dict.fromkeys(examples.build_names.tolist()):
        mask = (examples.build_names == build_name) & examples.is_held_out & ~np.isnan(examples.human_ratings)
        correlations = [spearmanr(scores[mask], examples.human_ratings[mask]).statistic for scores in systems]
        rows.append([build_name, mask.sum(), *correlations])
    print_table("Spearman with held-out human ratings", ["build", "pairs", "score", "pivot probability"], rows, 2)


def print_confusion_matrix(examples: LabelledExamples) -> None:
    """Print the predicted relations of the full build's held-out pairs, by their label."""
    probabilities = prediction.predict_class_probabilities(examples.features)
    predicted_codes = prediction.select_relations(examples.features, probabilities)
    rows = []
    for label in [*RELATION_CLASSES, "form"]:
        mask = (examples.relations == label) & examples.is_held_out & examples.is_full_build
        rows.append([label, mask.sum(), *np.bincount(predicted_codes[mask], minlength=len(RELATIONS))])
    print_table("Predicted relations of held-out model-labelled pairs", ["label", "pairs", *RELATIONS], rows)


def main() -> None:
    examples = LabelledExamples(load_examples())
    for name, fit_model in ("offered", fit_offered), ("rated", fit_rated):
        save_bundled_model(name, fit_model(examples))
        examples.features[name] = load_bundled_model(name)(examples.features)[0]  # an input of the later networks
    save_bundled_model("relation", fit_relation(examples))
    print_rating_correlations(examples)
    print_confusion_matrix(examples)


if __name__ == "__main__":
    main()
