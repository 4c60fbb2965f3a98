"""Fits the model `senses`, which predicts whether two paraphrases share a sense, for the default clustering method."""

import zlib
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

import lexsem
from experiments.support.common import find_data_files
from experiments.training.saving import save_bundled_model
from lexsem.evaluation.senses import Target, read_targets
from lexsem.models.network import Network
from lexsem.senses import learned

GOLD_SETS = {"CrowdClusters": "crowdclusters", "WordNet+": "wordnetplus"}  # the file stem of each set
FOLD_COUNT = 5
_SAMPLE_WEIGHT_SCALE = 30_000  # it sets the strength of the data relative to the L2 penalty
_MAX_ITERATIONS = 500


class TargetExample(NamedTuple):
    """The pair features of one target's paraphrases. Row k of each matrix stands for the words `spellings[k]`."""

    set_name: str
    target: Target
    spellings: list[list[str]]
    features: dict[str, np.ndarray]

    @property
    def fold(self) -> int:
        """The cross-validation fold. It depends on the lemma alone, because the two sets share targets."""
        return zlib.crc32(self.target.lemma.encode()) % FOLD_COUNT


def load_targets(set_name: str) -> list[Target]:
    gold_path = find_data_files(f"senses/{GOLD_SETS[set_name]}.gold")[0]
    paraphrases_path = find_data_files(f"senses/{GOLD_SETS[set_name]}.ppsets")[0]
    return read_targets(gold_path, paraphrases_path)


def build_examples(lexicon: lexsem.Lexicon) -> list[TargetExample]:
    """Compute the features of every target of every gold set."""
    finder = lexicon.components.sense_finder
    examples = []
    for set_name in GOLD_SETS:
        for target in load_targets(set_name):
            paraphrase_set = finder.build_paraphrase_set(target.words, target.lemma, target.pos)
            features = learned.compute_pair_features(paraphrase_set.words)
            examples.append(TargetExample(set_name, target, paraphrase_set.spellings, features))
    return examples


def compute_same_sense_labels(example: TargetExample) -> np.ndarray:
    """Return a boolean matrix of whether each two words of `example` share a gold class."""
    rows = []
    for texts in example.spellings:
        rows.append([not gold_class.isdisjoint(texts) for gold_class in example.target.gold])
    is_in_class = np.array(rows)
    return is_in_class @ is_in_class.T


def fit_sense_model(examples: Sequence[TargetExample]) -> Network:
    """Fit a logistic regression on all word pairs.

    The gold sets have equal weight, and within a set a target's weight is proportional to its word count.
    """
    feature_names = [name for name in examples[0].features if name != learned.DISCOUNT_KEY]
    set_word_counts: Counter[str] = Counter()
    for example in examples:
        set_word_counts[example.set_name] += len(example.spellings)
    inputs = []
    labels = []
    sample_weights = []
    for example in examples:
        word_count = len(example.spellings)
        pair_indices = np.triu_indices(word_count, 1)
        columns = [example.features[name][pair_indices] for name in feature_names]
        pair_labels = compute_same_sense_labels(example)[pair_indices]
        pair_weight = _SAMPLE_WEIGHT_SCALE / set_word_counts[example.set_name] / word_count
        inputs.append(np.stack(columns, axis=1, dtype=np.float32))
        labels.append(pair_labels)
        sample_weights.append(np.full(len(pair_labels), pair_weight))
    model = LogisticRegression(max_iter=_MAX_ITERATIONS)
    model.fit(np.vstack(inputs), np.concatenate(labels), np.concatenate(sample_weights))
    return convert_to_network(model, feature_names)


def convert_to_network(model: LogisticRegression, feature_names: list[str]) -> Network:
    """Express `model` as a network with no hidden units and no standardization."""
    feature_count = len(feature_names)
    return Network(
        names=np.array(feature_names),
        mean=np.zeros(feature_count, np.float32),
        deviation=np.ones(feature_count, np.float32),
        hidden=np.zeros((0, feature_count), np.float32),
        hidden_bias=np.zeros(0, np.float32),
        output=np.zeros((1, 0), np.float32),
        direct=model.coef_.astype(np.float32),
        output_bias=model.intercept_.astype(np.float32),
    )


def main() -> None:
    save_bundled_model("senses", fit_sense_model(build_examples(lexsem.load())))


if __name__ == "__main__":
    main()
