"""Finding and ranking the example sentences of a paraphrase pair."""

import json
import math
from collections import Counter

import pytest

import lexsem
from lexsem.builders.bitext import sentences
from lexsem.psts import finder
from tests.helpers import DEMO


def get_target_text(example):
    return example.sentence[slice(*example.span)]


def get_sentences(examples):
    return {example.sentence for example in examples}


@pytest.fixture(scope="module")
def demo(demo_pack):
    return lexsem.load(demo_pack)


@pytest.fixture
def build_aligned_lexicon(write, tmp_path):
    """A function that builds a pack from (English, translation) rows by language, with token i aligned to token i."""

    def build_lexicon(rows_by_language, **build_options):
        bitext_paths = []
        link_paths = []
        for language, rows in rows_by_language.items():
            bitext = "".join(f"{english}\t{translation}\n" for english, translation in rows)
            link_lines = []
            for _, translation in rows:
                link_lines.append(" ".join(f"{index}-{index}" for index in range(len(translation.split()))))
            bitext_paths.append(write(f"a.en-{language}.tsv", bitext))
            link_paths.append(write(f"links.{language}", "\n".join(link_lines)))
        lexsem.build(bitext_paths, tmp_path / "pack", links=link_paths, **build_options)
        return lexsem.load(tmp_path / "pack")

    return build_lexicon


def test_examples_have_the_sense_of_the_paraphrase(demo):
    virus_examples = demo.examples("bugs", "virus")
    insect_examples = demo.examples("bug", "insect", None)
    assert virus_examples
    assert set(map(get_target_text, virus_examples + insect_examples)) == {"bug"}
    assert get_sentences(virus_examples).isdisjoint(get_sentences(insect_examples))
    assert "There is a bug in the garden." in get_sentences(insect_examples)


def test_examples_are_sorted_by_score_and_limited_to_k(demo):
    examples = demo.examples("bug", "insect", None)
    scores = [example.score for example in examples]
    assert len(examples) > 2
    assert scores == sorted(scores, reverse=True)
    assert demo.examples("bug", "insect", 2) == examples[:2]
    assert demo.examples("bug", "insect", 0) == []


def test_a_paraphrase_result_is_accepted_as_the_paraphrase(demo):
    paraphrase = demo.paraphrases("bug")[0]
    examples = demo.examples("bug", paraphrase)
    assert examples
    assert examples == demo.examples("bug", paraphrase.text, 10, "n")


def test_the_span_covers_a_whole_phrase(demo):
    assert set(map(get_target_text, demo.examples("throw into jail", "imprison"))) == {"thrown into jail"}


@pytest.mark.parametrize(("word", "paraphrase"), [("bug", "delicious"), ("qzxv", "bug"), ("bug", [])])
def test_an_unrelated_or_unknown_pair_has_no_examples(demo, word, paraphrase):
    assert demo.examples(word, paraphrase) == []


def test_the_starter_pack_raises_for_examples(starter):
    with pytest.raises(lexsem.PackError, match="starter pack has no sentences; `lexsem build"):
        starter.examples("bug", "virus")


def test_an_unknown_method_is_rejected(demo):
    with pytest.raises(lexsem.UsageError, match="unknown method"):
        demo.examples("bug", "virus", method="best")


def test_the_pmi_method_sorts_by_the_published_formula(build_aligned_lexicon):
    rows = [("the virus", "le virus")] * 3 + [("the virus", "le microbe"), ("the germ", "le microbe")] * 2
    rows += [("a bug", "un microbe"), ("this bug", "ce virus"), ("that bug", "ce cafard")]
    examples = build_aligned_lexicon({"fr": rows}).examples("bug", "virus", method="pmi")
    assert [(example.sentence, example.pivot, example.language) for example in examples] == [
        ("this bug", "virus", "fr"),
        ("a bug", "microbe", "fr"),
    ]
    expected_pmi = [math.log(3 / 5 / (4 / 10)), math.log(2 / 5 / (5 / 10))]
    assert [example.pmi for example in examples] == pytest.approx(expected_pmi, abs=1e-4)


def test_duplicate_sentences_are_merged_and_their_languages_counted(build_aligned_lexicon):
    french = [("the bug , again", "le virus"), ("the virus", "le virus"), ("a bug", "un virus"), ("a bug", "un virus")]
    german = [("The bug , again", "das Virus"), ("the virus", "das Virus")]
    lex = build_aligned_lexicon({"fr": french, "de": german})
    examples = lex.examples("bug", "virus")
    assert sorted((example.sentence, example.agreeing) for example in examples) == [
        ("The bug , again", 2),
        ("a bug", 1),
    ]
    assert lex.info()["parts"]["sentences"]["counts"]["sentences"] == 3


