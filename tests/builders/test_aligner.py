"""The word aligner, checked against plain NumPy versions and planted links."""

import itertools

import numba
import numpy as np
import pytest

import lexsem
from lexsem.builders.bitext.aligner import align_corpora, decode, hmm
from lexsem.builders.bitext.aligner.side import DEFAULT_JUMP_CONTEXT, JUMP_CONTEXT_COUNT, prepare_side
from lexsem.builders.bitext.aligner.table import ExpectedLinks, create_table, update_counts
from lexsem.evaluation.alignment import GoldPair, compute_alignment_error_rate, parse_links
from lexsem.kernels.simd import KERNEL_RADIUS
from lexsem.text.corpus import Corpus

CIPHER = str.maketrans("abcdefgh", "stuvwxyz")


def generate_cipher_bitext(pair_count):
    """Return random sentences, their word-for-word cipher with two adjacent words swapped, and the true links."""
    rng = np.random.default_rng(0)
    vocabulary = ["".join(rng.choice(list("abcdefgh"), 5)) for _ in range(150)]
    english_lines = []
    foreign_lines = []
    true_links = []
    for _ in range(pair_count):
        length = rng.integers(2, 40)
        words = rng.choice(vocabulary, length, replace=False)
        order = np.arange(length)
        swap_index = rng.integers(length - 1)
        order[[swap_index, swap_index + 1]] = order[[swap_index + 1, swap_index]]
        english_lines.append(" ".join(words))
        foreign_lines.append(" ".join(words[order]).translate(CIPHER))
        true_links.append({(int(i), j) for j, i in enumerate(order)})
    return Corpus.from_lines(english_lines), Corpus.from_lines(foreign_lines), true_links


def compute_reference_posteriors(emission, empty_emission, contexts, jump_table):
    """Run forward-backward with dense matrices. A state is a position, or the empty word after a position."""
    position_count = emission.shape[1]
    positions = range(position_count)

    def get_jump_weight(context, jump):
        forward_weights = jump_table[context, 0]
        near_weight = forward_weights[KERNEL_RADIUS + jump] if abs(jump) <= KERNEL_RADIUS else 0
        return forward_weights[-1] + near_weight

    transitions = []
    for word, context in enumerate(contexts):
        jump_weights = np.zeros((position_count, position_count))
        for origin, destination in itertools.product(positions, positions):
            jump_weights[origin, destination] = get_jump_weight(context, destination - origin)
        transition = np.hstack([jump_weights * emission[word], np.eye(position_count) * empty_emission[word]])
        transitions.append(np.tile(transition, (2, 1)))

    forward = [np.eye(2 * position_count)[0]]
    for transition in transitions:
        forward.append(forward[-1] @ transition)
    final_weights = [get_jump_weight(DEFAULT_JUMP_CONTEXT, position_count - origin) for origin in positions]
    backward = [np.tile(final_weights, 2)]
    for transition in reversed(transitions):
        backward.insert(0, transition @ backward[0])
    joint = np.array(forward[1:]) * backward[1:]
    return (joint / joint.sum(axis=1, keepdims=True))[:, :position_count]


def test_forward_backward_matches_dense_matrices():
    rng = np.random.default_rng(0)
    lattice = hmm.allocate_lattice(50)  # reused, so that stale values from a longer sentence would show
    jump_table = hmm.estimate_jump_table(rng.random(hmm.create_initial_jump_counts().shape) * 100)
    for position_count, word_count in (50, 7), (1, 1), (15, 20), (16, 3), (31, 40), (4, 9):
        emission = rng.random((word_count, position_count + 1)) ** 4
        emission[:, 0] = 0
        contexts = rng.integers(JUMP_CONTEXT_COUNT, size=word_count)
        stride = hmm.compute_row_stride(position_count)
        lattice.empty_emission[:word_count] = rng.random(word_count) / 10
        lattice.emission[: word_count * stride] = np.pad(emission, ((0, 0), (0, stride - position_count - 1))).ravel()

        hmm.run_forward_backward(lattice, position_count, contexts.astype(np.int16), jump_table)

        posteriors = lattice.posterior[: word_count * stride].reshape(word_count, stride)[:, : position_count + 1]
        expected = compute_reference_posteriors(emission, lattice.empty_emission, contexts, jump_table)
        np.testing.assert_allclose(posteriors, expected, atol=1e-5)


