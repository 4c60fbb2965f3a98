import json

import pytest

import lexsem
from tests.helpers import DEMO

pytest.importorskip("torch", reason="needs the neural extra")
pytest.importorskip("transformers", reason="needs the neural extra")

MONEY_SENTENCES = [
    "She paid the cheque into her bank on Monday.",
    "The bank raised its interest rates again.",
    "Several banks refused to lend him any money.",
    "He works as a cashier at the local bank.",
]
RIVER_SENTENCES = [
    "We sat on the bank of the river and fished.",
    "The stream burst its banks after the storm.",
    "Willows grow along the muddy bank.",
]


@pytest.fixture(scope="module")
def lex(tiny_model, demo_pack):
    return lexsem.load(demo_pack, encoder=tiny_model())


@pytest.mark.parametrize("options", [{}, {"k": 2}, {"k": 1000}, {"method": "paraphrases"}])
def test_every_use_is_in_exactly_one_sense(lex, options):
    sentences = [line.split("\t")[0] for line in DEMO.read_text(encoding="utf-8").splitlines()]
    uses = [(sentences[index], span) for index, span in lexsem.find_uses("bug", sentences).items()]
    assert len(uses) > 5
    senses = lex.induce("bug", uses, **options)
    assert sorted(member for sense in senses for member in sense.members) == list(range(len(uses)))
    assert all(sense.label == sense.words[0] for sense in senses)
    if "k" in options:
        assert len(senses) == min(options["k"], len(uses))


@pytest.mark.parametrize(("use_count", "expected_clusters"), [(0, []), (1, [[0]]), (3, [[0, 1, 2]])])
def test_identical_uses_form_at_most_one_sense(lex, use_count, expected_clusters):
    senses = lex.induce("bug", ["A bug."] * use_count)
    assert [sorted(sense.members) for sense in senses] == expected_clusters


def test_invalid_sentences_are_rejected(lex):
    with pytest.raises(lexsem.RequestError, match=r"requests\[1\]: 'bug' is not a word"):
        lex.induce("bug", ["A bug.", "A dog."])
    with pytest.raises(lexsem.UsageError, match="list of sentences"):
        lex.induce("bug", "A bug.")


def test_induction_requires_an_encoder(starter):
    with pytest.raises(lexsem.UsageError, match="encoder=True"):
        starter.induce("bug", ["A bug."])


def test_the_induce_command_uses_only_the_lines_that_contain_the_word(tiny_model, write, cli):
    path = write("uses.txt", "\ufeff" + "\r\n".join([MONEY_SENTENCES[0], "", "A banker came.", RIVER_SENTENCES[1]]))
    status, stdout, stderr = cli("induce", "bank", path, "--encoder", tiny_model(), "-k", 1, "--json")
    assert status == 0
    uses = sorted(json.loads(stdout)["uses"], key=lambda use: use["line"])
    assert [(use["line"], use["sentence"][slice(*use["span"])]) for use in uses] == [(1, "bank"), (4, "banks")]
    assert "skipped 1" in stderr
    _, _, stderr = cli("induce", "dog", path)
    assert "no line" in stderr


def test_the_default_encoder_separates_two_senses_of_bank(encoded):
    money_sense, river_sense = encoded.induce("bank", MONEY_SENTENCES + RIVER_SENTENCES)
    assert sorted(money_sense.members) == [0, 1, 2, 3]
    assert sorted(river_sense.members) == [4, 5, 6]
    assert "shore" in river_sense.words
    assert "shore" not in money_sense.words