def test_examples_are_limited_for_each_pivot_and_each_pair(build_aligned_lexicon, monkeypatch):
    monkeypatch.setattr(sentences, "MAX_EXAMPLES", 4)
    monkeypatch.setattr(finder, "MAX_EXAMPLES", 6)
    rows = [(f"the {word} {index}", f"le virus {index}") for index in range(9) for word in ("bug", "virus")]
    assert len(build_aligned_lexicon({"fr": rows}).examples("bug", "virus", None)) == 4
    rows += [(f"a {word} {index}", f"un microbe {index}") for index in range(9) for word in ("bug", "virus")]
    assert len(build_aligned_lexicon({"fr": rows}).examples("bug", "virus", None)) == 6


def test_shard_and_batch_sizes_do_not_change_the_examples(build_aligned_lexicon, monkeypatch):
    rows = [(f"{phrase} {index}", f"le virus {index}") for index in range(40) for phrase in ("the bug", "a virus")]
    expected = build_aligned_lexicon({"fr": rows}).examples("bug", "virus", None)
    assert len(expected) == 40
    monkeypatch.setattr(sentences, "_POSITION_BATCH_SIZE", 5)
    assert build_aligned_lexicon({"fr": rows}, shard_size=400).examples("bug", "virus", None) == expected


def test_an_example_preserves_the_original_text(write, tmp_path):
    sentence = "“Tom &amp; I” didn’t see\u00a0the  Bug, e\u0301h?\rNo."
    bitext = f"{DEMO.read_text(encoding='utf-8')}{sentence}\tle insecte\tdas Insekt\tel insecto\n"
    lexsem.build(write("a.tsv", bitext), tmp_path / "pack")
    examples = lexsem.load(tmp_path / "pack").examples("bug", "insect")
    assert (sentence, "Bug") in [(example.sentence, get_target_text(example)) for example in examples]


def test_senses_get_disjoint_examples_on_request(demo):
    senses = demo.senses("bug", examples=2)
    assert [sense.examples for sense in senses] == [sense.examples for sense in demo.explain("bug")[0].senses]
    assert all(sense.examples for sense in senses)
    assert not demo.senses("bug")[0].examples
    sentence_counts = Counter(example.sentence for sense in senses for example in sense.examples)
    assert max(sentence_counts.values()) == 1


def test_the_examples_of_a_sense_include_those_of_its_paraphrase(demo):
    virus_sense = next(sense for sense in demo.senses("bug", examples=2) if "virus" in sense.words)
    assert get_sentences(demo.examples("bug", virus_sense)) >= get_sentences(demo.examples("bug", "virus"))


@pytest.mark.parametrize("command", ["senses", "explain"])
def test_sense_commands_print_examples_unless_disabled(demo_pack, cli, command):
    _, stdout, _ = cli(command, "bug", "--pack", demo_pack)
    assert "[bug]" in stdout
    _, stdout, _ = cli(command, "bug", "--pack", demo_pack, "--examples", 0)
    assert "[bug]" not in stdout


def test_the_examples_command_prints_text_or_json(demo_pack, cli):
    _, stdout, _ = cli("examples", "bug", "virus", "--pack", demo_pack)
    assert "[bug]" in stdout
    _, stdout, _ = cli("examples", "bug", "virus", "--pack", demo_pack, "--json")
    assert json.loads(stdout)[0]["language"] in ("de", "es", "fr")


@pytest.mark.parametrize(
    ("paraphrase", "message"), [("viruss", "did you mean virus"), ("delicious", "share no translation")]
)
def test_the_examples_command_explains_an_empty_result(demo_pack, cli, paraphrase, message):
    _, _, stderr = cli("examples", "bug", paraphrase, "--pack", demo_pack)
    assert message in stderr


def test_a_german_pack_has_examples_until_it_is_rebuilt_without_sentences(tmp_path):
    pack_path = tmp_path / "pack"
    lexsem.build(DEMO, pack_path, lang="de")
    assert set(map(get_target_text, lexsem.load(pack_path).examples("Käfer", "Insekt"))) == {"Käfer"}
    lexsem.build(DEMO, pack_path, sentences=False)
    assert not any(b"garden" in path.read_bytes() for path in (pack_path / ".lexsem-cache").rglob("*.*"))
    with pytest.raises(lexsem.PackError, match="has no sentences"):
        lexsem.load(pack_path).examples("bug", "virus")
