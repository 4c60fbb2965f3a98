"""Word similarity by sense vectors, and word sense induction on SemEval-2010 and SemEval-2013."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

import lexsem
from experiments.datasets.induction import SCORERS, Lemma, load_key, load_lemmas
from experiments.labels import pairs as labels
from experiments.labels.examples import FULL_PACK_PATH, load_full_pack
from experiments.support.checkpoints import load_or_compute, map_with_checkpoints
from experiments.support.common import print_table
from lexsem.evaluation.induction import Key
from lexsem.evaluation.similarity import compute_spearman
from lexsem.neural.encoder import DEFAULT_MODEL_NAME
from lexsem.neural.sense_vectors import SIMILARITY_METHODS
from lexsem.neural.uses import embed_uses
from lexsem.senses.uses import LinkageThreshold, cluster_uses
from lexsem.substitution.targets import Request

Clustering = list[list[int]]  # for each cluster, the indices of its uses of one lemma
ClusteringByLemma = dict[tuple[int, str], Clustering]  # by the task's year and the lemma's name

SIMILARITY_SETS = "SimLex-999", "WordSim-353"
PARAPHRASES_PER_WORD = 5
SENTENCES_PER_PARAPHRASE = 4
WORDS_PER_CHECKPOINT = 50
QUICK_PAIR_STRIDE = 40
QUICK_LEMMA_STRIDE = 25
THRESHOLD_GRID = list(
    itertools.starmap(LinkageThreshold, itertools.product((0.34, 0.36, 0.38, 0.40, 0.42), (0, 0.25, 0.5, 0.75)))
)
FOLD_COUNT = 5


class InductionTask(NamedTuple):
    """The lemmas of one year's SemEval task, with the gold senses of their uses."""

    year: int
    lemmas: list[Lemma]
    gold: Key


@functools.cache
def load_lexicon() -> lexsem.Lexicon:
    """Load the full pack with the default encoder."""
    load_full_pack()
    return lexsem.load(FULL_PACK_PATH, encoder=True)


def compute_sense_vector_rows(words: list[tuple[str, str]]) -> list[tuple]:
    """Return a (key, vector) for each sense and type of each (word, part of speech). "" is any part of speech."""
    rows = []
    for word, pos in words:
        vectors = load_lexicon().sense_vectors(
            [word], pos or None, PARAPHRASES_PER_WORD, sentences=SENTENCES_PER_PARAPHRASE
        )
        rows += zip(vectors.keys, vectors.matrix, strict=True)
    return rows


def evaluate_similarity(rated_pairs: Sequence, compute_similarity: Callable[[str, str, str | None], float]) -> float:
    """Return Spearman's correlation between the human ratings of `rated_pairs` and `compute_similarity`."""

    def score_pair(rated_pair: tuple) -> float:
        first_word, second_word, pos, _ = rated_pair
        return compute_similarity(first_word, second_word, pos)

    return compute_spearman(rated_pairs, score_pair)


def report_sense_vectors(quick: bool) -> None:
    """Print each similarity method's correlation with the human ratings of `SIMILARITY_SETS`."""
    stride = QUICK_PAIR_STRIDE if quick else 1
    pair_sets = [labels.load_similarity_set(name)[::stride] for name in SIMILARITY_SETS]
    words = set()
    for first_word, second_word, pos, _ in itertools.chain(*pair_sets):
        words.update([(first_word, pos or ""), (second_word, pos or "")])
    settings = DEFAULT_MODEL_NAME, PARAPHRASES_PER_WORD, SENTENCES_PER_PARAPHRASE
    vector_by_key = dict(
        map_with_checkpoints("embeddings", settings, sorted(words), compute_sense_vector_rows, WORDS_PER_CHECKPOINT)
    )
    vectors = lexsem.SenseVectors(vector_by_key, np.array(list(vector_by_key.values())))

    systems = {method: functools.partial(vectors.similarity, method=method) for method in SIMILARITY_METHODS}
    systems["lex.similarity"] = lexsem.load().similarity
    rows = []
    for name, compute_similarity in systems.items():
        rows.append([name, *(evaluate_similarity(rated_pairs, compute_similarity) for rated_pairs in pair_sets)])
    print_table("Word similarity by sense vectors, Spearman", ["", *SIMILARITY_SETS], rows, 3)


def score_task(task: InductionTask, clusterings: ClusteringByLemma) -> tuple[float, float, float]:
    """Return the task's two official metrics for `clusterings`, and their geometric mean."""
    predicted: Key = {}
    for lemma in task.lemmas:
        instance_ids = list(lemma.uses)
        predicted[lemma.name] = {
            instance_ids[use_index]: {str(cluster_index): 1}
            for cluster_index, use_indices in enumerate(clusterings[task.year, lemma.name])
            for use_index in use_indices
        }
    gold = {lemma.name: task.gold[lemma.name] for lemma in task.lemmas}
    first_metric, second_metric = SCORERS[task.year](gold, predicted)
    return first_metric, second_metric, math.sqrt(first_metric * second_metric)


