"""`make exp-paraphrases`: evaluate the tagger, the aligner, and the paraphrases of built packs."""

import functools
import itertools
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import lexsem
from experiments.datasets.alignment import ALIGNMENT_SETS, TUNING_ROW_COUNT, load_gold_alignments, prepare_corpus_file
from experiments.datasets.substitution import load_coinco, load_semeval
from experiments.support.common import find_data_files, print_table
from experiments.support.paths import CACHE_DIRECTORY
from lexsem.builders.bitext.align import Linking, align_shards
from lexsem.builders.bitext.build import count_corpus, gather_evidence
from lexsem.builders.bitext.pivot import load_entry_table
from lexsem.builders.bitext.readers import ReaderOptions, open_bitexts
from lexsem.builders.bitext.runner import Runner
from lexsem.builders.bitext.shards import split_into_shards
from lexsem.evaluation.alignment import GoldPair, compute_alignment_error_rate, parse_links
from lexsem.evaluation.substitution import Item, score_substitutes
from lexsem.evaluation.tagging import compute_tag_accuracy, predict_tags, read_treebank
from lexsem.io.discovery import find_sources
from lexsem.text.pos import COARSE_TAGS
from lexsem.text.tagger import load_english_tagger

SUBSTITUTE_COUNT = 10  # as many as the out-of-ten (oot) measure scores


def evaluate_tagger() -> dict[str, dict[str, float]]:
    """Return the accuracies on the EWT test set of the tagger, and of each word's most frequent training tag."""
    training_sentences = read_treebank(find_data_files("tagged/ewt-train*")[0])
    test_sentences = read_treebank(find_data_files("tagged/ewt-test*")[0])
    tag_counts = Counter((word.form, word.upos, word.tag) for sentence in training_sentences for word in sentence)
    most_frequent_tags = {form: (upos, tag) for (form, upos, tag), _ in reversed(tag_counts.most_common())}
    test_words = itertools.chain.from_iterable(test_sentences)
    baseline_tags = [most_frequent_tags.get(word.form, ("NOUN", "NN")) for word in test_words]
    return {
        "lexsem": compute_tag_accuracy(test_sentences, predict_tags(load_english_tagger(), test_sentences)),
        "commonest tag": compute_tag_accuracy(test_sentences, baseline_tags),
    }


def evaluate_aligner() -> Iterator[list[object]]:
    """Yield each gold set's alignment error rate on all rows, on the held-out rows, and for the diagonal baseline."""
    for name in ALIGNMENT_SETS:
        gold_pairs = load_gold_alignments(name)
        lines = lexsem.align(prepare_corpus_file(name), tokenized=True)
        predicted_links = list(map(parse_links, itertools.islice(lines, len(gold_pairs))))
        yield [
            name,
            compute_alignment_error_rate(gold_pairs, predicted_links),
            compute_alignment_error_rate(gold_pairs[TUNING_ROW_COUNT:], predicted_links[TUNING_ROW_COUNT:]),
            compute_alignment_error_rate(gold_pairs, map(align_diagonally, gold_pairs)),
        ]


