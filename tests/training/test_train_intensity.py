"""A smoke test of `train_intensity`, on a tiny corpus and with a stub for the masked language model."""

import itertools
import zlib

import numpy as np
import pytest

import lexsem
from lexsem.io.wordnet import Synset
from lexsem.pack import STARTER_PATH, Pack

pytest.importorskip("torch", reason="needs the neural extra")

from experiments.datasets import wordnet
from experiments.labels import pairs as labels
from experiments.training import adjective_list, intensity_scores, masked_model, train_intensity

SCALES = [
    ["good", "great", "excellent", "wonderful"],
    ["bad", "awful", "terrible", "horrible"],
    ["big", "large", "huge", "enormous"],
    ["small", "tiny", "minuscule"],
    ["warm", "hot", "scorching"],
    ["cool", "cold", "icy"],
]
ADJECTIVES = sorted(set().union(*SCALES, intensity_scores.POSITIVE_SEEDS, intensity_scores.NEGATIVE_SEEDS))
MULTI_TOKEN_ADJECTIVES = {"minuscule", "scorching"}
STATE_DIMENSION = 16


def create_random_vector(key):
    return np.random.default_rng(zlib.crc32(key.encode())).standard_normal(STATE_DIMENSION, np.float32)


def get_stub_token_id(word):
    return None if word in MULTI_TOKEN_ADJECTIVES else zlib.crc32(word.encode())


def compute_stub_states(template, words, model_name=masked_model.BASE_MODEL):
    mask_states = np.array([create_random_vector(f"mask {model_name} {template} {word}") for word in words])
    word_states = np.array([create_random_vector(f"word {model_name} {template} {word}") for word in words])
    return masked_model.HiddenStates(mask_states, word_states)


def predict_stub_log_probabilities(mask_states, words, model_name=masked_model.BASE_MODEL):
    logits = mask_states @ np.array([create_random_vector(word) for word in words]).T / STATE_DIMENSION
    return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)


def generate_corpus_lines():
    """Yield each adjective after some degree adverbs, and a pattern match for each pair on a scale."""
    for adjective in ADJECTIVES:
        for adverb in "very", "quite", "absolutely":
            yield f"It is {adverb} {adjective}.\n"
    for scale in SCALES:
        yield f"It is not {scale[-1]}, just {scale[0]}.\n"
        for weaker, stronger in itertools.combinations(scale, 2):
            yield f"It is {weaker} but not {stronger}.\n"


@pytest.fixture
def tiny_inputs(write, tmp_path, monkeypatch):
    """Replace the corpora, WordNet, the test pairs and the masked language model, and shrink the network's fit."""
    corpus_path = write("corpus.txt", "".join(generate_corpus_lines()))
    monkeypatch.setattr(adjective_list, "find_data_files", lambda pattern: [corpus_path])
    monkeypatch.setattr(adjective_list, "CACHE_DIRECTORY", tmp_path / "cache")
    monkeypatch.setattr(wordnet, "get_synsets", lambda pos: {"1": Synset(ADJECTIVES, [])})
    monkeypatch.setattr(labels, "load_reserved_pairs", lambda: {("big", "large"), ("large", "big")})
    monkeypatch.setattr(masked_model, "get_token_id", get_stub_token_id)
    monkeypatch.setattr(masked_model, "compute_hidden_states", compute_stub_states)
    monkeypatch.setattr(masked_model, "predict_log_probabilities", predict_stub_log_probabilities)
    monkeypatch.setattr(intensity_scores, "_PCA_COMPONENT_COUNT", 8)
    monkeypatch.setattr(intensity_scores, "_STEP_COUNT", 20)
    adjective_list.load_pos_counts.cache_clear()
    yield
    adjective_list.load_pos_counts.cache_clear()


@pytest.mark.usefixtures("tiny_inputs", "model_directory")
def test_main_writes_parts_in_the_format_of_the_starter_pack(tmp_path, monkeypatch):
    output_directory = tmp_path / "starter"
    monkeypatch.setattr(train_intensity, "OUTPUT_DIRECTORY", output_directory)

    train_intensity.main()

    parts = Pack(output_directory).parts
    starter_parts = Pack(STARTER_PATH).parts
    assert parts.keys() == {"patterns", "adjectives"}
    for name, part in parts.items():
        assert part.record["checksums"].keys() == starter_parts[name].record["checksums"].keys()
    adjectives = parts["adjectives"]
    assert set(ADJECTIVES) <= set(adjectives.get_strings("words").tolist())
    assert len(adjectives["leaning_rows"]) < len(adjectives["scores"])
    assert np.isfinite(adjectives["scores"]).all()
    weights = adjectives.record["settings"]["weights"]
    assert weights.keys() == starter_parts["adjectives"].record["settings"]["weights"].keys()
    assert min(weights.values()) >= 0
    assert (
        "good but not great, once" in lexsem.load(output_directory).compare("good", "great", method="patterns").evidence
    )
    assert {path.name for path in (tmp_path / "cache").iterdir()} == {"english.txt", "uses.pickle"}
