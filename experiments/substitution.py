"""`make exp-substitution`: lexical substitution by official metrics, and the gain of sense promotion."""

import functools
import json
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from typing import Any

import numpy as np

import lexsem
from experiments.datasets.substitution import Request, load_requests
from experiments.support.common import find_data_files, print_table
from lexsem.evaluation.substitution import Item, compute_gap, compute_swords_f, normalize_spelling, score_substitutes
from lexsem.io.discovery import find_sources
from lexsem.substitution.addcos import MEASURES
from lexsem.text import lemmatize

type Row = list[object]
type RaterLabels = dict[str, list[str]]  # SWORDS's "TRUE" and "FALSE" labels, by substitute lemma

TEST_SETS = {"SemEval-2007 test": "semeval", "CoInCo test": "coinco"}
PRECISION_CUTOFFS = 1, 3, 5, 10
ORACLE_CUTOFF = 5  # the oracle maximises, and the bootstrap tests, the precision at this rank
PROMOTION_HEADER = ["", *(f"P@{k}" for k in PRECISION_CUTOFFS), f"p of no gain in P@{ORACLE_CUTOFF}"]
RESAMPLE_COUNT = 10_000

load_lexicon = functools.cache(lexsem.load)


def score_by_input_order(sentence: str, span: tuple[int, int], lemmas: list[str]) -> list[float]:
    """Score `lemmas` so that they keep their order, which for the pack's candidates is by paraphrase score."""
    return [-index for index in range(len(lemmas))]


SYSTEM_OPTIONS: dict[str, dict[str, Any]] = {
    "default, supervised": {},
    "default, promoted": {"promote": True},
    **{name: {"method": name} for name in MEASURES},
    "as listed, with no context": {"method": score_by_input_order},
}


def list_lemmas(requests: Sequence[Request], **options: Any) -> list[list[str]]:
    """Return all substitute lemmas of each request, best first. `options` are those of `substitutes_batch`."""
    lemma_lists = []
    for substitutes in load_lexicon().substitutes_batch(requests, None, **options):
        lemma_lists.append([substitute.lemma for substitute in substitutes])
    return lemma_lists


def list_normalized_lemmas(requests: Sequence[Request], **options: Any) -> list[list[str]]:
    """Return the result of `list_lemmas`, in the spelling that the scorers compare."""
    return [list(map(normalize_spelling, lemmas)) for lemmas in list_lemmas(requests, **options)]


def convert_to_gold_spelling(requests: Sequence[Request], rankings: list[list[str]]) -> Iterator[list[str]]:
    """Yield each request's candidates in the order of its ranking, which has the lemma of any inflected candidate."""
    for (_, _, pos, candidates), ranking in zip(requests, rankings, strict=True):
        ranks = {lemma: rank for rank, lemma in enumerate(ranking)}
        yield sorted(candidates, key=lambda word: ranks.get(word, ranks.get(lemmatize(word, pos), len(ranks))))


def evaluate_test_set(dataset: str) -> Iterator[Row]:
    """Yield each system's GAP for ranking the gold candidates, and its P@1, best and oot for generating them."""
    generation_items, generation_requests = zip(*load_requests(dataset, "test", False), strict=True)
    ranking_items, ranking_requests = zip(*load_requests(dataset, "test", True), strict=True)
    for system, options in SYSTEM_OPTIONS.items():
        generation_scores = score_generation(generation_items, list_normalized_lemmas(generation_requests, **options))
        rankings = convert_to_gold_spelling(ranking_requests, list_normalized_lemmas(ranking_requests, **options))
        gaps = [compute_gap(item.votes, ranking) for item, ranking in zip(ranking_items, rankings, strict=True)]
        yield [system, 100 * float(np.mean(gaps)), *generation_scores.values()]


def score_generation(items: Sequence[Item], rankings: list[list[str]]) -> dict[str, float]:
    """Return P@1, best and oot for `rankings`, which has a list of substitutes for each of `items`."""
    ranking_by_id = {item.id: ranking for item, ranking in zip(items, rankings, strict=True)}
    return score_substitutes(items, lambda item: ranking_by_id[item.id])


def load_swords_dev() -> tuple[list[tuple], list[RaterLabels]]:
    """Return a request for each target of SWORDS dev, and the labels of its substitutes other than itself."""
    with find_sources(find_data_files("substitution/swords/*dev*")[0])[0].open() as stream:
        gold = json.load(stream)
    labels_by_target: defaultdict[str, RaterLabels] = defaultdict(lambda: defaultdict(list))
    for substitute_id, substitute in gold["substitutes"].items():
        target = gold["targets"][substitute["target_id"]]
        lemma = lemmatize(substitute["substitute"].strip(), target["pos"])
        if lemma != lemmatize(target["target"], target["pos"]):
            labels = [label for label in gold["substitute_labels"][substitute_id] if label != "UNSURE"]
            labels_by_target[substitute["target_id"]][lemma] += labels
    requests = []
    for target_id in labels_by_target:
        target = gold["targets"][target_id]
        span = target["offset"], target["offset"] + len(target["target"])
        requests.append((gold["contexts"][target["context_id"]]["context"], span, target["pos"]))
    return requests, list(labels_by_target.values())