def align_diagonally(pair: GoldPair) -> set[tuple[int, int]]:
    """Link each English word to the foreign word at the same relative position."""
    english_length, foreign_length = len(pair.english.split()), len(pair.foreign.split())
    return {(i, (2 * i + 1) * foreign_length // (2 * english_length)) for i in range(english_length)}


def evaluate_starter_pack() -> Iterator[list[object]]:
    """Yield the substitution scores, without context, of the starter pack and of PPDB 1.0 on each test set."""
    neighbour_lines = find_sources(find_data_files("ppdb/*neighbours*"))[0].read_lines()
    ppdb_neighbours = {word: neighbours for word, *neighbours in map(str.split, neighbour_lines) if neighbours}
    systems: dict[str, Callable[[Item], list[str]]] = {
        "starter pack": functools.partial(list_paraphrases, lexsem.load()),
        "PPDB 1.0 XL neighbours, as listed": lambda item: ppdb_neighbours.get(item.lemma, []),
    }
    items_by_set = {
        "SemEval-2007 test": load_semeval("test"),
        "CoInCo test": load_coinco("test"),
        "SemEval-2007 trial (tuned on)": load_semeval("trial"),
        "CoInCo dev (tuned on)": load_coinco("dev"),
    }
    for set_name, items in items_by_set.items():
        for system_name, list_substitutes in systems.items():
            yield [set_name, len(items), system_name, *score_substitutes(items, list_substitutes).values()]


def evaluate_single_language_packs() -> Iterator[list[object]]:
    """Yield the SemEval scores of packs from one pivot language, and of ranking by the pivot probability alone.

    Like a user's translation memory, such a pack has no agreement between languages to use as evidence.
    """
    items = load_semeval("test")
    pack_path = CACHE_DIRECTORY / "one-language"
    for language in "de", "es", "ro":
        files = find_data_files(f"bitext/*.en-{language}.*")
        pair_count = lexsem.build(files, pack_path, sentences=False, cache=False).read
        lexicon = lexsem.load(pack_path)
        min_count = lexicon.info()["parts"]["paraphrases"]["settings"]["min_count"]
        pack_scores = score_substitutes(items, functools.partial(list_paraphrases, lexicon))
        baseline_scores = score_substitutes(items, build_pivot_baseline(files, min_count))
        yield [
            language,
            pair_count,
            pack_scores["P@1"],
            pack_scores["oot"],
            baseline_scores["P@1"],
            baseline_scores["oot"],
        ]


def list_paraphrases(lexicon: lexsem.Lexicon, item: Item) -> list[str]:
    return [paraphrase.text for paraphrase in lexicon.paraphrases(item.lemma, item.pos, SUBSTITUTE_COUNT)]


def build_pivot_baseline(files: list[Path], min_count: int) -> Callable[[Item], list[str]]:
    """Return a function that lists an item's candidates from the bitext `files`, by descending pivot probability."""
    candidates_by_entry = defaultdict(list)
    with tempfile.TemporaryDirectory() as directory:
        report = lexsem.Report()
        shards = split_into_shards(open_bitexts(files, ReaderOptions(), report), Path(directory), report).shards
        align_shards(shards, Linking(), report, Runner())
        counts = count_corpus(shards, Path(directory), "en", min_count, Runner())
        evidence = np.concatenate([counts.load_array(name) for name in gather_evidence(counts, min_count, Runner())])
        lemmas = counts.load_words("lemmas")
        entry_pos = load_entry_table(counts).pos
        # For one source, the pivot probability is proportional to the joint count.
        sorted_evidence = evidence[np.argsort(-evidence["joint_count"], kind="stable")]
        for source, target in sorted_evidence[["source", "target"]].tolist():
            candidates_by_entry[lemmas[source], COARSE_TAGS[entry_pos[source]]].append(lemmas[target])
    return lambda item: candidates_by_entry[item.lemma, item.pos]


def main() -> None:
    accuracies_by_system = evaluate_tagger()
    rows = ([name, *accuracies.values()] for name, accuracies in accuracies_by_system.items())
    print_table("Tagger accuracy, EWT test", ["", *accuracies_by_system["lexsem"]], rows)
    header = ["set", "all rows", "rows not tuned on", "diagonal baseline"]
    print_table("Alignment error rate", header, evaluate_aligner())
    header = ["set", "items", "system", "P@1", "best", "oot"]
    print_table("Paraphrases with no context", header, evaluate_starter_pack())
    header = ["language", "pairs", "P@1", "oot", "P@1 by pivot probability", "its oot"]
    print_table("SemEval-2007 test, from one language", header, evaluate_single_language_packs())


if __name__ == "__main__":
    main()
