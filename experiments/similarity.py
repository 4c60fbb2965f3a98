"""`make exp-similarity`: evaluates word similarity, specialized vectors, and the rate of antonyms among paraphrases."""

import functools
import math
from collections.abc import Callable, Iterator

import lexsem
from experiments.datasets import wordnet
from experiments.labels import pairs as labels
from experiments.support.common import print_table
from experiments.support.paths import CACHE_DIRECTORY
from experiments.training import starter
from lexsem.evaluation.similarity import RatedPair, compute_spearman
from lexsem.vectors.specializing import METHODS

Row = list[object]
PairScorer = Callable[[RatedPair], float]

SET_NAMES = [*labels.TEST_SETS, *labels.TUNING_SETS]
MIN_SYNONYM_SCORE = 3  # the default of `Lexicon.specialize`
TOP_PARAPHRASE_COUNT = 10


def load_ablation_pack(name: str, antonyms: set[wordnet.Link], **vector_options: object) -> lexsem.Lexicon:
    """Return the starter pack as built with other `antonyms`. The build is cached under `name`."""
    pack_path = CACHE_DIRECTORY / name
    if not (pack_path / "manifest.json").exists():
        starter.build_starter_pack(pack_path, antonyms, **vector_options)
    return lexsem.load(pack_path)


def compute_correlation_row(name: str, score_pair: PairScorer) -> Row:
    """Return `name`, followed by Spearman's correlation on each set."""
    return [name, *(compute_spearman(labels.load_similarity_set(set_name), score_pair) for set_name in SET_NAMES)]


def create_lexicon_scorer(lexicon: lexsem.Lexicon) -> PairScorer:
    return lambda pair: lexicon.similarity(pair.first_text, pair.second_text, pair.pos)


def create_cosine_scorer(vectors: lexsem.Vectors) -> PairScorer:
    return lambda pair: vectors.similarity(pair.first_text, pair.second_text)


def count_unknown_pairs(lexicon: lexsem.Lexicon, set_name: str) -> int:
    score_pair = create_lexicon_scorer(lexicon)
    return sum(math.isnan(score_pair(pair)) for pair in labels.load_similarity_set(set_name))


def evaluate_word_similarity(lexicon: lexsem.Lexicon) -> Iterator[Row]:
    yield compute_correlation_row("lex.similarity", create_lexicon_scorer(lexicon))
    yield compute_correlation_row(
        "with no part of speech", lambda pair: lexicon.similarity(pair.first_text, pair.second_text)
    )
    without_antonyms = load_ablation_pack("no-antonyms", set())
    yield compute_correlation_row("built with no WordNet antonyms", create_lexicon_scorer(without_antonyms))
    yield compute_correlation_row("cosine of lex.vectors", create_cosine_scorer(lexicon.vectors))
    yield compute_correlation_row("cosine of lex.vectors.plain", create_cosine_scorer(lexicon.vectors.plain))
    yield ["pairs with an unknown word", *(count_unknown_pairs(lexicon, set_name) for set_name in SET_NAMES)]


def evaluate_specialization(lexicon: lexsem.Lexicon) -> Iterator[Row]:
    """Specialize the plain vectors as `Lexicon.specialize` does, but without the pairs of the test sets."""
    plain = lexsem.Vectors(lexicon.vectors.words, lexicon.vectors.plain.matrix)
    all_synonyms, all_antonyms = lexicon.components.paraphrases.collect_strong_pairs(MIN_SYNONYM_SCORE)
    synonyms = all_synonyms - labels.load_reserved_pairs()
    antonyms = all_antonyms - labels.load_reserved_pairs()
    yield compute_correlation_row("skip-gram", create_cosine_scorer(plain))
    for method in METHODS:
        yield compute_correlation_row(method, create_cosine_scorer(plain.specialize(synonyms, antonyms, method)))


def measure_antonym_rates(lexicon: lexsem.Lexicon, links: set[wordnet.Link], direct_links: set[wordnet.Link]) -> Row:
    """Return a link count and the percentage found among the top paraphrases, for all `links` and for the direct ones.

    Only adjective and verb links whose two words both have paraphrases are tested. Each counts in both directions.
    """

    @functools.cache
    def get_top_paraphrases(word: str, pos: str) -> set[str]:
        return {paraphrase.text for paraphrase in lexicon.paraphrases(word, pos, TOP_PARAPHRASE_COUNT)}

    tested_links = [
        (word, antonym, pos)
        for word, antonym, pos in links
        if pos in "av" and get_top_paraphrases(word, pos) and get_top_paraphrases(antonym, pos)
    ]
    cells: Row = []
    for subset in tested_links, [link for link in tested_links if link in direct_links]:
        forward_count = sum(antonym in get_top_paraphrases(word, pos) for word, antonym, pos in subset)
        backward_count = sum(word in get_top_paraphrases(antonym, pos) for word, antonym, pos in subset)
        cells += [len(subset), 100 * (forward_count + backward_count) / (2 * len(subset))]
    return cells


def evaluate_antonym_rates(lexicon: lexsem.Lexicon) -> Iterator[Row]:
    """Measure packs that were built with all of WordNet's antonyms, with a fifth held out, and with none."""
    all_links = wordnet.load_antonyms("indirect")
    direct_links = wordnet.load_antonyms("direct")
    hidden_links = set(filter(wordnet.is_hidden, all_links))
    without_hidden = load_ablation_pack("hidden-antonyms", all_links - hidden_links, vectors=lexicon.vectors)
    without_antonyms = load_ablation_pack("no-antonyms", set())
    yield ["starter pack", *measure_antonym_rates(lexicon, all_links, direct_links)]
    yield ["a fifth hidden", *measure_antonym_rates(without_hidden, hidden_links, direct_links)]
    yield ["no WordNet antonyms", *measure_antonym_rates(without_antonyms, all_links, direct_links)]


def main() -> None:
    lexicon = lexsem.load()
    print_table("Word similarity, Spearman over all pairs", ["", *SET_NAMES], evaluate_word_similarity(lexicon), 3)
    print_table("Specialising the starter pack's plain vectors", ["", *SET_NAMES], evaluate_specialization(lexicon), 3)
    antonym_header = ["pack", "pairs", "%", "direct pairs", "%"]
    print_table("Antonyms in the top ten", antonym_header, evaluate_antonym_rates(lexicon), 2)


if __name__ == "__main__":
    main()
