"""`make exp-intensity`: evaluates each source and back-off on the gold scales and indirect answers."""

import csv
import functools
import itertools
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import matplotlib.pyplot as plt
import numpy as np

import lexsem
from experiments.datasets.intensity import (
    load_exchanges,
    load_gold_scales,
    load_model_labelled_answers,
    load_model_labelled_pairs,
)
from experiments.support.common import find_data_files, print_table
from experiments.support.paths import CACHE_DIRECTORY
from lexsem.evaluation.intensity import Exchange, compute_coverage_and_accuracy, compute_scale_agreement, score_answers
from lexsem.io.discovery import find_sources
from lexsem.io.outputs import open_atomic

# None is the default method.
STARTER_METHODS = [
    "paraphrases",
    "patterns",
    "extremeness",
    "frequency",
    "encoder",
    "patterns+paraphrases",
    "patterns+paraphrases+extremeness",
    None,
]
PUBLISHED_DATA_METHODS = [
    "paraphrases",
    "patterns",
    "socal",
    "socal+paraphrases",
    "socal+patterns",
    "socal+patterns+paraphrases",
    "patterns+socal+paraphrases",
    None,
]
_MARKER_AREA = 70


class Setting(NamedTuple):
    """A lexicon and the methods to evaluate on it. `name` ends the titles of its tables."""

    name: str
    lexicon: lexsem.Lexicon
    methods: list[str | None]


class PublishedEdge(NamedTuple):
    """A row of the published JJGraph's edge file. `pair_in_released_graph` is "0" or "1"."""

    adverb: str
    weaker: str
    stronger: str
    ppdb_score: str
    pair_in_released_graph: str


def read_data_lines(pattern: str) -> list[str]:
    """Return the lines of the first file under $LEXSEM_DATA that matches `pattern`."""
    return list(find_sources(find_data_files(pattern))[0].read_lines())


@functools.cache
def load_published_edges() -> list[PublishedEdge]:
    """Return the rows of the published JJGraph that have an adverb."""
    _, *rows = csv.reader(read_data_lines("intensity/jjgraph/edges.tsv.gz"), delimiter="\t")
    edges = [PublishedEdge(*row) for row in rows]
    return [edge for edge in edges if edge.adverb]


def write_edges_as_ppdb(path: Path) -> None:
    """Write each edge of the published JJGraph as a PPDB rule in each direction."""
    with open_atomic(path) as stream:
        for edge in load_published_edges():
            features = f"PPDB2.0Score={edge.ppdb_score}"
            for phrase, paraphrase in itertools.permutations([f"{edge.adverb} {edge.weaker}", edge.stronger]):
                stream.write(f"[ADJP] ||| {phrase} ||| {paraphrase} ||| {features} ||| 0-0 ||| Equivalence\n")


def write_published_ngrams(path: Path) -> None:
    """Write Google's counts of the strong-weak patterns and of single words, as `mine_patterns` reads n-grams."""
    with open_atomic(path) as stream:
        for line in read_data_lines("intensity/patterns/word-paths.sw.counts"):
            pattern, first_word, second_word, count = line.split("\t")
            ngram = pattern.replace("<*>", "{}").format(first_word, second_word)
            stream.write(f"{ngram}\t{count}\n")
        for line in read_data_lines("intensity/patterns/word-freq*"):
            word, _, count = line.partition(" --> ")
            if word:
                stream.write(f"{word}\t{float(count or 0):.0f}\n")


def build_published_data_pack() -> Path:
    """Build a pack from the published JJGraph and Google's n-gram counts, and return its directory."""
    CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
    rules_path = CACHE_DIRECTORY / "jjgraph.ppdb"
    ngrams_path = CACHE_DIRECTORY / "ngrams.tsv"
    pack_directory = CACHE_DIRECTORY / "jjgraph"
    write_edges_as_ppdb(rules_path)
    write_published_ngrams(ngrams_path)
    lexsem.import_ppdb(rules_path, pack_directory)
    lexsem.mine_patterns(ngrams_path, pack_directory, ngrams=True)
    return pack_directory


def evaluate_adverb_model(imported_graph: lexsem.JJGraph) -> None:
    """Print how often lexsem's adverb model has the sign of the published one, on the published graph's pairs."""
    _, *rows = csv.reader(read_data_lines("intensity/jjgraph/model_weights.tsv"), delimiter="\t")
    published_weights = {feature: float(weight) for feature, weight in rows}
    published_graph = lexsem.JJGraph(
        (edge.adverb, edge.weaker, edge.stronger)
        for edge in load_published_edges()
        if edge.pair_in_released_graph == "1"
    )

    def compute_published_logit(x: str, y: str) -> float:
        features = [f"edge-xy-rb-{edge.adverb}" for edge in published_graph.between(x, y)]
        features += [f"edge-yx-rb-{edge.adverb}" for edge in published_graph.between(y, x)]
        return sum(published_weights.get(feature, 0) for feature in features)

    pairs = sorted({tuple(sorted(edge.pair)) for edge in published_graph.edges if edge.weaker != edge.stronger})
    results = []
    for name, graph in (
        ("the published edges", published_graph),
        ("bootstrapped again from their import", imported_graph),
    ):
        products = np.array([compute_published_logit(*pair) * graph.score(*pair) for pair in pairs])
        scored_count = (products != 0).sum()
        results.append([name, len(graph.edges), scored_count, 100 * (products > 0).sum() / scored_count])
    header = ["graph", "edges", "pairs that both score", "same sign"]
    print_table("The adverb model and the published weights", header, results)


