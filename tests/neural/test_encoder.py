"""The encoder's tokenization, packed attention and quantization, mostly compared with plain transformers."""

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lexsem
from lexsem.substitution.targets import Request

torch = pytest.importorskip("torch", reason="needs the neural extra")
transformers = pytest.importorskip("transformers", reason="needs the neural extra")

from lexsem.neural.encoder import MAX_WINDOW_TOKENS
from lexsem.neural.int8 import QuantizedLinear, calibrate_and_quantize, is_int8_supported
from lexsem.neural.slots import TargetSlot, make_continuation

USES = [("He was a bright boy.", "bright"), ("A bug crawled up the wall of the old house.", "bug")]


@pytest.fixture(scope="module")
def encoder(tiny_model):
    return lexsem.Encoder(tiny_model(), int8=False)


def make_window(encoder, sentence, target):
    return encoder.make_window(Request.from_arguments(sentence, target))


def encode_segment(encoder, segment, last_layer=None):
    return next(encoder.encode_segments([segment], last_layer))


@pytest.mark.parametrize("family", ["bert", "distilbert", "roberta", "xlm-roberta", "camembert", "modernbert"])
def test_a_packed_batch_matches_the_reference_model_on_each_sentence(tiny_model, family):
    encoder = lexsem.Encoder(tiny_model(family), int8=False, device="cpu")
    reference_model = transformers.AutoModelForMaskedLM.from_pretrained(tiny_model(family)).requires_grad_(False)
    windows = [make_window(encoder, sentence, target) for sentence, target in USES]
    window_activations = encoder.encode_segments(window.to_segment() for window in windows)
    for window, activations in zip(windows, window_activations, strict=True):
        expected = reference_model(torch.tensor([window.token_ids]), output_hidden_states=True)
        log_probabilities = encoder.head.compute_log_probabilities(activations.states[-1])
        assert torch.allclose(activations.states[1], expected.hidden_states[1][0], atol=1e-4)
        assert torch.allclose(log_probabilities, expected.logits[0].log_softmax(-1), atol=1e-3)


def test_slots_and_continuations_match_one_pass_with_an_attention_mask(tiny_model, encoder):
    reference_model = transformers.AutoModel.from_pretrained(tiny_model()).requires_grad_(False).to(encoder.device)
    window = make_window(encoder, *USES[0])
    window_length = len(window.token_ids)
    activations = encode_segment(encoder, window.to_segment())
    words = [encoder.tokenize_word(word) for word in ("old", "xyzzy", "the house")]
    for segment in TargetSlot(window, activations, words).segment, make_continuation(words[1], activations):
        total_length = window_length + len(segment.token_ids)
        attention_mask = torch.ones(total_length, total_length, dtype=bool)
        attention_mask[:window_length, window_length:] = False
        if segment.attention_mask is not None:
            attention_mask[window_length:] = segment.attention_mask
        token_ids = torch.tensor([[*window.token_ids, *segment.token_ids]])
        positions = torch.tensor([[*range(window_length), *segment.positions]])
        output = reference_model(token_ids, attention_mask=attention_mask[None, None], position_ids=positions)
        expected_states = output.last_hidden_state[0, window_length:]
        assert torch.allclose(encode_segment(encoder, segment).states[-1], expected_states, atol=1e-4)


def test_the_target_has_its_original_states_in_a_slot_with_other_words(encoder):
    window = make_window(encoder, "A xyzzy crawled up.", "xyzzy")
    assert window.end - window.start > 1
    activations = encode_segment(encoder, window.to_segment())
    slot = TargetSlot(window, activations, [encoder.tokenize_word("old"), encoder.tokenize_word("xyzzy")])
    _, target_state = slot.pool_by_word(encode_segment(encoder, slot.segment).states[-1])
    assert torch.allclose(target_state, activations.states[-1][window.start : window.end].mean(0), atol=1e-4)


def test_a_forward_pass_stops_at_the_requested_layer(encoder):
    segment = make_window(encoder, *USES[0]).to_segment()
    partial_activations = encode_segment(encoder, segment, last_layer=1)
    full_activations = encode_segment(encoder, segment)
    assert len(partial_activations.keys) == 1
    assert len(full_activations.keys) == 3
    assert torch.equal(partial_activations.states[-1], full_activations.states[1])


def test_a_constant_channel_has_a_bounded_z_score(tiny_model, tmp_path):
    model = transformers.AutoModel.from_pretrained(tiny_model()).requires_grad_(False)
    model.encoder.layer[-1].output.LayerNorm.weight[0] = 0
    model_directory = shutil.copytree(tiny_model(), tmp_path / "model")
    model.save_pretrained(model_directory)
    z_scores = lexsem.Encoder(model_directory).standardize_states(torch.full((1, 1, 32), 0.1), [3])
    assert z_scores.abs().max() < 30


def test_quantization_is_accurate_with_an_outlier_channel_and_independent_of_the_batch():
    if not is_int8_supported(torch.device("cpu")):
        pytest.skip("needs an x86 CPU")
    torch.manual_seed(0)
    layers = torch.nn.Sequential(torch.nn.Linear(64, 32)).requires_grad_(False)
    inputs = torch.randn(1, 50, 64)
    inputs[..., 7] *= 60
    layers[0].weight[:, 7] /= 60
    with calibrate_and_quantize(layers):
        expected = layers(inputs)
    assert isinstance(layers[0], QuantizedLinear)
    assert (layers(inputs) - expected).norm() < 0.03 * expected.norm()
    assert torch.equal(layers(inputs[:, :3]), layers(inputs)[:, :3])


@given(st.integers(0, 900), st.integers(0, 900), st.sampled_from(["bug", "xyzzy", "old house"]))
def test_a_long_sentence_is_truncated_around_its_target(encoder, left_count, right_count, target):
    window = make_window(encoder, "a " * left_count + target + " a" * right_count, target)
    target_ids = encoder.tokenize_word(target)
    assert window.token_ids[window.start : window.end] == target_ids
    assert len(window.token_ids) - 2 == min(MAX_WINDOW_TOKENS, left_count + right_count + len(target_ids))
    assert min(left_count, 20) < window.start
    assert min(right_count, 20) < len(window.token_ids) - window.end


def test_special_tokens_in_the_input_are_treated_as_text(encoder):
    window = make_window(encoder, "The [MASK] was a bug [SEP] \ud800 here.", "bug")
    assert encoder.tokenizer.mask_token_id not in window.token_ids
    assert encoder.tokenizer.sep_token_id not in window.token_ids[:-1]
