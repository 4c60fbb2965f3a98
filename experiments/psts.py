"""`make exp-psts`: how many pairs have example sentences, how good those are, and the size of the hypernym data set."""

import json
from collections import Counter, defaultdict

import numpy as np

import lexsem
from experiments.labels.examples import FULL_PACK_PATH, load_example_labels, load_full_pack
from experiments.support.common import find_data_files, print_table
from experiments.support.paths import CACHE_DIRECTORY
from lexsem.builders.example_ranker import PairKey, Rating, assign_pair_ids, compute_rated_features, hash_sentence
from lexsem.evaluation.similarity import compute_ranks
from lexsem.io.discovery import find_sources
from lexsem.models.network import FeatureColumns
from lexsem.psts.finder import ExampleFinder, ParaphrasePair
from lexsem.psts.ranker import predict_ratings

ExampleKey = tuple[str, int | None]  # the sentence's hash, and the word's character offset in it

PAIR_SAMPLE_SIZE = 5000
EXAMPLE_COUNT_THRESHOLDS = 1, 10, 100, 10_000
HIGH_PARAPHRASE_SCORE = 4.0
TOP_EXAMPLE_COUNT = 5
RATING_BY_COLUMN = {"% right": 1, "unclear": 0.5, "wrong": 0, "not labelled": None}


def report_coverage(lex: lexsem.Lexicon) -> None:
    """Print how many examples the pairs have, estimated from a random sample of pairs."""
    finder = lex.components.example_finder
    table = lex.components.paraphrases
    pairs = table.get_ranked_pairs(list(range(len(table.lemmas))), table.default_relations)
    pair_count = len(pairs.entry)
    example_counts_by_kind = defaultdict(list)
    for pair_index in np.random.default_rng(0).choice(pair_count, PAIR_SAMPLE_SIZE, False).tolist():
        word = table.lemmas[int(pairs.source_index[pair_index])]
        paraphrase = table.lemmas[int(pairs.entry[pair_index])]
        pos = table.get_pos(pairs.source_index[pair_index])
        candidates = finder.find_candidates(ParaphrasePair(word, pos, {paraphrase: 1}, 0))
        example_count = 0 if candidates is None else len(candidates.sentence_indices)
        kind = "with a phrase" if " " in word + paraphrase else "words"
        example_counts_by_kind["all"].append(example_count)
        example_counts_by_kind[kind].append(example_count)

    rows = []
    for kind, example_counts in example_counts_by_kind.items():
        estimated_pair_count = round(pair_count * len(example_counts) / PAIR_SAMPLE_SIZE, -3)
        percentages = [100 * np.mean(np.array(example_counts) >= threshold) for threshold in EXAMPLE_COUNT_THRESHOLDS]
        rows.append([kind, f"{estimated_pair_count:,.0f}", *percentages, np.mean(example_counts)])
    header = ["", "pairs", "% with 1", "10", "100", "10,000", "mean"]
    print_table(f"Pairs of lemmas with examples, from a sample of {PAIR_SAMPLE_SIZE:,}", header, rows)


def report_storage(lex: lexsem.Lexicon) -> None:
    """Print the size of the pack's sentences part, and its ratio to the size of the bitext's English side."""
    part = lex.info()["parts"]["sentences"]
    english_bytes = 0
    for source in find_sources(find_data_files("bitext/*")):
        for line in source.read_lines():
            english_text, _, _ = line.partition("\t")
            english_bytes += len(english_text.encode()) + 1
    header = [*part["counts"], "MB", "of the English text"]
    row = [*part["counts"].values(), part["bytes"] / 1e6, part["bytes"] / english_bytes]
    print_table("The sentences part", header, [row], 2)


def report_correlations(finder: ExampleFinder, ratings: list[Rating], features: FeatureColumns) -> None:
    """Print Spearman's correlation of the ranker and of PMI with `ratings`, overall and within each pair."""
    pair_ids = assign_pair_ids(ratings)

    def subtract_pair_means(values: np.ndarray) -> np.ndarray:
        return values - (np.bincount(pair_ids, values) / np.bincount(pair_ids))[pair_ids]

    gold_ranks = compute_ranks(np.array([rating.rating for rating in ratings]))
    rows = []
    for name, scores in ("ranker", predict_ratings(finder.ranker, features)), ("PMI", features["PMI"]):
        ranks = compute_ranks(scores)
        overall_correlation = np.corrcoef(ranks, gold_ranks)[0, 1]
        within_pair_correlation = np.corrcoef(subtract_pair_means(ranks), subtract_pair_means(gold_ranks))[0, 1]
        rows.append([name, overall_correlation, within_pair_correlation])
    title = f"Spearman's correlation with {len(ratings)} model-labelled rows"
    print_table(title, ["", "all rows", "within pairs"], rows, 3)


