"""Fits the model `similarity`, the network of `Lexicon.similarity`, on the starter pack or on the pack in `argv`.

Model-labelled ratings set the scale of its output. Human ratings of PPDB pairs, MEN dev and WordSim-353 each have
their own scale, and the last two rate relatedness, so they are used only in a ranking loss. No pair of a test set is
a training example.
"""

import random
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch

import lexsem
from experiments.labels import pairs as labels
from experiments.support.common import print_table
from experiments.training.fitting import fit_network
from experiments.training.saving import save_bundled_model
from lexsem.evaluation.similarity import RatedPair, compute_spearman
from lexsem.models.network import Network
from lexsem.similarity.scorer import PairFeatures, SimilarityScorer

CALIBRATION_SET = "model-labelled"
RANKING_LOSS_WEIGHTS = {"human ratings": 0.5, "MEN dev": 0.5, "WordSim-353": 0.1}
COMPARISON_COUNT = 30_000  # random pairs of examples in the ranking loss of each set
STEP_COUNT = 600

# Antonyms and random pairs of frequent words are added to the calibration set, with fixed ratings.
FREQUENT_WORD_RANKS = slice(200, 8000)
MAX_ANTONYMS_PER_WORD = 3
ANTONYM_PAIR_COUNT = 300
ANTONYM_RATING = 0.08
RANDOM_PAIR_COUNT = 300
RANDOM_PAIR_RATING = 0.02


class Example(NamedTuple):
    set_name: str
    rating: float
    features: PairFeatures


def build_calibration_pairs(lexicon: lexsem.Lexicon) -> list[RatedPair]:
    """Return the model-labelled pairs, rescaled from 1-5 to 0-1, followed by sampled antonyms and random pairs."""
    rng = random.Random(0)
    frequent_words = [word for word in lexicon.vectors.words[FREQUENT_WORD_RANKS] if word.isalpha()]
    antonym_pairs = []
    for word in frequent_words:
        antonyms = sorted(lexicon.components.paraphrases.get_antonyms(word, None))
        antonym_pairs += [(word, antonym) for antonym in antonyms[:MAX_ANTONYMS_PER_WORD]]
    pairs = [RatedPair(*pair, (rating - 1) / 4) for pair, rating in labels.load_model_ratings().items()]
    pairs += [RatedPair(*pair, None, ANTONYM_RATING) for pair in rng.sample(antonym_pairs, ANTONYM_PAIR_COUNT)]
    for _ in range(RANDOM_PAIR_COUNT):
        first_word, second_word = rng.sample(frequent_words, 2)
        pairs.append(RatedPair(first_word, second_word, None, RANDOM_PAIR_RATING))
    return pairs


def load_rated_sets(lexicon: lexsem.Lexicon) -> dict[str, list[RatedPair]]:
    """Return the pairs of each set, without those of the test sets and those with an unknown word."""
    rated_sets = {
        CALIBRATION_SET: build_calibration_pairs(lexicon),
        "human ratings": [RatedPair(*pair, rating) for pair, rating in labels.load_human_ratings().items()],
    }
    rated_sets |= {name: labels.load_similarity_set(name) for name in labels.TUNING_SETS}
    scorer = lexicon.components.similarity_scorer

    def is_usable(pair: RatedPair) -> bool:
        if labels.is_reserved(pair.first_text, pair.second_text):
            return False
        return scorer.is_known(pair.first_text, pair.pos) and scorer.is_known(pair.second_text, pair.pos)

    return {name: list(filter(is_usable, pairs)) for name, pairs in rated_sets.items()}


def create_scorer_rotation(lexicon: lexsem.Lexicon) -> list[SimilarityScorer]:
    """Return four scorers to cycle through.

    Three are the pack's. The last simulates a user's vectors, which are not specialized and have no contexts.
    """
    plain_vectors = lexsem.Vectors(lexicon.vectors.vocabulary, lexicon.vectors.plain.matrix)
    pack_scorer = lexicon.components.similarity_scorer
    plain_scorer = lexsem.load(lexicon.pack.path, plain_vectors).components.similarity_scorer
    return [pack_scorer, pack_scorer, pack_scorer, plain_scorer]


def build_examples(lexicon: lexsem.Lexicon, rated_sets: dict[str, list[RatedPair]]) -> list[Example]:
    """Compute the features of the first reading of each pair that is not held out, and is two different words."""
    scorers = create_scorer_rotation(lexicon)
    examples = []
    for set_name, pairs in rated_sets.items():
        for index, pair in enumerate(pairs):
            if labels.is_held_out(pair):
                continue
            reading_features = scorers[index % len(scorers)].compute_features(
                pair.first_text, pair.second_text, pair.pos
            )
            if reading_features:
                examples.append(Example(set_name, pair.rating, reading_features[0]))
    return examples


def fit_similarity_model(examples: list[Example]) -> Network:
    """Fit the network by cross-entropy on the calibration set, and a pairwise logistic ranking loss on the others."""
    set_names = np.array([example.set_name for example in examples])
    ratings = torch.tensor([example.rating for example in examples])
    is_calibration = set_names == CALIBRATION_SET
    rng = np.random.default_rng(0)
    comparisons = {
        name: torch.tensor(rng.choice(np.flatnonzero(set_names == name), (2, COMPARISON_COUNT)))
        for name in RANKING_LOSS_WEIGHTS
    }

    def compute_loss(outputs: torch.Tensor, *log_scales: torch.Tensor) -> torch.Tensor:
        """`log_scales` has a fitted parameter for each ranked set, which scales the differences between logits."""
        logits = outputs[:, 0]
        loss = torch.nn.functional.binary_cross_entropy_with_logits(logits[is_calibration], ratings[is_calibration])
        for name, log_scale in zip(comparisons, log_scales, strict=True):
            left, right = comparisons[name]
            margins = (logits[left] - logits[right]) * (ratings[left] - ratings[right]).sign() * log_scale.exp()
            loss = loss + RANKING_LOSS_WEIGHTS[name] * torch.nn.functional.softplus(-margins).mean() / 2
        return loss

    columns = {}
    for feature_name in examples[0].features:
        columns[feature_name] = np.array([example.features[feature_name] for example in examples], np.float32)
    network, _ = fit_network(
        columns, compute_loss, outputs=1, hidden=12, decay=1e-3, extra=len(comparisons), steps=STEP_COUNT
    )
    return network


def evaluate_held_out_pairs(lexicon: lexsem.Lexicon, rated_sets: dict[str, list[RatedPair]]) -> Iterator[list[object]]:
    """Yield each set's name, its count of held-out pairs, and Spearman's correlation on them."""
    for name, pairs in rated_sets.items():
        held_out_pairs = list(filter(labels.is_held_out, pairs))
        correlation = compute_spearman(
            held_out_pairs, lambda pair: lexicon.similarity(pair.first_text, pair.second_text, pair.pos)
        )
        yield [name, len(held_out_pairs), correlation]


def main(arguments: Sequence[str] = ()) -> None:
    lexicon = lexsem.load(*arguments)
    rated_sets = load_rated_sets(lexicon)
    save_bundled_model("similarity", fit_similarity_model(build_examples(lexicon, rated_sets)))
    rows = evaluate_held_out_pairs(lexicon, rated_sets)
    print_table("Spearman on a held-out fifth", ["set", "pairs", "similarity"], rows, 3)


if __name__ == "__main__":
    main(sys.argv[1:])
