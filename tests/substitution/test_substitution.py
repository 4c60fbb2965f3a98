"""`Lexicon.substitutes`: finding the target, and ranking its candidates."""

import dataclasses
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import lexsem
from lexsem import RequestError, UsageError, Vectors
from lexsem.substitution.substituter import METHODS
from tests.helpers import DEMO, format_ppdb_row, get_texts


def get_scores(substitutes):
    return [substitute.score for substitute in substitutes]


@pytest.mark.parametrize(
    ("sentence", "target", "in_sense", "out_of_sense"),
    [
        ("He runs a small company.", "runs", "manages", "jogs"),
        ("He runs every morning in the park.", "runs", "jogs", "manages"),
        ("She is a bright student.", "bright", "smart", "luminous"),
        ("The bright light of the sun blinded us.", "bright", "shining", "clever"),
    ],
)
def test_the_context_determines_the_ranking(starter, sentence, target, in_sense, out_of_sense):
    ranking = get_texts(starter.substitutes(sentence, target, k=None))
    assert ranking.index(in_sense) < ranking.index(out_of_sense)


def test_the_part_of_speech_comes_from_the_sentence_or_the_caller(starter):
    assert "reserve" in get_texts(starter.substitutes("I will book a table.", "book"))
    assert "reserve" not in get_texts(starter.substitutes("I read a book.", "book"))
    assert "reserve" in get_texts(starter.substitutes("book", "book", "VERB"))


def test_substitutes_are_distinct_sorted_labelled_and_picklable(starter):
    substitutes = starter.substitutes("It was the best day.", "best", k=None)
    assert "best" not in get_texts(substitutes)
    assert len(set(get_texts(substitutes))) == len(substitutes)
    assert get_scores(substitutes) == sorted(get_scores(substitutes), reverse=True)
    assert pickle.loads(pickle.dumps(substitutes)) == substitutes
    label_by_lemma = {word: sense.label for sense in starter.senses("good", "a") for word in sense.words}
    expected_labels = [label_by_lemma.get(substitute.lemma) for substitute in substitutes]
    assert [dataclasses.asdict(substitute)["sense"] for substitute in substitutes] == expected_labels


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("promote", [False, True])
def test_a_batch_matches_single_requests_and_keeps_every_user_candidate(starter, method, promote):
    user_candidates = ["mistake", "zzzq", "insect", "bug"]
    requests = [
        ("Fix this bug.", "bug"),
        ("The zzzq sat.", "zzzq"),
        ("A bug bit me", (2, 5), "n", user_candidates),
        ("a", "a", None, []),
    ]
    results = starter.substitutes_batch(iter(requests), method=method, promote=promote)
    for (sentence, target, *optional_values), substitutes in zip(requests, results, strict=True):
        options = dict(zip(("pos", "candidates"), optional_values, strict=False))
        expected = starter.substitutes(sentence, target, **options, method=method, promote=promote)
        assert get_texts(substitutes) == get_texts(expected)
        assert get_scores(substitutes) == pytest.approx(get_scores(expected), abs=1e-5)
    known_word_result, unknown_word_result, user_candidates_result, no_candidates_result = results
    assert known_word_result != []
    assert unknown_word_result == []
    assert sorted(get_texts(user_candidates_result)) == sorted(user_candidates)
    assert no_candidates_result == []


def test_the_four_measures_match_their_formulas(imported, tmp_path):
    imported(format_ppdb_row("NN", "wug", "zub"))
    word_matrix, context_matrix = np.random.default_rng(0).normal(size=(2, 4, 5))
    vectors = Vectors(["wug", "zub", "red", "blue"], word_matrix)
    vectors.contexts = Vectors(vectors.vocabulary, context_matrix)
    target_vector, substitute_vector, _, _ = word_matrix / np.linalg.norm(word_matrix, axis=1, keepdims=True)
    _, _, *context_vectors = context_matrix / np.linalg.norm(context_matrix, axis=1, keepdims=True)
    target_cosine = target_vector @ substitute_vector
    context_cosines = np.array(context_vectors) @ substitute_vector
    target_pcos = (target_cosine + 1) / 2
    context_pcos = (context_cosines + 1) / 2
    expected_scores = {
        "addcos": (target_cosine + context_cosines.sum()) / 3,
        "baladdcos": (2 * target_cosine + context_cosines.sum()) / 4,
        "mult": (target_pcos * context_pcos.prod()) ** (1 / 3),
        "balmult": (target_pcos**2 * context_pcos.prod()) ** (1 / 4),
    }
    lexicon = lexsem.load(tmp_path / "pack", vectors)
    for method, expected_score in expected_scores.items():
        (substitute,) = lexicon.substitutes("zub red wug blue", "wug", "n", method=method)
        assert substitute.score == pytest.approx(expected_score, abs=1e-5)


