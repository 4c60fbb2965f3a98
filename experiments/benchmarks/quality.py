"""Compares the quality of lexsem's alignments and vectors with the peers', to show that the speed costs no accuracy."""

from collections.abc import Iterator
from pathlib import Path

import lexsem
from experiments.benchmarks import features, inputs, peers
from experiments.benchmarks.symmetrize import SYMMETRIZATIONS, Links
from experiments.benchmarks.timing import STDOUT_PATH, Row, measure_lexsem
from experiments.datasets.alignment import load_gold_alignments, prepare_corpus_file
from experiments.labels.pairs import load_similarity_set
from lexsem.evaluation.alignment import compute_alignment_error_rate, parse_links
from lexsem.evaluation.similarity import compute_spearman

_TRAINING_TOKEN_COUNT = 18_000_000


def measure_quality() -> Iterator[Row]:
    for corpus_name in "Hansards", "RWTH":
        yield from _compare_alignments(corpus_name)
    yield from _compare_vectors()


def _compare_alignments(corpus_name: str) -> Iterator[Row]:
    """Yield the alignment error rates of lexsem and eflomal. eflomal is scored with its best symmetrization."""
    corpus_path = str(prepare_corpus_file(corpus_name))
    gold_pairs = load_gold_alignments(corpus_name)
    lexsem_process = measure_lexsem("align", "--tokenized", corpus_path)
    lexsem_error_rate = compute_alignment_error_rate(gold_pairs, _read_links(STDOUT_PATH, len(gold_pairs)))
    for peer in peers.EFLOMAL_WHOLE_WORDS, peers.EFLOMAL_STEMMED:
        peer_process = peer.measure_process(corpus_path).process
        forward_links = _read_links(peers.OUTPUT_PATH, len(gold_pairs))
        reverse_links = _read_links(peers.REVERSE_LINKS_PATH, len(gold_pairs))
        peer_error_rate = min(
            compute_alignment_error_rate(gold_pairs, map(symmetrize, forward_links, reverse_links, strict=True))
            for symmetrize in SYMMETRIZATIONS.values()
        )
        task = f"alignment error rate, {corpus_name}"
        yield [task, lexsem_error_rate, lexsem_process, peer.name, peer_error_rate, peer_process]


def _read_links(path: Path | str, pair_count: int) -> list[Links]:
    """Return the links of the first `pair_count` lines of a Pharaoh file."""
    return [parse_links(line) for line in Path(path).read_text().split("\n")[:pair_count]]


def _compare_vectors() -> Iterator[Row]:
    """Yield the scores on MEN of lexsem's two training methods and of gensim's skip-gram."""
    text_path = inputs.prepare_tokenized_file(_TRAINING_TOKEN_COUNT)
    peer = peers.GENSIM_SKIP_GRAM
    peer_process = peer.measure_process(text_path).process
    peer_score = _evaluate_on_men(peers.OUTPUT_PATH)
    for method_name in "skip-gram", "Pseudofit":
        feature = features.FEATURES[f"train, {method_name}"]
        lexsem_process = measure_lexsem(*feature.format_arguments(text_path))
        lexsem_score = _evaluate_on_men(f"{features.OUTPUT_PATH}.bin")
        task = f"MEN dev, {method_name} on 18M tokens"
        yield [task, lexsem_score, lexsem_process, peer.name, peer_score, peer_process]


def _evaluate_on_men(vectors_path: str) -> float:
    """Return 100 times Spearman's correlation of the vectors' cosines with the ratings of MEN's development set."""
    vectors = lexsem.Vectors.load(vectors_path)
    return 100 * compute_spearman(
        load_similarity_set("MEN dev"), lambda pair: vectors.similarity(pair.first_text, pair.second_text)
    )
