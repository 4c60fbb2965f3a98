import json
import math

import numpy as np
import pytest

import lexsem
from lexsem.substitution.targets import Request

pytest.importorskip("torch", reason="needs the neural extra")
pytest.importorskip("transformers", reason="needs the neural extra")

from lexsem.neural.sense_vectors import embed_requests


@pytest.fixture(scope="module")
def lex(tiny_model, demo_pack):
    return lexsem.load(demo_pack, encoder=tiny_model())


@pytest.fixture(scope="module")
def vectors(lex, tmp_path_factory):
    """The sense vectors of "bug" and "virus", after a round trip through a file."""
    path = tmp_path_factory.mktemp("vectors") / "senses.safetensors"
    lex.sense_vectors(["bugs", "virus", "zzzqx"], sentences=3).save(path)
    return lexsem.SenseVectors.load(path)


def test_a_sense_vector_is_the_weighted_mean_over_its_examples(lex, vectors):
    examples = lex.examples("bug", "virus", 3)
    requests = [Request.from_arguments(example.sentence, example.span) for example in examples]
    expected = np.average(embed_requests(lex.encoder, requests), 0, [example.score for example in examples])
    assert vectors.vector("Bugs", "viruses") == pytest.approx(expected, abs=1e-4)


def test_senses_neighbour_senses_and_types_neighbour_types(vectors):
    sense_neighbours = vectors.neighbours("bug", "virus", k=None)
    assert len(sense_neighbours) == len(vectors.keys) - 3  # the query and the two types
    assert all(neighbour.paraphrase for neighbour in sense_neighbours)
    assert [(neighbour.word, neighbour.paraphrase) for neighbour in vectors.neighbours("bug")] == [("virus", None)]


def test_the_default_similarity_is_the_maximum_over_pairs_of_senses(vectors):
    cosines = []
    for word, _, paraphrase in vectors.keys:
        if word == "bug" and paraphrase:
            neighbours = vectors.neighbours(word, paraphrase, k=None)
            cosines += [neighbour.cosine for neighbour in neighbours if neighbour.word == "virus"]
    assert vectors.similarity("bug", "virus") == pytest.approx(max(cosines))
    assert vectors.similarity("bug", "virus", method="mean") < vectors.similarity("bug", "virus")


def test_an_unknown_word_has_no_similarity_neighbours_or_vector(vectors):
    assert math.isnan(vectors.similarity("bug", "zzzqx"))
    assert vectors.neighbours("zzzqx") == []
    with pytest.raises(lexsem.UnknownWordError):
        vectors.vector("bug", "zzzqx")


def test_the_commands_build_and_query_sense_vectors(tiny_model, demo_pack, tmp_path, cli):
    path = tmp_path / "senses.safetensors"
    options = "-o", path, "--pack", demo_pack, "--encoder", tiny_model()
    status, _, stderr = cli("sense-vectors", "build", "bug", "virus", "zzzqx", *options)
    assert status == 0
    assert "nothing for 'zzzqx'" in stderr
    _, stdout, _ = cli("sense-vectors", "neighbours", path, "bug", "virus")
    assert stdout.startswith("bug, as in virus\n")
    _, stdout, _ = cli("sense-vectors", "similarity", path, "bug", "bug", "--json")
    assert json.loads(stdout) == pytest.approx(1)
    status, _, _ = cli("sense-vectors", "neighbours", path, "zzzqx")
    assert status == 1