def test_promotion_moves_one_sense_to_the_front_of_a_user_ranking(starter):
    def score_by_length(sentence, span, lemmas):
        assert sentence[slice(*span)] == "bug"
        return list(map(len, lemmas))

    unpromoted = starter.substitutes("A bug crawled up.", "bug", k=None, method=score_by_length)
    promoted = starter.substitutes("A bug crawled up.", "bug", k=None, method=score_by_length, promote=True)
    assert get_scores(unpromoted) == sorted(map(len, get_texts(unpromoted)), reverse=True)
    insect_sense = next(substitute.sense for substitute in unpromoted if substitute.lemma == "insect")
    expected = sorted(unpromoted, key=lambda substitute: substitute.sense != insect_sense)
    assert get_texts(promoted) == get_texts(expected)


def test_a_user_ranker_must_score_every_candidate(starter):
    with pytest.raises(UsageError, match="a finite number for each"):
        starter.substitutes("A bug.", "bug", method=lambda *_: [1])


@pytest.mark.parametrize(
    ("sentence", "target", "message"),
    [
        (" \n", "bug", "the sentence is empty"),
        ("A debugger.", "bug", "'bug' is not a word of the sentence"),
        ("He won't mail big@x.com", "won", "not a word"),
        ("He won't mail big@x.com", "big", "not a word"),
        ("A bug.", "", "the target is empty"),
        ("A bug.", (2, 7), "outside the sentence of 6"),
        ("A bug.", (-4, -1), "outside the sentence"),
        ("A bug.", (1, 2), "contains only whitespace"),
        ("bug " * 1000, (0, 3999), "is longer than"),
        ("A bug.", 2, "a word or as a .start, end. span"),
        (None, "bug", "as a string"),
    ],
)
def test_an_invalid_request_raises_an_error_with_its_cause(starter, sentence, target, message):
    with pytest.raises(UsageError, match=message):
        starter.substitutes(sentence, target)
    with pytest.raises(RequestError, match=rf"^requests\[1\]: .*{message}"):
        starter.substitutes_batch([("A bug.", "bug"), (sentence, target)])


def test_concurrent_requests_match_sequential_ones():
    lexicon = lexsem.load()
    sentence = "They ran a bright shop."
    targets = ["ran", "bright", "shop"] * 8
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda target: lexicon.substitutes(sentence, target), targets))
    assert results == [lexicon.substitutes(sentence, target) for target in targets]


def test_an_imported_pack_gives_inflected_phrases_but_no_antonyms(imported):
    lexicon = imported(
        format_ppdb_row("VB", "die", "pass away", 4, "Independent"),
        format_ppdb_row("VB", "die", "live", 4, "Exclusion"),
    )
    assert get_texts(lexicon.substitutes("He died today.", "died")) == ["passed away"]


def test_a_german_pack_gives_substitutes_with_the_case_of_the_target(tmp_path):
    lexsem.build(DEMO, tmp_path / "german", lang="de")
    substitutes = lexsem.load(tmp_path / "german").substitutes("Ein Käfer fliegt.", "käfer")
    assert "Ein Insekt fliegt." in [substitute.sentence for substitute in substitutes]


def test_find_uses_matches_a_capitalised_plural():
    assert lexsem.find_uses("bug", ["Known Bugs", "Bugsy"]) == {0: (6, 10)}


def test_substitutes_hold_no_copy_of_their_document(starter):
    sentence = "It is a big house. "
    document = sentence * 10_000
    starts = [index * len(sentence) + sentence.index("big") for index in range(100)]
    spans = [(start, start + len("big")) for start in starts]
    requests = [(document, span) for span in spans]
    starter.substitutes_batch(requests)  # fills the caches
    tracemalloc.start()
    results = starter.substitutes_batch(requests)
    retained_bytes, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert retained_bytes < 10 * len(document)
    start, end = spans[1]
    substitute = results[1][0]
    assert substitute.sentence == document[:start] + substitute.text + document[end:]
