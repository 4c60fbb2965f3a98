"""`make exp-pseudofit`: reproduces the tables and the figure of Ferret (2018) on the English text in $LEXSEM_DATA."""

import functools
import pickle
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib import pyplot
from scipy.stats import wilcoxon

from experiments.datasets import wordnet
from experiments.labels import pairs as labels
from experiments.support.common import find_data_files, print_table
from experiments.support.paths import CACHE_DIRECTORY
from lexsem.builders.bitext.readers import ReaderOptions, open_bitexts
from lexsem.evaluation.retrieval import MEASURES, score_synonym_extraction
from lexsem.evaluation.similarity import compute_ranks, compute_steiger_p_value, read_sentence_pairs
from lexsem.io.discovery import find_sources
from lexsem.io.report import Report
from lexsem.text import analyze
from lexsem.text.pos import OTHER
from lexsem.vectors import pseudofit
from lexsem.vectors.graph_fitting import counter_fit_vectors, retrofit_vectors
from lexsem.vectors.indexed_text import IndexedText
from lexsem.vectors.nearest import normalize_rows
from lexsem.vectors.reading import CorpusReader
from lexsem.vectors.skipgram import train_skip_gram
from lexsem.vectors.windows import ContextWindows

# The settings of the paper.
DIM = 300
WINDOW = 5
NEGATIVE = 10
SAMPLE = 1e-5
MIN_COUNT = 5
EPOCHS = 5
PAPER_LEARNING_RATE = 0.05
BEST_VARIANT = "max+fus-max-pool"

# The parts of speech of the target words, one letter for each.
NOUNS = "n"
CONTENT_WORDS = "nva"

MAX_PLOTTED_SENSE_COUNT = 10
SIMILARITY_SETS = {"SimLex-999": "SimLex-999", "MEN": "MEN test", "MTurk-771": "MTurk-771"}  # by the paper's name
PUBLISHED = {
    "SimLex-999": "49.5, 51.2, 49.6, 49.5",
    "MEN": "78.3, 79.9, 77.4, 77.2",
    "MTurk-771": "65.6, 68.0, 65.0, 64.9",
    "INITIAL": "13.0, 15.2, 18.3, 13.1, 7.7",
    "Pseudofit": "+2.5, +3.3, +3.0, +2.5, +1.8",
    "Retrofitting": "-0.5, ?, -0.6, -0.2, -0.3",
    "Counter-fitting": "-0.6, ?, -0.6, -0.5, -0.4",
    "INITIAL, high": "15.4, 17.7, 22.6, 16.4, 9.7",
    "Pseudofit, high": "+0.7, +1.1, +0.3, +0.8, +0.9",
    "INITIAL, low": "9.4, 11.5, 11.8, 8.1, 4.7",
    "Pseudofit, low": "+5.3, +6.7, +7.0, +5.2, +3.1",
    "base": "15.5, 18.5, 21.3, 15.6, 9.5",
    "max": "+0.2, +0.3, +0.3, +0.2, +0.1",
    "3-senses": "+0.2, +0.2, +0.4, +0.2, +0.0",
    "context": "+0.4, +0.3, +0.5, +0.2, +0.0",
    "fus-average": "+0.2, +0.3, +0.4, +0.2, +0.1",
    "fus-add": "+0.0, +0.0, +0.2, +0.1, +0.1",
    "fus-max-pool": "+0.2, +0.3, +0.4, +0.2, +0.2",
    BEST_VARIANT: "+0.4, +0.5, +0.5, +0.4, +0.2",
}
PUBLISHED_STS = "63.2, 66.0"
Row = list[object]


