"""`make exp-senses`: evaluates every clustering method with every similarity, on CrowdClusters and WordNet+."""

import functools
import itertools
import random
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import lexsem
from experiments.similarity import load_ablation_pack
from experiments.support.common import print_table
from experiments.support.paths import ROOT
from experiments.training import train_senses
from lexsem.evaluation.senses import Classes, Target, scores
from lexsem.models.network import Network
from lexsem.senses import learned
from lexsem.senses.clustering import METHODS
from lexsem.senses.similarities import SIMILARITIES

Row = list[object]
Clusterer = Callable[[Target], Classes]

LABELS_PATH = ROOT / "experiments" / "labels" / "model_labelled_senses.txt"
SCORE_HEADER = [f"{name} {measure}" for name, measure in itertools.product(train_senses.GOLD_SETS, ("F", "V"))]
RANDOM_CLUSTER_COUNT = 5


@functools.cache
def load_gold_sets() -> list[list[Target]]:
    return [train_senses.load_targets(name) for name in train_senses.GOLD_SETS]


def score_clusterer(clusterer: Clusterer) -> list[float]:
    """Return paired F and V-measure on each gold set, in the order of `SCORE_HEADER`."""
    results: list[float] = []
    for targets in load_gold_sets():
        results += scores(targets, clusterer)
    return results


def create_clusterer(lexicon: lexsem.Lexicon, **options: Any) -> Clusterer:
    """Return a clusterer that calls `lexicon.cluster` with `options`."""
    return lambda target: [sense.words for sense in lexicon.cluster(target.words, target.lemma, target.pos, **options)]


def cluster_all_together(target: Target) -> Classes:
    return [target.words]


def cluster_into_singletons(target: Target) -> Classes:
    return [[word] for word in target.words]


def cluster_randomly(target: Target) -> Classes:
    """Assign each word to one of five clusters at random, and return those that are not empty."""
    rng = random.Random(target.lemma)
    clusters: list[list[str]] = [[] for _ in range(RANDOM_CLUSTER_COUNT)]
    for word in target.words:
        rng.choice(clusters).append(word)
    return [cluster for cluster in clusters if cluster]


def cluster_example(example: train_senses.TargetExample, network: Network) -> Classes:
    """Cluster the words of `example` by the learned method, with the weights of `network`."""
    probabilities = learned.predict_same_sense_probabilities(example.features, network)
    labels = learned.cluster_by_average_linkage(learned.scale_by_link_threshold(probabilities))
    clusters = []
    for label in set(labels):
        spellings = (example.spellings[index] for index in np.flatnonzero(labels == label))
        clusters.append(list(itertools.chain.from_iterable(spellings)))
    return clusters


def get_target_key(target: Target) -> tuple[str, ...]:
    return target.lemma, target.pos, *target.words


def cross_validate(lexicon: lexsem.Lexicon) -> list[float]:
    """Score the learned method, clustering each target with weights that were fitted without its lemma."""
    examples = train_senses.build_examples(lexicon)
    clusters_by_target = {}
    for fold in range(train_senses.FOLD_COUNT):
        network = train_senses.fit_sense_model([example for example in examples if example.fold != fold])
        for example in examples:
            if example.fold == fold:
                clusters_by_target[get_target_key(example.target)] = cluster_example(example, network)
    return score_clusterer(lambda target: clusters_by_target[get_target_key(target)])


def evaluate_default_and_baselines(lexicon: lexsem.Lexicon) -> Iterator[Row]:
    yield ["default, cross-validated", *cross_validate(lexicon)]
    # This ablation checks for leakage, because the gold classes of WordNet+ also come from WordNet.
    without_wordnet = load_ablation_pack("no-antonyms", set())
    yield ["the same, on a pack built without WordNet's antonyms", *cross_validate(without_wordnet)]
    yield ["default, as shipped", *score_clusterer(create_clusterer(lexicon))]
    yield ["one cluster", *score_clusterer(cluster_all_together)]
    yield ["one cluster for each word", *score_clusterer(cluster_into_singletons)]
    yield ["five at random", *score_clusterer(cluster_randomly)]


def load_model_labelled_targets() -> list[Target]:
    """Read the lines `lemma.pos: word, word | word, ...` that follow the file's title line."""
    targets = []
    for line in LABELS_PATH.read_text("utf-8").splitlines()[1:]:
        name, _, senses = line.partition(": ")
        lemma, pos = name.split(".")
        gold = [set(words.split(", ")) for words in senses.split(" | ")]
        targets.append(Target(lemma, pos, sorted(set().union(*gold)), gold))
    return targets


def evaluate_on_model_labels(lexicon: lexsem.Lexicon) -> Iterator[Row]:
    """Score each method on words like those that `Lexicon.senses` clusters. No weight is fitted to these labels."""
    targets = load_model_labelled_targets()
    for method in "learned", *METHODS:
        yield [method, *scores(targets, create_clusterer(lexicon, method=method))]
    yield ["one cluster", *scores(targets, cluster_all_together)]


def evaluate_similarities(lexicon: lexsem.Lexicon) -> Iterator[Row]:
    """Score each method with each affinity. The score with entailment weights is in parentheses."""
    for method, similarity in itertools.product(METHODS, SIMILARITIES):
        unweighted_scores = score_clusterer(create_clusterer(lexicon, method=method, similarity=similarity))
        weighted_scores = score_clusterer(
            create_clusterer(lexicon, method=method, similarity=similarity, entailment=True)
        )
        cells = map("{:.3f} ({:.3f})".format, unweighted_scores, weighted_scores, strict=True)
        yield [method, similarity, *cells]


def evaluate_silhouettes(lexicon: lexsem.Lexicon) -> Iterator[Row]:
    """Score spectral clustering and HGFC with each similarity for selecting the number of clusters."""
    for method, silhouette in itertools.product(("spectral", "hgfc"), SIMILARITIES):
        yield [method, silhouette, *score_clusterer(create_clusterer(lexicon, method=method, silhouette=silhouette))]


def main() -> None:
    lexicon = lexsem.load()
    load_gold_sets()  # exit before any output if the data is missing
    print_table("Sense clustering", ["", *SCORE_HEADER], evaluate_default_and_baselines(lexicon), 3)
    print_table(
        "Model-labelled senses of the pack's own paraphrases", ["", "F", "V"], evaluate_on_model_labels(lexicon), 3
    )
    print_table(
        "Method by similarity, with vectors for the silhouette",
        ["method", "similarity", *SCORE_HEADER],
        evaluate_similarities(lexicon),
        3,
    )
    print_table(
        "Method by silhouette, clustering by paraphrase score",
        ["method", "silhouette", *SCORE_HEADER],
        evaluate_silhouettes(lexicon),
        3,
    )


if __name__ == "__main__":
    main()
