"""The labels of indirect answers, by the default rules and by the published ones."""

import pytest

import lexsem


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("Was it good?", "It was superb.", "yes"),
        ("Was it superb?", "It was okay.", "no"),
        ("Was it good?", "It was awful.", "no"),
        ("Was it good?", "It wasn’t bad.", "yes"),
        ("Was it great?", "It was not good.", "no"),
        ("Was it great?", "It was good, but not great.", "no"),
        ("Was it good?", "It was not only good but superb.", "yes"),
        ("Isn't it cold?", "It's freezing!", "yes"),
        ("Are you happy?", "I couldn't be happier.", "yes"),
        ("Is it safe?", "I don't think it's very safe.", "no"),
        ("Is it extremely hot?", "It's slightly hot.", "no"),
        ("The old house is sold. Are you pleased?", "I'm thrilled, though the new one is small.", "yes"),
        ("Was it good?", "No.", "no"),
        ("Was it good?", "No doubt it was excellent.", "yes"),
        ("Was it good?", "I went home.", "uncertain"),
        ("Was it good?", "", "uncertain"),
        ("Is it cold outside?", "It's hot outside.", "no"),
        ("Is your little brother tall?", "My little brother is short.", "no"),
        ("Are you sure it's good?", "I'm sure it's awful.", "no"),
        ("Was it good?", "Good question. It was awful.", "no"),
        ("Was it good?", "Good? It was awful.", "no"),
        ("Was it good?", "Probably not.", "no"),
        ("Was it good?", "Maybe.", "uncertain"),
        ("Was it good?", "I'm not sure it was good.", "uncertain"),
        ("Was it good?", "It wasnt good", "no"),
        ("Was it good?", "It was anything but good.", "no"),
        ("Was it good?", "I doubt it was good.", "no"),
        ("Was it good?", "It could have been better.", "no"),
        ("Was it good?", "I've never seen a better one.", "yes"),
        ("Was it good?", "Not good, great!", "yes"),
        ("Was it good?", "I can't believe how great it was.", "yes"),
        ("Is she pretty?", "She's gorgeous.", "yes"),
        ("Is the water hot?", "It's boiling.", "yes"),
        ("Was the food good?", "The service was awful but the food was great.", "yes"),
        ("Is it good or bad?", "It's great.", "uncertain"),
        ("Is it full?", "It's almost full.", "no"),
        ("Is it hot?", "It's warm.", "no"),
        ("big", "enormous", "yes"),
        ("big", "not big", "no"),
    ],
)
def test_default_rules_label_the_answer(starter, question, answer, expected):
    assert starter.answer(question, answer).label == expected


def test_explicit_adjectives_replace_those_of_the_sentences(starter):
    assert starter.answer(adjectives=("good", "superb")).label == "yes"
    assert starter.answer("", "It wasn't superb.", adjectives=("superb", "superb")).label == "no"
    assert starter.answer(adjectives=("good", "qzxv")).label == "uncertain"
    assert starter.answer(adjectives=("great", "good"), negated=True, method="patterns").label == "yes"


@pytest.mark.parametrize(
    ("method", "adjectives", "expected"),
    [
        ("patterns", ("superb", "okay"), "no"),  # both are counted, but no pattern joins them
        ("patterns", ("good", "great"), "yes"),
        ("patterns", ("good", "really great"), "yes"),
        ("patterns", ("good", "qzxv"), "uncertain"),
        ("paraphrases", ("big", "happy"), "no"),
        ("socal", ("good", "fine"), "yes"),  # a tie is a score
        ("socal", ("superb", "good"), "no"),
        ("socal", ("good", "awful"), "no"),
        ("socal", ("good", "great"), "uncertain"),  # a known adjective, but not in this source
        ("socal", ("great", "great"), "yes"),
        ("socal+patterns", ("good", "great"), "yes"),
        ("socal+patterns", ("good", "fine"), "yes"),
        ("encoder", ("good", "terrible"), "no"),
        ("encoder", ("good", "superb"), "yes"),
    ],
)
def test_a_method_uses_the_published_rules(method, adjectives, expected):
    lexicon = lexsem.load(socal={"good": 3, "fine": 3, "superb": 5, "awful": -5})
    assert lexicon.answer(adjectives=adjectives, method=method).label == expected
    expected_if_negated = {"yes": "no", "no": "yes", "uncertain": "uncertain"}[expected]
    assert lexicon.answer(adjectives=adjectives, negated=True, method=method).label == expected_if_negated


def test_invalid_arguments_raise_usage_error(starter):
    with pytest.raises(lexsem.UsageError, match="must be strings"):
        starter.answer("Good?", 1)
    with pytest.raises(lexsem.UsageError, match="must be a pair"):
        starter.answer(adjectives="ok")