class Experiment:
    """The lemmatized corpus, its target words, and the vectors trained on it.

    `synonyms` maps the index of a noun in `nouns` to the indices of its WordNet synonyms, for the nouns that have any.
    """

    def __init__(self, work_directory: Path) -> None:
        self.work_directory = work_directory
        english_path = work_directory / "english.txt"
        english_path.write_text("\n".join(read_distinct_english_sentences()), encoding="utf-8")
        reader = CorpusReader(lemmatize=True, count_pos=True)
        corpora = reader.read_corpora(find_sources([english_path, *find_data_files("text/*")]))
        self.text = IndexedText.from_corpora(corpora, work_directory / "ids", MIN_COUNT)
        self.row_by_word = {word: row for row, word in enumerate(self.text.words)}

        is_frequent = self.text.counts >= pseudofit.MIN_TARGET_OCCURRENCES
        self.target_rows = {
            pos_tags: np.flatnonzero(is_frequent & reader.match_dominant_pos(self.text.words, pos_tags))
            for pos_tags in (NOUNS, CONTENT_WORDS)
        }
        self.nouns = [self.text.words[row] for row in self.target_rows[NOUNS]]
        self.synonyms = find_wordnet_synonyms(self.nouns)
        self.initial_matrix = self.load_skip_gram_matrix(NOUNS, "base")[: len(self.text.words)]

    def load_skip_gram_matrix(self, pos_tags: str, variant_name: str) -> np.ndarray:
        """Return skip-gram's matrix of words and pseudo-senses, training it unless it is cached on disk."""
        variant = pseudofit.VARIANTS[variant_name]
        cache_path = CACHE_DIRECTORY / f"skip-gram-{pos_tags}-{variant.sense_count}-{variant.in_contexts}.pickle"
        if not cache_path.exists():
            senses_path = self.work_directory / "pseudo-senses"
            senses = pseudofit.assign_pseudo_senses(self.text, self.target_rows[pos_tags], variant, senses_path)
            windows = ContextWindows(self.text, WINDOW, SAMPLE, senses)
            matrix, _ = train_skip_gram(windows, DIM, NEGATIVE, EPOCHS, seed=0, threads=None, progress=True)
            cache_path.write_bytes(pickle.dumps(matrix))
        return pickle.loads(cache_path.read_bytes())

    @functools.cache  # noqa: B019
    def run_pseudofit(
        self, variant_name: str, pos_tags: str = NOUNS, learning_rate: float = pseudofit.LEARNING_RATE
    ) -> np.ndarray:
        """Return the word matrix of a variant. The variant "context" always splits all content words."""
        if variant_name == "context":
            pos_tags = CONTENT_WORDS
        matrix = self.load_skip_gram_matrix(pos_tags, variant_name)
        variant = pseudofit.VARIANTS[variant_name]
        return pseudofit.converge_representations(matrix, self.target_rows[pos_tags], variant, learning_rate)

    def build_systems(self) -> dict[str, np.ndarray]:
        """Return the word matrix of each system in Tables 1 and 2, with the baseline first."""
        noun_rows = self.target_rows[NOUNS]
        variant = pseudofit.VARIANTS["base"]
        representations = pseudofit.gather_representations(
            self.load_skip_gram_matrix(NOUNS, "base"), noun_rows, variant
        )
        relations = pseudofit.build_similarity_relations(len(noun_rows), variant)
        word_rows = slice(None, None, variant.representation_count)
        retrofitted = self.initial_matrix.copy()
        retrofitted[noun_rows] = retrofit_vectors(representations, relations)[word_rows]
        counter_fitted = self.initial_matrix.copy()
        counter_fitted[noun_rows] = counter_fit_vectors(representations, relations, antonyms=relations[:0])[word_rows]
        return {
            "INITIAL": self.initial_matrix,
            "Pseudofit": self.run_pseudofit("base"),
            "Retrofitting": retrofitted,
            "Counter-fitting": counter_fitted,
            "Pseudofit, at the paper's step": self.run_pseudofit("base", learning_rate=PAPER_LEARNING_RATE),
            "INITIAL, centred": self.initial_matrix - self.initial_matrix[noun_rows].mean(axis=0),
        }

    def score_extraction(self, matrix: np.ndarray) -> np.ndarray:
        """Return synonym extraction scores in percent, with a row for each noun and a column for each of `MEASURES`."""
        return 100 * score_synonym_extraction(normalize_rows(matrix[self.target_rows[NOUNS]]), self.synonyms)


def read_distinct_english_sentences() -> list[str]:
    """Return the English side of all bitexts, in order and without duplicates."""
    sentences: dict[str, None] = {}
    for _, pairs in open_bitexts(find_data_files("bitext/*"), ReaderOptions(), Report()):
        sentences |= dict.fromkeys(pair.text for pair in pairs)
    return list(sentences)


def find_wordnet_synonyms(nouns: list[str]) -> dict[int, set[int]]:
    """Map the index of each noun that has WordNet synonyms among `nouns` to the indices of those synonyms."""
    index_by_noun = {noun: index for index, noun in enumerate(nouns)}
    synonyms_by_lemma: defaultdict[str, set[int]] = defaultdict(set)
    for synset in wordnet.get_synsets("n").values():
        known_lemmas = [lemma for lemma in synset.lemmas if lemma in index_by_noun]
        for lemma in known_lemmas:
            synonyms_by_lemma[lemma].update(index_by_noun[synonym] for synonym in known_lemmas if synonym != lemma)
    return {index: synonyms_by_lemma[noun] for noun, index in index_by_noun.items() if synonyms_by_lemma[noun]}


def count_wordnet_senses() -> Counter[str]:
    """Return the number of noun synsets of each lemma."""
    sense_counts: Counter[str] = Counter()
    for synset in wordnet.get_synsets("n").values():
        sense_counts.update(synset.lemmas)
    return sense_counts