def find_acceptable_lemmas(rater_labels: RaterLabels) -> set[str]:
    """Return the substitutes that more than half of their raters would use."""
    return {lemma for lemma, labels in rater_labels.items() if 2 * labels.count("TRUE") > len(labels)}


def evaluate_swords(systems: dict[str, Callable[[list[Request]], list[list[str]]]]) -> Iterator[Row]:
    """Yield each system's lenient and strict F@10 on SWORDS dev. The lenient score ignores unrated substitutes."""
    requests, labels_by_target = load_swords_dev()
    acceptable_lemmas = list(map(find_acceptable_lemmas, labels_by_target))
    for system, rank_lemmas in systems.items():
        rankings = rank_lemmas(requests)
        rated_rankings = []
        for ranking, rater_labels in zip(rankings, labels_by_target, strict=True):
            rated_rankings.append([lemma for lemma in ranking if rater_labels.get(lemma)])
        yield [
            system,
            compute_swords_f(acceptable_lemmas, rated_rankings),
            compute_swords_f(acceptable_lemmas, rankings),
        ]


def evaluate_promotion(base_name: str, options: dict[str, Any], cases: list[tuple[Item, Request]]) -> Iterator[Row]:
    """Yield the precisions of the ranker with `options`: alone, with sense promotion, with a control and an oracle.

    The control promotes every word that belongs to any sense.
    """
    items, requests = zip(*cases, strict=True)
    substitute_lists = load_lexicon().substitutes_batch(requests, None, **options)
    rankings_by_system = {
        base_name: list_normalized_lemmas(requests, **options),
        "promoted": list_normalized_lemmas(requests, promote=True, **options),
        "every sense promoted": [
            promote_senses(substitutes, list_sense_labels(substitutes)) for substitutes in substitute_lists
        ],
        "oracle sense": list(map(promote_oracle_sense, items, substitute_lists, strict=True)),
    }
    precisions_by_system = {
        name: np.array(list(map(compute_precisions, items, rankings, strict=True)))
        for name, rankings in rankings_by_system.items()
    }
    tested_column = PRECISION_CUTOFFS.index(ORACLE_CUTOFF)
    for name, precisions in precisions_by_system.items():
        gains = precisions[:, tested_column] - precisions_by_system[base_name][:, tested_column]
        p_value = "" if name == base_name else f"{compute_bootstrap_p_value(gains):.4f}"
        yield [name, *precisions.mean(axis=0).tolist(), p_value]


def list_sense_labels(substitutes: list[lexsem.Substitute]) -> list[str]:
    """Return the distinct sense labels of `substitutes`, sorted."""
    return sorted({substitute.sense for substitute in substitutes if substitute.sense})


def promote_senses(substitutes: list[lexsem.Substitute], sense_labels: Container[str]) -> list[str]:
    """Return the lemmas of `substitutes`, with those that have one of `sense_labels` moved to the front."""
    reordered = sorted(substitutes, key=lambda substitute: substitute.sense not in sense_labels)
    return [normalize_spelling(substitute.lemma) for substitute in reordered]


def promote_oracle_sense(item: Item, substitutes: list[lexsem.Substitute]) -> list[str]:
    """Return the ranking with the best precision among those that promote one sense, or [] if there is no sense."""
    rankings = [promote_senses(substitutes, {label}) for label in list_sense_labels(substitutes)]
    return max(rankings, key=lambda ranking: compute_precision(item, ranking, ORACLE_CUTOFF), default=[])


def compute_precision(item: Item, ranking: list[str], k: int) -> float:
    """Return P@k: the percentage of the first `k` ranks that hold a gold substitute."""
    return 100 * sum(lemma in item.votes for lemma in ranking[:k]) / k


def compute_precisions(item: Item, ranking: list[str]) -> list[float]:
    return [compute_precision(item, ranking, k) for k in PRECISION_CUTOFFS]


def compute_bootstrap_p_value(gains: np.ndarray) -> float:
    """Return the add-one smoothed fraction of bootstrap resamples of `gains` whose mean is not positive."""
    values, counts = np.unique(gains, return_counts=True)
    resampled_counts = np.random.default_rng(0).multinomial(len(gains), counts / len(gains), RESAMPLE_COUNT)
    no_gain_count = (resampled_counts @ values <= 0).sum()
    return float((no_gain_count + 1) / (RESAMPLE_COUNT + 1))


def main() -> None:
    for title, dataset in TEST_SETS.items():
        print_table(title, ["", "GAP", "P@1", "best", "oot"], evaluate_test_set(dataset))
    systems = {name: functools.partial(list_lemmas, **options) for name, options in SYSTEM_OPTIONS.items()}
    print_table("SWORDS dev, F@10 acceptable", ["", "lenient", "strict"], evaluate_swords(systems))
    rows = evaluate_promotion("AddCos", {"method": "addcos"}, load_requests("coinco", "test"))
    print_table("Sense promotion on CoInCo test", PROMOTION_HEADER, rows)


if __name__ == "__main__":
    main()