def test_the_table_has_one_slot_per_stem_pair_and_sums_link_weights():
    english_corpus, foreign_corpus, _ = generate_cipher_bitext(30)
    english, foreign = prepare_side(english_corpus), prepare_side(foreign_corpus)
    table = create_table(english, foreign)
    cells = []
    for sentence in range(len(english_corpus)):
        rows = range(english.offsets[sentence], english.offsets[sentence + 1])
        columns = range(foreign.offsets[sentence], foreign.offsets[sentence + 1])
        cells += itertools.product(rows, columns)
    english_pieces, foreign_pieces = np.array(cells, np.int32).T.copy()
    english_stems, foreign_stems = english.stem_ids[english_pieces], foreign.stem_ids[foreign_pieces]
    slots = (table.slot_offsets[english_stems] + table.cell_slots).astype(np.int32)
    assert len(set(zip(english_stems, foreign_stems, slots, strict=True))) == len(set(slots))
    assert len(set(zip(english_stems, foreign_stems, strict=True))) == len(table.counts)

    weights = np.random.default_rng(0).random(len(slots), np.float32)
    links = ExpectedLinks(table.cell_offsets, english_pieces, foreign_pieces, slots, weights, np.empty_like(weights))
    update_counts(table, english, foreign, links)
    word_pairs = english.word_ids[english_pieces] * len(foreign.word_counts) + foreign.word_ids[foreign_pieces]
    np.testing.assert_allclose(table.counts, np.bincount(slots, weights), rtol=1e-5)
    np.testing.assert_allclose(links.word_pair_counts, np.bincount(word_pairs, weights)[word_pairs], rtol=1e-5)


def test_the_linker_matches_a_numpy_network():
    features = np.random.default_rng(0).random((500, decode.FEATURE_COUNT), np.float32)
    hidden_weights, output_weights = decode.load_linker()
    activations = np.maximum(features @ hidden_weights[:-1] + hidden_weights[-1], 0)
    logits = activations @ output_weights[:-1] + output_weights[-1]
    assert decode.classify_candidates(features, hidden_weights, output_weights).tolist() == (logits > 0).tolist()


def test_planted_links_are_recovered_on_any_number_of_cores(monkeypatch):
    english, foreign, true_links = generate_cipher_bitext(2500)
    lines_by_core_count = {}
    for core_count in 1, 5:
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", core_count)
        lines_by_core_count[core_count] = list(align_corpora(english, foreign).format_lines())
    assert lines_by_core_count[1] == lines_by_core_count[5]
    gold_pairs = [GoldPair("", "", links, links) for links in true_links]
    assert compute_alignment_error_rate(gold_pairs, map(parse_links, lines_by_core_count[1])) < 1


def test_align_yields_one_line_per_input_line(write, demo_pairs):
    input_lines = [f"{english} ||| {german}" for english, german in demo_pairs]
    input_lines[3:3] = ["", "no translation ||| ", "word " * 5000 + "||| Wort"]
    report = lexsem.Report()
    link_lines = list(lexsem.align(write("corpus.txt", "\n".join(input_lines)), report=report))
    assert len(link_lines) == len(input_lines)
    assert link_lines[3:6] == ["", "", ""]
    assert report.read == 100
    assert report.skipped == {"with an empty side": 1, "over 250 tokens": 1}
    assert input_lines[2] == "The bird ate the bug. ||| Der Vogel fraß das Insekt."
    assert link_lines[2] == "0-0 1-1 2-2 3-3 4-4 5-5"


@pytest.mark.parametrize(
    "content",
    ["a ||| b", "word " * 300 + "||| b", "a-b-c-d-e-f " * 250 + "||| " + "- " * 250],
    ids=["one word", "too long", "most pieces"],
)
def test_links_of_an_extreme_sentence_pair_are_in_range(write, content):
    (line,) = lexsem.align(write("corpus.txt", content), tokenized=True)
    english_length, foreign_length = (len(side.split()) for side in content.split("|||"))
    assert parse_links(line) <= set(itertools.product(range(english_length), range(foreign_length)))


def test_alignment_error_rate_counts_sure_and_possible_links():
    gold_pair = GoldPair("", "", {(0, 0), (1, 1)}, {(0, 0), (1, 1), (2, 2)})
    assert compute_alignment_error_rate([gold_pair], [{(0, 0), (2, 2), (3, 3)}]) == pytest.approx(40)
