import random

import numpy as np
import pytest

import lexsem
from lexsem.cli import main

torch = pytest.importorskip("torch", reason="needs the neural extra")
pytest.importorskip("transformers", reason="needs the neural extra")

from lexsem.neural.context2vec import BOUNDARY_ID, Context2VecNetwork

OBJECTS_BY_VERB = {"drink": ["tea", "milk"], "drive": ["cars", "buses"], "like": ["things"]}


@pytest.fixture(scope="module")
def model_path(tmp_path_factory):
    """A model that the command trained on synthetic text, which includes an empty line and a very long one."""
    rng = random.Random(0)
    lines = [
        f"{rng.choice(['we', 'they'])} {verb} {rng.choice(OBJECTS_BY_VERB[verb])} every day"
        for verb in rng.choices(list(OBJECTS_BY_VERB), k=3000)
    ]
    directory = tmp_path_factory.mktemp("context2vec")
    text_path = directory / "text.txt"
    text_path.write_text("\n".join([*lines, "", "we drink tea " * 80]), encoding="utf-8")
    output_path = directory / "model.safetensors"
    assert main(["train-context2vec", str(text_path), "-o", str(output_path), "--dim", "16", "--epochs", "25"]) == 0
    return output_path


def test_a_context_vector_does_not_depend_on_its_own_word():
    network = Context2VecNetwork(10, 8)
    original_contexts = network(torch.tensor([[BOUNDARY_ID, 3, 4, 5, BOUNDARY_ID]]))[0]
    changed_contexts = network(torch.tensor([[BOUNDARY_ID, 3, 7, 5, BOUNDARY_ID]]))[0]
    assert list(map(torch.equal, original_contexts, changed_contexts, strict=True)) == [False, True, False]


@pytest.mark.parametrize(("verb", "expected_word"), [("drink", "milk"), ("drive", "cars")])
def test_the_model_prefers_the_word_that_fits_and_scores_an_unknown_word_zero(model_path, verb, expected_word):
    candidates = ["zzz", "milk", "cars"]
    scores = lexsem.Context2Vec.load(model_path)(f"They {verb} stuff every day", (11, 16), candidates)
    assert candidates[np.argmax(scores)] == expected_word
    assert scores[0] == 0


def test_the_substitute_command_ranks_inflected_candidates(model_path, cli):
    use = "They drive buses every day.", "buses"
    _, stdout, _ = cli("substitute", *use, "--context2vec", model_path, "-c", "tea", "-c", "car")
    _, best_line, *_ = stdout.splitlines()
    assert best_line.split()[1] == "cars"


def test_loading_the_file_as_another_kind_of_model_fails(model_path):
    with pytest.raises(lexsem.InputError, match="holds a context2vec model, not a hypernym"):
        lexsem.HypernymClassifier.load(model_path)


def test_an_empty_truncated_or_text_file_is_reported_as_damaged(model_path, write):
    for content in b"", model_path.read_bytes()[:-9], b"we drink tea":
        with pytest.raises(lexsem.InputError, match="damaged"):
            lexsem.Context2Vec.load(write("damaged.safetensors", content))


def test_the_output_name_must_end_in_safetensors(write):
    text_path = write("text.txt", "we drink tea")
    with pytest.raises(lexsem.UsageError, match=r"end the name in \.safetensors"):
        lexsem.train_context2vec(text_path, text_path)