def map_lemmas[T](tasks: list[InductionTask], function: Callable[[Lemma], T]) -> dict[tuple[int, str], T]:
    """Return the result of `function` for each lemma, by the task's year and the lemma's name."""
    return {(task.year, lemma.name): function(lemma) for task in tasks for lemma in task.lemmas}


def load_use_vectors(lemma: Lemma) -> np.ndarray:
    """Return a vector for each use of `lemma`. The checkpoint stores them in float16."""

    def compute_vectors() -> np.ndarray:
        requests = [Request.from_arguments(sentence, span) for sentence, span in lemma.uses.values()]
        return np.array(list(embed_uses(load_lexicon().encoder, requests, is_english=True)), np.float16)

    return load_or_compute("uses", (DEFAULT_MODEL_NAME, lemma), compute_vectors).astype(np.float32)


def make_single_cluster(lemma: Lemma) -> Clustering:
    return [list(range(len(lemma.uses)))]


def make_singleton_clusters(lemma: Lemma) -> Clustering:
    return [[use_index] for use_index in range(len(lemma.uses))]


def cluster_by_paraphrases(lemma: Lemma) -> Clustering:
    """Assign the uses of `lemma` to the pack's senses. A word that has no senses in the pack gets one cluster."""

    def compute_clustering() -> Clustering:
        try:
            senses = load_lexicon().induce(lemma.word, lemma.uses.values(), lemma.pos, method="paraphrases")
        except lexsem.UsageError:
            return make_single_cluster(lemma)
        return [sense.members for sense in senses]

    return load_or_compute("by-paraphrases", (DEFAULT_MODEL_NAME, lemma), compute_clustering)


def select_threshold(
    tasks: list[InductionTask], clusterings_by_threshold: dict[LinkageThreshold, ClusteringByLemma], test_fold: int
) -> LinkageThreshold:
    """Return the threshold with the highest sum of the tasks' geometric means, on the lemmas outside `test_fold`."""
    training_tasks = []
    for task in tasks:
        training_lemmas = [lemma for index, lemma in enumerate(task.lemmas) if index % FOLD_COUNT != test_fold]
        training_tasks.append(task._replace(lemmas=training_lemmas))

    def sum_geometric_means(threshold: LinkageThreshold) -> float:
        task_scores = (score_task(task, clusterings_by_threshold[threshold]) for task in training_tasks)
        return sum(geometric_mean for _, _, geometric_mean in task_scores)

    return max(clusterings_by_threshold, key=sum_geometric_means)


def cross_validate_threshold(
    tasks: list[InductionTask], clusterings_by_threshold: dict[LinkageThreshold, ClusteringByLemma]
) -> ClusteringByLemma:
    """Return each lemma's clustering at the threshold that the lemmas of the other folds select."""
    threshold_by_fold = [select_threshold(tasks, clusterings_by_threshold, fold) for fold in range(FOLD_COUNT)]
    clusterings = {}
    for task in tasks:
        for index, lemma in enumerate(task.lemmas):
            threshold = threshold_by_fold[index % FOLD_COUNT]
            clusterings[task.year, lemma.name] = clusterings_by_threshold[threshold][task.year, lemma.name]
    return clusterings


def evaluate_induction(quick: bool) -> Iterator[list[object]]:
    """Yield a table row for each baseline and each induction method."""
    stride = QUICK_LEMMA_STRIDE if quick else 1
    tasks = [InductionTask(year, load_lemmas(year)[::stride], load_key(year)) for year in SCORERS]

    def make_row(name: str, clusterings: ClusteringByLemma) -> list[object]:
        return [name, *(score for task in tasks for score in score_task(task, clusterings))]

    yield make_row("one group", map_lemmas(tasks, make_single_cluster))
    yield make_row("a group for each use", map_lemmas(tasks, make_singleton_clusters))
    vectors_by_lemma = map_lemmas(tasks, load_use_vectors)
    clusterings_by_threshold = {}
    for threshold in THRESHOLD_GRID:
        clusterings_by_threshold[threshold] = {
            lemma_key: cluster_uses(vectors, threshold) for lemma_key, vectors in vectors_by_lemma.items()
        }
    yield make_row("contexts, cross-validated by lemma", cross_validate_threshold(tasks, clusterings_by_threshold))
    yield make_row("contexts, as shipped", clusterings_by_threshold[LinkageThreshold()])
    yield make_row("paraphrases", map_lemmas(tasks, cluster_by_paraphrases))


def report_induction(quick: bool) -> None:
    header = ["", "2010: F", "V", "geometric mean", "2013: fuzzy B-Cubed", "fuzzy NMI", "geometric mean"]
    print_table("Sense induction", header, evaluate_induction(quick))
