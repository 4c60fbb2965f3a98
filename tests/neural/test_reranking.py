"""Lexical substitution with an encoder."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import lexsem
from lexsem.evaluation.substitution import read_gold, read_sentences, score_substitutes
from tests.helpers import get_texts

pytest.importorskip("torch", reason="needs the neural extra")
pytest.importorskip("transformers", reason="needs the neural extra")

BRIGHT_USE = ("He was a bright boy.", "bright")
BUG_USE = ("A bug crawled up the wall of the old house.", "bug")
UNKNOWN_WORD_USE = ("It was a zzzqx thing.", "zzzqx")


@pytest.fixture(scope="module")
def lex(tiny_model):
    return lexsem.load(encoder=lexsem.Encoder(tiny_model(), int8=False))


def get_lemmas(substitutes):
    return [substitute.lemma for substitute in substitutes]


def test_substitutes_do_not_depend_on_the_batch_or_the_thread(lex):
    requests = [BRIGHT_USE, BUG_USE, UNKNOWN_WORD_USE, ("A big dog.", "big", "a", ["huge", "Small"])] * 5
    batched_results = lex.substitutes_batch(requests, 5)
    with ThreadPoolExecutor(4) as pool:
        separate_results = list(pool.map(lambda request: lex.substitutes_batch([request], 5)[0], requests))
    for batched, separate in zip(batched_results, separate_results, strict=True):
        expected_scores = [substitute.score for substitute in separate]
        assert [substitute.score for substitute in batched] == pytest.approx(expected_scores, abs=1e-4)
    assert len(batched_results[0]) == 5
    assert sorted(get_texts(batched_results[3])) == ["Small", "huge"]


def test_the_model_adds_candidates_but_not_the_target_or_its_antonym(lex, starter):
    lemmas = set(get_lemmas(lex.substitutes("It was a good day.", "good", k=None)))
    assert lemmas - set(get_texts(starter.paraphrases("good", "a", None)))
    assert lemmas.isdisjoint({"good", "bad"})


def test_the_substitution_options_work_with_an_encoder(lex, starter):
    assert lex.substitutes(*BRIGHT_USE, method="learned") == starter.substitutes(*BRIGHT_USE)
    assert lex.substitutes(*BRIGHT_USE, candidates=[]) == []
    assert lex.substitutes(*BRIGHT_USE, promote=True)


def test_a_model_with_no_head_ranks_only_the_packs_candidates(tiny_model, starter):
    lex = lexsem.load(encoder=tiny_model(head=False))
    assert lex.encoder.head is None
    lemmas = set(get_lemmas(lex.substitutes(*BRIGHT_USE, k=None)))
    assert lemmas
    assert lemmas <= set(get_texts(starter.paraphrases("bright", "a", None)))
    assert lex.substitutes(*UNKNOWN_WORD_USE) == []


def test_a_lexicon_pickles_with_its_encoder(lex):
    assert pickle.loads(pickle.dumps(lex)).substitutes(*BRIGHT_USE) == lex.substitutes(*BRIGHT_USE)


def test_a_successful_command_writes_nothing_to_stderr(tiny_model):
    command = [sys.executable, "-m", "lexsem", "substitute", "A big dog.", "big", "--encoder", tiny_model()]
    process = subprocess.run(command, capture_output=True, text=True, check=True)
    assert process.stdout.startswith("big")
    assert process.stderr == ""


def test_the_substitute_command_accepts_an_encoder(tiny_model, cli):
    status, stdout, stderr = cli("substitute", *BRIGHT_USE, "--encoder", tiny_model(), "-k", 2)
    assert status == 0
    assert len(stdout.splitlines()) == 3
    assert stderr == ""


def test_the_substitute_command_rejects_a_method_that_conflicts_with_the_encoder_option(tiny_model, cli):
    status, _, _ = cli("substitute", *BRIGHT_USE, "--encoder", tiny_model(), "--method", "addcos")
    assert status == 2
    _, _, stderr = cli("substitute", *BRIGHT_USE, "--method", "encoder")
    assert "--encoder" in stderr


@pytest.mark.parametrize(
    ("sentence", "word", "acceptable_lemmas", "other_sense_lemma"),
    [
        ("The programmer fixed a bug in the parser.", "bug", {"error", "flaw", "glitch", "problem"}, "insect"),
        ("She brushed a bug off her sleeve.", "bug", {"insect"}, "error"),
        ("The court dropped the charge against him.", "charge", {"accusation", "case", "allegation"}, "fee"),
        ("There is no charge for delivery.", "charge", {"fee", "cost"}, "accusation"),
    ],
)
def test_the_default_encoder_selects_the_sense_in_context(
    encoded, sentence, word, acceptable_lemmas, other_sense_lemma
):
    lemmas = set(get_lemmas(encoded.substitutes(sentence, word, k=2)))
    assert lemmas & acceptable_lemmas
    assert other_sense_lemma not in lemmas


def test_the_encoder_outperforms_the_plain_ranker_on_the_trial_split(encoded, starter, data):
    directory = data / "substitution/semeval2007"
    items = read_gold(directory / "lst_trial.gold")[::2]
    sentences = read_sentences(directory / "lst_trial.preprocessed")
    requests = []
    for item in items:
        _, sentence, span = sentences[item.id]
        requests.append((sentence, span, item.pos))

    def compute_oot_score(lex):
        rankings = list(map(get_lemmas, lex.substitutes_batch(requests)))
        return score_substitutes(items, lambda item: rankings[items.index(item)])["oot"]

    assert compute_oot_score(encoded) > compute_oot_score(starter) + 3