def mark_significance(cell: str, p_value: float) -> str:
    """Append the paper's mark to `cell`: none if p <= 0.01, † if p <= 0.05, and otherwise ‡."""
    if p_value <= 0.01:
        return cell
    return cell + ("†" if p_value <= 0.05 else "‡")


def format_comparison_row(name: str, scores: np.ndarray, baseline_scores: np.ndarray) -> Row:
    """Return the mean scores of the baseline itself or, for another system, its differences with Wilcoxon's test."""
    if scores is baseline_scores:
        cells = [f"{mean:.1f}" for mean in scores.mean(axis=0)]
    else:
        cells = []
        for differences in (scores - baseline_scores).T:
            p_value = wilcoxon(differences).pvalue if differences.any() else 1
            cells.append(mark_significance(f"{differences.mean():+.1f}", p_value))
    return [name, *cells, PUBLISHED.get(name, "")]


def format_correlations(gold: np.ndarray, predictions: list[np.ndarray]) -> list[str]:
    """Return Pearson's r of each system's `predictions`, in percent, with Steiger's test against the first system."""
    cells = []
    for index, prediction in enumerate(predictions):
        cell = f"{100 * np.corrcoef(gold, prediction)[0, 1]:.1f}"
        if index > 0:
            cell = mark_significance(cell, compute_steiger_p_value(gold, prediction, predictions[0]))
        cells.append(cell)
    return cells


def evaluate_word_similarity(experiment: Experiment, systems: dict[str, np.ndarray]) -> Iterator[Row]:
    """Yield the rows of Table 1: Spearman's correlation on the pairs of target nouns in each set."""
    nouns = set(experiment.nouns)
    for published_name, set_name in SIMILARITY_SETS.items():
        all_pairs = labels.load_similarity_set(set_name)
        pairs = [pair for pair in all_pairs if pair.pos in ("n", None) and {pair.first_text, pair.second_text} <= nouns]
        first_rows = [experiment.row_by_word[pair.first_text] for pair in pairs]
        second_rows = [experiment.row_by_word[pair.second_text] for pair in pairs]
        cosine_ranks = [
            compute_ranks(np.vecdot(normalize_rows(matrix[first_rows]), normalize_rows(matrix[second_rows])))
            for matrix in systems.values()
        ]
        gold_ranks = compute_ranks([pair.rating for pair in pairs])
        yield [set_name, len(pairs), *format_correlations(gold_ranks, cosine_ranks), PUBLISHED[published_name]]


def evaluate_by_frequency(scores: dict[str, np.ndarray]) -> Iterator[Row]:
    """Yield the rows of Table 3. The rows of `scores` are in descending order of noun frequency."""
    initial_halves = np.array_split(scores["INITIAL"], 2)
    pseudofit_halves = np.array_split(scores["Pseudofit"], 2)
    for band, initial_scores, pseudofit_scores in zip(("high", "low"), initial_halves, pseudofit_halves, strict=True):
        yield format_comparison_row(f"INITIAL, {band}", initial_scores, initial_scores)
        yield format_comparison_row(f"Pseudofit, {band}", pseudofit_scores, initial_scores)


def evaluate_by_ambiguity(experiment: Experiment, scores: dict[str, np.ndarray]) -> list[Row]:
    """Return the data of Figure 1: for each number of senses, the noun count, mean gain in MAP and standard error."""
    all_gains = (scores["Pseudofit"] - scores["INITIAL"])[:, MEASURES.index("MAP")]
    sense_count_by_lemma = count_wordnet_senses()
    sense_counts = np.array([sense_count_by_lemma[experiment.nouns[index]] for index in experiment.synonyms])
    rows: list[Row] = []
    for sense_count in range(1, MAX_PLOTTED_SENSE_COUNT + 1):
        gains = all_gains[sense_counts == sense_count]
        rows.append([sense_count, gains.size, gains.mean(), gains.std() / gains.size**0.5])
    return rows


def plot_gain_by_ambiguity(rows: list[Row]) -> None:
    """Save Figure 1 in the cache directory, from the rows of `evaluate_by_ambiguity`."""
    sense_counts, _, mean_gains, standard_errors = zip(*rows, strict=True)
    figure, axes = pyplot.subplots(figsize=(5, 3), layout="constrained")
    axes.bar(sense_counts, mean_gains, yerr=standard_errors, color="#4a78a8")
    axes.set(xlabel="senses in WordNet", ylabel="gain in MAP, points", xticks=sense_counts)
    figure.savefig(CACHE_DIRECTORY / "pseudofit-figure-1.png", dpi=150)