def evaluate_comparisons(setting: Setting, axes: plt.Axes) -> None:
    """Print and plot the coverage and accuracy of `compare` on the pairs of all gold scales."""

    def score_pair(method: str | None, first_word: str, second_word: str) -> float:
        return setting.lexicon.compare(first_word, second_word, method=method).score

    scales = list(itertools.chain.from_iterable(load_gold_scales().values()))
    rows = []
    for method in setting.methods:
        coverage, accuracy = compute_coverage_and_accuracy(scales, partial(score_pair, method))
        rows.append([method or "default", coverage, accuracy])
        axes.scatter(coverage, accuracy, _MARKER_AREA, marker=get_marker(method), label=method or "default")
    axes.set(title=setting.name, xlabel="share of pairs covered", ylabel="accuracy on those", xlim=(0, 1.03))
    axes.legend(loc="upper right", fontsize=8)
    print_table(f"Coverage and accuracy of compare: {setting.name}", ["method", "coverage", "accuracy"], rows, digits=3)


def get_marker(method: str | None) -> str:
    """Return a star for the default method, a square for a back-off, and a circle for a single source."""
    if method is None:
        return "*"
    return "s" if "+" in method else "o"


def evaluate_orderings(setting: Setting) -> None:
    """Print the agreement of `scale` with each set of gold scales, and that of two baselines."""
    gold_sets = load_gold_scales()

    def compute_row(name: str, order_words: Callable[[list[str]], list[list[str]]]) -> list[str]:
        agreements = [compute_scale_agreement(scales, order_words) for scales in gold_sets.values()]
        return [name, *(f"{accuracy:.3f} / {tau:.3f} / {rho:.3f}" for accuracy, tau, rho in agreements)]

    rows = [
        compute_row(method or "default", partial(setting.lexicon.scale, method=method)) for method in setting.methods
    ]
    rows.append(compute_row("all tied", lambda words: [words]))
    rows.append(compute_row("by alphabet", lambda words: [[word] for word in words]))
    print_table(f"Global ordering, accuracy / tau-b / rho: {setting.name}", ["method", *gold_sets], rows)


def evaluate_answers(setting: Setting) -> None:
    """Print the scores of `answer` on the test split, from the annotated adjectives and from the sentences."""
    exchanges = load_exchanges("test")
    gold_labels = [exchange.gold for exchange in exchanges]

    def predict_from_adjectives(method: str | None, exchange: Exchange) -> str:
        adjectives = exchange.asked, exchange.answered
        return setting.lexicon.answer(adjectives=adjectives, negated=exchange.negated, method=method).label

    def predict_from_sentences(exchange: Exchange) -> str:
        return setting.lexicon.answer(exchange.question, exchange.answer).label

    def compute_row(name: str, predict_label: Callable[[Exchange], str]) -> list[str | float]:
        return [name, *score_answers(gold_labels, [predict_label(exchange) for exchange in exchanges])]

    rows = [compute_row(method or "default", partial(predict_from_adjectives, method)) for method in setting.methods]
    rows.append(compute_row("default, from the sentences", predict_from_sentences))
    rows.append(compute_row("always yes", lambda _: "yes"))
    header = ["method", "accuracy", "precision", "recall", "F"]
    print_table(f"Indirect answers, {len(exchanges)} rows: {setting.name}", header, rows, digits=3)


def predict_pair_sign(lexicon: lexsem.Lexicon, pair: tuple[str, str]) -> int:
    """Return 1 if `scale` puts the second word of `pair` last, -1 if it puts it first, and 0 if it ties the two."""
    groups = lexicon.scale(pair)
    if len(groups) == 1:
        return 0
    return 1 if groups[0][0] == pair[0] else -1


def evaluate_development_sets(lexicon: lexsem.Lexicon) -> None:
    """Print the default method's accuracy on the sets that design choices were made on."""
    outcomes_by_set = {
        "model-labelled pairs": [
            predict_pair_sign(lexicon, pair) == sign for pair, sign in load_model_labelled_pairs().items()
        ],
        "model-labelled answers": [
            lexicon.answer(question, answer).label == label for question, answer, label in load_model_labelled_answers()
        ],
        "IDQA's other rows": [
            lexicon.answer(exchange.question, exchange.answer).label == exchange.gold
            for exchange in load_exchanges("dev")
        ],
    }
    rows = [[name, len(outcomes), np.mean(outcomes)] for name, outcomes in outcomes_by_set.items()]
    print_table("The sets that choices were made on", ["set", "items", "accuracy"], rows, digits=3)


def evaluate_setting(setting: Setting, axes: plt.Axes) -> None:
    """Print the three tables of one setting."""
    evaluate_comparisons(setting, axes)
    evaluate_orderings(setting)
    evaluate_answers(setting)


def main() -> None:
    figure, (starter_axes, published_axes) = plt.subplots(1, 2, figsize=(11, 4.5), sharey=True, layout="constrained")
    evaluate_development_sets(lexsem.load())
    evaluate_setting(Setting("starter pack alone", lexsem.load(), STARTER_METHODS), starter_axes)
    socal_path = find_data_files("intensity/socal-adjectives.txt")[0]
    evaluate_answers(Setting("starter pack and SO-CAL", lexsem.load(socal=socal_path), [None]))

    lexicon = lexsem.load(build_published_data_pack(), socal=socal_path)
    evaluate_adverb_model(lexicon.jjgraph)
    evaluate_setting(Setting("real JJGraph, n-grams and SO-CAL", lexicon, PUBLISHED_DATA_METHODS), published_axes)
    plot_path = CACHE_DIRECTORY / "intensity-coverage.png"
    figure.savefig(plot_path, dpi=120)
    print(f"\nThe plot is {plot_path}")


if __name__ == "__main__":
    main()
