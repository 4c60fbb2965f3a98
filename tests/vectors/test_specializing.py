"""Tests PARAGRAM, retrofitting and counter-fitting against NumPy references, and through the public API."""

import itertools

import numpy as np
import pytest

import lexsem
from lexsem import UsageError, Vectors
from lexsem.vectors.graph_fitting import counter_fit_vectors, retrofit_vectors
from lexsem.vectors.nearest import normalize_rows
from lexsem.vectors.paragram import fit_paragram
from lexsem.vectors.specializing import METHODS
from tests.helpers import format_ppdb_row

NO_PAIRS = np.zeros((0, 2), int)
WORDS = "big large small error mistake errors mistakes Big tea".split()


def generate_unit_vectors(row_count, dim, seed=0):
    return normalize_rows(np.random.default_rng(seed).normal(size=(row_count, dim)) + 0.5)


def compute_numerical_gradient(objective, matrix, epsilon=1e-6):
    """Return the gradient of `objective` at `matrix`, by central differences."""
    perturbations = epsilon * np.eye(matrix.size).reshape(-1, *matrix.shape)
    differences = [objective(matrix + delta) - objective(matrix - delta) for delta in perturbations]
    return np.reshape(differences, matrix.shape) / (2 * epsilon)


@pytest.fixture
def vectors():
    """Random vectors in which row k has the norm k + 1."""
    words = WORDS + [f"w{index}" for index in range(40)]
    return Vectors(words, generate_unit_vectors(len(words), 20) * np.arange(1, len(words) + 1)[:, None])


@pytest.mark.parametrize(("sign", "margin"), [(1, 0.6), (-1, 0)], ids=["synonyms", "antonyms"])
@pytest.mark.parametrize("dim", [7, 33])
def test_paragram_matches_adagrad_on_its_objective(sign, margin, dim):
    regularization = 0.3
    epochs = 3
    rows = np.arange(22)
    pairs = rows.reshape(-1, 2)
    initial = generate_unit_vectors(len(rows), dim, seed=1).astype(float)
    is_same_pair = rows[:, None] // 2 == rows // 2

    def compute_objective(matrix):
        unit_vectors = matrix / np.linalg.norm(matrix, axis=1)[:, None]
        cosines = sign * unit_vectors @ unit_vectors.T
        negative_cosines = np.where(is_same_pair, -np.inf, cosines).max(axis=1)
        hinge_losses = (margin + negative_cosines - cosines[rows, rows ^ 1]).clip(0)
        return hinge_losses.sum() + regularization * ((unit_vectors - initial) ** 2).sum()

    expected = initial.copy()
    squared_gradient_sums = 0.1
    for _ in range(epochs):
        gradient = compute_numerical_gradient(compute_objective, expected)
        squared_gradient_sums += gradient**2
        expected -= 0.05 * gradient / np.sqrt(squared_gradient_sums)

    synonyms, antonyms = (pairs, NO_PAIRS) if sign > 0 else (NO_PAIRS, pairs)
    actual = fit_paragram(
        initial, synonyms, antonyms, epochs=epochs, regularization=regularization, nearest_probability=1, threads=1
    )
    np.testing.assert_allclose(actual, normalize_rows(expected), atol=1e-4)


def test_paragram_attracts_or_repels_a_single_pair():
    matrix = normalize_rows(np.array([[1, 0.3, 0], [0, 1, 0.2]]))
    pairs = np.array([[0, 1]])
    assert np.vdot(*fit_paragram(matrix, pairs, NO_PAIRS)) >= 0.6
    assert np.vdot(*fit_paragram(matrix, NO_PAIRS, pairs)) <= 0


def test_retrofitting_converges_to_its_fixed_point():
    initial = generate_unit_vectors(5, 6)
    pairs = np.array([[0, 1], [1, 2], [2, 0], [2, 3], [1, 0]])
    adjacency = np.zeros((5, 5))
    adjacency[pairs[:, 0], pairs[:, 1]] = adjacency[pairs[:, 1], pairs[:, 0]] = 1
    transitions = adjacency / adjacency.sum(axis=1).clip(1)[:, None]
    expected = np.linalg.solve(2 * np.eye(5) - transitions, initial)
    np.testing.assert_allclose(retrofit_vectors(initial, pairs, epochs=30), normalize_rows(expected), atol=1e-5)