def evaluate_variants(experiment: Experiment, base_scores: np.ndarray) -> Iterator[Row]:
    """Yield the rows of Table 4, which compares each variant with the base variant."""
    for name in pseudofit.VARIANTS:
        scores = base_scores if name == "base" else experiment.score_extraction(experiment.run_pseudofit(name))
        yield format_comparison_row(name, scores, base_scores)


def evaluate_sentence_similarity(experiment: Experiment) -> Iterator[Row]:
    """Yield the row of Table 5. A sentence's vector is the sum of those of its content words."""
    pairs = read_sentence_pairs(find_data_files("similarity/sts-test.csv")[0])
    sentence_rows = []  # the two sentences of each pair, in alternation
    for pair in pairs:
        for sentence in pair.first_text, pair.second_text:
            lemmas = [token.lemma for token in analyze(sentence) if token.pos != OTHER]
            sentence_rows.append([experiment.row_by_word[lemma] for lemma in lemmas if lemma in experiment.row_by_word])
    initial_matrix = experiment.load_skip_gram_matrix(CONTENT_WORDS, BEST_VARIANT)
    centred_matrix = initial_matrix - initial_matrix[experiment.target_rows[CONTENT_WORDS]].mean(axis=0)
    cosines = []
    for matrix in initial_matrix, experiment.run_pseudofit(BEST_VARIANT, CONTENT_WORDS), centred_matrix:
        sentence_vectors = normalize_rows(np.array([matrix[rows].sum(axis=0) for rows in sentence_rows]))
        cosines.append(np.vecdot(sentence_vectors[::2], sentence_vectors[1::2]))
    yield [len(pairs), *format_correlations(np.array([pair.rating for pair in pairs]), cosines), PUBLISHED_STS]


def measure_pseudo_sense_cosines(experiment: Experiment) -> Iterator[Row]:
    """Yield, for each frequency band, the mean cosine of two pseudo-senses of one noun, and of two different nouns."""
    counts = experiment.text.counts[experiment.target_rows[NOUNS]]
    sense_matrix = experiment.load_skip_gram_matrix(NOUNS, "base")[len(experiment.text.words) :]
    sense_vectors = normalize_rows(sense_matrix).reshape(len(experiment.nouns), 2, -1)
    same_noun_cosines = np.vecdot(sense_vectors[:, 0], sense_vectors[:, 1])
    different_noun_cosines = np.vecdot(sense_vectors[:, 0], np.roll(sense_vectors[:, 1], 1, axis=0))
    for min_count, end_count in (pseudofit.MIN_TARGET_OCCURRENCES, 100), (100, 1000), (1000, counts.max() + 1):
        in_band = (min_count <= counts) & (counts < end_count)
        same_noun_mean = float(same_noun_cosines[in_band].mean())
        different_noun_mean = float(different_noun_cosines[in_band].mean())
        yield [f"from {min_count}", in_band.sum(), same_noun_mean, different_noun_mean]


def print_results(experiment: Experiment) -> None:
    """Print every table, and save the figure."""
    sizes = int(experiment.text.counts.sum()), len(experiment.nouns), len(experiment.synonyms)
    print_table(
        "The text", ["lemmatised tokens", "nouns", "with synonyms in WordNet"], [[f"{size:,}" for size in sizes]]
    )
    systems = experiment.build_systems()
    similarity_rows = evaluate_word_similarity(experiment, systems)
    print_table("Table 1: word similarity, nouns", ["", "pairs", *systems, "published"], similarity_rows)

    header = ["", *MEASURES, "published"]
    scores = {name: experiment.score_extraction(matrix) for name, matrix in systems.items()}
    extraction_rows = (format_comparison_row(name, scores[name], scores["INITIAL"]) for name in systems)
    print_table("Table 2: synonym extraction", header, extraction_rows)
    print_table("Table 3: by frequency", header, evaluate_by_frequency(scores))
    ambiguity_rows = evaluate_by_ambiguity(experiment, scores)
    plot_gain_by_ambiguity(ambiguity_rows)
    print_table("Figure 1: by ambiguity", ["senses", "nouns", "gain in MAP", "standard error"], ambiguity_rows)
    print_table("Table 4: variants", header, evaluate_variants(experiment, scores["Pseudofit"]))

    sts_header = ["pairs", "INITIAL", BEST_VARIANT, "INITIAL, centred", "published"]
    print_table("Table 5: STS Benchmark", sts_header, evaluate_sentence_similarity(experiment))
    cosine_header = ["uses", "nouns", "of one noun", "of two nouns"]
    print_table("Mean cosines of pseudo-senses", cosine_header, measure_pseudo_sense_cosines(experiment), 2)


def main() -> None:
    CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as work_directory:
        print_results(Experiment(Path(work_directory)))


if __name__ == "__main__":
    main()