def report_label_distributions(lex: lexsem.Lexicon, random_ratings: list[Rating]) -> None:
    """Print the distribution of labels among the ranker's top examples, random ones, and the best labelled ones.

    Pairs with no correct sentence are also excluded separately: they are errors of the paraphrases, not of the ranker.
    """
    labels_by_pair = defaultdict[PairKey, dict[ExampleKey, float]](dict)
    for rating in [*random_ratings, *load_example_labels("top")]:
        labels_by_pair[rating.pair_key][rating.sentence, rating.start] = rating.rating

    top_labels = {}
    best_labels = {}
    synonymous_pairs = set()
    high_scoring_pairs = set()
    for pair_key, labels in labels_by_pair.items():
        word, pos, paraphrase = pair_key
        examples = lex.examples(word, paraphrase, TOP_EXAMPLE_COUNT, pos=pos)
        top_labels[pair_key] = [labels.get((hash_sentence(example.sentence), example.span[0])) for example in examples]
        best_labels[pair_key] = sorted(labels.values(), reverse=True)[:TOP_EXAMPLE_COUNT]
        if 1 in labels.values():
            synonymous_pairs.add(pair_key)
        if lex.components.example_finder.resolve_pair(word, paraphrase, pos).score >= HIGH_PARAPHRASE_SCORE:
            high_scoring_pairs.add(pair_key)

    pair_subsets = {
        "all": set(labels_by_pair),
        "that ever mean the same": synonymous_pairs,
        f"that score {HIGH_PARAPHRASE_SCORE} or more": high_scoring_pairs,
    }
    rows = []
    for subset_name, pair_keys in pair_subsets.items():
        labels_by_selection: dict[str, list[float | None]] = {
            "the ranker's top five": [label for pair_key in pair_keys for label in top_labels[pair_key]],
            "at random": [rating.rating for rating in random_ratings if rating.pair_key in pair_keys],
            "the best five labelled": [label for pair_key in pair_keys for label in best_labels[pair_key]],
        }
        for selection_name, values in labels_by_selection.items():
            percentages = [100 * values.count(value) / len(values) for value in RATING_BY_COLUMN.values()]
            rows.append([f"{len(pair_keys)} {subset_name}", selection_name, *percentages])
    print_table("Model-labelled sentences", ["pairs", "sentences", *RATING_BY_COLUMN], rows)


def read_whic_test_words() -> set[tuple[str, str]]:
    """Return the word pairs of WHiC's test split."""
    word_pairs = set()
    for line in find_sources(find_data_files("context/whic/test*"))[0].read_lines():
        if line:
            _, word, _, other_word, *_ = line.split("\t")
            word_pairs.add((word, other_word))
    return word_pairs


def report_hypernym_data() -> None:
    """Export the hypernym data set without WHiC's test pairs, and print its counts by split and relation."""
    path = CACHE_DIRECTORY / "hypernyms.jsonl"
    lexsem.export_hypernyms(FULL_PACK_PATH, path, hold_out=read_whic_test_words())
    instance_counts = Counter[tuple[str, str]]()
    words_by_split = defaultdict(set)
    for line in find_sources(path)[0].read_lines():
        instance = json.loads(line)
        instance_counts[instance["split"], instance["relation"]] += 1
        words_by_split[instance["split"]].update((instance["target"], instance["related"]))
    relations = sorted({relation for _, relation in instance_counts})
    rows = []
    for split in "train", "dev", "test":
        counts = [instance_counts[split, relation] for relation in relations]
        rows.append([split, len(words_by_split[split]), *counts, sum(counts)])
    print_table("Instances of the hypernym data set", ["split", "words", *relations, "all"], rows)


def main() -> None:
    lex = load_full_pack()
    report_coverage(lex)
    report_storage(lex)
    finder = lex.components.example_finder
    random_ratings, features = compute_rated_features(finder, load_example_labels("random"))
    report_correlations(finder, random_ratings, features)
    report_label_distributions(lex, random_ratings)
    report_hypernym_data()


if __name__ == "__main__":
    main()