def test_counter_fitting_matches_a_loop_implementation():
    initial = generate_unit_vectors(12, 3)
    synonyms = [(0, 1), (1, 2)]
    antonyms = [(0, 3), (4, 5)]
    constrained_rows = range(6)
    initial_cosines = initial @ initial.T
    neighbour_pairs = [
        pair
        for pair in itertools.combinations(range(len(initial)), 2)
        if pair[0] in constrained_rows and initial_cosines[pair] >= 0.8 and pair not in antonyms
    ]
    assert len(neighbour_pairs) > 3

    expected = initial.astype(float)
    for _ in range(5):
        cosines = expected @ expected.T
        violations = [(pair, -1) for pair in antonyms if cosines[pair] > 0]
        violations += [(pair, 1) for pair in synonyms]
        violations += [(pair, 1) for pair in neighbour_pairs if cosines[pair] < initial_cosines[pair] - 1e-6]
        steps_by_row = [[] for _ in expected]
        for pair, sign in violations:
            for row, partner in itertools.permutations(pair):
                steps_by_row[row].append(0.1 * sign * (expected[partner] - expected[row] * cosines[row, partner]))
        mean_steps = [np.mean(steps, axis=0) if steps else np.zeros(3) for steps in steps_by_row]
        expected = normalize_rows(expected + mean_steps).astype(float)

    actual = counter_fit_vectors(initial, np.array(synonyms), np.array(antonyms), epochs=5)
    np.testing.assert_allclose(actual, expected, atol=1e-4)


@pytest.mark.parametrize("method", METHODS)
def test_an_imported_pack_specializes_external_vectors(imported, vectors, method):
    lexicon = imported(
        format_ppdb_row("JJ", "big", "large", 4),
        format_ppdb_row("NNS", "errors", "mistakes", 4),
        format_ppdb_row("NN", "tea", "w1", 2),
        format_ppdb_row("NN", "w2", "w3", 4, "Exclusion"),
        format_ppdb_row("NN", "w4", "w5", 4, "Exclusion"),
    )
    specialized = lexicon.specialize(vectors, method)
    for pair in ("big", "large"), ("errors", "mistakes"), ("error", "mistake"):
        assert specialized.similarity(*pair) > vectors.similarity(*pair) + 0.1
    if method != "retrofit":
        for pair in ("w2", "w3"), ("small", "large"):  # the second pair comes from the starter pack's antonyms
            assert specialized.similarity(*pair) < max(vectors.similarity(*pair) - 0.05, 0.05)
    for unconstrained_word in "tea", "Big":
        np.testing.assert_allclose(specialized[unconstrained_word], vectors[unconstrained_word], rtol=1e-5)
    np.testing.assert_allclose(np.linalg.norm(specialized.matrix, axis=1), np.arange(1, len(vectors) + 1), rtol=1e-5)
    assert specialized.plain is vectors


def test_the_specialize_command_writes_specialized_vectors(cli, vectors, tmp_path):
    vectors.save(tmp_path / "in.vec")
    status, stdout, _ = cli("specialize", tmp_path / "in.vec", "-o", tmp_path / "out.bin")
    assert status == 0
    assert stdout == ""
    assert Vectors.load(tmp_path / "out.bin").similarity("big", "large") > vectors.similarity("big", "large") + 0.1


def test_invalid_arguments_are_rejected(vectors, starter):
    with pytest.raises(UsageError, match="no pair has both"):
        vectors.specialize([("chien", "cabot")])
    with pytest.raises(UsageError, match="pairs of words"):
        vectors.specialize([("big", "large")], "retrofit")
    with pytest.raises(UsageError, match="lower --min-score"):
        starter.specialize(vectors, min_score=9)
    with pytest.raises(UsageError, match="unknown method"):
        starter.specialize(vectors, "glove")


def test_vectors_of_another_language_are_rejected(vectors):
    vectors.language = "it"
    with pytest.raises(UsageError, match="vectors is it, and that of the pack en"):
        lexsem.load().specialize(vectors)
